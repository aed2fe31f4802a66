//! PVS's expressions.

use std::rc::Rc;

use super::LEXICON;
use super::types::{bounds, ty, width};
use crate::Operator;
use crate::goals::Place;
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{
    Binding, Bits, Bound, Case, Definition, Form, Logic, Number, Op, Sequence, Step, Term,
};
use crate::goals::tokens::{Cursor, Kind, Line, Token};

/// Levels of precedence, as PVS's grammar has them. The connectives, below `NOT`, group to the right.
const NOT: u8 = 5;
const WITH: u8 = 8;
const NEGATIVE: u8 = 11;
const ASCRIPTION: u8 = 13;

fn infix(token: Token) -> Option<(u8, Op)> {
    Some(match (token.kind, token.text) {
        (Kind::Name | Kind::Sign, "o") => (12, Op::Seq(Sequence::Concat)),
        (Kind::Sign, sign) => match sign {
            "IFF" => (1, Op::Logic(Logic::Iff)),
            "IMPLIES" | "WHEN" => (2, Op::Logic(Logic::Implies)),
            "OR" => (3, Op::Logic(Logic::Or)),
            "XOR" => (3, Op::Logic(Logic::Xor)),
            "AND" => (4, Op::Logic(Logic::And)),
            "=" => (6, Op::Compare(Operator::Equal)),
            "/=" => (6, Op::Compare(Operator::NotEqual)),
            "<" => (7, Op::Compare(Operator::Less)),
            "<=" => (7, Op::Compare(Operator::AtMost)),
            ">" => (7, Op::Compare(Operator::Greater)),
            ">=" => (7, Op::Compare(Operator::AtLeast)),
            "+" => (9, Op::Number(Number::Add)),
            "-" => (9, Op::Number(Number::Subtract)),
            "*" => (10, Op::Number(Number::Multiply)),
            "/" => (10, Op::Number(Number::Divide)),
            "^" => (14, Op::Number(Number::Power)),
            _ => return None,
        },
        _ => return None,
    })
}

/// Then it belongs to the formula before it, however it is indented. A rule of dashes does not.
pub fn starts_with_operator(line: &Line) -> bool {
    let is_rule = ["--", "==", "**"].iter().any(|rule| line.1.trim_start().starts_with(rule));
    let first = Cursor::new(&LEXICON, std::slice::from_ref(line), 0).map(|cursor| cursor.peek());
    !is_rule && first.is_ok_and(|it| infix(it).is_some() || it.is("WITH") || it.is("WHERE"))
}

pub fn expression(cursor: &mut Cursor) -> Result<Term> {
    above(cursor, 0)
}

/// With only the operators that bind more tightly than this.
fn above(cursor: &mut Cursor, least: u8) -> Result<Term> {
    cursor.nested(|cursor| {
        let place = cursor.peek().place;
        let mut left = if cursor.take("NOT") {
            Term::op(Op::Logic(Logic::Not), [above(cursor, NOT.max(least))?], place)?
        } else if cursor.take("-") {
            Term::op(Op::Number(Number::Subtract), [above(cursor, NEGATIVE.max(least))?], place)?
        } else {
            suffixed(cursor)?
        };
        loop {
            let token @ Token { place, .. } = cursor.peek();
            left = if let Some((level, op)) = infix(token).filter(|(level, _)| *level > least) {
                cursor.advance();
                let right = above(cursor, if level < NOT { level - 1 } else { level })?;
                Term::op(op, if token.is("WHEN") { [right, left] } else { [left, right] }, place)?
            } else if least < ASCRIPTION && cursor.take("::") {
                Term::op(Op::Ascribe, [left, ty(cursor)?], place)?
            } else if least < WITH && cursor.take("WITH") {
                updated(cursor, left, place)?
            } else if least < WITH && cursor.take("WHERE") {
                let definitions = cursor.list(definition)?;
                within(definitions, left, place)?
            } else {
                return Ok(left);
            };
        }
    })
}

fn suffixed(cursor: &mut Cursor) -> Result<Term> {
    let mut term = primary(cursor)?;
    loop {
        let place = cursor.peek().place;
        term = if cursor.take("`") {
            match cursor.peek().text.parse::<usize>() {
                Ok(number @ 1..) => {
                    cursor.advance();
                    Term::op(Op::Part(number - 1), [term], place)?
                }
                // The items of a finite sequence, which stand for it here.
                _ if cursor.peek().text == "seq" && cursor.ahead(1).is("(") => {
                    cursor.advance();
                    term
                }
                _ => Term::new(Form::Field(term, cursor.name()?.to_owned()), place)?,
            }
        } else if cursor.take("(") {
            applied(term, cursor.list_until(")", expression)?, place)?
        } else {
            return Ok(term);
        };
    }
}

fn applied(function: Term, arguments: Vec<Term>, place: Place) -> Result<Term> {
    match (function.form(), &arguments[..]) {
        (Form::Call(name, first), [only]) if name == "rem" && first.len() == 1 => {
            Term::op(Op::Number(Number::PositiveRemainder), [only.clone(), first[0].clone()], place)
        }
        (Form::Call(name, first), [_]) if name == "divides" && first.len() == 1 => {
            Term::new(Form::Call(name.clone(), [&first[..], &arguments].concat()), function.place())
        }
        (Form::Call(name, first), [_, ..]) if first.is_empty() => {
            Term::new(Form::Call(name.clone(), arguments), function.place())
        }
        (_, [index]) => {
            Term::op(Op::Seq(Sequence::Index), [function.clone(), index.clone()], place)
        }
        _ => Err(place.problem("only a function with a name can be applied")),
    }
}

fn primary(cursor: &mut Cursor) -> Result<Term> {
    let unexpected = cursor.expected("an expression");
    let Token { kind, text, place } = cursor.advance();
    match (kind, text) {
        (Kind::Number, _) => Term::number(text, 10, place),
        (Kind::Name, _) => named(cursor, text, place),
        (Kind::Text | Kind::End, _) => Err(unexpected),
        (_, "TRUE" | "FALSE") => Term::new(Form::Bool(text == "TRUE"), place),
        (_, "(") => match &cursor.list_until(")", expression)?[..] {
            [only] => Ok(only.clone()),
            several => Term::op(Op::Tuple, several, place),
        },
        (_, "(:") => Term::op(Op::Seq(Sequence::Of), cursor.list_until(":)", expression)?, place),
        (_, "(#") => record(cursor, place),
        (_, "IF") => conditional(cursor, place),
        (_, "COND") => guarded(cursor, place),
        (_, "CASES") => cases(cursor, place),
        (_, "LET") => {
            let definitions = cursor.list(definition)?;
            cursor.expect("IN")?;
            within(definitions, expression(cursor)?, place)
        }
        (_, "FORALL" | "EXISTS" | "LAMBDA") => {
            let bounds = bounds(cursor)?;
            let binding = match text {
                "FORALL" => Binding::ForAll,
                "EXISTS" => Binding::Exists,
                _ => Binding::Function,
            };
            cursor.expect(":")?;
            Term::bind(binding, bounds, expression(cursor)?, place)
        }
        _ => Err(unexpected),
    }
}

/// Its theory and that theory's parameters are left out.
fn named<'a>(cursor: &mut Cursor<'a>, mut name: &'a str, place: Place) -> Result<Term> {
    if ["nat2bv", "int2bv"].contains(&name) && cursor.take("[") {
        let op = Op::Bits(Bits::FromInt(width(cursor)?));
        cursor.expect("(")?;
        return Term::op(op, cursor.list_until(")", expression)?, place);
    }
    loop {
        // The parameters of a theory that is not standard could change what the name means.
        let is_standard = (0..3).any(|arity| super::standard(name, arity).is_some());
        if cursor.peek().is("[") && !is_standard {
            let name = quoted(name);
            return Err(place.problem(format!("the theory parameters of {name} are not supported")));
        } else if cursor.take("[") {
            cursor.list_until("]", |cursor| match cursor.peek().kind {
                Kind::Number => expression(cursor),
                _ => ty(cursor),
            })?;
        }
        if !cursor.take(".") {
            break;
        }
        name = cursor.name()?;
    }
    let part = name.to_lowercase().strip_prefix("proj_").and_then(|number| number.parse().ok());
    match part {
        Some(number @ 1usize..) if cursor.take("(") => {
            Term::op(Op::Part(number - 1), cursor.list_until(")", expression)?, place)
        }
        _ => Ok(Term::name(name, place)),
    }
}

fn record(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let fields = cursor.list_until("#)", |cursor| {
        let name = cursor.name()?.to_owned();
        Ok((name, cursor.expect(":=").and_then(|()| expression(cursor))?))
    })?;
    // A finite sequence, as its operators expand to.
    if let [(first, length), (second, items)] = &fields[..]
        && (first.as_str(), second.as_str()) == ("length", "seq")
        && let Form::Bind(Binding::Function, bound, item) = items.form()
    {
        let bound = Bound { name: bound.name.clone(), domain: Some(length.clone()) };
        return Term::bind(Binding::Tabulate, vec![bound], item.clone(), place);
    }
    Term::new(Form::Record(fields), place)
}

fn updated(cursor: &mut Cursor, whole: Term, place: Place) -> Result<Term> {
    cursor.expect("[")?;
    let changes = cursor.list_until("]", |cursor| {
        let mut path = Vec::new();
        while path.is_empty() || !cursor.take(":=") {
            if cursor.take("(") {
                path.push(Step::Index(expression(cursor)?));
                cursor.expect(")")?;
            } else {
                cursor.take("`");
                let name = cursor.name()?;
                let is_items = name == "seq" && cursor.peek().is("(");
                path.extend((!is_items).then(|| Step::Field(name.to_owned())));
            }
        }
        Ok((path, expression(cursor)?))
    })?;
    let mut changes = changes.into_iter();
    changes.try_fold(whole, |whole, (path, value)| Form::update(whole, &path, value, place))
}

fn conditional(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let test = expression(cursor)?;
    let yes = cursor.expect("THEN").and_then(|()| expression(cursor))?;
    let no = if cursor.take("ELSIF") {
        cursor.nested(|cursor| conditional(cursor, place))?
    } else {
        let no = cursor.expect("ELSE").and_then(|()| expression(cursor))?;
        cursor.expect("ENDIF").map(|()| no)?
    };
    Term::op(Op::If, [test, yes, no], place)
}

/// PVS reads `COND` as a chain of `IF`, whose last guard is taken to hold.
fn guarded(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let mut arms = cursor.list_until("ENDCOND", |cursor| {
        let is_other = cursor.take("ELSE");
        let guard = if is_other { Term::new(Form::Bool(true), place) } else { expression(cursor) };
        Ok((guard?, cursor.expect("->").and_then(|()| expression(cursor))?))
    })?;
    let (_, last) = arms.pop().ok_or_else(|| place.problem("`COND` needs a case"))?;
    let mut outwards = arms.into_iter().rev();
    outwards.try_fold(last, |rest, (guard, value)| Term::op(Op::If, [guard, value, rest], place))
}

fn cases(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let subject = expression(cursor)?;
    cursor.expect("OF")?;
    let mut cases = cursor.list(|cursor| {
        let constructor = Some(cursor.name()?.to_owned());
        let names = match cursor.take("(") {
            true => cursor.list_until(")", |cursor| cursor.name().map(str::to_owned))?,
            false => Vec::new(),
        };
        Ok(Case {
            constructor,
            names,
            value: cursor.expect(":").and_then(|()| expression(cursor))?,
        })
    })?;
    if cursor.take("ELSE") {
        cases.push(Case { constructor: None, names: Vec::new(), value: expression(cursor)? });
    }
    cursor.expect("ENDCASES")?;
    Term::new(Form::Match(subject, cases), place)
}

/// `x = e`, `f(x: nat): nat = e`, or `(a, b) = e`, which gives several.
fn definition(cursor: &mut Cursor) -> Result<Vec<Definition>> {
    let place = cursor.peek().place;
    if cursor.peek().is("(") {
        let names = bounds(cursor)?;
        let whole = cursor.expect("=").and_then(|()| expression(cursor))?;
        let mut definitions = vec![Definition::new("the tuple", Vec::new(), whole)];
        for (at, Bound { name, .. }) in names.iter().enumerate() {
            let part = Term::op(Op::Part(at), [Term::name("the tuple", place)], place)?;
            definitions.push(Definition::new(name, Vec::new(), part));
        }
        return Ok(definitions);
    }
    let name = cursor.name()?;
    let parameters = if cursor.peek().is("(") { bounds(cursor)? } else { Vec::new() };
    let domain = cursor.take(":").then(|| ty(cursor)).transpose()?;
    let body = cursor.expect("=").and_then(|()| expression(cursor))?;
    Ok(vec![Definition { domain, ..Definition::new(name, parameters, body) }])
}

/// Each definition sees those before it.
fn within(definitions: Vec<Vec<Definition>>, body: Term, place: Place) -> Result<Term> {
    let mut outwards = definitions.into_iter().flatten().rev();
    outwards.try_fold(body, |body, each| Term::new(Form::Let(vec![Rc::new(each)], body), place))
}
