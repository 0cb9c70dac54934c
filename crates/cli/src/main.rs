//! The `etho` command.

#![allow(dead_code, unused_imports)]

mod commands;
mod exit;
mod files;
mod report;
mod terminal;
mod watch;

use std::process::ExitCode;

use clap::Parser;

/// Check, test, build and run game AI behaviors
#[derive(Parser)]
#[command(name = "etho", version)]
#[command(after_help = "Exit status: 0 fine; 1 an error in the files, a failed test or no plan; \
                        2 wrong usage or an unreadable path.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    let exit = command.run().unwrap_or_else(|stop| report::stopped(&stop, command.format()));
    ExitCode::from(exit as u8)
}
