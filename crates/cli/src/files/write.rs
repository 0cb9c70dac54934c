//! Writes a command's output, without losing what was there.

use std::fs;
use std::path::Path;

use etho_files::{Expect, read_at_most, replace};

use crate::exit::Stop;
use crate::report::Message;
use crate::terminal;

/// The first words of generated code, after the marks of a comment.
pub const GENERATED: &str = "Written by `etho bindings`; do not edit.";

/// The option of every command that writes a file. Without it, an output replaces only an earlier one of its own kind.
#[derive(Clone, Copy, clap::Args)]
pub struct Force {
    /// Replace whatever is at the output's path, even a source or a test
    #[arg(long)]
    force: bool,
}

/// What an output holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Pack,
    Recording,
    Gif,
    Diagram,
    Coverage,
    Bindings,
    Module,
    /// A source, a test or SCXML. People go on to edit these, so one never replaces another.
    Editable,
}

impl Force {
    /// Writes the text to this path, or without one to standard output.
    pub fn write_or_print(self, path: Option<&Path>, holds: Holds, text: &str) -> Result<(), Stop> {
        let Some(path) = path else {
            terminal::out(text);
            return Ok(());
        };
        self.write(path, holds, text)
    }

    /// Writes a file whole or not at all, making its folder if need be.
    pub fn write(self, path: &Path, holds: Holds, bytes: impl AsRef<[u8]>) -> Result<(), Stop> {
        let unwritable = |error| Stop::unwritable(path, &error);
        self.check(path, holds)?;
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
        let expect = if self.force || path.exists() { Expect::Anything } else { Expect::Nothing };
        if replace(path, bytes.as_ref(), expect).map_err(unwritable)? { Ok(()) } else { Err(holds.exists(path)) }
    }

    /// Stops if writing there would lose something. Call it before long work, to refuse at once.
    pub fn check(self, path: &Path, holds: Holds) -> Result<(), Stop> {
        if self.force {
            return Ok(());
        } else if holds != Holds::Editable && super::kind(path).is_some() {
            let text = format!("`{}` is named like a source, so nothing was written", path.display());
            let help = "end its name otherwise than in `.ron` or `.json`, or add `--force`";
            return Err(Stop::usage(Message::error("bad-output", text).in_file(path).help(help)));
        } else if !path.is_file() {
            return Ok(());
        }
        let beginning = read_at_most(path, 64 << 10).map_err(|error| Stop::unreadable(path, &error))?;
        if holds.may_replace(&beginning) { Ok(()) } else { Err(holds.exists(path)) }
    }
}

impl Holds {
    fn exists(self, path: &Path) -> Stop {
        let unlike = match self {
            Self::Editable => String::new(),
            holds => format!(" and is not {}", holds.noun()),
        };
        let text = format!("`{}` exists{unlike}, so nothing was written", path.display());
        let help = "name another output, or add `--force` to replace it";
        Stop::usage(Message::error("file-exists", text).in_file(path).help(help))
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Pack => "a pack",
            Self::Recording => "a recording",
            Self::Gif => "a GIF",
            Self::Diagram => "a diagram that etho drew",
            Self::Coverage => "an lcov report",
            Self::Bindings => "code that etho generated",
            Self::Module => "a module that etho exported",
            Self::Editable => "a source",
        }
    }

    /// Whether a file that begins so is of this kind, or is empty, as one from `mktemp` is.
    fn may_replace(self, beginning: &[u8]) -> bool {
        let text = String::from_utf8_lossy(beginning);
        let text = text.trim_start_matches('\u{feff}');
        match self {
            Self::Editable => false,
            _ if beginning.is_empty() => true,
            Self::Pack => beginning.starts_with(&etho_format::PACK.magic),
            Self::Recording => beginning.starts_with(&etho_format::container::RECORDING.magic),
            Self::Gif => text.starts_with("GIF89a") || text.starts_with("GIF87a"),
            Self::Diagram => etho_graph::is_diagram(text),
            Self::Coverage => text.starts_with("TN:") || text.starts_with("SF:"),
            Self::Bindings => text.trim_start_matches(['/', '-', ' ']).starts_with(GENERATED),
            Self::Module => {
                let mut comments = text.lines().take_while(|line| line.starts_with("--"));
                comments.any(|line| line.ends_with(etho_export::GENERATED))
            }
        }
    }
}
