//! Writes a call of an operator's trait with the operator.

use syn::{Expr, ExprCall};

use super::arguments::{Written, with_own_type};
use crate::excerpt::is_atom;

const BINARY: [(&str, &str); 10] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
];

/// The statements for `call`, whose paths are in full. `variable` can hold the left operand.
pub(super) fn statements(
    call: &str,
    arguments: &[Written],
    variable: impl FnOnce(&Written) -> String,
) -> Option<String> {
    let Expr::Path(callee) = *syn::parse_str::<ExprCall>(call).ok()?.func else { return None };
    let path = Vec::from_iter(callee.path.segments.iter().map(|segment| segment.ident.to_string()));
    let ([root, module, name, _], [left, right]) = (&path[..], arguments) else { return None };
    let (_, symbol) = BINARY.iter().find(|(known, _)| *known == name.trim_end_matches("Assign"))?;
    (["std", "core"].contains(&root.as_str()) && module == "ops").then_some(())?;
    let right = operand(right)?;
    if !name.ends_with("Assign") {
        return Some(format!("let _ = {} {symbol} {right};", operand(left)?));
    }
    let variable = variable(left);
    Some(format!("{}{variable} {symbol}= {right};", left.hold(&variable, true)))
}

/// The operands' types choose the implementation, so neither may be left to inference.
fn operand(argument: &Written) -> Option<String> {
    let value = with_own_type(&argument.value, &argument.ty)?;
    let is_tight = |value: Expr| {
        is_atom(&value) || matches!(value, Expr::Reference(_) | Expr::Struct(_) | Expr::Unary(_))
    };
    Some(if syn::parse_str(&value).is_ok_and(is_tight) { value } else { format!("({value})") })
}
