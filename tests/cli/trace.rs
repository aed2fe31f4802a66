//! `replay --trace`

use serde_json::{Value, json};

use crate::support::{Crate, Run, assert_contains, text};

/// Saves a witness of a harness that draws nothing, which spares the test a search.
fn save_witness(krate: &Crate, obligation: &str, kind: &str) {
    let witness = json!({
        "format": 1, "obligation": obligation, "kind": kind, "message": "", "location": null,
        "inputs": [], "draws": [], "shape": "cbf29ce484222325",
    });
    let name = obligation.rsplit([':', '/']).next().unwrap();
    krate.write(&format!("refute/witnesses/{name}.json"), &witness.to_string());
}

/// The steps of a trace that has no notes, each as `line kind text`, indented by its depth.
#[track_caller]
fn steps(run: &Run, name: &str) -> Vec<String> {
    let trace = &run.result(name)["trace"];
    assert_eq!(trace["notes"], json!([]), "{name}");
    let show = |step: &Value| {
        let indent = " ".repeat(step["depth"].as_u64().unwrap().min(8) as usize);
        format!("{indent}{} {} {}", step["line"], text(&step["kind"]), text(&step["text"]))
    };
    trace["steps"].as_array().unwrap().iter().map(show).collect()
}

/// These are among the steps, in this order, and the last is the last.
#[track_caller]
fn assert_story(steps: &[String], expected: &[&str]) {
    let mut rest = steps.iter();
    for step in expected {
        assert!(rest.any(|each| each == step), "no `{step}` in its place:\n{}", steps.join("\n"));
    }
    assert_eq!(rest.next(), None);
}

#[test]
fn the_papers_input_shows_why_no_sheep_are_sent() {
    let exchange = Crate::copy_of("examples/exchange");
    let source = exchange.read("src/lib.rs");
    let traced = exchange.run("replay --trace paper.json").exits(1).stdout;
    for words in [
        "raw_amounts(price = Price { n: 2, d: 4 }, limits as above, mode = StrictSend)",
        "sheep_receive = 0  ← widen(limits.max_sheep_receive)?",
        "offer_value = 0  ← (wheat_send * n).min(sheep_receive * d)",
        "if wheat_stays → false",
        "sheep = 0  ← offer_value / d",
        "return Err(NoSheepSent)",
    ] {
        assert_contains(&traced, words);
    }
    assert!(traced.trim_end().ends_with("fails: the exchange returned Err(NoSheepSent)"));

    let plain = exchange.json("replay paper.json").exits(1);
    assert_eq!(plain.results()[0].get("trace"), None);
    assert_eq!(exchange.read("src/lib.rs"), source);
}

#[test]
fn every_construct_and_ending_is_traced() {
    let krate = Crate::fixture("trace");
    krate.run("check mean_is_between breaks_a_contract").exits(1);
    for (name, kind) in [
        ("syntax::constructs", "panic"),
        ("syntax::drop_order", "panic"),
        ("syntax::returns_from_a_macro", "panic"),
        ("values::unruly_values", "panic"),
        ("endings::long_loop", "panic"),
        ("endings::overflows_the_stack", "abort"),
        ("endings::reads_too_far", "undefined-behavior"),
        ("endings::depends_on_a_hash", "panic"),
        ("gone", "panic"),
    ] {
        save_witness(&krate, &format!("traced/lib/{name}"), kind);
    }
    let run = krate.json("replay --trace").exits(1);

    assert_eq!(
        steps(&run, "mean_is_between"),
        [
            "2 call mean_is_between(low = 200, high = 201)",
            " 4 value low = 200",
            " 5 call mean(low = 200, high = 201)",
            "  6 failure attempt to add with overflow",
        ]
    );
    let files = &run.result("mean_is_between")["trace"]["steps"];
    assert_eq!([&files[0]["file"], &files[3]["file"]], ["refute/mean.rs", "src/lib.rs"]);
    assert_story(
        &steps(&run, "constructs"),
        &[
            " 6 call clamp(value = 12)",
            "  8 branch while result > 9 → true  (result = 12)",
            "  9 value result = 7  ← result -= 5",
            " 53 value late = 7  ← clamp(CLAMPED.len() as u8 + 5)",
            "  21 call halve(self = 3)",
            "  17 return return None  ← value.halve()?",
            "  18 branch let Some(quarter) = half.halve() → false",
            " 55 value first = Some(2), second = None  ← (second.or(quarter(8)), first)",
            " 56 branch if let Some(small) = first && small < late → true  (small = 2, late = 7)",
            "  24 return return \"text\"",
            " 27 call closure(item = 1) → 2",
            " 66 branch match item: even if even > 2 → false  (even = 2)",
            " 67 branch match item → other  (other = 2)",
            " 69 value list = [2, 9]  ← list.push(9)",
            " 70 value list[0] = 3  ← list[0] += 1",
            " 66 branch break 'items",
            " 8 call Counter::add(self = Counter { count: 1 }, amount = 2)",
            " 79 value bits.number = 2",
            " 30 call later(value = 4)",
            // The field of a packed struct cannot be borrowed, so this function shows less.
            "  47 branch if packed.wide > limit → true",
            " 83 branch assert!(counter.count < awaited) → false  (counter.count = 7, awaited = 5)",
            " 83 failure assertion failed: counter.count < awaited",
        ],
    );
    assert_story(
        &steps(&run, "returns_from_a_macro"),
        &[
            " 122 call checked(value = 0)",
            " 122 call checked(value = 1) → 1",
            " 131 failure explicit panic",
        ],
    );
    // The value is the traced run's, and the message is the ordinary run's.
    assert_story(
        &steps(&run, "drop_order"),
        &[
            " 110 value order = [4, 6, 5, 7, 8, 9, 10, 3, 2, 1]  ← log.take()",
            " 111 failure order = [4, 6, 5, 7, 8, 9, 10, 3, 2, 1]",
        ],
    );
    let values = steps(&run, "unruly_values").join("\n");
    for words in [
        "shapes = [Dot, Line(1), Box { width: 2 }]",
        "again = shown 0 times",
        "draws = Draws, panics = Panics, spins = Spins",
        &format!("rambles = {}…", "é".repeat(80)),
        "(count.get() = 0)",
    ] {
        assert_contains(&values, words);
    }
    assert_story(
        &steps(&run, "breaks_a_contract"),
        &[
            " 54 value now = 6  ← clock()",
            " 39 call first(bytes = [8, 0]) → 8",
            " 33 call grow(value = 8)",
            "  35 return return 4",
            " 32 failure the postcondition of `grow` does not hold",
        ],
    );

    let long = steps(&run, "long_loop");
    assert_story(
        &long,
        &[
            "10 call long_loop()",
            " 1 call add_up(rounds = 1000000)",
            "  null omitted 1,999,883 steps left out",
            "  3 branch for round in 0..rounds  (round = 999999)",
            "  6 failure assertion failed: total == 0",
        ],
    );
    let deep = steps(&run, "overflows_the_stack");
    assert_contains(deep.last().unwrap(), "failure the process had a segmentation fault");
    assert!(long.len() < 200 && deep.len() < 400, "{} and {}", long.len(), deep.len());
    assert_eq!(
        steps(&run, "reads_too_far")[6..],
        [
            " 27 branch for index in 0..5  (index = 2)",
            " 28 failure a read out of bounds (confirmed by the engine)"
        ]
    );
    let fails = run.result("depends_on_a_hash")["status"] == "fails";
    let first = format!("first = Some({})", if fails { 2 } else { 1 });
    assert_contains(&steps(&run, "depends_on_a_hash").join("\n"), &first);
    assert_eq!(
        run.result("gone")["trace"],
        json!({"steps": [], "notes": ["the witness is stale"]})
    );
}

#[test]
fn a_hang_in_a_binary_is_cut_short_and_text_stays_text() {
    let krate = Crate::empty();
    krate.set_manifest_tail("");
    krate.write(
        "src/main.rs",
        r#"fn main() {}
        struct Wipe;
        impl std::fmt::Debug for Wipe {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("\x1b[2J\r")
            }
        }
        #[kani::proof]
        fn hangs() {
            let (wipe, mut odd) = (Wipe, 1u8);
            while odd != 0 { odd = odd.wrapping_add(2); }
        }
        #[kani::proof]
        fn mended() { let answer = 6 * 7; [0; 3].iter().for_each(|zero| drop(zero)); }"#,
    );
    save_witness(&krate, "sample/bin:sample/hangs", "hang");
    save_witness(&krate, "sample/bin:sample/mended", "panic");
    let text = krate.run("replay --trace --timeout 3 --color always").exits(1).stdout;
    for words in [r"wipe = \u{1b}[2J\r", "steps left out", "it did not end within 3 s"] {
        assert_contains(&text, words);
    }
    assert!(!text.contains("\x1b[2J") && text.lines().count() < 200, "{text}");
    let text = krate.run("replay --trace mended").exits(0).stdout;
    assert_contains(&text, "answer = 42  ← 6 * 7");
    assert_contains(&text, "closure(zero = 0)  (3 times)");
}
