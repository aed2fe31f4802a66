//! The conditions under which execution got here. Paths share their common beginning.

use rustc_hash::FxHashSet;

use crate::history::History;
use crate::term::{Term, Theories};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// Another state took the other side. The branch conditions of any two states that can meet
    /// exclude each other, so they can choose between the states' values.
    Branch,
    /// An assumption or a passed check: the other side never comes back.
    Given,
}

struct Link {
    condition: Term,
    role: Role,
    fork: Fork,
    /// Of this condition and all before it.
    theories: Theories,
}

/// Tells whether a path has branched since some earlier point, without having merged back.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fork(u32, Option<Term>);

#[derive(Clone, Default)]
pub struct Path(History<Link>);

impl Path {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn last_fork(&self) -> Fork {
        self.0.iter().next().map(|link| link.fork).unwrap_or_default()
    }

    pub fn has_forked(&self) -> bool {
        self.last_fork() != Fork::default()
    }

    pub fn theories(&self) -> Theories {
        self.0.iter().next().map(|link| link.theories).unwrap_or_default()
    }

    pub fn push(&mut self, condition: Term, role: Role) {
        if condition != Term::TRUE {
            let before = self.last_fork();
            let fork =
                if role == Role::Branch { Fork(before.0 + 1, Some(condition)) } else { before };
            let theories = self.theories().union(condition.theories());
            self.0.push(Link { condition, role, fork, theories });
        }
    }

    /// Oldest first.
    pub fn conditions(&self) -> Vec<Term> {
        let mut all: Vec<Term> = self.0.iter().map(|link| link.condition).collect();
        all.reverse();
        all
    }

    /// How many conditions they had met when they parted.
    pub fn shared_len(&self, other: &Self) -> usize {
        self.0.common(&other.0).len()
    }

    /// The path of the inputs of both, and a condition that holds for just those of `self`.
    pub fn merge(&self, other: &Self) -> (Self, Term) {
        let mut merged = Self(self.0.common(&other.0).clone());
        let [mut ours, mut theirs] = [self, other].map(|path| {
            let links = path.0.since(&merged.0);
            links.map(|link| (link.condition, link.role)).collect::<Vec<_>>()
        });
        // What both went through separately stays a plain fact, where a solver sees it at once.
        let shared: FxHashSet<_> = {
            let ours: FxHashSet<_> = ours.iter().collect();
            theirs.iter().filter(|link| ours.contains(link)).copied().collect()
        };
        for &(condition, role) in ours.iter().rev().filter(|link| shared.contains(link)) {
            merged.push(condition, role);
        }
        // One test on which they parted chooses as well as all of them do, and is far simpler.
        let parting = {
            let opposites: FxHashSet<Term> = theirs.iter().map(|link| link.0.not()).collect();
            ours.iter().rev().map(|link| link.0).find(|condition| opposites.contains(condition))
        };
        let [ours, theirs] = [&mut ours, &mut theirs].map(|links| {
            links.retain(|link| !shared.contains(link));
            let all = |wanted: Role| {
                Term::all(links.iter().filter(|(_, role)| *role == wanted).map(|link| link.0))
            };
            let guard = all(Role::Branch);
            merged.push(guard.implies(all(Role::Given)), Role::Given);
            guard
        });
        merged.push(ours.or(theirs), Role::Branch);
        (merged, parting.unwrap_or(ours))
    }
}
