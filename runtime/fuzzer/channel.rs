//! Lines to and from the command. `src/check/fuzz/session.rs` is the other end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd};

use crate::draw::{self, Draw};
use crate::run::Ending;
use crate::system;

/// What the command may say after a failure has been reported.
pub enum Order {
    /// Run this input, and say how it ends.
    Try(Vec<Draw>),
    /// Go on, and report this failure no more.
    Mute,
    /// Go on. Another input with this failure may be of more use.
    Resume,
}

pub struct Channel {
    orders: BufReader<File>,
    notices: File,
}

impl Channel {
    /// Leaves the harness nothing to read, and nowhere to print.
    pub fn take_over_stdio() -> Self {
        let take_over = || {
            let orders = BufReader::new(io::stdin().as_fd().try_clone_to_owned()?.into());
            let notices = io::stdout().as_fd().try_clone_to_owned()?.into();
            let nothing = File::options().read(true).write(true).open("/dev/null")?;
            for stream in 0..3 {
                // SAFETY: the standard streams stay open, and nothing owns them.
                unsafe { system::dup2(nothing.as_raw_fd(), stream) };
            }
            io::Result::Ok(Self { orders, notices })
        };
        take_over().unwrap_or_else(|_| system::_exit(2))
    }

    pub fn say(&mut self, line: String) {
        if self.notices.write_all((line + "\n").as_bytes()).is_err() {
            system::_exit(0);
        }
    }

    pub fn describe(&mut self, ending: Ending, draws: &[Draw]) {
        let (word, site) = match ending {
            Ending::Passed | Ending::Rejected | Ending::Unsupported => ("harmless", 0),
            Ending::Panicked(site) => ("panic", site),
            Ending::Crashed(site) => ("crash", site),
            Ending::Stuck => ("stuck", 0),
            Ending::Slow => ("slow", 0),
        };
        self.say(format!("{word} {site}{}", draw::write(draws)));
    }

    pub fn order(&mut self) -> Order {
        let mut line = String::new();
        let _ = self.orders.read_line(&mut line);
        match line.split_whitespace().next() {
            Some("try") => Order::Try(draw::read(&line)),
            Some("mute") => Order::Mute,
            Some("resume") => Order::Resume,
            _ => system::_exit(0),
        }
    }
}
