//! `proof`, `proof_for_contract` and the attributes that go with them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, LitInt, LitStr, Meta, MetaNameValue, Token, parse_quote};

use super::{Clause, Compilation, Function, Invocation, Planning};
use crate::binding::{Binding, BindingKey, BindingKind};
use crate::record::Harness;
use crate::wire::without_dollar_crate;
use crate::write::COPY_OF;
use crate::{Assumption, compact, stable_hash};

/// Holds an attribute that came before any `proof`, in case another macro adds one.
const DEFERRED: &str = "__deferred";
const STUB_SET: &str = "use_stub_set";
pub(super) const ATTRIBUTES: &[&str] = &[
    "proof",
    "proof_for_contract",
    "should_panic",
    "unwind",
    "solver",
    "stub",
    "stub_verified",
    STUB_SET,
    DEFERRED,
];
/// The option of `proof` for a harness that covers only some of its inputs.
pub(crate) const PARTIAL: &str = "__partial";
/// Left on a harness, so that an attribute which was not recognised in time is not lost silently.
const EXPANDED: &str = "A harness of cargo refute.";

pub(super) fn expand(
    invocation: &Invocation,
    first: Clause,
    mut function: Function,
) -> syn::Result<TokenStream> {
    if function.attributes.iter().any(|attribute| compact(attribute).contains(EXPANDED)) {
        let message =
            format!("write this attribute as `kani::{}`, without renaming it", first.name);
        return Err(Error::new(Span::call_site(), message));
    }
    let was_deferred = first.name == DEFERRED;
    let clauses = [first].into_iter().chain(function.take_clauses(ATTRIBUTES));
    let mut clauses: Vec<Clause> = clauses.map(resume).collect();
    if !clauses.iter().any(|clause| clause.name.starts_with("proof")) {
        for Clause { name, arguments } in clauses.iter().filter(|_| !was_deferred) {
            let name = Ident::new(name, Span::call_site());
            function.attributes.push(parse_quote!(#[::kani::__deferred(#name #arguments)]));
        }
        return Ok(quote!(#function));
    }
    // The set's macro adds its stubs as attributes, and the harness comes back here.
    if let Some(index) = clauses.iter().position(|clause| clause.name == STUB_SET) {
        let set: syn::Path = syn::parse2(clauses.remove(index).arguments)?;
        let others = clauses.iter().map(|Clause { name, arguments }| {
            let name = Ident::new(name, Span::call_site());
            quote!(#[::kani::#name(#arguments)])
        });
        return Ok(quote!(#set::apply! { #(#others)* #function }));
    }
    let signature = &function.signature;
    if !signature.inputs.is_empty() || signature.generics.type_params().next().is_some() {
        let message = "a harness takes no parameters: draw its inputs with `kani::any()`";
        return Err(Error::new_spanned(&signature.ident, message));
    }
    let Compilation {
        unit: Some(unit), planning: Planning::NotStarted | Planning::Done(_), ..
    } = invocation.compilation
    else {
        return Ok(quote!(#function));
    };
    let entry = entry(invocation, unit, &clauses, &function)?;
    // Under `--test`, `#[test]` leaves the function in place. Otherwise it would remove it.
    let tests = function.attributes.iter().filter(|attribute| attribute.path().is_ident("test"));
    let only_in_tests = tests.map(|_| quote!(#[cfg(test)]));
    Ok(quote!(#[doc = #EXPANDED] #function #(#only_in_tests)* #entry))
}

pub(super) fn resume(clause: Clause) -> Clause {
    if clause.name != DEFERRED {
        return clause;
    }
    let mut tokens = clause.arguments.into_iter();
    let name = tokens.next().map(|name| name.to_string()).unwrap_or_default();
    Clause { name, arguments: tokens.collect() }
}

/// The function that the engine and a native run start from, and the record that says it exists.
fn entry(
    invocation: &Invocation,
    unit: &str,
    clauses: &[Clause],
    function: &Function,
) -> syn::Result<TokenStream> {
    let name = &function.signature.ident;
    let text = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => {
            syn::parse2::<LitStr>(pair.value.to_token_stream()).ok()
        }
        _ => None,
    };
    let documentation: Vec<String> =
        function.attributes.iter().filter_map(text).map(|line| line.value()).collect();
    let mut harness = Harness {
        unit: unit.to_owned(),
        ordinal: invocation.ordinal,
        scope: Vec::new(),
        function: name.unraw().to_string(),
        file: invocation.file.clone(),
        line: invocation.origins.line(name.span()),
        unwind: None,
        should_panic: false,
        bindings: Vec::new(),
        recipe: None,
        limits: documentation.iter().filter_map(|line| Assumption::limit_in(line)).collect(),
        is_copy: documentation.first().is_some_and(|line| line.trim_start().starts_with(COPY_OF)),
    };
    let mut set_up = Vec::new();
    let mut schedule = None;
    for clause in clauses {
        let arguments = clause.arguments.clone();
        match clause.name.as_str() {
            "should_panic" => harness.should_panic = true,
            "unwind" => harness.unwind = Some(syn::parse2::<LitInt>(arguments)?.base10_parse()?),
            "proof" if arguments.to_string() == PARTIAL => harness.limits.push(Assumption::limit(
                "bolero",
                "its inputs come from bolero's generators".to_owned(),
                "they limit sizes and depths",
            )),
            "proof" if !arguments.is_empty() => schedule = Some(schedule_option(arguments)?),
            "proof" | "solver" => {}
            _ => {
                let (binding, code) = bind(invocation, &harness, clause)?;
                // The last selection wins, and a contract must not stand in for its own proof.
                let is_proof = binding.kind == BindingKind::ProofForContract;
                set_up.insert(if is_proof { set_up.len() } else { 0 }, code);
                harness.bindings.push(binding);
            }
        }
    }
    let call = match (function.signature.asyncness, schedule) {
        (None, _) => quote!(#name()),
        (Some(_), None) => quote!(::kani::block_on(#name())),
        (Some(_), Some(schedule)) => quote!(::kani::block_on_with_spawn(#name(), #schedule)),
    };
    // Like the obligation that it stands for, it must not lean on the first value of a static.
    set_up.extend(harness.is_copy.then(|| quote!(::kani::draw::prepared())));
    let registration = harness.registration();
    Ok(
        quote!(::kani::__register!(#registration, { #(#set_up;)* ::kani::internal::finish(unsafe { #call }) });),
    )
}

fn schedule_option(arguments: TokenStream) -> syn::Result<Expr> {
    match syn::parse2::<MetaNameValue>(arguments)? {
        option if option.path.is_ident("schedule") => Ok(option.value),
        option => Err(Error::new_spanned(option.path, "the only option of `proof` is `schedule`")),
    }
}

fn bind(
    invocation: &Invocation,
    harness: &Harness,
    clause: &Clause,
) -> syn::Result<(Binding, TokenStream)> {
    let parse_paths = Punctuated::<syn::TypePath, Token![,]>::parse_terminated;
    let paths = parse_paths.parse2(clause.arguments.clone())?;
    let paths: Vec<Expr> = paths.into_iter().map(as_expression).collect();
    let text = |path: &Expr| without_dollar_crate(&compact(path));
    let (kind, target, stub) = match (clause.name.as_str(), &paths[..]) {
        ("stub", [target, stub]) => {
            (BindingKind::Stub { replacement: text(stub) }, target, Some(stub))
        }
        ("stub_verified", [target]) => (BindingKind::StubVerified, target, None),
        ("proof_for_contract", [target]) => (BindingKind::ProofForContract, target, None),
        (name, _) => {
            let expected =
                if name == "stub" { "a function and its replacement" } else { "one function" };
            return Err(Error::new_spanned(
                &clause.arguments,
                format!("`{name}` takes {expected}"),
            ));
        }
    };
    let place =
        (crate::site::site(&harness.file, harness.line, &harness.function), harness.bindings.len());
    let key = BindingKey(stable_hash((place, compact(&clause.arguments))));
    let approach = invocation.compilation.plan.get(&key).cloned().unwrap_or_default();
    let binding = Binding { key, kind, target: text(target), approach };
    let code = binding.set_up(target, stub);
    Ok((binding, code))
}

/// Kani takes `Stack<u8>::push` as well as `Stack::<u8>::push`.
fn as_expression(path: syn::TypePath) -> Expr {
    let syn::TypePath { qself, mut path, .. } = path;
    for segment in &mut path.segments {
        if let syn::PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    Expr::Path(syn::ExprPath { attrs: Vec::new(), qself, path })
}
