//! What a translation has to say about its input, and the texts that it points into.

use std::collections::HashSet;

use etho_compiler::diagnostic::{Problem, codes};
use etho_compiler::files::Files;
use etho_compiler::ir::Span;
use etho_compiler::{Code, Severity};

use crate::Translation;

/// The files that were read, and the notes so far. Only the start of a place counts, and a note that is made twice is
/// kept once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub files: Files,
    notes: Vec<(Span, &'static Code, String)>,
    seen: HashSet<(Span, String)>,
    /// How many errors have been reported, counting repeats.
    errors: usize,
}

/// Notes beyond which the rest are only counted.
const MOST_NOTES: usize = 500;

impl Report {
    /// A report on files that have been read already.
    pub fn on(files: Files) -> Self {
        Self { files, ..Self::default() }
    }

    pub fn add(&mut self, code: &'static Code, place: Span, message: impl Into<String>) {
        let (place, message) = (Span { end: place.start, ..place }, message.into());
        self.errors += usize::from(code.severity() == Severity::Error);
        if self.seen.insert((place, message.clone())) {
            self.notes.push((place, code, message));
        }
    }

    pub fn malformed(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::MALFORMED_INPUT, place, message);
    }

    pub fn untranslatable(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::UNTRANSLATABLE, place, message);
    }

    pub fn changed(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::CHANGED_MEANING, place, message);
    }

    /// The file does not tell something that the translation depends on.
    pub fn guessed(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::GUESSED, place, message);
    }

    /// The translation runs as the original does once the game supplies something.
    pub fn for_game(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::FOR_THE_GAME, place, message);
    }

    pub fn renamed(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::RENAMED, place, message);
    }

    pub fn ignored(&mut self, place: Span, message: impl Into<String>) {
        self.add(&codes::LEFT_OUT, place, message);
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// With an error there is no output, so warnings about it are left out.
    pub fn finish(mut self, output: Option<String>) -> Translation {
        let failed = self.has_errors();
        self.notes.retain(|(_, code, _)| (code.severity() == Severity::Error) == failed);
        self.notes.sort_by_key(|(place, ..)| *place);
        if let Some(more @ 1..) = self.notes.len().checked_sub(MOST_NOTES) {
            self.notes.truncate(MOST_NOTES);
            self.notes[MOST_NOTES - 1].2 += &format!(" ({more} more messages are not shown)");
        }
        let problems = self.notes.into_iter().map(|(Span { file, start, .. }, code, message)| {
            let rest = self.files.text(file).get(start as usize..).unwrap_or_default();
            let word = rest.find(|letter: char| letter.is_whitespace() || "=>/,".contains(letter));
            Problem::new(code, Span { file, start, end: start + word.unwrap_or(0) as u32 }, message)
        });
        let report = etho_compiler::Report::new(problems.collect(), self.files);
        Translation { output: output.filter(|_| !failed), report }
    }
}

/// The place at a byte offset in the decoded text of a file.
pub(crate) fn at(file: u32, offset: usize) -> Span {
    Span::new(file, offset..offset)
}
