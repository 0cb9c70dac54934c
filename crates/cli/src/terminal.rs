//! The only place that writes to standard output and standard error.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

/// The exit status if an output cannot be written.
pub const UNWRITABLE_STATUS: isize = 2;

/// Writes to standard output as it is. A reader that has gone away, as in `etho inspect | head`, is no error.
pub fn out(text: impl AsRef<[u8]>) {
    // On Windows this makes the console take colour codes. Anywhere else it changes nothing.
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            // A full disk must not pass for a complete report.
            err(format!("error: cannot write to standard output: {}\n", cause(&error)));
            std::process::exit(UNWRITABLE_STATUS as i32);
        }
        _ => {}
    }
}

/// Writes lines that may hold users' text to standard output.
pub fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) {
    out(lines.into_iter().map(|line| format!("{}\n", harmless(line.as_ref()))).collect::<String>());
}

/// Writes one JSON value to standard output.
pub fn out_json(value: &serde_json::Value) {
    out(format!("{value:#}\n"));
}

/// Writes to standard error as it is. If that fails, there is nobody left to tell.
pub fn err(text: impl AsRef<[u8]>) {
    let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_ref());
}

/// Writes a remark to standard error.
pub fn note(text: &str) {
    err(format!("{} {}\n", Paint::stderr().apply(Colour::Blue, "note:"), harmless(text)));
}

/// One line of users' text, with whatever could steer a terminal or reorder the line spelt out as an escape.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Control characters, line separators, and the overrides and isolates of text direction.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// An error of the system in plain words, without its number.
pub fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        _ if error.raw_os_error().is_some() && error.kind().to_string() != "uncategorized error" => {
            error.kind().to_string()
        }
        _ => error.to_string(),
    }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Colours text for one stream, if that is a terminal and `NO_COLOR` is not set, or if `CLICOLOR_FORCE` is.
#[derive(Clone, Copy)]
pub struct Paint(bool);

/// The values are the ANSI codes.
#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 34,
}

impl Paint {
    pub fn stdout() -> Self {
        Self(AutoStream::choice(&io::stdout()) != ColorChoice::Never)
    }

    pub fn stderr() -> Self {
        Self(AutoStream::choice(&io::stderr()) != ColorChoice::Never)
    }

    pub fn apply(self, colour: Colour, text: &str) -> String {
        if self.0 { format!("\x1b[1;{}m{text}\x1b[0m", colour as u8) } else { text.into() }
    }
}
