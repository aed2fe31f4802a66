//! One function's contract, for a test that an ordinary build can run.

use std::collections::BTreeSet;
use std::path::Path;

use refute_specs::rust::Writer;
use refute_specs::{Expr, Name, Type};
use verus_syn::FnArgKind;

use super::checks::{declare_parameters, postcondition, postconditions, preconditions};
use super::index::{Entry, Home, Index};
use super::lower::{Lowered, Lowering, Moment, Source};
use super::theory::{self, Builder};
use super::{Refusals, Why, extent};
use crate::SourceTree;

const HOME: &str = "theory::";
const RESULT: &str = "__refute_result";

/// Where a test gets a value that a clause reads.
#[derive(Clone, PartialEq, Eq)]
pub enum Read {
    /// The argument at this index, before the call.
    Before(usize),
    After(usize),
    Result,
    Constant(String),
}

#[derive(Default)]
pub struct PlainContract {
    pub reads: Vec<(String, Read)>,
    /// Each as it is written, and as Rust. Those that are not translated are left out.
    pub requires: Vec<(String, String)>,
    pub ensures: Vec<(String, String)>,
    /// The items of the module `theory`.
    pub theory: String,
    pub mirrors: String,
}

impl PlainContract {
    /// For the function whose name is on this line. `root` is what the test calls the crate.
    pub fn of(tree: &SourceTree, file: &Path, line: u32, root: &str) -> Result<Self, Why> {
        let (index, refusals) = (Index::of(tree), Refusals::new());
        let is_there = |home: &Home| {
            tree.files[home.file].path.canonicalize().ok() == file.canonicalize().ok()
        };
        let function = index.executable.iter().find(|each| {
            is_there(&each.home) && each.signature.ident.span().start().line == line as usize
        });
        let function = function.ok_or("its function is not found in the source")?;
        let Builder { theory, .. } = Builder::run(&index, &refusals);
        let (mut contract, mut reached) = (Self::default(), BTreeSet::new());
        let mut lowering = Lowering::new(&index, function.home, Some(&function.signature.generics));
        for source in index.declaration(function).iter().chain([function]) {
            let requires = preconditions(source.signature)
                .into_iter()
                .map(|clause| (Moment::Entry, (clause, false)));
            for (moment, clause) in requires.chain(
                postconditions(source.signature).into_iter().map(|each| (Moment::Exit, each)),
            ) {
                (lowering.scope, lowering.home, lowering.moment) =
                    (Vec::new(), Home { within: function.home.within, ..source.home }, moment);
                declare_parameters(&mut lowering, source.signature);
                let Ok(lowered) = lowering.whole(|inner| {
                    if moment == Moment::Entry {
                        inner.expression(clause.0)
                    } else {
                        postcondition(inner, source.signature, clause, RESULT)
                    }
                }) else {
                    continue;
                };
                let (value, mut writer) = (contract.rename(lowered), Writer::new(&theory, HOME));
                contract.reads.iter().for_each(|(name, _)| writer.declare(&Name::new(name), None));
                let list = if moment == Moment::Entry {
                    &mut contract.requires
                } else {
                    &mut contract.ensures
                };
                list.push((source.home.blocks.quote(extent(clause.0)), writer.expression(&value)));
                reached.extend(theory.reached_from(&value));
            }
        }

        let inputs = function.signature.inputs.iter().map(|input| match &input.kind {
            FnArgKind::Receiver(own) => lowering.ty(&own.ty),
            FnArgKind::Typed(typed) => lowering.ty(&typed.ty),
        });
        let lifted = theory.data_within(Vec::from_iter(
            inputs.chain([lowering.output(&function.signature.output)]),
        ));
        let mut writer = Writer::new(&theory, "");
        let definitions = String::from_iter(
            reached.iter().map(|&at| writer.definition(&theory.definitions[at]) + "\n"),
        );
        // Whatever is named at all is needed.
        let named = crate::excerpt::text::words(&format!(
            "{definitions} {:?}",
            contract
                .ensures
                .iter()
                .chain(&contract.requires)
                .map(|(_, code)| code)
                .collect::<Vec<_>>()
        ));
        let named = theory
            .data
            .iter()
            .filter(|data| named.contains(data.name.as_str()) || lifted.contains(&data.name));
        let needed = theory
            .data_within(named.map(|data| Type::Data(data.name.clone(), Vec::new())).collect());
        contract.theory = String::from_iter(
            theory
                .data
                .iter()
                .filter(|data| needed.contains(&data.name))
                .map(|data| writer.data(data) + "\n"),
        ) + &definitions;
        for (path, entry) in &index.entries {
            if let Entry::Data(data) = entry
                && lifted.contains(&data.name)
            {
                contract.mirrors.extend(
                    theory::mirror(
                        data,
                        &format!("{root}::{}", path.join("::")),
                        &theory,
                        &Writer::new(&theory, HOME),
                    )
                    .map(|it| it.mirror),
                );
            }
        }
        Ok(contract)
    }

    /// In a test, all the clauses share their variables.
    fn rename(&mut self, Lowered { value, reads }: Lowered) -> Expr {
        let mut renamed = Vec::new();
        for (name, source) in &reads {
            let read = match source {
                Source::Entry(index) => Read::Before(*index),
                Source::Parameter(index) => Read::After(*index),
                Source::Place(place) if place == RESULT => Read::Result,
                Source::Place(path) => Read::Constant(path.clone()),
                Source::Ghost(_) => continue,
            };
            if !self.reads.iter().any(|(_, known)| *known == read) {
                let mut own = name.as_str().trim_start_matches("__refute_").to_owned();
                while self.reads.iter().any(|(known, _)| *known == own) {
                    own += if matches!(read, Read::After(_)) { "_after" } else { "_" };
                }
                self.reads.push((own, read.clone()));
            }
            let own =
                self.reads.iter().find(|(_, known)| *known == read).map(|(own, _)| Name::new(own));
            renamed.extend(own.filter(|own| own != name).map(|own| (name, Expr::Variable(own))));
        }
        let pairs = Vec::from_iter(renamed.iter().map(|(name, value)| (*name, value)));
        value.substituted(&pairs).unwrap_or_else(|| {
            renamed.iter().fold(value.clone(), |body, (name, own)| {
                Expr::Let(
                    refute_specs::Pattern::Bind((*name).clone()),
                    own.clone().into(),
                    body.into(),
                )
            })
        })
    }
}
