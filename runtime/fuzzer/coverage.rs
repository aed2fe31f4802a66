//! What instrumented code reports as it runs: the edges that it takes, and what it compares.

use std::ops::Range;

use crate::cycle;
use crate::kept::kept;
use crate::random::mix;

const MOST_COMPARISONS: usize = 1024;
const LONGEST_TEXT: usize = 32;
const MOST_CASES: usize = 64;
const SITES: usize = 1 << 14;

/// Two values that differed. If one is a constant, it is the first.
#[derive(Clone, Copy)]
pub enum Comparison {
    Numbers { operands: [u128; 2], width: u32, has_constant: bool },
    Floats([f64; 2]),
    Texts { operands: [[u8; LONGEST_TEXT]; 2], len: usize },
}

/// What is done with comparisons.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attention {
    None,
    /// A distance between the operands that is new at its site counts as coverage.
    Distances,
    Operands,
}

/// None of its vectors grows during a run, whose heap would hold it.
pub struct Trace {
    pub attention: Attention,
    pub comparisons: Vec<Comparison>,
    pub has_new_distance: bool,
    fuel: u64,
    full_tank: u64,
    counters: Range<usize>,
    touched: Vec<*mut u32>,
    /// The latest edge plus the number of comparisons since, which together name a comparison.
    site: usize,
    distances: Vec<[u64; 2]>,
    /// Hashes of what is in `comparisons`.
    noted: [u32; MOST_COMPARISONS],
}

kept! {
    pub static TRACE: Trace = Trace {
        attention: Attention::None,
        comparisons: Vec::new(),
        has_new_distance: false,
        fuel: 0,
        full_tank: 0,
        counters: 0..0,
        touched: Vec::new(),
        site: 0,
        distances: Vec::new(),
        noted: [0; _],
    };
}

impl Trace {
    pub fn prepare(&mut self) {
        unsafe extern "C" {
            static __start___sancov_guards: u8;
            static __stop___sancov_guards: u8;
        }
        self.counters =
            (&raw const __start___sancov_guards).addr()..(&raw const __stop___sancov_guards).addr();
        self.touched.reserve_exact(self.edge_count());
        self.comparisons.reserve_exact(MOST_COMPARISONS);
        self.distances = vec![[0; 2]; SITES];
    }

    pub fn counters(&self) -> Range<usize> {
        self.counters.clone()
    }

    pub fn edge_count(&self) -> usize {
        self.counters.len() / size_of::<u32>()
    }

    pub fn begin(&mut self, steps: u64) {
        (self.fuel, self.full_tank, self.has_new_distance) = (steps, steps, false);
        for counter in self.touched.drain(..) {
            // SAFETY: the instrumented code passed this pointer to its counter.
            unsafe { *counter = 0 };
        }
        if self.attention == Attention::Operands {
            self.comparisons.clear();
            self.noted.fill(0);
        }
    }

    /// How many edges the latest run took.
    pub fn steps(&self) -> u64 {
        self.full_tank - self.fuel
    }

    /// Changes with every step.
    pub fn heartbeat(&self) -> u64 {
        // SAFETY: the field is a valid number, even while another thread changes it.
        unsafe { (&raw const self.fuel).read_volatile() }.wrapping_sub(cycle::steps())
    }

    /// The edges of the latest run, and how often it took each.
    pub fn edges(&self) -> impl Iterator<Item = (usize, u32)> {
        let index = |counter: *mut u32| (counter.addr() - self.counters.start) / size_of::<u32>();
        // SAFETY: the instrumented code passed these pointers to its counters.
        self.touched.iter().map(move |&counter| (index(counter), unsafe { *counter }))
    }

    #[inline(always)]
    fn compare(&mut self, a: u64, b: u64, width: u32, has_constant: bool) {
        match self.attention {
            Attention::None => {}
            Attention::Distances => {
                self.measure((a ^ b).count_ones(), a.abs_diff(b).leading_zeros());
            }
            Attention::Operands => self.note_numbers([a.into(), b.into()], width, has_constant),
        }
    }

    #[inline(always)]
    fn measure(&mut self, differing_bits: u32, nearness: u32) {
        self.site += 1;
        let site = (self.site - self.counters.start) % SITES;
        let Some(seen) = self.distances.get_mut(site) else { return };
        let now = [seen[0] | 1 << differing_bits.min(63), seen[1] | 1 << nearness.min(63)];
        if now != *seen {
            (*seen, self.has_new_distance) = (now, true);
        }
    }

    #[inline(never)]
    fn note_numbers(&mut self, operands @ [a, b]: [u128; 2], width: u32, has_constant: bool) {
        let fold = |number: u128| (number ^ number >> 64) as u64;
        if a != b || has_constant {
            self.note(
                mix(fold(a)) ^ fold(b),
                Comparison::Numbers { operands, width, has_constant },
            );
        }
    }

    fn note(&mut self, hash: u64, comparison: Comparison) {
        let hash = mix(hash.wrapping_add(1));
        let (slot, mark) = (hash as usize % MOST_COMPARISONS, (hash >> 32) as u32);
        if std::mem::replace(&mut self.noted[slot], mark) == mark {
        } else if self.comparisons.len() < MOST_COMPARISONS {
            self.comparisons.push(comparison);
        } else {
            self.comparisons[slot] = comparison;
        }
    }
}

/// LLVM lists its call in `.ctors`, which not every linker honours.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_pc_guard_init(_start: *mut u32, _stop: *mut u32) {}

/// Listing the edges that are taken makes a run's cost independent of the program's size.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard(counter: *mut u32) {
    let trace = TRACE.get();
    if trace.fuel == 0 {
        return cycle::step(counter.addr());
    }
    trace.fuel -= 1;
    trace.site = counter.addr();
    // SAFETY: the compiler passes an edge's own counter, and the list's new item is written first.
    unsafe {
        let count = counter.read();
        counter.write(count.wrapping_add(1));
        let len = trace.touched.len();
        if count == 0 && len < trace.touched.capacity() {
            trace.touched.as_mut_ptr().add(len).write(counter);
            trace.touched.set_len(len + 1);
        }
    }
}

macro_rules! comparisons {
    ($($type:ident $plain:ident $constant:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $plain(a: $type, b: $type) {
            TRACE.get().compare(a.into(), b.into(), $type::BITS, false);
        }

        #[unsafe(no_mangle)]
        extern "C" fn $constant(a: $type, b: $type) {
            TRACE.get().compare(a.into(), b.into(), $type::BITS, true);
        }
    )*};
}

comparisons! {
    u8 __sanitizer_cov_trace_cmp1 __sanitizer_cov_trace_const_cmp1;
    u16 __sanitizer_cov_trace_cmp2 __sanitizer_cov_trace_const_cmp2;
    u32 __sanitizer_cov_trace_cmp4 __sanitizer_cov_trace_const_cmp4;
    u64 __sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8;
}

/// `table` holds the number of cases, their width, and the cases.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_switch(value: u64, table: *const u64) {
    let trace = TRACE.get();
    if trace.attention == Attention::Operands {
        // SAFETY: the compiler passes such a table.
        let table = unsafe { std::slice::from_raw_parts(table, 2 + *table as usize) };
        let cases = &table[2..];
        for &case in cases.iter().step_by(cases.len().div_ceil(MOST_CASES).max(1)) {
            trace.note_numbers([case.into(), value.into()], (table[1] as u32).max(8), true);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn __refute_compare_wide(a: u128, b: u128) {
    let trace = TRACE.get();
    match trace.attention {
        Attention::None => {}
        Attention::Distances => {
            trace.measure((a ^ b).count_ones() / 2, a.abs_diff(b).leading_zeros() / 2);
        }
        Attention::Operands => trace.note_numbers([a, b], 128, false),
    }
}

#[unsafe(no_mangle)]
extern "C" fn __refute_compare_floats(a: f64, b: f64) {
    let (trace, bits) = (TRACE.get(), [a.to_bits(), b.to_bits()]);
    match trace.attention {
        Attention::None => {}
        Attention::Distances => trace.measure(0, bits[0].abs_diff(bits[1]).leading_zeros()),
        Attention::Operands => trace.note(mix(bits[0]) ^ bits[1], Comparison::Floats([a, b])),
    }
}

/// Stands in for `memcmp` and `bcmp`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __refute_compare_bytes(a: *const u8, b: *const u8, len: usize) -> i32 {
    if len == 0 {
        return 0;
    }
    // SAFETY: the caller's promise, as for `memcmp`.
    let texts @ [a, b] = [a, b].map(|start| unsafe { std::slice::from_raw_parts(start, len) });
    let (trace, order) = (TRACE.get(), a.cmp(b));
    match trace.attention {
        Attention::Distances => {
            trace.measure(a.iter().zip(b).take(63).take_while(|(a, b)| a == b).count() as u32, 0);
        }
        Attention::Operands if order.is_ne() => {
            let (len, mut operands) = (len.min(LONGEST_TEXT), [[0; LONGEST_TEXT]; 2]);
            for (operand, text) in operands.iter_mut().zip(texts) {
                operand[..len].copy_from_slice(&text[..len]);
            }
            let bytes = operands.as_flattened().iter();
            let hash = bytes.fold(0, |hash, &byte| mix(hash ^ u64::from(byte)));
            trace.note(hash, Comparison::Texts { operands, len });
        }
        _ => {}
    }
    order as i32
}
