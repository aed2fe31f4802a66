//! Questions about the parts of expressions, types and theories.

use std::collections::BTreeSet;

use crate::{Data, Definition, Expr, Fields, Form, Name, Pattern, Theory, Type};

/// One list of the parts serves for reading and for changing them.
macro_rules! parts {
    ($expression:expr, $iter:ident, $($mutability:tt)?) => {
        match $expression {
            Expr::Bool(_) | Expr::Int(_) | Expr::Variable(_) | Expr::Unspecified(_) => Vec::new(),
            Expr::Not(inner)
            | Expr::Negate(inner)
            | Expr::Field(inner, _)
            | Expr::Typed(inner, _)
            | Expr::Lambda(_, inner) => vec![&$($mutability)? **inner],
            Expr::Binary(_, a, b) | Expr::Let(_, a, b) => vec![&$($mutability)? **a, b],
            Expr::If(a, b, c) => vec![&$($mutability)? **a, b, c],
            Expr::Builtin(_, parts)
            | Expr::Call(_, parts)
            | Expr::Tuple(parts)
            | Expr::Collection(_, parts) => parts.$iter().collect(),
            Expr::Method(first, _, rest) | Expr::Apply(first, rest) => {
                [&$($mutability)? **first].into_iter().chain(rest).collect()
            }
            Expr::Match(subject, arms) => [&$($mutability)? **subject]
                .into_iter()
                .chain(arms.$iter().flat_map(|arm| arm.guard.$iter().chain([&$($mutability)? arm.value])))
                .collect(),
            Expr::Quantified(_, binders, body) => {
                binders.$iter().flat_map(|each| &$($mutability)? each.within).chain([&$($mutability)? **body]).collect()
            }
            Expr::Construct(_, fields, base) => {
                fields.$iter().map(|(_, value)| value).chain(base.$iter().map(|base| &$($mutability)? **base)).collect()
            }
        }
    };
}

impl Expr {
    /// Those directly within it.
    pub fn parts(&self) -> Vec<&Self> {
        parts!(self, iter,)
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        parts!(self, iter_mut, mut)
    }

    /// Itself and all that is within it.
    pub fn descendants(&self) -> Vec<&Self> {
        let (mut found, mut next) = (vec![self], 0);
        while let Some(parts) = found.get(next).map(|each| each.parts()) {
            found.extend(parts);
            next += 1;
        }
        found
    }

    /// Whether a variable of this name is anywhere in it, bound there or not.
    pub fn mentions(&self, name: &Name) -> bool {
        matches!(self, Self::Variable(own) if own == name)
            || self.parts().iter().any(|part| part.mentions(name))
    }

    /// The names that it binds itself.
    pub fn bound_names(&self) -> Vec<&Name> {
        match self {
            Self::Lambda(parameters, _) => parameters.iter().map(|(name, _)| name).collect(),
            Self::Let(pattern, ..) => pattern.names(),
            Self::Match(_, arms) => arms.iter().flat_map(|arm| arm.pattern.names()).collect(),
            Self::Quantified(_, binders, _) => binders.iter().map(|each| &each.name).collect(),
            _ => Vec::new(),
        }
    }

    /// The variables that it does not bind, in the order in which they come.
    pub fn free_names(&self) -> Vec<&Name> {
        fn gather<'a>(within: &'a Expr, bound: &[&'a Name], free: &mut Vec<&'a Name>) {
            let scopes: Vec<(Vec<&Name>, Vec<&Expr>)> = match within {
                Expr::Variable(name) if !bound.contains(&name) && !free.contains(&name) => {
                    return free.push(name);
                }
                Expr::Let(pattern, value, body) => {
                    vec![(Vec::new(), vec![value]), (pattern.names(), vec![body])]
                }
                Expr::Match(subject, arms) => [(Vec::new(), vec![&**subject])]
                    .into_iter()
                    .chain(arms.iter().map(|arm| {
                        (arm.pattern.names(), arm.guard.iter().chain([&arm.value]).collect())
                    }))
                    .collect(),
                _ => vec![(within.bound_names(), within.parts())],
            };
            for (mut names, parts) in scopes {
                names.extend(bound);
                parts.into_iter().for_each(|part| gather(part, &names, free));
            }
        }
        let mut free = Vec::new();
        gather(self, &[], &mut free);
        free
    }

    /// Puts values in the place of variables, all at once. `None` if a binder would interfere.
    pub fn substituted(&self, values: &[(&Name, &Self)]) -> Option<Self> {
        fn replace(expression: &mut Expr, values: &[(&Name, &Expr)]) {
            match values
                .iter()
                .find(|(name, _)| matches!(expression, Expr::Variable(own) if own == *name))
            {
                Some(&(_, value)) => *expression = value.clone(),
                None => expression.parts_mut().into_iter().for_each(|part| replace(part, values)),
            }
        }
        let clashes = |bound: &Name| {
            values.iter().any(|(name, value)| *name == bound || value.mentions(bound))
        };
        (!self.descendants().into_iter().flat_map(Self::bound_names).any(clashes)).then(|| {
            let mut copy = self.clone();
            replace(&mut copy, values);
            copy
        })
    }
}

impl Pattern {
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Self::Any | Self::Bool(_) => Vec::new(),
            Self::Bind(name) => vec![name],
            Self::Tuple(parts) => parts.iter().flat_map(Self::names).collect(),
            Self::Construct(_, fields) => {
                fields.iter().flat_map(|(_, part)| part.names()).collect()
            }
        }
    }
}

impl Type {
    /// Itself and all that is within it.
    pub fn descendants(&self) -> Vec<&Self> {
        let parts: Vec<&Self> = match self {
            Self::Bool
            | Self::Int
            | Self::Ratio
            | Self::Text
            | Self::Parameter(_)
            | Self::Opaque => Vec::new(),
            Self::Seq(item) | Self::Set(item) | Self::Multiset(item) | Self::Option(item) => {
                vec![item]
            }
            Self::Map(a, b) | Self::Result(a, b) => vec![a, b],
            Self::Tuple(parts) | Self::Data(_, parts) => parts.iter().collect(),
            Self::Function(inputs, output) => inputs.iter().chain([&**output]).collect(),
        };
        [self].into_iter().chain(parts.into_iter().flat_map(Self::descendants)).collect()
    }
}

impl Data {
    /// Those of each variant.
    pub fn fields(&self) -> Vec<&Fields> {
        match &self.form {
            Form::Record(fields) => vec![fields],
            Form::Variants(variants) => variants.iter().map(|(_, fields)| fields).collect(),
        }
    }
}

impl Theory {
    pub fn data_named(&self, name: &Name) -> Option<&Data> {
        self.data.iter().find(|data| data.name == *name)
    }

    /// The one without an owner.
    pub fn definition_named(&self, name: &Name) -> Option<&Definition> {
        self.definitions.iter().find(|each| each.name == *name && !each.has_owner)
    }

    /// The indices of the definitions that evaluating this may come to.
    pub fn reached_from(&self, start: &Expr) -> BTreeSet<usize> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(expression) = pending.pop() {
            pending.extend(expression.parts());
            let (Expr::Call(name, _) | Expr::Method(_, name, _)) = expression else { continue };
            for (index, each) in self.definitions.iter().enumerate() {
                let fits = each.has_owner == matches!(expression, Expr::Method(..));
                if each.name == *name && fits && reached.insert(index) {
                    pending.push(&each.body);
                }
            }
        }
        reached
    }

    /// The definitions that evaluating this may come to.
    pub fn excerpt(&self, start: &Expr) -> Self {
        let reached = self.reached_from(start).into_iter();
        Self {
            data: Vec::new(),
            definitions: reached.map(|index| self.definitions[index].clone()).collect(),
        }
    }

    /// The names of the data types that values of these types may hold or be.
    pub fn data_within(&self, mut pending: Vec<Type>) -> BTreeSet<Name> {
        let mut seen = BTreeSet::new();
        while let Some(outer) = pending.pop() {
            for ty in outer.descendants() {
                if let Type::Data(name, _) = ty
                    && seen.insert(name.clone())
                {
                    let fields = self.data_named(name).into_iter().flat_map(Data::fields);
                    pending.extend(fields.flatten().map(|(_, ty)| ty.clone()));
                }
            }
        }
        seen
    }

    /// Whether a value with these fields may hold a value of this type.
    pub fn may_hold(&self, fields: &Fields, name: &Name) -> bool {
        self.data_within(fields.iter().map(|(_, ty)| ty.clone()).collect()).contains(name)
    }

    pub fn is_recursive(&self, name: &Name) -> bool {
        let mut fields = self.data_named(name).into_iter().flat_map(Data::fields);
        fields.any(|fields| self.may_hold(fields, name))
    }
}
