//! Puts the steps of a run into words.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use refute_harnessgen::trace::{Decision, Event, Instrumented, Site};

use super::run::{Fidelity, Recording, Taken};
use super::{Step, StepKind, Trace};
use crate::commands::{Judgement, Status};
use crate::project::Project;

const MOST_HIDDEN: usize = 5;
/// A longer argument is not written out again for each function that passes it on.
const LONGEST_REPEATED: usize = 48;

pub fn trace(
    project: &Project,
    code: &Instrumented,
    recording: &Recording,
    judgement: &Judgement,
) -> Trace {
    let mut narrator = Narrator {
        project,
        files: HashMap::new(),
        steps: Vec::new(),
        operands: Vec::new(),
        shown: HashMap::new(),
        depth: 0,
    };
    let (mut next, mut latest_call) = (0, None);
    for (&number, taken) in &recording.steps {
        if number > next {
            narrator.omit(number - next);
        }
        let Some(site) = code.sites.get(taken.site) else { continue };
        narrator.tell(site, taken, number == next && latest_call == Some(taken.depth));
        latest_call = matches!(site.event, Event::Call { .. }).then_some(taken.depth);
        next = number + 1;
    }

    let hidden = code.hidden.iter().take(MOST_HIDDEN).map(|(name, file, line)| {
        format!("`{name}` at {}:{line} cannot be traced", narrator.relative(file).display())
    });
    let mut notes = Vec::from_iter(hidden);
    if let more @ 1.. = code.hidden.len() - notes.len() {
        notes.push(format!("nor can {more} more functions"));
    }
    let doubt = match recording.fidelity {
        Fidelity::Faithful => None,
        Fidelity::OutOfTime => Some("the traced run ran out of time before this end"),
        Fidelity::Different => Some(
            "the traced run ended in another way, so the code depends on more than its input, \
             such as the order of a hash map",
        ),
        Fidelity::Unplaced => Some("the steps may not end just where the undefined behaviour is"),
    };
    notes.extend(doubt.map(str::to_owned));

    let mut steps = folded(&Vec::from_iter(narrator.steps.into_iter().flatten()));
    let place = judgement.place.as_ref();
    steps.push(Step {
        depth: recording.depth,
        kind: if judgement.status == Status::Fails { StepKind::Failure } else { StepKind::End },
        file: place.map(|place| place.file.clone()),
        line: place.map(|place| place.line),
        text: judgement.detail.clone().unwrap_or_else(|| "it passes".to_owned()),
    });
    Trace { steps, notes }
}

/// Equal steps in a row become one.
fn folded(steps: &[Step]) -> Vec<Step> {
    let fold = |run: &[Step]| match run.len() {
        1 => run[0].clone(),
        count => Step { text: format!("{}  ({count} times)", run[0].text), ..run[0].clone() },
    };
    steps.chunk_by(Step::eq).map(fold).collect()
}

struct Narrator<'a> {
    project: &'a Project,
    files: HashMap<PathBuf, PathBuf>,
    /// `None` for an operand that its branch has taken over.
    steps: Vec<Option<Step>>,
    /// Those of the conditions that are being evaluated, the innermost last.
    operands: Vec<Operand>,
    /// The latest value that was shown under each name.
    shown: HashMap<String, String>,
    /// That of the latest step.
    depth: u32,
}

struct Operand {
    depth: u32,
    decision: Decision,
    /// Its place among the steps.
    index: usize,
}

/// `1,234,567`
fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

impl Narrator<'_> {
    fn relative(&mut self, file: &Path) -> PathBuf {
        let find = || self.project.own_file(file).unwrap_or_else(|| file.to_owned());
        self.files.entry(file.to_owned()).or_insert_with(find).clone()
    }

    /// `name = value` for each, but for an operand whose name says as much, as `Mode::Normal` does.
    fn equations(&mut self, site: &Site, taken: &Taken) -> Vec<String> {
        let mut equations = Vec::new();
        for (index, name) in site.names.iter().enumerate() {
            let value = taken.values.get(index).map_or("?", String::as_str);
            let is_repeated = self
                .shown
                .insert(name.clone(), value.to_owned())
                .is_some_and(|before| before == value);
            // Two values that are cut short may differ.
            let is_long = value.len() > LONGEST_REPEATED && !value.ends_with('…');
            match site.event {
                Event::Operand(_) if name.rsplit("::").next() == Some(value) => {}
                Event::Call { .. } if is_repeated && is_long => {
                    equations.push(format!("{name} as above"))
                }
                _ => equations.push(format!("{name} = {value}")),
            }
        }
        equations
    }

    fn omit(&mut self, count: u64) {
        let text = format!("{} step{} left out", grouped(count), if count == 1 { "" } else { "s" });
        let depth = self.depth;
        self.operands.clear();
        self.shown.clear();
        self.steps.push(Some(Step {
            depth,
            kind: StepKind::Omitted,
            file: None,
            line: None,
            text,
        }));
    }

    /// Takes the operands of this decision out of the steps. Those of an earlier one stay there.
    fn claim(&mut self, depth: u32, decision: Option<Decision>) -> Vec<String> {
        let ended = self.operands.extract_if(.., |operand| operand.depth >= depth);
        let own = ended.filter(|each| (each.depth, Some(each.decision)) == (depth, decision));
        own.filter_map(|operand| Some(self.steps[operand.index].take()?.text)).collect()
    }

    /// `is_first`: nothing has happened since its function was called.
    fn tell(&mut self, site: &Site, taken: &Taken, is_first: bool) {
        let (mut depth, mut values) = (taken.depth, self.equations(site, taken));
        self.depth = depth;
        let (kind, text) = match &site.event {
            Event::Silent => return,
            Event::Operand(_) if values.is_empty() => return,
            &Event::Operand(decision) => {
                self.operands.retain(|each| {
                    each.depth < depth || (each.depth, each.decision) == (depth, decision)
                });
                self.operands.push(Operand { depth, decision, index: self.steps.len() });
                (StepKind::Value, values.join(", "))
            }
            Event::Call { function, is_abridged } => {
                self.claim(depth, None);
                depth = depth.saturating_sub(1);
                let mut function = function.clone();
                if let Some(variable) = site
                    .names
                    .first()
                    .filter(|name| function.ends_with(*name) && name.starts_with('$'))
                {
                    let name = taken.values.first().unwrap_or(variable).trim_matches('"');
                    function = function.replace(variable, name);
                    values.remove(0);
                }
                let remark = if *is_abridged { "  (its own steps cannot be shown)" } else { "" };
                (StepKind::Call, format!("{function}({}){remark}", values.join(", ")))
            }
            Event::Return { how, is_unit } => {
                self.claim(depth, None);
                let result = taken.values.first().map_or("?", String::as_str);
                match (how.as_deref(), *is_unit || result == "()") {
                    (None, true) => return,
                    (Some(_), true) => (StepKind::Return, "return".to_owned()),
                    (None, false) if is_first && let Some(Some(call)) = self.steps.last_mut() => {
                        return call.text += &format!(" → {result}");
                    }
                    (None | Some("return"), false) => {
                        (StepKind::Return, format!("return {result}"))
                    }
                    (Some(how), false) => (StepKind::Return, format!("return {result}  ← {how}")),
                }
            }
            Event::Values { source } => {
                self.claim(depth, None);
                let source = source.as_ref().filter(|source| taken.values != [source.as_str()]);
                let values = (!values.is_empty()).then(|| values.join(", "));
                (
                    StepKind::Value,
                    Vec::from_iter(values.into_iter().chain(source.cloned())).join("  ← "),
                )
            }
            Event::Branch { text, decision } => {
                let mut facts: Vec<String> = Vec::new();
                for fact in self.claim(depth, *decision).into_iter().chain(values) {
                    facts.extend((!facts.contains(&fact)).then_some(fact));
                }
                let facts = if facts.is_empty() {
                    String::new()
                } else {
                    format!("  ({})", facts.join(", "))
                };
                (StepKind::Branch, format!("{text}{facts}"))
            }
        };
        let (file, line) = (Some(self.relative(&site.file)), Some(site.line));
        self.steps.push(Some(Step { depth, kind, file, line, text }));
    }
}
