//! From the way in which a witness fails to the places where the debugger stops.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use refute_witnesses::debugger::{Code, Moment, Plan, Stage, Stop};

use super::body;
use super::entry::{Entry, Finder};
use super::failure::{Case, Failure};
use super::passes::LastPass;
use crate::build::RUNTIME_SOURCE;
use crate::console;
use crate::output::{escape::printable, wording};
use crate::project::Project;

/// Less than a run must last to count as a hang.
const PATIENCE: Duration = Duration::from_secs(2);

/// After the stop at the entry, `continue` goes on to the failure.
pub fn plan(project: &Project, code: &Code, case: &Case, at_entry: bool) -> Result<Plan> {
    let files = HashSet::<_>::from_iter(code.files());
    let own_files = files.into_iter().filter_map(|file| project.own_file(file));
    let mut plan = Plan {
        own_files: own_files.map(|file| project.root.join(file)).collect(),
        ..Plan::default()
    };
    let finder = Finder { project, code, case };
    let lost = || format!("cannot find the start of `{}` in the program", case.obligation.name);
    if at_entry {
        let Entry { function, stages } = finder.function_under_test().with_context(lost)?;
        plan.stops.push(stop(stages, &format!("Stopped at the start of `{function}`")));
    }
    match &case.failure {
        Failure::Panic { panic, earlier } => {
            let mut text = format!("Stopped at the failure: {}", panic.message);
            if case.failure.is_postcondition() {
                if !case.witness.inputs.is_empty() {
                    text += &format!("\nInput: {}", wording::inputs(&case.witness.inputs));
                }
                text += "\nThe result has the clause's name for it, or else `__refute_result`.";
                plan.stops.extend(look_at_body(project, code, case));
            }
            plan.stops.push(stop(vec![Moment::Panic.stage(code, earlier + 1)], &text));
        }
        Failure::Death { how, overflows } => {
            console::status("Expecting", &format!("this end: {how}"));
            let text = format!("Stopped at the failure: {how}");
            plan.stops.push(stop(vec![Moment::Exit.stage(code, 1)], &text));
            plan.overflows = *overflows;
        }
        Failure::Hang if at_entry => {}
        Failure::Hang => {
            let seconds = PATIENCE.as_secs();
            console::status(
                "Expecting",
                &format!("a hang, which is interrupted after {seconds} s"),
            );
            plan.patience = Some(PATIENCE);
        }
        Failure::Hidden(message) => {
            plan.stops.push(before_hidden(message, project, code, case)?);
            let text = "Stopped where a native run cannot go on, as only the engine can do this";
            plan.stops.push(stop(vec![Moment::Unsupported.stage(code, 1)], text));
        }
        Failure::Return(how) => {
            let Entry { function, stages } = finder.obligation().with_context(lost)?;
            let last =
                case.report.as_ref().and_then(|run| body::last_operation(&function, run, code));
            if let Some((last, _)) = last {
                let text = format!("Stopped at the last step of `{function}`, which then {how}");
                plan.stops.push(stop(vec![last.stage], &text));
            } else if !at_entry {
                let text = format!("Stopped at the start of `{function}`, which {how}");
                plan.stops.push(stop(stages, &text));
            }
        }
        Failure::None => {}
    }
    Ok(plan)
}

/// The body has returned when its postcondition fails, so its locals are noted on the way there.
fn look_at_body(project: &Project, code: &Code, case: &Case) -> Option<Stop> {
    let frame = case.stack.iter().find(|frame| project.own_file(frame.file.as_ref()).is_some())?;
    let (last, line) = body::last_operation(&frame.function, case.report.as_ref()?, code)?;
    let doubt = if last.is_certain { "" } else { ", or an earlier pass there" };
    let text = format!("The body's locals before its last step, on line {line}{doubt}:");
    Some(Stop { only_looks: true, ..stop(vec![last.stage], &text) })
}

/// It is in the innermost frame that has full debug information.
fn before_hidden(message: &str, project: &Project, code: &Code, case: &Case) -> Result<Stop> {
    let visits = case.report.as_ref().map_or(&[][..], |report| &report.visits);
    let is_visible = |file: &str| {
        project.own_file(file.as_ref()).is_some()
            || !(file.starts_with(RUNTIME_SOURCE)
                || file.starts_with("/rust")
                || file.contains("/lib/rustlib/"))
    };
    let lost = || format!("the program has no line to stop on for this: {message}");
    let place = case.stack.iter().find(|frame| frame.line > 0 && is_visible(&frame.file));
    let place = place.with_context(lost)?;
    let (LastPass { stage, is_certain }, line) =
        LastPass::near(place, visits, code).with_context(lost)?;
    let mut text = format!("Stopped at the failure: {message}");
    if line != place.line {
        text += &format!("\nIt is on line {}, which has no machine code.", place.line);
    }
    if !is_certain {
        text += "\nThe pass that fails could not be told from the others, so this may be an earlier one.";
    } else if stage.pass > 1 {
        text += &format!("\nThis is pass {} through this place.", stage.pass);
    }
    Ok(stop(vec![stage], &text))
}

fn stop(stages: Vec<Stage>, announcement: &str) -> Stop {
    Stop { stages, announcement: printable(announcement), only_looks: false }
}
