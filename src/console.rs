//! Everything that is written to the terminal. Results go to standard output, the rest to error.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::DisplayArguments;
use crate::output::escape::{printable, printable_json, printable_line};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

static QUIET: AtomicBool = AtomicBool::new(false);
static VERBOSE: AtomicBool = AtomicBool::new(false);
static LOSS: OnceLock<io::Error> = OnceLock::new();

pub fn configure(display: DisplayArguments) {
    QUIET.store(display.quiet, Relaxed);
    VERBOSE.store(display.verbose, Relaxed);
    let choice = match display.color {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    };
    choice.write_global();
}

/// The text may have colours, so whatever comes from the user must have been made [`printable`].
/// A reader that has gone, as `head` does, does not change the exit status.
pub fn print(text: &str) {
    note_loss(writeln!(anstream::stdout(), "{text}"));
}

/// Like [`print`], but nothing in the text is taken for a colour. JSON is made printable here.
pub fn print_data(text: &str) {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let text = if is_json { &printable_json(text) } else { text };
    note_loss(writeln!(io::stdout(), "{text}"));
}

fn note_loss(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        let _ = LOSS.set(error);
    }
}

/// Results that a full disk has cut short must not pass for whole ones.
pub fn ensure_all_was_printed() -> anyhow::Result<()> {
    LOSS.get().map_or(Ok(()), |error| anyhow::bail!("cannot print the results: {error}"))
}

/// Like [`print`], when standard output is for a program.
pub fn print_aside(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn status(verb: &str, text: &str) {
    if !QUIET.load(Relaxed) {
        notice(verb, text);
    }
}

/// A status that only `-v` shows.
pub fn detail(verb: &str, text: &str) {
    if VERBOSE.load(Relaxed) {
        notice(verb, text);
    }
}

/// A status that `-q` does not hide.
pub fn notice(verb: &str, text: &str) {
    let _ = writeln!(anstream::stderr(), "{GOOD}{verb:>12}{GOOD:#} {}", printable(text));
}

pub fn warning(text: &str) {
    let _ = writeln!(anstream::stderr(), "{DOUBTFUL}warning{DOUBTFUL:#}: {}", printable(text));
}

pub fn error(error: &anyhow::Error) {
    let text = printable(&format!("{error:#}"));
    let _ = writeln!(anstream::stderr(), "{BAD}error{BAD:#}: {text}");
}

/// A bar that names what is running. It is drawn only on a terminal.
pub struct Progress {
    bar: ProgressBar,
    running: Mutex<BTreeMap<usize, String>>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        let bar = if QUIET.load(Relaxed) {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(total as u64)
        };
        let style = ProgressStyle::with_template(
            "    Checking [{bar:20}] {pos}/{len} {elapsed} {wide_msg}",
        );
        bar.set_style(style.expect("the template is valid").progress_chars("=> "));
        bar.enable_steady_tick(Duration::from_millis(250));
        Self { bar, running: Mutex::default() }
    }

    pub fn running(&self, job: usize, text: String) {
        self.update(|running| running.insert(job, printable_line(&text)));
    }

    pub fn finished(&self, job: usize, line: Option<String>) {
        self.update(|running| running.remove(&job));
        self.bar.inc(1);
        if let Some(line) = line {
            self.bar.suspend(|| print(&line));
        }
    }

    fn update(&self, change: impl FnOnce(&mut BTreeMap<usize, String>) -> Option<String>) {
        if let Ok(mut running) = self.running.lock() {
            change(&mut running);
            self.bar.set_message(running.values().cloned().collect::<Vec<_>>().join(", "));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
