use super::parse;

#[test]
fn what_is_printed_reads_back_as_it_was_written() {
    for text in [
        "a - (b - c) * -2 / d % 3 <= (a + b) as u8",
        "forall|j, k| 0 <= j < k ==> xs[j] <= xs[k] || !(a && b)",
        "(forall|j| xs[j] > 0) && (a ==> b) ==> c ==> (d <==> e)",
        "xs[..i].count(v) + xs[i + 1..].sum() == xs[1..2].len().min(u64::MAX)",
        "(if a { 1 } else if b { -1 } else { 0 }) + x.abs() != pair.0.size",
        "found == Some((a | b) & 255 ^ c) || found.is_none()",
        "Seq::new(n, |j| j * 2) == seq![1, 2].push(occ(xs, i64::MIN))",
    ] {
        assert_eq!(parse(text).unwrap().to_string(), text);
    }
}

#[test]
fn shorthands_are_spelt_out() {
    for (short, long) in [
        ("a == b < c", "a == b && b < c"),
        ("*r == &xs@[..][0x1_0u8]", "r == xs[16]"),
        ("xs[..=i]", "xs[..i + 1]"),
        ("forall|v: u8| p(v)", "forall|v| 0 <= v && v <= 255 ==> p(v)"),
        ("exists|v: nat| p(v)", "exists|v: int| 0 <= v && p(v)"),
    ] {
        assert_eq!(parse(short), parse(long));
    }
}

#[test]
fn code_with_effects_is_refused() {
    for (text, column, complaint) in [
        ("std::process::exit(1)", 6, "no paths"),
        ("xs.clear()", 4, "no method `clear`"),
        ("{ x = 1; true }", 1, "expected an expression"),
        ("x = 1", 3, "expected the end"),
        ("panic!()", 6, "expected the end"),
        ("x + \"text\"", 5, "expected an expression"),
        ("x <", 4, "the text ends"),
    ] {
        let mistake = parse(text).unwrap_err();
        assert!(
            mistake.message.contains(complaint) && mistake.column == column,
            "{text}: {mistake:?}"
        );
    }
    for deep in ["(", "!", "x+", "if ", "x[", "forall|j|"] {
        assert!(
            parse(&(deep.repeat(1000) + "x")).unwrap_err().message.contains("nested"),
            "{deep}"
        );
    }
}

#[test]
fn any_run_of_tokens_is_refused_or_reads_back() {
    let tokens = Vec::from_iter(
        "x y 1 é - ! + * < <= == && ==> | & ( ) [ ] .. . len() max( as u8 if { } else forall|j| , Some( f(".split(' '),
    );
    let (mut random, mut read) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..200_000 {
        let text =
            Vec::from_iter((0..random.usize(1..8)).map(|_| tokens[random.usize(..tokens.len())]))
                .join(" ");
        if let Ok(tree) = parse(&text) {
            assert_eq!(parse(&tree.to_string()), Ok(tree), "{text}");
            read += 1;
        }
    }
    assert!(read > 1000);
}
