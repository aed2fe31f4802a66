//! TLA+'s expressions and definitions.

use std::rc::Rc;

use super::sequent;
use crate::Operator;
use crate::goals::Place;
use crate::goals::problem::{Problem, Result, quoted};
use crate::goals::term::{
    Binding, Bound, Class, Definition, Form, Logic, Number, Op, REPLACED, Sequence, Set, Step, Term,
};
use crate::goals::tokens::{Cursor, Kind, Token};

/// The precedence that "Specifying Systems" gives, and the meaning.
fn infix(token: Token) -> Option<(u8, Op)> {
    Some(match Some(token.text).filter(|_| token.kind == Kind::Sign)? {
        "=>" => (1, Op::Logic(Logic::Implies)),
        "<=>" => (2, Op::Logic(Logic::Iff)),
        "/\\" => (3, Op::Logic(Logic::And)),
        "\\/" => (3, Op::Logic(Logic::Or)),
        "=" => (5, Op::Compare(Operator::Equal)),
        "#" => (5, Op::Compare(Operator::NotEqual)),
        "<" => (5, Op::Compare(Operator::Less)),
        "<=" => (5, Op::Compare(Operator::AtMost)),
        ">" => (5, Op::Compare(Operator::Greater)),
        ">=" => (5, Op::Compare(Operator::AtLeast)),
        "\\in" | "\\notin" => (5, Op::Set(Set::In)),
        "\\subseteq" => (5, Op::Set(Set::Subset)),
        "\\cup" => (8, Op::Set(Set::Union)),
        "\\cap" => (8, Op::Set(Set::Intersection)),
        "\\" => (8, Op::Set(Set::Difference)),
        ".." => (9, Op::Set(Set::Interval)),
        "+" => (10, Op::Number(Number::Add)),
        "%" => (10, Op::Number(Number::PositiveRemainder)),
        "\\X" => (10, Op::Type(Class::Product)),
        "-" => (11, Op::Number(Number::Subtract)),
        "*" => (13, Op::Number(Number::Multiply)),
        "/" => (13, Op::Number(Number::Divide)),
        "\\div" => (13, Op::Number(Number::PositiveQuotient)),
        "\\o" => (13, Op::Seq(Sequence::Concat)),
        "^" => (14, Op::Number(Number::Power)),
        _ => return None,
    })
}

pub fn expression(cursor: &mut Cursor) -> Result<Term> {
    above(cursor, 0)
}

/// With only the operators that bind more tightly than this.
fn above(cursor: &mut Cursor, least: u8) -> Result<Term> {
    cursor.nested(|cursor| {
        let (mut left, mut previous) = (prefixed(cursor)?, None);
        while let Some((level, op)) = infix(cursor.peek()).filter(|(level, _)| *level > least) {
            let Token { text, place, .. } = cursor.advance();
            let chains = previous == Some((level, op)) && ![1, 2, 5, 9, 14].contains(&level);
            if previous.is_some_and(|(earlier, _)| earlier == level) && !chains && level != 13 {
                return Err(place.problem(format!("{} needs brackets here", quoted(text))));
            }
            let mut parts = vec![left, above(cursor, level)?];
            while op == Op::Type(Class::Product) && cursor.take("\\X") {
                parts.push(above(cursor, level)?);
            }
            left = Term::op(op, parts, place)?;
            if text == "\\notin" {
                left = left.negated()?;
            }
            previous = Some((level, op));
        }
        Ok(left)
    })
}

fn temporal(place: Place) -> Problem {
    place.problem("a temporal formula cannot be run")
}

fn prefixed(cursor: &mut Cursor) -> Result<Term> {
    let token = cursor.peek();
    let (level, op) = match if token.kind == Kind::Sign { token.text } else { "" } {
        "~" => (4, Op::Logic(Logic::Not)),
        "SUBSET" => (8, Op::Type(Class::Subsets)),
        "UNION" => (8, Op::Set(Set::Flatten)),
        "DOMAIN" => (9, Op::Set(Set::Domain)),
        "-" => (12, Op::Number(Number::Subtract)),
        "UNCHANGED" => (15, Op::Unchanged),
        "[]" | "<>" | "ENABLED" => return Err(temporal(token.place)),
        "/\\" | "\\/" => return bulleted(cursor, token),
        _ => return suffixed(cursor),
    };
    cursor.advance();
    Term::op(op, [above(cursor, level)?], token.place)
}

/// An item ends at the first token that is not to the right of its bullet.
fn bulleted(cursor: &mut Cursor, first: Token) -> Result<Term> {
    let (outer, mut items) = (cursor.fence, Vec::new());
    while cursor.peek().is(first.text) && cursor.peek().place.column == first.place.column {
        cursor.advance();
        cursor.fence = first.place.column;
        let item = expression(cursor);
        cursor.fence = outer;
        items.push(item?);
    }
    let logic = if first.is("/\\") { Logic::And } else { Logic::Or };
    Term::op(Op::Logic(logic), items, first.place)
}

fn suffixed(cursor: &mut Cursor) -> Result<Term> {
    let mut term = primary(cursor)?;
    loop {
        let place = cursor.peek().place;
        term = if cursor.take("'") {
            Term::op(Op::Prime, [term], place)?
        } else {
            match step(cursor)? {
                Some(Step::Field(name)) => Term::new(Form::Field(term, name), place)?,
                Some(Step::Index(at)) => Term::op(Op::Seq(Sequence::Index), [term, at], place)?,
                None => return Ok(term),
            }
        };
    }
}

fn step(cursor: &mut Cursor) -> Result<Option<Step>> {
    let place = cursor.peek().place;
    Ok(if cursor.take(".") {
        Some(Step::Field(cursor.name()?.to_owned()))
    } else if cursor.take("[") {
        Some(Step::Index(match &cursor.list_until("]", expression)?[..] {
            [only] => only.clone(),
            several => Term::op(Op::Seq(Sequence::Angled), several, place)?,
        }))
    } else {
        None
    })
}

fn primary(cursor: &mut Cursor) -> Result<Term> {
    let unexpected = cursor.expected("an expression");
    let Token { kind, text, place } = cursor.advance();
    match (kind, text) {
        (Kind::Number, _) => Term::number(text, 10, place),
        (Kind::Text, _) => Term::new(Form::Text(text.to_owned()), place),
        (Kind::Name, _) => named(cursor, text, place),
        (Kind::End, _) => Err(unexpected),
        (_, "TRUE" | "FALSE") => Term::new(Form::Bool(text == "TRUE"), place),
        (_, "@") => Ok(Term::name(REPLACED, place)),
        (_, "(") => expression(cursor).and_then(|inner| cursor.expect(")").map(|()| inner)),
        (_, "{") => braced(cursor, place),
        (_, "[") => squared(cursor, place),
        (_, "<<") => angled(cursor, place),
        (_, "ASSUME") => sequent::nested(cursor, place),
        (_, "IF") => {
            let test = expression(cursor)?;
            let yes = cursor.expect("THEN").and_then(|()| expression(cursor))?;
            let no = cursor.expect("ELSE").and_then(|()| expression(cursor))?;
            Term::op(Op::If, [test, yes, no], place)
        }
        (_, "CASE") => cases(cursor, place),
        (_, "LET") => local(cursor, place),
        (_, "\\A" | "\\E" | "CHOOSE") => {
            let bounds = bounds(cursor)?;
            let binding = match text {
                "\\A" => Binding::ForAll,
                "\\E" => Binding::Exists,
                _ if bounds.len() == 1 => Binding::Choose,
                _ => return Err(place.problem("`CHOOSE` takes one variable")),
            };
            cursor.expect(":")?;
            Term::bind(binding, bounds, expression(cursor)?, place)
        }
        _ => Err(unexpected),
    }
}

fn named(cursor: &mut Cursor, name: &str, place: Place) -> Result<Term> {
    if name.starts_with("WF_") || name.starts_with("SF_") || ["\\AA", "\\EE"].contains(&name) {
        return Err(temporal(place));
    }
    if let Some(rest) = name.strip_prefix('\\') {
        let radix = [('b', 2), ('o', 8), ('h', 16)].into_iter().find_map(|(mark, radix)| {
            Term::number(rest.strip_prefix([mark, mark.to_ascii_uppercase()])?, radix, place).ok()
        });
        return radix.ok_or_else(|| place.problem(format!("{} is not supported", quoted(name))));
    }
    let mut name = name.to_owned();
    while cursor.peek().is("!") && cursor.ahead(1).kind == Kind::Name {
        name.extend([cursor.advance().text, cursor.advance().text]);
    }
    let arguments = match cursor.take("(") {
        true if name == "SelectSeq" => return selection(cursor, place),
        true => cursor.list_until(")", expression)?,
        false => Vec::new(),
    };
    // A label changes nothing.
    if cursor.take("::") {
        return cursor.nested(prefixed);
    }
    Term::new(Form::Call(name, arguments), place)
}

fn selection(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let domain = Some(expression(cursor)?);
    cursor.expect(",")?;
    let (name, test) = if cursor.take("LAMBDA") {
        (cursor.name()?, cursor.expect(":").and_then(|()| expression(cursor))?)
    } else {
        // No name of the user's has a space.
        let item = Term::name("the item", place);
        ("the item", Term::new(Form::Call(cursor.name()?.to_owned(), vec![item]), place)?)
    };
    cursor.expect(")")?;
    Term::bind(Binding::Select, vec![Bound { name: name.to_owned(), domain }], test, place)
}

/// `a, b \in S, c \in T`
fn bounds(cursor: &mut Cursor) -> Result<Vec<Bound>> {
    let groups = cursor.list(|cursor| {
        let names = cursor.list(Cursor::name)?;
        let domain = cursor.take("\\in").then(|| expression(cursor)).transpose()?;
        let bound = move |name: &str| Bound { name: name.to_owned(), domain: domain.clone() };
        Ok(Vec::from_iter(names.into_iter().map(bound)))
    })?;
    Ok(groups.concat())
}

/// `x \in S`, where it turns out to bind `x`.
fn as_bound(term: &Term) -> Option<Bound> {
    let Form::Op(Op::Set(Set::In), parts) = term.form() else { return None };
    Some(Bound { name: parts.first()?.as_name()?.to_owned(), domain: parts.get(1).cloned() })
}

fn braced(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let items = if cursor.peek().is("}") { Vec::new() } else { cursor.list(expression)? };
    let term = match &items[..] {
        [first] if cursor.take(":") => match as_bound(first) {
            Some(bound) => Term::bind(Binding::Filter, vec![bound], expression(cursor)?, place)?,
            None => {
                let mut outwards = bounds(cursor)?.into_iter().rev().enumerate();
                outwards.try_fold(first.clone(), |body, (at, bound)| {
                    let image = Term::bind(Binding::Image, vec![bound], body, place)?;
                    if at == 0 {
                        Ok(image)
                    } else {
                        Term::op(Op::Set(Set::Flatten), [image], place)
                    }
                })?
            }
        },
        _ => Term::op(Op::Set(Set::Of), items, place)?,
    };
    cursor.expect("}").map(|()| term)
}

fn angled(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let items = if cursor.peek().is(">>") { Vec::new() } else { cursor.list(expression)? };
    if let [action] = &items[..]
        && cursor.take(">>_")
    {
        let changes = Term::op(Op::Unchanged, [cursor.nested(primary)?], place)?.negated()?;
        return Term::op(Op::Logic(Logic::And), [action.clone(), changes], place);
    }
    cursor.expect(">>")?;
    Term::op(Op::Seq(Sequence::Angled), items, place)
}

fn squared(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let separator = cursor.ahead(1);
    if cursor.peek().kind == Kind::Name && (separator.is("|->") || separator.is(":")) {
        let fields = cursor.list_until("]", |cursor| {
            let name = cursor.name()?.to_owned();
            cursor.expect(separator.text)?;
            Ok((name, expression(cursor)?))
        })?;
        let form = if separator.is(":") { Form::Records(fields) } else { Form::Record(fields) };
        return Term::new(form, place);
    }
    let first = expression(cursor)?;
    let term = if cursor.take("]_") {
        let stutters = Term::op(Op::Unchanged, [cursor.nested(primary)?], place)?;
        return Term::op(Op::Logic(Logic::Or), [first, stutters], place);
    } else if cursor.take("->") {
        Term::op(Op::Type(Class::Functions), [first, expression(cursor)?], place)?
    } else if cursor.take("EXCEPT") {
        let changes = cursor.list(|cursor| {
            cursor.expect("!")?;
            let path = std::iter::from_fn(|| step(cursor).transpose());
            let path = path.collect::<Result<Vec<_>>>()?;
            cursor.expect(if path.is_empty() { "[" } else { "=" })?;
            Ok((path, expression(cursor)?))
        })?;
        let mut changes = changes.into_iter();
        changes.try_fold(first, |whole, (path, value)| Form::update(whole, &path, value, place))?
    } else if let Some(bound) = as_bound(&first) {
        cursor.expect("|->")?;
        Term::bind(Binding::Function, vec![bound], expression(cursor)?, place)?
    } else {
        return Err(cursor.expected("`->`, `EXCEPT` or a function of one variable"));
    };
    cursor.expect("]").map(|()| term)
}

fn cases(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let mut parts = Vec::new();
    loop {
        let is_last = cursor.take("OTHER");
        parts.extend((!is_last).then(|| expression(cursor)).transpose()?);
        cursor.expect("->")?;
        parts.push(expression(cursor)?);
        if is_last || !cursor.take("[]") {
            return Term::op(Op::Case, parts, place);
        }
    }
}

fn local(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let mut definitions = Vec::new();
    while !cursor.take("IN") {
        // tlapm prints `RECURSIVE F(_)` as `NEW CONSTANT F(_)`.
        if cursor.take("RECURSIVE") || cursor.take("NEW") && cursor.name().is_ok() {
            cursor.list(|cursor| {
                cursor.name().and_then(|_| cursor.expect("("))?;
                cursor.list_until(")", |cursor| cursor.expect("_"))
            })?;
        } else {
            definitions.push(definition(cursor)?);
        }
    }
    let mut outwards = definitions.into_iter().rev();
    outwards
        .try_fold(expression(cursor)?, |body, each| Term::new(Form::Let(vec![each], body), place))
}

pub fn starts_definition(cursor: &Cursor) -> bool {
    const LONGEST_HEAD: usize = 200;
    let close = match cursor.ahead(1).text {
        "(" => ")",
        "[" => "]",
        _ => return cursor.peek().kind == Kind::Name && cursor.ahead(1).is("=="),
    };
    let end = (2..LONGEST_HEAD).find(|&at| cursor.ahead(at).is(close));
    cursor.peek().kind == Kind::Name && end.is_some_and(|at| cursor.ahead(at + 1).is("=="))
}

pub fn definition(cursor: &mut Cursor) -> Result<Rc<Definition>> {
    let (place, name) = (cursor.peek().place, cursor.name()?);
    let is_indexed = cursor.take("[");
    let parameters = if is_indexed {
        bounds(cursor).and_then(|bounds| cursor.expect("]").map(|()| bounds))?
    } else if cursor.take("(") {
        cursor.list_until(")", |cursor| Ok(Bound { name: cursor.name()?.into(), domain: None }))?
    } else {
        Vec::new()
    };
    cursor.expect("==")?;
    let body = expression(cursor)?;
    Ok(Rc::new(match (&parameters[..], as_recursive_function(&body)) {
        ([bound], _) if is_indexed => function(name, bound, body)?,
        _ if is_indexed => return Err(place.problem("a function may have only one variable")),
        ([], Some((inner, bound, value))) => {
            let parts = [Term::name(inner, place), Term::name(&bound.name, place)];
            let applied = Term::op(Op::Seq(Sequence::Index), parts, place)?;
            let inner = Rc::new(function(inner, bound, value.clone())?);
            function(name, bound, Term::new(Form::Let(vec![inner], applied), place)?)?
        }
        _ => Definition::new(name, parameters, body),
    }))
}

/// `f[x \in S] == e` means `f == CHOOSE f : f = [x \in S |-> e]`, and tlapm prints it so.
fn as_recursive_function(body: &Term) -> Option<(&str, &Bound, &Term)> {
    if let Form::Bind(Binding::Choose, Bound { name, domain: None }, condition) = body.form()
        && let Form::Op(Op::Compare(Operator::Equal), sides) = condition.form()
        && sides[0].as_name() == Some(name)
        && let Form::Bind(Binding::Function, bound, value) = sides[1].form()
    {
        return Some((name, bound, value));
    }
    None
}

fn function(name: &str, bound: &Bound, value: Term) -> Result<Definition> {
    let place = value.place();
    let domain = bound.domain.clone().ok_or_else(|| place.problem("a function needs a domain"))?;
    let is_within = Term::op(Op::Set(Set::In), [Term::name(&bound.name, place), domain], place)?;
    let body = Term::op(Op::If, [is_within, value, Term::op(Op::Unspecified, [], place)?], place)?;
    let parameter = Bound { name: bound.name.clone(), domain: None };
    Ok(Definition { is_indexed: true, ..Definition::new(name, vec![parameter], body) })
}
