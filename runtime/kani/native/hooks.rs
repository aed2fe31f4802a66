//! The functions that the engine knows by name, as a native run performs them.
//! `engine/src/lib.rs` says what each means.

use std::fmt;
use std::panic::Location;

use super::playback::{self, Layout};
use super::{end, frame, is_logging, log, next_draw, patch, place, probe};
use crate::Arbitrary;
use crate::input::{Origin, Printer};

macro_rules! draws {
    ($($hook:ident -> $type:ident = |$bits:ident| $value:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub fn $hook() -> $type {
            let $bits = next_draw(stringify!($type));
            let value = $value;
            if is_logging() {
                let mut out = Printer::default();
                value.__show(&mut out);
                log(&["draw", stringify!($type), &out.finish().unwrap_or_default()]);
            }
            value
        }
    )*};
}

draws! {
    __refute_draw_bool -> bool = |bits| bits != 0;
    __refute_draw_char -> char = |bits| char::from_u32(bits as u32).unwrap_or_else(|| end(&["rejected"]));
    __refute_draw_u8 -> u8 = |bits| bits as u8;
    __refute_draw_u16 -> u16 = |bits| bits as u16;
    __refute_draw_u32 -> u32 = |bits| bits as u32;
    __refute_draw_u64 -> u64 = |bits| bits as u64;
    __refute_draw_u128 -> u128 = |bits| bits;
    __refute_draw_usize -> usize = |bits| bits as usize;
    __refute_draw_i8 -> i8 = |bits| bits as i8;
    __refute_draw_i16 -> i16 = |bits| bits as i16;
    __refute_draw_i32 -> i32 = |bits| bits as i32;
    __refute_draw_i64 -> i64 = |bits| bits as i64;
    __refute_draw_i128 -> i128 = |bits| bits as i128;
    __refute_draw_isize -> isize = |bits| bits as isize;
    __refute_draw_f32 -> f32 = |bits| f32::from_bits(bits as u32);
    __refute_draw_f64 -> f64 = |bits| f64::from_bits(bits as u64);
}

#[unsafe(no_mangle)]
pub fn __refute_assume(holds: bool) {
    if !holds {
        __refute_reject();
    }
}

/// The fuzzer replaces this rather than the assumption, whose branch it then sees.
#[unsafe(no_mangle)]
extern "C" fn __refute_reject() -> ! {
    end(&["rejected"])
}

#[unsafe(no_mangle)]
pub fn __refute_assume_labelled(holds: bool, _label: *const u8, _len: usize) {
    __refute_assume(holds);
}

#[unsafe(no_mangle)]
pub fn __refute_draw_below(count: usize) -> usize {
    let value = __refute_draw_usize();
    probe::note_role(":choice");
    __refute_assume(value < count);
    value
}

/// A witness replays whatever limits the search that found it had.
#[unsafe(no_mangle)]
pub fn __refute_draw_size(_kind: u8) -> usize {
    let size = __refute_draw_usize();
    probe::note_role(":size");
    size
}

#[unsafe(no_mangle)]
pub fn __refute_preparing() {
    probe::note_preparing(true);
    log(&["preparing"]);
}

#[unsafe(no_mangle)]
pub fn __refute_prepared() {
    probe::note_preparing(false);
    log(&["prepared"]);
}

#[unsafe(no_mangle)]
pub fn __refute_excuse(is_excused: bool) {
    if is_excused { __refute_preparing() } else { __refute_prepared() }
}

#[unsafe(no_mangle)]
pub(crate) fn __refute_bound(_why: *const u8, _len: usize) {}

#[unsafe(no_mangle)]
pub fn __refute_cover(_met: bool, _label: *const u8, _len: usize) {}

#[unsafe(no_mangle)]
pub(crate) fn __refute_unsupported(what: *const u8, len: usize) {
    // SAFETY: the only caller passes the parts of a `&str`.
    let what = unsafe { std::slice::from_raw_parts(what, len) };
    end(&["unsupported", &String::from_utf8_lossy(what)]);
}

/// # Safety
///
/// Both must be functions with one signature and ABI, and no thread may be running the first.
#[unsafe(no_mangle)]
pub unsafe fn __refute_redirect(from: *const (), to: *const ()) {
    if from == __refute_undefined as *const () {
        __refute_undefined();
    }
    // SAFETY: the caller's promise.
    if let Err(error) = unsafe { patch::redirect(from.addr(), to.addr()) } {
        end(&["unsupported", &format!("a stub cannot be applied natively: {error}")]);
    }
}

#[unsafe(no_mangle)]
pub fn __refute_frame_allow(start: *const u8, len: usize) {
    frame::allow(start.addr()..start.addr() + len);
}

#[unsafe(no_mangle)]
pub fn __refute_frame_enter() {}

#[unsafe(no_mangle)]
pub fn __refute_frame_exit() {}

#[unsafe(no_mangle)]
pub fn __refute_native_watch(start: *const u8, len: usize, name: &'static str) {
    frame::watch(start.addr()..start.addr().saturating_add(len), name);
}

#[unsafe(no_mangle)]
pub fn __refute_native_compare(function: &Location) {
    if let Some(name) = frame::written_without_leave() {
        log(&["frame", &place(function), name]);
    }
}

/// The linker puts this in place of each foreign function that no library defines.
#[unsafe(no_mangle)]
pub extern "C" fn __refute_undefined() {
    end(&["unsupported", "a foreign function that is not linked"]);
}

/// The latest draw steers the run, and is none of the code's inputs.
#[unsafe(no_mangle)]
pub(crate) fn __refute_native_unname() {
    log(&["unnamed"]);
}

/// Whether a replay has used up its witness.
#[unsafe(no_mangle)]
pub(crate) fn __refute_native_is_out_of_draws() -> bool {
    is_logging() && super::lock(&super::DRAWS).is_empty()
}

/// The next panic is that of an invariant, after this many rounds of its loop. Formatting the number
/// into its message would cost the engine.
#[unsafe(no_mangle)]
pub(crate) fn __refute_native_round(rounds: usize) {
    log(&["round", &rounds.to_string()]);
}

/// What a panic from here on shows of an imported goal.
#[unsafe(no_mangle)]
pub(crate) fn __refute_native_goal(state: &str) {
    log(&["goal", state]);
}

/// A line for the message of that panic.
#[unsafe(no_mangle)]
pub(crate) fn __refute_native_aside(text: &dyn Fn() -> String) {
    if is_logging() {
        log(&["aside", &text()]);
    }
}

/// The next panic is a contract's.
#[unsafe(no_mangle)]
pub fn __refute_native_contract() {
    log(&["contract"]);
}

/// Reports a draw that another tool's input stands for.
#[unsafe(no_mangle)]
pub fn __refute_native_transcribe(scalar: &str, bits: u128) {
    log(&["transcribed", scalar, &bits.to_string()]);
}

/// Kani makes the next value from other draws than the facade does.
#[unsafe(no_mangle)]
pub(crate) fn __refute_native_in_kani(layout: &Layout) {
    playback::translate(layout);
}

#[unsafe(no_mangle)]
pub(crate) fn __refute_native_open(origin: &Origin, type_name: fn() -> &'static str) {
    match origin {
        _ if !is_logging() => {}
        Origin::Call(location) => log(&["call", &place(location), type_name()]),
        Origin::Label(label) => log(&["part", label, type_name()]),
    }
}

#[unsafe(no_mangle)]
pub fn __refute_native_close(show: &dyn Fn(&mut Printer)) {
    if !is_logging() {
        return;
    }
    let mut out = Printer::default();
    show(&mut out);
    match out.finish() {
        Some(value) => log(&["close", &value]),
        None => log(&["close"]),
    }
}

/// The engine calls this in place of printing, since formatting the arguments may panic.
#[unsafe(no_mangle)]
pub fn __refute_print(arguments: fmt::Arguments) {
    struct Nowhere;
    impl fmt::Write for Nowhere {
        fn write_str(&mut self, _: &str) -> fmt::Result {
            Ok(())
        }
    }
    if fmt::write(&mut Nowhere, arguments).is_err() {
        panic!("a formatting trait implementation returned an error");
    }
}

/// Whether the bytes are UTF-8. If not, how many are, and the length of the error or else zero.
///
/// # Safety
///
/// The pointer and length must be those of a slice.
#[unsafe(no_mangle)]
unsafe fn __refute_is_utf8(start: *const u8, len: usize, error: &mut [usize; 2]) -> bool {
    // SAFETY: the caller's promise.
    let checked = str::from_utf8(unsafe { std::slice::from_raw_parts(start, len) });
    checked.map_err(|why| *error = [why.valid_up_to(), why.error_len().unwrap_or(0)]).is_ok()
}

/// The engine calls this in place of `str::from_utf8`, which has a path for each mix of character
/// widths and each alignment.
#[unsafe(no_mangle)]
pub fn __refute_from_utf8(bytes: &[u8]) -> Result<&str, std::str::Utf8Error> {
    struct Fields {
        _valid_up_to: usize,
        _error_len: Option<u8>,
    }
    let mut found = [0; 2];
    // SAFETY: the parts are a slice's, and the text has just been checked.
    unsafe {
        if __refute_is_utf8(bytes.as_ptr(), bytes.len(), &mut found) {
            return Ok(str::from_utf8_unchecked(bytes));
        }
    }
    let [valid_up_to, error_len] = found;
    let fields = Fields {
        _valid_up_to: valid_up_to,
        _error_len: (error_len > 0).then_some(error_len as u8),
    };
    // SAFETY: only the engine runs this, and the layout that it rests on is checked below.
    let error: std::str::Utf8Error = unsafe { std::mem::transmute(fields) };
    if (error.valid_up_to(), error.error_len().unwrap_or(0)) != (valid_up_to, error_len) {
        crate::internal::unsupported("this toolchain's `Utf8Error`");
    }
    Err(error)
}
