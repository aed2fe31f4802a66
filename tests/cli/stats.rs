//! `--stats`, and the advice that follows an `unknown`.

use crate::support::{Crate, assert_contains};

const SOURCE: &str = "\
#[kani::proof]
fn counts() {
    let bytes: [u8; 200] = kani::any();
    let mut high = 0u32;
    for byte in bytes {
        if byte > 100 { high += 1 }
    }
    assert!(high <= 200);
}
#[kani::proof]
fn collatz() {
    let mut n: u128 = kani::any();
    while n > 1 {
        n = if n % 2 == 0 { n / 2 } else { n.wrapping_mul(n).wrapping_add(1) };
    }
}
#[kani::proof]
fn reads_the_clock() {
    let _ = std::time::Instant::now();
}
";

#[test]
fn time_is_charged_to_the_users_loop() {
    let sample = Crate::with_source(SOURCE);
    let run = sample.json("check counts --engine symbolic --stats").exits(0);
    let stats = &run.result("counts")["stats"];
    let places = stats["places"].as_array().unwrap();
    let in_loop = places.iter().find(|place| place["loop"] == true).unwrap();
    assert_eq!(in_loop["location"], "src/lib.rs:5:1");
    assert!(in_loop["forks"].as_u64() > Some(0) && stats["forks"].as_u64() >= Some(200));
    assert_contains(
        &sample.run("check counts --engine symbolic --stats").stdout,
        "the loop at src/lib.rs:5",
    );
    assert!(sample.json("check counts").result("counts").get("stats").is_none());
}

#[test]
fn an_unknown_says_what_to_try() {
    let sample = Crate::with_source(SOURCE);
    let run =
        sample.json("check collatz clock --engine symbolic --timeout 1 --unwind 1000000").exits(3);
    let advice = |name| run.result(name)["suggestions"].to_string();
    assert_contains(&advice("collatz"), "the loop at src/lib.rs:13");
    assert_contains(&advice("collatz"), "a longer `--timeout`");
    assert_contains(&advice("reads_the_clock"), "#[kani::stub]");
    assert_contains(&sample.run("check clock").stdout, "try: replace the call");
}
