//! Overwrites the start of a function with a jump. Nothing is inlined, so every call takes it.

use std::io;

const READ_WRITE_EXECUTE: i32 = 7;

unsafe extern "C" {
    fn mprotect(start: usize, len: usize, protection: i32) -> i32;
    safe fn getpagesize() -> i32;
}

/// # Safety
///
/// Both must be functions with one signature and ABI, and no thread may be running the first.
pub(super) unsafe fn redirect(from: usize, to: usize) -> io::Result<()> {
    if from == to {
        return Ok(());
    }
    let jump = jump(from, to).ok_or(io::ErrorKind::Unsupported)?;
    let page = from - from % getpagesize() as usize;
    // SAFETY: this only adds permissions, to pages that hold code.
    if unsafe { mprotect(page, from + jump.len() - page, READ_WRITE_EXECUTE) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the page is now writable, and functions start 16 bytes apart, more than a jump takes.
    unsafe { std::ptr::copy_nonoverlapping(jump.as_ptr(), from as *mut u8, jump.len()) };
    Ok(())
}

fn jump(from: usize, to: usize) -> Option<Vec<u8>> {
    cfg!(target_arch = "x86_64").then(|| match i32::try_from(to.wrapping_sub(from + 5) as isize) {
        // jmp rel32
        Ok(distance) => [&[0xe9], &distance.to_le_bytes()[..]].concat(),
        // movabs r11, to; jmp r11
        Err(_) => [&[0x49, 0xbb], &to.to_le_bytes()[..], &[0x41, 0xff, 0xe3]].concat(),
    })
}
