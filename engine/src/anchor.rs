//! Tells which draws of a run are "the same" as those of a witness: the nth of one type that one
//! chain of calls makes. Unlike a position, that does not move when an earlier list grows.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Scalar;
use crate::term::Term;

type Site = (u64, Scalar);
pub type DrawId = (Site, u32);

/// The count of a site at which merged states have drawn unequally often.
const UNSURE: u32 = u32::MAX;

/// How many draws a state has made at each site.
#[derive(Clone, Default)]
pub struct Tally(Rc<FxHashMap<Site, u32>>);

impl Tally {
    pub fn count(&mut self, site: Site) -> DrawId {
        let count = Rc::make_mut(&mut self.0).entry(site).or_default();
        (site, std::mem::replace(count, count.saturating_add(1)))
    }

    /// A later draw where they differ is none of the witness's, and so can be anything.
    pub fn merge(&mut self, other: &Self) {
        if !Rc::ptr_eq(&self.0, &other.0) {
            let ours = Rc::make_mut(&mut self.0);
            other.0.keys().for_each(|&site| _ = ours.entry(site).or_insert(UNSURE));
            ours.iter_mut()
                .filter(|(site, count)| other.0.get(site) != Some(count))
                .for_each(|(_, count)| *count = UNSURE);
        }
    }
}

pub enum Anchor {
    /// In the witness's own run: its draws so far, and the largest size of each kind among them.
    Learning(Vec<DrawId>, [u32; 3]),
    Set {
        values: FxHashMap<DrawId, Term>,
        /// Otherwise other draws can be anything.
        others_are_zero: bool,
    },
}
