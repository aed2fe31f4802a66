//! Which obligations the user asks for.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use refute_harnessgen::{Binding, BindingKind};

use super::Obligation;
use crate::cli::Filters;

impl Obligation<'_> {
    /// Whether the path that a `proof_for_contract` names could lead to its function.
    fn may_be_target_of(&self, proof: &Binding) -> bool {
        let owner =
            || self.name.rsplit("::").nth(1).filter(|owner| owner.starts_with(char::is_uppercase));
        self.contract_function().is_some_and(|name| name == proof.function_name())
            && owner().is_none_or(|owner| proof.target.contains(owner))
    }
}

impl Filters {
    fn given(&self) -> impl Iterator<Item = &String> {
        self.names.iter().chain(&self.harness)
    }

    /// Whether they name no obligation, though they may ask for a partition.
    pub fn are_empty(&self) -> bool {
        self.given().next().is_none()
    }

    /// Whether an obligation with this id would pass them, if there were one.
    pub fn admit(&self, id: &str) -> bool {
        let name = id.splitn(3, '/').last().unwrap_or(id);
        (self.are_empty() || self.given().any(|filter| matches((id, name), filter, self.exact)))
            && self.partition.is_none_or(|partition| partition.has_by_hash(id))
    }
}

fn matches((id, name): (&str, &str), filter: &str, exact: bool) -> bool {
    id == filter || if exact { name == filter } else { name.contains(filter) }
}

/// Those for whose contracts someone wrote a harness. Paths are not resolved here, so a harness that
/// could be for either of two contracts stands in for neither.
fn superseded(all: &[Obligation]) -> HashSet<usize> {
    let mut found = HashSet::new();
    for prover in all {
        let bindings = prover.harness.bindings.iter();
        for proof in bindings.filter(|binding| binding.kind == BindingKind::ProofForContract) {
            let is_target = |&index: &usize| {
                std::ptr::eq(all[index].target, prover.target) && all[index].may_be_target_of(proof)
            };
            if let [only] = Vec::from_iter((0..all.len()).filter(is_target))[..] {
                found.insert(only);
            }
        }
    }
    found
}

/// The indices of the obligations that the user asks for. There are some, unless a shard is empty.
pub fn select(all: &[Obligation], filters: &Filters) -> Result<Vec<usize>> {
    let whole = matching(all, filters)?;
    Ok(filters.partition.map_or_else(|| whole.clone(), |partition| partition.share(all, &whole)))
}

/// The same for all the shards together.
pub fn matching(all: &[Obligation], filters: &Filters) -> Result<Vec<usize>> {
    if all.is_empty() {
        bail!(
            "nothing to check: no library has a public function, and nothing is declared \
             (a harness behind `cfg(test)` needs --tests)"
        );
    }
    let (given, superseded) = (Vec::from_iter(filters.given().cloned()), superseded(all));
    let filters_of = |obligation: &Obligation| {
        let settings = &obligation.package.settings;
        let names = if given.is_empty() { &settings.default_filters } else { &given };
        (names.clone(), filters.exact || settings.exact)
    };
    let mut chosen = Vec::new();
    let mut used: HashMap<String, bool> = HashMap::new();
    for (index, obligation) in all.iter().enumerate() {
        let (names, exact) = filters_of(obligation);
        let (mut wanted, is_superseded) = (names.is_empty(), superseded.contains(&index));
        let own = (&*obligation.id, &*obligation.name);
        for filter in names {
            let is_match = matches(own, &filter, exact) && !is_superseded;
            *used.entry(filter).or_default() |= is_match;
            wanted |= is_match;
        }
        // Naming an obligation in full overrides `exclude`.
        let is_named = given.iter().any(|filter| matches(own, filter, true));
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
