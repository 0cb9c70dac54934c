//! Formats and converts whole files. What is written is read back, and must mean the same.

use std::sync::Arc;

use super::{Breaks, Malformed, Notation, format, parse, print, translate};
use crate::Diagnostic;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_ENCODING, FILE_SYNTAX, FILE_TOO_LARGE, OVER_LIMIT, UNKNOWN_FORMAT};
use crate::files::Files;
use crate::ir::Span;
use crate::model::{Source, TestFile};
use crate::read::{self, FileSchema, Name};
use crate::{FileKind, limits, stack};

/// The bytes of the file at `path` once it is formatted, in the encoding that it has.
///
/// The fields of a source or a test file must be known, and a scene must be well formed; names and expressions are not
/// checked.
pub fn format_file(path: &str, bytes: &[u8]) -> Result<Vec<u8>, Refused> {
    let text = rewrite(path, bytes, None, |text, from, _| format(text, from, Breaks::Keep))?;
    let units = |width: usize, big_endian: bool| {
        let mark = bytes[..width].contains(&0xff).then_some('\u{feff}');
        let text: String = mark.into_iter().chain(text.chars()).collect();
        let units: Vec<u32> = match width {
            2 => text.encode_utf16().map(u32::from).collect(),
            _ => text.chars().map(u32::from).collect(),
        };
        let byte = |unit: u32, at: usize| unit.to_le_bytes()[if big_endian { width - 1 - at } else { at }];
        units.into_iter().flat_map(|unit| (0..width).map(move |at| byte(unit, at))).collect()
    };
    Ok(match bytes {
        [0xef, 0xbb, 0xbf, ..] => [&bytes[..3], text.as_bytes()].concat(),
        [0xff, 0xfe, 0, 0, ..] | [_, 0, 0, 0, ..] => units(4, false),
        [0, 0, _, _, ..] => units(4, true),
        [0xff, 0xfe, ..] | [_, 0, ..] => units(2, false),
        [0xfe, 0xff, ..] | [0, _, ..] => units(2, true),
        _ => text.into_bytes(),
    })
}

/// The source or test file at `path`, formatted in the notation `to`. Paths inside it stay as they are.
pub fn convert(path: &str, bytes: &[u8], to: Notation) -> Result<Converted, Refused> {
    let (mut lost_comments, mut lost_schema) = (0, false);
    let text = rewrite(path, bytes, Some(to), |text, from, shapes| {
        if from == to {
            return format(text, to, Breaks::Keep);
        }
        let translated = translate::document(parse::document(text, from)?, shapes, to);
        (lost_comments, lost_schema) = (translated.lost_comments, translated.lost_schema);
        Ok(print::document(&translated.document, to, Breaks::Fresh))
    })?;
    Ok(Converted { text, lost_comments, lost_schema })
}

/// A file in another notation.
#[derive(Clone, Debug)]
pub struct Converted {
    /// Its text.
    pub text: String,
    /// How many comments were left out, because plain JSON has none.
    pub lost_comments: usize,
    /// Whether `$schema` was left out, because RON has no use for it.
    pub lost_schema: bool,
}

/// Why a file was not rewritten.
#[derive(Clone, Debug)]
pub struct Refused {
    /// The errors in it.
    pub diagnostics: Vec<Diagnostic>,
    /// Its decoded text, which they point into.
    pub text: Arc<str>,
}

#[derive(PartialEq)]
enum Model {
    Source(Box<Source>),
    Tests(TestFile),
    /// A scene's model is the arena's, so it is compared value by value: the form, the contents, and a scalar's text.
    Values(Vec<(read::Form, usize, String)>),
}

/// Reads the file, has `write` make its new text, and checks that against the old.
fn rewrite(
    path: &str,
    bytes: &[u8],
    to: Option<Notation>,
    write: impl FnOnce(&str, Notation, &FileSchema) -> Result<String, Malformed> + Send,
) -> Result<String, Refused> {
    let refuse = |text: Arc<str>, problems: Vec<Problem>| {
        let mut files = Files::default();
        files.add(path, text.clone());
        Refused { diagnostics: problems.into_iter().map(|it| it.locate(|span| files.locate(span))).collect(), text }
    };
    let at = |code, offset: usize, message: String| {
        vec![Problem::new(code, Span { file: 0, start: offset as u32, end: offset as u32 + 1 }, message)]
    };
    let Some(name) = Name::of(path) else {
        return Err(refuse(
            "".into(),
            at(&UNKNOWN_FORMAT, 0, "this file's name does not end in `.ron` or `.json`".into()),
        ));
    };
    if bytes.len() > limits::FILE_BYTES {
        let message = format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20);
        return Err(refuse("".into(), at(&FILE_TOO_LARGE, 0, message)));
    }
    let text: Arc<str> = read::decode(bytes.to_vec())
        .map_err(|error| refuse(error.before.as_str().into(), at(&BAD_ENCODING, error.before.len(), error.message)))?
        .into();
    let from = if name.notation == read::Notation::Ron { Notation::Ron } else { Notation::Json };
    let shapes = if name.test { FileSchema::of_tests() } else { FileSchema::of_source() };
    let written = stack::with_room(true, || {
        let before = model(text.clone(), from, name.kind())?;
        let written = write(&text, from, shapes).map_err(|error| at(&FILE_SYNTAX, error.offset, error.message))?;
        if *written == *text {
            return Ok(written);
        }
        match model(written.as_str().into(), to.unwrap_or(from), name.kind()) {
            Ok(after) if after == before => Ok(written),
            Err(problems) if problems.iter().any(|problem| *problem.code == OVER_LIMIT) => {
                Err(at(&OVER_LIMIT, 0, "written anew, this file would be past a limit".into()))
            }
            _ => Err(at(&FILE_SYNTAX, 0, "this file is spelt in a way that cannot be rewritten safely".into())),
        }
    });
    written.map_err(|problems| refuse(text, problems))
}

/// What a text means.
fn model(text: Arc<str>, notation: Notation, kind: FileKind) -> Result<Model, Vec<Problem>> {
    let notation = if notation == Notation::Ron { read::Notation::Ron } else { read::Notation::Json };
    let mut problems = Vec::new();
    let model = if kind == FileKind::Scene {
        let outline = read::outline(text, notation).map_err(|problem| vec![*problem])?;
        let values = outline.root().descendants().map(|value| {
            let (form, head) = (value.form(), value.head());
            (form, value.children().count(), outline.slice(head).to_owned())
        });
        Some(Model::Values(values.collect()))
    } else if kind == FileKind::Test {
        let tests = read::read(0, text, notation, FileSchema::of_tests(), &mut problems);
        tests.map(|tests| Model::Tests(TestFile { schema: None, ..tests.model }))
    } else {
        let source = read::read(0, text, notation, FileSchema::of_source(), &mut problems);
        source.map(|source| Model::Source(Box::new(Source { schema: None, ..source.model })))
    };
    model.filter(|_| problems.is_empty()).ok_or(problems)
}
