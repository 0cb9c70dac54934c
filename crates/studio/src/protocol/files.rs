//! Answers about files.

use etho_compiler::Diagnostic;
use etho_graph::drawing::Json;
use etho_ide::gesture::Address;

use super::SourceRange;

etho_graph::sent! {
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

    /// The diagram of files as they stand, which may have errors.
    pub struct Draft {
        /// The tree that it shows, if not the root.
        pub tree: Option<String>,
        #[cfg_attr(feature = "typescript", ts(as = "Vec<etho_graph::drawing::Part>"))]
        pub parts: Json,
        #[cfg_attr(feature = "typescript", ts(as = "etho_graph::drawing::Layout"))]
        pub layout: Json,
        pub problems: Vec<Problem>,
        /// The paths that were read for it, or looked for.
        pub files: Vec<String>,
    }

    pub struct TypedText {
        pub completions: Completions,
        pub errors: Vec<Problem>,
    }

    /// `text` replaces the lines from the first up to the second, counted from 0. There are none for a file that the
    /// page has not sent, which it must open before it asks again.
    pub struct Change {
        pub path: String,
        pub lines: Option<(usize, usize)>,
        pub text: String,
    }

    pub struct GestureResult {
        pub changes: Vec<Change>,
        pub selection: Vec<Address>,
    }

    /// The text of a layout.
    pub struct LaidOut(#[cfg_attr(feature = "typescript", ts(as = "etho_graph::drawing::Layout"))] pub Json);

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
