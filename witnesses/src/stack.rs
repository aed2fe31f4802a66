//! Turns the addresses that a native run logged into places in the source.

use std::convert::Infallible;
use std::path::Path;

use gimli::{Dwarf, EndianSlice, LittleEndian};
use object::{Object, ObjectSection};
use refute_engine::Frame;

/// The runtime counts addresses from the start of this section.
const BASE: &str = "refute_harnesses";
/// These are in the names of the functions between which the frames of interest lie.
const HOOK: &str = "__rust_end_short_backtrace";
const HARNESS: &str = "refute_harness.";

/// The frames from the failure to the harness, innermost first. Without debug information there are
/// none.
pub fn frames(binary: &Path, addresses: &[u64]) -> Vec<Frame> {
    let mut frames = symbolize(binary, addresses).unwrap_or_default();
    let harness = frames.iter().position(|frame| frame.function.contains(HARNESS));
    frames.truncate(harness.unwrap_or(usize::MAX));
    frames
}

pub(crate) fn dwarf<'a>(file: &object::File<'a>) -> Dwarf<EndianSlice<'a, LittleEndian>> {
    let Ok(dwarf) = Dwarf::load(|id| {
        let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, Infallible>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
    });
    dwarf
}

pub(crate) fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

fn symbolize(binary: &Path, addresses: &[u64]) -> Option<Vec<Frame>> {
    // SAFETY: a replay binary is not written to while the run that built it holds the build's lock.
    #[allow(unsafe_code)]
    let bytes = unsafe { memmap2::Mmap::map(&std::fs::File::open(binary).ok()?) }.ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let context = addr2line::Context::from_dwarf(dwarf(&file)).ok()?;
    let (base, symbols) = (file.section_by_name(BASE)?.address(), file.symbol_map());
    let name = |address| symbols.before(address).map(|symbol| demangle(symbol.name()));
    let addresses = addresses.iter().map(|address| address.wrapping_add(base));
    let calls: Vec<_> = addresses.map(|address| (address, name(address))).collect();
    let mut frames = Vec::new();
    for (address, name) in of_interest(&calls) {
        // An instruction that the compiler added, such as a reload, has no line. It serves the next.
        let next_line = || {
            let rows = context.find_location_range(*address, u64::MAX).ok()?;
            let own = symbols.before(*address);
            rows.map(|(start, _, location)| (start.max(*address), location.line))
                .take_while(|&(start, _)| symbols.before(start) == own)
                .find_map(|(start, line)| line.map(|_| start))
        };
        let address = next_line().unwrap_or(*address);
        let Ok(mut inlined) = context.find_frames(address).skip_all_loads() else { continue };
        let first = frames.len();
        while let Ok(Some(addr2line::Frame { function, location, .. })) = inlined.next() {
            let name = function.and_then(|function| Some(demangle(&function.raw_name().ok()?)));
            frames.extend(location.map(|location| Frame {
                function: name.unwrap_or_default(),
                file: location.file.unwrap_or_default().to_owned(),
                line: location.line.unwrap_or_default(),
                column: location.column.unwrap_or_default(),
            }));
        }
        // Line tables give a function's bare name at best.
        if let Some((frame, name)) = frames[first..].last_mut().zip(name.as_ref()) {
            frame.function.clone_from(name);
        }
    }
    Some(frames)
}

/// An address, and the name of its function.
type Call = (u64, Option<String>);

/// Leaves out what starts a harness and what raises a panic. Their lines are in the standard
/// library's debug information, which takes far longer to read than a run does.
fn of_interest(calls: &[Call]) -> &[Call] {
    let has = |(_, name): &Call, mark| name.as_ref().is_some_and(|name| name.contains(mark));
    let calls = calls.split_inclusive(|call| has(call, HARNESS)).next().unwrap_or_default();
    let Some(hook) = calls.iter().position(|call| has(call, HOOK)) else { return calls };
    let raises = |call: &&Call| has(call, "rust_begin_unwind") || has(call, "core::panicking::");
    let calls = &calls[hook + 1..];
    &calls[calls.iter().take_while(raises).count()..]
}
