//! `etho init`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use etho_ide::{TEMPLATES, Template};

use crate::exit::{Exit, Outcome};
use crate::files::{self, Holds};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to; it is made if it does not exist
    #[arg(default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// What to start from
    #[arg(long, value_name = "NAME", default_value = TEMPLATES[0].name, value_parser = templates())]
    template: String,
    #[command(flatten)]
    force: files::Force,
}

fn templates() -> PossibleValuesParser {
    PossibleValuesParser::new(TEMPLATES.iter().map(|template| PossibleValue::new(template.name).help(template.about)))
}

pub fn run(args: &Args) -> Outcome {
    let files = Template::named(&args.template).and_then(|template| template.files(template.file));
    let files = Vec::from_iter(files.into_iter().flatten().map(|(name, text)| (args.dir.join(name), text)));
    files.iter().try_for_each(|(path, _)| args.force.check(path, Holds::Editable))?;
    for (path, text) in &files {
        args.force.write(path, Holds::Editable, text)?;
        terminal::out(format!("wrote {}\n", terminal::harmless(&path.to_string_lossy())));
    }
    let next = if files.len() > 1 { "test" } else { "studio" };
    let folder = args.dir.to_string_lossy();
    let quote = if folder.contains(' ') { "\"" } else { "" };
    terminal::out(format!("next: etho {next} {quote}{}{quote}\n", terminal::harmless(&folder)));
    Ok(Exit::Fine)
}
