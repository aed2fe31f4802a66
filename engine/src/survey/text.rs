//! A survey without LLVM, from the text that rustc writes beside each crate's bitcode.
//!
//! It finds only what makes a run unsafe or unrepeatable. That takes no more than the names and the
//! assembly in each definition.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Effect, HOOK_PREFIX, Survey};
use crate::symbols::unreadable;
use crate::{LoadError, Sources};

/// The calls with which rustc instruments code for the fuzzer.
const COVERAGE_PREFIX: &str = "__sanitizer_cov_";

pub fn surveys<'a>(
    sources: &Sources,
    entries: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<Survey>, LoadError> {
    let read =
        |path: PathBuf| std::fs::read_to_string(&path).map_err(|error| unreadable(&path, &error));
    let paths = sources.crates.iter().map(|bitcode| bitcode.with_extension("ll"));
    let texts: Vec<_> = paths.map(read).collect::<Result<_, _>>()?;
    let modules = Vec::from_iter(texts.iter().map(|text| Module::parse(text)));
    entries.into_iter().map(|entry| survey(&modules, entry)).collect()
}

#[derive(Default)]
struct Module<'a> {
    definitions: FxHashMap<String, Definition<'a>>,
    declared_variables: FxHashSet<String>,
}

struct Definition<'a> {
    text: &'a str,
    is_exported: bool,
    is_function: bool,
}

enum Mention {
    Global(String),
    Assembly(String),
}

fn survey(modules: &[Module], entry: &str) -> Result<Survey, LoadError> {
    let exporter = |name: &str| {
        let exports = |module: &Module| module.definitions.get(name).is_some_and(|d| d.is_exported);
        modules.iter().position(exports)
    };
    // Not knowing what it does must not pass for knowing that it does nothing.
    let home = exporter(entry).ok_or_else(|| LoadError(format!("no crate defines `{entry}`")))?;
    let (mut survey, mut seen) = (Survey::default(), FxHashSet::default());
    let mut pending = vec![(home, Mention::Global(entry.to_owned()))];
    while let Some((user, mention)) = pending.pop() {
        let name = match mention {
            Mention::Assembly(text) => {
                survey.effect = survey.effect.or_else(|| Effect::of_assembly(&text));
                continue;
            }
            Mention::Global(name) if seen.insert((user, name.clone())) => name,
            Mention::Global(_) => continue,
        };
        let module = &modules[user];
        if let Some(definition) = module.definitions.get(&name) {
            if !(definition.is_function && name.starts_with(HOOK_PREFIX)) {
                let mentions = Vec::from_iter(definition.text.lines().flat_map(mentions));
                pending.extend(mentions.into_iter().rev().map(|mention| (user, mention)));
            }
        } else if let Some(home) = exporter(&name) {
            pending.push((home, Mention::Global(name)));
        } else if !module.declared_variables.contains(&name)
            && !name.starts_with(HOOK_PREFIX)
            && !name.starts_with(COVERAGE_PREFIX)
        {
            survey.note_external(&name);
        }
    }
    Ok(survey)
}

impl<'a> Module<'a> {
    fn parse(mut rest: &'a str) -> Self {
        let mut module = Self::default();
        while !rest.is_empty() {
            let is_function = rest.starts_with("define ");
            let end = if is_function { "\n}\n" } else { "\n" };
            let text;
            (text, rest) = rest.split_once(end).unwrap_or((rest, ""));
            if is_function || text.starts_with('@') {
                module.add(text, is_function);
            }
        }
        module
    }

    fn add(&mut self, text: &'a str, is_function: bool) {
        let head = text.lines().next().unwrap_or_default();
        let Some(Mention::Global(name)) = mentions(head).into_iter().next() else { return };
        let before_linkage = if is_function { "define " } else { " = " };
        let linkage = head.split_once(before_linkage).and_then(|(_, rest)| rest.split(' ').next());
        if let Some("external" | "extern_weak") = linkage {
            self.declared_variables.insert(name);
        } else {
            let is_exported = !matches!(linkage, Some("private" | "internal"));
            self.definitions.insert(name, Definition { text, is_exported, is_function });
        }
    }
}

/// A quote within a string is escaped by its number, so quotes alone tell strings from code.
fn mentions(line: &str) -> Vec<Mention> {
    let (mut found, mut pieces) = (Vec::new(), line.split('"'));
    while let Some(code) = pieces.next() {
        let (code, string) = match code.split_once(';') {
            Some((before_comment, _)) => (before_comment, None),
            None => (code, pieces.next()),
        };
        let ends_name = |c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c);
        let names = code.split('@').skip(1).filter_map(|rest| rest.split(ends_name).next());
        found.extend(names.filter(|name| !name.is_empty()).map(|n| Mention::Global(n.to_owned())));
        match string {
            Some(name) if code.ends_with('@') => found.push(Mention::Global(unescape(name))),
            Some(text) if code.contains(" asm ") => found.push(Mention::Assembly(unescape(text))),
            Some(_) => {}
            None => break,
        }
    }
    found
}

/// A backslash is followed by two hexadecimal digits, or by another backslash.
fn unescape(mut rest: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let byte = escaped.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(plain.bytes().chain([byte.unwrap_or(b'\\')]));
        rest = escaped.get(if byte.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::{Module, survey};

    const USER: &str = r#"
@table = private constant <{ ptr }> <{ ptr @helper }>
@words = private constant [10 x i8] c"@unlink\22;\\"
@environ = external global ptr
define void @"caf\C3\A9"() {
  ; not @unlink
  call void @local(ptr @words, ptr @environ)
  call void @__refute_assume(i1 true)
  call void @__sanitizer_cov_trace_pc_guard(ptr null)
  call void asm sideeffect "nop", ""()
}
define internal void @local() {
  call void @local()
}
define void @through_a_table() {
  call void @local(ptr @table)
}
define void @through_assembly() {
  call void asm sideeffect inteldialect "nop\0Asyscall", "~{memory}"()
}
declare void @helper()
"#;
    const DEPENDENCY: &str = "
define void @helper() {
  call void @local()
}
define internal void @local() {
  call i32 @unlink(ptr null)
}
define void @__refute_assume(i1 %holds) {
  call i32 @unlink(ptr null)
}
";

    #[test]
    fn only_what_an_entry_refers_to_counts() {
        let modules = [USER, DEPENDENCY].map(Module::parse);
        let effect = |entry| survey(&modules, entry).unwrap().effect.map(|each| each.to_string());
        assert_eq!(effect("café"), None);
        assert!(effect("through_a_table").unwrap().ends_with("`unlink`"));
        assert!(effect("through_assembly").unwrap().ends_with("inline assembly"));
        assert!(survey(&modules, "absent").is_err());
    }
}
