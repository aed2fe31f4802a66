//! `--partition`, `report --merge`, and the recipes for schedulers.

use std::process::Command;

use crate::support::{Crate, Run, assert_contains, is_installed};

fn sample() -> Crate {
    let harnesses = (0..9).map(|number| format!("#[kani::proof] fn holds_{number}() {{}}\n"));
    let failing = "#[kani::proof] fn fails() { let x: u8 = kani::any(); assert!(x != 7); }";
    Crate::with_source(&(String::from_iter(harnesses) + failing))
}

#[test]
fn partitions_are_stable_and_complete() {
    let sample = sample();
    let shards = |kind: &str| {
        [1, 2, 3]
            .map(|shard| sample.json(&format!("list --partition {kind}{shard}/3")).column("name"))
    };
    let (hashed, counted, whole) =
        (shards(""), shards("count:"), sample.json("list").column("name"));
    for mut all in [hashed.concat(), counted.concat()] {
        all.sort();
        assert_eq!(all, whole);
    }
    assert_eq!(counted.map(|shard| shard.len()), [4, 3, 3]);
    // Machines with other releases must agree.
    assert_eq!(hashed[0], ["fails", "holds_0", "holds_2", "holds_5", "holds_7"]);

    sample.edit("src/lib.rs", "fn fails", "fn a_new_name");
    let old = |shards: [Vec<String>; 3]| {
        shards.map(|shard| Vec::from_iter(shard.into_iter().filter(|it| it.starts_with("holds"))))
    };
    assert_eq!(old(shards("hash:")), old(hashed));
    for bad in ["0/3", "4/3", "1", "1/0", "random:1/2"] {
        sample.run(&format!("--partition {bad}")).complains("partition");
    }
}

#[test]
fn merging_gives_the_whole_run_or_says_what_is_wrong() {
    let sample = sample();
    let shard = |file: &str, options: &str| sample.write(file, &sample.json(options).stdout);
    [1, 2, 3].iter().for_each(|it| shard(&format!("{it}.json"), &format!("--partition {it}/3")));
    let lock = sample.read("refute/refute.lock");
    let (whole, merged) =
        (sample.json("").exits(1), sample.json("report --merge 3.json 1.json 2.json").exits(1));
    assert_eq!(sample.read("refute/refute.lock"), lock);
    for field in ["id", "verdict"] {
        assert_eq!(merged.column(field), whole.column(field));
    }
    let sarif = |command: &str| sample.run(&format!("{command} --format sarif")).exits(1).stdout;
    assert_eq!(sarif("report --merge 1.json 2.json 3.json"), sarif("check"));
    let shown = sample.run("report --merge 1.json 2.json 3.json").stdout;
    assert_contains(&shown, "= input: x = 7");
    assert_contains(&shown, "9 proved, 1 refuted");
    assert_contains(&sample.read("target/refute/report.html"), "holds_8");

    shard("half.json", "--partition 1/2");
    shard("filtered.json", "holds --partition 3/3");
    shard("ci.json", "--ci --partition 3/3");
    shard("whole.json", "");
    sample.edit("src/lib.rs", "x != 7", "x != 8");
    shard("edited.json", "--partition 3/3");
    sample.write("empty.json", "");
    sample.write("newer.json", &sample.read("3.json").replace("\"format\": 1", "\"format\": 2"));
    let mut emptied: serde_json::Value = serde_json::from_str(&sample.read("3.json")).unwrap();
    emptied["results"] = serde_json::json!([]);
    sample.write("emptied.json", &emptied.to_string());
    let wrong = [
        ("", "shard 3/3 is missing"),
        ("1.json", "are both shard 1/3"),
        ("half.json", "are not of one run"),
        ("filtered.json", "are not of one run"),
        ("edited.json", "are not of one run"),
        ("ci.json", "was run with --ci"),
        ("whole.json", "had no --partition"),
        ("empty.json", "empty.json: it is empty"),
        ("newer.json", "newer.json: it has format 2"),
        ("emptied.json", "but their run had 10 obligations"),
        ("absent.json", "cannot read the shard absent.json"),
    ];
    for (third, complaint) in wrong {
        sample.run(&format!("report --merge 1.json 2.json {third}")).complains(complaint);
    }
    assert_contains(
        &sample.run("holds_0 --partition count:2/2").exits(0).stdout,
        "no obligation falls",
    );
}

#[test]
fn the_recipe_for_gnu_parallel_notices_what_has_gone() {
    if !is_installed("parallel") {
        return;
    }
    let manual = include_str!("../../docs/ci.md");
    let recipe = manual.split("```sh\n").find(|block| block.contains("parallel ")).unwrap();
    let sample = sample();
    sample.edit("src/lib.rs", "x != 7", "x == x");
    sample.run("").exits(0);
    let run = || {
        Run::of(
            sample.as_user(Command::new("sh").args(["-c", recipe.split("```").next().unwrap()])),
        )
    };
    assert_contains(&run().exits(0).stdout, "10 proved");
    sample.edit("src/lib.rs", "#[kani::proof] fn holds_4", "fn holds_4");
    assert_eq!(run().exits(1).stdout.matches("it was proved, and is gone").count(), 1);
}

#[test]
fn the_workflow_is_valid() {
    if is_installed("actionlint") {
        let workflow = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ci/refute.yml");
        Run::of(Command::new("actionlint").arg(workflow)).exits(0);
    }
}
