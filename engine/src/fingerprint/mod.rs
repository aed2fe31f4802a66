//! A hash of all the code and data that a harness can reach outside the standard library. It stays
//! the same when lines move, and when code that the harness cannot reach changes.

mod locations;
mod part;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::llvm::Value;
use crate::symbols::{Symbols, Unit};
use crate::{Frame, survey};
use part::{Marks, Part, Reader};

pub struct Fingerprint {
    pub hash: blake3::Hash,
    /// Of the parts that the hash covers, in its order.
    marks: Vec<Arc<Marks>>,
}

/// An instruction, in any code with the same hash.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pin {
    part: usize,
    place: usize,
    /// The hash leaves out debug information, so the part may have gained or lost places.
    place_count: usize,
}

impl Fingerprint {
    /// None unless the frame is in the crates' own source.
    pub fn pin(&self, frame: &Frame) -> Option<Pin> {
        self.marks.iter().enumerate().find_map(|(part, marks)| {
            let place = marks.places.iter().position(|(file, line, column)| {
                (*line, *column) == (frame.line, frame.column) && **file == frame.file
            })?;
            Some(Pin { part, place, place_count: marks.places.len() })
        })
    }

    /// Where that instruction is now. The frame names no function.
    pub fn frame(&self, pin: Pin) -> Option<Frame> {
        let marks = self.marks.get(pin.part).filter(|it| it.places.len() == pin.place_count)?;
        let (file, line, column) = marks.places.get(pin.place)?.clone();
        Some(Frame { function: String::new(), file: file.to_string(), line, column })
    }

    /// The texts that only say what and where a cover or a clause is. They are not hashed, and come
    /// in the same order in any code with the same hash.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().flat_map(|marks| &marks.labels).map(String::as_str)
    }
}

/// Reads each function and constant once, however many harnesses reach it.
pub struct Fingerprinter<'a> {
    reader: Reader<'a>,
    parts: FxHashMap<Value, Part>,
    /// What the standard library may call by name, such as a global allocator.
    overrides: Vec<(Unit, Value)>,
    constructor: Option<String>,
}

impl<'a> Fingerprinter<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self {
            reader: Reader::new(symbols),
            parts: FxHashMap::default(),
            overrides: symbols.overrides(),
            constructor: survey::constructor(symbols),
        }
    }

    /// Parts are numbered as they are met, so the hash tells one shared static from two equal ones.
    pub fn fingerprint(&mut self, entry: (Unit, Value)) -> Fingerprint {
        let mut found = Vec::from_iter([entry].into_iter().chain(self.overrides.iter().copied()));
        let mut numbers = FxHashMap::from_iter(found.iter().map(|(_, value)| *value).zip(0u32..));
        let mut bytes = format!("{:?} {}", self.constructor, found.len()).into_bytes();
        let (mut marks, mut locations, mut reads_locations) = (Vec::new(), Vec::new(), false);
        let mut next = 0;
        while let Some(&(unit, value)) = found.get(next) {
            let part = self.parts.entry(value).or_insert_with(|| self.reader.read(unit, value));
            bytes.extend(part.hash.as_bytes());
            for &(unit, value) in &part.references {
                let number = numbers.entry(value).or_insert_with(|| {
                    found.push((unit, value));
                    found.len() as u32 - 1
                });
                bytes.extend(number.to_le_bytes());
            }
            locations.extend_from_slice(&part.locations);
            reads_locations |= part.reads_location;
            marks.push(part.marks.clone());
            next += 1;
        }
        // A stub can read a location that the function in whose place it stands would not.
        if reads_locations {
            bytes.extend(locations);
        }
        // Covers with the same label are one cover.
        let mut firsts = FxHashMap::default();
        for (index, label) in marks.iter().flat_map(|marks| &marks.labels).enumerate() {
            bytes.extend(firsts.entry(label).or_insert(index).to_le_bytes());
        }
        Fingerprint { hash: blake3::hash(&bytes), marks }
    }
}
