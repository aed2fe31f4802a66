//! Operators, casts and quantifiers.

use refute_specs::{Binder, Builtin, Expr, Name, Operator, Quantifier, Type};
use verus_syn::visit::{self, Visit};
use verus_syn::{BinOp, Expr as Written, ExprBinary, ExprClosure, FnArgKind, Pat, UnOp};

use super::{Declared, Lowering, Meaning};
use crate::verus::index::Entry;
use crate::verus::{Why, segments};

fn ordering(operator: &BinOp) -> Option<Operator> {
    Some(match operator {
        BinOp::Lt(_) => Operator::Less,
        BinOp::Le(_) => Operator::AtMost,
        BinOp::Gt(_) => Operator::Greater,
        BinOp::Ge(_) => Operator::AtLeast,
        BinOp::Eq(_) => Operator::Equal,
        _ => return None,
    })
}

/// Whether it is plain from its form that it is a `bool`.
fn is_condition(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(operator, ..) => {
            !matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply)
        }
        Expr::Method(_, name, _) => ["contains", "contains_key"].contains(&name.as_str()),
        Expr::Quantified(quantifier, ..) => {
            matches!(quantifier, Quantifier::ForAll | Quantifier::Exists)
        }
        other => matches!(other, Expr::Bool(_) | Expr::Not(_)),
    }
}

impl Lowering<'_> {
    /// Its machine type, where that can be read off.
    pub(super) fn declared_of(&self, expression: &Written) -> Declared {
        let either =
            |a: Declared, b: &Written| if a == Declared::Other { self.declared_of(b) } else { a };
        match expression {
            Written::Paren(inner) => self.declared_of(&inner.expr),
            Written::Unary(inner) if matches!(inner.op, UnOp::Deref(_) | UnOp::Not(_)) => {
                self.declared_of(&inner.expr)
            }
            Written::Final(inner) => self.declared_of(&inner.arg),
            Written::Call(call) if crate::compact(&call.func) == "old" => {
                call.args.first().map_or(Declared::Other, |inner| self.declared_of(inner))
            }
            Written::Cast(cast) => self.declared(&cast.ty),
            Written::Lit(literal) => Declared::named(literal.lit.suffix()),
            Written::Path(named) => match &segments(&named.path)[..] {
                [name] if let Some(variable) = self.variable(name) => variable.declared,
                path if let Some(Entry::Constant(_, _, ty, ..)) =
                    self.index.find(self.home, path) =>
                {
                    self.declared(ty)
                }
                [ty, limit] if limit == "MAX" || limit == "MIN" => Declared::named(ty),
                _ => Declared::Other,
            },
            Written::Binary(ExprBinary {
                left,
                op: BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_),
                right,
                ..
            }) => either(self.declared_of(left), right),
            Written::Binary(ExprBinary { left, op: BinOp::Shl(_) | BinOp::Shr(_), .. }) => {
                self.declared_of(left)
            }
            _ => Declared::Other,
        }
    }

    /// An operand whose type may be that of the one beside it, as in `x & (1 << n)`.
    pub(super) fn beside(&mut self, expression: &Written, hint: Declared) -> Result<Expr, Why> {
        let own = Some(self.declared_of(expression))
            .filter(|own| *own != Declared::Other)
            .unwrap_or(hint);
        let Declared::Machine { bits, is_signed } = own else { return self.expression(expression) };
        let wrapped = |value: Expr| Expr::Builtin(Builtin::Wrap { bits, is_signed }, vec![value]);
        match expression {
            Written::Paren(inner) => self.beside(&inner.expr, own),
            Written::Unary(inner) if matches!(inner.op, UnOp::Not(_)) => Ok(wrapped(
                Expr::int(-1).binary(Operator::Subtract, self.beside(&inner.expr, own)?),
            )),
            Written::Binary(ExprBinary { left, op: BinOp::Shl(_), right, .. }) => {
                let factor =
                    Expr::Builtin(Builtin::Power, vec![Expr::int(2), self.expression(right)?]);
                Ok(wrapped(self.beside(left, own)?.binary(Operator::Multiply, factor)))
            }
            _ => self.expression(expression),
        }
    }

    pub(super) fn binary(
        &mut self,
        whole: &Written,
        ExprBinary { left, op, right, .. }: &ExprBinary,
    ) -> Result<Expr, Why> {
        // `a < b <= c` is parsed as `(a < b) <= c`, without the brackets.
        if let (Some(operator), Written::Binary(earlier)) = (ordering(op), &**left)
            && ordering(&earlier.op).is_some()
        {
            let last = self.expression(&earlier.right)?.binary(operator, self.expression(right)?);
            return Ok(self.expression(left)?.binary(Operator::And, last));
        }
        let is_bitwise = matches!(op, BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_));
        let (a, b) = match op {
            BinOp::Shl(_) if matches!(self.declared_of(left), Declared::Machine { .. }) => {
                return self.beside(whole, Declared::Other);
            }
            BinOp::Shl(_) => {
                return Err("the type of a value that is shifted left is not written".to_owned());
            }
            _ if is_bitwise => (
                self.beside(left, self.declared_of(right))?,
                self.beside(right, self.declared_of(left))?,
            ),
            _ => (self.expression(left)?, self.expression(right)?),
        };
        let operator = match op {
            BinOp::Eq(_) | BinOp::BigEq(_) | BinOp::ExtEq(_) | BinOp::ExtDeepEq(_)
                if is_condition(&a) || is_condition(&b) =>
            {
                Operator::Iff
            }
            _ if let Some(operator) = ordering(op) => operator,
            BinOp::BigEq(_) | BinOp::ExtEq(_) | BinOp::ExtDeepEq(_) => Operator::Equal,
            BinOp::Ne(_) | BinOp::BigNe(_) | BinOp::ExtNe(_) | BinOp::ExtDeepNe(_) => {
                Operator::NotEqual
            }
            BinOp::Equiv(_) => Operator::Iff,
            BinOp::Imply(_) => Operator::Implies,
            BinOp::Exply(_) => return Ok(b.binary(Operator::Implies, a)),
            BinOp::And(_) => Operator::And,
            BinOp::Or(_) => Operator::Or,
            BinOp::Add(_) => Operator::Add,
            BinOp::Sub(_) => Operator::Subtract,
            BinOp::Mul(_) => Operator::Multiply,
            BinOp::Shr(_) => {
                return Ok(Expr::Builtin(
                    Builtin::Quotient,
                    vec![a, Expr::Builtin(Builtin::Power, vec![Expr::int(2), b])],
                ));
            }
            BinOp::Div(_) => return Ok(Expr::Builtin(Builtin::Quotient, vec![a, b])),
            BinOp::Rem(_) => return Ok(Expr::Builtin(Builtin::Remainder, vec![a, b])),
            BinOp::BitAnd(_) => return Ok(Expr::Builtin(Builtin::BitAnd, vec![a, b])),
            BinOp::BitOr(_) => return Ok(Expr::Builtin(Builtin::BitOr, vec![a, b])),
            BinOp::BitXor(_) => return Ok(Expr::Builtin(Builtin::BitXor, vec![a, b])),
            _ => return self.unsupported(whole),
        };
        Ok(a.binary(operator, b))
    }

    pub(super) fn unary(
        &mut self,
        whole: &Written,
        operator: &UnOp,
        operand: &Written,
    ) -> Result<Expr, Why> {
        let quantifier = match operator {
            UnOp::Deref(_) => return self.expression(operand),
            UnOp::Not(_) if matches!(self.declared_of(operand), Declared::Machine { .. }) => {
                return self.beside(whole, Declared::Other);
            }
            UnOp::Not(_) => return Ok(self.expression(operand)?.negated()),
            UnOp::Neg(_) => {
                return Ok(match self.expression(operand)? {
                    Expr::Int(value) => Expr::Int(-value),
                    other => Expr::int(0).binary(Operator::Subtract, other),
                });
            }
            UnOp::Forall(_) => Quantifier::ForAll,
            UnOp::Exists(_) => Quantifier::Exists,
            UnOp::Choose(_) => Quantifier::Choose,
            _ => return self.unsupported(whole),
        };
        match operand {
            Written::Closure(closure) => self.over_closure(quantifier, closure),
            _ => self.unsupported(whole),
        }
    }

    pub(super) fn cast(&mut self, cast: &verus_syn::ExprCast) -> Result<Expr, Why> {
        let (value, target) = (self.expression(&cast.expr)?, self.declared(&cast.ty));
        let ((least, most), (own_least, own_most)) = (
            target.limits(),
            if let Expr::Int(value) = &value {
                (Some(value.clone()), Some(value.clone()))
            } else {
                self.declared_of(&cast.expr).limits()
            },
        );
        let fits = least.is_none_or(|least| own_least.is_some_and(|own| own >= least))
            && most.is_none_or(|most| own_most.is_some_and(|own| own <= most));
        let integer = if matches!(value, Expr::Int(_)) {
            value
        } else {
            Expr::Builtin(Builtin::ToInt, vec![value])
        };
        Ok(match target {
            Declared::Other => return self.unsupported(cast),
            _ if fits => integer,
            Declared::Natural => Expr::Builtin(Builtin::ToNatural, vec![integer]),
            Declared::Machine { bits, is_signed } => {
                Expr::Builtin(Builtin::Wrap { bits, is_signed }, vec![integer])
            }
            Declared::Integer | Declared::Character => integer,
        })
    }

    pub(super) fn over_closure(
        &mut self,
        quantifier: Quantifier,
        closure: &ExprClosure,
    ) -> Result<Expr, Why> {
        if closure.inputs.len() > 1 && matches!(quantifier, Quantifier::Choose | Quantifier::SetOf)
        {
            return Err("`choose` has several variables".to_owned());
        }
        self.quantified(
            quantifier,
            &Vec::from_iter(closure.inputs.iter().map(|input| &input.pat)),
            &closure.body,
            |inner| inner.expression(&closure.body),
        )
    }

    /// The variables' types are looked for in `written`, if they are not given.
    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        variables: &[&Pat],
        written: &Written,
        body: impl FnOnce(&mut Self) -> Result<Expr, Why>,
    ) -> Result<Expr, Why> {
        self.scoped(|inner| {
            let (mut binders, mut guards) = (Vec::new(), Vec::new());
            for &pattern in variables {
                let (name, ty) = if let Pat::Type(typed) = pattern {
                    (&*typed.pat, Some(&*typed.ty))
                } else {
                    (pattern, None)
                };
                let Pat::Ident(verus_syn::PatIdent { ident, .. }) = name else {
                    return inner.unsupported(pattern);
                };
                let declared =
                    ty.map_or_else(|| inner.inferred(ident, written), |ty| inner.declared(ty));
                let is_integer = declared != Declared::Other;
                let (name, ty) = (
                    Name::new(&ident.to_string()),
                    ty.and_then(|ty| inner.annotation(ty)).or(is_integer.then_some(Type::Int)),
                );
                inner.scope.push(super::Variable {
                    written: ident.to_string(),
                    meaning: Meaning::Bound,
                    declared,
                });
                guards.extend(declared.guards(&name));
                binders.push(Binder { name, ty, within: None });
            }
            let joint =
                if quantifier == Quantifier::ForAll { Operator::Implies } else { Operator::And };
            let body = body(inner)?;
            let body = if guards.is_empty() { body } else { Expr::all(guards).binary(joint, body) };
            Ok(Expr::Quantified(quantifier, binders, body.into()))
        })
    }

    /// The type of a parameter that it is passed for.
    fn inferred(&self, variable: &verus_syn::Ident, body: &Written) -> Declared {
        let mut uses =
            Uses { lowering: self, variable: variable.to_string(), found: Declared::Other };
        uses.visit_expr(body);
        uses.found
    }
}

struct Uses<'l, 'a> {
    lowering: &'l Lowering<'a>,
    variable: String,
    found: Declared,
}

impl Uses<'_, '_> {
    fn passed<'e>(
        &mut self,
        entry: Option<&Entry>,
        mut arguments: impl Iterator<Item = &'e Written>,
    ) {
        if let Some(Entry::Spec(_, function)) = entry
            && let Some(at) =
                arguments.position(|argument| crate::compact(argument) == self.variable)
            && let Some(FnArgKind::Typed(parameter)) =
                function.signature.inputs.iter().nth(at).map(|input| &input.kind)
            && self.found == Declared::Other
        {
            self.found =
                Lowering::new(self.lowering.index, function.home, None).declared(&parameter.ty);
        }
    }
}

impl Visit<'_> for Uses<'_, '_> {
    fn visit_expr(&mut self, expression: &Written) {
        let Lowering { index, home, .. } = self.lowering;
        match expression {
            Written::Call(call) if let Written::Path(callee) = &*call.func => {
                self.passed(index.find(*home, &segments(&callee.path)), call.args.iter())
            }
            Written::MethodCall(call) if let [only] = index.methods(&call.method)[..] => {
                self.passed(Some(only), [&*call.receiver].into_iter().chain(&call.args))
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}
