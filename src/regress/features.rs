//! Finds the features that each test needs, so that `cargo test` compiles without them too.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::case::Case;
use super::compiler::{Compiler, Features};
use super::trial;

/// `implied` gives what each feature turns on.
pub fn gate(
    compiler: &mut Compiler,
    implied: &BTreeMap<String, Vec<String>>,
    cases: &mut [Case],
) -> Result<()> {
    let active = compiler.active_features();
    for outside in [true, false] {
        let tried =
            BTreeSet::from_iter((0..cases.len()).filter(|&index| cases[index].is_at(outside)));
        if active.iter().all(|feature| feature == "default") {
            break;
        }
        // Most tests need no feature at all, which one compilation shows.
        let suspects = failing(compiler, cases, &tried, &active)?.unwrap_or(tried);
        let mut needs: BTreeMap<usize, BTreeMap<&String, Features>> = BTreeMap::new();
        for feature in active.iter().filter(|feature| *feature != "default") {
            let without = with_dependents(feature, &active, implied);
            for index in failing(compiler, cases, &suspects, &without)?.unwrap_or_default() {
                needs.entry(index).or_default().insert(feature, without.clone());
            }
        }
        for (index, needs) in needs {
            let is_implied = |feature: &String, dependents: &Features| {
                needs
                    .iter()
                    .any(|(other, its)| dependents.contains(*other) && !its.contains(feature))
            };
            let needed =
                needs.iter().filter(|(feature, dependents)| !is_implied(feature, dependents));
            cases[index]
                .conditions
                .extend(needed.map(|(feature, _)| format!("feature = {feature:?}")));
        }
    }
    Ok(())
}

/// The feature, and the active ones that would turn it on.
fn with_dependents(
    feature: &str,
    active: &Features,
    implied: &BTreeMap<String, Vec<String>>,
) -> Features {
    let mut found = Features::from([feature.to_owned()]);
    let turns_on = |from: &String, found: &Features| {
        let entries = implied.get(from).into_iter().flatten();
        entries.filter_map(|entry| entry.split('/').next()).any(|name| found.contains(name))
    };
    while let Some(next) = active.iter().find(|it| !found.contains(*it) && turns_on(it, &found)) {
        found.insert(next.clone());
    }
    found
}

/// Those of `tried` that do not compile without some features. `None` if the crate itself does not.
fn failing(
    compiler: &mut Compiler,
    cases: &[Case],
    tried: &BTreeSet<usize>,
    without: &Features,
) -> Result<Option<BTreeSet<usize>>> {
    let mut left = Vec::from_iter(tried.iter().copied());
    // Some errors hide others.
    while !left.is_empty() {
        let remarks = trial::compile(compiler, left.iter().map(|&index| &cases[index]), without)?;
        let errors = Vec::from_iter(remarks.iter().filter(|remark| remark.lint.is_none()));
        let blamed =
            Vec::from_iter(errors.iter().filter_map(|error| Some(left[error.about.as_ref()?.0])));
        match (errors.is_empty(), blamed.is_empty()) {
            (true, _) => break,
            (false, true) => return Ok(None),
            (false, false) => left.retain(|index| !blamed.contains(index)),
        }
    }
    Ok(Some(tried.iter().copied().filter(|index| !left.contains(index)).collect()))
}
