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

fn lowered(text: &str) -> Goal {
    let entry = read(text, &|_| None).unwrap().remove(0);
    entry
        .statement
        .and_then(|it| it.lower(&Code::default()))
        .unwrap_or_else(|it| panic!("{it}: {text}"))
}

#[track_caller]
fn assert_outcomes(cases: &[(String, &str)]) {
    let found = cases.iter().map(|(text, expected)| (text, outcome(text), expected));
    let wrong = found.filter(|(_, found, expected)| !found.contains(**expected));
    let wrong =
        wrong.map(|(text, found, expected)| format!("{text}\ngives {found}\nnot {expected}\n\n"));
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn only_a_fact_that_always_holds_gives_a_type() {
    let cases = [
        (r"TRUE PROVE x \in Int", "x"),
        (r"TRUE PROVE x \in BOOLEAN", "x"),
        (r"TRUE PROVE \A k : k \in Int", "k"),
        (r"TRUE PROVE x \subseteq Int", "x"),
        (r"TRUE PROVE x.a \in Int", "x"),
        (r"x \notin Int PROVE 1 = 2", "x"),
        (r"p => x \in Int PROVE x + 0 = x", "x"),
        (r"x = y PROVE x \in Int", "x"),
        (r"x \in Int, x' = x + y PROVE x' \in Int", "x'"),
        (r"\A k \in 1..0 : x \in Int PROVE x \in Int", "x"),
        (r"Is(v) == v \in Int PROVE Is(x) <=> TRUE", "x"),
        (r"TRUE PROVE LET v == x IN v \in Int", "x"),
        (r"OK == y \in BOOLEAN /\ x \in Nat, OK, x' \in Nat PROVE OK'", "y'"),
        (r"x \in Int, (p /\ x' = 1) \/ ~p PROVE x' \in Int", "x'"),
        (r"x' = y', y' = x + 1, x \in Int PROVE x' \in Int", ""),
        (r"x \in Int, (p /\ x' = 1) \/ UNCHANGED <<x>> PROVE x' \in Int", ""),
        (r"x \in Int, IF p THEN x' = 1 ELSE x' \in 1..x PROVE x' \in Int", ""),
        (r"x \in Int, Up(v) == x' = x + v, \E k \in 1..2 : Up(k) PROVE x' \in Int", ""),
        (r"x \subseteq Nat, y \in x PROVE y \in Int /\ x \in SUBSET Int", ""),
        (r"x' = [k \in y |-> 0] PROVE x' \in [y -> Nat]", ""),
        (r"TRUE PROVE x \in Int => x \in Int /\ \A k \in Nat : k \in Int", ""),
    ];
    for (rest, expected) in cases {
        let text =
            tla(&format!(r"ASSUME NEW VARIABLE x, NEW VARIABLE y, NEW p \in BOOLEAN, {rest}"));
        assert_eq!(lowered(&text).untyped.join(" "), expected, "{rest}");
    }
    assert_outcomes(&[(tla(r"(\A b : b \in BOOLEAN) <=> TRUE"), "`b` needs a domain")]);
}

#[test]
fn a_member_is_evaluated_even_if_its_type_would_do() {
    let claims = [
        r"x \div x \in Int",
        r"s[0] \in Int",
        r"Head(<<>>) \in Int",
        r"(CHOOSE k \in {1} : k > 1) \in Int",
        r"(CASE 1 = 2 -> 1) \in Int",
        r"Tail(s) \in Seq(Int)",
        r"{s[0]} \subseteq Int",
        r"[a |-> s[0]] \in [a : Int]",
        r"LET v == s[0] IN v \in Int",
        r"IsFiniteSet({k \in Nat : k > x})",
    ];
    for claim in claims {
        let goal =
            lowered(&tla(&format!(r"ASSUME NEW x \in Int, NEW s \in Seq(Int) PROVE {claim}")));
        assert!(!goal.is_total(&goal.claim), "{claim}");
    }
}

#[test]
fn other_output_within_a_goal_is_reported() {
    let block = |rest: &str| format!("@!!BEGIN\n@!!loc:1:1:1:2\n@!!status:failed\n@!!obl:\n{rest}");
    assert_outcomes(&[
        (tla("/\\ TRUE") + "\nZenon error\n  /\\ FALSE", "3:1: the obligation is cut short"),
        (tla("TRUE") + "\nZenon error\nFile \"M.tla\"\n    more", "|- true"),
        (block("/\\ TRUE"), "5:1: the obligation is cut short"),
        (block("/\\ TRUE\n@!!BEGIN\n@!!END"), "6:1: the obligation is cut short"),
        (block("/\\ FALSE\nRaised at x\n/\\ TRUE\n@!!END"), "6:1: expected"),
        (pvs("a!1\nother output\n{2}   b!1"), "3:1: this line interrupts"),
        (pvs("a!1\nWarning:\n\n[2]   b!1"), "3:1: this line interrupts"),
        (pvs("a!1\nother output\n       AND b!1"), "3:1: this line interrupts"),
        (pvs("f\nother output\n       (1)"), "3:1: this line interrupts"),
        (format!("{{-1}}  a!1\nWarning:\n{}", pvs("a!1")), "2:1: expected"),
        (pvs("a!1\n\nRule? (quit)\n      - done"), "|- a"),
    ]);
}

#[test]
fn obligations_at_one_place_are_kept_apart() {
    let block = |id: u8, status: &str, claim: &str| {
        format!(
            "@!!BEGIN\n@!!id:{id}\n@!!loc:9:1:9:3\n@!!status:{status}\n@!!obl:\n{claim}\n@!!END\n"
        )
    };
    let first = block(1, "failed", "1 > 5");
    assert_eq!(outcome(&(first.clone() + &block(2, "proved", "TRUE"))).lines().count(), 1);
    let both = first + &block(2, "failed", "2 > 5");
    assert_eq!(outcome(&both).lines().count(), 2);
    let cut = format!("{both}File \"M.tla\", line 9, characters 1-2:\n{}", tla("FALSE"));
    assert_eq!(outcome(&cut).lines().count(), 3);
}

#[test]
fn a_declared_fact_is_no_pragma() {
    assert_outcomes(&[
        (tla(r"ASSUME NEW Auto \in BOOLEAN, Auto, Z3 PROVE Auto"), "auto; |- auto"),
        (tla("ASSUME Force == 1 = 2, Force PROVE FALSE"), "|- !model_force()"),
    ]);
}

#[test]
fn pvs_declarations_count_or_spoil_the_goal() {
    let theory = "th[size: posnat, T: TYPE]: THEORY
BEGIN
  n, m: VAR nat
  r: VAR real
  f: VAR [nat -> nat]
  lo, hi: nat; cap: posnat
  rate: real
  sub: TYPE FROM nat
  down(n): int = n - 1
  sgn(x: int): int = TABLE | x < 0 | -1 || ENDTABLE
  abs(x: int): int
  sum: nat = 10
  + 5
  next: nat =
  7
  pair(a: int,
  b: int): int = a
  twin: nat = 1
  twin: bool = TRUE
  fact: LEMMA CASES lo OF
      hi: TRUE ENDCASES
    deep: posnat near: negint
END th
";
    let goal = |claim: &str| format!("{theory}\n{}", pvs(claim));
    assert_outcomes(&[
        (goal("FORALL n, (m: int): n > m"), "n >= 0; |- n > m"),
        (goal("FORALL r: r > 0"), "|- r > spec::ratio"),
        (goal("FORALL f: TRUE"), "the declaration of `f` is not understood (5:10: "),
        (goal("hi > cap"), "cap > 0; hi >= 0; |- hi > cap"),
        (goal("deep > near"), "deep > 0; near < 0; |- deep > near"),
        (goal("size > 1"), "size > 0; |- size > 1"),
        (goal("rate > 0"), "|- rate > spec::ratio"),
        (goal("FORALL (s: sub): s > 0"), "s >= 0; |- s > 0"),
        (goal("EXISTS (s: sub): s = 0"), "the members of `sub` are not known"),
        (goal("sgn(0) = 0"), "the declaration of `sgn` is not understood (10:"),
        (goal("abs(0) = 0"), "`abs` has no definition"),
        (goal("twin = 1"), "declared more than once"),
        (goal("down(sum) = pair(next, 1)"), "model_down(model_sum()) == model_pair(model_next(), "),
    ]);
    assert_eq!(lowered(&goal("sum = 0")).theory.definitions[0].body, crate::Expr::int(15));
}

#[test]
fn a_number_is_a_real_where_there_is_a_sign_of_it() {
    let theory = "r: VAR real\nrate: real\nhalf(x: real): real = x / 2\n\n";
    let cases = [
        ("x!1 >= 1 OR x!1 < 0.5", true),
        ("integer_pred(x!1)", true),
        ("floor(x!1) = x!1", true),
        ("half(x!1 + 1) > 0", true),
        ("x!1 < rate", true),
        ("r!1 > 0", true),
        ("x!1 > 0", false),
        ("integer_pred(x!1 / 2)", false),
        ("x!1 > 0.5 OR even?(x!1)", false),
    ];
    for (claim, is_real) in cases {
        let goal = lowered(&format!("{theory}{}", pvs(claim)));
        assert_eq!(goal.inputs[0].sort == super::Sort::Ratio, is_real, "{claim}");
    }
}

#[test]
fn the_inputs_of_a_witness_have_different_names() {
    let goal = lowered(
        "(declare-const z Int) (define-fun has ((k Int)) Bool (exists ((z Int)) (= z k)))
         (assert (has 1)) (assert (has z)) (check-sat)",
    );
    let names = Vec::from_iter(goal.inputs.iter().map(|input| &*input.theirs));
    assert_eq!(std::collections::BTreeSet::from_iter(names), ["z", "z!2", "z!3"].into());
}

#[test]
fn smt_scripts_are_read_amid_other_output() {
    let query = "(declare-const x Int)\n(assert (> x -1))\n(check-sat)\n";
    let global = "(set-option :global-declarations true)(push)(declare-const x Int)(pop)";
    assert_outcomes(&[
        (format!("{query}sat\n(base) user@host:~$ "), "|- !(x > -1)"),
        (format!("(* by a\ntool *)\n{query}"), "|- !(x > -1)"),
        (format!("; Could not prove or check:\n{query}"), "|- !(x > -1)"),
        (format!("(base) $ (assert false)\n{query}"), "1:10: this command has other text"),
        (format!("{global}(reset-assertions)(assert (> x 0))(check-sat)"), "|- !(x > 0)"),
        ("(assert (> y 0))(check-sat)".into(), "1:12: `y` is neither declared nor"),
        ("(declare-const -1 Bool)(assert -1)(check-sat)".into(), "|- !"),
    ]);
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
