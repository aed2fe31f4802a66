//! The outermost level of a statement, and the goal that it becomes.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use super::logic::{Side, negation};
use super::types::Kind;
use super::untyped::Untyped;
use super::{Lowering, Retreat, all, marks};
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
        if self.prover() == Prover::Pvs {
            self.declared_domains(&mut sequent)?;
        }
        for each in &statement.hypotheses {
            let condition = self.formula(Some(Side::Assumed), &each.term)?;
            sequent.assumptions.push((each.label.clone(), each.origin.clone(), condition));
        }
        for claim in &statement.claims {
            self.scoped(|this| this.claim(claim, Side::Claimed, &mut sequent))?;
        }
        Ok(sequent)
    }

    /// The subtypes of the constants that earlier passes have met.
    fn declared_domains(&mut self, sequent: &mut Sequent) -> Result<()> {
        for (name, declaration) in &self.statement.context.declarations {
            if let (Some(id), Some(domain)) = (self.known_constant(name), &declaration.domain)
                && !self.is_unknown_type(domain)
            {
                let input = self.mention(id);
                let condition = self.at_top(domain, |this| this.member(input, domain))?;
                let label = format!("{name} in domain");
                sequent.assumptions.push((label, "its declaration".into(), condition));
            }
        }
        Ok(())
    }

    /// Notes which inputs TLA+'s facts give a type. Of the others, gives those whose type is tested.
    fn settle_types(&mut self, sequent: &mut Sequent) -> Vec<String> {
        let inputs = self.variables.inputs.iter().map(|&id| (id, &self.variables[id]));
        let open = inputs.filter_map(|(id, it)| {
            let origin = it.input.as_ref().filter(|origin| origin.is_inferred)?;
            Some((id, it.name.clone(), origin.theirs.clone()))
        });
        let open = Vec::from_iter(open);
        let is_set = |id| matches!(self.types.kind(self.variables[id].ty), Kind::Set(_));
        let sets = open.iter().filter(|it| is_set(it.0)).map(|it| it.1.clone()).collect();
        let facts = sequent.assumptions.iter().map(|(.., condition)| (condition, true));
        let formulas = Vec::from_iter(facts.chain(sequent.claims.iter().map(|it| (it, false))));

        let mut untyped = Untyped::new(&self.instances.all, sets);
        let left = untyped.given(&formulas, open.iter().map(|it| it.1.clone()).collect());
        let (open, typed): (Vec<_>, Vec<_>) = open.into_iter().partition(|it| left.contains(&it.1));
        let tested = open.into_iter().filter_map(|(_, name, theirs)| {
            formulas.iter().any(|(it, _)| untyped.is_tested(&name, it)).then_some(theirs)
        });
        let tested = tested.collect();

        typed.into_iter().for_each(|(id, ..)| self.note_typed(id));
        let bodies = self.instances.all.iter_mut().flat_map(|it| &mut it.body).map(|it| &mut it.1);
        let facts = sequent.assumptions.iter_mut().map(|(.., condition)| condition);
        bodies.chain(facts).chain(&mut sequent.claims).for_each(|expr| _ = marks::erase(expr));
        tested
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

    pub fn goal(&mut self, mut sequent: Sequent) -> Result<Goal> {
        let is_typed = self.prover() != Prover::Tlaps;
        let untyped = if is_typed { Vec::new() } else { self.settle_types(&mut sequent) };
        let Sequent { mut assumptions, mut claims } = sequent;
        assumptions.retain(|(.., condition)| *condition != Expr::Bool(true));
        // To claim nothing is to claim that the assumptions conflict.
        claims.retain(|claim| *claim != Expr::Bool(false));
        if claims.is_empty() {
            claims.extend(assumptions.pop().map(|(.., last)| negation(last)));
        }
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
            untyped,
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
        let (mut inputs, mut bound_names) = (Vec::new(), BTreeSet::new());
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
            let is_constant = self.known_constant(&theirs) == Some(id) || theirs.ends_with('\'');
            let theirs = if is_constant { theirs } else { self.apart(&theirs, &mut bound_names) };
            inputs.push(Input { name, theirs, sort, is_inferred });
        }
        Ok(inputs)
    }

    /// Several quantifiers may bind one name, and a witness must not give it two values.
    fn apart(&self, name: &str, taken: &mut BTreeSet<String>) -> String {
        let mark = if self.prover() == Prover::Tlaps { '_' } else { '!' };
        let numbered = (2..).map(|number| format!("{name}{mark}{number}"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let is_free = |name: &String| {
            self.known_constant(name).is_none()
                && !self.statement.context.declarations.contains_key(name)
                && taken.insert(name.clone())
        };
        names.find(is_free).expect("there is no end of names")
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
