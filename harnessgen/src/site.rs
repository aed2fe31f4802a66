//! Numbers that identify a function in the same way from its macro and from its source. They are
//! compiled into the code, so they must stay the same when lines move, or cached verdicts would not.

use std::path::Path;

/// Added to the line of a function whose name a macro has made.
const BY_LINE: u64 = 1 << 32;

pub(crate) fn site(file: &Path, line: u32, name: &impl ToString) -> u64 {
    let name = name.to_string();
    of_name(file, &name).wrapping_add(rank(file, line, &name).unwrap_or(BY_LINE + u64::from(line)))
}

/// Whether it is the site of some function with this name.
pub(crate) fn is_named(site: u64, file: &Path, name: &str) -> bool {
    site.wrapping_sub(of_name(file, name)) < 2 * BY_LINE
}

fn of_name(file: &Path, name: &str) -> u64 {
    crate::stable_hash((name, file.canonicalize().ok()))
}

/// How many functions of this name the file has up to this line, if one is on it.
fn rank(file: &Path, line: u32, name: &str) -> Option<u64> {
    let (text, head) = (std::fs::read_to_string(file).ok()?, format!("fn {name}"));
    let own = text.lines().nth((line as usize).checked_sub(1)?)?;
    let count = |text: &str| {
        let rests = text.split(&head).skip(1);
        rests.filter(|rest| rest.starts_with(['(', '<', ' '])).count() as u64
    };
    let end = own.as_ptr().addr() - text.as_ptr().addr() + own.len();
    (count(own) > 0).then(|| count(&text[..end]))
}
