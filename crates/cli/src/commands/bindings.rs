//! `etho bindings`.

use std::path::PathBuf;

use crate::bindings::Language;
use crate::exit::{Exit, Outcome};
use crate::{files, terminal};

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
}

pub fn run(args: &Args) -> Outcome {
    args.output.iter().try_for_each(|path| files::spare_sources(path, "generated code", "names.rs"))?;
    let text = args.lang.write(&*files::read_behavior(&args.file)?);
    match &args.output {
        Some(output) => files::write(output, text)?,
        None => terminal::out(text),
    }
    Ok(Exit::Fine)
}
