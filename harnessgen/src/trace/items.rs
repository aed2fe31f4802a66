//! Finds a file's functions and types, also within macros, and makes a patch for each.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Generics, Signature, Type};

use super::code::{Code, flatten, line, range};
use super::fields::{self, Variant};
use super::shapes::METAVARIABLE;
use super::{Detail, Instrumented, ItemKey, body};
use crate::source::SourceFile;
use crate::{Change, Patch, compact};

pub struct Items<'a> {
    file: &'a SourceFile,
    out: &'a mut Instrumented,
    /// The type or trait whose functions these are.
    owner: Option<String>,
}

impl<'a> Items<'a> {
    pub fn new(file: &'a SourceFile, out: &'a mut Instrumented) -> Self {
        Self { file, out, owner: None }
    }

    fn key(&self, name: &Ident) -> ItemKey {
        (self.file.path.clone(), range(name).start)
    }

    fn detail(&self, name: &Ident) -> Detail {
        self.out.reduced.get(&self.key(name)).copied().unwrap_or(Detail::Places)
    }

    fn add(&mut self, name: &Ident, changes: Vec<Change>, fallback: Detail) {
        self.out.fallbacks.push((self.key(name), fallback));
        self.out.patches.push(Patch { file: self.file.path.clone(), changes });
    }

    fn within(&mut self, owner: Option<String>, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.owner, owner);
        visit(self);
        self.owner = outer;
    }

    fn function(&mut self, signature: &Signature, block: &Block) {
        let own = &self.file.text[range(&signature.ident)];
        let name = self.owner.as_ref().map_or(own.to_owned(), |owner| format!("{owner}::{own}"));
        self.within(None, |items| items.visit_block(block));
        let detail = self.detail(&signature.ident);
        let fallback = match detail {
            Detail::Places => Detail::Variables,
            Detail::Variables => Detail::Calls,
            Detail::Calls => Detail::Nothing,
            Detail::Nothing => {
                return self.out.hidden.push((
                    name,
                    self.file.path.clone(),
                    line(&signature.ident),
                ));
            }
        };
        let code = Code { file: self.file, sites: &mut self.out.sites, changes: Vec::new() };
        let changes = body::instrument(code, detail, name, signature, block);
        self.add(&signature.ident, changes, fallback);
    }

    fn data(
        &mut self,
        (attributes, name, generics): (&[Attribute], &Ident, &Generics),
        variants: &[Variant],
        end: usize,
    ) {
        let text = fields::implementation(attributes, name, generics, variants);
        if let Some(text) = text.filter(|_| self.detail(name) != Detail::Nothing) {
            let change = Change { rank: -1, ..Change::insert(end, text) };
            self.add(name, vec![change], Detail::Nothing);
        }
    }

    /// Takes whatever reads as a function, from its first qualifier to its body.
    fn functions_among(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let is_word = |token: &TokenTree, words: &[&str]| matches!(token, TokenTree::Ident(word) if words.iter().any(|each| word == each));
        let is_block = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        let mut next = 0;
        while let Some(token) = tokens.get(next) {
            let (before, rest) = tokens.split_at(next);
            next += 1;
            if let TokenTree::Group(group) = token {
                self.functions_among(group.stream());
            } else if is_word(token, &["fn"])
                && let Some(body) = rest.iter().position(is_block)
            {
                // A variable there could be `const`, so the function is written as if it were.
                let qualifiers = before.iter().rev();
                let may_be_const = qualifiers
                    .take_while(|token| !is_block(token) && token.to_string() != ";")
                    .any(|token| {
                        is_word(token, &["const", METAVARIABLE]) || token.to_string() == "$"
                    });
                let text = TokenStream::from_iter(rest[..=body].iter().cloned());
                if let Ok(mut function) = syn::parse2::<syn::ItemFn>(text) {
                    function.sig.constness = may_be_const.then(Default::default);
                    self.function(&function.sig, &function.block);
                    next += body;
                }
            }
        }
    }
}

/// Makes each `$name` one word, which parses in most of the places where it can stand.
fn without_metavariables(tokens: TokenStream) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_dollar =
            |last: &mut TokenTree| matches!(last, TokenTree::Punct(mark) if mark.as_char() == '$');
        let token = match token {
            TokenTree::Group(group) => {
                let mut new = Group::new(group.delimiter(), without_metavariables(group.stream()));
                new.set_span(group.span());
                new.into()
            }
            TokenTree::Ident(name) if let Some(dollar) = out.pop_if(is_dollar) => {
                let span = dollar.span().join(name.span()).unwrap_or(name.span());
                Ident::new(METAVARIABLE, span).into()
            }
            other => other,
        };
        out.push(token);
    }
    out.into_iter().collect()
}

impl Visit<'_> for Items<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function.default.iter().for_each(|block| self.function(&function.sig, block));
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        // The runtime's own allocations are no part of the run.
        if block.trait_.as_ref().is_some_and(|(path, _)| compact(path).ends_with("GlobalAlloc")) {
            return;
        }
        let owner = match &*block.self_ty {
            Type::Path(ty) if let Some(last) = ty.path.segments.last() => {
                self.file.text[range(&last.ident)].to_owned()
            }
            other => format!("<{}>", flatten(&self.file.text[range(other)])),
        };
        self.within(Some(owner), |items| visit::visit_item_impl(items, block));
    }

    fn visit_item_trait(&mut self, block: &syn::ItemTrait) {
        self.within(Some(block.ident.to_string()), |items| visit::visit_item_trait(items, block));
    }

    fn visit_item_struct(&mut self, data: &syn::ItemStruct) {
        let syn::ItemStruct { attrs, ident: name, generics, fields, .. } = data;
        let only = Variant { path: "Self".to_owned(), name, attributes: &[], fields };
        if !compact(data).contains(METAVARIABLE) {
            self.data((attrs, name, generics), &[only], range(data).end);
        }
    }

    fn visit_item_enum(&mut self, data: &syn::ItemEnum) {
        let variants = data.variants.iter().map(|variant| Variant {
            path: format!("Self::{}", variant.ident),
            name: &variant.ident,
            attributes: &variant.attrs,
            fields: &variant.fields,
        });
        if !compact(data).contains(METAVARIABLE) {
            let header = (&data.attrs[..], &data.ident, &data.generics);
            self.data(header, &Vec::from_iter(variants), range(data).end);
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let tokens = without_metavariables(item.mac.tokens.clone());
        if item.ident.is_none() {
            return self.functions_among(tokens);
        }
        // Each rule is a matcher, `=>` and what it expands to.
        let groups = tokens.into_iter().filter(|token| matches!(token, TokenTree::Group(_)));
        self.functions_among(groups.skip(1).step_by(2).collect());
    }

    fn visit_impl_item_macro(&mut self, item: &syn::ImplItemMacro) {
        self.functions_among(item.mac.tokens.clone());
    }
}
