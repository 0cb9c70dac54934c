//! What is reported: a compiler's diagnostic with its source lines, or a complaint of the command's own.

use std::ops::Range;
use std::path::Path;

use etho_compiler::{Diagnostic, Location, Report, Severity};
use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::terminal::is_control;

/// Characters of a line that are shown before a place, of the place, and after it. Generated JSON is often one line.
const SHOWN: (usize, usize, usize) = (100, 120, 80);

#[derive(Clone, Debug)]
pub struct Message {
    pub severity: Severity,
    pub code: &'static str,
    pub text: String,
    pub help: Option<String>,
    pub place: Option<Excerpt>,
    /// Other places, each with what it has to do with this.
    pub notes: Vec<(String, Excerpt)>,
    /// The file, when no place within it is to blame.
    whole_file: Option<String>,
}

/// A location with the text around it.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub location: Location,
    /// The first line of the place, cut to a readable length and safe to print.
    pub line: String,
    /// The bytes of that line that belong to the place.
    pub marked: Range<usize>,
}

impl Message {
    pub fn error(code: &'static str, text: impl Into<String>) -> Self {
        let (severity, text) = (Severity::Error, text.into());
        Self { severity, code, text, help: None, place: None, notes: Vec::new(), whole_file: None }
    }

    /// `text_of` gives a file's decoded text.
    pub fn of<'a>(diagnostic: &Diagnostic, text_of: impl Fn(&str) -> Option<&'a str>) -> Self {
        let place = |location: &Location| Excerpt::new(location, text_of(location.file()).unwrap_or(""));
        Self {
            severity: diagnostic.severity(),
            help: diagnostic.help().map(Into::into),
            place: Some(place(diagnostic.location())),
            notes: diagnostic.related().iter().map(|note| (note.message().into(), place(note.location()))).collect(),
            ..Self::error(diagnostic.code().name(), diagnostic.message())
        }
    }

    /// All diagnostics of a compilation.
    pub fn all(report: &Report) -> Vec<Self> {
        report.diagnostics().iter().map(|diagnostic| Self::of(diagnostic, |file| report.text(file))).collect()
    }

    /// Its errors alone, for commands that leave warnings to `etho check`.
    pub fn errors(report: &Report) -> Vec<Self> {
        report.errors().map(|error| Self::of(error, |file| report.text(file))).collect()
    }

    pub fn no_root(text: impl Into<String>) -> Self {
        Self::error("no-root", text).help("a source without a `root` is a library; name a behavior that uses it")
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn in_file(self, path: &Path) -> Self {
        Self { whole_file: Some(path.display().to_string()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn location(&self) -> Option<&Location> {
        self.place.as_ref().map(|place| &place.location)
    }

    pub fn file(&self) -> Option<&str> {
        self.location().map(Location::file).or(self.whole_file.as_deref())
    }

    /// The text with its notes and help, for formats that have one field for all.
    pub fn in_full(&self) -> String {
        let notes = self.notes.iter().map(|(note, place)| format!("\nnote: {note} ({})", place.location));
        let help = self.help.iter().map(|help| format!("\nhelp: {help}"));
        [self.text.clone()].into_iter().chain(notes).chain(help).collect()
    }
}

impl Excerpt {
    fn new(location: &Location, text: &str) -> Self {
        let bytes = location.bytes();
        let (before, rest) = text.split_at_checked(bytes.start).unwrap_or_default();
        let (inside, after) = rest.split_at_checked(bytes.len()).unwrap_or((rest, ""));

        let mut excerpt: String = within_line(before.chars().rev(), SHOWN.0).0.chars().rev().collect();
        let (inside, whole) = within_line(inside.chars(), SHOWN.1);
        let marked = excerpt.len()..excerpt.len() + inside.len();
        excerpt += &inside;
        if whole {
            excerpt += &within_line(after.chars(), SHOWN.2).0;
        }
        Self { location: location.clone(), line: excerpt, marked }
    }
}

impl SourceCode for Excerpt {
    fn read_span(&self, span: &SourceSpan, _: usize, _: usize) -> Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let [line, column] = [self.location.line(), self.location.column()].map(|it| it.saturating_sub(1) as usize);
        let file = self.location.file().into();
        Ok(Box::new(MietteSpanContents::new_named(file, self.line.as_bytes(), *span, line, column, 1)))
    }
}

/// At most `most` characters up to the end of the line, and whether those were all the characters.
fn within_line(characters: impl Iterator<Item = char>, most: usize) -> (String, bool) {
    let mut text = String::new();
    for (position, character) in characters.enumerate() {
        match character {
            '\n' | '\r' => return (text, false),
            _ if position == most => return (text + "...", false),
            _ if character != '\t' && is_control(character) => text.push(char::REPLACEMENT_CHARACTER),
            _ => text.push(character),
        }
    }
    (text, true)
}
