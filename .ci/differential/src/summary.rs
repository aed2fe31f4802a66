//! Counts of verdicts, by strategy and by theme.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::batch::Comparison;
use crate::program::Theme;
use crate::tool::{Strategy, Verdict};

#[derive(Default)]
struct Tally {
    seeds: BTreeSet<u64>,
    /// In the order of `Verdict`.
    verdicts: [usize; 5],
    faults: usize,
    seconds: f64,
}

#[derive(Default)]
pub struct Summary {
    strategies: BTreeMap<Strategy, Tally>,
    themes: BTreeMap<Theme, Tally>,
}

impl Summary {
    pub fn add(&mut self, comparison: &Comparison) {
        for tally in [
            self.strategies.entry(comparison.strategy).or_default(),
            self.themes.entry(comparison.program.theme).or_default(),
        ] {
            tally.seeds.insert(comparison.program.seed);
            tally.verdicts[comparison.answer.verdict as usize] += 1;
            tally.faults += usize::from(comparison.fault().is_some());
            tally.seconds += comparison.answer.seconds;
        }
    }

    pub fn programs(&self) -> usize {
        self.themes.values().map(|tally| tally.seeds.len()).sum()
    }

    pub fn faults(&self) -> usize {
        self.themes.values().map(|tally| tally.faults).sum()
    }

    /// Whether every strategy has both proved and refuted something.
    pub fn is_meaningful(&self) -> bool {
        let gave = |verdict| self.strategies.values().all(|t| t.verdicts[verdict as usize] > 0);
        !self.strategies.is_empty() && gave(Verdict::Proved) && gave(Verdict::Refuted)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let themes = Vec::from_iter(self.themes.iter().map(|(key, tally)| (key.name(), tally)));
        let strategies = self.strategies.iter().map(|(key, tally)| (key.name(), tally)).collect();
        for (title, rows) in [("theme", themes), ("strategy", strategies)] {
            let columns = "programs   proved  refuted  vacuous  bounded  unknown   faults  seconds";
            writeln!(formatter, "\n{title:23}{columns}")?;
            for (name, Tally { seeds, verdicts, faults, seconds }) in rows {
                write!(formatter, "{name:22}{:9}", seeds.len())?;
                verdicts.iter().try_for_each(|count| write!(formatter, "{count:9}"))?;
                writeln!(formatter, "{faults:9}{seconds:9.1}")?;
            }
        }
        Ok(())
    }
}
