//! Answers a question about the inputs near a witness.

use std::time::Instant;

use super::Search;
use super::findings::{Reach, Stop};
use crate::anchor::{Anchor, DrawId};
use crate::exec::{Event, Occurrence};
use crate::image::Image;
use crate::shims::Hashes;
use crate::term::{Compare, Term};
use crate::{
    Candidate, Credulous, Draw, FailureKind, Fate, Formula, Frame, Goal, Neighbour, Question,
    Reply, Report, Request, Sizes,
};

/// A failure's kind, and its frames as far as the user's innermost one.
type Symptom = (FailureKind, Vec<Frame>);

fn symptom(kind: FailureKind, stack: impl Iterator<Item = Frame>) -> Symptom {
    let mut frames = Vec::new();
    for frame in stack {
        let is_last = frame.is_users();
        // The instances of a generic function are one place.
        frames.push(Frame { function: String::new(), ..frame });
        if is_last {
            break;
        }
    }
    (kind, frames)
}

pub struct Quest {
    symptom: Symptom,
    fates: Vec<Fate>,
    /// For the witness's draws.
    values: Vec<Term>,
}

impl Quest {
    pub fn fate(&self, reach: &Reach) -> Option<Fate> {
        let frames = reach.place.stack.iter().flat_map(|origin| origin.0.source_frames());
        match reach.event.occurrence {
            Occurrence::End => Some(Fate::Passes),
            Occurrence::Failure(kind, _) if symptom(kind, frames) == self.symptom => {
                Some(Fate::FailsAlike)
            }
            Occurrence::Failure(..) => Some(Fate::FailsOtherwise),
            _ => None,
        }
    }

    /// `None` for a gap or a bound, which matters as it does to any search.
    pub fn wants(&self, reach: &Reach) -> Option<bool> {
        match reach.event.occurrence {
            Occurrence::Cover(_) => Some(false),
            _ => self.fate(reach).map(|fate| self.fates.contains(&fate)),
        }
    }
}

impl Search<'_> {
    pub(super) fn end_quest(&mut self, fate: Fate, event: &Event) -> Stop {
        let draws = self.draws(event, false);
        let terms = self.findings.quest.iter().flat_map(|quest| &quest.values);
        let values = terms
            .map(|&term| self.executor.solver.evaluator.value(&event.example.model, term))
            .collect();
        self.findings.report.reply = Some(Reply::Found(Some(Neighbour { fate, values, draws })));
        Stop::Found
    }
}

struct Neighbourhood<'a> {
    image: &'a Image<'a>,
    request: Request,
    witness: &'a [Draw],
    ids: Vec<DrawId>,
    symptom: Symptom,
}

/// None if a panic is caught, and the image has no landing pads.
pub fn answer(
    image: &Image<'_>,
    request: &Request,
    witness: &[Draw],
    question: &Question,
) -> Option<Report> {
    let request =
        Request { goal: Goal::Failure, keep_going: false, expects_panic: false, ..request.clone() };
    let (concrete, mut observer) =
        (Request { draws: Some(witness.to_vec()), ..request.clone() }, Credulous);
    let unreproduced =
        |gaps| Some(Report { gaps, reply: Some(Reply::NotReproduced), ..Report::default() });
    let mut search = match Search::new(image, &concrete, Hashes::Fixed, &mut observer) {
        Ok(search) => search,
        Err(gap) => return unreproduced(vec![gap]),
    };
    search.executor.environment.anchor = Some(Anchor::Learning(Vec::new(), [0; 3]));
    let mut report = search.finish()?;
    let (Some(Candidate { kind, stack, .. }), Some(Anchor::Learning(ids, [scalars, items, calls]))) =
        (report.failures.pop(), search.executor.environment.anchor.take())
    else {
        return unreproduced(report.gaps);
    };
    let own = request.sizes;
    let sizes = Sizes {
        scalars: own.scalars.max(scalars),
        items: own.items.max(items),
        calls: own.calls.max(calls),
    };
    let (request, symptom) = (Request { sizes, ..request }, symptom(kind, stack.into_iter()));
    let near = Neighbourhood { image, request, witness, ids, symptom };
    match question {
        Question::Trail => near.trail(),
        Question::Try(inputs) => near.try_each(inputs),
        Question::Find { condition, fates } => near.find(condition, fates),
    }
}

impl Neighbourhood<'_> {
    /// An unknown for each draw that is not given a value.
    fn terms(&self, value: impl Fn(usize) -> Option<u128>) -> Vec<Term> {
        let term = |(position, Draw { scalar, .. }): (usize, &Draw)| match value(position) {
            Some(bits) => Term::constant(scalar.width(), bits),
            None => Term::variable(scalar.width(), scalar.is_signed()),
        };
        self.witness.iter().enumerate().map(term).collect()
    }

    fn with_search<T>(
        &self,
        values: &[Term],
        fates: &[Fate],
        others_are_zero: bool,
        run: impl FnOnce(Search<'_>) -> T,
    ) -> T {
        let mut observer = Credulous;
        let mut search = Search::new(self.image, &self.request, Hashes::Fixed, &mut observer)
            .expect("the witness has run");
        let by_id = self.ids.iter().copied().zip(values.iter().copied()).collect();
        search.executor.environment.anchor = Some(Anchor::Set { values: by_id, others_are_zero });
        search.findings.quest = Some(Quest {
            symptom: self.symptom.clone(),
            fates: fates.to_vec(),
            values: values.to_vec(),
        });
        let known = values.iter().zip(self.witness).filter(|(term, _)| !term.is_constant());
        search.start.example.model =
            search.start.example.model.with(known.map(|(&term, draw)| (term, draw.bits)));
        run(search)
    }

    fn trail(&self) -> Option<Report> {
        let values = self.terms(|_| None);
        let trail = self.with_search(&values, &[], false, |mut search| {
            search.follow_example(&values, self.witness)
        });
        Some(Report { reply: Some(Reply::Trail(trail)), ..Report::default() })
    }

    fn try_each(&self, inputs: &[Vec<u128>]) -> Option<Report> {
        let deadline = Instant::now() + self.request.time_limit;
        let mut fates = Vec::new();
        for input in inputs.iter().take_while(|_| Instant::now() < deadline) {
            let values = self.terms(|position| input.get(position).copied());
            let every = [Fate::Passes, Fate::FailsAlike, Fate::FailsOtherwise];
            let report = self.with_search(&values, &every, true, |mut search| {
                search.limits.deadline = deadline;
                search.finish()
            })?;
            fates.push(match report.reply {
                Some(Reply::Found(found)) => found.map(|neighbour| neighbour.fate),
                _ => None,
            });
        }
        Some(Report { reply: Some(Reply::Tried(fates)), ..Report::default() })
    }

    fn find(&self, condition: &Formula, fates: &[Fate]) -> Option<Report> {
        // A draw that the condition fixes costs nothing as a constant.
        let mut fixed = vec![None; self.witness.len()];
        for conjunct in condition.conjuncts() {
            if let Formula::Compare(Compare::Eq, both) = conjunct
                && let [Formula::Draw(position, _), Formula::Constant(_, bits)] = **both
            {
                fixed[position] = Some(bits);
            }
        }
        let values = self.terms(|position| fixed[position]);
        let mut report = self.with_search(&values, fates, false, |mut search| {
            let mut conjuncts = condition.conjuncts().into_iter().map(|each| each.term(&values));
            match conjuncts.try_for_each(|each| search.executor.assume(&mut search.start, each)) {
                Ok(()) => search.finish(),
                Err(_) => Some(Report::default()),
            }
        })?;
        report.reply.get_or_insert(Reply::Found(None));
        Some(report)
    }
}
