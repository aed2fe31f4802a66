//! Random terms for tests, each with the value that it must have.
//!
//! The expected value is worked out on plain integers beside the builders, so no rewrite rule has a
//! part in it.

use super::*;

pub struct Sample {
    pub term: Term,
    pub value: u128,
}

pub struct Generator {
    pub random: fastrand::Rng,
    pub model: Model,
    pub variables: Vec<Term>,
    pub made: Vec<Sample>,
    widths: Vec<Width>,
    has_pointers: bool,
}

pub const BINARIES: [Binary; 13] = {
    use Binary::*;
    [Add, Sub, Mul, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr]
};

pub const COMPARISONS: [Compare; 3] = [Compare::Eq, Compare::Ult, Compare::Slt];

pub const OVERFLOWS: [Overflow; 6] = {
    use Overflow::*;
    [UAdd, SAdd, USub, SSub, UMul, SMul]
};

impl Generator {
    pub fn new(seed: u64, widths: &[Width]) -> Self {
        reset();
        let mut this = Self {
            random: fastrand::Rng::with_seed(seed),
            model: Model::default(),
            variables: Vec::new(),
            made: Vec::new(),
            widths: widths.to_vec(),
            has_pointers: widths.contains(&WORD),
        };
        for &width in widths.iter().chain(&widths[widths.len() - 1..]) {
            let (term, value) = (Term::variable(width, this.random.bool()), this.number(width));
            this.variables.push(term);
            this.unknown(term, value);
        }
        for align in [1, 16].into_iter().filter(|_| widths.contains(&WORD)) {
            let term = Term::address(ObjectId::new(Region::Heap, align));
            let value = (this.number(WORD) & !term.range().zeros).max(term.range().umin);
            this.unknown(term, value);
        }
        this
    }

    fn unknown(&mut self, term: Term, value: u128) {
        self.model = self.model.with([(term, value)]);
        self.made.push(Sample { term, value });
    }

    /// Mostly values at which operations change their behaviour.
    pub fn number(&mut self, width: Width) -> u128 {
        let random = &mut self.random;
        let near = random.i128(-2..=2) as u128;
        mask(width)
            & match random.u8(..6) {
                0 | 1 => near,
                2 => (1u128 << random.u32(..width)).wrapping_add(near),
                3 => mask(random.u32(..=width)) << random.u32(..width),
                4 => random.u128(..20),
                _ => random.u128(..),
            }
    }

    fn operand(&mut self, width: Width) -> (Term, u128) {
        let fitting: Vec<&Sample> =
            self.made.iter().filter(|made| made.term.width() == width).collect();
        if fitting.is_empty() || self.random.u8(..4) == 0 {
            let value = self.number(width);
            return (Term::constant(width, value), value);
        }
        // Recent terms are favoured, so that terms grow deep and share their parts.
        let age = self.random.usize(..fitting.len()) >> self.random.u32(..4);
        let chosen = fitting[fitting.len() - 1 - age];
        (chosen.term, chosen.value)
    }

    fn width(&mut self) -> Width {
        self.widths[self.random.usize(..self.widths.len())]
    }

    pub fn grow(&mut self) -> &Sample {
        let (width, other) = (self.width(), self.width());
        let ((a, x), (b, y)) = (self.operand(width), self.operand(width));
        let (term, value) = match self.random.u8(..22) {
            0..=6 => {
                let op = BINARIES[self.random.usize(..BINARIES.len())];
                (a.binary(op, b), op.apply(width, x, y))
            }
            7 if self.has_pointers && width == WORD => (a.offset_by(b), x + y),
            7 | 8 => (a.add(b), x.wrapping_add(y)),
            9..=11 => {
                let op = COMPARISONS[self.random.usize(..3)];
                (a.compare(op, b), op.apply(width, x, y).into())
            }
            12 => {
                let op = OVERFLOWS[self.random.usize(..6)];
                (a.overflows(op, b), op.apply(width, x, y).into())
            }
            13..=15 => {
                let (test, holds) = self.operand(1);
                (test.ite(a, b), if holds == 1 { x } else { y })
            }
            16 => (a.not(), !x),
            17 | 18 if other < width => {
                let low = if self.random.bool() { 0 } else { self.random.u32(..=width - other) };
                (a.extract(low, other), x >> low)
            }
            17 => (a.zext(other), x),
            18 => (a.sext(other), signed(x, width) as u128),
            20 | 21 if other > width => self.widened((a, x), (b, y), other),
            20 | 21 => self.related((a, x), (b, y)),
            _ if width > 1 => {
                let (split, from) = (self.random.u32(1..width), self.random.bool());
                let low = if from { width - split } else { 0 };
                let high = a.extract(split, width - split);
                (high.concat(b.extract(low, split)), x >> split << split | y >> low & mask(split))
            }
            _ => (a.or(b), x | y),
        };
        self.made.push(Sample { term, value: value & mask(term.width()) });
        &self.made[self.made.len() - 1]
    }

    /// Shapes that chance seldom builds: both operands extended in the same way.
    fn widened(&mut self, (a, x): (Term, u128), (b, y): (Term, u128), to: Width) -> (Term, u128) {
        let (from, is_signed) = (a.width(), self.random.bool());
        let extend = |term: Term, value: u128| match is_signed {
            true => (term.sext(to), signed(value, from) as u128 & mask(to)),
            false => (term.zext(to), value),
        };
        let ((a, x), (b, y)) = (extend(a, x), extend(b, y));
        match self.random.u8(..3) {
            0 => {
                let op = COMPARISONS[self.random.usize(..3)];
                (a.compare(op, b), op.apply(to, x, y).into())
            }
            1 => {
                let factor = self.number(to - from);
                let op = if self.random.bool() { Binary::UDiv } else { Binary::URem };
                let product = Binary::Mul.apply(to, x, factor);
                (a.mul(a.like(factor)).binary(op, a.like(factor)), op.apply(to, product, factor))
            }
            _ => {
                let (kept, last) = (self.random.u32(from..to), self.random.u32(to..=MAX_WIDTH));
                let sum = signed(x.wrapping_add(y), kept) as u128;
                (a.add(b).extract(0, kept).sext(last).extract(0, to), sum)
            }
        }
    }

    /// More such shapes, in which a part comes twice or a whole is put together again.
    fn related(&mut self, (a, x): (Term, u128), (b, y): (Term, u128)) -> (Term, u128) {
        let (width, (test, holds)) = (a.width(), self.operand(1));
        match self.random.u8(..5) {
            0 if width > 1 => {
                let split = self.random.u32(1..width);
                let part = |low, len| test.ite(a.extract(low, len), b.extract(low, len));
                (part(split, width - split).concat(part(0, split)), if holds == 1 { x } else { y })
            }
            1 => {
                let op = COMPARISONS[self.random.usize(1..3)];
                let is_less = op.apply(width, x, y);
                match self.random.bool() {
                    true => (a.compare(op, b).ite(a, b), if is_less { x } else { y }),
                    false => (a.compare(op, b).ite(b, a), if is_less { y } else { x }),
                }
            }
            2 => {
                let value = if holds == 1 { x <= y } else { signed(x, width) < 0 };
                (test.ite(a.ule(b), a.is_negative()), value.into())
            }
            3 => (Term::any([a.nonzero(), test]), u128::from(x != 0) | holds),
            _ => {
                let op = OVERFLOWS[self.random.usize(..6)];
                let (exact, fits) = (op.operation().apply(width, x, y), !op.apply(width, x, y));
                (
                    a.overflows(op, b).ite(a, a.binary(op.operation(), b)),
                    if fits { exact } else { x },
                )
            }
        }
    }

    /// Conditions that hold in the model.
    pub fn truths(&self) -> Vec<Term> {
        let conditions =
            self.made.iter().filter(|made| made.term.width() == 1 && !made.term.is_constant());
        conditions.map(|made| if made.value == 1 { made.term } else { made.term.not() }).collect()
    }
}
