//! The functions that a proof may unfold: the program's own, and `count` and `sum` on sequences.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use refute_specs::program::{Formula, Program, formula_name, split_formula};
use refute_specs::{Definition, Expr, Name, Quantifier, Theory, Type, has_range, notation};

use crate::simplify::simplify;
use crate::terms::substitute;

/// A method's name starts with a dot.
const BUILT_IN: [(&str, &[&str], &str); 2] = [
    (".count", &["s", "v"], "if s.len() == 0 { 0 } else { s.drop_last().count(v) + (if s.last() == v { 1 } else { 0 }) }"),
    (".sum", &["s"], "if s.len() == 0 { 0 } else { s.drop_last().sum() + s.last() }"),
];

pub struct Function {
    pub parameters: Vec<(Name, Type)>,
    pub output: Type,
    /// None if part of it has no definite value. Nothing is then known but that it is a function.
    pub body: Option<Expr>,
    /// It calls itself. Any other is put in place of its calls.
    pub is_recursive: bool,
}

pub struct Definitions {
    functions: BTreeMap<String, Function>,
    simple_bodies: OnceLock<BTreeMap<String, Expr>>,
    /// Those with owners.
    pub methods: Vec<Definition>,
}

/// The name of the function that it calls, and the arguments.
pub fn application(call: &Expr) -> Option<(String, Vec<&Expr>)> {
    match call {
        Expr::Call(name, _) => Some((name.to_string(), call.parts())),
        Expr::Method(_, name, arguments) if matches!((name.as_str(), arguments.len()), ("count", 1) | ("sum", 0)) => Some((format!(".{name}"), call.parts())),
        _ => None,
    }
}

pub fn call(function: &str, mut arguments: Vec<Expr>) -> Expr {
    match function.strip_prefix('.') {
        Some(method) => arguments.remove(0).method(method, arguments),
        None => Expr::Call(Name::new(function), arguments),
    }
}

/// A variable whose type is not written is an integer if guards give it a range. One that is left
/// without a type keeps its quantifier from the solver.
fn type_binders(whole: &mut Expr, theory: &Theory) {
    whole.parts_mut().into_iter().for_each(|part| type_binders(part, theory));
    let Expr::Quantified(quantifier, binders, body) = whole else { return };
    for at in 0..binders.len() {
        let later = Vec::from_iter(binders[at + 1..].iter().map(|each| &each.name));
        if binders[at].ty.is_none() && has_range(theory, &binders[at].name, &later, body, *quantifier != Quantifier::ForAll) {
            binders[at].ty = Some(Type::Int);
        }
    }
}

fn formula(text: &str) -> Result<Formula, String> {
    if text.starts_with('{') {
        let mut reader = serde_json::Deserializer::from_str(text);
        reader.disable_recursion_limit();
        return serde::Deserialize::deserialize(&mut reader).map_err(|error| error.to_string());
    }
    let value = notation::parse(text).map_err(|mistake| mistake.message)?;
    Ok(Formula { value, theory: Theory::default() })}

impl Default for Definitions {
    fn default() -> Self {
        let function = |(name, parameters, body): (&str, &[&str], &str)| {
            let types = [Type::Seq(Type::Int.into()), Type::Int];
            let parameters = parameters.iter().map(|name| Name::new(name)).zip(types).collect();
            (name.to_owned(), Function { parameters, output: Type::Int, body: notation::parse(body).ok(), is_recursive: true })
        };
        Self { functions: BUILT_IN.map(function).into(), simple_bodies: OnceLock::new(), methods: Vec::new() }
    }
}

impl Definitions {
    pub fn of(program: &Program) -> Result<Self, String> {
        let (mut this, mut all) = (Self::default(), Theory::default());
        for (index, text) in program.formulas.iter().enumerate() {
            let (parameters, text) = split_formula(text);
            let Formula { mut value, theory } = formula(text).map_err(|why| format!("a specification cannot be read: {why}"))?;
            type_binders(&mut value, &theory);
            let parameters = parameters.map(|name| (Name::new(name), Type::Opaque)).collect();
            this.functions.insert(formula_name(index).to_string(), Function { parameters, output: Type::Opaque, body: Some(value), is_recursive: false });
            for definition in theory.definitions {
                let owner = |each: &Definition| (each.name.clone(), each.parameters.first().filter(|_| each.has_owner).map(|(_, ty)| ty.clone()));
                match all.definitions.iter().find(|known| owner(known) == owner(&definition)) {
                    Some(known) if *known != definition => return Err(format!("two crates define `{}`", known.name)),
                    Some(_) => {}
                    None => all.definitions.push(definition),
                }
            }
        }
        for (index, mut definition) in all.definitions.iter().cloned().enumerate() {
            let reached = all.reached_from(&definition.body);
            let is_mutual = |other: &usize| *other != index && all.reached_from(&all.definitions[*other].body).contains(&index);
            let is_definite = !reached.iter().any(is_mutual) && !definition.body.descendants().into_iter().any(|part| matches!(part, Expr::Unspecified(_)));
            type_binders(&mut definition.body, &all);
            let is_recursive = reached.contains(&index);
            if definition.has_owner {
                // It keeps its name from meaning a method of sequences.
                let unknown = Expr::Unspecified("it is recursive or has no definite value".to_owned());
                this.methods.push(if is_definite && !is_recursive { definition } else { Definition { body: unknown, ..definition } });
            } else {
                let Definition { name, parameters, output, body, .. } = definition;
                this.functions.insert(name.to_string(), Function { parameters, output, body: is_definite.then_some(body), is_recursive });
            }
        }
        Ok(this)
    }

    pub fn get(&self, name: &str) -> Option<&Function> {
        self.functions.get(name)
    }

    /// Of a recursive function over integers, truths and sequences of them.
    pub fn simple_body(&self, name: &str) -> Option<(&Function, &Expr)> {
        let is_plain = |(_, ty): &(Name, Type)| ty.descendants().into_iter().all(|part| matches!(part, Type::Int | Type::Bool | Type::Seq(_) | Type::Parameter(_)));
        let bodies = self.simple_bodies.get_or_init(|| {
            let recursive = self.functions.iter().filter(|(_, function)| function.is_recursive && function.parameters.iter().all(is_plain));
            recursive.filter_map(|(name, function)| Some((name.clone(), simplify(function.body.as_ref()?, self)))).collect()
        });
        self.get(name).zip(bodies.get(name))
    }
}

impl Function {
    pub fn binding(&self, arguments: &[&Expr]) -> Vec<(Name, Expr)> {
        self.parameters.iter().zip(arguments).map(|((name, _), &value)| (name.clone(), value.clone())).collect()
    }

    pub fn body_for(&self, arguments: &[&Expr]) -> Option<Expr> {
        let body = self.body.as_ref().filter(|_| arguments.len() == self.parameters.len())?;
        Some(substitute(body, &self.binding(arguments)))
    }
}
