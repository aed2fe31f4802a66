//! One declaration of a theory.

use super::expression::expression;
use super::types;
use crate::goals::problem::Result;
use crate::goals::statement::{Datatype, Declaration};
use crate::goals::term::{Definition, Term};
use crate::goals::tokens::{Cursor, Kind, Token};

/// What follows the colon where nothing is declared that a term can name.
const FORMULAS: &str = "ASSUMPTION AXIOM CHALLENGE CLAIM CONJECTURE COROLLARY FACT FORMULA JUDGEMENT \
    LAW LEMMA LIBRARY OBLIGATION POSTULATE PROPOSITION SUBLEMMA THEOREM THEORY";
const FUNCTION_TYPES: &str = "ARRAY FUNCTION PRED PREDICATE SET SETOF";

pub enum Declared {
    Definition(Definition),
    /// Some of the members of a type, which it is defined as.
    Subtype(Definition),
    Enumeration(Datatype),
    Constant(Declaration),
    Variable(Result<Term>),
    /// A formula, or a type of which nothing is known.
    Nothing,
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each.eq_ignore_ascii_case(word))
}

fn take_word(cursor: &mut Cursor, word: &str) -> bool {
    let is_there = is_among(word, cursor.peek().text);
    cursor.at += usize::from(is_there);
    is_there
}

/// How many brackets it opens.
pub fn nesting(token: &Token) -> isize {
    let is_one_of = |signs: &str| isize::from(signs.split(' ').any(|sign| token.is(sign)));
    is_one_of("( [ { (# [# (: CASES") - is_one_of(") ] } #) #] :) ENDCASES")
}

/// Whether names, perhaps with parameters, and a colon are next.
pub fn starts_declaration(cursor: &Cursor) -> bool {
    const LONGEST_HEAD: usize = 200;
    let mut depth = 0;
    let outer = (1..LONGEST_HEAD).find(|&at| {
        let (token, was_outside) = (cursor.ahead(at), depth == 0);
        depth += nesting(&token);
        let is_listed = token.is(",") || token.kind == Kind::Name && cursor.ahead(at - 1).is(",");
        was_outside && !token.is("(") && !is_listed
    });
    cursor.peek().kind == Kind::Name && outer.is_some_and(|at| cursor.ahead(at).is(":"))
}

/// What follows the name.
pub fn declaration(cursor: &mut Cursor, name: &str) -> Result<Declared> {
    let parameters = if cursor.peek().is("(") { types::bounds(cursor)? } else { Vec::new() };
    cursor.expect(":")?;
    let declared = if is_among(FORMULAS, cursor.peek().text) {
        return Ok(Declared::Nothing);
    } else if take_word(cursor, "VAR") {
        return Ok(Declared::Variable(types::ty(cursor).and_then(|ty| end(cursor).map(|()| ty))));
    } else if is_among("DATATYPE CODATATYPE", cursor.peek().text) {
        return Err(cursor.peek().place.problem("`DATATYPE` is not supported"));
    } else if cursor.take("TYPE") {
        cursor.take("+");
        if take_word(cursor, "FROM") {
            Declared::Subtype(Definition::new(name, parameters, types::ty(cursor)?))
        } else if !cursor.take("=") {
            Declared::Nothing
        } else if cursor.peek().is("{") && (cursor.ahead(2).is(",") || cursor.ahead(2).is("}")) {
            cursor.advance();
            let constructors = cursor.list_until("}", |it| Ok((it.name()?.into(), Vec::new())))?;
            let (name, parameters) = (name.to_owned(), Vec::new());
            Declared::Enumeration(Datatype { name, parameters, constructors })
        } else {
            Declared::Definition(Definition::new(name, parameters, types::ty(cursor)?))
        }
    } else if is_bare_function(cursor) {
        return Ok(Declared::Constant(Declaration::default()));
    } else {
        let _ = cursor.take("RECURSIVE") || take_word(cursor, "MACRO");
        let domain = Some(types::ty(cursor)?);
        if cursor.take("=") {
            let body = expression(cursor)?;
            Declared::Definition(Definition { domain, ..Definition::new(name, parameters, body) })
        } else {
            // A function has the types of the Rust function that it is bound to.
            let domain = domain.filter(|_| parameters.is_empty());
            let parameters = vec![None; parameters.len()];
            Declared::Constant(Declaration { parameters, domain, is_variable: false })
        }
    };
    end(cursor).map(|()| declared)
}

/// Whether a function's type is next, and no value after it.
fn is_bare_function(cursor: &Cursor) -> bool {
    let rest = || (0..).map(|at| cursor.ahead(at)).take_while(|token| token.kind != Kind::End);
    let has_arrow = cursor.peek().is("[") && rest().any(|token| token.is("->"));
    let is_named = is_among(FUNCTION_TYPES, cursor.peek().text) && cursor.ahead(1).is("[");
    (has_arrow || is_named) && !rest().any(|token| token.is("="))
}

/// A theory's parameter ends at a comma or a bracket.
fn end(cursor: &Cursor) -> Result<()> {
    let next = cursor.peek();
    let is_over = next.kind == Kind::End || is_among("MEASURE CONTAINING END ; , ]", next.text);
    match is_over || starts_declaration(cursor) {
        true => Ok(()),
        false => Err(cursor.expected("the end of the declaration")),
    }
}
