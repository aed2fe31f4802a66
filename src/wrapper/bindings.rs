//! Finds a way to apply each stub and contract of one crate.
//!
//! A binding only moves forward, so the search ends:
//!
//! ```text
//! Direct ─▶ Locate ─┬─▶ Switch ──┬─▶ Instances ─▶ Refused
//!                   ├─▶ Foreign ─┘
//!                   └─▶ Sites
//! ```

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use refute_harnessgen::{Approach, BindingKey, BindingKind, Edits, Located, Plan, SourceTree};

use super::redirects::Functions;
use crate::build::{Unit, objects};

/// rustc's code for a second panic handler.
const DUPLICATE_LANG_ITEM: &str = "E0152";

pub struct Bindings<'a> {
    /// It is parsed when it is first needed.
    tree: &'a dyn Fn() -> &'a SourceTree,
    plan: Plan,
    /// One for each harness that a key belongs to.
    located: BTreeMap<BindingKey, Vec<Located>>,
    /// The most telling reason so far why a binding did not work.
    complaints: BTreeMap<BindingKey, String>,
    /// Refused for now, until a compilation shows which instances their targets have.
    awaiting_instances: BTreeSet<BindingKey>,
    has_panic_handler: bool,
}

impl<'a> Bindings<'a> {
    pub fn new(tree: &'a dyn Fn() -> &'a SourceTree) -> Self {
        Self {
            tree,
            plan: Plan::new(),
            located: BTreeMap::new(),
            complaints: BTreeMap::new(),
            awaiting_instances: BTreeSet::new(),
            has_panic_handler: false,
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    fn tree(&self) -> &SourceTree {
        (self.tree)()
    }

    fn switched(&self) -> Vec<BindingKey> {
        self.plan
            .iter()
            .filter(|(_, approach)| **approach == Approach::Switch)
            .map(|(key, _)| *key)
            .collect()
    }

    pub fn needs_edits(&self) -> bool {
        !self.switched().is_empty() || self.has_panic_handler
    }

    pub fn add_to(&self, edits: &mut Edits) {
        for located in self.switched().iter().flat_map(|key| &self.located[key]) {
            edits.add_stub(located).expect("`choose` has tried this");
        }
        if self.has_panic_handler {
            edits.remove_panic_handlers();
        }
    }

    /// Changes the plan after a failed compilation. False if no error points at a binding.
    pub fn recover(&mut self, diagnostics: &str) -> bool {
        let mut located: BTreeMap<BindingKey, Vec<Located>> = BTreeMap::new();
        let mut blamed = BTreeMap::new();
        let had_panic_handler = self.has_panic_handler;
        for line in diagnostics.lines() {
            let error = serde_json::from_str::<Diagnostic>(line).ok();
            let Some(error) = error.filter(|error| error.level == DiagnosticLevel::Error) else {
                continue;
            };
            if let Some(found) = Located::from_error(&error.message) {
                located.entry(found.binding.key).or_default().push(found);
                continue;
            }
            self.has_panic_handler |=
                error.code.is_some_and(|code| code.code == DUPLICATE_LANG_ITEM);
            for key in BindingKey::mentioned_in(line) {
                blamed.entry(key).or_insert_with(|| error.message.clone());
            }
        }
        let before = self.plan.clone();
        for (key, complaint) in blamed {
            self.advance(key, complaint);
        }
        for (key, located) in located {
            self.plan.insert(key, self.choose(key, &located));
            self.located.insert(key, located);
        }
        self.plan != before || self.has_panic_handler != had_panic_handler
    }

    /// For an error that points at nothing of the tool's. If it stays without the edits, it is the user's.
    pub fn give_up(&mut self, diagnostics: &str) -> bool {
        let (switched, error) = (self.switched(), super::generation::errors(diagnostics).next());
        let refusal = Approach::Refused(error.map(|error| error.message).unwrap_or_default());
        self.plan.extend(switched.iter().map(|key| (*key, refusal.clone())));
        !switched.is_empty()
    }

    fn advance(&mut self, key: BindingKey, complaint: String) {
        let approach = self.plan.get(&key).cloned().unwrap_or_default();
        // The later approaches are guesses, whose errors would mislead.
        if matches!(approach, Approach::Direct | Approach::Switch) {
            self.complaints.insert(key, complaint);
        }
        if matches!(approach, Approach::Switch | Approach::Foreign) {
            self.awaiting_instances.insert(key);
        }
        let next = if approach == Approach::Direct { Approach::Locate } else { self.refusal(key) };
        self.plan.insert(key, next);
    }

    fn refusal(&self, key: BindingKey) -> Approach {
        Approach::Refused(self.complaints.get(&key).cloned().unwrap_or_default())
    }

    fn choose(&self, key: BindingKey, located: &[Located]) -> Approach {
        if let BindingKind::Stub { .. } = located[0].binding.kind {
            let mut edits = Edits::new(self.tree());
            let is_in_source = located.iter().all(|located| edits.add_stub(located).is_ok());
            return if is_in_source { Approach::Switch } else { Approach::Foreign };
        }
        let sites: Result<Vec<_>, _> =
            located.iter().map(|located| self.tree().sites(located)).collect();
        match sites {
            // Harnesses that share a key must mean the same function.
            Ok(sites) if sites.iter().all(|own| *own == sites[0]) => {
                Approach::Sites(sites[0].clone())
            }
            _ => self.refusal(key),
        }
    }

    /// Changes the plan after a compilation that succeeded, if a redirection would miss some calls
    /// or a generic target's instances are now known. Says whether it did.
    pub fn review(&mut self, unit: &Unit) -> Result<bool> {
        let harnesses = objects::harnesses(&unit.output())?;
        let own = harnesses.iter().filter(|harness| harness.unit == unit.stem);
        let stubs: BTreeMap<_, _> = own
            .flat_map(|harness| &harness.bindings)
            .filter(|binding| matches!(binding.kind, BindingKind::Stub { .. }))
            .map(|binding| (binding.key, binding))
            .collect();
        if stubs.is_empty() {
            return Ok(false);
        }
        let functions = Functions::of(unit)?;
        let before = self.plan.clone();
        for (key, binding) in stubs {
            if self.awaiting_instances.remove(&key) {
                let instances = functions.instances(&binding.function_name());
                if !instances.is_empty() {
                    self.plan.insert(key, Approach::Instances(instances));
                }
            } else if let Some(flaw) = functions.flaw(key, &binding.approach) {
                self.complaints.insert(key, flaw.clone());
                self.advance(key, flaw);
            }
        }
        Ok(self.plan != before)
    }
}
