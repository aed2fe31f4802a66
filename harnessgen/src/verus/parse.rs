//! Finds the `verus!` blocks of a file.

use std::ops::Range;

use verus_syn::Item;

use super::{erase, extent};

/// What a file has in `verus!`.
#[derive(Default)]
pub(crate) struct Blocks {
    /// The file as it is written.
    pub text: String,
    /// Of each whole block.
    pub extents: Vec<Range<usize>>,
    /// Each with its module. Those of inline modules are listed apart.
    pub(super) items: Vec<(Vec<String>, Item)>,
    /// The macro's name and delimiters.
    pub(super) wrappers: Vec<Range<usize>>,
    /// What the erased text needs in order to compile.
    pub(super) repairs: Vec<crate::Change>,
    /// For each block that does not parse, `line:column: message`.
    pub(super) errors: Vec<String>,
}

impl Blocks {
    /// Also gives the text as Rust, with everything in its place. `None` if there is no block.
    pub fn find(text: &str, syntax: &syn::File, module: &[String]) -> Option<(Self, String)> {
        let mut blocks = Self::default();
        blocks.search(&syntax.items, module);
        let is_verus = !blocks.wrappers.is_empty() || !blocks.errors.is_empty();
        // The root may have Verus's attributes and no block.
        (is_verus || text.contains("#![verifier")).then(|| {
            blocks.text = text.to_owned();
            let (erased, repairs) = erase::file(&blocks, syntax);
            (Self { repairs, ..blocks }, erased)
        })
    }

    /// For a text that was erased to something that is not Rust.
    pub fn complain(&mut self, error: &syn::Error) {
        let start = error.span().start();
        self.errors.push(format!(
            "{}:{}: this Verus syntax is not supported ({error})",
            start.line,
            start.column + 1
        ));
    }

    fn search(&mut self, items: &[syn::Item], module: &[String]) {
        for item in items {
            match item {
                syn::Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                    self.search(items, &[module, &[ident.to_string()]].concat());
                }
                syn::Item::Macro(call)
                    if call.mac.path.segments.last().is_some_and(|last| last.ident == "verus") =>
                {
                    self.read(call, module)
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, call: &syn::ItemMacro, module: &[String]) {
        // It is there only for Verus itself.
        if call
            .attrs
            .iter()
            .any(|attribute| crate::compact(&attribute.meta) == "cfg(verus_keep_ghost)")
        {
            return;
        }
        let start = |error: &verus_syn::Error| error.span().start();
        if let Some(attribute) =
            call.attrs.iter().find(|attribute| attribute.path().is_ident("cfg"))
        {
            let line = attribute.pound_token.span.start().line;
            return self.errors.push(format!("{line}:1: a `cfg` on a whole `verus!` block is not supported: put it on a module around the block"));
        }
        match verus_syn::parse2::<verus_syn::File>(verus_syn::rejoin_tokens(
            call.mac.tokens.clone(),
        )) {
            Ok(file) => {
                let (whole, delimiters) = (extent(call), call.mac.delimiter.span());
                self.wrappers.push(whole.start..delimiters.open().byte_range().end);
                self.wrappers.push(delimiters.close().byte_range().start..whole.end);
                self.extents.push(whole);
                self.wrappers.extend(file.attrs.iter().map(extent));
                self.add(file.items, module);
            }
            Err(error) => self.errors.push(format!(
                "{}:{}: {error}",
                start(&error).line,
                start(&error).column + 1
            )),
        }
    }

    fn add(&mut self, items: Vec<Item>, module: &[String]) {
        for item in items {
            match item {
                Item::Mod(verus_syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                    self.add(items, &[module, &[ident.to_string()]].concat());
                }
                other => self.items.push((module.to_vec(), other)),
            }
        }
    }

    /// The line and column of an offset, both from 1.
    pub(super) fn position(&self, offset: usize) -> (u32, u32) {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() as u32 + 1, line.chars().count() as u32 + 1)
    }

    /// On one line, without comments.
    pub(super) fn quote(&self, range: Range<usize>) -> String {
        let lines = self.text[range].lines().map(|line| line.split(" //").next().unwrap_or(line));
        Vec::from_iter(lines.flat_map(str::split_whitespace).filter(|word| *word != "#[trigger]"))
            .join(" ")
    }
}
