//! Generated Rust whose paths can be written in full or imported, and which may have holes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

/// No literal holds these as they are, since literals are escaped, so a user's text stays text.
const PATH: [char; 2] = ['\u{1}', '\u{2}'];
const HOLE: [char; 2] = ['\u{3}', '\u{4}'];

/// Its `Display` keeps the marks, so that [`code!`] can put pieces together.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Code(String);

macro_rules! code {
    ($($format:tt)*) => { $crate::Code::new(format!($($format)*)) };
}
pub(crate) use code;

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

fn replace(text: &str, [open, close]: [char; 2], mut with: impl FnMut(&str) -> String) -> String {
    let mut pieces = text.split(open);
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for (marked, rest) in pieces.filter_map(|piece| piece.split_once(close)) {
        out.extend([&with(marked), rest]);
    }
    out
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

impl Code {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Text that the user's own code has printed.
    pub(crate) fn verbatim(text: &str) -> Self {
        Self(text.replace([PATH[0], PATH[1], HOLE[0], HOLE[1]], ""))
    }

    /// In parentheses, if an operator in front would bind to only a part of it.
    pub(crate) fn as_operand(&self) -> Self {
        use syn::Expr::{Binary, Cast, Range};
        match syn::parse_str(&self.short()) {
            Ok(Binary(_) | Cast(_) | Range(_)) => code!("({self})"),
            _ => self.clone(),
        }
    }

    pub(crate) fn unparenthesised(&self) -> Self {
        match syn::parse_str(&self.short()) {
            Ok(syn::Expr::Paren(_)) => Self(self.0[1..self.0.len() - 1].to_owned()),
            _ => self.clone(),
        }
    }

    /// With `Point { x }` for `Point { x: x }`.
    pub(crate) fn with_shorthand(&self, name: &Self) -> Self {
        Self([",", " }"].iter().fold(self.0.clone(), |text, end| {
            text.replace(&format!(" {name}: {name}{end}"), &format!(" {name}{end}"))
        }))
    }

    /// With just the names of the paths that are in scope already.
    pub(crate) fn without_paths(&self, is_in_scope: impl Fn(&str) -> bool) -> Self {
        Self(replace(&self.0, PATH, |path| {
            if is_in_scope(path) { last_segment(path).to_owned() } else { Self::path(path).0 }
        }))
    }

    /// A type that borrows only what lives for ever.
    pub(crate) fn outliving(&self) -> Self {
        // In a function's type, a lifetime that is left out stands for every lifetime.
        let starts = ["Fn(", "fn(", "FnMut(", "FnOnce("].map(|callable| self.0.find(callable));
        let (outer, signature) =
            self.0.split_at(starts.into_iter().flatten().min().unwrap_or(self.0.len()));
        Self(
            outer.replace("&'static ", "&").replace('&', "&'static ").replace("'_", "'static")
                + signature,
        )
    }

    /// Something that `use` can import. It starts with `crate`, `std` or a dependency's name.
    pub fn path(path: &str) -> Self {
        code!("{}{path}{}", PATH[0], PATH[1])
    }

    pub fn hole(index: usize) -> Self {
        code!("{}{index}{}", HOLE[0], HOLE[1])
    }

    pub fn joined(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect::<Vec<_>>().join(separator))
    }

    pub fn fill(&self, values: &[Self]) -> Self {
        let mut pieces = self.0.split(HOLE[0]);
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for (index, rest) in pieces.filter_map(|piece| piece.split_once(HOLE[1])) {
            let value = index
                .parse()
                .ok()
                .and_then(|index: usize| values.get(index))
                .expect("each hole has a value");
            // A method call would bind more tightly than a borrow.
            let is_receiver =
                value.0.starts_with('&') && rest.starts_with('.') && !rest.starts_with("..");
            out += &if is_receiver { format!("({value}){rest}") } else { format!("{value}{rest}") };
        }
        Self(out)
    }

    /// As it is written within the crate, with no imports.
    pub fn full(&self) -> String {
        replace(&self.0, PATH, str::to_owned)
    }

    /// As people read it.
    pub fn short(&self) -> String {
        replace(&self.0, PATH, |path| last_segment(path).to_owned())
    }
}

/// The `use` lines of one scope.
pub struct Imports {
    /// What the scope calls the crate under test: `crate`, or its name.
    root: String,
    taken: BTreeMap<String, Option<String>>,
}

impl Imports {
    /// `reserved` names mean something else in the scope, so they are never imported.
    pub fn new(root: &str, reserved: impl IntoIterator<Item = String>) -> Self {
        let prelude = ["Box", "Option", "Result", "String", "Vec", "Some", "None", "Ok", "Err"];
        let names = reserved.into_iter().chain(prelude.map(str::to_owned));
        Self { root: root.to_owned(), taken: names.map(|name| (name, None)).collect() }
    }

    /// Notes an import that the scope has anyway.
    pub(crate) fn adopt(&mut self, path: &str) {
        let owner = (!path.contains(" as ")).then(|| path.to_owned());
        self.taken
            .insert(last_segment(path).rsplit(' ').next().unwrap_or_default().to_owned(), owner);
    }

    pub(crate) fn path_of(&self, name: &str) -> Option<String> {
        self.taken.get(name)?.clone()
    }

    /// The text, with each path imported unless its name is taken.
    pub fn write(&mut self, code: &Code) -> String {
        replace(&code.0, PATH, |path| {
            let name = last_segment(path);
            let path = path
                .strip_prefix("crate::")
                .map_or(path.to_owned(), |rest| format!("{}::{rest}", self.root));
            let owner = self.taken.entry(name.to_owned()).or_insert_with(|| Some(path.clone()));
            if owner.as_ref() == Some(&path) { name.to_owned() } else { path }
        })
    }

    /// One line for each module.
    pub fn lines(&self) -> String {
        let mut modules: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (module, name) in
            self.taken.values().flatten().filter_map(|path| path.rsplit_once("::"))
        {
            modules.entry(module).or_default().insert(name);
        }
        let line = |(module, names): (&str, BTreeSet<&str>)| match Vec::from_iter(names)[..] {
            [name] => format!("use {module}::{name};\n"),
            ref names => format!("use {module}::{{{}}};\n", names.join(", ")),
        };
        modules.into_iter().map(line).collect()
    }
}
