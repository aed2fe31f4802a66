//! Turns a bolero crash file into the draws that bolero's Kani driver takes for the same values.
//! The bytes are decoded by the bolero that the user depends on, so that part is a macro.

#![doc(hidden)]

pub use crate::native::hooks::__refute_native_transcribe as transcribe;

/// The Kani driver takes a slice as an array of this size, and a length.
const SLICE_BYTES: usize = 256;

pub fn transcribe_slice(bytes: &[u8]) {
    for index in 0..SLICE_BYTES {
        transcribe("u8", bytes.get(index).map_or(0, |&byte| byte.into()));
    }
    transcribe("usize", bytes.len().min(SLICE_BYTES) as u128);
}

#[doc(hidden)]
#[macro_export]
macro_rules! __bolero_scalars {
    ($($method:ident $type:ident $unsigned:ident)*) => {$(
        fn $method(
            &mut self,
            least: ::core::ops::Bound<&$type>,
            most: ::core::ops::Bound<&$type>,
        ) -> ::core::option::Option<$type> {
            self.0.$method(least, most).inspect(|value| {
                let bits = $unsigned::from_le_bytes(value.to_le_bytes());
                $crate::bolero::transcribe(stringify!($type), bits as u128)
            })
        }
    )*};
}

/// Stands in for `bolero::check!()`. The test then draws the bytes of a file, and runs on them.
#[doc(hidden)]
#[macro_export]
macro_rules! __bolero_transcriber {
    () => {{
        use ::bolero::bolero_engine::driver::{ByteSliceDriver, Options};
        use ::bolero::bolero_engine::{Driver, Engine, Input, Test};
        use ::core::ops::Bound;
        use ::core::option::Option;
        use $crate::bolero::{transcribe, transcribe_slice};

        struct Transcriber;
        struct File(&'static [u8], Options);
        struct Decoder(ByteSliceDriver<'static>);

        impl<T: Test> Engine<T> for Transcriber {
            type Output = ();

            fn run(self, mut test: T, options: Options) {
                assert!(test.test(&mut File($crate::fuzz_target::bytes("file"), options)).is_ok());
            }
        }

        impl<T> Input<T> for File {
            type Driver = Decoder;

            fn with_slice<F: FnMut(&[u8]) -> T>(&mut self, test: &mut F) -> T {
                transcribe_slice(self.0);
                test(self.0)
            }

            fn with_driver<F: FnMut(&mut Decoder) -> T>(&mut self, test: &mut F) -> T {
                test(&mut Decoder(ByteSliceDriver::new(self.0, &self.1)))
            }
        }

        impl Driver for Decoder {
            $crate::__bolero_scalars! {
                gen_u8 u8 u8 gen_u16 u16 u16 gen_u32 u32 u32 gen_u64 u64 u64 gen_u128 u128 u128
                gen_i8 i8 u8 gen_i16 i16 u16 gen_i32 i32 u32 gen_i64 i64 u64 gen_i128 i128 u128
                gen_usize usize usize gen_isize isize usize gen_f32 f32 u32 gen_f64 f64 u64
            }

            fn gen_char(&mut self, least: Bound<&char>, most: Bound<&char>) -> Option<char> {
                self.0.gen_char(least, most).inspect(|&value| transcribe("char", value.into()))
            }

            fn gen_bool(&mut self, probability: Option<f32>) -> Option<bool> {
                self.0.gen_bool(probability).inspect(|&value| transcribe("bool", value.into()))
            }

            fn gen_variant(&mut self, count: usize, base_case: usize) -> Option<usize> {
                let is_drawn = self.depth() != self.max_depth();
                self.0.gen_variant(count, base_case).inspect(|&variant| {
                    if is_drawn {
                        transcribe("usize", variant as u128)
                    }
                })
            }

            fn gen_from_bytes<H, G, T>(&mut self, hint: H, generate: G) -> Option<T>
            where
                H: FnOnce() -> (usize, Option<usize>),
                G: FnMut(&[u8]) -> Option<(usize, T)>,
            {
                transcribe_slice(self.0.as_slice());
                self.0.gen_from_bytes(hint, generate)
            }

            fn depth(&self) -> usize {
                self.0.depth()
            }

            fn set_depth(&mut self, depth: usize) {
                self.0.set_depth(depth)
            }

            fn max_depth(&self) -> usize {
                self.0.max_depth()
            }
        }

        ::bolero::TestTarget::new(Transcriber)
    }};
}
