//! From the way in which a witness fails to the places where the debugger stops.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use refute_witnesses::Kind;
use refute_witnesses::debugger::{Code, Moment, Plan, Stage, Stop};

use super::entry::{Entry, Finder};
use super::failure::{Case, Failure};
use super::passes::LastPass;
use crate::build::RUNTIME_SOURCE;
use crate::console;
use crate::output::human::printable;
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
            if panic.kind == Kind::Contract && panic.message.starts_with("the postcondition") {
                text += "\nThe function's result is in `__refute_result`.";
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
        Failure::Return(how) if !at_entry => {
            let Entry { function, stages } = finder.obligation().with_context(lost)?;
            let text = format!("Stopped at the start of `{function}`, as no line fails: it {how}");
            plan.stops.push(stop(stages, &text));
        }
        Failure::Return(_) | Failure::None => {}
    }
    Ok(plan)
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
    Stop { stages, announcement: printable(announcement) }
}
