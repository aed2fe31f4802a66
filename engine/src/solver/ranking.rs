//! Comparisons between variables, as gates that know of transitivity.
//!
//! Sorting and searching code only moves its keys about and compares them. Given the laws of an
//! order over "this key is less than that", the SAT solver need not look at their bits.

use rustc_hash::FxHashMap;

use super::circuit::Circuit;
use super::sat::Literal;
use crate::term::{Compare, Term};

/// The laws grow with the cube of this.
pub const MOST_KEYS: usize = 14;

#[derive(Default)]
pub struct Ranking {
    less: FxHashMap<(Compare, Term, Term), Literal>,
    keys: Vec<(Compare, Term)>,
}

impl Ranking {
    /// Relates a variable to all earlier ones of its kind. False if there is no room for it.
    pub fn admit(&mut self, op: Compare, key: Term, circuit: &mut Circuit) -> bool {
        if self.keys.contains(&(op, key)) {
            return true;
        }
        let is_peer =
            |&&(its_op, peer): &&(Compare, Term)| (its_op, peer.width()) == (op, key.width());
        let peers: Vec<Term> = self.keys.iter().filter(is_peer).map(|&(_, peer)| peer).collect();
        if peers.len() == MOST_KEYS {
            return false;
        }
        for (at, &peer) in peers.iter().enumerate() {
            for (a, b) in [(key, peer), (peer, key)] {
                let [x, y] = [a, b].map(|variable| circuit.inputs(variable));
                let less = if op == Compare::Slt {
                    circuit.signed_less(&x, &y)
                } else {
                    circuit.less(&x, &y)
                };
                self.less.insert((op, a, b), less);
            }
            let less = |a: Term, b: Term| self.less(op, a, b);
            circuit.sat.define(&[!less(key, peer), !less(peer, key)]);
            for &third in &peers[..at] {
                for (a, b, c) in [(key, peer, third), (peer, third, key), (third, key, peer)] {
                    circuit.sat.define(&[!less(a, c), less(a, b), less(b, c)]);
                    circuit.sat.define(&[!less(c, a), less(c, b), less(b, a)]);
                }
            }
        }
        self.keys.push((op, key));
        true
    }

    /// Of two keys that were admitted.
    pub fn less(&self, op: Compare, a: Term, b: Term) -> Literal {
        if a == b { Literal::FALSE } else { self.less[&(op, a, b)] }
    }

    /// Every comparison between keys among these. A chain needs the shortcuts too.
    pub fn among(&self, terms: &[Term]) -> Vec<Literal> {
        let keys: Vec<_> = self.keys.iter().filter(|(_, key)| terms.contains(key)).collect();
        let pairs = keys.iter().flat_map(|&&(op, a)| keys.iter().map(move |&&(_, b)| (op, a, b)));
        pairs.filter(|_| keys.len() > 3).filter_map(|pair| self.less.get(&pair).copied()).collect()
    }
}
