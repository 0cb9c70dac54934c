//! `etho init`.

use std::path::PathBuf;

use crate::exit::{Exit, Outcome};
use crate::files::{self, Holds};
use crate::terminal;

const STARTER: [(&str, &str); 2] = [
    ("guard.ron", include_str!("../../starter/guard.ron")),
    ("guard.test.ron", include_str!("../../starter/guard.test.ron")),
];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to; it is made if it does not exist
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    #[command(flatten)]
    force: files::Force,
}

pub fn run(args: &Args) -> Outcome {
    let paths = STARTER.map(|(name, _)| args.dir.join(name));
    paths.iter().try_for_each(|path| args.force.output(path, Holds::Editable).check())?;
    for (path, (_, text)) in paths.iter().zip(STARTER) {
        args.force.output(path, Holds::Editable).write(text)?;
        terminal::out(format!("wrote {}\n", terminal::harmless(&path.to_string_lossy())));
    }
    let folder = args.dir.to_string_lossy();
    let quote = if folder.contains(' ') { "\"" } else { "" };
    terminal::out(format!("next: etho test {quote}{}{quote}\n", terminal::harmless(&folder)));
    Ok(Exit::Fine)
}
