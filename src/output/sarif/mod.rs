//! `--format sarif`: SARIF 2.1.0, with a result for all that affects the exit status or is allowed.

mod rules;

use std::collections::HashMap;
use std::hash::Hasher;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use refute_witnesses::Place;
use serde_json::{Value, json};

use super::escape::printable;
use super::source_line::{Columns, SourceLine};
use super::summary::{Failure, Summary};
use super::wording::{inputs, short_function, short_place};
use crate::check::Call;
use crate::exit::Exit;
use crate::lock::Difference;
use rules::Rule;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const BASE: &str = "%SRCROOT%";
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `root` is the workspace's.
pub fn document(root: &Path, summaries: &[Summary], differences: &[Difference]) -> Result<String> {
    // Code scanning looks for files from the top of the repository.
    let base = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let mut run = Run { root, base, rules: Vec::new(), fingerprints: HashMap::new() };
    let mut results = Vec::new();
    for summary in summaries {
        results.extend(summary.failures.iter().map(|failure| run.failure(summary, failure)));
        results.extend(run.verdict(summary));
    }
    results
        .extend(Difference::weaker(differences).map(|(first, text)| run.weakening(first, &text)));
    let driver = json!({
        "name": "cargo-refute",
        "version": env!("CARGO_PKG_VERSION"),
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(run.rules.iter().map(Rule::descriptor)),
    });
    let run = json!({
        "tool": { "driver": driver },
        "invocations": [{ "executionSuccessful": true }],
        "originalUriBaseIds": { BASE: { "uri": format!("file://{}", uri(&base.join(""))) } },
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    Ok(serde_json::to_string_pretty(&log)?)
}

struct Run<'a> {
    root: &'a Path,
    base: &'a Path,
    rules: Vec<Rule>,
    /// How often each has been given.
    fingerprints: HashMap<u64, usize>,
}

impl Run<'_> {
    fn verdict(&mut self, summary: &Summary) -> Option<Value> {
        let is_notable = summary.exit != Exit::Success || summary.allowance.is_some();
        let rule = Rule::of_verdict(summary.verdict).filter(|_| is_notable)?;
        let reason =
            summary.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let mut text = format!("{} is {}{reason}", summary.name, summary.verdict.word());
        text.extend(summary.suggestions.iter().map(|idea| format!("\ntry: {idea}")));
        let place = summary.location.as_ref().map(|place| (place, Columns::Bytes));
        Some(self.result(rule, summary, place, &text))
    }

    fn failure(&mut self, summary: &Summary, failure: &Failure) -> Value {
        let mut text =
            format!("{} {}: {}", summary.name, summary.predicate(failure), failure.message);
        if !failure.inputs.is_empty() {
            text += &format!("\ninput: {}", inputs(&failure.inputs));
        }
        text += &format!("\n{}", failure.confirmation());
        let place = failure.location.as_ref().or(summary.location.as_ref());
        let place = place.map(|place| (place, failure.columns()));
        let mut result = self.result(Rule::of_failure(failure.kind), summary, place, &text);
        result["properties"]["inputs"] = json!(failure.inputs);
        result["properties"]["witness"] = json!(failure.path);
        if let Some(place) = summary.location.as_ref().filter(|place| place.file.is_relative()) {
            let (place, message) = (self.physical(place, Columns::Bytes), message(&summary.name));
            result["relatedLocations"] =
                json!([{ "id": 1, "physicalLocation": place, "message": message }]);
        }
        let steps = |calls: &mut dyn Iterator<Item = &Call>| {
            Vec::from_iter(calls.map(|call| json!({ "location": self.call(call) })))
        };
        if !failure.calls.is_empty() {
            result["stacks"] = json!([{ "frames": steps(&mut failure.calls.iter()) }]);
        }
        // Code scanning shows flows and not stacks, and has only the repository's files.
        let own = steps(&mut failure.calls.iter().rev().filter(|call| self.has(&call.location)));
        if !own.is_empty() {
            result["codeFlows"] = json!([{ "threadFlows": [{ "locations": own }] }]);
        }
        result
    }

    /// It is placed at the obligation's entry.
    fn weakening(&mut self, Difference { id, lock, .. }: &Difference, text: &str) -> Value {
        let entries = std::fs::read_to_string(self.root.join(lock)).unwrap_or_default();
        let line =
            entries.lines().position(|line| line.contains(&format!("\"{id}\""))).unwrap_or(0);
        let place = Place { file: lock.clone(), line: line as u32 + 1, column: 1 };
        json!({
            "ruleId": Rule::WEAKENED.id,
            "ruleIndex": self.index(Rule::WEAKENED),
            "level": "error",
            "message": message(text),
            "locations": [{ "physicalLocation": self.physical(&place, Columns::Bytes) }],
            "properties": { "obligation": id },
        })
    }

    fn index(&mut self, rule: Rule) -> usize {
        self.rules.iter().position(|known| *known == rule).unwrap_or_else(|| {
            self.rules.push(rule);
            self.rules.len() - 1
        })
    }

    fn result(
        &mut self,
        rule: Rule,
        summary: &Summary,
        place: Option<(&Place, Columns)>,
        text: &str,
    ) -> Value {
        let function = json!({ "fullyQualifiedName": summary.name, "kind": "function" });
        let mut location = json!({ "logicalLocations": [function] });
        if let Some((place, columns)) = place {
            location["physicalLocation"] = self.physical(place, columns);
        }
        let mut result = json!({
            "ruleId": rule.id,
            "ruleIndex": self.index(rule),
            "level": match summary.exit {
                Exit::Success => "note",
                Exit::Unknown => "warning",
                Exit::Failure | Exit::Error => "error",
            },
            "message": message(text),
            "locations": [location],
            "partialFingerprints": {
                "primaryLocationLineHash": self.fingerprint(rule, summary, place),
            },
            "properties": { "obligation": summary.id, "verdict": summary.verdict },
        });
        let suppression = |reason: &String| {
            let reason = printable(reason);
            json!({ "kind": "external", "status": "accepted", "justification": reason })
        };
        result["suppressions"] = summary.allowance.iter().map(suppression).collect();
        result
    }

    /// It stays the same when lines move, and when another input shows the same failure.
    fn fingerprint(
        &mut self,
        rule: Rule,
        summary: &Summary,
        place: Option<(&Place, Columns)>,
    ) -> String {
        let line = place.and_then(|(place, columns)| SourceLine::read(self.root, place, columns));
        let mut hasher = fnv::FnvHasher::default();
        for part in [&*summary.id, rule.id, line.as_ref().map_or("", |line| line.text.trim())] {
            hasher.write(part.as_bytes());
            hasher.write_u8(0);
        }
        let count = self.fingerprints.entry(hasher.finish()).or_default();
        *count += 1;
        format!("{:016x}:{count}", hasher.finish())
    }

    fn has(&self, place: &Place) -> bool {
        place.file.is_relative() && self.root.join(&place.file).is_file()
    }

    fn call(&self, Call { function, location }: &Call) -> Value {
        let name = short_function(function);
        match self.has(location) {
            true => {
                let place = self.physical(location, Columns::Bytes);
                json!({ "physicalLocation": place, "message": message(&name) })
            }
            false => json!({ "message": message(&format!("{name} at {}", short_place(location))) }),
        }
    }

    fn physical(&self, place: &Place, columns: Columns) -> Value {
        let file = self.root.join(&place.file);
        let artifact = match file.strip_prefix(self.base) {
            Ok(relative) => json!({ "uri": uri(relative), "uriBaseId": BASE }),
            Err(_) => json!({ "uri": format!("file://{}", uri(&file)) }),
        };
        let mut region = json!({ "startLine": place.line.max(1) });
        if let Some(line) = SourceLine::read(self.root, place, columns) {
            let [before, expression, _] = line.parts().map(|part| part.chars().count());
            region["startColumn"] = json!(before + 1);
            region["endLine"] = json!(place.line);
            region["endColumn"] = json!(before + 1 + expression.max(1));
        }
        json!({ "artifactLocation": artifact, "region": region })
    }
}

fn uri(path: &Path) -> String {
    percent_encode(path.as_os_str().as_bytes(), ENCODED).to_string()
}

/// In a message, `{0}` would be a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut text = printable(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({ "text": text })
}
