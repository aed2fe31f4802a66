//! Refutes comparisons by transitivity: along a path's conditions, and through minimums, maximums
//! and choices. Gates would have to rediscover that law for each bit of each step.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::term::{Compare, Node, Term};

/// Whether the conjuncts plainly contradict a comparison among `new`, which are part of them.
pub fn refutes(conjuncts: &[Term], new: &[Term]) -> bool {
    let is_choice = |term: Term| matches!(term.node(), Node::Ite(..));
    new.iter().filter_map(|&condition| relation(condition)).any(|(op, a, b, holds)| match op {
        _ if b.is_constant() => false,
        Compare::Eq => {
            [Compare::Ult, Compare::Slt].into_iter().any(|op| has_strict_cycle(conjuncts, op))
        }
        _ if has_strict_cycle(conjuncts, op) => true,
        _ => {
            let order = |is_upward: bool| Order::new(op, is_upward, conjuncts);
            holds
                && (is_choice(a) || is_choice(b))
                && (order(false).bounds(a, b) || order(true).bounds(b, a))
        }
    })
}

/// A comparison, and whether the condition is that or its negation.
fn relation(condition: Term) -> Option<(Compare, Term, Term, bool)> {
    match condition.node() {
        Node::Compare(op, a, b) => Some((op, a, b, true)),
        Node::Not(inner) if let Node::Compare(op, a, b) = inner.node() => Some((op, a, b, false)),
        _ => None,
    }
}

/// Terms on a cycle of "at most" are all equal, so no two of them can differ.
fn has_strict_cycle(conjuncts: &[Term], order: Compare) -> bool {
    let (mut at_most, mut differing) = (DiGraphMap::<Term, (), FxBuildHasher>::new(), Vec::new());
    for (op, a, b, holds) in conjuncts.iter().filter_map(|&conjunct| relation(conjunct)) {
        let (edges, differ): (&[_], _) = match (op, holds) {
            _ if b.is_constant() => continue,
            (Compare::Eq, true) => (&[(a, b), (b, a)], false),
            (Compare::Eq, false) => (&[], true),
            _ if op != order => continue,
            (_, true) => (&[(a, b)], true),
            (_, false) => (&[(b, a)], false),
        };
        edges.iter().for_each(|&(low, high)| _ = at_most.add_edge(low, high, ()));
        differing.extend(differ.then_some([a, b]));
    }
    let has_both = |equal: &Vec<Term>| {
        differing.iter().any(|pair| pair.iter().all(|term| equal.contains(term)))
    };
    tarjan_scc(&at_most).iter().filter(|equal| equal.len() > 1).any(has_both)
}

/// One direction of one order. "Behind" means at most, or if `is_upward` at least.
struct Order {
    op: Compare,
    is_upward: bool,
    /// What the conjuncts put directly behind each term.
    steps: FxHashMap<Term, Vec<Term>>,
    behind: FxHashSet<Term>,
    not_behind: FxHashSet<Term>,
}

impl Order {
    fn new(op: Compare, is_upward: bool, conjuncts: &[Term]) -> Self {
        let mut steps: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
        for (_, a, b, holds) in
            conjuncts.iter().filter_map(|&each| relation(each)).filter(|each| each.0 == op)
        {
            let (low, high) = if holds { (a, b) } else { (b, a) };
            let (front, back) = if is_upward { (low, high) } else { (high, low) };
            steps.entry(front).or_default().push(back);
        }
        Self {
            op,
            is_upward,
            steps,
            behind: FxHashSet::default(),
            not_behind: FxHashSet::default(),
        }
    }

    /// Whether `term` is always behind `bound`.
    fn bounds(mut self, bound: Term, term: Term) -> bool {
        let mut pending = vec![bound];
        while let Some(next) = pending.pop() {
            if self.behind.insert(next) {
                pending.extend(self.steps.get(&next).into_iter().flatten());
                if let Node::Ite(test, yes, no) = next.node()
                    && self.picks_the_front(test, yes, no)
                {
                    pending.extend([yes, no]);
                }
            }
        }
        self.is_behind(term)
    }

    fn is_behind(&mut self, term: Term) -> bool {
        if self.behind.contains(&term) || self.not_behind.contains(&term) {
            return self.behind.contains(&term);
        }
        let is_behind = match term.node() {
            Node::Ite(test, yes, no) if self.picks_the_front(test, no, yes) => {
                self.is_behind(yes) || self.is_behind(no)
            }
            Node::Ite(_, yes, no) => self.is_behind(yes) && self.is_behind(no),
            _ => false,
        };
        if is_behind { &mut self.behind } else { &mut self.not_behind }.insert(term);
        is_behind
    }

    /// Whether choosing between the two by this test gives the one that is in front.
    fn picks_the_front(&self, test: Term, yes: Term, no: Term) -> bool {
        let (high, low) = if self.is_upward { (no, yes) } else { (yes, no) };
        match test.node() {
            Node::Compare(op, a, b) if !yes.is_constant() && !no.is_constant() => {
                (op, a, b) == (self.op, low, high)
            }
            // A comparison with a constant has been rewritten.
            Node::Compare(..) => {
                test == low.compare(self.op, high) || test == high.compare(self.op, low).not()
            }
            _ => false,
        }
    }
}
