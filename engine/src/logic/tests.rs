use refute_prover::{Assignment, Definitions, Value};
use refute_specs::BigInt;
use refute_specs::program::Fact;

use super::Meanings;
use super::export::Vocabulary;
use super::translate::Translator;
use crate::term::testing::Generator;
use crate::term::{Binary, Evaluator, Node, Term, Width, reset, signed};

/// No path divides by zero, as that is checked first.
fn is_real(term: Term, value: &mut impl FnMut(Term) -> u128) -> bool {
    let is_division = |node| {
        matches!(node, Node::Binary(Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem, ..))
    };
    !term.theories().floats
        && Term::find(&[term], is_division).into_iter().all(|division| {
            let operands = division.node().operands();
            value(operands[1]) != 0 && operands.iter().all(|&operand| is_real(operand, value))
        })
}

#[test]
fn a_translation_keeps_each_value_under_conditions_that_hold() {
    const WIDTHS: [&[Width]; 4] = [&[1, 8], &[1, 8, 32, 64], &[1, 64], &[1, 16, 64, 128]];
    let (definitions, logic, mut compared) = (Definitions::default(), Meanings::default(), 0);
    for seed in 0..3000 {
        reset();
        let mut generator = Generator::new(seed, WIDTHS[seed as usize % WIDTHS.len()]);
        (0..30).for_each(|_| _ = generator.grow());
        let mut evaluator = Evaluator::default();
        let mut value = |term| evaluator.value(&generator.model, term);
        let terms = Vec::from_iter(
            generator.made.iter().map(|made| made.term).filter(|&term| is_real(term, &mut value)),
        );
        let truths = Vec::from_iter(
            generator
                .truths()
                .into_iter()
                .filter(|&truth| is_real(truth, &mut value))
                .take(seed as usize % 12),
        );
        let unknowns = Term::unknowns(&[&terms[..], &truths].concat());

        let vocabulary = Vocabulary::new(&logic, &Default::default());
        let mut translator = Translator::new(&vocabulary, &unknowns);
        truths.iter().for_each(|&truth| translator.assume(truth));
        let readings = Vec::from_iter(terms.iter().flat_map(|&term| {
            [false, true].map(|is_signed| (term, is_signed, translator.number(term, is_signed)))
        }));
        let mut expected = |term: Term, is_signed: bool| match (term.width(), value(term)) {
            (1, bit) => Value::Bool(bit == 1),
            (width, bits) => {
                Value::Int(if is_signed { signed(bits, width).into() } else { BigInt::from(bits) })
            }
        };
        let mut values = Assignment(
            unknowns
                .iter()
                .map(|&unknown| (translator.name(unknown), expected(unknown, false)))
                .collect(),
        );
        for fact in &translator.facts {
            match fact {
                Fact::Defines(name, long) => values
                    .0
                    .extend(values.value(long, &definitions).map(|value| (name.clone(), value))),
                Fact::Holds(claim) => assert_ne!(
                    values.truth(claim, &definitions),
                    Some(false),
                    "seed {seed}: {claim} for {values}"
                ),
                Fact::Within(_) => unreachable!(),
            }
        }
        for (term, is_signed, reading) in readings {
            if let Some(value) = values.value(&reading, &definitions) {
                assert_eq!(
                    value,
                    expected(term, is_signed),
                    "seed {seed}: {term:?} as {reading} for {values}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 100_000, "{compared}");
}
