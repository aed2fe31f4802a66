use super::*;
use crate::SourceTree;

fn function(source: &str) -> Function {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lib.rs");
    std::fs::write(&file, source).unwrap();
    sites(&SourceTree::load(&file, "2021"))[0].read().unwrap()
}

fn show(clause: &Clause) -> String {
    format!("{} {clause}", clause.role)
}

#[track_caller]
fn reads(output: &str, comment: &str, expected: &[&str]) {
    let comment = String::from_iter(comment.lines().map(|line| format!("/// {line}\n")));
    let source = format!("{comment}fn f(a: u8, b: u8, s: i8, items: &[u8]) -> {output} {{}}");
    let reading = |(_, reading): &(_, Reading)| match reading {
        Reading::Demand(clause) => format!("demands {clause}"),
        Reading::Claim(clause) => show(clause),
        Reading::NeverFails => "never fails".to_owned(),
    };
    assert_eq!(
        Vec::from_iter(function(&source).documentation.readings.iter().map(reading)),
        expected
    );
}

#[test]
fn sentences_become_clauses() {
    reads("u8", "Returns the larger of `a` and `b`.", &["ensures result == a.max(b)"]);
    reads(
        "u8",
        "The result is never\ngreater than `a`. Never panics.",
        &["ensures result <= a", "never fails"],
    );
    reads("u8", "Panics if `b` is zero or `a > b`.", &["requires b != 0 && a <= b"]);
    reads("u8", "# Panics\n\nIf the slice is empty.", &["requires !items.is_empty()"]);
    reads("u8", "`a` must be between 1 and `b`.", &["demands 1 <= a <= b"]);
    reads("bool", "Returns whether `a` is even.", &["ensures result <==> a % 2 == 0"]);
    reads(
        "Result<u8, E>",
        "Returns `Err(E::Big)` if `a` exceeds 9.",
        &["ensures a > 9 ==> result.is_err()"],
    );
    reads(
        "Option<u8>",
        "Returns `a / b`, or `None` if `b` is 0.",
        &[
            "ensures b != 0 ==> result.is_some() ==> result.unwrap() == a / b",
            "ensures b == 0 ==> result.is_none()",
        ],
    );
}

#[test]
fn a_sentence_is_not_made_to_claim_more_than_it_says() {
    reads("bool", "Returns `true` if `a` is zero.", &["ensures a == 0 ==> result"]);
    reads(
        "i8",
        "Returns `s / 2`.",
        &["ensures result == (if s >= 0 { s / 2 } else { -(-s / 2) })"],
    );
    for unclear in [
        "Returns `a + b`, saturating at the limit.",
        "Returns `a` or `b`.",
        "Returns `a ^ 2`.",
        "May panic if `b` is zero.",
        "Panics if `a` is zero and `b` is zero or `s` is zero.",
        "Returns `helper(a)`.",
        "```\nReturns `a`.\n```",
    ] {
        reads("u8", unclear, &[]);
    }
}

#[test]
fn assertions_and_guards_become_clauses() {
    let source = "fn f(items: &mut Vec<u8>, at: usize) -> usize {
        let len = items.len() - 1;
        assert!(at < len * 2, \"far\");
        assert!(items.pop().is_some());
        if at == 7 { return 0; }
        if !at.is_power_of_two() { panic!() }
        let next = work(items);
        debug_assert!(next > at);
        next
    }";
    assert_eq!(
        Vec::from_iter(function(source).checks.iter().map(|check| show(&check.clause))),
        [
            "requires at < (items.len() - 1) * 2",
            "ensures at == 7 ==> result == 0",
            "requires at == 7 || at.is_power_of_two()",
            "ensures at != 7 ==> result > at",
        ]
    );
}

const METHOD: &str =
    "struct S { n: u8, items: Vec<u8> } impl S { fn f(&mut self, s: &str) -> u8 {} }";

#[test]
fn only_places_are_evaluated_as_rust() {
    let scope = function(METHOD).scope;
    let attribute = |text| scope.parse(Role::Ensures, text).unwrap().attribute(&scope);
    assert_eq!(
        attribute("self.items == old(self.items.push(self.n + 1))"),
        "#[cfg_attr(refute, refute::ensures(|_| refute::spec!(\
         self.items == old(self.items.to_vec()).push(old(self.n) + 1))))]"
    );
    assert_eq!(
        attribute("result <= len(s)"),
        "#[cfg_attr(refute, refute::ensures(|result| \
         { let s_len = s.len(); refute::spec!(result <= s_len) }))]"
    );
}

#[test]
fn text_that_is_no_claim_about_the_function_is_refused() {
    let scope = function(METHOD).scope;
    for (role, text, why) in [
        (Role::Ensures, "result == launch(1)", "cannot call `launch`"),
        (Role::Ensures, "result == old(launch())", "cannot call `launch`"),
        (Role::Ensures, "result == self.clear()", "no method `clear`"),
        (Role::Ensures, "result > 0))] fn g() {}", "expected the end"),
        (Role::Ensures, "result == __refute_call", "is no parameter"),
        (Role::Ensures, "forall|s| result > s", "cannot bind `s`"),
        (Role::Ensures, "old(self.n) >= 0", "says nothing"),
        (Role::Requires, "result > 0", "cannot speak of `result`"),
        (Role::Requires, "false", "names no parameter"),
    ] {
        let error = scope.parse(role, text).unwrap_err();
        assert!(error.contains(why), "{text}: {error}");
    }
}

#[test]
fn a_repair_claims_less() {
    let scope = function("fn f(a: u8) -> Option<u8> {}").scope;
    let clause = |text| scope.parse(Role::Ensures, text).unwrap();
    let texts = |all: Vec<Clause>| Vec::from_iter(all.iter().map(Clause::to_string));
    assert_eq!(
        texts(clause("result < a").retypings(&scope)),
        ["result.is_some() ==> result.unwrap() < a"]
    );
    assert_eq!(
        texts(clause("a > 0 ==> result.unwrap() == a").weakenings(&scope)),
        ["a > 0 ==> result.unwrap() <= a", "a > 0 ==> result.unwrap() >= a"]
    );
}

#[test]
fn a_list_is_matched_with_the_argument_and_not_with_its_own_length() {
    let all = templates::postconditions(&function("fn f(items: Vec<u8>, new: u8) -> Vec<u8> {}"));
    let texts = Vec::from_iter(all.iter().map(|(clause, _)| clause.to_string()));
    assert!(texts.contains(&"result == old(items).push(new)".to_owned()), "{texts:#?}");
}
