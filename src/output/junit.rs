//! `--format junit`, within Jenkins's schema: a suite for each target, a case for each obligation.

use std::io;

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::escape::printable;
use super::summary::{Summary, cover_line};
use crate::check::Verdict;
use crate::exit::Exit;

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

    fn count(self, results: &[Summary]) -> String {
        results.iter().filter(|result| Self::of(result) == Some(self)).count().to_string()
    }
}

pub fn document(results: &[Summary]) -> Result<String> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attribute(("name", "cargo refute"))
        .with_attributes(totals(results).iter().map(|(name, value)| (*name, value.as_str())))
        .write_inner_content(|xml| {
            results.chunk_by(|a, b| a.target == b.target).try_for_each(|each| suite(xml, each))
        })?;
    // XML has no way to write most controls. Their Rust escapes have no markup in them.
    Ok(printable(&String::from_utf8(xml.into_inner())?))
}

fn totals(results: &[Summary]) -> [(&'static str, String); 4] {
    [
        ("tests", results.len().to_string()),
        ("failures", Mark::Failure.count(results)),
        ("errors", Mark::Error.count(results)),
        ("time", format!("{:.3}", results.iter().map(|result| result.seconds).sum::<f64>())),
    ]
}

fn suite(xml: &mut Xml, results: &[Summary]) -> io::Result<()> {
    xml.create_element("testsuite")
        .with_attribute(("name", &*results[0].target))
        .with_attributes(totals(results).iter().map(|(name, value)| (*name, value.as_str())))
        .with_attribute(("skipped", &*Mark::Skipped.count(results)))
        .write_inner_content(|xml| results.iter().try_for_each(|result| case(xml, result)))?;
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
