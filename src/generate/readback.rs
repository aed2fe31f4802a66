//! From what another tool gave to a harness that `gen` wrote, to the draws of its obligation.

use anyhow::{Result, anyhow};
use refute_engine::{Draw, Scalar};
use refute_harnessgen::write::{OwnDraw, Supply};

use super::{Tool, plan};
use crate::cli::CargoArguments;
use crate::layout::{Layout, Manifests};
use crate::obligation::Obligation;
use crate::project::Project;

/// The harness is taken to be the one that `gen` would write now. `None` if it drops the input.
pub fn read_back(
    project: &Project,
    cargo: &CargoArguments,
    obligation: &Obligation,
    tool: Tool,
    supply: &mut impl Supply<Value = Draw>,
) -> Result<Option<Vec<Draw>>> {
    let target = obligation.target;
    let mut layout = Layout::of(project, target, &Manifests::read(cargo)?)?;
    for recipe in &target.catalog.recipes {
        layout.source.attach(&recipe.file, &recipe.module);
    }
    let property = plan::property(tool, &layout, obligation).map_err(|obstacle| {
        anyhow!("`gen` no longer writes `{}` for {tool}: {}", obligation.name, obstacle.0)
    })?;
    let (origin, sizes) = (plan::origin(obligation), plan::sizes_for(tool, target));
    let draw = |draw| match draw {
        OwnDraw::Supplied(draw) => draw,
        OwnDraw::Usize(value) => Draw { scalar: Scalar::Usize, bits: value as u128 },
        OwnDraw::Bool(value) => Draw { scalar: Scalar::Bool, bits: value.into() },
        OwnDraw::Byte(value) => Draw { scalar: Scalar::U8, bits: value.into() },
    };
    let draws = property.read_back(&target.catalog, origin, sizes, supply);
    Ok(draws.map(|draws| draws.into_iter().map(draw).collect()))
}
