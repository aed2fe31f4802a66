//! One clause of a contract, and its text.

use std::collections::BTreeMap;
use std::fmt;

use refute_specs::{Builtin, Expr, Name, notation};
use serde::Serialize;

use super::logic::{defines, inside_old, normal, unwrapped};
use super::scope::{Passing, Scope, measured, root};
use super::sort::Sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Requires,
    Ensures,
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if *self == Self::Requires { "requires" } else { "ensures" })
    }
}

/// It is either a tree that its [`Scope`] has admitted or a condition from the function's body, so
/// no other text can get into the code.
#[derive(Clone, Debug)]
pub struct Clause {
    pub role: Role,
    /// `None` for Rust that the notation cannot say.
    pub(super) claim: Option<Expr>,
    /// If the body has it in these words.
    rust: Option<String>,
    text: String,
}

impl fmt::Display for Clause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Scope {
    /// For text that is not to be trusted. The error is for its author.
    pub fn parse(&self, role: Role, text: &str) -> Result<Clause, String> {
        self.clause(role, &notation::parse(text).map_err(|mistake| mistake.message)?)
    }

    pub(super) fn clause(&self, role: Role, claim: &Expr) -> Result<Clause, String> {
        let claim = self.admit(role, claim)?;
        let names_parameter = claim.free_names().iter().any(|name| self.parameter(name).is_some());
        match role {
            Role::Requires if !names_parameter => Err("it names no parameter".to_owned()),
            Role::Ensures if !self.tells_of_outcome(&claim) => {
                Err(format!("it says nothing of `{}`, or of what the call changes", self.result))
            }
            _ => Ok(Clause { role, text: self.spelt(&claim), claim: Some(claim), rust: None }),
        }
    }

    pub(super) fn precondition_in_rust(&self, rust: String) -> Clause {
        let claim = self.read_rust(&rust).and_then(|it| self.admit(Role::Requires, &it).ok());
        Clause { role: Role::Requires, claim, text: rust.clone(), rust: Some(rust) }
    }

    fn spelt(&self, value: &Expr) -> String {
        let spelling = |word: &str| {
            let parameter = self.parameters.iter().find(|each| each.name.as_str() == word)?;
            Some(parameter.spelling.clone())
        };
        replace_words(&value.to_string(), spelling)
    }
}

/// Fields and methods are left alone.
fn replace_words(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let is_break = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut out = String::new();
    for piece in text.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        let is_member = out.ends_with('.') && !out.ends_with("..");
        out += replacement(word).filter(|_| !is_member).as_deref().unwrap_or(word);
        out += &piece[word.len()..];
    }
    out
}

impl Clause {
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.role == other.role
            && match (&self.claim, &other.claim) {
                (Some(own), Some(other)) => normal(own) == normal(other),
                _ => self.text == other.text,
            }
    }

    /// Whether it gives the term its value wherever that has one in this case, which leaves
    /// nothing to add.
    pub(super) fn defines(&self, term: &Expr, case: &Expr) -> bool {
        let claim = self.claim.as_ref().filter(|_| self.role == Role::Ensures);
        claim.is_some_and(|claim| defines(claim, term, case))
    }

    /// Ready to paste.
    pub fn attribute(&self, scope: &Scope) -> String {
        let condition = self.condition(scope, None);
        let closure = match self.role {
            Role::Requires => String::new(),
            Role::Ensures if self.claim.iter().any(|claim| claim.mentions(&scope.result)) => {
                format!("|{}| ", scope.result)
            }
            Role::Ensures => "|_| ".to_owned(),
        };
        format!("#[cfg_attr(refute, refute::{}({closure}{condition}))]", self.role)
    }

    /// A Rust `bool`. With `only_if`, old values are kept only while that is true.
    pub(super) fn condition(&self, scope: &Scope, only_if: Option<&str>) -> String {
        let (Some(mut claim), None) = (self.claim.clone(), &self.rust) else {
            return self.text.clone();
        };
        let mut reads = Reads { scope, only_if, olds: BTreeMap::new(), lets: BTreeMap::new() };
        reads.take_from(&mut claim);
        let text = replace_words(&scope.spelt(&claim), |word| reads.olds.get(word).cloned());
        let lets = reads.lets.iter().map(|(name, value)| format!("let {name} = {value}; "));
        match String::from_iter(lets) {
            none if none.is_empty() => format!("refute::spec!({text})"),
            lets => format!("{{ {lets}refute::spec!({text}) }}"),
        }
    }
}

/// The values that Rust must read on behalf of `spec!`, by the names that stand for them.
struct Reads<'a> {
    scope: &'a Scope,
    only_if: Option<&'a str>,
    olds: BTreeMap<String, String>,
    lets: BTreeMap<Name, String>,
}

impl Reads<'_> {
    fn take_from(&mut self, value: &mut Expr) {
        let scope = self.scope;
        if let Some(place) = inside_old(value) {
            let (name, kept) = (format!("_old_{}", self.olds.len()), self.copy_of(place));
            let read = match self.only_if {
                None => format!("old({kept})"),
                Some(is_on) => format!("old(({is_on}).then(|| {kept})).unwrap()"),
            };
            *value = Expr::Variable(Name::new(&name));
            self.olds.insert(name, read);
        } else if let Some(place) = measured(value)
            && !matches!(
                (place, scope.sort_of(place)),
                (Expr::Variable(_), Some(Sort::Sequence(_)))
            )
        {
            // `spec!` knows no other type's length, and would copy all of a long field for it.
            *value = self.bind(value, scope.spelt(value));
        } else if let Expr::Field(whole, member) = &*value
            && let Expr::Builtin(Builtin::Unwrap, inside) = &**whole
            && root(&inside[0]).is_some()
            && scope.sort_of(value).is_some_and(Sort::is_scalar)
        {
            let is_result = matches!(scope.sort_of(&inside[0]), Some(Sort::Result(_)));
            let (holder, ok) = (scope.spelt(&inside[0]), if is_result { ".ok()" } else { "" });
            let field = Expr::Field(inside[0].clone().into(), member.clone());
            *value = unwrapped(
                &self.bind(&field, format!("{holder}.as_ref(){ok}.map(|it| it.{member})")),
            );
        } else {
            value.parts_mut().into_iter().for_each(|part| self.take_from(part));
        }
    }

    fn bind(&mut self, named_after: &Expr, rust: String) -> Expr {
        let name = self.scope.fresh(&self.scope.spelt(named_after).replace("()", ""));
        self.lets.insert(name.clone(), rust);
        Expr::Variable(name)
    }

    fn copy_of(&self, place: &Expr) -> String {
        let text = self.scope.spelt(place);
        let is_reference = matches!(place, Expr::Variable(name)
            if self.scope.parameter(name).is_some_and(|own| own.passing == Passing::Mutable));
        match self.scope.sort_of(place) {
            _ if measured(place).is_some() => text,
            Some(sort) if sort.is_scalar() && is_reference => format!("*{text}"),
            Some(sort) if sort.is_scalar() => text,
            Some(Sort::Sequence(_)) => format!("{text}.to_vec()"),
            Some(Sort::Text) => format!("{text}.to_owned()"),
            _ => format!("{text}.clone()"),
        }
    }
}
