//! A definition becomes a function for each way in which it is used, with the variables around it
//! as more parameters.

use std::collections::HashMap;
use std::rc::Rc;

use heck::ToSnakeCase;

use super::binding::Bridge;
use super::scope::{Frame, Meaning, Position, VariableId};
use super::types::{Kind, Ty};
use super::{Lowering, Retreat, Value};
use crate::goals::Prover;
use crate::goals::code::Function;
use crate::goals::goal::{CODE, MODEL};
use crate::goals::problem::Result;
use crate::goals::term::{Definition, Term};
use crate::{Expr, Name, Names};

pub struct Instance {
    pub theirs: String,
    pub name: Name,
    pub parameters: Vec<Ty>,
    pub output: Ty,
    pub captured: Vec<VariableId>,
    /// With the names of its parameters, and then of the variables that it captures.
    pub body: Option<(Vec<Name>, Expr)>,
    pub bridge: Option<Bridge>,
    is_visited: bool,
}

/// A function's name, the frame that defines it, whether it is primed, and which arguments are fractions.
type Key = (String, Option<Frame>, bool, Vec<bool>);

#[derive(Default)]
pub struct Instances {
    pub all: Vec<Instance>,
    by_key: HashMap<Key, usize>,
    names: Names,
    /// Those whose bodies are being lowered, and whether each has Rust code.
    stack: Vec<(usize, bool)>,
}

impl Instances {
    pub fn begin_pass(&mut self) {
        self.all.iter_mut().for_each(|instance| instance.is_visited = false);
    }

    pub fn current(&self) -> Option<usize> {
        self.stack.last().map(|(index, _)| *index)
    }

    pub fn captured(&self) -> Option<&[VariableId]> {
        self.current().map(|index| &self.all[index].captured[..])
    }

    pub fn outermost_with_code(&self) -> Option<String> {
        let (index, _) = self.stack.iter().find(|(_, has_code)| *has_code)?;
        Some(self.all[*index].theirs.clone())
    }

    /// Says whether that is news.
    pub fn capture(&mut self, id: VariableId) -> bool {
        let Some(captured) = self.current().map(|index| &mut self.all[index].captured) else {
            return false;
        };
        let is_new = !captured.contains(&id);
        captured.extend(is_new.then_some(id));
        is_new
    }
}

/// What is known of a function that is called.
pub struct Callee<'c> {
    pub name: &'c str,
    pub definition: Option<(&'c Rc<Definition>, Option<&'c Position>)>,
    pub function: Option<Rc<Function>>,
}

impl Lowering<'_> {
    pub fn apply(
        &mut self,
        term: &Term,
        callee: &Callee,
        arguments: &[Term],
        values: Vec<Value>,
    ) -> Result<Value> {
        let is_local = callee.definition.is_some_and(|(_, home)| home.is_some());
        let mut index =
            self.instance(term, callee, arguments, &values, is_local && self.position.is_primed)?;
        let is_state = |id: &VariableId| {
            self.variables[*id].input.as_ref().is_some_and(|input| input.is_state)
        };
        if !is_local
            && self.position.is_primed
            && self.instances.all[index].captured.iter().any(is_state)
        {
            index = self.instance(term, callee, arguments, &values, true)?;
        }
        let Instance { name, parameters, output, captured, .. } = &self.instances.all[index];
        let (name, parameters, ty, captured) =
            (name.clone(), parameters.clone(), *output, captured.clone());
        for (value, &wanted) in values.iter().zip(&parameters) {
            if self.types.kind(wanted) == Kind::Ratio {
                self.note_real(value);
            }
        }
        let given = values.into_iter().zip(parameters).zip(arguments);
        let given =
            given.map(|((value, wanted), argument)| self.coerce(value, wanted, argument.place()));
        let mut given = given.collect::<Result<Vec<_>>>()?;
        given.extend(captured.into_iter().map(|id| self.mention(id).expr));
        Ok(Value { expr: Expr::Call(name, given), ty })
    }

    fn instance(
        &mut self,
        term: &Term,
        callee: &Callee,
        arguments: &[Term],
        values: &[Value],
        is_primed: bool,
    ) -> Result<usize> {
        let (theirs, definition) = (callee.name, callee.definition);
        let is_open =
            |at: usize| definition.is_some_and(|(own, _)| own.parameters[at].domain.is_none());
        let fractions = values
            .iter()
            .enumerate()
            .map(|(at, value)| is_open(at) && self.types.kind(value.ty) == Kind::Ratio);
        let fractions = Vec::from_iter(fractions);
        let home =
            definition.and_then(|(own, home)| Some(self.frame(home?.frame, own.body.id(), 2)));
        let (key, count) =
            ((theirs.to_owned(), home, is_primed, fractions.clone()), self.instances.all.len());
        let index = *self.instances.by_key.entry(key).or_insert(count);
        if index == count {
            let stem = [
                theirs.to_snake_case().trim_start_matches('_'),
                if is_primed { "_next" } else { "" },
            ]
            .concat();
            let own = self.instances.names.fresh(&format!("f{stem}"));
            let name = Name::new(
                &[if definition.is_some() { MODEL } else { CODE }, &own.as_str()[1..]].concat(),
            );
            let parameters = fractions
                .iter()
                .map(|&is| self.types.make(if is { Kind::Ratio } else { Kind::Unknown }));
            let (parameters, theirs) = (parameters.collect(), theirs.to_owned());
            let (output, captured) = (self.types.make(Kind::Unknown), Vec::new());
            self.instances.all.push(Instance {
                theirs,
                name,
                parameters,
                output,
                captured,
                body: None,
                bridge: None,
                is_visited: false,
            });
        }
        if std::mem::replace(&mut self.instances.all[index].is_visited, true) {
            return Ok(index);
        }
        let frame = self.frame(Frame::default(), index, 3);
        let position = definition.map(|(own, home)| self.inside(own, home)).unwrap_or_default();
        let outer = std::mem::take(&mut self.variables.live);
        self.instances.stack.push((index, callee.function.is_some()));
        let position = Position { frame, is_primed, unfolding: Vec::new(), ..position };
        let lowered = self.at(position, |this| this.body(index, callee));
        self.instances.stack.pop();
        self.variables.live = outer;
        if lowered.is_err() && callee.function.is_some() && definition.is_some() {
            self.retreat = Some((theirs.to_owned(), Retreat::Definition));
        }
        lowered?;
        if let Some(function) = &callee.function {
            self.bridge(term, index, function, definition.map(|(own, _)| &**own), arguments)?;
        }
        Ok(index)
    }

    fn body(&mut self, index: usize, callee: &Callee) -> Result<()> {
        let (types, output) =
            (self.instances.all[index].parameters.clone(), self.instances.all[index].output);
        let Some((definition, _)) = callee.definition else {
            // Its declaration, or the definition that is done without, still gives its sorts.
            let context = &self.statement.context;
            let declared = context
                .declarations
                .get(callee.name)
                .filter(|it| it.parameters.len() == types.len())
                .map(|it| (it.parameters.clone(), it.domain.clone()));
            let defined = context
                .definitions
                .get(callee.name)
                .filter(|_| self.prover() == Prover::Smt)
                .map(|it| {
                    (
                        it.parameters.iter().map(|parameter| parameter.domain.clone()).collect(),
                        it.domain.clone(),
                    )
                });
            let (parameters, domain) = declared.or(defined).unwrap_or_default();
            let sorts = types.into_iter().zip(&parameters).chain([(output, &domain)]);
            return sorts
                .filter_map(|(ty, sort)| Some((ty, sort.as_ref()?)))
                .try_for_each(|(ty, sort)| self.type_by(ty, sort));
        };
        let (mut names, is_primed) = (Vec::new(), self.position.is_primed);
        for (at, (parameter, ty)) in definition.parameters.iter().zip(types).enumerate() {
            parameter.domain.iter().try_for_each(|domain| self.type_by(ty, domain))?;
            let variable = self.declare(&parameter.name, ty, &definition.body, at + 1000);
            self.bring_in(
                &parameter.name,
                Meaning::Evaluated { variable, definition: definition.body.id(), is_primed },
            );
            names.push(self.variables[variable].name.clone());
        }
        definition.domain.iter().try_for_each(|domain| self.type_by(output, domain))?;
        let body = self.lower_to(&definition.body, output)?;
        let instance = &mut self.instances.all[index];
        names.extend(instance.captured.iter().map(|&id| self.variables[id].name.clone()));
        instance.body = Some((names, body));
        Ok(())
    }
}
