//! `etho export`.

use std::path::PathBuf;

use etho_compiler::Options;
use etho_export::Dialect;

use super::import::{keep_existing, messages_of};
use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::report::{self, Format, Message};
use crate::terminal::{self, count, harmless};
use crate::watch;

#[derive(clap::Args)]
pub struct Args {
    /// Sources, or folders of them. For SCXML, one behavior whose root is a machine
    #[arg(required = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// The format to write
    #[arg(long)]
    to: To,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT", value_hint = clap::ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Keep the module readable, and let agents print their recent thinks as a test file
    #[arg(long)]
    debug: bool,
    /// Write the module again whenever a file changes
    #[arg(long, requires = "output")]
    watch: bool,
    #[command(flatten)]
    force: files::Force,
    #[command(flatten)]
    exclude: files::Exclude,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    /// One module for Lua 5.1 to 5.4 and LuaJIT
    Lua,
    /// One typed module for Roblox and other hosts of Luau
    Luau,
    /// A statechart
    Scxml,
}

pub fn run(args: &Args) -> Outcome {
    let dialect = match args.to {
        To::Lua => Dialect::Lua,
        To::Luau => Dialect::Luau,
        To::Scxml => return chart(args),
    };
    watch::repeat(args.watch, &args.paths, &args.exclude, Format::Text, |disk| module(args, dialect, disk))
}

fn module(args: &Args, dialect: Dialect, disk: &Disk) -> Outcome {
    let paths = disk.names(&args.exclude.find(&args.paths)?.sources)?;
    let compiled = etho_compiler::compile(disk, &paths, &Options::new().typed_constants());
    let mut messages = Message::all(&compiled);
    let pack = compiled.pack().map(|bytes| etho_format::Pack::read(bytes).expect("the compiler has verified its pack"));
    if pack.as_ref().is_some_and(|pack| pack.behaviors.is_empty()) {
        messages.push(Message::no_root("none of these sources has a `root`, so there is nothing to export"));
    }
    report::print(&messages, Format::Text);
    let output = args.output.as_ref().map(|path| harmless(&path.to_string_lossy()));
    let Some(pack) = pack.filter(|pack| !pack.behaviors.is_empty()) else {
        output.inspect(|path| terminal::err(format!("did not write {path}: {}\n", report::tally(&messages))));
        return Ok(Exit::Failed);
    };
    let text = etho_export::module(&pack, dialect, args.debug);
    args.force.write_or_print(args.output.as_deref(), Holds::Module, &text)?;
    if let Some(path) = output {
        terminal::err(format!(
            "wrote {path}: {}, {}\n",
            count(pack.behaviors.len(), "behavior"),
            count(text.len(), "byte")
        ));
    }
    Ok(Exit::Fine)
}

fn chart(args: &Args) -> Outcome {
    let ([file], false) = (&args.paths[..], args.watch || args.debug) else {
        return Err(Stop::usage(Message::error(
            "bad-option",
            "`--to scxml` takes one file, and neither `--watch` nor `--debug`",
        )));
    };
    let disk = Disk::default();
    let source = disk.source_name(file)?;
    if let Some(output) = &args.output {
        keep_existing(output, &args.paths, args.force)?;
    }
    let translation = etho_import::export_scxml(&disk, &source);
    report::print(&messages_of(&translation), Format::Text);
    let Some(text) = translation.output() else { return Ok(Exit::Failed) };
    args.force.write_or_print(args.output.as_deref(), Holds::Editable, text)?;
    Ok(Exit::Fine)
}
