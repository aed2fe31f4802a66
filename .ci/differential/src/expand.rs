//! Fills the holes of the grammar's templates.

use fastrand::Rng;

use crate::grammar;
use crate::input::Input;
use crate::integer::Integer;
use crate::tree::{Role, Tree};

/// How deep the expressions of a statement go.
const DEPTH: i32 = 2;
/// How deep blocks go.
const NESTING: u32 = 2;

/// Where a hole is.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The conditions that hold throughout the function.
    conditions: &'a [&'a str],
    integer: Integer,
    depth: i32,
    nesting: u32,
    is_looping: bool,
}

impl Scope<'_> {
    fn holds(&self, condition: &str) -> bool {
        match condition {
            "signed" => self.integer.is_signed,
            "unsigned" => !self.integer.is_signed,
            "shallow" => self.nesting < NESTING,
            "looping" => self.is_looping,
            _ => self.conditions.contains(&condition),
        }
    }
}

pub struct Expander<'a> {
    pub rng: &'a mut Rng,
    pub inputs: &'a [Input],
    /// The type of the variables `a` and `b`, and that of `c`.
    pub integers: [Integer; 2],
    pub float: &'static str,
    pub alphabet: &'static [u8],
}

impl Expander<'_> {
    pub fn expand(&mut self, template: &str, conditions: &[&str]) -> Tree {
        let integer = self.integers[0];
        let scope = Scope { conditions, integer, depth: DEPTH, nesting: 0, is_looping: false };
        Tree::Node(Role::Other, self.parts(template, scope))
    }

    /// A theme's `setup` or `finish`, whose holes know nothing of the theme.
    pub fn frame(&mut self, sort: &str, theme: &str) -> Tree {
        let template = grammar::choose(self.rng, sort, false, |condition| condition == theme);
        self.expand(&format!("{}\n", template.unwrap_or_default()), &["main"])
    }

    fn parts(&mut self, template: &str, scope: Scope<'_>) -> Vec<Tree> {
        let mut pieces = template.split('$');
        let mut parts = Vec::from_iter(pieces.next().map(|text| Tree::Text(text.to_owned())));
        for piece in pieces {
            let end = piece.find(|letter: char| !letter.is_alphanumeric() && letter != '@');
            let (hole, text) = piece.split_at(end.unwrap_or(piece.len()));
            let (sort, integer) = hole.split_once('@').unwrap_or((hole, "T"));
            let integer = self.integer(integer, scope).expect("a type follows `@`");
            parts.push(self.fill(sort, Scope { integer, ..scope }));
            parts.push(Tree::Text(text.to_owned()));
        }
        parts
    }

    fn integer(&mut self, name: &str, scope: Scope<'_>) -> Option<Integer> {
        Some(match name {
            "T" => scope.integer,
            "U" | "S" => scope.integer.with_sign(name == "S"),
            "A" => self.integers[0],
            "B" => self.integers[1],
            "any" if self.rng.u8(..4) == 0 => Integer::random(self.rng),
            "any" => self.integers[self.rng.usize(..2)],
            _ => return Integer::all().find(|integer| integer.to_string() == name),
        })
    }

    fn fill(&mut self, sort: &str, scope: Scope<'_>) -> Tree {
        if let Some(text) = self.terminal(sort, scope) {
            return Tree::Text(text);
        }
        let (role, scope) = match sort {
            "block" | "loop" => {
                let is_looping = scope.is_looping || sort == "loop";
                let scope = Scope { nesting: scope.nesting + 1, is_looping, ..scope };
                let template = "$statement ".repeat(1 + usize::from(self.rng.u8(..3) == 0));
                return Tree::Node(Role::Other, self.parts(&template, scope));
            }
            "statement" => {
                let integer = self.integers[usize::from(self.rng.u8(..3) == 0)];
                let depth = self.rng.i32(1..=DEPTH) - i32::from(scope.nesting > 0);
                (Role::Statement, Scope { integer, depth: depth + 1, ..scope })
            }
            "int" => (Role::Int(scope.integer), scope),
            "bool" => (Role::Bool, scope),
            _ => (Role::Other, scope),
        };
        let template = grammar::choose(self.rng, sort, scope.depth <= 0, |name| scope.holds(name))
            .unwrap_or_else(|| panic!("the grammar has no rule for `{sort}`"));
        // Sorts that only pass a choice on do not make an expression deeper.
        let depth = scope.depth - i32::from(role != Role::Other || sort == "float");
        let template = match role {
            Role::Statement => format!("{template}\n"),
            _ if is_postfix(template) => template.to_owned(),
            _ => format!("({template})"),
        };
        Tree::Node(role, self.parts(&template, Scope { depth, ..scope }))
    }

    fn terminal(&mut self, sort: &str, scope: Scope<'_>) -> Option<String> {
        let integer = scope.integer;
        let cast = |name: &str, from: Integer| {
            if from == integer { name.to_owned() } else { format!("({name} as {integer})") }
        };
        let input = |n: usize| cast(&format!("x{n}"), self.inputs[n].integer);
        let variables = [("a", self.integers[0]), ("b", self.integers[0]), ("c", self.integers[1])];
        Some(match sort {
            "F" => self.float.to_owned(),
            "input" => input(self.rng.usize(..self.inputs.len())),
            "inputs" => Vec::from_iter((0..self.inputs.len()).map(input)).join(", "),
            "value" => self.rng.choice(variables).map(|(name, from)| cast(name, from))?,
            "variable" => {
                let fitting = variables.iter().filter(|variable| variable.1 == integer);
                self.rng.choice(Vec::from_iter(fitting))?.0.to_owned()
            }
            "literal" => integer.literal(integer.interesting(self.rng)),
            "divisor" => {
                let common = self.rng.choice([1, 2, 3, 4, 5, 7, 8, 10, 16, 100, 127])?;
                let any = (integer.interesting(self.rng) & integer.wrap(u128::MAX) >> 1).max(1);
                integer.literal(if self.rng.u8(..5) == 0 { any } else { common })
            }
            "shift" => {
                let any = self.rng.u32(..integer.bits);
                format!("{}u32", self.rng.choice([1, 4, integer.bits - 1, any, any, any % 8])?)
            }
            "small" => self.rng.u8(1..=4).to_string(),
            "byte" => format!("b'{}'", self.rng.choice(self.alphabet)?.escape_ascii()),
            "table" => self.table(integer),
            _ => self.integer(sort, scope)?.to_string(),
        })
    }

    /// Entries that are scattered, in runs, or evenly spaced but for a few.
    fn table(&mut self, integer: Integer) -> String {
        let length = self.rng.choice([2, 5, 16, 37, 64, 200, 256]).expect("there are lengths");
        let (step, jumps_in_16) = (self.rng.u128(..3), if self.rng.bool() { 16 } else { 1 });
        let mut entry = integer.interesting(self.rng);
        let entries = (0..length).map(|_| {
            let jumps = self.rng.u8(..16) < jumps_in_16;
            entry = if jumps { integer.interesting(self.rng) } else { entry.wrapping_add(step) };
            integer.literal(integer.wrap(entry))
        });
        Vec::from_iter(entries).join(", ")
    }
}

/// Whether a method call can follow the expression without parentheses.
fn is_postfix(template: &str) -> bool {
    let mut depth = 0;
    !template.starts_with(['-', '!', '&', '{'])
        && !template.contains("..")
        && template.chars().all(|letter| {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            letter != ' ' || depth > 0
        })
}
