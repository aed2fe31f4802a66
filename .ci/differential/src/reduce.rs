//! Makes a faulty program smaller, and saves it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::batch::{self, Comparison};
use crate::program::Program;
use crate::tool::Tool;

/// How many simpler programs share a compilation.
const CANDIDATES: usize = 12;

/// Each candidate is run natively and gets harnesses of its own, so the result is a fault in its own right.
pub fn reduce(tool: &Tool, mut faulty: Comparison, limit: Duration) -> Result<Comparison> {
    let start = Instant::now();
    let length = |program: &Program| program.source.to_string().len();
    'smaller: loop {
        let sources = faulty.program.source.simplifications().into_iter();
        let mut candidates =
            Vec::from_iter(sources.map(|source| Program { source, ..faulty.program.clone() }));
        candidates.retain(|candidate| length(candidate) < length(&faulty.program));
        candidates.sort_by_cached_key(length);
        for programs in candidates.chunks(CANDIDATES).take_while(|_| start.elapsed() < limit) {
            let comparisons = batch::compare(tool, programs, &[faulty.strategy])?;
            if let Some(smaller) = comparisons.into_iter().find(|c| c.fault() == faulty.fault()) {
                faulty = smaller;
                continue 'smaller;
            }
        }
        return Ok(faulty);
    }
}

/// What is wrong, in one line.
pub fn describe(Comparison { program, strategy, truth, answer, .. }: &Comparison) -> String {
    let failures = answer.witnesses.iter().map(|witness| {
        format!("{}: {}", witness.kind, witness.message.as_deref().unwrap_or_default())
    });
    let details = Vec::from_iter(answer.reason.clone().into_iter().chain(failures)).join("; ");
    format!(
        "seed {}, strategy {}: the truth is {truth:?}, and the verdict is {:?}. {}",
        program.seed,
        strategy.name(),
        answer.verdict,
        details.replace('\n', " ")
    )
}

/// Writes a file that can be the whole of a library crate.
pub fn save(faulty: &Comparison, folder: &Path) -> Result<PathBuf> {
    let Comparison { program, harness, strategy, .. } = faulty;
    let path = folder.join(format!("{}-{}.rs", program.theme.name(), program.seed));
    let text = format!(
        "// {}\n// REFUTE_STRATEGY={} cargo refute --engine symbolic\n\n{}\n{}",
        describe(faulty),
        strategy.setting(),
        program.source,
        harness.source(program, "check")
    );
    fs::create_dir_all(folder)?;
    fs::write(&path, text)?;
    // The file is of use unformatted too.
    let _ = Command::new("rustfmt").arg("--edition=2024").arg(&path).output();
    Ok(path)
}
