//! Finds the failed obligations among all that tlapm prints.

use std::collections::BTreeMap;

use crate::goals::Place;
use crate::goals::tokens::{Line, indent};

const PLAIN: &str = "Could not prove or check:";
pub const TOOLBOX: &str = "@!!BEGIN";

pub struct Failed<'a> {
    /// The module's file, and where the proof starts in it.
    pub file: Option<&'a str>,
    pub start: Place,
    /// In the output.
    pub place: Place,
    pub lines: &'a [Line<'a>],
    /// Where other output, or the end of the file, cuts it short.
    pub interruption: Option<Place>,
}

pub fn is_heading(line: &str) -> bool {
    line.trim_end().ends_with(PLAIN)
}

/// In the order of their source. Toolbox output ends with the plain form, which is the better:
/// there no back end has expanded the definitions.
pub fn failed<'a>(lines: &'a [Line<'a>]) -> Vec<Failed<'a>> {
    let (mut all, blocks) = (plain(lines), toolbox(lines));
    let (shown, reported) = (files_by_start(&all), files_by_start(&blocks));
    // Several obligations may start at one place.
    all.extend(blocks.into_iter().filter(|each| {
        let count = |files: &BTreeMap<Place, Vec<Option<&str>>>| {
            let files = files.get(&each.start).into_iter().flatten();
            files.filter(|file| file.zip(each.file).is_none_or(|(a, b)| base(a) == base(b))).count()
        };
        count(&shown) < count(&reported)
    }));
    all.sort_by_key(|each| (each.file, each.start));
    let text = |failed: &Failed<'a>| failed.lines.iter().map(|(_, line)| line.trim());
    let identity = |failed: &Failed<'a>| (failed.file, failed.start, failed.interruption);
    all.dedup_by(|a, b| identity(a) == identity(b) && text(a).eq(text(b)));
    all
}

fn files_by_start<'a>(all: &[Failed<'a>]) -> BTreeMap<Place, Vec<Option<&'a str>>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    all.iter().for_each(|each| files.entry(each.start).or_default().push(each.file));
    files
}

/// Without its folders.
pub fn base(file: &str) -> &str {
    file.rsplit(['/', '\\']).next().unwrap_or(file)
}

fn start_of(&(line, text): &Line) -> Place {
    Place { line, column: indent(text) + 1 }
}

fn numbers(text: &str) -> Option<Place> {
    let mut numbers = text.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse);
    Some(Place { line: numbers.next()?, column: numbers.next()? })
}

fn plain<'a>(lines: &'a [Line<'a>]) -> Vec<Failed<'a>> {
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(&(number, line)) = lines.get(at) {
        at += 1;
        if !is_heading(line) {
            continue;
        }
        let place = Place { line: number, column: indent(line) + 1 };
        let heading = lines[at.saturating_sub(2)].1.trim_start().strip_prefix("File \"");
        let (file, position) = heading.and_then(|rest| rest.split_once('"')).unzip();
        let is_within = |(_, next): &&Line| next.trim().is_empty() || indent(next) >= place.column;
        let count = lines[at..].iter().take_while(is_within).count();
        let start = position.and_then(numbers).unwrap_or(place);
        let (own, after) = lines[at..].split_at(count);
        all.push(Failed { file, start, place, lines: own, interruption: interruption(own, after) });
        at += count;
    }
    all
}

/// The line after an obligation, if one that is indented as the obligation is comes before tlapm's
/// next message.
fn interruption(own: &[Line], after: &[Line]) -> Option<Place> {
    let is_filled = |(_, line): &&Line| !line.trim().is_empty();
    let margin = own.iter().filter(is_filled).map(|(_, line)| indent(line)).min()?;
    let is_message = |line: &str| {
        is_heading(line) || ["File \"", TOOLBOX].iter().any(|it| line.trim_start().starts_with(it))
    };
    let mut between = after.iter().take_while(|(_, line)| !is_message(line)).filter(is_filled);
    between.any(|(_, line)| indent(line) >= margin).then(|| start_of(&after[0]))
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
        let key = (file, start, field("id:").map(|(_, id)| id));
        if ["proved", "trivial"].contains(&status) {
            all.remove(&key);
        } else if ["failed", "interrupted"].contains(&status) {
            let place = Place { line: block[at].0, column: 1 };
            let rest = field("obl:").map_or(&[][..], |(at, _)| &block[at + 1..]);
            let lines = obligation(rest);
            let interruption = match rest.iter().find(|(_, line)| line.trim().starts_with("@!!")) {
                Some(next) => (next.1.trim() == TOOLBOX).then(|| start_of(next)),
                None => rest.last().map(start_of),
            };
            if !lines.is_empty() || !all.contains_key(&key) {
                all.insert(key, Failed { file, start, place, lines, interruption });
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
    // A trace that does not come first lies within the obligation.
    let is_traced =
        rest.iter().find(|it| !it.1.trim().is_empty()).is_some_and(|it| starts(it, &trace));
    let last = rest.iter().rposition(|line| is_traced && starts(line, &trace));
    let after_trace = last.map_or(0, |at| at + 1);
    let sequent = rest.iter().position(|(_, line)| line.starts_with("ASSUME "));
    &rest[sequent.unwrap_or(after_trace)..]
}
