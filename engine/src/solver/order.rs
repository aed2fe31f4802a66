//! Refutes `a < b` by transitivity, through minimums, maximums and choices. Gates would have to
//! rediscover that law for each bit of each step.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::term::{Compare, Node, Term};

/// Whether the conjuncts plainly exclude some strict comparison among `new`, which are part of them.
pub fn refutes(conjuncts: &[Term], new: &[Term]) -> bool {
    let is_choice = |term: Term| matches!(term.node(), Node::Ite(..));
    new.iter().any(|condition| match condition.node() {
        Node::Compare(op @ (Compare::Ult | Compare::Slt), low, high)
            if !high.is_constant() && (is_choice(low) || is_choice(high)) =>
        {
            let order = |is_upward: bool| Order::new(op, is_upward, conjuncts);
            order(false).is_bound(low, high) || order(true).is_bound(high, low)
        }
        _ => false,
    })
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
        for conjunct in conjuncts {
            let (low, high) = match conjunct.node() {
                Node::Compare(same, a, b) if same == op => (a, b),
                Node::Not(inner)
                    if let Node::Compare(same, a, b) = inner.node()
                        && same == op =>
                {
                    (b, a)
                }
                _ => continue,
            };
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
    fn is_bound(mut self, bound: Term, term: Term) -> bool {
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
