//! The completions, in the shells that they are for.

use std::process::Command;

use crate::support::{Crate, Run, is_installed};

/// The lines that the shell prints, after it has read its completions.
fn in_shell(shell: &str, script: &str) -> Option<Vec<String>> {
    let folder = Crate::empty();
    folder.write("completions", &folder.run(&format!("completions {shell}")).exits(0).stdout);
    is_installed(shell).then(|| {
        let run = Run::of(folder.as_user(Command::new(shell).args(["-c", script]))).exits(0);
        run.stdout.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect()
    })
}

#[test]
fn bash_completes_after_cargo_and_leaves_cargo_its_own() {
    let script = r#"_cargo() { COMPREPLY=(build); }; source completions
        try() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _cargo_with_refute cargo "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"; }
        try cargo refute ex; try cargo refute replay --tra; try cargo refute check --engine s; try cargo bu"#;
    assert_eq!(in_shell("bash", script).unwrap(), ["explain", "--trace", "symbolic", "build"]);
}

#[test]
fn fish_completes_after_cargo() {
    let script = "source completions; complete -C 'cargo refute expl'; complete -C 'cargo refute replay --tra'";
    in_shell("fish", script).inspect(|lines| assert_eq!(*lines, ["explain", "--trace"]));
}

#[test]
fn zsh_gets_the_function_that_cargos_own_completions_call() {
    let script =
        "autoload -U compinit; compinit -uD; source ./completions; whence -w _cargo-refute";
    in_shell("zsh", script).inspect(|lines| assert_eq!(*lines, ["_cargo-refute: function"]));
}
