//! Tells the rustc wrapper which harnesses to generate for a package. Cargo watches the file, so a
//! change to it recompiles just that package.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use refute_harnessgen::{Patch, SourceTree};
use serde::{Deserialize, Serialize};

use crate::cache;
use crate::generate::stamp;
use crate::project::{Package, Project};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    /// That of the crate that this is about: the library, or else the first binary.
    pub root_file: PathBuf,
    /// The `.rs` files in `refute/`.
    pub files: Vec<PathBuf>,
    pub is_auto: bool,
    pub allows_effects: bool,
    /// This applies to all the package's crates.
    pub hides_generated: bool,
    /// So do these, which are known by their places in the build's list.
    pub patches: BTreeMap<usize, Patch>,
    /// See [`Project::declarations`].
    pub declarations: Vec<Patch>,
}

impl Order {
    pub fn path(folder: &Path, package: &Path) -> PathBuf {
        folder.join(format!("{}.json", cache::key(package)))
    }

    pub fn load(path: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    /// Harnesses that are no longer wanted do no harm, so they stay until the next compilation.
    pub fn save(&self, path: &Path) -> Result<()> {
        let previous = Self::load(path);
        if previous.as_ref() == Some(self) {
            return Ok(());
        }
        let only_drops_auto = previous == Some(Self { is_auto: true, ..self.clone() });
        let unchanged =
            path.metadata().and_then(|file| file.modified()).ok().filter(|_| only_drops_auto);
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            let mut file = File::create(path)?;
            file.write_all(&serde_json::to_vec(self)?)?;
            anyhow::Ok(unchanged.map_or(Ok(()), |time| file.set_modified(time))?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Those of all the members, by their files.
pub(super) struct Orders {
    folder: PathBuf,
    orders: BTreeMap<PathBuf, Order>,
}

impl Orders {
    /// Writes them, with a guess at whether each chosen package needs `--auto`.
    pub fn place(project: &Project, folder: &Path, patches: &[Patch]) -> Result<Self> {
        let mut orders = BTreeMap::new();
        for (member, root_file) in &project.root_files {
            let path = Order::path(folder, member);
            let (previous, files) = (Order::load(&path), obligation_files(&member.join("refute"))?);
            for file in &files {
                // Rustc says what is wrong with one that cannot be read.
                stamp::refuse_newer(file, &std::fs::read_to_string(file).unwrap_or_default())?;
            }
            let is_bare = || {
                previous.is_none()
                    && files.is_empty()
                    && project.declarations.is_empty()
                    && !declares(&SourceTree::load(root_file, "2021"))
            };
            let mut order =
                Order { root_file: root_file.clone(), ..previous.clone().unwrap_or_default() };
            if let Some(Package { settings, .. }) =
                project.packages.iter().find(|package| package.folder == *member)
            {
                order.is_auto |= settings.is_auto()
                    || project.needs_auto
                    || project.packages.len() == 1 && is_bare();
                order.allows_effects = settings.allows_effects();
                order.hides_generated = project.hides_generated;
            }
            let own = patches
                .iter()
                .cloned()
                .enumerate()
                .filter(|(_, patch)| project.member_of(&patch.file) == Some(member));
            let mut declarations = project.declarations.clone();
            declarations.retain(|patch| project.member_of(&patch.file) == Some(member));
            let order = Order { files, patches: own.collect(), declarations, ..order };
            order.save(&path)?;
            orders.insert(path, order);
        }
        Ok(Self { folder: folder.to_owned(), orders })
    }

    /// Corrects the guesses, and says whether something must be compiled again.
    pub fn set_auto(
        &mut self,
        project: &Project,
        is_auto: impl Fn(&Package) -> bool,
    ) -> Result<bool> {
        let mut is_missing = false;
        for package in &project.packages {
            let path = Order::path(&self.folder, &package.folder);
            let Some(order) = self.orders.get_mut(&path) else { continue };
            is_missing |= is_auto(package) && !order.is_auto;
            order.is_auto = is_auto(package);
            order.save(&path)?;
        }
        Ok(is_missing)
    }
}

/// Whether it looks as if there is something to check without `--auto`.
fn declares(tree: &SourceTree) -> bool {
    tree.has_verus() || tree.mentions(&["kani", "refute", "bolero"])
}

/// The files of obligations in a package's `refute/` folder and below it.
pub fn obligation_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    // A member of the workspace may happen to have that name.
    if folder.is_dir() && !folder.join("Cargo.toml").exists() {
        for entry in
            folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?
        {
            let path = entry?.path();
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if path.is_dir() && !is_hidden && !path.is_symlink() {
                files.extend(obligation_files(&path)?);
            } else if path.extension().is_some_and(|extension| extension == "rs") && !is_hidden {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}
