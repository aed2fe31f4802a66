//! A condition as Rust, and its negation.

use refute_engine::{Compare, Formula};
use refute_harnessgen::Code;

use super::expression::{Binding, Expression, Writer};
use super::leaves::{Leaves, Role};

#[derive(Clone, PartialEq)]
pub struct Wording {
    /// The `let` statements that come first.
    pub variables: Vec<String>,
    /// To be joined by `&&`.
    pub conjuncts: Vec<String>,
    negation: String,
    /// Otherwise it speaks of something that only a person can name.
    pub is_rust: bool,
}

/// The length that it is about, and the least that it lets that be.
fn least_length(conjunct: &Formula) -> Option<(usize, u128)> {
    match conjunct {
        Formula::Compare(Compare::Ult, both)
            if let [Formula::Constant(_, below), Formula::Draw(leaf, _)] = **both =>
        {
            Some((leaf, below.saturating_add(1)))
        }
        Formula::Compare(Compare::Eq, both)
            if let [Formula::Draw(leaf, _), Formula::Constant(_, length)] = **both =>
        {
            Some((leaf, length))
        }
        _ => None,
    }
}

impl Wording {
    pub fn new(
        conjuncts: &[Formula],
        leaves: &Leaves,
        path: fn(&Code) -> String,
        is_possible: &mut dyn FnMut(&[Formula]) -> bool,
    ) -> Self {
        let is_shape = |leaf: usize| !matches!(leaves.all[leaf].role, Role::Value);
        let is_variant = |leaf: usize| matches!(leaves.all[leaf].role, Role::Variant { .. });
        let is_implied = |weak: &Formula| {
            let implies = |strong: &Formula| {
                least_length(strong)
                    .zip(least_length(weak))
                    .is_some_and(|(strong, weak)| strong.0 == weak.0 && strong.1 >= weak.1)
            };
            matches!(weak, Formula::Compare(Compare::Ult, _))
                && Leaves::within(weak).all(is_shape)
                && conjuncts.iter().any(|other| other != weak && implies(other))
        };
        let mut is_needed = |conjunct: &&Formula| {
            !is_implied(conjunct)
                && (Leaves::within(conjunct).any(is_variant)
                    || is_possible(&[(*conjunct).clone().negated()]))
        };
        let mut kept: Vec<Formula> = conjuncts.iter().filter(&mut is_needed).cloned().collect();
        // The shape of an input says what there is to speak of.
        kept.sort_by_key(|each| {
            Leaves::within(each).map(|leaf| if is_shape(leaf) { leaf } else { usize::MAX }).max()
        });

        let mut writer =
            Writer { leaves, path, is_possible, context: Vec::new(), variables: Vec::new() };
        let written = write(&kept, &mut writer);
        writer.context.clear();
        let negation = match (&kept[..], &written[..]) {
            ([], _) => "false".to_owned(),
            ([only], _) => writer.condition(only, false).0,
            (_, [only]) => format!("!{only}"),
            _ => format!("!({})", written.join(" && ")),
        };
        Self {
            variables: writer
                .variables
                .iter()
                .map(|(name, _, value)| format!("let {name} = {value};"))
                .collect(),
            conjuncts: written,
            negation,
            is_rust: kept
                .iter()
                .flat_map(Leaves::within)
                .all(|leaf| leaves.all[leaf].rust.is_some()),
        }
    }

    pub fn condition(&self) -> String {
        self.after_variables(&if self.conjuncts.is_empty() {
            "true".to_owned()
        } else {
            self.conjuncts.join(" && ")
        })
    }

    pub fn negation(&self) -> String {
        self.after_variables(&self.negation)
    }

    fn after_variables(&self, result: &str) -> String {
        match &self.variables[..] {
            [] => result.to_owned(),
            variables => format!("{{\n    {}\n    {result}\n}}", variables.join("\n    ")),
        }
    }
}

/// Whatever speaks of a variant's fields goes in the guard of its pattern.
fn write(conjuncts: &[Formula], writer: &mut Writer) -> Vec<String> {
    let [first, rest @ ..] = conjuncts else { return Vec::new() };
    let leaves = writer.leaves;
    let is_field_of = |variant: usize, field: usize| {
        leaves.all[field].guards.contains(first)
            && leaves.all[field].label.starts_with(&leaves.all[variant].label)
    };
    let opened = writer.choice(first).filter(|&(leaf, ..)| {
        rest.iter().flat_map(Leaves::within).any(|field| is_field_of(leaf, field))
    });
    let opened =
        opened.and_then(|(leaf, ..)| match (&leaves.all[leaf].role, &leaves.all[leaf].rust) {
            (Role::Variant { binding, .. }, Some(subject)) => {
                Some((subject, (writer.path)(binding)))
            }
            _ => None,
        });
    let own: Expression = writer.condition(first, true);
    writer.context.push(first.clone());
    let rest = write(rest, writer);
    match opened {
        Some((subject, pattern)) => {
            vec![format!("matches!(&{}, {pattern} if {})", subject.value(), rest.join(" && "))]
        }
        None => [own.tighter_than(Binding::Or)].into_iter().chain(rest).collect(),
    }
}
