//! Strings.

use super::{Int, Primitive, Seq, Value, count};

#[derive(Clone, PartialEq)]
pub struct Text(pub Seq<Int>);

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.chars().map(|letter| letter.to_int()).collect::<Vec<Int>>().into())
    }
}

impl Text {
    pub fn view(&self) -> Seq<Int> {
        self.0.clone()
    }

    pub fn deep_view(&self) -> Seq<Int> {
        self.view()
    }

    /// In bytes.
    pub fn len(&self) -> Int {
        let width = |letter: Int| {
            1 + [0x80, 0x800, 0x1_0000].iter().filter(|&&start| letter >= start).count()
        };
        count(self.0.fold_left(0, |sum, letter| sum + width(letter)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_ascii(&self) -> bool {
        self.0.all(|letter| letter < 0x80)
    }
}

impl Value for Text {
    fn placeholder() -> Self {
        Self(Value::placeholder())
    }
}
