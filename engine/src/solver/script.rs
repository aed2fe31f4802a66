//! An SMT-LIB query under construction, and the reading of its answer.

use std::fmt::{self, Write};

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::Assignment;
use crate::term::{Term, mask};

/// A declared constant or a bound expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "n{}", self.0)
    }
}

#[derive(Default)]
pub struct Script {
    declarations: String,
    bindings: String,
    assertions: String,
    expressions: FxHashMap<String, Name>,
    names: u32,
    unknowns: Vec<(Term, Name)>,
}

impl Script {
    fn fresh(&mut self) -> Name {
        self.names += 1;
        Name(self.names)
    }

    pub fn declare(&mut self, sort: &str) -> Name {
        let name = self.fresh();
        let _ = writeln!(self.declarations, "(declare-const {name} {sort})");
        name
    }

    /// Declares a constant whose value the answer will give.
    pub fn declare_unknown(&mut self, unknown: Term, sort: &str) -> Name {
        let name = self.declare(sort);
        self.unknowns.push((unknown, name));
        name
    }

    /// The same text always gets the same name.
    pub fn bind(&mut self, expression: String) -> Name {
        if let Some(&name) = self.expressions.get(&expression) {
            return name;
        }
        let name = self.fresh();
        let _ = writeln!(self.bindings, "(let (({name} {expression}))");
        self.expressions.insert(expression, name);
        name
    }

    pub fn assert(&mut self, condition: impl fmt::Display) {
        let _ = write!(self.assertions, "\n{condition}");
    }

    /// The text, up to and including the request for values.
    pub fn text(&self) -> String {
        let Self { declarations, bindings, assertions, .. } = self;
        let closing = ")".repeat(self.expressions.len());
        let names: String = self.unknowns.iter().map(|(_, name)| format!(" {name}")).collect();
        format!(
            "{declarations}(assert {bindings}(and true{assertions}){closing})\n(check-sat)\n(get-value (true{names}))\n"
        )
    }

    /// Reads `((true true) (n1 #x2a) (n2 (- 7)) (n3 false))`.
    pub fn read_values(&self, answer: &str) -> Option<Assignment> {
        let mut tokens = answer.split(|c: char| c.is_whitespace() || "()".contains(c));
        let mut next = || tokens.find(|token| !token.is_empty());
        next().and(next())?;
        (self.unknowns.iter())
            .map(|&(unknown, name)| {
                next().filter(|token| *token == name.to_string())?;
                let value = match next()? {
                    "true" => 1.into(),
                    "false" => 0.into(),
                    "-" => -next()?.parse::<BigInt>().ok()?,
                    token if let Some(hex) = token.strip_prefix("#x") => {
                        BigInt::parse_bytes(hex.as_bytes(), 16)?
                    }
                    token if let Some(bits) = token.strip_prefix("#b") => {
                        BigInt::parse_bytes(bits.as_bytes(), 2)?
                    }
                    token => token.parse().ok()?,
                };
                Some((unknown, (value & BigInt::from(mask(unknown.width()))).try_into().ok()?))
            })
            .collect()
    }
}
