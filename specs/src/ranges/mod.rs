//! Finds the values that a quantified variable must be tried with.
//!
//! Only the values for which the body may be false matter to `forall`, and only those for which it
//! may be true to the others. A range may hold more, since the whole body is still evaluated.

#[cfg(test)]
mod tests;

use crate::{BigInt, Builtin, Expr, Name, Operator, Theory};

const MOST_CASES: usize = 16;
const MOST_UNFOLDINGS: usize = 3;
/// A constant range that is longer, such as all of a machine type, is too long to go through.
const LONGEST: u32 = 1 << 12;

/// Some of the values to try. Pieces may overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The integers from the greatest of the first to the least of the second, all included.
    Between(Vec<Bound>, Vec<Bound>),
    /// The items of a collection.
    Within(Expr),
    Only(Expr),
    /// Nothing limits it.
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub value: Expr,
    /// The value itself is left out.
    pub is_strict: bool,
}

#[derive(Clone, Debug)]
enum Fact {
    /// The first is less than the second, or if not strict at most that.
    Below(Expr, Expr, bool),
    Equal(Expr, Expr),
    /// The item, and the collection.
    Member(Expr, Expr),
}

/// Facts that all hold.
type Case = Vec<Fact>;

/// Whether guards leave it finitely many, on the same terms as [`range`].
pub fn has_range(theory: &Theory, variable: &Name, inner: &[&Name], body: &Expr, wanted: bool) -> bool {
    let is_finite = |piece: &Piece| matches!(piece, Piece::Between(lows, highs) if !lows.is_empty() && !highs.is_empty());
    range(theory, variable, inner, body, wanted).iter().all(is_finite)
}

/// The values of `variable` for which `body` may be `wanted`. `inner` are bound after it.
pub fn range(
    theory: &Theory,
    variable: &Name,
    inner: &[&Name],
    body: &Expr,
    wanted: bool,
) -> Vec<Piece> {
    let mut reader = Reader { theory, unknowns: inner.iter().map(|&name| name.clone()).collect() };
    if inner.contains(&variable) {
        return vec![Piece::Anything];
    }
    let cases = reader.cases(body, wanted, MOST_UNFOLDINGS);
    let mut pieces: Vec<Piece> = Vec::new();
    for case in &cases {
        let piece = Solver { case, unknowns: &reader.unknowns, variable }.piece();
        if !pieces.contains(&piece) {
            pieces.push(piece);
        }
    }
    pieces
}

struct Reader<'a> {
    theory: &'a Theory,
    /// The variables that have no value yet.
    unknowns: Vec<Name>,
}

impl Reader<'_> {
    /// If the expression is `wanted`, one of these holds.
    fn cases(&mut self, expression: &Expr, wanted: bool, unfoldings: usize) -> Vec<Case> {
        use Operator::*;
        let only = |fact: Fact| vec![vec![fact]];
        let mut of = |part: &Expr, wanted: bool| self.cases(part, wanted, unfoldings);
        match expression {
            Expr::Bool(value) if *value != wanted => Vec::new(),
            Expr::Not(inner) => of(inner, !wanted),
            Expr::Binary(operator, a, b) => match (operator, wanted) {
                (And, true) | (Or, false) => both(of(a, wanted), of(b, wanted)),
                (And, false) | (Or, true) => either(of(a, wanted), of(b, wanted)),
                (Implies, true) => either(of(a, false), of(b, true)),
                (Implies, false) => both(of(a, true), of(b, false)),
                (Equal, true) | (NotEqual, false) => only(Fact::Equal(*a.clone(), *b.clone())),
                // If these are truth values, one is true. If not, nothing is learnt from either.
                (Iff | Equal, false) | (NotEqual, true) => either(of(a, true), of(b, true)),
                (Less, true) | (AtLeast, false) => only(Fact::Below(*a.clone(), *b.clone(), true)),
                (AtMost, true) | (Greater, false) => {
                    only(Fact::Below(*a.clone(), *b.clone(), false))
                }
                (Greater, true) | (AtMost, false) => {
                    only(Fact::Below(*b.clone(), *a.clone(), true))
                }
                (AtLeast, true) | (Less, false) => only(Fact::Below(*b.clone(), *a.clone(), false)),
                _ => vec![Vec::new()],
            },
            Expr::If(test, yes, no) => {
                either(both(of(test, true), of(yes, wanted)), both(of(test, false), of(no, wanted)))
            }
            // A definition may have one of these names, and mean anything by it.
            Expr::Method(owner, name, arguments)
                if let ([item], true) = (&arguments[..], wanted)
                    && self
                        .theory
                        .definitions
                        .iter()
                        .all(|each| !each.has_owner || each.name != *name) =>
            {
                match (name.as_str(), &**owner) {
                    ("contains", Expr::Builtin(Builtin::Interval, ends))
                        if let [low, high] = &ends[..] =>
                    {
                        vec![vec![
                            Fact::Below(low.clone(), item.clone(), false),
                            Fact::Below(item.clone(), high.clone(), false),
                        ]]
                    }
                    ("contains", _) => only(Fact::Member(item.clone(), *owner.clone())),
                    ("contains_key", _) => {
                        only(Fact::Member(item.clone(), owner.clone().method("dom", Vec::new())))
                    }
                    _ => vec![Vec::new()],
                }
            }
            // What one instance shows holds for some value of the variables.
            Expr::Quantified(quantifier, binders, body)
                if matches!(
                    (quantifier, wanted),
                    (crate::Quantifier::ForAll, false) | (crate::Quantifier::Exists, true)
                ) =>
            {
                // Their own names may stand for other things outside.
                let fresh = |(at, _)| Name::new(&format!("__inner_{}", self.unknowns.len() + at));
                let fresh = Vec::from_iter(binders.iter().enumerate().map(fresh));
                let values = Vec::from_iter(fresh.iter().cloned().map(Expr::Variable));
                let renamed = body.substituted(&Vec::from_iter(
                    binders.iter().map(|each| &each.name).zip(&values),
                ));
                self.unknowns.extend(fresh);
                renamed.map_or(vec![Vec::new()], |body| self.cases(&body, wanted, unfoldings))
            }
            Expr::Call(name, arguments) if unfoldings > 0 => {
                let unfolded = self.theory.definition_named(name).and_then(|definition| {
                    let values = definition.parameters.iter().map(|(name, _)| name).zip(arguments);
                    definition.body.substituted(&Vec::from_iter(values))
                });
                unfolded.map_or(vec![Vec::new()], |body| self.cases(&body, wanted, unfoldings - 1))
            }
            _ => vec![Vec::new()],
        }
    }
}

fn either(a: Vec<Case>, b: Vec<Case>) -> Vec<Case> {
    let all = [a, b].concat();
    if all.len() > MOST_CASES || all.iter().any(Vec::is_empty) { vec![Vec::new()] } else { all }
}

fn both(a: Vec<Case>, b: Vec<Case>) -> Vec<Case> {
    if a.len() * b.len() > MOST_CASES {
        return a;
    }
    a.iter().flat_map(|first| b.iter().map(move |second| [&first[..], second].concat())).collect()
}

struct Solver<'a> {
    case: &'a Case,
    unknowns: &'a [Name],
    variable: &'a Name,
}

impl Solver<'_> {
    fn is_known(&self, expression: &Expr) -> bool {
        !self.unknowns.iter().chain([self.variable]).any(|name| expression.mentions(name))
    }

    fn piece(&self) -> Piece {
        let is_itself = |side: &Expr| matches!(side, Expr::Variable(name) if name == self.variable);
        let [lows, mut highs] =
            [false, true].map(|is_upper| self.bounds(self.variable, is_upper, &[]));
        let constant = |bound: &Bound| {
            if let Expr::Int(value) = &bound.value { Some(value.clone()) } else { None }
        };
        // The limits of a machine type are no help beside a real bound, and cost comparisons.
        let mut lows = lows;
        let is_far = |bound: &Bound| {
            constant(bound).is_some_and(|value| value.magnitude() > &LONGEST.into())
        };
        let least = lows.iter().filter_map(constant).max();
        let is_near_start =
            |value: BigInt| least.as_ref().is_some_and(|least| value - least <= LONGEST.into());
        let is_narrow = highs.iter().filter_map(constant).any(is_near_start);
        if !is_narrow {
            highs.retain(|bound| constant(bound).is_none() || least.is_none() && !is_far(bound));
            lows.retain(|bound| {
                !is_far(bound) || constant(bound).is_some_and(|value| value > 0.into())
            });
        }
        let is_exact = |fact: &&Fact| !matches!(fact, Fact::Below(..));
        let exact = self.case.iter().filter(is_exact).find_map(|fact| match fact {
            Fact::Member(item, collection) if is_itself(item) && self.is_known(collection) => {
                Some(Piece::Within(collection.clone()))
            }
            Fact::Equal(a, b) if is_itself(a) && self.is_known(b) => Some(Piece::Only(b.clone())),
            Fact::Equal(a, b) if is_itself(b) && self.is_known(a) => Some(Piece::Only(a.clone())),
            _ => None,
        });
        match exact {
            Some(piece) => piece,
            None if lows.is_empty() && highs.is_empty() => Piece::Anything,
            None => Piece::Between(lows, highs),
        }
    }

    /// Its own bounds, or for want of one that varies, also those of the variables that bound it.
    fn bounds(&self, name: &Name, is_upper: bool, visiting: &[&Name]) -> Vec<Bound> {
        let (mut own, mut borrowed): (Vec<Bound>, Vec<Bound>) = Default::default();
        let sides = self.case.iter().flat_map(|fact| match fact {
            Fact::Below(a, b, is_strict) => vec![(a, b, *is_strict)],
            // Only arithmetic shows that the sides are numbers.
            Fact::Equal(a, b) if [a, b].into_iter().any(is_number) || !visiting.is_empty() => {
                vec![(a, b, false), (b, a, false)]
            }
            _ => Vec::new(),
        });
        for (small, large, is_strict) in sides {
            let (near, far) = if is_upper { (small, large) } else { (large, small) };
            let solved = isolate(name, near, far.clone(), true)
                .or_else(|| isolate(name, far, near.clone(), false));
            let Some(value) = solved.filter(|value| !value.mentions(name)) else { continue };
            if self.is_known(&value) {
                own.push(Bound { value, is_strict });
            } else if let Some(other) = self.unknowns.iter().find(|other| value.mentions(other))
                && !visiting.contains(&other)
                && visiting.len() < MOST_UNFOLDINGS
                && isolate(other, &value, Expr::int(0), true).is_some()
            {
                for bound in self.bounds(other, is_upper, &[visiting, &[name]].concat()) {
                    let value = value
                        .substituted(&[(other, &bound.value)])
                        .filter(|value| self.is_known(value));
                    borrowed.extend(
                        value.map(|value| Bound { value, is_strict: is_strict || bound.is_strict }),
                    );
                }
            }
        }
        if own.iter().all(|bound| matches!(bound.value, Expr::Int(_))) {
            own.extend(borrowed);
        }
        own.dedup();
        own
    }
}

fn is_number(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(Operator::Add | Operator::Subtract, a, b) => is_number(a) || is_number(b),
        Expr::Method(_, name, _) => name.as_str() == "len",
        other => matches!(other, Expr::Int(_)),
    }
}

/// Solves `side = other` for a variable that is once in `side`, added if `is_added` and else taken away.
fn isolate(name: &Name, side: &Expr, other: Expr, is_added: bool) -> Option<Expr> {
    use Operator::{Add, Subtract};
    match side {
        Expr::Variable(own) => (own == name && is_added).then_some(other),
        Expr::Builtin(Builtin::ToInt, inner) => isolate(name, inner.first()?, other, is_added),
        Expr::Binary(operator @ (Add | Subtract), a, b) => {
            match (a.mentions(name), b.mentions(name), operator) {
                (true, false, Add) => {
                    isolate(name, a, other.binary(Subtract, *b.clone()), is_added)
                }
                (true, false, _) => isolate(name, a, other.binary(Add, *b.clone()), is_added),
                (false, true, Add) => {
                    isolate(name, b, other.binary(Subtract, *a.clone()), is_added)
                }
                (false, true, _) => isolate(name, b, a.clone().binary(Subtract, other), !is_added),
                _ => None,
            }
        }
        _ => None,
    }
}
