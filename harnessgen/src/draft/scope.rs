//! The names that a clause may use, and what is known of their values.

use refute_specs::{BigInt, Builtin, Constructor, Expr, Name, Operator, notation};

use super::clause::Role;
use super::logic::{ask, implication, inside_old, negation, old, unwrapped};
use super::sort::Sort;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    /// A copy or a shared reference, which is the same after the call.
    Kept,
    Mutable,
    /// The body may use it up.
    Moved,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    /// As Rust has it: a [`Name`] cannot be `self`.
    pub spelling: String,
    pub sort: Sort,
    pub passing: Passing,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub(super) parameters: Vec<Parameter>,
    pub(super) result: Name,
    pub(super) output: Sort,
}

pub fn is_constant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// The variable that a chain of fields starts from.
pub fn root(place: &Expr) -> Option<&Name> {
    match place {
        Expr::Variable(name) => Some(name),
        Expr::Field(whole, _) => root(whole),
        _ => None,
    }
}

/// The place of which this asks the length, or whether it is empty.
pub fn measured(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Method(place, method, _) if ["len", "is_empty"].contains(&method.as_str()) => {
            root(place).map(|_| &**place)
        }
        _ => None,
    }
}

impl Scope {
    pub(super) fn new(parameters: Vec<Parameter>, output: Sort) -> Self {
        let mut scope = Self { parameters, result: Name::new("result"), output };
        scope.result = scope.fresh("result");
        scope
    }

    pub fn result_name(&self) -> &str {
        self.result.as_str()
    }

    /// Those of the parameters and the result, which the signature does not show.
    pub fn fields(&self) -> Vec<String> {
        let result = match self.output.payload() {
            Some((inside, _)) => (format!("{}.unwrap()", self.result), inside),
            None => (self.result.to_string(), &self.output),
        };
        let wholes = self.parameters.iter().map(|each| (each.spelling.clone(), &each.sort));
        let fields = |(whole, sort): (String, &Sort)| match sort {
            Sort::Record(fields) => fields.iter().map(|(it, _)| format!("{whole}.{it}")).collect(),
            _ => Vec::new(),
        };
        wholes.chain([result]).flat_map(fields).collect()
    }

    pub(super) fn result(&self) -> Expr {
        Expr::variable(&self.result)
    }

    pub(super) fn fresh(&self, text: &str) -> Name {
        let name = Name::new(text);
        if self.parameter(&name).is_some() { self.fresh(&format!("{name}_")) } else { name }
    }

    pub(super) fn parameter(&self, name: &Name) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == *name)
    }

    pub(super) fn sort_of(&self, value: &Expr) -> Option<&Sort> {
        match value {
            Expr::Variable(name) if *name == self.result => Some(&self.output),
            Expr::Variable(name) => self.parameter(name).map(|parameter| &parameter.sort),
            Expr::Field(whole, member) => match self.sort_of(whole)? {
                Sort::Record(fields) => Some(&fields.iter().find(|(own, _)| own == member)?.1),
                _ => None,
            },
            Expr::Builtin(Builtin::Unwrap, inside) => Some(self.sort_of(&inside[0])?.payload()?.0),
            Expr::Method(_, name, _) if name.as_str() == "len" => Some(&Sort::LENGTH),
            _ => self.sort_of(inside_old(value)?),
        }
    }

    /// Whether it speaks of the result, or of something as the call has left it.
    pub(super) fn tells_of_outcome(&self, claim: &Expr) -> bool {
        match claim {
            Expr::Variable(name) => {
                *name == self.result
                    || self.parameter(name).is_some_and(|own| own.passing == Passing::Mutable)
            }
            _ if inside_old(claim).is_some() => false,
            _ => claim.parts().into_iter().any(|part| self.tells_of_outcome(part)),
        }
    }

    /// Refuses all that is not the function's own, and leaves `old` just around the places that
    /// need it. What is inside `old` is compiled as Rust, so nothing else may be there.
    pub(super) fn admit(&self, role: Role, claim: &Expr) -> Result<Expr, String> {
        let mut claim = claim.clone();
        spell_as_methods(&mut claim);
        for part in claim.descendants() {
            if let (Expr::Call(name, _), None) = (part, inside_old(part)) {
                return Err(format!("a clause cannot call `{name}`"));
            }
            let is_taken = |name: &&Name| {
                **name == self.result
                    || self.parameter(name).is_some()
                    || name.as_str().starts_with('_')
                    || name.as_str() == "old"
            };
            if let Some(name) = part.bound_names().into_iter().find(is_taken) {
                return Err(format!("a quantifier cannot bind `{name}`"));
            }
        }
        for name in claim.free_names() {
            if *name == self.result && role == Role::Requires {
                return Err(format!("a precondition cannot speak of `{name}`"));
            } else if *name != self.result
                && self.parameter(name).is_none()
                && !is_constant(name.as_str())
            {
                return Err(format!("`{name}` is no parameter"));
            }
        }
        self.settle(&mut claim, role, false);
        Ok(claim)
    }

    fn settle(&self, value: &mut Expr, role: Role, is_old: bool) {
        if let Some(inside) = inside_old(value) {
            *value = inside.clone();
            return self.settle(value, role, true);
        }
        let Some(name) = root(measured(value).unwrap_or(value)) else {
            return value.parts_mut().into_iter().for_each(|part| self.settle(part, role, is_old));
        };
        let passing = self.parameter(name).map_or(Passing::Kept, |parameter| parameter.passing);
        let is_gone = passing == Passing::Moved || passing == Passing::Mutable && is_old;
        if role == Role::Ensures && is_gone {
            *value = old(value.clone());
        }
    }

    /// An expression from the source or its comments, with the meaning that Rust gives it.
    pub(super) fn read_rust(&self, text: &str) -> Option<Expr> {
        let mut value = self.admit(Role::Ensures, &notation::parse(text).ok()?).ok()?;
        // Both the notation's `^` and a comment's power would be a guess.
        if value.descendants().iter().any(|part| matches!(part, Expr::Builtin(Builtin::BitXor, _)))
        {
            return None;
        }
        self.round_towards_zero(&mut value);
        Some(value)
    }

    fn round_towards_zero(&self, value: &mut Expr) {
        value.parts_mut().into_iter().for_each(|part| self.round_towards_zero(part));
        if let Expr::Builtin(operation @ (Builtin::Quotient | Builtin::Remainder), parts) = value
            && !self.is_natural(&parts[0])
        {
            *value = truncated(*operation, &parts[0], &parts[1]);
        }
    }

    /// A difference of unsigned numbers counts, as Rust would not have gone on with a negative one.
    fn is_natural(&self, value: &Expr) -> bool {
        match (value, self.sort_of(value)) {
            (_, Some(sort)) => sort.is_integer() && !sort.is_signed(),
            (Expr::Int(number), _) => *number >= BigInt::ZERO,
            (Expr::Binary(..) | Expr::Builtin(..), _) => {
                value.parts().into_iter().all(|part| self.is_natural(part))
            }
            _ => false,
        }
    }

    /// That the function returns this, computed from its arguments as they were passed. Of an
    /// error, only that it is one.
    pub(super) fn returns(&self, value: Expr) -> Expr {
        let result = self.result();
        match (&value, self.output.payload()) {
            (Expr::Bool(true), None) => result,
            (Expr::Bool(false), None) => negation(&result),
            (Expr::Construct(Constructor::None, ..), _) => ask(&result, "is_none"),
            (Expr::Construct(Constructor::Err, ..), _) => ask(&result, "is_err"),
            (Expr::Construct(_, fields, _), Some((_, has))) if let [(_, inside)] = &fields[..] => {
                let is_it = unwrapped(&result).binary(Operator::Equal, old(inside.clone()));
                let says_more = *inside != Expr::Tuple(Vec::new());
                Expr::all([ask(&result, has)].into_iter().chain(says_more.then_some(is_it)))
            }
            (_, Some((inside, has))) if self.sort_of(&value) != Some(&self.output) => {
                let operator = if *inside == Sort::Bool { Operator::Iff } else { Operator::Equal };
                implication(ask(&result, has), unwrapped(&result).binary(operator, old(value)))
            }
            _ if self.output == Sort::Bool => result.binary(Operator::Iff, old(value)),
            _ => result.binary(Operator::Equal, old(value)),
        }
    }

    /// As [`Self::returns`], for Rust of which perhaps only the variant can be read.
    pub(super) fn returns_rust(&self, text: &str) -> Option<Expr> {
        let variant = text.split('(').next().unwrap_or(text).trim();
        let test = match (variant, &self.output) {
            ("Some", Sort::Option(_)) => Some("is_some"),
            ("Ok", Sort::Result(_)) => Some("is_ok"),
            ("Err", Sort::Result(_)) => Some("is_err"),
            _ => None,
        };
        let whole = self.read_rust(text).map(|value| self.returns(value));
        whole.or(test.map(|test| ask(&self.result(), test)))
    }
}

/// Rust's `/` or `%`, by way of the Euclidean one.
pub fn truncated(operation: Builtin, dividend: &Expr, divisor: &Expr) -> Expr {
    let of = |dividend: Expr| Expr::Builtin(operation, vec![dividend, divisor.clone()]);
    let minus = |value: Expr| Expr::Negate(value.into());
    let is_natural = dividend.clone().binary(Operator::AtLeast, Expr::int(0));
    is_natural.choice(of(dividend.clone()), minus(of(minus(dividend.clone()))))
}

/// `min(a, b)` is how comments and models write `a.min(b)`.
fn spell_as_methods(value: &mut Expr) {
    value.parts_mut().into_iter().for_each(spell_as_methods);
    if let Expr::Call(name, arguments) = value {
        *value = match (name.as_str(), &arguments[..]) {
            ("min", [_, _]) => Expr::Builtin(Builtin::Min, arguments.clone()),
            ("max", [_, _]) => Expr::Builtin(Builtin::Max, arguments.clone()),
            ("abs", [_]) => Expr::Builtin(Builtin::Abs, arguments.clone()),
            ("len", [owner]) => ask(owner, "len"),
            _ => return,
        };
    }
}
