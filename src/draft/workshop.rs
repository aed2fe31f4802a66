//! Builds in which the function has a contract, and so a harness.

use anyhow::{Context, Result, bail};
use refute_engine::Solvers;
use refute_harnessgen::draft::{Function, Reading, Role, Trial};
use refute_harnessgen::{Patch, Subject};

use crate::build::Build;
use crate::check::Pool;
use crate::cli::{CargoArguments, DisplayArguments};
use crate::obligation::Obligation;
use crate::project::Project;

pub struct Workshop<'a> {
    pub project: Project,
    pub solvers: Solvers,
    pub cargo: &'a CargoArguments,
    pub display: DisplayArguments,
    pub function: &'a Function,
}

impl Workshop<'_> {
    /// `work` gets the obligation of the contract that `declaration` gives the function.
    pub fn build<R>(
        &mut self,
        declaration: Patch,
        patches: &[Patch],
        work: impl FnOnce(Pool, &Obligation) -> Result<R>,
    ) -> Result<R> {
        self.project.declarations = vec![declaration];
        let Self { project, solvers, cargo, function, .. } = &*self;
        let build = Build::patched(project, cargo, self.display.quietly(), patches)?;
        let is_it = |obligation: &Obligation| {
            obligation.recipe.is_some_and(|recipe| {
                matches!(recipe.subject, Subject::Contract { .. })
                    && recipe.line == function.line
                    && function.name.rsplit("::").next() == obligation.contract_function()
                    && project.own_file(&recipe.file) == project.own_file(&function.file)
            })
        };
        let found = Obligation::all(project, &build)?.into_iter().find(is_it);
        let cannot = || format!("cannot draft a contract for `{}`", function.name);
        let obligation = found
            .context("it is not in this build; a `cfg` may need --features or --tests")
            .with_context(cannot)?;
        self.refuse_to_run(&obligation).with_context(cannot)?;
        // The id names the fuzzer's corpus, and that of a real contract should stay as it is.
        let obligation = Obligation { id: format!("{} drafted", obligation.id), ..obligation };
        work(Pool { project, solvers, jobs: cargo.jobs() }, &obligation)
    }

    fn refuse_to_run(&self, obligation: &Obligation) -> Result<()> {
        let Function { is_unsafe, documentation, .. } = self.function;
        let is_demand =
            |(_, it): &(_, Reading)| matches!(it, Reading::Demand(it) if it.role == Role::Requires);
        if let Some(why) = obligation.refusal() {
            bail!("{why}");
        } else if let Some(effect) = &obligation.effect {
            bail!("{effect}; `--allow-effects` would run it on made-up input");
        } else if *is_unsafe
            && !self.function.has_precondition()
            && !documentation.readings.iter().any(is_demand)
        {
            bail!(
                "it is `unsafe`, and neither a `requires` nor a comment that can be read says what it needs"
            );
        }
        Ok(())
    }
}

pub fn variant<'a>(
    obligation: &Obligation<'a>,
    trials: impl IntoIterator<Item = Trial>,
) -> Obligation<'a> {
    obligation.with(trials.into_iter().map(Trial::switch))
}
