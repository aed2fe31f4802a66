//! The draft as a file. It is not `.rs`, so `check` never compiles it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::report::Draft;
use crate::generate::stamp::{self, State};
use crate::output::escape::printable_line;
use crate::output::from_here;
use crate::project::Package;
use crate::{console, source_files};

const MARK: &str = "Drafted by `cargo refute draft`";

/// Gives the path. A draft that is edited or in a newer format is kept, and the new one goes beside it.
pub fn write(package: &Package, draft: &Draft) -> Result<String> {
    let text = stamp::under(&format!("// {MARK}"), &body(draft));
    let plain = |letter: char| if letter.is_alphanumeric() || letter == '_' { letter } else { '-' };
    let stem = String::from_iter(draft.name.replace("::", "-").chars().map(plain));
    let mut path = folder(package).join(format!("{stem}.txt"));
    for number in 2.. {
        let Some(reason) = reason_to_keep(&path, &text)? else { break };
        console::warning(&format!("{reason}, so it is left as it is"));
        path.set_file_name(format!("{stem}.{number}.txt"));
    }
    source_files::replace(&path, &text)?;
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

fn reason_to_keep(path: &Path, new: &str) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(old) => {
            let old = String::from_utf8_lossy(&old);
            if let Err(newer) = stamp::refuse_newer(path, &old) {
                return Ok(Some(newer.to_string()));
            }
            let is_edited = matches!(stamp::state_by(MARK, &old, new), State::Edited { .. });
            Ok(is_edited.then(|| format!("{} has been edited", from_here(path))))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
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
