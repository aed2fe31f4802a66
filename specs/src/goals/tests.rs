use super::code::Code;
use super::{Goal, Problem, read, with_stack};
use crate::rust::Writer;

const SAMPLES: [&str; 4] = [
    include_str!("../../../tests/fixtures/goals/sequents.txt"),
    include_str!("../../../tests/fixtures/goals/tlapm.txt"),
    include_str!("../../../tests/fixtures/goals/queries.smt2"),
    TOOLBOX,
];

const TOOLBOX: &str = r"\* tlapm --toolbox 0 0 M.tla
@!!BEGIN
@!!loc:3:1:3:3
@!!status:failed
@!!obl:
ASSUME NEW CONSTANT a \in Nat PROVE a > 0
@!!END
@!!BEGIN
@!!loc:3:1:3:3
@!!status:proved
@!!END
@!!BEGIN
@!!loc:5:1:5:3
@!!status:failed
@!!obl:
Unexpected exception: Stack overflow
Called from Smt.fix2
\A b \in Int : b > 1
@!!END
";

/// Each goal as `assumptions |- claim`, in Rust.
fn translated(text: &str) -> Result<Vec<String>, Problem> {
    let show = |goal: Goal| {
        let mut writer = Writer::new(&goal.theory, "");
        goal.theory.data.iter().for_each(|data| drop(writer.data(data)));
        goal.theory.definitions.iter().for_each(|each| drop(writer.definition(each)));
        goal.inputs.iter().for_each(|input| writer.declare(&input.name, Some(&input.sort.ty())));
        let assumptions =
            goal.assumptions.iter().map(|each| writer.expression(&each.condition) + "; ");
        format!("{}|- {}", String::from_iter(assumptions), writer.expression(&goal.claim))
    };
    let entries = read(text, &|_| None)?;
    let each = entries.into_iter().map(|entry| entry.statement?.lower(&Code::default()).map(show));
    // All are lowered, whatever becomes of the first.
    Vec::from_iter(each).into_iter().collect()
}

fn outcome(text: &str) -> String {
    with_stack(|| translated(text).map_or_else(|problem| problem.to_string(), |all| all.join("\n")))
}

fn pvs(claim: &str) -> String {
    format!("  |-------\n{{1}}   {claim}")
}

fn tla(obligation: &str) -> String {
    format!("[ERROR]: Could not prove or check:\n  {}", obligation.replace('\n', "\n  "))
}

#[test]
fn goals_keep_their_structure() {
    let cases = [
        (TOOLBOX.to_owned(), "|- b > 1"),
        (pvs("a!1\nAND b!1\n\nRule?"), "|- a && b"),
        (pvs("a!1 OR b!1 AND NOT c!1 IMPLIES d!1"), "a || b && !c; |- d"),
        ("{-1}  x!1 / y!1 = 1\n[-2]  y!1 > 0\n  |-------\n{1}  p!1\n[2]  q!1".to_owned(),
            "y > 0; spec::divide(spec::ratio(x), spec::ratio(y)) == spec::ratio(Int::new(1)); |- p || q"),
        (tla("\\A p, q, r \\in BOOLEAN :\n  /\\ \\/ p\n     \\/ q\n  /\\ r"), "|- (p || q) && r"),
        (tla("\\A p, q, r \\in BOOLEAN :\n  \\/ /\\ p\n     /\\ q\n  \\/ r"), "|- p && q || r"),
        (tla("ASSUME NEW VARIABLE v, v \\in Int PROVE LET w == v IN w' = w"), "|- v_next == v"),
        (tla("ASSUME NEW CONSTANT c \\in Int PROVE c' = c"), "|- c == c"),
        // Only a variable that a counterexample needs one value of is an input.
        (tla("(\\A n \\in 1..2 : n > 0) => \\A n \\in Int : n > 0"),
            "spec::forall(Int::new(1)..=Int::new(2), |n: Int| n > 0); |- n > 0"),
        ("(declare-const a Int)(assert (> a 0))(push)(assert (> a 1))(pop)(assert (> a 2))(check-sat)".to_owned(),
            "a > 0; |- !(a > 2)"),
    ];
    for (text, expected) in cases {
        let found = outcome(&text);
        // An input may share its name with a local that came before it.
        assert_eq!(found.replace("n_2", "n"), expected, "{text}");
    }
}

#[test]
fn a_hidden_definition_is_borrowed_only_if_it_is_the_only_one() {
    let obligation = |text: &str| {
        format!("File \"M.tla\", line {}, characters 1-2:\n{}\n", text.len(), tla(text))
    };
    let lowers = |others: &[&str], module: &str| {
        let text = String::from_iter(["P"].iter().chain(others).map(|text| obligation(text)));
        let first = read(&text, &|_| Some(module.to_owned())).unwrap().remove(0);
        first.statement.unwrap().lower(&Code::default()).is_ok()
    };
    let [one, other] = ["ASSUME P == TRUE PROVE P", "ASSUME P == FALSE PROVE P"];
    assert!(lowers(&[one], "") && lowers(&[], "P == TRUE\nQ == 1"));
    assert!(!lowers(&[one, other], ""));
    assert!(!lowers(&[one], "<1> DEFINE P == TRUE\n<1> DEFINE P == FALSE"));
    assert!(!lowers(&[], "P == TRUE ++ FALSE"));
}

#[test]
fn what_is_not_understood_is_placed() {
    let cases = [
        (pvs("1 + TRUE = 2"), "2:11: expected an integer, but found a truth value"),
        (
            pvs("x!1 ++ 1"),
            "2:11: expected a supported operator or the end of the formula, but found `++`",
        ),
        (pvs("EXISTS (i: index): i > 0"), "2:7: the type of `i` is not known"),
        (pvs("r!1`next = r!1"), "2:16: a value that holds another of its own type"),
        ("{-1}  a!1\n{-3}  b!1\n  |-------".to_owned(), "2:1: expected formula -2 here"),
        (tla("TRUE /\\ TRUE \\/ FALSE"), "2:16: `\\/` needs brackets here"),
        (tla("ASSUME NEW VARIABLE x PROVE [](x = 1)"), "2:31: a temporal formula cannot be run"),
        (tla("ASSUME Hidden PROVE FALSE"), "2:10: `Hidden` has no definition"),
        (tla("[a |-> 1] = [a |-> 1, b |-> 2]"), "2:13: "),
        ("(assert (> 1 0)".to_owned(), "1:1: this `(` is never closed"),
        ("(assert true)\n".to_owned(), "2:1: the script ends without a `(check-sat)`"),
        (
            "(assert true)\nlog: (assert false)\n(check-sat)".to_owned(),
            "2:6: this command has other text",
        ),
        ("(assert (= #x01 #b1))(check-sat)".to_owned(), "1:10: expected a bit-vector of width 8"),
        (
            "(declare-const a (Array Int Int))(assert (= a a))(check-sat)".to_owned(),
            "1:18: the type `Array` is not",
        ),
        (
            "(declare-datatype L ((nil) (cons (tail L))))(assert (= nil nil))(check-sat)"
                .to_owned(),
            "1:40: `L` is recursive",
        ),
    ];
    for (text, expected) in cases {
        let found = outcome(&text);
        assert!(found.starts_with(expected), "{text}\ngives {found}");
    }
}

#[test]
fn depth_is_refused_in_every_form() {
    const MANY: usize = 20_000;
    let nest =
        |open: &str, close: &str| [open.repeat(MANY), "1".to_owned(), close.repeat(MANY)].concat();
    let smt = |term: String| format!("(assert {term})(check-sat)");
    let calls =
        String::from_iter((0..MANY).map(|at| format!("(define-fun f{} () Bool f{at})", at + 1)));
    let texts = [
        pvs(&nest("(", ")")),
        pvs(&nest("NOT ", "")),
        pvs(&nest("1 + ", "")),
        pvs(&nest("", "`a")),
        pvs(&format!("FORALL (x: {}): TRUE", nest("[", "]"))),
        pvs(&format!("IF TRUE THEN {} ELSE 1 ENDIF", nest("1 ELSIF TRUE THEN ", ""))),
        tla(&nest("<<", ">>")),
        tla(&nest("/\\ TRUE\n", "")),
        tla(&nest("a :: ", "")),
        tla(&nest("[TRUE]_", "")),
        tla(&format!("LET {} IN 1", "a == 1 ".repeat(MANY))),
        smt(nest("(not ", ")")),
        smt(format!("(and {})", nest("true ", ""))),
        calls + &smt(format!("f{MANY}")),
    ];
    for text in texts {
        assert!(outcome(&text).contains("over 500 deep"), "{}", &text[..80]);
    }
}

#[test]
fn sharing_does_not_blow_up() {
    let lets = "(let ((x (bvsdiv x x))) ".repeat(100);
    let text = format!(
        "(declare-const x (_ BitVec 8))(assert {lets}(= x x){})(check-sat)",
        ")".repeat(100)
    );
    assert!((5_000..100_000).contains(&outcome(&text).len()));

    let sets = String::from_iter((0..60).map(|at| format!("S{} == S{at} \\cup S{at}, ", at + 1)));
    assert!(
        outcome(&tla(&format!("ASSUME {sets}S0 == Nat PROVE 1 \\in S60"))).contains("too large")
    );
}

/// `REFUTE_FUZZ_ROUNDS` makes the run longer.
#[test]
fn no_change_to_a_sample_makes_a_reader_panic() {
    let rounds = std::env::var("REFUTE_FUZZ_ROUNDS").map_or(150, |count| count.parse().unwrap());
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    with_stack(|| {
        for sample in SAMPLES {
            let words = Vec::from_iter(sample.split_inclusive(|it: char| !it.is_alphanumeric()));
            let words = Vec::from_iter(
                words
                    .iter()
                    .flat_map(|word| {
                        <[&str; 2]>::from(word.split_at(word.floor_char_boundary(word.len() - 1)))
                    })
                    .filter(|word| !word.is_empty()),
            );
            let mut refused = 0;
            for _ in 0..rounds {
                let mut changed = words.clone();
                for _ in 0..=below(6) {
                    let (at, from) = (below(changed.len()), below(words.len()));
                    let piece = &words[from..words.len().min(from + 1 + below(8))];
                    match below(5) {
                        0 => drop(changed.remove(at)),
                        1 => drop(changed.splice(at..at, piece.iter().copied())),
                        2 => changed[at] = ["0", "4294967295", "é", "\n", "\"", "'"][below(6)],
                        _ => changed[at] = piece[0],
                    }
                }
                let text = changed.concat();
                let result = std::panic::catch_unwind(|| translated(&text).err());
                if let Some(problem) = result.unwrap_or_else(|_| panic!("on this input:\n{text}")) {
                    assert!(problem.place.line <= text.lines().count() + 1, "{problem}\n{text}");
                    refused += 1;
                }
            }
            assert!(refused > 0);
        }
    });
}
