//! What is kept from one run to the next, and the edits that outdate it.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Crate, Run};

/// A crate whose runs of rustdoc are counted.
struct Watched {
    sample: Crate,
    tools: Crate,
}

impl Watched {
    fn new(source: &str) -> Self {
        let tools = Crate::empty();
        tools.write("rustdoc", "#!/bin/sh\necho >> \"$0.log\"\nexec rustdoc \"$@\"\n");
        std::fs::set_permissions(tools.path("rustdoc"), PermissionsExt::from_mode(0o755)).unwrap();
        Self { sample: Crate::with_source(source), tools }
    }

    /// Also says whether rustdoc ran.
    fn run(&self, arguments: &str, variables: &[(&str, &str)]) -> (Vec<Value>, bool) {
        self.tools.write("rustdoc.log", "");
        let mut command = self.sample.command(&format!("{arguments} --format json"));
        command.env("RUSTDOC", self.tools.path("rustdoc")).envs(variables.iter().copied());
        (Run::of(&mut command).results(), !self.tools.read("rustdoc.log").is_empty())
    }

    /// The verdict of its only obligation, after a run of rustdoc.
    #[track_caller]
    fn assert_read_afresh(&self, options: &str, variables: &[(&str, &str)], verdict: &str) {
        let (results, has_run) = self.run(&format!("check --engine symbolic {options}"), variables);
        assert_eq!((results[0]["verdict"].as_str(), has_run), (Some(verdict), true));
    }
}

const TWO_KINDS: &str = "pub enum Kind { A, B }";
const THREE_KINDS: &str = "pub enum Kind { A, B, C }";
const HAS_TWO_KINDS: &str = "
#[refute::obligation]
fn has_two(kind: Kind) { assert!((kind as u8) < 2) }
";

#[test]
fn an_edit_of_a_body_needs_no_rustdoc_and_places_follow_it() {
    let watched = Watched::new(
        "pub fn half(x: u8) -> u8 {
            x / 2
        }
        pub struct Even(u8);
        impl Even {
            pub fn new(x: u8) -> Self { Self(x & !1) }
            #[kani::requires(self.0 > 0)]
            pub fn less(&self) -> u8 { self.0 - 1 }
        }
        #[refute::obligation]
        fn shrinks(x: u8) { assert!(half(x) <= x) }",
    );
    assert!(watched.run("list --auto", &[]).1);
    watched.sample.edit("src/lib.rs", "x / 2", "let y = x / 2;\n\ny + 1");
    let (kept, has_run) = watched.run("list --auto", &[]);
    assert!(!has_run);
    let (results, _) = watched.run("check --auto shrinks --engine symbolic", &[]);
    assert_eq!(results[0]["verdict"], "refuted");
    assert_eq!(results[0]["location"], "src/lib.rs:13");

    std::fs::remove_dir_all(watched.sample.path("target")).unwrap();
    assert_eq!(watched.run("list --auto", &[]), (kept, true));
}

#[test]
fn a_changed_type_is_seen_wherever_it_is_written() {
    let watched = Watched::new(&format!("{TWO_KINDS}{HAS_TWO_KINDS}"));
    let sample = &watched.sample;
    sample.write("other/Cargo.toml", "[package]\nname = \"other\"\nedition = \"2021\"");
    sample.write("other/src/lib.rs", "");
    sample.set_manifest_tail("[dependencies]\nother.path = \"other\"");
    for (file, declaration) in [
        ("src/kind.rs", "mod kind; use kind::Kind;"),
        ("src/kind.in", "include!(\"kind.in\");"),
        ("other/src/lib.rs", "use other::Kind;"),
    ] {
        sample.write("src/lib.rs", &format!("{declaration}{HAS_TWO_KINDS}"));
        for (kinds, verdict) in [(TWO_KINDS, "proved"), (THREE_KINDS, "refuted")] {
            sample.write(file, kinds);
            watched.assert_read_afresh("", &[], verdict);
        }
    }
}

#[test]
fn features_flags_and_variables_are_seen() {
    let watched = Watched::new(&format!(
        "pub enum Kind {{ A, B, #[cfg(any(feature = \"more\", more))] C }}{HAS_TWO_KINDS}"
    ));
    let sample = &watched.sample;
    sample.set_manifest_tail("[features]\nmore = []");
    watched.assert_read_afresh("", &[], "proved");
    watched.assert_read_afresh("--features more", &[], "refuted");
    watched.assert_read_afresh("", &[("RUSTFLAGS", "--cfg=more")], "refuted");
    sample.write("build.rs", "fn main() { println!(\"cargo::rustc-cfg=less\") }");
    watched.assert_read_afresh("", &[], "proved");
    sample.edit("build.rs", "less", "more");
    watched.assert_read_afresh("", &[], "refuted");

    sample.write("src/two.in", TWO_KINDS);
    sample.write("src/three.in", THREE_KINDS);
    sample.write("src/lib.rs", &format!("include!(env!(\"KINDS\"));{HAS_TWO_KINDS}"));
    watched.assert_read_afresh("", &[("KINDS", "two.in")], "proved");
    watched.assert_read_afresh("", &[("KINDS", "three.in")], "refuted");
}

#[test]
fn a_body_that_bears_on_a_type_is_seen() {
    let watched = Watched::new("");
    let obligation = "#[refute::obligation] fn short(a: [u8; N]) { assert!(a.len() < 3) }";
    for (source, module, from, to) in [
        ("const N: usize = m::n();", "pub const fn n() -> usize { 2 }", "2", "3"),
        ("use m::N;", "fn f() {}\npub const N: usize = line!() as usize;", "{}", "{\n}"),
        ("const N: usize = include_str!(\"m.rs\").len() - 7;", "fn f() {}", "{}", "{ }"),
    ] {
        watched.sample.write("src/lib.rs", &format!("mod m; {source} {obligation}"));
        watched.sample.write("src/m.rs", module);
        watched.assert_read_afresh("", &[], "proved");
        watched.sample.edit("src/m.rs", from, to);
        watched.assert_read_afresh("", &[], "refuted");
    }
}

#[test]
fn nothing_is_kept_where_a_procedural_macro_could_read_anything() {
    let watched = Watched::new(&format!("other::kinds!(); fn f() {{ 1; }}{HAS_TWO_KINDS}"));
    let sample = &watched.sample;
    sample.set_manifest_tail("[dependencies]\nother.path = \"other\"");
    sample.write(
        "other/Cargo.toml",
        "[package]\nname = \"other\"\nedition = \"2021\"\n[lib]\nproc-macro = true",
    );
    sample.write(
        "other/src/lib.rs",
        "#[proc_macro] pub fn kinds(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            std::fs::read_to_string(\"kinds.in\").unwrap().parse().unwrap()
        }",
    );
    sample.write("kinds.in", TWO_KINDS);
    watched.assert_read_afresh("", &[], "proved");
    sample.write("kinds.in", THREE_KINDS);
    sample.edit("src/lib.rs", "1;", "2;");
    watched.assert_read_afresh("", &[], "refuted");
}
