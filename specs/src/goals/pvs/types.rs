//! PVS's types, as sets, and the variables that range over them.

use super::expression::expression;
use crate::goals::problem::{Result, unread};
use crate::goals::term::{Binding, Bound, Class, Form, Op, Term};
use crate::goals::tokens::{Cursor, Kind, Token};

pub fn ty(cursor: &mut Cursor) -> Result<Term> {
    cursor.nested(|cursor| {
        let unexpected = cursor.expected("a type");
        let Token { kind, text, place } = cursor.advance();
        match (kind, text) {
            (Kind::Name, "finseq" | "finite_sequence" | "list") if cursor.take("[") => {
                Term::op(Op::Type(Class::Sequences), cursor.list_until("]", ty)?, place)
            }
            (Kind::Name, "bvec") if cursor.take("[") => {
                Term::op(Op::Type(Class::BitVectors(width(cursor)?)), [], place)
            }
            (Kind::Name, _) => {
                let close =
                    [("(", ")"), ("[", "]")].into_iter().find(|(open, _)| cursor.take(open));
                let arguments = close.map(|(_, close)| cursor.list_until(close, expression));
                Term::new(
                    Form::Call(text.into(), arguments.transpose()?.unwrap_or_default()),
                    place,
                )
            }
            (Kind::Sign, "{") => subtype(cursor),
            (Kind::Sign, "(") => {
                let member = Bound { name: "the member".to_owned(), domain: None };
                let test = Form::Call(cursor.name()?.into(), vec![Term::name(&member.name, place)]);
                cursor.expect(")")?;
                Term::bind(Binding::Filter, vec![member], Term::new(test, place)?, place)
            }
            (Kind::Sign, "[#") => {
                let groups = cursor.list_until("#]", |cursor| {
                    let names = cursor.list(Cursor::name)?;
                    let ty = cursor.expect(":").and_then(|()| ty(cursor))?;
                    Ok(Vec::from_iter(names.into_iter().map(|name| (name.into(), ty.clone()))))
                })?;
                Term::new(Form::Records(groups.concat()), place)
            }
            (Kind::Sign, "[") => {
                let parts = cursor.list(ty)?;
                if cursor.peek().is("->") {
                    return Err(place.problem("a variable that is a function cannot be run"));
                }
                cursor.expect("]")?;
                Term::op(Op::Type(Class::Product), parts, place)
            }
            _ => Err(unexpected),
        }
    })
}

/// A number, and the `]` after it.
pub fn width(cursor: &mut Cursor) -> Result<u32> {
    let width = cursor.peek().text.parse().map_err(|_| cursor.expected("a constant width"))?;
    cursor.advance();
    cursor.expect("]").map(|()| width)
}

/// What follows `{`.
fn subtype(cursor: &mut Cursor) -> Result<Term> {
    let (place, name) = (cursor.peek().place, cursor.name()?);
    let domain = cursor.take(":").then(|| ty(cursor)).transpose()?;
    let bound = bound(cursor, name, domain)?;
    let test = cursor.expect("|").and_then(|()| expression(cursor))?;
    cursor.expect("}")?;
    Term::bind(Binding::Filter, vec![bound], test, place)
}

/// Without a type of its own, it has that of its `VAR` declaration.
fn bound(cursor: &Cursor, name: &str, domain: Option<Term>) -> Result<Bound> {
    let declared = cursor.domains.get(name).filter(|_| domain.is_none()).cloned().transpose();
    let declared = declared.map_err(|why| unread(name, &why, cursor.peek().place))?;
    Ok(Bound { name: name.to_owned(), domain: domain.or(declared) })
}

/// `(a, b: nat, c: int | c > a), d, (e: bool)`
pub fn bounds(cursor: &mut Cursor) -> Result<Vec<Bound>> {
    let groups = cursor.list(|cursor| match cursor.take("(") {
        true => Ok(cursor.list_until(")", group)?.concat()),
        false => cursor.name().and_then(|name| Ok(vec![bound(cursor, name, None)?])),
    })?;
    Ok(groups.concat())
}

fn group(cursor: &mut Cursor) -> Result<Vec<Bound>> {
    if cursor.peek().is("(") {
        return cursor.nested(bounds);
    }
    let (place, mut names) = (cursor.peek().place, vec![cursor.name()?]);
    while cursor.ahead(1).kind == Kind::Name && cursor.take(",") {
        names.push(cursor.name()?);
    }
    let domain = cursor.take(":").then(|| ty(cursor)).transpose()?;
    let bounds = names.into_iter().map(|name| bound(cursor, name, domain.clone()));
    let mut bounds = bounds.collect::<Result<Vec<_>>>()?;
    if let Some(last) = bounds.last_mut().filter(|_| cursor.take("|")) {
        let test = expression(cursor)?;
        last.domain = Some(Term::bind(Binding::Filter, vec![last.clone()], test, place)?);
    }
    Ok(bounds)
}
