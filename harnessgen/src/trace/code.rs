//! Gathers the text that is put into one function, and the sites that it mentions.

use std::ops::Range;

use syn::spanned::Spanned;

use super::{Event, Site};
use crate::Change;
use crate::source::SourceFile;

/// Declaring the crate works in every edition, without `std`, and beside a module named `kani`.
pub const IMPORT: &str = "extern crate kani as __refute_traced;";
pub const RUNTIME: &str = "__refute_traced::trace";
pub const FRAME: &str = "__refute_frame";
const LONGEST_EXCERPT: usize = 100;

/// Something whose value a step shows.
pub enum Shown {
    Variable(Range<usize>),
    /// What a variable points to. A contract makes the body a closure, which could not return a
    /// part of that if it borrowed the variable too.
    Referent(Range<usize>),
    /// What a macro's variable stands for.
    Spelling(Range<usize>),
    /// It has fields, indices or dereferences, so finding it may run the user's code.
    Place(Range<usize>),
}

pub struct Code<'a> {
    pub file: &'a SourceFile,
    pub sites: &'a mut Vec<Site>,
    pub changes: Vec<Change>,
}

pub fn range(syntax: &impl Spanned) -> Range<usize> {
    syntax.span().byte_range()
}

pub fn line(syntax: &impl Spanned) -> u32 {
    syntax.span().start().line as u32
}

/// On one line, without the comments that would swallow what follows.
pub fn flatten(text: &str) -> String {
    let mut flat = String::new();
    for line in text.lines().map(str::trim) {
        let comment = line.find("//").filter(|&at| !line[..at].contains('"'));
        let line = line[..comment.unwrap_or(line.len())].trim_end();
        let is_joined =
            flat.is_empty() || flat.ends_with(['(', '[']) || line.starts_with(['.', ')', ']']);
        flat += if is_joined || line.is_empty() { "" } else { " " };
        flat += line;
    }
    flat
}

impl Code<'_> {
    /// Texts at one offset keep the order in which they are added, after those of a stub.
    pub fn insert(&mut self, at: usize, text: impl ToString) {
        let rank = self.changes.len() as i64 + 1;
        self.changes.push(Change { rank, ..Change::insert(at, text) });
    }

    /// The source, which unlike the tokens has the `$` of a macro's variables.
    pub fn text(&self, range: Range<usize>) -> String {
        flatten(&self.file.text[range])
    }

    /// The source, cut short for a reader.
    pub fn excerpt(&self, range: Range<usize>) -> String {
        let text = self.text(range);
        match text.char_indices().nth(LONGEST_EXCERPT) {
            Some((end, _)) => format!("{} …", text[..end].trim_end()),
            None => text,
        }
    }

    /// Adds a site, and gives the first arguments of a call for it.
    pub fn site(&mut self, line: u32, event: Event, names: Vec<String>) -> String {
        self.sites.push(Site { file: self.file.path.clone(), line, event, names });
        format!("{FRAME}, {}", self.sites.len() - 1)
    }

    /// An expression that takes a step.
    pub fn step(&mut self, line: u32, event: Event, shown: &[Shown]) -> String {
        let (mut names, mut values) = (Vec::new(), String::new());
        for each in shown {
            let (Shown::Variable(range)
            | Shown::Referent(range)
            | Shown::Spelling(range)
            | Shown::Place(range)) = each;
            let text = self.text(range.clone());
            values += &match each {
                Shown::Variable(_) => format!("{RUNTIME}::value(&{text});"),
                Shown::Referent(_) => format!("{RUNTIME}::value(&*{text});"),
                Shown::Spelling(_) => format!("{RUNTIME}::value(stringify!({text}));"),
                Shown::Place(_) => {
                    format!("if {RUNTIME}::aside() {{ {RUNTIME}::place(&{text}); }}")
                }
            };
            names.push(self.excerpt(range.clone()));
        }
        format!("if {RUNTIME}::step({}) {{ {values} }}", self.site(line, event, names))
    }
}
