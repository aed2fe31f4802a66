//! `audit --strength`: which changes to the code under test every obligation still accepts.

use anyhow::Result;

use crate::check::Pool;
use crate::cli::{CargoArguments, DisplayArguments, Filters};

#[derive(serde::Serialize)]
pub struct Strength {}

/// It makes its own builds, so no other may be held.
pub fn measure(_: Pool, _: &Filters, _: &CargoArguments, _: DisplayArguments) -> Result<Strength> {
    anyhow::bail!("`--strength` is not written yet")
}

impl Strength {
    pub fn text(&self) -> String {
        String::new()
    }
}
