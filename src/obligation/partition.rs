//! `--partition`: one of several shards, which together hold each obligation once.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Obligation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    /// From 1.
    pub shard: u64,
    pub shards: u64,
    pub by: Sharding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharding {
    /// An obligation keeps its shard, whatever others come and go.
    Hash,
    /// They are dealt out in the order of their ids.
    Count,
}

impl Partition {
    /// Those of the `whole` that are this shard's.
    pub fn share(self, all: &[Obligation], whole: &[usize]) -> Vec<usize> {
        let is_own = |&(turn, &index): &(u64, &usize)| match self.by {
            Sharding::Hash => self.has_by_hash(&all[index].id),
            Sharding::Count => turn % self.shards == self.shard - 1,
        };
        (0..).zip(whole).filter(is_own).map(|(_, &index)| index).collect()
    }

    /// The hash is part of the interface: every release and machine must agree on it.
    pub fn has_by_hash(self, id: &str) -> bool {
        let hash = blake3::hash(id.as_bytes());
        let start = u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]));
        start % self.shards == self.shard - 1
    }
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (by, numbers) = match text.split_once(':').unwrap_or(("hash", text)) {
            ("hash", numbers) => (Sharding::Hash, numbers),
            ("count" | "slice", numbers) => (Sharding::Count, numbers),
            _ => return Err("the kinds of partition are `hash`, `count` and `slice`"),
        };
        let read = |(shard, shards): (&str, &str)| shard.parse().ok().zip(shards.parse().ok());
        match numbers.split_once('/').and_then(read) {
            Some((shard, shards)) if (1..=shards).contains(&shard) => {
                Ok(Self { shard, shards, by })
            }
            _ => Err("a partition is K/N, with K from 1 to N"),
        }
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.by == Sharding::Count { "count:" } else { "" };
        write!(out, "{kind}{}/{}", self.shard, self.shards)
    }
}
