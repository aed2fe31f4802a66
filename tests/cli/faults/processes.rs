//! Whatever goes wrong with one obligation or process, the rest go on and nothing is left running.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::eventually;
use crate::support::{Crate, Run};

/// The first harness counts for longer than any test lasts.
const ENDLESS: &str = "
#[kani::proof]
fn a_counts() {
    let mut count = 0u64;
    while std::hint::black_box(count) != u64::MAX {
        count += 1;
    }
}

#[kani::proof]
fn b_holds() {}
";

/// The state and parent of a process.
fn status(pid: Pid) -> Option<(String, u32)> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
}

/// In hundredths of a second.
fn processor_time(pid: Pid) -> Option<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(11)?.parse().ok()
}

/// A running check of [`ENDLESS`], and its one worker.
fn start(sample: &Crate, timeout: u32) -> (Child, Pid) {
    let mut command =
        sample.command(&format!("--format json --engine symbolic -j 1 --timeout {timeout}"));
    let check = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let worker = child_of(&check, |line| line.ends_with(b"\0worker\0"));
    (check, worker)
}

/// Waits for a child whose command line fits.
fn child_of(check: &Child, fits: fn(&[u8]) -> bool) -> Pid {
    let is_wanted = |pid: &Pid| {
        status(*pid).is_some_and(|(_, parent)| parent == check.id())
            && std::fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| fits(&line))
    };
    eventually(|| {
        let names = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| Pid::from_raw(name.to_str()?.parse().ok()?)).find(is_wanted)
    })
}

fn assert_only_the_first_is_unknown(run: Run, reason: &str) {
    let run = run.exits(3);
    assert_eq!(run.column("verdict"), ["unknown", "proved"]);
    run.assert_reason("a_counts", reason);
}

#[test]
fn ctrl_c_leaves_no_worker() {
    let sample = Crate::with_source(ENDLESS);
    let (mut check, worker) = start(&sample, 3600);
    // A terminal would signal the worker too. This is the harder case.
    kill_process(Pid::from_child(&check), Signal::INT).unwrap();
    assert!(!check.wait().unwrap().success());
    eventually(|| status(worker).is_none_or(|(state, _)| state == "Z").then_some(()));
}

#[test]
fn ctrl_c_leaves_no_fuzzer() {
    let sample = Crate::with_source("#[kani::proof] fn holds() { let _: u64 = kani::any(); }");
    let mut command = sample.command("--engine fuzz --timeout 3600");
    let mut check = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let fuzzer = child_of(&check, |line| line.windows(6).any(|part| part == b".fuzz\0"));
    kill_process(Pid::from_child(&check), Signal::INT).unwrap();
    assert!(!check.wait().unwrap().success());
    eventually(|| status(fuzzer).is_none_or(|(state, _)| state == "Z").then_some(()));
}

#[test]
fn a_crash_costs_one_obligation() {
    let sample = Crate::with_source(ENDLESS);
    let (check, worker) = start(&sample, 3600);
    // One that dies before it has an obligation is just replaced.
    eventually(|| processor_time(worker).filter(|&time| time > 100));
    kill_process(worker, Signal::KILL).unwrap();
    assert_only_the_first_is_unknown(
        check.wait_with_output().unwrap().into(),
        "the engine crashed",
    );
}

#[test]
fn a_hang_costs_one_obligation() {
    let sample = Crate::with_source(ENDLESS);
    let (check, worker) = start(&sample, 3);
    kill_process(worker, Signal::STOP).unwrap();
    assert_only_the_first_is_unknown(check.wait_with_output().unwrap().into(), "time limit of 3 s");
}

#[test]
fn the_memory_limit_is_kept() {
    let run = Crate::with_source(ENDLESS)
        .json("a_counts --engine symbolic --memory 2MiB --timeout 600")
        .exits(3);
    run.assert_reason("a_counts", "memory limit of 2.0 MiB");
}
