//! Which obligations the user asks for.

use std::collections::HashMap;

use anyhow::{Result, bail};
use refute_harnessgen::{Binding, BindingKind};

use super::Obligation;
use crate::cli::Filters;

impl Obligation<'_> {
    /// Whether the path that a `proof_for_contract` names could lead to its function.
    fn may_be_target_of(&self, proof: &Binding) -> bool {
        let owner =
            self.name.rsplit("::").nth(1).filter(|owner| owner.starts_with(char::is_uppercase));
        self.contract_function() == Some(&proof.function_name())
            && owner.is_none_or(|owner| proof.target.contains(owner))
    }

    /// Whether someone wrote a harness for the same contract. Paths are not resolved here, so a
    /// harness that could be for either of two contracts stands in for neither.
    fn is_superseded(&self, all: &[Self]) -> bool {
        let neighbours = || all.iter().filter(|each| std::ptr::eq(each.target, self.target));
        let bindings = self.target.harnesses.iter().flat_map(|harness| &harness.bindings);
        bindings.filter(|binding| binding.kind == BindingKind::ProofForContract).any(|proof| {
            self.may_be_target_of(proof)
                && neighbours().filter(|each| each.may_be_target_of(proof)).count() == 1
        })
    }

    fn matches(&self, filter: &str, exact: bool) -> bool {
        self.id == filter || if exact { self.name == filter } else { self.name.contains(filter) }
    }
}

/// The indices of the obligations that the user asks for.
pub fn select(all: &[Obligation], filters: &Filters) -> Result<Vec<usize>> {
    if all.is_empty() {
        bail!(
            "nothing to check: no library has a public function, and nothing is declared \
             (a harness behind `cfg(test)` needs --tests)"
        );
    }
    let given = [&filters.names[..], &filters.harness[..]].concat();
    let filters_of = |obligation: &Obligation| {
        let settings = &obligation.package.settings;
        let names = if given.is_empty() { &settings.default_filters } else { &given };
        (names.clone(), filters.exact || settings.exact)
    };
    let mut chosen = Vec::new();
    let mut used: HashMap<String, bool> = HashMap::new();
    for (index, obligation) in all.iter().enumerate() {
        let (names, exact) = filters_of(obligation);
        let (mut wanted, is_superseded) = (names.is_empty(), obligation.is_superseded(all));
        for filter in names {
            let matches = obligation.matches(&filter, exact) && !is_superseded;
            *used.entry(filter).or_default() |= matches;
            wanted |= matches;
        }
        // Naming an obligation in full overrides `exclude`.
        let is_named = given.iter().any(|filter| obligation.matches(filter, true));
        let is_left_out =
            is_superseded || !is_named && obligation.package.settings.excludes(&obligation.name);
        if wanted && !is_left_out {
            chosen.push(index);
        }
    }
    if let Some(filter) = used.iter().filter(|(_, used)| !**used).map(|(filter, _)| filter).min() {
        bail!("no obligation matches `{filter}`{}", nearest(filter, all.iter().map(|o| &*o.name)));
    }
    if chosen.is_empty() {
        bail!(
            "nothing to check: `exclude` in the manifest leaves out every obligation that matches"
        );
    }
    Ok(chosen)
}

/// The end of an error message, which suggests the name that is most like `wanted`.
pub fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> String {
    let distance = |name: &&str| {
        let last = name.rsplit("::").next().unwrap_or(name);
        strsim::damerau_levenshtein(wanted, name).min(strsim::damerau_levenshtein(wanted, last))
    };
    names.min_by_key(distance).map(|name| format!("; the nearest is `{name}`")).unwrap_or_default()
}
