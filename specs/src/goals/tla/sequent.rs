//! `ASSUME .. PROVE ..` as tlapm prints it, with definitions among the facts.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::LEXICON;
use super::expression::{definition, expression, starts_definition};
use crate::goals::problem::{Result, quoted};
use crate::goals::statement::{Context, Declaration, Definitions, Hypothesis};
use crate::goals::term::{Binding, Bound, Definition, Form, Logic, Op, Set, Term};
use crate::goals::tokens::{Cursor, Kind, lines};
use crate::goals::{Place, Prover, Statement};

/// The facts of the module `TLAPS` that only choose a back end. Some take a time limit or a tactic.
const PRAGMAS: &str = "AllIsa AllIsaT AllProvers AllProversT AllSMT AllSMTT Auto AutoBlast AutoUSE \
    Blast CVC3 CVC3T CVC4 CVC4T CVC5 CVC5T ENABLEDaxioms ENABLEDrewrites ENABLEDrules ExpandCdot \
    ExpandENABLED Force Isa IsaM IsaMT IsaT IsaWithSetExtensionality LS4 LS4T Lambdify \
    LevelComparison PTL SMT SMTT SimpleArithmetic SimplifyAndSolve SlowZenon SlowerZenon \
    SlowestZenon Spass SpassT VerySlowZenon Yices YicesT Z3 Z3T Zenon ZenonT Zipper ZipperT veriT \
    veriTT";

/// A definition, and the words in which some obligation shows it.
pub type Shown<'a> = (Rc<Definition>, Vec<&'a str>);

enum Item<'a> {
    New(&'a str, Place, Declaration),
    Defined(Shown<'a>),
    Fact(Term),
}

pub fn statement<'a>(
    cursor: &mut Cursor<'a>,
    place: Place,
    shown: &mut Vec<Shown<'a>>,
) -> Result<Statement> {
    let (mut context, mut hypotheses, mut facts) = (Context::default(), Vec::new(), 0);
    let mut items = Vec::new();
    while cursor.take("ASSUME") {
        items.extend(assumptions(cursor)?);
    }
    for item in items {
        match item {
            Item::New(name, place, mut declaration) => {
                if let Some(domain) = declaration.domain.take() {
                    let term =
                        Term::op(Op::Set(Set::In), [Term::name(name, place), domain], place)?;
                    let (label, origin) = (format!("{name} in domain"), "its declaration".into());
                    hypotheses.push(Hypothesis { label, origin, term });
                }
                if context.declarations.insert(name.to_owned(), declaration).is_some() {
                    return Err(place.problem(format!("{} is declared twice", quoted(name))));
                }
            }
            Item::Defined((definition, words)) => {
                context.definitions.insert(definition.name.clone(), definition.clone());
                shown.push((definition, words));
            }
            Item::Fact(term) if is_pragma(&term, &context) => {}
            Item::Fact(term) => {
                facts += 1;
                let origin = format!("fact {facts} of the obligation");
                let label = term.as_name().map_or(format!("fact {facts}"), str::to_owned);
                hypotheses.push(Hypothesis { label, origin, term });
            }
        }
    }
    let claims = vec![expression(cursor)?];
    cursor.finish()?;
    let (context, hidden) = (Rc::new(context), Rc::default());
    Ok(Statement { prover: Prover::Tlaps, place, context, hidden, hypotheses, claims })
}

fn is_pragma(fact: &Term, context: &Context) -> bool {
    match fact.form() {
        Form::Call(name, _) => {
            PRAGMAS.split(' ').any(|pragma| pragma == name)
                && !context.declarations.contains_key(name)
                && !context.definitions.contains_key(name)
        }
        other => matches!(other, Form::Bool(true)),
    }
}

/// What lies between `ASSUME` and the end of `PROVE`.
fn assumptions<'a>(cursor: &mut Cursor<'a>) -> Result<Vec<Item<'a>>> {
    let items = cursor.list(item)?;
    cursor.expect("PROVE")?;
    Ok(items)
}

fn item<'a>(cursor: &mut Cursor<'a>) -> Result<Item<'a>> {
    if cursor.take("NEW") {
        let level = if cursor.ahead(1).kind == Kind::Name { cursor.name()? } else { "CONSTANT" };
        let (place, name) = (cursor.peek().place, cursor.name()?);
        let parameters = match cursor.take("(") {
            true => cursor.list_until(")", |cursor| cursor.expect("_").map(|()| None))?,
            false => Vec::new(),
        };
        let domain = cursor.take("\\in").then(|| expression(cursor)).transpose()?;
        let is_variable = level != "CONSTANT";
        Ok(Item::New(name, place, Declaration { parameters, domain, is_variable }))
    } else if starts_definition(cursor) {
        let (start, definition) = (cursor.at, definition(cursor)?);
        let count = std::mem::replace(&mut cursor.at, start) - start;
        Ok(Item::Defined((definition, (0..count).map(|_| cursor.advance().text).collect())))
    } else {
        expression(cursor).map(Item::Fact)
    }
}

/// A sequent within another, as a formula.
pub fn nested(cursor: &mut Cursor, place: Place) -> Result<Term> {
    let items = assumptions(cursor)?;
    items.into_iter().rev().try_fold(expression(cursor)?, |claim, item| match item {
        Item::New(name, place, Declaration { parameters, domain, is_variable: false })
            if parameters.is_empty() =>
        {
            Term::bind(Binding::ForAll, vec![Bound { name: name.into(), domain }], claim, place)
        }
        Item::New(name, place, _) => {
            Err(place.problem(format!("a fact about every {} cannot be run", quoted(name))))
        }
        Item::Defined((definition, _)) => Term::new(Form::Let(vec![definition], claim), place),
        Item::Fact(fact) => Term::op(Op::Logic(Logic::Implies), [fact, claim], place),
    })
}

/// Those that all obligations show alike. A name that a proof's steps define anew is left out.
pub fn agreed(shown: Vec<Shown>) -> Definitions {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (definition, words) in shown {
        by_name.entry(definition.name.clone()).or_default().push((definition, words));
    }
    by_name.retain(|_, all| all.iter().all(|(_, words)| *words == all[0].1));
    by_name.into_iter().map(|(name, all)| (name, all[0].0.clone())).collect()
}

/// The names that a module defines more than once, as the steps of different proofs may.
pub fn redefined(text: &str) -> Vec<&str> {
    let Ok(mut cursor) = Cursor::new(&LEXICON, &lines(text), 0) else { return Vec::new() };
    let (mut seen, mut again) = (BTreeSet::new(), Vec::new());
    while cursor.peek().kind != Kind::End && !cursor.peek().is("====") {
        let (is_head, name) = (starts_definition(&cursor), cursor.advance().text);
        again.extend((is_head && !seen.insert(name)).then_some(name));
    }
    again
}

/// The definitions that start a line of a module, as far as they are understood.
pub fn of_module(text: &str) -> Definitions {
    let (lines, mut shown) = (lines(text), Vec::new());
    let Ok(mut cursor) = Cursor::new(&LEXICON, &lines, 0) else { return Definitions::new() };
    while cursor.peek().kind != Kind::End && !cursor.peek().is("====") {
        if cursor.peek().place.column == 1 {
            cursor.at += usize::from(cursor.peek().text == "LOCAL");
            if starts_definition(&cursor)
                && let Ok(Item::Defined(found)) = item(&mut cursor)
            {
                // Anything else that follows is an operator that is not understood.
                if cursor.peek().place.column == 1 || cursor.peek().kind == Kind::End {
                    shown.push(found);
                }
                continue;
            }
        }
        cursor.fence = 0;
        cursor.advance();
    }
    agreed(shown)
}
