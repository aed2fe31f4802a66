//! Makes each target's fuzzer in the background, once an obligation asks for it.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use refute_harnessgen::Harness;
use refute_runtime::{FUZZER_ROOT, SOURCES};

use super::yielding;
use crate::build::{Target, Undefined};
use crate::{cache, process, worker};

/// A program, or why there is none.
pub type Built = Result<PathBuf, String>;

pub struct Builder<'a> {
    /// By the stem of each target that has been asked for.
    builds: Mutex<HashMap<&'a str, Option<Built>>>,
    /// `None` ends the work.
    requests: Sender<Option<&'a Target<'a>>>,
    is_cancelled: AtomicBool,
}

impl<'a> Builder<'a> {
    /// Runs `body` with a builder. A build that nobody waits for any more is stopped.
    pub fn serve<T>(body: impl FnOnce(&Self) -> T) -> T {
        struct Stop<'b, 'a>(&'b Builder<'a>);
        impl Drop for Stop<'_, '_> {
            fn drop(&mut self) {
                self.0.is_cancelled.store(true, Relaxed);
                let _ = self.0.requests.send(None);
            }
        }
        let (requests, queue) = mpsc::channel();
        let builder = Self { builds: Mutex::default(), requests, is_cancelled: false.into() };
        std::thread::scope(|scope| {
            scope.spawn(|| builder.work(queue));
            let _stop = Stop(&builder);
            body(&builder)
        })
    }

    fn builds(&self) -> MutexGuard<'_, HashMap<&'a str, Option<Built>>> {
        self.builds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` while it is being built.
    pub fn program(&self, target: &'a Target<'a>) -> Option<Built> {
        let request = || {
            let built = is_built(target).then(|| Ok(target.unit.file("fuzz")));
            if built.is_none() {
                let _ = self.requests.send(Some(target));
            }
            built
        };
        self.builds().entry(&target.unit.stem).or_insert_with(request).clone()
    }

    fn work(&self, queue: Receiver<Option<&'a Target<'a>>>) {
        for target in queue.into_iter().map_while(|request| request) {
            let built = self.build(target).map_err(|error| format!("{error:#}"));
            self.builds().insert(&target.unit.stem, Some(built));
        }
    }

    fn build(&self, target: &Target) -> Result<PathBuf> {
        let (unit, stamp) = (&target.unit, stamp(target)?);
        let (folder, program) = (unit.file("fuzz.objects"), unit.file("fuzz"));
        cache::make_empty(&folder)?;
        let entries: Vec<_> = target.harnesses.iter().map(Harness::entry).collect();
        let (library, objects) = std::thread::scope(|scope| {
            let library = scope.spawn(|| self.library(target));
            let objects = self.objects(target, &entries, &folder);
            (library.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), objects)
        });
        let objects = objects?;
        std::fs::write(unit.file("fuzz.rs"), main_file(&entries)?)?;
        self.link(target, &library?, &objects, &program)?;
        std::fs::remove_dir_all(folder)?;
        std::fs::write(unit.file("fuzz.stamp"), stamp)?;
        Ok(program)
    }

    /// The target's code, instrumented.
    fn objects(&self, target: &Target, entries: &[String], folder: &Path) -> Result<Vec<PathBuf>> {
        if !target.has_llvm {
            return yielding::objects(&target.sources, folder);
        }
        let object = folder.join("whole.o");
        worker::instrument(&target.sources, entries.to_vec(), &object, &self.is_cancelled)?;
        Ok(vec![object])
    }

    /// The fuzzer's own crate, which is compiled once for each toolchain.
    fn library(&self, target: &Target) -> Result<PathBuf> {
        let compile = |folder: &Path| {
            for file in SOURCES.iter().filter(|file| file.is_fuzzers()) {
                let path = folder.join(file.path);
                std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
                std::fs::write(path, file.text)?;
            }
            let mut rustc = process::command(&target.rustc);
            rustc.env("RUSTC_BOOTSTRAP", "1").arg(folder.join(FUZZER_ROOT));
            rustc.args(["--edition=2024", "--crate-name=refute_fuzzer", "--crate-type=rlib"]);
            rustc.args(["-Copt-level=2", "-Ccodegen-units=1", "--cap-lints=allow"]);
            process::run_unless(rustc.arg("--out-dir").arg(folder), &self.is_cancelled)
        };
        let folder = cache::entry(&format!("fuzzer-{}", library_key(target)), compile)?;
        Ok(folder.join("librefute_fuzzer.rlib"))
    }

    /// Killing rustc here would leave its linker running, so a link is never cancelled.
    fn link(
        &self,
        target: &Target,
        library: &Path,
        objects: &[PathBuf],
        program: &Path,
    ) -> Result<()> {
        let (unit, mut undefined, mut foreign) = (&target.unit, Undefined::default(), None);
        loop {
            ensure!(!self.is_cancelled.load(Relaxed), "it was cancelled");
            let mut link = process::command(&target.rustc);
            link.env("RUSTC_BOOTSTRAP", "1").arg(unit.file("fuzz.rs")).arg("-o").arg(program);
            link.args(["--edition=2024", "--crate-name=refute_fuzz", "--cap-lints=allow"]);
            link.arg(format!("--extern=refute_fuzzer={}", library.display()));
            link.args(objects.iter().map(|object| format!("-Zpre-link-arg={}", object.display())));
            link.arg("-Cstrip=debuginfo").args(&unit.link_arguments).args(foreign.iter().flatten());
            match process::output(link.args(undefined.arguments())) {
                Ok(_) => return Ok(()),
                Err(_) if foreign.is_none() => foreign = Some(foreign_libraries(target)?),
                Err(error) if undefined.learn(&error.to_string()) => {}
                Err(error) => return Err(error).context("cannot link it"),
            }
        }
    }
}

/// What build scripts ask to be linked. A static library is among the members of its crate's rlib.
fn foreign_libraries(target: &Target) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    for unit in target.unit.with_dependencies()? {
        let libraries = unit.compilation.arguments.iter().filter(|flag| flag.starts_with("-l"));
        for library in libraries {
            arguments.push(match library.starts_with("-lstatic") && !unit.is_executable {
                true => format!("-Clink-arg={}", unit.output().display()),
                false => library.clone(),
            });
        }
    }
    Ok(arguments)
}

fn main_file(entries: &[String]) -> Result<String> {
    let (mut declarations, mut table) = (String::new(), String::new());
    for (index, entry) in entries.iter().enumerate() {
        writeln!(declarations, "#[link_name = {entry:?}] fn entry_{index}();")?;
        writeln!(table, "({entry:?}, entry_{index}),")?;
    }
    Ok(format!(
        "#![no_main]\nunsafe extern \"Rust\" {{\n{declarations}}}\n\
         #[unsafe(no_mangle)]\nextern \"C\" fn main() {{ refute_fuzzer::main(&[\n{table}]) }}\n"
    ))
}

/// The name of the runtime's folder tells toolchains apart.
fn library_key(target: &Target) -> String {
    let texts = SOURCES.iter().filter(|file| file.is_fuzzers()).map(|file| file.text);
    cache::key((target.runtime.file_name(), Vec::from_iter(texts)))
}

fn stamp(target: &Target) -> std::io::Result<String> {
    Ok(cache::key((target.build_stamp()?, library_key(target))))
}

pub fn is_built(target: &Target) -> bool {
    let saved = std::fs::read_to_string(target.unit.file("fuzz.stamp"));
    saved.is_ok_and(|saved| stamp(target).is_ok_and(|stamp| stamp == saved))
        && target.unit.file("fuzz").is_file()
}
