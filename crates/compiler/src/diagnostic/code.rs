//! The registry of diagnostic codes: the one source for `etho explain` and the list in the docs.

use std::fmt;

/// Every table of codes. A module with codes of its own declares them with `codes!` and adds its `CODES` here.
const TABLES: &[&[&Code]] = &[
    super::codes::READING,
    super::codes::RESOLVING,
    crate::manifest::MANIFEST,
    super::codes::IMPORTING,
    crate::analyse::DESIGN,
    // One table a line.
];

/// A kind of diagnostic, with its explanation.
#[derive(Debug)]
pub struct Code {
    pub(crate) name: &'static str,
    pub(crate) severity: Severity,
    pub(crate) summary: &'static str,
    pub(crate) explanation: &'static str,
    pub(crate) example: &'static str,
}

/// Whether a diagnostic stops a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The file has no meaning.
    Error,
    /// The file has a meaning, but probably not the one intended.
    Warning,
}

/// Declares codes, and a table of them for `TABLES`. Each entry is
/// `CONSTANT: Severity "name", "summary", "explanation", "example";`.
macro_rules! codes {
    ($table:ident: $($constant:ident: $severity:ident $name:literal, $summary:literal, $explanation:literal,
        $example:literal;)*) => {
        $(
            #[doc = $summary]
            pub const $constant: $crate::Code = $crate::Code {
                name: $name,
                severity: $crate::Severity::$severity,
                summary: $summary,
                explanation: $explanation,
                example: $example,
            };
        )*
        pub(crate) const $table: &[&$crate::Code] = &[$(&$constant),*];
    };
}
pub(crate) use codes;

impl Code {
    /// Every code, grouped by the stage that reports it.
    pub fn all() -> impl Iterator<Item = &'static Code> {
        TABLES.iter().flat_map(|table| table.iter().copied())
    }

    /// The code of this name.
    pub fn find(name: &str) -> Option<&'static Code> {
        Self::all().find(|code| code.name == name)
    }

    /// Its stable name, such as `unknown-state`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The severity of every diagnostic with this code.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// One sentence on what it reports.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Why it is reported and what to do about it, in Markdown.
    pub fn explanation(&self) -> &'static str {
        self.explanation
    }

    /// RON that gets this code. If it takes several files, each starts with a line such as `// file: base.ron`.
    /// It is empty if no short text can show the mistake.
    pub fn example(&self) -> &'static str {
        self.example
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Code {}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}
