//! A module that the tool adds to a crate, for tests or harnesses of private items.

use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Item, ItemMod};

use crate::excerpt::{Source, is_for_proofs};
use crate::source::{Module, SourceTree};

pub const MODULE: &str = "refute_regressions";

pub struct TestModule {
    name: String,
    /// The `cfg` predicate under which it is compiled.
    pub condition: &'static str,
    pub file: PathBuf,
    /// The file of its parent.
    pub parent_file: PathBuf,
    pub is_declared: bool,
    /// Where in the parent's file a declaration goes, not counting a byte order mark.
    offset: usize,
    /// The parent's text before that.
    preceding: u64,
    indentation: String,
    /// The value of the `#[path]` that it needs.
    moved_to: Option<String>,
}

impl TestModule {
    /// The module in `parent`. If `shares_folder`, the files beside the crate's root are or could be
    /// another crate's, so that the root's own module must go elsewhere.
    pub fn within(
        source: &Source,
        parent: &[String],
        name: &str,
        shares_folder: bool,
    ) -> Option<Self> {
        let tree = &source.tree;
        let module = find(tree, parent).filter(|_| source.is_ordinary(parent))?;
        let (parent_file, verus) =
            (&tree.files[module.file].path, tree.files[module.file].verus.as_ref());
        let text = verus.map_or(&tree.files[module.file].text, |blocks| &blocks.text);
        let moved_to = (parent.is_empty() && shares_folder).then(|| {
            format!("{}/{name}.rs", parent_file.file_stem().unwrap_or_default().display())
        });
        let file_name = moved_to.clone().unwrap_or(format!("{name}.rs"));
        let known =
            find(tree, &[parent, &[name.to_owned()]].concat()).filter(|it| it.file != module.file);
        let file = match known {
            Some(known) => tree.files[known.file].path.clone(),
            None => children_folder(tree, parent)?.join(file_name),
        };

        // Clippy wants nothing to follow the usual inline module of tests.
        let is_tests = |item: &&Item| matches!(item, Item::Mod(tests) if tests.content.is_some() && is_for_proofs(&tests.attrs));
        let inline = declaration(tree, parent).and_then(|declaration| declaration.content.as_ref());
        let end_of_line = |at: usize| text[at..].find('\n').map_or(text.len(), |end| at + end);
        let before = module.items.iter().take_while(|item| !is_tests(item)).last();
        let offset = match (before, inline) {
            (None, None) => text.trim_end().len(),
            (None, Some((braces, _))) => braces.span.close().byte_range().start,
            (Some(item), _) => {
                let (start, end) = (
                    inline.map_or(0, |(braces, _)| braces.span.open().byte_range().start),
                    item.span().byte_range().end,
                );
                let mut blocks = verus.iter().flat_map(|blocks| &blocks.extents);
                let end = blocks
                    .find(|block| start <= block.start && block.contains(&end))
                    .map_or(end, |block| block.end);
                let rest = text[end..end_of_line(end)].trim_end();
                end + if rest.trim_start().starts_with("//") { rest.len() } else { 0 }
            }
        };
        let line =
            before.and_then(|item| text[..item.span().byte_range().start].rsplit('\n').next());
        let indentation = line.filter(|line| line.trim().is_empty()).unwrap_or_default().to_owned();
        let is_declared = declaration(tree, &[parent, &[name.to_owned()]].concat()).is_some();
        Some(Self {
            name: name.to_owned(),
            condition: "test",
            file,
            parent_file: parent_file.clone(),
            is_declared,
            offset,
            preceding: lines_hash(&text[..offset]),
            indentation,
            moved_to,
        })
    }

    /// Whether the place for the declaration is still where it was in the parent's file.
    pub fn fits(&self, parent_text: &str) -> bool {
        parent_text
            .get(..self.offset_in(parent_text))
            .is_some_and(|text| lines_hash(text) == self.preceding)
    }

    /// Where to insert what, in the text of the parent's file.
    pub fn declaration(&self, parent_text: &str) -> (usize, String) {
        let moved = self.moved_to.as_ref().map(|path| format!("#[path = {path:?}]"));
        let lines = [format!("#[cfg({})]", self.condition)]
            .into_iter()
            .chain(moved)
            .chain([format!("mod {};", self.name)]);
        let text: String = lines.map(|line| format!("\n{}{line}", self.indentation)).collect();
        (self.offset_in(parent_text), format!("\n{text}"))
    }

    /// The same for a stand-in that is always compiled, and is read from `file`.
    pub fn trial_declaration(&self, parent_text: &str, file: &Path) -> (usize, String) {
        let path = file.display().to_string();
        (self.offset_in(parent_text), format!("\n#[path = {path:?}] mod refute_trial;"))
    }

    fn offset_in(&self, text: &str) -> usize {
        self.offset + text.len() - text.trim_start_matches('\u{feff}').len()
    }
}

/// A [`SourceTree`] changes a first line that has a byte order mark or a shebang.
fn lines_hash(text: &str) -> u64 {
    crate::stable_hash(text.split_once('\n').map(|(_, rest)| rest))
}

fn find<'a>(tree: &'a SourceTree, path: &[String]) -> Option<&'a Module> {
    tree.modules.iter().find(|module| module.path == path)
}

fn declaration<'a>(tree: &'a SourceTree, path: &[String]) -> Option<&'a ItemMod> {
    let (name, parent) = path.split_last()?;
    find(tree, parent)?.items.iter().find_map(|item| match item {
        Item::Mod(declaration) if declaration.ident.unraw() == name => Some(declaration),
        _ => None,
    })
}

/// Where rustc looks for the files of a module's children.
fn children_folder(tree: &SourceTree, path: &[String]) -> Option<PathBuf> {
    let file = &tree.files[find(tree, path)?.file].path;
    let (Some((name, parent)), Some(declaration)) = (path.split_last(), declaration(tree, path))
    else {
        return file.parent().map(Path::to_owned);
    };
    let is_moved = declaration.attrs.iter().any(|attribute| attribute.path().is_ident("path"));
    match (declaration.content.is_some(), is_moved) {
        (true, true) => None,
        (true, false) => Some(children_folder(tree, parent)?.join(name)),
        (false, false) if *file == children_folder(tree, parent)?.join(format!("{name}.rs")) => {
            Some(file.with_extension(""))
        }
        (false, _) => file.parent().map(Path::to_owned),
    }
}
