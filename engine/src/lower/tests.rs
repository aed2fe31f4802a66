//! The rules of LLVM's Language Reference, each as a few instructions in `rules.txt`, run through
//! the whole engine both as rustc's own output and as optimised code.

use std::process::Command;
use std::time::Duration;

use crate::llvm::{self, Module};
use crate::symbols::{Symbols, Unit};
use crate::{Conclusion, Credulous, FailureKind, Program, Request, Sizes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Holds,
    Differs,
    Undefined,
    Unknown,
}

/// There is no machine code to run a candidate on.
fn run(text: &str, is_optimised: bool) -> Outcome {
    let module = Module::parse_text(text).unwrap_or_else(|error| panic!("{error}"));
    let request = Request {
        entry: "harness".to_owned(),
        time_limit: Duration::from_secs(600),
        memory_limit: u64::MAX,
        unwind: 16,
        sizes: Sizes { scalars: 0, items: 0, calls: 0 },
        keep_going: false,
        expects_panic: false,
        solvers: Default::default(),
        seed: 0,
        draws: None,
        switches: Vec::new(),
        goal: Default::default(),
        strategy: Default::default(),
    };
    let program = Program { symbols: Symbols::of(Unit { module, is_optimised }) };
    let report = program.check(&request, &mut Credulous);
    match (report.conclusion(), report.failures.first().map(|failure| failure.kind)) {
        (Conclusion::Holds, _) => Outcome::Holds,
        (_, Some(FailureKind::Abort)) => Outcome::Differs,
        (_, Some(FailureKind::UndefinedBehavior)) => Outcome::Undefined,
        _ if matches!(report.gaps[..], [crate::Gap::Unsupported { .. }]) => Outcome::Unknown,
        _ => panic!("{report:?} for {text}"),
    }
}

/// Instructions that abort unless `%result` has the bits of this value.
fn comparison(ty: &str, value: &str) -> String {
    format!(
        "%left = alloca i128\n store i128 0, ptr %left\n store {ty} %result, ptr %left
        %right = alloca i128\n store i128 0, ptr %right\n store {ty} {value}, ptr %right
        %actual = load i128, ptr %left\n %expected = load i128, ptr %right
        %same = icmp eq i128 %actual, %expected\n br i1 %same, label %pass, label %fail
        fail:\n call void @llvm.trap()\n unreachable\n pass:"
    )
}

#[test]
fn instructions_follow_the_language_reference() {
    use Outcome::*;
    let sysroot = Command::new("rustc").arg("--print=sysroot").output().unwrap().stdout;
    llvm::load(str::from_utf8(&sysroot).unwrap().trim().as_ref()).unwrap();
    let lines = include_str!("rules.txt").lines().filter(|line| !line.starts_with('#'));
    let (rules, shared): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains(" | "));
    let (shared, mut wrong) = (shared.join("\n"), Vec::new());
    for rule in rules {
        let [ty, expected, code] = rule.split(" | ").map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{rule} does not have three columns")
        };
        let (before, last) = code.rsplit_once(';').unwrap_or(("", code));
        let (before, observe) =
            (before.replace(';', "\n"), format!("call void @use({ty} %result)"));
        // Each way to go on, and what comes of it without and with optimisation.
        let cases = match expected.split_once(' ').unwrap_or((expected, "")) {
            ("undefined", "") => vec![(String::new(), [Undefined; 2])],
            ("unknown", "") => vec![(String::new(), [Unknown; 2])],
            ("poison", "") => vec![(String::new(), [Holds; 2]), (observe, [Undefined; 2])],
            ("broken", "") => vec![(String::new(), [Undefined, Holds]), (observe, [Undefined; 2])],
            ("strict", "") => vec![(observe, [Undefined, Holds])],
            ("refused", "") => vec![(observe, [Unknown, Holds])],
            ("not-only", value) => vec![(comparison(ty, value), [Differs; 2])],
            _ => vec![(comparison(ty, expected), [Holds; 2])],
        };
        for (after, outcomes) in cases {
            let text = format!(
                "{shared}\n define void @use({ty} noundef %value) {{ ret void }}
                define void @harness() {{
                start:\n %x = call i8 @__refute_draw_u8()\n %p = alloca [16 x i8], align 8
                {before}\n %result = {last}\n {after}\n ret void }}"
            );
            let actual = [false, true].map(|is_optimised| run(&text, is_optimised));
            if actual != outcomes {
                wrong.push(format!("{rule}\n    gives {actual:?}, not {outcomes:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
