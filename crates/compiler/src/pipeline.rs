//! The compiler's entry points.

use std::collections::HashMap;

use crate::files::Files;
use crate::read::Name;
use crate::{Diagnostic, Session, Severity, Sources};

/// Checks sources and test files, each with all that it uses, and reports every independent error.
///
/// Behaviors are checked one by one. Whether they can share a pack is a question for a build.
///
/// ```
/// use etho_compiler::{MemorySources, check};
///
/// let sources = MemorySources::new().with("guard.ron", r#"(actions: ["patrol"], root: Do("patroll"))"#);
/// let report = check(&sources, &["guard.ron"]);
/// assert_eq!(report.diagnostics()[0].help(), Some("did you mean `patrol`?"));
/// ```
pub fn check(sources: &dyn Sources, paths: &[impl AsRef<str>]) -> Report {
    let mut session = Session::new(sources);
    for path in paths.iter().map(AsRef::as_ref) {
        if Name::of(path).is_some_and(|name| name.test) {
            session.tests(path);
        } else {
            session.behavior(path);
        }
    }
    session.finish()
}

/// What a run of the compiler found.
#[derive(Clone, Debug)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    files: Files,
    numbers: HashMap<String, u32>,
}

impl Report {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>, files: Files) -> Self {
        let mut numbers = HashMap::new();
        for (path, file) in files.paths().zip(0..) {
            numbers.entry(path.to_owned()).and_modify(|first| {
                // A path that could not be used has an empty stand-in, which must not hide the file itself.
                if files.text(*first).is_empty() {
                    *first = file;
                }
            }).or_insert(file);
        }
        Self { diagnostics, files, numbers }
    }

    /// The errors and warnings, by file and then by position.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether any of them is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    /// The decoded text of a file that a [`Location`](crate::Location) names.
    pub fn text(&self, file: &str) -> Option<&str> {
        self.numbers.get(file).map(|&file| self.files.text(file))
    }

    /// The paths of the files that were read.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.paths()
    }

    /// The table that spans refer to. It serves the other etho crates and is not a stable interface.
    #[doc(hidden)]
    pub fn file_table(&self) -> &Files {
        &self.files
    }
}
