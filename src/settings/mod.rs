//! Options from the command line, over `metadata.refute`, over `metadata.kani`.

mod kani;

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use refute_engine::{Sizes, Strategy};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wildmatch::WildMatch;

use kani::KaniTables;

/// For the project's own tests and benchmarks, and no part of the interface.
const STRATEGY: &str = "REFUTE_STRATEGY";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_MEMORY: ByteSize = ByteSize::gib(4);
const DEFAULT_UNWIND: u32 = 256;
const PROVING_SIZES: Sizes = Sizes { scalars: 8, items: 4, calls: 3 };
const FUZZING_SIZES: Sizes = Sizes { scalars: 256, items: 32, calls: 32 };

/// What can be set both on the command line and in a manifest.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// How to look for a failing input [default: auto]
    #[arg(long, value_enum)]
    engine: Option<Engine>,
    /// The time limit for each obligation [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// The memory limit for each obligation, such as 512MiB [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// The loop bound at which deepening stops, whatever a harness's attribute says
    #[arg(long, value_name = "N")]
    unwind: Option<u32>,
    /// The loop bound for harnesses without an `unwind` attribute [default: 256]
    #[arg(long, value_name = "N")]
    default_unwind: Option<u32>,
    /// The most bytes or items in a generated input [default: 8 numbers or bytes, 4 other items]
    #[arg(long, value_name = "N")]
    max_len: Option<u32>,
    /// The most methods to call on a value that a constructor has made [default: 3]
    #[arg(long, value_name = "N")]
    max_calls: Option<u32>,
    /// Also check that no public function panics
    #[arg(long)]
    auto: bool,
    /// Run code on made-up input even if it can reach files, the network or other processes
    #[arg(long)]
    allow_effects: bool,
    /// The seed of the search [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Find a witness for each distinct failure, not just the first
    #[arg(long)]
    keep_going: bool,
    /// Show where each obligation's time went, by loop and line
    #[arg(long)]
    stats: bool,
    /// Fail on these verdicts too
    #[arg(long, value_enum, value_delimiter = ',', value_name = "VERDICTS")]
    deny: Vec<Deniable>,
    #[arg(skip)]
    tests: bool,
    #[arg(skip)]
    exclude: Vec<String>,
    #[arg(skip)]
    allow: Vec<Allowance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// Both of the others, in a race
    Auto,
    Symbolic,
    /// Finds failures, but proves nothing
    Fuzz,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Deniable {
    Bounded,
    Skipped,
}

/// An accepted finding.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowance {
    name: String,
    reason: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        // The cap keeps deadlines from overflowing. It is over thirty years.
        match seconds > 0.0 {
            true => Ok(Self(Duration::from_secs_f64(seconds.min(1e9)))),
            false => Err("a time limit is a positive number of seconds"),
        }
    }
}

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        seconds.0
    }
}

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().unwrap_or(f64::NAN).try_into()
    }
}

impl Options {
    pub fn with_timeout(timeout: Option<Seconds>) -> Self {
        Self { timeout, ..Self::default() }
    }

    fn over(self, below: Self) -> Self {
        Self {
            engine: self.engine.or(below.engine),
            timeout: self.timeout.or(below.timeout),
            memory: self.memory.or(below.memory),
            unwind: self.unwind.or(below.unwind),
            default_unwind: self.default_unwind.or(below.default_unwind),
            max_len: self.max_len.or(below.max_len),
            max_calls: self.max_calls.or(below.max_calls),
            auto: self.auto || below.auto,
            allow_effects: self.allow_effects || below.allow_effects,
            seed: self.seed.or(below.seed),
            keep_going: self.keep_going || below.keep_going,
            stats: self.stats || below.stats,
            deny: [self.deny, below.deny].concat(),
            tests: self.tests || below.tests,
            exclude: [self.exclude, below.exclude].concat(),
            allow: [self.allow, below.allow].concat(),
        }
    }
}

/// The options that say how far a search goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Bounds {
    pub unwind: Option<u32>,
    pub max_len: Option<u32>,
    pub max_calls: Option<u32>,
}

/// The settings of one package.
#[derive(Clone, Debug)]
pub struct Settings {
    options: Options,
    command_line: Options,
    manifest: Options,
    /// Kani's `harness` and `exact` keys, which apply when the command line has no filter.
    pub default_filters: Vec<String>,
    pub exact: bool,
    pub strategy: Strategy,
}

impl Settings {
    /// `metadata` holds the `package.metadata` and `workspace.metadata` tables, in that order.
    pub fn new(command_line: &Options, metadata: [&Value; 2]) -> Result<Self> {
        let mut options = Options::default();
        for (table, section) in metadata.iter().zip(["package", "workspace"]) {
            if let Some(table) = table.get("refute") {
                let context = || format!("cannot read `[{section}.metadata.refute]`");
                options = options.over(Options::deserialize(table).with_context(context)?);
            }
        }
        let kani = KaniTables(metadata);
        let filters = kani.filters()?;
        let manifest = options.over(kani.options()?);
        let options = command_line.clone().over(manifest.clone());
        if options.memory.is_some_and(|memory| memory < ByteSize::mib(1)) {
            bail!("the memory limit is under 1MiB: give it a unit, as in `512MiB`");
        }
        if let Some(entry) = options.allow.iter().find(|entry| entry.reason.trim().is_empty()) {
            bail!("the `allow` entry for `{}` needs a reason", entry.name);
        }
        let strategy = (std::env::var(STRATEGY).unwrap_or_default().parse())
            .map_err(|why| anyhow!("cannot read {STRATEGY}: {why}"))?;
        let (command_line, default_filters, exact) =
            (command_line.clone(), filters.harness, filters.exact);
        Ok(Self { options, command_line, manifest, default_filters, exact, strategy })
    }

    /// As if the command line had these too, where it has none of its own.
    pub fn with(&self, Bounds { unwind, max_len, max_calls }: Bounds, auto: bool) -> Self {
        let more = Options { unwind, max_len, max_calls, auto, ..Options::default() };
        let unwind = unwind.filter(|_| self.command_line.default_unwind.is_none());
        let command_line = self.command_line.clone().over(Options { unwind, ..more });
        Self {
            options: command_line.clone().over(self.manifest.clone()),
            command_line,
            ..self.clone()
        }
    }

    /// What they would be with no options on the command line.
    pub fn declared(&self) -> Self {
        Self { options: self.manifest.clone(), command_line: Options::default(), ..self.clone() }
    }

    pub fn timeout(&self) -> Duration {
        self.options.timeout.map_or(DEFAULT_TIMEOUT, |seconds| seconds.0)
    }

    /// For a run that only asks whether there is a failure, and may take this long to say.
    pub fn hurried(&self, time: Duration, engine: Engine) -> Self {
        let (timeout, engine) = (Some(Seconds(time.min(self.timeout()))), Some(engine));
        let options = Options { timeout, engine, keep_going: false, ..self.options.clone() };
        Self { options, ..self.clone() }
    }

    /// For a run that is to find a witness for each failure.
    pub fn thorough(&self) -> Self {
        Self { options: Options { keep_going: true, ..self.options.clone() }, ..self.clone() }
    }

    pub fn memory(&self) -> ByteSize {
        self.options.memory.unwrap_or(DEFAULT_MEMORY)
    }

    pub fn unwind(&self, attribute: Option<u32>) -> u32 {
        self.options.unwind.or(attribute).or(self.options.default_unwind).unwrap_or(DEFAULT_UNWIND)
    }

    pub fn engine(&self) -> Engine {
        self.options.engine.unwrap_or(Engine::Auto)
    }

    /// For the symbolic engine.
    pub fn sizes(&self) -> Sizes {
        self.sizes_over(PROVING_SIZES)
    }

    /// A fuzzer loses little by trying larger inputs too, unless the user has set a limit.
    pub fn fuzzing_sizes(&self) -> Sizes {
        self.sizes_over(FUZZING_SIZES)
    }

    fn sizes_over(&self, Sizes { scalars, items, calls }: Sizes) -> Sizes {
        let Options { max_len, max_calls, .. } = self.options;
        Sizes {
            scalars: max_len.unwrap_or(scalars),
            items: max_len.unwrap_or(items),
            calls: max_calls.unwrap_or(calls),
        }
    }

    pub fn is_auto(&self) -> bool {
        self.options.auto
    }

    pub fn allows_effects(&self) -> bool {
        self.options.allow_effects
    }

    pub fn seed(&self) -> u64 {
        self.options.seed.unwrap_or_default()
    }

    pub fn keep_going(&self) -> bool {
        self.options.keep_going
    }

    pub fn shows_stats(&self) -> bool {
        self.options.stats
    }

    pub fn tests(&self) -> bool {
        self.options.tests
    }

    pub fn denies_bounded(&self) -> bool {
        self.options.deny.contains(&Deniable::Bounded)
    }

    pub fn denies_skipped(&self) -> bool {
        self.options.deny.contains(&Deniable::Skipped)
    }

    pub fn excludes(&self, name: &str) -> bool {
        self.options.exclude.iter().any(|pattern| WildMatch::new(pattern).matches(name))
    }

    /// Why a finding in this obligation is accepted, if it is.
    pub fn allowance(&self, name: &str) -> Option<&str> {
        let mut entries = self.options.allow.iter();
        entries.find(|entry| WildMatch::new(&entry.name).matches(name)).map(|entry| &*entry.reason)
    }
}
