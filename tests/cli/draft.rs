//! `draft`, with no model and with a scripted one.

use std::path::Path;

use serde_json::{Value, json};

use crate::scripted::{KEY, Server, says};
use crate::support::{Crate, Run, assert_contains, text};

fn draft(package: &Crate, arguments: &str, status: i32) -> Value {
    package.json(&format!("draft {arguments}")).exits(status).results().remove(0)
}

/// As `verdict role clause (source)`.
fn listed(entries: &Value) -> Vec<String> {
    let line = |entry: &Value| {
        let [verdict, role, clause] = ["verdict", "role", "clause"].map(|it| text(&entry[it]));
        format!("{verdict} {role} {clause} ({})", text(&entry["source"]["kind"]))
    };
    entries.as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_lists(entries: &Value, line: &str) {
    assert!(listed(entries).iter().any(|each| each == line), "{line}: {:#?}", listed(entries));
}

fn values(witness: &Value) -> Vec<&str> {
    witness["inputs"].as_array().unwrap().iter().map(|input| text(&input["value"])).collect()
}

#[test]
fn a_contract_comes_from_the_comment_the_assertion_and_runs_and_can_be_pasted() {
    let package = Crate::fixture("draft");
    let source = package.read("src/lib.rs");
    let result = draft(&package, "midpoint", 0);
    assert_eq!(
        listed(&result["clauses"]),
        [
            "proved requires low <= high (assertion)",
            "proved ensures low <= result <= high (documentation)",
            "proved ensures result == (low + high) / 2 (runs)",
        ]
    );
    let [loose, exact] = [1, 2].map(|at| &result["clauses"][at]["strength"]);
    assert!(loose["survived"].as_u64() > Some(0) && loose["killed"].as_u64() > Some(0));
    assert_eq!((&exact["survived"], &result["strength"]["survived"]), (&json!(0), &json!(0)));
    assert_eq!((&result["rounds"], &result["model"]), (&json!(1), &Value::Null));
    assert_eq!(package.read("src/lib.rs"), source);

    // Until it is pasted, it has no part in a check.
    assert_eq!(package.json("check midpoint").exits(1).result("midpoint")["source"], "auto");
    let written = package.read(text(&result["path"]));
    package.edit("src/lib.rs", "pub fn midpoint", &format!("{written}pub fn midpoint"));
    assert_eq!(package.json("check").exits(0).column("verdict"), ["proved"]);

    let again = draft(&package, "midpoint --mutants 0", 0);
    assert!(again["clauses"].as_array().unwrap().iter().all(|it| it["is_present"] == true));
}

#[test]
fn a_false_comment_is_a_finding_with_its_witness_and_is_repaired() {
    let package = Crate::fixture("draft");
    let result = draft(&package, "larger --mutants 0", 1);
    let finding = &result["findings"][0];
    assert_eq!(finding["sentence"]["text"], "Returns the larger of `a` and `b`.");
    assert_eq!(values(&finding["witness"])[0], "77");
    assert_lists(&result["clauses"], "proved ensures result <= a.max(b) (documentation)");
    assert_lists(&result["clauses"], "proved ensures a == 77 ==> result == b (guard)");

    let run = package.run("draft share --mutants 0 -q").exits(1);
    assert_contains(&run.stdout, "error: the documentation of `share` is false");
    assert_contains(&run.stdout, "but it returns on total = 0, parts = 0");
}

#[test]
fn a_precondition_is_taken_only_if_it_is_demanded_or_leaves_out_nothing_that_works() {
    let package = Crate::fixture("draft");
    let result = draft(&package, "gap --mutants 0", 1);
    assert_eq!(listed(&result["clauses"])[0], "proved requires from <= to (runs)");
    // That does not make the comment true.
    assert_eq!(result["findings"][0]["sentence"]["text"], "Never panics.");

    let result = draft(&package, "advance --mutants 0", 0);
    assert_eq!(listed(&result["clauses"])[0], "assumed requires step < 100 (documentation)");
    assert_lists(&result["clauses"], "proved ensures result == step + 100 (runs)");

    // `value < 7` would hide the failure.
    let result = draft(&package, "scramble --mutants 0", 1);
    assert_eq!((text(&result["verdict"]), values(&result["witness"])), ("refuted", vec!["13"]));
    assert!(listed(&result["clauses"]).iter().all(|line| !line.contains("requires")));
}

#[test]
fn methods_get_old_values_and_branches_get_cases() {
    let package = Crate::fixture("draft");
    let clauses = &draft(&package, "Counter::tick --mutants 0", 0)["clauses"];
    let step = "old(self.count) < old(self.limit) ==> self.count == old(self.count) + 1";
    assert_lists(clauses, &format!("proved ensures {step} (runs)"));
    assert_lists(clauses, "proved ensures self.limit == old(self.limit) (runs)");
}

#[test]
fn what_holds_only_of_short_slices_is_not_proved() {
    let result = draft(&Crate::fixture("draft"), "position --mutants 0 --max-len 3", 0);
    let documented = "bounded ensures items.is_empty() ==> result.is_none() (documentation)";
    assert_lists(&result["clauses"], documented);
    assert_contains(&listed(&result["clauses"]).join("\n"), "items[result.unwrap()] == wanted");
    assert!(listed(&result["clauses"]).iter().all(|line| line.starts_with("bounded")));
}

#[test]
fn a_const_fn_without_std_in_the_first_edition_gets_a_contract() {
    let package = Crate::with_source(
        "#![no_std]\n#![forbid(unsafe_code)]\nconst fn next(x: u8) -> u8 { x + 1 }",
    );
    package.edit("Cargo.toml", "2021", "2015");
    assert_eq!(
        listed(&draft(&package, "next", 0)["clauses"]),
        ["proved requires x < 255 (runs)", "proved ensures result == x + 1 (runs)"]
    );
}

#[test]
fn an_assertion_that_some_runs_never_reach_hides_none_of_them() {
    let package = Crate::with_source(
        "/// The result is positive.
        pub fn ratio(a: u8, b: u8) -> u8 {
            match b { 0 => return 0, _ => {} }
            assert!(a / b > 0);
            a
        }",
    );
    let result = draft(&package, "ratio --mutants 0", 1);
    assert_eq!(values(&result["findings"][0]["witness"]), ["0", "0"]);
}

#[test]
fn an_edited_draft_is_kept() {
    let (package, path) = (Crate::fixture("draft"), "refute/drafts/advance.txt");
    for _ in 0..2 {
        assert_eq!(draft(&package, "advance --mutants 0", 0)["path"], path);
    }
    package.edit(path, "step < 100))", "step < 50))");
    let run = package.run("draft advance --mutants 0 -q").exits(0);
    assert_contains(&run.stderr, "advance.txt has been edited, so it is left as it is");
    assert_contains(&package.read(path), "step < 50");
    assert_contains(&package.read("refute/drafts/advance.2.txt"), "step < 100");
}

#[test]
fn what_cannot_be_drafted_is_refused_with_the_cause_and_sent_nowhere() {
    let (package, server) = (Crate::fixture("draft"), Server::in_turn(vec![says("{}")]));
    for (arguments, cause) in [
        ("midpiont", "the nearest is `midpoint`"),
        ("tick", "Counter::tick"),
        ("later", "it is `async`"),
        ("save", "--allow-effects"),
        ("peek", "it is `unsafe`"),
        ("extra", "it is not in this build"),
        ("gap --rounds 0", "--rounds"),
    ] {
        package.run(&format!("draft {arguments} --model-url {}", server.url())).complains(cause);
    }
    package.run("draft gap --model tiny").complains("--model-url");
    let run = package.run("draft gap --model-url http://me:hidden@127.0.0.1");
    assert!(!run.stderr.contains("hidden"));
    run.complains("a key belongs in REFUTE_API_KEY");
    package
        .set_manifest_tail(&format!("[package.metadata.refute]\nmodel-url = {:?}", server.url()));
    package.run("draft gap").complains("model-url");
    assert!(server.requests().is_empty() && !package.path("saved").exists());
}

fn with_model(function: &str, server: &Server) -> String {
    format!("{function} --mutants 0 --model-url {}", server.url())
}

#[test]
fn a_model_is_told_of_counterexamples_and_errors_and_its_repairs_are_checked() {
    let first = json!({
        "requires": ["value != 13"],
        "ensures": ["result > 0", "result.len() == 1", "result == std::process::exit(0)"],
    });
    let second = json!({"ensures": ["value == 0 ==> result == 1"]});
    let server = Server::in_turn(vec![
        says(&format!("Here it is:\n```json\n{first}\n```")),
        says(&second.to_string()),
    ]);
    let result = draft(&Crate::fixture("draft"), &with_model("scramble", &server), 0);
    assert_lists(&result["clauses"], "proved requires value != 13 (model)");
    assert_lists(&result["clauses"], "proved ensures value == 0 ==> result == 1 (model)");
    assert_lists(&result["rejected"], "refuted ensures result > 0 (model)");
    assert_lists(&result["rejected"], "invalid ensures result.len() == 1 (model)");
    assert_eq!(result["model"]["refused"][0]["text"], "result == std::process::exit(0)");
    let spent = ["calls", "prompt_tokens", "completion_tokens"].map(|it| &result["model"][it]);
    assert_eq!(spent, [2, 200, 20]);

    let prompts = Vec::from_iter(server.requests().iter().map(|request| request.prompt()));
    assert!(prompts[0].contains("pub fn scramble") && !prompts[0].contains("midpoint"));
    for feedback in
        ["`result > 0` is false for value = ", "does not compile: no method", "was refused"]
    {
        assert_contains(&prompts[1], feedback);
    }
}

#[test]
fn a_models_precondition_rescues_no_claim() {
    let quote = "Keeps the value within a byte, whatever it is.";
    let claim = json!({"claim": "result <= 255", "quote": quote});
    let reply = json!({"requires": ["value != 999"], "ensures": [claim]});
    let (package, server) =
        (Crate::fixture("draft"), Server::in_turn(vec![says(&reply.to_string())]));
    let result = draft(&package, &with_model("narrow", &server), 0);
    assert_lists(&result["rejected"], "refuted requires value != 999 (model)");
    assert_lists(&result["rejected"], "refuted ensures result <= 255 (model)");
    assert!(listed(&result["clauses"]).iter().all(|line| !line.contains("requires")));

    // The model may have misread the comment, so this is shown but is no finding.
    let run = package.run(&format!("draft {}", with_model("narrow", &server))).exits(0);
    assert_contains(&run.stdout, &format!("the model's reading of line 32: \"{quote}\""));
    assert_contains(&run.stdout, "it is false on value = 999");
}

#[test]
fn a_model_that_talks_nonsense_or_is_out_of_calls_costs_only_its_own_clauses() {
    let odd = json!({"ensures": [7, "result > 0))] fn f() {} //\n\u{1b}[2J"], "requires": "false"});
    let server =
        Server::in_turn(vec![(200, "<html>".into()), says("I cannot."), says(&odd.to_string())]);
    let package = Crate::fixture("draft");
    let arguments = with_model("midpoint -v --rounds 9 --model-calls 3", &server);
    let run = package.run(&format!("draft {arguments}")).exits(0);
    for trouble in ["it is not JSON", "has no JSON object", "the budget of calls is spent"] {
        assert_contains(&run.stderr, trouble);
    }
    assert_contains(&run.stdout, "`midpoint` with 3 clauses");
    assert_eq!((run.stdout.matches("refused  ").count(), server.requests().len()), (3, 3));
    assert_contains(&run.stdout, "\\n\\u{1b}[2J");
    assert_contains(&run.stderr, &server.requests()[0].prompt());
}

fn is_in_a_file(folder: &Path, text: &str) -> bool {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => is_in_a_file(&path, text),
        false => String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains(text),
    })
}

#[test]
fn the_key_goes_to_the_server_and_nowhere_else() {
    let package = Crate::with_source("pub fn same(x: u8) -> u8 { x }");
    package.write(
        "build.rs",
        r#"fn main() { std::fs::write("seen", format!("{:?}", std::env::vars_os())).unwrap() }"#,
    );
    for verbosity in ["-q", "-v"] {
        let echo = json!({"ensures": [format!("result == {KEY}!")]}).to_string();
        let server = Server::in_turn(vec![says(&echo), (400, format!("bad key {KEY}"))]);
        let arguments = format!("draft {} {verbosity} --format json", with_model("same", &server));
        let run = Run::of(package.command(&arguments).env("REFUTE_API_KEY", KEY)).exits(0);
        assert_eq!(server.requests()[0].header("authorization").unwrap(), format!("Bearer {KEY}"));
        assert_contains(
            &run.stderr,
            &format!("to {}: the source and comments of `same`", server.url()),
        );
        assert_contains(&run.stdout, "bad key [key]");
        assert!(!run.stdout.contains(KEY) && !run.stderr.contains(KEY));
    }
    assert_contains(&package.read("seen"), "CARGO_PKG_NAME");
    assert!(!is_in_a_file(&package.path(""), KEY));
}

#[test]
fn no_documented_claim_is_lost_or_made_stronger_than_its_premises() {
    let package = Crate::with_source(
        "/// Returns `0`. Never panics.
        pub fn late(n: u64) -> u8 {
            let mut i = 0;
            while i < n {
                if i == 1 << 40 { return 1; }
                i += 1;
            }
            assert!(n < 3);
            0
        }

        /// `n` must be at most `10`. Panics if `n` is greater than `10`. Never panics.
        pub fn both(n: u8) -> u8 { n }",
    );
    let late = draft(&package, "late --mutants 0 --engine symbolic --unwind 8", 1);
    assert_lists(&late["clauses"], "bounded ensures result == 0 (documentation)");
    assert_eq!(late["never_panics"], "refuted");
    let both = draft(&package, "both --mutants 0", 1);
    assert_lists(&both["clauses"], "assumed requires n <= 10 (documentation)");
    assert_eq!(
        (both["findings"].as_array().unwrap().len(), text(&both["never_panics"])),
        (1, "proved")
    );
}
