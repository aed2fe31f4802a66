//! An audit for a reader.

use anstyle::Style;
use refute_harnessgen::AssumptionOrigin;

use super::review::{
    CallSite, Callers, Check, Consistency, Entrance, Keeping, Label, Labelled, Need, Review,
    Reviewed, Unreachable,
};
use crate::check::Verdict;
use crate::console::{BAD, DOUBTFUL, GOOD};
use crate::output::escape::{printable, printable_line};
use crate::output::human::inputs;

const BOLD: Style = Style::new().bold();
/// That of the column of statuses, and the gap after it.
const WIDTH: usize = 14;

#[derive(Default)]
struct Text(Vec<String>);

impl Text {
    fn row(&mut self, style: Style, status: &str, words: &str) {
        let words = printable(words);
        let mut lines = words.lines();
        self.0.push(format!(
            "{style}{status:>WIDTH$}{style:#}  {}",
            lines.next().unwrap_or_default()
        ));
        self.0.extend(lines.map(|line| format!("{:WIDTH$}  {line}", "")));
    }

    fn more(&mut self, words: &str) {
        self.row(Style::new(), "", words);
    }

    fn limits(&mut self, limits: Option<&String>) {
        limits
            .iter()
            .for_each(|limits| self.more(&format!("(only within these limits: {limits})")));
    }

    fn entrance(&mut self, Entrance { entry_point, inputs: given }: &Entrance) {
        let given =
            if given.is_empty() { String::new() } else { format!("\ninput: {}", inputs(given)) };
        self.more(&format!("replayed from {entry_point}{given}"));
    }

    fn label(&mut self, witness: &Labelled, shows_calls: bool) {
        let entries =
            Vec::from_iter(witness.reached_by.iter().map(|each| &*each.entry_point)).join(", ");
        self.more(&match witness.label {
            Label::PublicApi => {
                format!("this failure is reachable from the public API, through {entries}")
            }
            Label::LocalOnly => {
                "this failure is local only: no public function leads to it".to_owned()
            }
            Label::Unknown => format!(
                "whether the public API leads to this failure is unknown: {}",
                witness.reason.as_deref().unwrap_or_default()
            ),
        });
        for (entries, words) in
            [(&witness.not_reached_by, "not through"), (&witness.undecided_for, "perhaps through")]
        {
            if !entries.is_empty() && witness.label == Label::PublicApi {
                self.more(&format!("{words} {}", entries.join(", ")));
            }
        }
        self.limits(witness.limits.as_ref());
        let is_news = |each: &&Entrance| shows_calls && each.inputs != witness.failure.inputs;
        witness.reached_by.iter().filter(is_news).for_each(|entrance| self.entrance(entrance));
    }

    fn failure(&mut self, style: Style, status: &str, prefix: &str, witness: &Labelled) {
        let failure = &witness.failure;
        let place =
            failure.location.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
        self.row(
            style,
            status,
            &format!("{prefix}{}{place}", failure.message.lines().next().unwrap_or_default()),
        );
        if !failure.inputs.is_empty() {
            self.more(&format!("input: {}", inputs(&failure.inputs)));
        }
    }

    fn need(&mut self, need: &Need) {
        match need {
            Need::Needed { witness } => {
                self.failure(GOOD, "needed", "it hides: ", witness);
                self.label(witness, false);
            }
            Need::Unneeded { verdict, limits } => {
                let words = match verdict {
                    Verdict::Proved | Verdict::Bounded => {
                        format!("without it, the obligation is still {}", verdict.word())
                    }
                    _ => "no input that it leaves out fails".to_owned(),
                };
                self.row(DOUBTFUL, "not needed", &words);
                self.limits(limits.as_ref());
            }
            Need::Unknown { reason } => {
                self.row(DOUBTFUL, "unknown", &format!("whether it is needed: {reason}"))
            }
        }
    }

    fn callers(&mut self, Callers { function, reason, sites, .. }: &Callers) {
        reason.iter().for_each(|reason| {
            self.row(
                DOUBTFUL,
                "unknown",
                &format!("whether callers of {function} keep it: {reason}"),
            )
        });
        for CallSite { caller, location, status, reason, limits, witness, .. } in sites {
            let call = format!("where {caller} calls {function}, at {location}");
            match status {
                Keeping::Guaranteed => self.row(GOOD, "guaranteed", &call),
                Keeping::Unknown => self.row(
                    DOUBTFUL,
                    "unknown",
                    &format!("{call}\n{}", reason.as_deref().unwrap_or_default()),
                ),
                Keeping::Violated => self.row(BAD, "VIOLATED", &call),
            }
            self.limits(limits.as_ref());
            witness.iter().for_each(|entrance| self.entrance(entrance));
        }
    }

    fn unreachable(
        &mut self,
        Unreachable { kind, text, location, because_of_assumptions, limits }: &Unreachable,
    ) {
        let what =
            if *kind == Check::Cover { format!("the cover `{text}`") } else { format!("`{text}`") };
        self.row(
            DOUBTFUL,
            "unreachable",
            &format!(
                "{what} at {location}{}",
                if *because_of_assumptions { ", because of the assumptions" } else { "" }
            ),
        );
        self.limits(limits.as_ref());
    }

    fn review(&mut self, review: &Review) {
        self.0.push(format!(
            "{BOLD}{}{BOLD:#}  {}  {}",
            printable_line(&review.name),
            printable_line(&review.location),
            review.verdict.word()
        ));
        review.allowed_because.iter().for_each(|reason| self.row(DOUBTFUL, "allowed", reason));
        let (reviewed, others): (Vec<_>, Vec<_>) = review
            .assumptions
            .iter()
            .partition(|each| each.need.is_some() || !each.callers.is_empty());
        match &review.consistency {
            Consistency::Consistent if reviewed.is_empty() => {
                self.more("it assumes nothing of its inputs")
            }
            Consistency::Consistent => {
                self.row(GOOD, "consistent", "the assumptions can all hold together")
            }
            Consistency::Unknown { reason } => self.row(
                DOUBTFUL,
                "unknown",
                &format!("whether the assumptions can all hold: {reason}"),
            ),
            Consistency::Contradictory { conflict, minimal } => {
                self.row(
                    BAD,
                    "CONTRADICTORY",
                    if *minimal {
                        "no input meets this minimal set of assumptions:"
                    } else {
                        "no input meets these assumptions:"
                    },
                );
                for Reviewed { assumption, .. } in review
                    .assumptions
                    .iter()
                    .filter(|each| conflict.contains(&each.assumption.name))
                {
                    self.more(&format!(
                        "  {}: {}  ({})",
                        assumption.name,
                        one_line(&assumption.statement),
                        assumption.location
                    ));
                }
            }
        }
        review.unreachable.iter().for_each(|each| self.unreachable(each));
        for Reviewed { assumption, .. } in others
            .into_iter()
            .filter(|each| matches!(each.assumption.origin, AssumptionOrigin::Stub))
        {
            self.row(DOUBTFUL, "not reviewed", &assumption.statement);
        }
        for witness in &review.witnesses {
            self.failure(BAD, "witness", "", witness);
            witness.path.iter().for_each(|path| self.more(path));
            self.label(witness, true);
        }
        for Reviewed { assumption, need, callers } in reviewed {
            let (name, rest) = (
                printable_line(&assumption.name),
                printable(&format!(
                    "{}  ({})",
                    one_line(&assumption.statement),
                    assumption.location
                )),
            );
            self.0.push(format!("\n  {BOLD}{name}{BOLD:#}: {rest}"));
            need.iter().for_each(|need| self.need(need));
            callers.iter().for_each(|callers| self.callers(callers));
        }
        self.0.push(String::new());
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn summary(reviews: &[Review]) -> String {
    let assumptions = || reviews.iter().flat_map(|review| &review.assumptions);
    let needs = |is: fn(&Need) -> bool| {
        assumptions().filter(|each| each.need.as_ref().is_some_and(is)).count()
    };
    let kept = |status| assumptions().filter(|each| each.keeping() == Some(status)).count();
    let has_limits = |each: &&Reviewed| {
        each.callers.iter().flat_map(|callers| &callers.sites).any(|site| site.limits.is_some())
    };
    let limited = assumptions()
        .filter(|each| each.keeping() == Some(Keeping::Guaranteed))
        .filter(has_limits)
        .count();
    let counts = [
        (
            reviews
                .iter()
                .filter(|review| matches!(review.consistency, Consistency::Contradictory { .. }))
                .count(),
            "contradictory",
        ),
        (needs(|need| matches!(need, Need::Needed { .. })), "needed"),
        (needs(|need| matches!(need, Need::Unneeded { .. })), "not needed"),
        (kept(Keeping::Guaranteed) - limited, "guaranteed by callers"),
        (limited, "guaranteed within limits"),
        (kept(Keeping::Violated), "violated by callers"),
        (kept(Keeping::Unknown), "unknown of callers"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{count} {words}"))
        .collect();
    let mut text = if counts.is_empty() {
        "no assumption to review".to_owned()
    } else {
        format!("assumptions: {}", counts.join(", "))
    };
    let public = std::collections::BTreeSet::from_iter(
        assumptions()
            .flat_map(|each| &each.callers)
            .filter(|callers| callers.public)
            .map(|callers| &*callers.function),
    );
    if !public.is_empty() {
        text += &format!(
            "\nother crates can call these with anything, as they are public: {}",
            printable(&Vec::from_iter(public).join(", "))
        );
    }
    text
}

/// If `is_quiet`, only the reviews that fail the run are shown.
pub fn of(reviews: &[Review], is_quiet: bool) -> String {
    let mut text = Text::default();
    reviews
        .iter()
        .filter(|review| !is_quiet || review.fails())
        .for_each(|review| text.review(review));
    text.0.push(summary(reviews));
    text.0.join("\n")
}
