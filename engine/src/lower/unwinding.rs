//! What stands in for the panic runtime, at both ends of unwinding. Each calls the standard
//! library's own counter of panics, so that `thread::panicking` and lock poisoning work.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Block, Convention, Exit, Function, Operand, Origin, Register};
use crate::term::{ObjectId, Term, Width};

/// Calls `panic_count::increase`, and unwinds.
pub fn raise(increase: ObjectId, origin: Origin) -> Function {
    let call = vec![Term::address(increase).into(), Term::FALSE.into()];
    let end = Block { exit: Exit::Unwind, ..Block::new(origin) };
    after_call("the start of unwinding", &[], call, smallvec![(Register(0), 8)], end)
}

/// Calls `panic_count::decrease`, and returns a box of no size with this table of methods.
pub fn catch(decrease: ObjectId, vtable: ObjectId, origin: Origin) -> Function {
    let payload = vec![Term::word(1).into(), Term::address(vtable).into()];
    let end = Block { exit: Exit::Return, exit_operands: payload, ..Block::new(origin) };
    let call = vec![Term::address(decrease).into()];
    after_call("the end of unwinding", &[crate::term::WORD], call, smallvec![], end)
}

fn after_call(
    name: &str,
    parameters: &[Width],
    call: Vec<Operand>,
    results: SmallVec<[(Register, Width); 2]>,
    end: Block,
) -> Function {
    let (convention, registers) = (Convention::default(), parameters.len() + results.len());
    let exit = Exit::Call { results, next: smallvec![1], convention };
    let start = Block { exit, exit_operands: call, ..Block::new(end.exit_origin) };
    Function::new(name.into(), parameters.into(), convention, registers, vec![start, end])
}
