//! LLVM's intrinsics.

use smallvec::smallvec;

use super::scalar::float_width;
use super::{Lanes, Lowered, Lowering, Unsupported};
use crate::ir::{MathFunction, Operand, Operation, Pure};
use crate::llvm::{self, Slot};
use crate::term::{Binary, Compare, FloatOp, Overflow, Rounding, Term, WORD, Width, mask};

/// By its C name for `f64`, which is also LLVM's.
pub fn math_function(name: &str) -> Option<MathFunction> {
    macro_rules! by_name {
        ($($name:literal => |$a:ident, $b:pat_param| $body:expr,)*) => {
            match name {
                $($name => Some(MathFunction { name: $name, wide: |$a, $b| $body, narrow: |$a, $b| $body }),)*
                _ => None,
            }
        };
    }
    by_name! {
        "sin" => |a, _| a.sin(), "cos" => |a, _| a.cos(), "tan" => |a, _| a.tan(),
        "asin" => |a, _| a.asin(), "acos" => |a, _| a.acos(), "atan" => |a, _| a.atan(),
        "sinh" => |a, _| a.sinh(), "cosh" => |a, _| a.cosh(), "tanh" => |a, _| a.tanh(),
        "exp" => |a, _| a.exp(), "exp2" => |a, _| a.exp2(), "expm1" => |a, _| a.exp_m1(),
        "log" => |a, _| a.ln(), "log2" => |a, _| a.log2(), "log10" => |a, _| a.log10(),
        "log1p" => |a, _| a.ln_1p(), "cbrt" => |a, _| a.cbrt(), "hypot" => |a, b| a.hypot(b),
        "atan2" => |a, b| a.atan2(b), "pow" => |a, b| a.powf(b), "fmod" => |a, b| a % b,
        "fdim" => |a, b| if a <= b { 0.0 } else { a - b },
    }
}

/// The name without the types at its end, such as `.i32`, `.v16i8` or `.p0`.
fn stem(mut name: &str) -> &str {
    while let Some((front, last)) = name.rsplit_once('.')
        && matches!(last.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
    {
        name = front;
    }
    name
}

fn overflow(name: &str) -> Option<Overflow> {
    Some(match name {
        "uadd" => Overflow::UAdd,
        "sadd" => Overflow::SAdd,
        "usub" => Overflow::USub,
        "ssub" => Overflow::SSub,
        "umul" => Overflow::UMul,
        "smul" => Overflow::SMul,
        _ => return None,
    })
}

fn order(name: &str) -> Compare {
    if name.starts_with('s') { Compare::Slt } else { Compare::Ult }
}

impl Lowering<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, call: llvm::Value) -> Lowered<Lanes> {
        let (name, arguments) = (stem(name), call.arguments());
        let scalars = |this: &Self, count: usize| -> Lowered<Vec<Operand>> {
            arguments[..count].iter().map(|&argument| this.scalar(argument)).collect()
        };
        match name {
            "lifetime.start" | "lifetime.end" => {
                self.scope_marker(arguments[arguments.len() - 1], name == "lifetime.start");
            }
            "experimental.noalias.scope.decl"
            | "donothing"
            | "sideeffect"
            | "prefetch"
            | "x86.sse2.pause"
            | "dbg.value"
            | "dbg.declare" => {}
            "assume" => {
                let holds = scalars(self, 1)?;
                self.effect(Operation::RequireDefined, &holds);
                let broken = "an invalid value, or an unchecked assumption that is false";
                self.effect(Operation::Require(broken), &holds);
                self.check_assumed_char(arguments[0])?;
                call.bundles().iter().try_for_each(|bundle| self.check_bundle(bundle))?;
            }
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                let mut operands = scalars(self, 3)?;
                operands[2] = self.resize(operands[2], self.width(arguments[2])?, WORD, Pure::ZExt);
                let aligns = [0, 1].map(|index| {
                    call.integer_attribute(Slot::Parameter(index), "align").unwrap_or(1)
                });
                let copy = Operation::Copy { may_overlap: name == "memmove", aligns };
                self.effect(
                    if name.starts_with("memset") {
                        Operation::Fill { align: aligns[0] }
                    } else {
                        copy
                    },
                    &operands,
                );
            }
            "trap" | "debugtrap" | "ubsantrap" => self.effect(Operation::Abort, &[]),
            "expect" | "threadlocal.address" => return self.lanes(arguments[0]),
            "is.constant" => return Ok(smallvec![Term::FALSE.into()]),
            _ if let Some(op) = name.strip_suffix(".with.overflow").and_then(overflow) => {
                let operands = scalars(self, 2)?;
                let result = self.pure(Pure::Binary(op.operation()), &operands);
                return Ok(smallvec![result, self.pure(Pure::Overflows(op), &operands)]);
            }
            _ if let Some(step) = name.strip_prefix("vector.reduce.") => {
                self.refuse_fast_math(call, false)?;
                return Ok(smallvec![self.reduce(step, &arguments, self.width(call)?)?]);
            }
            _ => {
                let unknown = || Unsupported(format!("the intrinsic `llvm.{name}`"));
                let first = *arguments.first().ok_or_else(unknown)?;
                let (from, to) = (self.width(first)?, self.width(call).map_err(|_| unknown())?);
                self.refuse_fast_math(call, name.starts_with("min") || name.starts_with("max"))?;
                return self.each_lane(call, &arguments, |this, lane| {
                    let result = match this.integer_intrinsic(name, lane, from, to) {
                        Some(result) => Some(result),
                        None => this.float_intrinsic(name, lane, from, to),
                    };
                    result.ok_or_else(unknown)
                });
            }
        }
        Ok(smallvec![])
    }

    pub(super) fn extreme(
        &mut self,
        less: Compare,
        is_max: bool,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let a_is_less = self.compare(less, a, b);
        if is_max { self.select(a_is_less, b, a) } else { self.select(a_is_less, a, b) }
    }

    /// A sum or product of floats has a scalar to start from, and goes in order.
    fn reduce(&mut self, step: &str, arguments: &[llvm::Value], width: Width) -> Lowered<Operand> {
        let mut lanes = Lanes::new();
        for &argument in arguments {
            lanes.extend(self.lanes(argument)?);
        }
        let float = |op: FloatOp| float_width(width).map(|width| Pure::Float(op, width));
        lanes[1..].iter().try_fold(lanes[0], |so_far, &lane| {
            Ok(match step {
                "add" => self.binary(Binary::Add, so_far, lane),
                "mul" => self.binary(Binary::Mul, so_far, lane),
                "fadd" => self.pure(float(FloatOp::Add)?, &[so_far, lane]),
                "fmul" => self.pure(float(FloatOp::Mul)?, &[so_far, lane]),
                "and" => self.binary(Binary::And, so_far, lane),
                "or" => self.binary(Binary::Or, so_far, lane),
                "xor" => self.binary(Binary::Xor, so_far, lane),
                "smax" | "smin" | "umax" | "umin" => {
                    self.extreme(order(step), step.ends_with("max"), so_far, lane)
                }
                _ => return Err(Unsupported(format!("the intrinsic `llvm.vector.reduce.{step}`"))),
            })
        })
    }

    fn integer_intrinsic(
        &mut self,
        name: &str,
        operands: &[Operand],
        from: Width,
        to: Width,
    ) -> Option<Operand> {
        let a = operands[0];
        let excluding = |this: &mut Self, result: Operand, excluded: u128, broken: &'static str| {
            if operands[1] == Term::FALSE.into() {
                return result;
            }
            let is_excluded = this.compare(Compare::Eq, a, Term::constant(from, excluded));
            let allowed = this.not(is_excluded);
            this.promise(result, allowed, broken)
        };
        Some(match name {
            "ctpop" => self.pure(Pure::CountOnes, &[a]),
            "bswap" => self.pure(Pure::Reverse { part: 8 }, &[a]),
            "bitreverse" => self.pure(Pure::Reverse { part: 1 }, &[a]),
            "fshl" => self.pure(Pure::FunnelLeft, operands),
            "fshr" => self.pure(Pure::FunnelRight, operands),
            "ptrmask" => self.binary(Binary::And, a, operands[1]),
            "ctlz" | "cttz" => {
                let count = self.pure(
                    if name == "ctlz" { Pure::LeadingZeros } else { Pure::TrailingZeros },
                    &[a],
                );
                excluding(self, count, 0, "a zero in a type that excludes it")
            }
            "abs" => {
                let is_negative = self.compare(Compare::Slt, a, Term::zero(from));
                let negated = self.binary(Binary::Sub, Term::zero(from).into(), a);
                let magnitude = self.select(is_negative, negated, a);
                excluding(self, magnitude, 1 << (from - 1), "overflow in unchecked arithmetic")
            }
            "smax" | "smin" | "umax" | "umin" => {
                self.extreme(order(name), name.ends_with("max"), a, operands[1])
            }
            "scmp" | "ucmp" => {
                let less = self.compare(order(name), a, operands[1]);
                let equal = self.compare(Compare::Eq, a, operands[1]);
                let otherwise = self.select(equal, Term::zero(to), Term::constant(to, 1));
                self.select(less, Term::ones(to), otherwise)
            }
            _ => {
                let op = name.strip_suffix(".sat").and_then(overflow)?;
                let limit = match op {
                    Overflow::UAdd => Term::ones(to).into(),
                    Overflow::USub => Term::zero(to).into(),
                    _ => {
                        let is_negative = self.compare(Compare::Slt, a, Term::zero(to));
                        let max = Term::constant(to, mask(to - 1));
                        self.select(is_negative, max.not(), max)
                    }
                };
                let overflows = self.pure(Pure::Overflows(op), operands);
                let wrapped = self.pure(Pure::Binary(op.operation()), operands);
                self.select(overflows, limit, wrapped)
            }
        })
    }

    fn float_intrinsic(
        &mut self,
        name: &str,
        operands: &[Operand],
        from: Width,
        to: Width,
    ) -> Option<Operand> {
        float_width(from).ok()?;
        let round = |mode: Rounding| Pure::Float(FloatOp::Round(mode), to);
        let operation = match name {
            "fabs" => Pure::FloatAbs,
            "copysign" => Pure::CopySign,
            "sqrt" => Pure::Float(FloatOp::Sqrt, to),
            "fma" => Pure::Float(FloatOp::MulAdd, to),
            "floor" => round(Rounding::Down),
            "ceil" => round(Rounding::Up),
            "trunc" => round(Rounding::TowardZero),
            "round" => round(Rounding::NearestAway),
            "roundeven" | "rint" | "nearbyint" => round(Rounding::NearestEven),
            "fptosi.sat" => Pure::Float(FloatOp::ToSigned, to),
            "fptoui.sat" => Pure::Float(FloatOp::ToUnsigned, to),
            "minnum" | "minimumnum" => Pure::FloatExtreme { is_max: false },
            "maxnum" | "maximumnum" => Pure::FloatExtreme { is_max: true },
            "powi" => Pure::IntegerPower,
            _ => Pure::Math(math_function(name)?),
        };
        Some(self.pure(operation, operands))
    }
}
