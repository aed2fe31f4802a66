//! Finds all that an obligation assumes, and gives each assumption a name.

use std::path::Path;

use refute_engine::{AssumeCall, Premise, Survey};
use refute_harnessgen::{Assumption, AssumptionOrigin, Binding, BindingKind, Namer};

use crate::project::Project;

pub const NO_REASON: &str = "no reason is given";
/// The start of a statement whose source could not be read.
pub const UNREAD: &str = "a condition in ";
const LONGEST_NAME: usize = 5;

/// A name from the first words of a text. It stays the same when lines move.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(LONGEST_NAME).collect::<Vec<_>>().join("_").to_lowercase()
}

/// What an attribute of the harness at `location` takes for granted.
pub fn of_binding(Binding { kind, target, .. }: &Binding, location: &str) -> Assumption {
    use AssumptionOrigin::{Precondition, Stub};
    let (prefix, statement, reason, origin) = match kind {
        BindingKind::Stub { replacement } => (
            "stub",
            format!("`{replacement}` stands in for `{target}`"),
            "`kani::stub` asks for it",
            Stub,
        ),
        BindingKind::StubVerified => (
            "contract",
            format!("`{target}` keeps its contract"),
            "another harness checks it",
            Stub,
        ),
        BindingKind::ProofForContract => (
            "requires",
            format!("the precondition of `{target}` holds"),
            "its contract requires it",
            Precondition,
        ),
    };
    let (name, location) = (format!("{prefix}_{}", slug(target)), location.to_owned());
    Assumption { name, statement, location, reason: reason.to_owned(), origin }
}

pub fn of_premise(premise: Premise, location: &str) -> Assumption {
    let (name, statement, reason) = match premise {
        Premise::AllocationSucceeds => {
            ("allocation", "allocation succeeds", "memory is not the function's to control")
        }
        Premise::PrintingSucceeds => {
            ("printing", "printing succeeds", "the terminal is not the function's to control")
        }
        Premise::LocalMaths => (
            "maths",
            "functions such as `sin` give this machine's results",
            "Rust leaves their precision open",
        ),
        Premise::ListsFit => (
            "list_size",
            "a list that is grown or copied is under 2^56 bytes",
            "no machine has more addresses",
        ),
        Premise::StackSuffices => {
            ("stack", "the stack does not overflow", "induction covers a recursion of any depth")
        }
    };
    let [name, statement, location, reason] =
        [name, statement, location, reason].map(str::to_owned);
    Assumption { name, statement, location, reason, origin: AssumptionOrigin::Environment }
}

/// Whether [`of_premise`] made it.
pub fn is_premise(assumption: &Assumption) -> bool {
    use Premise::*;
    let all = [AllocationSucceeds, PrintingSucceeds, LocalMaths, ListsFit, StackSuffices];
    all.into_iter().any(|premise| of_premise(premise, "").statement == assumption.statement)
}

/// Whether it makes an imported goal say less than its prover meant.
pub fn narrows_a_goal(assumption: &Assumption) -> bool {
    ["goal::fits", "goal::has_"].iter().any(|call| assumption.statement.contains(call))
}

/// A limit that only the search can find that it needs.
pub fn of_bound(statement: String, location: &str) -> Assumption {
    let (name, location, reason) =
        (slug(&statement), location.to_owned(), "the engine tried no more than that".to_owned());
    Assumption { name, statement, location, reason, origin: AssumptionOrigin::ToolLimit }
}

/// The calls that drop inputs, wherever they are in the code that the harness at `location` reaches.
pub fn in_code(
    project: &Project,
    survey: &Survey,
    location: &str,
    namer: &mut Namer,
) -> Vec<Assumption> {
    let mut calls: Vec<&AssumeCall> = survey.assume_calls.iter().collect();
    calls.sort_by_key(|call| (&call.place.file, call.place.line, call.place.column));
    // A generic function has one copy of the call for each instance.
    calls.dedup_by_key(|call| (&call.place.file, call.place.line, call.place.column, &call.label));
    let written = calls.into_iter().map(|call| of_call(project, call, namer));
    written.chain(survey.premises.iter().map(|&premise| of_premise(premise, location))).collect()
}

fn of_call(
    project: &Project,
    AssumeCall { place, label }: &AssumeCall,
    namer: &mut Namer,
) -> Assumption {
    let file = Path::new(&place.file);
    let location =
        format!("{}:{}", project.own_file(file).as_deref().unwrap_or(file).display(), place.line);
    // `assume!` in the runtime writes the label.
    let mut fields = label.iter().flat_map(|label| label.splitn(4, '\0'));
    let [name, origin, statement, reason] =
        [(); 4].map(|()| fields.next().filter(|field| !field.is_empty()).map(str::to_owned));
    let statement = statement
        .map(refute_harnessgen::respaced)
        .or_else(|| namer.condition(file, (place.line, place.column)))
        .unwrap_or_else(|| format!("{UNREAD}`{}`", place.function));
    let origin = match origin.as_deref() {
        Some("type_invariant") => AssumptionOrigin::TypeInvariant,
        Some("environment") => AssumptionOrigin::Environment,
        Some("stub") => AssumptionOrigin::Stub,
        Some("callers") => AssumptionOrigin::Callers,
        Some(_) => AssumptionOrigin::Precondition,
        None if place.function.contains("Arbitrary>::") => AssumptionOrigin::TypeInvariant,
        None if label.is_some() => AssumptionOrigin::Callers,
        None => AssumptionOrigin::Precondition,
    };
    let name = name.unwrap_or_else(|| slug(&statement));
    Assumption { name, statement, location, reason: reason.unwrap_or(NO_REASON.to_owned()), origin }
}

/// Numbers the second and later uses of a name.
pub fn tell_apart(assumptions: &mut [Assumption]) {
    for at in (1..assumptions.len()).rev() {
        let (earlier, rest) = assumptions.split_at_mut(at);
        if let count @ 1.. = earlier.iter().filter(|other| other.name == rest[0].name).count() {
            rest[0].name += &format!("_{}", count + 1);
        }
    }
}
