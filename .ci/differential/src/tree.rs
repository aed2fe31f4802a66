//! Source text that remembers which of its parts can be made simpler.

use std::fmt;

use crate::integer::Integer;

/// What a part is, as far as replacing it is concerned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Statement,
    Int(Integer),
    Bool,
    Other,
}

#[derive(Clone)]
pub enum Tree {
    Text(String),
    Node(Role, Vec<Tree>),
}

impl Tree {
    /// Every tree that one replacement makes of this one. Each compiles if this one does.
    pub fn simplifications(&self) -> Vec<Self> {
        let Self::Node(role, parts) = self else { return Vec::new() };
        let texts = match role {
            Role::Statement => vec![String::new()],
            Role::Int(integer) => vec![integer.literal(1), format!("(a as {integer})")],
            Role::Bool => vec!["true".to_owned(), "false".to_owned()],
            Role::Other => Vec::new(),
        };
        let mut trees = Vec::from_iter(texts.into_iter().map(Self::Text));
        if matches!(role, Role::Int(_) | Role::Bool) {
            let is_alike = |part: &&Self| matches!(part, Self::Node(inner, _) if inner == role);
            trees.extend(parts.iter().filter(is_alike).cloned());
        }
        for (index, part) in parts.iter().enumerate() {
            trees.extend(part.simplifications().into_iter().map(|simpler| {
                let mut parts = parts.clone();
                parts[index] = simpler;
                Self::Node(*role, parts)
            }));
        }
        trees
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Node(_, parts) => parts.iter().try_for_each(|part| part.fmt(formatter)),
        }
    }
}
