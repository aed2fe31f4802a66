//! What safe code may rely on for a type's values.

pub trait Invariant: Sized {
    fn is_safe(&self) -> bool;
}

macro_rules! always_safe {
    ($($type:ty)*) => {$(
        impl Invariant for $type {
            fn is_safe(&self) -> bool {
                true
            }
        }
    )*};
}

always_safe!(() u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char);
always_safe!(std::time::Duration);
