//! `audit --strength`: which changes to the code under test every obligation still accepts.

mod judges;
mod memory;
mod parts;
mod result;
mod rounds;
mod targets;
mod text;
mod trial;

use anyhow::Result;
use refute_engine::CoverStatus;
use refute_harnessgen::Patch;
use refute_harnessgen::mutate::Mutation;

pub use parts::{Tally, of_parts};
pub use result::{Fate, Mutant, Strength, without_columns};
pub use targets::mutations_of_function;

use crate::build::Build;
use crate::check::{Pool, line_coverage};
use crate::cli::{CargoArguments, DisplayArguments, Filters};
use crate::console;
use crate::obligation::{self, Obligation};
use crate::project::Project;
use judges::Judge;

/// It makes its own builds, so no other may be held.
pub fn measure(
    pool: Pool,
    filters: &Filters,
    cargo: &CargoArguments,
    display: DisplayArguments,
) -> Result<Strength> {
    let plan = {
        let build = Build::run(pool.project, cargo, display)?;
        let all = Obligation::all(pool.project, &build)?;
        Plan::new(pool.project, &all, &obligation::select(&all, filters)?)?
    };
    plan.carry_out(pool, cargo, display)
}

/// What to mutate and who is to judge it. It outlives the build that it was made from.
pub struct Plan {
    /// The ids of the obligations.
    judges: Vec<String>,
    /// In the order of the source. A mutant's number is its place here.
    mutations: Vec<Mutation>,
}

impl Plan {
    /// `chosen` are indices into `all`.
    pub fn new(project: &Project, all: &[Obligation], chosen: &[usize]) -> Result<Self> {
        let judges = judges::with_provers(all, chosen);
        let mutations = targets::mutations(project, &judges)?;
        Ok(Self { judges: judges.iter().map(|judge| judge.id.clone()).collect(), mutations })
    }

    /// No build may be held.
    pub fn carry_out(
        &self,
        pool: Pool,
        cargo: &CargoArguments,
        display: DisplayArguments,
    ) -> Result<Strength> {
        if self.mutations.is_empty() {
            return Ok(Strength::default());
        }
        let build = self.build(pool.project, cargo, display)?;
        let mut obligations = Obligation::all(pool.project, &build)?;
        obligations.retain(|obligation| self.judges.contains(&obligation.id));
        let judges = judges::appoint(pool, &obligations)?;
        // The others did not compile, or are behind a `cfg` that is off.
        let is_real = |number: &u32| judges.iter().any(|judge| judge.reaches.contains(number));
        let numbers: Vec<u32> = (0..self.mutations.len() as u32).filter(is_real).collect();

        let fates = trial::hold(pool, &judges, &numbers);
        let mut mutants: Vec<_> = (numbers.iter().zip(fates))
            .map(|(&number, fate)| {
                Mutant::new(pool.project, &self.mutations[number as usize], fate)
            })
            .collect();
        self.mark_unreached(pool, &judges, &numbers, &mut mutants)?;
        Ok(Strength::new(&judges, mutants))
    }

    fn build<'a>(
        &self,
        project: &'a Project,
        cargo: &CargoArguments,
        display: DisplayArguments,
    ) -> Result<Build<'a>> {
        console::status("Mutating", &format!("with {} changes to try", self.mutations.len()));
        let numbered = (0..).zip(&self.mutations);
        let patches: Vec<Patch> = numbered.map(|(number, each)| each.patch(number)).collect();
        Build::patched(project, cargo, display, &patches)
    }

    /// A survivor that no input gets to calls for other inputs, not for a stronger assertion.
    fn mark_unreached(
        &self,
        pool: Pool,
        judges: &[Judge],
        numbers: &[u32],
        mutants: &mut [Mutant],
    ) -> Result<()> {
        let mut survivors: Vec<_> = numbers.iter().zip(mutants).collect();
        survivors.retain(|(_, mutant)| matches!(mutant.fate, Fate::Survived { .. }));
        let accepting = judges.iter().filter(|judge| {
            judge.holds() && survivors.iter().any(|(number, _)| judge.reaches.contains(number))
        });
        let coverage =
            line_coverage(pool, &Vec::from_iter(accepting.map(|judge| judge.obligation)))?;
        for (&number, mutant) in survivors {
            let line = self.mutations[number as usize].switch_line;
            let status = coverage.get(&mutant.location.file).and_then(|lines| lines.get(&line));
            if let Fate::Survived { unreached, .. } = &mut mutant.fate {
                *unreached = status == Some(&CoverStatus::Unmet);
            }
        }
        Ok(())
    }
}
