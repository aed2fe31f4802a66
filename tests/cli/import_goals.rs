//! `import` on the goals of PVS, tlapm and SMT-LIB.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::support::{Crate, Run, assert_contains, text};

/// A verdict, with the fault and the inputs of a witness.
#[track_caller]
fn answer(run: &Run, name: &str) -> String {
    let result = run.results().into_iter().find(|result| result["name"] == name);
    let result = result.unwrap_or_else(|| panic!("no result for {name}"));
    let witness = &result["witnesses"][0];
    if witness.is_null() {
        return text(&result["verdict"]).to_owned();
    }
    let (fault, inputs) = (text(&witness["goal"]["fault"]), &witness["goal"]["inputs"]);
    assert_eq!(witness["kind"], if fault == "model" { "model" } else { "panic" });
    format!("{fault}: {}", inputs.as_str().unwrap_or_default())
}

/// An answer is given whole, or up to its colon where several inputs would do.
#[track_caller]
fn assert_answers(run: &Run, expected: &[(&str, &str)]) {
    for (name, wanted) in expected {
        let found = answer(run, name);
        let is_right = found == *wanted || wanted.ends_with(':') && found.starts_with(wanted);
        assert!(is_right, "{name} is `{found}`, not `{wanted}`: {:#}", run.result(name));
    }
    assert_eq!(run.results().len(), expected.len());
}

/// A real sample, which is not part of this repository. Says so if it is not there.
fn sample(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/obligations").join(name);
    if !path.is_file() {
        let _ = writeln!(std::io::stderr(), "SKIPPED: there is no {} to import", path.display());
    }
    path.is_file().then_some(path)
}

fn sequent(label: &str, claim: &str) -> String {
    format!("{label} :\n\n  |-------\n{{1}}   {claim}\n\n")
}

/// tlapm's output, in which they are `m_line_1` and so on.
fn obligations(all: &[&str]) -> String {
    let failed = |(line, text): (usize, &&str)| {
        format!(
            "File \"M.tla\", line {line}, characters 1-2:\n[ERROR]: Could not prove or check:\n    {text}\n"
        )
    };
    (1..).zip(all).map(failed).collect()
}

#[test]
fn no_type_hides_a_counterexample_of_the_model() {
    let library = Crate::with_source(
        "pub enum Mode { On, Off }
         pub fn active(mode: Mode) -> bool { matches!(mode, Mode::On) }
         pub fn same(x: u8) -> u8 { x }",
    );
    let state = r"NEW VARIABLE b, NEW VARIABLE x, OK == b \in BOOLEAN /\ x \in Nat, OK";
    let all = obligations(&[
        &format!(r"ASSUME {state}, x' \in Nat PROVE OK'"),
        &format!("ASSUME {state}, x' = x - 1 PROVE OK'"),
        &format!("ASSUME {state}, x' = x + 1, UNCHANGED b PROVE OK'"),
        r"ASSUME NEW x, x \notin Int PROVE 1 = 2",
        r"\A x, y \in Int : x \div y \in Int",
        r#"ASSUME Active(m) == m = "on", NEW m \in STRING PROVE Active(m) \/ m = "off""#,
        r"ASSUME Same(x) == x PROVE \A x \in Nat : Same(x) > 200 => x # 256",
        r"ASSUME Same(x) == x, NEW x \in Int, Same(x) = x, x < 0 PROVE FALSE",
        r"ASSUME Same(x) == x PROVE \A x \in Nat : Same(x) > 200 => x > 100",
    ]);
    library.write("tlapm.log", &all);
    let run = library.json("import tlapm.log --engine symbolic").exits(1);
    let answers = [
        "unknown",
        "model:",
        "proved",
        "unknown",
        "unknown",
        "bounded",
        "model: x = 256",
        "model:",
        "proved",
    ];
    let names = Vec::from_iter((1..=answers.len()).map(|line| format!("m_line_{line}")));
    assert_answers(&run, &Vec::from_iter(names.iter().map(String::as_str).zip(answers)));
    run.assert_reason("m_line_1", "no fact gives a type to `b'`");
}

#[test]
fn a_call_that_does_not_compile_spoils_only_its_goals() {
    let library = Crate::with_source(
        "#[cfg(false)] pub fn twin(x: u8) -> u8 { x }
         #[cfg(true)] pub fn twin(x: u16) -> u16 { x }
         pub fn same(x: u8) -> u8 { x }
         pub mod inner { pub struct Pos(u8); pub fn pos(it: Pos) -> u8 { it.0 } }",
    );
    library.write("tlapm.log", &obligations(&["Twin(1) = 1", "Same(1) = 1", "Pos(1) = 1"]));
    let run = library.json("import tlapm.log").exits(3);
    assert_answers(
        &run,
        &[("m_line_1", "unknown"), ("m_line_2", "proved"), ("m_line_3", "unknown")],
    );
    run.assert_reason("m_line_1", "its call of `twin` does not compile");
    assert!(library.path("target/refute/unbuilt/m_line_1.rs").exists());
    assert_eq!(library.json("check").exits(0).results().len(), 1);
}

#[test]
fn the_wallet_example_does_what_its_readme_says() {
    let wallet = Crate::copy_of("examples/wallet");
    let expected =
        [("purse_line_10", "code:"), ("purse_line_13", "proved"), ("purse_line_16", "code:")];
    let run = wallet.json("import tlapm.log").exits(1);
    assert_answers(&run, &expected);
    assert_contains(&run.result("line_13")["assumptions"].to_string(), "goal::fits::<u64>(amount)");

    let later = wallet.run("check").exits(1).stdout;
    assert_contains(&later, "the real code fails too");
    assert_contains(&later, "= in TLA+: held = ");
    assert_contains(&later, "           assuming: goal::fits::<u64>(amount)");
    assert_contains(&wallet.run("replay purse_line_16").exits(1).stdout, "in TLA+: half = ");

    let fixed = "u128::from(amount) + fee(amount, RATE) > balance.into()";
    wallet.edit("src/lib.rs", "amount > balance", fixed);
    let run = wallet.json("check line_10 line_13").exits(1);
    assert_answers(&run, &[("purse_line_10", "model:"), ("purse_line_13", "disagreement:")]);
    assert_contains(text(&run.witness("line_10")["message"]), "`Withdraw` gives -");
}

#[test]
fn the_real_samples_get_their_right_answers() {
    for name in ["Wallet.plain.txt", "Wallet.toolbox.txt"] {
        let Some(path) = sample(name) else { return };
        let wallet = Crate::copy_of("examples/wallet");
        let run = Run::of(wallet.command("import --format json").arg(path)).exits(1);
        let answers = [
            ("wallet_line_12", "code:"),
            ("wallet_line_15", "proved"),
            ("wallet_line_20", "code:"),
        ];
        assert_answers(&run, &answers);
    }
    let Some(path) = sample("exchange.pvs.txt") else { return };
    let exchange = Crate::copy_of("examples/exchange");
    let run =
        Run::of(exchange.command("import --format json --bind exchangeV10=exchange").arg(path));
    assert_answers(
        &run.exits(1),
        &[("strict_send_pays_2", "model:"), ("strict_send_result", "code:")],
    );
}

#[test]
fn a_near_name_is_suggested_and_loose_arguments_fill_a_struct() {
    let exchange = Crate::copy_of("examples/exchange");
    // The limits are not in the order of their fields.
    let call = "exchange2((# d := 1, n := 2 #), maxSheepSend, maxSheepReceive, maxWheatSend, maxWheatReceive, normal)";
    let limits = "maxSheepSend, maxSheepReceive, maxWheatSend, maxWheatReceive";
    let claim =
        format!("FORALL ({limits}: nat): ok?({call}) => val({call})`wheatReceived <= maxWheatSend");
    exchange.write("goals.txt", &[sequent("within", &claim), sequent("easy", "1 < 2")].concat());

    let run = exchange.json("import goals.txt").exits(3);
    assert_answers(&run, &[("within", "unknown"), ("easy", "proved")]);
    run.assert_reason("within", "goals.txt:4:");
    run.assert_reason("within", "did you mean `--bind exchange2=exchange`?");
    assert!(!exchange.path("refute/within.rs").exists());

    let run = exchange.json("import goals.txt --bind exchange2=exchange --timeout 300").exits(0);
    assert_answers(&run, &[("within", "proved"), ("easy", "proved")]);
}

#[test]
fn pvs_sequents_get_the_verdicts_in_their_labels() {
    let run = Crate::fixture("goals").json("import sequents.txt --engine symbolic").exits(1);
    run.assert_named_verdicts(17);
    assert_eq!(answer(&run, "refuted_step"), "model: b!1 = 1 AND a!1 = 0");
    assert_contains(&answer(&run, "refuted_quote"), "code: order!1 = (# unitPrice := ");
    let assumptions = run.result("proved_rounding_1")["assumptions"].to_string();
    assert_contains(&assumptions, "goal::has_type::<Int>(&[&x, &d])");
}

#[test]
fn tla_obligations_have_the_meaning_of_tla() {
    let run =
        Crate::fixture("goals").json("import tlapm.txt --engine symbolic --timeout 120").exits(1);
    let answers = [
        "proved",
        "unknown",
        "model:",
        "bounded",
        "proved",
        "proved",
        "proved",
        "unknown",
        "model: r = [log |-> <<0>>, owner |-> \"bob\"]",
        "disagreement: n = -1",
        "disagreement: n = 0",
        "code: n = 0",
        "proved",
        "bounded",
        "code: n = 128",
        "proved",
        "model:",
        "proved",
        "model: ",
        "model: n = -1",
    ];
    let names = Vec::from_iter((1..=answers.len()).map(|line| format!("shop_line_{line}")));
    assert_answers(&run, &Vec::from_iter(names.iter().map(String::as_str).zip(answers)));
    assert_contains(&answer(&run, "shop_line_3"), "x' = 4");
    assert_contains(&run.stderr, "only the definition of `Greet` is used");
}

#[test]
fn smt_queries_are_refuted_where_they_are_satisfiable() {
    let run = Crate::fixture("goals")
        .json("import queries.smt2 --engine symbolic --timeout 120")
        .exits(1);
    let answers = [
        ("queries", "proved"),
        ("queries_2", "code: (= |the byte| #x80)"),
        ("queries_3", "proved"),
        ("queries_4", "model: (= s (box #xf (seq.unit (- 2))))"),
        ("queries_5", "model: (and (= p (pair 5 true)) (= x 6) (= odd #b101))"),
        ("queries_6", "proved"),
        ("queries_7", "unknown"),
        ("queries_8", "model: (= r (/ 1 2))"),
        ("queries_9", "proved"),
        ("queries_10", "proved"),
    ];
    assert_answers(&run, &answers);
    assert_eq!(run.result("queries")["assumptions"][0]["name"], "is_negative");
}

#[test]
fn data_crosses_to_rust_and_back_by_name() {
    let library = Crate::with_source(
        "pub enum Step { Rest, Push(i8), Move { dx: i16, dy: i16 } }
         pub fn flip(step: Step) -> Step {
             match step { Step::Move { dx, .. } => Step::Move { dx: 1, dy: dx }, other => other }
         }
         pub fn or_zero(value: Option<u8>) -> u8 { value.unwrap_or(0) }",
    );
    let script = "
        (declare-datatype Step ((move (dy Int) (dx Int)) (push (byte (_ BitVec 8))) (rest)))
        (declare-datatype Maybe (par (T) ((none) (some (it T)))))
        (declare-fun flip (Step) Step) (declare-fun or-zero ((Maybe Int)) Int)
        (declare-const s Step) (declare-const m (Maybe Int))
        (push) (assert (= (or-zero m) 3)) (check-sat) (pop)
        (assert (not (and (= (flip (move 5 7)) (move 7 1)) (or (is-move s) (= (flip s) s)))))
        (check-sat)";
    library.write("data.smt2", script);
    let run = library.json("import data.smt2").exits(1);
    assert_answers(&run, &[("data", "code: (= m (some 3))"), ("data_2", "proved")]);
}

#[test]
fn operations_on_bit_vectors_are_those_of_rust() {
    let pairs = [
        ("(bvudiv x y)", "x.checked_div(y).unwrap_or(255)"),
        ("(bvurem x y)", "x.checked_rem(y).unwrap_or(x)"),
        ("(bvsdiv x y)", "if b != 0 { a.wrapping_div(b) as u8 } else if a < 0 { 1 } else { 255 }"),
        ("(bvsrem x y)", "if b != 0 { a.wrapping_rem(b) as u8 } else { x }"),
        (
            "(bvsmod x y)",
            "if b != 0 { ((a as i32 % b as i32 + b as i32) % b as i32) as u8 } else { x }",
        ),
        ("(bvshl x y)", "x.checked_shl(y.into()).unwrap_or(0)"),
        ("(bvlshr x y)", "x.checked_shr(y.into()).unwrap_or(0)"),
        ("(bvashr x y)", "(a >> y.min(7)) as u8"),
        ("(bvxnor (bvnand x y) (bvnor x (bvnot y)))", "!(!(x & y) ^ !(x | !y))"),
        ("(bvsub (bvneg x) (bvmul x y))", "x.wrapping_neg().wrapping_sub(x.wrapping_mul(y))"),
        ("((_ rotate_left 3) ((_ rotate_right 9) x))", "x.rotate_left(2)"),
        ("((_ extract 11 4) (concat x y))", "x << 4 | y >> 4"),
        ("((_ sign_extend 5) ((_ extract 7 5) x))", "(a >> 5) as u8"),
        ("((_ repeat 8) (bvcomp x y))", "if x == y { 255 } else { 0 }"),
        ("(ite (bvsle x y) x y)", "a.min(b) as u8"),
        ("(ite (bvsmulo x y) x y)", "if a.checked_mul(b).is_none() { x } else { y }"),
        ("(ite (bvusubo x y) x y)", "x.min(y)"),
    ];
    // Each edge of each operation lies among these.
    let values = ["#x00", "#x01", "#x03", "#x07", "#x08", "#x7f", "#x80", "#xf9", "#xff"];
    let (mut source, mut script) = (String::new(), "(define-sort B () (_ BitVec 8))\n".to_owned());
    let all = String::from_iter(values.map(|value| format!(" (seq.unit {value})")));
    script += &format!("(define-const all (Seq B) (seq.++{all}))\n");
    for (at, (smt, rust)) in pairs.iter().enumerate() {
        source += &format!(
            "pub fn op{at}(x: u8, y: u8) -> u8 {{ let (a, b) = (x as i8, y as i8); {rust} }}\n"
        );
        script += &format!(
            "(declare-fun op{at} (B B) B)
             (define-fun same{at} ((x B) (y B)) Bool (= (op{at} x y) {smt}))
             (define-fun-rec from{at} ((i Int)) Bool
               (or (= i 81) (and (same{at} (seq.nth all (div i 9)) (seq.nth all (mod i 9))) (from{at} (+ i 1)))))
             (push) (assert (not (from{at} 0))) (check-sat) (pop)\n"
        );
    }
    let library = Crate::with_source(&source);
    library.write("bits.smt2", &script);
    let verdicts = library.json("import bits.smt2 --timeout 120").exits(0).column("verdict");
    assert_eq!(verdicts, vec!["proved"; pairs.len()]);
}

#[test]
fn what_the_user_wrote_or_edited_is_kept() {
    let library = Crate::with_source("");
    let own = "#[refute::obligation]\nfn mine() {}\n";
    library.write("refute/claim.rs", own);
    library.write("goal.txt", &sequent("claim", "FORALL (n: nat): n > 0"));
    assert_answers(&library.json("import goal.txt").exits(1), &[("claim_2", "model: n = 0")]);
    let written = library.read("refute/claim_2.rs");

    // As Windows and a CI server would have saved it.
    let stamped = |line: &str| format!("2026-01-02T03:04:05.1234567Z \x1b[1m{line}\x1b[0m\r\n");
    let saved = String::from_iter(library.read("goal.txt").lines().map(stamped));
    library.write("saved.txt", &format!("\u{feff}{saved}"));
    assert_answers(&library.json("import saved.txt").exits(1), &[("claim_2", "model: n = 0")]);
    assert_eq!(library.read("refute/claim_2.rs"), written);

    library.edit("refute/claim_2.rs", "holds(n > 0)", "holds(n > -1)");
    let edited = library.read("refute/claim_2.rs");
    assert_contains(&library.run("import goal.txt").exits(0).stderr, "has been edited");
    library.write("goal.txt", &sequent("claim", "FORALL (n: nat): n /= 1"));
    assert_answers(&library.json("import goal.txt").exits(1), &[("claim_3", "model: n = 1")]);
    assert_eq!(
        [library.read("refute/claim.rs"), library.read("refute/claim_2.rs")],
        [own, &edited]
    );
}

#[test]
fn imported_text_does_not_become_code() {
    let library = Crate::with_source("");
    let odd = "|\"); compile_error!(\"\n} compile_error!(\"{x}\"); /* \u{202e}|";
    let script = format!(
        "(declare-datatype |Self| ((|fn|) ({odd})))
         (declare-const |crate| |Self|) (declare-const model_f Int) (declare-const goal Int)
         (define-fun f ((|type| Int)) Int |type|)
         (assert (! (= |crate| {odd}) :named |a\"b|))
         (assert (= (f goal) model_f 3))
         (check-sat)"
    );
    library.write("mod.smt2", &script);
    assert_contains(
        &answer(&library.json("import mod.smt2").exits(1), "goal_mod"),
        "(= model_f 3)",
    );
}

#[test]
fn a_goal_needs_no_package() {
    let folder = Crate::empty();
    folder.write("goal.txt", &sequent("alone", "FORALL (n: nat): n /= 7"));
    assert_answers(&folder.json("import goal.txt").exits(1), &[("alone", "model: n = 7")]);
    assert!(!folder.path("refute").exists());
}

#[test]
fn a_goal_near_the_greatest_depth_is_checked() {
    let library = Crate::with_source("");
    let claim = format!("{}FALSE{}", "IF x = 0 THEN ".repeat(490), " ELSE TRUE ENDIF".repeat(490));
    library.write("deep.txt", &sequent("deep", &format!("FORALL (x: int): {claim}")));
    assert_answers(&library.json("import deep.txt").exits(1), &[("deep", "model: x = 0")]);
}

#[test]
fn bad_input_is_explained_and_leaves_nothing() {
    let library = Crate::fixture("goals");
    let complains = |text: &str, flags: &str, words: &str| {
        library.write("in.txt", text);
        library.run(&format!("import in.txt {flags}")).complains(words);
        assert!(!library.path("refute").read_dir().is_ok_and(|mut files| files.next().is_some()));
    };
    complains("\nhello\n", "", "in.txt:2:1: found nothing to import");
    complains(&sequent("a", "1 + > 2"), "", "in.txt:4:11: expected an expression, but found `>`");
    complains(&sequent("a", "f(1) = g(2)"), "", "`f` has no definition, and no Rust function");
    complains(&sequent("a", &"(".repeat(100_000)), "", "nested or chained over 500 deep");
    library.run("import src").complains("src is a folder");
    let call = sequent("a", "f(1) = 0");
    complains(&call, "--bind f=halve", "no function or constant `halve`; the nearest is `half`");
    complains(&call, "--bind f=shop::quote", "it takes 2 arguments, and the goal gives 1");
    complains(&call, "--bind f=half --bind g=pred", "no goal calls `g`");
    complains(&call, "--bind half", "expected the goal's name for a function, `=` and a Rust path");
    library.write("src/shop.rs", "pub struct Refusal; const BROKEN: u8 = true;");
    complains(
        &call,
        "--bind f=goals::half",
        "the new obligations are moved to target/refute/unbuilt",
    );
}
