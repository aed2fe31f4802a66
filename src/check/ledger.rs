//! The distinct failures of one obligation, and whether they settle it.

use std::time::Instant;

use refute_witnesses::{Kind, Place};

use super::outcome::{Decided, Finding};
use crate::obligation::Obligation;

pub struct Entry {
    pub finding: Finding,
    pub source: Decided,
    /// Where it panicked, which may be in another crate.
    pub origin: Option<Place>,
}

impl Entry {
    /// A native stack and the engine's differ in detail, so routes count only within one source.
    fn is_same_failure(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.finding.witness, &other.finding.witness);
        let has_routes = self.source == other.source && self.source != Decided::Fuzz;
        // A hang's place is wherever in its loop the run happened to be.
        own.kind == theirs.kind
            && (own.kind == Kind::Hang
                || (&own.location, &self.origin) == (&theirs.location, &other.origin)
                    && (!has_routes || self.finding.route() == other.finding.route()))
    }
}

pub struct Ledger<'a> {
    obligation: &'a Obligation<'a>,
    pub entries: Vec<Entry>,
    /// A harness that should panic has.
    pub has_panicked: bool,
    /// When a documented panic was first seen.
    pub documented_since: Option<Instant>,
}

impl<'a> Ledger<'a> {
    pub fn new(obligation: &'a Obligation<'a>) -> Self {
        Self { obligation, entries: Vec::new(), has_panicked: false, documented_since: None }
    }

    pub fn keeps_going(&self) -> bool {
        self.obligation.package.settings.keep_going()
    }

    fn is_expected(&self, entry: &Entry) -> bool {
        let is_panic = matches!(entry.finding.witness.kind, Kind::Panic | Kind::Contract);
        self.obligation.harness.should_panic && is_panic
    }

    fn is_documented(&self, entry: &Entry) -> bool {
        self.obligation.documents(entry.finding.witness.kind)
    }

    /// Whether it would be reported.
    pub fn is_news(&self, entry: &Entry) -> bool {
        let is_surplus = self.documented_since.is_some() && self.is_documented(entry);
        !self.is_expected(entry)
            && (self.keeps_going() || !is_surplus && !self.is_settled())
            && !self.entries.iter().any(|known| known.is_same_failure(entry))
    }

    pub fn add(&mut self, entry: Entry) {
        self.has_panicked |= self.is_expected(&entry);
        if self.is_news(&entry) {
            if self.is_documented(&entry) && !self.keeps_going() {
                self.documented_since = Some(Instant::now());
            }
            self.entries.push(entry);
        }
    }

    /// Whether there is nothing more to look for.
    pub fn is_settled(&self) -> bool {
        !self.keeps_going() && self.entries.iter().any(|entry| !self.is_documented(entry))
    }

    /// The findings, with those that fail the run first, and where the first came from.
    pub fn into_findings(mut self) -> Option<(Vec<Finding>, Decided)> {
        let mut entries = std::mem::take(&mut self.entries);
        entries.sort_by_key(|entry| self.is_documented(entry));
        let source = entries.first()?.source;
        Some((entries.into_iter().map(|entry| entry.finding).collect(), source))
    }
}
