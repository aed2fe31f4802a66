//! One witness, and the ways in which its test could be written.

use std::collections::{BTreeSet, VecDeque};
use std::hash::Hasher;
use std::path::Path;

use anyhow::Result;
use refute_harnessgen::excerpt::{Function, Obstacle, Viewpoint};
use refute_harnessgen::regress::{self, Arguments, Draft, Promise, Test, Types, Value};
use refute_harnessgen::verus::PlainContract;
use refute_harnessgen::{BindingKind, SourceTree, Subject};
use refute_witnesses::{Drawn, Ending, Kind, Origin, Witness};

use super::files::Changes;
use super::report::Outcome;
use crate::check::NAMING_TIME;
use crate::cli::CargoArguments;
use crate::layout::{Layout, Place};
use crate::native::{Replay, Replayer};
use crate::obligation::Obligation;
use crate::project::Project;

const LONGEST_MESSAGE: usize = 200;

#[derive(Clone, Copy)]
pub struct Finding<'a> {
    pub path: &'a Path,
    pub witness: &'a Witness,
    pub obligation: &'a Obligation<'a>,
}

impl Finding<'_> {
    /// The word in a test's comment by which later runs know it. It does not depend on where the
    /// failure is, so it outlasts edits.
    pub fn marker(&self) -> String {
        let inputs = self.witness.inputs.iter().map(|input| &input.value);
        let mut hasher = fnv::FnvHasher::default();
        for part in [&self.witness.obligation].into_iter().chain(inputs) {
            hasher.write(part.as_bytes());
            hasher.write(&[0]);
        }
        format!("input-{:010x}", hasher.finish() >> 24)
    }

    fn path_in_package(&self) -> String {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let path = real(self.path);
        path.strip_prefix(real(&self.obligation.package.folder))
            .unwrap_or(&path)
            .display()
            .to_string()
    }

    /// Why the failure is accepted, if it is.
    pub fn allowance(&self) -> Option<&str> {
        self.obligation.allowance(self.obligation.documents(self.witness.kind))
    }

    /// Whether a run shows the failure, and leaves the other tests running.
    fn is_ordinary(&self) -> bool {
        !matches!(self.witness.kind, Kind::UndefinedBehavior | Kind::Abort | Kind::Hang)
    }

    pub fn replay(&self, replayer: &mut Replayer) -> Result<Replay, Outcome> {
        let Self { witness, obligation, .. } = self;
        if let Some(refusal) = obligation.refusal() {
            return Err(Outcome::Unknown(refusal));
        }
        let time =
            if self.is_ordinary() { obligation.package.settings.timeout() } else { NAMING_TIME };
        let replay = replayer.run(obligation, &witness.draws, time);
        let replay = replay.map_err(|error| Outcome::Unknown(format!("{error:#}")))?;
        let ending = format!("the native run {}", replay.ending());
        match (replay.staleness(witness, self.obligation), &replay.run.ending) {
            (Some(difference), _) => Err(Outcome::Stale(difference)),
            (None, Ending::Mismatch { .. }) => Err(Outcome::Stale(ending)),
            _ if !self.is_ordinary() => Ok(replay),
            (None, Ending::Exhausted) => Err(Outcome::Stale(ending)),
            (None, Ending::Rejected) => {
                Err(Outcome::Skipped("an assumption now rules it out".to_owned()))
            }
            (None, Ending::Unsupported(_) | Ending::TimedOut) => Err(Outcome::Unknown(ending)),
            (None, Ending::Passed | Ending::Panicked | Ending::Died(_)) => Ok(replay),
        }
    }

    /// Why no plain test could show the failure, whatever the harness's text.
    fn obstacle(&self) -> Option<&'static str> {
        let Self { witness, obligation, .. } = self;
        let subject = obligation.recipe.map(|recipe| &recipe.subject);
        let mut bindings = obligation.harness.bindings.iter();
        Some(match witness.kind {
            Kind::UndefinedBehavior => "an ordinary run may hide undefined behaviour",
            Kind::Abort => "an abort would end the other tests too",
            Kind::Hang => "the code might never return",
            _ if bindings.any(|binding| binding.kind != BindingKind::ProofForContract) => {
                "its stubs do not exist in an ordinary build"
            }
            Kind::Contract
                if !matches!(subject, Some(Subject::Contract { .. }))
                    || !self.is_own_postcondition() =>
            {
                "an ordinary build does not check that contract"
            }
            _ => return None,
        })
    }

    /// A precondition that fails is a callee's, and so may a postcondition be.
    fn is_own_postcondition(&self) -> bool {
        let function = self.obligation.name.rsplit("::").next().unwrap_or_default();
        self.witness.message.starts_with(&format!("the postcondition of `{function}`"))
    }

    fn promise(&self) -> Promise<'_> {
        match self.obligation.recipe.map(|recipe| &recipe.subject) {
            None | Some(Subject::Obligation) => Promise::Stated,
            Some(_) => match self.witness.kind {
                Kind::Contract => Promise::Contract,
                Kind::Abort => Promise::NoAbort,
                Kind::UndefinedBehavior => Promise::NoUndefinedBehavior,
                Kind::Hang => Promise::Returns,
                _ => Promise::NoPanic(&self.witness.message),
            },
        }
    }

    pub fn summary(&self) -> String {
        let Witness { message, location, kind, .. } = self.witness;
        let name = &self.obligation.name;
        if *kind == Kind::MissingPanic {
            return format!("`{name}` should have panicked on this input, but did not.");
        }
        let mut short: String = message.chars().take(LONGEST_MESSAGE).collect();
        short.extend((short.len() < message.len()).then_some("..."));
        let file = location.as_ref().map(|place| format!(" in `{}`", place.file.display()));
        format!("`{name}` failed on this input{}: {short:?}.", file.unwrap_or_default())
    }
}

pub struct Candidate {
    pub place: Place,
    pub draft: Draft,
}

pub struct Case<'a> {
    pub finding: Finding<'a>,
    /// Best first. A trial leaves one that compiles at the front, if there is any.
    pub candidates: VecDeque<Candidate>,
    /// Why the latest candidate was dropped, or why there never was one.
    pub obstacle: Option<Obstacle>,
    pub allowed_lints: BTreeSet<String>,
    pub conditions: BTreeSet<String>,
}

impl<'a> Case<'a> {
    pub fn new(
        finding: Finding<'a>,
        replay: &Replay,
        project: &Project,
        layout: &mut Layout,
    ) -> Self {
        let mut case = Self {
            finding,
            candidates: VecDeque::new(),
            obstacle: finding.obstacle().map(|reason| Obstacle(reason.to_owned())),
            allowed_lints: BTreeSet::new(),
            conditions: BTreeSet::new(),
        };
        if case.obstacle.is_none() {
            case.obstacle = case.draft(replay, project, layout).err();
        }
        case
    }

    fn draft(
        &mut self,
        replay: &Replay,
        project: &Project,
        layout: &mut Layout,
    ) -> Result<(), Obstacle> {
        let Obligation { harness, recipe, .. } = self.finding.obligation;
        let types = Types::new(replay.run.drawn.iter().flat_map(type_names), &layout.crate_name);
        if let Some(recipe) = recipe.filter(|recipe| recipe.subject == Subject::Obligation) {
            layout.source.attach(&project.root.join(&recipe.file), &recipe.module);
        }
        let layout = &*layout;
        let arguments =
            Arguments { values: &replay.arguments, types: &types, source: &layout.source };
        let Some(recipe) = recipe else {
            let file = project.root.join(&harness.file);
            let function = self.function(layout, &file, harness.line, &harness.function)?;
            let values = values(replay, project)?;
            return self.add(layout, &function.home(), |viewpoint| {
                Ok(vec![regress::of_harness(&function, &values, &types, viewpoint)?])
            });
        };
        let home = layout.source.ordinary_ancestor(&recipe.module);
        match &recipe.subject {
            Subject::Function => {
                self.add(layout, &home, |from| regress::of_call(recipe, arguments, from))
            }
            Subject::Contract { .. } if recipe.verus.is_some() => {
                let tree =
                    SourceTree::load(&self.finding.obligation.target.root_file, &layout.edition);
                self.add(layout, &home, |from| {
                    let contract = PlainContract::of(
                        &tree,
                        &project.root.join(&recipe.file),
                        recipe.line,
                        from.root(),
                    )
                    .map_err(Obstacle)?;
                    regress::of_verus(
                        recipe,
                        &contract,
                        &super::support::location(),
                        arguments,
                        from,
                    )
                })
            }
            Subject::Contract { requires, ensures } => self.add(layout, &home, |from| {
                regress::of_contract(recipe, [requires, ensures], arguments, from)
            }),
            Subject::Obligation => {
                let file = project.root.join(&recipe.file);

                let name = recipe.name.rsplit("::").next().unwrap_or_default();
                let function = self.function(layout, &file, recipe.line, name)?;
                self.add(layout, &function.home(), |from| {
                    regress::of_obligation(&function, arguments, from)
                })
            }
        }
    }

    fn function<'s>(
        &mut self,
        layout: &'s Layout,
        file: &Path,
        line: u32,
        name: &str,
    ) -> Result<Function<'s>, Obstacle> {
        let hidden =
            || Obstacle("it is made by a macro, or written within another item".to_owned());
        let function = layout.source.function(file, line, name).ok_or_else(hidden)?;
        self.conditions.extend(function.conditions());
        Ok(function)
    }

    fn add(
        &mut self,
        layout: &Layout,
        home: &[String],
        drafts: impl Fn(&Viewpoint) -> Result<Vec<Draft>, Obstacle>,
    ) -> Result<(), Obstacle> {
        for place in layout.places(home) {
            for mut draft in drafts(&layout.viewpoint(&place))? {
                if place != Place::Outside && layout.source.is_no_std() {
                    draft.bring_std();
                }
                self.candidates.push_back(Candidate { place: place.clone(), draft });
            }
        }
        Ok(())
    }

    /// Adds the best test that compiles to `changes`.
    pub fn into_test(
        mut self,
        layout: &Layout,
        cargo: &CargoArguments,
        changes: &mut Changes,
    ) -> Result<Outcome> {
        let finding = self.finding;
        let mut comment = vec![finding.summary()];
        let (candidate, replays_because) = match (self.candidates.pop_front(), layout.any_place()) {
            (Some(candidate), _) => (candidate, None),
            (None, Some(place)) => {
                // The file of a witness is reused when the same place fails on another input.
                let path = finding.path_in_package();
                if let Some(file) = layout.file_with(&format!("{path:?}")) {
                    return Ok(Outcome::Present(file));
                }
                let no_place = || "the crate's unit tests are turned off".to_owned();
                let reason = self.obstacle.map_or_else(no_place, |obstacle| obstacle.0);
                comment.push(format!(
                    "This test needs `cargo refute` and the witness's file, because {reason}."
                ));
                let mut draft = Draft::of_command(&replay_arguments(path, cargo));
                if place != Place::Outside && layout.source.is_no_std() {
                    draft.bring_std();
                    draft.imports.retain(|import| !import.is_guess);
                }
                (Candidate { place, draft }, Some(reason))
            }
            (None, None) => {
                return Ok(Outcome::Unknown(format!(
                    "cargo would not run a new test: add `[[test]]` with `name = \"{0}\"` to the manifest, and create tests/{0}.rs",
                    regress::MODULE
                )));
            }
        };
        let marker = finding.marker();
        comment.push(format!("Written by `cargo refute regress`, which knows it as {marker}."));
        let file = changes.file(layout, &candidate.place)?;
        if file.contains(&marker) {
            return Ok(Outcome::Present(file.path.clone()));
        }
        let test = Test {
            name: file.names.choose(&finding.obligation.name, &finding.promise()),
            comment,
            conditions: self.conditions,
            allowed_lints: self.allowed_lints,
            should_panic: finding.obligation.harness.should_panic && replays_because.is_none(),
            draft: candidate.draft,
        };
        if layout.edition == "2015" && candidate.place == Place::Outside {
            let crates = super::compiler::crate_names(finding.obligation.target, layout);
            file.declare_crates(test.draft.roots().intersection(&crates));
        }
        file.add(&test, &finding.obligation.package.folder);
        Ok(Outcome::Written { test: test.name, file: file.path.clone(), replays_because })
    }
}

fn type_names(drawn: &Drawn) -> Vec<&str> {
    [&*drawn.type_name].into_iter().chain(drawn.parts.iter().flat_map(type_names)).collect()
}

fn values(replay: &Replay, project: &Project) -> Result<Vec<Value>, Obstacle> {
    // A set or map is shown as the items that were inserted.
    let collected = |drawn: &Drawn| match &drawn.parts[..] {
        [Drawn { origin: Origin::Label(label), value: Some(items), .. }]
            if label == "items" && drawn.type_name.contains("::collections::") =>
        {
            Some(format!("{}.into_iter().collect()", items.trim_start_matches("vec!")))
        }
        _ => None,
    };
    let mut unclaimed = Vec::from_iter(&replay.inputs);
    let mut name = |drawn: &Drawn| {
        let position =
            unclaimed.iter().position(|input| Some(&input.value) == drawn.value.as_ref())?;
        Some(unclaimed.remove(position).name.clone())
    };
    let value = |drawn: &Drawn| match &drawn.origin {
        Origin::Call(place) => Ok(Value {
            file: project.root.join(&place.file),
            start: (place.line, place.column),
            ty: drawn.type_name.clone(),
            name: name(drawn),
            expression: drawn.value.clone().or_else(|| collected(drawn)),
        }),
        _ => Err(Obstacle("its inputs do not all come from `kani::any`".to_owned())),
    };
    replay.run.drawn.iter().map(value).collect()
}

fn replay_arguments(path: String, cargo: &CargoArguments) -> Vec<String> {
    let features = cargo.features.iter().flat_map(|list| list.split([' ', ',']));
    let features = features
        .filter(|feature| !feature.is_empty())
        .map(|feature| format!("--features={feature}"));
    let switches = [
        (cargo.all_features, "--all-features"),
        (cargo.no_default_features, "--no-default-features"),
        (cargo.tests, "--tests"),
    ];
    let switches = switches.into_iter().filter(|(on, _)| *on).map(|(_, switch)| switch.to_owned());
    ["refute".to_owned(), "replay".to_owned(), path]
        .into_iter()
        .chain(features)
        .chain(switches)
        .collect()
}
