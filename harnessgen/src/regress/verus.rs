//! A call between the clauses of its Verus contract, which are translated to plain Rust.

use std::fmt::Write;

use super::Draft;
use super::arguments::{Arguments, Binder};
use super::call::{variable, written_call};
use crate::Recipe;
use crate::excerpt::text;
use crate::excerpt::{Obstacle, Viewpoint};
use crate::verus::{PlainContract, Read};

/// Stand in the body while it is lifted out of its module, which would import what clauses name.
const LIFT: &str = "__refute_lift";
const BEFORE: &str = "let __refute_before = ();";

/// `support` is where the sequences and quantifiers are, as the argument of `include!`.
pub fn of_verus(
    recipe: &Recipe,
    contract: &PlainContract,
    support: &str,
    arguments: Arguments,
    viewpoint: &Viewpoint,
) -> Result<Vec<Draft>, Obstacle> {
    arguments.are_complete(recipe)?;
    let draft = |in_full: bool| {
        let (mut binder, call) = Binder::new(arguments, &recipe.call, in_full)?;
        let mut taken = text::words(&call);
        taken.extend(contract.reads.iter().map(|(name, _)| name.clone()));
        let names = Vec::from_iter(binder.arguments.iter().map(|argument| {
            text::fresh(
                &format!("{}_given", variable(argument, &mut Default::default())),
                &mut taken,
            )
        }));
        let call = written_call(
            &written_call(&call, &names, false),
            &[],
            recipe.method.is_some() && !in_full,
        );
        let (mut before, mut after, result) =
            (String::new(), String::new(), text::fresh("returned", &mut taken));
        for (name, read) in &contract.reads {
            let _ = match read {
                Read::Before(index) => writeln!(before, "let {name} = {LIFT}(&{});", names[*index]),
                Read::After(index) => writeln!(after, "let {name} = {LIFT}(&{});", names[*index]),
                Read::Result => writeln!(after, "let {name} = {LIFT}(&{result});"),
                Read::Constant(path) => writeln!(before, "let {name} = {LIFT}(&{path});"),
            };
        }
        let binding = match () {
            _ if contract.reads.iter().any(|(_, read)| *read == Read::Result) => {
                format!("let {result} = ")
            }
            _ if recipe.has_result => "let _ = ".to_owned(),
            _ => String::new(),
        };
        let typed = Vec::from_iter(
            names.iter().zip(&binder.arguments).map(|(name, it)| format!("{name}: {}", it.ty)),
        );
        let function = format!(
            "fn contract({}) {{\n{before}{BEFORE}\n{binding}{call};\n{after}}}",
            typed.join(", ")
        );
        let function = arguments
            .source
            .snippet(&recipe.module, function)
            .map_err(|error| Obstacle(format!("its call does not parse: {error}")))?;
        let mut draft = Draft::new(function.lift(viewpoint, &mut binder)?, false);

        let unmet = contract.requires.iter().map(|(text, code)| {
            format!("// requires {text}\nif spec::fails({code}) {{\nreturn;\n}}\n")
        });
        draft.statements = draft
            .statements
            .replace(LIFT, "spec::lift")
            .replace(BEFORE, String::from_iter(unmet).trim_end());
        for (text, code) in &contract.ensures {
            let _ = write!(
                draft.statements,
                "\nassert!(spec::holds({code}), {:?});",
                text.replace('{', "{{").replace('}', "}}")
            );
        }
        draft.imports.retain(|import| !import.path.contains(LIFT));
        if draft.statements.contains("spec::") {
            draft.items.push(format!(
                "#[allow(warnings, clippy::all)]\nmod theory {{\npub mod spec {{ include!({support}); }}\nuse self::spec::prelude::*;\n{}}}\n#[allow(unused_imports)]\nuse theory::spec::{{self, prelude::*}};\n{}",
                contract.theory, contract.mirrors
            ));
        }
        Ok(draft)
    };
    [false, true].map(draft).into_iter().collect()
}
