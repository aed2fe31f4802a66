//! Lists the files to embed, so that a new one cannot be forgotten.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

fn files(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut found = Vec::new();
    for folder in ["fuzzer", "idle", "kani", "macros"] {
        println!("cargo::rerun-if-changed={folder}");
        files(folder.as_ref(), &mut found)?;
    }
    found.sort();
    let mut list = String::new();
    for path in found {
        let _ = write!(list, "{path:?},");
    }
    let out = std::env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    std::fs::write(Path::new(&out).join("sources.rs"), format!("embed![{list}]"))
}
