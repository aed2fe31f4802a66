//! Learns what programs do by compiling them with plain rustc and running them.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::program::Program;

pub type Results = [u128; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returned(Results),
    Panicked,
    /// An assumption was false.
    Rejected,
}

/// For each program, its outcomes by rank.
pub fn run(programs: &[Program], folder: &Path) -> Result<Vec<Vec<Outcome>>> {
    let (source, domains) = (folder.join("native.rs"), folder.join("domains"));
    let executable = folder.join("native");
    fs::write(&source, self::source(programs)?)?;
    output(
        Command::new("rustc")
            .args([
                "--edition=2024",
                "--cap-lints=allow",
                "-Coverflow-checks",
                "-Cdebug-assertions",
            ])
            .args(["-Ccodegen-units=1", "-o"])
            .args([&executable, &source]),
    )?;
    let inputs = programs.iter().flat_map(|program| &program.inputs);
    let lines = inputs.map(|x| Vec::from_iter(x.values.iter().map(u128::to_string)).join(" "));
    fs::write(&domains, Vec::from_iter(lines).join("\n"))?;

    let text = output(Command::new(&executable).stdin(File::open(&domains)?))?;
    let mut lines = text.lines();
    let mut next = || parse(lines.next().context("the native run ended early")?);
    programs.iter().map(|program| (0..program.ranks()).map(|_| next()).collect()).collect()
}

fn source(programs: &[Program]) -> Result<String> {
    let mut modules = include_str!("../native/driver.rs").to_owned();
    let mut main = String::new();
    for (index, Program { seed, inputs, results, source, .. }) in programs.iter().enumerate() {
        writeln!(modules, "// Seed {seed}\nmod p{index} {{\nuse crate::kani;\n{source}}}")?;
        let arguments = inputs.iter().enumerate().map(|(n, x)| format!("x[{n}] as {},", x.integer));
        let results = (0..3).map(|n| format!("r.{n} as {} as u128,", results[n].with_sign(false)));
        writeln!(
            main,
            "enumerate({}, |x| {{ let r = p{index}::run({}); [{}] }});",
            inputs.len(),
            String::from_iter(arguments),
            String::from_iter(results)
        )?;
    }
    Ok(format!("{modules}fn main() {{\n{main}}}\n"))
}

fn parse(line: &str) -> Result<Outcome> {
    Ok(match line {
        "panicked" => Outcome::Panicked,
        "rejected" => Outcome::Rejected,
        _ => {
            let values = line.split(' ').map(str::parse).collect::<Result<Vec<u128>, _>>()?;
            Outcome::Returned(values[..].try_into()?)
        }
    })
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}:\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A rule that is rarely chosen would otherwise first go wrong in the middle of a long run.
    #[test]
    fn programs_compile() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let programs = Vec::from_iter((0..1000).map(Program::generate));
        fs::write(folder.path().join("all.rs"), source(&programs)?)?;
        let arguments = ["--edition=2024", "--cap-lints=allow", "--emit=metadata", "all.rs"];
        output(Command::new("rustc").args(arguments).current_dir(&folder)).map(drop)
    }
}
