//! Names and calls: whether a definition is unfolded, or becomes a function or a local.

use std::rc::Rc;

use super::instances::Callee;
use super::logic::Side;
use super::scope::{Meaning, Position, bound};
use super::{Lowering, Retreat, Value, wrong_count};
use crate::goals::Prover;
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{Definition, Term};

/// How many definitions deep a quantifier is looked for, to make its variable an input.
const MOST_UNFOLDINGS: usize = 4;

impl Lowering<'_> {
    pub fn call(
        &mut self,
        side: Option<Side>,
        term: &Term,
        name: &str,
        arguments: &[Term],
    ) -> Result<Value> {
        let value = match self.meaning(name, arguments.len()) {
            Meaning::Standard(op) => return self.operate(side, term, op, arguments),
            Meaning::Other => return self.undefined(term, name, arguments),
            Meaning::Definition(definition, _) if definition.is_indexed => {
                return Err(term
                    .place()
                    .problem(format!("{} is supported only where it is applied", quoted(name))));
            }
            Meaning::Definition(definition, home) => {
                return self.defined(side, term, &definition, home.as_ref(), arguments);
            }
            Meaning::Term(inner, home) => self.at_home(home, |this| this.lower(&inner))?,
            Meaning::Variable(variable) => self.mention(variable),
            Meaning::Evaluated { variable, definition, is_primed } => {
                if is_primed != self.position.is_primed {
                    self.types.has_changed |= self.variables.by_name.insert(definition);
                }
                self.mention(variable)
            }
        };
        match arguments {
            [] => Ok(value),
            [index] if self.prover() == Prover::Pvs => {
                self.lower(index).and_then(|it| self.index(term, value, it))
            }
            _ => Err(term
                .place()
                .problem(format!("{} is a variable, and cannot be applied", quoted(name)))),
        }
    }

    fn defined(
        &mut self,
        side: Option<Side>,
        term: &Term,
        definition: &Rc<Definition>,
        home: Option<&Position>,
        arguments: &[Term],
    ) -> Result<Value> {
        let name = &*definition.name;
        if definition.parameters.len() != arguments.len() {
            return Err(wrong_count(term, definition.parameters.len(), arguments.len()));
        }
        let is_hidden = home.is_none() && !self.statement.context.definitions.contains_key(name);
        let is_prelude = is_hidden && self.prover() == Prover::Pvs;
        if is_hidden && !is_prelude {
            let note = format!(
                "{} is not expanded in this obligation, so its definition comes from elsewhere",
                quoted(name)
            );
            self.pass.notes.extend((!self.pass.notes.contains(&note)).then_some(note));
        }
        let function = match home.is_none() && (!is_prelude || self.code.chosen.contains_key(name))
        {
            true => self.function_for(term, name, arguments.len(), true)?,
            false => None,
        };
        let is_tla = self.prover() == Prover::Tlaps;
        let must_unfold = self.variables.by_name.contains(&definition.body.id())
            || is_tla
                && arguments.iter().try_fold(false, |found, it| Ok(found || self.is_class(it)?))?;
        if must_unfold {
            let unfolded = self.see_through(term, |this, body| this.lower_on(side, body));
            return unfolded.unwrap_or_else(|| {
                Err(term
                    .place()
                    .problem(format!("{} cannot be run with these arguments", quoted(name))))
            });
        } else if side.is_some()
            && function.is_none()
            && self.concerns_inputs(term, MOST_UNFOLDINGS)?
            && let Some(value) = self.see_through(term, |this, body| this.lower_on(side, body))
        {
            return value;
        }
        let is_dropped = function.is_some()
            && self.retreats.get(name).is_some_and(|it| it.0 == Retreat::Definition);
        let callee =
            Callee { name, definition: Some((definition, home)).filter(|_| !is_dropped), function };
        let values = self.lower_all(arguments)?;
        self.apply(term, &callee, arguments, values)
    }

    /// `f[x]`, where `f` is defined with its variable.
    pub fn indexed_call(
        &mut self,
        term: &Term,
        function: &Term,
        index: &Term,
    ) -> Option<Result<Value>> {
        match self.meaning(function.as_name()?, 0) {
            Meaning::Definition(definition, home) if definition.is_indexed => Some(self.defined(
                None,
                term,
                &definition,
                home.as_ref(),
                std::slice::from_ref(index),
            )),
            _ => None,
        }
    }

    pub fn local(
        &mut self,
        side: Option<Side>,
        definitions: &[Rc<Definition>],
        body: &Term,
    ) -> Result<Value> {
        self.scoped(|this| {
            let (home, mut lets, mut meanings) = (this.position.clone(), Vec::new(), Vec::new());
            for definition in definitions {
                let Definition { name, parameters, domain, body, .. } = &**definition;
                if !parameters.is_empty()
                    || this.variables.by_name.contains(&body.id())
                    || this.prover() == Prover::Tlaps && this.is_class(body)?
                {
                    meanings.push(Meaning::Definition(definition.clone(), Some(home.clone())));
                    continue;
                }
                let ty = this.slot(body, 1000);
                domain.iter().try_for_each(|domain| this.type_by(ty, domain))?;
                let (value, variable) =
                    (this.lower_to(body, ty)?, this.declare(name, ty, body, 999));
                lets.push((this.variables[variable].name.clone(), value));
                meanings.push(Meaning::Evaluated {
                    variable,
                    definition: body.id(),
                    is_primed: home.is_primed,
                });
            }
            definitions
                .iter()
                .zip(meanings)
                .for_each(|(each, meaning)| this.bring_in(&each.name, meaning));
            let result = this.lower_on(side, body)?;
            Ok(Value {
                expr: lets
                    .into_iter()
                    .rfold(result.expr, |body, (name, value)| bound(name, value, body)),
                ..result
            })
        })
    }
}
