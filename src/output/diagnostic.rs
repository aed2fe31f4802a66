//! A witness in the style of rustc's errors.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::escape::{printable, printable_keeping, printable_line};
use super::source_line::SourceLine;
use super::summary::{Failure, Summary};

pub fn render(root: &Path, title: &str, summary: &Summary, failure: &Failure) -> String {
    let level = if summary.allowance.is_some() { Level::WARNING } else { Level::ERROR };
    let title = format!("{title} {}", summary.predicate(failure));
    let mut group = Group::with_title(level.primary_title(title));
    let message = printable(&failure.message);
    let mut notes = Vec::new();
    let read = |place| Some((place, SourceLine::read(root, place, failure.columns())?));
    match failure.location.as_ref().and_then(read) {
        Some((place, line)) => {
            let (label, rest) = message.split_once('\n').unwrap_or((&message, ""));
            let parts = line.parts().map(|part| printable_keeping(part, &['\t']));
            let span = parts[0].len()..parts[0].len() + parts[1].len();
            let snippet = Snippet::source(parts.concat())
                .line_start(place.line as usize)
                .path(printable_line(&place.file.to_string_lossy()))
                .annotation(AnnotationKind::Primary.span(span).label(label.to_owned()));
            group = group.element(snippet);
            notes.extend((!rest.trim().is_empty()).then(|| rest.to_owned()));
        }
        None => notes.push(message.clone()),
    }
    notes.extend(summary.notes(failure));
    let group = group.elements(notes.into_iter().map(|note| Level::NOTE.no_name().message(note)));
    Renderer::styled().render(&[group])
}
