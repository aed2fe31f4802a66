//! Finds the sequents among all that the prover prints.

use std::collections::BTreeSet;

use super::expression::starts_with_operator;
use crate::goals::Place;
use crate::goals::problem::Result;
use crate::goals::tokens::{Line, excerpt, indent};

/// After one of these, the sequent before it is no longer open.
const PROGRESS: [&str; 4] =
    ["this simplifies to", "this yields", "This completes the proof", "Q.E.D."];

pub struct Sequent<'a> {
    pub label: Option<&'a str>,
    pub place: Place,
    pub lines: &'a [Line<'a>],
    /// Where other output parts it from its rest.
    interruption: Option<Place>,
}

pub struct Formula<'a> {
    /// Negative for an antecedent.
    pub number: i32,
    pub label: Option<&'a str>,
    pub lines: &'a [Line<'a>],
    /// The offset in its first line.
    pub start: usize,
}

pub fn is_turnstile(line: &str) -> bool {
    let rest = line.trim().strip_prefix(['|', '├']).unwrap_or_default();
    rest.chars().count() > 2 && rest.chars().all(|dash| "-─".contains(dash))
}

/// `{-1}`, `[2]` or `{-3, (label)}`, as a formula without its lines.
fn marker(line: &str) -> Option<Formula<'_>> {
    let trimmed = line.trim_start();
    let close = if trimmed.starts_with('{') { '}' } else { ']' };
    let (inside, rest) = trimmed.strip_prefix(['{', '['])?.split_once(close)?;
    let (number, labels) = inside.split_once(',').unwrap_or((inside, ""));
    let label = labels.split([' ', ',', '(', ')', '"']).find(|label| !label.is_empty());
    let number = number.parse().ok().filter(|number| ![0, i32::MIN].contains(number))?;
    Some(Formula { number, label, lines: &[], start: line.len() - rest.len() })
}

pub fn starts_sequent(line: &str) -> bool {
    marker(line).is_some_and(|first| first.number < 0) || is_turnstile(line)
}

/// `name.2 :`, or `name.3 (TCC):`
fn label(line: &str) -> Option<&str> {
    let name = line.trim().strip_suffix(':')?.trim_end().trim_end_matches("(TCC)").trim_end();
    let is_part = |letter: char| letter.is_alphanumeric() || "_?.".contains(letter);
    (!name.is_empty() && name.chars().all(is_part)).then_some(name)
}

pub fn open_sequents<'a>(lines: &'a [Line<'a>]) -> Result<Vec<Sequent<'a>>> {
    let (mut all, mut name, mut is_open, mut at) = (Vec::new(), None, false, 0);
    while let Some(&(number, line)) = lines.get(at) {
        if starts_sequent(line) {
            let own = &lines[at..at + extent(&lines[at..])];
            let place = Place { line: number, column: indent(line) + 1 };
            let interruption = interruption(own, &lines[at + own.len()..]);
            all.push(Sequent { label: name.take(), place, lines: own, interruption });
            (is_open, at) = (true, at + own.len());
            continue;
        } else if PROGRESS.iter().any(|words| line.trim_start().starts_with(words)) && is_open {
            all.pop();
            is_open = false;
        } else if !line.trim().is_empty() {
            name = label(line);
            is_open &= name.is_none();
        }
        at += 1;
    }
    if all.is_empty() {
        let place = Place { line: lines.len(), column: 1 };
        return Err(place.problem("PVS's output leaves no sequent open"));
    }
    let mut seen = BTreeSet::new();
    let unmarked = |text: String| text.replace('[', "{").replace(']', "}");
    all.retain(|each| seen.insert((each.label, each.interruption, unmarked(excerpt(each.lines)))));
    Ok(all)
}

/// How many lines belong to the sequent that starts here.
fn extent(lines: &[Line]) -> usize {
    let (mut end, mut margin, mut has_turnstile) = (0, None, false);
    for (at, &(_, line)) in lines.iter().enumerate().filter(|(_, line)| !line.1.trim().is_empty()) {
        let is_within = match marker(line) {
            _ if is_turnstile(line) => !std::mem::replace(&mut has_turnstile, true),
            Some(formula) => {
                margin = Some(indent(line));
                formula.number > 0 || !has_turnstile
            }
            // Whatever is before the turnstile must be understood, or an antecedent would be lost.
            None if !has_turnstile => label(line).is_none() || !starts_anew(&lines[at + 1..]),
            None if starts_with_operator(&lines[at]) => true,
            None => at == end && margin.is_some_and(|margin| indent(line) > margin),
        };
        if !is_within {
            break;
        }
        end = at + 1;
    }
    end
}

/// Whether a first antecedent is next.
fn starts_anew(lines: &[Line]) -> bool {
    let next = lines.iter().find(|(_, line)| !line.trim().is_empty());
    next.and_then(|(_, line)| marker(line)).is_some_and(|formula| formula.number == -1)
}

/// The line after a sequent, if more of the sequent comes before the prover goes on.
fn interruption(own: &[Line], after: &[Line]) -> Option<Place> {
    /// PVS starts a formula so far to the right of its number.
    const FORMULA_INDENT: usize = 4;
    let last = own.iter().rev().find_map(|(_, line)| Some((marker(line)?.number, indent(line))));
    let (last, margin) = last.unwrap_or_default();
    let goes_on = |line: &str| {
        starts_sequent(line)
            || PROGRESS.iter().chain(&["Rule?"]).any(|words| line.trim_start().starts_with(words))
    };
    let (mut first, mut has_gap) = (None, false);
    for each @ &(number, line) in after.iter().take_while(|(_, line)| !goes_on(line)) {
        has_gap |= line.trim().is_empty();
        if line.trim().is_empty() {
            continue;
        }
        let place = *first.get_or_insert(Place { line: number, column: indent(line) + 1 });
        let is_rest = match marker(line) {
            Some(formula) => formula.number - 1 == last.max(0),
            None if starts_with_operator(each) => indent(line) > margin,
            None => !has_gap && indent(line) >= margin + FORMULA_INDENT,
        };
        if is_rest {
            return Some(place);
        }
    }
    None
}

impl<'a> Sequent<'a> {
    pub fn formulas(&self) -> Result<Vec<Formula<'a>>> {
        if let Some(place) = self.interruption {
            return Err(place.problem("this line interrupts the sequent"));
        }
        let (mut formulas, mut next) = (Vec::new(), -1);
        let continues = |_: &Line, (_, line): &Line| marker(line).is_none() && !is_turnstile(line);
        for lines in self.lines.chunk_by(continues) {
            let (line, text) = lines[0];
            let place = Place { line, column: indent(text) + 1 };
            match marker(text) {
                Some(formula) if formula.number == next => {
                    formulas.push(Formula { lines, ..formula });
                    next += next.signum();
                }
                Some(_) => return Err(place.problem(format!("expected formula {next} here"))),
                None if lines[1..].iter().all(|(_, line)| line.trim().is_empty()) => next = 1,
                None => return Err(place.problem("expected formula 1 after this line")),
            }
        }
        if next < 0 {
            return Err(self.place.problem("this sequent ends before its `|-------`"));
        }
        Ok(formulas)
    }
}
