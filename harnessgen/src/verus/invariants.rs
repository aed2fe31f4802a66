//! What `#[verifier::type_invariant]` says of a value, and of all that is within it.

use std::collections::BTreeMap;

use refute_specs::{
    Arm, Constructor, Data, Definition, Expr, Form, Member, Name, Pattern, Theory, Type,
};

const METHOD: &str = "__keeps_invariants";

pub(super) struct Invariants<'a> {
    pub theory: &'a Theory,
    /// For a type, the method that says what all its values meet.
    pub own: &'a BTreeMap<Name, Name>,
}

impl Invariants<'_> {
    fn concern(&self, ty: &Type) -> bool {
        self.theory.data_within(vec![ty.clone()]).iter().any(|name| self.own.contains_key(name))
    }

    /// `None` if they say nothing of such a value.
    pub fn of(&self, value: Expr, ty: &Type) -> Option<Expr> {
        let item = Name::new("item");
        let of_item =
            |ty: &Type| self.of(Expr::Variable(item.clone()), ty).unwrap_or(Expr::Bool(true));
        let all = |collection: Expr, ty: &Type| {
            collection
                .method("all", vec![Expr::Lambda(vec![(item.clone(), None)], of_item(ty).into())])
        };
        let arm = |constructor: Constructor, ty: &Type| Arm {
            pattern: Pattern::Construct(
                constructor,
                vec![(Member::Numbered(0), Pattern::Bind(item.clone()))],
            ),
            guard: None,
            value: of_item(ty),
        };
        self.concern(ty).then(|| match ty {
            Type::Data(_, arguments) if !arguments.iter().any(|each| self.concern(each)) => {
                value.method(METHOD, Vec::new())
            }
            Type::Seq(inner) | Type::Set(inner) => all(value, inner),
            Type::Map(key, inner) => Expr::all([
                all(value.clone().method("dom", Vec::new()), key),
                all(value.method("values", Vec::new()), inner),
            ]),
            Type::Tuple(parts) => Expr::all(parts.iter().enumerate().filter_map(|(at, part)| {
                self.of(Expr::Field(value.clone().into(), Member::Numbered(at)), part)
            })),
            Type::Option(inner) => Expr::Match(
                value.into(),
                vec![
                    arm(Constructor::Some, inner),
                    Arm { pattern: Pattern::Any, guard: None, value: Expr::Bool(true) },
                ],
            ),
            Type::Result(good, bad) => Expr::Match(
                value.into(),
                vec![arm(Constructor::Ok, good), arm(Constructor::Err, bad)],
            ),
            _ => Expr::Unspecified("a type with an invariant lies within a generic one".to_owned()),
        })
    }

    /// The method that [`Self::of`] calls for this type, if it does.
    pub fn definition(&self, Data { name, generics, form }: &Data) -> Option<Definition> {
        let (own, this) = (
            Type::Data(name.clone(), generics.iter().cloned().map(Type::Parameter).collect()),
            Name::new("self"),
        );
        let variants = match form {
            Form::Record(fields) => vec![(Constructor::Record(name.clone()), fields)],
            Form::Variants(variants) => variants
                .iter()
                .map(|(variant, fields)| {
                    (Constructor::Variant(name.clone(), variant.clone()), fields)
                })
                .collect(),
        };
        let arms = variants.into_iter().map(|(constructor, fields)| {
            let named = Vec::from_iter(
                fields
                    .iter()
                    .enumerate()
                    .map(|(at, (field, ty))| (field, Name::new(&format!("field_{at}")), ty)),
            );
            let pattern = Pattern::Construct(
                constructor,
                named
                    .iter()
                    .map(|(field, name, _)| ((*field).clone(), Pattern::Bind(name.clone())))
                    .collect(),
            );
            Arm {
                pattern,
                guard: None,
                value: Expr::all(
                    named.into_iter().filter_map(|(_, name, ty)| self.of(Expr::Variable(name), ty)),
                ),
            }
        });
        let stated = self
            .own
            .get(name)
            .map(|method| Expr::Variable(this.clone()).method(method.as_str(), Vec::new()));
        let body = Expr::all(
            [Expr::Match(Expr::Variable(this.clone()).into(), arms.collect())]
                .into_iter()
                .chain(stated),
        );
        self.concern(&own).then(|| Definition {
            name: Name::new(METHOD),
            has_owner: true,
            generics: generics.clone(),
            parameters: vec![(this, own.clone())],
            output: Type::Bool,
            body,
        })
    }
}
