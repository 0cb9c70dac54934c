//! The commands. Each has a file with its `Args` and a `run`, which prints through `terminal` and `report`.

mod completions;
mod init;
mod path;

use crate::exit::Outcome;
use crate::report::Format;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a starter behavior with a test
    Init(init::Args),
    /// Find the shortest path between two cells of a map
    Path(path::Args),
    /// Print a script that completes etho's commands in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(&self) -> Outcome {
        match self {
            Self::Init(args) => init::run(args),
            Self::Path(args) => path::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }

    /// The format in which to say why the command stopped.
    pub fn format(&self) -> Format {
        match self {
            Self::Path(args) => args.format,
            _ => Format::Text,
        }
    }
}
