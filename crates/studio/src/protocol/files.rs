//! Answers about files.

use etho_compiler::{Diagnostic, Location};

sent! {
    /// A line and a column in characters, both from 1.
    pub struct Position(u32, u32);

    pub struct SourceRange {
        file: String,
        from: Position,
        to: Position,
    }

    pub enum Severity {
        Error,
        Warning,
    }

    pub struct Problem {
        severity: Severity,
        code: &'static str,
        pub message: String,
        help: Option<String>,
        place: SourceRange,
    }

    pub enum EntryKind {
        Behavior,
        Library,
        Test,
        Scene,
    }

    pub struct FileEntry {
        pub path: String,
        pub kind: EntryKind,
    }

    pub struct OnDisk {
        pub text: String,
        pub stamp: String,
    }

    pub struct Hint {
        pub kind: &'static str,
        pub code: String,
        pub about: String,
    }

    /// It replaces what has been `typed`, and the cursor then goes between `before` and `after`.
    pub struct Completion {
        pub label: String,
        pub before: String,
        pub after: String,
        pub hint: Hint,
    }

    pub struct Completions {
        pub typed: String,
        pub items: Vec<Completion>,
    }

    pub struct TestResult {
        pub name: String,
        pub passed: bool,
        pub failure: Option<Problem>,
    }

    pub struct SavedTest {
        pub path: String,
        pub steps: usize,
        pub notes: Vec<String>,
    }
}

impl From<&Location> for SourceRange {
    fn from(at: &Location) -> Self {
        Self {
            file: at.file().into(),
            from: Position(at.line(), at.column()),
            to: Position(at.end_line(), at.end_column()),
        }
    }
}

impl From<&Diagnostic> for Problem {
    fn from(diagnostic: &Diagnostic) -> Self {
        let is_error = diagnostic.severity() == etho_compiler::Severity::Error;
        Self {
            severity: if is_error { Severity::Error } else { Severity::Warning },
            code: diagnostic.code().name(),
            message: diagnostic.message().into(),
            help: diagnostic.help().map(Into::into),
            place: diagnostic.location().into(),
        }
    }
}
