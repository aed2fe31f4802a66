//! A crate's `spec fn`s, constants and types, as a theory.

use refute_specs::{
    Arm, Constructor, Data, Definition, Expr, Fields, Form, Member, Name, Pattern, Theory, Type,
    rust::Writer,
};
use verus_syn::FnArgKind;

use super::index::{Datatype, Entry, Function, Home, Index};
use super::invariants::Invariants;
use super::lower::{Lowering, Meaning, member};
use super::{Part, Refusals, Why, extent, is_marked, mentions};
use crate::formula::{self, Read};

/// Types that exist only in specifications.
const GHOST_TYPES: [&str; 9] =
    ["int", "nat", "Seq", "Set", "ISet", "Map", "IMap", "Multiset", "spec_fn"];

/// A definition that rustc refuses loses its body first, and then its signature.
pub(super) struct Builder<'a> {
    index: &'a Index<'a>,
    refusals: &'a Refusals,
    pub theory: Theory,
    /// For each definition and each type of the theory, what to blame if it does not compile.
    pub definitions: Vec<Part>,
    pub data: Vec<Part>,
}

impl<'a> Builder<'a> {
    pub fn run(index: &'a Index<'a>, refusals: &'a Refusals) -> Self {
        let mut builder = Self {
            index,
            refusals,
            theory: Theory::default(),
            definitions: Vec::new(),
            data: Vec::new(),
        };
        for entry in index.entries.values() {
            match entry {
                Entry::Data(data) => builder.add_data(data),
                Entry::Spec(name, function) => builder.add_function(name.clone(), function, None),
                Entry::Lemma(name, function) => {
                    let clauses =
                        function.signature.spec.requires.iter().flat_map(|all| &all.exprs.exprs);
                    clauses.enumerate().for_each(|(at, clause)| {
                        builder.add_function(precondition(name, at), function, Some(clause))
                    });
                }
                Entry::Constant(name, home, ty, Some(value), _) => {
                    let mut lowering = Lowering::new(index, *home, None);
                    let head = Definition {
                        name: name.clone(),
                        has_owner: false,
                        generics: Vec::new(),
                        parameters: Vec::new(),
                        output: lowering.ty(ty),
                        body: Expr::Bool(true),
                    };
                    builder.add(
                        head,
                        *home,
                        extent(value).start,
                        name.as_str(),
                        lowering.of_type(value, ty),
                    );
                }
                _ => {}
            }
        }
        let invariants = Invariants { theory: &builder.theory, own: &index.invariants };
        let parts = builder.theory.data.iter().zip(&builder.data);
        let (definitions, parts): (Vec<_>, Vec<_>) =
            parts.filter_map(|(data, part)| Some((invariants.definition(data)?, *part))).unzip();
        builder.theory.definitions.extend(definitions);
        builder.definitions.extend(parts);
        builder
    }

    fn add(
        &mut self,
        head: Definition,
        home: Home,
        offset: usize,
        written: &str,
        body: Result<Expr, Why>,
    ) {
        let (whole, inside) = (Part::at(home.file, offset, 0), Part::at(home.file, offset, 1));
        if self.refusals.contains_key(&whole) {
            return;
        }
        let (part, body) = match self.refusals.get(&inside).cloned().map_or(body, Err) {
            Ok(body) => (inside, body),
            Err(why) => (
                whole,
                Expr::Unspecified(format!(
                    "in `{written}` on line {}, {why}",
                    home.blocks.position(offset).0
                )),
            ),
        };
        self.definitions.push(part);
        self.theory.definitions.push(Definition { body, ..head });
    }

    /// With a clause, it is that which the definition gives.
    fn add_function(
        &mut self,
        name: Name,
        function: &Function<'a>,
        clause: Option<&verus_syn::Expr>,
    ) {
        let Function { home, signature, .. } = *function;
        let mut lowering = Lowering::new(self.index, home, Some(&signature.generics));
        let (mut parameters, mut unpacked) = (Vec::new(), Vec::new());
        for (at, input) in signature.inputs.iter().enumerate() {
            match (&input.kind, home.within) {
                (FnArgKind::Receiver(_), owner) => {
                    lowering.declare(&"self", Meaning::Bound, None);
                    parameters.push((
                        Name::new("self"),
                        owner.map_or(Type::Opaque, |block| lowering.ty(&block.self_ty)),
                    ));
                }
                (FnArgKind::Typed(typed), _) => {
                    let name = match lowering.irrefutable(&typed.clone().into()) {
                        Ok(Pattern::Bind(name)) => name,
                        pattern => {
                            let whole = Name::new(&format!("__argument_{at}"));
                            unpacked.push((pattern, Expr::Variable(whole.clone())));
                            whole
                        }
                    };
                    parameters.push((name, lowering.ty(&typed.ty)));
                }
            }
        }
        let (output, offset) = clause.map_or(
            (lowering.output(&signature.output), extent(&signature.ident).start),
            |clause| (Type::Bool, extent(clause).start),
        );
        let body = (|| {
            let mut body = match (
                clause,
                function.body.filter(|_| !is_marked(function.attributes, "external_body")),
            ) {
                (Some(clause), _) => lowering.expression(clause)?,
                (None, Some(block)) => lowering.block(block)?,
                (None, None) => return Err("there is no body".to_owned()),
            };
            if let Some((_, condition)) =
                signature.spec.decreases.as_ref().and_then(|measure| measure.when.as_ref())
            {
                body = lowering.expression(condition)?.choice(
                    body,
                    Expr::Unspecified(format!(
                        "`{}` is called where its `when` does not hold",
                        signature.ident
                    )),
                );
            }
            unpacked.into_iter().try_fold(body, |body, (pattern, whole)| {
                Ok(Expr::Let(pattern?, whole.into(), body.into()))
            })
        })();
        // One that nothing uses could not be inferred.
        let types = Vec::from_iter(
            parameters.iter().map(|(_, ty)| ty).chain([&output]).flat_map(Type::descendants),
        );
        let generics = lowering
            .generics
            .iter()
            .map(|name| Name::new(name))
            .filter(|name| types.contains(&&Type::Parameter(name.clone())))
            .collect();
        let has_owner = signature.receiver().is_some() && clause.is_none();
        self.add(
            Definition { name, has_owner, generics, parameters, output, body: Expr::Bool(true) },
            home,
            offset,
            &signature.ident.to_string(),
            body,
        );
    }

    fn add_data(&mut self, data: &Datatype<'a>) {
        let part = Part::at(data.home.file, extent(data.ident).start, 0);
        if self.refusals.contains_key(&part) {
            return;
        }
        let lowering = Lowering::new(self.index, data.home, Some(data.generics));
        let generics = Vec::from_iter(lowering.generics.iter().map(|name| Name::new(name)));
        let own =
            Type::Data(data.name.clone(), generics.iter().cloned().map(Type::Parameter).collect());
        let fields = |written: &verus_syn::Fields| {
            let ty = |field: &verus_syn::Field| match lowering.ty(&field.ty) {
                _ if crate::compact(&field.ty).contains("Self") => Type::Opaque,
                ty if ty.descendants().contains(&&Type::Opaque) => Type::Opaque,
                ty => ty,
            };
            Fields::from_iter(
                written.members().map(|each| member(&each)).zip(written.iter().map(ty)),
            )
        };
        let form = match &data.variants[..] {
            [(None, written)] => Form::Record(fields(written)),
            variants => Form::Variants(
                variants
                    .iter()
                    .map(|(name, written)| {
                        (Name::new(name.as_deref().unwrap_or_default()), fields(written))
                    })
                    .collect(),
            ),
        };
        if let Form::Variants(variants) = &form {
            for (name, output, body) in accessors(&data.name, variants) {
                self.definitions.push(part);
                self.theory.definitions.push(Definition {
                    name,
                    has_owner: true,
                    generics: generics.clone(),
                    parameters: vec![(Name::new("self"), own.clone())],
                    output,
                    body,
                });
            }
        }
        self.data.push(part);
        self.theory.data.push(Data { name: data.name.clone(), generics, form });
    }
}

/// The definition that gives one precondition of a lemma.
pub(super) fn precondition(lemma: &Name, at: usize) -> Name {
    Name::new(&format!("{lemma}__{at}"))
}

/// What `value is Variant` and `value->field` call.
fn accessors(data: &Name, variants: &[(Name, Fields)]) -> Vec<(Name, Type, Expr)> {
    let inside = Name::new("inside");
    let arm = |variant: &Name, field: Option<&Member>, value: Expr| {
        let fields = field.map(|field| (field.clone(), Pattern::Bind(inside.clone())));
        Arm {
            pattern: Pattern::Construct(
                Constructor::Variant(data.clone(), variant.clone()),
                Vec::from_iter(fields),
            ),
            guard: None,
            value,
        }
    };
    let mut found: Vec<(String, Type, Vec<Arm>)> = Vec::new();
    for (variant, fields) in variants {
        // A variant named `None` has had its name changed.
        let written = variant.as_str().trim_end_matches('_');
        found.push((
            format!("is_{written}"),
            Type::Bool,
            vec![arm(variant, None, Expr::Bool(true))],
        ));
        for (field, ty) in fields {
            let name = match field {
                Member::Named(name) => name.to_string(),
                Member::Numbered(index) => index.to_string(),
            };
            let read = arm(variant, Some(field), Expr::Variable(inside.clone()));
            for name in [format!("arrow_{written}_{name}"), format!("arrow_{name}")] {
                match found.iter_mut().find(|(known, ..)| *known == name) {
                    Some((_, known, arms)) => arms.extend((known == ty).then(|| read.clone())),
                    None => found.push((name, ty.clone(), vec![read.clone()])),
                }
            }
        }
    }
    let finish = |(name, ty, mut arms): (String, Type, Vec<Arm>)| {
        let value = if name.starts_with("is_") {
            Expr::Bool(false)
        } else {
            Expr::Unspecified("it reads a field of another variant".to_owned())
        };
        arms.push(Arm { pattern: Pattern::Any, guard: None, value });
        (Name::new(&name), ty, Expr::Match(Expr::Variable(Name::new("self")).into(), arms))
    };
    found.into_iter().map(finish).collect()
}

/// How a value of the compiled type gets its mathematical one. `None` if there are no such values.
/// `path` names the type where the text is to go.
pub(super) fn mirror(
    data: &Datatype,
    path: &str,
    theory: &Theory,
    writer: &Writer,
) -> Option<Mirrored> {
    let own = theory.data_named(&data.name)?;
    let (mut arms, mut descriptions) = (String::new(), String::new());
    for ((variant, written), fields) in data.variants.iter().zip(own.fields()) {
        let (mut pattern, mut values) = (String::new(), String::new());
        for (at, ((field, name), (own, ty))) in
            written.iter().zip(written.members()).zip(fields).enumerate()
        {
            let is_ghost = GHOST_TYPES
                .iter()
                .any(|ghost| mentions(quote::ToTokens::to_token_stream(&field.ty), ghost));
            let value = match ty {
                Type::Opaque => "spec::Opaque".to_owned(),
                _ if is_ghost => return None,
                _ => format!("spec::Lift::lift(field_{at})"),
            };
            let own = match own {
                Member::Named(name) => name.to_string(),
                Member::Numbered(index) => index.to_string(),
            };
            pattern += &format!("{}: field_{at}, ", crate::compact(&name));
            values += &format!("{own}: {value}, ");
        }
        let (path, constructor) = match variant {
            Some(variant) => (
                format!("Self::{variant}"),
                Constructor::Variant(own.name.clone(), Name::new(variant)),
            ),
            None => ("Self".to_owned(), Constructor::Record(own.name.clone())),
        };
        let reads = Vec::from_iter(fields.iter().enumerate().map(|(at, (member, _))| {
            Read::of_place(&Name::new(&member.to_string()), &format!("*field_{at}"))
        }));
        let parts = fields
            .iter()
            .zip(&reads)
            .map(|((member, _), read)| (member.clone(), Expr::variable(&read.name)));
        let whole = Expr::Construct(constructor.clone(), parts.collect(), None);
        descriptions += &format!(
            "{path} {{ {pattern} }} => ::kani::logic::apply({}), ",
            formula::described(&whole, theory, &reads)
        );
        arms += &format!(
            "{path} {{ {pattern} }} => {}, ",
            writer.enclosed(
                &constructor,
                &format!("{} {{ {values} }}", writer.constructor(&constructor))
            )
        );
    }
    let (parameters, arguments, conditions) = data.generics.split_for_impl();
    let [parameters, arguments, conditions] =
        [quote::quote!(#parameters), quote::quote!(#arguments), quote::quote!(#conditions)];
    let lifted =
        data.generics.type_params().map(|each| format!("<{} as spec::Lift>::Spec, ", each.ident));
    let ty = format!(
        "{}<{}>",
        writer.ty(&Type::Data(own.name.clone(), Vec::new())),
        String::from_iter(lifted)
    );
    let mirror = format!(
        "impl{parameters} spec::Mirror for {path}{arguments} {conditions} {{ type Spec = {ty}; fn mirror(&self) -> Self::Spec {{ match self {{ {arms} }} }} }}"
    );
    let description = format!(
        " impl{parameters} ::kani::logic::Describe for {path}{arguments} {conditions} {{ fn describe(&self) -> ::kani::logic::Handle {{ match self {{ {descriptions} }} }} }}"
    );
    Some(Mirrored { mirror, description })
}

pub(super) struct Mirrored {
    pub mirror: String,
    /// The same for a proof. It needs the facade, which a plain test lacks.
    pub description: String,
}
