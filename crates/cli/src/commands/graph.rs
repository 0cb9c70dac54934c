//! `etho graph`.

use std::path::{Path, PathBuf};

use etho_graph::{Layout, Outline};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Holds};
use crate::report::Message;

#[derive(clap::Args)]
pub struct Args {
    /// A behavior
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// The format to write [default: that of the output's ending, or svg]
    #[arg(long = "as", value_name = "FORMAT", ignore_case = true)]
    picture: Option<Picture>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: files::Force,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Picture {
    Svg,
    Dot,
    Mermaid,
}

pub fn run(args: &Args) -> Outcome {
    let picture = picture(args)?;
    let behavior = files::read_behavior(&args.file)?;
    if behavior.root.is_none() {
        let message = Message::error("no-root", format!("`{}` has no `root` to draw", args.file.display()));
        return Err(Stop::failed(message.in_file(&args.file).help("it is a library; name a behavior that uses it")));
    }
    let outline = Outline::of(&behavior);
    let text = match picture {
        Picture::Svg => etho_graph::svg(&Layout::of(&outline)),
        Picture::Dot => etho_graph::dot(&outline),
        Picture::Mermaid => etho_graph::mermaid(&outline),
    };
    args.force.write_or_print(args.output.as_deref(), Holds::Diagram, &text)?;
    Ok(Exit::Fine)
}

fn picture(args: &Args) -> Result<Picture, Stop> {
    let ending = args.output.as_deref().and_then(Path::extension).map(|it| it.to_string_lossy().to_lowercase());
    match (args.picture, ending.as_deref()) {
        (_, Some(ending @ ("ron" | "json" | "png" | "jpg" | "jpeg" | "pdf"))) => {
            let message = Message::error("bad-output", format!("a diagram cannot be written as a `.{ending}` file"));
            Err(Stop::usage(message.help("end its name in `.svg`, `.dot` or `.mmd`")))
        }
        (Some(picture), _) => Ok(picture),
        (None, Some("dot" | "gv")) => Ok(Picture::Dot),
        (None, Some("mmd" | "mermaid")) => Ok(Picture::Mermaid),
        (None, _) => Ok(Picture::Svg),
    }
}
