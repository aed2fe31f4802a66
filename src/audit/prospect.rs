//! What the source says of an obligation before anything is run: where its assumptions end, what
//! they rest on, and what it asserts.

use refute_engine::Landmark;
use refute_harnessgen::review::Function;
use refute_harnessgen::{AssumptionOrigin, Outline};

use super::handles::Handle;
use crate::obligation::Obligation;
use crate::own_code::{Index, Script};

pub struct Prospect {
    pub assertions: Vec<Assertion>,
    /// The code that follows the last assumption.
    pub beyond: Option<Landmark>,
    /// For each assumption, whether nothing is assumed after it.
    pub is_last: Vec<bool>,
    /// For each, whether it may rest on an input of which the tool leaves values out.
    pub is_limited: Vec<bool>,
    /// Whether anything before the end of the assumptions may.
    pub is_any_limited: bool,
}

pub struct Assertion {
    pub landmark: Landmark,
    pub text: String,
    pub location: String,
    /// It is the obligation's own, not part of the code under test.
    pub is_for_checking: bool,
}

/// Those that are compiled into what the obligation refers to.
fn assertions(obligation: &Obligation, index: &Index) -> Vec<Assertion> {
    let mut found: Vec<Assertion> = Vec::new();
    for routine in index.graph.reachable(obligation.routine(&index.graph)) {
        let (Some(function), places) =
            (index.function(routine), &index.graph.routines[routine].places)
        else {
            continue;
        };
        let file = index.graph.routines[routine].definition.as_ref().map(|place| &place.file);
        for assertion in function.assertions() {
            let Some(place) = places.iter().find(|place| {
                Some(&place.file) == file && assertion.extent.contains(&(place.line, place.column))
            }) else {
                continue;
            };
            let landmark = Landmark {
                file: place.file.clone(),
                start: assertion.extent.start,
                end: (assertion.extent.end.0, assertion.extent.end.1 - 1),
            };
            if found.iter().all(|known| known.landmark != landmark) {
                let location = index
                    .location(&refute_engine::Frame { line: landmark.start.0, ..place.clone() });
                found.push(Assertion {
                    landmark,
                    text: assertion.text,
                    location,
                    is_for_checking: function.is_for_checking,
                });
            }
        }
    }
    found.sort_by(|a, b| {
        (&a.landmark.file, a.landmark.start).cmp(&(&b.landmark.file, b.landmark.start))
    });
    found
}

/// Anything but plain numbers, and structures and variants of them, may be.
fn is_limited(input: &Outline) -> bool {
    input.constraint.is_some()
        || input.name.contains("::")
            && input
                .name
                .rsplit("::")
                .next()
                .is_some_and(|last| last.starts_with(char::is_lowercase))
        || input.parts.iter().any(is_limited)
}

/// The statements of a function from this one on, if they have any compiled code.
fn rest_of(
    function: Function,
    first: usize,
    obligation: &Obligation,
    index: &Index,
) -> Option<Landmark> {
    let statements = function.statements();
    let (start, (line, column)) = (statements.get(first)?.start, statements.last()?.end);
    let routines = index
        .graph
        .reachable(obligation.routine(&index.graph))
        .into_iter()
        .map(|routine| &index.graph.routines[routine]);
    let file =
        &index.graph.routines[*index.routines_of(obligation).first()?].definition.as_ref()?.file;
    let landmark = Landmark { file: file.clone(), start, end: (line, column - 1) };
    routines
        .flat_map(|routine| &routine.places)
        .any(|place| landmark.contains(place))
        .then_some(landmark)
}

impl Prospect {
    pub fn of(obligation: &Obligation, handles: &[Handle], index: &Index) -> Self {
        let (assumptions, inputs) = (&obligation.assumptions, &obligation.inputs);
        let is_generic = assumptions
            .iter()
            .any(|each| each.origin == AssumptionOrigin::ToolLimit && each.name == "instance");
        let is_limited = |at: usize| {
            obligation.recipe.is_none() || is_generic || inputs.get(at).is_none_or(is_limited)
        };
        let (assertions, is_any_limited) =
            (assertions(obligation, index), (0..inputs.len().max(1)).any(is_limited));
        let Some(script) = Script::of(obligation, index) else {
            let body = index
                .routines_of(obligation)
                .first()
                .and_then(|&routine| rest_of(index.function(routine)?, 0, obligation, index));
            let mentions = |statement: &str, at: usize| {
                statement
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word == inputs[at].name)
            };
            let of_clause = |statement: &str| {
                (0..inputs.len()).any(|at| {
                    is_limited(at)
                        && (mentions(statement, at) || inputs[at].name.starts_with("argument_"))
                })
            };
            let is_limited = assumptions.iter().zip(handles).map(|(each, handle)| {
                if handle.contract.is_some() { of_clause(&each.statement) } else { is_any_limited }
            });
            let (beyond, is_last) = (
                body.filter(|_| handles.iter().any(|each| each.contract.is_some())),
                vec![true; handles.len()],
            );
            return Self {
                assertions,
                beyond,
                is_last,
                is_limited: is_limited.collect(),
                is_any_limited,
            };
        };
        let (behind, last) = (
            script.function.parameters_behind(&script.conduct()),
            script.statements.iter().rposition(|each| each.conduct.assumes),
        );
        let statements: Vec<_> =
            handles.iter().map(|handle| handle.statements(&script, index)).collect();
        let of_statements = |own: &Vec<usize>| match own[..] {
            _ if obligation.recipe.is_none() => true,
            [] => is_any_limited,
            _ => own.iter().flat_map(|&at| &behind[at]).any(|&parameter| is_limited(parameter)),
        };
        Self {
            assertions,
            beyond: last.and_then(|last| rest_of(script.function, last + 1, obligation, index)),
            is_last: statements.iter().map(|own| own.iter().any(|&at| Some(at) == last)).collect(),
            is_limited: statements.iter().map(of_statements).collect(),
            is_any_limited,
        }
    }
}
