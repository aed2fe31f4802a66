//! Native runs on made-up inputs, which refute most templates before any solver sees them.

use fastrand::Rng;
use refute_engine::{Draw, Scalar};
use refute_witnesses::{Attempt, Probe, Role, Symptom};

use crate::obligation::Obligation;

const ATTEMPTS: usize = 400;
const MOST_SAMPLES: usize = 100;

pub type Sample = Vec<Draw>;

fn probe(variant: &Obligation) -> Option<Probe> {
    let memory = variant.package.settings.memory().as_u64();
    Probe::start(variant.replay_command().ok()?, &variant.harness.entry(), memory).ok()
}

fn panics(attempt: &Attempt) -> bool {
    matches!(attempt.symptom, Symptom::Panic(_))
}

pub fn fails_on_any(variant: &Obligation, samples: &[Sample]) -> bool {
    let Some(mut probe) = probe(variant) else { return false };
    samples.iter().map_while(|sample| probe.attempt(sample)).any(|attempt| panics(&attempt))
}

/// More inputs on which the variant fails, grown from one. The engine finds whatever they miss.
pub fn more_like(first: Sample, variant: &Obligation) -> Vec<Sample> {
    let Some(mut probe) = probe(variant) else { return vec![first] };
    let Some(attempt) = probe.attempt(&first) else { return vec![first] };
    let (mut found, mut random) = (vec![attempt], Rng::with_seed(variant.package.settings.seed()));
    for _ in 0..ATTEMPTS {
        let changed = changed(&found[random.usize(..found.len())], &mut random);
        let Some(attempt) = probe.attempt(&changed) else { break };
        if panics(&attempt) && found.iter().all(|known| known.draws != attempt.draws) {
            found.push(attempt);
        }
        if found.len() == MOST_SAMPLES {
            break;
        }
    }
    // The latest differ most from the first, which is the smallest.
    found.into_iter().rev().map(|attempt| attempt.draws).collect()
}

fn changed(attempt: &Attempt, random: &mut Rng) -> Sample {
    let change = |(&Draw { scalar, bits }, role): (&Draw, &Role)| {
        let all = u128::MAX >> (128 - scalar.width());
        let bits = match (role, scalar) {
            (Role::Size | Role::Choice, _) if random.u8(..4) > 0 => bits,
            (_, Scalar::Bool) => random.bool().into(),
            (Role::Size | Role::Choice, _) => random.u128(..5),
            _ if random.bool() => bits,
            (_, Scalar::Char) => random.u128(0x20..0x7f),
            (_, Scalar::F32) => f32::from(random.i8(..)).to_bits().into(),
            (_, Scalar::F64) => f64::from(random.i8(..)).to_bits().into(),
            _ => match random.u8(..8) {
                0 => attempt.draws[random.usize(..attempt.draws.len())].bits,
                1 => all - random.u128(..4),
                2 => all / 2 + random.u128(..2),
                3 => random.u128(..),
                4 => random.u128(..1000),
                _ => random.u128(..10),
            },
        };
        Draw { scalar, bits: bits & all }
    };
    attempt.draws.iter().zip(&attempt.roles).map(change).collect()
}
