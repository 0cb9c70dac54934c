//! What a file's name says that it holds.

use std::path::Path;

pub use etho_compiler::FileKind as Kind;

use crate::exit::Stop;
use crate::report::Message;

/// A source, a test file or a scene, by the ending of the name.
pub fn kind(path: &Path) -> Option<Kind> {
    Some(Kind::of_name(&path.to_string_lossy())).filter(|kind| *kind != Kind::Other)
}

pub(super) fn not_a_source(path: &Path) -> Stop {
    let message = Message::error("not-a-source", format!("`{}` is not a source", path.display()));
    Stop::usage(
        message
            .in_file(path)
            .help("sources are named `NAME.ron` or `NAME.json`, and test files `NAME.test.ron` or `NAME.test.json`"),
    )
}
