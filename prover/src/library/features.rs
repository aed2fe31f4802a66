//! How alike two claims are, by their structure and their words.

use std::collections::BTreeMap;

use refute_specs::{Expr, Operator};

use crate::sequent::Sequent;
use crate::terms::is_nonlinear;

/// Beside the conclusion's.
const HYPOTHESIS_WEIGHT: f32 = 0.4;
const WORD_WEIGHT: f32 = 0.3;

#[derive(Default)]
pub struct Features(BTreeMap<String, f32>);

/// A rare feature says more.
pub struct Weights(BTreeMap<String, f32>);

/// None for what most claims have.
fn operator(part: &Expr) -> Option<String> {
    Some(match part {
        Expr::Binary(Operator::Multiply, ..) if !is_nonlinear(part) => return None,
        Expr::Binary(Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast, ..) => "Order".to_owned(),
        Expr::Binary(Operator::Equal | Operator::NotEqual, ..) => "Equal".to_owned(),
        Expr::Binary(Operator::Add | Operator::Subtract, ..) => "Sum".to_owned(),
        Expr::Binary(Operator::Multiply, ..) => "Product".to_owned(),
        Expr::Builtin(builtin, _) => format!("{builtin:?}"),
        Expr::Call(name, _) | Expr::Method(_, name, _) => name.to_string(),
        _ => return None,
    })
}

impl Features {
    fn note(&mut self, feature: String, weight: f32) {
        let known = self.0.entry(feature).or_default();
        *known = known.max(weight);
    }

    fn add_words(&mut self, text: &str, weight: f32) {
        text.split('_').filter(|word| word.len() > 2).for_each(|word| self.note(word.to_lowercase(), weight * WORD_WEIGHT));
    }

    fn add(&mut self, claim: &Expr, weight: f32) {
        for part in claim.descendants() {
            if let Expr::Variable(name) = part {
                self.add_words(name.as_str(), weight);
            }
            let Some(own) = operator(part) else { continue };
            part.parts().into_iter().filter_map(operator).for_each(|inner| self.note(format!("{own} of {inner}"), weight));
            self.note(own, weight);
        }
    }

    pub fn of_entry(claim: &Expr, name: &str) -> Self {
        let mut features = Self::default();
        features.add(claim, 1.0);
        features.add_words(name, 1.0);
        features
    }

    pub fn of_goal(sequent: &Sequent) -> Self {
        let mut features = Self::of_entry(&sequent.conclusion, "");
        sequent.hypotheses.iter().for_each(|fact| features.add(fact, HYPOTHESIS_WEIGHT));
        features
    }
}

impl Weights {
    pub fn of<'a>(all: impl Iterator<Item = &'a Features> + Clone) -> Self {
        let (count, mut uses) = (all.clone().count() as f32, BTreeMap::<String, f32>::new());
        all.flat_map(|features| features.0.keys()).for_each(|feature| *uses.entry(feature.clone()).or_default() += 1.0);
        Self(uses.into_iter().map(|(feature, uses)| (feature, (1.0 + count / uses).ln())).collect())
    }

    /// Their cosine.
    pub fn similarity(&self, a: &Features, b: &Features) -> f32 {
        let dot = |a: &Features, b: &Features| -> f32 {
            a.0.iter().filter_map(|(feature, weight)| Some(weight * b.0.get(feature)? * self.0.get(feature)?.powi(2))).sum()
        };
        dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
    }
}
