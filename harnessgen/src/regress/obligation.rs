//! The body of a `#[refute::obligation]`, with its parameters bound to literals.

use super::Draft;
use super::arguments::{Arguments, Binder};
use crate::Code;
use crate::excerpt::{Function, Obstacle, Viewpoint};

/// The better draft comes first. The other spells paths out, in case a short name means something
/// else in the function's module.
pub fn of_obligation(
    function: &Function,
    arguments: Arguments,
    viewpoint: &Viewpoint,
) -> Result<Vec<Draft>, Obstacle> {
    let draft = |in_full| {
        let (mut binder, _) = Binder::new(arguments, &Code::default(), in_full)?;
        binder.is_generic = function.is_generic();
        Ok(function.lift(viewpoint, &mut binder)?.into())
    };
    [false, true].map(draft).into_iter().collect()
}
