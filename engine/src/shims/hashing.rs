//! The standard hasher, SipHash-1-3, where it is keyed by a random seed, as a function of which
//! nothing is known but that equal arguments give equal results. That covers every seed.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::hash::BuildHasher;

use super::{Model, Outcome, Shim, give, nothing};
use crate::exec::{Executor, Occurrence, Step};
use crate::state::State;
use crate::term::{Term, WORD};
use crate::value::Value;

/// The words of the state that the rounds mix, and those of the whole hasher.
const MIXED_WORDS: u64 = 4;
const HASHER_WORDS: u64 = 9;

type Words = SmallVec<[Term; HASHER_WORDS as usize]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hashes {
    /// Each new argument gets some constant. This is much cheaper, and is a bound.
    Fixed,
    Any,
}

pub struct Hasher {
    hashes: Hashes,
    seed: Option<[Term; 2]>,
    /// The seed's variables, and those that stand for results.
    secrets: FxHashSet<Term>,
    results: FxHashMap<Words, Words>,
    /// The arguments so far, in order: all of them, and those that depend on more than the seed.
    all: Vec<Words>,
    varying: Vec<Words>,
}

impl Hasher {
    pub fn new(hashes: Hashes) -> Self {
        let (seed, secrets, results, all, varying) = Default::default();
        Self { hashes, seed, secrets, results, all, varying }
    }

    /// How many distinct ones have been computed.
    pub fn hashes(&self) -> usize {
        self.all.iter().filter(|words| words.len() == HASHER_WORDS as usize).count()
    }

    fn secret(&mut self) -> Term {
        let secret = Term::variable(WORD, false);
        self.secrets.insert(secret);
        secret
    }

    /// None if the arguments have nothing to do with the seed.
    fn apply(&mut self, arguments: Words, outputs: u64) -> Option<Words> {
        if let Some(known) = self.results.get(&arguments) {
            return Some(known.clone());
        }
        let (seed, unknowns) = (self.seed?, Term::unknowns(&arguments));
        unknowns.iter().find(|unknown| self.secrets.contains(unknown))?;
        let varies = unknowns.iter().any(|unknown| !seed.contains(unknown));
        let mut results: Words = (0..outputs)
            .map(|at| {
                match (
                    self.hashes,
                    Term::word(FxBuildHasher.hash_one((self.all.len(), at, outputs))),
                ) {
                    (Hashes::Any, _) => self.secret(),
                    (Hashes::Fixed, constant) if outputs == 1 => constant,
                    // A state must still be seen to come from the seed.
                    (Hashes::Fixed, constant) => constant.xor(seed[0]),
                }
            })
            .collect();
        // Leaving out a pair only allows more functions.
        let others = if varies { &self.all } else { &self.varying };
        for other in others.iter().rev().filter(|other| other.len() == arguments.len()) {
            let is_same = Term::all(other.iter().zip(&arguments).map(|(&a, &b)| a.equals(b)));
            for (result, &earlier) in results.iter_mut().zip(&self.results[other]) {
                *result = is_same.ite(earlier, *result);
            }
        }
        self.varying.extend(varies.then(|| arguments.clone()));
        self.all.push(arguments.clone());
        self.results.insert(arguments, results.clone());
        Some(results)
    }
}

/// For a function that runs as written unless its model takes the call.
pub fn named(name: &str) -> Option<Shim> {
    let method = name.strip_prefix("<core::hash::sip::")?;
    let run: Model = match method {
        "Sip13Rounds as core::hash::sip::Sip>::c_rounds" => rounds,
        "Hasher<core::hash::sip::Sip13Rounds> as core::hash::Hasher>::finish" => finish,
        _ => return None,
    };
    Some(Shim::Model { arity: 1, run })
}

pub fn seed(executor: &mut Executor<'_>, state: &mut State, _: &[Value]) -> Step<Outcome> {
    if executor.environment.given_draws.is_some() {
        executor.note(state, Occurrence::FixedHash);
        return Ok(Outcome::Values(smallvec![Term::zero(WORD).into(); 2]));
    }
    let hasher = &mut executor.environment.hasher;
    let seed = hasher.seed.unwrap_or_else(|| [hasher.secret(), hasher.secret()]);
    hasher.seed = Some(seed);
    Ok(Outcome::Values(seed.into_iter().map(Value::from).collect()))
}

fn word_at(pointer: Value, index: u64) -> Value {
    Value { bits: pointer.bits.offset_by(Term::word(8 * index)), ..pointer }
}

impl Executor<'_> {
    fn hash(
        &mut self,
        state: &mut State,
        pointer: Value,
        inputs: u64,
        outputs: u64,
    ) -> Step<Option<Words>> {
        let mut arguments = Words::new();
        for index in
            (0..inputs).filter(|_| self.environment.hasher.seed.is_some()).collect::<Vec<_>>()
        {
            let word = self.load(state, word_at(pointer, index), WORD, 8)?;
            arguments.push(self.defined(state, word)?);
        }
        let results = self.environment.hasher.apply(arguments, outputs);
        if results.is_some() && self.environment.hasher.hashes == Hashes::Fixed {
            self.note(state, Occurrence::FixedHash);
        }
        Ok(results)
    }
}

fn rounds(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let Some(results) = executor.hash(state, given[0], MIXED_WORDS, MIXED_WORDS)? else {
        return Ok(Outcome::Declined);
    };
    for (result, index) in results.into_iter().zip(0..) {
        executor.store(state, word_at(given[0], index), result.into(), 8)?;
    }
    nothing()
}

fn finish(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    match executor.hash(state, given[0], HASHER_WORDS, 1)? {
        Some(results) => give(results[0]),
        None => Ok(Outcome::Declined),
    }
}
