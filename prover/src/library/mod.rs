//! The lemmas and steps of a project's proofs and of the starter set, and which are nearest to a goal.
//! None is trusted: each is checked again before it is used.

mod features;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use refute_specs::{Expr, notation};

use crate::kernel::locked;
use crate::proof::{Lemma, Proof, Step};
use crate::sequent::Sequent;
use features::{Features, Weights};

pub(crate) const STARTER: &str = include_str!("starter.proof");

/// One vector for each text. None if they are not to be had.
pub type Embed<'a> = &'a (dyn Fn(&[String], Instant) -> Option<Vec<Vec<f32>>> + Sync);

enum Subject {
    Lemma(usize),
    Step(usize),
}

pub struct Entry {
    pub proof: Arc<Proof>,
    subject: Subject,
    pub claim: Expr,
    /// With its proof.
    pub text: String,
    features: Features,
}

impl Entry {
    pub fn lemma(&self) -> Option<&Lemma> {
        if let Subject::Lemma(at) = self.subject { Some(&self.proof.lemmas[at]) } else { None }
    }

    pub fn example(&self) -> Option<&Step> {
        if let Subject::Step(at) = self.subject { Some(&self.proof.steps[at].1) } else { None }
    }

    fn heading(&self) -> String {
        self.text.lines().next().unwrap_or_default().trim_start_matches("1. ").to_owned()
    }
}

pub struct Library<'a> {
    entries: Vec<Entry>,
    weights: Weights,
    embed: Option<Embed<'a>>,
    vectors: OnceLock<Option<Vec<Vec<f32>>>>,
    /// By the text that was embedded.
    similarities: Mutex<HashMap<String, Option<Vec<f32>>>>,
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

impl<'a> Library<'a> {
    pub fn new(proofs: Vec<Proof>, embed: Option<Embed<'a>>) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        for proof in [Proof::parse(STARTER).expect("a test reads it")].into_iter().chain(proofs).map(Arc::new) {
            let lemmas = proof.lemmas.iter().enumerate().map(|(at, lemma)| (Subject::Lemma(at), lemma.claim.clone(), lemma.proof.text("1", &lemma.heading()), lemma.name.to_string()));
            // A step that the solver took alone teaches nothing.
            let steps = proof.steps.iter().enumerate().filter(|(_, (_, step))| !step.is_direct()).filter_map(|(at, (statement, step))| {
                let claim = notation::parse(statement.split_once(": ")?.1).ok()?;
                Some((Subject::Step(at), claim.clone(), step.text("1", &format!("show {claim}")), String::new()))
            });
            for (subject, claim, text, name) in lemmas.chain(steps) {
                if entries.iter().all(|known| known.text != text) {
                    entries.push(Entry { proof: proof.clone(), subject, features: Features::of_entry(&claim, &name), claim, text });
                }
            }
        }
        let weights = Weights::of(entries.iter().map(|entry| &entry.features));
        Self { entries, weights, embed, vectors: OnceLock::new(), similarities: Mutex::default() }
    }

    /// None without an endpoint, or if it fails.
    fn by_embeddings(&self, sequent: &Sequent, deadline: Instant) -> Option<Vec<f32>> {
        let (embed, text) = (self.embed?, format!("show {}", sequent.conclusion));
        let vectors = self.vectors.get_or_init(|| embed(&Vec::from_iter(self.entries.iter().map(Entry::heading)), deadline)).as_ref()?;
        let similarities = || {
            let own = embed(std::slice::from_ref(&text), deadline)?.pop()?;
            Some(Vec::from_iter(vectors.iter().map(|vector| cosine(vector, &own))))
        };
        locked(&self.similarities).entry(text.clone()).or_insert_with(similarities).clone().filter(|all| all.len() == self.entries.len())
    }

    /// The nearest comes first.
    pub fn nearest(&self, sequent: &Sequent, count: usize, deadline: Instant) -> Vec<&Entry> {
        if count == 0 {
            return Vec::new();
        }
        let similarities = self.by_embeddings(sequent, deadline).unwrap_or_else(|| {
            let own = Features::of_goal(sequent);
            self.entries.iter().map(|entry| self.weights.similarity(&own, &entry.features)).collect()
        });
        let mut ranked = Vec::from_iter(self.entries.iter().zip(similarities).filter(|(_, similarity)| *similarity > 0.0));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().take(count).map(|(entry, _)| entry).collect()
    }
}
