//! Follows `docs/walkthrough.md` on a copy of the example.

use crate::support::{Crate, Run, is_installed};

fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// `$ cargo refute ARGUMENTS  # exits N`, and then lines that the output has in that order, but for `...`.
fn run(example: &Crate, block: &str) {
    let (command, shown) = block.split_once('\n').unwrap();
    let (arguments, status) = command
        .strip_prefix("$ cargo refute")
        .unwrap()
        .split_once("# exits ")
        .unwrap_or_else(|| (&command["$ cargo refute".len()..], "0"));
    if arguments.starts_with(" debug") && !is_installed("gdb") {
        return;
    }
    let mut command = example.command("");
    for (index, piece) in arguments.split('\'').enumerate() {
        if index % 2 == 1 {
            command.arg(piece)
        } else {
            command.args(piece.split_whitespace())
        };
    }
    let output = Run::of(&mut command).exits(status.parse().unwrap()).stdout;
    let whole = squeezed(&output);
    let mut rest = whole.as_str();
    for piece in shown.split("...").map(squeezed) {
        rest = rest
            .split_once(&piece)
            .unwrap_or_else(|| panic!("`{arguments}` does not print `{piece}`:\n{output}"))
            .1;
    }
}

fn patch(example: &Crate, block: &str) {
    let (head, lines) = block.split_once('\n').unwrap();
    let without = |mark: char| {
        String::from_iter(
            lines
                .lines()
                .filter(|line| !line.starts_with(mark))
                .map(|line| format!("{}\n", line.get(1..).unwrap_or_default())),
        )
    };
    example.edit(head.strip_prefix("+++ ").unwrap(), &without('+'), &without('-'));
}

#[test]
fn the_walkthrough_goes_from_a_failure_to_a_proof() {
    let (example, mut steps) = (Crate::copy_of("examples/exchange"), 0);
    for block in include_str!("../../docs/walkthrough.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", block) => run(&example, block),
            ("diff", block) => patch(&example, block),
            (other, _) => panic!("a block of `{other}` is not tested"),
        }
        steps += 1;
    }
    assert_eq!(steps, 8);
}
