//! The sentences that the terminal and the written draft share. None is yet made printable.

use refute_harnessgen::draft::{Role, Sentence};

use super::candidates::Source;
use super::report::{Draft, Entry, Finding, Standing};
use crate::check::Failure;
use crate::output::wording::inputs;
use crate::strength::{Fate, Mutant, Tally};

pub fn count(number: impl Into<u64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Bounded => "bounded",
            Self::Assumed => "assumed",
            Self::Unknown => "unknown",
            Self::Refuted => "refuted",
            Self::Invalid => "invalid",
            Self::Unneeded => "unneeded",
        }
    }
}

fn quoted(sentence: &Sentence) -> String {
    format!("line {}: \"{}\"", sentence.line, sentence.text)
}

fn input(failure: &Failure) -> String {
    match &failure.inputs[..] {
        [] => "its one run".to_owned(),
        all => inputs(all),
    }
}

pub fn failure(failure: &Failure) -> String {
    let place =
        failure.location.as_ref().map(|it| format!(" at {}:{}", it.file.display(), it.line));
    format!("it fails on {}: {}{}", input(failure), failure.message, place.unwrap_or_default())
}

fn kills(tally: Tally) -> String {
    let open = (tally.undecided > 0).then(|| format!(", with {} undecided", tally.undecided));
    format!(
        "kills {} of {}{}",
        tally.killed,
        count(tally.total() as u64, "mutant"),
        open.unwrap_or_default()
    )
}

impl Entry {
    fn counterexample(&self) -> Option<String> {
        self.witness.as_ref().map(|witness| match self.role {
            Role::Requires => {
                format!("it leaves out {}, on which the function returns", input(witness))
            }
            Role::Ensures => format!("it is false on {}", input(witness)),
        })
    }

    /// Its source and strength, and then whatever qualifies its verdict.
    pub fn notes(&self) -> Vec<String> {
        let source = match &self.source {
            Source::Documentation(sentence) => format!("from the comment on {}", quoted(sentence)),
            Source::Assertion { line } => format!("from the assertion on line {line}"),
            Source::Guard { line } => format!("from the guard on line {line}"),
            Source::Runs => "from observed runs".to_owned(),
            Source::Model { quoting: None } => "from the model".to_owned(),
            Source::Model { quoting: Some(it) } => {
                format!("from the model's reading of {}", quoted(it))
            }
        };
        let meaning = match (self.role, self.verdict) {
            (Role::Requires, Standing::Bounded) => Some(
                "within the bounds, it leaves out only inputs on which the function fails"
                    .to_owned(),
            ),
            (Role::Requires, Standing::Proved) => {
                Some("it leaves out only inputs on which the function fails".to_owned())
            }
            (Role::Requires, Standing::Assumed) => Some("all other verdicts rest on it".to_owned()),
            _ => self.strength.map(kills),
        };
        let repair = self.repair_of.as_ref().map(|parent| format!("a repair of `{parent}`"));
        let first = Vec::from_iter(
            [source]
                .into_iter()
                .chain(repair)
                .chain(meaning)
                .chain(self.is_present.then(|| "it is there already".to_owned())),
        )
        .join("; ");
        [first].into_iter().chain(self.counterexample()).chain(self.reason.clone()).collect()
    }
}

impl Finding {
    pub fn notes(&self) -> Vec<String> {
        match &self.reading {
            None => vec![failure(&self.witness)],
            Some(entry) if entry.role == Role::Requires => vec![
                format!("read as: it panics unless {}", entry.clause),
                format!("but it returns on {}", input(&self.witness)),
            ],
            Some(entry) => vec![
                format!("read as: {}", entry.clause),
                format!("but that is false on {}", input(&self.witness)),
            ],
        }
    }
}

impl Draft {
    /// Of the contract as a whole.
    pub fn notes(&self) -> Vec<String> {
        const ADVICE: &str = "no precondition was found that leaves out only failures; \
                              once the contract is pasted, `check` and `explain` say more";
        let own =
            self.has_precondition.then(|| "given the `requires` that it has already".to_owned());
        let failure = self.witness.iter().flat_map(|it| [failure(it), ADVICE.to_owned()]);
        let promise = self.never_panics.map(|verdict| {
            format!("that it never panics, as its comment says, is `{}`", verdict.word())
        });
        own.into_iter()
            .chain(promise)
            .chain(failure)
            .chain(self.reason.clone())
            .chain(self.strength.map(kills))
            .collect()
    }

    pub fn survivors(&self) -> Vec<String> {
        let survivors = self.mutants.iter().filter(|it| matches!(it.fate, Fate::Survived { .. }));
        let line = |it: &Mutant| {
            let place = format!("{}:{}", it.location.file.display(), it.location.line);
            format!("it accepts `{}` for `{}` at {place}", it.replacement, it.original)
        };
        survivors.map(line).collect()
    }

    pub fn unread_notes(&self) -> Vec<String> {
        self.unread.iter().map(|sentence| format!("not read: {}", quoted(sentence))).collect()
    }

    pub fn effort(&self) -> String {
        let templates = &self.templates;
        let others = [(templates.undecided, "undecided"), (templates.invalid, "did not compile")];
        let others = others.iter().filter(|(number, _)| *number > 0);
        let others = String::from_iter(others.map(|(number, fate)| format!(", {number} {fate}")));
        let model = self.model.as_ref().map_or("no model".to_owned(), |account| {
            let spent = account.spent;
            format!(
                "{} to the model, {} prompt and {} completion tokens",
                count(spent.calls, "call"),
                spent.prompt_tokens,
                spent.completion_tokens
            )
        });
        format!(
            "{}; {}: {} refuted{others}; {model}",
            count(self.rounds, "round"),
            count(templates.tried as u64, "template"),
            templates.refuted,
        )
    }
}
