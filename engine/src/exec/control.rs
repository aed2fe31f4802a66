//! The ways out of a block.

use super::{Executor, Route, Step, Stop, Values};
use crate::image::Callee;
use crate::ir::{Block, BlockId, Convention, Exit, Function, Register};
use crate::shims::Outcome;
use crate::state::{Role, State};
use crate::term::{ObjectId, Term, Width};
use crate::value::Value;

const WRONG_SIGNATURE: &str = "a call through a pointer of another function type";

impl Executor<'_> {
    /// A state that is stopped is handed back.
    pub(super) fn exit(
        &mut self,
        function: &Function,
        block: &Block,
        mut state: Box<State>,
    ) -> Result<(), (Box<State>, Stop)> {
        let operands: Values =
            block.exit_operands.iter().map(|&operand| state.read(operand)).collect();
        let route = match &block.exit {
            &Exit::Jump(target) => Ok(Route::Block(target)),
            &Exit::Repeat { head, number, .. } => Ok(Route::Repeat { head, number }),
            Exit::Unwind => Ok(Route::Unwind),
            Exit::Return => Ok(Route::Return(operands)),
            Exit::Unreachable => {
                Err(self.undefined_behavior(&state, "reaching code that is marked unreachable"))
            }
            Exit::Call { results, next, convention } => {
                self.call(&mut state, &operands, results, *convention, next[0])
            }
            Exit::Branch(targets) => {
                match operands.iter().try_for_each(|&test| self.defined(&mut state, test).map(drop))
                {
                    Ok(()) => {
                        self.branch(function, state, &operands, targets);
                        return Ok(());
                    }
                    Err(stop) => Err(stop),
                }
            }
        };
        match route {
            Ok(route) => {
                self.routes.push((route, state));
                Ok(())
            }
            Err(stop) => Err((state, stop)),
        }
    }

    fn branch(
        &mut self,
        function: &Function,
        mut state: Box<State>,
        conditions: &[Value],
        targets: &[BlockId],
    ) {
        let is_doomed = |target: &BlockId| function.blocks[*target].is_doomed;
        // Whether `state` has parted for good from a state that went on.
        let mut is_apart = false;
        let route = |target: BlockId, is_apart: bool| {
            if is_apart { Route::Doomed(target) } else { Route::Block(target) }
        };
        for (arm, condition) in conditions.iter().enumerate() {
            match condition.bits {
                Term::TRUE => return self.routes.push((route(targets[arm], is_apart), state)),
                Term::FALSE => continue,
                _ => {}
            }
            let doom = [is_doomed(&targets[arm]), targets[arm + 1..].iter().all(is_doomed)];
            let is_check = doom[0] != doom[1];
            let role = if is_check { Role::Given } else { Role::Branch };
            let [taken, rest] = self.fork(state, condition.bits, [role; 2]);
            let parts = is_check && taken.is_some() && rest.is_some();
            self.routes.extend(
                taken.map(|taken| (route(targets[arm], is_apart || parts && doom[0]), taken)),
            );
            is_apart |= parts && doom[1];
            let Some(rest) = rest else { return };
            state = rest;
        }
        self.routes.push((route(targets[conditions.len()], is_apart), state));
    }

    fn call(
        &mut self,
        state: &mut State,
        operands: &[Value],
        results: &[(Register, Width)],
        convention: Convention,
        next: BlockId,
    ) -> Step<Route> {
        let pointer = self.defined(state, operands[0])?;
        let (mut target, arguments) = match self.settled(state, pointer)?.as_fixed_pointer() {
            Some((object, 0)) => (object, &operands[1..]),
            _ if pointer.is_constant() => {
                return Err(self.undefined_behavior(state, "a call of a dangling function pointer"));
            }
            _ => return Err(self.unsupported(state, "a call of a computed address")),
        };
        if let Some(&(_, stub)) = state.setup.redirects.iter().rfind(|(from, _)| *from == target) {
            target = stub;
        }
        let function = loop {
            let (shim, body) = match self.callee(state, target)? {
                Callee::Missing(name) => {
                    return Err(self.unsupported(state, &format!("the foreign function `{name}`")));
                }
                Callee::Body(function) => break function,
                Callee::Shim(shim) => (shim, None),
                Callee::Guarded(shim, function) => (shim, Some(function)),
            };
            match self.shim(state, shim, arguments, results)? {
                Outcome::Values(values) => {
                    return self.receive(state, results, &values).map(|()| Route::Block(next));
                }
                Outcome::Panic(payload) => return Ok(Route::Panic(payload)),
                Outcome::Forward(other) => target = other,
                Outcome::Declined => break body.expect("only a guard declines"),
            }
        };
        let widths = arguments.iter().map(|value| value.width());
        if !widths.eq(function.parameters.iter().copied()) || convention != function.convention {
            return Err(self.unsupported(state, WRONG_SIGNATURE));
        }
        state.enter(&function, arguments);
        Ok(Route::Call(function))
    }

    fn callee(&mut self, state: &State, target: ObjectId) -> Step<Callee> {
        self.image.callee(target).ok_or_else(|| {
            self.undefined_behavior(state, "a call of something that is not a function")
        })
    }

    /// Puts what a call returned in the caller's registers.
    pub fn receive(
        &mut self,
        state: &mut State,
        results: &[(Register, Width)],
        values: &[Value],
    ) -> Step {
        if !values.iter().map(|value| value.width()).eq(results.iter().map(|&(_, width)| width)) {
            return Err(self.unsupported(state, WRONG_SIGNATURE));
        }
        for (&(register, _), &value) in results.iter().zip(values) {
            state.frame.registers[register.0 as usize] = value;
        }
        Ok(())
    }
}
