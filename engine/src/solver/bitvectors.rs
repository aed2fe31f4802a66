//! The exact encoding: bit-vectors and floats. A term one bit wide is a Boolean.

use rustc_hash::FxHashMap;

use super::algebra::{Algebra, Integer, power_of_two};
use super::script::{Name, Script};
use super::unbounded::{Numbers, Unbounded};
use crate::term::{
    Binary, Compare, FloatOp, IntegerOp, Node, Overflow, Rounding, Term, Width, from_f64, limits,
    mask,
};

pub fn encode(conditions: &[Term]) -> Script {
    let mut encoder = Encoder::default();
    for &condition in conditions {
        let name = encoder.name(condition);
        encoder.algebra.script.assert(name);
    }
    encoder.algebra.script
}

#[derive(Default)]
struct Encoder {
    algebra: Algebra,
    numbers: Numbers,
    names: FxHashMap<Term, Name>,
    floats: FxHashMap<Term, Name>,
}

fn literal(width: Width, value: u128) -> String {
    format!("(_ bv{value} {width})")
}

fn to_float(width: Width) -> &'static str {
    if width == 32 { "8 24" } else { "11 53" }
}

impl Unbounded for Encoder {
    fn algebra(&mut self) -> &mut Algebra {
        &mut self.algebra
    }

    fn numbers(&mut self) -> &mut Numbers {
        &mut self.numbers
    }

    fn truth(&mut self, condition: Term) -> Name {
        self.name(condition)
    }

    fn widened(&mut self, bits: Term, is_signed: bool) -> Integer {
        let (vector, (low, high)) = (self.vector(bits), limits(bits.width(), is_signed));
        let (natural, modulus) = (format!("(bv2nat {vector})"), power_of_two(bits.width()));
        let text = match is_signed {
            true => format!("(ite (> {natural} {high}) (- {natural} {modulus}) {natural})"),
            false => natural,
        };
        self.algebra.bind(text, low, high)
    }
}

impl Encoder {
    fn name(&mut self, term: Term) -> Name {
        if let Some(&name) = self.names.get(&term) {
            return name;
        }
        let name = self.translate(term);
        self.names.insert(term, name);
        name
    }

    fn vector(&mut self, term: Term) -> Name {
        let name = self.name(term);
        if term.width() == 1 {
            self.algebra.script.bind(format!("(ite {name} #b1 #b0)"))
        } else {
            name
        }
    }

    fn translate(&mut self, term: Term) -> Name {
        let width = term.width();
        let sort = if width == 1 { "Bool".to_owned() } else { format!("(_ BitVec {width})") };
        let text = match term.node() {
            Node::Variable { .. } => return self.algebra.script.declare_unknown(term, &sort),
            Node::Address(_) => {
                let (name, range) =
                    (self.algebra.script.declare_unknown(term, &sort), term.range());
                let [least, zeros, none] =
                    [range.umin, range.zeros, 0].map(|value| literal(width, value));
                self.algebra
                    .script
                    .assert(format!("(bvuge {name} {least}) (= (bvand {name} {zeros}) {none})"));
                return name;
            }
            Node::Float(FloatOp::Rem, _) => return self.algebra.script.declare(&sort),
            // A NaN has many bit patterns, and this allows them all.
            Node::Float(op, _) if op.gives_float() => {
                let (value, bits) = (self.float(term), self.algebra.script.declare(&sort));
                self.algebra
                    .script
                    .assert(format!("(= ((_ to_fp {}) {bits}) {value})", to_float(width)));
                return bits;
            }
            Node::Integer(op, _) if op.gives_integer() => {
                return self.algebra.script.declare(&sort);
            }
            Node::Integer(op @ (IntegerOp::Less | IntegerOp::Equal), operands) => {
                self.relation(op, operands)
            }
            Node::Constant(value) if width == 1 => (value == 1).to_string(),
            Node::Not(a) if width == 1 => format!("(not {})", self.name(a)),
            Node::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b) if width == 1 => {
                format!("({} {} {})", &operator(op)[2..], self.name(a), self.name(b))
            }
            Node::Ite(test, yes, no) => {
                format!("(ite {} {} {})", self.name(test), self.name(yes), self.name(no))
            }
            Node::Compare(op, a, b) => {
                let relation = match op {
                    Compare::Eq => "=",
                    Compare::Ult => "bvult",
                    Compare::Slt => "bvslt",
                };
                format!("({relation} {} {})", self.vector(a), self.vector(b))
            }
            Node::Overflows(op, a, b) => self.overflows(op, a, b),
            _ if width == 1 => format!("(= {} #b1)", self.vector_expression(term)),
            _ => self.vector_expression(term),
        };
        self.algebra.script.bind(text)
    }

    fn vector_expression(&mut self, term: Term) -> String {
        let width = term.width();
        match term.node() {
            Node::Constant(value) => literal(width, value),
            Node::Offset(object, offset) => {
                format!("(bvadd {} {})", self.name(Term::address(object)), self.name(offset))
            }
            Node::Not(a) => format!("(bvnot {})", self.vector(a)),
            Node::Binary(op, a, b) => {
                format!("({} {} {})", operator(op), self.vector(a), self.vector(b))
            }
            Node::Extract(a, low) => {
                format!("((_ extract {} {low}) {})", low + width - 1, self.vector(a))
            }
            Node::Concat(high, low) => {
                format!("(concat {} {})", self.vector(high), self.vector(low))
            }
            Node::ZExt(a) => format!("((_ zero_extend {}) {})", width - a.width(), self.vector(a)),
            Node::SExt(a) => format!("((_ sign_extend {}) {})", width - a.width(), self.vector(a)),
            Node::Float(op, [a, ..]) => self.saturating_cast(a, width, op == FloatOp::ToSigned),
            Node::Integer(IntegerOp::Narrow { is_signed }, [integer, _]) => {
                format!("((_ int2bv {width}) {})", self.narrowed(term, integer, is_signed))
            }
            other => unreachable!("{other:?} is translated directly"),
        }
    }

    fn overflows(&mut self, op: Overflow, left: Term, right: Term) -> String {
        let (a, b, width) = (self.vector(left), self.vector(right), left.width());
        if op == Overflow::UMul {
            return format!("(bvumulo {a} {b})");
        }
        let extra = if op == Overflow::SMul { width } else { 1 };
        let extend = format!("(_ {}_extend {extra})", if op.is_signed() { "sign" } else { "zero" });
        let exact = self
            .algebra
            .script
            .bind(format!("({} ({extend} {a}) ({extend} {b}))", operator(op.operation())));
        format!("(distinct {exact} ({extend} ((_ extract {} 0) {exact})))", width - 1)
    }

    fn saturating_cast(&mut self, float: Term, to: Width, is_signed: bool) -> String {
        let end = 2f64.powi((to - u32::from(is_signed)) as i32);
        let [start, end] = [if is_signed { -end } else { 0.0 }, end]
            .map(|limit| self.float(float.like(from_f64(float.width(), limit))));
        let max = if is_signed { mask(to - 1) } else { mask(to) };
        let [zero, min, max] = [0, !max & mask(to), max].map(|value| literal(to, value));
        let (a, cast) = (self.float(float), if is_signed { "fp.to_sbv" } else { "fp.to_ubv" });
        format!(
            "(ite (fp.isNaN {a}) {zero} (ite (fp.leq {a} {start}) {min} (ite (fp.geq {a} {end}) {max} ((_ {cast} {to}) RTZ {a}))))"
        )
    }

    /// The term as a float, without going through its bits where it can.
    fn float(&mut self, term: Term) -> Name {
        if let Some(&name) = self.floats.get(&term) {
            return name;
        }
        let format = to_float(term.width());
        let text = match term.node() {
            Node::Float(FloatOp::FromSigned, [a, ..]) => {
                format!("((_ to_fp {format}) RNE {})", self.vector(a))
            }
            Node::Float(FloatOp::FromUnsigned, [a, ..]) => {
                format!("((_ to_fp_unsigned {format}) RNE {})", self.vector(a))
            }
            Node::Float(op, operands) if op.gives_float() && op != FloatOp::Rem => {
                let head = match op {
                    FloatOp::Add => "fp.add RNE",
                    FloatOp::Sub => "fp.sub RNE",
                    FloatOp::Mul => "fp.mul RNE",
                    FloatOp::Div => "fp.div RNE",
                    FloatOp::Sqrt => "fp.sqrt RNE",
                    FloatOp::MulAdd => "fp.fma RNE",
                    FloatOp::Round(Rounding::Down) => "fp.roundToIntegral RTN",
                    FloatOp::Round(Rounding::Up) => "fp.roundToIntegral RTP",
                    FloatOp::Round(Rounding::TowardZero) => "fp.roundToIntegral RTZ",
                    FloatOp::Round(Rounding::NearestAway) => "fp.roundToIntegral RNA",
                    FloatOp::Round(Rounding::NearestEven) => "fp.roundToIntegral RNE",
                    _ => &format!("(_ to_fp {format}) RNE"),
                };
                let operands =
                    operands[..op.arity()].iter().map(|&a| format!(" {}", self.float(a)));
                format!("({head}{})", operands.collect::<String>())
            }
            _ => format!("((_ to_fp {format}) {})", self.name(term)),
        };
        let name = self.algebra.script.bind(text);
        self.floats.insert(term, name);
        name
    }
}

fn operator(op: Binary) -> &'static str {
    match op {
        Binary::Add => "bvadd",
        Binary::Sub => "bvsub",
        Binary::Mul => "bvmul",
        Binary::UDiv => "bvudiv",
        Binary::URem => "bvurem",
        Binary::SDiv => "bvsdiv",
        Binary::SRem => "bvsrem",
        Binary::And => "bvand",
        Binary::Or => "bvor",
        Binary::Xor => "bvxor",
        Binary::Shl => "bvshl",
        Binary::LShr => "bvlshr",
        Binary::AShr => "bvashr",
    }
}
