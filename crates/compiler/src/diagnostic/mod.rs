//! Diagnostics as data. A pass reports a [`Problem`] at a span; the caller gets a [`Diagnostic`] with file and line.

mod code;
pub mod codes;

use std::fmt;
use std::ops::Range;

pub(crate) use code::codes;
pub use code::{Code, Severity};

use crate::ir::Span;

/// An error or a warning about a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    code: &'static Code,
    message: String,
    help: Option<String>,
    location: Location,
    related: Vec<Related>,
    fix: Option<(Range<usize>, String)>,
}

/// Another place that a diagnostic involves, such as the first of two declarations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    message: String,
    location: Location,
}

/// A stretch of a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub(crate) file: String,
    pub(crate) bytes: Range<usize>,
    pub(crate) start: (u32, u32),
    pub(crate) end: (u32, u32),
}

/// What a pass reports. It serves the other etho crates and is not a stable interface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Its kind, which also gives its severity.
    pub code: &'static Code,
    /// The main place.
    pub span: Span,
    /// What is wrong: in lower case, without a full stop, with names in backticks.
    pub message: String,
    /// A way out.
    pub help: Option<String>,
    /// Other places, each with a label.
    pub related: Vec<(Span, String)>,
    /// Text to put in place of a stretch of the same file, which does what the help says.
    pub fix: Option<(Span, String)>,
}

impl Problem {
    /// A problem without help or related places.
    pub fn new(code: &'static Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), help: None, related: Vec::new(), fix: None }
    }

    /// Adds a way out.
    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    /// Adds a way out, if there is one.
    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help: help.or(self.help), ..self }
    }

    /// Adds the text to put in the main place.
    pub fn fix(self, text: impl Into<String>) -> Self {
        Self { fix: Some((self.span, text.into())), ..self }
    }

    /// Adds another place.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Turns its spans into locations.
    pub fn locate(self, locate: impl Fn(Span) -> Location) -> Diagnostic {
        let related = self.related.into_iter().map(|(span, message)| Related { message, location: locate(span) });
        let related = related.collect();
        let (location, fix) = (locate(self.span), self.fix.map(|(span, text)| (locate(span).bytes, text)));
        Diagnostic { code: self.code, message: self.message, help: self.help, location, related, fix }
    }
}

impl Diagnostic {
    /// Its kind.
    pub fn code(&self) -> &'static Code {
        self.code
    }

    /// Whether it stops a build.
    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// A way out.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The main place.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The other places involved.
    pub fn related(&self) -> &[Related] {
        &self.related
    }

    /// Bytes of its file and the text to put there. It serves the other etho crates and is not a stable interface.
    #[doc(hidden)]
    pub fn fix(&self) -> Option<(Range<usize>, &str)> {
        self.fix.as_ref().map(|(bytes, text)| (bytes.clone(), text.as_str()))
    }
}

/// One line: `guard.ron:14:37: error[unknown-state]: no state named ...`, with the help in parentheses.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}[{}]: {}", self.location, self.severity(), self.code.name(), self.message)?;
        self.help.iter().try_for_each(|help| write!(formatter, " ({help})"))
    }
}

impl std::error::Error for Diagnostic {}

impl Related {
    /// What this place has to do with it.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place.
    pub fn location(&self) -> &Location {
        &self.location
    }
}

impl Location {
    /// The file's path, as it was given or as it was reached from one that was given.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The bytes in the file's decoded text, which is UTF-8 without a byte order mark.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The line where it starts.
    pub fn line(&self) -> u32 {
        self.start.0
    }

    /// The column where it starts.
    pub fn column(&self) -> u32 {
        self.start.1
    }

    /// The line where it ends.
    pub fn end_line(&self) -> u32 {
        self.end.0
    }

    /// The column just past its end.
    pub fn end_column(&self) -> u32 {
        self.end.1
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line(), self.column())
    }
}
