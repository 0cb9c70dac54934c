//! The table of files that spans refer to. It serves the other etho crates and is not a stable interface.

use std::sync::{Arc, OnceLock};

use crate::Location;
use crate::ir::Span;

/// The files of one compilation, numbered as in [`Span::file`].
#[derive(Clone, Debug, Default)]
pub struct Files {
    files: Vec<File>,
}

#[derive(Clone, Debug)]
struct File {
    path: String,
    text: Arc<str>,
    lines: OnceLock<Lines>,
}

/// Finds a line and column without a scan from the start of the line, which in minified JSON is the whole file.
#[derive(Clone, Debug)]
struct Lines {
    starts: Vec<u32>,
    /// How many characters come before each multiple of `BLOCK` bytes.
    characters: Vec<u32>,
}

const BLOCK: usize = 128;

impl Files {
    /// Gives the number of the new file.
    pub fn add(&mut self, path: &str, text: Arc<str>) -> u32 {
        self.files.push(File { path: path.to_owned(), text, lines: OnceLock::new() });
        self.files.len() as u32 - 1
    }

    /// Every path, by number.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// A file's path.
    pub fn path(&self, file: u32) -> &str {
        &self.files[file as usize].path
    }

    /// A file's decoded text. It is empty if the file could not be read.
    pub fn text(&self, file: u32) -> &str {
        &self.files[file as usize].text
    }

    /// The path, lines and columns of a span.
    pub fn locate(&self, span: Span) -> Location {
        let file = &self.files[span.file as usize];
        let lines = file.lines.get_or_init(|| Lines::new(file.text.as_bytes()));
        let start = file.text.floor_char_boundary(span.start as usize);
        let end = file.text.ceil_char_boundary(span.end as usize).max(start);
        let position = |offset| lines.position(file.text.as_bytes(), offset);
        Location { file: file.path.clone(), bytes: start..end, start: position(start), end: position(end) }
    }
}

impl Lines {
    fn new(text: &[u8]) -> Self {
        let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
        let starts = (0..text.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
        let totals = text.chunks(BLOCK).scan(0, |total, block| {
            *total += characters(block);
            Some(*total)
        });
        Self { starts: [0].into_iter().chain(starts).collect(), characters: [0].into_iter().chain(totals).collect() }
    }

    fn position(&self, text: &[u8], offset: usize) -> (u32, u32) {
        let before = |at: usize| self.characters[at / BLOCK] + characters(&text[at / BLOCK * BLOCK..at]);
        let line = self.starts.partition_point(|&start| start as usize <= offset);
        (line as u32, before(offset) - before(self.starts[line - 1] as usize) + 1)
    }
}

/// Counts the bytes that are not UTF-8 continuation bytes.
fn characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}
