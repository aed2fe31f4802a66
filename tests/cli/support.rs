//! Crates in temporary folders, and the command's results on them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::SystemTime;

use serde_json::Value;
use tempfile::TempDir;

pub struct Crate(TempDir);

impl Crate {
    /// The folder's name has a space and a non-ASCII letter, as users' do.
    pub fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("réfute test ").tempdir().unwrap())
    }

    /// A copy of a folder in `tests/fixtures`.
    pub fn fixture(name: &str) -> Self {
        Self::copy_of(&format!("tests/fixtures/{name}"))
    }

    /// A copy of a folder of this repository.
    pub fn copy_of(folder: &str) -> Self {
        let copy = Self::empty();
        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), copy.0.path());
        copy
    }

    /// A library named `sample`.
    pub fn with_source(source: &str) -> Self {
        let library = Self::empty();
        library.set_manifest_tail("");
        library.write("src/lib.rs", source);
        library
    }

    pub fn set_manifest_tail(&self, tail: &str) {
        let head = "[workspace]\n[package]\nname = \"sample\"\nedition = \"2021\"\n";
        self.write("Cargo.toml", &format!("{head}{tail}"));
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// A program for the shell, whose path it gives.
    pub fn script(&self, relative: &str, body: &str) -> PathBuf {
        self.write(relative, &format!("#!/bin/sh\n{body}\n"));
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(self.path(relative), executable).unwrap();
        self.path(relative)
    }

    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} has no `{from}`");
        self.write(relative, &text.replace(from, to));
    }

    /// Each file outside `target`, with its contents and the time of its last change.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_file() {
                    let state = (
                        std::fs::read(&path).unwrap(),
                        path.metadata().unwrap().modified().unwrap(),
                    );
                    files.insert(path, state);
                } else if !path.ends_with("target") {
                    folders.push(path);
                }
            }
        }
        files
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-refute"));
        self.as_user(command.arg("refute").args(arguments.split_whitespace()));
        command
    }

    /// Has it run in this folder, with the tool on its path.
    pub fn as_user<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for inherited in
            ["CARGO_TARGET_DIR", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CLICOLOR_FORCE"]
        {
            command.env_remove(inherited);
        }
        let tools = Path::new(env!("CARGO_BIN_EXE_cargo-refute")).parent().unwrap();
        let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).current_dir(self.0.path())
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn json(&self, arguments: &str) -> Run {
        self.run(&format!("{arguments} --format json"))
    }
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (source, copy) = (entry.path(), to.join(entry.file_name()));
        // `cargo install --git` stops at a second package with a binary, and warns of a repeated name.
        if source.ends_with("Cargo.hidden.toml") {
            std::fs::copy(source, to.join("Cargo.toml")).unwrap();
        } else if source.is_file() {
            std::fs::copy(source, copy).unwrap();
        } else if !["target", "witnesses"].iter().any(|made| source.ends_with(made)) {
            copy_folder(&source, &copy);
        }
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stderr, self.stdout);
        self
    }

    /// Exit status 2, with nothing on standard output.
    #[track_caller]
    pub fn complains(self, words: &str) {
        let run = self.exits(2);
        assert_contains(&run.stderr, words);
        assert_eq!(run.stdout, "");
    }

    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        let document: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr));
        assert_eq!(document["format"], 1);
        document["results"].as_array().unwrap().clone()
    }

    /// One text field of every result.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<String> {
        self.results().iter().map(|result| text(&result[field]).to_owned()).collect()
    }

    /// The names of the results that did not come from the cache.
    #[track_caller]
    pub fn rerun(&self) -> Vec<String> {
        let results = self.results().into_iter().filter(|result| result["cached"] == false);
        results.map(|result| text(&result["name"]).to_owned()).collect()
    }

    /// The result whose name ends so.
    #[track_caller]
    pub fn result(&self, name: &str) -> Value {
        let found = self.results().into_iter().find(|result| text(&result["name"]).ends_with(name));
        found.unwrap_or_else(|| panic!("no result for {name}"))
    }

    #[track_caller]
    pub fn witness(&self, name: &str) -> Value {
        let result = self.result(name);
        assert_eq!(result["verdict"], "refuted", "{result:#}");
        result["witnesses"][0].clone()
    }

    /// Each input of a witness, as `name: type = value`.
    #[track_caller]
    pub fn inputs(&self, name: &str) -> Vec<String> {
        let show = |input: &Value| {
            format!(
                "{}: {} = {}",
                text(&input["name"]),
                text(&input["type"]),
                text(&input["value"])
            )
        };
        self.witness(name)["inputs"].as_array().unwrap().iter().map(show).collect()
    }

    #[track_caller]
    pub fn assert_reason(&self, name: &str, words: &str) {
        assert_contains(text(&self.result(name)["reason"]), words);
    }

    /// There are `count` results, and the first word of each one's function gives its verdict.
    #[track_caller]
    pub fn assert_named_verdicts(&self, count: usize) {
        let is_right = |result: &&Value| {
            let function = text(&result["name"]).rsplit("::").next().unwrap();
            let expected = function.split('_').next().unwrap();
            let allowed: &[&str] = match expected {
                "ub" => &["refuted"],
                "unproved" => &["refuted", "unknown"],
                "partial" => &["refuted", "unknown", "bounded"],
                "unrefuted" => &["proved", "unknown"],
                _ => &[expected],
            };
            let witness = &result["witnesses"][0];
            let is_confirmed = match expected {
                "ub" => witness["kind"] == "undefined-behavior",
                _ => result["verdict"] != "refuted" || witness["replayed"] == true,
            };
            allowed.contains(&text(&result["verdict"])) && is_confirmed
        };
        let results = self.results();
        let show = |result: &Value| {
            format!("{} is {}: {}", result["name"], result["verdict"], result["reason"])
        };
        let wrong: Vec<_> = results.iter().filter(|result| !is_right(result)).map(show).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
        assert_eq!(results.len(), count, "{:?}", self.column("id"));
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn assert_contains(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
}

/// Says so if it is not. Cargo captures what `eprintln!` prints, but not this.
pub fn is_installed(program: &str) -> bool {
    let is_found = Command::new(program).arg("--version").output().is_ok();
    if !is_found {
        let notice = format!("SKIPPED: a test needs {program}\n");
        let _ = std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes());
    }
    is_found
}
