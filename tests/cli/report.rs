//! The HTML page, JUnit and SARIF, and users' text in those and in the terminal.

mod schemas;

use serde_json::{Value, json};

use crate::support::{Crate, Run, assert_contains, text};

const ODD_FILE: &str = "src/a b#é%<i>\u{1b}[5m.rs";
const ODD_SOURCE: &str = "\
pub fn check(x: u8) {
    /* é\u{9b}\u{202e} */ assert!(x != 7, \"{}\", MESSAGE); // </code><script>\u{1b}]0;title\u{7}
}
const MESSAGE: &str = \"]]></script><script>alert(1)</script> & {0} [a](b) \
\\x1b[2J\\0\\u{9b}\\u{202e}\\u{ffff}\\r\\n   proved  forged\";
";
const SHOWN_MESSAGE: &str =
    r"]]></script><script>alert(1)</script> & {0} [a](b) \u{1b}[2J\0\u{9b}\u{202e}\u{ffff}\r";
const CHECK: &str = "--engine symbolic --timeout 300";

#[track_caller]
fn assert_inert(output: &str) {
    let steers = |c: &char| c.is_control() && *c != '\n' || ['\u{202e}', '\u{ffff}'].contains(c);
    assert_eq!(output.chars().find(steers), None, "{output}");
}

/// `--color always` keeps the output from being filtered, so the tool's own colours are removed here.
#[track_caller]
fn without_colours(output: &str) -> String {
    let own = ["0", "1", "31", "32", "33", "91", "93", "94"];
    let plain =
        own.iter().fold(output.to_owned(), |text, n| text.replace(&format!("\x1b[{n}m"), ""));
    assert_inert(&plain);
    plain
}

#[test]
fn every_output_shows_each_verdict_and_keeps_text_as_text() {
    let sample = Crate::fixture("report");
    sample.write(ODD_FILE, ODD_SOURCE);
    page_and_terminal(&sample);
    junit(&sample);
    sarif(&sample);
    edited_witness(&sample);
}

fn page_and_terminal(sample: &Crate) {
    let run = sample.run(&format!("report {CHECK} --color always -v")).exits(1);
    let terminal = without_colours(&run.stdout);
    assert_contains(&terminal, SHOWN_MESSAGE);
    assert_contains(&terminal, r"--> src/a b#é%<i>\u{1b}[5m.rs:2:");
    assert!(!terminal.contains("\n   proved  forged"));
    assert!(terminal.ends_with("report: target/refute/report.html\n"), "{terminal}");
    assert_contains(&without_colours(&sample.run("list --color always").stdout), "assuming");

    let page = sample.read("target/refute/report.html");
    assert_inert(&page);
    for markup in ["<script", "<img", "<link", "<b>known", "</table><script", "url(", "http:"] {
        assert!(!page.contains(markup), "the page has `{markup}`");
    }
    assert!(page.split("href=\"").skip(1).all(|link| link.starts_with('#')));
    let escaped = SHOWN_MESSAGE.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let tally = ["3 refuted", "1 vacuous", "1 unknown", "1 skipped", "1 bounded", "1 proved"];
    let details = [&escaped, "&lt;img src=x&gt;", "1 cover not met", "&lt;b&gt;known", ">7</span>"];
    for words in tally.into_iter().chain(details) {
        assert_contains(&page, words);
    }
    assert_contains(&page, r#"<mark><span class="macro">assert</span>"#);
    assert_eq!(page.matches(r#"<details class="trace""#).count(), 3);
    assert_contains(&page, &format!("fails: {escaped}"));
    assert_contains(&page, "fails: attempt to add with overflow");
    let source = sample.read("src/lib.rs");
    for (comment, class) in [
        ("// reached", "reached"),
        ("// only assumed away", "unreached"),
        ("// after the clock", "undecided"),
    ] {
        let line = source.lines().position(|line| line.ends_with(comment)).unwrap() + 1;
        assert_contains(&page, &format!(r#"class="{class}" data-line="{line}""#));
    }

    let run = sample.json(&format!("report holds {CHECK} --output new/page.html")).exits(0);
    assert_eq!(run.column("verdict"), ["proved"]);
    assert_inert(&run.stdout);
    assert_contains(&run.stderr, "new/page.html");
    assert_contains(&sample.read("new/page.html"), "1 proved");
}

fn junit(sample: &Crate) {
    let xml = sample.run(&format!("--format junit {CHECK} --deny bounded")).exits(1).stdout;
    assert_inert(&xml);
    sample.write("junit.xml", &xml);
    schemas::validate_junit(&sample.path("junit.xml"));
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suite = document.root_element().first_element_child().unwrap();
    let totals = ["name", "tests", "failures", "errors", "skipped"].map(|key| suite.attribute(key));
    assert_eq!(totals, ["shown/lib", "8", "4", "1", "2"].map(Some));
    let mark = |name: &str| {
        let case = suite.children().find(|case| case.attribute("name") == Some(name));
        case.and_then(|case| case.first_element_child()).unwrap()
    };
    for (name, element) in [
        ("accepted", "skipped"),
        ("takes_a_file", "skipped"),
        ("total", "failure"),
        ("proofs::contradictory", "failure"),
        ("proofs::dangles", "failure"),
        ("proofs::undecided", "error"),
        ("proofs::holds", "system-out"),
    ] {
        assert_eq!(mark(name).tag_name().name(), element, "{name}");
    }
    let details = mark("proofs::hostile").text().unwrap();
    assert_contains(details, SHOWN_MESSAGE);
    assert_contains(details, " = 7\n");
}

fn sarif(sample: &Crate) {
    let results = || {
        let output = sample.run(&format!("check --format sarif {CHECK}")).exits(1).stdout;
        assert_inert(&output);
        let log: Value = serde_json::from_str(&output).unwrap();
        sample.write("log.sarif", &output);
        schemas::validate_sarif(&sample.path("log.sarif"));
        let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
        for result in results {
            let index = result["ruleIndex"].as_u64().unwrap() as usize;
            assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
        }
        results.clone()
    };
    let before = results();
    let kinds = before.iter().map(|each| (text(&each["ruleId"]), text(&each["level"])));
    let expected = [
        ("panic", "note"),
        ("vacuous", "error"),
        ("undefined-behavior", "error"),
        ("panic", "error"),
        ("unknown", "warning"),
    ];
    assert_eq!(Vec::from_iter(kinds), expected);
    let (accepted, hostile) = (&before[0], &before[3]);
    assert_contains(text(&accepted["suppressions"][0]["justification"]), "<b>known</b>");
    assert_eq!(hostile["suppressions"], json!([]));
    assert_contains(text(&hostile["message"]["text"]), r"</script> & {{0}} \[a\](b)");
    let place = |result: &Value| result["locations"][0]["physicalLocation"].clone();
    assert_eq!(
        place(hostile)["artifactLocation"]["uri"],
        "src/a%20b%23%C3%A9%25%3Ci%3E%1B%5B5m.rs"
    );
    let region = json!({ "startLine": 20, "startColumn": 5, "endLine": 20, "endColumn": 10 });
    assert_eq!(place(accepted)["region"], region);
    let flow = hostile["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let functions = flow.iter().map(|step| text(&step["location"]["message"]["text"]));
    assert_eq!(Vec::from_iter(functions), ["shown::proofs::hostile", "shown::odd::check"]);

    sample.edit("src/lib.rs", "fn grade", "\nfn grade");
    let after = results();
    assert_eq!(place(&after[0])["region"]["startLine"], 21);
    let fingerprints = |results: &[Value]| {
        Vec::from_iter(results.iter().map(|result| result["partialFingerprints"].to_string()))
    };
    assert_eq!(fingerprints(&before), fingerprints(&after));
    assert_eq!(std::collections::BTreeSet::from_iter(fingerprints(&after)).len(), after.len());
}

fn edited_witness(sample: &Crate) {
    let run = sample.json(&format!("check accepted {CHECK}"));
    let mut witness: Value =
        serde_json::from_str(&sample.read(text(&run.witness("accepted")["path"]))).unwrap();
    witness["inputs"][0]["value"] = json!("\u{1b}[2J\u{9b}\u{202e}\n   passes  forged");
    sample.write("\u{1b}[5m.json", &witness.to_string());
    let output = without_colours(&sample.run("replay \u{1b}[5m.json --color always").stdout);
    assert_contains(&output, r"input: x = \u{1b}[2J\u{9b}\u{202e}\n   passes  forged");
    assert!(!output.contains("\n   passes"));
    let run = sample.json("replay \u{1b}[5m.json");
    assert_inert(&run.stdout);
    assert_eq!(run.results()[0]["inputs"], witness["inputs"]);

    witness["location"] = json!("\u{1b}[2J");
    sample.write("damaged.json", &witness.to_string());
    let complaint = sample.run("replay damaged.json --color always").exits(2).stderr;
    assert_contains(&without_colours(&complaint), r"`\u{1b}[2J` is not a place");
}

#[test]
fn sarif_paths_start_at_the_repository() {
    let repository = Crate::empty();
    repository.write(".git/HEAD", "");
    repository.write("inner/Cargo.toml", "[workspace]\n[package]\nname = \"inner\"\n");
    repository.write("inner/src/lib.rs", "pub fn next(x: u8) -> u8 { x + 1 }");
    let run = repository.run("--manifest-path inner/Cargo.toml --format sarif").exits(1);
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "inner/src/lib.rs");
}

#[test]
fn a_bad_format_or_output_is_refused_before_building() {
    let sample = Crate::with_source("pub fn f() {}");
    for command in ["list", "regress", "audit", "gen --target kani"] {
        sample.run(&format!("{command} --format sarif")).complains("possible values: human, json");
    }
    sample.run("report --output src").complains("cannot write the report to src: it is a folder");
    sample.run("report --output src/lib.rs/page.html").complains("cannot write the report");
    assert!(!sample.path("target").exists());
}

#[test]
fn the_page_shows_what_a_witness_runs_and_the_function_of_a_clause() {
    let sample = Crate::with_source(
        "pub fn long(bytes: &[u8]) -> u8 {
    if bytes.len() > 12 {
        let zero = bytes[0] & 0;
        return 1 / zero;
    }
    0
}
#[cfg_attr(kani, kani::ensures(|half| *half < 100))]
pub fn halve(whole: u8) -> u8 {
    // One
    // Two
    // Three
    whole / 2
}",
    );
    sample.run("report --auto").exits(1);
    let page = sample.read("target/refute/report.html");
    assert_contains(&page, "attempt to divide by zero");
    assert!(!page.contains(r#"class="unreached" data-line="3""#));
    let excerpt = page.split("<figure>").find(|it| it.starts_with("<figcaption>src/lib.rs:8:"));
    let excerpt = excerpt.unwrap().split_once("</figure>").unwrap().0;
    assert!(excerpt.contains(r#"data-line="14""#) && !excerpt.contains(r#"data-line="7""#));
}

#[test]
fn the_next_command_can_be_pasted_and_a_name_may_be_another_members() {
    let outer = Crate::empty();
    outer.write("a b/Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"one\", \"two\"]\n");
    for (name, source) in
        [("one", "#[cfg(feature = \"x\")] pub fn next(x: u8) -> u8 { x + 1 }"), ("two", "")]
    {
        let manifest = format!("[package]\nname = \"{name}\"\n[features]\nx = []\n");
        outer.write(&format!("a b/{name}/Cargo.toml"), &manifest);
        outer.write(&format!("a b/{name}/src/lib.rs"), source);
    }
    let mut check = outer.command("check -F x --manifest-path");
    let output = Run::of(check.arg("a b/one/Cargo.toml")).exits(1).stdout;
    let hint = output.split_once("next: cargo refute explain ").unwrap().1;
    let words = shlex::split(hint.split_once(" (or ").unwrap().0).unwrap();
    assert_contains(&Run::of(outer.command("replay").args(words)).exits(1).stdout, "FAILS");

    let mut replay = outer.command("replay next -F x");
    assert_contains(&Run::of(replay.current_dir(outer.path("a b/two"))).exits(1).stdout, "FAILS");
}
