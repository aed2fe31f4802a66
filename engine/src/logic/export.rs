//! From what the walk has found to a [`Program`].

use std::cell::RefCell;

use refute_specs::program::{self, Arrival, Hazard, Path, Program, Recursion, Variable};
use refute_specs::{Expr, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::induction::{self, Loop};
use super::sums::Bounds;
use super::translate::Translator;
use super::walk::{Found, Walk};
use super::{Described, Meaning, Meanings, Way};
use crate::Gap;
use crate::term::{Binary, Compare, IntegerOp, Node, Term, limits};

/// What all paths call their unknowns, and how they read them.
pub(super) struct Vocabulary<'a> {
    pub logic: &'a Meanings,
    /// The sequence and the offset of each item that has been read.
    pub items: FxHashMap<Term, (Term, Term)>,
    /// Positive for a variable or a sequence that is mostly used as signed.
    leanings: FxHashMap<Term, i64>,
    unbounded: FxHashSet<Term>,
    strays: RefCell<FxHashMap<Term, Name>>,
    abbreviations: RefCell<FxHashMap<Expr, Name>>,
}

impl<'a> Vocabulary<'a> {
    fn new(logic: &'a Meanings, found: &Found) -> Self {
        let (items, leanings, unbounded, strays, abbreviations) = Default::default();
        let mut this = Self { logic, items, leanings, unbounded, strays, abbreviations };
        let mut roots = Vec::new();
        for (&variable, meaning) in &logic.meanings {
            match meaning {
                Meaning::Sequence { array, .. } => {
                    this.items.extend(
                        array
                            .items
                            .borrow()
                            .iter()
                            .map(|(offset, item)| (*item, (variable, *offset))),
                    );
                    
                }
                Meaning::Claim(claim) => terms_of(claim, &mut roots),
                Meaning::Condition { cases, .. } => {
                    roots.extend(cases.iter().flat_map(|(_, conditions)| conditions))
                }
                _ => {}
            }
        }
        let arrivals =
            found.loops.iter().flatten().flat_map(|each| each.rounds.iter().chain([&each.entry]));
        arrivals
            .clone()
            .flat_map(|(_, values)| values)
            .for_each(|value| terms_of(value, &mut roots));
        let ways = found
            .hazards
            .iter()
            .map(|hazard| &hazard.way)
            .chain(arrivals.map(|(way, _)| way))
            .chain(found.recursions.iter().map(|each| &each.way));
        for way in ways {
            roots.extend(way.path.conditions());
            this.leanings.extend(
                way.draws
                    .values()
                    .into_iter()
                    .filter(|(_, value)| !logic.meanings.contains_key(value))
                    .map(|(scalar, value)| {
                        (value, if scalar.is_signed() { i64::MAX / 2 } else { i64::MIN / 2 })
                    }),
            );
        }
        this.weigh(roots);
        this
    }

    fn weigh(&mut self, mut pending: Vec<Term>) {
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            if term.is_constant() || !seen.insert(term) {
                continue;
            }
            let vote = match term.node() {
                Node::Integer(IntegerOp::Widen { is_signed }, _) => {
                    if is_signed {
                        100
                    } else {
                        -100
                    }
                }
                Node::Overflows(op, ..) => {
                    if op.is_signed() {
                        10
                    } else {
                        -10
                    }
                }
                Node::SExt(_)
                | Node::Compare(Compare::Slt, ..)
                | Node::Binary(Binary::SDiv | Binary::SRem | Binary::AShr, ..) => 1,
                Node::ZExt(_)
                | Node::Compare(Compare::Ult, ..)
                | Node::Binary(Binary::UDiv | Binary::URem | Binary::LShr, ..) => -1,
                Node::Integer(IntegerOp::Unknown, [variable, _]) => {
                    i64::from(self.unbounded.insert(variable))
                }
                _ => 0,
            };
            for operand in term.node().operands() {
                let owner = self.items.get(&operand).map_or(operand, |(sequence, _)| *sequence);
                *self.leanings.entry(owner).or_default() += vote;
                pending.push(operand);
            }
        }
    }

    pub fn name(&self, variable: Term) -> &str {
        let is_sequence =
            matches!(self.logic.meanings.get(&variable), Some(Meaning::Sequence { .. }));
        let given = self.logic.names.get(&variable).or(self.logic.spare_names.get(&variable));
        given.map_or(if is_sequence { "items" } else { "number" }, String::as_str)
    }

    /// For an unknown that no path introduces. No variable of the source starts so.
    pub fn stray_name(&self, unknown: Term) -> Name {
        let (mut strays, noun) = (
            self.strays.borrow_mut(),
            if unknown.as_pointer().is_some() { "address" } else { "unknown" },
        );
        let name = Name::new(&format!("_{noun}{}", strays.len() + 1));
        strays.entry(unknown).or_insert(name).clone()
    }

    pub fn abbreviation(&self, value: &Expr) -> Name {
        let mut abbreviations = self.abbreviations.borrow_mut();
        let name = Name::new(&format!("_part{}", abbreviations.len() + 1));
        abbreviations.entry(value.clone()).or_insert(name).clone()
    }

    pub fn is_signed(&self, unknown: Term) -> bool {
        let owner = self.items.get(&unknown).map_or(unknown, |(sequence, _)| *sequence);
        match self.logic.meanings.get(&owner) {
            Some(
                Meaning::Number { is_signed: Some(is_signed) }
                | Meaning::Sequence { is_signed: Some(is_signed), .. },
            ) => *is_signed,
            _ => {
                owner.as_pointer().is_none()
                    && self.leanings.get(&owner).is_some_and(|&leaning| leaning > 0)
            }
        }
    }

    pub fn bounds(&self, unknown: Term) -> Bounds {
        match unknown.node() {
            Node::Address(_) => (unknown.range().umin.into(), unknown.range().umax.into()),
            _ => limits(unknown.width(), self.is_signed(unknown)),
        }
    }

    pub fn variable(&self, unknown: Term, name: Name) -> Variable {
        let (ty, limits) = match self.logic.meanings.get(&unknown) {
            Some(Meaning::Sequence { array, .. }) if array.holds_bools => {
                (Type::Seq(Type::Bool.into()), None)
            }
            Some(Meaning::Sequence { array, .. }) => (
                Type::Seq(Type::Int.into()),
                Some(limits(array.item_size as u32 * 8, self.is_signed(unknown))),
            ),
            _ if unknown.width() == 1 => (Type::Bool, None),
            _ if self.unbounded.contains(&unknown) => (Type::Int, None),
            _ => (Type::Int, Some(self.bounds(unknown))),
        };
        Variable { name, ty, limits }
    }

    /// Also gives what `then` makes at the path's end.
    fn translate<T>(
        &self,
        way: &Way,
        loops: &[Loop],
        then: impl FnOnce(&mut Translator<'_>) -> T,
    ) -> Result<(Path, T), Gap> {
        let introduced =
            Vec::from_iter(way.draws.values().into_iter().map(|(_, variable)| variable));
        let mut translator = Translator::new(self, &introduced);
        let mut unmeasured = Vec::from_iter(
            introduced
                .iter()
                .filter(|variable| loops.iter().all(|each| !each.variables.contains(variable))),
        );
        for condition in way.path.conditions() {
            if let Some(&Meaning::Within(index)) = self.logic.meanings.get(&condition) {
                loops[index].variables.iter().for_each(|&variable| translator.measure(variable));
            }
            translator.assume(condition);
        }
        // The last fact says why the path ends as it does, so these go first.
        let count = translator.facts.len();
        unmeasured.drain(..).for_each(|&variable| translator.measure(variable));
        translator.facts.rotate_left(count);
        let made = then(&mut translator);
        match translator.is_broken {
            true => Err(Gap::Unsupported {
                what: "a proof about so large a formula, or about floats under a quantifier"
                    .to_owned(),
                stack: Vec::new(),
            }),
            false => Ok((Path { variables: translator.variables, facts: translator.facts }, made)),
        }
    }

    fn describe_loop(&self, own: &Loop, loops: &[Loop]) -> Result<program::Loop, Gap> {
        let arrival = |(way, values): &induction::Arrival| {
            let (path, values) = self.translate(way, loops, |translator| {
                let read = |(value, &variable): (&std::rc::Rc<Described>, &Term)| {
                    translator.described(value, self.is_signed(variable))
                };
                values.iter().zip(&own.variables).map(read).collect()
            })?;
            Ok(Arrival { path, values })
        };
        let (head, variables) = self.translate(&own.way, loops, |translator| {
            own.variables.iter().map(|&variable| translator.name(variable)).collect()
        })?;
        let stated = own.stated.iter().map(|each| {
            let holds = self
                .translate(&each.way, loops, |translator| translator.condition(each.holds, true));
            let is_checked = !matches!(self.logic.meanings.get(&each.holds), Some(Meaning::Condition { .. }));
            program::Stated { site: each.site.clone(), claim: holds.ok().map(|(_, holds)| holds), is_checked }
        });
        Ok(program::Loop {
            site: own.site.clone(),
            scope: head
                .variables
                .into_iter()
                .filter(|variable| !variable.name.as_str().starts_with('_'))
                .collect(),
            variables,
            entry: arrival(&own.entry)?,
            rounds: own.rounds.iter().map(arrival).collect::<Result<_, _>>()?,
            stated: stated.collect(),
        })
    }
}

fn terms_of(described: &Described, terms: &mut Vec<Term>) {
    match described {
        Described::Bits(term) | Described::Integer(term) => terms.push(*term),
        Described::Items(items) => terms.extend([
            items.count,
            items
                .is_signed
                .filter(|_| items.item.width() > 1)
                .map_or(items.item, |is_signed| items.item.widen(is_signed)),
        ]),
        Described::Applied(_, arguments) => arguments.iter().for_each(|each| terms_of(each, terms)),
        Described::Opaque => {}
    }
}

pub(super) fn program(walk: &mut Walk<'_>) -> Result<Program, Gap> {
    let (logic, mut found) =
        (std::mem::take(walk.executor.logic()), std::mem::take(&mut walk.found));
    let vocabulary = Vocabulary::new(&logic, &found);
    let loops =
        Vec::from_iter(found.loops.drain(..).map(|each| each.expect("each loop has been left")));
    let mut program = Program {
        formulas: logic.formulas.clone(),
        
        subject: logic.subject.clone(), has_effects: logic.has_effects,
        ..Program::default()
    };
    program.loops = loops
        .iter()
        .map(|each| vocabulary.describe_loop(each, &loops))
        .collect::<Result<_, _>>()?;
    for hazard in found.hazards {
        let (path, is_approximate) =
            vocabulary.translate(&hazard.way, &loops, |translator| translator.is_approximate)?;
        let is_excluded = is_approximate && walk.excludes(hazard.way.path.conditions());
        program.hazards.push(Hazard { kind: hazard.kind, site: hazard.site, path, is_excluded });
    }
    for recursion in found.recursions {
        let (path, arguments) = vocabulary.translate(&recursion.way, &loops, |translator| {
            let numbers = recursion.arguments.iter().filter(|pair| {
                pair.iter().all(|side| side.width() > 1 && !side.support().has_address())
            });
            numbers
                .map(|pair| pair.map(|side| translator.number(side, vocabulary.is_signed(pair[0]))))
                .collect()
        })?;
        program.recursions.push(Recursion { site: recursion.site, path, arguments });
    }
    Ok(program)
}
