//! `etho schema`.

use etho_compiler::Schema;

use crate::exit::{Exit, Outcome};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file to describe
    #[arg(default_value = "source")]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A behavior or a library
    #[value(alias = "behavior")]
    Source,
    /// A test file
    #[value(alias = "tests")]
    Test,
}

pub fn run(args: &Args) -> Outcome {
    let schema = match args.kind {
        Kind::Source => Schema::Source,
        Kind::Test => Schema::Test,
    };
    terminal::out(schema.to_json());
    Ok(Exit::Fine)
}
