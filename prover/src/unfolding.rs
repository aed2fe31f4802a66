//! The equations of recursive functions. One that never ends, such as `f(x) == f(x) + 1`, would prove
//! anything, so a function is unfolded only where some measure shows that it ends.

use std::time::Duration;

use refute_specs::program::Variable;
use refute_specs::{Expr, Name, Operator, Type};

use crate::definitions::{Function, application};
use crate::kernel::{Kernel, locked};
use crate::sequent::Sequent;
use crate::simplify::opposite;
use crate::terms::{ground_parts, length, substitute};

const PATIENCE: Duration = Duration::from_secs(2);

/// An expression in the parameters that each recursive call lessens.
#[derive(Clone)]
pub struct Measure {
    pub value: Expr,
    /// The function may go on for ever where the measure is negative, as for a negative `nat`.
    pub is_partial: bool,
}

/// A call of a function within itself.
pub struct Recursion<'a> {
    pub guards: Vec<Expr>,
    pub bound: Vec<&'a Name>,
    pub arguments: Vec<&'a Expr>,
}

pub fn recursions<'a>(name: &str, whole: &'a Expr) -> Vec<Recursion<'a>> {
    let guard = |at: usize| match (whole, at) {
        (Expr::If(test, ..) | Expr::Binary(Operator::And | Operator::Implies, test, _), 1) => Some((**test).clone()),
        (Expr::If(test, ..), 2) | (Expr::Binary(Operator::Or, test, _), 1) => Some(opposite((**test).clone())),
        _ => None,
    };
    let own = application(whole).filter(|(own, _)| own == name).map(|(_, arguments)| Recursion { guards: Vec::new(), bound: Vec::new(), arguments });
    let inner = whole.parts().into_iter().enumerate().flat_map(|(at, part)| {
        recursions(name, part).into_iter().map(move |mut call| {
            call.guards.extend(guard(at));
            call.bound.extend(whole.bound_names());
            call
        })
    });
    own.into_iter().chain(inner).collect()
}

/// A generic function does the same for any type, so integers stand for them all.
pub fn variables(function: &Function) -> Vec<Variable> {
    fn concrete(ty: &Type) -> Type {
        match ty {
            Type::Parameter(_) => Type::Int,
            Type::Seq(item) => Type::Seq(concrete(item).into()),
            other => other.clone(),
        }
    }
    function.parameters.iter().map(|(name, ty)| Variable { name: name.clone(), ty: concrete(ty), limits: None }).collect()
}

impl Kernel<'_> {
    pub fn measure(&self, name: &str) -> Option<Measure> {
        let known = locked(&self.measures).get(name).cloned();
        known.unwrap_or_else(|| locked(&self.measures).entry(name.to_owned()).or_insert(self.find_measure(name)).clone())
    }

    fn find_measure(&self, name: &str) -> Option<Measure> {
        let (function, body) = self.definitions.simple_body(name)?;
        let (calls, variables) = (recursions(name, body), variables(function));
        let sizes = Vec::from_iter(function.parameters.iter().filter_map(|(name, ty)| match ty {
            Type::Int => Some(Expr::variable(name)),
            Type::Seq(_) => Some(length(Expr::variable(name))),
            _ => None,
        }));
        let differences = sizes.iter().flat_map(|a| sizes.iter().filter(move |b| a != *b).map(move |b| a.clone().binary(Operator::Subtract, b.clone())));
        let values = Vec::from_iter(sizes.iter().cloned().chain(differences));
        let lessens = |Measure { value, is_partial }: &Measure, call: &Recursion<'_>| {
            let mut all = variables.clone();
            for &name in &call.bound {
                if all.iter().any(|known| known.name == *name) {
                    return false;
                }
                all.push(Variable { name: name.clone(), ty: Type::Int, limits: None });
            }
            let is_natural = value.clone().binary(Operator::AtLeast, Expr::int(0));
            let is_less = substitute(value, &function.binding(&call.arguments)).binary(Operator::Less, value.clone());
            let claim = is_natural.binary(if *is_partial { Operator::Implies } else { Operator::And }, is_less);
            self.directly(&Sequent::new(all, call.guards.clone(), claim), PATIENCE).is_some()
        };
        // A call that is hidden in another definition would go unseen.
        let is_hidden = |part: &Expr| application(part).is_some_and(|(own, _)| self.definitions.get(&own).is_some_and(|other| !other.is_recursive && other.body.is_some()));
        let mut measures = [false, true].into_iter().flat_map(|is_partial| values.iter().map(move |value| Measure { value: value.clone(), is_partial }));
        measures.find(|measure| calls.iter().all(|call| lessens(measure, call))).filter(|_| !body.descendants().into_iter().any(is_hidden))
    }

    /// For each call of the function that is under no binder.
    pub fn equations(&self, name: &str, sequent: &Sequent) -> Result<Vec<Expr>, String> {
        let (function, body) = self.definitions.simple_body(name).ok_or_else(|| format!("`{name}` is no recursive function that can be unfolded"))?;
        let measure = self.measure(name).ok_or_else(|| format!("`{name}` cannot be unfolded, as it was not shown to end"))?;
        let calls = ground_parts(sequent.formulas(), |part| application(part).is_some_and(|(own, arguments)| own == name && arguments.len() == function.parameters.len()));
        let equation = |call: &Expr| {
            let values = function.binding(&call.parts());
            let (equation, size) = (call.clone().binary(Operator::Equal, substitute(body, &values)), substitute(&measure.value, &values));
            if measure.is_partial { size.binary(Operator::AtLeast, Expr::int(0)).binary(Operator::Implies, equation) } else { equation }
        };
        Ok(calls.into_iter().map(equation).collect())
    }

    /// Those that the sequent calls, and that can be unfolded.
    pub fn functions_in(&self, sequent: &Sequent) -> Vec<String> {
        let called = sequent.formulas().flat_map(Expr::descendants).filter_map(application).map(|(name, _)| name);
        crate::terms::distinct(called).into_iter().filter(|name| self.measure(name).is_some()).collect()
    }
}
