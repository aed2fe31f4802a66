//! The solvers in this process, together and each on the questions that it is for.

use super::*;
use crate::term::{Binary, Compare};

fn solve(
    builtin: &mut Builtin,
    conditions: &[Term],
    hint: &Model,
    effort: Effort,
) -> Answer<Assignment> {
    let question = Question { conditions, hint, facts: &Facts::default() };
    builtin.solve(&question, effort, &mut Evaluator::default())
}

#[test]
fn a_series_of_small_questions_is_decided_exactly() {
    for seed in 0..600 {
        let mut generator = Generator::new(seed, &[1, 2, 4]);
        let mut builtin = Builtin::new(seed);
        for round in 0..12 {
            let conditions = question(&mut generator);
            if !conditions.is_empty() {
                let effort = [Effort::Quick, Effort::Thorough][round % 2];
                let answer = solve(&mut builtin, &conditions, &generator.model, effort);
                assert_exact(answer, &conditions, &generator, seed);
            }
        }
    }
}

/// Comparisons between variables, and between minimums, maximums and other choices of them.
#[test]
fn questions_of_order_are_decided_exactly() {
    let mut by_transitivity = 0;
    for seed in 0..500 {
        let mut generator = Generator::new(seed, &[3, 3, 3]);
        let (mut keys, mut builtin) = (generator.variables.clone(), Builtin::new(seed));
        let mut random = generator.random.fork();
        let usual = [Compare::Ult, Compare::Slt][seed as usize % 2];
        keys.extend((seed % 3 == 0).then(|| Term::constant(3, random.u128(..8))));
        let mut path = Vec::new();
        for _ in 0..14 {
            let [a, b, c] = [(); 3].map(|()| keys[random.usize(..keys.len())]);
            let op =
                [usual, usual, usual, usual, usual, Compare::Eq, Compare::Ult][random.usize(..7)];
            let test = if random.bool() { a.compare(op, b) } else { a.compare(op, b).not() };
            match random.u8(..6) {
                0 => keys.push(test.ite(a, c)),
                1 | 2 => keys.push(test.ite(a, b)),
                _ if test.is_constant() => {}
                _ => {
                    path.push(test);
                    by_transitivity += u32::from(order::refutes(&path, &[test]));
                    let gates = Blaster::default().solve(&path, &generator.model, u64::MAX);
                    assert_exact(gates, &path, &generator, seed);
                    let answer = solve(&mut builtin, &path, &generator.model, Effort::Quick);
                    let is_dead_end = matches!(answer, Answer::Unsatisfiable);
                    assert_exact(answer, &path, &generator, seed);
                    path.truncate(path.len() - usize::from(is_dead_end));
                }
            }
        }
    }
    assert!(by_transitivity > 100, "{by_transitivity}");
}

#[test]
fn no_question_with_a_model_is_refuted_at_full_width() {
    for seed in 0..600 {
        let mut generator =
            Generator::new(seed, [&[1, 8, 32, 64][..], &[1, 64, 128]][seed as usize % 2]);
        (0..25).for_each(|_| _ = generator.grow());
        let (truths, mut builtin) = (generator.truths(), Builtin::new(seed));
        for end in (1..=truths.len()).rev().take(2) {
            let answer = solve(&mut builtin, &truths[..end], &Model::default(), Effort::Quick);
            assert!(!matches!(answer, Answer::Unsatisfiable), "seed {seed}");
        }
    }
}

/// Sums of multiples of quotients and remainders, some of which give the dividend back.
#[test]
fn sums_are_called_equal_only_if_they_are() {
    let mut equal = 0;
    for seed in 0..3000 {
        crate::term::reset();
        let (mut random, variable) = (fastrand::Rng::with_seed(seed), Term::variable(10, false));
        let whole = variable.zext(10 + random.u32(..4));
        let limit = variable.ule(variable.like(random.u128(1..1024)));
        let mut rebuilt = |part: Term| {
            let unit = part.like(random.u128(3..12));
            let [quotient, rest] = [Binary::UDiv, Binary::URem].map(|op| part.binary(op, unit));
            match random.u8(..6) {
                0 => quotient.mul(unit),
                1 => quotient.extract(0, 6).zext(part.width()).mul(unit).add(rest),
                2 => part.mul(unit).add(part.like(random.u128(..12))).binary(Binary::UDiv, unit),
                _ => quotient.mul(unit).add(rest),
            }
        };
        let once = rebuilt(whole);
        let differs = rebuilt(once).equals(whole).not();
        if integers::refutes(&[limit, differs], &[differs]) {
            equal += 1;
            assert!(!has_model(&[limit, differs], &[variable]), "seed {seed}");
        }
    }
    assert!(equal > 300, "{equal}");
}
