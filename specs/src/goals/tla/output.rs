//! Finds the failed obligations among all that tlapm prints.

use std::collections::{BTreeMap, BTreeSet};

use crate::goals::Place;
use crate::goals::tokens::{Line, indent};

pub const PLAIN: &str = "Could not prove or check:";
pub const TOOLBOX: &str = "@!!BEGIN";

pub struct Failed<'a> {
    /// The module's file, and where the proof starts in it.
    pub file: Option<&'a str>,
    pub start: Place,
    /// In the output.
    pub place: Place,
    pub lines: &'a [Line<'a>],
}

/// In the order of their source. Toolbox output ends with the plain form, which is the better:
/// there no back end has expanded the definitions.
pub fn failed<'a>(lines: &'a [Line<'a>]) -> Vec<Failed<'a>> {
    let mut all = plain(lines);
    let known = BTreeSet::from_iter(all.iter().map(|each| each.start));
    all.extend(toolbox(lines).into_iter().filter(|each| !known.contains(&each.start)));
    all.sort_by_key(|each| (each.file, each.start));
    let text = |failed: &Failed<'a>| failed.lines.iter().map(|(_, line)| line.trim());
    all.dedup_by(|a, b| (a.file, a.start) == (b.file, b.start) && text(a).eq(text(b)));
    all
}

fn numbers(text: &str) -> Option<Place> {
    let mut numbers = text.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse);
    Some(Place { line: numbers.next()?, column: numbers.next()? })
}

fn plain<'a>(lines: &'a [Line<'a>]) -> Vec<Failed<'a>> {
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(&(number, line)) = lines.get(at) {
        at += 1;
        if !line.trim_end().ends_with(PLAIN) {
            continue;
        }
        let place = Place { line: number, column: indent(line) + 1 };
        let heading = lines[at.saturating_sub(2)].1.trim_start().strip_prefix("File \"");
        let (file, position) = heading.and_then(|rest| rest.split_once('"')).unzip();
        let is_within = |(_, next): &&Line| next.trim().is_empty() || indent(next) >= place.column;
        let count = lines[at..].iter().take_while(is_within).count();
        let start = position.and_then(numbers).unwrap_or(place);
        all.push(Failed { file, start, place, lines: &lines[at..at + count] });
        at += count;
    }
    all
}

/// Each back end reports on an obligation, and the last report counts.
fn toolbox<'a>(lines: &'a [Line<'a>]) -> Vec<Failed<'a>> {
    let (mut all, mut file) = (BTreeMap::new(), None);
    for block in lines.split_inclusive(|(_, line)| line.trim() == "@!!END") {
        let command = block.iter().filter(|(_, line)| line.trim_start().starts_with("\\* "));
        let mut words = command.flat_map(|(_, line)| line.split_whitespace());
        file = words.rfind(|word| word.ends_with(".tla")).or(file);
        let field = |name: &str| {
            block.iter().enumerate().find_map(|(at, (_, line))| {
                Some((at, line.trim().strip_prefix("@!!")?.strip_prefix(name)?))
            })
        };
        let (Some((at, position)), Some((_, status))) = (field("loc:"), field("status:")) else {
            continue;
        };
        let Some(start) = numbers(position) else { continue };
        if ["proved", "trivial"].contains(&status) {
            all.remove(&(file, start));
        } else if ["failed", "interrupted"].contains(&status) {
            let place = Place { line: block[at].0, column: 1 };
            let rest = field("obl:").map_or(&[][..], |(at, _)| &block[at + 1..]);
            let lines = obligation(rest);
            if !lines.is_empty() || !all.contains_key(&(file, start)) {
                all.insert((file, start), Failed { file, start, place, lines });
            }
        }
    }
    all.into_values().collect()
}

/// Without the back end's complaints before it.
fn obligation<'a>(rest: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let starts = |line: &Line, words: &[&str]| {
        words.iter().any(|word| line.1.trim_start().starts_with(word))
    };
    let rest = &rest[..rest.iter().position(|line| starts(line, &["@!!"])).unwrap_or(rest.len())];
    let trace = ["Unexpected exception", "Raised ", "Re-raised ", "Called from "];
    let after_trace = rest.iter().rposition(|line| starts(line, &trace)).map_or(0, |at| at + 1);
    let sequent = rest.iter().position(|(_, line)| line.starts_with("ASSUME "));
    &rest[sequent.unwrap_or(after_trace)..]
}
