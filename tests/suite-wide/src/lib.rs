//! More Kani-style harnesses with known verdicts, over more of the language and of std. Many come as
//! near twins, of which one fails on a rare input, to catch a wrong `proved`.
//!
//! A name's first word is the verdict it must get: `proved`, `bounded`, `refuted`, `vacuous`,
//! `ub` (refuted, as undefined behaviour), `unproved` (refuted or unknown), `partial` (those two or
//! bounded) or `unrefuted` (proved or unknown). The verdicts are model-labelled.
#![cfg(kani)]

mod addresses;
mod api;
mod collections;
mod control;
mod environment;
mod floats;
mod foreign;
mod hashing;
mod integers;
mod layout;
mod limits;
mod memory;
mod pointer_questions;
mod programs;
mod promises;
mod runtime;
mod shortcuts;
#[cfg(target_arch = "x86_64")]
mod simd;
mod slices;
mod statics;
mod text;
mod unbounded;
mod unwinding;
mod validity;
