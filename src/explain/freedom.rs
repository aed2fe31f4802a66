//! Finds parts of a witness that can all be anything at once.

use std::ops::Range;

use refute_engine::{Compare, Formula};

use super::leaves::{Branch, Leaves};
use super::oracle::{Oracle, Search};

pub struct Freedom {
    pub is_free: Vec<bool>,
    /// Of the latest proof, which covers all that is free.
    pub limits: Option<String>,
    /// Otherwise more may be free.
    pub is_complete: bool,
}

impl Freedom {
    pub fn find(leaves: &Leaves, oracle: &mut Oracle) -> Self {
        let mut freedom =
            Self { is_free: vec![false; leaves.all.len()], limits: None, is_complete: true };
        freedom.widen(&leaves.inputs, leaves, oracle);
        freedom
    }

    /// Later parts go first, as they may rest on the shape of earlier ones.
    fn widen(&mut self, branches: &[Branch], leaves: &Leaves, oracle: &mut Oracle) {
        let Some((first, last)) = branches.first().zip(branches.last()) else { return };
        if self.release(first.draws.start..last.draws.end, leaves, oracle) {
            return;
        }
        match branches.split_at(branches.len() / 2) {
            ([], [only]) => self.widen(&only.parts, leaves, oracle),
            (earlier, later) => {
                [later, earlier].into_iter().for_each(|half| self.widen(half, leaves, oracle))
            }
        }
    }

    fn release(&mut self, draws: Range<usize>, leaves: &Leaves, oracle: &mut Oracle) -> bool {
        let is_pinned = |leaf: usize| !self.is_free[leaf] && !draws.contains(&leaf);
        let shapes = (0..leaves.all.len())
            .filter(|&leaf| is_pinned(leaf))
            .flat_map(|leaf| &leaves.all[leaf].guards);
        let mut shapes = shapes
            .filter(|guard| !matches!(guard, Formula::Compare(Compare::Ult, _)))
            .flat_map(Leaves::within);
        if draws.is_empty() || shapes.any(|leaf| !is_pinned(leaf)) {
            return draws.is_empty();
        }
        match oracle.find_escape(&leaves.pins(is_pinned)) {
            Search::Absent(limits) => {
                self.is_free[draws].fill(true);
                self.limits = limits;
                return true;
            }
            Search::Unknown => self.is_complete = false,
            Search::Found(_) => {}
        }
        false
    }

    /// The labels of the largest parts that are wholly free.
    pub fn labels(&self, mut branches: &[Branch], leaves: &Leaves) -> Vec<String> {
        let mut labels = Vec::new();
        while let Some(branch) = branches.first() {
            let singles =
                branches.iter().take_while(|each| self.is_free[each.draws.clone()] == [true]);
            let run = leaves.run(&Vec::from_iter(singles.map(|each| each.draws.start)), |leaf| {
                leaves.all[leaf].label.clone()
            });
            branches = &branches[run.as_ref().map_or(1, |(count, _)| *count)..];
            match (run, &self.is_free[branch.draws.clone()]) {
                (Some((_, slice)), _) => labels.push(slice),
                (_, []) => {}
                (_, own) if !own.contains(&false) => labels.push(branch.label.clone()),
                _ => labels.append(&mut self.labels(&branch.parts, leaves)),
            }
        }
        labels
    }
}
