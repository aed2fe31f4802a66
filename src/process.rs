//! Every subprocess starts here, so that none outlives this one.

use std::ffi::OsStr;
use std::io::{Read, Seek, read_to_string};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use refute_witnesses::Family;
use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

/// A command whose process is killed when the thread that starts it ends, for whatever reason.
#[allow(unsafe_code)]
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let parent = getpid();
    let die_with_parent = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        match getppid() == Some(parent) {
            true => Ok(()),
            false => Err(std::io::ErrorKind::Interrupted.into()),
        }
    };
    // SAFETY: between fork and exec the closure makes two system calls, and neither locks nor allocates.
    unsafe { command.pre_exec(die_with_parent) };
    command
}

/// Runs a command to its end and returns its standard output.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run `{program}`"))?;
    if !output.status.success() {
        bail!("`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The start of what a command prints, which may hang or never stop printing.
pub fn first_words(command: &mut Command, patience: Duration) -> Result<String> {
    const MOST_BYTES: u64 = 4096;
    let program = command.get_program().display().to_string();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = Family::spawn(command).with_context(|| format!("cannot run `{program}`"))?;
    let output = child.stdout.take().context("it has no output")?;
    let (sender, words) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = output.take(MOST_BYTES).read_to_end(&mut bytes);
        sender.send(bytes)
    });
    let Ok(bytes) = words.recv_timeout(patience) else {
        bail!("`{program}` did not answer within {} s", patience.as_secs());
    };
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Like [`output`] for a long command that prints nothing, but kills it once `is_cancelled` is set.
pub fn run_unless(command: &mut Command, is_cancelled: &AtomicBool) -> Result<()> {
    let program = command.get_program().display().to_string();
    let mut complaints = tempfile::tempfile()?;
    let child = command.stdout(Stdio::null()).stderr(complaints.try_clone()?).spawn();
    let mut child = child.with_context(|| format!("cannot run `{program}`"))?;
    while child.try_wait()?.is_none() && !is_cancelled.load(Relaxed) {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    let status = child.wait()?;
    complaints.rewind()?;
    ensure!(
        status.success(),
        "`{program}` failed ({status}): {}",
        read_to_string(complaints)?.trim()
    );
    Ok(())
}

/// The bytes that a process holds in memory.
pub fn resident_bytes(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
