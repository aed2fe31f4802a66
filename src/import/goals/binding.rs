//! `--bind`, which says what Rust function a goal's function is.

use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use refute_harnessgen::goals::Signatures;
use refute_specs::goals::Goal;
use refute_specs::goals::code::Code;

use crate::obligation::nearest;

#[derive(Clone)]
pub struct Choice {
    theirs: String,
    path: String,
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.rsplit_once('=').map(|(theirs, path)| (theirs.trim(), path.trim())) {
            Some((theirs, path)) if !theirs.is_empty() && !path.is_empty() => {
                Ok(Self { theirs: theirs.to_owned(), path: path.to_owned() })
            }
            _ => Err("expected the goal's name for a function, `=` and a Rust path"),
        }
    }
}

pub fn code(signatures: &Signatures, choices: &[Choice], package: &str) -> Result<Code> {
    let (functions, enumerations) = (signatures.functions.clone(), signatures.enumerations.clone());
    let mut code = Code { functions, enumerations, ..Code::default() };
    for Choice { theirs, path } in choices {
        let mut found = signatures.find(path);
        // A path may start with the crate's name, as another crate would write it.
        if let Some(own) = path.strip_prefix(&format!("{}::", package.replace('-', "_")))
            && found.is_empty()
        {
            found = signatures.find(own);
        }
        let function = match &found[..] {
            [only] => only.clone(),
            [] => {
                let paths = code.functions.iter().map(|function| function.short_path());
                bail!("{package} has no function or constant `{path}`{}", nearest(path, paths));
            }
            [first, second, ..] => bail!("`{path}` could be `{}` or `{}`", first.path, second.path),
        };
        ensure!(
            code.chosen.insert(theirs.clone(), function).is_none(),
            "`{theirs}` is bound twice"
        );
    }
    Ok(code)
}

/// A name that is mistyped would leave the code unchecked.
pub fn ensure_used<'a>(choices: &[Choice], goals: impl Iterator<Item = &'a Goal>) -> Result<()> {
    let bound =
        Vec::from_iter(goals.flat_map(|goal| &goal.bindings).map(|binding| &binding.theirs));
    if let Some(Choice { theirs, .. }) =
        choices.iter().find(|choice| !bound.contains(&&choice.theirs))
    {
        bail!("no goal calls `{theirs}`, which `--bind` names");
    }
    Ok(())
}
