//! Finds the declarations of a theory, where a file has them above its sequents.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::LEXICON;
use super::declaration::{Declared, declaration, nesting, starts_declaration};
use super::expression::starts_with_operator;
use crate::goals::Place;
use crate::goals::problem::Result;
use crate::goals::statement::{Context, Definitions};
use crate::goals::tokens::{Cursor, Kind, Line, indent, lines};

/// How far a declaration is followed over lines that are not indented.
const MOST_LOOSE_LINES: usize = 100;

static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:(?i)BEGIN\s+)?[^\s:(\[,%]+\s*(,\s*[^\s:(,]+\s*)*(:|[(\[].*:|\(.*,\s*$)")
        .expect("the pattern is valid")
});

pub fn prelude() -> Definitions {
    of_file(&lines(include_str!("prelude.pvs"))).expect("it is not too deep").definitions
}

#[derive(Default)]
struct Theory<'a> {
    context: Context,
    /// The words of each declaration, by its name and whether it is a variable's.
    seen: BTreeMap<(&'a str, bool), Vec<&'a str>>,
}

/// A name that is overloaded, or whose declaration is not understood, spoils the goals that use it.
pub fn of_file(lines: &[Line]) -> Result<Context> {
    let (mut theory, mut rest) = (Theory::default(), lines);
    while let Some((_, line)) = rest.first() {
        let count = if is_head(line) { theory.read(rest)? } else { 1 };
        rest = &rest[count..];
    }
    Ok(theory.context)
}

fn is_head(line: &str) -> bool {
    // It spares a long log the regular expression.
    let start = line.split_once([':', '(', '[', ',']).map(|(start, _)| start.split_whitespace());
    start.is_some_and(|words| words.count() <= 2) && HEAD.is_match(line)
}

fn is_filled((_, line): &Line) -> bool {
    !line.trim().is_empty() && !line.trim().starts_with('%')
}

fn has_word(line: &str, word: &str) -> bool {
    let code = line.split('%').next().unwrap_or_default();
    code.split([' ', '\t', ':']).any(|each| each.eq_ignore_ascii_case(word))
}

/// How many lines plainly belong to the declaration, of which so many are known to.
fn extent(lines: &[Line], mut end: usize) -> usize {
    while !has_word(lines[end - 1].1, "THEORY")
        && let Some(gap) = lines[end..].iter().position(is_filled)
    {
        let next = &lines[end + gap];
        let goes_on = ["MEASURE", "`", "::"].iter().any(|it| next.1.trim_start().starts_with(it));
        let is_deeper = indent(next.1) > indent(lines[0].1) && (gap == 0 || !is_head(next.1));
        if !goes_on && !is_deeper && !starts_with_operator(next) {
            break;
        }
        end += gap + 1;
    }
    end
}

/// From the start of a declaration to that of the next, which is not before the token `known`.
fn pass_over(cursor: &mut Cursor, known: usize) {
    let mut depth = 0;
    loop {
        let token = cursor.advance();
        depth += nesting(&token);
        let is_apart = cursor.at == known || cursor.peek().place.line > token.place.line;
        let is_over = token.is(";")
            || token.text.eq_ignore_ascii_case("BEGIN")
            || depth <= 0 && is_apart && starts_declaration(cursor);
        if token.kind == Kind::End || cursor.at >= known && is_over {
            return;
        }
    }
}

impl<'a> Theory<'a> {
    fn cursor(&self, lines: &[Line<'a>]) -> Result<Cursor<'a>> {
        let mut cursor = Cursor::new(&LEXICON, lines, 0)?;
        cursor.domains = self.context.variables.clone();
        cursor.at += usize::from(cursor.peek().text.eq_ignore_ascii_case("BEGIN"));
        Ok(cursor)
    }

    /// Reads what the first line starts, and gives its number of lines.
    fn read(&mut self, lines: &[Line<'a>]) -> Result<usize> {
        let mut end = extent(lines, 1);
        for _ in 0..MOST_LOOSE_LINES {
            let Some(gap) = lines[end..].iter().position(is_filled) else { break };
            if !self.is_unfinished(&lines[..end])? || self.starts_anew(&lines[end + gap])? {
                break;
            }
            end = extent(lines, end + gap + 1);
        }
        let mut cursor = self.cursor(&lines[..end])?;
        // A theory's parameters are its first declarations.
        cursor.at += if cursor.ahead(1).is("[") { 2 } else { 0 };
        while cursor.peek().kind != Kind::End {
            let start = cursor.at;
            let is_understood = self.declare(&mut cursor)?;
            if !(is_understood && cursor.take(",")) {
                let known = if is_understood { cursor.at } else { start };
                cursor.at = start;
                pass_over(&mut cursor, known);
            }
        }
        Ok(end)
    }

    fn is_unfinished(&self, lines: &[Line<'a>]) -> Result<bool> {
        let mut cursor = self.cursor(lines)?;
        let Ok(names) = cursor.list(Cursor::name) else { return Ok(false) };
        Ok(declaration(&mut cursor, names[0]).is_err() && cursor.peek().kind == Kind::End)
    }

    fn starts_anew(&self, line: &Line<'a>) -> Result<bool> {
        let is_named = self.cursor(std::slice::from_ref(line))?.peek().kind == Kind::Name;
        let closes = line.1.matches(')').count() > line.1.matches('(').count();
        Ok(is_named && is_head(line.1) && !closes)
    }

    /// Says whether it was understood.
    fn declare(&mut self, cursor: &mut Cursor<'a>) -> Result<bool> {
        let place = cursor.peek().place;
        let Ok(names) = cursor.list(Cursor::name) else { return Ok(false) };
        let (start, mut is_understood) = (cursor.at, false);
        // A label, as before a sequent, declares nothing.
        if cursor.peek().is(":") && cursor.ahead(1).kind == Kind::End {
            return Ok(false);
        }
        for name in names {
            cursor.at = start;
            let declared = declaration(cursor, name);
            is_understood = declared.is_ok();
            let count = std::mem::replace(&mut cursor.at, start) - start;
            let words = (0..count).map(|_| cursor.advance().text).collect();
            self.add(name, place, declared, words)?;
        }
        Ok(is_understood)
    }

    fn add(
        &mut self,
        name: &'a str,
        place: Place,
        declared: Result<Declared>,
        words: Vec<&'a str>,
    ) -> Result<()> {
        let is_variable = match &declared {
            Ok(Declared::Nothing) => return Ok(()),
            Err(problem) | Ok(Declared::Variable(Err(problem))) if problem.is_excess => {
                return Err(problem.clone());
            }
            other => matches!(other, Ok(Declared::Variable(_))),
        };
        let is_first = *self.seen.entry((name, is_variable)).or_insert(words.clone()) == words;
        let again = || place.problem("it is declared more than once");
        let (context, name) = (&mut self.context, name.to_owned());
        match declared {
            Ok(Declared::Variable(domain)) => {
                let variables = Rc::make_mut(&mut context.variables);
                let domain = if is_first { domain } else { Err(again()) };
                if !matches!(variables.get(&name), Some(Err(_))) {
                    variables.insert(name, domain);
                }
            }
            _ if !is_first || context.unread.contains_key(&name) => {
                context.definitions.remove(&name);
                context.declarations.remove(&name);
                context.datatypes.remove(&name);
                context.unread.insert(name, again());
            }
            Ok(Declared::Definition(it)) => _ = context.definitions.insert(name, Rc::new(it)),
            Ok(Declared::Subtype(it)) => {
                context.subtypes.insert(name.clone());
                context.definitions.insert(name, Rc::new(it));
            }
            Ok(Declared::Enumeration(it)) => _ = context.datatypes.insert(name, Rc::new(it)),
            Ok(Declared::Constant(it)) => _ = context.declarations.insert(name, it),
            Ok(Declared::Nothing) => {}
            Err(problem) => _ = context.unread.insert(name, problem),
        }
        Ok(())
    }
}
