//! A range that misses a value gives a wrong proof, so random guards are held against plain evaluation.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{Bound, Piece, range};
use crate::{Binder, Definition, Expr, Name, Operator, Quantifier, Theory, Type};

/// Every quantifier is evaluated over these. A range must hold for any such choice.
const WINDOW: RangeInclusive<i64> = -5..=5;
const NAMES: [&str; 3] = ["i", "j", "n"];

type Values = Vec<(Name, i64)>;

fn with(values: &Values, name: &Name, value: i64) -> Values {
    [&values[..], &[(name.clone(), value)]].concat()
}

fn evaluate(expression: &Expr, values: &Values, theory: &Theory) -> i64 {
    use Operator::*;
    let of = |part: &Expr| evaluate(part, values, theory);
    match expression {
        Expr::Int(value) => value.try_into().unwrap(),
        Expr::Variable(name) => values.iter().rfind(|(own, _)| own == name).unwrap().1,
        Expr::Not(inner) => 1 - of(inner),
        Expr::If(test, yes, no) => of(if of(test) == 1 { yes } else { no }),
        Expr::Call(name, arguments) => {
            let definition = theory.definition_named(name).unwrap();
            let names = definition.parameters.iter().map(|(name, _)| name.clone());
            evaluate(&definition.body, &names.zip(arguments.iter().map(of)).collect(), theory)
        }
        Expr::Quantified(quantifier, binders, body) => {
            let mut instances = WINDOW
                .map(|value| evaluate(body, &with(values, &binders[0].name, value), theory) == 1);
            if *quantifier == Quantifier::ForAll {
                instances.all(|holds| holds)
            } else {
                instances.any(|holds| holds)
            }
            .into()
        }
        Expr::Binary(operator, a, b) => match (operator, of(a), of(b)) {
            (Add, a, b) => a + b,
            (Subtract, a, b) => a - b,
            (Multiply | And, a, b) => a * b,
            (Or, a, b) => a | b,
            (Implies | AtMost, a, b) => (a <= b).into(),
            (Iff | Equal, a, b) => (a == b).into(),
            (NotEqual, a, b) => (a != b).into(),
            (Less, a, b) => (a < b).into(),
            (Greater, a, b) => (a > b).into(),
            (AtLeast, a, b) => (a >= b).into(),
        },
        other => unreachable!("{other:?} is not generated"),
    }
}

fn name(random: &mut Rng) -> Name {
    Name::new(random.choice(NAMES).unwrap())
}

fn number(random: &mut Rng, depth: u32) -> Expr {
    use Operator::*;
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => Expr::int(random.i32(-3..4)),
        1..4 => Expr::Variable(name(random)),
        _ => number(random, depth - 1).binary(
            random.choice([Add, Add, Subtract, Subtract, Multiply]).unwrap(),
            number(random, depth - 1),
        ),
    }
}

fn condition(random: &mut Rng, depth: u32, may_call: bool) -> Expr {
    use Operator::*;
    let part = |random: &mut Rng| condition(random, depth - 1, may_call);
    match random.u8(..if depth == 0 { 1 } else { 12 }) {
        0 | 1 => number(random, 2).binary(
            random.choice([Less, AtMost, Greater, AtLeast, Equal, NotEqual]).unwrap(),
            number(random, 1),
        ),
        2 => part(random).negated(),
        3 => part(random).choice(part(random), part(random)),
        4 => {
            let quantifier = random.choice([Quantifier::ForAll, Quantifier::Exists]).unwrap();
            Expr::Quantified(
                quantifier,
                vec![Binder { name: name(random), ty: Some(Type::Int), within: None }],
                part(random).into(),
            )
        }
        5 if may_call => Expr::Call(Name::new("f"), (0..3).map(|_| number(random, 1)).collect()),
        _ => part(random).binary(
            random.choice([And, And, Or, Implies, Iff, Equal, NotEqual]).unwrap(),
            part(random),
        ),
    }
}

#[test]
fn a_range_holds_every_value_that_matters() {
    let ([i, j, n], mut limited) = (NAMES.map(Name::new), 0);
    for seed in 0..20_000 {
        let random = &mut Rng::with_seed(seed);
        let parameters = NAMES.map(|name| (Name::new(name), Type::Int)).to_vec();
        let f = Definition {
            name: Name::new("f"),
            has_owner: false,
            generics: Vec::new(),
            parameters,
            output: Type::Bool,
            body: condition(random, 2, false),
        };
        let theory = Theory { data: Vec::new(), definitions: vec![f] };
        let (body, wanted) = (condition(random, 3, true), random.bool());
        // `j` is bound either after `i` or around it.
        let inner = Vec::from_iter(random.bool().then_some(&j));
        let mut known = vec![(n.clone(), random.i64(WINDOW))];
        known.extend(inner.is_empty().then(|| (j.clone(), random.i64(WINDOW))));
        let pieces = range(&theory, &i, &inner, &body, wanted);
        if pieces.contains(&Piece::Anything) {
            continue;
        }
        limited += 1;
        let end = |Bound { value, is_strict }: &Bound| {
            (evaluate(value, &known, &theory), i64::from(*is_strict))
        };
        for value in WINDOW {
            let is_within = |piece: &Piece| match piece {
                Piece::Between(lows, highs) => {
                    lows.iter().map(end).all(|(low, gap)| low + gap <= value)
                        && highs.iter().map(end).all(|(high, gap)| value + gap <= high)
                }
                Piece::Only(only) => evaluate(only, &known, &theory) == value,
                other => unreachable!("{other:?} is not generated"),
            };
            let given = with(&known, &i, value);
            let matters = |other: i64| {
                evaluate(
                    &body,
                    &if inner.is_empty() { given.clone() } else { with(&given, &j, other) },
                    &theory,
                ) == i64::from(wanted)
            };
            assert!(
                pieces.iter().any(is_within) || !WINDOW.into_iter().any(matters),
                "seed {seed}: {value} is not in {pieces:?} for {body:?}"
            );
        }
    }
    assert!(limited > 1000, "{limited}");
}
