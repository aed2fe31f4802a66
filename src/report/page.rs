//! All that the page shows, as plain data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::check::LineCoverage;
use crate::exit::Exit;
use crate::lock::Difference;
use crate::output::{conclusion, summary::Summary};
use crate::trace::Trace;

pub struct Page {
    /// The package's name, or the workspace's.
    pub title: String,
    pub results: Vec<Summary>,
    /// From the lock files, under `--ci`.
    pub differences: Vec<Difference>,
    /// For each result, the trace of each of its failures, or why it has none.
    pub traces: Vec<Vec<Result<Trace, String>>>,
    /// Or why there is none.
    pub coverage: Result<LineCoverage, String>,
    /// The workspace's files that the rest refers to, as they were when it was checked.
    pub sources: BTreeMap<PathBuf, String>,
}

impl Page {
    pub fn exit(&self) -> Exit {
        conclusion::exit(&self.results, &self.differences)
    }
}
