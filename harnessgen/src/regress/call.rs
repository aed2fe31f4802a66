//! A call with literal arguments.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use syn::Expr;
use syn::spanned::Spanned;

use super::arguments::{Arguments, Written};
use super::qualified::simplify;
use super::{Draft, last_segment, operator};
use crate::excerpt::text::{self, fresh};
use crate::excerpt::{Import, Obstacle, Viewpoint, is_atom};
use crate::{Code, Imports, Recipe};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// `a + b`, if the function is an operator's.
    Operator,
    /// As people write calls.
    Natural,
    /// One expression, so that an argument can borrow from a temporary.
    Nested,
    /// Nothing is left to inference.
    Typed,
}

/// The best draft comes first.
pub fn of_call(
    recipe: &Recipe,
    arguments: Arguments,
    viewpoint: &Viewpoint,
) -> Result<Vec<Draft>, Obstacle> {
    arguments.are_complete(recipe)?;
    let styles = [Style::Operator, Style::Natural, Style::Nested, Style::Typed];
    styles
        .into_iter()
        .filter_map(|style| draft(recipe, arguments, viewpoint, style).transpose())
        .collect()
}

fn draft(
    recipe: &Recipe,
    Arguments { values, types, source }: Arguments,
    viewpoint: &Viewpoint,
    style: Style,
) -> Result<Option<Draft>, Obstacle> {
    let mut imports = Imports::new(viewpoint.root(), BTreeSet::new());
    let call = imports.write(&recipe.call);
    let plain =
        |code: &str| if style == Style::Typed { code.to_owned() } else { simplify(code, source) };
    let arguments = Written::all(values, |code| plain(&imports.write(code)))?;
    let mut taken = text::words(&call);
    let statements = match style {
        Style::Operator => {
            let in_full =
                written_call(&recipe.call.full(), &vec!["_".to_owned(); values.len()], false);
            let statements =
                operator::statements(&in_full, &arguments, |left| variable(left, &mut taken));
            let Some(statements) = statements else { return Ok(None) };
            statements
        }
        _ => {
            let as_method = recipe.method.is_some() && style != Style::Typed;
            let (before, mut operands) = operands(&arguments, style, as_method, &mut taken);
            // `format!` borrows its arguments by itself.
            if let [only] = &mut operands[..]
                && call.starts_with("format!")
            {
                *only = only.strip_prefix('&').unwrap_or(only).to_owned();
            }
            let call = plain(&written_call(&call, &operands, as_method));
            format!("{before}{}{call};", if recipe.has_result { "let _ = " } else { "" })
        }
    };

    // What is not named may still be a trait that is needed, or a type that is not even visible.
    let words = text::words(&statements);
    let mut imports = Import::parse(&imports.lines());
    for import in &mut imports {
        import.is_guess = !words.contains(last_segment(&import.path).trim_start_matches("r#"));
    }
    // What a type's own `Arbitrary` made has no paths.
    for mention in arguments.iter().flat_map(|argument| text::mentions(&argument.value)) {
        let name = &mention.segments[0].0;
        if imports.iter().all(|import| last_segment(&import.path) != name) {
            imports.extend(types.path_of(name).map(|path| source.import_of(&path, viewpoint)));
        }
    }
    Ok(Some(Draft { imports, statements, ..Draft::default() }))
}

/// The statements that come before a call, and what it is given.
fn operands(
    arguments: &[Written],
    style: Style,
    has_receiver: bool,
    taken: &mut BTreeSet<String>,
) -> (String, Vec<String>) {
    let (mut statements, mut operands) = (String::new(), Vec::new());
    for (index, argument) in arguments.iter().enumerate() {
        operands.push(match style {
            Style::Natural if has_receiver && index == 0 || argument.is_sequence() => {
                let variable = variable(argument, taken);
                statements += &argument.hold(&variable, false);
                format!("{}{variable}", argument.unborrowed().0)
            }
            Style::Typed => {
                let variable = variable(argument, taken);
                statements += &argument.bind(&variable, &argument.ty);
                variable
            }
            _ => argument.value.clone(),
        });
    }
    (statements, operands)
}

/// A receiver is named after its type.
pub(super) fn variable(argument: &Written, taken: &mut BTreeSet<String>) -> String {
    let head = argument.ty.split('<').next().unwrap_or_default();
    let noun =
        head.rsplit([':', ' ', '&']).next().filter(|noun| noun.starts_with(char::is_uppercase));
    let wanted = match syn::parse_str::<syn::Ident>(&argument.name) {
        Ok(_) => argument.name.clone(),
        Err(_) => noun.unwrap_or("value").to_snake_case(),
    };
    fresh(&wanted, taken)
}

/// Fills the holes of a call whose paths are already written.
pub(super) fn written_call(call: &str, operands: &[String], as_method: bool) -> String {
    let operands = Vec::from_iter(operands.iter().map(Code::new));
    let call = Code::new(call).fill(&operands).to_string();
    as_method.then(|| method_call(&call)).flatten().unwrap_or(call)
}

/// `stack.push(1)` for `Stack::push(&mut stack, 1)`.
fn method_call(call: &str) -> Option<String> {
    let syntax: syn::ExprCall = syn::parse_str(call).ok()?;
    let Expr::Path(callee) = &*syntax.func else { return None };
    let written = |node: &dyn Spanned| &call[node.span().byte_range()];
    let mut arguments = syntax.args.iter();
    let receiver = match arguments.next()? {
        Expr::Reference(reference) => &reference.expr,
        value => value,
    };
    let rest = Vec::from_iter(arguments.map(|argument| written(argument))).join(", ");
    let method = written(callee.path.segments.last()?);
    is_atom(receiver).then(|| format!("{}.{method}({rest})", written(receiver)))
}
