//! SMT-LIB 2 scripts. Each `check-sat` is a goal: that the last assertion is false, given the others.

mod sexpr;
mod terms;

use std::rc::Rc;

use super::problem::{Result, quoted};
use super::statement::{Context, Datatype, Declaration, Hypothesis};
use super::term::{DEEPEST, Definition, too_deep};
use super::{Entry, Place, Prover, Statement, add};
use sexpr::{Reader, Sexpr};
pub use terms::standard;
use terms::{bounds, sort, term};

const COMMANDS: [&str; 7] =
    ["(assert", "(check-sat", "(declare-", "(define-", "(set-logic", "(push", "(pop"];
/// How these start, and those of a solver's answers, that do not change what is asserted.
const INERT: [&str; 6] = ["set-", "get-", "echo", "eval", "error", "model"];
/// The option that makes declarations outlast a `pop`, and Z3's name for it.
const GLOBAL: [&str; 2] = [":global-declarations", ":global-decls"];

pub fn recognises(text: &str) -> bool {
    COMMANDS[..5].iter().any(|command| text.contains(command))
}

/// All that `pop` restores.
#[derive(Clone, Default)]
struct Level<'a> {
    context: Rc<Context>,
    /// One that is not understood spoils only the queries that it is part of.
    assertions: Rc<Vec<Assertion<'a>>>,
}

#[derive(Clone)]
struct Assertion<'a> {
    text: &'a str,
    hypothesis: Result<Hypothesis>,
}

pub fn read(text: &str) -> Result<Vec<Entry>> {
    let (mut reader, mut entries) = (Reader::new(text), Vec::new());
    let (mut level, mut below) = (Level::default(), Vec::new());
    let mut is_global = false;
    while let Some(command) = reader.command()? {
        // A solver's answer may be a list of lists.
        let Some((head, rest)) = command.list("a command")?.split_first() else { continue };
        let count = || rest.first().map_or(Ok(1), |count| count.numeral().map(|it| it as usize));
        match (head.text, rest) {
            ("assert", [formula]) => level.assert(formula, command.text)?,
            ("check-sat" | "check-sat-using", _) => add(&mut entries, level.query(command.place))?,
            ("check-sat-assuming", [literals]) => {
                let mut level = level.clone();
                for literal in literals.list("a list of assumptions")? {
                    level.assert(literal, literal.text)?;
                }
                add(&mut entries, level.query(command.place))?;
            }
            ("push", _) if below.len() + count()? > DEEPEST => {
                return Err(too_deep(command.place));
            }
            ("push", _) => below.extend(std::iter::repeat_n(level.clone(), count()?)),
            ("pop", _) => {
                let kept = is_global.then(|| level.context.clone());
                for _ in 0..count()? {
                    level =
                        below.pop().ok_or_else(|| command.place.problem("nothing is pushed"))?;
                }
                level.context = kept.unwrap_or(level.context);
            }
            ("set-option", [option, value]) if GLOBAL.contains(&option.text) => {
                is_global = value.text == "true";
            }
            ("reset-assertions", []) => {
                let kept = is_global.then(|| level.context.clone());
                (level, below) = Default::default();
                level.context = kept.unwrap_or(level.context);
            }
            // What follows an `exit` is another script.
            ("reset" | "exit", []) => (level, below, is_global) = Default::default(),
            (name, _) if INERT.iter().any(|start| name.starts_with(start)) => {}
            _ if head.parts().is_some() || head.text.starts_with(':') => {}
            _ => declare(Rc::make_mut(&mut level.context), head, rest)?,
        }
    }
    if entries.is_empty() {
        // The file may have been cut short, and its last assertion then is not the claim.
        return Err(reader.place.problem("the script ends without a `(check-sat)`"));
    }
    Ok(entries)
}

impl<'a> Level<'a> {
    fn assert(&mut self, formula: &Sexpr<'a>, text: &'a str) -> Result<()> {
        let (number, name) = (self.assertions.len() + 1, terms::name_of(formula));
        let hypothesis = term(formula).map(|term| Hypothesis {
            label: name.map_or(format!("assertion {number}"), str::to_owned),
            origin: format!("assertion {number} of the query"),
            term,
        });
        match (&hypothesis, name) {
            (Err(problem), _) if problem.is_excess => return Err(problem.clone()),
            (Ok(Hypothesis { term, .. }), Some(name)) => {
                let definition = Definition::new(name, Vec::new(), term.clone());
                define(Rc::make_mut(&mut self.context), definition, formula.place)?;
            }
            _ => {}
        }
        Rc::make_mut(&mut self.assertions).push(Assertion { text, hypothesis });
        Ok(())
    }

    fn query(&self, place: Place) -> Entry {
        const MOST_SHOWN: usize = 100;
        let shown = &self.assertions[self.assertions.len().saturating_sub(MOST_SHOWN)..];
        let text = Vec::from_iter(shown.iter().map(|each| each.text)).join("\n");
        Entry { label: None, place, text, statement: self.statement(place) }
    }

    fn statement(&self, place: Place) -> Result<Statement> {
        let hypotheses = self.assertions.iter().map(|each| each.hypothesis.clone());
        let mut hypotheses = hypotheses.collect::<Result<Vec<_>>>()?;
        let last = hypotheses.pop().ok_or_else(|| place.problem("this query asserts nothing"))?;
        let (context, hidden, claims) =
            (self.context.clone(), Rc::default(), vec![last.term.negated()?]);
        Ok(Statement { prover: Prover::Smt, place, context, hidden, hypotheses, claims })
    }
}

fn ensure_new(context: &Context, name: &str, place: Place) -> Result<()> {
    if context.declarations.contains_key(name) || context.definitions.contains_key(name) {
        return Err(place.problem(format!("{} is declared twice", quoted(name))));
    }
    Ok(())
}

fn define(context: &mut Context, definition: Definition, place: Place) -> Result<()> {
    ensure_new(context, &definition.name, place)?;
    context.definitions.insert(definition.name.clone(), Rc::new(definition));
    Ok(())
}

fn declare(context: &mut Context, head: &Sexpr, rest: &[Sexpr]) -> Result<()> {
    let function = |name: &Sexpr, parameters: &[Sexpr], output: &Sexpr, body: &Sexpr| {
        let definition = Definition::new(name.symbol()?, bounds(parameters)?, term(body)?);
        Ok(Definition { domain: Some(sort(output)?), ..definition })
    };
    match (head.text, rest) {
        ("declare-const", [name, output]) | ("declare-fun", [name, _, output]) => {
            let parameters = if rest.len() == 3 { rest[1].list("a list of sorts")? } else { &[] };
            let parameters =
                parameters.iter().map(|it| sort(it).map(Some)).collect::<Result<_>>()?;
            let declaration =
                Declaration { parameters, domain: Some(sort(output)?), is_variable: false };
            ensure_new(context, name.symbol()?, name.place)?;
            context.declarations.insert(name.symbol()?.to_owned(), declaration);
        }
        ("define-const", [name, output, body]) => {
            define(context, function(name, &[], output, body)?, name.place)?;
        }
        ("define-fun" | "define-fun-rec", [name, parameters, output, body]) => {
            let parameters = parameters.list("a list of parameters")?;
            define(context, function(name, parameters, output, body)?, name.place)?;
        }
        ("define-funs-rec", [heads, bodies]) => {
            for (head, body) in paired(heads, bodies)? {
                let Some([name, parameters, output]) = head.parts() else {
                    return Err(head.expected("a name, parameters and a sort"));
                };
                let parameters = parameters.list("a list of parameters")?;
                define(context, function(name, parameters, output, body)?, name.place)?;
            }
        }
        ("define-sort", [name, parameters, meaning]) if parameters.list("a list")?.is_empty() => {
            let name = terms::sort_name(name.symbol()?);
            define(context, Definition::new(&name, Vec::new(), sort(meaning)?), head.place)?;
        }
        // A goal that uses one of these reports it.
        ("declare-sort" | "define-sort", _) => {}
        ("declare-datatype", [name, body]) => {
            datatype(context, name, &[], body.list("constructors")?)?
        }
        ("declare-datatypes", [heads, bodies]) => datatypes(context, heads, bodies)?,
        _ => {
            let name = quoted(head.text);
            return Err(head
                .place
                .problem(format!("{name} is not a supported command in this form")));
        }
    }
    Ok(())
}

fn paired<'s, 'a>(
    a: &'s Sexpr<'a>,
    b: &'s Sexpr<'a>,
) -> Result<Vec<(&'s Sexpr<'a>, &'s Sexpr<'a>)>> {
    match (a.list("a list")?, b.list("a list")?) {
        (a, b) if a.len() == b.len() => Ok(a.iter().zip(b).collect()),
        _ => Err(b.expected("as many bodies as names")),
    }
}

/// Before version 2.6 the first list had the parameters, and each body started with its name.
fn datatypes(context: &mut Context, heads: &Sexpr, bodies: &Sexpr) -> Result<()> {
    let parameters = heads.list("a list")?;
    if parameters.iter().all(|each| each.parts().is_none()) {
        return bodies.list("a list")?.iter().try_for_each(|body| match body.parts() {
            Some([name, constructors @ ..]) => datatype(context, name, parameters, constructors),
            _ => Err(body.expected("a name and constructors")),
        });
    }
    paired(heads, bodies)?.into_iter().try_for_each(|(head, body)| match head.parts() {
        Some([name, _]) => datatype(context, name, &[], body.list("constructors")?),
        _ => Err(head.expected("a name and an arity")),
    })
}

fn datatype(
    context: &mut Context,
    name: &Sexpr,
    parameters: &[Sexpr],
    body: &[Sexpr],
) -> Result<()> {
    let (parameters, body) = match body {
        [par, parameters, body] if par.text == "par" => {
            (parameters.list("a list")?, body.list("a list")?)
        }
        [] => return Err(name.expected("a datatype with a constructor")),
        _ => (parameters, body),
    };
    let constructor = |each: &Sexpr| {
        let (name, selectors) = each.parts().and_then(<[_]>::split_first).unwrap_or((each, &[]));
        let selectors = bounds(selectors)?.into_iter().filter_map(|it| Some((it.name, it.domain?)));
        Ok((name.symbol()?.to_owned(), selectors.collect()))
    };
    let datatype = Datatype {
        name: name.symbol()?.to_owned(),
        parameters: parameters
            .iter()
            .map(|it| it.symbol().map(terms::sort_name))
            .collect::<Result<_>>()?,
        constructors: body.iter().map(constructor).collect::<Result<_>>()?,
    };
    context.datatypes.insert(terms::sort_name(&datatype.name), Rc::new(datatype));
    Ok(())
}
