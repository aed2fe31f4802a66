//! Writes a file whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Whenever this process dies, and however full the disk is, the file is either as it was or holds
/// all of `bytes`. Its folder is made, a link stays a link, and permissions are kept. A read-only
/// file is refused.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    match &old {
        // A device or a pipe must not be replaced.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        _ => {}
    }
    let path = behind_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let (mut file, partial) = claim_partial(folder)?;
    let mut finish = || {
        if let Some(old) = &old {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, &path)
    };
    finish().inspect_err(|_| _ = fs::remove_file(&partial))
}

/// The file that a link names need not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("it is a link that leads to itself"))
}

/// A new file, locked for as long as it is open. Writers take the first free name, and a file that
/// nobody has locked is a dead writer's, so leftovers go without a search of the folder.
fn claim_partial(folder: &Path) -> io::Result<(File, PathBuf)> {
    let mut number = 0u32;
    loop {
        let path = folder.join(format!(".refute-{number}.partial"));
        match File::create_new(&path) {
            // Before it was locked, another writer may have taken it for a leftover.
            Ok(file) => {
                let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
                if !is_taken && is_named(&file, &path) {
                    return Ok((file, path));
                }
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                number += u32::from(!remove_if_abandoned(&path));
            }
            Err(error) => return Err(error),
        }
    }
}

fn remove_if_abandoned(path: &Path) -> bool {
    File::options().read(true).write(true).open(path).is_ok_and(|file| {
        file.try_lock().is_ok() && is_named(&file, path) && fs::remove_file(path).is_ok()
    })
}

fn is_named(file: &File, path: &Path) -> bool {
    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    let named = path.symlink_metadata().map(identity);
    named.is_ok_and(|named| file.metadata().is_ok_and(|open| identity(open) == named))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_and_permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (folder.path().join("link"), folder.path().join("new/file"));
        symlink("new/file", &link).unwrap();
        write_whole(&link, b"first").unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        write_whole(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o640);
        fs::set_permissions(&file, PermissionsExt::from_mode(0o440)).unwrap();
        assert_eq!(write_whole(&link, b"third").unwrap_err().to_string(), "it is read-only");
        assert_eq!(fs::read(&file).unwrap(), b"second");
    }

    #[test]
    fn rival_writers_never_mix_and_clear_a_leftover() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("file");
        fs::write(folder.path().join(".refute-0.partial"), "half").unwrap();
        std::thread::scope(|scope| {
            for writer in 0..4 {
                scope.spawn(move || {
                    for _ in 0..25 {
                        write_whole(path, &[writer; 5000]).unwrap();
                        let read = fs::read(path).unwrap();
                        assert_eq!(read, [read[0]; 5000]);
                    }
                });
            }
        });
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
