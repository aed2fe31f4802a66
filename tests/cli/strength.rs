//! `audit --strength`.

use serde_json::Value;

use crate::support::{Crate, Run, assert_contains, text};

struct Mutants(Vec<Value>);

impl Mutants {
    fn of(run: &Run) -> Self {
        let document: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
        Self(document["strength"]["mutants"].as_array().unwrap().clone())
    }

    /// The replacements in a function that have this status.
    fn with(&self, function: &str, status: &str) -> Vec<&str> {
        let fits = |mutant: &&Value| mutant["function"] == function && mutant["status"] == status;
        self.0.iter().filter(fits).map(|mutant| text(&mutant["replacement"])).collect()
    }

    #[track_caller]
    fn get(&self, function: &str, replacement: &str) -> &Value {
        let fits = |it: &&Value| it["function"] == function && it["replacement"] == replacement;
        self.0.iter().find(fits).unwrap_or_else(|| panic!("{function} has no `{replacement}`"))
    }
}

#[test]
fn each_mutant_is_killed_or_survives_or_is_undecided() {
    let shop = Crate::fixture("strength");
    let source = shop.read("src/lib.rs");
    let mutants = Mutants::of(&shop.json("audit --strength --timeout 600").exits(0));

    // Nothing of the harnesses, their generator or their stub, nor what no obligation calls.
    let mut functions: Vec<_> = mutants.0.iter().map(|it| text(&it["function"])).collect();
    functions.dedup();
    assert_eq!(
        functions.join(" "),
        "is_adult total discount wide wait is_open wrong log stamp half low_bit!::$name"
    );

    assert_eq!(mutants.with("is_adult", "survived"), ["âge > 18", "19"]);
    assert_eq!(mutants.with("is_adult", "killed"), ["âge < 18", "17", "0"]);
    let boundary = mutants.get("is_adult", "âge > 18");
    assert_eq!(
        (text(&boundary["location"]), text(&boundary["original"])),
        ("src/lib.rs:2:9", "âge >= 18")
    );
    assert_eq!((&boundary["bounded"], &boundary["unreached"]), (&false.into(), &false.into()));
    assert_eq!(mutants.get("is_adult", "17")["killed_by"], "shop/lib/children_are_not_adults");

    // The body of a contract, but not its clauses.
    assert_eq!(mutants.with("total", "killed"), ["sum -= b"]);
    assert_eq!(mutants.0.iter().filter(|it| it["function"] == "total").count(), 1);
    // The product is behind a feature that is off.
    assert_eq!(mutants.with("discount", "survived"), ["items.max(9)", "10", "8", "0"]);
    assert_eq!(mutants.get("discount", "10")["unreached"], true);
    // Its obligation holds only if operands run once and the literal keeps its width.
    assert_eq!(mutants.get("wide", "next().min(next())")["status"], "killed");
    // Shifting by 0 hangs, which kills.
    assert_eq!(mutants.with("wait", "survived"), ["left <<= 1", "2"]);
    assert!(mutants.with("wait", "undecided").is_empty());
    // So does leaving no input.
    assert_eq!(mutants.with("is_open", "killed"), ["hour != 9", "10", "8", "0"]);
    // The stub stays in place, though a mutant of `greeting` did not compile.
    assert_eq!(mutants.with("stamp", "killed").len(), 4);
    // Another crate, of 2015 and without `std`.
    assert_eq!(mutants.with("half", "survived"), ["amount.div_ceil(2)"]);
    assert_eq!(mutants.with("low_bit!::$name", "killed"), ["value | 1", "2", "0"]);

    assert_eq!(mutants.with("wrong", "undecided"), ["x + 1", "2", "0"]);
    assert_contains(text(&mutants.get("log", "level <= 200")["reason"]), "--allow-effects");
    assert!(!shop.path("log.txt").exists());
    // The one obligation that the real code fails.
    assert_eq!(shop.path("refute/witnesses").read_dir().unwrap().count(), 1);
    assert_eq!(shop.read("src/lib.rs"), source);
}

#[test]
fn survivors_are_listed_by_line_for_the_chosen_obligations() {
    let sample = Crate::with_source(
        "pub fn count(text: &[u8]) -> usize {
            text.len() / 2 // \x1b[2J
        }
        #[refute::obligation]
        fn at_most_all(text: &[u8]) { assert!(count(text) <= text.len()); }
        #[refute::obligation]
        fn at_most_one(text: &[u8]) { assert!(count(text) <= 1); }
        #[refute::obligation]
        fn exact() { assert_eq!(count(b\"abc\"), 1); }",
    );
    let output = sample.run("audit --strength at_most --max-len 4 --timeout 600 --color always");
    let output = output.exits(0).stdout;
    assert_contains(
        &output,
        r"src/lib.rs:2, in `count`
    text.len() / 2 // \u{1b}[2J
               ^ `text.len() / 2` to `text.len().div_ceil(2)` (bounded)
                 ^ `2` to `3` (bounded)
                 ^ `2` to `1` (bounded)
",
    );
    assert_contains(&output, "at_most_one is refuted");
    assert_contains(&output, "5 mutants: 2 killed, 3 survived, 0 undecided");
    assert_contains(&output, "equivalent to the real code");
}
