//! Decodes a crash file with its fuzzer's own library, by the calls that `gen` writes for that
//! fuzzer in `harnessgen/src/write/dialects.rs`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use arbitrary::unstructured::Int;
use arbitrary::{Arbitrary, Unstructured};
use bolero_generator::driver::{ByteSliceDriver, Options};
use bolero_generator::{TypeGenerator, ValueGenerator, produce};
use refute_engine::{Draw, Scalar};
use refute_harnessgen::write::Supply;

pub enum Decoder<'a> {
    LibFuzzer(Unstructured<'a>),
    Bolero(ByteSliceDriver<'a>),
}

impl<'a> Decoder<'a> {
    pub fn libfuzzer(bytes: &'a [u8]) -> Self {
        Self::LibFuzzer(Unstructured::new(bytes))
    }

    pub fn bolero(bytes: &'a [u8]) -> Self {
        Self::Bolero(ByteSliceDriver::new(bytes, &Options::default().with_max_len(usize::MAX)))
    }

    fn any<T: Arbitrary<'a> + TypeGenerator>(&mut self) -> Option<T> {
        match self {
            Self::LibFuzzer(bytes) => bytes.arbitrary().ok(),
            Self::Bolero(driver) => T::generate(driver),
        }
    }

    fn within<T: Int>(&mut self, range: RangeInclusive<T>) -> Option<T>
    where
        RangeInclusive<T>: ValueGenerator<Output = T>,
    {
        match self {
            Self::LibFuzzer(bytes) => bytes.int_in_range(range).ok(),
            Self::Bolero(driver) => range.generate(driver),
        }
    }
}

fn end<T: FromStr>(text: &str, least: T, greatest: T) -> Option<T> {
    match text.rsplit("::").next()? {
        "MIN" => Some(least),
        "MAX" => Some(greatest),
        digits => digits.parse().ok(),
    }
}

impl Supply for Decoder<'_> {
    type Value = Draw;

    fn scalar(&mut self, ty: &str, range: Option<&[String; 2]>) -> Option<Draw> {
        macro_rules! by_type {
            ($($integer:ident $scalar:ident)*) => {
                match ty {
                    "bool" => (Scalar::Bool, self.any::<bool>()?.into()),
                    "char" => (Scalar::Char, self.any::<char>()?.into()),
                    "f32" => (Scalar::F32, self.any::<f32>()?.to_bits().into()),
                    "f64" => (Scalar::F64, self.any::<f64>()?.to_bits().into()),
                    $(stringify!($integer) => {
                        let end = |text| end(text, $integer::MIN, $integer::MAX);
                        let value = match range {
                            Some([least, most]) => self.within(end(least)?..=end(most)?)?,
                            None => self.any()?,
                        };
                        (Scalar::$scalar, value as u128 & u128::MAX >> (128 - $integer::BITS))
                    })*
                    _ => return None,
                }
            };
        }
        let (scalar, bits) = by_type! {
            u8 U8 u16 U16 u32 U32 u64 U64 u128 U128 usize Usize
            i8 I8 i16 I16 i32 I32 i64 I64 i128 I128 isize Isize
        };
        Some(Draw { scalar, bits })
    }

    fn choice(&mut self, count: usize) -> Option<usize> {
        match self {
            Self::LibFuzzer(bytes) => bytes.choose_index(count).ok(),
            Self::Bolero(driver) => (0..count).generate(driver),
        }
    }

    fn count(&mut self, least: usize, most: usize) -> Option<usize> {
        self.within(least..=most)
    }

    fn text(&mut self, least: usize, most: usize) -> Option<String> {
        match self {
            Self::LibFuzzer(bytes) => {
                bytes.arbitrary().ok().filter(|text: &String| text.len() <= most)
            }
            Self::Bolero(driver) => produce::<String>().with().len(least..=most).generate(driver),
        }
    }

    /// `gen` writes no such harness for a fuzzer.
    fn generated(&mut self) -> Option<Vec<Draw>> {
        None
    }
}
