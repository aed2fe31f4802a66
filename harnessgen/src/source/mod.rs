//! A crate's modules as they are written, for following paths that the compiler will not.
//!
//! `cfg` is not evaluated: a name may have several definitions, and all of them are used.

mod bodies;
mod bolero;
mod columns;
mod libfuzzer;
mod patch;
mod placement;
mod resolve;
mod stub;

use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::{Attribute, Item};

pub use bodies::MovedLines;
pub use bolero::BoleroTest;
pub use columns::{Columns, Elsewhere};
pub use libfuzzer::fuzz_target_harness;
pub use patch::{Change, Patch};
pub use placement::Placement;
pub(crate) use placement::words;
pub use stub::Edits;

use crate::Located;
use crate::verus::Blocks;

pub struct SourceTree {
    pub(crate) files: Vec<SourceFile>,
    pub(crate) modules: Vec<Module>,
    imports_from_root: bool,
}

pub(crate) struct SourceFile {
    pub path: PathBuf,
    /// With what only Verus reads blanked.
    pub text: String,
    pub verus: Option<Blocks>,
}

/// An index into [`SourceTree::files`].
type FileId = usize;

pub(crate) struct Module {
    /// From the crate's root, whose own path is empty.
    pub path: Vec<String>,
    pub file: FileId,
    pub items: Vec<Item>,
    /// The offset in its file at which an item can be added.
    end: usize,
}

/// Deeper than any real crate. A `#[path]` behind a `cfg` could form a cycle.
const MAX_DEPTH: usize = 32;

impl SourceTree {
    /// Files that are missing or do not parse are left out. If they matter, rustc says so.
    pub fn load(root: &Path, edition: &str) -> Self {
        let imports_from_root = edition == "2015";
        let mut tree = Self { files: Vec::new(), modules: Vec::new(), imports_from_root };
        tree.add_file(root, Vec::new(), true);
        tree
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    pub fn has_verus(&self) -> bool {
        self.files.iter().any(|file| file.verus.is_some())
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        self.files.iter().any(|file| words.iter().any(|word| file.text.contains(word)))
    }

    /// Where the function that a contract attribute names is written.
    pub fn sites(&self, located: &Located) -> Result<Vec<u64>, String> {
        let definitions = self.functions(&located.module, &located.binding.target)?;
        let site = |definition: &resolve::Definition| {
            let name = &definition.signature.ident;
            let file = &self.files[definition.module.file].path;
            crate::site::site(file, name.span().start().line as u32, name)
        };
        Ok(definitions.iter().map(site).collect())
    }

    /// `owns_folder`: its child modules are beside it, as for `mod.rs`, not in a folder of its name.
    fn add_file(&mut self, path: &Path, module: Vec<String>, owns_folder: bool) {
        let Ok(text) = std::fs::read_to_string(path) else { return };
        // Offsets into the text must agree with the parser's, which skips these.
        let text = text.trim_start_matches('\u{feff}');
        let has_shebang = text.starts_with("#!/");
        let text = if has_shebang { text.replacen("#!", "//", 1) } else { text.to_owned() };
        // A comment on the last line must not swallow what is added after it.
        let text = if text.ends_with('\n') { text } else { text + "\n" };
        // Rustc will report the errors of a file that does not parse, if the file is compiled.
        let Ok(syntax) = syn::parse_file(&text) else { return };
        let (text, syntax, verus) = match Blocks::find(&text, &syntax, &module) {
            Some((mut blocks, erased)) => match syn::parse_file(&erased) {
                Ok(plain) => (erased, plain, Some(blocks)),
                Err(error) => {
                    blocks.complain(&error);
                    (text, syntax, Some(blocks))
                }
            },
            None => (text, syntax, None),
        };
        let end = text.len();
        let known = self.files().position(|known| known == path);
        let file = known.unwrap_or_else(|| {
            self.files.push(SourceFile { path: path.to_owned(), text, verus });
            self.files.len() - 1
        });
        let folder = path.parent().unwrap_or(path);
        let children = if owns_folder { folder.to_owned() } else { path.with_extension("") };
        self.add_module(Module { path: module, file, items: syntax.items, end }, folder, &children);
    }

    /// A `#[path]` is relative to `base`. Other modules are in `children`.
    fn add_module(&mut self, module: Module, base: &Path, children: &Path) {
        for item in module.items.iter().filter(|_| module.path.len() < MAX_DEPTH) {
            let Item::Mod(child) = item else { continue };
            let name = child.ident.unraw().to_string();
            let path = [&module.path[..], std::slice::from_ref(&name)].concat();
            let moved = explicit_paths(&child.attrs);
            if let Some((braces, items)) = &child.content {
                let end = braces.span.close().byte_range().start;
                let folder = moved.first().map_or(children.join(&name), |moved| base.join(moved));
                let inline = Module { path, file: module.file, items: items.clone(), end };
                self.add_module(inline, &folder, &folder);
                continue;
            }
            for moved in &moved {
                self.add_file(&base.join(moved), path.clone(), true);
            }
            if !child.attrs.iter().any(|attribute| attribute.path().is_ident("path")) {
                self.add_file(&children.join(format!("{name}.rs")), path.clone(), false);
                self.add_file(&children.join(&name).join("mod.rs"), path, true);
            }
        }
        self.modules.push(module);
    }
}

/// The values of `#[path = ".."]` and `#[cfg_attr(.., path = "..")]`.
fn explicit_paths(attributes: &[Attribute]) -> Vec<String> {
    use syn::{Expr, ExprLit, Lit, Meta, Token, punctuated::Punctuated};
    let unwrap_cfg_attr = |attribute: &Attribute| match attribute.path().is_ident("cfg_attr") {
        true => attribute
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .map_or(Vec::new(), |list| list.into_iter().skip(1).collect()),
        false => vec![attribute.meta.clone()],
    };
    let value = |meta| match meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().flat_map(unwrap_cfg_attr).filter_map(value).collect()
}
