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
    /// The names of those that it speaks of.
    pub inputs: Vec<String>,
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

/// The integer that it says is as in the witness.
fn pinned(conjunct: &Formula, leaves: &Leaves) -> Option<usize> {
    Leaves::within(conjunct)
        .next()
        .filter(|&leaf| *conjunct == leaves.pin(leaf) && !leaves.all[leaf].scalar.is_float())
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
            let last = Leaves::within(each)
                .map(|leaf| if is_shape(leaf) { leaf } else { usize::MAX })
                .max();
            (last, pinned(each, leaves).unwrap_or(usize::MAX))
        });

        let mut writer =
            Writer { leaves, path, is_possible, context: Vec::new(), variables: Vec::new() };
        let written = write(&kept, &mut writer);
        writer.context.clear();
        let negation = match (&kept[..], &written[..]) {
            ([], _) => "false".to_owned(),
            ([only], _) => writer.condition(only, false).0,
            (_, [only]) if only.starts_with("matches!") => format!("!{only}"),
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
            inputs: leaves
                .inputs
                .iter()
                .filter(|input| {
                    kept.iter().flat_map(Leaves::within).any(|leaf| input.draws.contains(&leaf))
                })
                .map(|input| input.label.clone())
                .collect(),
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
    let pins = Vec::from_iter(conjuncts.iter().map_while(|each| pinned(each, leaves)));
    if let Some((count, slice)) = leaves.run(&pins, |leaf| writer.place(leaf)) {
        return [format!("{slice} == {}", leaves.literal(&pins[..count]))]
            .into_iter()
            .chain(write(&conjuncts[count..], writer))
            .collect();
    }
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
