//! Times the search from inside, which leaves out the start of the process and any shrinking.

use std::time::Instant;

/// From now on, the first panic prints a line of JSON and ends the process.
pub fn start() {
    let start = Instant::now();
    std::panic::set_hook(Box::new(move |panic| {
        let seconds = start.elapsed().as_secs_f64();
        let peak_kib = peak_kib().unwrap_or(0);
        eprintln!("{panic}");
        println!("\n{{\"seconds\": {seconds}, \"peak_kib\": {peak_kib}}}");
        std::process::exit(0);
    }));
}

/// The process may be over before anything outside has looked at it.
fn peak_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
