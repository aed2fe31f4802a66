//! Names and calls: of the crate's own definitions, and of those in `vstd`.

use refute_specs::{
    Builtin, Collection, Constructor, Expr, Member, Name, Operator, Quantifier, Type,
};
use verus_syn::{Expr as Written, ExprCall, ExprMethodCall, ExprPath, PathArguments};

use super::{Declared, Lowering, Moment, Source};
use crate::verus::index::Entry;
use crate::verus::{Why, segments};

impl Lowering<'_> {
    pub(super) fn path(&mut self, named: &ExprPath) -> Result<Expr, Why> {
        let path = segments(&named.path);
        if let [name] = &path[..]
            && let Some(variable) = self.variable(name).cloned()
        {
            return self.value_of(&variable, false);
        }
        let is_running = self.moment != Moment::Always;
        Ok(match (self.index.find(self.home, &path), &path[..]) {
            _ if named.qself.is_some() => return self.unsupported(named),
            _ if let Some(constructor) = self.constructor(&path) => {
                Expr::Construct(constructor, Vec::new(), None)
            }
            (Some(Entry::Constant(name, _, _, value, is_compiled)), _)
                if !(*is_compiled && is_running) && value.is_some() =>
            {
                Expr::Call(name.clone(), Vec::new())
            }
            (Some(Entry::Spec(name, function)), _) if function.signature.receiver().is_none() => {
                let parameters = Vec::from_iter(
                    (0..function.signature.inputs.len())
                        .map(|at| Name::new(&format!("__argument_{at}"))),
                );
                let call = Expr::Call(
                    name.clone(),
                    parameters.iter().cloned().map(Expr::Variable).collect(),
                );
                Expr::Lambda(parameters.into_iter().map(|name| (name, None)).collect(), call.into())
            }
            (None, [.., ty, limit])
                if let (Declared::Machine { bits, .. }, (Some(least), Some(most))) =
                    (Declared::named(ty), Declared::named(ty).limits()) =>
            {
                match limit.as_str() {
                    "MIN" => Expr::Int(least),
                    "MAX" => Expr::Int(most),
                    "BITS" => Expr::int(bits),
                    _ => return self.unsupported(named),
                }
            }
            // A constant of the compiled code.
            (None | Some(Entry::Constant(..)), _) if is_running => self.read(
                &format!("constant_{}", path.join("_")),
                Source::Place(crate::compact(named)),
            ),
            _ => return self.unsupported(named),
        })
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Expr, Why> {
        let callee = match &*call.func {
            Written::Path(callee) if self.variable(&crate::compact(callee)).is_none() => callee,
            function => {
                return Ok(Expr::Apply(
                    self.expression(function)?.into(),
                    self.expressions(&call.args)?,
                ));
            }
        };
        let path = segments(&callee.path);
        match self.index.find(self.home, &path) {
            _ if callee.qself.is_some() => self.unsupported(callee),
            _ if let Some(constructor) = self.constructor(&path) => Ok(Expr::Construct(
                constructor,
                (0..).map(Member::Numbered).zip(self.expressions(&call.args)?).collect(),
                None,
            )),
            Some(Entry::Spec(name, function)) => {
                let mut arguments = self.expressions(&call.args)?;
                Ok(match function.signature.receiver().filter(|_| !arguments.is_empty()) {
                    Some(_) => Expr::Method(arguments.remove(0).into(), name.clone(), arguments),
                    None => Expr::Call(name.clone(), arguments),
                })
            }
            Some(Entry::Ambiguous) => Err(format!("`{}` has several definitions", path.join("::"))),
            None if let Some(path) = self.index.imports.in_library(self.home.module, &path) => {
                self.library_call(call, callee, &path)
            }
            _ => Err(format!("`{}` is not a `spec fn` of this crate", path.join("::"))),
        }
    }

    fn library_call(
        &mut self,
        call: &ExprCall,
        callee: &ExprPath,
        path: &[String],
    ) -> Result<Expr, Why> {
        let (name, within) =
            path.split_last().map_or(("", &[][..]), |(name, within)| (name.as_str(), within));
        let owner = within.last().map_or("", String::as_str);
        let written = Vec::from_iter(&call.args);
        match (owner, name, &written[..]) {
            ("", "old", [inner])
                if let Some(variable) = self.variable(&crate::compact(inner)).cloned() =>
            {
                return self.value_of(&variable, true);
            }
            ("Set" | "ISet", "new", [Written::Closure(test)]) => {
                return self.over_closure(Quantifier::SetOf, test);
            }
            ("Map" | "IMap", "new", [Written::Closure(test), value]) => {
                return Ok(Expr::Builtin(
                    Builtin::MapOver,
                    vec![self.over_closure(Quantifier::SetOf, test)?, self.expression(value)?],
                ));
            }
            _ => {}
        }
        let width = written
            .iter()
            .map(|each| self.declared_of(each))
            .find(|declared| *declared != Declared::Other);
        let arguments = self.expressions(written)?;
        let collection = |kind: Collection| Expr::Collection(kind, arguments.clone());
        let builtin = |builtin: Builtin| Expr::Builtin(builtin, arguments.clone());
        let is_library = within.is_empty()
            || within[0] == "vstd"
            || ["math", "power", "power2", "set_lib", "pervasive"].contains(&owner);
        let value = match (owner, name, &arguments[..]) {
            ("Seq", "empty" | "singleton", _) => collection(Collection::Seq),
            ("Set" | "ISet", "empty" | "singleton", _) => collection(Collection::Set),
            ("Multiset", "empty" | "singleton", _) => collection(Collection::Multiset),
            ("Map" | "IMap", "empty", []) => collection(Collection::Map),
            ("Set", "range", [low, high]) => half_open(low, high),
            ("Seq", "new", [_, _]) => builtin(Builtin::Tabulate),
            ("Map", "new", [_, _]) => builtin(Builtin::MapOver),
            ("Box" | "Rc" | "Arc", "new", [inner]) => inner.clone(),
            _ if !is_library => return Err(format!("`{}` is not translated", path.join("::"))),
            (_, "min", [_, _]) => builtin(Builtin::Min),
            (_, "max", [_, _]) => builtin(Builtin::Max),
            (_, "max3", [a, b, c]) => Expr::Builtin(
                Builtin::Max,
                vec![Expr::Builtin(Builtin::Max, vec![a.clone(), b.clone()]), c.clone()],
            ),
            (_, "clip", [value]) => Expr::Builtin(Builtin::Max, vec![value.clone(), Expr::int(0)]),
            (_, "abs", [_]) => builtin(Builtin::Abs),
            (_, "pow", [_, _]) => builtin(Builtin::Power),
            (_, "pow2", [exponent]) => {
                Expr::Builtin(Builtin::Power, vec![Expr::int(2), exponent.clone()])
            }
            (_, "equal", [a, b]) => a.clone().binary(Operator::Equal, b.clone()),
            (_, "set_int_range", [low, high]) => half_open(low, high),
            (_, "arbitrary", []) => Expr::Unspecified("it calls `arbitrary`".to_owned()),
            (_, _, [a, b])
                if let Some(value) = width.and_then(|width| {
                    machine_arithmetic(&format!("wrapping_{name}"), width, a, b)
                }) =>
            {
                value
            }
            _ => return Err(format!("`{}` is not a `spec fn` of this crate", path.join("::"))),
        };
        // `Seq::<u8>::empty()`
        let mut owner = callee.path.clone();
        owner.segments.pop();
        let has_arguments = owner
            .segments
            .last()
            .is_some_and(|last| !matches!(last.arguments, PathArguments::None));
        let ty: Option<Type> = has_arguments
            .then(|| self.annotation(&verus_syn::TypePath { qself: None, path: owner }.into()))
            .flatten();
        Ok(if let Some(ty) = ty { Expr::Typed(value.into(), ty) } else { value })
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Expr, Why> {
        let name = call.method.to_string();
        if name == "view" {
            return self.view(&call.receiver);
        }
        let (receiver, mut arguments) =
            (self.expression(&call.receiver)?, self.expressions(&call.args)?);
        let is_defined =
            self.index.methods(&call.method).iter().any(|entry| matches!(entry, Entry::Spec(..)));
        let variant = |prefix: &str| {
            name.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase))
        };
        let declared = self.declared_of(&call.receiver);
        Ok(match (name.as_str(), arguments.len()) {
            _ if is_defined => receiver.method(&name, arguments),
            (_, 0) if let Some(variant) = variant("is_") => self.is_variant(receiver, variant),
            (_, 0) if let Some(field) = variant("get_").or(variant("arrow_")) => {
                self.arrow(receiver, field)
            }
            ("unwrap" | "spec_unwrap" | "expect", _) => {
                Expr::Builtin(Builtin::Unwrap, vec![receiver])
            }
            ("unwrap_err", 0) => self.arrow(receiver, "Err_0"),
            ("as_slice" | "as_ref" | "as_str" | "deref" | "clone", 0) => receiver,
            ("ext_equal", 1) => receiver.binary(Operator::Equal, arguments.remove(0)),
            (_, 1)
                if let Some(value) =
                    machine_arithmetic(&name, declared, &receiver, &arguments[0]) =>
            {
                value
            }
            _ => receiver
                .method(name.trim_start_matches("spec_").trim_end_matches("_alt"), arguments),
        })
    }
}

fn half_open(low: &Expr, high: &Expr) -> Expr {
    Expr::Builtin(
        Builtin::Interval,
        vec![low.clone(), high.clone().binary(Operator::Subtract, Expr::int(1))],
    )
}

/// Methods such as `checked_add`.
fn machine_arithmetic(name: &str, declared: Declared, a: &Expr, b: &Expr) -> Option<Expr> {
    let (Declared::Machine { bits, is_signed }, (Some(least), Some(most))) =
        (declared, declared.limits())
    else {
        return None;
    };
    let (manner, operation) = name.split_once('_')?;
    let (_, operator) =
        [("add", Operator::Add), ("sub", Operator::Subtract), ("mul", Operator::Multiply)]
            .into_iter()
            .find(|(own, _)| *own == operation)?;
    let (exact, least, most) =
        (a.clone().binary(operator, b.clone()), Expr::Int(least), Expr::Int(most));
    Some(match manner {
        "wrapping" => Expr::Builtin(Builtin::Wrap { bits, is_signed }, vec![exact]),
        "saturating" => {
            Expr::Builtin(Builtin::Min, vec![Expr::Builtin(Builtin::Max, vec![exact, least]), most])
        }
        "checked" => Expr::all([
            exact.clone().binary(Operator::AtLeast, least),
            exact.clone().binary(Operator::AtMost, most),
        ])
        .choice(
            Expr::Construct(Constructor::Some, vec![(Member::Numbered(0), exact)], None),
            Expr::Construct(Constructor::None, Vec::new(), None),
        ),
        _ => return None,
    })
}
