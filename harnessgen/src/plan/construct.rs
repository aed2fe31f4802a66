//! Makes a type with private fields as a caller would: by a constructor, then some of its methods.

use std::collections::BTreeSet;

use super::shaper::{Shaped, Shaper, holes};
use super::{Instance, Purpose};
use crate::Code;
use crate::api::{Body, Function, Named, Owner, Scope, Substitution, Ty, TypeDefinition};
use crate::code::code;
use crate::recipe::shape::{Definition, Form, Gives, Part, Shape, reachable};

/// Each one more multiplies the work of every obligation that needs the type.
const MOST_CONSTRUCTORS: usize = 6;
const MOST_METHODS: usize = 16;

impl Shaper<'_> {
    /// The definition with its forms and calls, and the names of its constructors. Only functions
    /// that are visible in all of `reach` are used.
    pub fn construct(
        &mut self,
        mut definition: Definition,
        ty: &Ty,
        named: &Named,
        source: &TypeDefinition,
        reach: &Scope,
    ) -> Shaped<(Definition, String)> {
        self.set_constructed(true);
        let crates = self.view.api.crates_around(&named.key);
        let is_usable = |function: &&Function| {
            let scope = match &function.owner {
                Owner::Module(key) => self.view.reach(key),
                _ => function.scope.clone(),
            };
            let is_generator = matches!(&function.owner, Owner::Trait(_, of) if of.key.name().ends_with("Arbitrary"));
            scope.covers(reach)
                && scope.covers(self.scope)
                && !(function.is_unsafe || function.is_async || function.is_hidden || is_generator)
        };
        let functions: Vec<&Function> =
            crates.iter().flat_map(|each| &each.functions).filter(is_usable).collect();

        let mut constructors: Vec<(Form, &Function)> = Vec::new();
        let mut failure = None;
        for &function in &functions {
            match self.constructor(function, ty) {
                Some(Ok(form)) => constructors.push((form, function)),
                Some(Err(why)) if !function.has_receiver() => failure = failure.or(Some(why)),
                _ => {}
            }
        }
        if constructors.is_empty() {
            self.set_constructed(false);
            let why = failure.map_or("it has no public constructor".to_owned(), |why| {
                format!("for its constructors, {why}")
            });
            return self.impossible(ty, &why);
        }
        // One that is given every field most likely makes every value, so parsers would add only work.
        let fields = self.field_types(named, source);
        let is_total = |(form, _): &(Form, &Function)| {
            form.gives == Gives::Value
                && !fields.is_empty()
                && BTreeSet::from_iter(form.parts.iter().map(|part| part.ty.clone())) == fields
        };
        if constructors.iter().any(is_total) {
            constructors.retain(|each| is_total(each) || each.0.parts.iter().all(Part::is_scalar));
        }
        self.choose(&mut constructors);
        let names: BTreeSet<_> =
            constructors.iter().map(|(_, function)| format!("`{}`", function.name)).collect();
        definition.forms = constructors.into_iter().map(|(form, _)| form).collect();

        if let Body::Struct(variant) = &source.body {
            let with = source.substitution(named);
            for field in
                variant.fields.iter().flatten().filter(|field| field.scope == Scope::Public)
            {
                if let Ok(part) =
                    self.part(&field.name, &self.view.api.normalise(&field.ty.substitute(&with)))
                {
                    let code = code!(
                        "{}.{} = {};",
                        Code::hole(1),
                        crate::identifier(&field.name),
                        Code::hole(0)
                    );
                    definition.calls.push(Form {
                        label: format!("set_{}", field.name),
                        ..Form::new(code, vec![part])
                    });
                }
            }
        }
        // Traits add many methods that do much the same, such as operators.
        let mut methods: Vec<_> =
            functions.into_iter().filter(|function| function.has_receiver()).collect();
        methods.sort_by_key(|function| matches!(function.owner, Owner::Trait(..)));
        let calls = methods.into_iter().filter_map(|function| self.method(function, ty));
        definition.calls.extend(calls.take(MOST_METHODS).collect::<Vec<_>>());
        Ok((Definition { is_constructed: true, ..definition }, Vec::from_iter(names).join(" or ")))
    }

    fn field_types(&self, named: &Named, source: &TypeDefinition) -> BTreeSet<Code> {
        let Body::Struct(variant) = &source.body else { return BTreeSet::new() };
        let with = source.substitution(named);
        let written = |ty: &Ty| {
            self.view.ty(&self.view.api.normalise(&ty.substitute(&with))).unwrap_or_default()
        };
        variant.fields.iter().flatten().map(|field| written(&field.ty)).collect()
    }

    fn set_constructed(&mut self, is_constructed: bool) {
        self.pending.last_mut().expect("a type is being defined").is_constructed = is_constructed;
    }

    /// Keeps those that tend to reach the most values for the least work: the type's own functions
    /// of numbers, then of anything else, then those without inputs, then other types' functions.
    fn choose(&self, constructors: &mut Vec<(Form, &Function)>) {
        let rank = |(form, function): &(Form, &Function)| {
            let (parts, needed) = reachable(&form.parts, &self.stock.definitions);
            let is_sized =
                parts.iter().all(|part| !matches!(part.shape, Shape::Text(_) | Shape::List(..)));
            let is_indirect =
                needed.iter().any(|&index| self.stock.definitions[index].is_constructed);
            (
                function.has_receiver() || is_indirect,
                function.is_constant,
                form.parts.is_empty(),
                !is_sized,
            )
        };
        constructors.sort_by_cached_key(rank);
        // One of each rank comes before a second of any.
        let ranks: Vec<_> = constructors.iter().map(rank).collect();
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_by_key(|&at| {
            (ranks[at].0, ranks[..at].iter().filter(|other| **other == ranks[at]).count())
        });
        order.truncate(MOST_CONSTRUCTORS);
        let mut kept = (0..ranks.len()).map(|at| order.contains(&at));
        constructors.retain(|_| kept.next() == Some(true));
        // The simplest is first, since witnesses shrink towards it.
        constructors.sort_by_key(|(form, _)| form.parts.len());
    }

    /// `None` if the function does not give the type.
    fn constructor(&mut self, function: &Function, ty: &Ty) -> Option<Shaped<Form>> {
        // Expanding a dependency's alias is slow, and most results plainly have nothing to do with the type.
        let is_related = |part: &Ty| match (part, ty) {
            (Ty::Named(ours), Ty::Named(wanted)) => {
                ours.key == wanted.key || ours.key.is_alias && ours.key.unit == wanted.key.unit
            }
            _ => false,
        };
        // `Self::Err` and the like.
        let is_related = |part: &Ty| is_related(part) || matches!(part, Ty::Associated(..));
        function.output.mentions(&is_related).then_some(())?;
        let output = self.view.api.normalise(&function.output);
        let (made, gives) = match output.in_std() {
            Some(("option::Option", [made])) => (made, Gives::Option),
            Some(("result::Result", [_, error @ Ty::Named(_)]))
                if error.unify(ty, &mut Substitution::new()) =>
            {
                (error, Gives::Error)
            }
            Some(("result::Result", [made, ..])) => (made, Gives::Result),
            _ => (&output, Gives::Value),
        };
        let mut fixed = Substitution::new();
        (matches!(made, Ty::Named(_)) && made.unify(ty, &mut fixed)).then_some(())?;
        let instance =
            self.instance(function, &fixed, Purpose::Constructor { borrows: ty.borrows() });
        Some(instance.map(|Instance { call, parts, .. }| Form {
            gives,
            may_refuse: may_refuse(function),
            ..Form::new(call, parts)
        }))
    }

    /// A statement that changes a value of the type, if the function can.
    fn method(&mut self, function: &Function, ty: &Ty) -> Option<Form> {
        let (receiver, mut fixed) =
            (self.view.api.normalise(&function.parameters[0].1), Substitution::new());
        let (own, is_moved) = match &receiver {
            Ty::Reference { is_mutable: true, to, .. } => (&**to, false),
            moved
                if matches!(function.owner, Owner::Type(_))
                    && function.output == function.parameters[0].1 =>
            {
                (moved, true)
            }
            _ => return None,
        };
        // It only lends a part out, and nothing is done with that.
        let is_lender = function.parameters.len() == 1
            && (function.name.starts_with("as_")
                || function.name.ends_with("_mut")
                || function.name == "into_iter");
        let is_drop =
            matches!(&function.owner, Owner::Trait(_, of) if of.key.in_std() == Some("ops::Drop"));
        (matches!(own, Ty::Named(_)) && own.unify(ty, &mut fixed) && !is_drop && !is_lender)
            .then_some(())?;
        let Instance { with, parts, .. } =
            self.instance(function, &fixed, Purpose::Method { borrows: ty.borrows() }).ok()?;
        let (variable, arguments) = (Code::hole(parts.len()), holes(parts.len()));
        let call = match function.owner {
            Owner::Type(_) => {
                code!("{variable}.{}({arguments})", self.view.segment(function, &with).ok()?)
            }
            _ => code!(
                "{}(&mut {variable}{}{arguments})",
                self.view.function(function, &with).ok()?,
                separator(&parts)
            ),
        };
        let statement = match (is_moved, function.output == Ty::UNIT) {
            (true, _) => code!("{variable} = {call};"),
            (false, true) => code!("{call};"),
            (false, false) => code!("let _ = {call};"),
        };
        Some(Form {
            label: function.name.clone(),
            may_refuse: may_refuse(function),
            ..Form::new(statement, parts)
        })
    }
}

fn may_refuse(function: &Function) -> bool {
    let contract = function.declaration.as_ref().and_then(|declared| declared.contract.as_ref());
    function.documents_panics || contract.is_some_and(|contract| !contract.requires.is_empty())
}

fn separator(parts: &[Part]) -> &'static str {
    if parts.is_empty() { "" } else { ", " }
}
