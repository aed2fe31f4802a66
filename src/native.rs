//! Runs an obligation natively, and gives its inputs their names.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use refute_engine::{Draw, Frame};
use refute_harnessgen::{Argument, Namer, Pattern, SourceTree, short_type};
use refute_witnesses::{
    Drawn, Ending, Failure, Feed, Input, Kind, Limits, Origin, Run, Witness, frames, run_natively,
};

use crate::obligation::Obligation;
use crate::project::Project;

/// For an input whose source suggests no name.
const UNNAMED: &str = "input";

pub const OUT_OF_MEMORY: &str = "the native run ran out of memory";

/// One for each thread.
pub struct Replayer<'a> {
    project: &'a Project,
    namer: Namer,
    /// The files of each crate, by its root.
    files: HashMap<PathBuf, Vec<PathBuf>>,
    /// All the time spent waiting for the linker, which counts as compilation.
    pub linking: Duration,
}

pub struct Replay {
    pub run: Run,
    pub inputs: Vec<Input>,
    /// The parameters of a generated harness.
    pub arguments: Vec<Argument>,
}

impl Replay {
    /// Why the witness no longer means what it did, if this run of it shows that.
    pub fn staleness(&self, witness: &Witness, obligation: &Obligation) -> Option<String> {
        // A written harness may just have ended before it drew the rest.
        let has_all = obligation.drawn.is_empty()
            && obligation
                .recipe
                .is_some_and(|recipe| recipe.parameters.len() == self.arguments.len());
        let dropped = witness
            .inputs
            .get(self.inputs.len())
            .filter(|_| has_all && self.run.ending == Ending::Passed);
        witness.difference(&self.inputs).or(dropped
            .map(|input| format!("it holds `{}`, which is no longer a parameter", input.name)))
    }

    /// How the run failed, if it did. A write outside `modifies` is left to the caller, because a
    /// change in padding looks the same.
    pub fn failure(&self) -> Option<Failure> {
        match (&self.run.ending, self.run.panic.clone()) {
            (Ending::Panicked, Some(panic)) => Some(panic),
            (Ending::Panicked, None) => Some(Failure {
                kind: Kind::Panic,
                message: "the harness panicked".to_owned(),
                place: None,
            }),
            (Ending::Died(how), Some(panic)) => Some(Failure {
                kind: Kind::Abort,
                message: format!("{how} after a panic: {}", panic.message),
                ..panic
            }),
            (Ending::Died(how), None) => {
                Some(Failure { kind: Kind::Abort, message: how.clone(), place: None })
            }
            _ => None,
        }
    }

    /// Allocation is assumed to succeed, so such a run shows nothing.
    pub fn ran_out_of_memory(&self, obligation: &Obligation) -> bool {
        matches!(self.run.ending, Ending::Died(_))
            && (obligation.target.replay_binary())
                .is_ok_and(|binary| is_out_of_memory(&frames(binary, &self.run.stack)))
    }

    /// Completes "the native run …".
    pub fn ending(&self) -> String {
        match &self.run.ending {
            Ending::Passed => "passed".to_owned(),
            Ending::Panicked | Ending::Died(_) => "failed".to_owned(),
            Ending::Rejected => "broke an assumption".to_owned(),
            Ending::Exhausted => "drew more inputs than were given".to_owned(),
            Ending::Mismatch { wanted, given } => {
                format!("drew a `{wanted}` where a `{given}` was given")
            }
            Ending::Unsupported(what) => format!("could not go on: {what}"),
            Ending::TimedOut => "ran out of time".to_owned(),
        }
    }
}

impl<'a> Replayer<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, namer: Namer::default(), files: HashMap::new(), linking: Duration::ZERO }
    }

    pub fn run(
        &mut self,
        obligation: &Obligation,
        draws: &[Draw],
        time: Duration,
    ) -> Result<Replay> {
        self.feed(obligation, Feed::Draws(draws), time)
    }

    pub fn feed(&mut self, obligation: &Obligation, feed: Feed, time: Duration) -> Result<Replay> {
        let start = Instant::now();
        let binary = obligation.replay_command()?;
        self.linking += start.elapsed();
        let limits = Limits { time, memory: obligation.package.settings.memory().as_u64() };
        let run = run_natively(binary, &obligation.harness.entry(), feed, limits);
        let run = run.context("cannot run the replay binary")?;
        let texts: Vec<_> = run.drawn.iter().map(|drawn| drawn.value.as_deref()).collect();
        let arguments = obligation
            .recipe
            .map(|recipe| obligation.target.catalog.arguments(recipe, &texts))
            .unwrap_or_default();
        let mut inputs = Vec::new();
        for (Argument { name, ty, value }, draws) in &arguments {
            match value {
                Some(value) => inputs.push(Input {
                    name: name.clone(),
                    type_name: ty.short(),
                    value: value.short(),
                }),
                None => {
                    for drawn in &run.drawn[draws.clone()] {
                        self.flatten(obligation, drawn, None, Some(name), &mut inputs);
                    }
                }
            }
        }
        for drawn in &run.drawn[arguments.last().map_or(0, |(_, draws)| draws.end)..] {
            let pattern = self.pattern(obligation, drawn);
            self.flatten(obligation, drawn, pattern, None, &mut inputs);
        }
        // A draw in a loop has the same name each time.
        let mut seen: HashMap<String, usize> = HashMap::new();
        for input in &mut inputs {
            let count =
                *seen.entry(input.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                input.name = format!("{}#{count}", input.name);
            }
        }
        Ok(Replay {
            run,
            inputs,
            arguments: arguments.into_iter().map(|(argument, _)| argument).collect(),
        })
    }

    /// What the source calls a value.
    pub fn pattern(&mut self, obligation: &Obligation, drawn: &Drawn) -> Option<Pattern> {
        match &drawn.origin {
            Origin::Label(label) => Some(Pattern::Name(label.clone())),
            Origin::Bare => None,
            Origin::Call(place) => {
                let root = &obligation.target.root_file;
                let files = || {
                    let load =
                        || SourceTree::load(root, "2021").files().map(PathBuf::from).collect();
                    self.files.entry(root.clone()).or_insert_with(load).clone()
                };
                let file = self.project.root.join(&place.file);
                self.namer.name(
                    &file,
                    Namer::in_characters(&file, (place.line, place.column)),
                    files,
                )
            }
        }
    }

    /// Lists a value whole, unless the source takes it apart or it cannot be written as an expression.
    fn flatten(
        &mut self,
        obligation: &Obligation,
        drawn: &Drawn,
        pattern: Option<Pattern>,
        parent: Option<&str>,
        out: &mut Vec<Input>,
    ) {
        let name = full_name(pattern.as_ref(), parent);
        match (pattern, &drawn.value) {
            (Some(Pattern::Tuple(patterns)), _) if patterns.len() == drawn.parts.len() => {
                for (part, pattern) in drawn.parts.iter().zip(patterns) {
                    self.flatten(obligation, part, pattern, parent, out);
                }
            }
            (_, Some(_)) if drawn.type_name == "()" => {}
            (_, Some(value)) => {
                out.push(Input {
                    name,
                    type_name: short_type(&drawn.type_name),
                    value: value.clone(),
                });
            }
            (_, None) => {
                for part in &drawn.parts {
                    let pattern = self.pattern(obligation, part);
                    self.flatten(obligation, part, pattern, Some(&name), out);
                }
            }
        }
    }
}

pub fn is_out_of_memory(stack: &[Frame]) -> bool {
    stack.iter().any(|frame| frame.function.ends_with("::handle_alloc_error"))
}

fn full_name(pattern: Option<&Pattern>, parent: Option<&str>) -> String {
    match (parent, pattern) {
        (Some(parent), Some(Pattern::Name(name))) => format!("{parent}.{name}"),
        (None, Some(Pattern::Name(name))) => name.clone(),
        (parent, _) => parent.unwrap_or(UNNAMED).to_owned(),
    }
}
