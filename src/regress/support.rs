//! The file that tests of Verus contracts share: the runtime's sequences and quantifiers, as plain Rust.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use refute_runtime::SOURCES;

use crate::cache;

fn source(name: &str) -> &'static str {
    SOURCES.iter().find(|file| file.path == format!("kani/{name}.rs")).map_or("", |file| file.text)
}

fn module(folder: &str, name: &str) -> String {
    format!("mod {name} {{\n{}}}\n", source(&format!("{folder}/{name}")))
}

/// The path in the package, and the text. Each release's has a name of its own, so old tests keep theirs.
static SUPPORT: LazyLock<(String, String)> = LazyLock::new(|| {
    let int = ["big", "hooks", "operators", "value"].map(|name| module("int", name)).concat();
    // Several tests in one program each have their own copy.
    let int = int.replace("#[unsafe(no_mangle)]", "");
    let inline =
        |line: &str| match line.strip_prefix("mod ").and_then(|rest| rest.strip_suffix(';')) {
            Some(name) => module("spec/portable", name),
            None => format!("{line}\n"),
        };
    let portable = String::from_iter(source("spec/portable/mod").lines().map(inline));
    let text = format!(
        "{}\nmod int {{\npub use self::value::Int;\n{int}}}\n\nmod portable {{\n{portable}}}\n",
        source("spec/plain")
    );
    (format!("tests/refute_spec/{}.rs", &cache::key(&text)[..8]), text)
});

/// The argument of `include!`.
pub fn location() -> String {
    format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{}\")", SUPPORT.0)
}

/// Makes a test use a copy in `folder`, if it needs the file.
pub fn for_trial(test: &str, folder: &Path) -> Result<String> {
    let copy = folder.join("support.rs");
    if test.contains(&location()) {
        std::fs::write(&copy, &SUPPORT.1)?;
    }
    Ok(test.replace(&location(), &format!("{:?}", copy.to_string_lossy())))
}

/// The path in the package and the text, if a test needs the file.
pub fn needed_by(test: &str) -> Option<&'static (String, String)> {
    test.contains(&location()).then_some(&*SUPPORT)
}
