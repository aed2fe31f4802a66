//! Each landmark is a cover, which the code within it meets.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::llvm::{self, Opcode, ValueKind};
use crate::{Cover, CoverStatus, Frame, Landmark, Report};

/// No label of a user's starts with this.
const MARK: char = '\u{3}';

#[derive(Default)]
pub struct Landmarks {
    by_line: FxHashMap<u32, Vec<(Landmark, Rc<str>)>>,
}

pub fn label(index: usize) -> String {
    format!("{MARK}{index}")
}

/// Where an instruction comes from, unless the compiler may run it on behalf of other code.
pub fn places(instruction: llvm::Value) -> Vec<Frame> {
    let is_glue = match instruction.opcode() {
        Opcode::Phi | Opcode::Alloca | Opcode::Unreachable => true,
        Opcode::Br => instruction.operand_count() == 1,
        Opcode::Call => {
            let callee = instruction.callee();
            callee.kind() == ValueKind::Function && callee.name().starts_with("llvm.lifetime.")
        }
        _ => false,
    };
    let frames = if is_glue { Vec::new() } else { instruction.source_frames() };
    frames.into_iter().filter(|frame| frame.line > 0 && !frame.is_in_library()).collect()
}

impl Landmarks {
    pub fn new(landmarks: &[Landmark]) -> Self {
        let mut by_line: FxHashMap<u32, Vec<_>> = FxHashMap::default();
        for (index, landmark) in landmarks.iter().enumerate() {
            for line in landmark.start.0..=landmark.end.0 {
                by_line.entry(line).or_default().push((landmark.clone(), label(index).into()));
            }
        }
        Self { by_line }
    }

    /// The labels of those that an instruction is within.
    pub fn around(&self, instruction: llvm::Value) -> Vec<Rc<str>> {
        let mut labels = Vec::new();
        for place in if self.by_line.is_empty() { Vec::new() } else { places(instruction) } {
            let near = self.by_line.get(&place.line).into_iter().flatten();
            labels.extend(
                near.filter(|(each, _)| each.contains(&place)).map(|(_, label)| label.clone()),
            );
        }
        labels
    }
}

/// Takes them out of the covers, where they are in order.
pub fn separate(report: &mut Report) {
    let covers = report.covers.extract_if(.., |cover: &mut Cover| cover.label.starts_with(MARK));
    report.landmarks = covers.map(|cover| cover.status).collect::<Vec<CoverStatus>>();
}
