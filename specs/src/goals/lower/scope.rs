//! What names mean at some place, and the variables that they become.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use heck::ToSnakeCase;

use super::types::{Kind, Ty};
use super::{Lowering, Site, Value};
use crate::goals::Place;
use crate::goals::goal::{CODE, MODEL};
use crate::goals::problem::{Result, quoted};
use crate::goals::statement::Declaration;
use crate::goals::term::{Definition, Form, Op, Term};
use crate::{Expr, Name, Pattern};

/// One use of a definition's terms. Each has types of its own.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Frame(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct VariableId(usize);

#[derive(Clone, Default)]
pub struct Position {
    pub scope: Scope,
    pub frame: Frame,
    /// State variables have their next values.
    pub is_primed: bool,
    /// The definitions whose bodies stand in for their calls here, by their bodies.
    pub unfolding: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Scope(Option<Rc<(String, Meaning, Scope)>>);

#[derive(Clone)]
pub enum Meaning {
    Variable(VariableId),
    /// The value of an argument or a `LET`. In another state, the definition must be unfolded.
    Evaluated {
        variable: VariableId,
        definition: usize,
        is_primed: bool,
    },
    /// It is lowered anew at each use.
    Term(Term, Position),
    /// With where it is defined, unless it is global.
    Definition(Rc<Definition>, Option<Position>),
    Standard(Op),
    Other,
}

pub struct Variable {
    pub name: Name,
    pub ty: Ty,
    /// The instance that binds it. Others take it as a parameter.
    pub owner: Option<usize>,
    pub input: Option<Origin>,
}

pub struct Origin {
    pub theirs: String,
    pub place: Place,
    pub is_state: bool,
    pub is_inferred: bool,
}

#[derive(Default)]
pub struct Variables {
    all: Vec<Variable>,
    by_site: HashMap<Site, VariableId>,
    constants: HashMap<(String, bool), VariableId>,
    frames: HashMap<Site, Frame>,
    pub inputs: Vec<VariableId>,
    /// Those of the function that is being written.
    pub live: Vec<(Name, Option<VariableId>)>,
    /// The definitions that must be unfolded.
    pub by_name: BTreeSet<usize>,
}

impl std::ops::Index<VariableId> for Variables {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.all[id.0]
    }
}

impl Scope {
    pub fn with(&self, name: &str, meaning: Meaning) -> Self {
        Self(Some(Rc::new((name.to_owned(), meaning, self.clone()))))
    }

    fn find(&self, name: &str) -> Option<&Meaning> {
        let links = std::iter::successors(self.0.as_ref(), |link| link.2.0.as_ref());
        links.into_iter().find(|link| link.0 == name).map(|link| &link.1)
    }
}

/// In Rust's style, and unlike any function's.
pub fn stem(theirs: &str) -> String {
    let stem = theirs.trim_end_matches("!1").to_snake_case();
    match &*stem {
        "" => "value".to_owned(),
        _ if stem.starts_with(MODEL) || stem.starts_with(CODE) => format!("the_{stem}"),
        _ => stem,
    }
}

impl Lowering<'_> {
    pub fn meaning(&self, name: &str, arity: usize) -> Meaning {
        let context = &self.statement.context;
        let global = |definition: &Rc<Definition>| Meaning::Definition(definition.clone(), None);
        let own = self.position.scope.find(name).cloned();
        own.or_else(|| context.definitions.get(name).map(global)).unwrap_or_else(|| {
            if context.declarations.contains_key(name) || context.unread.contains_key(name) {
                return Meaning::Other;
            }
            let is_chosen = self.code.chosen.contains_key(name);
            let standard = self.prover().standard(name, arity).filter(|_| !is_chosen);
            let hidden = self.statement.hidden.get(name);
            let hidden = hidden.filter(|it| it.parameters.len() == arity || it.is_indexed);
            hidden.map(global).or(standard.map(Meaning::Standard)).unwrap_or(Meaning::Other)
        })
    }

    /// The operator of a term, however it is written.
    pub fn operation<'t>(&self, term: &'t Term) -> Option<(Op, &'t [Term])> {
        match term.form() {
            Form::Op(op, parts) => Some((*op, parts)),
            Form::Call(name, parts) => match self.meaning(name, parts.len()) {
                Meaning::Standard(op) => Some((op, parts)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn frame(&mut self, outer: Frame, id: usize, number: usize) -> Frame {
        let next = Frame(self.variables.frames.len() + 1);
        *self.variables.frames.entry((outer, id, number)).or_insert(next)
    }

    /// Whatever the work declares is then forgotten.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.at(self.position.clone(), work)
    }

    pub fn at<T>(
        &mut self,
        position: Position,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (outer, live) =
            (std::mem::replace(&mut self.position, position), self.variables.live.len());
        let result = work(self);
        self.position = outer;
        self.variables.live.truncate(live);
        result
    }

    /// For the domain in a declaration, which sees no local.
    pub fn at_top<T>(
        &mut self,
        domain: &Term,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let frame = self.frame(Frame::default(), domain.id(), 0);
        self.at(Position { frame, ..Position::default() }, work)
    }

    pub fn bring_in(&mut self, name: &str, meaning: Meaning) {
        self.position.scope = self.position.scope.with(name, meaning);
    }

    /// Those that the function being written has without binding them.
    fn outer_variables(&self) -> &[VariableId] {
        self.instances.captured().unwrap_or(&self.variables.inputs)
    }

    fn unused(stem: &str, is_taken: impl Fn(&Name) -> bool) -> Name {
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut names = [stem.to_owned()].into_iter().chain(numbered).map(|name| Name::new(&name));
        names.find(|name| !is_taken(name)).expect("there is no end of names")
    }

    /// A name for a local that no term refers to. It is taken until the scope ends.
    pub fn temporary(&mut self, theirs: &str) -> Name {
        let outer = self.outer_variables().iter().map(|&id| &self.variables[id].name);
        let taken =
            BTreeSet::from_iter(self.variables.live.iter().map(|(name, _)| name).chain(outer));
        let name = Self::unused(&stem(theirs), |name| taken.contains(name));
        self.variables.live.push((name.clone(), None));
        name
    }

    /// A local, which is not yet in scope. The term and the number are its identity.
    pub fn declare(&mut self, theirs: &str, ty: Ty, term: &Term, number: usize) -> VariableId {
        let name = self.temporary(theirs);
        let variable =
            Variable { name: name.clone(), ty, owner: self.instances.current(), input: None };
        let Variables { all, by_site, live, .. } = &mut self.variables;
        let id = *by_site
            .entry((self.position.frame, term.id(), number))
            .or_insert(VariableId(all.len()));
        match all.get_mut(id.0) {
            Some(known) => *known = variable,
            None => all.push(variable),
        }
        live.pop();
        live.push((name, Some(id)));
        id
    }

    /// A local that is in scope at once.
    pub fn bind(&mut self, theirs: &str, ty: Ty, term: &Term, number: usize) -> Name {
        let id = self.declare(theirs, ty, term, number);
        self.bring_in(theirs, Meaning::Variable(id));
        self.variables[id].name.clone()
    }

    pub fn variable_of(&self, expr: &Expr) -> Option<VariableId> {
        let Expr::Variable(name) = expr else { return None };
        match self.variables.live.iter().rfind(|(own, _)| own == name) {
            Some((_, id)) => *id,
            None => {
                self.outer_variables().iter().copied().find(|&id| self.variables[id].name == *name)
            }
        }
    }

    /// Lowers something in whose scope a name has this value.
    pub fn naming(
        &mut self,
        (theirs, term): (&str, &Term),
        value: Value,
        work: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.scoped(|this| {
            if let Some(id) = this.variable_of(&value.expr) {
                this.bring_in(theirs, Meaning::Variable(id));
                return work(this);
            }
            let (name, result) = (this.bind(theirs, value.ty, term, 0), work(this)?);
            Ok(Value { expr: bound(name, value.expr, result.expr), ..result })
        })
    }

    /// Gives the work expressions that it may repeat without making more work.
    pub fn share<const N: usize>(
        &mut self,
        exprs: [Expr; N],
        work: impl FnOnce(&mut Self, [Expr; N]) -> Result<Expr>,
    ) -> Result<Expr> {
        self.share_all(exprs.into(), |this, shared| {
            work(this, shared.try_into().expect("there are as many as were given"))
        })
    }

    pub fn share_all(
        &mut self,
        mut exprs: Vec<Expr>,
        work: impl FnOnce(&mut Self, Vec<Expr>) -> Result<Expr>,
    ) -> Result<Expr> {
        self.scoped(|this| {
            let mut lets = Vec::new();
            for expr in exprs.iter_mut().filter(|expr| !is_plain(expr)) {
                let name = this.temporary("value");
                lets.push((name.clone(), std::mem::replace(expr, Expr::Variable(name))));
            }
            let body = work(this, exprs)?;
            Ok(lets.into_iter().rev().fold(body, |body, (name, value)| bound(name, value, body)))
        })
    }

    pub fn mention(&mut self, id: VariableId) -> Value {
        let Variable { name, ty, owner, .. } = &self.variables[id];
        if *owner != self.instances.current() {
            self.types.has_changed |= self.instances.capture(id);
        }
        Value { expr: Expr::Variable(name.clone()), ty: *ty }
    }

    fn input(&mut self, name: &str, ty: Ty, origin: Origin) -> VariableId {
        if self.reals.contains(&(origin.theirs.clone(), origin.place)) {
            // If it is known to be something else, the sign was false.
            let _ = self.require(ty, Kind::Ratio, origin.place);
        }
        let Variables { all, inputs, .. } = &mut self.variables;
        let taken = BTreeSet::from_iter(inputs.iter().map(|id| &all[id.0].name));
        let (name, id) =
            (Self::unused(&stem(name), |name| taken.contains(name)), VariableId(all.len()));
        all.push(Variable { name, ty, owner: None, input: Some(origin) });
        inputs.push(id);
        // A local of this pass may have its name.
        self.types.has_changed = true;
        id
    }

    /// The input that stands for a quantifier's variable.
    pub fn skolem(&mut self, theirs: &str, term: &Term) -> VariableId {
        let (site, ty) = ((self.position.frame, term.id(), 1), self.slot(term, 1));
        let id = self.variables.by_site.get(&site).copied().unwrap_or_else(|| {
            let (theirs, place) = (theirs.to_owned(), term.place());
            self.input(
                &theirs.clone(),
                ty,
                Origin { theirs, place, is_state: false, is_inferred: true },
            )
        });
        self.variables.by_site.insert(site, id);
        self.bring_in(theirs, Meaning::Variable(id));
        id
    }

    /// The input that stands for a constant or a state variable.
    pub fn constant(
        &mut self,
        name: &str,
        declaration: &Declaration,
        place: Place,
    ) -> Result<VariableId> {
        let key = (name.to_owned(), self.position.is_primed && declaration.is_variable);
        if let Some(&id) = self.variables.constants.get(&key) {
            return Ok(id);
        } else if self.variables.inputs.len() > MOST_INPUTS {
            return Err(
                place.excess(format!("with {} there are over {MOST_INPUTS} inputs", quoted(name)))
            );
        }
        let twin = self.variables.constants.get(&(name.to_owned(), !key.1));
        let ty =
            twin.map(|&id| self.variables[id].ty).unwrap_or_else(|| self.types.make(Kind::Unknown));
        if let Some(domain) = &declaration.domain {
            self.at_top(domain, |this| this.type_by(ty, domain))?;
        }
        let (ours, mark) =
            if key.1 { (format!("{name} next"), "'") } else { (name.to_owned(), "") };
        let is_inferred = declaration.domain.as_ref().is_none_or(|it| self.is_unknown_type(it));
        let is_state = declaration.is_variable;
        let id = self.input(
            &ours,
            ty,
            Origin { theirs: [name, mark].concat(), place, is_state, is_inferred },
        );
        self.variables.constants.insert(key, id);
        Ok(id)
    }

    pub fn known_constant(&self, name: &str) -> Option<VariableId> {
        self.variables.constants.get(&(name.to_owned(), false)).copied()
    }

    /// Notes that the goal says the type of an input.
    pub fn note_typed(&mut self, id: VariableId) {
        if let Some(origin) = &mut self.variables.all[id.0].input {
            origin.is_inferred = false;
        }
    }
}

const MOST_INPUTS: usize = 1000;

fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Field(whole, _) => is_plain(whole),
        other => matches!(other, Expr::Bool(_) | Expr::Int(_) | Expr::Variable(_)),
    }
}

/// No expression has an effect that counts unless its value is used.
pub fn bound(name: Name, value: Expr, body: Expr) -> Expr {
    match body.mentions(&name) {
        true => Expr::Let(Pattern::Bind(name), Box::new(value), Box::new(body)),
        false => body,
    }
}
