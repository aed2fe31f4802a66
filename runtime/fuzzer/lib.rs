//! A coverage-guided fuzzer over typed draws. It is linked with the instrumented code of one
//! target, and fuzzes one harness in each process. `docs/fuzzing.md` describes it.

#![feature(linkage, thread_local)]

mod channel;
mod corpus;
mod coverage;
mod cycle;
mod draw;
mod heap;
mod hooks;
mod kept;
mod mutate;
mod random;
mod run;
mod search;
mod sequence;
mod snapshot;
mod system;
mod values;

use std::path::PathBuf;

/// What a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

/// A harness's symbol and its entry.
pub type Harness = (&'static str, unsafe fn());

/// The command line, which `src/check/fuzz/session.rs` writes.
struct Options {
    entry: unsafe fn(),
    corpus: PathBuf,
    seed: u64,
    sizes: [u64; 3],
    memory: u64,
    most_runs: u64,
}

impl Options {
    fn parse(harnesses: &[Harness]) -> Option<Self> {
        let mut arguments = std::env::args_os().skip(1);
        let (symbol, corpus) = (arguments.next()?, arguments.next()?.into());
        let entry = harnesses.iter().find(|(known, _)| symbol == *known)?.1;
        let mut number = || arguments.next()?.to_str()?.parse().ok();
        let (seed, sizes) = (number()?, [number()?, number()?, number()?]);
        Some(Self { entry, corpus, seed, sizes, memory: number()?, most_runs: number()? })
    }
}

/// Stands in for C's `main`, so that the standard library installs no signal handlers.
pub fn main(harnesses: &[Harness]) -> ! {
    let Some(options) = Options::parse(harnesses) else { system::_exit(2) };
    let (ready, is_ready) = std::sync::mpsc::channel();
    let fuzz = move || {
        let channel = channel::Channel::take_over_stdio();
        // The other thread must be done with the standard library before its statics are saved.
        let _ = is_ready.recv();
        search::Search::new(options, channel).run()
    };
    if std::thread::Builder::new().stack_size(STACK_BYTES).spawn(fuzz).is_err() {
        system::_exit(2)
    }
    let _ = ready.send(());
    run::watch()
}
