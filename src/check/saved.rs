//! The witnesses that earlier runs saved: they are tried first, and never duplicated.

use std::path::{Path, PathBuf};

use refute_engine::Request;
use refute_witnesses::{Ending, Kind, Witness};

use super::confirm::{Confirmer, NAMING_TIME, hang_time};
use super::decide::request;
use super::outcome::{Decided, Outcome};
use crate::commands::saved::saved_files;
use crate::console;
use crate::obligation::Obligation;
use crate::output::{escape::printable_json, from_here};
use crate::project::Project;
use crate::worker::Worker;

#[derive(Default)]
pub struct SavedWitnesses(Vec<(PathBuf, Witness)>);

/// Changed code may reach its effects on an old input. And that one input does not panic says
/// nothing of the others.
fn can_be_tried(obligation: &Obligation, witness: &Witness) -> bool {
    obligation.effect.is_none() && witness.kind != Kind::MissingPanic
}

/// For witnesses that are in no file.
impl FromIterator<Witness> for SavedWitnesses {
    fn from_iter<T: IntoIterator<Item = Witness>>(witnesses: T) -> Self {
        Self(witnesses.into_iter().map(|witness| (PathBuf::new(), witness)).collect())
    }
}

impl SavedWitnesses {
    /// A file that cannot be read is warned of. The search may well find its failure again.
    pub fn load(project: &Project) -> Self {
        let warn = |error: &anyhow::Error| console::warning(&format!("{error:#}; it is not tried"));
        let load = |path: PathBuf| {
            let witness = Witness::load(&path).map_err(Into::into).inspect_err(warn).ok()?;
            Some((path, witness))
        };
        let files = saved_files(project).inspect_err(warn).unwrap_or_default();
        Self(files.into_iter().filter_map(load).collect())
    }

    /// How many belong to none of these obligations.
    pub fn count_unclaimed(&self, all: &[Obligation]) -> usize {
        let is_claimed = |witness: &Witness| all.iter().any(|each| each.id == witness.obligation);
        self.0.iter().filter(|(_, witness)| !is_claimed(witness)).count()
    }

    pub fn of(&self, obligation: &Obligation) -> impl Iterator<Item = &(PathBuf, Witness)> {
        self.0.iter().filter(|(_, witness)| witness.obligation == obligation.id)
    }

    /// Hands those that still fail to the confirmer. False if a fault kept one from being run.
    pub fn try_again(&self, confirmer: &mut Confirmer, worker: &mut Worker) -> bool {
        let (obligation, mut could_run) = (confirmer.obligation, true);
        for (_, witness) in self.of(obligation).filter(|(_, each)| can_be_tried(obligation, each)) {
            if confirmer.ledger.is_settled() {
                break;
            }
            let (draws, is_undefined) = (&witness.draws, witness.kind == Kind::UndefinedBehavior);
            let time = if is_undefined { NAMING_TIME } else { hang_time(obligation) };
            let Ok(replay) = confirmer.replayer.run(obligation, draws, time) else {
                could_run = false;
                continue;
            };
            if replay.staleness(witness, obligation).is_some()
                || matches!(replay.run.ending, Ending::Mismatch { .. })
            {
                continue;
            }
            if is_undefined || witness.kind == Kind::Contract && replay.run.stray_write.is_some() {
                let request = Request { draws: Some(draws.clone()), ..request(obligation) };
                confirmer.source = Decided::Replay;
                // If the engine breaks down on it, the search that follows says so.
                let _ = worker.check(&obligation.target.sources, &request, confirmer);
                confirmer.source = Decided::Symbolic;
            } else if replay.run.ending != Ending::TimedOut || witness.kind == Kind::Hang {
                confirmer.adopt(replay, draws, Decided::Replay);
            }
        }
        could_run
    }

    /// Like [`Self::save`], but changes no saved witness and puts new ones in this folder.
    pub fn save_aside(&self, folder: &Path, obligation: &Obligation, outcome: &mut Outcome) {
        for finding in &mut outcome.findings {
            let new = &finding.witness;
            let known = self.of(obligation).find(|(_, old)| old.file_name() == new.file_name());
            finding.path = known
                .map(|(path, _)| path.clone())
                .or_else(|| save_as(folder.join(new.file_name()), new));
        }
    }

    /// Saves each finding, in the file that already holds it if there is one.
    pub fn save(&self, obligation: &Obligation, outcome: &mut Outcome) {
        let folder = obligation.package.witness_folder();
        let mut files: Vec<_> = self.of(obligation).collect();
        for finding in &mut outcome.findings {
            let new = &finding.witness;
            let has_input = |old: &Witness| (&old.inputs, &old.draws) == (&new.inputs, &new.draws);
            let has_place =
                |old: &Witness| !can_be_tried(obligation, old) && old.location == new.location;
            let find = |fits: &dyn Fn(&Witness) -> bool| {
                files.iter().position(|(_, old)| old.kind == new.kind && fits(old))
            };
            let path = match find(&has_input).or_else(|| find(&has_place)) {
                Some(index) => files.remove(index).0.clone(),
                None => folder.join(new.file_name()),
            };
            finding.path = save_as(path, new);
        }
    }
}

/// None, after a warning, if it cannot be saved.
fn save_as(path: PathBuf, witness: &Witness) -> Option<PathBuf> {
    let Err(error) = witness.save(&path) else { return Some(path) };
    // The diagnostic abridges long inputs, and has no draws.
    console::warning(&format!(
        "cannot save a witness in {}: {error}. This is the whole file:\n{}",
        from_here(&path),
        printable_json(witness.text().trim_end())
    ));
    None
}
