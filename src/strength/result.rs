//! What became of the mutants. The JSON is these types as they stand.

use refute_harnessgen::mutate::Mutation;
use refute_witnesses::Place;
use serde::Serialize;

use super::judges::Judge;
use crate::check::Verdict;
use crate::project::Project;

/// Why a mutant is undecided that nothing was asked about.
pub const NO_JUDGE: &str = "no obligation that holds on the real code reaches it";

#[derive(Default, Serialize)]
pub struct Strength {
    /// Those that reach a mutant.
    pub obligations: Vec<Standing>,
    /// In the order of the source.
    pub mutants: Vec<Mutant>,
}

/// How an obligation fares on the real code.
#[derive(Serialize)]
pub struct Standing {
    pub id: String,
    pub name: String,
    pub verdict: Verdict,
    pub reason: Option<String>,
}

#[derive(Serialize)]
pub struct Mutant {
    pub location: Place,
    pub function: String,
    pub original: String,
    pub replacement: String,
    #[serde(flatten)]
    pub fate: Fate,
    #[serde(skip)]
    pub source_line: String,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Fate {
    /// By the obligation with this id.
    Killed {
        killed_by: String,
    },
    /// `unreached`: no input gets to its line.
    Survived {
        bounded: bool,
        unreached: bool,
    },
    Undecided {
        reason: String,
    },
}

impl Strength {
    pub(super) fn new(judges: &[Judge], mutants: Vec<Mutant>) -> Self {
        let standing = |Judge { obligation, outcome, .. }: &Judge| Standing {
            id: obligation.id.clone(),
            name: obligation.name.clone(),
            verdict: outcome.verdict,
            reason: outcome.reason.as_deref().map(without_columns),
        };
        Self { obligations: judges.iter().map(standing).collect(), mutants }
    }
}

impl Mutant {
    pub(super) fn new(project: &Project, mutation: &Mutation, fate: Fate) -> Self {
        let Mutation { file, line, column, function, original, replacement, source_line, .. } =
            mutation.clone();
        let location = Place { file: project.own_file(&file).unwrap_or(file), line, column };
        Self { location, function, original, replacement, fate, source_line }
    }
}

/// The columns of the places in a reason are those of the patched source.
pub fn without_columns(reason: &str) -> String {
    let plain = |word: &str| {
        let (place, rest) =
            word.split_at(word.trim_end_matches(|c: char| !c.is_ascii_digit()).len());
        match Place::try_from(place.to_owned()) {
            Ok(place) => format!("{}:{}{rest}", place.file.display(), place.line),
            Err(_) => word.to_owned(),
        }
    };
    reason.split_inclusive(' ').map(plain).collect()
}
