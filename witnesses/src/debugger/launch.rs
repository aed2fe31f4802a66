//! The command line that opens a session.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use super::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debugger {
    Gdb,
    Lldb,
}

impl Debugger {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gdb => "gdb",
            Self::Lldb => "lldb",
        }
    }

    pub fn is_installed(self) -> bool {
        which::which(self.name()).is_ok()
    }

    /// Whether it can run the scripts.
    pub fn has_python(self) -> bool {
        let arguments = match self {
            Self::Gdb => ["-nx", "-batch", "-ex", "python import gdb"],
            Self::Lldb => ["--no-lldbinit", "--batch", "-o", "script import lldb"],
        };
        let mut probe = Command::new(self.name());
        let output = probe.args(arguments).envs(self.environment()).output();
        output.is_ok_and(|output| output.status.success())
    }

    fn environment(self) -> impl Iterator<Item = (String, String)> {
        (self == Self::Lldb).then(debian_lldb_environment).flatten().into_iter().flatten()
    }
}

pub struct Launch {
    environment: BTreeMap<String, String>,
    debugger: Debugger,
    arguments: Vec<String>,
}

impl Launch {
    /// The user's arguments come last, so their commands run once the program has stopped.
    pub fn new(debugger: Debugger, session: &Session, users: &[String]) -> Self {
        let text = |path: &Path| path.display().to_string();
        let mut environment = session.environment.clone();
        environment.extend(debugger.environment());
        let own = match debugger {
            Debugger::Gdb => vec![
                "-q".to_owned(),
                // A program may ask for the pretty-printers too, and gdb would warn of that.
                "-iex=set auto-load python-scripts off".to_owned(),
                "-x".to_owned(),
                text(&session.folder.join("refute_gdb.py")),
                text(&session.program),
            ],
            Debugger::Lldb => {
                vec!["-o".to_owned(), session.lldb_command("launch")]
            }
        };
        Self { environment, debugger, arguments: [&own, users].concat() }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.debugger.name());
        command.args(&self.arguments).envs(&self.environment);
        command
    }

    /// One line for a POSIX shell.
    pub fn shell_line(&self) -> String {
        let variables =
            self.environment.iter().map(|(name, value)| format!("{name}={}", word(value)));
        let arguments = self.arguments.iter().map(|argument| word(argument));
        let words = ["env".to_owned()].into_iter().chain(variables);
        Vec::from_iter(words.chain([self.debugger.name().to_owned()]).chain(arguments)).join(" ")
    }
}

/// Quoted control characters would still act on the terminal, so `printf` makes them.
fn word(text: &str) -> String {
    if text.contains(char::is_control) {
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/._ ".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("\\{byte:03o}"),
        };
        return format!("\"$(printf '{}')\"", text.bytes().map(escape).collect::<String>());
    }
    shlex::try_quote(text).expect("only a control character cannot be quoted").into_owned()
}

/// Debian's and Ubuntu's lldb look for their own Python module in the wrong folder, and for the
/// rest of Python beside whichever `python3` comes first on the path.
fn debian_lldb_environment() -> Option<[(String, String); 2]> {
    let program = which::which(Debugger::Lldb.name()).ok()?.canonicalize().ok()?;
    let libraries = program.parent()?.parent()?.join("lib").read_dir().ok()?;
    let mut folders = libraries.flatten().map(|entry| entry.path().join("dist-packages"));
    let module = folders.find(|folder| folder.join("lldb/embedded_interpreter.py").is_file())?;
    let inherited = std::env::var_os("PYTHONPATH");
    let all = inherited.iter().flat_map(std::env::split_paths).chain([module]);
    let path = std::env::join_paths(all).ok()?.into_string().ok()?;
    Some([("PYTHONPATH".to_owned(), path), ("PYTHONHOME".to_owned(), "/usr".to_owned())])
}
