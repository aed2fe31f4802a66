mod ranges;

use super::testing::Generator;
use super::*;
use crate::facts::Facts;

const WIDTH_SETS: [&[Width]; 5] =
    [&[1, 3, 4], &[1, 8], &[1, 8, 32, 64], &[1, 64], &[1, 16, 64, 128]];

fn generators(count: u64) -> impl Iterator<Item = (u64, Generator)> {
    (0..count)
        .map(|seed| (seed, Generator::new(seed, WIDTH_SETS[seed as usize % WIDTH_SETS.len()])))
}

#[test]
fn rewriting_keeps_values_and_ranges_contain_them() {
    for (seed, mut generator) in generators(30_000) {
        let (model, mut evaluator) = (generator.model.clone(), Evaluator::default());
        for _ in 0..60 {
            let made = generator.grow();
            assert_eq!(
                evaluator.value(&model, made.term),
                made.value,
                "seed {seed}: {:?}",
                made.term
            );
            assert!(made.term.range().contains(made.value), "seed {seed}: {:?}", made.term);
        }
    }
}

#[test]
fn facts_never_exclude_an_input_that_meets_them() {
    for (seed, mut generator) in generators(8_000) {
        (0..50).for_each(|_| _ = generator.grow());
        let mut truths = generator.truths();
        generator.random.shuffle(&mut truths);
        let (mut facts, mut others) = (Facts::default(), Facts::default());
        for &truth in &truths {
            // Paths that have parted and rejoined share some of their history.
            match generator.random.u8(..8) {
                0 => others = facts.clone(),
                1 => facts = facts.join(&others),
                2 => facts = others.join(&facts),
                _ => {}
            }
            assert!(facts.assume(truth).is_ok(), "seed {seed}: {truth:?}");
            let _ = others.assume(if generator.random.bool() { truth } else { truth.not() });
        }
        let mut evaluator = Evaluator::default();
        for facts in [&facts, &facts.join(&facts), &facts.join(&others), &others.join(&facts)] {
            for made in &generator.made {
                assert!(
                    facts.range(made.term).contains(made.value),
                    "seed {seed}: {:?}",
                    made.term
                );
                for simpler in [facts.refine(made.term), facts.prune(made.term)] {
                    assert_eq!(
                        evaluator.value(&generator.model, simpler),
                        made.value,
                        "seed {seed}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_assumed_condition_is_decided_from_then_on() {
    for (seed, mut generator) in generators(2_000) {
        (0..40).for_each(|_| _ = generator.grow());
        let mut facts = Facts::default();
        for truth in generator.truths() {
            facts.assume(truth).unwrap();
            assert_eq!(facts.decide(truth), Some(true), "seed {seed}: {truth:?}");
        }
    }
}

/// Both rewriting and facts give up at some depth.
#[test]
fn long_chains_of_choices_keep_their_values() {
    for (seed, mut generator) in generators(300) {
        let last = generator.made.iter().rfind(|made| made.term.index().is_some()).unwrap();
        let (mut term, mut value, width) = (last.term, last.value, last.term.width());
        let mut tests = Vec::new();
        for _ in 0..40 {
            let (test, holds) = (Term::variable(1, false), generator.random.u8(..40) == 0);
            let constant = generator.number(width);
            (term, value) =
                (test.ite(term.like(constant), term), if holds { constant } else { value });
            tests.push((test, holds.into()));
        }
        let (model, probe) = (generator.model.with(tests.clone()), generator.number(width));
        let mut facts = Facts::default();
        for (test, holds) in tests {
            facts.assume(test.equals(test.like(holds))).unwrap();
        }
        for (test, holds) in [
            (term.equals(term.like(value)), true),
            (term.equals(term.like(probe)), value == probe),
            (term.ult(term.like(probe)), value < probe),
        ] {
            assert_eq!(Evaluator::default().holds(&model, test), holds, "seed {seed}");
            facts.assume(if holds { test } else { test.not() }).unwrap();
            assert!(facts.range(term).contains(value), "seed {seed}");
        }
    }
}

#[test]
fn a_sum_of_addresses_is_one_address_and_an_offset_if_the_others_cancel() {
    for seed in 0..2_000 {
        let mut generator = Generator::new(seed, &[WORD]);
        let (mut sum, mut counts) = (Term::word(0), [0; 4]);
        for _ in 0..generator.random.u8(..7) {
            let at = generator.random.usize(..4);
            let (addend, adds) = (generator.made[at].term, generator.random.bool());
            sum = if adds { sum.add(addend) } else { sum.sub(addend) };
            counts[at] += if adds { 1 } else { -1 };
        }
        let parts = sum.as_sum_with_address();
        assert_eq!(parts.is_some(), matches!(counts[2..], [0, 1] | [1, 0]), "seed {seed}: {sum:?}");
        if let Some((object, offset)) = parts {
            let value = |term: Term| Evaluator::default().value(&generator.model, term);
            assert_eq!(value(Term::pointer(object, offset)), value(sum), "seed {seed}: {sum:?}");
        }
    }
}

#[test]
fn operations_on_constants_are_rusts_own() {
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        let (x, y) = (a as i8, b as i8);
        let binary = |op: Binary| Some(op.apply(8, a.into(), b.into()) as u8);
        let signed = |result: Option<i8>| result.map(|value| value as u8);
        for (op, expected) in [
            (Binary::Sub, Some(a.wrapping_sub(b))),
            (Binary::Mul, Some(a.wrapping_mul(b))),
            (Binary::UDiv, a.checked_div(b)),
            (Binary::URem, a.checked_rem(b)),
            (Binary::SDiv, signed(x.checked_div(y))),
            (Binary::SRem, signed(x.checked_rem(y))),
            (Binary::Shl, a.checked_shl(b.into())),
            (Binary::LShr, a.checked_shr(b.into())),
            (Binary::AShr, signed(x.checked_shr(b.into()))),
        ] {
            assert!(expected.is_none() || binary(op) == expected, "{op:?} {a} {b}");
        }
        for (op, expected) in [
            (Overflow::UAdd, a.overflowing_add(b).1),
            (Overflow::USub, a.overflowing_sub(b).1),
            (Overflow::UMul, a.overflowing_mul(b).1),
            (Overflow::SAdd, x.overflowing_add(y).1),
            (Overflow::SSub, x.overflowing_sub(y).1),
            (Overflow::SMul, x.overflowing_mul(y).1),
        ] {
            assert_eq!(op.apply(8, a.into(), b.into()), expected, "{op:?} {a} {b}");
        }
    }
}

#[test]
fn bit_counts_and_rotations_are_rusts_own() {
    let mut generator = Generator::new(0, &[32]);
    let [a, b] = [generator.variables[0], generator.variables[1]];
    let mut evaluator = Evaluator::default();
    for _ in 0..2_000 {
        let [x, y] = [(); 2].map(|()| generator.number(32) as u32);
        let model = Model::default().with([(a, x.into()), (b, y.into())]);
        for (term, expected) in [
            (a.count_ones(), x.count_ones()),
            (a.leading_zeros(), x.leading_zeros()),
            (a.trailing_zeros(), x.trailing_zeros()),
            (a.like(x.into()).count_ones(), x.count_ones()),
            (a.like(x.into()).leading_zeros(), x.leading_zeros()),
            (a.like(x.into()).trailing_zeros(), x.trailing_zeros()),
            (a.reverse(8), x.swap_bytes()),
            (a.reverse(1), x.reverse_bits()),
            (a.funnel_left(a, b), x.rotate_left(y)),
            (a.funnel_right(a, b), x.rotate_right(y)),
            (a.funnel_left(a, b).funnel_right(a.funnel_left(a, b), b), x),
            (a.funnel_left(b, b), (((u64::from(x) << 32 | u64::from(y)) << (y % 32)) >> 32) as u32),
            (a.funnel_right(b, b), ((u64::from(x) << 32 | u64::from(y)) >> (y % 32)) as u32),
        ] {
            assert_eq!(evaluator.value(&model, term), expected.into(), "{x} {y} {term:?}");
        }
    }
}

#[test]
fn float_comparisons_are_rusts_own() {
    let values =
        [0.0, 1.0, 1.5, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN].map(|x| [x, -x]);
    let (a, b) = (Term::variable(32, false), Term::variable(32, false));
    for (&x, &y) in
        values.as_flattened().iter().flat_map(|x| values.as_flattened().iter().map(move |y| (x, y)))
    {
        let model = Model::default().with([(a, x.to_bits().into()), (b, y.to_bits().into())]);
        let holds = |term| Evaluator::default().holds(&model, term);
        assert_eq!(
            [a.float_lt(b), a.float_eq(b), a.is_nan()].map(holds),
            [x < y, x == y, x.is_nan()],
            "{x} {y}"
        );
    }
}

/// Chains of operations and choices, whose unknown NaNs are all given random bits.
#[test]
fn float_terms_have_rusts_own_values_whichever_nan_they_get() {
    let edges = [0.0, -0.0, 1.5, -7.0, 1e-45, f32::MAX, f32::INFINITY, f32::NAN];
    for seed in 0..3_000 {
        reset();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut made = [(); 3]
            .map(|()| (Term::variable(32, false), edges[random.usize(..edges.len())]))
            .to_vec();
        let inputs: Vec<_> =
            made.iter().map(|&(term, value)| (term, value.to_bits().into())).collect();
        made.push((Term::constant(32, f32::INFINITY.to_bits().into()), f32::INFINITY));
        for _ in 0..12 {
            let [(a, x), (b, y)] = [(); 2].map(|()| made[random.usize(..made.len())]);
            made.push(match random.u8(..7) {
                0 => (Term::float(FloatOp::Sub, 32, &[a, b]), x - y),
                1 => (Term::float(FloatOp::Mul, 32, &[a, b]), x * y),
                2 => (Term::float(FloatOp::Rem, 32, &[a, b]), x % y),
                3 => (a.float_neg(), -x),
                4 => (a.float_abs(), x.abs()),
                5 => (a.float_lt(b).ite(a, b), if x < y { x } else { y }),
                _ => (a.float_eq(b).ite(b, a), if x == y { y } else { x }),
            });
        }
        let unknowns = Term::unknowns(&Vec::from_iter(made.iter().map(|made| made.0)));
        let nans = unknowns.into_iter().map(|unknown| (unknown, random.u32(..).into()));
        let (model, mut evaluator) =
            (Model::default().with(nans).with(inputs), Evaluator::default());
        for (term, expected) in made {
            for term in [term, term.numeric()] {
                let value = f32::from_bits(evaluator.value(&model, term) as u32);
                assert!(
                    value.to_bits() == expected.to_bits() || value.is_nan() && expected.is_nan(),
                    "seed {seed}: {term:?}"
                );
            }
        }
    }
}

/// Chains of operations on numbers that a path has confined, so that most ranges are narrow.
#[test]
fn float_ranges_contain_the_results() {
    use FloatOp::*;
    let edges = [0.0, -0.0, 0.5, -1.5, 3.0, -7.0, 1e-45, -1e-45, 3e9, f32::MAX, f32::MIN];
    let mut narrow = 0;
    for seed in 0..20_000 {
        reset();
        let (mut random, mut facts) = (fastrand::Rng::with_seed(seed), Facts::default());
        let (mut made, mut model) = (Vec::new(), Model::default());
        for _ in 0..2 {
            let mut numbers = [(); 3].map(|()| edges[random.usize(..edges.len())]);
            numbers.sort_by(f32::total_cmp);
            let variable = Term::variable(32, false);
            let [low, value, high] = numbers.map(|x| Range::constant(32, x.to_bits().into()));
            let zeros = [0, 1 << 31].map(|zero| Range::constant(32, zero));
            let mut range = low.join(&high).join(&value);
            if random.bool() {
                range = range.join(&zeros[0]).join(&zeros[1]);
            }
            facts.record(variable, range);
            model = model.with([(variable, value.umin)]);
            made.push(variable);
        }
        let integer = Term::variable(8, false);
        model = model.with([(integer, random.u128(..256))]);
        for _ in 0..8 {
            let [a, b] = [(); 2].map(|()| made[random.usize(..made.len())]);
            let through = |to: FloatOp, width, back| {
                Term::float(back, 32, &[Term::float(to, width, &[a]).numeric()])
            };
            let term = match random.usize(..13) {
                at @ 0..4 => Term::float([Add, Sub, Mul, Div][at], 32, &[a, b]),
                at @ 4..6 => Term::float([Sqrt, Round(Rounding::Down)][at - 4], 32, &[a]),
                at @ 6..8 => Term::float([FromSigned, FromUnsigned][at - 6], 32, &[integer]),
                8 => through(Convert, 64, Convert),
                9 => through(ToSigned, 16, FromSigned),
                10 => through(ToUnsigned, 8, FromUnsigned),
                11 => a.float_neg(),
                _ => a.float_abs(),
            }
            .numeric();
            let (range, value) = (facts.range(term), Evaluator::default().value(&model, term));
            assert!(range.contains(value) && term.range().contains(value), "seed {seed}: {term:?}");
            narrow += u32::from(range != Range::full(32));
            made.push(term);
        }
    }
    assert!(narrow > 50_000, "{narrow}");
}

#[test]
fn two_comparisons_of_one_pair_keep_their_values_together() {
    let [a, b] = [(); 2].map(|()| Term::variable(3, false));
    let mut tests = Vec::new();
    for op in [Compare::Eq, Compare::Ult, Compare::Slt] {
        tests.extend(
            [a.compare(op, b), b.compare(op, a)].into_iter().flat_map(|test| [test, test.not()]),
        );
    }
    assert_eq!(a.ult(b).not().and(a.equals(b).not()), b.ult(a));
    for code in 0..64 {
        let model = Model::default().with([(a, code / 8), (b, code % 8)]);
        let holds = |term: Term| Evaluator::default().holds(&model, term);
        for (&x, &y) in tests.iter().flat_map(|x| tests.iter().map(move |y| (x, y))) {
            assert_eq!(holds(x.and(y)), holds(x) && holds(y), "{x:?} {y:?}");
        }
    }
}
