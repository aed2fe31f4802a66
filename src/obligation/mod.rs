//! The things to decide.

mod partition;
mod select;
mod survey;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use refute_engine::{CallGraph, DrawCall, Effect, Survey};
use refute_harnessgen::write::DrawnType;
use refute_harnessgen::{
    Approach, Assumption, AssumptionOrigin, BindingKind, Harness, Namer, Outline, Pattern, Recipe,
    Sizes, Subject, Switch,
};
use refute_witnesses::Kind;

pub use partition::Partition;
pub use select::{matching, nearest, select};

use crate::assumptions;
use crate::build::{Build, Target};
use crate::project::{Package, Project};

#[derive(Clone)]
pub struct Obligation<'a> {
    /// `package/target/name`
    pub id: String,
    /// The harness's Rust path, without the crate.
    pub name: String,
    /// `file:line`
    pub location: String,
    pub package: &'a Package,
    pub target: &'a Target<'a>,
    pub harness: &'a Harness,
    /// How its harness was made, unless someone wrote it.
    pub recipe: Option<&'a Recipe>,
    /// The witness shape.
    pub inputs: Vec<Outline>,
    /// What a written harness draws.
    pub drawn: Vec<DrawnType>,
    pub assumptions: Vec<Assumption>,
    /// Why it must not be run natively on made-up input, unless the user has allowed that.
    pub effect: Option<Effect>,
    /// Whether it has one, allowed or not.
    pub has_effect: bool,
    /// The file and first line of each function that it can reach, outside the standard library.
    pub functions: Vec<Arc<(String, u32)>>,
    /// None are on, unless this is a variant of what the user wrote.
    pub switches: Vec<Switch>,
}

impl<'a> Obligation<'a> {
    /// Every harness of the build, in the order of their ids.
    pub fn all(project: &Project, build: &'a Build) -> Result<Vec<Self>> {
        let (mut all, mut namer) = (Vec::new(), Namer::default());
        for target in &build.targets {
            let surveys = survey::surveys(target)?;
            let mut seen: HashMap<String, usize> = HashMap::new();
            for (harness, survey) in target.harnesses.iter().zip(surveys) {
                // Harnesses in separate blocks of one function share a path.
                let count =
                    seen.entry(target.name(harness)).and_modify(|count| *count += 1).or_insert(1);
                let suffix = if *count > 1 { format!("#{count}") } else { String::new() };
                let obligation = Self::new(project, target, (harness, &suffix), survey, &mut namer);
                all.push(obligation);
            }
        }
        all.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(all)
    }

    fn new(
        project: &Project,
        target: &'a Target<'a>,
        (harness, suffix): (&'a Harness, &str),
        survey: Survey,
        namer: &mut Namer,
    ) -> Self {
        let (id, recipe) = (target.id(harness) + suffix, target.recipe(harness));
        let package = target.package.variants.get(&id).map_or(target.package, |variant| variant);
        let file = project.own_file(&harness.file).unwrap_or_else(|| harness.file.clone());
        let location = format!("{}:{}", file.display(), harness.line);
        let bindings =
            harness.bindings.iter().map(|binding| assumptions::of_binding(binding, &location));
        let generated = recipe
            .map(|recipe| target.catalog.assumptions(recipe, sizes(package.settings.sizes())))
            .unwrap_or_default();

        let mut assumptions: Vec<_> = assumptions::in_code(project, &survey, &location, namer);
        assumptions.splice(..0, bindings.chain(generated).chain(harness.limits.iter().cloned()));
        assumptions
            .iter_mut()
            .filter(|each| each.location.is_empty())
            .for_each(|each| each.location.clone_from(&location));
        assumptions.sort_by_key(|each| {
            (
                each.origin == AssumptionOrigin::Environment,
                each.origin == AssumptionOrigin::ToolLimit,
            )
        });
        let inputs = recipe.map_or_else(
            || drawn_inputs(&survey, namer),
            |recipe| target.catalog.outline(recipe, sizes(package.settings.sizes())),
        );
        assumptions::tell_apart(&mut assumptions);
        Self {
            id,
            name: target.name(harness) + suffix,
            location,
            package,
            target,
            harness,
            recipe,
            inputs,
            drawn: survey
                .draw_calls
                .into_iter()
                .map(|DrawCall { place, type_name, limit }| DrawnType {
                    start: (place.line, place.column),
                    name: type_name,
                    most_items: limit,
                })
                .collect(),
            assumptions,
            has_effect: survey.effect.is_some(),
            functions: survey.functions,
            effect: survey.effect.filter(|_| !package.settings.allows_effects()),
            switches: Vec::new(),
        }
    }

    /// Its harness in the [`crate::own_code::call_graph`] of its target.
    pub fn routine(&self, graph: &CallGraph) -> Option<usize> {
        graph.entries
            [self.target.harnesses.iter().position(|each| std::ptr::eq(each, self.harness))?]
    }

    /// A variant, in which these switches are on too.
    pub fn with(&self, switches: impl IntoIterator<Item = Switch>) -> Self {
        let mut variant = self.clone();
        variant.switches.extend(switches);
        variant
    }

    /// Starts a program that holds its code.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = self.target.command(program);
        let keys: Vec<_> = self.switches.iter().map(|switch| switch.key().to_string()).collect();
        command.env("REFUTE_SWITCHES", keys.join(","));
        command
    }

    pub fn replay_command(&self) -> Result<Command> {
        Ok(self.command(self.target.replay_binary()?))
    }

    /// Why a function that the tool chose by itself is not checked, if it is not.
    pub fn skipped(&self) -> Option<String> {
        let recipe = self.recipe.filter(|recipe| recipe.subject != Subject::Obligation)?;
        if recipe.verus.as_ref().is_some_and(|verus| !verus.is_bare) {
            return None;
        }
        let effect = self.effect.as_ref().filter(|_| recipe.subject == Subject::Function);
        recipe.skipped.clone().or(effect
            .map(|effect| format!("{effect}; `--allow-effects` would run it on made-up input")))
    }

    /// The name of the function whose contract it checks, if its harness is generated.
    pub fn contract_function(&self) -> Option<&str> {
        let recipe =
            self.recipe.filter(|recipe| matches!(recipe.subject, Subject::Contract { .. }))?;
        recipe.name.rsplit("::").next()
    }

    /// Whether all that it claims is that a public function does not fail.
    pub fn is_auto(&self) -> bool {
        self.recipe.is_some_and(|recipe| recipe.subject == Subject::Function)
    }

    /// Whether a panic is what its documentation says may happen.
    pub fn documents_panics(&self) -> bool {
        self.recipe.is_some_and(|recipe| recipe.documents_panics)
    }

    /// Whether its documentation says that it may fail in this way.
    pub fn documents(&self, failure: Kind) -> bool {
        failure == Kind::Panic && self.documents_panics()
    }

    /// Why a result that does not pass is accepted, if it is.
    pub fn allowance(&self, is_documented: bool) -> Option<&'a str> {
        let documented = is_documented.then_some("documented under `# Panics`");
        self.package.settings.allowance(&self.name).or(documented)
    }

    /// Why it cannot be run as it is written, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        if let Some(why) = self.recipe.and_then(|recipe| recipe.skipped.clone()) {
            return Some(why);
        }
        let is_untranslated =
            |each: &&Assumption| each.statement.ends_with("goal::is_translated()");
        if let Some(untranslated) = self.assumptions.iter().find(is_untranslated) {
            return Some(untranslated.reason.clone());
        }
        self.harness.bindings.iter().find_map(|binding| {
            let Approach::Refused(reason) = &binding.approach else { return None };
            let what =
                if let BindingKind::Stub { .. } = binding.kind { "stub" } else { "contract" };
            Some(format!("the {what} for `{}` cannot be applied: {reason}", binding.target))
        })
    }
}

pub fn sizes(refute_engine::Sizes { scalars, items, calls }: refute_engine::Sizes) -> Sizes {
    Sizes { scalars, items, calls }
}

/// A harness that someone wrote says what it draws only by its calls of `kani::any`.
fn drawn_inputs(survey: &Survey, namer: &mut Namer) -> Vec<Outline> {
    fn name(pattern: Option<&Pattern>) -> String {
        match pattern {
            Some(Pattern::Name(name)) => name.clone(),
            Some(Pattern::Tuple(parts)) => format!(
                "({})",
                parts.iter().map(|part| name(part.as_ref())).collect::<Vec<_>>().join(", ")
            ),
            None => "_".to_owned(),
        }
    }
    let outline = |DrawCall { place, type_name, limit }: &DrawCall| Outline {
        name: name(namer.name(place.file.as_ref(), (place.line, place.column), Vec::new).as_ref()),
        type_name: Some(refute_harnessgen::short_type(type_name)),
        constraint: limit.map(|limit| format!("at most {limit} items")),
        parts: Vec::new(),
    };
    survey.draw_calls.iter().map(outline).collect()
}
