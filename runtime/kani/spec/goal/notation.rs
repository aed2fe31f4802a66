//! Values as each prover writes them.

use crate::spec::{Int, Map, Opaque, Ratio, Seq, Set, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prover {
    Pvs,
    Tlaps,
    Smt,
}

use Prover::*;

pub trait Show {
    fn show(&self, prover: Prover) -> String;
}

/// A bit-vector, with its width.
#[derive(Clone, PartialEq)]
pub struct Bits(pub Int, pub u32);

type Named<'a> = (&'a str, &'a dyn Show);

fn joined(
    open: &str,
    parts: impl IntoIterator<Item = String>,
    between: &str,
    close: &str,
) -> String {
    [open, &Vec::from_iter(parts).join(between), close].concat()
}

impl Prover {
    /// A formula that gives each input its value. `witnesses/src/goal.rs` reads how it starts.
    pub(super) fn assignment(self, inputs: &[Named]) -> String {
        let each = inputs.iter().map(|(name, value)| match self {
            Smt => format!("(= {name} {})", value.show(self)),
            _ => format!("{name} = {}", value.show(self)),
        });
        match self {
            _ if inputs.is_empty() => String::new(),
            Pvs => joined("in PVS: ", each, " AND ", ""),
            Tlaps => joined("in TLA+: ", each, " /\\ ", ""),
            Smt if inputs.len() == 1 => joined("in SMT-LIB: ", each, "", ""),
            Smt => joined("in SMT-LIB: (and ", each, " ", ")"),
        }
    }

    pub fn record(self, constructor: &str, fields: &[Named]) -> String {
        let each = |sign| {
            fields.iter().map(move |(name, value)| format!("{name} {sign} {}", value.show(self)))
        };
        match self {
            Pvs => joined("(# ", each(":="), ", ", " #)"),
            Tlaps => joined("[", each("|->"), ", ", "]"),
            Smt => self.variant(constructor, fields),
        }
    }

    pub fn variant(self, name: &str, fields: &[Named]) -> String {
        let values = fields.iter().map(|(_, value)| value.show(self));
        match self {
            Tlaps if fields.is_empty() => format!("\"{name}\""),
            _ if fields.is_empty() => name.to_owned(),
            Tlaps => joined(&format!("<<\"{name}\", "), values, ", ", ">>"),
            Pvs => joined(&format!("{name}("), values, ", ", ")"),
            Smt => joined(&format!("({name} "), values, " ", ")"),
        }
    }

    /// A member of an enumeration that is none of those that the goal names.
    pub fn other(self, number: Int) -> String {
        match self {
            Tlaps => format!("\"other {number}\""),
            _ => self.variant("other", &[("", &number)]),
        }
    }
}

impl Show for bool {
    fn show(&self, prover: Prover) -> String {
        if prover == Smt { self.to_string() } else { self.to_string().to_uppercase() }
    }
}

impl Show for Int {
    fn show(&self, prover: Prover) -> String {
        if prover == Smt && *self < 0 { format!("(- {})", -*self) } else { self.to_string() }
    }
}

impl Show for Ratio {
    fn show(&self, prover: Prover) -> String {
        let (numerator, denominator) = self.parts();
        let (mut factor, mut rest) = (denominator, numerator.abs());
        while rest != 0 {
            (factor, rest) = (rest, factor % rest);
        }
        let (numerator, denominator) = (numerator / factor, denominator / factor);
        match prover {
            Smt => format!("(/ {} {denominator})", numerator.show(prover)),
            _ if denominator == 1 => numerator.show(prover),
            _ => format!("{numerator} / {denominator}"),
        }
    }
}

impl Show for Bits {
    fn show(&self, prover: Prover) -> String {
        let (value, width) = (self.0.to::<u128>().unwrap_or_default(), self.1 as usize);
        match prover {
            Smt if width % 4 == 0 => format!("#x{value:00$x}", width / 4),
            Smt => format!("#b{value:0width$b}"),
            _ => format!("nat2bv[{width}]({value})"),
        }
    }
}

impl Value for Bits {
    fn placeholder() -> Self {
        Self(Int::ZERO, 1)
    }
}

impl Show for Opaque {
    fn show(&self, _: Prover) -> String {
        "_".to_owned()
    }
}

impl<T: Show> Show for Seq<T> {
    fn show(&self, prover: Prover) -> String {
        let items = self.items().iter().map(|item| item.show(prover));
        match (prover, self.items().len()) {
            (Tlaps, _) => joined("<<", items, ", ", ">>"),
            (Pvs, _) => joined("(: ", items, ", ", " :)"),
            (Smt, 0) => "seq.empty".to_owned(),
            (Smt, 1) => joined("(seq.unit ", items, "", ")"),
            (Smt, _) => joined("(seq.++ (seq.unit ", items, ") (seq.unit ", "))"),
        }
    }
}

/// Only TLA+ has these.
impl<T: Value + Show> Show for Set<T> {
    fn show(&self, prover: Prover) -> String {
        joined("{", distinct(self).map(|member| member.show(prover)), ", ", "}")
    }
}

impl<K: Value + Show, V: Value + Show> Show for Map<K, V> {
    fn show(&self, prover: Prover) -> String {
        let keys = self.dom();
        let entry =
            |key: &K| format!("{} :> {}", key.show(prover), self.index(key.clone()).show(prover));
        if self.is_empty() {
            "<<>>".to_owned()
        } else {
            joined("(", distinct(&keys).map(entry), " @@ ", ")")
        }
    }
}

fn distinct<T: Value>(set: &Set<T>) -> impl Iterator<Item = &T> {
    let all = set.listed();
    all.iter()
        .enumerate()
        .filter(|(at, member)| !all[..*at].contains(member))
        .map(|(_, member)| member)
}

impl<T: Show> Show for Option<T> {
    fn show(&self, prover: Prover) -> String {
        match self {
            Some(value) => prover.variant("some", &[("", value)]),
            None => prover.variant("none", &[]),
        }
    }
}

impl<T: Show, E: Show> Show for Result<T, E> {
    fn show(&self, prover: Prover) -> String {
        match self {
            Ok(value) => prover.variant("ok", &[("", value)]),
            Err(error) => prover.variant("err", &[("", error)]),
        }
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        impl<$($part: Show),*> Show for ($($part,)*) {
            fn show(&self, prover: Prover) -> String {
                let (open, close) = if prover == Tlaps { ("<<", ">>") } else { ("(", ")") };
                joined(open, [$(self.$index.show(prover)),*], ", ", close)
            }
        }
    )*};
}

tuples!(() (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
