//! `cargo refute regress`

mod case;
mod compiler;
mod features;
mod files;
mod report;
mod support;
mod trial;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use refute_witnesses::Witness;

use crate::build::{Build, Target};
use crate::cli::{CargoArguments, DisplayArguments};
use crate::commands::saved::Saved;
use crate::console;
use crate::exit::Exit;
use crate::layout::{Layout, Manifests};
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::settings::{Options, Seconds};
use case::{Case, Finding};
use compiler::Compiler;
use files::Changes;
use report::{Entry, Outcome};

#[derive(Args)]
pub struct Arguments {
    /// A witness file, or the name of an obligation [default: every saved witness]
    #[arg(value_name = "WITNESS")]
    witnesses: Vec<PathBuf>,
    /// The time limit for running each witness [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    console::configure(arguments.display);
    ensure!(
        !arguments.cargo.manifest_path.as_deref().is_some_and(crate::single_file::is_source),
        "`cargo test` cannot run a single file: put it in a package that depends on `vstd`"
    );
    let options = Options::with_timeout(arguments.timeout);
    let Saved { project, cargo, witnesses } =
        Saved::find(&arguments.witnesses, &arguments.cargo, &options)?;
    let build = Build::run(&project, &cargo, arguments.display)?;
    let all = Obligation::all(&project, &build)?;
    let manifests = Manifests::read(&cargo)?;

    let mut run = Run {
        project: &project,
        cargo: &cargo,
        are_named: !arguments.witnesses.is_empty(),
        replayer: Replayer::new(&project),
        changes: Changes::default(),
        entries: Vec::new(),
    };
    let mut findings = Vec::new();
    for (path, witness) in &witnesses {
        match all.iter().find(|obligation| obligation.id == witness.obligation) {
            Some(obligation) => findings.push(Finding { path, witness, obligation }),
            None => {
                let reason = "its harness is gone, or needs --tests or a feature".to_owned();
                run.report(path, witness, Outcome::Stale(reason));
            }
        }
    }
    for target in &build.targets {
        let is_own = |finding: &&Finding| std::ptr::eq(finding.obligation.target, target);
        let own = Vec::from_iter(findings.iter().filter(is_own).copied());
        if !own.is_empty() {
            run.cover(target, Layout::of(&project, target, &manifests)?, &own)?;
        }
    }
    let Run { changes, mut entries, .. } = run;
    let declared = changes.apply()?;
    entries.sort_by(|a, b| (&a.witness.obligation, a.path).cmp(&(&b.witness.obligation, b.path)));
    report::print(&entries, &declared, arguments.display)?;
    Ok(entries.iter().map(|entry| entry.outcome.exit()).max().unwrap_or(Exit::Success))
}

struct Run<'a> {
    project: &'a Project,
    cargo: &'a CargoArguments,
    /// The user has named the witnesses, so even an accepted finding gets its test.
    are_named: bool,
    replayer: Replayer<'a>,
    changes: Changes,
    entries: Vec<Entry<'a>>,
}

impl<'a> Run<'a> {
    fn report(&mut self, path: &'a std::path::Path, witness: &'a Witness, outcome: Outcome) {
        self.entries.push(Entry { path, witness, outcome });
    }

    /// Plans a test for each finding of one crate.
    fn cover(
        &mut self,
        target: &Target,
        mut layout: Layout,
        findings: &[Finding<'a>],
    ) -> Result<()> {
        let mut cases: Vec<Case> = Vec::new();
        for finding in findings {
            let known = layout.file_with(&finding.marker());
            let is_repeated = cases.iter().any(|case| case.finding.marker() == finding.marker());
            let outcome = match (known, finding.allowance().filter(|_| !self.are_named)) {
                (Some(file), _) => Outcome::Present(file),
                _ if is_repeated => {
                    Outcome::Skipped("another witness has the same input".to_owned())
                }
                (None, Some(reason)) => Outcome::Skipped(format!("it is allowed: {reason}")),
                (None, None) => match finding.replay(&mut self.replayer) {
                    Ok(replay) => {
                        cases.push(Case::new(*finding, &replay, self.project, &mut layout));
                        continue;
                    }
                    Err(outcome) => outcome,
                },
            };
            self.report(finding.path, finding.witness, outcome);
        }
        if cases.iter().any(|case| !case.candidates.is_empty()) {
            console::status("Trying", &format!("new tests of {}", layout.crate_name));
        }
        let mut compiler = Compiler::new(target, &layout, self.project.scratch());
        trial::choose(&mut compiler, &mut cases)?;
        features::gate(&mut compiler, &layout.features, &mut cases)?;
        for case in cases {
            let Finding { path, witness, .. } = case.finding;
            let outcome = case.into_test(&layout, self.cargo, &mut self.changes)?;
            self.report(path, witness, outcome);
        }
        Ok(())
    }
}
