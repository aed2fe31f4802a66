//! Each fault ends in a clear message or `unknown`, and never in a wrong verdict, a lost witness or
//! a stray process. `docs/faults.md` lists them.

mod build;
mod cache;
mod processes;
mod sharing;
mod solver;
mod target;
mod writing;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::Pid;

use crate::support::Crate;

const FAILS_AND_HOLDS: &str = "
#[kani::proof] fn refuted_sum() { let _ = kani::any::<u8>() + 1; }
#[kani::proof] fn proved_half() { assert!(kani::any::<u8>() / 2 < 128); }
";

/// The limit only keeps a broken test from hanging.
#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let mut tries = (0..30_000).map(|_| {
        std::thread::sleep(Duration::from_millis(10));
        look()
    });
    tries.find_map(|found| found).expect("it never happened")
}

/// Those that work in the crate's folder, as all that the command starts do, with their command lines.
fn processes_in(sample: &Crate) -> Vec<(Pid, String)> {
    let folder = sample.path("").canonicalize().unwrap();
    let describe = |process: PathBuf| {
        process.join("cwd").read_link().ok().filter(|own| own.starts_with(&folder))?;
        let pid = Pid::from_raw(process.file_name()?.to_str()?.parse().ok()?)?;
        Some((pid, std::fs::read_to_string(process.join("cmdline")).ok()?.replace('\0', " ")))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(|it| describe(it.path())).collect()
}

/// Waits for a process whose command line has these words.
#[track_caller]
fn process_in(sample: &Crate, words: &str) -> Pid {
    eventually(|| processes_in(sample).into_iter().find(|(_, line)| line.contains(words))).0
}

/// A process that has been killed may take a moment to go. The tests' own sleep for longer.
#[track_caller]
fn assert_nothing_is_left(sample: &Crate) {
    eventually(|| processes_in(sample).is_empty().then_some(()));
}

fn in_background(command: &mut Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn write_script(sample: &Crate, name: &str, body: &str) -> PathBuf {
    sample.write(name, &format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(sample.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    sample.path(name)
}

/// Sorted, and with the hidden ones. A folder that is missing has none.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The one file or folder whose name starts and ends so.
#[track_caller]
fn only(folder: &Path, start: &str, end: &str) -> PathBuf {
    let mut names = names_in(folder);
    names.retain(|name| name.starts_with(start) && name.ends_with(end) && !name.ends_with(".lock"));
    assert_eq!(names.len(), 1, "{start}*{end} in {}: {names:?}", folder.display());
    folder.join(&names[0])
}

fn cut_in_half(path: &Path) {
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
}
