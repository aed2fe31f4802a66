//! The time and memory that one request may use.

use std::time::Instant;

use crate::Gap;

const PAGE: u64 = 4096;

#[derive(Clone, Copy)]
pub struct Limits {
    pub deadline: Instant,
    pub memory: u64,
}

impl Limits {
    /// Counts the memory of this process and of the given children.
    pub fn check(&self, children: impl IntoIterator<Item = u32>) -> Result<(), Gap> {
        if Instant::now() >= self.deadline {
            return Err(Gap::Time);
        }
        let used: u64 =
            children.into_iter().chain([std::process::id()]).filter_map(private_bytes).sum();
        if used > self.memory { Err(Gap::Memory) } else { Ok(()) }
    }
}

/// Resident memory that no file backs.
fn private_bytes(process: u32) -> Option<u64> {
    let sizes = std::fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
    let mut pages = sizes.split(' ').skip(1).map(|field| field.parse::<u64>().ok());
    Some(pages.next()??.saturating_sub(pages.next()??) * PAGE)
}
