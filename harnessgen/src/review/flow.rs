//! Which inputs each statement of an obligation depends on.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::visit::Visit;
use syn::{FnArg, Pat, Stmt};

use super::{Bindings, Function};
use crate::compact;
use crate::source::words;

/// What the compiled code shows that a statement does.
#[derive(Clone, Copy, Default)]
pub struct Conduct {
    pub assumes: bool,
    pub draws: bool,
}

/// A name, from one statement that sets or may change it to the next.
pub(super) struct Variable {
    pub name: String,
    /// `None` for a parameter.
    pub statement: Option<usize>,
    is_mutable: bool,
    /// It may be a mutable reference.
    is_reference: bool,
    /// Its value is not decided by its sources alone.
    is_input: bool,
    sources: BTreeSet<usize>,
}

/// The variables of a body, as far as some statement.
#[derive(Default)]
pub(super) struct Flow {
    pub variables: Vec<Variable>,
    pub scope: BTreeMap<String, usize>,
    /// The variables that each statement uses.
    pub uses: Vec<BTreeSet<usize>>,
}

fn bindings(pattern: &Pat) -> Vec<(String, bool)> {
    let mut found = Bindings::default();
    found.visit_pat(pattern);
    found.0
}

/// Whether a statement uses a mutable variable in ways that, going by their names, do not change it.
fn only_reads(statement: &Stmt, variable: &Variable) -> bool {
    const READERS: [&str; 16] = [
        "clone",
        "len",
        "to_",
        "iter()",
        "is_",
        "has_",
        "can_",
        "valid",
        "invariant",
        "get(",
        "first(",
        "last(",
        "contains",
        "capacity",
        "as_slice",
        "as_str",
    ];
    let (text, name) = (compact(statement), &variable.name);
    let is_call = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c)).starts_with('(')
    };
    let is_reader = |rest: &str| {
        rest.split('(').next().is_some_and(|path| {
            READERS.iter().any(|reader| {
                format!("{}(", path.rsplit('.').next().unwrap_or(path)).starts_with(reader)
            })
        })
    };
    // To pass a mutable reference on is to lend it.
    let is_passed =
        [format!("({name})"), format!("({name},"), format!(" {name})"), format!(" {name},")]
            .iter()
            .any(|passed| text.contains(passed));
    let is_assigned = text.match_indices('=').any(|(at, _)| {
        !text[..at].ends_with(['=', '!', '<', '>'])
            && !text[at + 1..].starts_with(['=', '>'])
            && !text[..at].ends_with("origin")
    });
    !(text.contains(&format!("&mut {name}"))
        || variable.is_reference && is_passed
        || is_assigned && !matches!(statement, Stmt::Local(_)))
        && text.split(&format!("{name}.")).skip(1).all(|rest| !is_call(rest) || is_reader(rest))
}

impl Flow {
    fn declare(&mut self, variable: Variable) {
        self.scope.insert(variable.name.clone(), self.variables.len());
        self.variables.push(variable);
    }

    pub fn used_by(&self, syntax: &dyn ToTokens) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        words(syntax.to_token_stream(), &mut found);
        found.iter().filter_map(|word| self.scope.get(word).copied()).collect()
    }

    fn add(&mut self, index: usize, statement: &Stmt, conduct: Conduct) {
        let sources = match statement {
            Stmt::Local(local) => {
                local.init.iter().flat_map(|init| self.used_by(&init.expr)).collect()
            }
            other => self.used_by(other),
        };
        let may_change =
            |variable: &&Variable| variable.is_mutable && !only_reads(statement, variable);
        let changed = sources.iter().map(|&used| &self.variables[used]).filter(may_change);
        let mut names: Vec<_> =
            changed.map(|variable| (variable.name.clone(), true, variable.is_reference)).collect();
        if let Stmt::Local(local) = statement {
            let is_reference = compact(local).contains("&mut");
            names.extend(
                bindings(&local.pat)
                    .into_iter()
                    .map(|(name, is_mutable)| (name, is_mutable || is_reference, is_reference)),
            );
        }
        for (name, is_mutable, is_reference) in names {
            self.declare(Variable {
                name,
                statement: Some(index),
                is_mutable,
                is_reference,
                is_input: conduct.draws,
                sources: sources.clone(),
            });
        }
        self.uses.push(sources);
    }

    /// The inputs that these are computed from, not looking behind those that `is_given`.
    pub fn roots(
        &self,
        variables: &BTreeSet<usize>,
        is_given: &dyn Fn(usize) -> bool,
    ) -> BTreeSet<usize> {
        let (mut roots, mut pending) = (BTreeSet::new(), variables.clone());
        // Sources come before what they make.
        while let Some(index) = pending.pop_last() {
            let Variable { is_input, sources, .. } = &self.variables[index];
            roots.extend((*is_input || is_given(index)).then_some(index));
            pending.extend(sources.iter().filter(|_| !is_given(index)));
        }
        roots
    }
}

impl Function<'_> {
    /// As far as the statements whose conduct is given.
    pub(super) fn flow(&self, conduct: &[Conduct]) -> Flow {
        let mut flow = Flow::default();
        for input in &self.signature.inputs {
            let FnArg::Typed(typed) = input else { continue };
            // The index of a parameter's variable is the parameter's own, so a pattern gets no name.
            let (name, is_mutable) = bindings(&typed.pat)
                .pop()
                .filter(|_| matches!(*typed.pat, Pat::Ident(_)))
                .unwrap_or_default();
            let is_reference = compact(&typed.ty).starts_with("&mut");
            flow.declare(Variable {
                name,
                statement: None,
                is_mutable: is_mutable || is_reference,
                is_reference,
                is_input: true,
                sources: BTreeSet::new(),
            });
        }
        self.block
            .stmts
            .iter()
            .zip(conduct)
            .enumerate()
            .for_each(|(index, (statement, conduct))| flow.add(index, statement, *conduct));
        flow
    }

    /// For each statement, the indices of the parameters that it may depend on.
    pub fn parameters_behind(&self, conduct: &[Conduct]) -> Vec<BTreeSet<usize>> {
        let (flow, count) = (self.flow(conduct), self.signature.inputs.len());
        let unnamed = || {
            (0..count)
                .filter(|&index| flow.variables.get(index).is_none_or(|each| each.name.is_empty()))
        };
        flow.uses
            .iter()
            .map(|uses| {
                flow.roots(uses, &|_| false)
                    .into_iter()
                    .filter(|&root| root < count)
                    .chain(unnamed())
                    .collect()
            })
            .collect()
    }

    /// Whether the statement at this index assumes something, or computes what a later one does.
    pub fn serves_assumption(&self, index: usize, conduct: &[Conduct]) -> bool {
        let flow = self.flow(conduct);
        let is_own = |variable: usize| flow.variables[variable].statement == Some(index);
        let mut later =
            flow.uses.iter().zip(conduct).skip(index + 1).filter(|(_, conduct)| conduct.assumes);
        conduct[index].assumes
            || later.any(|(uses, _)| flow.roots(uses, &is_own).into_iter().any(is_own))
    }
}
