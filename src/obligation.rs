//! The things to decide, and which of them the user asks for.

use std::collections::HashMap;

use anyhow::{Result, bail};
use refute_harnessgen::{Approach, Binding, BindingKind, Harness};

use crate::build::{Build, Target};
use crate::cli::Filters;
use crate::project::Package;

pub struct Obligation<'a> {
    /// `package/target/name`
    pub id: String,
    /// The harness's Rust path, without the crate.
    pub name: String,
    pub package: &'a Package,
    pub target: &'a Target<'a>,
    pub harness: &'a Harness,
}

impl<'a> Obligation<'a> {
    /// Every harness of the build, in the order of their ids.
    pub fn all(build: &'a Build) -> Vec<Self> {
        let mut all = Vec::new();
        for target in &build.targets {
            let mut seen: HashMap<String, usize> = HashMap::new();
            for harness in &target.harnesses {
                // Harnesses in separate blocks of one function share a path.
                let count = seen.entry(harness.name()).and_modify(|count| *count += 1).or_insert(1);
                let name = if *count == 1 {
                    harness.name()
                } else {
                    format!("{}#{count}", harness.name())
                };
                let id = format!("{}/{}/{name}", target.package.name, target.label);
                all.push(Self { id, name, package: target.package, target, harness });
            }
        }
        all.sort_by(|a, b| a.id.cmp(&b.id));
        all
    }

    /// What its attributes take for granted.
    pub fn assumptions(&self) -> Vec<String> {
        self.harness.bindings.iter().map(assumption).collect()
    }

    /// Why it cannot be run as it is written, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        self.harness.bindings.iter().find_map(|binding| {
            let Approach::Refused(reason) = &binding.approach else { return None };
            let what =
                if let BindingKind::Stub { .. } = binding.kind { "stub" } else { "contract" };
            Some(format!("the {what} for `{}` cannot be applied: {reason}", binding.target))
        })
    }

    fn matches(&self, filter: &str, exact: bool) -> bool {
        self.id == filter || if exact { self.name == filter } else { self.name.contains(filter) }
    }
}

/// What an attribute takes for granted.
pub fn assumption(Binding { kind, target, .. }: &Binding) -> String {
    match kind {
        BindingKind::Stub { replacement } => format!("`{replacement}` stands in for `{target}`"),
        BindingKind::StubVerified => format!("`{target}` keeps its contract"),
        BindingKind::ProofForContract => format!("the precondition of `{target}` holds"),
    }
}

/// The indices of the obligations that the user asks for.
pub fn select(all: &[Obligation], filters: &Filters) -> Result<Vec<usize>> {
    if all.is_empty() {
        bail!(
            "nothing to check: no function has `#[kani::proof]` (one behind `cfg(test)` needs --tests)"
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
        let mut wanted = names.is_empty();
        for filter in names {
            let matches = obligation.matches(&filter, exact);
            *used.entry(filter).or_default() |= matches;
            wanted |= matches;
        }
        // Naming an obligation in full overrides `exclude`.
        let is_named = given.iter().any(|filter| obligation.matches(filter, true));
        if wanted && (is_named || !obligation.package.settings.excludes(&obligation.name)) {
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
