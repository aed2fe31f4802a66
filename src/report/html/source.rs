//! Rust source, in colour.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use maud::{Markup, html};
use refute_harnessgen::highlight::{TokenClass, highlight};
use refute_witnesses::Place;

use crate::output::source_line::{Columns, SourceLine};

pub struct Sources<'a>(BTreeMap<&'a Path, Source<'a>>);

impl<'a> Sources<'a> {
    pub fn new(texts: &'a BTreeMap<PathBuf, String>) -> Self {
        Self(texts.iter().map(|(path, text)| (path.as_path(), Source::new(text))).collect())
    }

    pub fn file(&self, path: &Path) -> Option<&Source<'a>> {
        self.0.get(path)
    }
}

/// Why a line stands out.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Failure(&'a Place, Columns),
    Reached,
    Unreached,
    Undecided,
}

pub struct Source<'a> {
    text: &'a str,
    pieces: Vec<(Range<usize>, TokenClass)>,
    /// Without their ends.
    lines: Vec<Range<usize>>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Self {
        let next_line = |start: &mut usize, line: &str| {
            let range = *start..*start + line.trim_end_matches(['\r', '\n']).len();
            *start += line.len();
            Some(range)
        };
        let lines = text.split_inclusive('\n').scan(0, next_line).collect();
        Self { text, pieces: highlight(text), lines }
    }

    /// Those of the lines that exist, with their numbers.
    pub fn lines<'m>(
        &self,
        numbers: RangeInclusive<u32>,
        mark: impl Fn(u32) -> Option<Mark<'m>>,
    ) -> Markup {
        let bytes = |number: u32| self.lines.get((number as usize).checked_sub(1)?);
        html! {
            @for number in numbers {
                @if let Some(bytes) = bytes(number) {
                    (self.line(number, bytes.clone(), mark(number)))
                }
            }
        }
    }

    /// The line that closes the item which has an attribute on this one, going by indentation.
    pub fn end_of_item(&self, attribute: u32) -> Option<u32> {
        let texts = (1..).zip(self.lines.iter().map(|bytes| &self.text[bytes.clone()]));
        let mut texts = texts.skip_while(|(number, _)| *number < attribute);
        let indent = |text: &str| text.len() - text.trim_start().len();
        let outermost = indent(texts.clone().next()?.1);
        let closes = |text: &str| {
            indent(text) <= outermost && (text.trim().starts_with('}') || text.ends_with('}'))
        };
        texts.find(|(_, text)| closes(text) && !text.ends_with(']')).map(|(number, _)| number)
    }

    fn line(&self, number: u32, bytes: Range<usize>, mark: Option<Mark>) -> Markup {
        let expression = match mark {
            Some(Mark::Failure(place, columns)) => SourceLine::in_source(self.text, place, columns),
            _ => None,
        };
        let (class, title) = mark
            .map(|mark| match mark {
                Mark::Failure(..) => ("failure", "it fails here"),
                Mark::Reached => ("reached", "reached"),
                Mark::Unreached => ("unreached", "not reached"),
                Mark::Undecided => ("undecided", "undecided"),
            })
            .unzip();
        html! {
            div class=[class] data-line=(number) title=[title] {
                code {
                    @if let Some(SourceLine { expression, .. }) = expression {
                        @let start = bytes.start + expression.start;
                        @let end = bytes.start + expression.end;
                        (self.coloured(bytes.start..start))
                        mark { (self.coloured(start..end)) }
                        (self.coloured(end..bytes.end))
                    } @else { (self.coloured(bytes)) }
                }
            }
        }
    }

    fn coloured(&self, bytes: Range<usize>) -> Markup {
        let first = self.pieces.partition_point(|(piece, _)| piece.end <= bytes.start);
        let within = self.pieces[first..].iter().take_while(|(piece, _)| piece.start < bytes.end);
        html! {
            @for (piece, class) in within {
                @let clipped = piece.start.max(bytes.start)..piece.end.min(bytes.end);
                @let text = self.text.get(clipped).unwrap_or_default().replace('\t', "    ");
                @match class_name(*class) {
                    Some(name) => span class=(name) { (text) },
                    None => (text),
                }
            }
        }
    }
}

/// A value or a condition.
pub fn expression(text: &str) -> Markup {
    html! { code { (Source::new(text).coloured(0..text.len())) } }
}

fn class_name(class: TokenClass) -> Option<&'static str> {
    Some(match class {
        TokenClass::Plain => return None,
        TokenClass::Comment => "comment",
        TokenClass::Keyword => "keyword",
        TokenClass::Type => "type",
        TokenClass::Macro => "macro",
        TokenClass::Number => "number",
        TokenClass::Text => "text",
    })
}
