//! Looks for a new proof of one obligation, and saves it once it has been rechecked.

use std::path::Path;
use std::time::Instant;

use refute_engine::Report;
use refute_prover::{Advisor, Library, Means, Proof};
use refute_specs::program::Function;

use super::standing::{Standing, Turn, can_use_contracts, is_general};
use super::status::Obstacle;
use super::{Proofs, Seeker, files};
use crate::check::Decider;
use crate::console;
use crate::output::from_here;

/// An obligation whose contract can stand in for calls.
type Callee = (usize, Function);

fn halfway(turn: Turn) -> Turn {
    Turn {
        deadline: turn.deadline - turn.deadline.saturating_duration_since(Instant::now()) / 2,
        ..turn
    }
}

impl Proofs<'_> {
    /// Contracts that have proofs are used from the start. The others are proved only if their functions'
    /// own code does not do. `turned_down` gets the model's failures.
    pub(super) fn seek(
        &self,
        decider: &mut Decider,
        turn: Turn,
        seeker: &Seeker,
        turned_down: &mut Vec<String>,
    ) -> Result<Standing, Obstacle> {
        let (whole, waiting) =
            (self.describe(decider, turn, Vec::new())?, [turn.waiting, &[turn.index]].concat());
        let is_callee = |index: &usize| {
            let each = &self.all[*index];
            let may_be = |callee: &Function| {
                each.contract_function()
                    .is_some_and(|name| callee.instance.ends_with(&format!("::{name}")))
            };
            can_use_contracts(&self.all[turn.index])
                && !waiting.contains(index)
                && is_general(each)
                && each.refusal().is_none()
                && whole.callees.iter().any(may_be)
        };
        let (mut known, mut unproved) = (Vec::<Callee>::new(), Vec::new());
        for index in (0..self.all.len()).filter(is_callee) {
            match self.standing(decider, Turn { index, waiting: &waiting, ..turn }) {
                Some(Ok(standing)) => {
                    known.extend(standing.replaceable.map(|function| (index, function)))
                }
                _ => unproved.push(index),
            }
        }
        if !known.is_empty()
            && let Ok(standing) =
                self.seek_with(decider, halfway(turn), &known, None, seeker, turned_down)
        {
            return Ok(standing);
        }
        let obstacle = match self.seek_with(
            decider,
            if unproved.is_empty() { turn } else { halfway(turn) },
            &[],
            Some(whole),
            seeker,
            turned_down,
        ) {
            Ok(standing) => return Ok(standing),
            Err(obstacle) => obstacle,
        };
        let count = known.len();
        for index in unproved {
            let standing = self.seek(
                decider,
                Turn { index, waiting: &waiting, ..halfway(turn) },
                seeker,
                turned_down,
            );
            known.extend(standing.ok().and_then(|standing| Some((index, standing.replaceable?))));
        }
        if known.len() == count {
            Err(obstacle)
        } else {
            self.seek_with(decider, turn, &known, None, seeker, turned_down)
        }
    }

    fn seek_with(
        &self,
        decider: &mut Decider,
        turn: Turn,
        callees: &[Callee],
        report: Option<Report>,
        seeker: &Seeker,
        turned_down: &mut Vec<String>,
    ) -> Result<Standing, Obstacle> {
        let obligation = &self.all[turn.index];
        let report = report.map_or_else(
            || {
                self.describe(
                    decider,
                    turn,
                    callees.iter().map(|(_, function)| function.clone()).collect(),
                )
            },
            Ok,
        )?;
        let program = report.program.as_ref().ok_or_else(|| self.gaps(turn.index, &report))?;
        let (ask, embed) = (
            |system: &str, user: &str, deadline| seeker.ask(system, user, deadline),
            |texts: &[String], deadline| seeker.embed(texts, deadline),
        );
        let library = Library::new(files::all_in(&obligation.package.proofs), Some(&embed));
        let (advisor, checker) = (Advisor::new(&ask), self.checker(obligation)?);
        let means = Means {
            checker: &checker,
            library: &library,
            advisor: seeker.has_model().then_some(&advisor),
            limits: seeker.limits,
        };
        let found = refute_prover::prove(
            program,
            files::load(obligation).and_then(Result::ok).as_ref(),
            means,
            turn.deadline,
        );
        turned_down.extend(advisor.take_rejections());
        let found = found.map_err(|refute_prover::Obstacle { site, what, state }| {
            let location = self
                .project
                .own_file(Path::new(&site.file))
                .filter(|_| site.line > 0)
                .map(|file| format!("{}:{}", file.display(), site.line));
            Obstacle { message: what, location, state }
        })?;

        let used = callees.iter().filter(|(_, function)| report.callees.contains(function));
        let text = Proof {
            obligation: obligation.id.clone(),
            contracts: used.map(|(index, _)| self.all[*index].id.clone()).collect(),
            ..found
        }
        .to_string();
        // What counts is the text, checked as `check` will check it.
        let turn =
            Turn { deadline: Instant::now() + obligation.package.settings.timeout(), ..turn };
        let faulty =
            |why: String| format!("a proof was found, but it fails its own recheck: {why}");
        let proof = Proof::parse(&text).map_err(|why| faulty(why.to_string()))?;
        let standing = self.recheck(decider, turn, &proof).map_err(faulty)?;
        if let Err(error) = files::save(obligation, &proof) {
            console::warning(&format!(
                "cannot save the proof in {}: {error}. This is the whole file:\n{proof}",
                from_here(&files::path(obligation))
            ));
        }
        Ok(standing)
    }
}
