//! Random histories of writes, fills, copies and merges, against a plain array of bytes.

use std::rc::Rc;

use super::*;
use crate::facts::Facts;
use crate::term::{Evaluator, Model, Region, WORD, reset};
use crate::value::Value;

const SIZE: u64 = 48;

/// None is an uninitialised byte.
type Bytes = Vec<Option<u8>>;

struct Run {
    random: fastrand::Rng,
    model: Model,
    facts: Facts,
}

impl Run {
    fn unknown(&mut self, width: u32, value: u128) -> Term {
        let variable = Term::variable(width, false);
        self.model = self.model.with([(variable, value)]);
        variable
    }

    /// A term with this value, in one of the shapes that offsets and lengths come in.
    fn disguised(&mut self, value: u64) -> Term {
        let stride = [1, 2, 3, 4, 8][self.random.usize(..5)];
        if self.random.u8(..3) == 0 {
            return Term::word(value);
        }
        let index = self.unknown(WORD, (value / stride).into());
        if self.random.u8(..4) > 0 {
            let most = Term::word(value / stride + self.random.u64(..40));
            self.facts.assume(index.ule(most)).unwrap();
        }
        index.mul(Term::word(stride)).add(Term::word(value % stride))
    }

    fn value(&mut self, len: u64) -> (Value, Bytes) {
        let (width, bits) = (len as u32 * 8, self.random.u128(..) >> (128 - len * 8));
        let bytes = bits.to_le_bytes()[..len as usize].iter().copied().map(Some).collect();
        match self.random.u8(..5) {
            0 => (Value::undefined(width), vec![None; len as usize]),
            1 | 2 => (Term::constant(width, bits).into(), bytes),
            _ => (self.unknown(width, bits).into(), bytes),
        }
    }

    fn change(&mut self, contents: &mut Contents, bytes: &mut Bytes) {
        let len = [1, 2, 3, 4, 8, 16][self.random.usize(..6)];
        let (start, from) = (self.random.u64(..=SIZE - len), self.random.u64(..=SIZE - len));
        let (at, span) = (self.disguised(start), start as usize..(start + len) as usize);
        match self.random.u8(..6) {
            0 => {
                let (byte, known) = self.value(1);
                contents.fill(at, byte, self.disguised(len));
                bytes[span].fill(known[0]);
            }
            1 | 2 => {
                let (source, count) = (self.disguised(from), self.disguised(len));
                contents.paste(contents.excerpt(source, at, count, &self.facts), &self.facts);
                bytes.copy_within(from as usize..(from + len) as usize, span.start);
            }
            3 => {
                let text = &b"sixteen bytes..."[..len as usize];
                contents.write_bytes(start, text);
                bytes.splice(span, text.iter().copied().map(Some));
            }
            _ => {
                let (value, known) = self.value(len);
                contents.write(at, value, &self.facts);
                bytes.splice(span, known);
            }
        }
    }

    fn fork_and_merge(&mut self, contents: &mut Contents, bytes: &mut Bytes) {
        let (id, is_first) = (ObjectId::new(Region::Heap, 1), self.random.bool());
        let [(mut first, a), (second, b)] = [(); 2].map(|()| {
            let (mut contents, mut bytes, mut memory) =
                (contents.clone(), bytes.clone(), Memory::default());
            (0..self.random.u8(..3)).for_each(|_| self.change(&mut contents, &mut bytes));
            memory.insert_lasting(id, Rc::new(Object::new(Term::word(SIZE), contents)));
            (memory, bytes)
        });
        let condition = self.unknown(1, is_first.into());
        first.merge(&second, condition, &mut |yes, no| Value::choice(condition, yes, no));
        (*contents, *bytes) =
            (first.get(id).unwrap().contents.clone(), if is_first { a } else { b });
    }
}

#[test]
fn reads_see_what_an_array_would_hold() {
    for seed in 0..3_000 {
        reset();
        let mut run = Run {
            random: fastrand::Rng::with_seed(seed),
            model: Model::default(),
            facts: Facts::default(),
        };
        let (mut contents, mut bytes) = match seed % 4 {
            0 => (Contents::zeroed(), vec![Some(0); SIZE as usize]),
            _ => (Contents::uninitialised(), vec![None; SIZE as usize]),
        };
        for _ in 0..4 {
            match run.random.u8(..3) {
                0 => run.fork_and_merge(&mut contents, &mut bytes),
                _ => run.change(&mut contents, &mut bytes),
            }
            let len = [1, 2, 3, 8][run.random.usize(..4)];
            let start = run.random.u64(..=SIZE - len);
            let read = contents.read(run.disguised(start), len, &run.facts);
            let [bits, undefined] = [read.bits, read.undefined]
                .map(|term| Evaluator::default().value(&run.model, term).to_le_bytes());
            let seen: Bytes =
                (0..len as usize).map(|at| (undefined[at] == 0).then_some(bits[at])).collect();
            assert_eq!(seen, bytes[start as usize..][..len as usize], "seed {seed}");
        }
    }
}
