//! What a proof is made of. `kernel` gives each part its meaning, and `stored` its text.

use refute_specs::program::Variable;
use refute_specs::{Expr, Name};

use crate::checker::Arithmetic;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proof {
    /// The id of the obligation.
    pub obligation: String,
    /// Each may use only those before it.
    pub lemmas: Vec<Lemma>,
    /// The ids of the obligations whose contracts stand in for calls.
    pub contracts: Vec<String>,
    /// One for each loop of the program, in order.
    pub loops: Vec<Induction>,
    /// What each recursive call lessens.
    pub recursion: Option<Expr>,
    /// By what they state. Any goal without one must hold by arithmetic alone.
    pub steps: Vec<(String, Step)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Induction {
    pub function: String,
    pub invariants: Vec<Expr>,
    /// What each round lessens.
    pub measure: Option<Expr>,
}

/// It holds for all values of its variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Lemma {
    pub name: Name,
    pub variables: Vec<Variable>,
    pub claim: Expr,
    pub proof: Step,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub moves: Vec<Move>,
    pub end: End,
}

/// Each adds true hypotheses.
#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    /// That each call of this function equals its body.
    Unfold(String),
    /// A lemma, for these values.
    Use(Name, Vec<Expr>),
    /// The lemma that is being proved, for these values, if the measure is smaller for them.
    Induct(Expr, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Simplification,
    Solver(Arithmetic),
    /// Each part of a conjunction.
    Split(Vec<(Expr, Step)>),
    /// Where a condition holds, and where it does not.
    Cases(Expr, Box<[Step; 2]>),
    /// Claims, each of which may use the earlier ones, and then the goal from them.
    Cut(Vec<(Expr, Step)>, Box<Step>),
}

impl From<End> for Step {
    fn from(end: End) -> Self {
        Self { moves: Vec::new(), end }
    }
}

impl Step {
    pub fn children(&self) -> Vec<&Self> {
        match &self.end {
            End::Simplification | End::Solver(_) => Vec::new(),
            End::Split(parts) => parts.iter().map(|(_, step)| step).collect(),
            End::Cases(_, both) => both.iter().collect(),
            End::Cut(claims, rest) => claims.iter().map(|(_, step)| step).chain([&**rest]).collect(),
        }
    }

    pub fn is_direct(&self) -> bool {
        self.moves.is_empty() && self.children().is_empty()
    }

    /// Those that it uses itself, or through its children.
    pub fn lemmas(&self) -> Vec<&Name> {
        let own = self.moves.iter().filter_map(|each| if let Move::Use(name, _) = each { Some(name) } else { None });
        own.chain(self.children().into_iter().flat_map(Self::lemmas)).collect()
    }

    /// The same step, with each expression in it changed.
    pub fn mapped(&self, change: &dyn Fn(&Expr) -> Expr) -> Self {
        let all = |values: &[Expr]| values.iter().map(change).collect();
        let pairs = |parts: &[(Expr, Self)]| parts.iter().map(|(claim, step)| (change(claim), step.mapped(change))).collect();
        let moves = self.moves.iter().map(|each| match each {
            Move::Unfold(_) => each.clone(),
            Move::Use(name, values) => Move::Use(name.clone(), all(values)),
            Move::Induct(measure, values) => Move::Induct(change(measure), all(values)),
        });
        let end = match &self.end {
            End::Simplification | End::Solver(_) => self.end.clone(),
            End::Split(parts) => End::Split(pairs(parts)),
            End::Cases(test, both) => End::Cases(change(test), both.each_ref().map(|step| step.mapped(change)).into()),
            End::Cut(claims, rest) => End::Cut(pairs(claims), rest.mapped(change).into()),
        };
        Self { moves: moves.collect(), end }
    }
}

/// Of some lemmas in order, those that these steps rest on.
pub fn lemmas_behind<'a>(steps: impl IntoIterator<Item = &'a Step>, all: &[&'a Lemma]) -> Vec<&'a Lemma> {
    let (mut names, mut needed) = (Vec::from_iter(steps.into_iter().flat_map(Step::lemmas)), Vec::new());
    for &lemma in all.iter().rev() {
        if names.contains(&&lemma.name) {
            names.extend(lemma.proof.lemmas());
            needed.insert(0, lemma);
        }
    }
    needed
}
