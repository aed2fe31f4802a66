//! `report --merge`: the results of shards as those of one run, or an error if they are not that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::gather::title;
use super::page::Page;
use crate::cli::{CheckArguments, VerdictFormat};
use crate::console;
use crate::lock::Difference;
use crate::obligation::Partition;
use crate::output::conclusion::{Conclusion, Shard};
use crate::output::human::Human;
use crate::output::json::FORMAT;
use crate::output::reported::Reported;
use crate::output::summary::Summary;
use crate::project::Project;

const NOT_IN_SHARDS: &str = "shards do not record this; `report` without --merge does";
const MOST_NAMED: usize = 8;

#[derive(Deserialize)]
struct Document {
    results: Vec<Value>,
    partition: Option<Shard>,
    differences: Option<Vec<Difference>>,
}

/// Prints as `check` does. The workspace, if there is one, only supplies lines of source.
pub fn page(files: &[PathBuf], arguments: &CheckArguments) -> Result<(Page, PathBuf)> {
    let (format, display) = (arguments.display.format, arguments.display.general());
    console::configure(display);
    let conclusion = merge(files)?;
    ensure!(!arguments.ci || conclusion.differences.is_some(), "the shards were not run with --ci");
    let (title, root, work) = match Project::find(&arguments.cargo, &arguments.options) {
        Ok(project) => (title(&project), project.root, project.work),
        Err(error) if arguments.cargo.manifest_path.is_some() => return Err(error),
        Err(_) => ("shards".to_owned(), std::env::current_dir()?, "target/refute".into()),
    };
    let results = &conclusion.summaries;
    let human =
        Human::for_names(&root, display, results.iter().map(|it| (&*it.id, &*it.name)).collect());
    let lines = results.iter().filter(|_| format == VerdictFormat::Human);
    lines.filter_map(|result| human.line(result)).for_each(|line| console::print(&line));
    conclusion.print(&human, format)?;

    let failures = results.iter().flat_map(|result| &result.failures);
    let files = BTreeSet::from_iter(failures.filter_map(|it| Some(&it.location.as_ref()?.file)));
    let read =
        |file: &PathBuf| Some((file.clone(), std::fs::read_to_string(root.join(file)).ok()?));
    let page = Page {
        title,
        sources: files.into_iter().filter_map(read).collect(),
        traces: results
            .iter()
            .map(|it| vec![Err(NOT_IN_SHARDS.to_owned()); it.failures.len()])
            .collect(),
        coverage: Err(NOT_IN_SHARDS.to_owned()),
        differences: conclusion.differences.unwrap_or_default(),
        results: conclusion.summaries,
    };
    Ok((page, work))
}

fn read(file: &Path) -> Result<(Shard, Document)> {
    let text = std::fs::read_to_string(file)?;
    ensure!(!text.trim().is_empty(), "it is empty, so its run probably failed");
    let whole: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .context("it is not what `check --format json` prints")?;
    if let Some(format) = whole["format"].as_u64().filter(|&format| format > FORMAT.into()) {
        bail!("it has format {format}, which needs a newer cargo-refute");
    }
    let mut document =
        Document::deserialize(whole).context("it is not what `check --format json` prints")?;
    let shard = document.partition.take().context("its run had no --partition")?;
    Ok((shard, document))
}

fn merge(files: &[PathBuf]) -> Result<Conclusion> {
    let mut shards: BTreeMap<u64, (&Path, Shard, Document)> = BTreeMap::new();
    for file in files {
        let name = file.display();
        let (shard, document) =
            read(file).with_context(|| format!("cannot read the shard {name}"))?;
        let own = shard.partition;
        if let Some((first, Shard { partition, run, .. }, of_first)) = shards.values().next() {
            let first = first.display();
            ensure!(
                (partition.shards, partition.by) == (own.shards, own.by),
                "{name} is shard {own} and {first} is shard {partition}, so they are not of one run"
            );
            ensure!(
                *run == shard.run,
                "{name} and {first} are not of one run: their sources, filters or options differ"
            );
            ensure!(
                of_first.differences.is_some() == document.differences.is_some(),
                "only one of {name} and {first} was run with --ci"
            );
        }
        if let Some((twin, ..)) = shards.insert(own.shard, (file, shard, document)) {
            bail!("{} and {name} are both shard {own}", twin.display());
        }
    }
    let Shard { partition, total, .. } =
        shards.values().next().context("no shard is given")?.1.clone();
    let missing = (1..=partition.shards).filter(|shard| !shards.contains_key(shard));
    let missing = Vec::from_iter(
        missing.take(MOST_NAMED + 1).map(|shard| Partition { shard, ..partition }.to_string()),
    );
    match &missing[..] {
        [] => {}
        [one] => bail!("shard {one} is missing"),
        many if many.len() > MOST_NAMED => {
            bail!("shards {} and more are missing", many[..MOST_NAMED].join(", "))
        }
        many => bail!("shards {} are missing", many.join(", ")),
    }

    let (mut results, mut differences) = (BTreeMap::new(), None::<Vec<Difference>>);
    for (file, _, document) in shards.into_values() {
        for result in document.results {
            let summary = Reported::deserialize(&result).map(Summary::from);
            let mut summary =
                summary.with_context(|| format!("cannot read a result in {}", file.display()))?;
            // A shard may come from a stranger's job, and must not get other files into the report.
            summary.location.take_if(|place| !is_source(&place.file));
            summary
                .failures
                .iter_mut()
                .for_each(|it| _ = it.location.take_if(|place| !is_source(&place.file)));
            results.insert(summary.id.clone(), (summary, result));
        }
        document
            .differences
            .into_iter()
            .for_each(|own| differences.get_or_insert_default().extend(own));
    }
    ensure!(
        results.len() == total,
        "the shards hold {} results, but their run had {total} obligations",
        results.len()
    );
    differences
        .iter_mut()
        .for_each(|all| all.sort_by(|a, b| (&a.lock, &a.id).cmp(&(&b.lock, &b.id))));
    let (summaries, as_json) = results.into_values().unzip();
    Ok(Conclusion { summaries, as_json, differences, shard: None })
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "rs")
        && file.components().all(|part| matches!(part, Component::Normal(_) | Component::ParentDir))
}
