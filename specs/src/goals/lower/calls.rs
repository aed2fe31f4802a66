//! Names and calls. A definition becomes a function for each way in which it is used, with the
//! variables around it as more parameters.

use std::collections::HashMap;
use std::rc::Rc;

use heck::ToSnakeCase;

use super::binding::Bridge;
use super::logic::Side;
use super::scope::{Frame, Meaning, Position, VariableId, bound};
use super::types::{Kind, Ty};
use super::{Guess, Lowering, Retreat, Value, wrong_count};
use crate::goals::Prover;
use crate::goals::code::Function;
use crate::goals::goal::{CODE, MODEL};
use crate::goals::problem::{Result, quoted};
use crate::goals::statement::Declaration;
use crate::goals::term::{Binding, Definition, Form, Op, Set, Term};
use crate::{Expr, Name, Names};

/// How many definitions deep a quantifier is looked for, to make its variable an input.
const MOST_UNFOLDINGS: usize = 4;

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
struct Callee<'c> {
    name: &'c str,
    definition: Option<(&'c Rc<Definition>, Option<&'c Position>)>,
    function: Option<Rc<Function>>,
}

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

    /// In the state that it is used in.
    fn at_home<T>(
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
    fn inside(&self, definition: &Rc<Definition>, home: Option<&Position>) -> Position {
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
    fn concerns_inputs(&mut self, term: &Term, unfoldings: usize) -> Result<bool> {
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

    fn undefined(&mut self, term: &Term, name: &str, arguments: &[Term]) -> Result<Value> {
        let (place, is_pvs) = (term.place(), self.prover() == Prover::Pvs);
        let declaration = self.statement.context.declarations.get(name);
        let values = self.lower_all(arguments)?;
        if let Some(count) =
            declaration.map(|it| it.parameters.len()).filter(|count| *count != values.len())
        {
            return Err(wrong_count(term, count, values.len()));
        }
        if !self.code.chosen.contains_key(name) {
            if declaration.is_none()
                && let Some(value) = self.of_datatype(term, name, &values)?
            {
                return Ok(value);
            } else if values.is_empty() && (is_pvs || declaration.is_some()) {
                let id =
                    self.constant(name, declaration.unwrap_or(&Declaration::default()), place)?;
                let input = self.mention(id);
                return match self.types.kind(input.ty) {
                    Kind::Data(sum)
                        if is_pvs && !name.contains('!') && sum.variant(name).is_some() =>
                    {
                        self.construct(term, input.ty, name, values)
                    }
                    _ => Ok(input),
                };
            } else if is_pvs && let Some(value) = self.of_pvs_data(term, name, &values)? {
                return Ok(value);
            }
        }
        match self.function_for(term, name, values.len(), false)? {
            function @ Some(_) => {
                self.apply(term, &Callee { name, definition: None, function }, arguments, values)
            }
            None => {
                self.pass.missing.entry(name.to_owned()).or_insert((place, values.len()));
                let bound = self.instances.stack.iter().find(|(_, has_code)| *has_code);
                self.pass.incomplete = bound
                    .map(|(at, _)| self.instances.all[*at].theirs.clone())
                    .or(self.pass.incomplete.take());
                Ok(Value { expr: Expr::Bool(true), ty: self.slot(term, 0) })
            }
        }
    }

    /// A constructor, selector or tester of a datatype that the file declares.
    fn of_datatype(&mut self, term: &Term, name: &str, values: &[Value]) -> Result<Option<Value>> {
        let tested = name.strip_prefix("is-").or(name.strip_suffix('?'));
        for datatype in self.statement.context.datatypes.values() {
            let constructors = || datatype.constructors.iter();
            let constructs = |name: &str| constructors().any(|(own, _)| own == name);
            let selects =
                constructors().flat_map(|(_, selectors)| selectors).any(|(own, _)| own == name);
            if !constructs(name)
                && !(values.len() == 1 && (selects || tested.is_some_and(constructs)))
            {
                continue;
            }
            let arguments =
                Vec::from_iter((0..datatype.parameters.len()).map(|at| self.slot(term, at + 6)));
            let ty = self.instance_of(datatype, &arguments, term, 0)?;
            if constructs(name) {
                return self.construct(term, ty, name, values.to_vec()).map(Some);
            }
            self.unify(values[0].ty, ty, term.place())?;
            return match self.accessor(ty, name).filter(|_| selects) {
                Some(field) => self.select(term, values[0].clone(), field).map(Some),
                None => self.recognise(term, tested.unwrap_or(name), values[0].clone()).map(Some),
            };
        }
        Ok(None)
    }

    /// In PVS a recogniser, an accessor, a constructor and a sequence are all applied as functions are.
    fn of_pvs_data(&mut self, term: &Term, name: &str, values: &[Value]) -> Result<Option<Value>> {
        let result = self.slot(term, 0);
        if let [only] = values {
            let function =
                self.namesakes(name).into_iter().find(|function| function.parameters.len() == 1);
            match (name.strip_suffix('?'), self.types.kind(only.ty)) {
                (Some(variant), Kind::Unknown) => {
                    let guess =
                        function.map(|function| Guess::Namesake(function.parameters[0].1.clone()));
                    let guess = guess.unwrap_or_else(|| self.guess_enumeration(variant));
                    return Ok(Some(self.pending(term, only.ty, Some(guess))));
                }
                (Some(variant), Kind::Data(sum))
                    if sum.family != crate::goals::Family::Record
                        && (sum.variant(variant).is_some()
                            || !sum.is_closed && function.is_none()) =>
                {
                    return self.recognise(term, variant, only.clone()).map(Some);
                }
                (None, _)
                    if function.is_none()
                        && let Some(field) = self.accessor(only.ty, name) =>
                {
                    return self.select(term, only.clone(), field).map(Some);
                }
                _ => {}
            }
            if let Some(id) = self.known_constant(name)
                && matches!(self.types.kind(self.variables[id].ty), Kind::Seq(_))
            {
                let sequence = self.mention(id);
                return self.index(term, sequence, only.clone()).map(Some);
            }
        }
        match self.types.kind(result) {
            Kind::Data(sum) if sum.is_closed && sum.variant(name).is_some() => {
                self.construct(term, result, name, values.to_vec()).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn apply(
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
