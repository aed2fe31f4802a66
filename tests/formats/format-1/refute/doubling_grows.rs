// Written by `cargo refute import`, format 1. Checksum: f812e1c09e8ae14d
// doubling_grows
//
//   |-------
// {1}   FORALL (x: nat): x + x > x

#![allow(nonstandard_style, unused)]

use refute::spec::goal::{self, Err, None, Ok, Option, Result, Some};
use refute::spec::{self, Int, Map, Ratio, Seq, Set};

const PROVER: goal::Prover = goal::Prover::Pvs;

#[refute::obligation]
fn doubling_grows(x: Int) {
    goal::inputs(PROVER, &[("x", &x)]);

    refute::assume!(
        x_in_domain: x >= 0,
        "its quantifier",
        origin = precondition
    );

    goal::holds(x + x > x);
}
