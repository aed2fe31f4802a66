//! Checks the clauses that Verus could not prove, and says of each why that is.

mod diagnostics;
mod question;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Arguments, File};
use crate::build::Build;
use crate::check::{Outcome, Pool, SavedWitnesses, Verdict};
use crate::cli::{CargoArguments, VerdictFormat};
use crate::console;
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::output::conclusion::Conclusion;
use crate::output::human::Human;
use crate::project::{Package, Project};
use crate::solvers::{self, z3};
use diagnostics::Diagnostic;
use question::Question;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Case {
    BrokenContract,
    FalseOnARun,
    OtherFailure,
    NeedsHelp,
    Undecided,
}

pub fn recognises(file: &File) -> bool {
    diagnostics::are_in(&file.text)
}

/// Verus is often given a single file, which then belongs to no package.
fn project(arguments: &Arguments, first: &Diagnostic) -> Result<(Project, CargoArguments)> {
    let (mut cargo, file) = (arguments.cargo.clone(), &first.primary().file_name);
    let beside = arguments.file.parent().unwrap_or(Path::new("")).join(file);
    let is_in = |project: &Project| {
        let mut roots = project.packages.iter().flat_map(|package| &package.product_roots);
        let is_own = |own: &Path| own.canonicalize().ok() == file.canonicalize().ok();
        !file.is_file()
            || roots
                .any(|root| refute_harnessgen::SourceTree::load(root, "2021").files().any(is_own))
    };
    cargo.workspace |= cargo.packages.is_empty();
    let found = Project::find(&cargo, &arguments.options);
    match [file, &beside].into_iter().find(|path| path.is_file()) {
        Some(single) if cargo.manifest_path.is_none() && !found.as_ref().is_ok_and(is_in) => {
            cargo.manifest_path = Some(single.clone());
            Ok((Project::find(&cargo, &arguments.options)?, cargo))
        }
        _ => Ok((found?, cargo)),
    }
}

pub fn import(arguments: &Arguments, file: &File) -> Result<Exit> {
    let path = file.path.display();
    let errors = diagnostics::errors(&file.text).map_err(|error| anyhow!("{path}:{error}"))?;
    let first = errors
        .first()
        .with_context(|| format!("nothing to check: {path} has no error of Verus's"))?;
    let (mut project, cargo) = project(arguments, first)?;
    let claims = question::claims(&project)
        .map_err(|error| anyhow!("cannot read a `verus!` block: {error}"))?;
    let (mut questions, mut unchecked): (Vec<(&Diagnostic, Question)>, Vec<_>) = Default::default();
    for error in &errors {
        match Question::of(error, &claims, &project) {
            Ok(question) => questions.push((error, question)),
            Err(why) => unchecked.push((error, why)),
        }
    }
    let say = |(error, why): &(&Diagnostic, String)| {
        console::warning(&format!(
            "`{}` at {} is not checked: {why}",
            error.message,
            error.primary().place()
        ))
    };
    if questions.is_empty() {
        unchecked.iter().for_each(say);
        bail!("nothing to check: no error in {path} is about something that a run could break");
    }

    // A function with no clause is an obligation only then.
    project.needs_auto = true;
    let build = Build::run(&project, &cargo, arguments.display.general())?;
    let all = Obligation::all(&project, &build)?;
    let mut asked: Vec<(&Diagnostic, Question, &Obligation)> = Vec::new();
    for (error, question) in questions {
        let location =
            format!("{}:{}", question.function.file.display(), question.function.function_line);
        match all.iter().find(|each| each.location == location && each.recipe.is_some()) {
            // Verus reports a clause once for each way out.
            Some(_) if asked.iter().any(|(_, known, _)| known.is_same(&question)) => {}
            Some(obligation) => asked.push((error, question, obligation)),
            None => unchecked.push((
                error,
                format!("`{}` is not compiled, or can have no harness", question.function.text),
            )),
        }
    }
    unchecked.iter().for_each(say);

    let thorough = |(.., obligation): &(_, _, &Obligation)| {
        let mut package: Package = obligation.package.clone();
        package.settings = package.settings.thorough();
        package
    };
    let packages = Vec::from_iter(asked.iter().map(thorough));
    let jobs =
        Vec::from_iter(asked.iter().zip(&packages).map(|((_, question, obligation), package)| {
            let mut variant = obligation.with(question.switches());
            variant.name = format!("{}, {}", variant.name, question.title());
            (question, Obligation { package, ..variant.clone() }, variant)
        }));
    let solvers = solvers::find(z3::chosen()?, cargo.offline);
    let answers = Pool { project: &project, solvers: &solvers, jobs: cargo.jobs() }.map(
        &jobs,
        |decider, (question, thorough, variant)| {
            let mut outcome = decider.decide(variant, &|_| ());
            // Another failure may come first on some inputs, and not on all.
            if outcome.verdict == Verdict::Refuted
                && !outcome.findings.iter().any(|each| question.is_answered_by(each))
            {
                let mut again = decider.decide(thorough, &|_| ());
                again.findings.retain(|each| question.is_answered_by(each));
                outcome = if again.findings.is_empty() { outcome } else { again };
            }
            (classify(question, &mut outcome), outcome)
        },
    );

    let (saved, mut results, mut notes) = (SavedWitnesses::load(&project), Vec::new(), Vec::new());
    for (((error, _, obligation), (.., variant)), (case, mut outcome)) in
        asked.iter().zip(&jobs).zip(answers)
    {
        saved.save(obligation, &mut outcome);
        notes.push(
            json!({"message": error.message, "location": error.primary().place(), "case": case}),
        );
        results.push((
            if matches!(case, Case::OtherFailure) { *obligation } else { variant },
            outcome,
        ));
    }
    let left_out = unchecked.iter().map(|(error, why)| json!({"message": error.message, "location": error.primary().place(), "reason": why}));
    let (format, human) = (
        arguments.display.format,
        Human::new(
            &project,
            arguments.display.general(),
            results.iter().map(|(obligation, _)| *obligation),
        ),
    );
    let conclusion = Conclusion::of(&results, &cargo)?;
    if format == VerdictFormat::Json {
        let mut document: Value = serde_json::from_str(&conclusion.json()?)?;
        notes
            .into_iter()
            .enumerate()
            .for_each(|(at, note)| document["results"][at]["verus"] = note);
        document["unchecked"] = left_out.collect();
        console::print_data(&serde_json::to_string_pretty(&document)?);
    } else {
        let verdicts =
            results.iter().filter_map(|(obligation, outcome)| human.verdict(obligation, outcome));
        verdicts.filter(|_| format == VerdictFormat::Human).for_each(|line| console::print(&line));
        conclusion.print(&human, format)?;
    }
    let exits = results.iter().map(|(obligation, outcome)| outcome.exit(obligation));
    Ok(exits.chain((!unchecked.is_empty()).then_some(Exit::Unknown)).max().unwrap_or(Exit::Success))
}

/// Also puts it in words, as the outcome's reason.
fn classify(question: &Question, outcome: &mut Outcome) -> Case {
    let is_answered = outcome.findings.iter().any(|each| question.is_answered_by(each));
    let is_hint = question.clause.as_ref().is_some_and(|clause| clause.kind.is_hint());
    let (case, words) = match outcome.verdict {
        Verdict::Refuted if !is_answered => (
            Case::OtherFailure,
            format!("{} was not seen to fail, but the code fails in another way", question.title()),
        ),
        Verdict::Refuted if is_hint => {
            (Case::FalseOnARun, "it is false on a real run, so no proof can use it".to_owned())
        }
        Verdict::Refuted => (Case::BrokenContract, "the code breaks its contract".to_owned()),
        Verdict::Proved => {
            (Case::NeedsHelp, "it holds for every input, so the proof needs help".to_owned())
        }
        Verdict::Bounded => (
            Case::NeedsHelp,
            format!(
                "nothing fails within the bounds, so the proof probably needs help ({})",
                outcome.reason.take().unwrap_or_default()
            ),
        ),
        _ => return Case::Undecided,
    };
    outcome.reason = Some(words);
    case
}
