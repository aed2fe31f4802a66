//! Looks for a new proof of one obligation, and saves it once it has been rechecked.

use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use refute_engine::Report;
use refute_prover::endpoint::{Chat, Embedder, Trouble};
use refute_prover::{Advisor, Library, Limits, Means, Proof};
use refute_specs::program::Function;

use super::standing::{EFFECTS, Standing, Turn, is_general};
use super::status::Obstacle;
use super::{Proofs, files};
use crate::check::Decider;
use crate::console;
use crate::model::{ModelArguments, disclose};
use crate::output::from_here;

const SENT_TO_MODEL: &str = "goals that resist, as formulas made from your code and its specifications, with your names for variables, and similar steps of your proofs";
const SENT_TO_EMBEDDER: &str = "the statements of goals, as formulas made from your code, and of your proofs' lemmas and steps";

struct Endpoint<T> {
    client: T,
    disclosure: Once,
    has_failed: AtomicBool,
}

impl<T> Endpoint<T> {
    fn new(client: T) -> Self {
        Self { client, disclosure: Once::new(), has_failed: AtomicBool::new(false) }
    }

    /// The search goes on without an answer.
    fn call<R>(&self, disclose: impl FnOnce(), call: impl FnOnce(&T) -> Result<R, Trouble>) -> Option<R> {
        (!self.has_failed.load(Relaxed)).then(|| self.disclosure.call_once(disclose))?;
        let warn = |trouble: &Trouble| {
            if !self.has_failed.fetch_or(trouble.is_final(), Relaxed) {
                console::warning(&trouble.to_string());
            }
        };
        call(&self.client).inspect_err(warn).ok()
    }
}

/// What `prove` has that `check` lacks.
pub struct Seeker {
    limits: Limits,
    chat: Option<Endpoint<Chat>>,
    embedder: Option<Endpoint<Embedder>>,
}

impl Seeker {
    pub fn new(limits: Limits, model: &ModelArguments) -> Result<Self> {
        Ok(Self { limits, chat: model.chat()?.map(Endpoint::new), embedder: model.embedder()?.map(Endpoint::new) })
    }

    pub fn report_spending(&self) {
        if let Some(spent) = self.chat.as_ref().map(|chat| chat.client.spent()) {
            console::status("Spent", &format!("{} calls of the model, {} tokens in and {} out", spent.calls, spent.prompt_tokens, spent.completion_tokens));
        }
    }

    fn ask(&self, system: &str, user: &str, deadline: Instant) -> Option<String> {
        let chat = self.chat.as_ref()?;
        chat.call(|| disclose(chat.client.address(), SENT_TO_MODEL), |client| client.ask(system, user, deadline))
    }

    fn embed(&self, texts: &[String], deadline: Instant) -> Option<Vec<Vec<f32>>> {
        let embedder = self.embedder.as_ref()?;
        embedder.call(|| disclose(embedder.client.address(), SENT_TO_EMBEDDER), |client| client.embed(texts, deadline))
    }
}

/// An obligation whose contract can stand in for calls.
type Callee = (usize, Function);

fn halfway(turn: Turn) -> Turn {
    Turn { deadline: turn.deadline - turn.deadline.saturating_duration_since(Instant::now()) / 2, ..turn }
}

impl Proofs<'_> {
    /// Contracts that have proofs are used from the start. The others are proved only if their functions'
    /// own code does not do. `turned_down` gets the model's failures.
    pub(super) fn seek(&self, decider: &mut Decider, turn: Turn, seeker: &Seeker, turned_down: &mut Vec<String>) -> Result<Standing, Obstacle> {
        let (whole, waiting) = (self.describe(decider, turn, Vec::new())?, [turn.waiting, &[turn.index]].concat());
        let is_callee = |index: &usize| {
            let each = &self.all[*index];
            let may_be = |callee: &Function| each.contract_function().is_some_and(|name| callee.instance.ends_with(&format!("::{name}")));
            !waiting.contains(index) && is_general(each) && each.refusal().is_none() && whole.callees.iter().any(may_be)
        };
        let (mut known, mut unproved) = (Vec::<Callee>::new(), Vec::new());
        for index in (0..self.all.len()).filter(is_callee) {
            match self.standing(decider, Turn { index, waiting: &waiting, ..turn }) {
                Some(Ok(standing)) => known.extend(standing.replaceable.map(|function| (index, function))),
                _ => unproved.push(index),
            }
        }
        if !known.is_empty() && let Ok(standing) = self.seek_with(decider, halfway(turn), &known, None, seeker, turned_down) {
            return Ok(standing);
        }
        let obstacle = match self.seek_with(decider, if unproved.is_empty() { turn } else { halfway(turn) }, &[], Some(whole), seeker, turned_down) {
            Ok(standing) => return Ok(standing),
            Err(obstacle) => obstacle,
        };
        let count = known.len();
        for index in unproved {
            let standing = self.seek(decider, Turn { index, waiting: &waiting, ..halfway(turn) }, seeker, turned_down);
            known.extend(standing.ok().and_then(|standing| Some((index, standing.replaceable?))));
        }
        if known.len() == count { Err(obstacle) } else { self.seek_with(decider, turn, &known, None, seeker, turned_down) }
    }

    fn seek_with(&self, decider: &mut Decider, turn: Turn, callees: &[Callee], report: Option<Report>, seeker: &Seeker, turned_down: &mut Vec<String>) -> Result<Standing, Obstacle> {
        let obligation = &self.all[turn.index];
        let report = report.map_or_else(|| self.describe(decider, turn, callees.iter().map(|(_, function)| function.clone()).collect()), Ok)?;
        let program = report.program.as_ref().ok_or_else(|| self.gaps(turn.index, &report))?;
        if program.has_effects && !program.recursions.is_empty() {
            return Err(EFFECTS.to_owned().into());
        }
        let (ask, embed) = (|system: &str, user: &str, deadline| seeker.ask(system, user, deadline), |texts: &[String], deadline| seeker.embed(texts, deadline));
        let library = Library::new(files::all_in(&obligation.package.proofs), Some(&embed));
        let (advisor, checker) = (Advisor::new(&ask), self.checker(obligation)?);
        let means = Means { checker: &checker, library: &library, advisor: seeker.chat.as_ref().map(|_| &advisor), limits: seeker.limits };
        let found = refute_prover::prove(program, files::load(obligation).and_then(Result::ok).as_ref(), means, turn.deadline);
        turned_down.extend(advisor.take_rejections());
        let found = found.map_err(|refute_prover::Obstacle { site, what, state }| {
            let location = self.project.own_file(Path::new(&site.file)).filter(|_| site.line > 0).map(|file| format!("{}:{}", file.display(), site.line));
            Obstacle { message: what, location, state }
        })?;

        let used = callees.iter().filter(|(_, function)| report.callees.contains(function));
        let text = Proof { obligation: obligation.id.clone(), contracts: used.map(|(index, _)| self.all[*index].id.clone()).collect(), ..found }.to_string();
        // What counts is the text, checked as `check` will check it.
        let turn = Turn { deadline: Instant::now() + obligation.package.settings.timeout(), ..turn };
        let faulty = |why: String| format!("a proof was found, but it fails its own recheck: {why}");
        let proof = Proof::parse(&text).map_err(|why| faulty(why.to_string()))?;
        let standing = self.recheck(decider, turn, &proof).map_err(faulty)?;
        if let Err(error) = files::save(obligation, &proof) {
            console::warning(&format!("cannot save the proof in {}: {error}", from_here(&files::path(obligation))));
        }
        Ok(standing)
    }
}
