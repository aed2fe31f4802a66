//! Ways of searching with parts of the engine turned off. The project's differential tester and
//! benchmarks use them, to check each part against the others and to measure what it is worth.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    BitVectors,
    Integers,
}

/// Which of the states that meet are merged. Those that point to different objects never are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Merging {
    /// Those that differ in constants stay apart until they grow many.
    Careful,
    Eager,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strategy {
    /// Otherwise all kinds take turns.
    pub(crate) merging: Option<Merging>,
    /// Every question goes to an SMT solver in this encoding, and to nothing else.
    pub(crate) only: Option<Encoding>,
    /// Nothing learnt from one question serves another, and no hunt runs.
    pub(crate) is_plain: bool,
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        list.split(',').try_fold(Self::default(), |so_far, word| match word.trim() {
            "" => Ok(so_far),
            "no-merging" => Ok(Self { merging: Some(Merging::Never), ..so_far }),
            "eager-merging" => Ok(Self { merging: Some(Merging::Eager), ..so_far }),

            "bit-vectors" => Ok(Self { only: Some(Encoding::BitVectors), ..so_far }),
            "integers" => Ok(Self { only: Some(Encoding::Integers), ..so_far }),
            "plain" => Ok(Self {
                merging: Some(Merging::Never),
                only: Some(Encoding::BitVectors),
                is_plain: true,
            }),
            other => Err(format!("`{other}` is not the name of a strategy")),
        })
    }
}
