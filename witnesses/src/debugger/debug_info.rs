//! Mends the debug information of large arguments that are passed by value, such as a `Vec`.
//!
//! Such an argument arrives as a pointer, which unoptimised code saves on the stack at once. Yet
//! LLVM says that it is in its register until the first call has returned. A debugger that looks
//! from within that call, as it does after a panic, reads what the callee has left there instead.

use gimli::{DW_OP_GNU_entry_value, EndianSlice, LittleEndian, Reader};
use gimli::{DW_OP_breg0, DW_OP_breg6, DW_OP_breg7, DW_OP_breg15, DW_OP_deref, DW_OP_fbreg};
use object::{Architecture, Object, ObjectSection};

/// Where a variable is while one stretch of code runs, as DWARF 4 lists it.
struct Location<'a> {
    /// That of `start` in the section. `end` follows it.
    offset: usize,
    start: u64,
    end: u64,
    expression: &'a [u8],
}

impl Location<'_> {
    /// `rbp`, `rsp` or the frame's base, which a debugger can work out for any frame.
    fn is_in_frame(&self) -> bool {
        let bases = [DW_OP_breg6.0, DW_OP_breg7.0, DW_OP_fbreg.0];
        self.expression.first().is_some_and(|operation| bases.contains(operation))
    }

    fn is_behind_register(&self) -> bool {
        let registers = DW_OP_breg0.0..=DW_OP_breg15.0;
        !self.is_in_frame() && self.expression.first().is_some_and(|it| registers.contains(it))
    }

    fn is_behind_saved_pointer(&self) -> bool {
        let mut operands = EndianSlice::new(self.expression.get(1..).unwrap_or(&[]), LittleEndian);
        self.is_in_frame()
            && operands.read_sleb128().is_ok()
            && operands.read_u8() == Ok(DW_OP_deref.0)
    }
}

/// Leaves a program that it does not understand as it is.
pub(super) fn mend_arguments(program: &mut [u8]) {
    let file = object::File::parse(&*program).ok();
    let file = file.filter(|file| file.architecture() == Architecture::X86_64);
    let section = file.as_ref().and_then(|file| file.section_by_name(".debug_loc"));
    let Some((start, size)) = section.and_then(|section| section.file_range()) else { return };
    let Some(section) = program.get_mut(start as usize..(start + size) as usize) else { return };
    let ranges =
        Vec::from_iter(lists(section).unwrap_or_default().iter().flat_map(|list| mended(list)));
    for (offset, start, end) in ranges {
        section[offset..][..8].copy_from_slice(&start.to_le_bytes());
        section[offset + 8..][..8].copy_from_slice(&end.to_le_bytes());
    }
}

/// Each is of one variable, and counts from one base address.
fn lists(section: &[u8]) -> gimli::Result<Vec<Vec<Location<'_>>>> {
    let (mut rest, mut lists, mut list) = (EndianSlice::new(section, LittleEndian), vec![], vec![]);
    while !rest.is_empty() {
        let offset = section.len() - rest.len();
        match (rest.read_u64()?, rest.read_u64()?) {
            // The end of a list, or a new base.
            (0, 0) | (u64::MAX, _) => lists.push(std::mem::take(&mut list)),
            (start, end) => {
                let length = rest.read_u16()?;
                let expression = rest.split(length.into())?.slice();
                list.push(Location { offset, start, end, expression });
            }
        }
    }
    Ok(lists)
}

/// The new start and end of each location that needs them, after its offset.
fn mended(list: &[Location]) -> Vec<(usize, u64, u64)> {
    let is_guess = |it: &&Location| it.expression.first() == Some(&DW_OP_GNU_entry_value.0);
    let (in_registers, saved): (Vec<_>, Vec<_>) =
        list.iter().filter(|it| !is_guess(it)).partition(|it| it.is_behind_register());
    let is_one_place = |first: &Location| {
        first.is_behind_saved_pointer() && saved.iter().all(|it| it.expression == first.expression)
    };
    match (list, &saved[..]) {
        ([first, ..], _) if !first.is_behind_register() => Vec::new(),
        // It is never saved, so a debugger had better say that it is gone than show rubbish.
        (_, []) => {
            let long = in_registers.iter().filter(|location| location.end > location.start + 1);
            long.map(|location| (location.offset, location.start, location.end - 1)).collect()
        }
        ([first, .., last], [kept, ..]) if is_one_place(kept) => {
            let start =
                |it: &Location| if it.offset == kept.offset { first.start } else { last.end };
            list.iter().map(|location| (location.offset, start(location), last.end)).collect()
        }
        _ => Vec::new(),
    }
}
