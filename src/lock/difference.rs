//! How an obligation's result differs from its entry, and whether that makes it weaker.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entry::Entry;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference {
    pub id: String,
    /// From the workspace's root.
    pub lock: PathBuf,
    pub kind: Kind,
    pub locked: Option<String>,
    pub now: Option<String>,
    pub weakens: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It has come or gone. The texts are its verdicts.
    Obligation,
    /// Whether it should panic.
    Claim,
    Verdict,
    Bound,
    Assumption,
}

impl Difference {
    /// As in a diff.
    pub fn lines(&self) -> Vec<String> {
        let line = |sign: char, text: &String| match (self.kind, sign) {
            (Kind::Obligation, '-') => format!("- it was {text}, and is gone"),
            (Kind::Obligation, _) => format!("+ it is new, and {text}"),
            (Kind::Claim | Kind::Verdict, _) => format!("{sign} {text}"),
            (Kind::Bound, _) => format!("{sign} bound: {text}"),
            (Kind::Assumption, _) => format!("{sign} assuming: {text}"),
        };
        let sides = [('-', &self.locked), ('+', &self.now)].into_iter();
        sides.filter_map(|(sign, text)| Some(line(sign, text.as_ref()?))).collect()
    }

    /// For each obligation that has weakened, its first difference and a text with them all.
    pub fn weaker(all: &[Self]) -> impl Iterator<Item = (&Self, String)> {
        Self::by_obligation(all).filter(|own| own.iter().any(|it| it.weakens)).map(|own| {
            let lines = Vec::from_iter(own.iter().flat_map(Self::lines)).join("\n");
            (
                &own[0],
                format!("{} is weaker than {} says\n{lines}", own[0].id, own[0].lock.display()),
            )
        })
    }

    /// Those of each obligation, which are next to each other.
    pub fn by_obligation(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|a, b| a.id == b.id)
    }
}

pub(super) fn between(
    id: &str,
    lock: &Path,
    old: Option<&Entry>,
    new: Option<&Entry>,
) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut note = |kind, locked: Option<&str>, now: Option<&str>, weakens| {
        let (locked, now) = (locked.map(str::to_owned), now.map(str::to_owned));
        found.push(Difference {
            id: id.to_owned(),
            lock: lock.to_owned(),
            kind,
            locked,
            now,
            weakens,
        });
    };
    let [was, is] = [old, new].map(|entry| entry.map(|entry| entry.verdict.word()));
    let (Some(old), Some(new)) = (old, new) else {
        note(Kind::Obligation, was, is, new.is_none());
        return found;
    };
    if old.should_panic != new.should_panic {
        let claim = |it: &Entry| {
            Some(if it.should_panic { "it should panic" } else { "it should not panic" })
        };
        note(Kind::Claim, claim(old), claim(new), true);
    }
    if old.verdict != new.verdict {
        note(Kind::Verdict, was, is, new.verdict > old.verdict);
    }
    // Only a search that has ended knows all its bounds, and all that it needs of the environment.
    let both_hold = old.verdict.holds() && new.verdict.holds();
    if both_hold {
        let (mut lost, gained) =
            (without(&old.bounds, &new.bounds), without(&new.bounds, &old.bounds));
        for bound in gained {
            let (subject, extent) = Extent::of(bound);
            let like =
                lost.iter().position(|old| Extent::of(old).0 == subject).map(|at| lost.remove(at));
            note(
                Kind::Bound,
                like,
                Some(bound),
                like.is_none_or(|old| !extent.covers(&Extent::of(old).1)),
            );
        }
        lost.into_iter().for_each(|bound| note(Kind::Bound, Some(bound), None, false));
    }
    let environments = both_hold.then_some((&old.environment, &new.environment));
    for (old, new) in [(&old.assumptions, &new.assumptions), (&old.definitions, &new.definitions)]
        .into_iter()
        .chain(environments)
    {
        without(old, new).into_iter().for_each(|it| note(Kind::Assumption, Some(it), None, false));
        without(new, old).into_iter().for_each(|it| note(Kind::Assumption, None, Some(it), true));
    }
    found
}

/// A second copy of a line counts: the same condition may now be assumed of another variable.
fn without<'a>(lines: &'a [String], others: &[String]) -> Vec<&'a str> {
    let mut left = Vec::from_iter(lines.iter().map(String::as_str));
    for other in others {
        left.iter().position(|line| line == other).map(|at| left.remove(at));
    }
    left
}

/// How much a bound lets in.
enum Extent<'a> {
    Size(u64),
    Constructors(Vec<&'a str>),
    Other,
}

impl<'a> Extent<'a> {
    /// With the words around it, which say what is bounded.
    fn of(bound: &'a str) -> ([&'a str; 2], Self) {
        let size = |lead: &str| {
            let (before, rest) = bound.rsplit_once(lead)?;
            let (number, after) = rest.split_once(' ')?;
            Some(([before, after], Self::Size(number.parse().ok()?)))
        };
        let constructors = |(before, names): (&'a str, &'a str)| {
            ([before, ""], Self::Constructors(names.split(" or ").collect()))
        };
        let known = ["at most ", "cut off after "].into_iter().find_map(size);
        known
            .or(bound.split_once(" is made by ").map(constructors))
            .unwrap_or(([bound, ""], Self::Other))
    }

    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Size(own), Self::Size(other)) => own >= other,
            (Self::Constructors(own), Self::Constructors(other)) => {
                other.iter().all(|name| own.contains(name))
            }
            _ => false,
        }
    }
}
