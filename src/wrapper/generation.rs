//! Plans a crate's generated harnesses, and plans again until they compile and are safe to run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use refute_engine::Sources;
use refute_harnessgen::{Edits, Generated, Planner, Planning};

use super::Shadow;
use crate::build::RUNTIME_SOURCE;

/// Each attempt learns of all the errors that the compiler reports, so a few are enough. After this
/// many no new instance is tried, and the errors soon run out.
const PATIENT_ATTEMPTS: u32 = 5;
const MOST_ATTEMPTS: u32 = 16;

pub struct Generation<'a> {
    planner: Planner<'a>,
    pub plan: Generated,
    attempts: u32,
}

/// Where generated code appears to be. It counts as the runtime's, so no report points into it.
pub fn folder() -> PathBuf {
    Path::new(RUNTIME_SOURCE).join("generated")
}

fn file(number: usize) -> PathBuf {
    folder().join(format!("{number}.rs"))
}

pub fn spans(diagnostic: &Diagnostic) -> Vec<&DiagnosticSpan> {
    let own = diagnostic.spans.iter().flat_map(|span| {
        std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
    });
    own.chain(diagnostic.children.iter().flat_map(spans)).collect()
}

pub fn errors(diagnostics: &str) -> impl Iterator<Item = Diagnostic> {
    let all = diagnostics.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    all.filter(|diagnostic| diagnostic.level == DiagnosticLevel::Error)
}

impl<'a> Generation<'a> {
    pub fn new(mut planner: Planner<'a>) -> Self {
        Self { plan: planner.generate(), planner, attempts: 0 }
    }

    pub fn planning(&self) -> Planning {
        Planning::Done(self.planner.sites())
    }

    pub fn add_to(&self, edits: &mut Edits, shadow: &Shadow) -> Result<()> {
        std::fs::create_dir_all(shadow.path_of(&folder()))?;
        for (number, (parent, module)) in self.plan.modules.iter().enumerate() {
            let path = shadow.path_of(&file(number));
            std::fs::write(&path, module.text())?;
            edits.add_child(parent, "__refute_generated", &path);
        }
        Ok(())
    }

    /// Changes the plan after a failed compilation. False if no error is in generated code.
    pub fn recover(&mut self, diagnostics: &str) -> bool {
        let parents: Vec<&[String]> = self.plan.modules.keys().map(Vec::as_slice).collect();
        let locate = |error: Diagnostic| {
            spans(&error).into_iter().find_map(|span| {
                let is_there = |&number: &usize| {
                    Path::new(&span.file_name)
                        .ends_with(file(number).strip_prefix("/").unwrap_or(Path::new("")))
                };
                Some((
                    parents[(0..parents.len()).find(is_there)?],
                    span.line_start,
                    error.message.clone(),
                ))
            })
        };
        let located: Vec<_> = errors(diagnostics).filter_map(locate).collect();
        let Some((_, _, first)) = located.first() else { return false };
        self.attempts += 1;
        let has_learnt = self.attempts < MOST_ATTEMPTS
            && self.planner.blame(&self.plan, &located, self.attempts < PATIENT_ATTEMPTS)
            || self.planner.give_up(&format!("the generated code does not compile: {first}"));
        self.plan = self.planner.generate();
        has_learnt
    }

    /// Changes the plan after a compilation, if it makes inputs with a function that is not safe to
    /// run or gives another result each time. Says whether it did.
    pub fn review(
        &mut self,
        sources: impl FnOnce() -> Result<Sources>,
        allows_effects: bool,
    ) -> Result<bool> {
        let builders: Vec<&str> = self.plan.builders().collect();
        if builders.is_empty() {
            return Ok(false);
        }
        let mut has_changed = false;
        for (symbol, survey) in
            builders.iter().zip(refute_engine::survey(&sources()?, builders.iter().copied())?)
        {
            let effect = survey.effect.filter(|_| !allows_effects).map(|effect| effect.to_string());
            if let Some(why) = effect.or(survey
                .unrepeatable
                .map(|name| format!("it calls `{name}`, so no witness would replay")))
            {
                self.planner.forbid(&self.plan, symbol, why);
                has_changed = true;
            }
        }
        if has_changed {
            self.plan = self.planner.generate();
        }
        Ok(has_changed)
    }
}
