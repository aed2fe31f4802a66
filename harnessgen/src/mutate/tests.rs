use crate::{Edits, SourceTree};

use super::{Mutation, functions};

fn with_mutations<T>(source: &str, then: impl FnOnce(&SourceTree, Vec<Mutation>) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let tree = SourceTree::load(file.path(), "2024");
    then(&tree, functions(&tree, &[]).iter().flat_map(|each| each.mutations()).collect())
}

fn replacements(body: &str) -> Vec<String> {
    let source = format!("fn f() {{ {body} }}");
    with_mutations(&source, |_, all| all.into_iter().map(|each| each.replacement).collect())
}

#[test]
fn a_new_operator_keeps_its_operands() {
    assert_eq!(replacements("a + b - c"), ["a + b + c", "a - b", "a * b"]);
    assert_eq!(replacements("a - b + c"), ["a - b - c", "(a - b) * c", "a + b"]);
    assert_eq!(replacements("a as u8 >= b"), ["a as u8 > b", "(a as u8) < b"]);
    assert_eq!(replacements("*a / (b)"), ["*a * (b)", "(*a).div_ceil(b)"]);
    assert_eq!(replacements("a.div_ceil(b % c)"), ["a / (b % c)", "b / c"]);
}

#[test]
fn a_constant_stays_within_any_type_that_it_may_have() {
    assert_eq!(replacements("(0, 1u8, 0xff)"), ["1", "2u8", "0u8", "0xfe", "0x0"]);
    assert_eq!(replacements("-128"), ["128", "127", "0"]);
    assert_eq!(replacements("(0.1, b'9', true)"), ["1.1", "0.0", "b':'", "b'8'", "false"]);
    assert_eq!(
        replacements("f(FEE, u8::MAX, &STATIC, None)"),
        ["FEE + 1", "FEE - 1", "u8::MAX - 1"]
    );
}

#[test]
fn what_the_compiler_evaluates_is_left_alone() {
    let body = "const A: u8 = 1 + 2; let x: [u8; 3] = [y; 3]; f::<4>(const { 5 });
        match x.0 { 1..=2 | 7 if ok => {} } assert!(x < 3); if let Some(9) = x && y {}";
    assert_eq!(replacements(body), ["!ok"]);
}

#[test]
fn only_code_under_test_is_mutated() {
    let source = "
        #[cfg(kani)] mod proofs { fn a() -> u8 { 0 } mod inner { fn b() -> u8 { 0 } } }
        #[cfg(all(test, unix))] fn c() -> u8 { 0 }
        #[cfg_attr(kani, kani::proof)] fn d() { g(0) }
        impl kani::Arbitrary for S { fn any() -> S { S(0) } }
        fn generator() -> u8 { kani::any::<u8>() % 2 }
        mod gated { #![cfg(refute)] fn e() -> u8 { 0 } }
        #[cfg(any(test, unix))] fn ported() -> u8 { #[cfg(kani)] kani::assume(x > 1); 0 }
        #[kani::ensures(|r| *r > 1)] fn promised() -> u8 { fn inner() -> u8 { 0 } 0 }
        mod m { impl S { fn method() -> u8 { 0 } } }
        macro_rules! make { ($($name:ident)*) => { $(fn $name() -> $t { 0 } #[test] fn t() { 0; })* } }";
    let mut names: Vec<_> =
        with_mutations(source, |_, all| all.into_iter().map(|each| each.function).collect());
    names.sort();
    assert_eq!(names, ["m::S::method", "make!::$name", "ported", "promised", "promised::inner"]);
}

#[test]
fn nested_patches_parse_and_keep_lines_and_grow_slowly() {
    let patched = |terms: usize| {
        let sum = " + 2 // two\n".repeat(terms);
        let source = format!("fn f() -> u8 {{ g(\"a\nb\"){sum} }}\n");
        with_mutations(&source, |tree, all| {
            let mut edits = Edits::new(tree);
            (0..).zip(all).for_each(|(n, each)| edits.add_patch(n as usize, &each.patch(n)));
            let text = edits.finish().remove(0).1;
            assert_eq!(text.lines().count(), source.lines().count());
            text
        })
    };
    let small = patched(3);
    syn::parse_file(&small).unwrap();
    assert!(small.contains(r#""a\nb""#), "{small}");
    assert!(patched(24).len() < 4 * patched(12).len());
}
