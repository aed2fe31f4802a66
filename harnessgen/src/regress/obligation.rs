//! The body of a `#[refute::obligation]`, with its parameters bound to literals.

use super::Draft;
use super::arguments::{Arguments, Binder};
use crate::Code;
use crate::excerpt::{Function, Obstacle, Viewpoint};

/// The better draft comes first. The next spells paths out, in case a short name means something
/// else in the function's module.
pub fn of_obligation(
    function: &Function,
    arguments: Arguments,
    viewpoint: &Viewpoint,
) -> Result<Vec<Draft>, Obstacle> {
    let output = function.output();
    let draft = |&(in_full, expects_ok): &(bool, bool)| {
        let (mut binder, _) = Binder::new(arguments, &Code::default(), in_full)?;
        binder.is_generic = function.is_generic();
        binder.returns_ok = expects_ok;
        Ok(Draft::new(function.lift(viewpoint, &mut binder)?, expects_ok))
    };
    let mut drafts =
        [(false, true), (true, true)].iter().map(draft).collect::<Result<Vec<_>, _>>()?;
    // Only the compiler knows whether an alias stands for a `Result`.
    if output.is_some_and(|ty| !ty.contains("Result")) {
        drafts.extend(draft(&(false, false)));
    }
    Ok(drafts)
}
