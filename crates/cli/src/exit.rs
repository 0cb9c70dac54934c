//! How a command ends.

use std::path::Path;

use crate::report::{self, Format, Message};
use crate::terminal::{self, cause};

/// The exit status. The worse of two is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Fine = 0,
    /// An error in the files, a failed test or no plan.
    Failed = 1,
    /// Wrong usage, or a path that cannot be read or written.
    Usage = terminal::UNWRITABLE_STATUS,
}

/// What a command returns: its status once it has printed its results, or the reason why it could not go on.
pub type Outcome = Result<Exit, Stop>;

/// A reason not to go on, which `main` prints.
#[derive(Debug)]
pub struct Stop {
    pub exit: Exit,
    pub messages: Vec<Message>,
}

impl Stop {
    /// Prints it. A program that reads the command's output still gets the format that it asked for.
    pub fn print(&self, format: Format) -> Exit {
        if matches!(format, Format::Json | Format::Github | Format::Sarif) {
            report::print_run(&self.messages, format, false);
        }
        report::print(&self.messages, Format::Text);
        self.exit
    }

    /// The command line asks for something that cannot be done.
    pub fn usage(message: Message) -> Self {
        Self { exit: Exit::Usage, messages: vec![message] }
    }

    /// Something is wrong inside a file.
    pub fn failed(message: Message) -> Self {
        Self { exit: Exit::Failed, messages: vec![message] }
    }

    /// The sources have errors.
    pub fn errors(report: &etho_compiler::Report) -> Self {
        Self { exit: Exit::Failed, messages: Message::errors(report) }
    }

    pub fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        let text = format!("cannot read `{}`: {}", path.display(), cause(error));
        Self::usage(Message::error("unreadable-path", text).in_file(path))
    }

    pub fn bad_pack(path: &Path, error: &dyn std::fmt::Display) -> Self {
        let message = Message::error("bad-pack", format!("cannot load `{}`: {error}", path.display()));
        Self::failed(message.in_file(path).help("`etho build SOURCES -o FILE` writes a pack"))
    }

    pub fn unwritable(path: &Path, error: &std::io::Error) -> Self {
        let text = format!("cannot write `{}`: {}", path.display(), cause(error));
        Self::usage(Message::error("unwritable-path", text).in_file(path))
    }
}
