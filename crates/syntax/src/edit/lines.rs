//! The lines and indentation of a tree's text.

use std::ops::Range;

use crate::Tree;
use crate::lexer::Lexer;

pub(super) const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [&str; 3] = ["\r\n", "\n", "\r"];

#[derive(Clone, Copy)]
pub(super) struct Lines<'a>(pub &'a Tree);

impl<'a> Lines<'a> {
    /// Where the line before ends, if only blanks come before `offset` on its own.
    pub fn break_before(self, offset: usize) -> Option<usize> {
        let before = self.0.text[..offset].trim_end_matches(BLANKS);
        LINE_ENDS.into_iter().find_map(|end| before.strip_suffix(end)).map(str::len)
    }

    /// Whether only blanks come after `offset` on its line.
    pub fn ends_line(self, offset: usize) -> bool {
        self.0.text[offset..].trim_start_matches(BLANKS).starts_with(['\n', '\r'])
    }

    /// The indentation of the line that `offset` is on.
    pub fn indentation(self, offset: usize) -> &'a str {
        let line = self.0.text[..offset].rsplit(['\n', '\r']).next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches(BLANKS).len()]
    }

    /// The file's own line end, and the indentation of the line that `offset` is on.
    pub fn new_line(self, offset: usize) -> String {
        let rest = self.0.text.trim_start_matches(|letter| !matches!(letter, '\n' | '\r'));
        LINE_ENDS.into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n").to_owned() + self.indentation(offset)
    }

    /// `text` with its further lines indented like the line that `offset` is on.
    pub fn indented(self, text: &str, offset: usize) -> String {
        self.reindented(text, "", &self.new_line(offset))
    }

    /// Some of the text, without the indentation of its first line on the others.
    pub fn dedented(self, bytes: Range<usize>) -> String {
        self.reindented(&self.0.text[bytes.clone()], self.indentation(bytes.start), "\n")
    }

    /// Puts `new_line` for each line end and the `old` indentation after it. Strings and comments stay as they are.
    pub fn reindented(self, text: &str, old: &str, new_line: &str) -> String {
        let (mut result, mut done) = (String::new(), 0);
        let tokens = Lexer::new(text, 0..text.len(), self.0.notation).map(|token| token.bytes());
        for token in tokens.chain(std::iter::once(text.len()..text.len())) {
            let space = &text[done..token.start];
            match space.rsplit_once(['\n', '\r']) {
                Some((_, blanks)) => {
                    let empty_lines = new_line.trim_end_matches(BLANKS).repeat(crate::lexer::line_breaks(space) - 1);
                    result.extend([&empty_lines, new_line, blanks.strip_prefix(old).unwrap_or_default()]);
                }
                None => result += space,
            }
            done = token.end;
            result += &text[token];
        }
        result
    }
}
