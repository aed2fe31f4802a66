//! Names without a definition: inputs, the operations of data, and functions that only the code has.

use super::instances::Callee;
use super::types::Kind;
use super::{Guess, Lowering, Value, wrong_count};
use crate::Expr;
use crate::goals::problem::{Result, unread};
use crate::goals::statement::Declaration;
use crate::goals::term::{Form, Term};
use crate::goals::{Place, Prover};

impl Lowering<'_> {
    pub fn undefined(&mut self, term: &Term, name: &str, arguments: &[Term]) -> Result<Value> {
        let (place, is_pvs) = (term.place(), self.prover() == Prover::Pvs);
        let declaration = self.statement.context.declarations.get(name);
        let values = self.lower_all(arguments)?;
        // In PVS a constant may be applied too.
        if let Some(count) = declaration
            .map(|it| it.parameters.len())
            .filter(|count| *count != values.len() && !is_pvs)
        {
            return Err(wrong_count(term, count, values.len()));
        }
        if !self.code.chosen.contains_key(name) {
            self.ensure_read(name, place)?;
            // SMT-LIB's `-1` is a symbol, which Z3 takes for a number unless it is declared.
            if let (None, [], Some(digits)) = (declaration, arguments, name.strip_prefix('-'))
                && digits.starts_with(|first: char| first.is_ascii_digit())
                && let Form::Int(size) = Term::number(digits, 10, place)?.form()
            {
                return Ok(self.value(Expr::Int(-size), Kind::Int));
            }
            if declaration.is_none()
                && let Some(value) = self.of_datatype(term, name, &values)?
            {
                return Ok(value);
            } else if values.is_empty()
                && declaration.is_none_or(|it| it.parameters.is_empty())
                && (is_pvs || declaration.is_some())
            {
                let id =
                    self.constant(name, declaration.unwrap_or(&Declaration::default()), place)?;
                let input = self.mention(id);
                self.note_skolem(name, &input);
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
                self.pass.incomplete =
                    self.instances.outermost_with_code().or(self.pass.incomplete.take());
                Ok(Value { expr: Expr::Bool(true), ty: self.slot(term, 0) })
            }
        }
    }

    /// To go on without a declaration that was not understood would change the goal.
    pub fn ensure_read(&self, name: &str, place: Place) -> Result<()> {
        self.statement.context.unread.get(name).map_or(Ok(()), |why| Err(unread(name, why, place)))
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
}
