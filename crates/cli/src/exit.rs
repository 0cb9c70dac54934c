//! How a command ends.

use std::path::Path;

use crate::report::Message;

/// The exit status. The worse of two is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Fine = 0,
    /// An error in the files, a failed test or no plan.
    Failed = 1,
    /// Wrong usage, or a path that cannot be read or written.
    Usage = 2,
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
    /// The command line asks for something that cannot be done.
    pub fn usage(message: Message) -> Self {
        Self { exit: Exit::Usage, messages: vec![message] }
    }

    /// Something is wrong inside a file.
    pub fn failed(message: Message) -> Self {
        Self { exit: Exit::Failed, messages: vec![message] }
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

/// An error of the system in plain words, without its number.
pub fn cause(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::NotFound => "no such file or folder".into(),
        std::io::ErrorKind::IsADirectory => "it is a folder".into(),
        _ if error.raw_os_error().is_some() && error.kind().to_string() != "uncategorized error" => {
            error.kind().to_string()
        }
        _ => error.to_string(),
    }
}
