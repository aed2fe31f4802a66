//! The user's cache is empty, shared or damaged.

use super::{FAILS_AND_HOLDS, cut_in_half, only, write_script};
use crate::support::{Crate, Run, assert_contains};

#[test]
fn setup_says_what_it_will_use() {
    assert_contains(&Crate::empty().run("setup").exits(0).stdout, "\nZ3 ");
}

/// Stands in for pip. It has a Z3 that only knows its version, and no Bitwuzla.
const PIP: &str = r#"
case "$*" in *z3-solver*) ;; *) exit 1 ;; esac
mkdir bin
printf '#!/bin/sh\necho Z3 version 5.0.0\n' > bin/z3
chmod +x bin/z3
"#;

/// One test, because each compilation of the runtime takes seconds.
#[test]
fn concurrent_runs_fill_an_empty_cache_once_and_a_damaged_entry_is_made_again() {
    let (home, sample) = (Crate::empty(), Crate::with_source(FAILS_AND_HOLDS));
    // Too old to be used, and it hides any other on the path.
    write_script(&home, "bin/z3", "echo 'Z3 version 4.8.12 - 64 bit'");
    write_script(&home, "bin/python3", PIP);
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    let cache = home.path("cache");
    let run = |arguments| {
        let mut command = sample.command(arguments);
        Run::of(command.env("REFUTE_CACHE", &cache).env("PATH", &path).env_remove("REFUTE_Z3"))
    };
    let runs = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| run("proved --offline")))
            .map(|thread| thread.join().unwrap().exits(0))
    });
    assert_eq!(runs.iter().filter(|run| run.stderr.contains("Preparing")).count(), 1);
    assert_contains(&runs[0].stderr, "--offline forbids fetching it");
    assert_contains(&run("setup --offline").exits(2).stderr, "no Z3 4.13 or later");

    let check = || {
        let run = run("--engine symbolic --format json").exits(1);
        run.assert_named_verdicts(2);
        run.stderr
    };
    check();
    let (runtime, z3) = (only(&cache, "runtime-", ""), only(&cache, "z3-", ""));
    let z3 = z3.join("bin/z3");
    let whole = std::fs::read(&z3).unwrap();

    // A restored backup has the same bytes, at another time.
    std::fs::write(&z3, &whole).unwrap();
    cut_in_half(&runtime.join("kani.bc"));
    let said = check();
    assert_contains(&said, &format!("kani.bc in {} is lost or damaged", runtime.display()));
    assert!(!said.contains("Fetching"), "{said}");

    std::fs::write(&z3, vec![0; whole.len()]).unwrap();
    assert_contains(&run("setup --offline").exits(2).stderr, "bin/z3 in");
    assert_contains(&check(), "Fetching z3-solver");
    std::fs::remove_file(&z3).unwrap();
    assert_contains(&check(), "Fetching z3-solver");
    assert_eq!(std::fs::read(&z3).unwrap(), whole);
}
