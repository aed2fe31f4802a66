//! Makes a harness of a `fuzz_target!`. Its body stays where it is.

use std::ops::Range;

use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Ident, Item, ItemMacro, Pat, Token};

use super::{FileId, SourceTree};
use crate::{Assumption, compact, identifier};

/// The arguments of `fuzz_target!`.
struct FuzzTarget {
    set_up: Option<Expr>,
    test: ExprClosure,
}

impl Parse for FuzzTarget {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut set_up = None;
        if input.peek(Ident) && input.peek2(Token![:]) {
            let _init = (input.parse::<Ident>()?, input.parse::<Token![:]>()?);
            set_up = Some(input.parse()?);
            input.parse::<Token![,]>()?;
        }
        Ok(Self { set_up, test: input.parse()? })
    }
}

/// The name of the harness that a fuzz target of this name becomes.
pub fn fuzz_target_harness(target: &str) -> String {
    let name = target.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}

/// What goes before and after the body, in the file with this text.
fn replacements(item: &ItemMacro, text: &str, target: &str) -> Option<[(Range<usize>, String); 3]> {
    let path = &item.mac.path;
    path.segments.last().filter(|last| last.ident == "fuzz_target")?;
    let FuzzTarget { set_up, test } = item.mac.parse_body().ok()?;
    let (pattern, ty) = match test.inputs.first()? {
        Pat::Type(typed) => (&*typed.pat, typed.ty.to_token_stream()),
        untyped => (untyped, quote!(&[u8])),
    };
    let label = compact(pattern);
    let input = match compact(&ty).as_str() {
        "&[u8]" => quote!(kani::fuzz_target::bytes(#label)),
        // As libfuzzer-sys decodes it.
        _ => quote!(kani::fuzz_target::decoded(#label, |bytes| {
            use ::libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};
            (bytes.len() >= <#ty as Arbitrary>::size_hint(0).0).then_some(())?;
            <#ty as Arbitrary>::arbitrary_take_rest(Unstructured::new(bytes)).ok()
        })),
    };
    let statement = "its input is made from a few bytes".to_owned();
    let limit = Assumption::limit("bytes", statement, "`--max-len` sets how many");
    let limit = format!(" - {}", Assumption { location: target.to_owned(), ..limit });
    let name: Ident = syn::parse_str(&identifier(&fuzz_target_harness(target))).ok()?;
    // The harness has a scope of its own, as a target is often named after a function that it
    // calls. The empty target is for libFuzzer's `main`, which is linked but never runs.
    let attributes = &item.attrs;
    let harness = quote! {
        #(#attributes)*
        #[allow(warnings)]
        const _: () = {
            #path!(|_data: &[u8]| {});
            fn __refute_set_up() { #set_up; }
            const _: () = {
                #[doc = #limit]
                #[kani::proof]
                fn #name() { __refute_set_up(); let _ = __fuzz(#input); }
            };
        };
    };
    let (open, close) = match &*test.body {
        Expr::Block(block) if block.label.is_none() => ("", ""),
        _ => ("{", "}"),
    };
    let signature = format!("fn __fuzz({label}:{}){}{open}", compact(&ty), compact(&test.output));
    // The body keeps its column, as the signature takes no more room than what it replaces.
    let (start, body) = (path.span().byte_range().start, test.body.span().byte_range());
    let line_start = text[start..body.start].rfind('\n').map_or(start, |at| start + at + 1);
    let width = text[line_start..body.start].chars().count();
    let (above, beside) = if line_start == start { ("", &*signature) } else { (&*signature, "") };
    Some([
        (start..line_start, above.to_owned()),
        (line_start..body.start, format!("{beside:width$}")),
        (body.end..item.span().byte_range().end, format!("{close} {harness}")),
    ])
}

impl SourceTree {
    /// For the binary of this name, which text to replace with what.
    pub(super) fn fuzz_targets(&self, target: &str) -> Vec<(FileId, Range<usize>, String)> {
        let mut found = Vec::new();
        // What `gen` wrote would only repeat other obligations.
        let is_users = |file: FileId| !self.files[file].text.starts_with(crate::write::MARK);
        for module in self.modules.iter().filter(|module| is_users(module.file)) {
            for item in &module.items {
                let Item::Macro(item) = item else { continue };
                let own =
                    replacements(item, &self.files[module.file].text, target).into_iter().flatten();
                found.extend(own.map(|(range, text)| (module.file, range, text)));
            }
        }
        found
    }
}
