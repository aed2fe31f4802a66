//! `explain`

use serde_json::Value;

use crate::support::{Crate, assert_contains, text};

fn explain(package: &Crate, name: &str) -> Value {
    package.json(&format!("explain {name}")).exits(0).result(name)
}

/// Pastes the precondition where the explanation says.
fn paste(package: &Crate, explanation: &Value) {
    let (file, line) = text(&explanation["precondition"]["before"]).split_once(':').unwrap();
    let source = package.read(file);
    let mut lines: Vec<&str> = source.lines().collect();
    lines.insert(line.parse::<usize>().unwrap() - 1, text(&explanation["precondition"]["rust"]));
    package.write(file, &lines.join("\n"));
}

#[test]
fn conditions_are_general_and_their_preconditions_can_be_pasted() {
    let package = Crate::fixture("explain");
    package.run("check").exits(1);
    // From the end of the file, so that pasting moves no line that is still to come.
    let expected = [
        ("framed", "tag && size.width < 2 && cells[1] >= 8", "proved"),
        ("share", "part as u32 * 100 / total as u32 > 100", "proved"),
        ("peek", "at == 4", "proved"),
        ("percent", "ratio.is_nan()", "proved"),
        ("digit", "matches!(&letter, Some(letter_value) if *letter_value < '0')", "proved"),
        ("quotient", "a == i32::MIN && *b == -1", "proved"),
        ("item", "index >= items.len()", "bounded"),
        ("midpoint", "low.checked_add(high).is_none()", "proved"),
    ];
    let explanations = expected.map(|(name, ..)| explain(&package, name));
    for (explanation, (_, condition, verdict)) in explanations.iter().zip(expected) {
        assert_eq!(explanation["condition"]["expression"], condition);
        assert_eq!(explanation["precondition"]["verdict"], verdict);
        assert_eq!(explanation["condition"]["limits"].is_string(), verdict == "bounded");
        paste(&package, explanation);
    }
    let run = package.json("check").exits(1);
    for (name, _, verdict) in expected {
        assert_eq!(run.result(name)["verdict"], verdict, "{name}");
    }

    let [framed, _, peek, ..] = &explanations;
    assert_eq!(
        framed["free"]["inputs"],
        serde_json::json!(["size.height", "cells[0]", "cells[2]"])
    );
    assert_eq!(peek["kind"], "undefined-behavior");
    assert_eq!(peek["nearest_passing"]["changes"], serde_json::json!(["at = 3"]));
    assert_eq!(peek["nearest_passing"]["minimal"], true);
    package.run("explain midpoint").complains("it no longer fails");
}

#[test]
fn it_claims_no_more_than_it_has_checked() {
    let package = Crate::fixture("explain");
    package.run("check slot always second_word run").exits(1);

    let slot = explain(&package, "Ring::slot");
    assert_eq!(slot["condition"]["expression"], "self.size == 0");
    assert_contains(text(&slot["condition"]["limits"]), "is made by `new`");
    assert!(slot["precondition"].is_null());
    assert_contains(text(&slot["notes"][0]), "no precondition to paste");

    let always = explain(&package, "always");
    assert_eq!(
        (text(&always["condition"]["expression"]), text(&always["notes"][0])),
        ("true", "no input passes")
    );

    let precondition = &explain(&package, "second_word")["precondition"];
    assert_eq!(precondition["verdict"], "refuted");
    assert_contains(text(&precondition["next"]["message"]), "char boundary");

    let shown = package.run("explain run").exits(0).stdout;
    assert_contains(&shown, "too far \\u{1b}[31m");
    assert_contains(&shown, "this is sufficient: other inputs may fail too");
    assert_contains(&shown, "changed: command.steps = 100");
}

#[test]
fn the_nearest_input_is_found_far_away_and_a_shadowed_name_gives_no_precondition() {
    let package = Crate::with_source(
        "#[cfg(kani)] #[kani::proof] fn large() { let size: u64 = kani::any(); assert!(size > 123_456_789); }
         #[cfg(kani)] #[kani::proof] fn shadowed() {
             let x: u8 = kani::any();
             let x = x ^ 0xff;
             let y: bool = kani::any();
             assert!(x != 7 || y);
         }
         #[cfg(kani)] #[kani::proof] #[kani::should_panic] fn calm() {}",
    );
    package.run("check").exits(1);
    assert_eq!(explain(&package, "large")["nearest_passing"]["changes"][0], "size = 123456790");
    let shadowed = explain(&package, "shadowed");
    assert!(shadowed["precondition"].is_null(), "{shadowed:#}");
    assert_contains(&package.run("explain calm").exits(3).stdout, "Not explained");
    package.run("explain missing").complains("neither a file nor an obligation");
}
