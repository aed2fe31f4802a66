//! `debug`, with the real gdb and lldb.

use std::process::Command;

use serde_json::Value;

use crate::support::{Crate, Run, assert_contains, is_installed, text};

/// The fixture, in a folder whose name means something to shells and debuggers.
struct Shop(Crate);

const FOLDER: &str = "a \"b\" 'c' `quit` $(exit) \\";

impl Shop {
    fn with_witnesses(filters: &str) -> Self {
        let (fixture, outer) = (Crate::fixture("debug"), Crate::empty());
        std::fs::rename(fixture.path(""), outer.path(FOLDER)).unwrap();
        let shop = Self(outer);
        Run::of(&mut shop.command(&format!("check --timeout 3 {filters}"))).exits(1);
        shop
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.current_dir(self.0.path(FOLDER));
        command
    }

    /// What the debugger's own commands print.
    #[track_caller]
    fn session(&self, debugger: &str, arguments: &str, commands: &[&str]) -> String {
        let (batch, option, start) = match debugger {
            "gdb" => ("-batch", "-ex", "echo COMMANDS\\n"),
            _ => ("--batch", "-o", "script print('COMMANDS')"),
        };
        let mut command = self.command(&format!("debug --debugger {debugger} {arguments} --"));
        command.arg(batch).args([start].iter().chain(commands).flat_map(|each| [option, each]));
        let Run { stdout, stderr, .. } = Run::of(&mut command).exits(0);
        assert!(!stdout.contains('\u{1b}') && !stderr.contains('\u{1b}'), "{stdout}{stderr}");
        stdout.split_once("COMMANDS\n").unwrap().1.to_owned()
    }

    /// `lib.rs:N`, for the line that ends with this comment.
    fn line(&self, mark: &str) -> String {
        let source = self.0.read(&format!("{FOLDER}/src/lib.rs"));
        let index = source.lines().position(|line| line.ends_with(&format!("// {mark}")));
        format!("lib.rs:{}", index.unwrap() + 1)
    }
}

#[track_caller]
fn assert_shows(output: &str, expected: &[&str]) {
    expected.iter().for_each(|words| assert_contains(output, words));
}

#[test]
fn gdb_stops_at_each_kind_of_failure() {
    if !is_installed("gdb") {
        return;
    }
    let shop = Shop::with_witnesses("");
    let gdb = |arguments: &str, commands: &[&str]| shop.session("gdb", arguments, commands);
    for (harness, values) in [
        ("splits", &["people=0", "label = \"lunch\"", "{10, 20, 30}"][..]),
        ("picks", &["names=Vec(size=1)", "index=1"]),
        ("catches", &["round=2, limit=2"]),
        ("calls_wrongly", &["amount=100"]),
        ("takes", &["cash: 255", "coins = 1", "_receipt = 7"]),
        ("is_stubbed", &["amount=56", "rate = 200"]),
        ("reads_too_far", &["count=4", "index = 3"]),
        ("writes_astray", &["shop::store"]),
        ("aborts", &["code=3"]),
        ("exits", &["code=4"]),
        ("overflows", &["padding = ["]),
    ] {
        let output = gdb(harness, &["frame", "info locals"]);
        assert_contains(&output, &format!("src/{}\n", shop.line(harness)));
        assert_contains(&output, &format!("// {harness}\n"));
        assert_shows(&output, values);
    }
    let output = gdb("doubles", &["frame", "info locals"]);
    assert_shows(&output, &["shop::double (amount=21)", "// doubles\n", "\ndoubled = 42"]);
    let output = Run::of(&mut shop.command("debug doubles -- -batch")).exits(0).stdout;
    assert_shows(&output, &["Input: amount = 21", "The body's locals", "    twice = 42"]);
    assert_contains(&gdb("hangs", &["frame"]), "spin (step=0)");
    assert_contains(&gdb("transmutes", &["frame"]), "shop::letter (code=1114112)");
    let output = gdb("is_never_nine", &["frame", "info locals"]);
    assert_shows(&output, &["is_never_nine (number=9)", "next != 10", "next = 10"]);
    let output = gdb("is_small", &["frame", "info locals"]);
    assert_shows(&output, &["try_into(half)?", "half = 128", "label = \"small\""]);

    let output = gdb("splits", &["bt", "shell flock -n target/refute/debug/lock echo unlocked"]);
    assert_shows(&output, &["outside::share (total=15, people=0)", "proofs::splits", "unlocked"]);
    assert!(output.contains("panic_fmt") && !output.contains("catch_unwind"), "{output}");
    let output = gdb("discounts_are_small", &["frame", "print order.count"]);
    assert_shows(&output, &["refute/orders.rs:7", "\"too generous\"", "$1 = 7"]);
    assert_contains(&gdb("reads_too_far", &["run", "print index"]), "$1 = 3");
    assert_contains(&gdb("peeks", &["run"]), "may be an earlier one");

    for (harness, entered) in [
        ("discounts_are_small", "#0  shop::discount (order="),
        ("catches", "#0  shop::check (round=2, limit=2)"),
        ("takes", "// starts taking"),
        ("tills_hold_nothing", "#0  shop::Till::holds"),
        ("is_never_nine", "is_never_nine (number=9)"),
    ] {
        assert_contains(&gdb(&format!("--at-entry {harness}"), &["frame"]), entered);
    }
    let output = gdb("--at-entry reads_too_far", &["frame", "continue", "print index"]);
    assert_shows(&output, &["let mut total", "$1 = 3"]);

    let printed = Run::of(&mut shop.command("debug is_stubbed --print")).exits(0).stdout;
    // Neither build has spoilt the other, and the next leaves the printed command working.
    let again = Run::of(&mut shop.command("check splits")).exits(1);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
    shop.0.edit(&format!("{FOLDER}/src/lib.rs"), "200", "201");
    gdb("splits", &[]);
    let line = format!("{} -batch -ex 'info locals'", printed.trim_end());
    let pasted = Run::of(Command::new("sh").args(["-c", &line]).current_dir("/")).exits(0);
    assert_shows(&pasted.stdout, &["amount + rate", "rate = 200"]);
}

#[test]
fn lldb_stops_at_each_kind_of_failure() {
    if !is_installed("lldb") {
        return;
    }
    let shop = Shop::with_witnesses("splits picks catches reads_too_far aborts greets doubles");
    let lldb = |arguments: &str, commands: &[&str]| shop.session("lldb", arguments, commands);
    for (harness, values) in [
        ("splits", &["label = \"lunch\"", "[2] = 30", "outside::share(total=15"][..]),
        ("reads_too_far", &["count = 4", "index = 3"]),
        ("picks", &["[0] = \"tea\""]),
        ("aborts", &["SIGABRT"]),
    ] {
        let output = lldb(harness, &["frame info", "frame variable", "bt"]);
        assert_contains(output.lines().nth(1).unwrap(), &format!("{}:", shop.line(harness)));
        assert_shows(&output, values);
    }
    assert_contains(&lldb("greets", &["frame variable times"]), "times = 3\n");
    let output = Run::of(&mut shop.command("debug doubles --debugger lldb -- --batch")).exits(0);
    assert_shows(&output.stdout, &["twice = 42", "// doubles"]);
    let output = lldb("--at-entry catches", &["frame variable round", "continue", "bt"]);
    assert_shows(&output, &["round = 2", "Stopped at the failure", "panic_fmt"]);

    // These are the steps that CodeLLDB takes with a configuration.
    Run::of(&mut shop.command("debug splits --vscode")).exits(0);
    let file = shop.0.read(&format!("{FOLDER}/.vscode/launch.json"));
    let configuration = &serde_json::from_str::<Value>(&file).unwrap()["configurations"][0];
    let printed = Run::of(&mut shop.command("debug splits --debugger lldb --print")).exits(0);
    let for_python = printed.stdout.split(' ').filter(|word| word.starts_with("PYTHON"));
    let variables = configuration["env"].as_object().unwrap();
    let mut debugger = Command::new("lldb");
    debugger.envs(variables.iter().map(|(name, value)| (name, text(value))));
    debugger.envs(for_python.filter_map(|word| word.split_once('=')));
    let program = std::path::Path::new(text(&configuration["program"]));
    debugger.current_dir(program.parent().unwrap()).arg(program.file_name().unwrap());
    debugger.args(["--batch", "-o", "settings set target.disable-aslr false"]);
    debugger.args(["-o", text(&configuration["preRunCommands"][0]), "-o", "run"]);
    let output = Run::of(debugger.args(["-o", "frame variable people"])).exits(0).stdout;
    assert_contains(&output, "people = 0");
}

const HALVES: &str = "
pub struct Pair(u8);
impl Pair {
    pub fn new(half: u8) -> Self { Self(half) }
    pub fn whole(&self, extra: u8) -> u8 {
        let both = self.0 * 2;
        both + extra
    }
}";

#[test]
fn a_name_stands_for_its_first_witness_that_fails() {
    let sample = Crate::with_source(HALVES);
    let found = sample.json("check whole --keep-going").exits(1).result("whole");
    let paths = found["witnesses"].as_array().unwrap().iter().map(|witness| text(&witness["path"]));
    let paths = Vec::from_iter(paths);
    assert_eq!(paths.len(), 2);
    let run = sample.run("debug whole --print").exits(0);
    assert_shows(&run.stderr, &["has 2 witnesses", paths[0], paths[1]]);
    assert_eq!(run.stdout.lines().count(), 1);

    if is_installed("gdb") {
        let run = sample.run("debug whole --at-entry -- -batch").exits(0);
        assert_shows(&run.stdout, &["#0  sample::Pair::whole (self=", "let both"]);
    }
    sample.edit("src/lib.rs", "self.0 * 2", "self.0.saturating_mul(2)");
    sample.edit("src/lib.rs", "both + extra", "both | extra");
    sample.run("debug whole --print").complains("no longer fails");
    assert_contains(&sample.run("debug whole --print --at-entry").exits(0).stderr, "no longer");
    sample.edit("src/lib.rs", "extra: u8) -> u8 {", "extra: u16) -> u8 { let extra = extra as u8;");
    sample.run("debug whole --print").complains("is stale");
    sample.run("debug hole").complains("the nearest is `Pair::whole`");

    let mut without_debuggers = sample.command("debug whole");
    let sysroot = Run::of(Command::new("rustc").arg("--print=sysroot")).stdout;
    without_debuggers.env("PATH", sample.path("src")).env("CARGO", env!("CARGO"));
    without_debuggers.env("RUSTC", format!("{}/bin/rustc", sysroot.trim_end()));
    Run::of(&mut without_debuggers).complains("there is no gdb or lldb on the path");
}

#[test]
fn launch_configurations_are_kept() {
    const FILE: &str = ".vscode/launch.json";
    let sample = Crate::with_source("pub fn next(number: u8) -> u8 { number + 1 }");
    sample.run("check").exits(1);
    let (head, tail) = (
        "\u{feff}// Mine\r\n{\r\n\t\"configurations\": [\r\n\t\t{ \"name\": \"é // ]\", }, /* too */\r\n",
        "\t],\r\n\t\"compounds\": [],\r\n}\r\n",
    );
    sample.write(FILE, &format!("{head}{tail}"));
    sample.run("debug next --vscode").exits(0);
    let added = sample.read(FILE);
    let configuration = added.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    assert_shows(configuration.expect(&added), &["\"refute: next-", "\"type\": \"lldb\""]);
    assert!(!added.replace("\r\n", "").contains('\n'), "{added:?}");

    // Only the tool's own fields are brought up to date.
    let edited = added.replace("\"type\": \"lldb\"", "\"type\": \"lldb\", \"stopOnEntry\": true");
    sample.write(FILE, &edited.replace("/replay\"", "/moved\""));
    sample.run("debug next --vscode").exits(0);
    assert_eq!(sample.read(FILE), edited);

    let witness = sample.json("check").witness("next");
    sample.write("mine.json", &sample.read(text(&witness["path"])));
    sample.run("debug mine.json --vscode").exits(0);
    assert_contains(&sample.read(FILE), "\"refute: mine\"");

    for damaged in ["{ \"configurations\": [ }", "[]", "{ \"configurations\": {} }"] {
        sample.write(FILE, damaged);
        sample.run("debug next --vscode").complains(".vscode/launch.json is left as it was");
        assert_eq!(sample.read(FILE), damaged);
    }
}
