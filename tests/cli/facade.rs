use std::sync::LazyLock;

use serde_json::json;

use crate::support::{Crate, Run, assert_contains, text};

static CHECKED: LazyLock<Run> =
    LazyLock::new(|| Crate::fixture("facade").json("check --engine symbolic").exits(1));

#[test]
fn every_harness_is_found_and_gets_its_verdict() {
    CHECKED.assert_named_verdicts(24);
}

#[test]
fn inputs_have_their_names_and_read_as_rust() {
    assert_eq!(
        CHECKED.inputs("refuted_named_values"),
        [
            "command: Command = Command::Turn(true, -77)",
            "smallest: i64 = i64::MIN",
            r"letter: char = '\n'",
            "maybe: Option<[u16; 2]> = Some([1, u16::MAX])",
        ]
    );
    assert_eq!(
        CHECKED.inputs("refuted_bounded_values"),
        [
            "packet: Packet = Packet { tag: 1, body: vec![7, 8] }",
            r#"text: String = String::from("\"")"#
        ]
    );
}

#[test]
fn a_hand_written_generator_shows_its_own_draws() {
    assert_eq!(
        CHECKED.inputs("refuted_named_after_parameters"),
        ["balance: u32 = 5", "amount.half: u8 = 3"]
    );
    assert_eq!(
        CHECKED.inputs("refuted_tuple_of_generators"),
        ["left.half: u8 = 1", "right.half: u8 = 2", "near: u32 = u32::MAX - 1"]
    );
}

#[test]
fn a_panic_in_the_standard_library_points_at_the_users_line() {
    let witness = CHECKED.witness("refuted_within_the_standard_library");
    assert_eq!(witness["location"], "src/values.rs:95:13");
    assert_contains(text(&witness["message"]), "divide by zero");
    assert_contains(text(&witness["calls"][0]["function"]), "Duration");
}

#[test]
fn should_panic_wants_a_panic_and_nothing_else() {
    assert_eq!(CHECKED.witness("refuted_no_input_panics")["kind"], "missing-panic");
    assert_eq!(CHECKED.witness("refuted_abort_is_no_panic")["kind"], "abort");
}

#[test]
fn covers_are_met_or_not() {
    let expected = json!([
        {"message": "seven", "location": "src/attributes.rs:41:5", "status": "met"},
        {"message": "too large", "location": "src/attributes.rs:42:5", "status": "unmet"},
    ]);
    assert_eq!(CHECKED.result("proved_covers")["covers"], expected);
}

#[test]
fn a_reason_names_the_limit_or_operation_and_the_users_line() {
    CHECKED.assert_reason("bounded_loop_is_cut_off", "after 3 rounds");
    CHECKED.assert_reason(
        "unknown_pointer_question",
        "a valid `core::option::Option<u8>` at src/attributes.rs:61",
    );
}

#[test]
fn a_refutation_reads_like_a_compiler_error() {
    let sample = Crate::with_source(
        "#[kani::proof]\nfn negates() {\n    let x: i64 = kani::any();\n    let _ = -x;\n}\n",
    );
    let run = sample.run("").exits(1);
    assert_contains(&run.stdout, "  REFUTED  negates");
    assert_contains(
        &run.stdout,
        "
error: negates does not hold
 --> src/lib.rs:4:13
  |
4 |     let _ = -x;
  |             ^^ attempt to negate with overflow
  |
  = input: x = i64::MIN
  = replayed natively: fails
  = next: cargo refute explain refute/witnesses/negates-",
    );
}

#[test]
fn a_message_stays_text() {
    let sample =
        Crate::with_source(r#"#[kani::proof] fn shouts() { panic!("a\tb\\n\u{1b}[2J\npassed") }"#);
    assert_eq!(sample.json("check").witness("shouts")["message"], "a\tb\\n\u{1b}[2J\npassed");
    assert!(!sample.run("--color always").exits(1).stdout.contains("\u{1b}[2J"));
}

#[test]
fn loop_contracts_compile_and_are_never_assumed() {
    let source = r#"
        #![cfg_attr(kani, feature(stmt_expr_attributes, proc_macro_hygiene))]
        fn count(limit: u8) -> u8 {
            let mut done = 0;
            #[cfg_attr(kani, kani::loop_invariant(done < 3 && on_entry(done) <= prev(done)))]
            #[cfg_attr(kani, kani::loop_modifies(&done))]
            #[cfg_attr(kani, kani::loop_decreases(limit - done))]
            while done < limit {
                done += 1;
            }
            #[cfg_attr(kani, kani::loop_invariant(kani::index <= 2))]
            for _ in 0..2 {}
            done
        }

        #[kani::proof]
        fn refuted_despite_a_false_invariant() {
            assert!(count(kani::any()) < 3);
        }
    "#;
    Crate::with_source(source).json("check").exits(1).assert_named_verdicts(1);
}

#[test]
fn a_generated_input_may_be_part_of_a_larger_object() {
    let source = r#"
        use kani::mem::{is_inbounds, same_allocation};
        #[kani::requires(same_allocation(first, second) || *first == 0)]
        pub fn bounded_in_one_object(first: &u8, second: &u8) {
            assert_eq!(*first, 0);
        }

        #[kani::requires(is_inbounds((first as *const u8).wrapping_add(index)))]
        pub fn bounded_with_more_after_it(first: &u8, index: usize) {
            assert_eq!(index, 0);
        }
    "#;
    let run = Crate::with_source(source).json("check");
    run.assert_named_verdicts(2);
    run.assert_reason("bounded_in_one_object", "a whole object of its own");
    run.assert_reason("bounded_with_more_after_it", "a whole object of its own");
}
