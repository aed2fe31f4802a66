//! Tells the call that makes a value from the one that puts it to the test.

use refute_witnesses::debugger::Function;

/// The types that a function's signature names, with `self` and `Self` spelt out.
pub struct Signature {
    /// The type whose associated function it is.
    owner: Option<String>,
    parameters: Vec<String>,
    result: Vec<String>,
}

impl Signature {
    pub fn read(function: &Function) -> Option<Self> {
        let source = std::fs::read_to_string(function.file()).ok()?;
        let lines = source.split_inclusive('\n').skip(function.line().checked_sub(1)? as usize);
        let text = String::from_iter(lines.flat_map(str::chars).take_while(|&it| it != '{'));
        let (parameters, result) = text.rsplit_once("->").unwrap_or((&text, ""));
        let owner = function.name.strip_prefix('<').and_then(|name| {
            name.split(['<', '>', ' ']).next()?.rsplit("::").next().map(str::to_owned)
        });
        let words = |text: &str| {
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            Vec::from_iter(words.map(|word| match (word, &owner) {
                ("self" | "Self", Some(owner)) => owner.clone(),
                _ => word.to_owned(),
            }))
        };
        let (parameters, result) = (words(parameters.split_once('(')?.1), words(result));
        Some(Self { owner, parameters, result })
    }

    /// Whether this is a constructor of a type that the other takes.
    pub fn constructs_for(&self, other: &Self) -> bool {
        self.owner.as_ref().is_some_and(|made| {
            self.result.contains(made)
                && !self.parameters.contains(made)
                && other.parameters.contains(made)
        })
    }
}
