//! Finds the function and the clause that a diagnostic is about.

use std::ops::Range;
use std::path::Path;

use refute_harnessgen::verus::{Claim, ClaimKind, Refusals, Translation};
use refute_harnessgen::{SourceTree, Switch};
use refute_witnesses::{Kind, Place};

use super::diagnostics::{Diagnostic, Span, Subject};
use crate::check::Finding;
use crate::project::Project;

pub struct Question {
    pub function: Claim,
    /// Without one, it asks whether the code panics at `site`.
    pub clause: Option<Claim>,
    /// Of the call or the operation, if it is about one.
    site: Option<Range<(u32, u32)>>,
    /// No frame shows such a call.
    is_in_proof: bool,
}

/// Those of all the chosen packages.
pub fn claims(project: &Project) -> Result<Vec<Claim>, String> {
    let mut claims = Vec::new();
    for root in project.packages.iter().flat_map(|package| &package.product_roots) {
        let translation = Translation::of(
            &SourceTree::load(root, "2021"),
            &project.root,
            true,
            &Refusals::new(),
        )?;
        claims.extend(translation.claims.into_iter().chain(translation.proofs));
    }
    Ok(claims)
}

/// Verus may have run in another folder, or on another machine.
fn file_of<'c>(span: &Span, claims: &'c [Claim]) -> Option<&'c Path> {
    let given = span.file_name.to_string_lossy().replace('\\', "/");
    let shared = |file: &&Path| {
        file.iter().rev().zip(Path::new(&given).iter().rev()).take_while(|(a, b)| a == b).count()
    };
    let fits = |file: &&Path| {
        Path::new(&given).ends_with(file) || file.ends_with(given.trim_start_matches("./"))
    };
    claims.iter().map(|claim| &*claim.file).filter(fits).max_by_key(shared)
}

/// Whether it calls a bare name, as of a closure, that is not known to panic when misused.
fn is_plain_call(span: &Span) -> bool {
    let line = span.text.first().map_or("", |line| &line.text);
    let text = String::from_iter(line.chars().skip((span.column_start as usize).saturating_sub(1)));
    let (name, rest) = text.split_at(
        text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(0),
    );
    let width = span.column_end.saturating_sub(span.column_start) as usize;
    let is_chained = String::from_iter(text.chars().take(width)).contains(").");
    rest.starts_with('(')
        && !is_chained
        && !["unreached", "slice_", "array_", "runtime_assert"]
            .iter()
            .any(|known| name.starts_with(known))
}

impl Question {
    /// An error says why there is none.
    pub fn of(
        diagnostic: &Diagnostic,
        claims: &[Claim],
        project: &Project,
    ) -> Result<Self, String> {
        let subject =
            diagnostic.subject().ok_or("this kind of error is not one that `import` checks")?;
        let primary = diagnostic.primary();
        for span in &diagnostic.spans {
            let source = file_of(span, claims)
                .and_then(|file| std::fs::read_to_string(project.root.join(file)).ok());
            if let Some((source, read)) = source.zip(span.text.first())
                && source.lines().nth((span.line_start as usize).wrapping_sub(1)).is_none_or(
                    |line| line.trim_start_matches('\u{feff}').trim() != read.text.trim(),
                )
            {
                return Err(format!("line {} has changed since Verus read it", span.line_start));
            }
        }
        let around = |span: &Span, kinds: &[ClaimKind]| {
            let (file, start) = (file_of(span, claims), (span.line_start, span.column_start));
            let holds = |claim: &&Claim| kinds.contains(&claim.kind) && Some(&*claim.file) == file;
            // A span may take in the keyword or an attribute before the clause.
            let on_line = claims.iter().filter(holds).find(|claim| {
                claim.kind == ClaimKind::Assertion
                    && claim.extent.start.0 == start.0
                    && start < claim.extent.start
            });
            claims.iter().filter(holds).find(|claim| claim.extent.contains(&start)).or(on_line)
        };
        // A trait's clause lies outside the function that it is about.
        let mut spans = Vec::from_iter(&diagnostic.spans);
        let is_call =
            matches!(subject, Subject::Safety | Subject::Clause([ClaimKind::Precondition]));
        spans.sort_by_key(|span| span.is_primary != is_call);
        let function = spans
            .iter()
            .take(if is_call { 1 } else { spans.len() })
            .find_map(|span| around(span, &[ClaimKind::Function]));
        let function =
            function.ok_or("it is in no executable function of the chosen packages")?.clone();
        let clause = match subject {
            Subject::Clause(kinds) => spans
                .iter()
                .rev()
                .filter(|span| !(is_call && span.is_primary))
                .find_map(|span| around(span, kinds))
                .cloned(),
            Subject::Safety => None,
        };
        let is_in = |kind: ClaimKind| around(primary, &[kind]).is_some();
        let is_declared_here =
            diagnostic.spans.iter().any(|span| !span.is_primary && file_of(span, claims).is_some());
        if is_call && is_in(ClaimKind::Proof) && !is_in(ClaimKind::LemmaCall)
            || clause.is_none() && !is_call
        {
            return Err("it is a step within a proof, which is not run".to_owned());
        } else if clause.is_none()
            && (is_declared_here || is_in(ClaimKind::Proof) || is_plain_call(primary))
        {
            // Those of the executable functions in `vstd` say when they would panic.
            return Err("that precondition is not checked".to_owned());
        }
        let site =
            (primary.line_start, primary.column_start)..(primary.line_end, primary.column_end);
        Ok(Self {
            function,
            clause,
            site: is_call.then_some(site),
            is_in_proof: is_in(ClaimKind::Proof),
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.function.key, &self.site, self.switches())
            == (other.function.key, &other.site, other.switches())
    }

    pub fn switches(&self) -> Vec<Switch> {
        let is_hint = self.clause.as_ref().is_some_and(|clause| clause.kind.is_hint());
        let clause = self.clause.as_ref().map(|clause| Switch::Clause(clause.key));
        [Switch::OnlyChosenClauses]
            .into_iter()
            .chain(clause)
            .chain((!is_hint).then_some(Switch::PastHints))
            .collect()
    }

    /// Whether this is the failure that Verus could not rule out.
    pub fn is_answered_by(&self, Finding { witness, calls, .. }: &Finding) -> bool {
        let mut places = witness.location.iter().chain(calls.iter().map(|call| &call.location));
        let is_there = |site: &Range<(u32, u32)>| {
            self.is_in_proof
                || places.any(|place: &Place| {
                    site.contains(&(place.line, place.column)) && place.file == self.function.file
                })
        };
        (witness.kind == Kind::Contract) == self.clause.is_some()
            && self.site.as_ref().is_none_or(is_there)
    }

    pub fn title(&self) -> String {
        let line = self.site.as_ref().map(|site| site.start.0);
        let (what, line) = match &self.clause {
            Some(clause) => (clause.kind, line.unwrap_or(clause.extent.start.0)),
            None => (ClaimKind::Function, line.unwrap_or_default()),
        };
        let what = match what {
            ClaimKind::Function | ClaimKind::Proof => "operation",
            ClaimKind::Precondition | ClaimKind::LemmaCall => "call",
            ClaimKind::Postcondition | ClaimKind::LoopExit => "postcondition",
            ClaimKind::Invariant => "invariant",
            ClaimKind::Assertion => "assertion",
        };
        format!("the {what} on line {line}")
    }
}
