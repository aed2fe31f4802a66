//! Follows the README and the walk-throughs, block by block.

use std::process::Command;

use crate::support::{Crate, Run, is_installed};

fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// `COMMAND  # exits N`, and then lines that the output has in that order, but for `...`.
fn run(folder: &Crate, session: &str) {
    let (command, shown) = session.split_once('\n').unwrap();
    let status = command.split_once("# exits ").map_or(0, |(_, rest)| rest.trim().parse().unwrap());
    if command.starts_with("cargo refute debug") && !is_installed("gdb") {
        return;
    }
    let output =
        Run::of(folder.as_user(Command::new("sh").args(["-c", command]))).exits(status).stdout;
    let whole = squeezed(&output);
    let mut rest = whole.as_str();
    // Times differ from run to run.
    for piece in shown.split("...").flat_map(|piece| piece.split(" 0.0s")).map(squeezed) {
        rest = rest
            .split_once(&piece)
            .unwrap_or_else(|| panic!("`{command}` does not print `{piece}`:\n{output}"))
            .1;
    }
}

fn patch(folder: &Crate, block: &str) {
    let (head, lines) = block.split_once('\n').unwrap();
    let without = |mark: char| {
        let kept = lines.lines().filter(|line| !line.starts_with(mark));
        String::from_iter(kept.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())))
    };
    folder.edit(head.strip_prefix("+++ ").unwrap(), &without('+'), &without('-'));
}

/// Gives the number of commands that were run. A block of Rust is the file that its first line names.
fn follow(folder: &Crate, page: &str) -> usize {
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", block) => {
                for session in format!("\n{block}").split("\n$ ").skip(1) {
                    run(folder, &format!("{session}\n"));
                    commands += 1;
                }
            }
            ("diff", block) => patch(folder, block),
            ("rust", block) => folder.write(block.split([' ', ':', '\n']).nth(1).unwrap(), block),
            (other, _) => panic!("a block of `{other}` is not tested"),
        }
    }
    commands
}

#[test]
fn the_walkthrough_goes_from_a_failure_to_a_proof() {
    assert_eq!(
        follow(&Crate::copy_of("examples/exchange"), include_str!("../../docs/walkthrough.md")),
        7
    );
}

#[test]
fn getting_started_goes_from_a_new_crate_to_ci() {
    assert_eq!(follow(&Crate::with_source(""), include_str!("../../docs/getting-started.md")), 9);
}

#[test]
fn the_majority_examples_proofs_hold() {
    assert_eq!(
        follow(
            &Crate::copy_of("examples/majority"),
            include_str!("../../examples/majority/README.md")
        ),
        1
    );
}

/// Of its first block, `.ci/install` covers the installation and `exchange.rs` the example.
#[test]
fn the_readme_shows_what_happens() {
    let (_, rest) = include_str!("../../README.md").split_once("```\n").unwrap();
    assert_eq!(follow(&Crate::with_source(""), rest), 2);
}
