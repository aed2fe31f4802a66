//! `--format junit`, within Jenkins's schema: a suite for each target, a case for each obligation.

use std::io;

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::escape::printable;
use super::summary::{Summary, cover_line};
use crate::check::Verdict;
use crate::exit::Exit;
use crate::lock::Difference;

type Xml = Writer<Vec<u8>>;

/// How a case did not pass. Failures are what gives the exit status 1, and errors what gives 3.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Failure,
    Error,
    Skipped,
}

impl Mark {
    fn of(result: &Summary) -> Option<Self> {
        match result.exit {
            Exit::Failure => Some(Self::Failure),
            Exit::Unknown | Exit::Error => Some(Self::Error),
            Exit::Success => {
                let is_skipped = result.allowance.is_some() || result.verdict == Verdict::Skipped;
                is_skipped.then_some(Self::Skipped)
            }
        }
    }

    fn element(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Error => "error",
            Self::Skipped => "skipped",
        }
    }

    fn count(self, results: &[Summary]) -> usize {
        results.iter().filter(|result| Self::of(result) == Some(self)).count()
    }
}

pub fn document(results: &[Summary], differences: &[Difference]) -> Result<String> {
    let weaker = Vec::from_iter(Difference::weaker(differences));
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attribute(("name", "cargo refute"))
        .with_attributes(
            totals(results, weaker.len()).iter().map(|(name, value)| (*name, value.as_str())),
        )
        .write_inner_content(|xml| {
            results.chunk_by(|a, b| a.target == b.target).try_for_each(|each| suite(xml, each))?;
            if weaker.is_empty() { Ok(()) } else { lock_suite(xml, &weaker) }
        })?;
    // XML has no way to write most controls. Their Rust escapes have no markup in them.
    Ok(printable(&String::from_utf8(xml.into_inner())?))
}

/// With this many more cases that fail.
fn totals(results: &[Summary], more: usize) -> [(&'static str, String); 4] {
    [
        ("tests", (results.len() + more).to_string()),
        ("failures", (Mark::Failure.count(results) + more).to_string()),
        ("errors", Mark::Error.count(results).to_string()),
        ("time", format!("{:.3}", results.iter().map(|result| result.seconds).sum::<f64>())),
    ]
}

fn suite(xml: &mut Xml, results: &[Summary]) -> io::Result<()> {
    xml.create_element("testsuite")
        .with_attribute(("name", &*results[0].target))
        .with_attributes(totals(results, 0).iter().map(|(name, value)| (*name, value.as_str())))
        .with_attribute(("skipped", &*Mark::Skipped.count(results).to_string()))
        .write_inner_content(|xml| results.iter().try_for_each(|result| case(xml, result)))?;
    Ok(())
}

/// A case for each obligation that is weaker than its lock file says.
fn lock_suite(xml: &mut Xml, weaker: &[(&Difference, String)]) -> io::Result<()> {
    const NAME: &str = "refute.lock";
    let case = |xml: &mut Xml, (first, text): &(&Difference, String)| {
        let failure = |xml: &mut Xml| {
            let attributes =
                [("type", "weakened"), ("message", text.lines().next().unwrap_or_default())];
            xml.create_element("failure")
                .with_attributes(attributes)
                .write_text_content(BytesText::new(text))
                .map(drop)
        };
        let case = xml
            .create_element("testcase")
            .with_attributes([("name", &*first.id), ("classname", NAME)]);
        case.write_inner_content(failure).map(drop)
    };
    xml.create_element("testsuite")
        .with_attribute(("name", NAME))
        .with_attributes(
            totals(&[], weaker.len()).iter().map(|(name, value)| (*name, value.as_str())),
        )
        .write_inner_content(|xml| weaker.iter().try_for_each(|each| case(xml, each)))?;
    Ok(())
}

fn case(xml: &mut Xml, result: &Summary) -> io::Result<()> {
    let details = details(result);
    let content = |xml: &mut Xml| {
        let element = match Mark::of(result) {
            None => xml.create_element("system-out"),
            Some(mark) => {
                let allowed = result.allowance.as_ref().map(|reason| format!("allowed: {reason}"));
                let word = result.verdict.word();
                let message = allowed.as_deref().or(result.gist()).unwrap_or(word);
                xml.create_element(mark.element())
                    .with_attributes([("type", word), ("message", message)])
            }
        };
        element.write_text_content(BytesText::new(&details)).map(drop)
    };
    xml.create_element("testcase")
        .with_attributes([("name", &*result.name), ("classname", &*result.target)])
        .with_attribute(("time", &*format!("{:.3}", result.seconds)))
        .write_inner_content(content)?;
    Ok(())
}

fn details(result: &Summary) -> String {
    let reason = result.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let mut lines = vec![format!("{}{reason}", result.verdict.word())];
    lines.extend(result.suggestions.iter().map(|idea| format!("try: {idea}")));
    if result.failures.is_empty() {
        lines.extend(result.assumptions.iter().map(|each| format!("assuming {each}")));
    }
    lines.extend(result.covers.iter().map(cover_line));
    lines.extend(result.stats.iter().cloned());
    for failure in &result.failures {
        lines.push(format!("\n{} {}: {}", result.name, result.predicate(failure), failure.message));
        lines.extend(failure.location.iter().map(|place| format!("at {place}")));
        lines.extend(result.notes(failure));
    }
    lines.join("\n")
}
