//! How Kani, bolero and libFuzzer are asked for values.

use super::draws::Dialect;
use crate::code::code;
use crate::recipe::shape::{Length, Part};
use crate::{Code, Sizes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Kani,
    Bolero,
    Proptest,
    LibFuzzer,
}

pub struct Kani(pub Sizes);
pub struct Bolero(pub Sizes);
pub struct LibFuzzer(pub Sizes);

/// The variable that holds libFuzzer's bytes.
const BYTES: &str = "unstructured";

/// The parameter for them, in a function with this body.
pub fn bytes_for(body: &Code) -> &'static str {
    if body.full().contains(BYTES) { BYTES } else { "_" }
}

pub fn range(ty: &Code, [low, high]: &[String; 2]) -> Code {
    let suffix =
        if low.contains("::") || high.contains("::") { Code::default() } else { code!("_{ty}") };
    code!("{low}{suffix}..={high}")
}

fn lengths(length: Length, sizes: Sizes) -> Code {
    let (least, most) = length.ends(sizes);
    code!("{least}..={most}_usize")
}

impl Kani {
    fn within(range: &Code) -> Code {
        code!("kani::any_where(|value| ({range}).contains(value))")
    }
}

impl Dialect for Kani {
    fn scalar(&self, ty: &Code, ends: Option<&[String; 2]>) -> Code {
        ends.map_or_else(|| code!("kani::any::<{ty}>()"), |ends| Self::within(&range(ty, ends)))
    }

    fn choice(&self, count: &Code) -> Code {
        code!("kani::any_where(|choice: &usize| *choice < {count})")
    }

    fn call_count(&self) -> Code {
        code!("kani::any_where(|calls: &usize| *calls <= {})", self.0.calls)
    }

    /// A least length is left to the assumption that it came from.
    fn text(&self, length: Length) -> Code {
        self.valid(&code!(
            "String::from_utf8(kani::vec::any_vec::<u8, {}>()).ok()",
            length.ends(self.0).1
        ))
    }

    fn list(&self, item: &Part, draw: &Code, length: Length) -> Code {
        match item.is_scalar() {
            true => code!("kani::vec::any_vec::<{}, {}>()", item.ty, length.ends(self.0).1),
            false => code!(
                "(0..{}).map(|_| {draw}).collect::<Vec<_>>()",
                Self::within(&lengths(length, self.0))
            ),
        }
    }

    fn valid(&self, option: &Code) -> Code {
        code!("valid({option})")
    }
}

impl Dialect for Bolero {
    fn scalar(&self, ty: &Code, ends: Option<&[String; 2]>) -> Code {
        ends.map_or_else(
            || code!("bolero::any::<{ty}>()"),
            |ends| code!("({}).any()", range(ty, ends)),
        )
    }

    fn choice(&self, count: &Code) -> Code {
        code!("(0..{count}_usize).any()")
    }

    fn call_count(&self) -> Code {
        code!("(0..={}_usize).any()", self.0.calls)
    }

    fn text(&self, length: Length) -> Code {
        code!("bolero::produce::<String>().with().len({}).any()", lengths(length, self.0))
    }

    fn list(&self, _: &Part, draw: &Code, length: Length) -> Code {
        Self::items(&code!("({}).any()", lengths(length, self.0)), draw)
    }

    fn array(&self, item: &Code, length: usize) -> Code {
        match may_reject(item) {
            true => {
                code!("<[_; {length}]>::try_from({}).ok()?", Self::items(&code!("{length}"), item))
            }
            false => code!("std::array::from_fn::<_, {length}, _>(|_| {item})"),
        }
    }

    /// Bolero reports a failed `bolero::assume` as a failed test, so inputs are dropped by `?`.
    fn valid(&self, option: &Code) -> Code {
        code!("{option}?")
    }

    fn call(&self, name: &str, depth: Option<Code>) -> Code {
        code!("{name}({})?", depth.unwrap_or_default())
    }

    fn function(
        &self,
        name: &str,
        depth: &str,
        ty: &Code,
        statements: &Code,
        result: &Code,
    ) -> Code {
        code!("fn {name}({depth}) -> Option<{ty}> {{ {statements} Some({result}) }}")
    }
}

impl Bolero {
    fn items(count: &Code, draw: &Code) -> Code {
        match may_reject(draw) {
            true => code!("(0..{count}).map(|_| Some({draw})).collect::<Option<Vec<_>>>()?"),
            false => code!("(0..{count}).map(|_| {draw}).collect::<Vec<_>>()"),
        }
    }
}

pub fn may_reject(code: &Code) -> bool {
    code.full().contains(")?")
}

impl Dialect for LibFuzzer {
    fn scalar(&self, ty: &Code, ends: Option<&[String; 2]>) -> Code {
        ends.map_or_else(
            || code!("{BYTES}.arbitrary::<{ty}>()?"),
            |ends| code!("{BYTES}.int_in_range({})?", range(ty, ends)),
        )
    }

    fn choice(&self, count: &Code) -> Code {
        code!("{BYTES}.choose_index({count})?")
    }

    fn call_count(&self) -> Code {
        code!("{BYTES}.int_in_range(0..={}_usize)?", self.0.calls)
    }

    fn text(&self, length: Length) -> Code {
        self.valid(&code!(
            "Some({BYTES}.arbitrary::<String>()?).filter(|text| text.len() <= {})",
            length.ends(self.0).1
        ))
    }

    fn list(&self, _: &Part, draw: &Code, length: Length) -> Code {
        let count = code!("{BYTES}.int_in_range({})?", lengths(length, self.0));
        code!("(0..{count}).map(|_| Ok({draw})).collect::<arbitrary::Result<Vec<_>>>()?")
    }

    fn array(&self, item: &Code, length: usize) -> Code {
        let items =
            code!("(0..{length}).map(|_| Ok({item})).collect::<arbitrary::Result<Vec<_>>>()?");
        self.valid(&code!("<[_; {length}]>::try_from({items}).ok()"))
    }

    fn valid(&self, option: &Code) -> Code {
        code!("{option}.ok_or(arbitrary::Error::IncorrectFormat)?")
    }

    fn call(&self, name: &str, depth: Option<Code>) -> Code {
        code!("{name}({BYTES}, {})?", depth.unwrap_or_default())
    }

    fn function(
        &self,
        name: &str,
        depth: &str,
        ty: &Code,
        statements: &Code,
        result: &Code,
    ) -> Code {
        let parameter = bytes_for(&code!("{statements}{result}"));
        code!(
            "fn {name}({parameter}: &mut Unstructured, {depth}) -> arbitrary::Result<{ty}> {{ {statements} Ok({result}) }}"
        )
    }
}
