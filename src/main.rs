//! `cargo refute`: arguments, cargo, scheduling and output.

mod assumptions;
mod audit;
mod build;
mod cache;
mod check;
mod cli;
mod commands;
mod console;
mod debug;
mod draft;
mod exit;
mod explain;
mod generate;
mod help;
mod import;
mod layout;
mod lock;
mod model;
mod native;
mod obligation;
mod output;
mod own_code;
mod process;
mod project;
mod prove;
mod regress;
mod report;
mod reuse;
mod settings;
mod single_file;
mod solvers;
mod source_files;
mod strength;
mod trace;
mod worker;
mod wrapper;

use std::process::ExitCode;

use cli::{Cli, Command};
use exit::Exit;
use refute_specs::goals::with_stack;

fn main() -> ExitCode {
    // SAFETY: no thread has been started yet.
    #[allow(unsafe_code)]
    unsafe {
        model::withdraw_key();
    }
    let result = match wrapper::Invocation::of_this_process() {
        Some(invocation) => with_stack(|| invocation.and_then(wrapper::run)),
        None => match Cli::from_arguments() {
            // Its memory is limited, and it reads no source.
            worker @ Command::Worker => run(worker),
            // Imported goals nest deeply, and so does the Rust that is written for them.
            command => with_stack(|| run(command)),
        }
        .and_then(|exit| console::ensure_all_was_printed().map(|()| exit.into())),
    };
    result.unwrap_or_else(|error| {
        console::error(&error);
        Exit::Error.into()
    })
}

fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Check(arguments) => commands::check(&arguments),
        Command::List(arguments) => commands::list(&arguments),
        Command::Replay(arguments) => commands::replay(&arguments),
        Command::Regress(arguments) => regress::run(&arguments),
        Command::Debug(arguments) => debug::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Draft(arguments) => draft::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Prove(arguments) => prove::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Gen(arguments) => generate::run(&arguments),
        Command::Setup(arguments) => commands::setup(&arguments),
        Command::Completions(arguments) => {
            help::print_completions(&arguments);
            Ok(Exit::Success)
        }
        Command::Worker => worker::serve().map(|()| Exit::Success),
        Command::ExpandMacros => wrapper::expand_macros().map(|()| Exit::Success),
    }
}
