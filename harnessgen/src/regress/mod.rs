//! Regression tests, as text.

mod arguments;
mod call;
mod contract;
mod harness;
mod module;
mod naming;
mod obligation;
mod operator;
mod qualified;
mod types;
mod verus;

use std::collections::BTreeSet;
use std::fmt::Write;

pub use arguments::Arguments;
pub use call::of_call;
pub(crate) use contract::checked_call;
pub use contract::of_contract;
pub use harness::{Value, of_harness};
pub use module::{MODULE, TestModule};
pub use naming::{Names, Promise};
pub use obligation::of_obligation;
pub use types::Types;
pub use verus::of_verus;

use crate::excerpt::text::{self, Usage};
use crate::excerpt::{Assume, Excerpt, Import, Obstacle, Site};

/// What a `no_std` crate's prelude lacks.
const STD_PRELUDE: [&str; 6] =
    ["boxed::Box", "string::String", "vec::Vec", "format", "println", "vec"];
const STD_TRAITS: [&str; 2] = ["borrow::ToOwned", "string::ToString"];

/// One way to write a test's body. Only the compiler can say whether it works.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub imports: Vec<Import>,
    items: Vec<String>,
    statements: String,
    /// It starts with `extern crate std`, if it names `std`.
    pub declares_std: bool,
}

impl Draft {
    /// If `expects_ok`, a function's result is taken for a `Result` that must not be an error.
    fn new(excerpt: Excerpt, expects_ok: bool) -> Self {
        let run = match expects_ok && !excerpt.judging("").starts_with("assert") {
            true => "assert!(run().is_ok(), \"it returned an error\");".to_owned(),
            false => excerpt.judging("run()"),
        };
        let Excerpt { imports, items, output, body, .. } = excerpt;
        let statements = match output {
            Some(ty) => format!("let run = || -> {ty} {{\n{body}\n}};\n{run}"),
            None => body,
        };
        Self { imports, items, statements, declares_std: false }
    }

    /// Runs `cargo` with these arguments in the package's folder, and expects it to succeed.
    pub fn of_command(arguments: &[String]) -> Self {
        let statements = format!(
            "let replay = std::process::Command::new(env!(\"CARGO\"))\n\
             .args({arguments:?})\n\
             .current_dir(env!(\"CARGO_MANIFEST_DIR\"))\n\
             .output()\n\
             .expect(\"cannot run cargo\");\n\
             let report = [replay.stderr, replay.stdout].concat();\n\
             assert!(replay.status.success(), \"{{}}\", String::from_utf8_lossy(&report));"
        );
        Self { statements, ..Self::default() }
    }

    /// Makes it work in a `no_std` crate, whose tests can have `std` if they ask for it.
    pub fn bring_std(&mut self) {
        let mentions = text::mentions(&self.code());
        let is_mentioned = |name: &str| {
            let is_macro = name.starts_with(char::is_lowercase);
            let mut all = mentions.iter();
            all.any(|it| it.segments[0].0 == name && (it.usage == Usage::Macro) == is_macro)
        };
        for path in STD_PRELUDE.into_iter().chain(STD_TRAITS) {
            let (name, is_guess) = (last_segment(path), STD_TRAITS.contains(&path));
            let is_imported = self.imports.iter().any(|import| last_segment(&import.path) == name);
            if !is_imported && (is_guess || is_mentioned(name)) {
                self.imports.push(Import { path: format!("std::{path}"), is_guess });
            }
        }
        self.declares_std = true;
    }

    /// Puts an underscore before `variable`, if a plain `let` binds it on that line of
    /// [`Self::for_trial`]. Says whether it did.
    pub fn mark_unused(&mut self, line: usize, variable: &str) -> bool {
        let header = self.for_trial("trial").unwrap_or_default().lines().count()
            - 1
            - self.statements.split('\n').count();
        let mut lines = Vec::from_iter(self.statements.split('\n').map(str::to_owned));
        let Some(line) = line.checked_sub(header).and_then(|line| lines.get_mut(line)) else {
            return false;
        };
        let binds = [":", " ="]
            .iter()
            .any(|next| line.trim_start().starts_with(&format!("let {variable}{next}")));
        if binds {
            *line = line.replacen("let ", "let _", 1);
            self.statements = lines.join("\n");
        }
        binds
    }

    /// The first segment of each path, which may be a crate's name.
    pub fn roots(&self) -> BTreeSet<String> {
        let mentions = text::mentions(&(Import::lines(&self.imports) + &self.code())).into_iter();
        let paths = mentions.filter(|it| it.segments.len() > 1 || it.usage == Usage::Prefix);
        paths.map(|mut mention| mention.segments.swap_remove(0).0).collect()
    }

    fn code(&self) -> String {
        self.items.iter().map(|item| format!("{item}\n\n")).collect::<String>() + &self.statements
    }

    fn function(&self, name: &str, imports: &str) -> String {
        let has_std = self.declares_std && self.roots().contains("std");
        let declaration = if has_std { "extern crate std;" } else { "" };
        let gap = if imports.is_empty() { "" } else { "\n" };
        format!("fn {name}() {{ {declaration}\n{imports}{gap}{}\n}}\n", self.code())
    }

    /// A function with each import on a line of its own, from the second line on.
    pub fn for_trial(&self, name: &str) -> Result<String, Obstacle> {
        let imports = self.imports.iter().map(|import| format!("use {};\n", import.path));
        let function = self.function(name, &imports.collect::<String>());
        match syn::parse_str::<syn::ItemFn>(&function) {
            Ok(_) => Ok(function),
            Err(error) => Err(Obstacle(format!("its plain form does not parse: {error}"))),
        }
    }
}

pub struct Test {
    pub name: String,
    /// The paragraphs of its doc comment.
    pub comment: Vec<String>,
    /// `cfg` predicates, which must all hold.
    pub conditions: BTreeSet<String>,
    pub allowed_lints: BTreeSet<String>,
    pub should_panic: bool,
    pub draft: Draft,
}

impl Test {
    /// It needs formatting.
    pub fn text(&self) -> String {
        let paragraphs = self.comment.iter().map(|paragraph| doc_comment(paragraph));
        let mut out = Vec::from_iter(paragraphs).join("///\n") + "#[test]\n";
        let list = |words: &BTreeSet<String>| Vec::from_iter(words.iter().cloned()).join(", ");
        let _ = match self.conditions.len() {
            0 => Ok(()),
            1 => writeln!(out, "#[cfg({})]", list(&self.conditions)),
            _ => writeln!(out, "#[cfg(all({}))]", list(&self.conditions)),
        };
        if self.should_panic {
            out += "#[should_panic]\n";
        }
        if !self.allowed_lints.is_empty() {
            let _ = writeln!(out, "#[allow({})]", list(&self.allowed_lints));
        }
        out + &self.draft.function(&self.name, &Import::lines(&self.draft.imports))
    }
}

pub fn syntax_error(file: &str) -> Option<String> {
    let error = syn::parse_file(file).err()?;
    Some(format!("{error}, on line {}", error.span().start().line))
}

/// Whatever the text holds, it stays within the comment.
pub fn doc_comment(paragraph: &str) -> String {
    const WIDTH: usize = 100;
    let escape = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    let mut lines = vec![String::from("///")];
    for word in paragraph.split_whitespace() {
        let word: String = word.chars().map(escape).collect();
        // At the start of a line, other characters could begin a list, a quotation or a code block.
        let can_start = word.trim_start_matches(['"', '(']).starts_with(char::is_alphabetic)
            || word.starts_with('`') && !word.starts_with("``");
        let line = lines.last_mut().expect("there is a first line");
        match line.chars().count() + word.chars().count() >= WIDTH && can_start && line != "///" {
            true => lines.push(format!("/// {word}")),
            false => line.extend([" ", &word]),
        }
    }
    lines.join("\n") + "\n"
}

fn last_segment(path: &str) -> &str {
    path.rsplit([':', ' ']).next().unwrap_or(path)
}

/// What an assumption becomes in a test, whose input is known to have met it if the run got there.
fn early_return(assume: &Assume, returns_ok: bool) -> Result<Option<String>, Obstacle> {
    let exit = match assume.site {
        _ if assume.is_settled && assume.follows_inputs => return Ok(None),
        Site { can_return: true, .. } => "return",
        Site { is_outermost: true, .. } if returns_ok => "return Ok(())",
        _ => {
            return Err(Obstacle(
                "it makes an assumption where a test could not return early".to_owned(),
            ));
        }
    };
    Ok(Some(format!("if {} {{\n{exit};\n}}", assume.negation)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_within_its_comment() {
        let hostile = "a\nfn main() {} */ \r\u{202e} ".repeat(20) + &"``` - 1. > ".repeat(20);
        let comment = doc_comment(&hostile);
        assert!(comment.lines().count() > 1);
        for line in comment.lines() {
            assert!(line.strip_prefix("/// ").unwrap().starts_with(char::is_alphabetic), "{line}");
            assert!(line.is_ascii() && !line.contains('\r'), "{line}");
        }
    }
}
