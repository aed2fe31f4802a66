//! A folder with all that a debugger needs, which later builds leave alone.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use refute_engine::Draw;
use serde::Serialize;

use super::{Code, Moment, Plan};

const SCRIPTS: [(&str, &str); 3] = [
    ("refute_plan.py", include_str!("refute_plan.py")),
    ("refute_gdb.py", include_str!("refute_gdb.py")),
    ("refute_lldb.py", include_str!("refute_lldb.py")),
];

/// The run to be debugged.
pub struct Replay<'a> {
    /// Starts the replay binary.
    pub command: Command,
    pub code: &'a Code,
    pub entry: &'a str,
    pub draws: &'a [Draw],
    /// The toolchain, which has the pretty-printers.
    pub sysroot: &'a Path,
    /// The folder that the standard library's debug information names for its source.
    pub library_source: Option<String>,
}

pub struct Session {
    pub(super) folder: PathBuf,
    pub(super) program: PathBuf,
    pub(super) working_folder: PathBuf,
    /// What the program needs.
    pub(super) environment: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Stored<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    program: &'a Path,
    sysroot: &'a Path,
    library_source: Option<&'a str>,
    start: u64,
}

impl Session {
    /// `folder` must be empty.
    pub fn create(folder: &Path, replay: &Replay, plan: &Plan) -> io::Result<Self> {
        let (built, program) = (replay.command.get_program(), folder.join("replay"));
        let mut bytes = std::fs::read(built)?;
        super::debug_info::mend_arguments(&mut bytes);
        std::fs::write(&program, bytes)?;
        std::fs::set_permissions(&program, Path::new(built).metadata()?.permissions())?;
        let start = Moment::Start.address(replay.code);
        let stored = Stored {
            plan,
            program: &program,
            sysroot: replay.sysroot,
            library_source: replay.library_source.as_deref(),
            start: start.ok_or_else(|| io::Error::other("the program has no symbols"))?,
        };
        std::fs::write(folder.join("plan.json"), serde_json::to_vec(&stored)?)?;
        for (name, text) in SCRIPTS {
            std::fs::write(folder.join(name), text)?;
        }
        let draws = folder.join("draws");
        std::fs::write(
            &draws,
            crate::native::script(replay.entry, crate::Feed::Draws(replay.draws)),
        )?;

        let working_folder = replay.command.get_current_dir().unwrap_or(folder).to_owned();
        let given = replay.command.get_envs().filter_map(|(name, value)| {
            Some((name.to_str()?, value?.to_str().filter(|value| !value.is_empty())?.to_owned()))
        });
        let own = [
            ("REFUTE_DEBUG_SCRIPT", draws.display().to_string()),
            ("REFUTE_DEBUG_FOLDER", working_folder.display().to_string()),
        ];
        let patience =
            plan.patience.map(|time| ("REFUTE_DEBUG_INTERRUPT", time.as_secs().to_string()));
        let environment = given.chain(own).chain(patience);
        let environment = environment.map(|(name, value)| (name.to_owned(), value)).collect();
        Ok(Self { folder: folder.to_owned(), program, working_folder, environment })
    }

    /// The lldb command that calls a function of `refute_lldb.py`.
    pub(super) fn lldb_command(&self, function: &str) -> String {
        // Even within quotes, lldb evaluates what stands between backticks.
        let escape = |c: char| match c.is_ascii_alphanumeric() || "/._- ".contains(c) {
            true => c.to_string(),
            false => format!("\\U{:08x}", u32::from(c)),
        };
        let folder: String = self.folder.display().to_string().chars().map(escape).collect();
        format!(
            "script import sys; sys.path.insert(0, \"{folder}\"); \
             import refute_lldb; refute_lldb.{function}(lldb.debugger)"
        )
    }
}
