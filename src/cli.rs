//! The command line.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::settings::Options;
use crate::{help, single_file};

/// Proves Rust code right, or finds a small input on which it fails
#[derive(Parser)]
#[command(name = "cargo-refute", bin_name = "cargo refute", version)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: CheckArguments,
}

impl Cli {
    pub fn from_arguments() -> Command {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        // Cargo passes the subcommand's name on.
        if arguments.get(1).is_some_and(|first| first == "refute") {
            arguments.remove(1);
        }
        name_single_file(&mut arguments);
        let parse = |arguments: &[OsString]| {
            let matches = help::with_examples(Self::command()).get_matches_from(arguments);
            Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
        };
        let mut cli = parse(&arguments);
        // After an option, a subcommand's name would be taken for a filter.
        let first = cli.check.filters.names.first().filter(|name| Command::has_subcommand(name));
        if let Some(at) =
            first.and_then(|name| arguments.iter().position(|each| each == name.as_str()))
        {
            arguments[1..=at].rotate_right(1);
            cli = parse(&arguments);
        }
        cli.command.unwrap_or(Command::Check(cli.check))
    }
}

/// A `.rs` file in the place of a filter or witness is short for `--manifest-path` with that file.
fn name_single_file(arguments: &mut [OsString]) {
    const TAKE_FILES: [&str; 3] = ["import", "--manifest-path", "--"];
    let end = arguments.iter().position(|each| TAKE_FILES.iter().any(|word| each == word));
    let end = end.unwrap_or(arguments.len());
    let is_file = |each: &&mut OsString| {
        !each.as_encoded_bytes().starts_with(b"-") && single_file::is_source(each.as_ref())
    };
    for file in arguments[..end].iter_mut().filter(is_file) {
        *file = OsString::from_iter(["--manifest-path=".as_ref(), file.as_os_str()]);
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Decide each obligation (the default)
    Check(CheckArguments),
    /// Show the obligations and what they assume, without solving
    List(ListArguments),
    /// Write the obligations as harnesses for another tool
    Gen(crate::generate::Arguments),
    /// Run saved witnesses again
    Replay(ReplayArguments),
    /// Write saved witnesses as tests for plain `cargo test`
    Regress(crate::regress::Arguments),
    /// Open a witness in gdb or lldb, stopped at the failure
    Debug(crate::debug::Arguments),
    /// Show what matters in a witness, and a precondition that would exclude it
    Explain(crate::explain::Arguments),
    /// Review each assumption, and whether callers keep it
    Audit(crate::audit::Arguments),
    /// Recover a contract for a function from its comments, its code and its runs
    Draft(crate::draft::Arguments),
    /// Check what another prover could not prove, or take over a failure that another tool found
    Import(crate::import::Arguments),
    /// Go on where `check` stops: prove by induction and lemmas, and save the proof
    Prove(crate::prove::Arguments),
    /// Decide each obligation, and write the results as one HTML page
    Report(crate::report::Arguments),
    /// Find or fetch the solvers, and prepare the toolchain's runtime
    Setup(SetupArguments),
    /// Print a script that completes `cargo refute` in a shell
    Completions(help::CompletionsArguments),
    #[command(hide = true)]
    Worker,
    #[command(hide = true)]
    ExpandMacros,
}

#[derive(Args)]
pub struct CheckArguments {
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub options: Options,
    /// Decide everything anew, whatever the cache holds
    #[arg(long)]
    pub fresh: bool,
    /// Write nothing to the source tree, and fail if the results are weaker than refute.lock
    #[arg(long)]
    pub ci: bool,
    /// Accepted for Kani's sake: every feature is always on
    #[arg(short = 'Z', value_name = "FEATURE", hide = true)]
    _kani_features: Vec<String>,
    #[command(flatten)]
    pub cargo: CargoArguments,
    #[command(flatten)]
    pub display: DisplayArguments<VerdictFormat>,
}

impl CheckArguments {
    pub fn new(
        filters: Filters,
        options: Options,
        cargo: CargoArguments,
        display: DisplayArguments<VerdictFormat>,
    ) -> Self {
        Self {
            filters,
            options,
            fresh: false,
            ci: false,
            _kani_features: Vec::new(),
            cargo,
            display,
        }
    }
}

#[derive(Args)]
pub struct ListArguments {
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub cargo: CargoArguments,
    #[command(flatten)]
    pub display: DisplayArguments,
}

#[derive(Args)]
pub struct ReplayArguments {
    /// A witness file, or the name of an obligation [default: every saved witness]
    #[arg(value_name = "WITNESS")]
    pub witnesses: Vec<PathBuf>,
    /// The time limit for each witness [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<crate::settings::Seconds>,
    /// Delete the witnesses that now pass or are stale
    #[arg(long)]
    pub prune: bool,
    /// Show each run: the calls, branches and values in your own code
    #[arg(long)]
    pub trace: bool,
    #[command(flatten)]
    pub cargo: CargoArguments,
    #[command(flatten)]
    pub display: DisplayArguments,
}

#[derive(Args)]
pub struct SetupArguments {
    /// Do not fetch them
    #[arg(long)]
    pub offline: bool,
}

#[derive(Args, Clone, Default)]
pub struct Filters {
    /// Only obligations whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub names: Vec<String>,
    /// Kani's spelling of a filter
    #[arg(long, value_name = "FILTER")]
    pub harness: Vec<String>,
    /// A filter must be a whole name
    #[arg(long)]
    pub exact: bool,
    /// Only shard K of N, by a hash of each id; `count:K/N` deals them out evenly instead
    #[arg(long, value_name = "K/N")]
    pub partition: Option<crate::obligation::Partition>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Cargo options")]
pub struct CargoArguments {
    /// Path to Cargo.toml, or to a single .rs file
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// A package of the workspace to check
    #[arg(short, long = "package", value_name = "NAME")]
    pub packages: Vec<String>,
    /// Check every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// A package to leave out
    #[arg(long, value_name = "NAME", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Features to turn on, separated by spaces or commas
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// Build with `cfg(test)` and dev-dependencies, integration tests included
    #[arg(long)]
    pub tests: bool,
    /// Where cargo builds; everything goes in its `refute` folder
    #[arg(long, value_name = "FOLDER")]
    pub target_dir: Option<PathBuf>,
    /// Fail rather than change Cargo.lock
    #[arg(long)]
    pub locked: bool,
    /// Do not use the network, for crates or for solvers
    #[arg(long)]
    pub offline: bool,
    /// How many compilers, and then obligations, run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl CargoArguments {
    /// The options that choose what is compiled of a package, in one spelling.
    pub fn selection(&self) -> Vec<String> {
        let names = self.features.iter().flat_map(|list| list.split([',', ' ']));
        let names = Vec::from_iter(BTreeSet::from_iter(names.filter(|name| !name.is_empty())));
        let flags = [
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--tests", self.tests),
        ];
        let flags = flags.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.to_owned());
        let features = (!names.is_empty()).then(|| ["--features".to_owned(), names.join(",")]);
        features.into_iter().flatten().chain(flags).collect()
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub struct DisplayArguments<F: ValueEnum + Send + Sync + 'static = Format> {
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "human")]
    pub format: F,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// Show only what needs attention
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also show cargo's commands and every assumption
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

/// Verdicts can also be written for CI servers.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum VerdictFormat {
    Human,
    Json,
    Junit,
    Sarif,
}

impl DisplayArguments {
    /// For a build that the user did not ask for, and need not watch.
    pub fn quietly(self) -> Self {
        Self { quiet: !self.verbose, ..self }
    }
}

impl DisplayArguments<VerdictFormat> {
    /// For the steps that only need to know whether standard output is for a reader.
    pub fn general(self) -> DisplayArguments {
        let Self { format, color, quiet, verbose } = self;
        let format = if format == VerdictFormat::Human { Format::Human } else { Format::Json };
        DisplayArguments { format, color, quiet, verbose }
    }
}
