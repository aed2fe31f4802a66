//! `use` declarations, one name at a time.

use std::collections::BTreeMap;

use syn::UseTree;
use syn::ext::IdentExt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// It may end in `*` or `as name`.
    pub path: String,
    /// Nothing mentions it. It may be a trait whose methods are called, or a glob that holds what a
    /// macro made. Only the compiler can tell whether it is needed, or even visible.
    pub is_guess: bool,
}

impl Import {
    /// One line for each module.
    pub fn lines<'a>(imports: impl IntoIterator<Item = &'a Self>) -> String {
        let mut modules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for import in imports {
            let (module, name) = import.path.rsplit_once("::").unwrap_or((&import.path, ""));
            modules.entry(module).or_default().push(if name.is_empty() { "self" } else { name });
        }
        let line = |(module, names): (&str, Vec<&str>)| match names[..] {
            ["self"] => format!("use {module};\n"),
            [name] => format!("use {module}::{name};\n"),
            _ => format!("use {module}::{{{}}};\n", names.join(", ")),
        };
        modules.into_iter().map(line).collect()
    }

    /// What some `use` declarations import by name.
    pub fn parse(lines: &str) -> Vec<Self> {
        let mut bindings = Vec::new();
        for item in syn::parse_file(lines).map(|file| file.items).unwrap_or_default() {
            if let syn::Item::Use(item) = item {
                flatten(&item.tree, &[], &mut bindings);
            }
        }
        let import = |(_, path): (_, Vec<String>)| Self { path: join(&path), is_guess: false };
        bindings.into_iter().map(import).collect()
    }
}

/// The names that a `use` binds, with their paths. A glob has no name.
pub(super) fn flatten(
    tree: &UseTree,
    prefix: &[String],
    out: &mut Vec<(Option<String>, Vec<String>)>,
) {
    let extended = |name: &syn::Ident| match name == "self" && !prefix.is_empty() {
        true => prefix.to_vec(),
        false => [prefix, &[name.unraw().to_string()]].concat(),
    };
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &extended(&path.ident), out),
        UseTree::Name(name) => out.push((extended(&name.ident).pop(), extended(&name.ident))),
        UseTree::Rename(name) => {
            out.push((Some(name.rename.unraw().to_string()), extended(&name.ident)));
        }
        UseTree::Glob(_) => out.push((None, prefix.to_vec())),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, prefix, out)),
    }
}

/// A path as text, with `r#` where it is needed.
pub(super) fn join(segments: &[String]) -> String {
    let escape = |name: &String| {
        let is_plain = ["crate", "self", "super", "Self", "_"].contains(&name.as_str())
            || syn::parse_str::<syn::Ident>(name).is_ok();
        if is_plain { name.clone() } else { format!("r#{name}") }
    };
    segments.iter().map(escape).collect::<Vec<_>>().join("::")
}
