//! The types of what a proof file, the library or a model supplies. None of that is trusted to make sense.

use refute_specs::program::Variable;
use refute_specs::{Builtin, Collection, Expr, Name, Operator, Quantifier, Type};

use crate::definitions::{Definitions, application};

pub struct Sorts<'a> {
    definitions: &'a Definitions,
    scope: Vec<(Name, Type)>,
}

impl<'a> Sorts<'a> {
    pub fn new(variables: &[Variable], definitions: &'a Definitions) -> Self {
        Self { definitions, scope: variables.iter().map(|each| (each.name.clone(), each.ty.clone())).collect() }
    }

    pub fn expect(&mut self, value: &Expr, wanted: &Type) -> Result<(), String> {
        match self.of(value)? {
            own if own == *wanted => Ok(()),
            own => Err(format!("`{value}` is of type {own}, where {wanted} is needed")),
        }
    }

    fn all(&mut self, values: &[&Expr], wanted: &Type, gives: Type) -> Result<Type, String> {
        values.iter().try_for_each(|value| self.expect(value, wanted)).map(|()| gives)
    }

    fn under<T>(&mut self, names: Vec<&Name>, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        self.scope.extend(names.into_iter().map(|name| (name.clone(), Type::Int)));
        let result = work(self);
        self.scope.truncate(depth);
        result
    }

    pub fn of(&mut self, whole: &Expr) -> Result<Type, String> {
        use Operator::*;
        let (parts, foreign) = (whole.parts(), || format!("`{whole}` is beyond what a proof can state"));
        match whole {
            Expr::Bool(_) => Ok(Type::Bool),
            Expr::Int(_) => Ok(Type::Int),
            Expr::Variable(name) => self.scope.iter().rfind(|(own, _)| own == name).map(|(_, ty)| ty.clone()).ok_or_else(|| format!("there is no variable `{name}`")),
            Expr::Not(_) | Expr::Binary(And | Or | Implies | Iff, ..) => self.all(&parts, &Type::Bool, Type::Bool),
            Expr::Binary(Less | AtMost | Greater | AtLeast, ..) => self.all(&parts, &Type::Int, Type::Bool),
            Expr::Binary(Equal | NotEqual, a, b) => self.of(a).and_then(|ty| self.all(&[b], &ty, Type::Bool)),
            Expr::Binary(Add, a, b) => match self.of(a)? {
                ty @ (Type::Seq(_) | Type::Int) => self.all(&[b], &ty.clone(), ty),
                _ => Err(foreign()),
            },
            Expr::Negate(_) | Expr::Binary(..) => self.all(&parts, &Type::Int, Type::Int),
            Expr::If(test, yes, no) => self.expect(test, &Type::Bool).and_then(|()| self.of(yes)).and_then(|ty| self.all(&[no], &ty.clone(), ty)),
            Expr::Quantified(Quantifier::ForAll | Quantifier::Exists, binders, body) if binders.iter().all(|each| each.ty == Some(Type::Int) && each.within.is_none()) => {
                self.under(whole.bound_names(), |this| this.all(&[body], &Type::Bool, Type::Bool))
            }
            Expr::Builtin(Builtin::Tabulate, _) if let [count, item @ Expr::Lambda(_, body)] = parts[..] => {
                self.expect(count, &Type::Int)?;
                Ok(Type::Seq(self.under(item.bound_names(), |this| this.of(body))?.into()))
            }
            Expr::Builtin(Builtin::ToInt, _) if self.of(parts[0])? == Type::Bool => Ok(Type::Int),
            Expr::Builtin(..) => self.all(&parts, &Type::Int, Type::Int),
            Expr::Collection(Collection::Seq, _) => self.all(&parts, &Type::Int, Type::Seq(Type::Int.into())),
            _ if let Some((name, arguments)) = application(whole) => {
                let function = self.definitions.get(&name).ok_or_else(|| format!("there is no function `{name}`"))?;
                if function.parameters.len() != arguments.len() {
                    return Err(format!("`{name}` takes {} arguments", function.parameters.len()));
                }
                for ((_, ty), argument) in function.parameters.iter().zip(arguments) {
                    let is_generic = ty.descendants().into_iter().any(|part| matches!(part, Type::Parameter(_)));
                    if is_generic { self.of(argument).map(drop) } else { self.expect(argument, ty) }?;
                }
                Ok(function.output.clone())
            }
            Expr::Method(owner, name, arguments) if let Type::Seq(item) = self.of(owner)? => {
                let own = Type::Seq(item.clone());
                let (wanted, gives) = match name.as_str() {
                    "len" => (vec![], Type::Int),
                    "is_empty" => (vec![], Type::Bool),
                    "first" | "last" => (vec![], *item),
                    "index" => (vec![Type::Int], *item),
                    "contains" => (vec![*item], Type::Bool),
                    "drop_first" | "drop_last" => (vec![], own),
                    "take" | "skip" => (vec![Type::Int], own),
                    "subrange" => (vec![Type::Int; 2], own),
                    "push" => (vec![*item], own),
                    "update" => (vec![Type::Int, *item], own),
                    _ => return Err(foreign()),
                };
                let fits = arguments.len() == wanted.len();
                arguments.iter().zip(&wanted).try_for_each(|(argument, ty)| self.expect(argument, ty))?;
                fits.then_some(gives).ok_or_else(foreign)
            }
            _ => Err(foreign()),
        }
    }
}
