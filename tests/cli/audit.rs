//! `audit`

use serde_json::{Value, json};

use crate::support::{Crate, Run, assert_contains, text};

fn assumption(run: &Run, obligation: &str, statement: &str) -> Value {
    let all = run.result(obligation)["assumptions"].as_array().unwrap().clone();
    all.into_iter()
        .find(|each| each["statement"] == statement)
        .unwrap_or_else(|| panic!("no `{statement}`"))
}

/// As `caller: status`.
fn sites(assumption: &Value) -> Vec<String> {
    let show = |site: &Value| format!("{}: {}", text(&site["caller"]), text(&site["status"]));
    let mut sites: Vec<_> =
        assumption["callers"][0]["sites"].as_array().unwrap().iter().map(show).collect();
    sites.sort();
    sites
}

#[test]
fn each_kind_of_assumption_is_reviewed() {
    let package = Crate::fixture("audit");
    let run = package.json("audit").exits(1);

    let consistency = &run.result("impossible")["consistency"];
    assert_eq!(
        *consistency,
        json!({"status": "contradictory", "conflict": ["y_x", "y_200_x_100"], "minimal": true})
    );
    let unreachable = run.result("scale_fits")["unreachable"].as_array().unwrap().clone();
    let unreachable: Vec<_> = unreachable
        .iter()
        .map(|each| (text(&each["text"]), each["because_of_assumptions"] == true))
        .collect();
    assert_eq!(unreachable, [("assert_eq!(level, 0)", true), ("a bright level", true)]);

    let count = assumption(&run, "mean", "count > 0");
    assert_eq!(count["need"]["witness"]["message"], "attempt to divide by zero");
    assert_eq!(sites(&count), ["careful_mean: guaranteed", "through: violated"]);
    let witness = &count["callers"][0]["sites"]
        .as_array()
        .unwrap()
        .iter()
        .find(|site| site["status"] == "violated")
        .unwrap()["witness"];
    assert_eq!(
        (text(&witness["entry_point"]), text(&witness["inputs"][1]["value"])),
        ("careless_mean", "0")
    );
    let total = assumption(&run, "mean", "total < 1000");
    assert_eq!(
        (text(&total["need"]["status"]), text(&total["need"]["verdict"])),
        ("unneeded", "proved")
    );
    assert_eq!(total["callers"][0]["status"], "guaranteed");

    // In a helper; and the caller's own assertion is what keeps it.
    let level = assumption(&run, "scale_fits", "level < 20");
    assert_eq!(
        (sites(&level), text(&level["need"]["witness"]["label"])),
        (vec!["dim: guaranteed".to_owned()], "local-only")
    );
    // A vector is lent as a slice, and one caller is in another member.
    let bytes = assumption(&run, "first_of_some", "!bytes.is_empty()");
    assert_eq!(sites(&bytes), ["first_of_rest: violated", "first_or_zero: guaranteed"]);
    assert!(bytes["callers"][0]["sites"][1]["limits"].is_string());
    // Only a binary leads there.
    assert_eq!(
        sites(&assumption(&run, "less_of_positive", "|count| *count > 0")),
        ["hidden: unknown"]
    );
    assert_eq!(
        sites(&assumption(&run, "top_within", "depth < stack.0.len()")),
        ["below_top: violated"]
    );
    assert_eq!(assumption(&run, "top_within", "spare > 3")["callers"], json!([]));
    // It has narrowed the input's shape, which dropping it must undo.
    assert_eq!(assumption(&run, "short_sums_fit", "bytes.len() <= 2")["need"]["status"], "needed");

    let witness = |name| run.result(name)["witnesses"][0].clone();
    assert_eq!(witness("halving_shrinks")["label"], "local-only");
    assert_eq!(witness("halving_is_exact")["label"], "public-api");
    assert_eq!(witness("halving_is_exact")["reached_by"][0]["entry_point"], "halve_small");

    let shown = package.run("audit scale_fits halving").exits(0).stdout;
    assert_contains(&shown, "guaranteed  where dim calls scale, at src/lib.rs:25");
    package.edit("src/lib.rs", "assert!(level < 10);", "assert!(level <= 20);");
    assert_contains(&package.run("audit scale_fits").exits(1).stdout, "input: level = 20");
    package.edit(
        "Cargo.toml",
        "[package]",
        "[package]\nmetadata.refute.allow = [{ name = 'scale_fits', reason = 'known' }]",
    );
    package.run("audit scale_fits").exits(0);
}

/// A call that no checked entry point shows must keep `guaranteed` from being said.
#[test]
fn no_way_to_a_call_is_overlooked() {
    let callers = [
        (
            "by_pointer",
            "pub fn by_pointer(x: u8) -> u8 { let f: fn(u8) -> u8 = by_pointer_; std::hint::black_box(f)(x) }",
            "violated",
        ),
        (
            "by_closure",
            "pub fn by_closure(x: Option<u8>) -> Option<u8> { x.map(|x| by_closure_(x)) }",
            "violated",
        ),
        ("by_name", "pub fn by_name(x: Option<u8>) -> Option<u8> { x.map(by_name_) }", "violated"),
        (
            "caught",
            "pub fn caught(x: u8) -> bool { std::panic::catch_unwind(|| caught_(x)).is_ok() }",
            "violated",
        ),
        ("second", "pub fn second(x: u8) -> u8 { second_(1) / 2 + second_(x) / 2 }", "violated"),
        (
            "dropped",
            "pub struct Guard(pub u8); impl Drop for Guard { fn drop(&mut self) { dropped_(self.0); } } pub fn guard(x: u8) { drop(Guard(x)) }",
            "violated",
        ),
        (
            "unsafely",
            "pub unsafe fn unsafely(x: u8) -> u8 { shared(x) } fn shared(x: u8) -> u8 { unsafely_(x) } pub fn safely() -> u8 { shared(1) }",
            "unknown",
        ),
        (
            "generic",
            "pub trait Odd { fn get(&self) -> u8; } pub fn generic<T: Odd>(x: T) -> u8 { inner(x.get()) } fn inner(x: u8) -> u8 { generic_(x) } pub fn one() -> u8 { generic_(1) }",
            "unknown",
        ),
        (
            "effect",
            "pub fn effect(x: u8) -> u8 { let _ = std::fs::metadata(\"x\"); effect_(x) }",
            "unknown",
        ),
        ("kept", "pub fn kept(x: u8) -> u8 { kept_(x | 1) }", "guaranteed"),
    ];
    let each = |(name, caller, _): &(&str, &str, &str)| {
        let harness = format!(
            "#[cfg(kani)] #[kani::proof]\nfn {name}_proof() {{\nlet x: u8 = kani::any();\nkani::assume(x > 0);\n{name}_(x);\n}}"
        );
        format!(
            "fn {name}_(x: u8) -> u8 {{\n//! Halves.\n100 / x\n}}\n{}\n{harness}\n",
            caller.replace("} ", "}\n")
        )
    };
    let run =
        Crate::with_source(&String::from_iter(callers.iter().map(each))).json("audit").exits(1);
    for (name, _, status) in callers {
        let callers = &assumption(&run, &format!("{name}_proof"), "x > 0")["callers"][0];
        assert_eq!(callers["status"], status, "{name}: {callers:#}");
    }
}

#[test]
fn a_limit_of_the_tools_is_no_contradiction_and_an_invariant_can_be_dropped() {
    let package = Crate::with_source(
        "pub struct Even(pub u8);
         #[cfg(kani)] impl kani::Invariant for Even { fn is_safe(&self) -> bool { self.0 % 2 == 0 } }",
    );
    package.write(
        "refute/claims.rs",
        "#[refute::obligation] fn long(text: String) { refute::assume!(text.len() > 100); }
         #[refute::obligation] fn both(_text: String, x: u8) { refute::assume!(x > 5); refute::assume!(x < 3); }
         #[refute::obligation] fn next_fits(even: Even) { let _ = even.0 + 1; }",
    );
    let run = package.json("audit long next_fits --engine symbolic --timeout 5").exits(0);
    assert_eq!(run.result("long")["consistency"]["status"], "unknown");
    assert_eq!(
        assumption(&run, "next_fits", "`Even::is_safe` holds")["need"]["witness"]["inputs"][0]["value"],
        "Even(255)"
    );
    assert_contains(&package.run("audit both").exits(1).stdout, "CONTRADICTORY");
}

/// None of these may be called `guaranteed` or `local-only` without a limit.
#[test]
fn a_function_that_escapes_or_is_named_unseen_has_unknown_callers() {
    let ways = [
        ("returned", "pub fn give() -> fn(u8) -> u8 { returned }"),
        ("captured", "pub fn capture() -> Box<dyn Fn(u8) -> u8> { Box::new(|x| captured(x)) }"),
        ("listed", "pub static TABLE: [fn(u8) -> u8; 1] = [listed];"),
        ("awaited", "pub async fn later(x: u8) -> u8 { awaited(x) }"),
        ("elsewhere", "#[cfg(windows)] pub fn there(x: u8) -> u8 { elsewhere(x) }"),
        ("expanded", "#[macro_export] macro_rules! zero { () => { $crate::expanded(0) } }"),
    ];
    let each = |(name, way): &(&str, &str)| {
        format!(
            "#[cfg_attr(refute, refute::requires(x > 0))]\nfn {name}(x: u8) -> u8 {{ 100 / x }}\n\
             pub fn {name}_one() -> u8 {{ {name}(1) }}\n{way}\n"
        )
    };
    let run = Crate::with_source(&String::from_iter(ways.iter().map(each))).json("audit").exits(0);
    for (name, _) in ways {
        let reviewed = assumption(&run, name, "x > 0");
        assert_eq!(reviewed["callers"][0]["status"], "unknown", "{name}: {reviewed:#}");
        assert_eq!(reviewed["need"]["witness"]["label"], "unknown", "{name}: {reviewed:#}");
    }
}

#[test]
fn callers_are_held_to_what_the_obligation_says_of_that_call_alone() {
    let package = Crate::with_source(
        "fn next(x: u8) -> u8 { x + 1 }
         pub fn call_next(x: u8) -> u8 { next(x) }
         fn either(x: u8, divide: bool) -> u8 { if divide { 100 / x } else { x } }
         pub fn never_divides(x: u8) -> u8 { either(x, false) }
         fn encode(x: u8) -> u8 { x }
         fn decode(x: u8) -> u8 { 100 / x }
         pub fn call_encode(x: u8) -> u8 { encode(x | 1) }
         pub fn call_decode(x: u8) -> u8 { decode(x) }
         #[cfg_attr(refute, refute::requires(x > 0))]
         fn inner(x: u8) -> u8 { 100 / x }
         #[cfg_attr(refute, refute::requires(x > 0))]
         pub fn outer(x: u8) -> u8 { inner(x) }
         #[cfg_attr(refute, refute::requires(x % 2 == 0))]
         pub fn again(x: u8) -> u8 { if x == 100 { again(x - 1) } else { x } }
         #[cfg_attr(refute, refute::requires(x > 0))]
         fn after(x: u8) -> u8 { 10 / x }
         #[cfg_attr(refute, refute::requires(x > 0))]
         fn before(x: u8) -> u8 { x }
         pub fn in_turn(x: u8) -> u8 { before(x);
             after(x) }",
    );
    package.write(
        "refute/claims.rs",
        "#[refute::obligation] fn capped(x: u8, cap: u8) {
             refute::assume!(x < cap);
             refute::assume!(x != 255);
             assert!(next(x) <= cap);
         }
         #[refute::obligation] fn divides(x: u8) {
             refute::assume!(x != 0);
             either(x, true);
         }
         #[refute::obligation] fn two(x: u8) {
             refute::assume!(x != 0);
             encode(x);
             decode(x);
         }
         #[refute::obligation] fn long(v: Vec<u8>, i: usize) {
             let n = v.len();
             refute::assume!(i < n);
             refute::assume!(i >= 100);
         }",
    );
    let run = package.json("audit --timeout 15").exits(1);
    let statuses = |obligation, statement| {
        let callers = assumption(&run, obligation, statement)["callers"].clone();
        Vec::from_iter(
            callers.as_array().unwrap().iter().map(|each| text(&each["status"]).to_owned()),
        )
    };
    assert!(statuses("capped", "x < cap").is_empty());
    assert_eq!(statuses("capped", "x != 255"), ["violated"]);
    assert_eq!(statuses("divides", "x != 0"), ["guaranteed"]);
    assert_eq!(statuses("two", "x != 0"), ["guaranteed", "violated"]);
    assert_eq!(statuses("again", "x % 2 == 0"), ["violated"]);
    let inner = assumption(&run, "inner", "x > 0");
    assert_contains(
        text(&inner["callers"][0]["sites"][0]["limits"]),
        "`outer` is called only where x > 0",
    );
    // An earlier precondition is not checked in a plain build, so it stops no caller.
    assert_eq!(assumption(&run, "after", "x > 0")["need"]["witness"]["label"], "public-api");
    assert_eq!(run.result("long")["consistency"]["status"], "unknown");
}
