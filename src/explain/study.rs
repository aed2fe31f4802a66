//! All that can be learnt of a witness from the ordinary build.

use std::time::Instant;

use anyhow::{Result, bail};
use refute_engine::{Formula, Question, Reply};
use refute_harnessgen::Code;
use refute_witnesses::{Ending, Witness};

use super::anatomy;
use super::clues::{self, Clue};
use super::condition::{self, Condition};
use super::explanation::{Explanation, Free, Passing, Sufficient};
use super::freedom::Freedom;
use super::leaves::{Leaves, Role};
use super::nearest::{self, Nearest};
use super::oracle::{Oracle, Search};
use super::samples::Samples;
use super::types::Type;
use super::wording::Wording;
use crate::check::{self, Decider, NAMING_TIME};
use crate::native::Replayer;
use crate::obligation::Obligation;

/// The part of the time limit that each step may take.
const FOR_FREEDOM: f64 = 0.15;
const FOR_SAMPLES: f64 = 0.1;
const FOR_CONDITION: f64 = 0.3;
const FOR_NEAREST: f64 = 0.15;
const FOR_WORDING: f64 = 0.1;

/// Fills the explanation in, and gives the ways to write its condition, the most readable first.
pub fn study(
    obligation: &Obligation,
    witness: &Witness,
    decider: &mut Decider,
    explanation: &mut Explanation,
) -> Result<Vec<Wording>> {
    let Decider { project, solvers, worker, replayer, .. } = decider;
    let replay = replayer.run(obligation, &witness.draws, NAMING_TIME)?;
    let draws = &witness.draws[..replay.run.draws_taken.min(witness.draws.len())];
    let leaves = Leaves::new(&anatomy::of(obligation, &replay, replayer), draws);
    let mut oracle =
        Oracle { project, obligation, witness: draws, solvers, worker, deadline: Instant::now() };
    oracle.allow(1.0);
    let report = oracle.ask(Question::Trail)?;
    let Some(Reply::Trail(trail)) = &report.reply else {
        bail!(
            "the engine does not reproduce the failure: {}",
            check::describe_gaps(&report, project, obligation, None)
        );
    };

    oracle.allow(FOR_FREEDOM);
    let freedom = Freedom::find(&leaves, &mut oracle);
    let fixed: Vec<usize> = (0..leaves.all.len()).filter(|&leaf| !freedom.is_free[leaf]).collect();
    explanation.free = Some(Free {
        inputs: freedom.labels(&leaves.inputs, &leaves),
        fixed: settings(&leaves, &fixed),
        complete: freedom.is_complete,
        limits: freedom.limits.clone(),
    });

    oracle.allow(FOR_NEAREST);
    match passing(&leaves, &mut oracle, replayer) {
        Ok(passing) => explanation.nearest_passing = Some(passing),
        Err(note) => explanation.notes.push(note),
    }

    oracle.allow(FOR_SAMPLES);
    let mut samples = Samples::gather(&leaves, &trail.conditions, &mut oracle);
    oracle.allow(FOR_CONDITION);
    let found =
        condition::find(&clues::all(&leaves, trail, &freedom.is_free), &mut samples, &mut oracle);
    oracle.allow(FOR_WORDING);
    let Some(Condition { conjuncts, limits }) =
        found.or_else(|| as_in_witness(&fixed, &leaves, &mut oracle))
    else {
        explanation.notes.push("no condition was found under which it always fails".to_owned());
        return Ok(Vec::new());
    };
    let mut answers = std::collections::HashMap::new();
    let mut is_possible = |conditions: &[Formula]| {
        *answers
            .entry(conditions.to_vec())
            .or_insert_with(|| samples.some_meets(conditions) || oracle.is_possible(conditions))
    };
    let mut wordings = [Code::short, Code::full]
        .map(|path| Wording::new(&conjuncts, &leaves, path, &mut is_possible))
        .to_vec();
    // An assumption that comes later than the precondition cannot keep that from panicking.
    wordings.push(Wording::new(&conjuncts, &leaves, Code::full, &mut |_| true));
    wordings.dedup();
    explanation.condition = Some(Sufficient::new(&wordings[0], limits));
    Ok(wordings)
}

/// The condition that says least: the draws that matter are just what they are.
fn as_in_witness(fixed: &[usize], leaves: &Leaves, oracle: &mut Oracle) -> Option<Condition> {
    let clues: Vec<_> = fixed.iter().map(|&leaf| Clue::new(leaves.pin(leaf), leaves)).collect();
    let conjuncts = condition::conjuncts(clues.iter());
    match oracle.find_escape(&conjuncts) {
        Search::Absent(limits) => Some(Condition { conjuncts, limits }),
        _ => None,
    }
}

fn passing(
    leaves: &Leaves,
    oracle: &mut Oracle,
    replayer: &mut Replayer,
) -> Result<Passing, String> {
    let (found, minimal) = match nearest::find(leaves, oracle) {
        Nearest::Input(found, is_sure) => (found, is_sure),
        Nearest::Absent(None) => return Err("no input passes".to_owned()),
        Nearest::Absent(Some(limits)) => {
            return Err(format!("no input passes, within these limits: {limits}"));
        }
        Nearest::Unknown => return Err("no input that passes was found in time".to_owned()),
    };
    // The engine has followed this very input, so it reaches nothing that it could not model.
    let replay = replayer
        .run(oracle.obligation, &found.draws, NAMING_TIME)
        .map_err(|error| format!("{error:#}"))?;
    if replay.run.ending != Ending::Passed {
        return Err(format!(
            "the engine found an input that passes, but a native run {}",
            replay.ending()
        ));
    }
    let changed =
        found.values.iter().enumerate().filter(|&(leaf, &value)| value != leaves.witness[leaf]);
    Ok(Passing {
        inputs: replay.inputs,
        changes: changed.map(|(leaf, &value)| setting(leaves, leaf, value)).collect(),
        minimal,
    })
}

/// Those of the witness.
fn settings(leaves: &Leaves, mut fixed: &[usize]) -> Vec<String> {
    let mut settings = Vec::new();
    while let Some(&leaf) = fixed.first() {
        let run = leaves.run(fixed, |leaf| leaves.all[leaf].label.clone());
        let count = run.as_ref().map_or(1, |(count, _)| *count);
        settings.push(run.map_or_else(
            || setting(leaves, leaf, leaves.witness[leaf]),
            |(_, slice)| format!("{slice} = {}", leaves.literal(&fixed[..count])),
        ));
        fixed = &fixed[count..];
    }
    settings
}

/// `label = value`
fn setting(leaves: &Leaves, leaf: usize, bits: u128) -> String {
    let leaf = &leaves.all[leaf];
    let value = match &leaf.role {
        Role::Variant { patterns, .. } => patterns
            .get(bits as usize)
            .map(Code::short)
            .filter(|known| !known.is_empty())
            .unwrap_or("another variant".to_owned()),
        _ => Type::drawn(leaf.scalar).literal(bits),
    };
    format!("{} = {value}", leaf.label)
}

impl Sufficient {
    pub fn new(wording: &Wording, limits: Option<String>) -> Self {
        let conjuncts =
            wording.conjuncts.iter().enumerate().map(|(index, each)| {
                if index == 0 { each.clone() } else { format!("    && {each}") }
            });
        Self {
            expression: wording.condition(),
            lines: wording.variables.iter().cloned().chain(conjuncts).collect(),
            limits,
        }
    }
}
