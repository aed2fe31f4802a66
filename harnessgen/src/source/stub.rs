//! Writes stubs into their targets' source. No edit adds a line, so places keep their numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{FnArg, GenericParam, Generics, Item, Pat, Visibility};

use super::columns::Shift;
use super::resolve::{Body, Definition, declared};
use super::{Change, Columns, Elsewhere, FileId, Patch, Placement, SourceTree};
use crate::{BindingKind, Located};

/// Changes to a [`SourceTree`].
pub struct Edits<'a> {
    tree: &'a SourceTree,
    /// The stubs of each target, by the target's file and the offset of its name.
    targets: BTreeMap<(FileId, usize), (Definition<'a>, Vec<TokenStream>)>,
    others: BTreeSet<Edit>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Edit {
    file: FileId,
    start: usize,
    end: usize,
    rank: i64,
    text: String,
    /// The number of the [`Patch`] that it belongs to.
    patch: Option<usize>,
}

impl Edit {
    fn replace(file: FileId, range: Range<usize>, text: impl ToString) -> Self {
        Self {
            file,
            start: range.start,
            end: range.end,
            rank: 0,
            text: text.to_string(),
            patch: None,
        }
    }

    fn insert(file: FileId, at: usize, text: impl ToString) -> Self {
        Self::replace(file, at..at, text)
    }

    /// It has as many lines as what it replaces.
    fn replacement(&self, original: &str) -> String {
        self.text.replace('\n', " ")
            + &"\n".repeat(original[self.start..self.end].matches('\n').count())
    }
}

impl<'a> Edits<'a> {
    pub fn new(tree: &'a SourceTree) -> Self {
        Self { tree, targets: BTreeMap::new(), others: BTreeSet::new() }
    }

    /// Makes a target call its stub while the harness has that switched on.
    pub fn add_stub(&mut self, Located { module, binding }: &Located) -> Result<(), String> {
        let BindingKind::Stub { replacement } = &binding.kind else { return Ok(()) };
        let targets = self.tree.functions(module, &binding.target)?;
        let stubs = self.tree.functions(module, replacement).unwrap_or_default();
        // A stub from another crate has the same path everywhere.
        let path = stubs.iter().map(|stub| self.expose(stub)).last();
        let path = path.unwrap_or_else(|| replacement.parse().unwrap_or_default());
        for target in targets {
            let call = call(&target, &path, stubs.last())?;
            let key = binding.key.0;
            let mut condition = quote!(__refute_kani::internal::is_switched_on(#module, #key));
            let mut call = quote!(unsafe { #call });
            if target.signature.constness.is_some() {
                let run = quote!(__refute_kani::contracts::call_at_run_time);
                condition = quote!(__refute_kani::contracts::at_run_time() && #run(|| #condition));
                call = quote!(#run(move || #call));
            }
            // Declaring the crate works in every edition, and beside a module named `kani`.
            // The static leaves a mark in the object file if the target is compiled at all.
            let code = binding.key.traced(quote! {
                extern crate kani as __refute_kani;
                #[used]
                static __REFUTE_MARK: fn(&()) = __refute_kani::internal::redirected::<#key, ()>;
                if #condition { return #call; }
            });
            let place = (target.module.file, target.signature.ident.span().byte_range().start);
            self.targets.entry(place).or_insert((target, Vec::new())).1.push(code);
        }
        Ok(())
    }

    /// Does nothing if the crate does not have the file, or the file has since become too short.
    pub fn add_patch(&mut self, number: usize, patch: &Patch) {
        self.add_changes(Some(number), patch);
    }

    /// A patch that is never blamed for an error, and so never dropped.
    pub fn add_declaration(&mut self, patch: &Patch) {
        self.add_changes(None, patch);
    }

    fn add_changes(&mut self, number: Option<usize>, patch: &Patch) {
        let Some(file) = self.tree.files().position(|file| file == patch.file) else { return };
        if patch
            .changes
            .iter()
            .all(|change| self.tree.files[file].text.get(change.range.clone()).is_some())
        {
            self.others.extend(patch.changes.iter().map(|Change { range, text, rank }| Edit {
                rank: *rank,
                patch: number,
                ..Edit::replace(file, range.clone(), text)
            }));
        }
    }

    /// For each change of a patch, the patch's number, its file and its bytes in the new text.
    pub fn patched(&self) -> Vec<(usize, PathBuf, Range<usize>)> {
        let (mut found, mut growth) = (Vec::new(), BTreeMap::<FileId, isize>::new());
        for edit in &self.all() {
            let (file, growth) =
                (&self.tree.files[edit.file], growth.entry(edit.file).or_default());
            let (start, length) =
                (edit.start.saturating_add_signed(*growth), edit.replacement(&file.text).len());
            found.extend(
                edit.patch.map(|number| (number, file.path.clone(), start..start + length)),
            );
            *growth += length as isize - (edit.end - edit.start) as isize;
        }
        found
    }

    /// `stands_for` is asked about each patch, by its number.
    pub fn columns(&self, stands_for: impl Fn(usize) -> Option<Elsewhere>) -> Columns {
        let (mut columns, mut seen) = (Columns::default(), BTreeMap::<FileId, (usize, u32)>::new());
        for edit in &self.all() {
            let file = &self.tree.files[edit.file];
            let (offset, line) = seen.entry(edit.file).or_insert((0, 1));
            (*offset, *line) =
                (edit.start, *line + file.text[*offset..edit.start].matches('\n').count() as u32);
            let width = |text: Option<&str>| text.unwrap_or_default().chars().count() as u32;
            let shift = Shift {
                column: width(file.text[..edit.start].rsplit('\n').next()) + 1,
                removed: width(file.text[edit.start..edit.end].lines().next()),
                added: width(Some(&edit.text)),
                stands_for: edit.patch.and_then(&stands_for),
            };
            columns.0.entry(file.path.clone()).or_default().entry(*line).or_default().push(shift);
        }
        columns
    }

    /// Gives a module a child, whose text is in `file`.
    pub fn add_child(&mut self, parent: &[String], name: &str, file: &Path) {
        self.append(parent, &format!("#[path = {:?}] mod {name};", file.to_string_lossy()));
    }

    /// Lets a file from `refute/` use the names of its parent and of the crate's root.
    pub fn add_imports(&mut self, placement: &Placement) {
        self.append(&placement.module(), "use super::*; use crate::*;");
    }

    fn append(&mut self, path: &[String], items: &str) {
        let modules = self.tree.modules.iter().filter(|module| module.path == path);
        self.others.extend(modules.map(|module| Edit::insert(module.file, module.end, items)));
    }

    /// Empties the files that `gen` wrote.
    pub fn hide_generated(&mut self) {
        let generated = self
            .tree
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| file.text.starts_with(crate::write::MARK));
        self.others.extend(generated.map(|(id, file)| Edit::replace(id, 0..file.text.len(), "")));
    }

    pub fn add_bolero_tests(&mut self) {
        self.others.extend(
            self.tree.bolero_tests().map(|(file, at, attribute)| Edit::insert(file, at, attribute)),
        );
    }

    /// `target` is the name of the binary.
    pub fn add_fuzz_targets(&mut self, target: &str) {
        let found = self.tree.fuzz_targets(target).into_iter();
        self.others.extend(found.map(|(file, range, text)| Edit::replace(file, range, text)));
    }

    /// A replay links the standard library, which brings a panic handler of its own.
    pub fn remove_panic_handlers(&mut self) {
        for module in &self.tree.modules {
            for item in &module.items {
                let Item::Fn(function) = item else { continue };
                for attribute in &function.attrs {
                    if attribute.path().is_ident("panic_handler") {
                        self.others.insert(Edit::replace(
                            module.file,
                            attribute.span().byte_range(),
                            "",
                        ));
                    }
                }
            }
        }
    }

    fn all(&self) -> BTreeSet<Edit> {
        let diversions = self.targets.values().flat_map(|(target, stubs)| divert(target, stubs));
        diversions.chain(self.others.iter().cloned()).collect()
    }

    /// The new text of each file that changes.
    pub fn finish(self) -> Vec<(&'a Path, String)> {
        let erased = self.tree.files.iter().enumerate().filter(|(_, file)| file.verus.is_some());
        let mut texts: BTreeMap<FileId, String> =
            erased.map(|(id, file)| (id, file.text.clone())).collect();
        for edit in self.all().iter().rev() {
            let original = &self.tree.files[edit.file].text;
            let text = texts.entry(edit.file).or_insert_with(|| original.clone());
            text.replace_range(edit.start..edit.end, &edit.replacement(original));
        }
        texts.into_iter().map(|(file, text)| (self.tree.files[file].path.as_path(), text)).collect()
    }

    /// Makes a stub visible in the whole crate, and returns its path from there.
    fn expose(&mut self, stub: &Definition) -> TokenStream {
        let owner = stub.owner.as_ref().unwrap_or(&stub.module.path);
        for (depth, name) in owner.iter().enumerate() {
            for (module, item) in self.tree.items(&owner[..depth]) {
                if let Some((_, visibility)) = declared(item).filter(|(own, _)| own == name) {
                    self.widen(module.file, visibility, item);
                }
            }
        }
        if let Some(visibility) = stub.visibility {
            self.widen(stub.module.file, visibility, stub.signature);
        }
        let (owner, name) =
            (owner.iter().map(|name| format_ident!("r#{name}")), &stub.signature.ident);
        quote!(crate #(::#owner)* :: #name)
    }

    fn widen(&mut self, file: FileId, visibility: &Visibility, item: &dyn ToTokens) {
        let range = match visibility {
            Visibility::Public(_) => return,
            Visibility::Restricted(_) => visibility.span().byte_range(),
            Visibility::Inherited => {
                let start = start_after_attributes(item.to_token_stream());
                start..start
            }
        };
        self.others.insert(Edit::replace(file, range, "pub(crate) "));
    }
}

fn start_after_attributes(item: TokenStream) -> usize {
    let mut words =
        item.into_iter().filter(|token| matches!(token, proc_macro2::TokenTree::Ident(_)));
    words.next().map_or(0, |word| word.span().byte_range().start)
}

/// What a parameter is called once [`divert`] has given each a name.
fn parameter_name(index: usize, input: &FnArg) -> syn::Ident {
    match input {
        FnArg::Receiver(receiver) => receiver.self_token.into(),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                name.ident.clone()
            }
            _ => format_ident!("__refute_argument_{index}"),
        },
    }
}

fn arguments(target: &Definition) -> Vec<syn::Ident> {
    let inputs = target.signature.inputs.iter().enumerate();
    inputs.map(|(index, input)| parameter_name(index, input)).collect()
}

fn generic_names(generics: &Generics) -> impl Iterator<Item = &syn::Ident> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    })
}

fn call(
    target: &Definition,
    path: &TokenStream,
    stub: Option<&Definition>,
) -> Result<TokenStream, String> {
    if target.signature.variadic.is_some() {
        return Err("its target is variadic".to_owned());
    }
    // Generic parameters correspond by position. If their numbers differ, inference has a try.
    let own: Vec<_> = generic_names(&target.signature.generics).collect();
    let outer = target.outer_generics.into_iter().flat_map(generic_names);
    let all: Vec<_> = outer.chain(own.iter().copied()).collect();
    let wanted = stub.map(|stub| generic_names(&stub.signature.generics).count());
    let generics =
        [own, all].into_iter().find(|names| Some(names.len()) == wanted).unwrap_or_default();
    let arguments = arguments(target);
    let wait = target.signature.asyncness.map(|_| quote!(.await));
    Ok(quote!(#path::<#(#generics),*>(#(#arguments),*) #wait))
}

/// The edits that run `stubs` before anything else in `target`.
fn divert(target: &Definition, stubs: &[TokenStream]) -> Vec<Edit> {
    let (file, signature) = (target.module.file, target.signature);
    let names = arguments(target);
    let typed = signature.inputs.iter().zip(&names).filter_map(|(input, name)| match input {
        FnArg::Typed(typed) => Some((typed, name)),
        FnArg::Receiver(_) => None,
    });
    match target.body {
        Body::Block(block) => {
            let mut edits = Vec::new();
            let mut prologue = quote!(#(#stubs;)*);
            for (syn::PatType { pat, .. }, name) in typed {
                if name.to_string().starts_with("__refute") {
                    edits.push(Edit::replace(file, pat.span().byte_range(), name));
                    prologue.extend(quote!(let #pat = #name;));
                }
            }
            // The first statement, not the brace: inner attributes must stay in front.
            let first = block.stmts.first().map_or(block.brace_token.span.close(), Spanned::span);
            edits.push(Edit::insert(file, first.byte_range().start, format!("{prologue} ")));
            edits
        }
        // The declaration is renamed, and a function of ours takes its place.
        Body::Foreign(block, function) => {
            let (name, output, visibility) = (&signature.ident, &signature.output, &function.vis);
            let (real, symbol) = (format_ident!("__refute_real_{name}"), name.to_string());
            let has = |attribute: &syn::Attribute, name| attribute.path().is_ident(name);
            let conditions = block.attrs.iter().chain(&function.attrs).filter(|a| has(a, "cfg"));
            let safety = match signature.safety {
                syn::Safety::Safe(_) => quote!(),
                _ => quote!(unsafe),
            };
            let parameters = typed.map(|(syn::PatType { ty, .. }, name)| quote!(#name: #ty));
            let (abi, generics) = (&block.abi, &signature.generics);
            let wrapper = quote! {
                #(#conditions)* #visibility #safety #abi fn #name #generics (#(#parameters),*) #output {
                    #(#stubs;)*
                    unsafe { #real(#(#names),*) }
                }
            };
            let mut edits = vec![
                Edit::replace(file, name.span().byte_range(), real),
                Edit::insert(file, block.span().byte_range().end, format!(" {wrapper}")),
            ];
            if !function.attrs.iter().any(|attribute| has(attribute, "link_name")) {
                let start = start_after_attributes(function.to_token_stream());
                edits.push(Edit::insert(file, start, quote!(#[link_name = #symbol])));
            }
            edits
        }
    }
}
