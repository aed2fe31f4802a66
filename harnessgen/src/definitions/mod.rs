//! The constants, functions and macros that give an assumption its meaning. They are found by name
//! among tokens, so those within `verus! {}` count too, and a namesake may be taken for one.

mod scan;
mod words;

use std::collections::{BTreeSet, HashMap};
use std::hash::Hasher;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use words::lex;

/// A longer definition is shown as a hash.
const LONGEST: usize = 60;
/// A type with a name as short as this is taken for a parameter, which could be any type.
const LONGEST_PARAMETER: usize = 2;

#[derive(Default)]
pub struct Definitions(HashMap<String, Vec<Definition>>);

struct Definition {
    kind: Kind,
    /// The head of the block that it is in, such as an `impl`.
    owner: Vec<String>,
    /// A constant's value, or all of a function after its name.
    words: Vec<String>,
    file: PathBuf,
    lines: RangeInclusive<u32>,
    /// If it is used at all, it is a function of the compiled code, at its own lines.
    is_compiled: bool,
    is_type_invariant: bool,
    /// Of each `requires` attribute.
    preconditions: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Constant,
    Function,
    Macro,
    /// Of a macro.
    Invocation,
    Alias,
}

/// Where to start looking.
pub enum Root<'a> {
    /// Rust, or words with the path of a function between backticks.
    Statement(&'a str),
    /// The path of a function, whose body is meant.
    Body(&'a str),
    /// The same, for its `requires` clauses.
    Preconditions(&'a str),
    /// All of Verus's.
    TypeInvariants,
    /// A line whose condition could not be read, in the harness of this name.
    Line { file: &'a Path, line: u32, harness: &'a str },
}

/// Whether a harness reaches a function that starts within these lines of a file.
pub type Reach<'a> = &'a dyn Fn(&Path, &RangeInclusive<u32>) -> bool;

impl Definitions {
    /// A line for each definition that these lead to, which changes when its code does.
    pub fn behind(&self, roots: &[Root], reach: Reach) -> BTreeSet<String> {
        let call = |path: &str| lex(&format!("{}()", path.split("::<").next().unwrap_or(path)));
        let (mut lines, mut pending, mut found) = (BTreeSet::new(), Vec::new(), Vec::new());
        for root in roots {
            match *root {
                Root::Statement(text) if let Some(words) = lex(text) => pending.push(words),
                Root::Statement(text) => {
                    pending.extend(text.split('`').skip(1).step_by(2).filter_map(call))
                }
                Root::Body(path) => pending.extend(call(path)),
                Root::Preconditions(path) => {
                    for (name, definition) in self.named_in(&call(path).unwrap_or_default(), reach)
                    {
                        for clause in &definition.preconditions {
                            lines.insert(format!(
                                "`{name}` requires {}",
                                crate::canonical(&clause.join(" "))
                            ));
                            pending.push(clause.clone());
                        }
                    }
                }
                Root::TypeInvariants => {
                    found.extend(self.all().filter(|(_, it)| it.is_type_invariant))
                }
                Root::Line { file, line, harness } => {
                    let Some(around) = self.macro_around(file, line, harness) else {
                        let text = std::fs::read_to_string(file).unwrap_or_default();
                        let words = text.lines().nth(line.saturating_sub(1) as usize).and_then(lex);
                        lines.extend(
                            words
                                .iter()
                                .map(|words| format!("its line has the hash {}", hash(words))),
                        );
                        pending.extend(words);
                        continue;
                    };
                    // Only what is passed to the macro is followed: its body may be a whole harness.
                    lines.extend(around.iter().map(|(name, definition)| definition.line(name)));
                    pending.extend(
                        around
                            .iter()
                            .flat_map(|(_, it)| it.words.iter())
                            .filter(|word| word.chars().all(|letter| !letter.is_lowercase()))
                            .map(|constant| vec![constant.clone()]),
                    );
                }
            }
        }
        loop {
            for (name, definition) in found.drain(..) {
                if lines.insert(definition.line(name)) {
                    pending.push(definition.words.clone());
                }
            }
            let Some(words) = pending.pop() else { return lines };
            found = self.named_in(&words, reach);
        }
    }

    fn all(&self) -> impl Iterator<Item = (&str, &Definition)> {
        self.0.iter().flat_map(|(name, all)| all.iter().map(move |it| (name.as_str(), it)))
    }

    /// With the invocations that name the harness, or else with all of them.
    fn macro_around(
        &self,
        file: &Path,
        line: u32,
        harness: &str,
    ) -> Option<Vec<(&str, &Definition)>> {
        let around = self.all().filter(|(_, it)| {
            it.kind == Kind::Macro && it.file == file && it.lines.contains(&line)
        });
        let (name, definition) = around.min_by_key(|(_, it)| it.lines.start())?;
        let mut uses = Vec::from_iter(self.0[name].iter().filter(|it| it.kind == Kind::Invocation));
        let is_its = |it: &&Definition| it.words.iter().any(|word| word == harness);
        if uses.iter().any(is_its) {
            uses.retain(is_its);
        }
        Some([definition].into_iter().chain(uses).map(|it| (name, it)).collect())
    }

    fn named_in<'s>(&'s self, words: &[String], reach: Reach) -> Vec<(&'s str, &'s Definition)> {
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let mut found = Vec::new();
        for at in 0..words.len() {
            let Some((name, all)) = self.0.get_key_value(word(at)) else { continue };
            let (before, owner) = (word(at.wrapping_sub(1)), word(at.wrapping_sub(2)));
            let kinds: &[Kind] = match (before, word(at + 1), word(at + 2)) {
                (_, "(", _) | (_, "::", "<") => &[Kind::Function],
                (_, "!", _) => &[Kind::Macro],
                // A function can be passed by its name.
                ("(" | "," | "::" | "", ")" | "," | "", _) => {
                    &[Kind::Constant, Kind::Function, Kind::Macro]
                }
                _ => &[Kind::Constant],
            };
            let is_type = before == "::"
                && owner != "Self"
                && owner.len() > LONGEST_PARAMETER
                && owner.starts_with(char::is_uppercase);
            let fits = |it: &&Definition| {
                (it.kind == Kind::Alias || kinds.contains(&it.kind))
                    && (!is_type || it.owner.iter().any(|word| word == owner || word == "trait"))
                    && (!it.is_compiled || reach(&it.file, &it.lines))
            };
            found.extend(all.iter().filter(fits).map(|it| (name.as_str(), it)));
        }
        found
    }
}

impl Definition {
    fn line(&self, name: &str) -> String {
        let text = self.words.join(" ");
        match self.kind {
            Kind::Constant | Kind::Alias if text.len() <= LONGEST => {
                format!("`{name}` is {}", crate::canonical(&text))
            }
            Kind::Invocation => format!("a use of `{name}!` has the hash {}", hash(&self.words)),
            _ => format!("the code of `{name}` has the hash {}", hash(&self.words)),
        }
    }
}

/// By bytes, as the way in which std hashes a text may change.
fn hash(words: &[String]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(words.join(" ").as_bytes());
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "
        const LOW: i8 = -1;
        const UNUSED: u8 = 1;
        impl Age { fn is_safe(&self) -> bool { match self.0 { 0 => false, x => x>LOW&&even!(x) } } }
        impl Height { fn is_safe(&self) -> bool { true } }
        macro_rules! even { ($x:expr) => { $x % 2 == 0 }; }
        #[cfg_attr(kani, kani::requires(x>=LOW))]
        fn next(x: i8) -> i8 { x + 1 }";

    fn lines(source: &str) -> BTreeSet<String> {
        let mut definitions = Definitions::default();
        definitions.add_file("lib.rs".as_ref(), source);
        definitions.behind(
            &[Root::Statement("`Age::is_safe` holds"), Root::Preconditions("next")],
            &|_, _| true,
        )
    }

    #[test]
    fn only_a_change_of_meaning_shows() {
        let before = lines(SOURCE);
        assert!(
            before.contains("`LOW` is -1") && before.contains("`next` requires x >= LOW"),
            "{before:?}"
        );
        for (from, to) in
            [("-1", "-2"), ("% 2", "% 4"), ("0 => false", "1 => false"), ("x>=", "x>")]
        {
            assert_ne!(lines(&SOURCE.replace(from, to)), before, "{from}");
        }
        let harmless = [
            ("0 => false,", "0 => { /* none */ false }"),
            ("x>LOW&&even!(x)", "x > LOW\n && even!(x),"),
            ("{ true }", "{ false }"),
            ("x + 1", "x + 2"),
            ("u8 = 1", "u8 = 2"),
        ];
        for (from, to) in harmless {
            assert_eq!(lines(&SOURCE.replace(from, to)), before, "{from}");
        }
    }
}
