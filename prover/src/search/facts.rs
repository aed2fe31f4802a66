//! Guesses lemmas about a recursive function, and proves those that are true by following its recursion.

use std::sync::Arc;

use refute_specs::program::Variable;
use refute_specs::{Expr, Name, Names, Operator, Quantifier, Type};

use super::{PATIENCE, Search};
use crate::definitions::call;
use crate::kernel::locked;
use crate::proof::{End, Lemma, Move, Step};
use crate::terms::{distinct, length, substitute, within};
use crate::unfolding::{self, Measure, recursions};

struct Guess {
    suffix: &'static str,
    /// Beyond the function's parameters.
    variables: Vec<Variable>,
    claim: Expr,
}

fn guesses(name: &str, parameters: &[Variable], measure: &Measure) -> Vec<Vec<Guess>> {
    use Operator::{AtLeast, AtMost, Implies};
    let mut taken = Names::default();
    parameters.iter().for_each(|each| taken.take(&each.name));
    let (k, j, zero) = (taken.fresh("k"), taken.fresh("j"), Expr::int(0));
    let own = call(name, parameters.iter().map(|each| Expr::variable(&each.name)).collect());
    let is_natural = |value: &Expr| value.clone().binary(AtLeast, zero.clone());
    let is_defined = measure.is_partial.then(|| is_natural(&measure.value));
    let numbers = Vec::from_iter(parameters.iter().filter(|each| each.ty == Type::Seq(Type::Int.into())).map(|each| Expr::variable(&each.name)));
    let has_naturals = numbers.iter().map(|items| {
        let is_within = within(zero.clone(), Expr::variable(&j), length(items.clone()));
        is_within.binary(Implies, is_natural(&items.clone().method("index", vec![Expr::variable(&j)]))).quantified(Quantifier::ForAll, std::slice::from_ref(&j))
    });
    // An index that runs past a sequence reads items of which nothing is known.
    let stays_within = numbers.iter().filter(|_| matches!(measure.value, Expr::Variable(_))).map(|items| measure.value.clone().binary(AtMost, length(items.clone())));
    let premises = distinct([Vec::new(), has_naturals.chain(stays_within).collect()]);
    let guess = |suffix, variables: Vec<Variable>, given: Option<Expr>, claim: Expr| {
        let under = |more: &Vec<Expr>| Expr::all(is_defined.iter().chain(&given).chain(more).cloned()).binary(Implies, claim.clone());
        Vec::from_iter(premises.iter().map(|more| Guess { suffix, variables: variables.clone(), claim: under(more) }))
    };
    let mut all = vec![
        guess("is_natural", Vec::new(), None, is_natural(&own)),
        guess("is_small", Vec::new(), Some(is_natural(&measure.value)).filter(|_| is_defined.is_none()), own.clone().binary(AtMost, measure.value.clone())),
    ];
    let earlier = match &measure.value {
        Expr::Variable(size) => Some((size.clone(), Expr::variable(&k))),
        Expr::Method(items, ..) if let Expr::Variable(name) = &**items => Some((name.clone(), (**items).clone().method("take", vec![Expr::variable(&k)]))),
        _ => None,
    };
    all.extend(earlier.map(|earlier| {
        let is_earlier = Expr::all([zero.clone().binary(AtMost, Expr::variable(&k)), Expr::variable(&k).binary(AtMost, measure.value.clone())]);
        let variable = Variable { name: k.clone(), ty: Type::Int, limits: None };
        guess("grows", vec![variable], Some(is_earlier), substitute(&own, &[earlier]).binary(AtMost, own.clone()))
    }));
    all
}

impl Search<'_> {
    pub(super) fn facts_about(&self, function: &str) -> Vec<Arc<Lemma>> {
        let known = locked(&self.facts).entry(function.to_owned()).or_default().clone();
        known.get_or_init(|| self.find_facts(function).unwrap_or_default()).clone()
    }

    fn find_facts(&self, name: &str) -> Option<Vec<Arc<Lemma>>> {
        let (function, body) = self.kernel.definitions.simple_body(name).filter(|(function, _)| function.output == Type::Int)?;
        let (parameters, measure, mut found) = (unfolding::variables(function), self.kernel.measure(name)?, Vec::new());
        for variants in guesses(name, &parameters, &measure) {
            let proved = variants.into_iter().find_map(|Guess { suffix, variables, claim }| {
                let others = Vec::from_iter(variables.iter().map(|each| Expr::variable(&each.name)));
                let induct = |arguments: Vec<&Expr>| Move::Induct(measure.value.clone(), arguments.into_iter().chain(&others).cloned().collect());
                let moves = distinct(recursions(name, body).into_iter().filter(|call| call.bound.is_empty()).map(|call| induct(call.arguments)));
                let (name, variables) = (Name::new(&format!("{}_{suffix}", name.trim_start_matches('.'))), [&parameters[..], &variables].concat());
                let claim = self.kernel.admit(&claim, &Type::Bool, &variables).ok()?;
                self.by_induction(Lemma { name, variables, claim, proof: End::Simplification.into() }, moves, &found)
            });
            found.extend(proved);
        }
        Some(found)
    }

    fn by_induction(&self, lemma: Lemma, moves: Vec<Move>, known: &[Arc<Lemma>]) -> Option<Arc<Lemma>> {
        let statement = self.kernel.statement(&lemma).ok().filter(|statement| self.kernel.attack(statement).is_none())?;
        let sequent = moves.iter().try_fold(statement.clone(), |sequent, each| self.kernel.apply(&sequent, each, Some(&lemma))).ok()?;
        let step = self.with_moves(&sequent, known, PATIENCE)?;
        let proof = self.trimmed(&statement, Step { moves: [moves, step.moves].concat(), ..step }, Some(&lemma));
        self.kernel.establish(&Lemma { proof, ..lemma }, "", PATIENCE).ok()
    }
}
