//! The obligations that tlapm could not prove.

mod expression;
mod lexicon;
mod output;
mod sequent;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::problem::Result;
use super::term::{Class, Op, Sequence, Set};
use super::tokens::{Cursor, excerpt, lines};
use super::{Entry, Place, add};
use lexicon::LEXICON;
use output::Failed;

pub fn recognises(text: &str) -> bool {
    // A comment of SMT-LIB or PVS may quote tlapm.
    text.lines().filter(|line| !line.trim_start().starts_with([';', '%'])).any(|line| {
        output::is_heading(line)
            || line.contains(output::TOOLBOX)
            || line.contains("[INFO]: All ") && line.contains(" proved.")
    })
}

pub fn read(text: &str, module: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Entry>> {
    let lines = lines(text);
    let failed = output::failed(&lines);
    let (mut entries, mut shown) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for Failed { file, start, place, lines, interruption } in &failed {
        let stem = file.and_then(|file| output::base(file).strip_suffix(".tla"));
        let statement = Cursor::new(&LEXICON, lines, 0).and_then(|mut cursor| {
            if let Some(place) = interruption {
                return Err(place.problem("the obligation is cut short at this line"));
            }
            sequent::statement(&mut cursor, *place, shown.entry(*file).or_default())
        });
        let label = format!("{} line {}", stem.unwrap_or("obligation"), start.line);
        let entry = Entry { label: Some(label), place: *place, text: excerpt(lines), statement };
        add(&mut entries, entry)?;
    }
    if entries.is_empty() {
        let place = Place { line: lines.len().max(1), column: 1 };
        return Err(place.problem("tlapm's output shows no obligation that failed"));
    }
    for (file, shown) in shown {
        let source = file.and_then(module).unwrap_or_default();
        let mut hidden = sequent::of_module(&source);
        hidden.extend(sequent::agreed(shown));
        for name in sequent::redefined(&source) {
            hidden.remove(name);
        }
        let hidden = Rc::new(hidden);
        let own = entries.iter_mut().zip(&failed).filter(|(_, failed)| failed.file == file);
        own.flat_map(|(entry, _)| &mut entry.statement)
            .for_each(|each| each.hidden = hidden.clone());
    }
    Ok(entries)
}

pub fn standard(name: &str, arity: usize) -> Option<Op> {
    Some(match (name, arity) {
        ("BOOLEAN", 0) => Op::Type(Class::Booleans),
        ("Int" | "ℤ", 0) => Op::Type(Class::Integers),
        ("Nat" | "ℕ", 0) => Op::Type(Class::Naturals),
        ("Real" | "ℝ", 0) => Op::Type(Class::Reals),
        ("STRING", 0) => Op::Type(Class::Texts),
        ("Seq", 1) => Op::Type(Class::Sequences),
        ("Len", 1) => Op::Seq(Sequence::Length),
        ("Head", 1) => Op::Seq(Sequence::Head),
        ("Tail", 1) => Op::Seq(Sequence::Tail),
        ("Append", 2) => Op::Seq(Sequence::Append),
        ("SubSeq", 3) => Op::Seq(Sequence::Between),
        ("Cardinality", 1) => Op::Set(Set::Size),
        ("IsFiniteSet", 1) => Op::Set(Set::IsFinite),
        _ => return None,
    })
}
