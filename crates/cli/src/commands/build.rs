//! `etho build`.

use std::path::PathBuf;

use etho_compiler::Options;
use etho_runtime::Pack;

use super::check::Common;
use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::report::{self, Message};
use crate::terminal::{self, count, harmless};
use crate::watch;

#[derive(clap::Args)]
pub struct Args {
    /// Sources, or folders of them
    #[arg(required = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Where to write the pack
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    output: PathBuf,
    /// Leave out source lines and the code for traces
    #[arg(long)]
    strip: bool,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    force: files::Force,
    #[command(flatten)]
    exclude: files::Exclude,
}

pub fn run(args: &Args) -> Outcome {
    watch::repeat(args.common.watch, &args.paths, &args.exclude, args.common.format, |disk| build(args, disk))
}

fn build(args: &Args, disk: &Disk) -> Outcome {
    let paths = disk.names(&args.exclude.find(&args.paths)?.sources)?;
    let compiled = etho_compiler::compile(disk, &paths, &Options::new().strip(args.strip));
    let mut messages = Message::all(&compiled);
    let output = args.output.to_string_lossy();
    let mut written = None;
    if let Some(bytes) = compiled.pack().filter(|_| args.common.exit(&messages) == Exit::Fine) {
        match Pack::load(bytes).map_err(|error| Stop::bad_pack(&args.output, &error))?.behaviors().len() {
            0 => messages.push(Message::no_root("none of these sources has a `root`, so there is nothing to build")),
            behaviors => {
                args.force.write(&args.output, Holds::Pack, bytes)?;
                written = Some(format!("{}, {}", count(behaviors, "behavior"), count(bytes.len(), "byte")));
            }
        }
    }
    report::print(&messages, args.common.format);
    terminal::err(match written {
        Some(size) => format!("wrote {}: {size}\n", harmless(&output)),
        None => format!("did not write {}: {}\n", harmless(&output), report::tally(&messages)),
    });
    Ok(args.common.exit(&messages))
}
