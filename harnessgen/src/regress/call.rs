//! A call with literal arguments.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use syn::Expr;
use syn::spanned::Spanned;

use super::Draft;
use super::arguments::{Arguments, Written};
use crate::excerpt::text::{self, fresh};
use crate::excerpt::{Import, Obstacle, Source, Viewpoint, is_atom};
use crate::{Code, Imports, Recipe};

/// The better draft comes first. The other leaves nothing to inference.
pub fn of_call(
    source: &Source,
    recipe: &Recipe,
    Arguments { values, types }: Arguments,
    viewpoint: &Viewpoint,
) -> Result<Vec<Draft>, Obstacle> {
    if values.len() != recipe.parameters.len() {
        return Err(Obstacle("the run ended before it had all its arguments".to_owned()));
    }
    let mut imports = Imports::new(viewpoint.root(), BTreeSet::new());
    let call = imports.write(&recipe.call);
    let arguments = Written::all(values, |code| imports.write(code))?;
    let mut imports = Import::parse(&imports.lines());
    // What a type's own `Arbitrary` made has no paths.
    for mention in arguments.iter().flat_map(|argument| text::mentions(&argument.value)) {
        let name = &mention.segments[0].0;
        if imports.iter().all(|import| super::last_segment(&import.path) != name) {
            imports.extend(types.path_of(name).map(|path| source.import_of(&path, viewpoint)));
        }
    }
    let draft = |is_explicit: bool| {
        let mut taken = text::words(&call);
        let (mut statements, mut operands) = (String::new(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let is_receiver = index == 0 && recipe.method.is_some() && !is_explicit;
            let (borrow, _) = argument.unborrowed();
            let operand = if is_explicit {
                let variable = variable(argument, &mut taken);
                statements += &argument.bind(&variable, &argument.ty);
                variable
            } else if is_receiver || argument.is_sequence() {
                let variable = variable(argument, &mut taken);
                statements += &argument.hold(&variable, false);
                format!("{borrow}{variable}")
            } else {
                argument.value.clone()
            };
            operands.push(operand);
        }
        let call = written_call(&call, &operands, recipe.method.is_some() && !is_explicit);
        statements += &format!("{}{call};", if recipe.has_result { "let _ = " } else { "" });
        // A type that is only inferred needs no import, and may not even be visible.
        let words = text::words(&statements);
        let is_used = |import: &&Import| {
            words.contains(super::last_segment(&import.path).trim_start_matches("r#"))
        };
        let imports = imports.iter().filter(is_used).cloned().collect();
        Draft { imports, statements, ..Draft::default() }
    };
    Ok([false, true].map(draft).into())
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
