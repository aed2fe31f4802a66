//! Turns assumptions about ranges and lengths into narrower shapes, so that fewer inputs are made
//! only to be dropped.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{BinOp, Block, Expr, FnArg, ItemFn, Lit, Pat, RangeLimits, Stmt, Token, UnOp};

use super::shape::{Definition, Gives, Length, Part, Shape};
use crate::compact;

/// A longer list than this is no better explored for being allowed.
const LONGEST: i128 = 64;
/// Helpers call each other no deeper than this, unless they are recursive.
const DEEPEST_HELPER: u32 = 4;

/// A parameter, then fields of it.
type Place = Vec<String>;

/// What a condition says of one place.
#[derive(Clone, Debug)]
struct Bound {
    place: Place,
    is_length: bool,
    least: Option<i128>,
    most: Option<i128>,
    /// It says `!= 0`, which is a range only for an unsigned number.
    is_nonzero: bool,
}

/// A condition that holds before anything else happens.
#[derive(Clone)]
pub struct Leading {
    pub condition: Expr,
    /// For one in a helper, what the helper's parameters stand for.
    arguments: Option<BTreeMap<String, Place>>,
    /// The condition or the call of a helper, as the function itself has it, if that does no more than assume.
    pub written: Option<String>,
}

impl From<Expr> for Leading {
    fn from(condition: Expr) -> Self {
        Self { written: Some(compact(&condition)), condition, arguments: None }
    }
}

/// A bare `assume` could be the user's own, and mean anything.
fn is_assume(path: &syn::Path) -> bool {
    matches!(compact(path).trim_start_matches("::"), "kani::assume" | "refute::assume")
}

/// The condition of `assume!([name:] condition, ..)`.
fn macro_condition(input: ParseStream) -> syn::Result<Expr> {
    if input.peek2(Token![:]) && !input.peek2(Token![::]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![:]>()?;
    }
    let condition = input.parse()?;
    input.parse::<proc_macro2::TokenStream>().map(|_| condition)
}

/// The assumptions at the start of a body, with those of the helpers that it calls there.
pub fn leading(body: &Block, helpers: &[&ItemFn]) -> Vec<Leading> {
    let mut found = Vec::new();
    gather(body, helpers, None, DEEPEST_HELPER, &mut found);
    found
}

/// False if the body does anything but draw and assume.
fn gather(
    body: &Block,
    helpers: &[&ItemFn],
    arguments: Option<&BTreeMap<String, Place>>,
    depth: u32,
    found: &mut Vec<Leading>,
) -> bool {
    let mut drawn = Vec::new();
    body.stmts.iter().all(|statement| {
        let condition = match statement {
            // It may be compiled out.
            _ if compact(statement).starts_with('#') => None,
            Stmt::Macro(syn::StmtMacro { mac, .. })
            | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => {
                macro_condition.parse2(mac.tokens.clone()).ok().filter(|_| is_assume(&mac.path))
            }
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                // A name that is bound twice would be ambiguous.
                let name = compact(if let Pat::Type(typed) = pat { &*typed.pat } else { pat });
                let is_new = arguments.is_none() && !drawn.contains(&name);
                drawn.push(name);
                return is_new
                    && compact(&init.expr).starts_with("kani::any")
                    && compact(&init.expr).ends_with("()");
            }
            Stmt::Expr(Expr::Call(call), _) if let Expr::Path(callee) = &*call.func => {
                match compact(&callee.path) {
                    _ if is_assume(&callee.path) => call.args.first().cloned(),
                    name => {
                        let Some(helper) =
                            helpers.iter().find(|helper| depth > 0 && helper.sig.ident == name)
                        else {
                            return false;
                        };
                        let bind = |(parameter, argument): (&FnArg, &Expr)| {
                            let FnArg::Typed(parameter) = parameter else { return None };
                            Some((compact(&parameter.pat), place(argument, arguments)?))
                        };
                        let bound: Option<BTreeMap<_, _>> =
                            helper.sig.inputs.iter().zip(&call.args).map(bind).collect();
                        let first = found.len();
                        let only_assumes = bound.is_some_and(|bound| {
                            gather(&helper.block, helpers, Some(&bound), depth - 1, found)
                        });
                        found[first..]
                            .iter_mut()
                            .for_each(|each| each.written = only_assumes.then(|| compact(call)));
                        return only_assumes;
                    }
                }
            }
            _ => None,
        };
        condition
            .map(|condition| {
                found.push(Leading { arguments: arguments.cloned(), ..condition.into() })
            })
            .is_some()
    })
}

fn place(expression: &Expr, arguments: Option<&BTreeMap<String, Place>>) -> Option<Place> {
    match expression {
        Expr::Path(path) => {
            let name = path.path.get_ident()?.to_string();
            arguments.map_or(Some(vec![name.clone()]), |arguments| arguments.get(&name).cloned())
        }
        Expr::Field(field) => Some(
            [place(&field.base, arguments)?, vec![field.member.to_token_stream().to_string()]]
                .concat(),
        ),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => place(expr, arguments),
        _ => None,
    }
}

/// The least and greatest values of an integer type, as far as `i128` goes.
fn extremes(ty: &str) -> Option<(i128, i128)> {
    let (sign, width) = ty.split_at_checked(1)?;
    let unused =
        128u32.checked_sub(if width == "size" { usize::BITS } else { width.parse().ok()? })?;
    match sign {
        "i" => Some((i128::MIN >> unused, i128::MAX >> unused)),
        "u" => Some((0, (u128::MAX >> unused).try_into().unwrap_or(i128::MAX))),
        _ => None,
    }
}

pub struct Narrower<'a> {
    pub definitions: &'a [Definition],
    /// The value of one of the user's constants.
    pub constant: &'a dyn Fn(&str) -> Option<Expr>,
    /// Otherwise only the lengths of borrowed slices change, since an owner has a capacity too.
    pub is_for_testing: bool,
}

impl Narrower<'_> {
    /// Says of each condition whether it now holds for every value of the shapes.
    pub fn narrow(&self, parts: &mut [Part], conditions: &[Leading]) -> Vec<bool> {
        let read = |each: &Leading| {
            let mut bounds = Vec::new();
            (self.bounds(&each.condition, each.arguments.as_ref(), &mut bounds), bounds)
        };
        let read: Vec<(bool, Vec<Bound>)> = conditions.iter().map(read).collect();
        let mut places: BTreeMap<(&Place, bool), Vec<&Bound>> = BTreeMap::new();
        for bound in read.iter().flat_map(|(_, bounds)| bounds) {
            places.entry((&bound.place, bound.is_length)).or_default().push(bound);
        }
        places.retain(|(place, _), bounds| {
            let Some(part) = parts.iter_mut().find(|part| part.name == place[0]) else {
                return false;
            };
            let mut changed = part.clone();
            self.apply(&mut changed, &place[1..], bounds, false).map(|()| *part = changed).is_some()
        });
        // A testing tool may count a text's length in characters.
        let holds = |bound: &Bound| !bound.is_length && places.contains_key(&(&bound.place, false));
        read.iter().map(|(is_whole, bounds)| *is_whole && bounds.iter().all(holds)).collect()
    }

    fn apply(
        &self,
        part: &mut Part,
        fields: &[String],
        bounds: &[&Bound],
        is_slice: bool,
    ) -> Option<()> {
        if let Shape::Defined(index) = part.shape {
            let definition = &self.definitions[index];
            (!definition.is_constructed
                && !definition.is_recursive
                && definition.assumptions.is_empty())
            .then_some(())?;
            part.shape = Shape::Forms(definition.forms.clone());
        }
        let ends = |(least, most): (i128, i128)| {
            let is_nonzero = bounds.iter().any(|bound| bound.is_nonzero);
            let least = bounds.iter().filter_map(|bound| bound.least).fold(least, i128::max);
            let most = bounds.iter().filter_map(|bound| bound.most).fold(most, i128::min);
            let least = if is_nonzero && least == 0 { 1 } else { least };
            (least <= most && (!is_nonzero || least > 0)).then_some((least, most))
        };
        match (&mut part.shape, fields, bounds[0].is_length) {
            (Shape::Borrow(borrow), ..) => {
                self.apply(&mut borrow.owner, fields, bounds, borrow.is_slice)
            }
            (Shape::Forms(forms), [field, rest @ ..], _)
                if forms.len() == 1 && forms[0].gives == Gives::Value =>
            {
                self.apply(
                    forms[0].parts.iter_mut().find(|part| part.name == *field)?,
                    rest,
                    bounds,
                    false,
                )
            }
            (Shape::Scalar(range @ None), [], false) if self.is_for_testing => {
                let ty = part.ty.short();
                let (min, max) = extremes(&ty)?;
                let (least, most) = ends((min, max))?;
                let written = |value: i128| match value {
                    _ if value == max => format!("{ty}::MAX"),
                    _ if value == min && min < 0 => format!("{ty}::MIN"),
                    _ => value.to_string(),
                };
                *range = Some([least, most].map(written));
                Some(())
            }
            (Shape::Text(length) | Shape::List(_, length), [], true)
                if self.is_for_testing || is_slice =>
            {
                let (least, most) = ends((0, i128::MAX)).filter(|(_, most)| *most <= LONGEST)?;
                *length = Length::Between(least as u32, most as u32);
                Some(())
            }
            _ => None,
        }
    }

    /// False if the bounds do not say all that the condition does.
    fn bounds(
        &self,
        condition: &Expr,
        arguments: Option<&BTreeMap<String, Place>>,
        found: &mut Vec<Bound>,
    ) -> bool {
        let subject = |expression: &Expr| {
            let (of, is_length) = match expression {
                Expr::MethodCall(call) if call.method == "len" => (&*call.receiver, true),
                other => (other, false),
            };
            Some(Bound {
                place: place(of, arguments)?,
                is_length,
                least: None,
                most: None,
                is_nonzero: false,
            })
        };
        let bound = match condition {
            Expr::Paren(inner) => return self.bounds(&inner.expr, arguments, found),
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                return self.bounds(&both.left, arguments, found)
                    & self.bounds(&both.right, arguments, found);
            }
            Expr::Binary(both) => match (self.number(&both.left), self.number(&both.right)) {
                (None, Some(limit)) => {
                    subject(&both.left).and_then(|bound| compared(bound, both.op, limit, false))
                }
                (Some(limit), None) => {
                    subject(&both.right).and_then(|bound| compared(bound, both.op, limit, true))
                }
                _ => None,
            },
            Expr::MethodCall(call)
                if call.method == "contains"
                    && let Expr::Paren(inner) = &*call.receiver
                    && let Expr::Range(range) = &*inner.expr =>
            {
                let end = |end: &Option<Box<Expr>>| {
                    end.as_ref().map_or(Some(None), |end| self.number(end).map(Some))
                };
                let excess = i128::from(matches!(range.limits, RangeLimits::HalfOpen(_)));
                let item = call
                    .args
                    .first()
                    .map(|item| if let Expr::Reference(to) = item { &*to.expr } else { item });
                let ends = end(&range.start).zip(end(&range.end));
                item.and_then(subject).zip(ends).map(|(bound, (least, most))| Bound {
                    least,
                    most: most.map(|most| most.saturating_sub(excess)),
                    ..bound
                })
            }
            _ => None,
        };
        bound.map(|bound| found.push(bound)).is_some()
    }

    fn number(&self, expression: &Expr) -> Option<i128> {
        match expression {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(digits), .. }) => digits.base10_parse().ok(),
            Expr::Lit(syn::ExprLit { lit: Lit::Byte(byte), .. }) => Some(byte.value().into()),
            Expr::Paren(inner) => self.number(&inner.expr),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                self.number(expr)?.checked_neg()
            }
            Expr::Path(path) => match compact(path).split_once("::") {
                Some((ty, "MIN")) => Some(extremes(ty)?.0),
                Some((ty, "MAX")) if ty != "u128" => Some(extremes(ty)?.1),
                Some(_) => None,
                None => (self.constant)(&compact(path))
                    .filter(|value| !matches!(value, Expr::Path(_)))
                    .and_then(|value| self.number(&value)),
            },
            _ => None,
        }
    }
}

fn compared(bound: Bound, operator: BinOp, limit: i128, is_mirrored: bool) -> Option<Bound> {
    let (least, most) = match (operator, is_mirrored) {
        (BinOp::Lt(_), false) | (BinOp::Gt(_), true) => (None, Some(limit.checked_sub(1)?)),
        (BinOp::Le(_), false) | (BinOp::Ge(_), true) => (None, Some(limit)),
        (BinOp::Gt(_), false) | (BinOp::Lt(_), true) => (Some(limit.checked_add(1)?), None),
        (BinOp::Ge(_), false) | (BinOp::Le(_), true) => (Some(limit), None),
        (BinOp::Eq(_), _) => (Some(limit), Some(limit)),
        (BinOp::Ne(_), _) if limit == 0 => return Some(Bound { is_nonzero: true, ..bound }),
        _ => return None,
    };
    Some(Bound { least, most, ..bound })
}
