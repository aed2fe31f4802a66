//! What a harness says about a program's results, both as Rust and as a test of native outcomes.

use crate::integer::Integer;
use crate::native::Results;

#[derive(Clone)]
pub enum Claim {
    /// The results of consecutive ranks.
    Table { first: usize, rows: Vec<Results> },
    /// One result lies between two values.
    Between { result: usize, low: u128, high: u128 },
    /// One result never has this value.
    Avoids { result: usize, value: u128 },
    /// The results are never all these.
    Differs(Results),
    /// The input of this rank does not get to the end.
    Misses(usize),
}

impl Claim {
    pub fn holds(&self, integers: [Integer; 3], rank: usize, results: Results) -> bool {
        match *self {
            Self::Table { first, ref rows } => {
                rows.get(rank.wrapping_sub(first)).is_none_or(|row| *row == results)
            }
            Self::Between { result, low, high } => {
                [low, results[result], high].is_sorted_by_key(|&n| integers[result].ordinal(n))
            }
            Self::Avoids { result, value } => results[result] != value,
            Self::Differs(row) => results != row,
            Self::Misses(missed) => rank != missed,
        }
    }

    /// A condition on the variables `rank` and `r`.
    pub fn source(&self, integers: [Integer; 3]) -> String {
        let is =
            |result: usize, value| format!("(r.{result} == {})", integers[result].literal(value));
        let are = |row: &Results| [0, 1, 2].map(|result| is(result, row[result])).join(" & ");
        match *self {
            Self::Table { first, ref rows } => {
                let row = |(rank, row)| format!("((rank != {rank}) | {})", are(row));
                Vec::from_iter((first..).zip(rows).map(row)).join("\n& ")
            }
            Self::Between { result, low, high } => {
                let [low, high] = [low, high].map(|value| integers[result].literal(value));
                format!("({low} <= r.{result}) & (r.{result} <= {high})")
            }
            Self::Avoids { result, value } => format!("!{}", is(result, value)),
            Self::Differs(ref row) => format!("!({})", are(row)),
            Self::Misses(rank) => format!("(rank != {rank})"),
        }
    }

    pub fn uses_rank(&self) -> bool {
        matches!(self, Self::Table { .. } | Self::Misses(_))
    }
}
