//! Finds a function's own statements, between the clauses of its contract and before its clean-up.

use refute_engine::{Frame, Report};
use refute_witnesses::debugger::{Code, Function};

use super::passes::LastPass;

/// It is generic over the closure that a function's body becomes if it has a contract.
const RUNNER: &str = "<kani::contracts::Call>::run::<";

/// `None` if the function has no contract.
pub fn within_contract<'a>(function: &str, code: &'a Code) -> Option<&'a Function> {
    let runners = Vec::from_iter(code.functions().filter(|it| it.name.starts_with(RUNNER)));
    let closures = format!("{function}::{{closure#");
    code.functions().filter(|it| it.name.starts_with(&closures)).find(|closure| {
        // As a type, it has no `::` before its function's generic arguments.
        let end = format!(", {}>", closure.name.replace("::<", "<"));
        runners.iter().any(|runner| runner.name.replace("::<", "<").ends_with(&end))
    })
}

/// The line of the brace that opens the body. The code of a contract's clauses comes before it.
pub fn opening_line(function: &Function) -> u32 {
    let source = std::fs::read_to_string(function.file()).unwrap_or_default();
    let lines = (1..).zip(source.lines()).skip_while(|(number, _)| *number < function.line());
    let code = lines.filter(|(_, line)| !line.trim_start().starts_with("//"));
    let mut signature = code.skip_while(|(_, line)| !line.split_whitespace().any(|it| it == "fn"));
    signature.find(|(_, line)| line.contains('{')).map_or(function.line(), |(number, _)| number)
}

/// The last operation that the run made in a function while its locals were alive, and its line.
pub fn last_operation(function: &str, report: &Report, code: &Code) -> Option<(LastPass, u32)> {
    let outer = code.functions().find(|it| it.name == function)?;
    let body = within_contract(function, code).unwrap_or(outer);
    let (function, file, opening) = (body.name.as_str(), body.file(), opening_line(outer));
    let source = std::fs::read_to_string(file).ok().filter(|_| report.gaps.is_empty())?;
    let lines = Vec::from_iter(source.lines());
    // Drops and the return are at the end of a block or statement.
    let is_written = |place: &&Frame| {
        let line = lines.get((place.line as usize).wrapping_sub(1));
        let rest = line.and_then(|line| line.get((place.column as usize).checked_sub(1)?..));
        let first = rest.and_then(|rest| rest.chars().next());
        place.line >= opening
            && first.is_some_and(|first| !first.is_whitespace() && !"};,".contains(first))
    };
    let places = report.visits.iter().rev().map(|visit| &visit.place);
    let own = places.filter(|place| place.function == function && file.ends_with(&place.file));
    let (mut last, line) = own
        .filter(is_written)
        .find_map(|place| Some((LastPass::through(place, &report.visits, code)?, place.line)))?;
    last.stage.addresses.retain(|&address| !body.is_premature(address));
    Some((last, line))
}
