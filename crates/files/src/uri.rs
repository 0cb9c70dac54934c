//! Paths in URIs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The `file:` URI of an absolute path that is separated by `/`.
pub fn file_uri(path: &str) -> String {
    match path.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 && drive != "/" => format!("file:///{drive}:{}", percent_encode(rest)),
        _ => format!("file:{}{}", if path.starts_with("//") { "" } else { "//" }, percent_encode(path)),
    }
}

/// A path that is separated by `/`, as part of a URI.
pub fn percent_encode(path: &str) -> String {
    utf8_percent_encode(path, RESERVED).to_string()
}
