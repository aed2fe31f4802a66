//! A proof as a numbered tree of text. `docs/proofs.md` describes the format.

use std::fmt::{self, Write};
use std::iter::Peekable;

use refute_specs::program::Variable;
use refute_specs::{Expr, Name, notation};

use crate::checker::Arithmetic;
use crate::proof::{End, Induction, Lemma, Move, Proof, Step};

const FORMAT: u32 = 1;
const HEADING: &str = "cargo refute proof, format ";
const LAST: &str = "qed: all else holds by arithmetic";
const DEEPEST: usize = 100;
const ENDS: [(&str, End); 3] = [
    ("by simplification", End::Simplification),
    ("by linear arithmetic", End::Solver(Arithmetic::Linear)),
    ("by nonlinear arithmetic", End::Solver(Arithmetic::Nonlinear)),
];

#[derive(Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// With its format. It must be left as it is.
    Newer(u32),
    /// With the line.
    Malformed(usize, String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer(format) => write!(out, "it is in format {format}, and this release reads format {FORMAT}"),
            Self::Malformed(line, why) => write!(out, "line {line}: {why}"),
        }
    }
}

fn list(values: &[Expr]) -> String {
    Vec::from_iter(values.iter().map(Expr::to_string)).join(", ")
}

/// Names come from the user's code, and must not start a line of their own.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Lemma {
    pub fn heading(&self) -> String {
        let variables = Vec::from_iter(self.variables.iter().map(|each| format!("{}: {}", each.name, each.ty)));
        format!("lemma {}({}): {}", self.name, variables.join(", "), self.claim)
    }
}

impl Step {
    /// Its lines, under a numbered heading.
    pub fn text(&self, number: &str, heading: &str) -> String {
        let indent = "   ".repeat(number.matches('.').count());
        let mut text = format!("{indent}{number}. {}\n", one_line(heading));
        for each in &self.moves {
            let _ = match each {
                Move::Unfold(function) => writeln!(text, "{indent}   unfold {function}"),
                Move::Use(name, values) => writeln!(text, "{indent}   use {name}({})", list(values)),
                Move::Induct(measure, values) => writeln!(text, "{indent}   induct on {measure}: holds({})", list(values)),
            };
        }
        let headings: Vec<String> = match &self.end {
            End::Split(parts) => parts.iter().map(|(part, _)| format!("part: {part}")).collect(),
            End::Cases(test, _) => vec![format!("case: {test}"), "otherwise".to_owned()],
            End::Cut(claims, _) => claims.iter().map(|(claim, _)| format!("have: {claim}")).chain(["qed".to_owned()]).collect(),
            end => return format!("{text}{indent}   {}\n", ENDS.iter().find(|(_, own)| own == end).expect("the rest have words").0),
        };
        text.extend(self.children().into_iter().zip(headings).enumerate().map(|(at, (child, heading))| child.text(&format!("{number}.{}", at + 1), &heading)));
        text
    }
}

impl Proof {
    /// How many numbered items come before its first step.
    pub fn preamble(&self) -> usize {
        self.lemmas.len() + self.contracts.len() + self.loops.len() + usize::from(self.recursion.is_some())
    }

    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let lines = Vec::from_iter(lines.filter(|(line, _)| !line.is_empty() && !line.starts_with("//")));
        let mut reader = Reader { lines: lines.into_iter().peekable(), line: 1 };
        match reader.after(HEADING).map(str::parse) {
            Some(Ok(FORMAT)) => reader.proof().map_err(|why| Unreadable::Malformed(reader.line, why)),
            Some(Ok(newer)) if newer > FORMAT => Err(Unreadable::Newer(newer)),
            _ => Err(Unreadable::Malformed(reader.line, format!("expected `{HEADING}{FORMAT}`"))),
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADING}{FORMAT}\nof {}", one_line(&self.obligation))?;
        let mut numbers = (1..).map(|number: usize| number.to_string());
        let mut next = || numbers.next().unwrap_or_default();
        self.lemmas.iter().try_for_each(|lemma| write!(out, "\n{}", lemma.proof.text(&next(), &lemma.heading())))?;
        self.contracts.iter().try_for_each(|id| writeln!(out, "\n{}. contract of {}", next(), one_line(id)))?;
        for (at, Induction { function, invariants, measure }) in self.loops.iter().enumerate() {
            writeln!(out, "\n{}. loop {}, in `{}`", next(), at + 1, one_line(function))?;
            invariants.iter().try_for_each(|invariant| writeln!(out, "   invariant {invariant}"))?;
            measure.iter().try_for_each(|measure| writeln!(out, "   measure {measure}"))?;
        }
        self.recursion.iter().try_for_each(|measure| writeln!(out, "\n{}. recursion\n   measure {measure}", next()))?;
        self.steps.iter().try_for_each(|(statement, step)| write!(out, "\n{}", step.text(&next(), statement)))?;
        writeln!(out, "\n{}. {LAST}", next())
    }
}

struct Reader<'a> {
    lines: Peekable<std::vec::IntoIter<(&'a str, usize)>>,
    /// The one that was looked at last.
    line: usize,
}

fn expression(text: &str) -> Result<Expr, String> {
    notation::parse(text).map_err(|mistake| mistake.message)
}

fn call(text: &str) -> Result<(Name, Vec<Expr>), String> {
    if let Expr::Call(name, values) = expression(text)? { Ok((name, values)) } else { Err("expected a name and its values in brackets".to_owned()) }
}

impl<'a> Reader<'a> {
    /// The rest of the next line, if it starts so.
    fn after(&mut self, start: &str) -> Option<&'a str> {
        let &(text, line) = self.lines.peek()?;
        self.line = line;
        text.strip_prefix(start).inspect(|_| _ = self.lines.next())
    }

    fn proof(&mut self) -> Result<Proof, String> {
        let mut proof = Proof { obligation: self.after("of ").ok_or("expected `of` and the obligation's id")?.to_owned(), ..Proof::default() };
        // Each kind of item comes after all of the kinds before it.
        let mut stage = 0;
        for number in (1..).map(|number: usize| number.to_string()) {
            let heading = self.after(&format!("{number}. ")).ok_or(format!("expected step {number}"))?;
            let mut enter = |own: usize| (std::mem::replace(&mut stage, own) <= own).then_some(()).ok_or(format!("step {number} is out of order"));
            if heading == LAST {
                break;
            } else if let Some(rest) = heading.strip_prefix("lemma ") {
                enter(0)?;
                proof.lemmas.push(self.lemma(rest, &number)?);
            } else if let Some(id) = heading.strip_prefix("contract of ") {
                enter(1)?;
                proof.contracts.push(id.to_owned());
            } else if let Some(function) = heading.strip_prefix(&format!("loop {}, in `", proof.loops.len() + 1)).and_then(|rest| rest.strip_suffix('`')) {
                enter(2)?;
                let invariants = std::iter::from_fn(|| self.after("invariant ")).map(expression).collect::<Result<_, _>>()?;
                proof.loops.push(Induction { function: function.to_owned(), invariants, measure: self.after("measure ").map(expression).transpose()? });
            } else if heading == "recursion" && proof.recursion.is_none() {
                enter(3)?;
                proof.recursion = Some(expression(self.after("measure ").ok_or("expected `measure`")?)?);
            } else {
                enter(4)?;
                proof.steps.push((heading.to_owned(), self.step(&number)?));
            }
        }
        if self.after("").is_some() { Err("there is more after the last step".to_owned()) } else { Ok(proof) }
    }

    fn lemma(&mut self, heading: &str, number: &str) -> Result<Lemma, String> {
        let parts = heading.split_once('(').and_then(|(name, rest)| Some((name, rest.split_once("):")?)));
        let (name, (variables, claim)) = parts.ok_or("expected `lemma name(x: int): claim`")?;
        let variable = |text: &str| {
            let (name, ty) = text.split_once(':').ok_or("expected a variable and its type")?;
            Ok(Variable { name: Name::new(name.trim()), ty: notation::parse_type(ty).map_err(|mistake| mistake.message)?, limits: None })
        };
        let variables = variables.split(',').filter(|text| !text.trim().is_empty()).map(variable).collect::<Result<_, String>>()?;
        Ok(Lemma { name: Name::new(name.trim()), variables, claim: expression(claim)?, proof: self.step(number)? })
    }

    fn next_move(&mut self) -> Option<Result<Move, String>> {
        if let Some(function) = self.after("unfold ") {
            Some(Ok(Move::Unfold(function.to_owned())))
        } else if let Some(instance) = self.after("use ") {
            Some(call(instance).map(|(name, values)| Move::Use(name, values)))
        } else {
            let parts = self.after("induct on ")?.split_once(": holds").ok_or("expected `induct on measure: holds(values)`".to_owned());
            Some(parts.and_then(|(measure, values)| Ok(Move::Induct(expression(measure)?, call(&format!("holds{values}"))?.1))))
        }
    }

    fn step(&mut self, number: &str) -> Result<Step, String> {
        if number.matches('.').count() > DEEPEST {
            return Err(format!("steps are nested more than {DEEPEST} deep"));
        }
        let moves = std::iter::from_fn(|| self.next_move()).collect::<Result<_, _>>()?;
        if let Some(method) = self.after("by ") {
            let end = ENDS.into_iter().find(|(words, _)| words[3..] == *method).ok_or(format!("there is no method `{method}`"))?.1;
            return Ok(Step { moves, end });
        }
        let (mut kinds, mut claims, mut last) = (Vec::new(), Vec::new(), None);
        while last.is_none() && let own = format!("{number}.{}", kinds.len() + 1) && let Some(heading) = self.after(&format!("{own}. ")) {
            let (kind, claim) = heading.split_once(": ").unzip();
            kinds.push(kind.unwrap_or(heading));
            match claim.map(expression).transpose()? {
                Some(claim) => claims.push((claim, self.step(&own)?)),
                None => last = Some(self.step(&own)?),
            }
        }
        let end = match (&kinds[..], last) {
            ([_, ..], None) if kinds.iter().all(|kind| *kind == "part") => End::Split(claims),
            (["case", "otherwise"], Some(other)) if let Some((test, step)) = claims.pop() => End::Cases(test, [step, other].into()),
            ([earlier @ .., "qed"], Some(rest)) if earlier.iter().all(|kind| *kind == "have") => End::Cut(claims, rest.into()),
            _ => return Err(format!("step {number} needs `by`, or else parts, two cases, or claims and `qed`")),
        };
        Ok(Step { moves, end })
    }
}
