//! A call between its contract's clauses, which an ordinary build compiles out.

use std::collections::BTreeSet;
use std::fmt::Write;

use heck::ToSnakeCase;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Expr, Pat};

use super::Draft;
use super::arguments::{Arguments, Binder};
use super::call::{variable, written_call};
use crate::excerpt::text::{self, Edited, Usage, fresh};
use crate::excerpt::{Obstacle, Viewpoint};
use crate::{Recipe, compact};

/// The better draft comes first. The other spells paths out, and uses no method syntax.
pub fn of_contract(
    recipe: &Recipe,
    [requires, ensures]: [&[String]; 2],
    arguments: Arguments,
    viewpoint: &Viewpoint,
) -> Result<Vec<Draft>, Obstacle> {
    arguments.are_complete(recipe)?;
    let draft = |in_full: bool| {
        let (mut binder, call) = Binder::new(arguments, &recipe.call, in_full)?;
        let mut taken =
            text::words(&format!("{call} {} {}", requires.join(" "), ensures.join(" ")));
        taken.extend(arguments.values.iter().map(|argument| argument.name.clone()));
        // The clauses know the other parameters by their names.
        let names = Vec::from_iter(binder.arguments.iter().map(|argument| {
            match syn::parse_str::<syn::Ident>(&argument.name).is_ok() {
                true => argument.name.clone(),
                false => variable(argument, &mut taken),
            }
        }));
        let call = written_call(&call, &names, false);
        let receiver = arguments.values.first().filter(|it| it.name == "self").and(names.first());
        let written = written_call(&call, &[], recipe.method.is_some() && !in_full);
        let body =
            checked_call(recipe, [requires, ensures], [&call, &written], receiver, &mut taken);

        let typed =
            names.iter().zip(&binder.arguments).map(|(name, it)| format!("{name}: {}", it.ty));
        let text = format!("fn contract({}) {{\n{body}}}", Vec::from_iter(typed).join(", "));
        let function = arguments.source.snippet(&recipe.module, text);
        let function =
            function.map_err(|error| Obstacle(format!("its contract does not parse: {error}")))?;
        Ok(Draft::new(function.lift(viewpoint, &mut binder)?, false))
    };
    [false, true].map(draft).into_iter().collect()
}

/// Statements that assume the preconditions, make the call and assert the postconditions. `call` has
/// the function's path, and `written` is how it is to appear.
pub(crate) fn checked_call(
    recipe: &Recipe,
    [requires, ensures]: [&[String]; 2],
    [call, written]: [&str; 2],
    receiver: Option<&String>,
    taken: &mut BTreeSet<String>,
) -> String {
    let outside = |clause: &String| outside_impl(clause, receiver, owner(call).as_deref());
    let mut body = String::new();
    for clause in requires {
        let _ = writeln!(body, "kani::assume({});", outside(clause));
    }
    let ensures = ensures.iter().map(|clause| take_history(&outside(clause), taken, &mut body));
    let ensures = Vec::from_iter(ensures);
    body + &assertions(written, recipe.has_result, &ensures, taken)
}

/// The type whose method is called.
fn owner(call: &str) -> Option<String> {
    let mut syntax: Expr = syn::parse_str(call).ok()?;
    if let Expr::Unsafe(block) = &syntax
        && let [syn::Stmt::Expr(inner, _)] = &block.block.stmts[..]
    {
        syntax = inner.clone();
    }
    let Expr::Call(syntax) = syntax else { return None };
    let Expr::Path(callee) = *syntax.func else { return None };
    let range = match (&callee.qself, callee.path.segments.iter().nth_back(1)) {
        (Some(qualified), _) => qualified.ty.span().byte_range(),
        (None, owner) => callee.span().byte_range().start..owner?.span().byte_range().end,
    };
    Some(call[range].to_owned())
}

fn outside_impl(clause: &str, receiver: Option<&String>, owner: Option<&str>) -> String {
    let mut edited = Edited::new(clause);
    for mention in text::mentions(clause) {
        match (&mention.segments[..], receiver, owner) {
            ([(name, range)], Some(receiver), _)
                if name == "self" && mention.usage != Usage::Prefix =>
            {
                edited.replace(range.clone(), receiver);
            }
            ([(name, range), ..], _, Some(owner)) if name == "Self" => {
                edited.replace(range.clone(), owner)
            }
            _ => {}
        }
    }
    edited.whole()
}

/// Replaces each `old(value)` by a variable, whose `let` is added to `before`.
fn take_history(clause: &str, taken: &mut BTreeSet<String>, before: &mut String) -> String {
    let mut edited = Edited::new(clause);
    let mut done = 0;
    for mention in text::mentions(clause) {
        let ([(name, range)], Usage::Call) = (&mention.segments[..], mention.usage) else {
            continue;
        };
        let Some(end) =
            (name == "old" && range.start >= done).then(|| group_end(clause, range.end)).flatten()
        else {
            continue;
        };
        let value =
            clause[range.end..end - 1].split_once('(').map_or("", |(_, value)| value.trim());
        let is_noun = |word: &&str| {
            word.starts_with(char::is_alphabetic) && !["clone", "to_vec", "to_owned"].contains(word)
        };
        let noun = value.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(is_noun);
        let variable = fresh(&format!("old_{}", noun.unwrap_or("value").to_snake_case()), taken);
        let _ = writeln!(before, "let {variable} = {value};");
        edited.replace(range.start..end, variable);
        done = end;
    }
    edited.whole()
}

/// Where the first parentheses from `start` on are closed.
fn group_end(text: &str, start: usize) -> Option<usize> {
    fn search(tokens: TokenStream, start: usize) -> Option<usize> {
        tokens.into_iter().find_map(|token| {
            let TokenTree::Group(group) = token else { return None };
            let range = group.span().byte_range();
            match group.delimiter() == Delimiter::Parenthesis && range.start >= start {
                true => Some(range.end),
                false => search(group.stream(), start),
            }
        })
    }
    search(text.parse().ok()?, start)
}

/// The call, and an assertion for each postcondition. Each is a function of a reference to the result.
fn assertions(
    call: &str,
    has_result: bool,
    ensures: &[String],
    taken: &mut BTreeSet<String>,
) -> String {
    // The pattern for the result, if there is one, and the condition.
    let open = |clause: &String| {
        let closure = syn::parse_str::<syn::ExprClosure>(clause).ok()?;
        let pattern = match closure.inputs.first()? {
            Pat::Type(typed) => compact(&typed.pat),
            pattern => compact(pattern),
        };
        let condition = clause[closure.body.span().byte_range()].to_owned();
        let is_used = text::words(&pattern)
            .iter()
            .any(|name| name != "_" && text::words(&condition).contains(name));
        Some((is_used.then_some(pattern), condition))
    };
    let opened = Vec::from_iter(ensures.iter().map(open));
    let patterns =
        BTreeSet::from_iter(opened.iter().flatten().filter_map(|(pattern, _)| pattern.as_ref()));
    let is_shared = patterns.len() <= 1 && opened.iter().all(Option::is_some);
    let result = match patterns.first() {
        Some(pattern) if is_shared => Some((*pattern).clone()),
        _ => (!is_shared).then(|| fresh("result", taken)),
    };
    let mut out = match &result {
        Some(result) => match result.strip_prefix('&') {
            Some(copy) => format!("let {copy} = {call};\n"),
            None => format!("let {result} = &{call};\n"),
        },
        None if has_result => format!("let _ = {call};\n"),
        None => format!("{call};\n"),
    };
    let result = result.unwrap_or_default();
    for (clause, opened) in ensures.iter().zip(opened) {
        let _ = match opened {
            Some((Some(pattern), condition)) if !is_shared => {
                writeln!(out, "{{\nlet {pattern} = {result};\nassert!({condition});\n}}")
            }
            Some((_, condition)) => writeln!(out, "assert!({condition});"),
            None => writeln!(out, "assert!({clause}({result}));"),
        };
    }
    out
}
