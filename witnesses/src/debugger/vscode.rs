//! Adds a session to VS Code's `launch.json`, for the CodeLLDB extension.

use std::io;
use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::Session;
use crate::write_whole;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What VS Code itself accepts.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Debug, thiserror::Error)]
pub enum LaunchFileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Syntax(#[from] jsonc_parser::errors::ParseError),
    #[error("it must hold an object whose `configurations` are one list")]
    Shape,
    #[error("VS Code would take the `${{` in a path for the start of a variable")]
    Variable,
}

/// An earlier configuration of that name is brought up to date. All else stays as it is written.
pub fn add_configuration(
    file: &Path,
    name: &str,
    session: &Session,
) -> Result<(), LaunchFileError> {
    if session.environment.values().any(|value| value.contains("${")) {
        return Err(LaunchFileError::Variable);
    }
    let text = match std::fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read?,
    };
    Ok(write_whole(file, edited(&text, name, fields(name, session))?.as_bytes())?)
}

type Fields = Vec<(String, CstInputValue)>;

fn fields(name: &str, session: &Session) -> Fields {
    let text = |path: &Path| CstInputValue::from(path.display().to_string());
    let variables =
        session.environment.iter().map(|(name, value)| (name.clone(), value.as_str().into()));
    let fields = [
        ("name", name.into()),
        ("type", "lldb".into()),
        ("request", "launch".into()),
        ("program", text(&session.program)),
        ("cwd", text(&session.working_folder)),
        ("env", CstInputValue::Object(variables.collect())),
        ("sourceLanguages", json!(["rust"])),
        ("preRunCommands", CstInputValue::Array(vec![session.lldb_command("prepare").into()])),
    ];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn edited(text: &str, name: &str, fields: Fields) -> Result<String, LaunchFileError> {
    let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let root = CstRootNode::parse(body, &SYNTAX)?;
    let top = root.object_value_or_create().ok_or(LaunchFileError::Shape)?;
    if top.properties().is_empty() {
        top.append("version", "0.2.0".into());
    }
    let keys = top.properties().into_iter().filter_map(|property| property.decoded_name());
    let is_single = keys.filter(|key| key == "configurations").count() <= 1;
    let all = top.array_value_or_create("configurations").filter(|_| is_single);
    let all = all.ok_or(LaunchFileError::Shape)?;
    let earlier = all.elements().iter().filter_map(CstNode::as_object).find(|configuration| {
        let found = configuration.get("name").and_then(|field| field.value()?.as_string_lit());
        found.is_some_and(|found| found.decoded_value().is_ok_and(|found| found == name))
    });
    match earlier {
        None => drop(all.append(CstInputValue::Object(fields))),
        Some(configuration) => {
            for (key, value) in fields {
                match configuration.get(&key) {
                    Some(field) => field.set_value(value),
                    None => drop(configuration.append(&key, value)),
                }
            }
        }
    }
    Ok(format!("{}{root}", &text[..text.len() - body.len()]))
}
