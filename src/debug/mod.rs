//! `cargo refute debug`

mod body;
mod constructor;
mod entry;
mod failure;
mod passes;
mod stops;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use refute_witnesses::Witness;
use refute_witnesses::debugger::{Code, Debugger, Launch, Replay, Session, add_configuration};

use crate::build::{Build, Toolchain};
use crate::cli::{CargoArguments, DisplayArguments, Format};
use crate::commands::saved::Saved;
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::output::{escape::printable, from_here};
use crate::project::Project;
use crate::settings::Options;
use crate::{cache, console};
use failure::{Case, Failure};

/// In order of preference.
const DEBUGGERS: [Debugger; 2] = [Debugger::Gdb, Debugger::Lldb];

#[derive(clap::Args)]
pub struct Arguments {
    /// A witness file, or the name of an obligation
    witness: PathBuf,
    /// Stop at the start of the function under test
    #[arg(long)]
    at_entry: bool,
    /// Show the command instead of running it
    #[arg(long)]
    print: bool,
    /// Add a CodeLLDB configuration to .vscode/launch.json instead of starting a debugger
    #[arg(long, conflicts_with_all = ["print", "debugger", "debugger_arguments"])]
    vscode: bool,
    /// Which debugger to use [default: gdb if it is installed, else lldb]
    #[arg(long, value_parser = debugger_parser())]
    debugger: Option<Debugger>,
    /// Passed to the debugger, after its set-up
    #[arg(last = true, value_name = "DEBUGGER ARGS")]
    debugger_arguments: Vec<String>,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments,
}

fn debugger_parser() -> impl TypedValueParser<Value = Debugger> {
    PossibleValuesParser::new(DEBUGGERS.map(Debugger::name)).try_map(|name| {
        DEBUGGERS.into_iter().find(|known| known.name() == name).context("no such debugger")
    })
}

impl Arguments {
    fn saved(&self) -> Result<Saved> {
        Saved::find(std::slice::from_ref(&self.witness), &self.cargo, &Options::default())
    }

    fn debugger(&self) -> Result<Debugger> {
        let wanted = self.debugger.as_ref().map_or(&DEBUGGERS[..], std::slice::from_ref);
        let installed = || wanted.iter().copied().filter(|debugger| debugger.is_installed());
        if let Some(debugger) = installed().find(|debugger| debugger.has_python()) {
            return Ok(debugger);
        }
        let names = Vec::from_iter(wanted.iter().map(|debugger| debugger.name())).join(" or ");
        let complaint = match installed().next() {
            Some(found) => format!("this {} cannot run Python scripts", found.name()),
            None => format!("there is no {names} on the path"),
        };
        ensure!(self.print, "{complaint}: install {names} with Python support, or use --vscode");
        console::warning(&complaint);
        Ok(wanted[0])
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    console::configure(arguments.display);
    // Names, paths and messages come from a file that anyone may have written.
    debug(arguments).map_err(|error| anyhow!(printable(&format!("{error:#}"))))
}

fn debug(arguments: &Arguments) -> Result<Exit> {
    ensure!(arguments.display.format == Format::Human, "`debug` has only one format, `human`");
    let mut saved = arguments.saved()?;
    let debugger = (!arguments.vscode).then(|| arguments.debugger()).transpose()?;
    // With a folder and a lock of its own, this build neither replaces nor holds up that of `check`.
    saved.project.work.push("debug");
    let (name, session) = prepare(arguments, &saved)?;

    let Some(debugger) = debugger else {
        let file = saved.project.root.join(".vscode/launch.json");
        add_configuration(&file, &format!("refute: {name}"), &session)
            .with_context(|| format!("{} is left as it was", from_here(&file)))?;
        console::print(&printable(&format!("`refute: {name}` is in {}", from_here(&file))));
        return Ok(Exit::Success);
    };
    let launch = Launch::new(debugger, &session, &arguments.debugger_arguments);
    if arguments.print {
        console::print_data(&launch.shell_line());
        return Ok(Exit::Success);
    }
    // The debugger takes this process's place, and with it the terminal, Ctrl-C and the exit status.
    Err(launch.command().exec()).with_context(|| format!("cannot run {}", debugger.name()))
}

/// Also gives the session's name. No lock is held afterwards.
fn prepare(arguments: &Arguments, saved: &Saved) -> Result<(String, Session)> {
    let Saved { project, cargo, witnesses } = saved;
    let build = Build::for_debugging(project, cargo, arguments.display)?;
    let all = Obligation::all(project, &build)?;
    let (path, case) = choose(arguments, project, &all, witnesses)?;
    let Case { obligation, witness, .. } = case;
    console::status("Debugging", &printable(&from_here(path)));

    let program = obligation.target.replay_binary()?;
    let code = Code::read(program).with_context(|| format!("cannot read {}", program.display()))?;
    let plan = stops::plan(project, &code, &case, arguments.at_entry)?;
    let toolchain = Toolchain::find()?;
    let replay = Replay {
        command: obligation.replay_command()?,
        code: &code,
        entry: &obligation.harness.entry(),
        draws: &witness.draws,
        sysroot: &toolchain.sysroot,
        library_source: toolchain.library_source(),
    };
    let suffix = if arguments.at_entry { "-at-entry" } else { "" };
    let name = format!("{}{suffix}", path.file_stem().unwrap_or_default().display());
    let folder = project.work.join("sessions").join(witness.file_name().replace(".json", suffix));
    let session =
        cache::make_empty(&folder).and_then(|()| Session::create(&folder, &replay, &plan));
    Ok((name, session.with_context(|| format!("cannot write to {}", folder.display()))?))
}

/// The first witness that still fails. With `--at-entry`, one that passes will do as well.
fn choose<'a>(
    arguments: &Arguments,
    project: &'a Project,
    all: &'a [Obligation<'a>],
    witnesses: &'a [(PathBuf, Witness)],
) -> Result<(&'a Path, Case<'a>)> {
    let (mut chosen, mut complaints) = (None, Vec::new());
    for (path, witness) in witnesses {
        match Case::examine(arguments, project, all, witness)? {
            Ok(case) if !matches!(case.failure, Failure::None) => {
                chosen = Some((path, case));
                break;
            }
            Ok(case) => {
                let hint = "--at-entry steps through it all the same";
                complaints.push(format!("{} no longer fails; {hint}", from_here(path)));
                chosen = chosen.or(arguments.at_entry.then_some((path, case)));
            }
            Err(why) => complaints.push(format!("{} {why}", from_here(path))),
        }
    }
    let Some((path, case)) = chosen else { bail!(complaints.join("\n")) };
    if let Failure::None = case.failure {
        console::warning(&printable(&format!("{} no longer fails", from_here(path))));
    }
    if witnesses.len() > 1 {
        let describe = |(file, witness): &(PathBuf, Witness)| {
            let mark = if file == path { '*' } else { ' ' };
            format!("\n  {mark} {}: {}", from_here(file), witness.message.replace('\n', " "))
        };
        console::warning(&printable(&format!(
            "`{}` has {} witnesses; to debug another than the marked one, name its file{}",
            arguments.witness.display(),
            witnesses.len(),
            witnesses.iter().map(describe).collect::<String>()
        )));
    }
    Ok((path, case))
}
