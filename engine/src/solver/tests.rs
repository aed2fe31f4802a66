//! Each way of deciding conditions, against evaluation. The one answer that is never checked at run
//! time is "unsatisfiable", so these look hardest at that.

use std::path::PathBuf;

use super::blast::Blaster;
use super::*;
use crate::term::testing::Generator;
use crate::term::{Division, FloatOp, Rounding, from_f64, mask};

mod builtin;

const MINUTE: Duration = Duration::from_secs(60);

/// The command knows how to find or fetch them. `cargo test --workspace` builds it.
fn solvers() -> Solvers {
    let command = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("cargo-refute");
    let output = std::process::Command::new(command).arg("setup").output();
    let text = String::from_utf8(output.expect("run `cargo build` first").stdout).unwrap();
    let path = |name| {
        text.lines()
            .find(|line| line.starts_with(name))
            .map(|line| PathBuf::from(line.split_once(": ").unwrap().1))
    };
    let python =
        |folder: &PathBuf| std::fs::read_to_string(folder.join("python.txt")).unwrap().into();
    Solvers {
        z3: Some(path("Z3").expect("setup names Z3")),
        bitwuzla: path("Bitwuzla")
            .map(|folder| crate::Bitwuzla { python: python(&folder), folder }),
    }
}

/// With Bitwuzla, where it is to be had, and without.
fn races() -> [Race; 2] {
    [solvers(), Solvers { bitwuzla: None, ..solvers() }].map(Race::new)
}

fn ask(
    race: &mut Race,
    encoding: Encoding,
    conditions: &[Term],
) -> Result<Answer<Assignment>, Gap> {
    let limits = Limits { deadline: Instant::now() + MINUTE, memory: u64::MAX };
    race.run(conditions, &[encoding], limits.deadline, &limits, Some)
}

/// A few conditions with random signs, so that about half of the sets have no model.
fn question(generator: &mut Generator) -> Vec<Term> {
    (0..12).for_each(|_| _ = generator.grow());
    let mut conditions = generator.truths();
    generator.random.shuffle(&mut conditions);
    conditions.truncate(5);
    conditions
        .into_iter()
        .map(|each| if generator.random.u8(..3) == 0 { each.not() } else { each })
        .collect()
}

fn has_model(conditions: &[Term], variables: &[Term]) -> bool {
    let mut evaluator = Evaluator::default();
    (0..1u128 << variables.iter().map(|each| each.width()).sum::<u32>()).any(|mut code| {
        let values = variables.iter().map(|&variable| {
            let value = code & mask(variable.width());
            code >>= variable.width();
            (variable, value)
        });
        evaluator.all_hold(&Model::default().with(values), conditions)
    })
}

fn assert_exact(answer: Answer<Assignment>, conditions: &[Term], generator: &Generator, seed: u64) {
    match answer {
        Answer::Satisfiable(values) => {
            let verified =
                verified(&mut Evaluator::default(), conditions, &generator.model, values);
            assert!(verified.is_some(), "seed {seed}: a false model of {conditions:?}");
        }
        Answer::Unsatisfiable => {
            assert!(!has_model(conditions, &generator.variables), "seed {seed}: {conditions:?}")
        }
        Answer::Open => panic!("seed {seed}: no answer"),
    }
}

#[test]
fn gates_decide_a_series_of_small_questions_exactly() {
    for seed in 0..400 {
        let (mut generator, mut blaster) = (Generator::new(seed, &[1, 2, 4]), Blaster::default());
        for _ in 0..12 {
            let conditions = question(&mut generator);
            assert_exact(
                blaster.solve(&conditions, &generator.model, u64::MAX),
                &conditions,
                &generator,
                seed,
            );
        }
    }
}

#[test]
fn gates_survive_a_long_search() {
    let (a, b) = (Term::variable(7, false), Term::variable(7, false));
    let mut blaster = Blaster::default();
    let differs = a.mul(b.add(a)).equals(a.mul(b).add(a.mul(a))).not();
    assert!(matches!(
        blaster.solve(&[differs], &Model::default(), u64::MAX),
        Answer::Unsatisfiable
    ));
    let factors = [a.zext(14).mul(b.zext(14)).equals(Term::constant(14, 113 * 127)), a.ult(b)];
    let Answer::Satisfiable(values) = blaster.solve(&factors, &Model::default(), u64::MAX) else {
        panic!()
    };
    assert_eq!(values, [(a, 113), (b, 127)]);
}

#[test]
fn both_encodings_decide_small_questions_exactly() {
    let mut races = races();
    for seed in 0..200 {
        let race = &mut races[seed as usize % 2];
        let mut generator = Generator::new(seed, &[1, 2, 4]);
        for _ in 0..3 {
            let conditions = question(&mut generator);
            for encoding in [Encoding::BitVectors, Encoding::Integers] {
                assert_exact(
                    ask(race, encoding, &conditions).unwrap(),
                    &conditions,
                    &generator,
                    seed,
                );
            }
        }
    }
}

/// With the unknowns fixed behind the simplifier's back, every term must be allowed its true value.
#[test]
fn no_encoding_excludes_a_true_value_at_full_width() {
    let mut races = races();
    for seed in 0..400 {
        let race = &mut races[seed as usize / 4 % 2];
        let mut generator =
            Generator::new(seed, [&[1, 8, 32, 64][..], &[1, 64, 128]][seed as usize % 2]);
        (0..25).for_each(|_| _ = generator.grow());
        let mut conditions = generator.truths();
        for made in generator.made.iter().filter(|made| made.term.width() > 1) {
            let is_unknown = Term::unknowns(&[made.term]) == [made.term];
            // Half of the time, in a form from which no interval follows.
            let disguise = if seed % 4 < 2 && is_unknown {
                made.term.mul(made.term.like(3))
            } else {
                made.term
            };
            let value = Evaluator::default().value(&generator.model, disguise);
            conditions.push(disguise.equals(disguise.like(value)));
        }
        let gates = Blaster::default().solve(&conditions, &generator.model, 1_000_000);
        assert!(!matches!(gates, Answer::Unsatisfiable), "seed {seed}: gates");
        for encoding in [Encoding::BitVectors, Encoding::Integers] {
            let limits =
                Limits { deadline: Instant::now() + Duration::from_millis(500), memory: u64::MAX };
            let answer = race.run(&conditions, &[encoding], limits.deadline, &limits, Some);
            assert!(
                matches!(answer, Ok(Answer::Satisfiable(_) | Answer::Open) | Err(Gap::Time)),
                "seed {seed}: {encoding:?} {answer:?}"
            );
        }
    }
}

#[test]
fn the_solvers_and_the_processor_agree_on_floats() {
    use FloatOp::*;
    let numbers = [
        0.0,
        -0.0,
        0.5,
        -1.5,
        2.5,
        0.1,
        255.5,
        -129.0,
        3e9,
        1e-45,
        3.4e38,
        f64::INFINITY,
        f64::NAN,
    ];
    let roundings = [
        Rounding::Down,
        Rounding::Up,
        Rounding::TowardZero,
        Rounding::NearestAway,
        Rounding::NearestEven,
    ];
    let same_width = [Add, Sub, Mul, Div, Sqrt, MulAdd, FromSigned, FromUnsigned]
        .into_iter()
        .chain(roundings.map(Round));
    let (mut races, mut random) = (races(), fastrand::Rng::with_seed(0));
    for (op, to) in same_width.map(|op| (op, 32)).chain([
        (Convert, 64),
        (ToSigned, 8),
        (ToUnsigned, 8),
        (ToSigned, 32),
        (ToUnsigned, 128),
    ]) {
        for first in numbers {
            let variables = [(); 3].map(|()| Term::variable(32, false));
            let values =
                [first, *random.choice(&numbers).unwrap(), *random.choice(&numbers).unwrap()]
                    .map(|x| from_f64(32, x));
            let (result, expected) = (
                Term::float(op, to, &variables[..op.arity()]).numeric(),
                Term::constant(to, op.apply(32, to, values)),
            );
            let agrees = if op.gives_float() && expected.is_nan() == Term::TRUE {
                result.is_nan()
            } else {
                result.equals(expected)
            };
            let fixed = variables
                .into_iter()
                .zip(values)
                .map(|(variable, value)| variable.equals(variable.like(value)));
            let conditions: Vec<Term> = fixed.chain([agrees.not()]).collect();
            for race in &mut races {
                let answer = ask(race, Encoding::BitVectors, &conditions);
                assert!(
                    matches!(answer, Ok(Answer::Unsatisfiable)),
                    "{op:?} {values:x?} {answer:?}"
                );
            }
        }
    }
}

#[test]
fn the_integer_encoding_allows_a_float_its_true_value() {
    let (a, mut race) = (Term::variable(32, false), Race::new(solvers()));
    for value in [0, 1, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF] {
        let float = Term::float(FloatOp::FromSigned, 32, &[a]);
        let expected = Term::float(FloatOp::FromSigned, 32, &[a.like(value)]);
        let conditions = [a.equals(a.like(value)), float.equals(expected)];
        let answer = ask(&mut race, Encoding::Integers, &conditions);
        assert!(matches!(answer, Ok(Answer::Satisfiable(_))), "{value}: {answer:?}");
    }
}

#[test]
fn shrinking_finds_the_values_nearest_zero() {
    let (a, b) = (Term::variable(32, true), Term::variable(64, false));
    let conditions = [a.slt(a.like(-1000i128 as u128)), b.like(70_000).ult(b)];
    let large = Model::default().with([(a, 1 << 31), (b, u64::MAX.into())]);
    let small = Solver::new(
        Solvers::default(),
        0,
        Strategy::default(),
        Limits { deadline: Instant::now() + MINUTE, memory: u64::MAX },
    )
    .shrink(&conditions, large, &[a, b]);
    assert_eq!((small.get(a) as i32, small.get(b)), (-1001, 70_001));
}

/// Each term is built twice: on unknowns, and on their values, which folds it with no rewriting.
#[test]
fn integer_terms_have_their_values_in_models_and_in_both_encodings() {
    use Division::*;
    use IntegerOp::*;
    let divisions = [Truncating, Euclidean].map(|kind| [Quotient(kind), Remainder(kind)]);
    let operations = [&[Add, Sub, Mul, Mul][..], divisions.as_flattened()].concat();
    let mut race = Race::new(solvers());
    for seed in 0..3000 {
        let mut generator = Generator::new(seed, &[3, 8, 128]);
        let (variables, model) = (generator.variables.clone(), generator.model.clone());
        let value = |variable: Term| variable.like(model.get(variable));
        let (&drawn, machine) = variables.split_last().unwrap();
        let mut made = vec![[Term::unknown_integer(drawn), value(drawn).widen(true)]];
        let mut truths = vec![made[0][0].integer_binary(Equal, made[0][1])];
        for &bits in machine {
            let is_signed = generator.random.bool();
            made.push([bits, value(bits)].map(|bits| bits.widen(is_signed)));
            made.push([bits.like(generator.number(bits.width())).widen(is_signed); 2]);
            truths.push(bits.equals(value(bits)));
        }
        let (random, mut observations) = (&mut generator.random, Vec::new());
        for _ in 0..6 {
            let [a, b] = [(); 2].map(|()| made[random.usize(..made.len())]);
            let both = |op: IntegerOp| [0, 1].map(|side| a[side].integer_binary(op, b[side]));
            let (test, is_signed) = (both(if random.bool() { Less } else { Equal }), random.bool());
            let result = match operations.get(random.usize(..=operations.len())) {
                Some(&op) => both(op),
                None => [0, 1].map(|side| test[side].ite(a[side], b[side])),
            };
            let narrow = result.map(|integer| integer.narrow(8, is_signed));
            observations.extend([test, narrow].map(|[term, expected]| term.equals(expected)));
            observations.push(result[0].integer_binary(Equal, result[1]));
            made.push(result);
        }
        assert!(Evaluator::default().all_hold(&model, &observations), "seed {seed}");
        let all = Term::all(observations);
        for encoding in
            [Encoding::BitVectors, Encoding::Integers].into_iter().filter(|_| seed < 150)
        {
            let mut is_possible = |condition: Term| {
                let answer = ask(&mut race, encoding, &[&truths[..], &[condition]].concat());
                matches!(answer.unwrap(), Answer::Satisfiable(_))
            };
            assert!(is_possible(all) && !is_possible(all.not()), "seed {seed}: {encoding:?}");
        }
    }
}

#[test]
fn z3_takes_over_from_a_broken_bitwuzla() {
    let broken = crate::Bitwuzla { python: "false".into(), folder: PathBuf::new() };
    let mut race = Race::new(Solvers { bitwuzla: Some(broken), ..solvers() });
    let (a, b) = (Term::variable(32, false), Term::variable(32, false));
    let answer = ask(&mut race, Encoding::BitVectors, &[a.ult(b), b.ult(a)]);
    assert!(matches!(answer, Ok(Answer::Unsatisfiable)), "{answer:?}");
}
