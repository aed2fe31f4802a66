//! Imports a fuzzer's crash file.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use refute_engine::{Draw, Scalar};
use refute_harnessgen::{BoleroTest, fuzz_target_harness};
use refute_witnesses::Effort;

use super::copy;
use super::fuzz_harness::{FuzzHarness, Fuzzer};
use super::fuzzer::Decoder;
use super::tally::Tally;
use crate::build::Build;
use crate::check::{Examiner, hang_time, simpler};
use crate::cli::{CargoArguments, DisplayArguments};
use crate::exit::Exit;
use crate::generate::{self, Tool};
use crate::import::{Arguments, File};
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;

/// With their length, they are as many draws as the shrinker can take.
const MOST_BYTES: usize = u16::MAX as usize;
/// Under `cfg(kani)`, bolero gives a test no more than this as a slice.
const MOST_BOLERO_BYTES: usize = 256;

/// As libFuzzer names its artifacts, or in the folders of cargo-fuzz or bolero.
pub fn is_named_as_one(path: &Path) -> bool {
    const KINDS: [&str; 6] = ["crash", "leak", "minimized-from", "oom", "slow-unit", "timeout"];
    let is_hash = |text: &str| text.len() == 40 && text.chars().all(|c| c.is_ascii_hexdigit());
    let parts = path.file_name().and_then(|name| name.to_str()?.rsplit_once('-'));
    let path = std::path::absolute(path).unwrap_or_default();
    let is_fuzzers =
        |kind: &Path| kind.ends_with("fuzz/artifacts") || kind.ends_with("fuzz/corpus");
    parts.is_some_and(|(kind, hash)| KINDS.contains(&kind) && is_hash(hash))
        || path.ancestors().nth(2).is_some_and(is_fuzzers)
        || path.iter().any(|folder| folder == "__fuzz__")
}

pub fn import(arguments: &Arguments, file: &File) -> Result<Exit> {
    let name = arguments.failures.harness.as_deref();
    let (harness, cargo) = FuzzHarness::find(&file.path, name, &arguments.cargo)?;
    let mut project = Project::find(&cargo, &arguments.options)?;
    if let Some(original) = &harness.original {
        let package = project.packages[0].name.clone();
        copy::want(&mut project, &package, original);
        project.hides_generated = true;
    }
    let crash = Crash {
        bytes: &file.bytes,
        harness: &harness,
        project: &project,
        cargo: &cargo,
        display: arguments.display.general(),
    };
    let own_draws = match (&harness.original, &harness.fuzzer) {
        (Some(_), _) => None,
        (None, Fuzzer::LibFuzzer) => Some(crash.as_list()?),
        (None, Fuzzer::Bolero(test)) => Some(crash.transcribed(test)?),
    };
    let build = Build::run(&project, &cargo, crash.display)?;
    let all = Obligation::all(&project, &build)?;
    let obligation = crash.obligation(&all)?;
    obligation.target.replay_binary()?;
    let start = Instant::now();
    let result =
        match own_draws.map_or_else(|| crash.decoded(obligation), |draws| Ok(Some(draws)))? {
            Some(draws) => Examiner::new(&project).examine(obligation, &draws),
            None => Err("its harness makes no input of these bytes".to_owned()),
        };
    let mut tally = Tally::default();
    let result = result.map_err(|doubt| doubt + crash.caveat());
    tally.add(obligation, &file.path.display().to_string(), start, result);
    tally.conclude(&project, &cargo, arguments.display)
}

struct Crash<'a> {
    bytes: &'a [u8],
    harness: &'a FuzzHarness,
    project: &'a Project,
    cargo: &'a CargoArguments,
    display: DisplayArguments,
}

impl Crash<'_> {
    fn obligation<'a>(&self, all: &'a [Obligation<'a>]) -> Result<&'a Obligation<'a>> {
        let FuzzHarness { name, fuzzer, root_file, original, .. } = self.harness;
        if let Some(original) = original {
            return copy::original(all, &self.project.packages[0], original).with_context(|| {
                format!("`{name}` was written from `{original}`, which is gone, or needs --tests or a feature")
            });
        }
        let own_name = match fuzzer {
            Fuzzer::LibFuzzer => fuzz_target_harness(name),
            Fuzzer::Bolero(_) => name.replace("r#", ""),
        };
        let is_it =
            |each: &&Obligation| each.target.root_file == *root_file && each.name == own_name;
        all.iter().find(is_it).with_context(|| {
            format!("`{name}` is no obligation: it needs a feature, or is not a plain `fuzz_target!` or `#[test]`")
        })
    }

    /// The draws of a harness that takes the bytes as they are.
    fn as_list(&self) -> Result<Vec<Draw>> {
        let length = self.bytes.len();
        ensure!(
            length <= MOST_BYTES,
            "a witness holds at most {MOST_BYTES} bytes, and this file has {length}; have the fuzzer minimise it first"
        );
        let bytes = self.bytes.iter().map(|&byte| Draw { scalar: Scalar::U8, bits: byte.into() });
        Ok([Draw { scalar: Scalar::Usize, bits: length as u128 }]
            .into_iter()
            .chain(bytes)
            .collect())
    }

    /// Those of a bolero test, from a build in which bolero decodes the bytes.
    fn transcribed(&self, test: &BoleroTest) -> Result<Vec<Draw>> {
        let Some(patch) = &test.transcriber else {
            bail!(
                "a crash file can be imported only for a bolero test with one `check!` that ends in `for_each`, and `{}` is none",
                test.name
            );
        };
        let (mut draws, patches) = (self.as_list()?, std::slice::from_ref(patch));
        let build = Build::patched(self.project, self.cargo, self.display, patches)?;
        let all = Obligation::all(self.project, &build)?;
        let obligation = self.obligation(&all)?;
        if let Some(error) = obligation.target.dropped_patches()?.into_values().next() {
            bail!("this version of bolero cannot be made to decode the file: {error}");
        }
        if self.bytes.len() > MOST_BOLERO_BYTES && obligation.effect.is_none() {
            draws = simpler(obligation, &draws, Effort::Thorough).unwrap_or(draws);
        }
        Ok(Replayer::new(self.project)
            .run(obligation, &draws, hang_time(obligation))?
            .run
            .transcript)
    }

    /// Those of the obligation that `gen` wrote the harness from.
    fn decoded(&self, original: &Obligation) -> Result<Option<Vec<Draw>>> {
        let (tool, mut decoder) = match self.harness.fuzzer {
            Fuzzer::LibFuzzer => (Tool::Libfuzzer, Decoder::libfuzzer(self.bytes)),
            Fuzzer::Bolero(_) => (Tool::Bolero, Decoder::bolero(self.bytes)),
        };
        generate::read_back(self.project, self.cargo, original, tool, &mut decoder)
    }

    /// How the input that was run may differ from the fuzzer's.
    fn caveat(&self) -> &'static str {
        match (&self.harness.original, &self.harness.fuzzer) {
            (Some(_), _) => {
                " (it was decoded as for the harness that `gen` would write now, with these options)"
            }
            (None, Fuzzer::Bolero(_)) if self.bytes.len() > MOST_BOLERO_BYTES => {
                " (a bolero test gets at most 256 bytes as a slice here)"
            }
            (None, _) => "",
        }
    }
}
