//! The outermost level of a statement, and the goal that it becomes.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use super::logic::{Side, negation};
use super::{Lowering, Retreat, all};
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{DEEPEST, Form, Logic, Op, Term, too_deep};
use crate::goals::{Assumption, Binding, Goal, Input, Prover, Sort};
use crate::{Definition, Expr, Names, Theory};

#[derive(Default)]
pub struct Sequent {
    /// Each with its label and its origin.
    assumptions: Vec<(String, String, Expr)>,
    claims: Vec<Expr>,
}

impl Lowering<'_> {
    pub fn sequent(&mut self) -> Result<Sequent> {
        for id in self.variables.inputs.clone() {
            let variable = &self.variables[id];
            let (ty, name) = (variable.ty, variable.name.to_string());
            self.sort_named(ty, &name, self.statement.place, 0)?;
        }
        let (statement, mut sequent) = (self.statement, Sequent::default());
        for each in &statement.hypotheses {
            let condition = self.formula(Some(Side::Assumed), &each.term)?;
            sequent.assumptions.push((each.label.clone(), each.origin.clone(), condition));
        }
        for claim in &statement.claims {
            self.scoped(|this| this.claim(claim, Side::Claimed, &mut sequent))?;
        }
        sequent.assumptions.retain(|(.., condition)| *condition != Expr::Bool(true));
        // To claim nothing is to claim that the assumptions conflict.
        sequent.claims.retain(|claim| *claim != Expr::Bool(false));
        if sequent.claims.is_empty() {
            sequent.claims.extend(sequent.assumptions.pop().map(|(.., last)| negation(last)));
        }
        Ok(sequent)
    }

    /// The outer variables of a claim become inputs, and its premises assumptions. On the assumed
    /// side, the claim is the term's negation.
    fn claim(&mut self, term: &Term, side: Side, sequent: &mut Sequent) -> Result<()> {
        match (self.operation(term), term.form()) {
            (_, Form::Bind(binding, bound, body)) if side.frees(*binding) => {
                let condition = self.free(term, bound)?;
                sequent.assumptions.push((
                    format!("{} in domain", bound.name),
                    "its quantifier".into(),
                    condition,
                ));
                self.claim(body, side, sequent)
            }
            (Some((Op::Logic(Logic::Not), [inner])), _) => {
                self.claim(inner, side.opposite(), sequent)
            }
            (Some((Op::Logic(Logic::Implies), [premises @ .., conclusion])), _)
                if side == Side::Claimed =>
            {
                let premises =
                    premises.iter().map(|premise| self.formula(Some(Side::Assumed), premise));
                let condition = all(premises.collect::<Result<Vec<_>>>()?);
                sequent.assumptions.push((
                    "premise".into(),
                    "the claim's premise".into(),
                    condition,
                ));
                self.claim(conclusion, side, sequent)
            }
            _ => {
                let formula = self.formula(Some(side), term)?;
                sequent.claims.push(if side == Side::Claimed {
                    formula
                } else {
                    negation(formula)
                });
                Ok(())
            }
        }
    }

    pub fn goal(&mut self, Sequent { assumptions, mut claims }: Sequent) -> Result<Goal> {
        let (place, mut names) = (self.statement.place, Names::default());
        if claims.len() > DEEPEST {
            return Err(too_deep(place));
        }
        let assumption = |(label, origin, condition): (String, String, Expr)| {
            let label = label.replace("!1 ", " ").to_snake_case();
            Assumption {
                name: names.fresh(if label.is_empty() { "assumption" } else { &label }),
                origin,
                condition,
            }
        };
        let mut assumptions = Vec::from_iter(assumptions.into_iter().map(assumption));
        let roots = Vec::from_iter(assumptions.iter().map(|each| &each.condition).chain(&claims));
        let (definitions, bindings) = self.functions(&roots)?;
        let mut all = roots.iter().copied().chain(definitions.iter().map(|each| &each.body));
        if all.any(is_too_deep) {
            return Err(too_deep(place));
        }
        let inputs = self.inputs(&roots)?;
        let datatypes = std::mem::take(&mut self.pass.datatypes.all);
        let mut goal = Goal {
            prover: self.prover(),
            inputs,
            assumptions: Vec::new(),
            claim: Expr::Bool(false),
            theory: Theory {
                data: datatypes.iter().filter_map(|each| each.data()).collect(),
                definitions,
            },
            datatypes,
            bindings,
            limits: std::mem::take(&mut self.pass.limits),
            notes: self.notes(),
        };
        let risk = |expr: &Expr| (goal.uses_code(expr), !goal.is_total(expr));
        assumptions.sort_by_cached_key(|each| risk(&each.condition));
        claims.sort_by_cached_key(risk);
        (goal.assumptions, goal.claim) = (assumptions, Expr::any(claims));
        Ok(goal)
    }

    fn notes(&mut self) -> Vec<String> {
        let retreats = self.retreats.iter().map(|(name, (retreat, problem))| match retreat {
            Retreat::Code => {
                format!("only the definition of {} is used, as {}", quoted(name), problem.message)
            }
            Retreat::Definition => {
                format!("only the code for {} is used, as {}", quoted(name), problem.message)
            }
        });
        self.pass.notes.drain(..).chain(retreats).collect()
    }

    fn inputs(&mut self, roots: &[&Expr]) -> Result<Vec<Input>> {
        let variables = roots.iter().flat_map(|root| root.descendants());
        let used = BTreeSet::from_iter(
            variables
                .filter_map(|it| if let Expr::Variable(name) = it { Some(name) } else { None }),
        );
        let mut inputs = Vec::new();
        for id in self.variables.inputs.clone() {
            let variable = &self.variables[id];
            let Some(origin) = variable.input.as_ref().filter(|_| used.contains(&variable.name))
            else {
                continue;
            };
            let (name, theirs, place) =
                (variable.name.clone(), origin.theirs.clone(), origin.place);
            let (is_inferred, sort) = (origin.is_inferred, self.sort(variable.ty, place)?);
            if sort.has(&|part| *part == Sort::Opaque) {
                return Err(place.problem(format!(
                    "{} has a Rust type of which no value can be made",
                    quoted(&theirs)
                )));
            } else if sort.has(&|part| *part == Sort::Ratio) {
                self.limit("only fractions are tried for real numbers");
            }
            // In TLA+ nothing says that a value is a truth value, but in PVS its use does.
            let is_inferred = is_inferred && (sort != Sort::Bool || self.prover() == Prover::Tlaps);
            inputs.push(Input { name, theirs, sort, is_inferred });
        }
        Ok(inputs)
    }

    /// Those that the goal comes to.
    fn functions(&mut self, roots: &[&Expr]) -> Result<(Vec<Definition>, Vec<Binding>)> {
        let (place, instances) = (self.statement.place, std::mem::take(&mut self.instances.all));
        let (mut reached, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(expr) = pending.pop() {
            pending.extend(expr.parts());
            if let Expr::Call(name, _) = expr
                && reached.insert(name)
            {
                let own = instances.iter().find(|instance| instance.name == *name);
                pending
                    .extend(own.and_then(|instance| instance.body.as_ref()).map(|(_, body)| body));
            }
        }
        let (mut definitions, mut bindings) = (Vec::new(), Vec::new());
        for instance in instances.iter().filter(|instance| reached.contains(&instance.name)) {
            let captured =
                Vec::from_iter(instance.captured.iter().map(|&id| self.variables[id].ty));
            let sorts = instance.parameters.iter().chain(&captured).map(|&ty| self.sort(ty, place));
            let (sorts, output) =
                (sorts.collect::<Result<Vec<_>>>()?, self.sort(instance.output, place)?);
            let name = instance.name.clone();
            if let Some((names, body)) = &instance.body {
                let parameters = names.iter().cloned().zip(sorts.iter().map(Sort::ty)).collect();
                let (name, output, body) = (name.clone(), output.ty(), body.clone());
                definitions.push(Definition {
                    name,
                    has_owner: false,
                    generics: Vec::new(),
                    parameters,
                    output,
                    body,
                });
            }
            if let Some(bridge) = &instance.bridge {
                let mut names = Names::default();
                let names = bridge.names.iter().map(|name| names.fresh(&super::scope::stem(name)));
                bindings.push(Binding {
                    theirs: instance.theirs.clone(),
                    name,
                    function: bridge.function.clone(),
                    parameters: names.zip(sorts).collect(),
                    arguments: bridge.arguments.clone(),
                    output,
                    unwraps: bridge.unwraps,
                });
            }
        }
        Ok((definitions, bindings))
    }
}

/// An operator may take a few levels to say, and an unfolded definition adds its own.
fn is_too_deep(expr: &Expr) -> bool {
    let levels = std::iter::successors(Some(vec![expr]), |level| {
        Some(Vec::from_iter(level.iter().flat_map(|expr| expr.parts())))
            .filter(|next| !next.is_empty())
    });
    levels.count() > 2 * DEEPEST + 100
}
