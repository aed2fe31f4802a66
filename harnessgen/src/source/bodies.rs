//! Tells whether an edit stayed within code that cannot bear on a crate's items.

use std::ops::{Range, RangeInclusive};

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Signature};

/// The compiler's own attributes that leave a function as it is.
const INERT: &[&str] =
    &["allow", "cfg", "cold", "deprecated", "doc", "expect", "inline", "must_use", "track_caller"];

/// Where a file's lines are after an edit that changed nothing but plain code in functions' bodies.
pub struct MovedLines(Vec<(RangeInclusive<u32>, u32)>);

impl MovedLines {
    /// `None` if anything else changed, or may have.
    pub fn between(old: &str, new: &str) -> Option<Self> {
        let (old, new) = (fixed_parts(old)?, fixed_parts(new)?);
        let is_same = old.iter().map(|part| part.text).eq(new.iter().map(|part| part.text));
        let moves = old.into_iter().zip(new).map(|(old, new)| (old.lines, *new.lines.start()));
        is_same.then(|| Self(moves.collect()))
    }

    /// `None` if the line is gone or was split.
    pub fn follow(&self, line: u32) -> Option<u32> {
        let parts = self.0.iter().filter(|(lines, _)| lines.contains(&line));
        let mut places = parts.map(|(lines, start)| start + (line - lines.start()));
        places.next().filter(|&first| places.all(|other| other == first))
    }
}

struct Part<'a> {
    text: &'a str,
    lines: RangeInclusive<u32>,
}

/// The text around the plain code.
fn fixed_parts(text: &str) -> Option<Vec<Part<'_>>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut plain = PlainCode::default();
    plain.visit_file(&syn::parse_str(text).ok()?);
    let breaks = |text: &str| text.matches('\n').count() as u32;
    let (mut parts, mut start, mut counted, mut line) = (Vec::new(), 0, 0, 1);
    for gap in plain.0.into_iter().chain(std::iter::once(text.len()..text.len())) {
        let part = text.get(start..gap.start)?.trim_start();
        let first = gap.start - part.len();
        line += breaks(&text[counted..first]);
        parts.push(Part { text: part, lines: line..=line + breaks(part.trim_end()) });
        (start, counted) = (gap.end, first);
    }
    Some(parts)
}

/// Ranges of bytes, in order.
#[derive(Default)]
struct PlainCode(Vec<Range<usize>>);

impl PlainCode {
    fn add(&mut self, attributes: &[Attribute], signature: &Signature, body: &Block) {
        let mut contents = Contents::default();
        contents.visit_return_type(&signature.output);
        contents.visit_block(body);
        // A constant may call the one, and the other's type comes from its body.
        let is_sealed = signature.constness.is_none() && signature.asyncness.is_none();
        if !is_sealed || contents.may_reach_out || !attributes.iter().all(ignores_body) {
            return;
        }
        let Range { mut start, end } = body.brace_token.span.join().byte_range();
        // Any macro could expand to an `impl`.
        for call in contents.macros {
            self.0.push(start..call.start);
            start = call.end;
        }
        self.0.push(start..end);
    }
}

/// `obligation` reads the assumptions that its function starts with.
fn ignores_body(attribute: &Attribute) -> bool {
    match &Vec::from_iter(attribute.path().segments.iter().map(|segment| &segment.ident))[..] {
        [name] => INERT.iter().any(|inert| *name == inert),
        [facade, name] => (*facade == "kani" || *facade == "refute") && *name != "obligation",
        _ => false,
    }
}

impl Visit<'_> for PlainCode {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.add(&function.attrs, &function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.add(&function.attrs, &function.sig, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function.default.iter().for_each(|body| self.add(&function.attrs, &function.sig, body));
    }
}

#[derive(Default)]
struct Contents {
    macros: Vec<Range<usize>>,
    /// It has an item, an attribute, an opaque type, or syntax that is not understood.
    may_reach_out: bool,
}

impl Visit<'_> for Contents {
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macros.push(call.span().byte_range());
    }

    fn visit_item(&mut self, _: &syn::Item) {
        self.may_reach_out = true;
    }

    fn visit_attribute(&mut self, _: &Attribute) {
        self.may_reach_out = true;
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        use syn::Type::{ImplTrait, Macro, Verbatim};
        self.may_reach_out |= matches!(ty, ImplTrait(_) | Macro(_) | Verbatim(_));
        visit::visit_type(self, ty);
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        self.may_reach_out |= matches!(expression, syn::Expr::Verbatim(_));
        visit::visit_expr(self, expression);
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        self.may_reach_out |= matches!(pattern, syn::Pat::Verbatim(_));
        visit::visit_pat(self, pattern);
    }
}

#[cfg(test)]
mod tests {
    use super::MovedLines;

    /// Whether changing the `1` in this source changes only plain code.
    fn is_plain(source: &str) -> bool {
        syn::parse_file(source).unwrap();
        MovedLines::between(source, &source.replace('1', "2 + 3")).is_some()
    }

    #[test]
    fn plain_code_may_change() {
        for source in [
            "/// é\n#[inline] fn f() -> u8 { 1 }",
            "\u{feff}mod m { impl S { fn f() { assert!(a); g(|| 1); } } }",
            "trait T { fn f() -> u8 { 1 } }",
            "#[kani::requires(a)] fn f() -> u8 { 1 }",
        ] {
            assert!(is_plain(source), "{source}");
        }
    }

    #[test]
    fn nothing_else_may() {
        for source in [
            "const N: usize = 1;",
            "enum E { A = 1 }",
            "fn f(a: [u8; 1]) {}",
            "/// 1\nfn f() {}",
            "const fn f() -> usize { 1 }",
            "async fn f() -> usize { 1 }",
            "fn f() -> Option<impl Sized> { Some(1) }",
            "fn f() -> opaque!() { 1 }",
            "fn f() { g(|| { impl T for [u8; 1] {} }); }",
            "fn f() { implement!(1); }",
            "fn f() { #[cfg(any())] implement!(); 1; }",
            "wrap! { fn f() -> u8 { 1 } }",
            "macro_rules! m { () => { 1 } }",
            "#[refute::obligation] fn f(a: u8) { kani::assume(a < 1); }",
            "#[cfg_attr(kani, refute::obligation)] fn f(a: u8) { kani::assume(a < 1); }",
            "#[kani::requires(a < 1)] fn f(a: u8) {}",
        ] {
            assert!(!is_plain(source), "{source}");
        }
        assert!(MovedLines::between("fn f() {}", "fn f() { implement!(); }").is_none());
        assert!(MovedLines::between("fn f() {}", "fn f() { impl S {} }").is_none());
    }

    #[test]
    fn lines_are_followed_unless_they_are_split() {
        let old = "fn a() {}\nfn b() {\n\n\n}\n\nstruct S;\nfn c() {} fn d() {}\nstruct T;";
        let new = "fn a() {\n}\nfn b() {}\n\nstruct S;\nfn c() {\n} fn d() {}\nstruct T;";
        let moved = MovedLines::between(old, new).unwrap();
        let lines = [1, 2, 4, 7, 8, 9].map(|line| moved.follow(line));
        assert_eq!(lines, [Some(1), Some(3), None, Some(5), None, Some(8)]);
    }
}
