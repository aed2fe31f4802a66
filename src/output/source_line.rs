//! The line of source at a place, and the expression that starts there.

use std::ops::Range;
use std::path::Path;

use refute_witnesses::Place;
use unicode_width::UnicodeWidthChar;

pub struct SourceLine {
    pub text: String,
    /// In bytes.
    pub expression: Range<usize>,
}

/// What a place's column counts.
#[derive(Clone, Copy)]
pub enum Columns {
    /// As in debug information.
    Bytes,
    /// As in a panic's location: width on a screen.
    Cells,
}

impl Columns {
    fn of(self, character: char) -> usize {
        match (self, character) {
            (Self::Bytes, _) => character.len_utf8(),
            (Self::Cells, '\t') => 4,
            // Rustc shows a replacement for these.
            (Self::Cells, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => 1,
            (Self::Cells, _) => character.width().unwrap_or(1),
        }
    }
}

impl SourceLine {
    pub fn read(root: &Path, place: &Place, columns: Columns) -> Option<Self> {
        Self::in_source(&std::fs::read_to_string(root.join(&place.file)).ok()?, place, columns)
    }

    pub fn in_source(source: &str, place: &Place, columns: Columns) -> Option<Self> {
        let line = source.lines().nth((place.line as usize).checked_sub(1)?)?;
        let mut column = 1;
        let start = line.find(|character: char| {
            let is_there = column >= place.column as usize;
            column += columns.of(character);
            is_there && !character.is_whitespace()
        })?;
        let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
        let length = line[start..].find(|character| {
            in_string ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            match character {
                _ if in_string => {}
                '(' | '[' => depth += 1,
                ')' | ']' | ',' | ';' | '{' | '}' if depth == 0 => return true,
                ')' | ']' => depth -= 1,
                _ => {}
            }
            false
        });
        let end = length.map_or(line.len(), |length| start + length);
        let expression = start..start + line[start..end].trim_end().len();
        Some(Self { text: line.to_owned(), expression })
    }

    /// What comes before the expression, the expression, and the rest.
    pub fn parts(&self) -> [&str; 3] {
        let (Range { start, end }, text) = (self.expression.clone(), &self.text);
        [&text[..start], &text[start..end], &text[end..]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_kind_of_column_finds_the_expression() {
        let source = "\n\tf(\"字\", g(\"\\\")\") + 1, 2);";
        for (column, columns) in [(11, Columns::Bytes), (13, Columns::Cells)] {
            let place = Place { file: "lib.rs".into(), line: 2, column };
            let line = SourceLine::in_source(source, &place, columns).unwrap();
            assert_eq!(line.parts()[1], r#"g("\")") + 1"#);
        }
    }
}
