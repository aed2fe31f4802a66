//! Sees natively that a function wrote outside its `modifies` clause.

use std::cell::RefCell;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

#[derive(Default)]
struct Frame {
    allowed: Vec<Range<usize>>,
    watched: Vec<Snapshot>,
}

struct Snapshot {
    name: &'static str,
    addresses: Range<usize>,
    bytes: Vec<u8>,
}

thread_local! {
    static FRAME: RefCell<Frame> = RefCell::default();
}

/// Goes through the kernel, because a raw pointer may dangle and padding is uninitialised.
fn read(addresses: &Range<usize>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(addresses.len()).ok()?;
    bytes.resize(addresses.len(), 0);
    File::open("/proc/self/mem").ok()?.read_exact_at(&mut bytes, addresses.start as u64).ok()?;
    Some(bytes)
}

pub(super) fn allow(addresses: Range<usize>) {
    FRAME.with_borrow_mut(|frame| frame.allowed.push(addresses));
}

pub(super) fn watch(addresses: Range<usize>, name: &'static str) {
    let snapshot = read(&addresses).map(|bytes| Snapshot { name, addresses, bytes });
    FRAME.with_borrow_mut(|frame| frame.watched.extend(snapshot));
}

/// Ends the frame, and names an argument behind which a byte changed that was not allowed to.
pub(super) fn written_without_leave() -> Option<&'static str> {
    let Frame { allowed, watched } = FRAME.take();
    let forbidden = |address| !allowed.iter().any(|range| range.contains(&address));
    let changed = |before: &Snapshot| {
        let now = read(&before.addresses).unwrap_or_default();
        let mut bytes = before.addresses.clone().zip(before.bytes.iter().zip(now));
        bytes.any(|(address, (&old, new))| old != new && forbidden(address))
    };
    watched.into_iter().find(changed).map(|snapshot| snapshot.name)
}
