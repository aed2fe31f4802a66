//! The forms of expression.

use refute_specs::{Arm, BigInt, Builtin, Collection, Expr, Name, Operator, Pattern};
use verus_syn::punctuated::Punctuated;
use verus_syn::{Block, Expr as Written, Lit, MatchesOpToken, Pat, Stmt, Token, UnOp};

use super::{Lowering, Meaning, Moment, member};
use crate::verus::{Why, segments};

fn otherwise(value: Expr) -> Arm {
    Arm { pattern: Pattern::Any, guard: None, value }
}

impl Lowering<'_> {
    pub fn expressions<'w>(
        &mut self,
        all: impl IntoIterator<Item = &'w Written>,
    ) -> Result<Vec<Expr>, Why> {
        all.into_iter().map(|each| self.expression(each)).collect()
    }

    pub fn expression(&mut self, written: &Written) -> Result<Expr, Why> {
        Ok(match written {
            Written::Paren(inner) => self.expression(&inner.expr)?,
            Written::Group(inner) => self.expression(&inner.expr)?,
            Written::Reference(inner) => self.expression(&inner.expr)?,
            Written::Final(inner) if self.is_final(&inner.arg) => self.expression(&inner.arg)?,
            Written::Lit(literal) => {
                literal_value(&literal.lit).map_or_else(|| self.unsupported(written), Ok)?
            }
            Written::Path(named) => self.path(named)?,
            Written::Binary(binary) => self.binary(written, binary)?,
            Written::Unary(unary) => self.unary(written, &unary.op, &unary.expr)?,
            Written::Cast(cast) => self.cast(cast)?,
            Written::Call(call) => self.call(call)?,
            Written::MethodCall(call) => self.method_call(call)?,
            Written::View(view) => self.view(&view.expr)?,
            Written::Index(index) => {
                self.expression(&index.expr)?.method("index", vec![self.expression(&index.index)?])
            }
            Written::Field(field) => {
                Expr::Field(self.expression(&field.base)?.into(), member(&field.member))
            }
            Written::Tuple(parts) => Expr::Tuple(self.expressions(&parts.elems)?),
            Written::Array(items) => {
                Expr::Collection(Collection::Seq, self.expressions(&items.elems)?)
            }
            Written::BigAnd(parts) => {
                Expr::all(self.expressions(parts.exprs.iter().map(|part| &*part.expr))?)
            }
            Written::BigOr(parts) => {
                Expr::any(self.expressions(parts.exprs.iter().map(|part| &*part.expr))?)
            }
            Written::Has(test) => {
                self.expression(&test.lhs)?.method("contains", vec![self.expression(&test.rhs)?])
            }
            Written::HasNot(test) => self
                .expression(&test.lhs)?
                .method("contains", vec![self.expression(&test.rhs)?])
                .negated(),
            Written::Is(test) => self
                .expression(&test.base)
                .map(|subject| self.is_variant(subject, &test.variant_ident.to_string()))?,
            Written::IsNot(test) => self
                .expression(&test.base)
                .map(|subject| self.is_variant(subject, &test.variant_ident.to_string()))?
                .negated(),
            Written::GetField(arrow) => self
                .expression(&arrow.base)
                .map(|subject| self.arrow(subject, &crate::compact(&arrow.member)))?,
            Written::Block(block) => self.block(&block.block)?,
            Written::Macro(call) => self.macro_call(&call.mac)?,
            Written::Closure(closure) => self.lambda(closure)?,
            Written::If(choice) => {
                let no = choice
                    .else_branch
                    .as_ref()
                    .map_or(Ok(Expr::Tuple(Vec::new())), |(_, no)| self.expression(no))?;
                match &*choice.cond {
                    Written::Let(test) => self.if_let(
                        &test.expr,
                        &test.pat,
                        &|inner| inner.block(&choice.then_branch),
                        no,
                    )?,
                    test => self.expression(test)?.choice(self.block(&choice.then_branch)?, no),
                }
            }
            Written::Matches(test) => {
                let is_premise = test
                    .op_expr
                    .as_ref()
                    .is_some_and(|rest| matches!(rest.op_token, MatchesOpToken::Implies(_)));
                let rest = |inner: &mut Self| {
                    test.op_expr
                        .as_ref()
                        .map_or(Ok(Expr::Bool(true)), |rest| inner.expression(&rest.rhs))
                };
                self.if_let(&test.lhs, &test.pat, &rest, Expr::Bool(is_premise))?
            }
            Written::Match(choice) => {
                let mut arms = Vec::new();
                for arm in &choice.arms {
                    arms.extend(self.arms(&arm.pat, &|inner| {
                        let guard = arm
                            .guard
                            .as_ref()
                            .map(|(_, guard)| inner.expression(guard))
                            .transpose()?;
                        Ok((guard, inner.expression(&arm.body)?))
                    })?);
                }
                // With numbers turned into guards, rustc cannot tell that the arms cover everything.
                arms.extend(
                    arms.iter()
                        .any(|arm| arm.guard.is_some())
                        .then(|| otherwise(Expr::Unspecified("no arm matches".to_owned()))),
                );
                Expr::Match(self.expression(&choice.expr)?.into(), arms)
            }
            Written::Struct(value)
                if let Some(constructor) = self.constructor(&segments(&value.path)) =>
            {
                let fields = value
                    .fields
                    .iter()
                    .map(|field| Ok((member(&field.member), self.expression(&field.expr)?)))
                    .collect::<Result<_, Why>>()?;
                Expr::Construct(
                    constructor,
                    fields,
                    value
                        .rest
                        .as_ref()
                        .map(|base| self.expression(base).map(Box::new))
                        .transpose()?,
                )
            }
            _ => return self.unsupported(written),
        })
    }

    /// Whether a mutable reference has, now, the last value that it will have.
    fn is_final(&self, reference: &Written) -> bool {
        let meaning = self.variable(&crate::compact(reference)).map(|variable| &variable.meaning);
        self.moment == Moment::Exit && matches!(meaning, Some(Meaning::Parameter { .. }))
    }

    fn if_let(
        &mut self,
        subject: &Written,
        pattern: &Pat,
        yes: &dyn Fn(&mut Self) -> Result<Expr, Why>,
        no: Expr,
    ) -> Result<Expr, Why> {
        let mut arms = self.arms(pattern, &|inner| Ok((None, yes(inner)?)))?;
        arms.push(otherwise(no));
        Ok(Expr::Match(self.expression(subject)?.into(), arms))
    }

    pub fn block(&mut self, block: &Block) -> Result<Expr, Why> {
        self.scoped(|inner| inner.statements(&block.stmts))
    }

    fn statements(&mut self, statements: &[Stmt]) -> Result<Expr, Why> {
        match statements {
            [] => Ok(Expr::Tuple(Vec::new())),
            [Stmt::Expr(value, None)] => self.expression(value),
            [Stmt::Macro(call)] if call.semi_token.is_none() => self.macro_call(&call.mac),
            [Stmt::Local(local), rest @ ..]
                if let Some(verus_syn::LocalInit { expr, diverge: None, .. }) = &local.init =>
            {
                let value = self.initial(&local.pat, expr)?;
                Ok(Expr::Let(
                    self.irrefutable(&local.pat)?,
                    value.into(),
                    self.statements(rest)?.into(),
                ))
            }
            // It only helps Verus to see that the definition ends.
            [
                Stmt::Expr(Written::Unary(verus_syn::ExprUnary { op: UnOp::Proof(_), .. }), _),
                rest @ ..,
            ] => self.statements(rest),
            [first, ..] => self.unsupported(first),
        }
    }

    /// The value of a `let`, which may have its type from the pattern.
    pub fn initial(&mut self, pattern: &Pat, value: &Written) -> Result<Expr, Why> {
        let Pat::Type(typed) = pattern else { return self.expression(value) };
        let value = self.of_type(value, &typed.ty)?;
        Ok(match self.annotation(&typed.ty) {
            Some(ty) => Expr::Typed(value.into(), ty),
            None => value,
        })
    }

    pub fn of_type(&mut self, value: &Written, ty: &verus_syn::Type) -> Result<Expr, Why> {
        self.beside(value, self.declared(ty))
    }

    fn lambda(&mut self, closure: &verus_syn::ExprClosure) -> Result<Expr, Why> {
        self.scoped(|inner| {
            let (mut parameters, mut unpacked) = (Vec::new(), Vec::new());
            for (at, input) in closure.inputs.iter().enumerate() {
                let ty = if let Pat::Type(typed) = &input.pat {
                    inner.annotation(&typed.ty)
                } else {
                    None
                };
                match inner.irrefutable(&input.pat)? {
                    Pattern::Bind(name) => parameters.push((name, ty)),
                    pattern => {
                        let whole = Name::new(&format!("__argument_{at}"));
                        unpacked.push((pattern, Expr::Variable(whole.clone())));
                        parameters.push((whole, ty));
                    }
                }
            }
            let body = inner.expression(&closure.body)?;
            let body = unpacked
                .into_iter()
                .fold(body, |body, (pattern, whole)| Expr::Let(pattern, whole.into(), body.into()));
            Ok(Expr::Lambda(parameters, body.into()))
        })
    }

    pub(super) fn view(&mut self, subject: &Written) -> Result<Expr, Why> {
        match self.variable(&crate::compact(subject)).map(|variable| &variable.meaning) {
            Some(&Meaning::Ghost { number, is_wrapped: true, .. }) => Ok(self.read_ghost(number)),
            _ => Ok(self.expression(subject)?.method("view", Vec::new())),
        }
    }

    fn macro_call(&mut self, call: &verus_syn::Macro) -> Result<Expr, Why> {
        let list = || call.parse_body_with(Punctuated::<Written, Token![,]>::parse_terminated).ok();
        let entry = |input: verus_syn::parse::ParseStream| {
            Ok((input.parse::<Written>()?, input.parse::<Token![=>]>()?, input.parse::<Written>()?))
        };
        let test = |input: verus_syn::parse::ParseStream| {
            Ok((
                input.parse::<Written>()?,
                input.parse::<Token![,]>()?,
                Pat::parse_multi_with_leading_vert(input)?,
            ))
        };
        match segments(&call.path).last().map_or("", String::as_str) {
            "seq" | "vec" if let Some(items) = list() => {
                Ok(Expr::Collection(Collection::Seq, self.expressions(&items)?))
            }
            "seq" | "vec"
                if let Ok((item, _, length)) =
                    call.parse_body_with(|input: verus_syn::parse::ParseStream| {
                        Ok((
                            input.parse::<Written>()?,
                            input.parse::<Token![;]>()?,
                            input.parse::<Written>()?,
                        ))
                    }) =>
            {
                let item = Expr::Lambda(
                    vec![(Name::new("__index"), None)],
                    self.expression(&item)?.into(),
                );
                Ok(Expr::Builtin(Builtin::Tabulate, vec![self.expression(&length)?, item]))
            }
            "set" | "iset" if let Some(items) = list() => {
                Ok(Expr::Collection(Collection::Set, self.expressions(&items)?))
            }
            "map" | "imap"
                if let Ok(entries) =
                    call.parse_body_with(|input: verus_syn::parse::ParseStream| {
                        input.parse_terminated(entry, Token![,])
                    }) =>
            {
                let pairs = entries
                    .iter()
                    .map(|(key, _, value)| Ok(Expr::Tuple(self.expressions([key, value])?)));
                Ok(Expr::Collection(Collection::Map, pairs.collect::<Result<_, Why>>()?))
            }
            "matches" if let Ok((subject, _, pattern)) = call.parse_body_with(test) => {
                self.if_let(&subject, &pattern, &|_| Ok(Expr::Bool(true)), Expr::Bool(false))
            }
            _ => self.unsupported(call),
        }
    }

    /// `a ==> b`, for conditions that are written apart.
    pub fn implication(
        &mut self,
        premise: &Written,
        conclusion: Option<&Written>,
    ) -> Result<Expr, Why> {
        let first = self.expression(premise)?;
        conclusion.map_or(Ok(first.clone()), |last| {
            Ok(first.binary(Operator::Implies, self.expression(last)?))
        })
    }
}

fn literal_value(literal: &Lit) -> Option<Expr> {
    Some(match literal {
        Lit::Bool(value) => Expr::Bool(value.value),
        Lit::Int(value) if value.suffix() != "real" => {
            Expr::Int(value.base10_digits().parse::<BigInt>().ok()?)
        }
        Lit::Byte(value) => Expr::int(value.value()),
        Lit::Char(value) => Expr::int(u32::from(value.value())),
        Lit::Str(text) => Expr::Builtin(
            Builtin::ToText,
            vec![Expr::Collection(
                Collection::Seq,
                text.value().chars().map(|letter| Expr::int(u32::from(letter))).collect(),
            )],
        ),
        Lit::ByteStr(bytes) => {
            Expr::Collection(Collection::Seq, bytes.value().into_iter().map(Expr::int).collect())
        }
        _ => return None,
    })
}
