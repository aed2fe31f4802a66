//! The hooks that take the place of the facade's. `engine/src/lib.rs` says what each means.

use crate::draw::{Draw, Role, Scalar, Shape};
use crate::kept::kept;
use crate::random::Random;
use crate::run::{self, Ending};
use crate::values::{self, Extreme};

/// A run that wants more is given up.
const MOST_DRAWS: usize = 1 << 16;
/// How many draws may be left over from a part of the input that a mutation has removed.
const LOOKAHEAD: usize = 12;

/// What a draw gives when the input has none that fits.
#[derive(Clone, Copy)]
pub enum Filler {
    /// The input is taken as it is.
    Fixed(Extreme),
    /// The input is a mutant, whose later draws may have slipped.
    Random,
}

pub struct Tape {
    pub given: Vec<Draw>,
    /// What the harness really drew. It never grows during a run, whose heap would hold it.
    pub taken: Vec<Draw>,
    pub is_preparing: bool,
    position: usize,
    filler: Filler,
    prefers_text: bool,
    sizes: [u64; 3],
    random: Random,
}

kept! {
    pub static TAPE: Tape = Tape {
        given: Vec::new(),
        taken: Vec::new(),
        is_preparing: false,
        position: 0,
        filler: Filler::Random,
        prefers_text: false,
        sizes: [0; 3],
        random: Random::new(0),
    };
}

impl Tape {
    pub fn prepare(&mut self, sizes: [u64; 3], seed: u64) {
        (self.sizes, self.random) = (sizes, Random::new(seed));
        self.taken.reserve_exact(MOST_DRAWS);
    }

    pub fn rewind(&mut self, filler: Filler) {
        (self.position, self.filler, self.is_preparing) = (0, filler, false);
        self.prefers_text ^= matches!(filler, Filler::Random);
        self.taken.clear();
    }

    #[inline(always)]
    fn draw(&mut self, shape: Shape) -> u128 {
        let bits = shape.fit(match self.given.get(self.position) {
            Some(given) if given.shape == shape => {
                self.position += 1;
                given.bits
            }
            _ => self.improvise(shape),
        });
        if self.taken.len() >= MOST_DRAWS {
            run::leave(Ending::Slow);
        }
        self.taken.push(Draw { bits, shape });
        bits
    }

    fn improvise(&mut self, shape: Shape) -> u128 {
        let mut rest = self.given.iter().skip(self.position);
        if let Filler::Fixed(extreme) = self.filler {
            self.position += 1;
            let given = rest.next().filter(|given| given.shape.scalar == shape.scalar);
            return given.map_or_else(|| extreme.of(shape), |given| given.bits);
        }
        match rest.take(LOOKAHEAD).position(|given| given.shape == shape) {
            Some(skipped) if !self.random.one_in(3) => {
                self.position += skipped + 1;
                self.given[self.position - 1].bits
            }
            // In every other run, new bytes could be text.
            _ if shape.scalar == Scalar::U8 && self.prefers_text => {
                values::ascii(&mut self.random).into()
            }
            _ => values::fresh(shape, &mut self.random),
        }
    }
}

macro_rules! draws {
    ($($hook:ident $scalar:ident -> $type:ident $(= |$bits:ident| $value:expr)?;)*) => {$(
        #[unsafe(no_mangle)]
        fn $hook() -> $type {
            let bits = TAPE.get().draw(Shape::value(Scalar::$scalar));
            draws!(@ bits $type $($bits $value)?)
        }
    )*};
    (@ $drawn:ident $type:ident) => { $drawn as $type };
    (@ $drawn:ident $type:ident $bits:ident $value:expr) => {{
        let $bits = $drawn;
        $value
    }};
}

draws! {
    __refute_draw_bool Bool -> bool = |bits| bits != 0;
    __refute_draw_char Char -> char = |bits| char::from_u32(bits as u32).unwrap_or_default();
    __refute_draw_u8 U8 -> u8;
    __refute_draw_u16 U16 -> u16;
    __refute_draw_u32 U32 -> u32;
    __refute_draw_u64 U64 -> u64;
    __refute_draw_u128 U128 -> u128;
    __refute_draw_usize Usize -> usize;
    __refute_draw_i8 I8 -> i8;
    __refute_draw_i16 I16 -> i16;
    __refute_draw_i32 I32 -> i32;
    __refute_draw_i64 I64 -> i64;
    __refute_draw_i128 I128 -> i128;
    __refute_draw_isize Isize -> isize;
    __refute_draw_f32 F32 -> f32 = |bits| f32::from_bits(bits as u32);
    __refute_draw_f64 F64 -> f64 = |bits| f64::from_bits(bits as u64);
}

#[unsafe(no_mangle)]
fn __refute_draw_below(count: usize) -> usize {
    let Some(most) = (count as u64).checked_sub(1) else { __refute_reject() };
    TAPE.get().draw(Shape { scalar: Scalar::Usize, role: Role::Choice, most }) as usize
}

#[unsafe(no_mangle)]
fn __refute_draw_size(kind: u8) -> usize {
    let tape = TAPE.get();
    let Some(&most) = tape.sizes.get(usize::from(kind)) else { run::leave(Ending::Unsupported) };
    tape.draw(Shape { scalar: Scalar::Usize, role: Role::Size, most }) as usize
}

/// An assumption is compiled to a branch to this, so that getting past it is new coverage.
#[unsafe(no_mangle)]
extern "C" fn __refute_reject() -> ! {
    run::leave(Ending::Rejected)
}

#[unsafe(no_mangle)]
fn __refute_preparing() {
    TAPE.get().is_preparing = true;
}

#[unsafe(no_mangle)]
fn __refute_prepared() {
    TAPE.get().is_preparing = false;
}

#[unsafe(no_mangle)]
fn __refute_unsupported(_what: *const u8, _len: usize) {
    run::leave(Ending::Unsupported)
}

/// Stubs are compiled into the code, so this is left only where the target is not a constant.
/// Without LLVM they are not, and this yields to the facade's, which patches machine code.
#[unsafe(no_mangle)]
#[linkage = "weak"]
fn __refute_redirect(_from: *const (), _to: *const ()) {
    run::leave(Ending::Unsupported)
}

#[unsafe(no_mangle)]
extern "C" fn __refute_undefined() {
    run::leave(Ending::Unsupported)
}
