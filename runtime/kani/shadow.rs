//! A value of the harness's own for each byte of memory.

use crate::mem::hooks::shares_object;

pub struct ShadowMem<T: Copy> {
    initial: T,
    /// Oldest first.
    changes: Vec<(*const u8, T)>,
}

// SAFETY: the pointers are only compared.
unsafe impl<T: Copy + Send> Send for ShadowMem<T> {}
// SAFETY: as above.
unsafe impl<T: Copy + Sync> Sync for ShadowMem<T> {}

impl<T: Copy> ShadowMem<T> {
    pub const fn new(initial: T) -> Self {
        Self { initial, changes: Vec::new() }
    }

    /// An object does not inherit the values of a freed one that had its address.
    pub fn get<U>(&self, pointer: *const U) -> T {
        let byte = pointer as *const u8;
        let is_same = |&&(changed, _): &&(_, T)| shares_object(changed, byte) && changed == byte;
        self.changes.iter().rfind(is_same).map_or(self.initial, |&(_, value)| value)
    }

    pub fn set<U>(&mut self, pointer: *const U, value: T) {
        self.changes.push((pointer as *const u8, value));
    }
}
