//! Marks the functions that get a generated harness, so that they can be told in rustdoc's output.

use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use serde::{Deserialize, Serialize};
use syn::{Error, LitInt, parse_quote};

use super::{Function, Invocation};
use crate::site::site;

const MARK: &str = "cargo refute generates a harness: ";
/// The error by which a macro stops a compilation for which no harnesses have been planned.
pub const NEEDS_PLAN: &str = "__refute_needs_plan";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub site: u64,
    pub file: PathBuf,
    pub line: u32,
    pub unwind: Option<u32>,
    /// The conditions that it assumes before it does anything else.
    pub conditions: Vec<String>,
    /// Otherwise it has `#[refute::obligation]`.
    pub contract: Option<Contract>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contract {
    pub requires: Vec<String>,
    pub ensures: Vec<String>,
    pub has_frame: bool,
    pub verus: Option<Verus>,
}

/// The clauses are in Verus's language, and their checks are in the body already.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verus {
    /// It has no clause or assertion, so it is checked only on request.
    pub is_bare: bool,
    /// Why it could be given no checks.
    pub refusal: Option<String>,
    /// That of each precondition, if it is in the same file.
    pub lines: Vec<Option<u32>>,
}

/// How far the wrapper has got with a crate's generated harnesses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Planning {
    #[default]
    NotStarted,
    /// Rustdoc is running.
    Reading,
    /// With the sites of the obligations that were found.
    Done(std::collections::BTreeSet<u64>),
}

impl Declaration {
    pub fn in_documentation(text: &str) -> Option<Self> {
        text.lines().rev().find_map(|line| serde_json::from_str(line.split_once(MARK)?.1).ok())
    }

    /// Follows the function of this name to another line. `None` if it is not that function's.
    pub(crate) fn move_to(&mut self, line: u32, name: &str) -> Option<()> {
        let name = crate::identifier(name);
        let is_its_own = crate::site::is_named(self.site, &self.file, &name);
        is_its_own.then(|| (self.site, self.line) = (site(&self.file, line, &name), line))
    }

    fn of(invocation: &Invocation, function: &Function) -> Self {
        let name = &function.signature.ident;
        let (file, line) = (invocation.file.clone(), invocation.origins.line(name.span()));
        Self {
            site: site(&file, line, name),
            file,
            line,
            unwind: None,
            conditions: Vec::new(),
            contract: None,
        }
    }

    fn mark(&self, invocation: &Invocation, function: &mut Function) -> syn::Result<()> {
        let name = &function.signature.ident;
        match &invocation.compilation.planning {
            _ if invocation.compilation.unit.is_none() => {}
            Planning::NotStarted => return Err(Error::new(Span::call_site(), NEEDS_PLAN)),
            Planning::Reading => {
                let text = format!(
                    "{MARK}{}",
                    serde_json::to_string(self).map_err(|error| Error::new_spanned(name, error))?
                );
                function.attributes.push(parse_quote!(#[doc = #text]));
            }
            Planning::Done(sites) if self.contract.is_none() && !sites.contains(&self.site) => {
                return Err(Error::new(
                    Span::call_site(),
                    format!("the obligation `{name}` must be an item of a module"),
                ));
            }
            Planning::Done(_) => {}
        }
        Ok(())
    }
}

pub(super) fn contract(
    invocation: &Invocation,
    contract: Contract,
    function: &mut Function,
) -> syn::Result<()> {
    Declaration {
        conditions: contract
            .verus
            .as_ref()
            .map_or_else(|| contract.requires.clone(), |_| Vec::new()),
        contract: Some(contract),
        ..Declaration::of(invocation, function)
    }
    .mark(invocation, function)
}

/// The attribute that `verus::checks` writes, which holds a [`Contract`] as JSON.
pub(super) fn verus(
    invocation: &Invocation,
    arguments: TokenStream,
    mut function: Function,
) -> syn::Result<TokenStream> {
    let json: syn::LitStr = syn::parse2(arguments)?;
    let own: Contract =
        serde_json::from_str(&json.value()).map_err(|error| Error::new(json.span(), error))?;
    if own.verus.as_ref().is_some_and(|verus| verus.refusal.is_none()) {
        let (site, body) = (Declaration::of(invocation, &function).site, &function.body);
        function.body = quote!({ let __refute_call = ::kani::contracts::Call::begin(|| (), #site, false); #body });
    }
    contract(invocation, own, &mut function)?;
    Ok(quote!(#function))
}

/// `#[refute::obligation]`
pub(super) fn obligation(
    invocation: &Invocation,
    arguments: TokenStream,
    mut function: Function,
) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(Error::new_spanned(arguments, "`obligation` takes no options"));
    }
    let mut declaration = Declaration::of(invocation, &function);
    let leading =
        syn::parse2(function.body.clone()).map(|body| crate::recipe::narrow::leading(&body, &[]));
    // A `let` there would give a parameter's name another meaning.
    if !crate::compact(&function.body).contains("kani::any") {
        declaration.conditions = leading
            .iter()
            .flatten()
            .map(|each| quote::ToTokens::to_token_stream(&each.condition).to_string())
            .collect();
    }
    for clause in
        function.take_clauses(super::harness::ATTRIBUTES).into_iter().map(super::harness::resume)
    {
        match clause.name.as_str() {
            "unwind" => {
                declaration.unwind = Some(syn::parse2::<LitInt>(clause.arguments)?.base10_parse()?)
            }
            "solver" => {}
            other => {
                let message = format!(
                    "`{other}` does not go with `obligation`: write a `#[kani::proof]` harness to use it"
                );
                return Err(Error::new_spanned(&function.signature.ident, message));
            }
        }
    }
    declaration.mark(invocation, &mut function)?;
    Ok(quote!(#function))
}
