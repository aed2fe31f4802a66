//! `engine/src/lib.rs` says what each of these means. No native run gets past the first.

use super::Handle;
use crate::Int;

#[unsafe(no_mangle)]
pub fn __refute_logic_is_on() -> bool {
    false
}

macro_rules! hooks {
    ($(fn $name:ident($($type:ty),*) $(-> $output:ty)?;)*) => {$(
        #[unsafe(no_mangle)]
        pub(crate) fn $name($(_: $type),*) $(-> $output)? {
            unreachable!("only the engine turns logic on")
        }
    )*};
}

hooks! {
    fn __refute_logic_integer(Int) -> Handle;
    fn __refute_logic_truth(bool) -> Handle;
    fn __refute_logic_items(*const u8, usize, usize, u8) -> Handle;
    fn __refute_logic_apply(*const u8, usize, *const Handle, usize) -> Handle;
    fn __refute_logic_holds(Handle) -> bool;
    fn __refute_logic_any(usize, u8) -> u128;
    fn __refute_logic_fill(*mut u8, usize, usize, u8);
    fn __refute_logic_invariant(bool);
    fn __refute_logic_condition() -> bool;
    fn __refute_logic_turns_aside(bool, bool) -> bool;
    fn __refute_logic_conclude(bool, bool);
    fn __refute_logic_replaces(*const u8, usize, u64, bool) -> bool;
    fn __refute_logic_returned(*const u8, usize, u64);
}
