//! `etho fmt`.

use std::path::{Path, PathBuf};

use etho_files::{Expect, replace};
use etho_ide::format_file;

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk};
use crate::report::{Format, Message};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Behaviors, test files, scenes, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    exclude: files::Exclude,
}

pub fn run(args: &Args) -> Outcome {
    let found = args.exclude.find(&args.paths)?;
    let mut exit = Exit::Fine;
    for path in found.sources.iter().chain(&found.tests).chain(&found.scenes) {
        // One bad file does not keep the others from being formatted.
        exit = exit.max(format(path, args.check).unwrap_or_else(|stop| stop.print(Format::Text)));
    }
    Ok(exit)
}

fn format(path: &Path, check: bool) -> Outcome {
    let name = path.to_string_lossy();
    let bytes = Disk::default().read_named(path)?;
    let formatted = format_file(&name, &bytes).map_err(|report| Stop::errors(&report))?;
    if formatted == bytes {
        return Ok(Exit::Fine);
    }
    if check {
        terminal::out(format!("not formatted: {}\n", terminal::harmless(&name)));
        return Ok(Exit::Failed);
    }
    if !replace(path, &formatted, Expect::Bytes(&bytes)).map_err(|error| Stop::unwritable(path, &error))? {
        let text = format!("`{name}` was saved while it was being formatted, and is left as it was saved");
        return Err(Stop::failed(Message::error("file-changed", text).in_file(path).help("run `etho fmt` again")));
    }
    terminal::out(format!("formatted {}\n", terminal::harmless(&name)));
    Ok(Exit::Fine)
}
