//! Which functions become obligations, what they are called, and their recipes.

use std::collections::BTreeSet;

use super::define::location;
use super::instance::format_of;
use super::{Instance, OBLIGATION_FILE};
use crate::api::{Api, Function, Key, Owner, Scope, Substitution, Ty, Viewpoint};
use crate::code::code;
use crate::expand::Declaration;
use crate::{Assumption, AssumptionOrigin, Code, Recipe, Subject};

fn mentions(api: &Api, ty: &Ty, test: impl Fn(&Key) -> bool) -> bool {
    api.normalise(ty).mentions(&|part| matches!(part, Ty::Named(named) if test(&named.key)))
}

/// Whether other crates can call it, and the crate's authors wrote it.
pub fn is_public(api: &Api, function: &Function) -> bool {
    let view = Viewpoint::reader(api);
    let is_private = |key: &Key| view.reach(key) != Scope::Public;
    let has_private_part = |ty: &Ty| mentions(api, ty, is_private);
    let is_visible = match &function.owner {
        Owner::Module(key) => !is_private(key),
        Owner::Type(ty) => function.scope == Scope::Public && !has_private_part(ty),
        Owner::Trait(ty, of) => {
            let is_machinery = of.key.in_std() == Some("ops::Drop")
                || of.key.unit == "kani"
                || of.key.is("arbitrary", "Arbitrary");
            !is_machinery && !has_private_part(ty) && !has_private_part(&Ty::Named(of.clone()))
        }
    };
    is_visible && !(function.is_derived || function.is_hidden || function.is_constant)
}

/// The innermost of `modules` around the function's own, from which all that it sees is visible.
pub fn home(api: &Api, function: &Function, modules: &BTreeSet<Vec<String>>) -> Vec<String> {
    let mut module = match (&function.owner, &function.scope) {
        (Owner::Module(key), _) => key.module(),
        (_, Scope::Within(module)) if !module.is_empty() => module.clone(),
        (Owner::Type(Ty::Named(named)) | Owner::Trait(Ty::Named(named), _), _)
            if named.key.unit == api.unit =>
        {
            named.key.module()
        }
        (Owner::Trait(_, of), _) if of.key.unit == api.unit => of.key.module(),
        _ => Vec::new(),
    };
    while !module.is_empty() && !modules.contains(&module) {
        module.pop();
    }
    module
}

/// A path without the crate, or what is above a file in `refute/`.
pub fn short_name(path: &str) -> String {
    let in_file = path.split_once(OBLIGATION_FILE).and_then(|(_, rest)| rest.split_once("::"));
    in_file.map_or(path.trim_start_matches("crate::"), |(_, name)| name).replace("r#", "")
}

fn name(api: &Api, function: &Function) -> String {
    let view = Viewpoint::reader(api);
    let path = |key: &Key| short_name(&view.path(key).unwrap_or_default().full());
    match &function.owner {
        Owner::Module(key) => path(key),
        Owner::Type(ty) => match api.normalise(ty) {
            Ty::Named(named) if named.arguments.iter().all(Ty::is_generic) => {
                format!("{}::{}", path(&named.key), function.name)
            }
            other => format!("<{}>::{}", view.describe(&other), function.name),
        },
        Owner::Trait(Ty::Parameter(own), of) if own == "Self" => {
            format!("{}::{}", path(&of.key), function.name)
        }
        Owner::Trait(ty, of) => format!(
            "<{} as {}>::{}",
            view.describe(ty),
            view.describe(&Ty::Named(of.clone())),
            function.name
        ),
    }
}

/// Why no harness is even tried.
pub fn refusal(function: &Function) -> Option<&'static str> {
    if function.is_unsafe && function.declaration.is_none() {
        Some("it is `unsafe`, and has no contract to say what it needs")
    } else {
        function.is_async.then_some("it is `async`")
    }
}

pub fn recipe(
    api: &Api,
    function: &Function,
    module: &[String],
    instance: Result<Instance, String>,
) -> Recipe {
    let (subject, line) = match function.declaration.clone() {
        None => (Subject::Function, function.place.line),
        Some(Declaration { line, contract: None, .. }) => (Subject::Obligation, line),
        Some(Declaration { line, contract: Some(contract), .. }) => {
            (Subject::Contract { requires: contract.requires, ensures: contract.ensures }, line)
        }
    };
    // What is in a file of `refute/` is copied wherever it is needed.
    let is_out_of_reach = |key: &Key| {
        Viewpoint::reader(api).reach(key) != Scope::Public && !key.path.contains(OBLIGATION_FILE)
    };
    let mut recipe = Recipe {
        name: name(api, function),
        file: function
            .declaration
            .as_ref()
            .map_or(&function.place.file, |declared| &declared.file)
            .clone(),
        line,
        module: module
            .iter()
            .take_while(|name| !name.starts_with(OBLIGATION_FILE))
            .cloned()
            .collect(),
        parameters: Vec::new(),
        call: Code::default(),
        method: (function.has_receiver() && matches!(function.owner, Owner::Type(_)))
            .then(|| function.name.clone()),
        is_public: (subject == Subject::Obligation || is_public(api, function))
            && !function.parameters.iter().any(|(_, ty)| mentions(api, ty, is_out_of_reach)),
        has_result: function.output != Ty::UNIT,
        documents_panics: function.documents_panics && subject == Subject::Function,
        assumptions: Vec::new(),
        skipped: None,
        verus: function
            .declaration
            .as_ref()
            .and_then(|declared| declared.contract.as_ref()?.verus.clone()),
        subject,
    };
    let refusal = recipe.verus.as_ref().and_then(|verus| verus.refusal.clone());
    match refusal.map_or(instance, Err) {
        Ok(Instance { with, call, parts }) => {
            (recipe.call, recipe.parameters, recipe.assumptions) =
                (call, parts, assumptions(api, function, &with));
        }
        Err(why) => recipe.skipped = Some(why),
    }
    if recipe.subject == Subject::Function && recipe.skipped.is_none() {
        follow_result(&api.normalise(&function.output), &mut recipe);
    }
    recipe
}

/// A lazy result holds code of the function's own, which no other obligation reaches.
fn follow_result(output: &Ty, recipe: &mut Recipe) {
    const ITEMS: usize = 4;
    let lazy_traits = ["iter::Iterator", "iter::DoubleEndedIterator", "iter::ExactSizeIterator"];
    let is_iterator = |ty: &Ty| matches!(ty, Ty::Dyn(traits) if traits.iter().any(|each| each.key.in_std().is_some_and(|path| lazy_traits.contains(&path))));
    let reason = "its result does its work only when it is used";
    if is_iterator(output)
        || matches!(output.in_std(), Some(("boxed::Box", [inner])) if is_iterator(inner))
    {
        (recipe.call, recipe.method, recipe.has_result) =
            (code!("{}.take({ITEMS}).for_each(drop)", recipe.call), None, false);
        recipe.assumptions.push(Assumption::limit(
            "result",
            format!("at most {ITEMS} items of its result are taken"),
            reason,
        ));
    } else if output
        .mentions(&|part| matches!(part, Ty::Callable { .. } | Ty::Dyn(_)) && !is_error(part))
    {
        recipe.assumptions.push(Assumption::limit(
            "result",
            "its result is not run".to_owned(),
            reason,
        ));
    }
}

fn is_error(ty: &Ty) -> bool {
    matches!(ty, Ty::Dyn(traits) if traits.iter().any(|each| each.key.in_std() == Some("error::Error")))
}

fn assumptions(api: &Api, function: &Function, with: &Substitution) -> Vec<Assumption> {
    let contracts = function.declaration.iter().filter_map(|declared| declared.contract.as_ref());
    let required = contracts.flat_map(|contract| {
        contract.requires.iter().enumerate().map(move |(at, condition)| {
            let line = contract.verus.as_ref().and_then(|verus| *verus.lines.get(at)?);
            Assumption {
                name: "requires".to_owned(),
                statement: condition.clone(),
                location: line.map_or_else(
                    || location(&function.place),
                    |line| format!("{}:{line}", function.place.file.display()),
                ),
                reason: format!("the contract of `{}` requires it", function.name),
                origin: AssumptionOrigin::Precondition,
            }
        })
    });
    let view = Viewpoint::reader(api);
    let chosen = |name: &String| {
        Some(format!("`{}` is `{}`", name.trim_end_matches('\''), view.describe(with.get(name)?)))
    };
    let chosen: Vec<_> =
        function.generics.iter().filter_map(|generic| chosen(&generic.name)).collect();
    let instance = (!chosen.is_empty()).then(|| {
        Assumption::limit(
            "instance",
            chosen.join(", "),
            "compiled code has one type for each parameter",
        )
    });
    let format = format_of(function).map(|format| {
        Assumption::limit(
            "format",
            format!("it is formatted as `{format}`, into a `String`"),
            "only `format!` can make a `Formatter`",
        )
    });
    required.chain(instance).chain(format).collect()
}
