//! Looks through a name to the term that it stands for.

use std::rc::Rc;

use super::Lowering;
use super::scope::{Meaning, Position};
use crate::goals::Prover;
use crate::goals::problem::Result;
use crate::goals::term::{Binding, Definition, Form, Op, Set, Term};

impl Lowering<'_> {
    /// In the state that it is used in.
    pub fn at_home<T>(
        &mut self,
        home: Position,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let is_primed = self.position.is_primed;
        let frame =
            if is_primed == home.is_primed { home.frame } else { self.frame(home.frame, 0, 0) };
        self.at(Position { is_primed, frame, ..home }, work)
    }

    /// Does the work on what a name stands for, unless it stands for no term.
    pub fn see_through<T>(
        &mut self,
        term: &Term,
        work: impl FnOnce(&mut Self, &Term) -> Result<T>,
    ) -> Option<Result<T>> {
        let Form::Call(name, arguments) = term.form() else { return None };
        match self.meaning(name, arguments.len()) {
            Meaning::Term(inner, home) if arguments.is_empty() => Some(
                self.deeper(term.place(), |this| this.at_home(home, |this| work(this, &inner))),
            ),
            Meaning::Definition(definition, home)
                if definition.parameters.len() == arguments.len()
                    && !definition.is_indexed
                    && !self.code.chosen.contains_key(name)
                    && !self.position.unfolding.contains(&definition.body.id()) =>
            {
                let mut position = self.inside(&definition, home.as_ref());
                position.frame = self.frame(self.position.frame, term.id(), 1);
                position.unfolding =
                    [&self.position.unfolding[..], &[definition.body.id()]].concat();
                for (parameter, argument) in definition.parameters.iter().zip(arguments) {
                    let meaning = Meaning::Term(argument.clone(), self.position.clone());
                    position.scope = position.scope.with(&parameter.name, meaning);
                }
                Some(self.deeper(term.place(), |this| {
                    this.at(position, |this| work(this, &definition.body))
                }))
            }
            _ => None,
        }
    }

    /// Where a definition's body is, without its parameters. Only in PVS does a `LET` not see itself.
    pub fn inside(&self, definition: &Rc<Definition>, home: Option<&Position>) -> Position {
        let mut position =
            Position { is_primed: self.position.is_primed, ..home.cloned().unwrap_or_default() };
        if home.is_some() && self.prover() == Prover::Tlaps {
            position.scope = position
                .scope
                .with(&definition.name, Meaning::Definition(definition.clone(), home.cloned()));
        }
        position
    }

    /// Whether it may give an input its type, or has a quantifier whose variable could be one.
    pub fn concerns_inputs(&mut self, term: &Term, unfoldings: usize) -> Result<bool> {
        self.spend(term.place())?;
        let parts = match (self.operation(term), term.form()) {
            (Some((Op::Set(Set::In | Set::Subset), _)), _)
            | (_, Form::Bind(Binding::ForAll | Binding::Exists, ..)) => {
                return Ok(true);
            }
            (Some((Op::Logic(_) | Op::Prime, parts)), _) => parts,
            (_, Form::Let(_, body)) => std::slice::from_ref(body),
            _ if unfoldings == 0 => &[],
            _ => {
                return self
                    .see_through(term, |this, body| this.concerns_inputs(body, unfoldings - 1))
                    .unwrap_or(Ok(false));
            }
        };
        parts
            .iter()
            .try_fold(false, |found, part| Ok(found || self.concerns_inputs(part, unfoldings)?))
    }
}
