//! The declarations of a theory, where a file has them above its sequents.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::expression::{expression, starts_with_operator};
use super::{LEXICON, types};
use crate::goals::problem::Result;
use crate::goals::statement::{Context, Datatype, Definitions};
use crate::goals::term::Definition;
use crate::goals::tokens::{Cursor, Kind, Line, indent, lines};

static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*[A-Za-z][\w?]*\s*(\(.*\))?\s*:\s*\S").expect("the pattern is valid")
});

enum Declared {
    Definition(Definition),
    Enumeration(Datatype),
}

pub fn prelude() -> Definitions {
    of_file(&lines(include_str!("prelude.pvs"))).expect("it is not too deep").definitions
}

/// What is not understood is left out, as is an overloaded name. A goal that needs it says so.
pub fn of_file(lines: &[Line]) -> Result<Context> {
    let (mut context, mut counts) = (Context::default(), BTreeMap::<String, usize>::new());
    let mut at = 0;
    while let Some(&(_, line)) = lines.get(at) {
        let start = at;
        at += 1;
        // It spares a long log the regular expression.
        if line.split_once([':', '(']).is_none_or(|(name, _)| name.trim().contains(' ')) {
            continue;
        }
        let is_theory = line.split_whitespace().any(|word| word.eq_ignore_ascii_case("THEORY"));
        if is_theory || !HEAD.is_match(line) {
            continue;
        }
        let continues = |(_, next): &&Line| {
            indent(next) > indent(line) && !next.trim().is_empty()
                || next.trim_start().starts_with("MEASURE")
        };
        at += lines[at..].iter().take_while(continues).count();
        let mut cursor = Cursor::new(&LEXICON, &lines[start..at], 0)?;
        let name = cursor.peek().text.to_owned();
        // A body that goes on after a gap would be misread.
        let is_filled =
            |(_, next): &&Line| !next.trim().is_empty() && !next.trim().starts_with('%');
        let is_cut = lines[at..].iter().find(is_filled).is_some_and(starts_with_operator);
        match declaration(&mut cursor) {
            Ok(Declared::Definition(definition)) if !is_cut => {
                context.definitions.insert(name.clone(), Rc::new(definition));
            }
            Ok(Declared::Enumeration(datatype)) => {
                context.datatypes.insert(name.clone(), Rc::new(datatype));
            }
            Err(problem) if problem.is_excess => return Err(problem),
            _ => {}
        }
        *counts.entry(name).or_default() += 1;
    }
    let overloaded = BTreeSet::from_iter(counts.iter().filter(|each| *each.1 > 1).map(|it| it.0));
    context.definitions.retain(|name, _| !overloaded.contains(name));
    context.datatypes.retain(|name, _| !overloaded.contains(name));
    Ok(context)
}

fn declaration(cursor: &mut Cursor) -> Result<Declared> {
    let name = cursor.name()?;
    let parameters = if cursor.peek().is("(") { types::bounds(cursor)? } else { Vec::new() };
    cursor.expect(":")?;
    let definition = if cursor.take("TYPE") {
        cursor.take("+");
        cursor.expect("=")?;
        let after = cursor.ahead(2);
        if cursor.peek().is("{") && (after.is(",") || after.is("}")) {
            cursor.advance();
            let constructors = cursor.list_until("}", |it| Ok((it.name()?.into(), Vec::new())))?;
            let (name, parameters) = (name.to_owned(), Vec::new());
            return Ok(Declared::Enumeration(Datatype { name, parameters, constructors }));
        }
        Definition::new(name, parameters, types::ty(cursor)?)
    } else {
        cursor.take("RECURSIVE");
        let domain = Some(types::ty(cursor)?);
        cursor.expect("=")?;
        Definition { domain, ..Definition::new(name, parameters, expression(cursor)?) }
    };
    let next = cursor.peek();
    let is_over =
        next.is("MEASURE") || next.is(";") || next.text.eq_ignore_ascii_case("CONTAINING");
    if is_over || next.kind == Kind::End {
        Ok(Declared::Definition(definition))
    } else {
        Err(cursor.expected("the end of the declaration"))
    }
}
