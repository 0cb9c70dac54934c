//! `etho completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::{Exit, Outcome};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    // The generator panics if it cannot write, so it is given memory and not a pipe that may be closed.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "etho", &mut script);
    terminal::out(script);
    Ok(Exit::Fine)
}
