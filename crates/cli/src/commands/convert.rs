//! `etho convert`.

use std::path::PathBuf;

use etho_compiler::Severity;
use etho_ide::convert;
use etho_syntax::Notation;

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::report::Message;
use crate::terminal::{self, Colour, Paint};

#[derive(clap::Args)]
pub struct Args {
    /// A behavior or a test file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: To,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: files::Force,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Ron,
    Json,
}

pub fn run(args: &Args) -> Outcome {
    let bytes = Disk::default().read_named(&args.file)?;
    if files::kind(&args.file) == Some(files::Kind::Scene) {
        let message = Message::error("not-a-source", "`etho convert` takes behaviors and test files, not scenes");
        return Err(Stop::usage(message.in_file(&args.file)));
    }
    let (notation, other) = match args.to {
        To::Ron => (Notation::Ron, "json"),
        To::Json => (Notation::Json, "ron"),
    };
    if let Some(output) =
        args.output.as_ref().filter(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case(other)))
    {
        let text = format!("`{}` would be read as {}, so nothing was written", output.display(), other.to_uppercase());
        return Err(Stop::usage(Message::error("bad-output", text).help("make its ending agree with `--to`")));
    }
    let converted = convert(&args.file.to_string_lossy(), &bytes, notation).map_err(|report| Stop::errors(&report))?;
    args.force.write_or_print(args.output.as_deref(), Holds::Editable, &converted.text)?;
    if converted.lost_comments > 0 {
        let warning = Paint::stderr().apply(Colour::Yellow, &format!("{}:", Severity::Warning));
        let comments = terminal::count(converted.lost_comments, "comment");
        terminal::err(format!("{warning} JSON has no comments, so {comments} could not be kept\n"));
    }
    if converted.lost_schema {
        terminal::note("`$schema` was left out: only JSON editors read it");
    }
    Ok(Exit::Fine)
}
