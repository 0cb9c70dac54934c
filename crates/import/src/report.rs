//! What a translation has to say about its input, and the texts that it points into.

use std::collections::HashSet;
use std::sync::Arc;

use etho_compiler::diagnostic::{Problem, codes};
use etho_compiler::files::Files;
use etho_compiler::ir::Span;
use etho_compiler::{Code, Severity};

use crate::Translation;

/// A byte offset in the decoded text of one of a report's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileOffset {
    pub file: usize,
    pub offset: usize,
}

impl From<Span> for FileOffset {
    fn from(span: Span) -> Self {
        Self { file: span.file as usize, offset: span.start as usize }
    }
}

/// The files that were read, and the notes so far. A note that is made twice is kept once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    files: Files,
    notes: Vec<(FileOffset, &'static Code, String)>,
    seen: HashSet<(FileOffset, String)>,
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

    /// Gives the number by which places name the file.
    pub fn add_file(&mut self, path: &str, text: &str) -> usize {
        self.files.add(path, text.into()) as usize
    }

    pub fn path(&self, file: usize) -> &str {
        self.files.path(file as u32)
    }

    pub fn text(&self, file: usize) -> Arc<str> {
        self.files.shared_text(file as u32)
    }

    pub fn add(&mut self, code: &'static Code, place: FileOffset, message: impl Into<String>) {
        let message = message.into();
        self.errors += usize::from(code.severity() == Severity::Error);
        if self.seen.insert((place, message.clone())) {
            self.notes.push((place, code, message));
        }
    }

    pub fn malformed(&mut self, place: FileOffset, message: impl Into<String>) {
        self.add(&codes::MALFORMED_INPUT, place, message);
    }

    pub fn untranslatable(&mut self, place: FileOffset, message: impl Into<String>) {
        self.add(&codes::UNTRANSLATABLE, place, message);
    }

    pub fn changed(&mut self, place: FileOffset, message: impl Into<String>) {
        self.add(&codes::CHANGED_MEANING, place, message);
    }

    /// The file does not tell something that the translation depends on.
    pub fn guessed(&mut self, place: FileOffset, message: impl Into<String>) {
        self.add(&codes::GUESSED, place, message);
    }

    /// The translation runs as the original does once the game supplies something.
    pub fn for_game(&mut self, place: FileOffset, message: impl Into<String>) {
        self.add(&codes::FOR_THE_GAME, place, message);
    }

    pub fn renamed(&mut self, place: FileOffset, message: impl Into<String>) {
        self.add(&codes::RENAMED, place, message);
    }

    pub fn ignored(&mut self, place: FileOffset, message: impl Into<String>) {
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
        let problems = self.notes.into_iter().map(|(FileOffset { file, offset }, code, message)| {
            let rest = self.files.text(file as u32).get(offset..).unwrap_or_default();
            let word = rest.find(|letter: char| letter.is_whitespace() || "=>/,".contains(letter));
            let span = Span { file: file as u32, start: offset as u32, end: (offset + word.unwrap_or(0)) as u32 };
            Problem::new(code, span, message)
        });
        let report = etho_compiler::Report::new(problems.collect(), self.files);
        Translation { output: output.filter(|_| !failed), report }
    }
}
