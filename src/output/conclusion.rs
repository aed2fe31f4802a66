//! All that follows the line of each verdict, in any format.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::human::Human;
use super::summary::Summary;
use super::{json, junit, sarif};
use crate::check::Outcome;
use crate::cli::{CargoArguments, VerdictFormat};
use crate::console;
use crate::exit::Exit;
use crate::lock::Difference;
use crate::obligation::{Obligation, Partition};
use crate::project::Project;

pub struct Conclusion {
    pub summaries: Vec<Summary>,
    /// The same results.
    pub as_json: Vec<serde_json::Value>,
    /// From the lock files, under `--ci`.
    pub differences: Option<Vec<Difference>>,
    pub shard: Option<Shard>,
}

/// What tells `report --merge` that it has all the shards of one run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shard {
    #[serde(flatten)]
    pub partition: Partition,
    /// The number of obligations in all the shards.
    pub total: usize,
    /// A hash of their ids and settings, and of the workspace's Rust files.
    pub run: String,
}

impl Shard {
    pub fn new(
        partition: Partition,
        project: &Project,
        whole: &[&Obligation],
        cargo: &CargoArguments,
    ) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(cargo.selection().join(" ").as_bytes());
        for Obligation { id, harness, package, .. } in whole {
            let settings = &package.settings;
            let search = (settings.engine(), settings.unwind(harness.unwind), settings.sizes());
            hasher.update(
                format!("{:?}", (id, search, settings.denies_bounded(), settings.denies_skipped()))
                    .as_bytes(),
            );
        }
        let targets =
            whole.chunk_by(|a, b| std::ptr::eq(a.target, b.target)).map(|own| own[0].target);
        let files = targets.flat_map(|target| target.own_sources(project));
        // Without their paths, which differ between machines.
        let texts =
            files.map(|file| *blake3::hash(&std::fs::read(file).unwrap_or_default()).as_bytes());
        BTreeSet::from_iter(texts).iter().for_each(|text| _ = hasher.update(text));
        Self { partition, total: whole.len(), run: hasher.finalize().to_hex()[..16].to_owned() }
    }
}

impl Conclusion {
    pub fn of(results: &[(&Obligation, Outcome)], cargo: &CargoArguments) -> Result<Self> {
        let as_json =
            results.iter().map(|(obligation, outcome)| json::checked(obligation, outcome));
        let (summaries, as_json) = (Summary::all(results, cargo), as_json.collect::<Result<_>>()?);
        Ok(Self { summaries, as_json, differences: None, shard: None })
    }

    pub fn json(&self) -> Result<String> {
        let mut more = serde_json::Map::new();
        if let Some(shard) = &self.shard {
            more.insert("partition".to_owned(), serde_json::to_value(shard)?);
        }
        if let Some(differences) = &self.differences {
            more.insert("differences".to_owned(), serde_json::to_value(differences)?);
        }
        json::document_with(self.as_json.iter(), more)
    }

    /// Gives the exit status.
    pub fn print(&self, human: &Human, format: VerdictFormat) -> Result<Exit> {
        let (summaries, differences) =
            (&self.summaries, self.differences.as_deref().unwrap_or_default());
        match format {
            VerdictFormat::Human => console::print(&human.conclusion(summaries)),
            VerdictFormat::Json => console::print_data(&self.json()?),
            VerdictFormat::Junit => console::print_data(&junit::document(summaries, differences)?),
            VerdictFormat::Sarif => {
                console::print_data(&sarif::document(human.root, summaries, differences)?)
            }
        }
        // A log should say why a job failed, whatever went into a file.
        match human.differences(differences) {
            Some(text) if format == VerdictFormat::Human => console::print(&text),
            Some(text) => console::print_aside(&text),
            None => {}
        }
        Ok(exit(summaries, differences))
    }
}

pub fn exit(summaries: &[Summary], differences: &[Difference]) -> Exit {
    let of_locks = differences.iter().any(|each| each.weakens).then_some(Exit::Failure);
    summaries.iter().map(|summary| summary.exit).chain(of_locks).max().unwrap_or(Exit::Success)
}
