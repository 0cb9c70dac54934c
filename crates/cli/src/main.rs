//! The `etho` command.

mod bindings;
mod commands;
mod exit;
mod files;
mod progress;
mod report;
mod scenes;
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
    // Commands recurse over behaviors, which may be nested as deeply as the compiler's limits allow.
    let exit =
        etho_compiler::stack::with_room(true, || command.run().unwrap_or_else(|stop| stop.print(command.format())));
    ExitCode::from(exit as u8)
}
