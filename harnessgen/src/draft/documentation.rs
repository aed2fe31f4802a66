//! The claims in a doc comment.

use refute_specs::{Expr, Operator};
use serde::Serialize;
use syn::spanned::Spanned;
use syn::{Attribute, Lit, Meta};

use super::logic::{ask, implication, negation, old};
use super::phrases::{self, Phrase, Token, after, around, is, skipping};
use super::sort::Sort;
use super::{Clause, Role, Scope};

/// No rule fits a longer one, and each is tried at every word.
const MOST_WORDS: usize = 60;
const SUBJECTS: &str = "this function|this method|the function|the method|it";
const RETURNS: &str = "returns|will return|return|computes|calculates|gives";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sentence {
    /// Where it starts.
    pub line: u32,
    pub text: String,
}

pub enum Reading {
    /// What callers must see to. The function may do anything without it.
    Demand(Clause),
    /// What holds on each run that returns. As a precondition, it says when the function panics.
    Claim(Clause),
    NeverFails,
}

#[derive(Default)]
pub struct Documentation {
    pub readings: Vec<(Sentence, Reading)>,
    /// Those that no rule fits.
    pub unread: Vec<Sentence>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Panics,
    Errors,
    Examples,
    Other,
}

enum Meaning {
    Demand(Expr),
    PanicsIf(Expr),
    NeverFails,
    Holds(Expr),
    /// A condition, and the outcome under it.
    Case(Expr, Expr),
    /// The outcome where no case applies.
    Usually(Expr),
}

impl Documentation {
    pub(super) fn read(attributes: &[Attribute], scope: &Scope) -> Self {
        let meanings = Vec::from_iter(sentences(attributes).into_iter().map(|(section, it)| {
            let tokens = phrases::tokens(&it.text);
            let is_short = tokens.len() <= MOST_WORDS;
            (it, is_short.then(|| meanings(scope, section, &tokens)).flatten().unwrap_or_default())
        }));
        let exceptions = meanings.iter().flat_map(|(_, all)| all).filter_map(|each| match each {
            Meaning::Case(condition, _) => Some(negation(condition)),
            _ => None,
        });
        let usually = Expr::all(exceptions);
        let reading = |meaning: &Meaning| {
            let ensures = |claim| scope.clause(Role::Ensures, &claim).map(Reading::Claim);
            match meaning {
                Meaning::Demand(claim) => {
                    (scope.clause(Role::Requires, claim).map(Reading::Demand))
                        .or_else(|_| ensures(claim.clone()))
                }
                Meaning::PanicsIf(test) => {
                    scope.clause(Role::Requires, &negation(test)).map(Reading::Claim)
                }
                Meaning::NeverFails => Ok(Reading::NeverFails),
                Meaning::Holds(claim) => ensures(claim.clone()),
                Meaning::Case(test, claim) => ensures(implication(test.clone(), claim.clone())),
                Meaning::Usually(claim) => ensures(implication(usually.clone(), claim.clone())),
            }
        };
        let mut documentation = Self::default();
        for (sentence, meanings) in &meanings {
            match meanings.iter().map(reading).collect::<Result<Vec<_>, _>>() {
                Ok(all) if !all.is_empty() => {
                    documentation.readings.extend(all.into_iter().map(|it| (sentence.clone(), it)));
                }
                _ => documentation.unread.push(sentence.clone()),
            }
        }
        documentation
    }
}

fn meanings(scope: &Scope, section: Section, whole: Phrase) -> Option<Vec<Meaning>> {
    let phrase = skipping(whole, SUBJECTS);
    let condition_after = |wordings| scope.condition(after(phrase, wordings)?);
    let one =
        if is(phrase, "never panics|does not panic|cannot panic|will not panic|will never panic") {
            Meaning::NeverFails
        } else if let Some(rest) = after(phrase, "panics|will panic") {
            match after(rest, "unless") {
                Some(test) => Meaning::PanicsIf(negation(&scope.condition(test)?)),
                None => Meaning::PanicsIf(scope.condition(after(rest, "if|when")?)?),
            }
        } else if let Some(rest) = after(phrase, RETURNS) {
            return cases(scope, rest);
        } else if let Some(rest) = after(phrase, "otherwise") {
            Meaning::Usually(outcome(scope, after(skipping(rest, SUBJECTS), RETURNS)?)?)
        } else if let Some(rest) = after(phrase, "if|when") {
            consequence(scope, section, rest)?
        } else if let Some(test) = condition_after("fails if|fails when|errors if|errors when") {
            Meaning::Case(old(test), ask(&scope.result(), "is_err"))
        } else if let Some(claim) = condition_after("ensures that|ensures|postcondition|afterwards")
        {
            Meaning::Holds(claim)
        } else if let Some(claim) = demand(scope, phrase).filter(|_| section != Section::Errors) {
            Meaning::Demand(claim)
        } else {
            Meaning::Holds(scope.condition(whole).filter(|claim| claim.mentions(&scope.result))?)
        };
    Some(vec![one])
}

fn demand(scope: &Scope, phrase: Phrase) -> Option<Expr> {
    const OPENINGS: &str = "requires|precondition|assumes|the caller must ensure|callers must ensure\
                            |the caller must guarantee";
    if let Some(rest) = after(phrase, OPENINGS) {
        return scope.condition(skipping(rest, "that"));
    }
    let (subject, rest) = around(phrase, "must").next()?;
    if is(rest, "hold") {
        return scope.condition(subject);
    }
    let subject = scope.value(subject)?;
    if let Some(limit) = after(rest, "not exceed") {
        Some(subject.binary(Operator::AtMost, scope.value(limit)?))
    } else if let Some(quality) = after(rest, "not be|never be") {
        scope.quality(&subject, quality).as_ref().map(negation)
    } else {
        scope.quality(&subject, after(rest, "be")?)
    }
}

/// What follows "if". Under a heading, the condition may be all there is.
fn consequence(scope: &Scope, section: Section, phrase: Phrase) -> Option<Meaning> {
    (1..=phrase.len()).find_map(|at| {
        let (test, rest) = phrase.split_at(at);
        let rest = skipping(skipping(rest, "then"), SUBJECTS);
        if is(rest, "panics|will panic") || rest.is_empty() && section == Section::Panics {
            return scope.condition(test).map(Meaning::PanicsIf);
        }
        let claim = match around(rest, "is returned").find(|(_, more)| more.is_empty()) {
            _ if rest.is_empty() && section == Section::Errors => ask(&scope.result(), "is_err"),
            Some((value, _)) => outcome(scope, value)?,
            None => outcome(scope, after(rest, RETURNS).or(after(rest, "the result is"))?)?,
        };
        Some(Meaning::Case(old(scope.condition(test)?), claim))
    })
}

/// What follows "returns".
fn cases(scope: &Scope, phrase: Phrase) -> Option<Vec<Meaning>> {
    if let Some(test) = after(phrase, "whether") {
        return Some(vec![Meaning::Usually(scope.returns(scope.condition(test)?))]);
    } else if let Some(only) = case(scope, phrase) {
        return Some(vec![only]);
    }
    // The longest first case, so that `or` within a condition is not taken for the next case.
    let (first, rest) = (1..phrase.len())
        .rev()
        .find_map(|at| Some((case(scope, &phrase[..at])?, &phrase[at..])))?;
    let rest = cases(scope, skipping(skipping(rest, "and|or"), RETURNS))?;
    let all = Vec::from_iter([first].into_iter().chain(rest));
    // "`a` or `b`" promises neither.
    let usual = all.iter().filter(|each| matches!(each, Meaning::Usually(_)));
    (usual.count() <= 1).then_some(all)
}

fn case(scope: &Scope, phrase: Phrase) -> Option<Meaning> {
    let parted = |wordings| {
        let (value, test) = around(phrase, wordings).next()?;
        Some((outcome(scope, value)?, old(scope.condition(test)?)))
    };
    let usually = match around(phrase, "otherwise").next() {
        Some(([], value) | (value, [])) => value,
        _ => phrase,
    };
    (parted("if and only if|iff|exactly when"))
        .map(|(claim, test)| Meaning::Holds(claim.binary(Operator::Iff, test)))
        .or_else(|| parted("if|when").map(|(claim, test)| Meaning::Case(test, claim)))
        .or_else(|| outcome(scope, usually).map(Meaning::Usually))
}

fn outcome(scope: &Scope, phrase: Phrase) -> Option<Expr> {
    match phrase {
        [Token::Code(code)] => scope.returns_rust(code),
        _ if is(phrase, "an error") && matches!(scope.output, Sort::Result(_)) => {
            Some(ask(&scope.result(), "is_err"))
        }
        _ if let Some(quality) = after(phrase, "a value|a number") => {
            scope.quality(&scope.result(), skipping(quality, "that is|of"))
        }
        _ => scope.value(phrase).map(|value| scope.returns(value)),
    }
}

/// Each with its number.
fn lines(attributes: &[Attribute]) -> Vec<(u32, String)> {
    let mut lines = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        if let Meta::NameValue(pair) = &attribute.meta
            && let syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = &pair.value
        {
            let (first, text) = (attribute.span().start().line as u32, text.value());
            lines.extend((first..).zip(text.split('\n').map(|line| line.trim().to_owned())));
        }
    }
    lines
}

/// Code blocks and examples are left out.
fn sentences(attributes: &[Attribute]) -> Vec<(Section, Sentence)> {
    let mut found: Vec<(Section, Sentence)> = Vec::new();
    let (mut section, mut is_fenced, mut is_open) = (Section::Other, false, false);
    for (line, text) in lines(attributes) {
        let is_fence = text.starts_with("```") || text.starts_with("~~~");
        is_fenced ^= is_fence;
        if let Some(heading) = text.strip_prefix('#').filter(|_| !is_fenced) {
            section = match heading.trim_start_matches(['#', ' ']).to_lowercase().as_str() {
                "panics" | "panic" => Section::Panics,
                "errors" => Section::Errors,
                "examples" | "example" => Section::Examples,
                _ => Section::Other,
            };
        }
        let item = text.strip_prefix("- ").or(text.strip_prefix("* "));
        let is_prose = !(is_fence || is_fenced || text.is_empty() || text.starts_with('#'));
        is_open &= is_prose && item.is_none();
        if !is_prose || section == Section::Examples {
            continue;
        }
        for word in item.unwrap_or(&text).split_whitespace() {
            match found.last_mut().filter(|_| is_open) {
                Some((_, sentence)) => sentence.text += &format!(" {word}"),
                None => found.push((section, Sentence { line, text: word.to_owned() })),
            }
            let in_code = found.last().is_some_and(|(_, it)| it.text.matches('`').count() % 2 == 1);
            is_open = in_code || !word.ends_with('.') || ["e.g.", "i.e."].contains(&word);
        }
    }
    found
}
