//! `etho init`.

use std::path::PathBuf;

use crate::exit::{Exit, Outcome, Stop};
use crate::report::Message;
use crate::{files, terminal};

const STARTER: [(&str, &str); 2] = [
    ("guard.ron", include_str!("../../starter/guard.ron")),
    ("guard.test.ron", include_str!("../../starter/guard.test.ron")),
];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to; it is made if it does not exist
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    let paths = STARTER.map(|(name, _)| args.dir.join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        let message = Message::error("file-exists", format!("`{}` exists, so nothing was written", taken.display()));
        return Err(Stop::usage(message.in_file(taken).help("name another folder")));
    }
    for (path, (_, text)) in paths.iter().zip(STARTER) {
        files::write(path, text)?;
        terminal::out(format!("wrote {}\n", terminal::harmless(&path.to_string_lossy())));
    }
    let folder = args.dir.to_string_lossy();
    let quote = if folder.contains(' ') { "\"" } else { "" };
    terminal::out(format!("next: etho test {quote}{}{quote}\n", terminal::harmless(&folder)));
    Ok(Exit::Fine)
}
