//! Finds the start of the function under test.

use std::path::Path;

use refute_engine::Visit;
use refute_harnessgen::{BindingKind, Subject};
use refute_witnesses::debugger::{Code, Function, Moment, Stage};

use super::body;
use super::constructor::Signature;
use super::failure::Case;
use super::passes::LastPass;
use crate::console;
use crate::obligation::Obligation;
use crate::project::Project;

/// A module of harnesses has one of these in its name. Its other functions only serve them.
const HARNESS_MODULES: [&str; 6] = ["verif", "proof", "kani", "refute", "harness", "test"];
/// Harnesses call these on their inputs in passing.
const INCIDENTAL_TRAITS: [&str; 5] = [
    " as core::clone::",
    " as core::cmp::",
    " as core::fmt::",
    " as core::ops::deref::",
    " as kani::",
];
/// One of a body's first stretches of code is sure to run first, though not always the very first.
const FIRST_STRETCHES: usize = 16;

pub struct Entry {
    pub function: String,
    pub stages: Vec<Stage>,
}

pub struct Finder<'a> {
    pub project: &'a Project,
    pub code: &'a Code,
    pub case: &'a Case<'a>,
}

impl Finder<'_> {
    pub fn function_under_test(&self) -> Option<Entry> {
        let Some(report) = &self.case.report else { return self.obligation() };
        let is_written = |recipe: &refute_harnessgen::Recipe| recipe.subject == Subject::Obligation;
        if !self.case.obligation.recipe.is_none_or(is_written) {
            return self.obligation();
        }
        let called = self.called(&report.visits);
        if called.is_none() && (report.visits.is_empty() || !report.gaps.is_empty()) {
            console::warning("the engine could not follow this run to the function under test");
        }
        called.or_else(|| self.obligation())
    }

    /// The start of the harness, or of the function for which one was generated.
    pub fn obligation(&self) -> Option<Entry> {
        let Obligation { harness, recipe, name, .. } = self.case.obligation;
        let in_file =
            self.code.functions().filter(|it| self.is_same_file(it.file(), &harness.file));
        let in_file = Vec::from_iter(in_file.filter(|it| !it.name.starts_with("refute_harness.")));
        let is_named = |function: &Function| last_name(&function.name) == last_name(name);
        let is_there = |function: &Function| function.line() == harness.line;
        // A macro may have written it, or its signature may start above its name.
        let tests: [&dyn Fn(&Function) -> bool; 3] =
            [&|it| is_named(it) && is_there(it), &is_named, &is_there];
        let matching = |test: &dyn Fn(&Function) -> bool| {
            Vec::from_iter(in_file.iter().copied().filter(|function| test(function)))
        };
        let elsewhere = || Vec::from_iter(self.own_functions().filter(|it| is_named(it)));
        let found = tests.into_iter().map(matching).find(|found| !found.is_empty());
        // A generated harness may call the function while it makes the inputs, too.
        let prepared = recipe.map(|_| Moment::Prepared.stage(self.code, 1));
        self.entry(prepared, &found.unwrap_or_else(elsewhere))
    }

    /// The call in which the run fails, or else the first that does more with an input than
    /// to construct a value for a later call.
    fn called(&self, visits: &[Visit]) -> Option<Entry> {
        let is_draw = |visit: &Visit| {
            self.project.own_file(visit.place.file.as_ref()).is_some()
                && visit.callee.as_deref().is_some_and(is_about_inputs)
        };
        let first_draw = visits.iter().position(is_draw);
        let drawn = first_draw.filter(|_| self.case.obligation.recipe.is_none()).unwrap_or(0);
        let is_failing = |call: &Visit| {
            self.case.stack.iter().any(|frame| {
                (&frame.function, frame.line, frame.column)
                    == (&call.place.function, call.place.line, call.place.column)
            })
        };
        let calls = visits.iter().enumerate().filter_map(|(index, call)| {
            let callee = call.callee.as_deref()?;
            // A stub may have run in its place.
            let body = visits.iter().find(|visit| visit.place.function == callee)?;
            let is_wanted = self.is_own(&call.place.file)
                && self.is_own(&body.place.file)
                && self.is_harness_code(call, visits)
                && !self.is_harness_code(body, visits);
            is_wanted.then_some((index, call, callee))
        });
        let calls = Vec::from_iter(calls);
        let signature =
            |name: &str| Signature::read(self.code.functions().find(|it| it.name == name)?);
        let signatures = Vec::from_iter(calls.iter().map(|(.., callee)| signature(callee)));
        let is_incidental = |callee: &str| INCIDENTAL_TRAITS.iter().any(|it| callee.contains(it));
        let only_constructs = |position: usize| {
            let later = calls.iter().zip(&signatures).skip(position + 1);
            let later = later.filter(|((.., callee), _)| !is_incidental(callee));
            let mut later = later.filter_map(|(_, signature)| signature.as_ref());
            signatures[position].as_ref().is_some_and(|own| later.any(|it| own.constructs_for(it)))
        };
        let bindings = self.case.obligation.harness.bindings.iter();
        let mut proofs = bindings.filter(|binding| binding.kind == BindingKind::ProofForContract);
        let proved = proofs.next().map(|proof| proof.function_name());
        let ranked = calls.iter().enumerate().map(|(position, &(index, call, callee))| {
            let is_proved = proved.as_deref() == Some(last_name(callee));
            let gets_input = index >= drawn && call.passes_data && !is_incidental(callee);
            let uses_input = gets_input && !only_constructs(position);
            ([is_proved, is_failing(call), uses_input, gets_input], call, callee)
        });
        let (_, call, callee) = ranked
            .filter(|(rank, ..)| rank.contains(&true))
            .min_by_key(|it| std::cmp::Reverse(it.0))?;
        let pass = LastPass::through(&call.place, visits, self.code)?;
        if !pass.is_certain {
            console::warning(
                "the harness makes several calls here, and this may be an earlier one",
            );
        }
        self.entry(
            Some(pass.stage),
            &Vec::from_iter(self.code.functions().filter(|it| it.name == callee)),
        )
    }

    fn entry(&self, before: Option<Stage>, copies: &[&Function]) -> Option<Entry> {
        let addresses = copies.iter().flat_map(|copy| self.start_of(copy)).collect();
        let stages = before.into_iter().chain([Stage { addresses, pass: 1 }]).collect();
        Some(Entry { function: copies.first()?.name.clone(), stages })
    }

    /// Past the clauses of its contract, if its body runs at all.
    fn start_of(&self, function: &Function) -> Vec<u64> {
        let runs = |body: &&Function| {
            let followed = self.case.report.as_ref().filter(|report| report.gaps.is_empty());
            followed.is_none_or(|run| run.visits.iter().any(|it| it.place.function == body.name))
        };
        let Some(body) = body::within_contract(&function.name, self.code).filter(runs) else {
            return vec![function.entry()];
        };
        let from = |line| Vec::from_iter(body.addresses_from(line).take(FIRST_STRETCHES));
        let opening = body::opening_line(function);
        let mut starts = [opening + 1, opening].into_iter().map(from);
        starts.find(|addresses| !addresses.is_empty()).unwrap_or_else(|| vec![body.entry()])
    }

    /// Whether the visit's function is the harness, or one that exists only to serve it.
    fn is_harness_code(&self, visit: &Visit, visits: &[Visit]) -> bool {
        let Obligation { harness, recipe, package, target, .. } = self.case.obligation;
        let (function, file) = (&visit.place.function, self.project.root.join(&visit.place.file));
        let is_beside = self.is_same_file(&file, &harness.file);
        let own_name = last_name(&self.case.obligation.name);
        let modules =
            function.split("::").skip(1).take_while(|it| harness.scope.contains(&(*it).to_owned()));
        let is_harness_module = |module: &str| HARNESS_MODULES.iter().any(|it| module.contains(it));
        let draws = |other: &Visit| {
            other.place.function == *function
                && other.callee.as_deref().is_some_and(is_about_inputs)
        };
        file.starts_with(package.folder.join("refute"))
            || is_beside && target.label.starts_with("test:")
            || is_beside && function.split("::").skip(1).any(|segment| segment == own_name)
            || recipe.is_none() && modules.into_iter().any(is_harness_module)
            || visits.iter().any(draws)
    }

    fn own_functions(&self) -> impl Iterator<Item = &Function> {
        self.code.functions().filter(|function| self.is_own(function.file()))
    }

    fn is_own(&self, file: impl AsRef<Path>) -> bool {
        self.project.own_file(file.as_ref()).is_some()
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        self.project.root.join(first) == self.project.root.join(second)
    }
}

/// Whether it is one of the facade's functions that draw or constrain an input.
fn is_about_inputs(function: &str) -> bool {
    let name = last_name(function);
    function.starts_with("kani::") && (name.contains("any") || name == "assume")
        || function.starts_with("__refute_assume")
}

/// `push` for `<Stack<T>>::push::<u8>`, and `{closure#0}` for a closure.
fn last_name(path: &str) -> &str {
    let (mut depth, mut end) = (0, path.len());
    for (at, c) in path.char_indices().rev().take_while(|_| path.ends_with('>')) {
        depth += i32::from(c == '>' && !path[..at].ends_with('-')) - i32::from(c == '<');
        if depth == 0 {
            end = at;
            break;
        }
    }
    let name = path[..end].trim_end_matches("::");
    let name = name.rsplit("::").next().unwrap_or(name);
    name.split('#').next().unwrap_or(name)
}
