//! `requires`, `ensures`, `modifies` and `recursion`.
//!
//! The body becomes a closure between its clauses. What each clause does in a given call is decided
//! at run time, by `kani::contracts::Call`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, FnArg, Pat, PointerMutability, ReceiverKind, ReturnType, Signature, Token, Type};

use super::{Clause, Function, Invocation, site};
use crate::compact;

pub(super) const ATTRIBUTES: &[&str] = &["requires", "ensures", "modifies", "recursion"];

pub(super) fn expand(
    invocation: &Invocation,
    first: Clause,
    mut function: Function,
) -> syn::Result<TokenStream> {
    let clauses: Vec<_> = [first].into_iter().chain(function.take_clauses(ATTRIBUTES)).collect();
    let Function { signature, body, .. } = &function;
    // There is no call to wrap. A harness that needs this contract is told that it was not checked.
    if signature.asyncness.is_some() || body.to_string() == ";" {
        return Ok(quote!(#function));
    }
    let name = &signature.ident;
    let named = |name: &'static str| clauses.iter().filter(move |clause| clause.name == name);
    let site = site(&invocation.file, invocation.origins.line(name.span()), name);
    let inductive = named("recursion").next().is_some();

    let requires = named("requires").map(|Clause { arguments, .. }| {
        let requires = Ident::new("requires", start_of(arguments));
        let message = format!("the precondition of `{name}` does not hold");
        quote!(__refute_call.#requires(__refute_call.clause(|| -> bool { #arguments }), #message);)
    });
    let mut history = Vec::new();
    let mut ensures = Vec::new();
    for Clause { arguments, .. } in named("ensures") {
        let known = history.len();
        let condition = take_history(arguments.clone(), &mut history);
        let old = history[known..].iter().map(|(variable, _)| variable);
        let method = Ident::new("ensures", start_of(arguments));
        let message = format!("the postcondition of `{name}` does not hold");
        ensures.push(quote! {
            let __refute_holds = __refute_call.clause(|| {
                #(let #old = #old.unwrap();)*
                ::kani::contracts::holds_for(&__refute_result, #condition)
            });
            __refute_call.#method(__refute_holds, #message);
        });
    }
    let history = history
        .iter()
        .map(|(variable, value)| quote!(let #variable = __refute_call.clause(|| #value);));
    let mut places = Vec::new();
    for clause in named("modifies") {
        let parse_places = Punctuated::<Expr, Token![,]>::parse_terminated;
        places.extend(parse_places.parse2(clause.arguments.clone())?);
    }
    let (frame, rebindings) = (frame(signature, &places), rebindings(signature));
    let output = match &signature.output {
        ReturnType::Type(_, output) if !mentions_impl(quote!(#output)) => quote!(-> #output),
        _ => quote!(),
    };
    let (run, result) = (Ident::new("run", name.span()), format!("{name}()"));
    let checked = quote! {
        let __refute_call = ::kani::contracts::Call::begin(__refute_marker, #site, #inductive);
        #(#requires)*
        #(#history)*
        if __refute_call.has_frame() { #frame }
        let __refute_result = __refute_call.#run(#result, || #output { #rebindings #body });
        #(#ensures)*
        __refute_result
    };
    function.body = match signature.constness {
        None => quote!({ let __refute_marker = || (); #checked }),
        Some(_) => quote!({
            if !::kani::contracts::at_run_time() {
                return #body;
            }
            let __refute_marker = || ();
            ::kani::contracts::call_at_run_time(|| #output { #checked })
        }),
    };
    Ok(quote!(#function))
}

fn start_of(tokens: &TokenStream) -> Span {
    tokens.clone().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}

fn mentions_impl(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_impl(group.stream()),
        other => other.to_string() == "impl",
    })
}

/// Replaces each `old(value)` by a variable, which is added to `history`. This works on tokens, so
/// that it reaches into macro calls.
fn take_history(tokens: TokenStream, history: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            out.push(token);
            continue;
        };
        if group.delimiter() == Delimiter::Parenthesis && ends_with_bare_old(&out) {
            let variable = format_ident!("__refute_old_{}", history.len());
            out.pop();
            out.push(variable.clone().into());
            history.push((variable, group.stream()));
        } else {
            let mut rebuilt = Group::new(group.delimiter(), take_history(group.stream(), history));
            rebuilt.set_span(group.span());
            out.push(rebuilt.into());
        }
    }
    out.into_iter().collect()
}

/// `x.old` and `X::old` are the user's own functions, but `0..old` is not.
fn ends_with_bare_old(tokens: &[TokenTree]) -> bool {
    let mut backwards = tokens.iter().rev().map(|token| match token {
        TokenTree::Group(_) => String::new(),
        other => other.to_string(),
    });
    let [name, before, earlier] = [(); 3].map(|()| backwards.next().unwrap_or_default());
    let is_member = before == "." && earlier != "." || before == ":" && earlier == ":";
    name == "old" && !is_member
}

/// Says where the body may write, and what a native run should watch.
fn frame(signature: &Signature, places: &[Expr]) -> TokenStream {
    let parameters = signature.inputs.iter().filter_map(|input| {
        let (name, lends) = match input {
            FnArg::Receiver(receiver) => {
                let lends = match &receiver.kind {
                    ReceiverKind::Reference(_, _, mutability) => mutability.is_some(),
                    ReceiverKind::Typed(_, ty) => is_mutable_pointer(ty),
                    _ => false,
                };
                (Ident::from(receiver.self_token), lends)
            }
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(pattern) => (pattern.ident.clone(), is_mutable_pointer(&typed.ty)),
                _ => return None,
            },
        };
        let label = name.to_string();
        let watch = lends.then(|| quote!(__refute_call.watch(&raw const *#name, #label);));
        Some(quote!(__refute_call.owns(&#name); #watch))
    });
    // All the places are found before any is overwritten.
    let variables: Vec<_> =
        (0..places.len()).map(|n| format_ident!("__refute_place_{n}")).collect();
    let labels = places.iter().map(|place| match place {
        Expr::Reference(reference) => compact(&reference.expr),
        pointer => format!("*{}", compact(pointer)),
    });
    quote! {
        #(#parameters)*
        #(let #variables = ::kani::contracts::Pointer::address(&(#places));)*
        #(unsafe { __refute_call.modifies(#variables, #labels) };)*
    }
}

fn is_mutable_pointer(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => reference.mutability.is_some(),
        Type::Ptr(pointer) => matches!(pointer.mutability, PointerMutability::Mut(_)),
        Type::Group(group) => is_mutable_pointer(&group.elem),
        _ => false,
    }
}

/// The body gets its own copy of each `mut` parameter, so that a postcondition speaks of the
/// argument that the caller passed, both when it is checked and when it is assumed.
fn rebindings(signature: &Signature) -> TokenStream {
    let rebinding = |input: &FnArg| {
        let FnArg::Typed(typed) = input else { return None };
        let Pat::Ident(pattern) = &*typed.pat else { return None };
        let name = &pattern.ident;
        pattern.mutability.map(|_| match &*typed.ty {
            Type::Reference(to) if to.mutability.is_some() => quote!(let mut #name = &mut *#name;),
            _ => quote!(let mut #name = #name;),
        })
    };
    signature.inputs.iter().filter_map(rebinding).collect()
}
