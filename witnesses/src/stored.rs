//! The file format, which `docs/witnesses.md` describes. Later releases must go on reading it.

use std::fmt;
use std::hash::Hasher;
use std::io;
use std::path::{Path, PathBuf};

use refute_engine::{Draw, Scalar};
use serde::{Deserialize, Serialize};

use crate::write_whole;

const FORMAT: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Panic,
    Contract,
    UndefinedBehavior,
    Abort,
    Hang,
    MissingPanic,
    /// An imported goal is false without any Rust code.
    Model,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// A Rust expression.
    pub value: String,
}

/// Written as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Place {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

impl TryFrom<String> for Place {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let mut parts = text.rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            Some(Self { file: parts.next()?.into(), line, column })
        };
        parse().ok_or_else(|| format!("`{text}` is not a place in a file"))
    }
}

/// An input on which an obligation fails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    /// The obligation's id.
    pub obligation: String,
    pub kind: Kind,
    pub message: String,
    pub location: Option<Place>,
    pub inputs: Vec<Input>,
    /// The draws from which the harness built `inputs` when the witness was made.
    #[serde(with = "draws")]
    pub draws: Vec<Draw>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    #[serde(flatten)]
    witness: Witness,
    shape: String,
}

#[derive(Debug, thiserror::Error)]
pub enum WitnessError {
    #[error("cannot read the witness {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the witness {} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("the witness {} has format {format}, which needs a newer cargo-refute", path.display())]
    Newer { path: PathBuf, format: u64 },
}

fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write(&[0]);
    }
    hasher.finish()
}

impl Witness {
    pub fn load(path: &Path) -> Result<Self, WitnessError> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let damaged = |cause: String| WitnessError::Damaged { path: path.to_owned(), cause };
        let unreadable = |cause| WitnessError::Unreadable { path: path.to_owned(), cause };
        let bytes = std::fs::read(path).map_err(unreadable)?;
        let Header { format } =
            serde_json::from_slice(&bytes).map_err(|e| damaged(e.to_string()))?;
        if format > FORMAT {
            return Err(WitnessError::Newer { path: path.to_owned(), format });
        }
        let stored: Stored = serde_json::from_slice(&bytes).map_err(|e| damaged(e.to_string()))?;
        if stored.shape != stored.witness.shape() {
            return Err(damaged("its inputs do not have the shape that it records".to_owned()));
        }
        Ok(stored.witness)
    }

    /// Writes the witness, whole or not at all.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        match Self::load(path) {
            Err(newer @ WitnessError::Newer { .. }) => return Err(io::Error::other(newer)),
            Ok(saved) if saved == *self => return Ok(()),
            _ => {}
        }
        write_whole(path, self.text().as_bytes())
    }

    /// What its file holds.
    pub fn text(&self) -> String {
        let stored = Stored { format: FORMAT, witness: self.clone(), shape: self.shape() };
        serde_json::to_string_pretty(&stored).expect("it holds only texts and a number") + "\n"
    }

    /// The obligation's Rust path.
    pub fn name(&self) -> &str {
        self.obligation.rsplit('/').next().unwrap_or_default()
    }

    /// How the inputs that today's harness built from the draws differ from the stored ones. It may
    /// have ended before it drew them all.
    pub fn difference(&self, inputs: &[Input]) -> Option<String> {
        let (stored, now) = self.inputs.iter().zip(inputs).find(|(stored, now)| stored != now)?;
        let show = |input: &Input| format!("{}: {} = {}", input.name, input.type_name, input.value);
        Some(format!("it holds `{}`, where the harness now draws `{}`", show(stored), show(now)))
    }

    fn shape(&self) -> String {
        let inputs = self.inputs.iter().flat_map(|input| [&*input.name, &*input.type_name]);
        let scalars = self.draws.iter().map(|draw| scalar_name(draw.scalar));
        format!("{:016x}", fingerprint(inputs.chain(scalars)))
    }

    /// It depends on the input and not on the place, so it stays the same when lines move, and a new
    /// witness never takes the place of one that has another input.
    pub fn file_name(&self) -> String {
        let words = self.name().split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        name.truncate(120);
        let (kind, shape) = (format!("{:?}", self.kind), self.shape());
        let bits: String = self.draws.iter().map(|draw| format!("{:x} ", draw.bits)).collect();
        let values = self.inputs.iter().map(|input| &*input.value);
        let hash = fingerprint([&*self.obligation, &kind, &shape, &bits].into_iter().chain(values));
        format!("{name}-{:08x}.json", hash as u32)
    }
}

macro_rules! scalar_names {
    ($($scalar:ident $name:literal)*) => {
        pub(crate) fn scalar_name(scalar: Scalar) -> &'static str {
            match scalar { $(Scalar::$scalar => $name,)* }
        }

        pub(crate) fn scalar_named(name: &str) -> Option<Scalar> {
            match name { $($name => Some(Scalar::$scalar),)* _ => None }
        }
    };
}

scalar_names! {
    Bool "bool" Char "char" F32 "f32" F64 "f64"
    U8 "u8" U16 "u16" U32 "u32" U64 "u64" U128 "u128" Usize "usize"
    I8 "i8" I16 "i16" I32 "i32" I64 "i64" I128 "i128" Isize "isize"
}

/// A draw is text such as `i64:0x8000000000000000`, since many JSON readers lose bits of a number.
mod draws {
    use serde::de::{Error, IntoDeserializer};
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(draws: &[Draw], serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_seq(draws.iter().map(|d| format!("{}:{:#x}", scalar_name(d.scalar), d.bits)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Draw>, D::Error> {
        let parse = |text: &String| {
            let not_a_draw = || D::Error::custom(format!("`{text}` is not a draw"));
            let (scalar, digits) = text.split_once(":0x").ok_or_else(not_a_draw)?;
            let bits = u128::from_str_radix(digits, 16).map_err(|_| not_a_draw())?;
            Ok(Draw { scalar: Scalar::deserialize(scalar.into_deserializer())?, bits })
        };
        Vec::<String>::deserialize(source)?.iter().map(parse).collect()
    }
}
