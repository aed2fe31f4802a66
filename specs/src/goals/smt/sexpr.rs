//! SMT-LIB's S-expressions.

use crate::goals::Place;
use crate::goals::problem::{Problem, Result};
use crate::goals::term::{DEEPEST, too_deep};

const MOST_PARTS: usize = 1 << 21;

pub struct Sexpr<'a> {
    pub place: Place,
    /// As it is written.
    pub text: &'a str,
    /// `None` for an atom.
    parts: Option<Vec<Sexpr<'a>>>,
}

impl<'a> Sexpr<'a> {
    pub fn parts(&self) -> Option<&[Self]> {
        self.parts.as_deref()
    }

    pub fn list(&self, what: &str) -> Result<&[Self]> {
        self.parts().ok_or_else(|| self.expected(what))
    }

    /// Without the bars that may quote it.
    pub fn symbol(&self) -> Result<&'a str> {
        let is_other = self.text.starts_with(|first: char| "(\"#:0123456789".contains(first));
        if is_other { Err(self.expected("a symbol")) } else { Ok(self.text.trim_matches('|')) }
    }

    pub fn numeral(&self) -> Result<u32> {
        self.text.parse().map_err(|_| self.expected("a small numeral"))
    }

    pub fn expected(&self, what: &str) -> Problem {
        self.place.problem(format!("expected {what} here"))
    }
}

/// Whether it starts with a `(* comment *)`, or with a prompt such as `(base) user@host`.
fn is_other_output(text: &str) -> bool {
    const BARE_COMMANDS: [&str; 4] = ["push", "pop", "reset", "exit"];
    let rest = &text[1..];
    let end = rest.find(|letter: char| !letter.is_alphanumeric() && !"_.-".contains(letter));
    let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
    let is_command = ["check-", "reset-", "get-"].iter().any(|start| word.starts_with(start))
        || BARE_COMMANDS.contains(&word);
    let next = after.strip_prefix(')').and_then(|it| it.trim_start_matches(' ').chars().next());
    rest.starts_with('*') || !is_command && next.is_some_and(|next| !"\n(;".contains(next))
}

pub struct Reader<'a> {
    rest: &'a str,
    pub place: Place,
    count: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, place: Place { line: 1, column: 1 }, count: 0 }
    }

    /// The next that starts a line or follows another. Other lines are some other program's output.
    pub fn command(&mut self) -> Result<Option<Sexpr<'a>>> {
        loop {
            self.skip_blanks();
            match self.rest.chars().next() {
                None => return Ok(None),
                Some('(') if !is_other_output(self.rest) => return self.sexpr(0).map(Some),
                Some(')') => return Err(self.place.problem("this `)` closes nothing")),
                Some(_) => {
                    let line = self.rest.lines().next().unwrap_or_default();
                    // To pass over a command would change the query.
                    if let Some(at) = super::COMMANDS.iter().filter_map(|it| line.find(it)).min() {
                        self.take(at);
                        return Err(self.place.problem("this command has other text before it"));
                    }
                    self.take(line.len());
                }
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        for letter in taken.chars() {
            self.place = match letter {
                '\n' => Place { line: self.place.line + 1, column: 1 },
                _ => Place { column: self.place.column + 1, ..self.place },
            };
        }
        taken
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with(';') {
                return;
            }
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn sexpr(&mut self, depth: usize) -> Result<Sexpr<'a>> {
        let (place, start) = (self.place, self.rest);
        let unclosed = |sign: char| place.problem(format!("this `{sign}` is never closed"));
        self.count += 1;
        if self.count > MOST_PARTS {
            return Err(place.excess("the query has over two million terms"));
        }
        let mut parts = None;
        match self.rest.chars().next() {
            Some('(') if depth > DEEPEST => return Err(too_deep(place)),
            Some('(') => {
                self.take(1);
                let parts = parts.insert(Vec::new());
                loop {
                    self.skip_blanks();
                    match self.rest.chars().next() {
                        None => return Err(unclosed('(')),
                        Some(')') => break,
                        Some(_) => parts.push(self.sexpr(depth + 1)?),
                    }
                }
                self.take(1);
            }
            // A doubled quote within a string reads as two strings, which are ignored alike.
            Some(quote @ ('"' | '|')) => {
                self.take(self.rest[1..].find(quote).ok_or_else(|| unclosed(quote))? + 2);
            }
            _ => {
                let end = self.rest.find(|end: char| end.is_whitespace() || "();\"|".contains(end));
                self.take(end.unwrap_or(self.rest.len()));
            }
        }
        Ok(Sexpr { place, text: &start[..start.len() - self.rest.len()], parts })
    }
}
