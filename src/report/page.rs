//! All that the page shows, as plain data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::check::LineCoverage;
use crate::output::summary::Summary;
use crate::trace::Trace;

pub struct Page {
    /// The package's name, or the workspace's.
    pub title: String,
    pub results: Vec<Summary>,
    /// For each result, the trace of each of its failures, or why it has none.
    pub traces: Vec<Vec<Result<Trace, String>>>,
    /// Or why there is none.
    pub coverage: Result<LineCoverage, String>,
    /// The workspace's files that the rest refers to, as they were when it was checked.
    pub sources: BTreeMap<PathBuf, String>,
}
