//! The functions that can be given a contract, and what is read from one.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use refute_specs::{Expr, Name, notation};
use syn::ext::IdentExt;
use syn::{Attribute, Block, FnArg, ImplItem, Item, Pat, ReceiverKind, ReturnType, Signature};
use syn::{TraitItem, Type};

use super::documentation::Documentation;
use super::guards::{self, Check};
use super::scope::{Parameter, Passing, Scope, is_constant};
use super::sort::{Sort, Types};
use super::{Clause, branches};
use crate::source::{Module, SourceFile};
use crate::{SourceTree, compact};

/// Where a function is written.
pub struct Site<'a> {
    /// The path from the crate's root, with the type's name for a method.
    pub name: String,
    tree: &'a SourceTree,
    source: &'a SourceFile,
    owner: Option<&'a Type>,
    item: &'a dyn ToTokens,
    attributes: &'a [Attribute],
    signature: &'a Signature,
    block: &'a Block,
}

pub struct Function {
    pub name: String,
    /// As its [`SourceTree`] spells it.
    pub file: PathBuf,
    /// Where its name is.
    pub line: u32,
    /// With its comments and attributes, as is `text`.
    pub lines: RangeInclusive<u32>,
    pub text: String,
    pub is_unsafe: bool,

    pub scope: Scope,
    pub documentation: Documentation,
    pub checks: Vec<Check>,
    /// The numbers and constants in its body.
    pub(super) constants: Vec<Expr>,
    /// The branches of its body, as conditions.
    pub(super) cases: Vec<Expr>,
    /// Its attributes but for comments, without spaces.
    attributes: Vec<String>,
    /// The offsets before and after its attributes.
    pub(super) start: usize,
    pub(super) after_attributes: usize,
}

fn without_spaces(code: &str) -> String {
    code.split_whitespace().collect()
}

impl Function {
    pub fn has_precondition(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute.contains("requires("))
    }

    /// Whether it has been pasted already.
    pub fn has(&self, clause: &Clause) -> bool {
        self.attributes.contains(&without_spaces(&clause.attribute(&self.scope)))
    }
}

/// The items of modules, of `impl` blocks and of traits.
pub fn sites(tree: &SourceTree) -> Vec<Site<'_>> {
    let mut found = Vec::new();
    for module in &tree.modules {
        module.items.iter().for_each(|item| gather(tree, module, item, &mut found));
    }
    found
}

fn gather<'a>(tree: &'a SourceTree, module: &'a Module, item: &'a Item, found: &mut Vec<Site<'a>>) {
    let source = &tree.files[module.file];
    let mut add =
        |within: Option<String>, owner, item, attributes, signature: &'a Signature, block| {
            let own = signature.ident.unraw().to_string();
            let name =
                Vec::from_iter(module.path.iter().cloned().chain(within).chain([own])).join("::");
            found.push(Site { name, tree, source, owner, item, attributes, signature, block });
        };
    match item {
        Item::Fn(own) => add(None, None, own, &own.attrs, &own.sig, &own.block),
        Item::Impl(block) => {
            let owner = match &*block.self_ty {
                Type::Path(ty) if let Some(last) = ty.path.segments.last() => {
                    last.ident.to_string()
                }
                other => compact(other),
            };
            for item in &block.items {
                if let ImplItem::Fn(own) = item {
                    let ty = Some(&*block.self_ty);
                    add(Some(owner.clone()), ty, own, &own.attrs, &own.sig, &own.block);
                }
            }
        }
        Item::Trait(of) => {
            for item in &of.items {
                if let TraitItem::Fn(own @ syn::TraitItemFn { default: Some(block), .. }) = item {
                    add(Some(of.ident.to_string()), None, own, &own.attrs, &own.sig, block);
                }
            }
        }
        _ => {}
    }
}

impl Site<'_> {
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// Where its name is.
    pub fn line(&self) -> u32 {
        self.signature.ident.span().start().line as u32
    }

    /// An error says why it can have no drafted contract.
    pub fn read(&self) -> Result<Function, &'static str> {
        if self.signature.asyncness.is_some() {
            return Err("it is `async`");
        } else if self.source.verus.is_some() {
            return Err("its file has `verus!`, whose contracts are in another language");
        }
        let tokens = Vec::from_iter(self.item.to_token_stream());
        let (first, last) = (tokens[0].span(), self.block.brace_token.span.close());
        let word = tokens.iter().find(|token| matches!(token, TokenTree::Ident(_)));
        let (scope, start) = (self.scope(), first.byte_range().start);
        let mut constants = Vec::new();
        gather_constants(self.block.to_token_stream(), &mut constants);
        Ok(Function {
            name: self.name.clone(),
            file: self.source.path.clone(),
            line: self.line(),
            lines: first.start().line as u32..=last.end().line as u32,
            text: self.source.text[start..last.byte_range().end].to_owned(),
            is_unsafe: matches!(self.signature.safety, syn::Safety::Unsafe(_)),
            attributes: (self.attributes.iter().filter(|each| !each.path().is_ident("doc")))
                .map(|each| without_spaces(&each.to_token_stream().to_string()))
                .collect(),
            cases: branches::cases(self.block, &scope),
            documentation: Documentation::read(self.attributes, &scope),
            checks: guards::checks(self.block, &scope),
            scope,
            constants,
            start,
            after_attributes: word.map_or(start, |word| word.span().byte_range().start),
        })
    }

    fn scope(&self) -> Scope {
        let types = Types { tree: self.tree, owner: self.owner };
        let passing = |ty: &Type| match ty {
            Type::Reference(to) if to.mutability.is_some() => Passing::Mutable,
            _ if types.is_copied(ty) => Passing::Kept,
            _ => Passing::Moved,
        };
        let parameter = |input: &FnArg| {
            let (spelling, ty, passing) = match input {
                FnArg::Receiver(receiver) => {
                    let passing = match &receiver.kind {
                        ReceiverKind::Reference(.., Some(_)) => Passing::Mutable,
                        ReceiverKind::Reference(..) => Passing::Kept,
                        _ => self.owner.map_or(Passing::Moved, passing),
                    };
                    ("self".to_owned(), self.owner, passing)
                }
                FnArg::Typed(typed) => {
                    let Pat::Ident(name) = &*typed.pat else { return None };
                    (name.ident.to_string(), Some(&*typed.ty), passing(&typed.ty))
                }
            };
            let sort = ty.map_or(Sort::Other, |ty| types.sort(ty));
            Some(Parameter { name: Name::new(&spelling), spelling, sort, passing })
        };
        let output = match &self.signature.output {
            ReturnType::Type(_, ty) => types.sort(ty),
            ReturnType::Default => Sort::Record(Vec::new()),
        };
        Scope::new(self.signature.inputs.iter().filter_map(parameter).collect(), output)
    }
}

fn gather_constants(tokens: TokenStream, found: &mut Vec<Expr>) {
    let mut is_member = false;
    for token in tokens {
        let text = token.to_string();
        let is_value = match &token {
            TokenTree::Group(group) => {
                gather_constants(group.stream(), found);
                false
            }
            TokenTree::Literal(_) => true,
            // A single capital is more often a type.
            TokenTree::Ident(_) => is_constant(&text) && text.len() > 1 && !is_member,
            TokenTree::Punct(_) => false,
        };
        is_member = text == ":";
        if let Some(Ok(value @ (Expr::Int(_) | Expr::Variable(_)))) =
            is_value.then(|| notation::parse(&text))
            && !found.contains(&value)
        {
            found.push(value);
        }
    }
}
