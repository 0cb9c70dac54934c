//! `etho explain`.

use etho_compiler::Code;
use etho_compiler::suggest::did_you_mean;

use crate::exit::{Exit, Outcome, Stop};
use crate::report::{Message, codes::CODES};
use crate::terminal;

/// Columns of running text.
const WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// The code in a message's brackets, such as `unreachable-state`. Without one, all are listed
    code: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let Some(written) = &args.code else {
        let width = Code::all().map(|code| code.name().len()).max().unwrap_or(0);
        let row =
            |code: &Code| format!("{:width$}  {:7}  {}\n", code.name(), code.severity().to_string(), code.summary());
        terminal::out(Code::all().map(row).collect::<String>());
        terminal::lines(CODES.map(|(name, meaning)| format!("{name:width$}  error    {meaning}")));
        return Ok(Exit::Fine);
    };
    // People paste `warning[unused-key]:` as readily as the code alone.
    let name =
        written.rsplit('[').next().unwrap_or(written).trim_end_matches([']', ':']).to_lowercase().replace('_', "-");
    if let Some((name, meaning)) = CODES.iter().find(|code| code.0 == name) {
        terminal::out(format!("error[{name}]\n\n{}\n", wrapped(meaning)));
        return Ok(Exit::Fine);
    }
    let Some(code) = Code::find(&name) else {
        let help =
            did_you_mean(&name, Code::all().map(Code::name)).unwrap_or("`etho explain` lists all the codes".into());
        return Err(Stop::usage(
            Message::error("bad-argument", format!("there is no code named `{written}`")).help(help),
        ));
    };
    let mut text = format!(
        "{}[{}]\n\n{}\n\n{}\n",
        code.severity(),
        code.name(),
        wrapped(code.summary()),
        wrapped(code.explanation())
    );
    if !code.example().is_empty() {
        text += "\nFor example:\n\n";
        text.extend(code.example().lines().map(|line| format!("    {line}\n")));
    }
    // A warning without an example is about an imported file, which has no `allow`.
    if code.severity() == etho_compiler::Severity::Warning && !code.example().is_empty() {
        text += &format!("\nTo accept it in a file, put `allow: [\"{}\"]` at its top level.\n", code.name());
    }
    terminal::out(text);
    Ok(Exit::Fine)
}

fn wrapped(text: &str) -> String {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split(' ') {
            if !line.is_empty() && line.chars().count() + word.chars().count() > WIDTH {
                lines.push(std::mem::take(&mut line));
            }
            line.extend([word, " "]);
        }
        lines.push(line);
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}
