//! Which inputs of a TLA+ goal might be of another type than their use suggests.

use std::collections::{BTreeSet, HashMap};

use super::instances::Instance;
use super::marks::marked;
use crate::{Collection, Expr, Name, Operator, Pattern, Quantifier};

type Names = BTreeSet<Name>;

/// The variables that a formula leaves untyped, or `None` if it cannot come out that way.
type Left = Option<Names>;

pub struct Untyped<'a> {
    instances: &'a [Instance],
    /// Every value is a set, so what is made from one of these has its type anyway.
    sets: Names,
    left_by_calls: HashMap<(Name, Names, bool), Left>,
    searched_calls: BTreeSet<(Name, Names)>,
}

impl<'a> Untyped<'a> {
    pub fn new(instances: &'a [Instance], sets: Names) -> Self {
        Self { instances, sets, left_by_calls: HashMap::new(), searched_calls: BTreeSet::new() }
    }

    /// Those of the inputs that may have any type, though each formula has its truth value.
    pub fn given(&mut self, formulas: &[(&Expr, bool)], mut inputs: Names) -> Names {
        loop {
            let count = inputs.len();
            for (formula, truth) in formulas {
                // A conflict that rests on the inferred types shows nothing.
                inputs = self.left(formula, *truth, inputs.clone()).unwrap_or(inputs);
            }
            if inputs.len() == count {
                return inputs;
            }
        }
    }

    /// Whether the formula tests the type of this input, or of something that is made from it.
    pub fn is_tested(&mut self, input: &Name, formula: &Expr) -> bool {
        self.searched_calls.clear();
        self.tests(formula, &Names::from([input.clone()]), self.sets.contains(input))
    }

    fn body(&self, name: &Name) -> Option<&'a (Vec<Name>, Expr)> {
        self.instances.iter().find(|each| each.name == *name)?.body.as_ref()
    }

    fn is_open(&self, expr: &Expr, open: &Names) -> bool {
        expr.descendants().into_iter().any(
            |part| matches!(part, Expr::Variable(it) if open.contains(it) && !self.sets.contains(it)),
        )
    }

    fn left(&mut self, formula: &Expr, truth: bool, open: Names) -> Left {
        use Operator::{And, Equal, Implies, NotEqual, Or};
        if let Some(item) = marked(formula) {
            return Some(if truth { without(open, item) } else { open });
        }
        match (formula, truth) {
            (Expr::Bool(value), _) => (*value == truth).then_some(open),
            // Such an input is undecided in any case.
            (Expr::Unspecified(_), _) => None,
            (Expr::Not(inner), _) => self.left(inner, !truth, open),
            (Expr::Binary(operator @ (And | Or | Implies), a, b), _) => {
                let first = truth != (*operator == Implies);
                if truth == (*operator == And) {
                    self.left(a, first, open).and_then(|open| self.left(b, truth, open))
                } else {
                    either(self.left(a, first, open.clone()), self.left(b, truth, open))
                }
            }
            (Expr::If(_, yes, no), _) => {
                either(self.left(yes, truth, open.clone()), self.left(no, truth, open))
            }
            (Expr::Binary(Equal, a, b), true) | (Expr::Binary(NotEqual, a, b), false) => {
                Some([(a, b), (b, a)].into_iter().fold(open, |open, (known, other)| {
                    let is_whole = wholes(known).iter().any(|name| open.contains(name));
                    if is_whole || self.is_open(known, &open) { open } else { without(open, other) }
                }))
            }
            (Expr::Method(set, name, item), true)
                if name.as_str() == "contains" && !self.is_open(set, &open) =>
            {
                Some(item.iter().fold(open, without))
            }
            (Expr::Let(Pattern::Bind(name), value, body), _) => {
                let is_open = self.is_open(value, &open);
                let mut left = self.left(body, truth, with(open, is_open.then_some(name)))?;
                Some(if is_open && !left.remove(name) { without(left, value) } else { left })
            }
            (
                Expr::Quantified(kind @ (Quantifier::ForAll | Quantifier::Exists), binders, body),
                _,
            ) if let [binder] = &binders[..] => {
                let (name, within) = (&binder.name, binder.within.as_ref());
                if truth == (*kind == Quantifier::Exists) {
                    let is_open = within.is_none_or(|set| self.is_open(set, &open));
                    let mut left = self.left(body, truth, with(open, is_open.then_some(name)))?;
                    left.remove(name);
                    return Some(left);
                }
                let left = self.left(body, truth, with(open.clone(), [name]));
                let types_members = left.is_some_and(|left| !left.contains(name));
                Some(within.filter(|_| types_members).into_iter().fold(open, without))
            }
            (Expr::Call(name, arguments), _) => self.left_by_call(name, arguments, truth, open),
            _ => Some(open),
        }
    }

    fn left_by_call(&mut self, name: &Name, arguments: &[Expr], truth: bool, open: Names) -> Left {
        let Some((parameters, body)) = self.body(name) else { return Some(open) };
        let is_open = |argument: &Expr| {
            self.is_open(argument, &open) || wholes(argument).iter().any(|it| open.contains(it))
        };
        let pairs = Vec::from_iter(parameters.iter().zip(arguments).filter(|it| is_open(it.1)));
        let given = with(Names::new(), pairs.iter().map(|(parameter, _)| *parameter));
        let key = (name.clone(), given.clone(), truth);
        if !self.left_by_calls.contains_key(&key) {
            // A recursive call shows nothing.
            self.left_by_calls.insert(key.clone(), Some(given.clone()));
            let left = self.left(body, truth, given);
            self.left_by_calls.insert(key.clone(), left);
        }
        let left = self.left_by_calls[&key].as_ref()?;
        let typed = pairs.into_iter().filter(|(parameter, _)| !left.contains(parameter));
        Some(typed.map(|(_, argument)| argument).fold(open, without))
    }

    /// Of a set, only a test of itself or its members counts.
    fn tests(&mut self, expr: &Expr, open: &Names, is_set: bool) -> bool {
        let is_open = |part: &Expr| match is_set {
            true => wholes(part).iter().any(|name| open.contains(name)),
            false => open.iter().any(|name| part.mentions(name)),
        };
        let parts = expr.parts();
        let bound = match expr {
            _ if marked(expr).is_some_and(is_open) => return true,
            Expr::Call(name, arguments) if let Some((parameters, body)) = self.body(name) => {
                let given = parameters.iter().zip(arguments).filter(|(_, it)| is_open(it));
                let given = with(Names::new(), given.map(|(parameter, _)| parameter));
                let is_new = self.searched_calls.insert((name.clone(), given.clone()));
                if is_new && self.tests(body, &given, is_set) {
                    return true;
                }
                Vec::new()
            }
            Expr::Let(_, source, _) | Expr::Match(source, _) if is_open(source) => {
                expr.bound_names()
            }
            Expr::Quantified(_, binders, _) => (binders.iter())
                .filter_map(|it| it.within.as_ref().is_some_and(is_open).then_some(&it.name))
                .collect(),
            Expr::Method(..) | Expr::Builtin(..)
                if let [source, function @ Expr::Lambda(..)] = parts[..]
                    && is_open(source) =>
            {
                function.bound_names()
            }
            _ => Vec::new(),
        };
        let open = with(open.clone(), bound);
        parts.into_iter().any(|part| self.tests(part, &open, is_set))
    }
}

/// The variables whose types are known if that of the expression is.
fn wholes(expr: &Expr) -> Vec<&Name> {
    match expr {
        Expr::Variable(name) => vec![name],
        Expr::Tuple(_) | Expr::Collection(Collection::Seq, _) | Expr::Construct(_, _, None) => {
            expr.parts().into_iter().flat_map(wholes).collect()
        }
        _ => Vec::new(),
    }
}

fn with<'n>(mut open: Names, more: impl IntoIterator<Item = &'n Name>) -> Names {
    open.extend(more.into_iter().cloned());
    open
}

fn without(mut open: Names, typed: &Expr) -> Names {
    wholes(typed).into_iter().for_each(|name| _ = open.remove(name));
    open
}

fn either(a: Left, b: Left) -> Left {
    a.into_iter().chain(b).reduce(|a, b| with(a, &b))
}
