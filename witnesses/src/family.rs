//! A child process, with all the processes that it starts.

use std::ffi::c_int;
use std::io::{self, PipeReader, PipeWriter};
use std::ops::{Deref, DerefMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal};

/// All of them are killed when this is dropped, or when this process dies in any way. They are a
/// process group of their own, so they must not need the terminal.
pub struct Family {
    child: Child,
    /// When one end of a pipe closes, the kernel signals the owner of the other. Both are owned by
    /// the group, and the signal is `KILL`, so no process has to survive to clear up.
    tether: Option<(PipeReader, PipeWriter)>,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let child = command.process_group(0).spawn()?;
        for end in [reader.as_fd(), writer.as_fd()] {
            kill_on_event(end, Pid::from_child(&child));
        }
        Ok(Self { child, tether: Some((reader, writer)) })
    }

    /// It does not wait for them.
    pub fn kill(&mut self) -> io::Result<()> {
        self.tether = None;
        self.child.kill()
    }
}

/// This fails only if the whole group has gone, or a sandbox forbids it. The child is still killed.
#[allow(unsafe_code)]
fn kill_on_event(end: BorrowedFd, group: Pid) {
    const F_SETFL: c_int = 4;
    const F_SETOWN: c_int = 8;
    const F_SETSIG: c_int = 10;
    const O_ASYNC: c_int = 0o20000;
    unsafe extern "C" {
        fn fcntl(file: c_int, command: c_int, ...) -> c_int;
    }
    let owner = -group.as_raw_nonzero().get();
    for (command, value) in
        [(F_SETOWN, owner), (F_SETSIG, Signal::KILL.as_raw()), (F_SETFL, O_ASYNC)]
    {
        // SAFETY: the file is open, and each of these commands takes one integer. Rustix has none.
        unsafe { fcntl(end.as_raw_fd(), command, value) };
    }
}

impl Deref for Family {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for Family {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.kill();
        let _ = self.child.wait();
    }
}
