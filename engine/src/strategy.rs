//! Ways of searching with parts of the engine turned off. The project's differential tester and
//! benchmarks use them, to check each part against the others and to measure what it is worth.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    BitVectors,
    Integers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strategy {
    /// Otherwise one path is run at a time.
    pub(crate) merges: bool,
    /// Every question goes to Z3 in this encoding, and to nothing else.
    pub(crate) only: Option<Encoding>,
    /// Nothing learnt from one question serves another, and no hunt runs.
    pub(crate) is_plain: bool,
}

impl Default for Strategy {
    fn default() -> Self {
        Self { merges: true, only: None, is_plain: false }
    }
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        list.split(',').try_fold(Self::default(), |so_far, word| match word.trim() {
            "" => Ok(so_far),
            "no-merging" => Ok(Self { merges: false, ..so_far }),
            "bit-vectors" => Ok(Self { only: Some(Encoding::BitVectors), ..so_far }),
            "integers" => Ok(Self { only: Some(Encoding::Integers), ..so_far }),
            "plain" => Ok(Self { merges: false, only: Some(Encoding::BitVectors), is_plain: true }),
            other => Err(format!(
                "`{other}` is not one of `no-merging`, `bit-vectors`, `integers` and `plain`"
            )),
        })
    }
}
