//! A formula as a Rust expression that cannot panic, given the guards of its clue.

use refute_engine::{Binary, Compare, Formula, Overflow, mask, signed};
use refute_harnessgen::Code;

use super::clues::Clue;
use super::leaves::{Leaves, Role};
use super::types::{Family, Type, sign_needed};

/// From the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Keyword,
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Atom,
}

pub struct Expression(pub String, pub Binding);

impl Expression {
    fn atom(text: String) -> Self {
        let binding = if text.starts_with(['-', '*']) { Binding::Prefix } else { Binding::Atom };
        Self(text, binding)
    }

    pub fn tighter_than(self, binding: Binding) -> String {
        if self.1 > binding { self.0 } else { format!("({})", self.0) }
    }

    fn infix(self, operator: &str, binding: Binding, right: Self) -> Self {
        // After a type, `<` would start its arguments.
        let ends_in_type = operator.starts_with('<')
            && self.0.rsplit(' ').nth(1) == Some("as")
            && !self.0.ends_with(')');
        let is_bare = !ends_in_type
            && (self.1 > binding || self.1 == binding && binding != Binding::Comparison);
        let left = if is_bare { self.0 } else { format!("({})", self.0) };
        Self(format!("{left} {operator} {}", right.tighter_than(binding)), binding)
    }

    fn cast(self, from: Type, to: Type) -> Self {
        match self {
            _ if from == to => self,
            Self(text, Binding::Cast) => Self(format!("{text} as {to}"), Binding::Cast),
            _ => Self(format!("{} as {to}", self.tighter_than(Binding::Cast)), Binding::Cast),
        }
    }

    fn not(self) -> Self {
        Self(format!("!{}", self.tighter_than(Binding::Cast)), Binding::Prefix)
    }
}

pub struct Writer<'a> {
    pub leaves: &'a Leaves,
    pub path: fn(&Code) -> String,
    /// False only if no input can meet all of these. Then no care is taken for that case.
    pub is_possible: &'a mut dyn FnMut(&[Formula]) -> bool,
    /// What is known to hold where the expression is evaluated.
    pub context: Vec<Formula>,
    /// The variables that must be set first: each one's name, formula and expression.
    pub variables: Vec<(String, Formula, String)>,
}

impl Writer<'_> {
    fn can(&mut self, happen: Formula) -> bool {
        (self.is_possible)(&[&self.context[..], &[happen]].concat())
    }

    fn can_be_negative(&mut self, value: &Formula) -> bool {
        match value {
            Formula::Constant(width, bits) => signed(*bits, *width) < 0,
            _ => self.can(value.clone().compare(Compare::Slt, value.constant_like(0))),
        }
    }

    /// What Rust, or else a person, calls a draw.
    pub fn place(&self, leaf: usize) -> String {
        let leaf = &self.leaves.all[leaf];
        leaf.rust.as_ref().map_or_else(|| leaf.label.clone(), |rust| rust.value())
    }

    /// If the condition is that a draw chooses some variant: the draw, the variant's index, and whether it does.
    pub fn choice(&self, condition: &Formula) -> Option<(usize, usize, bool)> {
        let (leaf, index, holds) = match condition {
            Formula::Draw(leaf, _) => (*leaf, 1, true),
            Formula::Not(inner) if let Formula::Draw(leaf, _) = **inner => (leaf, 0, true),
            Formula::Not(inner) => {
                self.choice(inner).map(|(leaf, index, holds)| (leaf, index, !holds))?
            }
            Formula::Compare(Compare::Eq, both)
                if let [Formula::Draw(leaf, _), Formula::Constant(_, bits)] = **both =>
            {
                (leaf, bits as usize, true)
            }
            _ => return None,
        };
        matches!(self.leaves.all[leaf].role, Role::Variant { .. }).then_some((leaf, index, holds))
    }

    fn variant(&self, leaf: usize, index: usize, holds: bool) -> Expression {
        let Role::Variant { patterns, .. } = &self.leaves.all[leaf].role else {
            unreachable!("`choice` has looked")
        };
        let (pattern, subject) = (
            patterns.get(index).map(self.path).unwrap_or_default(),
            Expression::atom(self.place(leaf)),
        );
        match (pattern.as_str(), &self.leaves.all[leaf].rust) {
            (_, None) => Expression(
                format!("{} is {}{pattern}", subject.0, if holds { "" } else { "not " }),
                Binding::Comparison,
            ),
            ("None" | "Some(_)", Some(rust)) => Expression::atom(format!(
                "{}.is_{}()",
                rust.text,
                if holds == (pattern == "None") { "none" } else { "some" }
            )),
            _ if holds => Expression::atom(format!("matches!({}, {pattern})", subject.0)),
            _ => self.variant(leaf, index, true).not(),
        }
    }

    pub fn condition(&mut self, formula: &Formula, holds: bool) -> Expression {
        let signed = |expression: Expression| if holds { expression } else { expression.not() };
        if let Some((leaf, index, is_chosen)) = self.choice(formula) {
            return self.variant(leaf, index, is_chosen == holds);
        }
        match formula {
            Formula::Not(inner) => self.condition(inner, !holds),
            Formula::Constant(_, bits) => Expression::atom(((*bits == 1) == holds).to_string()),
            Formula::Compare(op, both) => self.comparison(*op, both, holds),
            Formula::CompareFloats(Compare::Eq, both) if both[0] == both[1] => {
                let is_nan = self.method(&both[0], Type::of(&both[0]), "is_nan()");
                if holds { is_nan.not() } else { is_nan }
            }
            Formula::CompareFloats(op, both) => {
                let [a, b] = [0, 1].map(|side| self.value(&both[side], Type::of_both(both)));
                signed(a.infix(if *op == Compare::Eq { "==" } else { "<" }, Binding::Comparison, b))
            }
            Formula::Overflows(op, both) => {
                let (ty, name) =
                    (Type::of_both(both).with_sign(op.is_signed()), arithmetic(op.operation()).1);
                let call = format!(
                    "checked_{name}({}).is_{}()",
                    self.value(&both[1], ty).0,
                    if holds { "none" } else { "some" }
                );
                self.method(&both[0], ty, &call)
            }
            Formula::Binary(op @ (Binary::And | Binary::Or), both) => {
                let [a, b] = [0, 1].map(|side| self.condition(&both[side], holds));
                if (*op == Binary::And) == holds {
                    a.infix("&&", Binding::And, b)
                } else {
                    a.infix("||", Binding::Or, b)
                }
            }
            // What is left of arithmetic on one bit.
            Formula::Binary(op, both) => self.condition(&both[0], true).infix(
                if *op == Binary::Mul {
                    "&"
                } else if holds {
                    "!="
                } else {
                    "=="
                },
                Binding::Comparison,
                self.condition(&both[1], true),
            ),
            Formula::Resize { value, .. } => self.condition(
                &value.as_ref().clone().binary(Binary::And, value.constant_like(1)).is(0),
                !holds,
            ),
            Formula::Draw(leaf, _) => signed(Expression::atom(self.place(*leaf))),
            Formula::Named(name, value) => signed(self.variable(name, value)),
            Formula::Choice(three) => signed(self.either(three, Type::BOOL)),
        }
    }

    fn comparison(&mut self, op: Compare, both: &[Formula; 2], holds: bool) -> Expression {
        let mut ty = Type::of_both(both);
        let is_character = |side: &Formula| match side {
            Formula::Constant(_, bits) => char::from_u32(*bits as u32).is_some(),
            other => Type::preferred(other) == Some(ty),
        };
        if op == Compare::Slt || !both.iter().all(is_character) {
            ty = ty.numeric();
        }
        if op != Compare::Eq
            && ty.is_signed != (op == Compare::Slt)
            && both.iter().any(|side| self.can_be_negative(side))
        {
            ty = ty.with_sign(!ty.is_signed);
        }
        let is_mirrored = matches!(both[0], Formula::Constant(..));
        let (left, right) = (&both[usize::from(is_mirrored)], &both[usize::from(!is_mirrored)]);
        let operator = match (op, is_mirrored, holds) {
            (Compare::Eq, _, true) => "==",
            (Compare::Eq, _, false) => "!=",
            (_, false, true) => "<",
            (_, false, false) => ">=",
            (_, true, true) => ">",
            (_, true, false) => "<=",
        };
        match (left, right) {
            (Formula::Draw(..), Formula::Constant(_, bits)) if ty.is_float() => self
                .method(left, ty, "to_bits()")
                .infix(operator, Binding::Comparison, Expression::atom(format!("{bits:#x}"))),
            (Formula::Draw(leaf, _), Formula::Constant(_, 0))
                if let Some(whole) = self.place(*leaf).strip_suffix(".len()")
                    && !["<", ">="].contains(&operator) =>
            {
                let is_empty = Expression::atom(format!("{whole}.is_empty()"));
                if ["==", "<="].contains(&operator) { is_empty } else { is_empty.not() }
            }
            (Formula::Draw(leaf, _), &Formula::Constant(_, bits @ 32..127))
                if self.leaves.all[*leaf].label.contains(".as_bytes()") && !ty.is_signed =>
            {
                self.value(left, ty).infix(
                    operator,
                    Binding::Comparison,
                    Expression::atom(format!("b{:?}", bits as u8 as char)),
                )
            }
            // The engine has no `<=`, but the source most likely had the round number.
            (_, &Formula::Constant(_, bits @ 11..))
                if [">=", "<"].contains(&operator)
                    && bits % 10 == 1
                    && bits >> (ty.width - 1) == 0 =>
            {
                self.comparison(op, &[left.constant_like(bits - 1), left.clone()], !holds)
            }
            _ => self.value(left, ty).infix(operator, Binding::Comparison, self.value(right, ty)),
        }
    }

    fn method(&mut self, receiver: &Formula, ty: Type, call: &str) -> Expression {
        let receiver = match self.value(receiver, ty) {
            Expression(digits, _)
                if digits.parse::<i128>().is_ok() || digits.parse::<u128>().is_ok() =>
            {
                Expression::atom(format!("{digits}_{ty}"))
            }
            other => other,
        };
        Expression::atom(format!("{}.{call}", receiver.tighter_than(Binding::Prefix)))
    }

    /// One that needs a guard cannot be set ahead of the condition, so it is written out.
    fn variable(&mut self, name: &str, value: &Formula) -> Expression {
        let guards = Clue::new(value.clone(), self.leaves).conjuncts;
        if Leaves::within(value).any(|leaf| !self.leaves.all[leaf].guards.is_empty())
            || guards[..guards.len() - 1]
                .iter()
                .any(|guard| (self.is_possible)(&[guard.clone().negated()]))
        {
            return self.value(value, Type::of(value));
        }
        if let Some((name, ..)) = self.variables.iter().find(|(_, known, _)| known == value) {
            return Expression::atom(name.clone());
        }
        let context = std::mem::take(&mut self.context);
        let text = self.value(value, Type::of(value)).0;
        self.context = context;
        let is_taken = |name: &String| {
            self.variables.iter().any(|(known, ..)| known == name)
                || self.leaves.inputs.iter().any(|input| input.label == *name)
        };
        let numbered = (2..).map(|count| format!("{name}_{count}"));
        let name = [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|name| !is_taken(name))
            .unwrap_or_default();
        self.variables.push((name.clone(), value.clone(), text));
        Expression::atom(name)
    }

    fn either(&mut self, [test, yes, no]: &[Formula; 3], ty: Type) -> Expression {
        if let Formula::Compare(op @ (Compare::Ult | Compare::Slt), both) = test
            && let Some(name) = [("min", [yes, no]), ("max", [no, yes])]
                .into_iter()
                .find_map(|(name, pair)| (pair == both.each_ref()).then_some(name))
        {
            let own = ty.with_sign(*op == Compare::Slt);
            // `a.min(b)` asks whether `b < a`.
            let (first, second) = if let Formula::Constant(..) = both[1] { (0, 1) } else { (1, 0) };
            let call = format!("{name}({})", self.value(&both[second], own).0);
            return self.method(&both[first], own, &call).cast(own, ty);
        }
        let (test, [yes, no]) =
            (self.condition(test, true).0, [yes, no].map(|side| self.value(side, ty).0));
        Expression(format!("if {test} {{ {yes} }} else {{ {no} }}"), Binding::Keyword)
    }

    pub fn value(&mut self, formula: &Formula, ty: Type) -> Expression {
        match formula {
            _ if ty.family == Family::Bool => self.condition(formula, true),
            Formula::Constant(_, bits) => Expression::atom(ty.literal(*bits)),
            Formula::Draw(leaf, scalar) => {
                Expression::atom(self.place(*leaf)).cast(Type::drawn(*scalar), ty)
            }
            Formula::Named(name, value) => self.variable(name, value).cast(Type::of(value), ty),
            Formula::Not(value) => self.value(value, ty).not(),
            Formula::Choice(three) => self.either(three, ty),
            Formula::Resize { is_signed: true, value, .. } if value.width() == 1 => {
                let own = ty.with_sign(true);
                Expression(
                    format!("-({})", self.condition(value, true).cast(Type::BOOL, own).0),
                    Binding::Prefix,
                )
                .cast(own, ty)
            }
            Formula::Resize { width, is_signed, value } => {
                let mut from = Type::of(value);
                if *width > from.width
                    && from.is_signed != *is_signed
                    && self.can_be_negative(value)
                {
                    from = from.with_sign(*is_signed);
                }
                self.value(value, from).cast(from, ty)
            }
            Formula::Binary(op, both) => {
                let own = Type::preferred(formula).unwrap_or(ty);
                self.operation(*op, both, sign_needed(*op).map_or(own, |sign| own.with_sign(sign)))
                    .cast(own, ty)
            }
            Formula::Compare(..) | Formula::Overflows(..) | Formula::CompareFloats(..) => {
                self.condition(formula, true)
            }
        }
    }

    fn operation(&mut self, op: Binary, [a, b]: &[Formula; 2], ty: Type) -> Expression {
        if let (Binary::Add, Formula::Constant(width, bits)) = (op, b)
            && signed(*bits, *width) < 0
            && bits.wrapping_neg() & mask(*width) != *bits
        {
            return self.operation(
                Binary::Sub,
                &[a.clone(), b.constant_like(bits.wrapping_neg())],
                ty,
            );
        }
        let overflows = |unsigned, signed| {
            Some(Formula::Overflows(
                if ty.is_signed { signed } else { unsigned },
                [a.clone(), b.clone()].into(),
            ))
        };
        let hazard = match op {
            Binary::Add => overflows(Overflow::UAdd, Overflow::SAdd),
            Binary::Sub => overflows(Overflow::USub, Overflow::SSub),
            Binary::Mul => overflows(Overflow::UMul, Overflow::SMul),
            Binary::SDiv | Binary::SRem if !matches!(b, Formula::Constant(width, bits) if *bits != mask(*width)) => {
                Some(Formula::all(&[
                    a.clone().is(1 << (ty.width - 1)),
                    b.clone().is(mask(ty.width)),
                ]))
            }
            _ => None,
        };
        let (operator, name, binding) = arithmetic(op);
        if hazard.is_some_and(|hazard| self.can(hazard)) {
            let call = format!("wrapping_{name}({})", self.value(b, ty).0);
            return self.method(a, ty, &call);
        }
        let left = match (a, binding) {
            // The other operand of a shift does not give a literal its type.
            (Formula::Constant(_, bits), Binding::Shift) if !ty.literal(*bits).contains("::") => {
                Expression::atom(format!("{}_{ty}", ty.literal(*bits)))
            }
            _ => self.value(a, ty),
        };
        left.infix(operator, binding, self.value(b, ty))
    }
}

/// The operator, the end of its methods' names, and how tightly it binds.
fn arithmetic(op: Binary) -> (&'static str, &'static str, Binding) {
    match op {
        Binary::Add => ("+", "add", Binding::Sum),
        Binary::Sub => ("-", "sub", Binding::Sum),
        Binary::Mul => ("*", "mul", Binding::Product),
        Binary::UDiv | Binary::SDiv => ("/", "div", Binding::Product),
        Binary::URem | Binary::SRem => ("%", "rem", Binding::Product),
        Binary::And => ("&", "", Binding::BitAnd),
        Binary::Or => ("|", "", Binding::BitOr),
        Binary::Xor => ("^", "", Binding::BitXor),
        Binary::Shl => ("<<", "", Binding::Shift),
        Binary::LShr | Binary::AShr => (">>", "", Binding::Shift),
    }
}

#[cfg(test)]
mod tests;
