//! Why stored bytes were refused.

use alloc::{boxed::Box, format, string::String};
use core::fmt::{self, Display};

/// One pointer wide, which keeps each `?` in a reader or the verifier short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(Kind, String)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The bytes are truncated, damaged, or another kind of file.
    Unreadable,
    Newer,
    Malformed,
    TooLarge,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: Kind, cause: &dyn Display) -> Self {
        Self(Box::new((kind, format!("{cause}"))))
    }

    /// The checksum is right but the content breaks a rule.
    pub fn malformed(cause: impl Display) -> Self {
        Self::new(Kind::Malformed, &cause)
    }

    /// Well formed, but past one of [`crate::limits`].
    pub fn too_large(cause: impl Display) -> Self {
        Self::new(Kind::TooLarge, &cause)
    }

    /// Puts a place before the cause.
    pub(crate) fn at(self, place: fmt::Arguments) -> Self {
        Self::new(self.0.0, &format_args!("{place}, {}", self.0.1))
    }

    /// Whether the format version is one that this build does not read.
    pub fn is_newer(&self) -> bool {
        self.0.0 == Kind::Newer
    }

    pub fn is_too_large(&self) -> bool {
        self.0.0 == Kind::TooLarge
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0.0 {
            Kind::Unreadable | Kind::Newer => "",
            Kind::Malformed => "the content is invalid: ",
            Kind::TooLarge => "past a limit: ",
        })?;
        f.write_str(&self.0.1)
    }
}

impl core::error::Error for Error {}
