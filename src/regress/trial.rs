//! Lets the compiler choose among each case's candidates. All the cases share each compilation.

use std::collections::BTreeSet;

use anyhow::Result;
use refute_harnessgen::excerpt::Obstacle;
use refute_harnessgen::regress::doc_comment;

use super::case::Case;
use super::compiler::{self, Attempt, Compiler, Features, Remark};
use crate::layout::Place;

/// Leaves each case with a first candidate that compiles without a warning, or with none.
pub fn choose(compiler: &mut Compiler, cases: &mut [Case]) -> Result<()> {
    // No case goes back to the outside once it has tried the inside.
    for outside in [true, false] {
        loop {
            cases.iter_mut().for_each(Case::drop_unparsable);
            let mut batch = Vec::from_iter(cases.iter_mut().filter(|case| case.is_at(outside)));
            if batch.is_empty() {
                break;
            }
            let remarks = compile(compiler, batch.iter().map(|case| &**case), &Features::new())?;
            let (lints, errors): (Vec<_>, Vec<_>) =
                remarks.iter().partition(|it| it.lint.is_some());
            if errors.is_empty() {
                for (position, case) in batch.iter_mut().enumerate() {
                    case.silence(&about(&lints, position));
                }
                break;
            }
            if errors.iter().all(|error| error.about.is_none()) {
                let reason = format!(
                    "the crate did not compile without `cfg(kani)` ({})",
                    errors[0].message
                );
                batch.iter_mut().for_each(|case| case.give_up(reason.clone()));
                continue;
            }
            for (position, case) in batch.iter_mut().enumerate() {
                case.recover(&about(&errors, position));
            }
        }
    }
    Ok(())
}

/// Compiles the first candidate of each case.
pub fn compile<'a>(
    compiler: &mut Compiler,
    cases: impl Iterator<Item = &'a Case<'a>>,
    without: &Features,
) -> Result<Vec<Remark>> {
    let attempt = |(position, case): (usize, &'a Case)| {
        let candidate = &case.candidates[0];
        let function = candidate.draft.for_trial(&compiler::name(position));
        let mut attributes = doc_comment(&case.finding.summary());
        if case.finding.obligation.harness.should_panic && candidate.place == Place::Outside {
            attributes += "#[should_panic]\n";
        }
        Attempt {
            place: &candidate.place,
            attributes,
            function: function.expect("it has been parsed"),
        }
    };
    compiler.compile(&Vec::from_iter(cases.enumerate().map(attempt)), without)
}

type Placed<'a> = (&'a Remark, &'a BTreeSet<usize>);

fn about<'a>(remarks: &[&'a Remark], position: usize) -> Vec<Placed<'a>> {
    let placed = |remark: &&'a Remark| {
        let (attempt, lines) = remark.about.as_ref()?;
        (*attempt == position).then_some((*remark, lines))
    };
    remarks.iter().filter_map(placed).collect()
}

impl Case<'_> {
    pub fn is_at(&self, outside: bool) -> bool {
        self.candidates.front().is_some_and(|first| (first.place == Place::Outside) == outside)
    }

    fn drop_unparsable(&mut self) {
        while let Some(Err(obstacle)) =
            self.candidates.front().map(|it| it.draft.for_trial("trial"))
        {
            self.give_up(obstacle.0);
        }
    }

    fn give_up(&mut self, reason: String) {
        self.candidates.pop_front();
        self.obstacle = Some(Obstacle(reason));
    }

    /// Drops the imports on these lines, if they are guesses or `even_if_named`. Says whether any went.
    fn drop_imports(&mut self, lines: &BTreeSet<usize>, even_if_named: bool) -> bool {
        let imports = &mut self.candidates[0].draft.imports;
        let (before, mut line) = (imports.len(), 0);
        imports.retain(|import| {
            line += 1;
            !(lines.contains(&line) && (import.is_guess || even_if_named))
        });
        imports.len() < before
    }

    fn recover(&mut self, errors: &[Placed]) {
        let Some((first, _)) = errors.first() else { return };
        let lines = errors.iter().flat_map(|(_, lines)| lines.iter().copied()).collect();
        // A guess that is wrong may be the cause of the other errors.
        if !self.drop_imports(&lines, false) {
            self.give_up(format!("its plain form does not compile ({})", first.message));
        }
    }

    fn silence(&mut self, lints: &[Placed]) {
        let is_unused = |remark: &Remark| remark.lint.as_deref() == Some("unused_imports");
        let imports = 1..=self.candidates[0].draft.imports.len();
        let unused = lints.iter().filter(|(remark, _)| is_unused(remark));
        let unused = unused.flat_map(|(_, lines)| lines.iter().copied());
        let unused = BTreeSet::from_iter(unused.filter(|line| imports.contains(line)));
        let remaining = lints.iter().filter(|(_, lines)| !lines.is_subset(&unused));
        for (Remark { lint, message, .. }, lines) in remaining {
            let variable =
                message.strip_prefix("unused variable: `").and_then(|rest| rest.strip_suffix('`'));
            let draft = &mut self.candidates[0].draft;
            if lint.as_deref() == Some("unused_extern_crates") && lines.contains(&0) {
                draft.declares_std = false;
            } else if !variable
                .zip(lines.first())
                .is_some_and(|(name, &line)| draft.mark_unused(line, name))
            {
                self.allowed_lints.extend(lint.clone());
            }
        }
        self.drop_imports(&unused, true);
    }
}
