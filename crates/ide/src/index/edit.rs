//! Edits to a file that leave the rest of it as it is, and each comment with its entry.

use std::ops::Range;

use super::file::{FileIndex, Section};
use etho_compiler::ir::Span;
use etho_compiler::syntax;

const BLANKS: [char; 2] = [' ', '\t'];

/// What follows an entry on its line and belongs to it.
struct Trail {
    comma: Option<usize>,
    /// The end of its comma and comments.
    end: usize,
    has_comment: bool,
}

impl FileIndex {
    /// The edits, in order, that would put its brackets, commas and quotes right. There are none if they are right, or
    /// if a value is missing too.
    pub fn repairs(&self) -> Vec<(Range<usize>, &'static str)> {
        let mended = self.mended.iter().filter(|mended| mended.is_punctuation(&self.text));
        mended.flat_map(|mended| &mended.repairs).map(|repair| (repair.bytes.clone(), repair.text)).collect()
    }

    /// The edits, in order, that write the `not` at `offset` with `!`, if one is there.
    pub fn negation(&self, offset: usize) -> Option<Vec<(Range<usize>, &'static str)>> {
        let bytes = |span: Span| span.start as usize..span.end as usize;
        let string = self.strings.iter().find(|string| bytes(string.inside.all()).contains(&offset))?;
        let text = string.text.to_ascii_lowercase();
        let mut words = text.match_indices("not").map(|(start, word)| syntax::Span { start, end: start + word.len() });
        let word = words.find(|&word| string.inside.span(word).start as usize == offset)?;
        let edits = syntax::negation(&string.text, word).into_iter();
        Some(edits.map(|(span, text)| (bytes(string.inside.span(span)), text)).collect())
    }

    /// Where to insert what texts, in order, so that the top-level `field` gets `entry`, which is written as in the file.
    pub fn addition(&self, field: &str, entry: &str) -> Option<Vec<(usize, String)>> {
        if let Some(section) = self.section(field) {
            return Some(match section.entries.last() {
                Some(&last) => self.after(last, entry),
                None => vec![(section.span.start as usize + 1, entry.to_owned())],
            });
        }
        let is_map = matches!(field, "params" | "inputs" | "vars" | "shared" | "tokens" | "curves" | "action_sets");
        let value = if is_map { format!("{{{entry}}}") } else { format!("[{entry}]") };
        let key = if self.json { format!("\"{field}\"") } else { field.to_owned() };
        // Declarations go above the nodes, which come last.
        let entries = &self.section("")?.entries;
        let holds_nodes = |entry: &&Span| {
            let key = self.slice(**entry).trim_start_matches('"');
            key.starts_with("root") || key.starts_with("trees")
        };
        let next = *entries.iter().find(holds_nodes).or(entries.last())?;
        Some(vec![(self.lead(next), format!("{key}: {value},{}", self.gap_before(next)))])
    }

    fn after(&self, last: Span, entry: &str) -> Vec<(usize, String)> {
        let (trail, end) = (self.trail(last), last.end as usize);
        if !trail.has_comment {
            return vec![(end, format!(",{}{entry}", self.gap_before(last)))];
        }
        let line = self.text[..last.start as usize].rsplit('\n').next().unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start_matches(BLANKS).len()];
        let gap = self.line_break(trail.end).map_or(" ".to_owned(), |line_break| format!("{line_break}{indent}"));
        match trail.comma {
            Some(_) => vec![(trail.end, format!("{gap}{entry},"))],
            None => vec![(end, ",".to_owned()), (trail.end, format!("{gap}{entry}"))],
        }
    }

    /// The bytes to delete, in order, so that the top-level declaration around `offset` is gone, with its comma and its
    /// comments. Those above a line of several declarations stay.
    pub fn removal(&self, offset: usize) -> Option<Vec<Range<usize>>> {
        let mut entries = self.sections.iter().skip(1).flat_map(|section| {
            let before = [None].into_iter().chain(section.entries.iter().map(Some));
            section.entries.iter().zip(before)
        });
        let (&entry, before) = entries.find(|(entry, _)| (entry.start..entry.end).contains(&(offset as u32)))?;
        let trail = self.trail(entry);
        let end = self.text.len() - self.text[trail.end..].trim_start_matches(BLANKS).len();
        let ends_line = self.line_break(end).is_some();
        let mut start = if ends_line || trail.comma.is_none() { self.lead(entry) } else { entry.start as usize };
        if ends_line {
            let earlier = self.text[..start].trim_end_matches(BLANKS);
            start = earlier.strip_suffix("\r\n").or(earlier.strip_suffix('\n')).unwrap_or(earlier).len();
        }
        // A last entry without a comma takes the one before it along.
        let comma = before.filter(|_| trail.comma.is_none()).and_then(|&before| self.trail(before).comma);
        Some(match comma.filter(|&comma| comma < start) {
            Some(comma) if self.text[comma + 1..start].trim().is_empty() => Vec::from_iter(Some(comma..end)),
            comma => comma.map(|comma| comma..comma + 1).into_iter().chain(Some(start..end)).collect(),
        })
    }

    fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// Where the comment lines just above an entry that starts its line begin, or else where the entry does.
    fn lead(&self, entry: Span) -> usize {
        let mut start = entry.start as usize;
        while let Some(above) = self.text[..start].trim_end_matches(BLANKS).strip_suffix('\n') {
            let line = above.rsplit('\n').next().unwrap_or_default().trim_start();
            let is_block = line.starts_with("/*") && line.find("*/").is_some_and(|at| at + 2 == line.trim_end().len());
            if !line.starts_with("//") && !is_block {
                break;
            }
            start = above.len() - line.len();
        }
        start
    }

    fn trail(&self, entry: Span) -> Trail {
        let mut trail = Trail { comma: None, end: entry.end as usize, has_comment: false };
        loop {
            let rest = &self.text[trail.end..];
            // A comma may have been put on the next line.
            let rest =
                if rest.trim_start().starts_with(',') { rest.trim_start() } else { rest.trim_start_matches(BLANKS) };
            let at = self.text.len() - rest.len();
            if rest.starts_with(',') && trail.comma.is_none() {
                (trail.comma, trail.end) = (Some(at), at + 1);
            } else if let Some(length) = trailing_comment(rest) {
                (trail.has_comment, trail.end) = (true, at + length);
            } else {
                return trail;
            }
        }
    }

    /// The line break at `offset`, if only blanks come before one.
    fn line_break(&self, offset: usize) -> Option<&'static str> {
        let rest = self.text[offset..].trim_start_matches(BLANKS);
        ["\r\n", "\n", "\r"].into_iter().find(|line_break| rest.starts_with(line_break))
    }

    /// The line break and indentation before an entry that starts its line, or else a space.
    fn gap_before(&self, entry: Span) -> &str {
        let before = &self.text[..entry.start as usize];
        let line = before.trim_end_matches(BLANKS);
        line.strip_suffix("\r\n").or(line.strip_suffix('\n')).map_or(" ", |earlier| &before[earlier.len()..])
    }
}

/// The length of the comment that `rest` starts with, unless it stands before the next entry of its line.
fn trailing_comment(rest: &str) -> Option<usize> {
    if rest.starts_with("//") {
        return Some(rest.find(['\n', '\r']).unwrap_or(rest.len()));
    }
    let (inside, after) = rest.strip_prefix("/*")?.split_once("*/")?;
    let is_last = after.trim_start_matches(BLANKS).starts_with([',', '\n', '\r', '/', ']', '}']);
    (is_last && !inside.contains("/*")).then_some(rest.len() - after.len())
}
