//! All that a verdict rests on, as one hash.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use refute_engine::{Fingerprint, Program, Request};
use refute_harnessgen::AssumptionOrigin;

use crate::check::{Outcome, request};
use crate::obligation::Obligation;
use crate::prove::{files, is_general};

pub struct Key {
    pub hash: String,
    pub code: Fingerprint,
    /// Changes whenever a crate of its target is compiled again.
    pub build: String,
}

/// A stored proof, and the indices of the obligations whose contracts it uses.
struct Proof {
    text: Vec<u8>,
    contracts: Vec<usize>,
}

/// By id, for those of the wanted obligations that can have one.
pub fn all<'a>(tools: &str, all: &'a [Obligation], wanted: &[usize]) -> HashMap<&'a str, Key> {
    let proofs = proofs(all, wanted);
    let mut code = fingerprints(all, &proofs);
    let mut own = HashMap::new();
    for (&index, fingerprint) in &code {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(format!("{tools}\n{}\n{}\n", fingerprint.hash, terms(&all[index])).as_bytes());
        hasher.update(proofs[&index].as_ref().map_or(&[], |proof| &proof.text));
        own.insert(index, hasher.finalize());
    }
    let mut builds = HashMap::new();
    let key = |&index: &usize| {
        let (obligation, mut hasher) = (&all[index], blake3::Hasher::new());
        for needed in with_contracts(index, &proofs) {
            hasher.update(own.get(&needed)?.as_bytes());
        }
        let build = builds
            .entry(&obligation.target.unit.stem)
            .or_insert_with(|| obligation.target.build_stamp().ok());
        let key = Key {
            hash: hasher.finalize().to_string(),
            code: code.remove(&index)?,
            build: build.clone()?,
        };
        Some((&*obligation.id, key))
    };
    wanted.iter().filter_map(key).collect()
}

/// The proof, if any, of each wanted obligation and of those that their proofs use.
fn proofs(all: &[Obligation], wanted: &[usize]) -> BTreeMap<usize, Option<Proof>> {
    let (mut found, mut pending) = (BTreeMap::new(), wanted.to_vec());
    while let Some(index) = pending.pop() {
        found.entry(index).or_insert_with(|| {
            let text = std::fs::read(files::path(&all[index])).ok()?;
            let ids = files::load(&all[index])?.map(|proof| proof.contracts).unwrap_or_default();
            let contracts = ids.iter().filter_map(|id| all.iter().position(|each| each.id == *id));
            let contracts = Vec::from_iter(contracts);
            pending.extend(&contracts);
            Some(Proof { text, contracts })
        });
    }
    found
}

fn with_contracts(index: usize, proofs: &BTreeMap<usize, Option<Proof>>) -> Vec<usize> {
    let (mut needed, mut next) = (vec![index], 0);
    while let Some(user) = needed.get(next) {
        for &used in proofs[user].iter().flat_map(|proof| &proof.contracts) {
            if !needed.contains(&used) {
                needed.push(used);
            }
        }
        next += 1;
    }
    needed
}

/// None of a target's if its code cannot be read, and then the search says why.
fn fingerprints(
    all: &[Obligation],
    proofs: &BTreeMap<usize, Option<Proof>>,
) -> HashMap<usize, Fingerprint> {
    let runs = |index: &usize| Outcome::without_running(&all[*index]).is_none();
    let (indices, mut found) =
        (Vec::from_iter(proofs.keys().copied().filter(runs)), HashMap::new());
    for of_target in indices.chunk_by(|&a, &b| std::ptr::eq(all[a].target, all[b].target)) {
        let Ok(program) = Program::open(&all[of_target[0]].target.sources) else { continue };
        for has_proof in [false, true] {
            let group = of_target.iter().filter(|index| proofs[index].is_some() == has_proof);
            let entries = Vec::from_iter(group.clone().map(|&index| all[index].harness.entry()));
            let read = catch_unwind(AssertUnwindSafe(|| program.fingerprints(&entries, has_proof)));
            let read = group.zip(read.unwrap_or_default());
            found.extend(read.filter_map(|(&index, fingerprint)| Some((index, fingerprint?))));
        }
    }
    found
}

/// Whatever decides an outcome apart from the code, the tools and the limits on time and memory.
fn terms(obligation: &Obligation) -> String {
    let Obligation { id, harness, recipe, effect, target, package, .. } = obligation;
    let request = Request {
        entry: String::new(),
        time_limit: Duration::ZERO,
        memory_limit: 0,
        ..request(obligation)
    };
    let limits =
        obligation.assumptions.iter().filter(|it| it.origin == AssumptionOrigin::ToolLimit);
    let limits = Vec::from_iter(limits.map(|limit| (&limit.statement, &limit.reason)));
    let bindings = Vec::from_iter(harness.bindings.iter().map(|it| (&it.kind, &it.target)));
    let recipe = recipe.map(|recipe| {
        (recipe.verus.is_some(), recipe.documents_panics, target.catalog.has_plain_lists(recipe))
    });
    let search = (package.settings.engine(), package.settings.fuzzing_sizes(), effect);
    format!(
        "{:?}",
        (
            id,
            request,
            limits,
            bindings,
            recipe,
            is_general(obligation),
            harness.should_panic,
            search
        )
    )
}
