//! `etho bindings`.

use std::path::PathBuf;

use crate::bindings::Language;
use crate::exit::{Exit, Outcome};
use crate::files::{self, Holds};

#[derive(clap::Args)]
pub struct Args {
    /// A behavior or a library
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// The game's language
    #[arg(long, ignore_case = true)]
    lang: Language,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: files::Force,
}

pub fn run(args: &Args) -> Outcome {
    let text = args.lang.write(&*files::read_behavior(&args.file)?);
    args.force.write_or_print(args.output.as_deref(), Holds::Bindings, &text)?;
    Ok(Exit::Fine)
}
