//! Names that say what a test expects.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use crate::excerpt::text;

/// What an obligation says of its function.
pub enum Promise<'a> {
    /// The user has named it.
    Stated,
    Contract,
    NoAbort,
    NoUndefinedBehavior,
    Returns,
    /// It did panic, with this message.
    NoPanic(&'a str),
}

/// The words of the standard library's panics, and what a function that avoids each does.
const PANICS: [(&str, &str); 9] = [
    ("divide by zero", "does_not_divide_by_zero"),
    ("divisor of zero", "does_not_divide_by_zero"),
    ("overflow", "does_not_overflow"),
    ("char boundary", "keeps_to_char_boundaries"),
    ("out of bounds", "stays_in_bounds"),
    ("out of range for", "stays_in_bounds"),
    ("on a `None` value", "does_not_unwrap_none"),
    ("on an `Err` value", "does_not_unwrap_an_error"),
    ("", "does_not_panic"),
];

/// The names in one file.
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn taken_in(file: &str) -> Self {
        let functions = file.split("fn ").skip(1);
        let name = |rest: &str| rest.split(['(', '<']).next().unwrap_or_default().trim().to_owned();
        Self(functions.map(name).collect())
    }

    /// `path` is the obligation's name.
    pub fn choose(&mut self, path: &str, promise: &Promise) -> String {
        let subject = match promise {
            Promise::Stated => path.rsplit("::").next().unwrap_or(path).to_owned(),
            _ => function_words(path),
        };
        let outcome = match promise {
            Promise::Stated => "",
            Promise::Contract => "keeps_its_contract",
            Promise::NoAbort => "does_not_abort",
            Promise::NoUndefinedBehavior => "has_no_undefined_behavior",
            Promise::Returns => "returns",
            Promise::NoPanic(message) => {
                PANICS.iter().find(|(words, _)| message.contains(words)).map_or("", |known| known.1)
            }
        };
        text::fresh(&format!("{subject}_{outcome}").to_snake_case(), &mut self.0)
    }
}

/// The type and the function, and what tells one implementation of a trait from another.
fn function_words(path: &str) -> String {
    let (owner, function) = path.rsplit_once("::").unwrap_or(("", path));
    let Some((ty, of)) = owner.split_once(" as ") else {
        let ty = owner
            .rsplit("::")
            .next()
            .filter(|ty| ty.starts_with(|c: char| c == '<' || c.is_uppercase()));
        return format!("{} {function}", without_parameters(ty.unwrap_or_default()));
    };
    let (name, arguments) = of.split_once('<').unwrap_or((of, ""));
    let function = if function == "fmt" { name } else { function };
    format!("{} {function} {}", without_parameters(ty), without_parameters(arguments))
}

/// Type parameters and lifetimes are known by their single letters.
fn without_parameters(ty: &str) -> String {
    let words = ty.split(|c: char| !c.is_alphanumeric() && c != '_');
    Vec::from_iter(words.filter(|word| word.chars().count() > 1)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_what_is_expected_and_is_new() {
        let mut names = Names::taken_in("#[test]\nfn sums() {}");
        assert_eq!(names.choose("proofs::sums", &Promise::Stated), "sums_2");
        assert_eq!(names.choose("match", &Promise::Stated), "match_2");
        let overflow = Promise::NoPanic("attempt to add with overflow");
        assert_eq!(
            names.choose("ring::RingBuffer::push", &overflow),
            "ring_buffer_push_does_not_overflow"
        );
        let other = Promise::NoPanic("no");
        assert_eq!(
            names.choose("<Size as FromStr>::from_str", &other),
            "size_from_str_does_not_panic"
        );
        assert_eq!(names.choose("<u32 as Mul<Size>>::mul", &other), "u32_mul_size_does_not_panic");
        assert_eq!(
            names.choose("<Stack<T> as Display>::fmt", &other),
            "stack_display_does_not_panic"
        );
        assert_eq!(names.choose("text::f", &Promise::Contract), "f_keeps_its_contract");
    }
}
