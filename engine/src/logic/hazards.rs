//! Says in the user's words what must hold for a path to be impossible.

use refute_specs::program::{HazardKind, Site};

use crate::exec::{Event, Occurrence};
use crate::ir::Origin;
use crate::llvm::{Opcode, ValueKind};
use crate::{FailureKind, Frame};

/// By a part of the name of a function on the way to the panic.
const CLAIMS: [(&str, &str); 18] = [
    ("raw_vec12handle_error", "the capacity can be allocated"),
    ("capacity_overflow", "the capacity can be allocated"),
    ("Clause>::keep", "the stated invariant holds"),
    ("clause::invariant", "the stated invariant holds"),
    ("Clause>::ensure", "the postcondition holds"),
    ("Call>::ensures", "the postcondition holds"),
    ("Clause>::require", "the callee's precondition holds"),
    ("Call>::requires", "the callee's precondition holds"),
    ("Clause>::check", "the stated claim holds"),
    ("internal::finish", "the obligation succeeds"),
    ("panic_bounds_check", "the index is within bounds"),
    ("add_overflow", "the sum does not overflow"),
    ("sub_overflow", "the difference does not overflow"),
    ("mul_overflow", "the product does not overflow"),
    ("_overflow", "nothing overflows"),
    ("_by_zero", "the divisor is not zero"),
    ("unwrap_failed", "there is a value to unwrap"),
    ("assert_failed", "the assertion holds"),
];

/// The names of the functions between the user's code and a failure.
fn library_calls(origin: Origin, stack: &[Frame]) -> String {
    let call = Some(origin.0).filter(|at| {
        at.kind() == ValueKind::Local && matches!(at.opcode(), Opcode::Call | Opcode::Invoke)
    });
    let callers = stack.iter().take_while(|frame| !frame.is_users()).map(|frame| &*frame.function);
    String::from_iter(callers.chain(call.map(|call| call.callee().name())))
}

/// Whether it is a `Vec` that refuses a capacity.
pub(super) fn is_too_large(origin: Origin, stack: &[Frame]) -> bool {
    ["raw_vec12handle_error", "capacity_overflow"]
        .iter()
        .any(|name| library_calls(origin, stack).contains(name))
}

/// None if it is no hazard.
pub(super) fn kind(event: &Event, stack: &[Frame]) -> Option<HazardKind> {
    Some(match &event.occurrence {
        Occurrence::Cover(_) | Occurrence::End => return None,
        Occurrence::Failure(FailureKind::Panic, _) => {
            let names = library_calls(event.origin, stack);
            let claim = CLAIMS.iter().find(|(part, _)| names.contains(part));
            HazardKind::Failure(claim.map_or("nothing panics", |(_, claim)| claim).to_owned())
        }
        Occurrence::Failure(_, what) => HazardKind::Failure(format!("there is no case of {what}")),
        Occurrence::Unsupported(what) => HazardKind::Unfollowed(what.to_string()),
        Occurrence::Choice(what) => HazardKind::Unfollowed(format!(
            "code that a search follows only by taking it that {what}"
        )),
        Occurrence::FixedHash => HazardKind::Unfollowed("a hash with a random seed".to_owned()),
        Occurrence::Catch | Occurrence::Cut => unreachable!("only a search notes these"),
    })
}

pub(super) fn site(stack: &[Frame]) -> Site {
    let Some(frame) = stack.iter().find(|frame| frame.is_users()) else { return Site::default() };
    let is_name = |part: &&str| {
        part.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !part.contains(['<', '>'])
    };
    let function = frame.function.rsplit("::").find(is_name).unwrap_or(&frame.function).to_owned();
    Site { function, file: frame.file.clone(), line: frame.line }
}
