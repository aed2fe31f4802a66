//! Puts clauses on a function for one build, each behind a switch.

use super::{Clause, Function, Role};
use crate::{Change, Patch, Switch};

/// The numbers below are left to mutants.
const FIRST_VARIANT: u32 = 1 << 24;

/// What a run is to do. A clause is known by its number.
#[derive(Clone, Copy)]
pub enum Trial {
    /// A run that fails before the function returns is dropped, so only a clause can fail.
    OnlyReturning,
    /// Each run that returns fails, which shows that there is one.
    Return,
    /// The clause must hold on return. For a precondition: it must have held on entry.
    Claim(usize),
    /// The inputs that break this precondition are left out.
    Assume(usize),
}

impl Trial {
    pub fn switch(self) -> Switch {
        let offset = match self {
            Self::OnlyReturning => 0,
            Self::Return => 1,
            Self::Claim(number) => 2 + 2 * number,
            Self::Assume(number) => 3 + 2 * number,
        };
        Switch::Variant(FIRST_VARIANT + offset as u32)
    }

    /// Only the harness's own call is judged: not a recursive one, nor one that makes an input.
    fn is_on(self) -> String {
        let is_harnessed = "kani::spec::clause::is_harnessed(&__refute_call)";
        format!("{} && {is_harnessed}", self.switch().test())
    }
}

/// The hook is declared here, since a crate of edition 2015 has no path to the facade.
fn excuse(is_excused: bool) -> String {
    format!(
        "{{ unsafe extern \"Rust\" {{ safe fn __refute_excuse(is_excused: bool); }} \
         if {} {{ __refute_excuse({is_excused}); }} true }}",
        Trial::OnlyReturning.is_on()
    )
}

impl Function {
    fn patch(&self, changes: Vec<Change>) -> Patch {
        Patch { file: self.file.clone(), changes }
    }

    /// After the function's own preconditions, on which ours may rely.
    fn requires(&self, rank: i64, condition: &str) -> Change {
        let text = format!("#[refute::requires({condition})] ");
        Change { rank, ..Change::insert(self.after_attributes, text) }
    }

    /// Before the function's own postconditions, which would otherwise end a run first.
    fn ensures(&self, rank: i64, condition: &str) -> Change {
        let text = format!("#[refute::ensures(|{}| {condition})] ", self.scope.result);
        Change { rank, ..Change::insert(self.start, text) }
    }

    /// Gives it a contract that says nothing, and so a harness. Rustdoc must see this.
    pub fn frame(&self) -> Patch {
        self.patch(vec![
            self.ensures(-3, &excuse(false)),
            self.ensures(-2, &format!("!({})", Trial::Return.is_on())),
            // Old values are the last thing before the body, so no failure of a clause is excused.
            self.ensures(i64::MAX, &format!("old({0}) && {0}", excuse(true))),
        ])
    }

    /// It goes within the [`Self::frame`].
    pub fn trial(&self, number: usize, clause: &Clause) -> Patch {
        let (rank, is_claimed) = (number as i64, Trial::Claim(number).is_on());
        let condition = clause.condition(&self.scope, Some(&is_claimed));
        self.patch(match clause.role {
            Role::Ensures => vec![self.ensures(rank, &format!("!({is_claimed}) || ({condition})"))],
            Role::Requires => vec![
                self.requires(
                    rank,
                    &format!("!({}) || ({condition})", Trial::Assume(number).is_on()),
                ),
                self.ensures(rank, &format!("old(!({is_claimed}) || ({condition}))")),
            ],
        })
    }

    /// The clauses just as the user would paste them. Rustdoc must see this.
    pub fn pasted(&self, clauses: &[&Clause]) -> Patch {
        let mut text = String::from_iter(clauses.iter().map(|it| it.attribute(&self.scope) + " "));
        if clauses.is_empty() {
            text += "#[refute::requires(true)] ";
        }
        self.patch(vec![Change::insert(self.after_attributes, text)])
    }
}
