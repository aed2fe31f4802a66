//! The attributes of the stand-in `kani` crate.

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ItemFn, Stmt, parse_macro_input, parse_quote};

/// Registers a harness under its path.
#[proc_macro_attribute]
pub fn proof(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut harness = parse_macro_input!(item as ItemFn);
    // Unwinding costs microseconds, so an assumption becomes the `return` of a written fuzz target.
    for statement in &mut harness.block.stmts {
        if let Some(condition) = assumed(statement) {
            *statement = parse_quote!(if !(#condition) { return; });
        }
    }
    let name = &harness.sig.ident;
    quote! {
        #harness
        kani::inventory::submit! {
            kani::Harness { path: concat!(module_path!(), "::", stringify!(#name)), body: #name }
        }
    }
    .into()
}

/// Lets an attribute compile that means nothing here. A harness that needs one is not run.
#[proc_macro_attribute]
pub fn ignored(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

fn assumed(statement: &Stmt) -> Option<&Expr> {
    let Stmt::Expr(Expr::Call(call), _) = statement else { return None };
    let is_assumption = call.func.to_token_stream().to_string().replace(' ', "") == "kani::assume";
    call.args.first().filter(|_| is_assumption)
}
