//! The witness's draws, each with its meaning.

use std::ops::Range;

use refute_engine::{Compare, Draw, Formula, Scalar};
use refute_harnessgen::{Anatomy, Build, Code, Expression};

use super::types::Type;

pub struct Leaf {
    pub label: String,
    pub rust: Option<Expression>,
    pub scalar: Scalar,
    pub role: Role,
    /// What must hold of earlier draws for this one to be there, and to be what its label says.
    pub guards: Vec<Formula>,
}

pub enum Role {
    Value,
    Length,
    /// As in [`Build::Variant`].
    Variant {
        patterns: Vec<Code>,
        binding: Code,
    },
}

/// An input or a part of one.
pub struct Branch {
    pub label: String,
    pub draws: Range<usize>,
    pub parts: Vec<Branch>,
}

pub struct Leaves {
    pub all: Vec<Leaf>,
    /// The witness's value for each.
    pub witness: Vec<u128>,
    pub inputs: Vec<Branch>,
}

impl Leaves {
    pub fn new(inputs: &[Anatomy], draws: &[Draw]) -> Self {
        let witness = draws.iter().map(|draw| draw.bits).collect();
        let mut leaves = Self { all: Vec::new(), witness, inputs: Vec::new() };
        match inputs.iter().map(|input| leaves.add(input, &[], draws)).collect::<Option<_>>() {
            Some(branches) if leaves.all.len() == draws.len() => {
                Self { inputs: branches, ..leaves }
            }
            // The run ended before it had made all its inputs, or goes on otherwise than in the engine.
            _ => Self::new(
                &Vec::from_iter(
                    (1..=draws.len()).map(|count| Anatomy::variable(&format!("draw #{count}"))),
                ),
                draws,
            ),
        }
    }

    pub fn formula(&self, leaf: usize) -> Formula {
        Formula::Draw(leaf, self.all[leaf].scalar)
    }

    /// That a draw is as in the witness.
    pub fn pin(&self, leaf: usize) -> Formula {
        self.formula(leaf).is(self.witness[leaf])
    }

    pub fn pins(&self, is_pinned: impl Fn(usize) -> bool) -> Vec<Formula> {
        (0..self.all.len()).filter(|&leaf| is_pinned(leaf)).map(|leaf| self.pin(leaf)).collect()
    }

    /// If the first few of these are items that follow each other: how many, and a slice of them.
    pub fn run(&self, among: &[usize], name: impl Fn(usize) -> String) -> Option<(usize, String)> {
        const SHORTEST: usize = 3;
        let first = name(*among.first()?);
        let (whole, start) = first.strip_suffix(']')?.rsplit_once('[')?;
        let start: usize = start.parse().ok()?;
        let follows = |&(offset, &leaf): &(usize, &usize)| {
            matches!(self.all[leaf].role, Role::Value)
                && name(leaf) == format!("{whole}[{}]", start + offset)
        };
        let count = among.iter().enumerate().take_while(follows).count();
        (count >= SHORTEST).then(|| (count, format!("{whole}[{start}..{}]", start + count)))
    }

    /// An array of the witness's values for these.
    pub fn literal(&self, run: &[usize]) -> String {
        let bytes = run.iter().map(|&leaf| {
            u8::try_from(self.witness[leaf])
                .ok()
                .filter(|byte| self.all[leaf].scalar == Scalar::U8 && (b' '..=b'~').contains(byte))
        });
        match bytes.collect::<Option<Vec<u8>>>() {
            Some(text) => format!("*b\"{}\"", text.escape_ascii()),
            None => {
                format!(
                    "[{}]",
                    Vec::from_iter(run.iter().map(|&leaf| {
                        Type::drawn(self.all[leaf].scalar).literal(self.witness[leaf])
                    }))
                    .join(", ")
                )
            }
        }
    }

    /// Those that a formula rests on.
    pub fn within(formula: &Formula) -> impl Iterator<Item = usize> {
        formula
            .parts()
            .into_iter()
            .filter_map(|part| if let Formula::Draw(leaf, _) = part { Some(*leaf) } else { None })
    }

    fn push(
        &mut self,
        of: &Anatomy,
        role: Role,
        guards: &[Formula],
        draws: &[Draw],
    ) -> Option<usize> {
        let (label, rust, scalar) =
            (of.label.clone(), of.rust.clone(), draws.get(self.all.len())?.scalar);
        self.all.push(Leaf { label, rust, scalar, role, guards: guards.to_vec() });
        Some(self.all.len() - 1)
    }

    fn add(&mut self, anatomy: &Anatomy, guards: &[Formula], draws: &[Draw]) -> Option<Branch> {
        let (start, mut guards) = (self.all.len(), guards.to_vec());
        let parts = match &anatomy.build {
            Build::Scalar | Build::Generated(_) => {
                self.push(anatomy, Role::Value, &guards, draws).map(|_| Vec::new())?
            }
            Build::Parts(parts) => {
                parts.iter().map(|part| self.add(part, &guards, draws)).collect::<Option<_>>()?
            }
            Build::Variant { patterns, binding, parts } => {
                self.push(
                    anatomy,
                    Role::Variant { patterns: patterns.clone(), binding: binding.clone() },
                    &guards,
                    draws,
                )?;
                guards.push(self.pin(start));
                parts.iter().map(|part| self.add(part, &guards, draws)).collect::<Option<_>>()?
            }
            Build::Items { length, items } => {
                let mut parts = Vec::new();
                if let Some(length) = length {
                    self.push(length, Role::Length, &guards, draws)?;
                    parts.push(Branch {
                        label: length.label.clone(),
                        draws: start..start + 1,
                        parts: Vec::new(),
                    });
                }
                for (index, item) in items.iter().enumerate() {
                    let is_there = length.is_some().then(|| {
                        Formula::Constant(64, index as u128)
                            .compare(Compare::Ult, self.formula(start))
                    });
                    let part = self.add(
                        item,
                        &Vec::from_iter(guards.iter().cloned().chain(is_there)),
                        draws,
                    )?;
                    // The engine numbers the items' draws in one series, so the shapes of the earlier count.
                    guards.extend(
                        part.draws
                            .clone()
                            .filter(|&leaf| !matches!(self.all[leaf].role, Role::Value))
                            .map(|leaf| self.pin(leaf)),
                    );
                    parts.push(part);
                }
                parts
            }
        };
        Some(Branch { label: anatomy.label.clone(), draws: start..self.all.len(), parts })
    }
}
