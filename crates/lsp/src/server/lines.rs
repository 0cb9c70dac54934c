//! Turns byte offsets into the protocol's lines and characters, and back.

use std::ops::Range;

use etho_compiler::files::LineIndex;
use gen_lsp_types as lsp;

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    const NAMES: [(&str, Self); 3] = [("utf-8", Self::Utf8), ("utf-16", Self::Utf16), ("utf-32", Self::Utf32)];

    /// The first encoding that the editor offers, with its name. Every editor knows UTF-16.
    pub fn choose<'a>(mut offered: impl Iterator<Item = &'a str>) -> (&'static str, Self) {
        offered.find_map(|name| Self::NAMES.into_iter().find(|(known, _)| *known == name)).unwrap_or(Self::NAMES[1])
    }

    fn units(self, letter: char) -> usize {
        match self {
            Self::Utf8 => letter.len_utf8(),
            Self::Utf16 => letter.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// A text as the editor has it. Offsets are the compiler's, which start after any byte order mark.
pub struct Lines {
    text: String,
    encoding: Encoding,
    /// The bytes of the byte order mark, if the editor has kept it.
    mark: usize,
    index: LineIndex,
}

impl Lines {
    pub fn new(text: String, encoding: Encoding) -> Self {
        let index = LineIndex::new(&text, |letter| encoding.units(letter));
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, encoding, mark, index }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    fn position(&self, offset: usize) -> lsp::Position {
        let [line, character] = self.index.position(self.text.floor_char_boundary(offset + self.mark));
        lsp::Position { line, character }
    }

    pub fn offset(&self, position: lsp::Position) -> usize {
        self.offset_in_text(position).saturating_sub(self.mark)
    }

    /// A position past the end of its line means that end, and one inside a character the character's start.
    fn offset_in_text(&self, position: lsp::Position) -> usize {
        let Some(start) = self.index.start(position.line) else { return self.text.len() };
        let mut left = position.character as usize;
        let is_past = |letter: char| match left.checked_sub(self.encoding.units(letter)) {
            Some(rest) if !matches!(letter, '\n' | '\r') => {
                left = rest;
                false
            }
            _ => true,
        };
        self.text[start..].find(is_past).map_or(self.text.len(), |at| start + at)
    }

    pub fn replace(&mut self, range: lsp::Range, new: &str) {
        let (start, end) = (self.offset_in_text(range.start), self.offset_in_text(range.end));
        self.text.replace_range(start.min(end)..end.max(start), new);
        *self = Self::new(std::mem::take(&mut self.text), self.encoding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, character: u32) -> lsp::Position {
        lsp::Position { line, character }
    }

    #[test]
    fn characters_count_in_the_chosen_encoding() {
        let text = "\u{feff}é😀x\r\n名😀y\rz\n";
        for (encoding, x, y) in [(Encoding::Utf8, 9, 7), (Encoding::Utf16, 4, 3), (Encoding::Utf32, 3, 2)] {
            let lines = Lines::new(text.to_owned(), encoding);
            for (letter, position) in [('x', at(0, x)), ('y', at(1, y)), ('z', at(2, 0))] {
                let offset = text[3..].find(letter).unwrap();
                assert_eq!((lines.position(offset), lines.offset(position)), (position, offset), "{encoding:?}");
            }
        }
    }

    #[test]
    fn positions_outside_the_text_are_moved_into_it() {
        let lines = Lines::new("a😀\r\nb".to_owned(), Encoding::Utf16);
        assert_eq!([at(0, 2), at(0, 99), at(1, 99), at(9, 0)].map(|it| lines.offset(it)), [1, 5, 8, 8]);
        assert_eq!([2, 99].map(|offset| lines.position(offset)), [at(0, 1), at(1, 1)]);
    }
}
