//! A little English, as conditions and values. A phrase is read whole or not at all.

use refute_specs::{Builtin, Expr, Name, Operator};

use super::Scope;
use super::logic::{ask, is_sorted, negation};
use super::sort::Sort;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// In lower case.
    Word(String),
    Code(String),
}

pub type Phrase<'a> = &'a [Token];

/// Commas are dropped, and so are the brackets of a link.
pub fn tokens(sentence: &str) -> Vec<Token> {
    let mut found = Vec::new();
    for (at, piece) in sentence.split('`').enumerate() {
        if at % 2 == 1 {
            found.push(Token::Code(piece.trim().to_owned()));
        } else {
            let words = piece.split_whitespace();
            let bare = words.map(|word| word.trim_matches([',', '.', ':', ';', '[', ']']));
            found.extend(
                bare.filter(|word| !word.is_empty()).map(|it| Token::Word(it.to_lowercase())),
            );
        }
    }
    found
}

/// What follows the first of these wordings that it starts with. `|` parts them.
pub fn after<'a>(phrase: Phrase<'a>, wordings: &str) -> Option<Phrase<'a>> {
    wordings.split('|').find_map(|wording| {
        wording.split(' ').try_fold(phrase, |rest, word| match rest {
            [Token::Word(first), rest @ ..] if first == word => Some(rest),
            _ => None,
        })
    })
}

pub fn skipping<'a>(phrase: Phrase<'a>, wordings: &str) -> Phrase<'a> {
    after(phrase, wordings).unwrap_or(phrase)
}

pub fn is(phrase: Phrase, wordings: &str) -> bool {
    wordings.split('|').any(|wording| after(phrase, wording).is_some_and(<[_]>::is_empty))
}

/// Each way to part it at one of these wordings.
pub fn around<'a>(
    phrase: Phrase<'a>,
    wordings: &'a str,
) -> impl Iterator<Item = (Phrase<'a>, Phrase<'a>)> {
    (0..phrase.len()).filter_map(move |at| Some((&phrase[..at], after(&phrase[at..], wordings)?)))
}

/// The longer wordings come first.
const COMPARISONS: [(&str, Operator); 6] = [
    ("at most|less than or equal to|no more than|no greater than|no larger than", Operator::AtMost),
    ("at least|greater than or equal to|no less than|no smaller than", Operator::AtLeast),
    ("less than|smaller than|lower than|below", Operator::Less),
    ("greater than|larger than|bigger than|more than|above", Operator::Greater),
    ("equal to|the same as", Operator::Equal),
    ("different from", Operator::NotEqual),
];

type Combination = fn(Expr, Expr) -> Expr;

const COMBINATIONS: [(&str, Combination); 5] = [
    ("larger of|greater of|maximum of|bigger of", |a, b| Expr::Builtin(Builtin::Max, vec![a, b])),
    ("smaller of|lesser of|minimum of", |a, b| Expr::Builtin(Builtin::Min, vec![a, b])),
    ("sum of", |a, b| a.binary(Operator::Add, b)),
    ("product of", |a, b| a.binary(Operator::Multiply, b)),
    ("absolute difference of|absolute difference between|distance between", |a, b| {
        Expr::Builtin(Builtin::Abs, vec![a.binary(Operator::Subtract, b)])
    }),
];

impl Scope {
    /// `and` and `or` in one phrase could be read in two ways.
    pub(super) fn condition(&self, phrase: Phrase) -> Option<Expr> {
        let joined = |wordings, operator| self.joined(phrase, wordings, operator);
        joined("and", Operator::And).or_else(|| joined("or if|or when|or", Operator::Or))
    }

    fn joined(&self, phrase: Phrase, wordings: &str, operator: Operator) -> Option<Expr> {
        self.statement(phrase).or_else(|| {
            let (first, rest) = around(phrase, wordings)
                .find_map(|(first, rest)| Some((self.statement(first)?, rest)))?;
            Some(first.binary(operator, self.joined(rest, wordings, operator)?))
        })
    }

    fn statement(&self, phrase: Phrase) -> Option<Expr> {
        if let [Token::Code(code)] = phrase {
            let is_number = |value: &Expr| self.sort_of(value).is_some_and(Sort::is_integer);
            return self.read_rust(code).filter(|value| !is_number(value));
        }
        let by = |verbs, operator| {
            around(phrase, verbs)
                .find_map(|(a, b)| Some(self.value(a)?.binary(operator, self.value(b)?)))
        };
        (around(phrase, "is|will be"))
            .find_map(|(subject, quality)| self.quality(&self.value(subject)?, quality))
            .or_else(|| by("equals", Operator::Equal))
            .or_else(|| by("exceeds", Operator::Greater))
            .or_else(|| by("never exceeds|does not exceed", Operator::AtMost))
    }

    pub(super) fn quality(&self, subject: &Expr, phrase: Phrase) -> Option<Expr> {
        let phrase = skipping(phrase, "always|guaranteed to be|strictly");
        if let Some(rest) = after(phrase, "not|never") {
            return self.simple_quality(subject, rest).as_ref().map(negation);
        }
        self.simple_quality(subject, phrase).or_else(|| {
            let (first, rest) = around(phrase, "and")
                .find_map(|(first, rest)| Some((self.simple_quality(subject, first)?, rest)))?;
            Some(first.binary(Operator::And, self.quality(subject, rest)?))
        })
    }

    fn simple_quality(&self, subject: &Expr, phrase: Phrase) -> Option<Expr> {
        use Operator::*;
        let to = |operator, value| subject.clone().binary(operator, value);
        let parity = |remainder: u8| {
            Expr::Builtin(Builtin::Remainder, vec![subject.clone(), Expr::int(2)])
                .binary(Equal, Expr::int(remainder))
        };
        let compared = |(wordings, operator): &(&str, Operator)| {
            Some(to(*operator, self.value(after(phrase, wordings)?)?))
        };
        // Prose seldom says whether the ends count, and this reading claims the least.
        let between = || {
            let ends = after(phrase, "between")?;
            let ends = match ends.split_last()? {
                (last, ends) if is(std::slice::from_ref(last), "inclusive|(inclusive)") => ends,
                _ => ends,
            };
            let (low, high) = self.pair(ends)?;
            Some(low.binary(AtMost, subject.clone()).binary(And, to(AtMost, high)))
        };
        let qualities = [
            ("positive", to(Greater, Expr::int(0))),
            ("negative", to(Less, Expr::int(0))),
            ("non-negative|nonnegative", to(AtLeast, Expr::int(0))),
            ("non-zero|nonzero", to(NotEqual, Expr::int(0))),
            ("even", parity(0)),
            ("odd", parity(1)),
            ("empty", ask(subject, "is_empty")),
            ("non-empty|nonempty", ask(subject, "is_empty").negated()),
            ("sorted|sorted in ascending order", is_sorted(subject, &self.fresh("j"))),
        ];
        (qualities.into_iter().find(|(wordings, _)| is(phrase, wordings)).map(|(_, claim)| claim))
            .or_else(|| COMPARISONS.iter().find_map(compared))
            .or_else(between)
            .or_else(|| Some(to(Equal, self.value(phrase)?)))
    }

    fn pair(&self, phrase: Phrase) -> Option<(Expr, Expr)> {
        around(phrase, "and")
            .find_map(|(a, b)| Some((self.simple_value(a)?, self.simple_value(b)?)))
    }

    pub(super) fn value(&self, phrase: Phrase) -> Option<Expr> {
        let rest = skipping(phrase, "the");
        let of = |wordings| self.simple_value(after(rest, wordings)?);
        let combined = |(wordings, combine): &(&str, Combination)| {
            self.pair(after(rest, wordings)?).map(|(a, b)| combine(a, b))
        };
        (self.simple_value(phrase))
            .or_else(|| COMBINATIONS.iter().find_map(combined))
            .or_else(|| Some(ask(&of("length of")?, "len")))
            .or_else(|| Some(ask(&of("sum of")?, "sum")))
            .or_else(|| Some(Expr::Builtin(Builtin::Abs, vec![of("absolute value of")?])))
    }

    fn simple_value(&self, phrase: Phrase) -> Option<Expr> {
        match skipping(phrase, "the") {
            [Token::Code(code)] => self.read_rust(code),
            rest if is(rest, "result|return value|returned value") => Some(self.result()),
            rest if is(rest, "zero") => Some(Expr::int(0)),
            rest if is(rest, "true|false") => Some(Expr::Bool(is(rest, "true"))),
            [Token::Word(word)] if let Ok(number) = word.parse::<i128>() => Some(Expr::int(number)),
            [Token::Word(word)] if self.parameter(&Name::new(word)).is_some() => {
                self.read_rust(word)
            }
            rest if is(rest, "slice|vector|list|array|string|input") => {
                let mut lists = (self.parameters.iter())
                    .filter(|each| matches!(each.sort, Sort::Sequence(_) | Sort::Text));
                lists.next().filter(|_| lists.next().is_none()).map(|it| Expr::variable(&it.name))
            }
            _ => None,
        }
    }
}
