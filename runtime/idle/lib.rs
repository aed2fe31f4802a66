//! What code that rustc has instrumented calls outside the fuzzer, whose own definitions win.

#![feature(linkage)]
#![no_std]

macro_rules! idle {
    ($($name:ident($($parameter:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        #[linkage = "weak"]
        pub extern "C" fn $name($(_: $parameter),*) {}
    )*};
}

idle! {
    __sanitizer_cov_trace_pc_guard_init(*mut u32, *mut u32);
    __sanitizer_cov_trace_pc_guard(*mut u32);
    __sanitizer_cov_trace_cmp1(u8, u8);
    __sanitizer_cov_trace_cmp2(u16, u16);
    __sanitizer_cov_trace_cmp4(u32, u32);
    __sanitizer_cov_trace_cmp8(u64, u64);
    __sanitizer_cov_trace_const_cmp1(u8, u8);
    __sanitizer_cov_trace_const_cmp2(u16, u16);
    __sanitizer_cov_trace_const_cmp4(u32, u32);
    __sanitizer_cov_trace_const_cmp8(u64, u64);
    __sanitizer_cov_trace_switch(u64, *const u64);
}
