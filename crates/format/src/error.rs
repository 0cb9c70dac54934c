//! Why stored bytes were refused.

use alloc::string::String;
use core::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The bytes do not begin as this kind of file does.
    WrongKind {
        expected: &'static str,
    },
    Newer {
        kind: &'static str,
        found: u32,
        supported: u32,
    },
    Truncated {
        kind: &'static str,
        found: u64,
        expected: u64,
    },
    Checksum {
        kind: &'static str,
    },
    /// The checksum is right but the content breaks a rule.
    Malformed(String),
    /// Well formed, but past one of [`crate::limits`].
    TooLarge(String),
}

impl Error {
    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::Malformed(cause.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongKind { expected } => write!(f, "this is not an etho {expected}"),
            Self::Newer { kind, found, supported } => write!(
                f,
                "this {kind} has format version {found}, and this build of etho reads up to version {supported}: \
                 update etho"
            ),
            Self::Truncated { kind, found, expected } => {
                write!(f, "this {kind} is truncated: it has {found} bytes and needs {expected}")
            }
            Self::Checksum { kind } => write!(f, "this {kind} is damaged: its checksum does not match its content"),
            Self::Malformed(cause) => write!(f, "the content is invalid: {cause}"),
            Self::TooLarge(cause) => write!(f, "past a limit: {cause}"),
        }
    }
}

impl core::error::Error for Error {}
