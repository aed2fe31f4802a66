//! Takes programs that share a compilation from their source to judged answers.

use std::fmt::Write;

use anyhow::{Context, Result};

use crate::harness::{Harness, Truth};
use crate::judge::{self, Fault};
use crate::program::Program;
use crate::tool::{self, Answer, Strategy, Tool};
use crate::{native, plant};

/// One harness under one strategy.
#[derive(Clone)]
pub struct Comparison {
    pub program: Program,
    pub harness: Harness,
    pub strategy: Strategy,
    pub truth: Truth,
    pub answer: Answer,
}

impl Comparison {
    pub fn fault(&self) -> Option<Fault> {
        judge::fault(self.truth, &self.answer)
    }
}

pub fn compare(
    tool: &Tool,
    programs: &[Program],
    strategies: &[Strategy],
) -> Result<Vec<Comparison>> {
    let folder = tempfile::tempdir()?;
    let outcomes = native::run(programs, folder.path())?;
    let (mut source, mut cases) = (String::new(), Vec::new());
    for (index, (program, outcomes)) in programs.iter().zip(&outcomes).enumerate() {
        writeln!(source, "mod p{index} {{\n{}", program.source)?;
        for (n, harness) in plant::harnesses(program, outcomes).into_iter().enumerate() {
            source += &harness.source(program, &format!("h{n}"));
            cases.push((
                format!("p{index}::h{n}"),
                program,
                harness.truth(program, outcomes),
                harness,
            ));
        }
        source += "}\n";
    }
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    tool::write_crate(folder.path(), &source)?;

    let mut comparisons = Vec::new();
    for &strategy in strategies {
        let mut answers = tool.check(folder.path(), strategy)?;
        for (name, program, truth, harness) in &cases {
            let answer = answers.remove(name).with_context(|| format!("{name} got no verdict"))?;
            let (program, harness) = ((*program).clone(), harness.clone());
            comparisons.push(Comparison { program, harness, strategy, truth: *truth, answer });
        }
    }
    Ok(comparisons)
}
