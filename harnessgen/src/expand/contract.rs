//! `requires`, `ensures`, `modifies` and `recursion`.
//!
//! The body becomes a closure between its clauses. What each clause does in a given call is decided
//! at run time, by `kani::contracts::Call`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{
    Expr, FnArg, Item, Pat, PointerMutability, ReceiverKind, ReturnType, Signature, Stmt, Token,
    Type,
};

use super::declaration::{self, Contract};
use super::{Clause, Function, Invocation};
use crate::compact;
use crate::site::site;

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
    // The body of a `const fn` is written twice, but the items in it must exist only once.
    let (items, body) = match signature.constness {
        Some(_) => hoist_items(syn::parse2(body.clone())?),
        None => (Vec::new(), body.clone()),
    };
    let name = &signature.ident;
    let named = |name: &'static str| clauses.iter().filter(move |clause| clause.name == name);
    let site = site(&invocation.file, invocation.origins.line(name.span()), name);
    let inductive = named("recursion").next().is_some();

    let requires = named("requires").map(|Clause { arguments, .. }| {
        let message = format!("the precondition of `{name}` does not hold");
        let holds = quote!(__refute_call.clause(|| -> bool { #arguments }));
        enforce("requires", start_of(arguments), holds, &message)
    });
    let mut history = Vec::new();
    let mut ensures = Vec::new();
    let mut speaks_of_self = false;
    for Clause { arguments, .. } in named("ensures") {
        let known = history.len();
        let condition = take_history(arguments.clone(), &mut history);
        speaks_of_self |= mentions(condition.clone(), "self");
        let old = history[known..].iter().map(|(variable, _)| variable);
        let message = format!("the postcondition of `{name}` does not hold");
        let enforce = enforce("ensures", start_of(arguments), quote!(__refute_holds), &message);
        // A debugger that stops on the clause then knows the result by the clause's name for it.
        let enforce = match name_of_result(arguments) {
            Some(name) => quote! {
                let __refute_result = { let #name = __refute_result; #enforce #name };
            },
            None => enforce,
        };
        ensures.push(quote! {
            let __refute_holds = __refute_call.clause(|| {
                #(let #old = #old.unwrap();)*
                ::kani::contracts::holds_for(&__refute_result, #condition)
            });
            #enforce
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
    let (mut frame, mut rebindings) = (frame(signature, &places), rebindings(signature));
    let mut own_body = body.clone();
    // `self` cannot be bound again, so its copy takes another name, but only where that matters.
    if let Some(receiver) = signature.receiver().filter(|receiver| receiver.mutability.is_some()) {
        let (original, copy) = (&receiver.self_token, format_ident!("__refute_self"));
        if speaks_of_self {
            rebindings.extend(quote!(let mut #copy = #original;));
            own_body = rename_self(own_body, &copy);
        } else {
            frame.extend(quote!(__refute_call.owns(&#original);));
        }
    }
    let captures = captures(signature, &quote!(#rebindings #own_body), speaks_of_self);
    let output = match &signature.output {
        ReturnType::Type(_, output) if !mentions(quote!(#output), "impl") => quote!(-> #output),
        _ => quote!(),
    };
    let (run, result) = (Ident::new("run", name.span()), format!("{name}()"));
    let checked = quote! {
        let __refute_call = ::kani::contracts::Call::begin(__refute_marker, #site, #inductive);
        #(#requires)*
        #(#history)*
        if __refute_call.has_frame() { #frame }
        let __refute_result = __refute_call.#run(#result, || #output { #captures #rebindings #own_body });
        #(#ensures)*
        __refute_result
    };
    function.body = match signature.constness {
        None => quote!({ let __refute_marker = || (); #checked }),
        Some(_) => quote!({
            #(#items)*
            if !::kani::contracts::at_run_time() {
                return #body;
            }
            let __refute_marker = || ();
            ::kani::contracts::call_at_run_time(|| #output { #checked })
        }),
    };
    let texts = |name| named(name).map(|clause| crate::pretty(&clause.arguments)).collect();
    let contract = Contract {
        requires: texts("requires"),
        ensures: texts("ensures"),
        has_frame: !places.is_empty(),
        verus: None,
    };
    declaration::contract(invocation, contract, &mut function)?;
    Ok(quote!(#function))
}

/// A call is placed at its clause only if all of it, from first token to last, has that span.
fn enforce(method: &str, clause: Span, holds: TokenStream, message: &str) -> TokenStream {
    let (call, method) = (quote!(__refute_call), Ident::new(method, clause));
    quote_spanned!(clause=> (#call).#method(#holds, #message);)
}

/// `r` for `|r| ..`, `|&r| ..` and `|r: &u8| ..`.
fn name_of_result(condition: &TokenStream) -> Option<Ident> {
    let closure: syn::ExprClosure = syn::parse2(condition.clone()).ok()?;
    let mut pattern = closure.inputs.first()?;
    loop {
        pattern = match pattern {
            Pat::Type(typed) => &typed.pat,
            Pat::Reference(reference) => &reference.pat,
            // Any other may be a constant or a variant.
            Pat::Ident(name) if !name.ident.to_string().starts_with(char::is_uppercase) => {
                return Some(name.ident.clone());
            }
            _ => return None,
        };
    }
}

/// A debugger sees only what a closure captures. So the body borrows the parameters that it does
/// not use, and all of a `&mut self` unless its result may then hide that from a postcondition.
fn captures(signature: &Signature, body: &TokenStream, speaks_of_self: bool) -> TokenStream {
    let may_hide_self = speaks_of_self && !matches!(signature.output, ReturnType::Default);
    let unused = |name: &Ident| {
        let bare = name.unraw();
        let is_used =
            [format!("{bare}"), format!("r#{bare}")].map(|it| mentions(body.clone(), &it));
        (!is_used.contains(&true)).then(|| quote!(let _ = &#name;))
    };
    let capture = |input: &FnArg| match input {
        FnArg::Receiver(receiver) if receiver.mutability.is_some() => None,
        FnArg::Receiver(receiver) => {
            let name = Ident::from(receiver.self_token);
            match receiver.kind {
                ReceiverKind::Reference(..) if !may_hide_self => Some(quote!(let _ = &*#name;)),
                _ => unused(&name),
            }
        }
        // An attribute may be a `cfg` that removes it.
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(pattern) if typed.attrs.is_empty() => unused(&pattern.ident),
            _ => None,
        },
    };
    signature.inputs.iter().filter_map(capture).collect()
}

/// Macros stay where they are, because their scope is textual.
fn hoist_items(mut block: syn::Block) -> (Vec<Stmt>, TokenStream) {
    let is_item = |statement: &mut Stmt| matches!(statement, Stmt::Item(item) if !matches!(item, Item::Macro(_)));
    let items = block.stmts.extract_if(.., is_item).collect();
    (items, quote!(#block))
}

fn start_of(tokens: &TokenStream) -> Span {
    tokens.clone().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}

fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        TokenTree::Ident(ident) => ident == word,
        _ => false,
    })
}

/// A group with other contents.
fn refill(group: &Group, contents: TokenStream) -> TokenTree {
    let mut refilled = Group::new(group.delimiter(), contents);
    refilled.set_span(group.span());
    refilled.into()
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
            out.push(refill(&group, take_history(group.stream(), history)));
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
        lends.then(|| quote!(__refute_call.watch(&#name, #label);))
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
        #(let #variables = unsafe { ::kani::contracts::Pointer::address(&(#places)) };)*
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
    struct Rebindings(TokenStream);
    impl Visit<'_> for Rebindings {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            let name = &pattern.ident;
            if pattern.mutability.is_some() && pattern.by_ref.is_none() {
                self.0.extend(quote!(let mut #name = #name;));
            }
        }

        fn visit_pat_type(&mut self, typed: &syn::PatType) {
            match (&*typed.pat, &*typed.ty) {
                // Moving a mutable reference would hide it from the postcondition.
                (Pat::Ident(syn::PatIdent { ident, by_ref: None, .. }), Type::Reference(to))
                    if to.mutability.is_some() =>
                {
                    self.0.extend(quote!(let mut #ident = &mut *#ident;));
                }
                (pattern, _) => self.visit_pat(pattern),
            }
        }
    }
    let mut rebindings = Rebindings(TokenStream::new());
    rebindings.visit_signature(signature);
    rebindings.0
}

fn rename_self(tokens: TokenStream, name: &Ident) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut out = TokenStream::new();
    while let Some(token) = tokens.next() {
        let starts_path =
            matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
        out.extend([match token {
            TokenTree::Group(group) => refill(&group, rename_self(group.stream(), name)),
            TokenTree::Ident(word) if word == "self" && !starts_path => name.clone().into(),
            other => other,
        }]);
    }
    out
}
