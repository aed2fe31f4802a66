//! The settings that a manifest has for Kani.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::Options;
use crate::cli::Filters;

/// Kani has many keys that mean nothing here, so unknown ones are passed over.
pub struct KaniTables<'a>(pub [&'a Value; 2]);

impl KaniTables<'_> {
    fn get<T>(&self, key: &str, read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let mut tables = self.0.iter().flat_map(|table| [&table["kani"]["flags"], &table["kani"]]);
        let context = || format!("cannot read `{key}` in `metadata.kani`");
        tables
            .find_map(|table| table.get(key))
            .map(|value| read(value).with_context(context))
            .transpose()
    }

    pub fn options(&self) -> Result<Options> {
        let bound = |value: &Value| match value {
            Value::String(digits) => digits.parse().ok(),
            number => number.as_u64()?.try_into().ok(),
        };
        Ok(Options {
            unwind: self.get("unwind", bound)?,
            default_unwind: self.get("default-unwind", bound)?,
            tests: self.get("tests", Value::as_bool)?.unwrap_or_default(),
            ..Options::default()
        })
    }

    pub fn filters(&self) -> Result<Filters> {
        let names = |value: &Value| match value {
            Value::String(name) => Some(vec![name.clone()]),
            list => Vec::deserialize(list).ok(),
        };
        Ok(Filters {
            harness: self.get("harness", names)?.unwrap_or_default(),
            exact: self.get("exact", Value::as_bool)?.unwrap_or_default(),
            ..Filters::default()
        })
    }
}
