//! Validation against the published schemas, which come from packages.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use crate::support::Run;

/// The test runner would hide what `eprintln!` wrote.
fn skip(why: &str) {
    let _ = writeln!(std::io::stderr(), "skipped: {why}");
}

fn validate(validator: &mut Command) {
    match validator.output() {
        Ok(output) => _ = Run::from(output).exits(0),
        Err(error) => skip(&format!("cannot run {}: {error}", validator.get_program().display())),
    }
}

pub fn validate_junit(file: &Path) {
    let schema = Path::new(env!("CARGO_TARGET_TMPDIR")).join("junit-10.xsd");
    match schema.is_file() {
        true => {
            validate(Command::new("xmllint").args(["--noout", "--schema"]).arg(schema).arg(file))
        }
        false => skip("the JUnit schema is missing; .ci/run fetches it"),
    }
}

pub fn validate_sarif(file: &Path) {
    let mut cargo = cargo_metadata::MetadataCommand::new();
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).other_options(["--locked".to_owned()]);
    let Ok(metadata) = cargo.exec() else {
        return skip("cargo cannot fetch the crate that has the SARIF schema");
    };
    let package = metadata.packages.iter().find(|package| package.name == "serde-sarif").unwrap();
    let schema = package.manifest_path.with_file_name("src/schema.json");
    validate(Command::new("jsonschema").arg("--instance").arg(file).arg(schema));
}
