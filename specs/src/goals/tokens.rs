//! The words and signs of PVS and TLA+, and a parser's place among them.

use std::rc::Rc;

use super::Place;
use super::problem::{Problem, Result, quoted};
use super::statement::Domains;
use super::term::{DEEPEST, too_deep};

const MOST_TOKENS: usize = 1 << 20;

/// A line, with its number.
pub type Line<'a> = (usize, &'a str);

pub fn lines(text: &str) -> Vec<Line<'_>> {
    (1..).zip(text.lines()).collect()
}

pub fn indent(line: &str) -> usize {
    line.chars().take_while(|letter| letter.is_whitespace()).count()
}

/// The lines as they are written, without the indent that they share.
pub fn excerpt(lines: &[Line]) -> String {
    let filled = || lines.iter().map(|(_, line)| line.trim_end()).filter(|line| !line.is_empty());
    let shared = filled().map(indent).min().unwrap_or(0);
    Vec::from_iter(filled().map(|line| String::from_iter(line.chars().skip(shared)))).join("\n")
}

pub struct Lexicon {
    pub line_comment: &'static str,
    pub has_block_comments: bool,
    /// Those of several characters, separated by spaces. One that starts another comes after it.
    pub signs: &'static str,
    /// The length of the word that a text starts with, or zero.
    pub word: fn(&str) -> usize,
    /// The one spelling of a keyword or sign that the parser knows.
    pub spelling: fn(&str) -> Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A sign or a keyword.
    Sign,
    Number,
    Text,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub place: Place,
}

impl Token<'_> {
    pub fn is(&self, sign: &str) -> bool {
        self.kind == Kind::Sign && self.text == sign
    }
}

impl Lexicon {
    /// The kind and length of the token that a text starts with.
    fn token(&self, rest: &str) -> (Kind, usize) {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        if let length @ 1.. = (self.word)(rest) {
            (Kind::Name, length)
        } else if let whole @ 1.. = digits(rest) {
            let fraction = rest[whole..].strip_prefix('.').map_or(0, digits);
            (Kind::Number, whole + fraction + usize::from(fraction > 0))
        } else if let Some(length) = rest.strip_prefix('"').and_then(text_length) {
            (Kind::Text, length + 2)
        } else {
            let sign = self.signs.split(' ').find(|sign| rest.starts_with(sign));
            (Kind::Sign, sign.map_or(rest.ceil_char_boundary(1), str::len))
        }
    }
}

fn text_length(rest: &str) -> Option<usize> {
    let mut is_escaped = false;
    rest.find(|letter| {
        let is_end = letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        is_end
    })
}

pub struct Cursor<'a> {
    tokens: Vec<Token<'a>>,
    pub at: usize,
    end: Place,
    depth: usize,
    /// A token in this column or before it ends what is being read.
    pub fence: usize,
    pub domains: Rc<Domains>,
}

impl<'a> Cursor<'a> {
    /// The first `skipped` bytes of the first line are left out.
    pub fn new(lexicon: &Lexicon, lines: &[Line<'a>], mut skipped: usize) -> Result<Self> {
        let (mut tokens, mut comments) = (Vec::new(), 0usize);
        let mut end = Place { line: lines.first().map_or(1, |line| line.0), column: 1 };
        for &(line, text) in lines {
            let (start, mut rest) = text.split_at(std::mem::take(&mut skipped));
            let mut column = start.chars().count() + 1;
            while let Some(first) = rest.chars().next() {
                let place = Place { line, column };
                let length = if lexicon.has_block_comments && rest.starts_with("(*") {
                    comments += 1;
                    2
                } else if comments > 0 && rest.starts_with("*)") {
                    comments -= 1;
                    2
                } else if comments > 0 || first.is_whitespace() {
                    first.len_utf8()
                } else if rest.starts_with(lexicon.line_comment) {
                    break;
                } else if tokens.len() == MOST_TOKENS {
                    return Err(place.excess("this goal has over a million words and signs"));
                } else {
                    let (kind, length) = lexicon.token(rest);
                    let text = &rest[..length];
                    let (kind, text) = match (kind, (lexicon.spelling)(text)) {
                        (Kind::Text, _) => (kind, &text[1..length - 1]),
                        (_, Some(spelling)) => (Kind::Sign, spelling),
                        _ => (kind, text),
                    };
                    tokens.push(Token { kind, text, place });
                    end = Place { line, column: column + rest[..length].chars().count() };
                    length
                };
                column += rest[..length].chars().count();
                rest = &rest[length..];
            }
        }
        Ok(Self { tokens, at: 0, end, depth: 0, fence: 0, domains: Rc::default() })
    }

    /// Whatever the fence.
    pub fn ahead(&self, offset: usize) -> Token<'a> {
        let end = Token { kind: Kind::End, text: "", place: self.end };
        self.tokens.get(self.at + offset).copied().unwrap_or(end)
    }

    pub fn peek(&self) -> Token<'a> {
        let token = self.ahead(0);
        if token.place.column <= self.fence { Token { kind: Kind::End, ..token } } else { token }
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn take(&mut self, sign: &str) -> bool {
        let is_there = self.peek().is(sign);
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, sign: &str) -> Result<()> {
        if self.take(sign) { Ok(()) } else { Err(self.expected(&quoted(sign))) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        match self.peek().kind {
            Kind::Name => Ok(self.advance().text),
            _ => Err(self.expected("a name")),
        }
    }

    pub fn finish(&self) -> Result<()> {
        match self.peek().kind {
            Kind::End => Ok(()),
            _ => Err(self.expected("a supported operator or the end of the formula")),
        }
    }

    pub fn expected(&self, what: &str) -> Problem {
        let Token { text, place, kind } = self.ahead(0);
        let found = if kind == Kind::End { "the end".to_owned() } else { quoted(text) };
        place.problem(format!("expected {what}, but found {found}"))
    }

    /// One or more, between commas.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number, between commas, and then the sign that closes them.
    pub fn list_until<T>(
        &mut self,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = if self.peek().is(close) { Vec::new() } else { self.list(item)? };
        self.expect(close)?;
        Ok(items)
    }

    /// Every cycle of a grammar goes through this.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > DEEPEST {
            return Err(too_deep(self.peek().place));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
