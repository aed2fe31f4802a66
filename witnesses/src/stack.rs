//! Turns the addresses that a native run logged into places in the source.

use std::path::Path;

use gimli::{Dwarf, EndianSlice, LittleEndian};
use object::{Object, ObjectSection};
use refute_engine::Frame;

/// The runtime counts addresses from the start of this section.
const BASE: &str = "refute_harnesses";

/// The frames from the failure to the harness, innermost first. Without debug information there are
/// none.
pub fn frames(binary: &Path, addresses: &[u64]) -> Vec<Frame> {
    let mut frames = symbolize(binary, addresses).unwrap_or_default();
    let find = |frames: &[Frame], mark| frames.iter().position(|f| f.function.contains(mark));
    frames.truncate(find(&frames, "refute_harness.").unwrap_or(usize::MAX));
    frames.drain(..find(&frames, "__rust_end_short_backtrace").map_or(0, |hook| hook + 1));
    frames
}

fn symbolize(binary: &Path, addresses: &[u64]) -> Option<Vec<Frame>> {
    let bytes = std::fs::read(binary).ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let section = |id: gimli::SectionId| {
        let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, ()>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
    };
    let context = addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
    let (base, symbols) = (file.section_by_name(BASE)?.address(), file.symbol_map());
    let demangle = |symbol: &str| format!("{:#}", rustc_demangle::demangle(symbol));
    let mut frames = Vec::new();
    for address in addresses.iter().map(|address| address.wrapping_add(base)) {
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
        if let Some((frame, symbol)) = frames[first..].last_mut().zip(symbols.before(address)) {
            frame.function = demangle(symbol.name());
        }
    }
    Some(frames)
}
