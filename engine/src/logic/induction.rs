//! Gets a state past a loop: by running it out if it is short, and otherwise by one round from any
//! state that its rounds may come to.

use std::rc::Rc;

use refute_specs::program::Site;

use super::laws::Law;
use super::parts::Slot;
use super::shape::Shape;
use super::walk::{Departure, Departures, Stated, Walk};
use super::{Described, Meaning, Way, hazards};
use crate::Gap;
use crate::ir::Function;
use crate::state::State;
use crate::term::Term;

/// What running a loop out may take.
const MOST_ROUNDS: usize = 100_000;
const MOST_FORKS: usize = 8;
const MOST_HAZARDS: usize = 64;
const MOST_WIDENINGS: usize = 60;

pub(super) struct Loop {
    pub site: Site,
    /// To the start of any round.
    pub way: Way,
    pub variables: Vec<Term>,
    pub entry: Arrival,
    pub rounds: Vec<Arrival>,
    pub stated: Vec<Stated>,
}

pub(super) type Arrival = (Way, Vec<Rc<Described>>);

/// Boxed, as they come from the executor.
type States = Vec<Box<State>>;

impl Walk<'_> {
    pub fn pass_loop(
        &mut self,
        function: &Function,
        number: usize,
        state: Box<State>,
    ) -> Result<Departures, Gap> {
        let mark = self.found.mark();
        if let Some(departures) = self.run_out(function, number, state.clone())? {
            self.found.stated.truncate(mark[3]);
            return Ok(departures);
        }
        self.found.take_back(mark);
        let outcome = match state.setup.asides.is_empty() {
            true => self.induct(function, number, state.clone())?,
            false => Err("a long loop within a quantifier"),
        };
        Ok(outcome.unwrap_or_else(|what| {
            self.found.take_back(mark);
            self.give_up(&state, function.blocks[*function.loops[number].end()].exit_origin, what);
            Vec::new()
        }))
    }

    /// The states that go round again, and the others.
    fn round(
        &mut self,
        function: &Function,
        number: usize,
        state: Box<State>,
    ) -> Result<(States, Departures), Gap> {
        let blocks = function.loops[number].clone();
        let (again, left): (Departures, _) = (self
            .run(function, blocks.clone(), Some(number), state)?
            .into_iter())
        .partition(
            |(departure, _)| matches!(departure, Departure::Again(head) if head == blocks.start()),
        );
        Ok((again.into_iter().map(|(_, state)| state).collect(), left))
    }

    /// None if the loop is not short, or has an invariant.
    fn run_out(
        &mut self,
        function: &Function,
        number: usize,
        state: Box<State>,
    ) -> Result<Option<Departures>, Gap> {
        let (mark, mut going, mut departures, mut forks) =
            (self.found.mark(), vec![state], Vec::new(), 0);
        for _ in 0..MOST_ROUNDS {
            let Some(state) = going.pop() else { return Ok(Some(departures)) };
            let (again, left) = self.round(function, number, state)?;
            let is_doomed = |departure: &Departure| matches!(departure, Departure::To(id) if function.blocks[*id].is_doomed);
            forks += (again.len()
                + left.iter().filter(|(departure, _)| !is_doomed(departure)).count())
            .saturating_sub(1);
            going.extend(again);
            departures.extend(left);
            let now = self.found.mark();
            let is_long = forks > MOST_FORKS
                || now[0] - mark[0] + departures.len() > MOST_HAZARDS
                || now[1] > mark[1] + MOST_FORKS;
            if !going.is_empty() && (is_long || now[3] > mark[3]) {
                break;
            }
        }
        Ok(None)
    }

    /// Widens a shape until each round that starts in it ends in it. The inner error says what no shape covers.
    fn induct(
        &mut self,
        function: &Function,
        number: usize,
        mut entry: Box<State>,
    ) -> Result<Result<Departures, &'static str>, Gap> {
        let (mark, blocks) = (self.found.mark(), &function.loops[number]);
        let (mut shape, mut laws) =
            (Shape::new(&function.blocks[*blocks.start()].live), None::<Vec<Law>>);
        for _ in 0..MOST_WIDENINGS {
            self.found.take_back(mark);
            self.found.loops.push(None);
            let (mut general, unknowns) = shape.generalise(&mut self.executor, &entry);
            let within = self.executor.logic().unknown(1, Meaning::Within(mark[1]));
            let laid_down = laws.iter().flatten().map(|law| law.of(&shape, &unknowns));
            let mut given =
                unknowns.iter().map(|slot| slot.requirement).chain(laid_down).chain([within]);
            if given
                .try_for_each(|condition| self.executor.assume(&mut general, condition))
                .is_err()
            {
                return Ok(Err("a loop whose state cannot be generalised"));
            }
            let (again, departures) = self.round(function, number, general.clone())?;

            let mut has_widened = false;
            for state in &again {
                match shape.widen(&mut self.executor, &mut entry, (&general, &unknowns), state) {
                    Ok(is_wider) => has_widened |= is_wider,
                    Err(what) => return Ok(Err(what)),
                }
                if has_widened {
                    break;
                }
            }
            if has_widened {
                laws = None;
                continue;
            }
            let read =
                |state| shape.read(&unknowns, state).expect("the shape has stopped widening");
            let Some(first) = shape.read(&[], &entry) else {
                return Ok(Err("a vector in an unusual state"));
            };
            let readings = Vec::from_iter(again.iter().map(|state| (&**state, read(state))));
            let Some(kept) = &mut laws else {
                let mut guesses = Law::guesses(&shape, &entry);
                guesses.retain(|law| self.entails(&entry, law.of(&shape, &first)));
                laws = Some(guesses);
                continue;
            };
            let count = kept.len();
            kept.retain(|law| {
                readings.iter().all(|(state, reading)| self.entails(state, law.of(&shape, reading)))
            });
            if kept.len() < count {
                continue;
            }

            let readings = Vec::from_iter([(&*entry, first)].into_iter().chain(readings));
            match (0..shape.parts.len()).find(|&at| {
                !readings
                    .iter()
                    .all(|(state, reading)| self.entails(state, reading[at].requirement))
            }) {
                Some(at) if shape.recount(at, &entry) => continue,
                Some(_) => {
                    return Ok(Err(
                        "a loop that changes a list whose items are not all initialised integers",
                    ));
                }
                None => {}
            }
            let arrival = |(state, reading): (&State, Vec<Slot>)| {
                (Way::of(state), reading.into_iter().flat_map(|slot| slot.values).collect())
            };
            let mut arrivals: Vec<Arrival> = readings.into_iter().map(arrival).collect();
            self.found.loops[mark[1]] = Some(Loop {
                site: hazards::site(&self.stack(function.blocks[*blocks.end()].exit_origin)),
                way: Way::of(&general),
                variables: unknowns.iter().flat_map(|slot| slot.variables.clone()).collect(),
                entry: arrivals.remove(0),
                rounds: arrivals,
                stated: self.found.stated.split_off(mark[3]),
            });
            return Ok(Ok(departures));
        }
        Ok(Err("a loop whose state keeps changing its shape"))
    }
}
