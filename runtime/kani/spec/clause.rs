//! Checks the clauses of a Verus function as it runs. `harnessgen/src/verus` writes the calls.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Doubt, take_doubt};
use crate::contracts::Call;
use crate::internal::unsupported;
use crate::logic::{self, Handle};
use crate::native::hooks::{
    __refute_assume, __refute_bound, __refute_draw_bool, __refute_native_contract,
    __refute_native_is_out_of_draws, __refute_native_round, __refute_native_unname,
};
use crate::switches::{are_any_on, is_on};
use crate::{callers, contracts, review};

/// `harnessgen/src/switch.rs` has these too.
const ONLY_CHOSEN: u64 = 9 << 60;
const CHOSEN: u64 = 10 << 60;
const PAST_HINTS: u64 = 11 << 60;

pub struct Clause {
    /// `file:line:column`
    pub place: &'static str,
    /// What to say if it is false.
    pub message: &'static str,
    pub key: u64,
    /// It is an invariant or an assertion, which only serves the proof of the contract.
    pub is_hint: bool,
}

static IS_PAST_HINTS: AtomicBool = AtomicBool::new(false);
static HAS_UNCHECKED: AtomicBool = AtomicBool::new(false);
static UNCHECKED: Mutex<Vec<(&'static Clause, Doubt)>> = Mutex::new(Vec::new());

impl Clause {
    /// Whether this run is to say if it holds, and whether it is to go on if it does not.
    fn role(&self) -> (bool, bool) {
        if self.is_hint && IS_PAST_HINTS.load(Relaxed) {
            (false, false)
        } else if !are_any_on() {
            (true, false)
        } else if callers::is_watching() {
            (false, false)
        } else if self.is_hint && is_on(PAST_HINTS) {
            (false, true)
        } else {
            (!is_on(ONLY_CHOSEN) || is_on(CHOSEN | self.key), false)
        }
    }

    /// `src/check/describe.rs` knows these sentences by their start.
    fn sentence(&self, why: &str) -> String {
        ["the clause at ", self.place, " was not checked, as ", why].concat()
    }

    /// The rest of the run is still checked.
    fn pass_over(&'static self, why: Doubt) {
        HAS_UNCHECKED.store(true, Relaxed);
        if let Ok(mut list) = UNCHECKED.lock()
            && list.iter().all(|(known, _)| known.key != self.key)
        {
            list.push((self, why));
        }
    }

    /// `rounds` are those that its loop has completed.
    #[track_caller]
    pub fn check(&'static self, rounds: Option<usize>, holds: impl FnOnce() -> bool) {
        let (is_judged, is_passed) = self.role();
        if is_judged || is_passed {
            let holds = holds();
            match take_doubt() {
                Some(why) if is_judged => self.pass_over(why),
                Some(_) => {}
                None if holds || review::overlooks_contract() => {}
                None if self.is_hint && goes_on(is_passed) => IS_PAST_HINTS.store(true, Relaxed),
                None => self.fail(rounds),
            }
        }
    }

    /// Of an invariant, before a round.
    #[track_caller]
    pub fn keep(&'static self, rounds: usize, holds: impl FnOnce() -> bool) {
        self.check(Some(rounds), || {
            let holds = holds();
            if logic::is_on() {
                logic::hooks::__refute_logic_invariant(holds);
            }
            holds
        });
    }

    #[track_caller]
    pub fn ensure(&'static self, call: &Call, holds: impl FnOnce() -> bool) {
        if call.is_trusted() { __refute_assume(self.given(holds)) } else { self.check(None, holds) }
    }

    #[track_caller]
    fn fail(&self, rounds: Option<usize>) -> ! {
        __refute_native_contract();
        if let Some(rounds) = rounds {
            __refute_native_round(rounds);
        }
        panic!("{}", self.message)
    }

    /// A value for an assumption. No failure can be blamed on the code unless it is known.
    pub fn given(&self, holds: impl FnOnce() -> bool) -> bool {
        let holds = holds();
        if let Some(why) = take_doubt() {
            unsupported(&self.sentence(why));
        }
        holds
    }

    #[track_caller]
    pub fn require(&'static self, call: &Call, holds: impl FnOnce() -> bool) {
        if call.is_checked() || callers::is_watching() {
            call.requires(Some(self.given(holds)), self.message);
        } else {
            self.check(None, holds);
        }
    }
}

/// Whether a run goes on past a false hint, to see if the contract is broken too. That is an input
/// like any other, so a witness of either kind replays.
fn goes_on(must: bool) -> bool {
    // While inputs are being made, a draw would come between theirs.
    let can_draw =
        contracts::is_checking() && !__refute_native_is_out_of_draws() && !logic::is_on();
    let goes_on = can_draw && __refute_draw_bool();
    if can_draw {
        __refute_native_unname();
    }
    if must {
        __refute_assume(goes_on);
    }
    goes_on
}

/// What `invariant!` does with its value. It only serves a proof, so a run goes on if it is in doubt.
#[track_caller]
pub fn invariant(holds: bool) {
    const WHY: &str = "an invariant has no definite value on some run, and was passed over";
    if logic::is_on() {
        logic::hooks::__refute_logic_invariant(holds);
    }
    if take_doubt().is_some() {
        __refute_bound(const { WHY.as_ptr() }, const { WHY.len() });
    } else if !holds && !callers::is_watching() && !review::overlooks_contract() {
        __refute_native_contract();
        panic!("the invariant does not hold");
    }
}

/// Whether the harness made this call.
pub fn is_harnessed(call: &Call) -> bool {
    call.is_checked()
}

/// A function's last step. The input is undecided if any clause was.
pub fn finish(call: &Call) {
    if call.is_checked()
        && HAS_UNCHECKED.load(Relaxed)
        && let Ok(list) = UNCHECKED.lock().map(|list| list.clone())
    {
        unsupported(
            &Vec::from_iter(list.iter().map(|(clause, why)| clause.sentence(why))).join("; "),
        );
    }
}

/// A value that only specifications see, and what is doubtful about it.
#[derive(Clone)]
pub struct Ghost<T> {
    /// In a proof there is only a handle.
    value: Option<T>,
    handle: Handle,
    doubt: Option<Doubt>,
}

impl<T: Clone> Ghost<T> {
    pub fn new(handle: impl FnOnce() -> Handle, value: impl FnOnce() -> T) -> Self {
        match logic::is_on() {
            true => Self { value: None, handle: handle(), doubt: None },
            false => Self { value: Some(value()), handle: 0, doubt: take_doubt() },
        }
    }

    pub fn ghost_value(&self) -> T {
        if let Some(why) = self.doubt {
            super::doubt(why);
        }
        self.value.clone().expect("a proof evaluates no specification")
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// Makes it unknown from here on.
    pub fn forget(&mut self, why: Doubt) {
        self.doubt = Some(why);
        if logic::is_on() {
            self.handle = logic::opaque();
        }
    }
}
