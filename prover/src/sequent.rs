//! A claim under hypotheses, for all values of its variables.

use std::fmt;

use refute_specs::program::Variable;
use refute_specs::{Binder, Expr, Names, Operator, Quantifier, Type};

use crate::simplify::opposite;
use crate::terms::substitute;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sequent {
    pub variables: Vec<Variable>,
    /// None is a conjunction, or says that some integer exists.
    pub hypotheses: Vec<Expr>,
    /// It is no implication, and says nothing of all integers.
    pub conclusion: Expr,
}

fn are_integers(binders: &[Binder]) -> bool {
    binders.iter().all(|each| each.ty == Some(Type::Int) && each.within.is_none())
}

impl Sequent {
    /// All must be simplified.
    pub fn new(variables: Vec<Variable>, hypotheses: impl IntoIterator<Item = Expr>, conclusion: Expr) -> Self {
        Self { variables, hypotheses: Vec::new(), conclusion: Expr::Bool(true) }.assuming(hypotheses).concluding(conclusion)
    }

    pub fn assuming(&self, facts: impl IntoIterator<Item = Expr>) -> Self {
        let mut extended = self.clone();
        facts.into_iter().for_each(|fact| extended.assume(fact));
        extended
    }

    fn assume(&mut self, fact: Expr) {
        match fact {
            Expr::Bool(true) => {}
            Expr::Binary(Operator::And, a, b) => [*a, *b].into_iter().for_each(|part| self.assume(part)),
            Expr::Quantified(Quantifier::Exists, binders, body) if are_integers(&binders) => {
                let instance = self.fix(&binders, &body);
                self.assume(instance);
            }
            _ if self.hypotheses.contains(&fact) => {}
            _ => self.hypotheses.push(fact),
        }
    }

    /// With the same hypotheses.
    pub fn concluding(&self, mut claim: Expr) -> Self {
        let mut sequent = self.clone();
        loop {
            claim = match claim {
                Expr::Binary(Operator::Implies, premise, rest) => {
                    sequent.assume(*premise);
                    *rest
                }
                Expr::Quantified(Quantifier::ForAll, binders, body) if are_integers(&binders) => sequent.fix(&binders, &body),
                conclusion => return Self { conclusion, ..sequent },
            }
        }
    }

    /// The body, with a new variable for each binder.
    fn fix(&mut self, binders: &[Binder], body: &Expr) -> Expr {
        let mut taken = Names::default();
        self.variables.iter().for_each(|variable| taken.take(&variable.name));
        let values = Vec::from_iter(binders.iter().map(|binder| {
            let name = taken.fresh(binder.name.as_str());
            self.variables.push(Variable { name: name.clone(), ty: Type::Int, limits: None });
            (binder.name.clone(), Expr::Variable(name))
        }));
        substitute(body, &values)
    }

    /// The conclusion comes first.
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> + Clone {
        [&self.conclusion].into_iter().chain(self.hypotheses.iter().rev())
    }

    /// Whether it holds on its face.
    pub fn is_trivial(&self) -> bool {
        let is_given = |claim: &Expr| self.hypotheses.contains(claim) && crate::simplify::is_definite(claim);
        crate::terms::conjuncts(&self.conclusion).into_iter().all(is_given)
            || self.hypotheses.iter().any(|fact| *fact == Expr::Bool(false) || is_given(&opposite(fact.clone())))
    }
}

/// One line for each variable that is used, each hypothesis and the conclusion.
impl fmt::Display for Sequent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Variable { name, ty, limits } in self.variables.iter().filter(|each| self.formulas().any(|formula| formula.mentions(&each.name))) {
            let limits = limits.clone().map(|(low, high)| format!(", from {} to {}", Expr::Int(low), Expr::Int(high)));
            writeln!(out, "let {name}: {ty}{}", limits.unwrap_or_default())?;
        }
        self.hypotheses.iter().try_for_each(|fact| writeln!(out, "given {fact}"))?;
        write!(out, "show {}", self.conclusion)
    }
}
