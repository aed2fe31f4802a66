//! Files that earlier releases stored are still read, and those of later ones are left alone.
//! Nothing in `tests/formats` may change: a new format gets a new crate there.

use std::path::Path;

use crate::support::{Crate, assert_contains, text};

const WITNESS: &str = "refute/witnesses/halve-0ee23d35.json";
const PROOF: &str = "refute/proofs/sum.proof";
const IMPORTED: &str = "refute/doubling_grows.rs";
const DRAFT: &str = "refute/drafts/halve.txt";
const GENERATED: &str = "src/refute_kani.rs";

const BRIEFLY: &str = "--engine symbolic --max-len 1 --unwind 2 --timeout 120";
const GENERATE: &str = "gen --target kani halve";
const REDRAFT: &str = "draft halve --rounds 1 --mutants 0 --engine symbolic";
const IMPORT: &str = "import goal.txt --engine symbolic";

fn format_1() -> Crate {
    let folder = "tests/formats/format-1";
    let sample = Crate::copy_of(folder);
    // A copy has no witnesses.
    let witnesses = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("refute/witnesses");
    for file in witnesses.read_dir().unwrap().map(Result::unwrap) {
        let name = format!("refute/witnesses/{}", file.file_name().display());
        sample.write(&name, &std::fs::read_to_string(file.path()).unwrap());
    }
    sample
}

#[test]
fn format_1_is_still_read() {
    let sample = format_1();
    let replays = sample.json("replay --timeout 3").exits(1);
    assert_eq!(replays.column("status"), ["fails"; 7]);
    let mut kinds = Vec::new();
    for replay in replays.results() {
        let stored: serde_json::Value =
            serde_json::from_str(&sample.read(text(&replay["path"]))).unwrap();
        assert_eq!((&replay["id"], &replay["inputs"]), (&stored["obligation"], &stored["inputs"]));
        kinds.push(text(&stored["kind"]).to_owned());
    }
    kinds.sort();
    let all = "abort contract hang missing-panic model panic undefined-behavior";
    assert_eq!(kinds.join(" "), all);

    let proved = sample.json(&format!("sum {BRIEFLY}")).exits(0).result("sum");
    assert_eq!((text(&proved["verdict"]), text(&proved["proof"]["path"])), ("proved", PROOF));

    // Each is known as the command's own and as unedited, so it is replaced and not doubled.
    sample.run(GENERATE).exits(0);
    let import = sample.json(IMPORT).exits(1);
    assert_eq!(import.column("name"), ["doubling_grows"]);
    let draft = sample.run(REDRAFT).exits(1);
    for run in [import, draft] {
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    }
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_alone() {
    let sample = format_1();
    let refuses = |path: &str, commands: &[(&str, i32)]| {
        let old = sample.read(path);
        let newer = old.replacen("format 1", "format 99", 1);
        let newer = newer.replacen("\"format\": 1", "\"format\": 99", 1);
        sample.write(path, &newer);
        for (command, status) in commands {
            let run = sample.run(command).exits(*status);
            let said = run.stdout + &run.stderr;
            let names_it = |line: &str| line.contains(path) && line.contains("format 99");
            assert!(said.lines().any(names_it), "`{command}` says:\n{said}");
            assert_eq!(sample.read(path), newer, "`{command}` has changed it");
        }
        sample.write(path, &old);
    };
    let check = format!("sum {BRIEFLY}");
    let (explain, debug) = (format!("explain {WITNESS}"), format!("debug {WITNESS}"));
    refuses(
        WITNESS,
        &[(&check, 0), ("replay --prune", 2), ("regress", 2), (&explain, 2), (&debug, 2)],
    );
    // `prove.rs` tries `prove` on one.
    refuses(PROOF, &[(&check, 0)]);
    refuses(IMPORTED, &[(IMPORT, 2)]);
    refuses(GENERATED, &[(&format!("{GENERATE} --force"), 2), (&format!("{GENERATE} --check"), 2)]);
    refuses(DRAFT, &[(REDRAFT, 1)]);

    sample.write(WITNESS, "{");
    assert_contains(&sample.run(&check).exits(0).stderr, &format!("{WITNESS} is damaged"));
}
