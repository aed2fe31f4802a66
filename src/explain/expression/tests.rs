//! Random formulas are written as Rust, compiled, and compared with their own values.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use refute_engine::{Binary, Compare, Draw, Formula, Overflow, Scalar, mask};
use refute_harnessgen::{Anatomy, Code};

use crate::explain::clues::Clue;
use crate::explain::leaves::Leaves;
use crate::explain::types::Type;
use crate::explain::wording::Wording;

const SCALARS: [Scalar; 8] = [
    Scalar::U8,
    Scalar::I8,
    Scalar::I32,
    Scalar::U32,
    Scalar::Usize,
    Scalar::I64,
    Scalar::Bool,
    Scalar::Char,
];
const WIDTHS: [u32; 5] = [1, 8, 32, 64, 128];

struct Random(u64);

impl Random {
    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        self.0 = hasher.finish();
        among[self.0 as usize % among.len()]
    }

    fn bits(&mut self, width: u32) -> u128 {
        self.pick(&[
            0,
            1,
            2,
            5,
            11,
            48,
            101,
            mask(width),
            mask(width) - 1,
            mask(width) >> 1,
            (mask(width) >> 1) + 1,
        ]) & mask(width)
    }

    fn pair(&mut self, width: u32, depth: u32) -> Box<[Formula; 2]> {
        let (mut pair, has_constant) =
            ([(); 2].map(|()| self.formula(width, depth)), self.pick(&[0, 1, 2, 2]));
        if has_constant < 2 {
            pair[has_constant] = Formula::Constant(width, self.bits(width));
        }
        pair.into()
    }

    fn formula(&mut self, width: u32, depth: u32) -> Formula {
        use Binary::*;
        let (wide, next) = (self.pick(&WIDTHS[1..]), depth.saturating_sub(1));
        match (self.pick(&[0, 1, 2, 3, 4, 5, 6, 7]), width) {
            _ if depth == 0 => {
                let position = self.pick(&[0, 1, 2, 3, 4, 5, 6, 7]);
                let (value, is_signed) =
                    (Formula::Draw(position, SCALARS[position]), self.pick(&[true, false]));
                if value.width() == width {
                    value
                } else {
                    Formula::Resize { width, is_signed, value: value.into() }
                }
            }
            (0, _) => Formula::Not(self.formula(width, next).into()),
            (1, _) => {
                Formula::Named(self.pick(&["a", "b"]).to_owned(), self.formula(width, next).into())
            }
            (2, 1) => Formula::Overflows(
                self.pick(&[Overflow::UAdd, Overflow::SSub, Overflow::SMul]),
                self.pair(wide, next),
            ),
            (3, 1) => Formula::Binary(self.pick(&[And, Or, Xor]), self.pair(1, next)),
            (_, 1) => Formula::Compare(
                self.pick(&[Compare::Eq, Compare::Ult, Compare::Slt]),
                self.pair(wide, next),
            ),
            (2, _) => Formula::Choice(
                [self.formula(1, next), self.formula(width, next), self.formula(width, next)]
                    .into(),
            ),
            (3, _) => {
                let (both, first) = (self.pair(width, next), self.pick(&[0, 1]));
                let test = Formula::Compare(self.pick(&[Compare::Ult, Compare::Slt]), both.clone());
                Formula::Choice([test, both[first].clone(), both[1 - first].clone()].into())
            }
            (4, _) if wide != width => Formula::Resize {
                width,
                is_signed: self.pick(&[true, false]),
                value: self.formula(wide, next).into(),
            },
            (5, _) => self.formula(width, next).binary(
                self.pick(&[Shl, LShr, AShr, UDiv, SDiv, URem, SRem]),
                Formula::Constant(width, self.pick(&[1, 3, 7])),
            ),
            (6, _) => self
                .formula(width, next)
                .binary(self.pick(&[Shl, LShr, UDiv, SDiv, SRem]), self.formula(width, 0)),
            _ => Formula::Binary(self.pick(&[Add, Sub, Mul, And, Or, Xor]), self.pair(width, next)),
        }
    }
}

#[test]
fn written_conditions_compile_never_panic_and_mean_the_same() {
    let mut random = Random(0);
    let names = SCALARS.map(|scalar| format!("x_{}", Type::drawn(scalar)));
    let leaves = Leaves::new(
        &names.each_ref().map(|name| Anatomy::variable(name)),
        &SCALARS.map(|scalar| Draw { scalar, bits: 0 }),
    );
    let mut input = || {
        SCALARS
            .map(|scalar| random.bits(if scalar == Scalar::Char { 15 } else { scalar.width() }))
            .to_vec()
    };
    let inputs: Vec<Vec<u128>> = (0..12).map(|_| input()).collect();
    let parameters =
        Vec::from_iter(names.iter().map(|name| format!("{name}: {}", &name[2..]))).join(", ");
    let mut program = "fn main() {\n".to_owned();
    let mut expected = String::new();
    for number in 0..400 {
        let clue = Clue::new(random.formula(1, 1 + number % 4), &leaves);
        // Every other one may take no care for what none of the inputs does.
        let mut is_possible = |all: &[Formula]| {
            number / 4 % 2 == 0
                || inputs.iter().any(|input| all.iter().all(|each| each.holds(input)))
        };
        let wording = Wording::new(&clue.conjuncts, &leaves, Code::short, &mut is_possible);
        let (condition, negation) =
            (wording.condition().replace('\n', " "), wording.negation().replace('\n', " "));
        writeln!(program, "run({number}, |{parameters}| ({condition}, {negation}));").unwrap();
        let values: Vec<_> =
            inputs.iter().map(|input| (clue.holds(input), !clue.holds(input))).collect();
        writeln!(expected, "{number} {values:?}").unwrap();
    }
    let call = |input: &Vec<u128>| {
        format!(
            "f({})",
            Vec::from_iter(
                SCALARS.iter().zip(input).map(|(scalar, bits)| Type::drawn(*scalar).literal(*bits))
            )
            .join(", ")
        )
    };
    let calls = Vec::from_iter(inputs.iter().map(call)).join(", ");
    write!(program, "}} fn run(number: u32, f: fn({parameters}) -> (bool, bool)) {{ println!(\"{{number}} {{:?}}\", [{calls}]) }}").unwrap();

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.rs"), &program).unwrap();
    let compiled = Command::new("rustc")
        .args(["main.rs", "--edition=2021", "--cap-lints=allow", "--error-format=short"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let lines: Vec<&str> = program.lines().collect();
    let culprits = |complaints: &[u8]| {
        let complaints = String::from_utf8_lossy(complaints);
        let line = |complaint: &str| {
            lines.get(
                complaint.split_once("main.rs:")?.1.split(':').next()?.parse::<usize>().ok()? - 1,
            )
        };
        String::from_iter(
            complaints
                .lines()
                .take(8)
                .map(|complaint| format!("{complaint}\n{}\n", line(complaint).unwrap_or(&""))),
        )
    };
    assert!(compiled.status.success(), "{}", culprits(&compiled.stderr));
    let run = Command::new(folder.path().join("main")).output().unwrap();
    assert!(run.status.success(), "{}", culprits(&run.stderr));
    for ((printed, expected), source) in
        String::from_utf8(run.stdout).unwrap().lines().zip(expected.lines()).zip(&lines[1..])
    {
        assert_eq!(printed, expected, "{source}");
    }
}
