//! A specification within the user's code. A run computes it, and a proof is only told what it says.

use refute_specs::program::Formula;
use refute_specs::rust::{IMPORTS, Writer};
use refute_specs::{Expr, Name, Theory};

/// A variable of a specification, and the Rust for its value in a run and in a proof.
pub(crate) struct Read {
    pub name: Name,
    pub value: String,
    pub handle: String,
}

impl Read {
    pub(crate) fn of_place(name: &Name, place: &str) -> Self {
        Self {
            name: name.clone(),
            value: format!("::kani::spec::lift!({place})"),
            handle: format!("::kani::logic::describe(&{place})"),
        }
    }
}

/// The arguments of the runtime's `logic::apply`.
pub(crate) fn described(value: &Expr, theory: &Theory, reads: &[Read]) -> String {
    let formula = Formula { value: value.clone(), theory: theory.excerpt(value) };
    let names = String::from_iter(reads.iter().map(|read| format!("{} ", read.name)));
    let text = format!("{names}\n{}", serde_json::to_string(&formula).expect("a formula is plain data"));
    format!(
        "{text:?}, &[{}]",
        String::from_iter(reads.iter().map(|read| format!("{}, ", read.handle)))
    )
}

/// `home` is the path to the theory's items, with its `::`.
pub(crate) fn computed(value: &Expr, theory: &Theory, home: &str, reads: &[Read]) -> String {
    let (mut writer, mut names, mut values) =
        (Writer::new(theory, home), String::new(), String::new());
    for read in reads {
        writer.declare(&read.name, None);
        names += &format!("{}, ", read.name);
        values += &format!("{}, ", read.value);
    }
    // The user's own names are read before any of ours can hide them.
    format!(
        "{{ let ({names}) = ({values}); {{ use ::kani::spec; {IMPORTS} {} }} }}",
        writer.expression(value)
    )
}

pub(crate) fn holds(described: &str, computed: &str) -> String {
    format!(
        "if ::kani::logic::is_on() {{ ::kani::logic::holds({described}) }} else {{ {computed} }}"
    )
}
