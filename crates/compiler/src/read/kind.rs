//! Tells what a file is from its name and a look inside.

use etho_syntax::Notation;

use super::foreign::foreign;
use crate::sources;

/// What a file in a folder is to etho.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A behavior or a library, or something that may be one with mistakes in it.
    Source,
    /// A `.test.ron` or `.test.json` file.
    Test,
    /// A `.scene.ron` or `.scene.json` file, which sets a stage for behaviors.
    Scene,
    /// RON or JSON that is plainly something else, with the reason in a few words.
    Foreign(&'static str),
    /// Neither RON nor JSON.
    Other,
}

impl FileKind {
    /// What the ending of a file's name says, without a look inside.
    pub fn of_name(path: &str) -> Self {
        Name::of(path).map_or(Self::Other, Name::kind)
    }
}

/// Tells what a file is, so that a tool can pass over the `package.json` or `settings.ron` in a folder of behaviors.
/// When in doubt it goes by the name, so that a behavior with a typo is reported and not skipped. Of a file that is too
/// large to be a source, the beginning is enough.
pub fn file_kind(path: &str, bytes: &[u8]) -> FileKind {
    Name::of(path).map_or(FileKind::Other, |name| foreign(name, bytes).map_or(name.kind(), FileKind::Foreign))
}

/// The parts of `guard.test.ron`.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    /// `guard.test`.
    pub stem: &'a str,
    /// Whether the stem ends in `.test`.
    pub test: bool,
    /// What the extension says.
    pub notation: Notation,
}

impl<'a> Name<'a> {
    /// The parts of the name in a path, if it ends in `.ron` or `.json`.
    pub fn of(path: &'a str) -> Option<Self> {
        let (stem, extension) = sources::split(path).1.rsplit_once('.')?;
        let notation = match extension.to_ascii_lowercase().as_str() {
            "ron" => Notation::Ron,
            "json" => Notation::Json,
            _ => return None,
        };
        let test = stem.rsplit_once('.').is_some_and(|(_, mark)| mark.eq_ignore_ascii_case("test"));
        Some(Self { stem, test, notation })
    }

    /// What the name alone says.
    pub fn kind(self) -> FileKind {
        match self.stem.to_ascii_lowercase().ends_with(".scene") {
            _ if self.test => FileKind::Test,
            true => FileKind::Scene,
            false => FileKind::Source,
        }
    }
}
