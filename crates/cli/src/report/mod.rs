//! Prints messages, for a person or in a format that a program reads.

pub mod codes;
pub mod coverage;
mod github;
mod human;
pub mod junit;
mod message;
mod sarif;

use std::path::Path;

use serde_json::{Value, json};

pub use message::{Excerpt, Message};

use crate::terminal::{self, Paint};

/// How results are printed. Each command offers some of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a person
    #[default]
    Text,
    /// One JSON object
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// A SARIF 2.1.0 log
    Sarif,
    /// JUnit's XML
    Junit,
}

impl Format {
    /// A parser for `--format` that takes only these.
    pub fn among(formats: &'static [Format]) -> impl clap::builder::TypedValueParser<Value = Format> {
        use clap::ValueEnum;
        use clap::builder::{PossibleValuesParser, TypedValueParser};
        PossibleValuesParser::new(formats.iter().filter_map(ValueEnum::to_possible_value))
            .try_map(|name| Self::from_str(&name, false))
    }
}

/// Prints the messages: for a person to standard error, and otherwise as all of standard output.
pub fn print(messages: &[Message], format: Format) {
    print_run(messages, format, true);
}

/// The same; `completed` is false if the command stopped before it had looked at all files.
pub fn print_run(messages: &[Message], format: Format, completed: bool) {
    match format {
        Format::Json => terminal::out_json(&json!({"diagnostics": to_json(messages)})),
        Format::Github => terminal::out(messages.iter().map(github::render).collect::<String>()),
        Format::Sarif => terminal::out_json(&sarif::log(messages, completed)),
        Format::Text | Format::Junit => {
            let paint = Paint::stderr();
            messages.iter().for_each(|message| terminal::err(human::render(message, paint)));
        }
    }
}

/// The `diagnostics` of a JSON result.
pub fn to_json(messages: &[Message]) -> Value {
    let related = |(note, Excerpt { location, .. }): &(String, Excerpt)| {
        let (file, line, column) = (location.file(), location.line(), location.column());
        json!({"message": note, "file": file, "line": line, "column": column})
    };
    let one = |message: &Message| {
        let location = message.location();
        json!({
            "code": message.code,
            "severity": message.severity.to_string(),
            "message": message.text,
            "file": message.file(),
            "line": location.map(|location| location.line()),
            "column": location.map(|location| location.column()),
            "end_line": location.map(|location| location.end_line()),
            "end_column": location.map(|location| location.end_column()),
            "help": message.help,
            "related": message.notes.iter().map(related).collect::<Value>(),
        })
    };
    messages.iter().map(one).collect()
}

/// `2 errors, 1 warning`, or `no problems`.
pub fn tally(messages: &[Message]) -> String {
    let errors = messages.iter().filter(|message| message.is_error()).count();
    let counts = [(errors, "error"), (messages.len() - errors, "warning")];
    let parts: Vec<_> = counts.iter().filter(|count| count.0 > 0).map(|&(n, noun)| terminal::count(n, noun)).collect();
    if parts.is_empty() { "no problems".into() } else { parts.join(", ") }
}

/// A path as services match it against a repository: relative to the working folder if it lies in it, with `/`.
pub fn portable_path(file: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = Path::new(file);
    let path = path.strip_prefix(&here).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
