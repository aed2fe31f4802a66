//! Checks, from the symbols of a build, that redirecting an address catches every call.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use refute_harnessgen::{Approach, BindingKey};

use crate::build::{Unit, objects};

/// The functions of a crate and of all that it links.
pub struct Functions {
    crate_name: String,
    /// How many copies there are of each demangled path.
    copies: BTreeMap<String, usize>,
}

/// A type is written `f<T>` where a function is `f::<T>`.
fn without_turbofish(path: &str) -> String {
    path.replace("::<", "<")
}

/// Splits `path::<arguments>`, unless the arguments are those of a type before the last segment.
fn split_instance(path: &str) -> Option<(&str, &str)> {
    let body = path.strip_suffix('>')?;
    let mut depth = 0;
    for (at, bracket) in body.rmatch_indices(['<', '>']) {
        match bracket {
            ">" if !body[..at].ends_with('-') => depth += 1,
            "<" if depth == 0 => return Some((body[..at].trim_end_matches("::"), &body[at + 1..])),
            "<" => depth -= 1,
            _ => {}
        }
    }
    None
}

impl Functions {
    pub fn of(unit: &Unit) -> Result<Self> {
        // An executable already holds its dependencies.
        let units = if unit.is_executable { vec![unit.clone()] } else { unit.with_dependencies()? };
        let mut symbols = Vec::new();
        // A `dylib` has no rlib.
        for file in units.iter().map(Unit::output).filter(|file| file.is_file()) {
            symbols.extend(objects::functions(&file)?);
        }
        let mut copies = BTreeMap::new();
        for symbol in symbols {
            *copies.entry(symbol).or_default() += 1;
        }
        let crate_name = unit.stem.split('-').next().unwrap_or_default().to_owned();
        Ok(Self { crate_name, copies })
    }

    /// The type arguments of every instance of a function with this name, as the crate would write them.
    pub fn instances(&self, name: &str) -> Vec<String> {
        let instances = self.copies.keys().filter_map(|path| split_instance(path));
        let named = instances.filter(|(path, _)| path.rsplit("::").next() == Some(name));
        let distinct: BTreeSet<_> = named.map(|(_, arguments)| self.as_source(arguments)).collect();
        distinct.into_iter().collect()
    }

    fn as_source(&self, types: &str) -> String {
        let rename = |path: &str| match path.split_once("::") {
            Some((first, rest)) if first == self.crate_name => format!("crate::{rest}"),
            Some(("alloc" | "core", rest)) => format!("std::{rest}"),
            _ => path.to_owned(),
        };
        types
            .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_' && c != ':')
            .map(rename)
            .collect()
    }

    /// Why some calls would escape this stub, if any would.
    pub fn flaw(&self, key: BindingKey, approach: &Approach) -> Option<String> {
        if matches!(approach, Approach::Foreign | Approach::Refused(_)) {
            return None;
        }
        let must_cover_all_instances = matches!(approach, Approach::Instances(_));
        let marks = self.copies.keys().filter_map(|symbol| BindingKey::of_mark(symbol));
        let targets: BTreeSet<_> =
            marks.filter(|(own, _)| *own == key).map(|(_, path)| without_turbofish(path)).collect();
        let Some(first) = targets.first() else {
            return Some("the definition that was found in the source is not compiled".to_owned());
        };
        let generic =
            split_instance(first).filter(|_| must_cover_all_instances).map(|(path, _)| path);
        self.copies.iter().find_map(|(path, &copies)| {
            let path = without_turbofish(path);
            if path.split_once("::{shim:reify").is_some_and(|(of, _)| targets.contains(of)) {
                Some("it is `#[track_caller]`, so calls do not go through its address".to_owned())
            } else if targets.contains(&path) {
                (copies > 1)
                    .then(|| "it is `#[inline]`, and more than one crate has a copy".to_owned())
            } else {
                let is_missed =
                    generic.is_some() && split_instance(&path).map(|(path, _)| path) == generic;
                is_missed.then(|| format!("its instance `{path}` would not be replaced"))
            }
        })
    }
}
