//! Checks steps. With `goals`, `simplify`, `sorts`, `unfolding` and the checker, it is all that a proof
//! rests on. Nothing that proposes a step is trusted.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use refute_specs::program::Variable;
use refute_specs::{Expr, Name, Operator, Type};

use crate::checker::{Arithmetic, Checker, Question};
use crate::definitions::Definitions;
use crate::proof::{End, Lemma, Move, Step};
use crate::sequent::Sequent;
use crate::simplify::{opposite, simplify};
use crate::sorts::Sorts;
use crate::terms::{conjuncts, is_nonlinear, substitute, within};
use crate::unfolding::Measure;

pub struct Kernel<'a> {
    pub checker: &'a dyn Checker,
    pub definitions: Definitions,
    pub deadline: Instant,
    /// Why the checker broke down, if it has.
    pub trouble: OnceLock<String>,
    /// Only those that have been checked, in that order. So none can rest on itself.
    lemmas: Mutex<Vec<Arc<Lemma>>>,
    pub(crate) measures: Mutex<HashMap<String, Option<Measure>>>,
    /// The most patience that each question has had in vain, or None if it holds.
    answers: Mutex<HashMap<(Sequent, Arithmetic), Option<Duration>>>,
}

/// Where a step is checked.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The lemma whose proof it is part of.
    pub lemma: Option<&'a Lemma>,
    pub patience: Duration,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Kernel<'a> {
    pub fn new(checker: &'a dyn Checker, definitions: Definitions, deadline: Instant) -> Self {
        let (trouble, lemmas, measures, answers) = Default::default();
        Self { checker, definitions, deadline, trouble, lemmas, measures, answers }
    }

    pub fn is_spent(&self) -> bool {
        Instant::now() >= self.deadline || self.trouble.get().is_some()
    }

    pub fn question<'q>(&'q self, sequent: &'q Sequent, arithmetic: Arithmetic, patience: Duration) -> Question<'q> {
        let patience = patience.min(self.deadline.saturating_duration_since(Instant::now()));
        Question { sequent, definitions: &self.definitions, arithmetic, patience }
    }

    pub fn holds(&self, sequent: &Sequent, arithmetic: Arithmetic, patience: Duration) -> bool {
        let key = (sequent.clone(), arithmetic);
        match locked(&self.answers).get(&key) {
            Some(None) => return true,
            Some(Some(spent)) if *spent >= patience => return false,
            _ if self.is_spent() => return false,
            _ => {}
        }
        let answer = self.checker.holds(self.question(sequent, arithmetic, patience));
        let holds = answer.map_err(|trouble| self.trouble.set(trouble)) == Ok(true);
        locked(&self.answers).insert(key, (!holds).then_some(patience));
        holds
    }

    /// The cheapest tier that shows it, if any does.
    pub fn directly(&self, sequent: &Sequent, patience: Duration) -> Option<End> {
        if sequent.is_trivial() {
            return Some(End::Simplification);
        }
        let has_products = sequent.formulas().flat_map(Expr::descendants).any(is_nonlinear);
        let tiers = [Arithmetic::Linear].into_iter().chain(has_products.then_some(Arithmetic::Nonlinear));
        tiers.into_iter().find(|&arithmetic| self.holds(sequent, arithmetic, patience)).map(End::Solver)
    }

    /// Simplifies what someone has supplied, if it makes sense.
    pub fn admit(&self, value: &Expr, ty: &Type, variables: &[Variable]) -> Result<Expr, String> {
        Sorts::new(variables, &self.definitions).expect(value, ty)?;
        Ok(simplify(value, &self.definitions))
    }

    pub fn lemmas(&self) -> Vec<Arc<Lemma>> {
        locked(&self.lemmas).clone()
    }

    pub fn lemma(&self, name: &Name) -> Option<Arc<Lemma>> {
        locked(&self.lemmas).iter().find(|lemma| lemma.name == *name).cloned()
    }

    pub fn statement(&self, lemma: &Lemma) -> Result<Sequent, String> {
        let names = Vec::from_iter(lemma.variables.iter().map(|variable| &variable.name));
        if (0..names.len()).any(|at| names[..at].contains(&names[at]) || lemma.variables[at].limits.is_some()) {
            return Err(format!("`{}` has two variables of one name", lemma.name));
        }
        Ok(Sequent::new(lemma.variables.clone(), [], self.admit(&lemma.claim, &Type::Bool, &lemma.variables)?))
    }

    /// Checks a lemma, after which steps may use it.
    pub fn establish(&self, lemma: &Lemma, number: &str, patience: Duration) -> Result<Arc<Lemma>, String> {
        let is_same = |known: &Lemma| (&known.variables, &known.claim) == (&lemma.variables, &lemma.claim);
        let same_or_clash = |known: Arc<Lemma>| is_same(&known).then_some(known).ok_or(format!("step {number}: two lemmas are called `{}`", lemma.name));
        let statement = self.statement(lemma).map_err(|why| format!("step {number}: {why}"))?;
        self.check(&statement, &lemma.proof, number, Setting { lemma: Some(lemma), patience })?;
        let mut lemmas = locked(&self.lemmas);
        if lemmas.iter().all(|known| known.name != lemma.name) {
            lemmas.push(lemma.clone().into());
        }
        same_or_clash(lemmas.iter().find(|known| known.name == lemma.name).expect("it is there").clone())
    }

    fn instance(&self, lemma: &Lemma, values: &[Expr], sequent: &Sequent) -> Result<Vec<(Name, Expr)>, String> {
        if values.len() != lemma.variables.len() {
            return Err(format!("`{}` takes {} values", lemma.name, lemma.variables.len()));
        }
        let admit = |(variable, value): (&Variable, &Expr)| Ok((variable.name.clone(), self.admit(value, &variable.ty, &sequent.variables)?));
        lemma.variables.iter().zip(values).map(admit).collect()
    }

    pub fn apply(&self, sequent: &Sequent, each: &Move, own: Option<&Lemma>) -> Result<Sequent, String> {
        let fact = match each {
            Move::Unfold(function) => Expr::all(self.equations(function, sequent)?),
            Move::Use(name, values) => {
                let lemma = self.lemma(name).ok_or_else(|| format!("it uses `{name}`, which is not a lemma proved before it; lemmas may not rest on each other in a circle"))?;
                substitute(&lemma.claim, &self.instance(&lemma, values, sequent)?)
            }
            Move::Induct(measure, values) => {
                let lemma = own.ok_or("only a lemma can be proved by `induct`")?;
                let (measure, values) = (self.admit(measure, &Type::Int, &lemma.variables)?, self.instance(lemma, values, sequent)?);
                within(Expr::int(0), substitute(&measure, &values), measure).binary(Operator::Implies, substitute(&lemma.claim, &values))
            }
        };
        Ok(sequent.assuming([simplify(&fact, &self.definitions)]))
    }

    /// The error names the first step that does not hold.
    pub fn check(&self, sequent: &Sequent, step: &Step, number: &str, setting: Setting<'_>) -> Result<(), String> {
        let fault = |why: String| format!("step {number}: {why}");
        let sequent = step.moves.iter().try_fold(sequent.clone(), |sequent, each| self.apply(&sequent, each, setting.lemma)).map_err(fault)?;
        let claim = |claim: &Expr| self.admit(claim, &Type::Bool, &sequent.variables).map_err(fault);
        let goals = match &step.end {
            End::Simplification if sequent.is_trivial() => Vec::new(),
            End::Solver(arithmetic) if sequent.is_trivial() || self.holds(&sequent, *arithmetic, setting.patience) => Vec::new(),
            End::Simplification | End::Solver(_) => return Err(fault(format!("`{}` does not follow", sequent.conclusion))),
            End::Split(parts) => {
                let own = conjuncts(&sequent.conclusion);
                if !own.iter().map(|part| part.to_string()).eq(parts.iter().map(|(part, _)| part.to_string())) {
                    return Err(fault(format!("these are not the parts of `{}`", sequent.conclusion)));
                }
                own.into_iter().map(|part| sequent.concluding(part.clone())).collect()
            }
            End::Cases(test, _) => cases(&sequent, claim(test)?).into(),
            End::Cut(claims, _) => cut(&sequent, claims.iter().map(|(each, _)| claim(each)).collect::<Result<_, _>>()?),
        };
        let mut children = goals.iter().zip(step.children()).enumerate();
        children.try_for_each(|(at, (goal, child))| self.check(goal, child, &format!("{number}.{}", at + 1), setting))
    }
}

pub fn cases(sequent: &Sequent, test: Expr) -> [Sequent; 2] {
    [test.clone(), opposite(test)].map(|case| sequent.assuming([case]))
}

/// One for each claim, and last the goal from all of them.
pub fn cut(sequent: &Sequent, claims: Vec<Expr>) -> Vec<Sequent> {
    let (mut goals, mut known) = (Vec::new(), sequent.clone());
    for claim in claims {
        goals.push(known.concluding(claim.clone()));
        known = known.assuming([claim]);
    }
    goals.push(known);
    goals
}
