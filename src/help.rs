//! The examples of `--help`, and completions for shells.

use clap::{Command, CommandFactory, ValueEnum};
use clap_complete::Shell as Generator;

use crate::cli::Cli;
use crate::console;

/// Its arguments, and what it does.
type Example = (&'static str, &'static str);

/// For the bare command, and for each subcommand.
const EXAMPLES: &[(Option<&str>, &[Example])] = &[
    (
        None,
        &[
            ("", "Decide every obligation, or that no public function panics"),
            ("parse --keep-going", "Find each way in which the `parse` obligations fail"),
            ("search.rs", "Check one file, such as a Verus program"),
            ("explain midpoint", "See what matters in a counterexample"),
            ("check --ci", "Fail if the results are weaker than refute.lock"),
        ],
    ),
    (
        Some("check"),
        &[
            ("check --auto", "Also check that no public function panics"),
            ("check parse --max-len 16", "Try longer texts on the `parse` obligations"),
            ("check --fresh --timeout 120", "Decide everything anew, with more time"),
            ("check --ci --partition 1/4 --format json", "Run one of four shards in CI"),
        ],
    ),
    (
        Some("list"),
        &[
            ("list --auto", "Show how each public function's inputs would be made"),
            ("list --partition 1/4", "Show the obligations of one shard"),
        ],
    ),
    (
        Some("gen"),
        &[("gen --target proptest parse", "Write the `parse` obligations as proptest tests")],
    ),
    (
        Some("replay"),
        &[
            ("replay midpoint --trace", "Show the run of one obligation's witness"),
            ("replay --prune", "Delete the witnesses that no longer fail"),
        ],
    ),
    (Some("regress"), &[("regress midpoint", "Write its witness as a test for `cargo test`")]),
    (
        Some("debug"),
        &[
            ("debug midpoint", "Stop at the failure"),
            ("debug midpoint -- -batch -ex bt", "Print the stack there, with gdb"),
        ],
    ),
    (Some("explain"), &[("explain midpoint", "Find the condition under which it fails")]),
    (
        Some("audit"),
        &[
            ("audit", "Say whether each assumption is needed, and kept by callers"),
            ("audit midpoint --strength", "List the mutants that it still accepts"),
        ],
    ),
    (Some("draft"), &[("draft midpoint", "Propose and check a contract for a function")]),
    (
        Some("import"),
        &[
            (
                "import tlapm.log --bind Withdraw=wallet::withdraw",
                "Check failed goals on Rust code",
            ),
            ("import verus.json", "Check the clauses that Verus could not prove"),
        ],
    ),
    (Some("prove"), &[("prove a_majority_wins", "Find a proof for any length, and save it")]),
    (
        Some("report"),
        &[
            ("report --output report.html", "Check, and write the page there"),
            ("report --merge 1.json 2.json --format sarif", "Join the results of two shards"),
        ],
    ),
    (Some("setup"), &[("setup", "Fetch and compile all that a later `--offline` run needs")]),
    (Some("completions"), &[("completions bash", "Print the script for ~/.bashrc to source")]),
];

pub fn with_examples(mut command: Command) -> Command {
    for (subcommand, examples) in EXAMPLES {
        let width = examples.iter().map(|(arguments, _)| arguments.len()).max().unwrap_or_default();
        let line = |(arguments, does): &(&str, &str)| {
            format!("\n  cargo refute {arguments:width$}   {does}")
        };
        let text = format!("Examples:{}", String::from_iter(examples.iter().map(line)));
        command = match subcommand {
            Some(name) => command.mut_subcommand(name, |each| each.after_help(text)),
            None => command.after_help(text),
        };
    }
    command
}

#[derive(clap::Args)]
pub struct CompletionsArguments {
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

/// Hands `cargo refute` to the generated function, and all else to whatever completed cargo before.
const BASH: &str = r#"
declare -F _cargo > /dev/null || { declare -F _completion_loader > /dev/null && _completion_loader cargo; }
_cargo_with_refute() {
    if [[ ${COMP_WORDS[1]} == refute && $COMP_CWORD -gt 1 ]]; then
        local COMP_WORDS=(cargo_refute "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
        _cargo_refute cargo_refute "$2" "$3"
    elif declare -F _cargo > /dev/null; then
        _cargo "$@"
    fi
}
complete -F _cargo_with_refute -o bashdefault -o default cargo"#;

/// Fish has no way to drop a word, but can be asked what would complete the line without it.
const FISH: &str = r#"
complete -c cargo -n '__fish_seen_subcommand_from refute' -f -a '(complete -C "cargo-refute "(string join " " -- (string escape -- (commandline -opc)[3..]) (commandline -ct)))'"#;

pub fn print_completions(CompletionsArguments { shell }: &CompletionsArguments) {
    // The generators would offer hidden subcommands too.
    let whole = Cli::command();
    let shown = whole.get_subcommands().filter(|each| !each.is_hide_set()).cloned();
    let mut command =
        Command::new("cargo-refute").args(whole.get_arguments().cloned()).subcommands(shown);
    let (generator, name, tail) = match shell {
        // This generator's script does not work for a name with a hyphen.
        Shell::Bash => (Generator::Bash, "cargo_refute", BASH),
        // Cargo's own completions hand a subcommand to the function that is named after it.
        Shell::Zsh => (Generator::Zsh, "cargo-refute", ""),
        Shell::Fish => (Generator::Fish, "cargo-refute", FISH),
    };
    let mut script = Vec::new();
    clap_complete::generate(generator, &mut command, name, &mut script);
    console::print_data(&format!("{}{tail}", String::from_utf8_lossy(&script)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_subcommand_has_examples_that_parse() {
        let command = with_examples(Cli::command());
        for each in command.get_subcommands().filter(|each| !each.is_hide_set()) {
            assert!(each.get_after_help().is_some(), "{}", each.get_name());
        }
        for (arguments, _) in EXAMPLES.iter().flat_map(|(_, examples)| *examples) {
            let words = ["cargo-refute"].into_iter().chain(arguments.split_whitespace());
            command.clone().try_get_matches_from(words).unwrap();
        }
    }
}
