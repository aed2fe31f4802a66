//! Quantifiers, as loops over the ranges that their guards give.

use super::expression::Grip;
use super::{Writer, list};
use crate::ranges::{self, Bound, Piece};
use crate::{Binder, Builtin, Constructor, Expr, Form, Operator, Quantifier, Type};

impl Writer<'_> {
    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &[Binder],
        body: &Expr,
    ) -> String {
        let Some((first, rest)) = binders.split_first() else {
            return self.owned(body, Grip::Tight);
        };
        let function = match quantifier {
            Quantifier::ForAll => "forall",
            Quantifier::Exists => "exists",
            Quantifier::Choose => "choose",
            Quantifier::SetOf => "set_of",
        };
        let pieces = self.pieces(first, rest, body, quantifier != Quantifier::ForAll);
        let is_integer = pieces.iter().any(|piece| matches!(piece, Piece::Between(..)));
        let ty = first.ty.clone().or(is_integer.then_some(Type::Int));
        let domain =
            Vec::from_iter(pieces.iter().map(|piece| self.piece(piece, first.ty.as_ref())));
        let domain = domain.into_iter().reduce(|a, b| format!("({a}, {b})"));
        let inner = |writer: &mut Self| match rest {
            [] => writer.expression(body),
            _ => writer.quantified(quantifier, rest, body),
        };
        format!(
            "spec::{function}({}, {})",
            domain.unwrap_or("[]".to_owned()),
            self.closure(&[(first.name.clone(), ty)], inner)
        )
    }

    fn pieces(&self, binder: &Binder, later: &[Binder], body: &Expr, wanted: bool) -> Vec<Piece> {
        let included = |value: &Expr| vec![Bound { value: value.clone(), is_strict: false }];
        let each = |values: Vec<Expr>| values.into_iter().map(Piece::Only).collect();
        match (&binder.within, &binder.ty) {
            (Some(Expr::Builtin(Builtin::Interval, ends)), _) if let [low, high] = &ends[..] => {
                vec![Piece::Between(included(low), included(high))]
            }
            (Some(collection), _) => vec![Piece::Within(collection.clone())],
            (_, Some(Type::Bool)) => each(vec![Expr::Bool(false), Expr::Bool(true)]),
            (_, Some(Type::Data(name, _)))
                if let Some(Form::Variants(variants)) =
                    self.theory.data_named(name).map(|data| &data.form)
                    && variants.iter().all(|(_, fields)| fields.is_empty()) =>
            {
                each(
                    variants
                        .iter()
                        .map(|(variant, _)| {
                            Expr::Construct(
                                Constructor::Variant(name.clone(), variant.clone()),
                                Vec::new(),
                                None,
                            )
                        })
                        .collect(),
                )
            }
            (_, ty) => {
                let later = Vec::from_iter(later.iter().map(|each| &each.name));
                let pieces =
                    ranges::range(self.theory, &binder.name, &later, body, wanted).into_iter();
                let cannot_be_tried = |piece: &Piece| match (piece, ty) {
                    // Between two fractions there is no end of others.
                    (Piece::Between(..), Some(Type::Ratio)) => true,
                    // Its real type may lack the numbers that would stand in for the missing end.
                    (Piece::Between(lows, highs), None) => lows.is_empty() || highs.is_empty(),
                    _ => false,
                };
                pieces
                    .map(|piece| if cannot_be_tried(&piece) { Piece::Anything } else { piece })
                    .collect()
            }
        }
    }

    fn piece(&mut self, piece: &Piece, ty: Option<&Type>) -> String {
        match piece {
            Piece::Only(value) => format!("[{}]", list([self.expression(value)])),
            Piece::Within(collection) => self.expression(collection),
            Piece::Anything if matches!(ty, Some(Type::Int)) => "..".to_owned(),
            Piece::Anything => "spec::anything()".to_owned(),
            Piece::Between(lows, highs) => {
                let is_open = highs.iter().all(|bound| bound.is_strict);
                let next = |value: &Expr| match value {
                    Expr::Int(value) => Expr::Int(value + 1),
                    other => other.clone().binary(Operator::Add, Expr::int(1)),
                };
                let low = |Bound { value, is_strict }: &Bound| {
                    if *is_strict { next(value) } else { value.clone() }
                };
                let high = |Bound { value, is_strict }: &Bound| match is_open || !is_strict {
                    true => value.clone(),
                    false => value.clone().binary(Operator::Subtract, Expr::int(1)),
                };
                let mut tightest = |builtin: Builtin, ends: Vec<Expr>| {
                    let end = ends.into_iter().reduce(|a, b| Expr::Builtin(builtin, vec![a, b]));
                    end.map(|end| self.borrowed(&end, Grip::Or)).unwrap_or_default()
                };
                let start = tightest(Builtin::Max, lows.iter().map(low).collect());
                format!(
                    "{start}..{}{}",
                    if is_open { "" } else { "=" },
                    tightest(Builtin::Min, highs.iter().map(high).collect())
                )
            }
        }
    }
}
