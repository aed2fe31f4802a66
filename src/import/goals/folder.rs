//! The files that one import adds to `refute/`. None takes the place of what the user wrote.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use heck::ToSnakeCase;
use refute_harnessgen::goals::{Signatures, untranslated};
use refute_specs::Name;

use crate::build::obligation_files;
use crate::generate::stamp::{self, State};
use crate::output::from_here;
use crate::project::{Package, Project};
use crate::{console, source_files};

const MARK: &str = "Written by `cargo refute import`";
const LONGEST_STEM: usize = 80;

pub struct Folder {
    path: PathBuf,
    /// Where a file goes that has broken the build.
    aside: PathBuf,
    edition: String,
    /// The files that were there, with their text.
    earlier: Vec<(PathBuf, String)>,
    /// The paths of the crate's functions.
    functions: BTreeSet<String>,
    names: Vec<Name>,
    written: Vec<Written>,
    /// These only give a result to a goal that cannot be checked. Each then gets its old text back.
    temporary: Vec<(PathBuf, String)>,
}

struct Written {
    name: Name,
    path: PathBuf,
    old: String,
    new: String,
    /// The paths of the Rust functions that it calls.
    calls: BTreeSet<String>,
}

impl Folder {
    pub fn open(project: &Project, package: &Package, signatures: &Signatures) -> Result<Self> {
        let path = package.folder.join("refute");
        let read = |file: PathBuf| {
            let text = source_files::read(&file)?;
            stamp::refuse_newer(&file, &text).map(|()| (file, text))
        };
        Ok(Self {
            earlier: obligation_files(&path)?.into_iter().map(read).collect::<Result<_>>()?,
            path,
            aside: project.work.join("unbuilt"),
            edition: package.edition.clone(),
            functions: signatures
                .functions
                .iter()
                .map(|each| each.short_path().to_owned())
                .collect(),
            names: Vec::new(),
            written: Vec::new(),
            temporary: Vec::new(),
        })
    }

    /// Those of the obligations to check.
    pub fn names(&self) -> Vec<String> {
        self.names.iter().map(Name::to_string).collect()
    }

    /// The names for an obligation that no other file or function has, each with its file.
    fn candidates(&self, label: &str) -> impl Iterator<Item = (Name, PathBuf)> {
        let mut stem = Name::new(&label.to_snake_case()).as_str().trim_matches('_').to_owned();
        stem.truncate(LONGEST_STEM);
        // The file's own functions start with these words.
        let is_odd = ["model_", "code_"].iter().any(|start| stem.starts_with(start));
        if is_odd || !stem.starts_with(char::is_alphabetic) || Name::new(&stem).as_str() != stem {
            stem = format!("goal_{stem}").trim_end_matches('_').to_owned();
        }
        let numbered = (1..).map(move |number| match number {
            1 => Name::new(&stem),
            _ => Name::new(&format!("{stem}_{number}")),
        });
        numbered.map(|name| (name.clone(), self.path.join(format!("{name}.rs")))).filter(
            |(name, own)| {
                let mut others = self.earlier.iter().filter(|(file, _)| file != own);
                let defines = |text: &str| {
                    ["(", "<"].iter().any(|next| text.contains(&format!("fn {name}{next}")))
                };
                !self.names.contains(name)
                    && !self.functions.contains(name.as_str())
                    && !others.any(|(_, text)| defines(text))
            },
        )
    }

    /// A file that the user has edited stands for the goal, as long as that is the same.
    pub fn add(
        &mut self,
        label: &str,
        calls: BTreeSet<String>,
        write: impl Fn(&Name) -> String,
    ) -> Result<PathBuf> {
        let mut chosen = None;
        for (name, path) in self.candidates(label) {
            let text = stamped(&self.formatted(write(&name), &path));
            let old = source_files::read(&path)?;
            let new = match stamp::state_by(MARK, &old, &text) {
                State::Edited { is_current: false } => continue,
                State::Edited { is_current: true } => {
                    console::warning(&format!(
                        "{} has been edited, and is checked as it is",
                        from_here(&path)
                    ));
                    None
                }
                _ => Some(source_files::with_line_ends_of(&old, &text)).filter(|new| *new != old),
            };
            chosen = Some((name, path, old, new));
            break;
        }
        let (name, path, old, new) = chosen.expect("there is no end of names");
        if let Some(new) = new {
            source_files::replace(&path, &new)?;
            self.written.push(Written { name: name.clone(), path: path.clone(), old, new, calls });
        }
        self.names.push(name);
        Ok(path)
    }

    /// Rustfmt's time doubles with each level of brackets. Without it the text is only harder to read.
    fn formatted(&self, text: String, path: &Path) -> String {
        const DEEPEST: usize = 14;
        let code = text.lines().filter(|line| !line.starts_with("//")).flat_map(str::bytes);
        let mut depths = code.scan(0usize, |depth, byte| {
            *depth += usize::from(b"([{".contains(&byte));
            *depth = depth.saturating_sub(b")]}".contains(&byte).into());
            Some(*depth)
        });
        match depths.all(|depth| depth <= DEEPEST) {
            true => source_files::format(&text, path, &self.edition).unwrap_or(text),
            false => text,
        }
    }

    pub fn add_untranslated(&mut self, label: &str, why: &str) -> Result<Name> {
        let text = |name: &Name| stamped(&untranslated(name, why));
        // An import that was killed has left its own behind.
        let is_free = |(name, path): &(Name, PathBuf)| {
            !path.exists() || source_files::read(path).is_ok_and(|old| old == text(name))
        };
        let (name, path) = self.candidates(label).find(is_free).expect("there is no end of names");
        source_files::replace(&path, &text(&name))?;
        self.names.push(name.clone());
        self.temporary.push((path, String::new()));
        Ok(name)
    }

    /// After a failed build, makes `unknown` of the goals whose calls of Rust functions do not
    /// compile. Says whether the others can now be checked.
    pub fn isolate(&mut self, builds: impl Fn() -> bool) -> Result<bool> {
        let mut groups = BTreeSet::from_iter(self.written.iter().map(|each| each.calls.clone()));
        groups.retain(|calls| !calls.is_empty());
        let is_alike = |each: &&Written| groups.first() == Some(&each.calls);
        if [0, self.names.len()].contains(&self.written.iter().filter(is_alike).count()) {
            return Ok(false);
        }
        console::status("Looking", "for the goals that do not compile");
        groups.iter().try_for_each(|calls| self.leave_out(calls))?;
        if !builds() {
            return Ok(false);
        }
        for calls in &groups {
            let mut own = self.written.iter().filter(|each| each.calls == *calls);
            own.try_for_each(|each| source_files::replace(&each.path, &each.new))?;
            if builds() {
                continue;
            }
            self.leave_out(calls)?;
            for each in Vec::from_iter(self.written.extract_if(.., |each| each.calls == *calls)) {
                let copy = from_here(&self.copy_aside(&each)?);
                console::warning(&format!(
                    "{} does not compile, and is moved to {copy}",
                    each.name
                ));
                self.temporary.push((each.path, each.old));
            }
        }
        Ok(true)
    }

    fn leave_out(&self, calls: &BTreeSet<String>) -> Result<()> {
        let list = Vec::from_iter(calls.iter().map(String::as_str)).join("` or `");
        let why = format!("its call of `{list}` does not compile");
        let mut own = self.written.iter().filter(|each| each.calls == *calls);
        own.try_for_each(|it| {
            source_files::replace(&it.path, &stamped(&untranslated(&it.name, &why)))
        })
    }

    fn copy_aside(&self, written: &Written) -> Result<PathBuf> {
        let copy = self.aside.join(written.path.file_name().unwrap_or_default());
        source_files::replace(&copy, &written.new).map(|()| copy)
    }

    /// Puts back what was there, since a file that does not compile would stop every later check.
    pub fn withdraw(&self) {
        let withdraw = |each: &Written| self.copy_aside(each).and(restore(&each.path, &each.old));
        match self.written.iter().try_for_each(withdraw) {
            Ok(()) if self.written.is_empty() => {}
            Ok(()) => console::warning(&format!(
                "the new obligations are moved to {}",
                from_here(&self.aside)
            )),
            Err(error) => console::warning(&format!("{error:#}")),
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for (path, old) in &self.temporary {
            if let Err(error) = restore(path, old) {
                console::warning(&format!("{error:#}"));
            }
        }
    }
}

fn restore(path: &Path, old: &str) -> Result<()> {
    if old.is_empty() { source_files::remove(path) } else { source_files::replace(path, old) }
}

fn stamped(body: &str) -> String {
    stamp::under(&format!("// {MARK}"), body)
}
