//! The compiler's entry points.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;

use etho_format::DefaultFloatMode;

use crate::diagnostic::Problem;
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
    let sources = HostSources::new(sources);
    let mut session = Session::new(&sources);
    let is_test = |path: &str| Name::of(path).is_some_and(|name| name.test);
    for paths in Vec::from_iter(paths.iter().map(AsRef::as_ref)).chunk_by(|a, b| !is_test(a) && !is_test(b)) {
        match paths {
            [path] if is_test(path) => _ = session.tests(path),
            _ => _ = session.behaviors(paths),
        }
    }
    session.finish()
}

/// Compiles sources to one pack, which the report holds if there are no errors. Libraries are checked and left out.
///
/// ```
/// use etho_compiler::{MemorySources, Options, compile};
///
/// let sources = MemorySources::new().with("guard.ron", r#"(actions: ["patrol"], root: Do("patrol"))"#);
/// assert!(compile(&sources, &["guard.ron"], &Options::new()).pack().is_some());
/// ```
pub fn compile(sources: &dyn Sources, paths: &[impl AsRef<str>], options: &Options) -> Report {
    let sources = HostSources::new(sources);
    let mut session = Session::new(&sources);
    let behaviors = session.behaviors(paths);
    let pack = if session.has_errors() {
        // Clashes between the sound behaviors are errors of their own, so they belong in this run.
        session.members(&behaviors);
        None
    } else {
        session.pack(&behaviors, options)
    };
    Report { pack, ..session.finish() }
}

/// The caller's sources. While this lives, numbers are parsed and constants folded in the default floating-point mode,
/// and only the caller's own code runs in the caller's.
struct HostSources<'a> {
    sources: &'a dyn Sources,
    mode: RefCell<DefaultFloatMode>,
}

impl<'a> HostSources<'a> {
    fn new(sources: &'a dyn Sources) -> Self {
        Self { sources, mode: DefaultFloatMode::enter().into() }
    }
}

impl Sources for HostSources<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.mode.borrow_mut().call_host(|| self.sources.read(path))
    }

    fn identify(&self, path: &str) -> String {
        self.mode.borrow_mut().call_host(|| self.sources.identify(path))
    }

    fn siblings(&self, path: &str) -> Vec<String> {
        self.mode.borrow_mut().call_host(|| self.sources.siblings(path))
    }
}

/// How a pack is built.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) strip: bool,
    /// Tell floats and entities from other constants.
    pub(crate) types_constants: bool,
}

impl Options {
    /// The defaults: a pack with its debug section.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to leave out the debug section, which holds source lines and the code for traces.
    #[must_use]
    pub fn strip(mut self, strip: bool) -> Self {
        self.strip = strip;
        self
    }

    /// Keeps the types of constants, for the export to Lua. It is not a stable interface.
    #[doc(hidden)]
    #[must_use]
    pub fn typed_constants(mut self) -> Self {
        self.types_constants = true;
        self
    }
}

/// What a run of the compiler found.
#[derive(Clone, Debug)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    files: Files,
    numbers: HashMap<String, u32>,
    pack: Option<Vec<u8>>,
}

impl Report {
    /// Locates the problems in their files. It serves the other etho crates and is not a stable interface.
    #[doc(hidden)]
    pub fn new(problems: Vec<Problem>, files: Files) -> Self {
        let diagnostics = problems.into_iter().map(|problem| problem.locate(|span| files.locate(span))).collect();
        let mut numbers = HashMap::new();
        for (path, file) in files.paths().zip(0..) {
            let first = numbers.entry(path.to_owned()).or_insert(file);
            // A path that could not be used has an empty stand-in, which must not hide the file itself.
            if files.text(*first).is_empty() {
                *first = file;
            }
        }
        Self { diagnostics, files, numbers, pack: None }
    }

    /// The errors and warnings, by file and then by position.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The errors alone.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    /// The same report with only its errors, for a command that leaves warnings to a check.
    #[must_use]
    pub fn without_warnings(self) -> Self {
        Self { diagnostics: self.errors().cloned().collect(), ..self }
    }

    /// Whether there is an error.
    pub fn has_errors(&self) -> bool {
        self.errors().next().is_some()
    }

    /// The pack, if one was asked for and there are no errors.
    pub fn pack(&self) -> Option<&[u8]> {
        self.pack.as_deref()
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
