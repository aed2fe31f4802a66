//! The kernel and the checker, against plain evaluation. They need Z3, and are skipped aloud without it.

use std::process::Command;
use std::time::{Duration, Instant};

use refute_specs::program::Variable;
use refute_specs::{Expr, Name, notation};

use crate::checker::Z3;
use crate::definitions::Definitions;
use crate::evaluate::Assignment;
use crate::kernel::Kernel;
use crate::library::{Library, STARTER};
use crate::proof::{Move, Proof};
use crate::recheck::PATIENCE;
use crate::sequent::Sequent;
use crate::simplify::simplify;
use crate::terms::substitute;
use crate::{Unreadable, refuter};

/// The one that `cargo refute setup` or an earlier test has fetched.
fn z3() -> Option<Z3> {
    let home = std::env::var_os("XDG_CACHE_HOME")
        .map(Into::into)
        .or(std::env::home_dir().map(|home| home.join(".cache")));
    let fetched = home
        .into_iter()
        .flat_map(|cache: std::path::PathBuf| cache.join("cargo-refute").read_dir())
        .flatten()
        .flatten();
    let fetched =
        fetched.flat_map(|folder| ["z3", "bin/z3"].map(|inner| folder.path().join(inner)));
    let found = std::env::var_os("REFUTE_Z3")
        .map(Into::into)
        .into_iter()
        .chain(fetched)
        .find(|path| path.is_file());
    if found.is_none() {
        eprintln!("skipped: there is no Z3; run `cargo refute setup`");
    }
    found.map(|path| Z3::new(Command::new(path), |command| command.spawn().map(Box::new)))
}

fn kernel(z3: &Z3) -> Kernel<'_> {
    Kernel::new(z3, Definitions::default(), Instant::now() + Duration::from_secs(600))
}

fn parse(text: &str) -> Expr {
    notation::parse(text).unwrap_or_else(|why| panic!("{text}: {why}"))
}

fn variables() -> Vec<Variable> {
    let variable = |(name, ty)| Variable {
        name: Name::new(name),
        ty: notation::parse_type(ty).unwrap(),
        limits: None,
    };
    [("a", "int"), ("b", "int"), ("s", "Seq<int>"), ("t", "Seq<int>")].map(variable).into()
}

fn goal(claim: &str) -> Sequent {
    Sequent::new(variables(), [], simplify(&parse(claim), &Definitions::default()))
}

fn establish(kernel: &Kernel<'_>, lemmas: &str) -> Result<(), String> {
    let count = lemmas.matches(". lemma ").count();
    let text = format!(
        "cargo refute proof, format 1\nof x\n{lemmas}\n{}. qed: all else holds by arithmetic",
        count + 1
    );
    Proof::parse(&text)
        .unwrap()
        .lemmas
        .iter()
        .try_for_each(|lemma| kernel.establish(lemma, "1", Duration::from_secs(2)).map(drop))
}

#[test]
fn the_starter_lemmas_are_proved() {
    let starter = Proof::parse(STARTER).unwrap();
    assert_eq!(Proof::parse(&starter.to_string()).as_ref(), Ok(&starter));
    let Some(z3) = z3() else { return };
    let kernel = kernel(&z3);
    for lemma in &starter.lemmas {
        kernel.establish(lemma, lemma.name.as_str(), PATIENCE).unwrap();
        assert_eq!(kernel.attack(&kernel.statement(lemma).unwrap()), None, "{}", lemma.name);
    }
}

#[test]
fn unsound_steps_are_refused() {
    let Some(z3) = z3() else { return };
    for (lemmas, complaint) in [
        ("1. lemma f(a: int): a > 0\nuse f(a)\nby linear arithmetic", "in a circle"),
        (
            "1. lemma f(a: int): a > 0\nuse g(a)\nby linear arithmetic\n2. lemma g(a: int): a > 0\nuse f(a)\nby linear arithmetic",
            "in a circle",
        ),
        (
            "1. lemma f(a: int): a > 0\ninduct on a: holds(a)\nby linear arithmetic",
            "does not follow",
        ),
        (
            "1. lemma f(a: int): false\ninduct on a: holds(a - 1)\nby linear arithmetic",
            "does not follow",
        ),
        ("1. lemma f(a: int, a: bool): true\nby simplification", "two variables"),
        ("1. lemma f(a: int): b == b\nby simplification", "no variable `b`"),
        (
            "1. lemma f(a: int): a > 0 && true && a < 9\n1.1. part: a > 0\nby simplification",
            "not the parts",
        ),
        (
            "1. lemma f(a: int): a > 0\n1.1. have: a > 0\nby linear arithmetic\n1.2. qed\nby simplification",
            "step 1.1",
        ),
        (
            "1. lemma f(a: int): a > 0\n1.1. case: a > 0\nby simplification\n1.2. otherwise\nby simplification",
            "step 1.2",
        ),
        (
            "1. lemma f(a: int): a == a\nby simplification\n2. lemma f(a: int): a <= a\nby simplification",
            "two lemmas",
        ),
        (
            "1. lemma f(s: Seq<bool>): s[0] == s[1] || s[1] == s[2] || s[0] == s[2]\nby linear arithmetic\n2. lemma g(): false\nuse f(seq![1, 2, 3])\nby linear arithmetic",
            "is of type Seq<int>",
        ),
    ] {
        let fault = establish(&kernel(&z3), lemmas).unwrap_err();
        assert!(fault.contains(complaint), "{lemmas}: {fault}");
    }
}

#[test]
fn what_is_unspecified_is_not_proved() {
    let Some(z3) = z3() else { return };
    let kernel = kernel(&z3);
    for claim in [
        "a / 0 == 0",
        "a % 0 == a",
        "s.len() == 9 ==> s[..2][5] == s[5]",
        "s.len() == 1 ==> s[..5].len() == 5",
        "s.len() == t.len() ==> s[..-1].len() == t[..-1].len()",
        "s.len() == 0 ==> s.drop_last().len() == 0",
        "s.len() == 0 ==> s.update(3, a).len() == 0",
        "Seq::new(2, |j| 7)[4] == 7",
        "Seq::new(-1, |j| 7).len() == 0",
        "(0 - 1) as nat == 0",
        "s.push(a)[-1] == s[-1]",
    ] {
        assert!(kernel.directly(&goal(claim), Duration::from_secs(2)).is_none(), "{claim}");
    }
}

fn random_text(kind: char, depth: u32, random: &mut fastrand::Rng) -> String {
    let forms: &[&str] = match (kind, depth) {
        ('I', 0) => &["a", "b", "0", "1", "2", "-3"],
        ('S', 0) => &["s", "t", "seq![a, 1]"],
        ('B', 0) => &["a < b", "true"],
        ('I', _) => &[
            "I + I",
            "I - I",
            "I * I",
            "I / I",
            "I % I",
            "I.min(I)",
            "I.abs()",
            "I as i8",
            "I as nat",
            "S.len()",
            "S[I]",
            "S.last()",
            "S.count(I)",
            "S.sum()",
            "if B { I } else { I }",
            "I & I",
        ],
        ('S', _) => &[
            "S[..I]",
            "S[I..]",
            "S.drop_last()",
            "S.push(I)",
            "S.update(I, I)",
            "S + S",
            "Seq::new(I, |a| I)",
            "if B { S } else { S }",
        ],
        _ => &[
            "I < I",
            "I == I",
            "S == S",
            "S.contains(I)",
            "!B",
            "B ==> B",
            "B && B",
            "exists|a| 0 <= a < 2 && B",
            "forall|b| 0 <= b < 3 ==> B",
        ],
    };
    let form = forms[random.usize(..forms.len())].replace("Seq", "seQ");
    let part = |letter: char| {
        if "ISB".contains(letter) {
            format!("({})", random_text(letter, random.u32(..depth), random))
        } else {
            letter.to_string()
        }
    };
    String::from_iter(form.chars().map(part)).replace("seQ", "Seq")
}

/// Where the variables have given values, the checker must never prove what evaluation finds false.
#[test]
fn the_checker_agrees_with_evaluation() {
    let Some(z3) = z3() else { return };
    let (kernel, mut random, mut proved) = (kernel(&z3), fastrand::Rng::with_seed(1), 0);
    for _ in 0..500 {
        let claim = parse(&random_text('B', 4, &mut random));
        let values = Assignment(
            variables()
                .iter()
                .map(|each| (each.name.clone(), refuter::random(each, &mut random)))
                .collect(),
        );
        let Some(truth) = values.truth(&claim, &kernel.definitions) else { continue };
        let literals =
            Vec::from_iter(values.0.iter().map(|(name, value)| {
                (name.clone(), parse(&value.to_string().replace('[', "seq![")))
            }));
        assert_eq!(
            values.truth(
                &simplify(&substitute(&claim, &literals), &kernel.definitions),
                &kernel.definitions
            ),
            Some(truth),
            "{claim} for {values}"
        );
        let given = literals
            .into_iter()
            .map(|(name, value)| Expr::Variable(name).binary(refute_specs::Operator::Equal, value));
        let given = Sequent::new(variables(), given, Expr::Bool(true));
        let holds = |wanted: bool| {
            let sequent = given.concluding(simplify(
                &if wanted { claim.clone() } else { claim.clone().negated() },
                &kernel.definitions,
            ));
            let unfolded =
                [".count", ".sum"].repeat(2).into_iter().try_fold(sequent, |sequent, name| {
                    kernel.apply(&sequent, &Move::Unfold(name.to_owned()), None)
                });
            kernel.directly(&unfolded.unwrap(), Duration::from_millis(100)).is_some()
        };
        assert!(!holds(!truth), "{claim} is {truth} for {values}");
        proved += usize::from(holds(truth));
    }
    assert_eq!(kernel.trouble.get(), None);
    assert!(proved > 150, "{proved}");
}

#[test]
fn substitution_renames_a_binder_in_its_way() {
    let result = substitute(
        &parse("(forall|j| j < k) && (exists|k| k > j)"),
        &[(Name::new("k"), parse("j + 1"))],
    );
    assert_eq!(result.to_string(), "(forall|j_2| j_2 < j + 1) && (exists|k| k > j)");
}

#[test]
fn the_nearest_lemmas_are_those_about_the_same_operations() {
    let library = Library::new(Vec::new(), None);
    for (claim, name) in [
        ("a * 3 * b / (a + 1) / b == 2", "quotient_of_quotient"),
        ("s.count(a) + s.count(b) <= s.len()", "counts_of_two_values"),
        ("a % b * a % b == 0", "remainder_of_product"),
    ] {
        let nearest = library.nearest(&goal(claim), 3, Instant::now());
        assert!(
            nearest.iter().any(|entry| entry.lemma().unwrap().name.as_str() == name),
            "{claim}"
        );
    }
}

#[test]
fn a_damaged_file_is_refused_by_line_and_never_panics() {
    let crlf = format!("\u{feff}{}", STARTER.replace('\n', "\r\n"));
    assert_eq!(Proof::parse(&crlf), Proof::parse(STARTER));
    assert_eq!(Proof::parse("cargo refute proof, format 2\nanything"), Err(Unreadable::Newer(2)));
    assert_eq!(
        Proof::parse(&STARTER.replace("\n2. lemma", "\n3. lemma")),
        Err(Unreadable::Malformed(7, "expected step 2".to_owned()))
    );
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (from, length) = (random.usize(..STARTER.len() - 1), random.usize(1..40));
        assert!(Proof::parse(&STARTER[..from]).is_err());
        if let Ok(proof) = Proof::parse(
            &[&STARTER[..from], STARTER.get(from + length..).unwrap_or_default()].concat(),
        ) {
            assert_eq!(Proof::parse(&proof.to_string()), Ok(proof));
        }
    }
}
