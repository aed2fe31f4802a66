//! Each transfer function on random ranges: against all their members at small widths, and against
//! the values that they were made from at large ones.

use crate::term::testing::{BINARIES, COMPARISONS, Generator, OVERFLOWS};
use crate::term::{Node, Range, Term, Width, mask, signed};

const EXHAUSTIVE_WIDTH: Width = 4;

struct Operand {
    term: Term,
    range: Range,
    members: Vec<u128>,
}

impl Operand {
    fn new(generator: &mut Generator, width: Width) -> Self {
        let count = generator.random.usize(1..5);
        let mut members: Vec<u128> = (0..count).map(|_| generator.number(width)).collect();
        let singles = members.iter().map(|&value| Range::constant(width, value));
        let hull = singles.reduce(|a, b| a.join(&b)).unwrap();
        let loose = match generator.random.u8(..5) {
            0 => Range::unsigned(width, hull.umin, hull.umax),
            1 => Range::signed(width, hull.smin, hull.smax),
            2 => Range::bits(width, hull.zeros, hull.ones),
            _ => hull,
        };
        if width <= EXHAUSTIVE_WIDTH {
            assert!(members.iter().all(|&value| loose.contains(value)), "{loose:?}");
            members = (0..=mask(width)).filter(|&value| loose.contains(value)).collect();
        }
        let range = loose.tightened().unwrap();
        assert!(members.iter().all(|&value| range.contains(value)), "{loose:?}");
        Self { term: Term::variable(width, false), range, members }
    }
}

fn for_each_pair(mut check: impl FnMut(&mut Generator, &Operand, &Operand)) {
    for seed in 0..8_000 {
        let width = [1, 2, 3, 4, 4, 8, 64, 127, 128][seed as usize % 9];
        let mut generator = Generator::new(seed, &[width]);
        let [a, b] = [(); 2].map(|()| Operand::new(&mut generator, width));
        check(&mut generator, &a, &b);
    }
}

fn members<'a>(a: &'a Operand, b: &'a Operand) -> impl Iterator<Item = (u128, u128)> + 'a {
    a.members.iter().flat_map(|&x| b.members.iter().map(move |&y| (x, y)))
}

/// Nodes as they are, with no rewriting.
fn nodes(generator: &mut Generator, a: Term, b: Term) -> Vec<(Node, Width)> {
    let width = a.width();
    let (low, limit) = (generator.random.u32(..width), a.like(generator.number(width)));
    let mut all = vec![(Node::Not(a), width)];
    all.push((Node::Extract(a, low), generator.random.u32(1..=width - low)));
    all.extend(BINARIES.map(|op| (Node::Binary(op, a, b), width)));
    all.extend(OVERFLOWS.map(|op| (Node::Overflows(op, a, b), 1)));
    for op in COMPARISONS {
        all.push((Node::Compare(op, a, b), 1));
        for test in [a.compare(op, b), a.compare(op, limit)] {
            all.extend([(Node::Ite(test, a, b), width), (Node::Ite(test, b, a), width)]);
        }
    }
    if width < 128 {
        let wider = generator.random.u32(width + 1..=128);
        all.extend([(Node::ZExt(a), wider), (Node::SExt(a), wider)]);
    }
    all.extend((width <= 64).then_some((Node::Concat(a, b), 2 * width)));
    all
}

fn range_of(term: Term, operands: [&Operand; 2]) -> Range {
    match operands.iter().find(|operand| operand.term == term) {
        Some(operand) => operand.range,
        None => Range::of(term.node(), term.width(), |part| range_of(part, operands)),
    }
}

fn value_of(term: Term, values: [(Term, u128); 2]) -> u128 {
    match values.iter().find(|(known, _)| *known == term) {
        Some(&(_, value)) => value,
        None => term.node().apply(term.width(), |part| value_of(part, values)),
    }
}

#[test]
fn the_range_of_a_result_contains_every_result() {
    for_each_pair(|generator, a, b| {
        for (node, width) in nodes(generator, a.term, b.term) {
            let range = Range::of(node, width, |term| range_of(term, [a, b]));
            for (x, y) in members(a, b) {
                let value = node.apply(width, |term| value_of(term, [(a.term, x), (b.term, y)]));
                assert!(range.contains(value), "{node:?} {x} {y} {:?} {:?}", a.range, b.range);
            }
        }
    });
}

#[test]
fn a_known_outcome_excludes_no_operands_that_give_it() {
    for_each_pair(|_, a, b| {
        let width = a.range.width;
        for op in COMPARISONS {
            let outcomes = [false, true].map(|holds| a.range.constrained(op, &b.range, holds));
            for (x, y) in members(a, b) {
                let sides = outcomes[usize::from(op.apply(width, x, y))];
                let keeps =
                    sides.is_some_and(|(left, right)| left.contains(x) && right.contains(y));
                assert!(keeps, "{op:?} {x} {y} {:?} {:?}", a.range, b.range);
            }
        }
        for op in OVERFLOWS {
            let exact = a.range.without_overflow(op, &b.range);
            for (x, y) in members(a, b).filter(|&(x, y)| !op.apply(width, x, y)) {
                let value = op.operation().apply(width, x, y);
                assert!(exact.contains(value), "{op:?} {x} {y} {:?} {:?}", a.range, b.range);
            }
        }
    });
}

#[test]
fn a_range_fits_a_narrower_type_only_if_its_members_do() {
    for_each_pair(|generator, a, _| {
        let (width, narrow) = (a.range.width, generator.random.u32(1..=a.range.width));
        let fits = |&value: &u128| signed(value, width) == signed(value, narrow);
        assert!(!a.range.fits_signed(narrow) || a.members.iter().all(fits), "{:?}", a.range);
    });
}
