//! Checks another prover's goal, on its model and on the code. `harnessgen/src/goals` writes the calls.

mod notation;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use notation::*;
pub use std::option::Option::{self, None, Some};
pub use std::result::Result::{self, Err, Ok};
pub use std::string::String;
pub use std::vec::Vec;

use super::{Int, Ratio, Seq, Value, definite, divide, ratio, take_doubt};
use crate::internal::unsupported;
use crate::native::hooks::{__refute_bound, __refute_native_aside, __refute_native_goal};

static IS_FALSE_IN_MODEL: AtomicBool = AtomicBool::new(false);
static IS_BEYOND_CODE: AtomicBool = AtomicBool::new(false);
static HAS_DISAGREED: AtomicBool = AtomicBool::new(false);

/// Starts a goal. A failure then shows these in the prover's own syntax.
pub fn inputs(prover: Prover, inputs: &[(&str, &dyn Show)]) {
    // `witnesses/src/goal.rs` reads these words. Only the user's code panics without a warning.
    __refute_native_goal("code");
    __refute_native_aside(&|| prover.assignment(inputs));
}

/// The claim of a goal that calls no Rust code.
#[track_caller]
pub fn holds(claim: bool) {
    if !definite(claim) {
        __refute_native_goal("model");
        panic!("the claim fails without any Rust code");
    }
}

/// The claim, where only the code gives it a meaning.
#[track_caller]
pub fn holds_in_code(claim: bool) {
    assert!(definite(claim), "the claim is false");
    never_disagreed();
}

/// What the model says of the claim. It goes first, since the code may panic.
pub fn in_model(claim: bool) -> bool {
    let claim = definite(claim);
    __refute_native_goal(if claim { "disagreement" } else { "both" });
    IS_FALSE_IN_MODEL.store(!claim, Relaxed);
    claim
}

/// What the model says of the assumptions that call the code. Where it is silent, the code decides.
pub fn is_assumed_in_model(assumptions: bool) -> bool {
    take_doubt().is_none() & assumptions
}

/// The model's claim, before the assumptions that call the code, for [`is_beyond_code`].
pub fn foresee(claim: bool) {
    IS_FALSE_IN_MODEL.store(!definite(claim), Relaxed);
}

/// Whether the model must stand in for a call. Its counterexample is not to be lost to the
/// assumption that the arguments fit.
pub fn is_beyond_code(fits: bool) -> bool {
    let is_beyond = IS_FALSE_IN_MODEL.load(Relaxed) & !fits;
    IS_BEYOND_CODE.store(IS_BEYOND_CODE.load(Relaxed) | is_beyond, Relaxed);
    is_beyond
}

#[track_caller]
pub fn holds_in_both(in_model: bool, in_code: bool) {
    let in_code = definite(in_code);
    // Each kind of failure has the same place, so a witness may shrink from one to another.
    if !(in_model & in_code) | HAS_DISAGREED.load(Relaxed) {
        let message = match (in_model, in_code) {
            _ if IS_BEYOND_CODE.load(Relaxed) => {
                __refute_native_goal("model");
                "this input does not fit the code's types"
            }
            (false, false) => "the claim is false in both",
            (true, false) => "the claim holds in the model, but not for the code",
            (true, true) => "the claim holds in both, but a function's value differs",
            (false, true) => {
                __refute_native_goal("model");
                "the code disagrees with it, and keeps the claim on this input"
            }
        };
        panic!("{}", message);
    }
}

/// An assumption about the code, which must not leave out an input on which the model differs.
#[track_caller]
pub fn agreed(condition: bool) -> bool {
    never_disagreed();
    definite(condition)
}

#[track_caller]
fn never_disagreed() {
    if HAS_DISAGREED.load(Relaxed) {
        __refute_native_goal("disagreement");
        panic!("a function's value differs");
    }
}

/// Notes whether the code's value is the model's, where the model has one.
pub fn compare<T: Value + Show>(prover: Prover, names: [&str; 2], model: T, code: T) {
    let differs = model != code;
    if take_doubt().is_none() && differs && !HAS_DISAGREED.swap(true, Relaxed) {
        let [theirs, ours] = names;
        let show = |value: &T| value.show(prover);
        __refute_native_aside(&|| {
            format!(
                "`{theirs}` gives {} in the model, but `{ours}` gives {} in Rust",
                show(&model),
                show(&code)
            )
        });
    }
}

/// The code is never given a value that is unspecified.
pub fn before_call() {
    definite(());
}

/// `src/assumptions.rs` knows this and the next two by their names.
pub fn fits<T: TryFrom<Int>>(value: Int) -> bool {
    T::try_from(value).is_ok()
}

pub fn has_length<T: Value>(items: &Seq<T>, length: usize) -> bool {
    items.items().len() == length
}

/// Lists the assumption that inputs have the type that their use suggests.
pub fn has_type<T>(_: &[&T]) -> bool {
    true
}

/// Of a value that [`fits`].
pub fn narrow<T: TryFrom<Int>>(value: Int) -> T {
    T::try_from(value).unwrap_or_else(|_| unsupported("an argument that does not fit its type"))
}

pub fn vector<T: Value, U>(items: &Seq<T>, convert: impl Fn(&T) -> U) -> Vec<U> {
    items.items().iter().map(convert).collect()
}

pub fn array<T, const N: usize>(items: Vec<T>) -> [T; N] {
    items.try_into().unwrap_or_else(|_| unsupported("a sequence that does not fit its array"))
}

pub fn sequence<T, U>(items: &[T], convert: impl Fn(&T) -> U) -> Seq<U> {
    let (mut all, mut at) = (Vec::with_capacity(items.len()), 0);
    while at < items.len() {
        all.push(convert(&items[at]));
        at += 1;
    }
    all.into()
}

/// Every fraction comes from some pair.
pub fn fraction((numerator, denominator): (Int, Int)) -> Ratio {
    divide(ratio(numerator), ratio(denominator.max(1)))
}

/// Some inputs are left out, so the verdict is at best `bounded`.
pub fn limit(why: &'static str) {
    __refute_bound(why.as_ptr(), why.len());
}

/// A case that the inputs cannot stand for, so the goal may be refuted but not proved.
pub fn leave_open(applies: bool, why: &str) {
    if applies {
        unsupported(&["a claim that has no definite value, as ", why].concat());
    }
}

/// The assumption of a goal that could not be translated. `src/obligation.rs` gives its reason.
pub fn is_translated() -> bool {
    unsupported("a goal that is not translated")
}
