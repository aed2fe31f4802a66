//! Says in the user's words what must hold for a path to be impossible.

use refute_specs::program::{HazardKind, Site};

use crate::exec::{Event, Occurrence};
use crate::llvm::{Opcode, ValueKind};
use crate::{FailureKind, Frame};

/// By a part of the name of a function on the way to the panic.
const CLAIMS: [(&str, &str); 16] = [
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

/// None if it is no hazard.
pub(super) fn kind(event: &Event, stack: &[Frame]) -> Option<HazardKind> {
    Some(match &event.occurrence {
        Occurrence::Cover(_) | Occurrence::End => return None,
        Occurrence::Failure(FailureKind::Panic, _) => {
            let call = Some(event.origin.0).filter(|at| {
                at.kind() == ValueKind::Local
                    && matches!(at.opcode(), Opcode::Call | Opcode::Invoke)
            });
            let callers =
                stack.iter().take_while(|frame| !frame.is_users()).map(|frame| &*frame.function);
            let names = String::from_iter(callers.chain(call.map(|call| call.callee().name())));
            let claim = CLAIMS.iter().find(|(part, _)| names.contains(part));
            HazardKind::Failure(claim.map_or("nothing panics", |(_, claim)| claim).to_owned())
        }
        Occurrence::Failure(_, what) => HazardKind::Failure(format!("there is no case of {what}")),
        Occurrence::Unsupported(what) | Occurrence::Choice(what) => {
            HazardKind::Unfollowed(what.to_string())
        }
        Occurrence::FixedHash | Occurrence::Catch | Occurrence::Cut => {
            HazardKind::Unfollowed("a hash with a random seed".to_owned())
        }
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
