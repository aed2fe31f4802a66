//! Decides an obligation by a proof where there is one, and by a search where there is not.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use refute_engine::{Premise, Solvers};
use refute_witnesses::Kind;

use super::standing::{Standing, Turn};
use super::{ProofStatus, Seeker, files};
use crate::check::{Decider, Outcome, Verdict};
use crate::obligation::Obligation;
use crate::output::from_here;
use crate::project::{Package, Project};
use crate::settings::Engine;

/// Most false obligations are refuted by then, and most easy ones proved.
const FIRST_LOOK: Duration = Duration::from_secs(3);

pub struct Proofs<'a> {
    pub(super) project: &'a Project,
    pub(super) all: &'a [Obligation<'a>],
    pub(super) solvers: &'a Solvers,
    /// Each obligation that may have a proof, with little time.
    hurried: Vec<Option<Obligation<'a>>>,
    seeker: Option<&'a Seeker>,
    standings: Mutex<HashMap<usize, Standing>>,
}

impl<'a> Proofs<'a> {
    /// None for each obligation with which proofs have nothing to do.
    pub fn hurried_packages(all: &[Obligation], is_seeking: bool) -> Vec<Option<Package>> {
        let hurried = |obligation: &Obligation| {
            let settings = &obligation.package.settings;
            let may_have_proof = (is_seeking || files::path(obligation).exists())
                && Outcome::without_running(obligation).is_none();
            (may_have_proof && settings.engine() != Engine::Fuzz)
                .then(|| obligation.package.with(settings.hurried(FIRST_LOOK, settings.engine())))
        };
        all.iter().map(hurried).collect()
    }

    pub fn new(
        project: &'a Project,
        all: &'a [Obligation<'a>],
        packages: &'a [Option<Package>],
        solvers: &'a Solvers,
        seeker: Option<&'a Seeker>,
    ) -> Self {
        let hurried = all.iter().zip(packages).map(|(obligation, package)| {
            Some(Obligation { package: package.as_ref()?, ..obligation.clone() })
        });
        Self {
            project,
            all,
            solvers,
            hurried: hurried.collect(),
            seeker,
            standings: Mutex::default(),
        }
    }

    pub(super) fn recall(&self, index: usize) -> Option<Standing> {
        self.standings.lock().ok()?.get(&index).cloned()
    }

    pub(super) fn remember(&self, index: usize, standing: Standing) {
        if let Ok(mut standings) = self.standings.lock() {
            standings.insert(index, standing);
        }
    }

    /// A new proof is sought only for an obligation that the user has chosen.
    pub fn decide<'b>(
        &'b self,
        decider: &mut Decider<'b, '_>,
        index: usize,
        is_chosen: bool,
        on_deepening: &dyn Fn(u32),
    ) -> Outcome {
        let (obligation, start) = (&self.all[index], Instant::now());
        let Some(hurried) = &self.hurried[index] else {
            return decider.decide(obligation, on_deepening);
        };
        let (settings, mut status) = (&obligation.package.settings, ProofStatus::default());
        let turn = || Turn { index, waiting: &[], deadline: Instant::now() + settings.timeout() };
        let mut standing = self
            .standing(decider, turn())
            .and_then(|standing| standing.map_err(|why| status.rejected = Some(why)).ok());

        // A proof may leave a hang or a stack overflow to be found.
        let seeker = self.seeker.filter(|_| is_chosen);
        let wants_look = standing.as_ref().map_or(seeker.is_some(), |standing| {
            !standing.terminates || standing.premises.contains(&Premise::StackSuffices)
        });
        let mut searched = wants_look.then(|| decider.decide(hurried, on_deepening));
        // So short a time cannot tell a hang from a slow run, nor find every failure.
        if searched.as_ref().is_some_and(|look| {
            look.findings
                .iter()
                .any(|each| each.witness.kind == Kind::Hang || settings.keep_going())
        }) {
            searched = Some(decider.decide(obligation, on_deepening));
        }
        let is_open = searched
            .as_ref()
            .is_none_or(|look| matches!(look.verdict, Verdict::Bounded | Verdict::Unknown));
        if let Some(seeker) = seeker.filter(|_| is_open && standing.is_none()) {
            let found = self.seek(decider, turn(), seeker, &mut status.turned_down);
            standing = found.map_err(|obstacle| status.obstacle = Some(obstacle)).ok();
        }
        let mut outcome = match (standing.filter(|_| is_open), searched) {
            (Some(Standing { premises, terminates, contracts, .. }), _) => {
                status =
                    ProofStatus { holds: true, terminates, contracts, rejected: None, ..status };
                decider.vouch(obligation, &premises)
            }
            (None, Some(look)) if look.verdict != Verdict::Unknown => look,
            (None, _) => decider.decide(obligation, on_deepening),
        };
        status.obstacle.take_if(|_| matches!(outcome.verdict, Verdict::Proved | Verdict::Refuted));
        status.path =
            Some(files::path(obligation)).filter(|path| path.exists()).map(|path| from_here(&path));
        let has_news = status.holds || status.rejected.is_some() || status.obstacle.is_some();
        (outcome.proof, outcome.time) = (has_news.then_some(status), start.elapsed());
        outcome
    }
}
