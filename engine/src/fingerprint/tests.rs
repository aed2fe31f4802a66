use std::collections::HashMap;
use std::process::Command;

use super::Fingerprinter;
use crate::llvm::{self, Module};
use crate::symbols::{Symbols, Unit};

fn hash(text: &str) -> blake3::Hash {
    static LOADED: std::sync::Once = std::sync::Once::new();
    LOADED.call_once(|| {
        let sysroot = Command::new("rustc").arg("--print=sysroot").output().unwrap().stdout;
        llvm::load(str::from_utf8(&sysroot).unwrap().trim().as_ref()).unwrap();
    });
    let module = Module::parse_text(text).unwrap_or_else(|error| panic!("{error}"));
    let symbols = Symbols::of(Unit { module, is_optimised: false });
    Fingerprinter::new(&symbols).fingerprint(symbols.in_crates("harness").unwrap()).hash
}

/// The rows differ in all that the engine tells apart: flags, predicates, attributes, metadata.
#[test]
fn no_two_rules_of_the_language_have_one_fingerprint() {
    let lines = include_str!("../lower/rules.txt").lines().filter(|line| !line.starts_with('#'));
    let (rules, shared): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains(" | "));
    let (shared, mut seen) = (shared.join("\n"), HashMap::new());
    for rule in rules {
        let code = rule.splitn(3, " | ").nth(2).unwrap().trim();
        let (before, last) = code.rsplit_once(';').unwrap_or(("", code));
        let text = format!(
            "{shared}\n define void @harness() {{
            start:\n %x = call i8 @__refute_draw_u8()\n %p = alloca [16 x i8], align 8
            {}\n %result = {last}\n ret void }}",
            before.replace(';', "\n")
        );
        assert_eq!(*seen.entry(hash(&text)).or_insert(code), code);
    }
    assert!(seen.len() > 300);
}

const PROGRAM: &str = r#"
    @first = global i32 0
    @second = global i32 0
    @table = private constant [2 x i16] [i16 1, i16 2]
    @methods = private constant { ptr } { ptr @method }
    define i8 @method() { ret i8 7 }
    define i8 @apart() { ret i8 9 }
    define void @harness(i8 %x) {
    start:
        store ptr @table, ptr @first
        store ptr @methods, ptr @second
        switch i8 %x, label %end [i8 3, label %other]
    other:
        br label %end
    end:
        %y = phi i8 [4, %start], [5, %other]
        ret void
    }"#;

#[test]
fn it_follows_data_and_tells_statics_apart() {
    let changes = [
        ("i16 2]", "i16 3]"),
        ("ret i8 7", "ret i8 8"),
        ("ptr @second", "ptr @first"),
        ("@first = global", "@first = constant"),
        ("[i8 3,", "[i8 6,"),
        ("[4, %start], [5, %other]", "[4, %other], [5, %start]"),
    ];
    for (from, to) in changes {
        assert_ne!(hash(PROGRAM), hash(&PROGRAM.replace(from, to)), "{from}");
    }
    for (from, to) in [("ret i8 9", "ret i8 10"), ("@table", "@alloc_7")] {
        assert_eq!(hash(PROGRAM), hash(&PROGRAM.replace(from, to)), "{from}");
    }
}
