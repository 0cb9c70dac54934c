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
    /// A scene of the arena
    Scene,
}

pub fn run(args: &Args) -> Outcome {
    let schema = match args.kind {
        Kind::Source => Schema::Source.to_json(),
        Kind::Test => Schema::Test.to_json(),
        Kind::Scene => etho_arena::Scene::json_schema_text(),
    };
    terminal::out(schema);
    Ok(Exit::Fine)
}
