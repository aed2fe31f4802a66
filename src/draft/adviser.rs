//! Asks a model for clauses, and tells it what became of them.

use std::path::Path;
use std::time::{Duration, Instant};

use refute_harnessgen::draft::{Function, Role, Sentence};
use refute_prover::endpoint::{Chat, Spent, json_in};
use serde::Serialize;
use serde_json::Value;

use super::candidates::{Candidates, Source, Status};
use super::prompt;
use crate::check::Failure;
use crate::output::wording;
use crate::{console, model};

/// Of each role, in one reply.
const MOST_CLAUSES: usize = 8;
const LONGEST_CLAUSE: usize = 400;
/// The limits that matter are those on each request and on their number.
const PATIENCE: Duration = Duration::from_secs(24 * 3600);

pub struct Adviser<'a> {
    chat: Chat,
    function: &'a Function,
    file: &'a Path,
    account: Account,
    /// The numbers of the candidates that it has proposed, whether or not it was the first to.
    proposed: Vec<usize>,
    /// How many faults it had been told of when it was last asked.
    faults_told: Option<usize>,
    is_gone: bool,
}

#[derive(Default, Serialize)]
pub struct Account {
    #[serde(flatten)]
    pub spent: Spent,
    /// The clauses that were never compiled.
    pub refused: Vec<Refusal>,
    /// Why a call gave no clauses.
    pub troubles: Vec<String>,
}

#[derive(Serialize)]
pub struct Refusal {
    pub text: String,
    pub reason: String,
}

impl<'a> Adviser<'a> {
    pub fn new(chat: Chat, function: &'a Function, file: &'a Path) -> Self {
        let (account, proposed) = Default::default();
        Self { chat, function, file, account, proposed, faults_told: None, is_gone: false }
    }

    pub fn into_account(self) -> Account {
        Account { spent: self.chat.spent(), ..self.account }
    }

    /// Asks, unless there is no new fault to tell of. Says whether it did.
    pub fn advise(&mut self, candidates: &mut Candidates, failure: Option<&Failure>) -> bool {
        let faults = self.faults(candidates, failure);
        if self.is_gone || self.faults_told == Some(faults.len()) {
            return false;
        } else if self.faults_told.replace(faults.len()).is_none() {
            let Function { name, lines, .. } = self.function;
            let what = format!(
                "the source and comments of `{name}` ({}:{}-{}), the names of its types' fields, \
                 and then clauses, compiler errors and failing inputs; -v shows each prompt",
                self.file.display(),
                lines.start(),
                lines.end()
            );
            model::disclose(self.chat.address(), &what);
        }
        let held = candidates.contract().into_iter().map(|number| &candidates[number].clause);
        let held = held.map(|clause| format!("{} `{clause}` is in the contract", clause.role));
        let feedback = if faults.is_empty() { faults } else { held.chain(faults).collect() };
        let request = prompt::request(self.function, &feedback);
        match self.chat.ask(prompt::RULES, &request, Instant::now() + PATIENCE) {
            Ok(reply) => self.read(&reply, candidates),
            Err(trouble) => {
                self.is_gone = trouble.is_final();
                self.note(trouble.to_string());
            }
        }
        true
    }

    fn note(&mut self, trouble: String) {
        console::warning(&format!("the model gave no clauses: {trouble}"));
        self.account.troubles.push(trouble);
    }

    fn faults(&self, candidates: &Candidates, failure: Option<&Failure>) -> Vec<String> {
        let on = |failure: &Failure| wording::inputs(&failure.inputs);
        let judged = self.proposed.iter().filter_map(|&number| {
            let (clause, is_precondition) =
                (&candidates[number].clause, candidates[number].is_precondition());
            let fault = match &candidates[number].status {
                Status::Refuted(it) if is_precondition => {
                    format!("leaves out {}, on which the function returns", on(it))
                }
                Status::Refuted(it) => format!("is false for {}", on(it)),
                Status::Pruned => "is false on some runs".to_owned(),
                Status::DoesNotCompile(error) => format!("does not compile: {error}"),
                Status::Undecided(why) => format!("could not be decided: {why}"),
                _ => return None,
            };
            Some(format!("{} `{clause}` {fault}", clause.role))
        });
        let Account { refused, troubles, .. } = &self.account;
        (judged)
            .chain(refused.iter().map(|it| format!("`{}` was refused: {}", it.text, it.reason)))
            .chain(troubles.iter().map(|trouble| format!("a reply was of no use: {trouble}")))
            .chain(failure.map(|it| format!("the function fails for {}: {}", on(it), it.message)))
            .collect()
    }

    fn read(&mut self, reply: &str, candidates: &mut Candidates) {
        console::detail("Reply", reply);
        let document = json_in(reply).unwrap_or_default();
        let lists = [Role::Requires, Role::Ensures].map(|role| (role, &document[role.to_string()]));
        if lists.iter().all(|(_, list)| list.is_null()) {
            return self
                .note("its reply has no JSON object with `requires` or `ensures`".to_owned());
        }
        for (role, list) in lists.into_iter().filter(|(_, list)| !list.is_null()) {
            let items = list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice);
            for (at, item) in items.iter().enumerate().take(MOST_CLAUSES + 1) {
                let claim = item.as_str().or(item["claim"].as_str());
                let clause = match claim {
                    _ if at == MOST_CLAUSES => {
                        Err(format!("only {MOST_CLAUSES} of a kind are read"))
                    }
                    Some(text) if text.len() <= LONGEST_CLAUSE => {
                        self.function.scope.parse(role, text)
                    }
                    Some(_) => Err(format!("it is longer than {LONGEST_CLAUSE} bytes")),
                    None => Err("it is neither a string nor an object with a `claim`".to_owned()),
                };
                match clause {
                    Ok(clause) => {
                        let number = candidates.propose(clause, self.quoted(&item["quote"]));
                        self.proposed.extend((!self.proposed.contains(&number)).then_some(number));
                    }
                    Err(reason) => {
                        let text = claim.map_or_else(|| item.to_string(), str::to_owned);
                        let text: String = text.chars().take(LONGEST_CLAUSE).collect();
                        if self.account.refused.iter().all(|known| known.text != text) {
                            self.account.refused.push(Refusal { text, reason });
                        }
                    }
                }
            }
        }
    }

    /// The sentence, if the comment really has it and no rule has read it.
    fn quoted(&self, quote: &Value) -> Source {
        let bare = |text: &str| String::from_iter(text.chars().filter(|it| it.is_alphanumeric()));
        let quote = quote.as_str().map(bare).filter(|quote| !quote.is_empty());
        let is_it = |sentence: &&Sentence| Some(bare(&sentence.text)) == quote;
        Source::Model { quoting: self.function.documentation.unread.iter().find(is_it).cloned() }
    }
}
