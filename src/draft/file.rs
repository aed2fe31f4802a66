//! The draft as a file. It is not `.rs`, so `check` never compiles it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::report::Draft;
use crate::console;
use crate::generate::stamp::{self, State};
use crate::output::escape::printable_line;
use crate::output::from_here;
use crate::project::Package;

const MARK: &str = "Drafted by `cargo refute draft`, format 1";

/// Gives the path. An edited draft is kept, and the new one goes beside it.
pub fn write(package: &Package, draft: &Draft) -> Result<String> {
    let text = stamp::under(&format!("// {MARK}"), &body(draft));
    let plain = |letter: char| if letter.is_alphanumeric() || letter == '_' { letter } else { '-' };
    let stem = String::from_iter(draft.name.replace("::", "-").chars().map(plain));
    let mut path = folder(package).join(format!("{stem}.txt"));
    for number in 2.. {
        if !is_edited(&path, &text)? {
            break;
        }
        console::warning(&format!("{} has been edited, so it is left as it is", from_here(&path)));
        path.set_file_name(format!("{stem}.{number}.txt"));
    }
    let write = std::fs::create_dir_all(folder(package)).and_then(|()| std::fs::write(&path, text));
    write.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(from_here(&path))
}

/// `refute/drafts`, which for a single file has a folder of that file's name, as do its witnesses.
fn folder(package: &Package) -> PathBuf {
    let witnesses = package.witness_folder();
    match witnesses.parent().zip(witnesses.file_name()) {
        Some((all, stem)) if all.ends_with("refute/witnesses") => {
            all.with_file_name("drafts").join(stem)
        }
        _ => witnesses.with_file_name("drafts"),
    }
}

fn is_edited(path: &Path, new: &str) -> Result<bool> {
    match std::fs::read(path) {
        Ok(old) => {
            let state = stamp::state_by(MARK, &String::from_utf8_lossy(&old), new);
            Ok(matches!(state, State::Edited { .. }))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Whatever the lines hold stays within the comment.
fn comment(heading: &str, notes: Vec<String>) -> String {
    let notes = notes.iter().flat_map(|note| note.lines());
    let notes = notes.map(|line| format!("//   {}\n", printable_line(line)));
    format!("\n// {}\n{}", printable_line(heading), String::from_iter(notes))
}

fn body(draft: &Draft) -> String {
    let Draft { name, file, line, .. } = draft;
    let heading = format!("Review these, and paste them above `{name}` at {file}:{line}.");
    let mut text = comment(&heading, Vec::new()).trim_start().to_owned();
    for entry in &draft.clauses {
        let mut notes = entry.notes();
        let heading = format!("{}: {}", entry.verdict.word(), notes.remove(0));
        let unless_present = if entry.is_present { "// " } else { "" };
        text += &format!("{}{unless_present}{}\n", comment(&heading, notes), entry.attribute);
    }
    text += &comment(
        &format!("The whole contract is {}.", draft.verdict.word()),
        [draft.notes(), draft.survivors()].concat(),
    );
    for finding in &draft.findings {
        let (sentence, mut notes) = (&finding.sentence, finding.notes());
        notes.extend(finding.reading.iter().map(|entry| entry.attribute.clone()));
        text +=
            &comment(&format!("FALSE, on line {}: \"{}\"", sentence.line, sentence.text), notes);
    }
    for entry in &draft.rejected {
        let heading =
            format!("Left out as {}: {} {}", entry.verdict.word(), entry.role, entry.clause);
        text += &comment(&heading, entry.notes());
    }
    if !draft.unread.is_empty() {
        text += &comment("No rule fits these sentences of the comment.", draft.unread_notes());
    }
    text + &comment(&format!("Spent: {}.", draft.effort()), Vec::new())
}
