//! `etho import`.

use std::path::{Path, PathBuf};

use etho_import::{Options, Translation};
use serde_json::json;

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::report::{self, Format, Message};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// SCXML, BehaviorTree.CPP or goap-solver files
    #[arg(required = true, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// A .ron or .json file, or a folder that gets a .ron file for each input
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format of the files [default: told from their content]
    #[arg(long)]
    from: Option<From>,
    /// A file whose TreeNodesModel describes the nodes of BehaviorTree.CPP trees; may be repeated
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    model: Vec<PathBuf>,
    /// A folder in which to look for included files and ROS packages; may be repeated
    #[arg(short = 'I', long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    include_path: Vec<PathBuf>,
    /// How to print errors and warnings
    #[arg(long, default_value = "text", value_parser = Format::among(&[Format::Text, Format::Json]))]
    pub format: Format,
    #[command(flatten)]
    force: files::Force,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum From {
    Scxml,
    Btcpp,
    GoapSolver,
}

/// A file with an error does not hold back the others.
pub fn run(args: &Args) -> Outcome {
    let disk = Disk::default();
    let (inputs, models) = (disk.names(&args.files)?, disk.names(&args.model)?);
    let outputs = outputs(args)?;
    if let Some(output) = outputs.iter().find(|output| files::kind(output) == Some(files::Kind::Test)) {
        let text = format!("`{}` is named like a test file, and a behavior would be written to it", output.display());
        return Err(Stop::usage(Message::error("bad-output", text).help("leave `.test` out of its name")));
    }
    let (mut messages, mut written) = (Vec::new(), Vec::new());
    for (input, output) in inputs.iter().zip(&outputs) {
        let translation = etho_import::import(&disk, input, &options(args, &models, output));
        messages.extend(messages_of(&translation));
        if let Some(source) = translation.output() {
            args.force.write(output, Holds::Editable, source)?;
            written.push(output.to_string_lossy());
        }
    }
    if args.format == Format::Json {
        terminal::out_json(&json!({"diagnostics": report::to_json(&messages), "written": written}));
    } else {
        report::print(&messages, Format::Text);
        written.iter().for_each(|path| terminal::out(format!("wrote {}\n", terminal::harmless(path))));
        let files = terminal::count(outputs.len(), "file");
        terminal::out(format!("imported {} of {files}: {}\n", written.len(), report::tally(&messages)));
    }
    Ok(if written.len() == outputs.len() { Exit::Fine } else { Exit::Failed })
}

pub(super) fn messages_of(translation: &Translation) -> Vec<Message> {
    translation.diagnostics().iter().map(|diagnostic| Message::of(diagnostic, |file| translation.text(file))).collect()
}

/// Stops if writing `output` would lose something.
pub(super) fn keep_existing(output: &Path, inputs: &[PathBuf], force: files::Force) -> Result<(), Stop> {
    let real = output.canonicalize().ok();
    if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
        let text = format!("`{}` is also an input, so nothing was written", output.display());
        return Err(Stop::usage(Message::error("file-exists", text).in_file(output).help("name another output")));
    }
    force.check(output, Holds::Editable)
}

/// Where each input goes. All are checked before any is written.
fn outputs(args: &Args) -> Result<Vec<PathBuf>, Stop> {
    let out = &args.output;
    let usage = |text: String, help: &str| Stop::usage(Message::error("bad-output", text).help(help));
    let is_file = files::kind(out).is_some() && !out.is_dir() && !out.to_string_lossy().ends_with(['/', '\\']);
    if is_file && args.files.len() > 1 {
        return Err(usage(format!("`{}` can hold only one import", out.display()), "name a folder"));
    }
    if !is_file && out.is_file() {
        return Err(usage(format!("`{}` is not a folder", out.display()), "a source ends in `.ron` or `.json`"));
    }
    let mut outputs: Vec<PathBuf> = Vec::new();
    for input in &args.files {
        // `NAME.test.ron` would be taken for a test file.
        let stem = input.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.strip_suffix(".test").map_or(stem.to_string(), |stem| format!("{stem}_test"));
        let output = if is_file { out.clone() } else { out.join(format!("{stem}.ron")) };
        if let Some(first) = outputs.iter().position(|other| other.as_os_str().eq_ignore_ascii_case(&output)) {
            let (first, second) = (args.files[first].display(), input.display());
            let text = format!("`{first}` and `{second}` would both be written to `{}`", output.display());
            return Err(usage(text, "import them one at a time"));
        }
        keep_existing(&output, &args.files, args.force)?;
        outputs.push(output);
    }
    Ok(outputs)
}

fn options(args: &Args, models: &[String], output: &Path) -> Options {
    let json = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let options = models.iter().fold(Options::new().json(json), |options, path| options.model(path));
    let options = args.include_path.iter().fold(options, |options, path| options.include_path(&path.to_string_lossy()));
    match args.from {
        Some(From::Scxml) => options.format(etho_import::Format::Scxml),
        Some(From::Btcpp) => options.format(etho_import::Format::Btcpp),
        Some(From::GoapSolver) => options.format(etho_import::Format::GoapSolver),
        None => options,
    }
}
