//! `etho export`.

use std::path::PathBuf;

use super::import::{keep_existing, messages_of};
use crate::exit::{Exit, Outcome};
use crate::files::{self, Disk, Holds};
use crate::report::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// A behavior whose root is a machine
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// The format to write
    #[arg(long)]
    to: To,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT", value_hint = clap::ValueHint::FilePath)]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: files::Force,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Scxml,
}

pub fn run(args: &Args) -> Outcome {
    let disk = Disk::default();
    let source = disk.source_name(&args.file)?;
    if let Some(output) = &args.output {
        keep_existing(output, std::slice::from_ref(&args.file), args.force)?;
    }
    let translation = match args.to {
        To::Scxml => etho_import::export_scxml(&disk, &source),
    };
    report::print(&messages_of(&translation), Format::Text);
    let Some(text) = translation.output() else { return Ok(Exit::Failed) };
    args.force.write_or_print(args.output.as_deref(), Holds::Editable, text)?;
    Ok(Exit::Fine)
}
