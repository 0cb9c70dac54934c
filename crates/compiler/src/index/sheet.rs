//! What one file declares and holds, with every span in its own text, however much had to be mended to read it.

use std::ops::Range;
use std::sync::Arc;

use super::holds::Holds;
use super::structure::Word;
use super::{Kind, Symbol};
use crate::FileKind;
use crate::ir::Span;
use crate::read::{Inside, Mended, Shapes};

/// One file.
pub struct Sheet {
    /// Its path, as it was first asked for.
    pub path: String,
    /// Its decoded text.
    pub text: Arc<str>,
    /// What its name says that it is.
    pub kind: FileKind,
    /// Its `about`, or else the comment that it starts with.
    pub about: String,
    /// The paths of the sources that it names.
    pub links: Vec<String>,
    /// Its outline.
    pub items: Vec<Item>,
    /// All that it declares, but for the elements of loops inside expressions.
    pub symbols: Vec<Arc<Symbol>>,
    pub(super) json: bool,
    pub(super) shapes: &'static Shapes,
    /// `None` if it could not be outlined at all.
    pub(super) mended: Option<Mended>,
    pub(super) slots: Vec<Slot>,
    pub(super) words: Vec<Word>,
    /// The file as a whole under an empty name, then its top-level lists and maps.
    pub(super) sections: Vec<Section>,
}

/// An entry of a file's outline.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it is.
    pub kind: Kind,
    /// Its name.
    pub name: String,
    /// Its type, or what it holds.
    pub detail: String,
    /// All of it.
    pub bytes: Range<usize>,
    /// Its name, or what it starts with.
    pub head: Range<usize>,
    /// What is inside it.
    pub children: Vec<Item>,
}

/// A string that holds names.
pub(super) struct Slot {
    pub text: String,
    pub inside: Inside,
    /// It is a bare word so far, where a string belongs.
    pub unquoted: bool,
    pub holds: Holds,
    pub context: Arc<Context>,
}

/// What surrounds a string.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// A tree's parameters and the elements of `each`, innermost last.
    pub locals: Vec<Arc<Symbol>>,
    /// Where the nearest machine starts; in a test file, where the test does.
    pub within: Option<Span>,
    /// It is in a tree or an action set, whose surroundings depend on where that is used.
    pub reused: bool,
    pub in_planner: bool,
    /// In a transition: the patterns of its `on`.
    pub patterns: Option<Vec<String>>,
    /// In a test or a scene: the paths of the behaviors that are meant.
    pub cast: Vec<String>,
}

/// Brackets that entries can be added to and taken from.
pub(super) struct Section {
    pub name: String,
    pub span: Span,
    /// Each with its key, if it has one.
    pub entries: Vec<Span>,
}

impl Slot {
    /// `content` as it is written in this string.
    pub fn written(&self, content: &str) -> String {
        let escaped = content.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        if self.unquoted { format!("\"{escaped}\"") } else { escaped }
    }
}

impl Sheet {
    /// The text of a span of this file.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The edits, in order, that would put its brackets, commas and quotes right. There are none if they are right, or
    /// if a value is missing too.
    pub fn repairs(&self) -> Vec<(Range<usize>, &'static str)> {
        let mended = self.mended.iter().filter(|mended| mended.is_punctuation(&self.text));
        mended.flat_map(|mended| &mended.repairs).map(|repair| (repair.bytes.clone(), repair.text)).collect()
    }

    /// Where to insert what text, so that the top-level `field` gets `entry`, which is written as in the file.
    pub fn addition(&self, field: &str, entry: &str) -> Option<(usize, String)> {
        if let Some(section) = self.section(field) {
            return Some(match section.entries.last() {
                Some(last) => (last.end as usize, format!(",{}{entry}", self.gap_before(*last))),
                None => (section.span.start as usize + 1, entry.to_owned()),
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
        Some((next.start as usize, format!("{key}: {value},{}", self.gap_before(next))))
    }

    /// The bytes to delete so that the top-level declaration around `offset` is gone, with its comma.
    pub fn removal(&self, offset: usize) -> Option<Range<usize>> {
        let mut entries = self.sections.iter().skip(1).flat_map(|section| {
            let before = [None].into_iter().chain(section.entries.iter().map(Some));
            section.entries.iter().zip(before)
        });
        let (entry, before) = entries.find(|(entry, _)| (entry.start..entry.end).contains(&(offset as u32)))?;
        let (start, end) = (entry.start as usize, entry.end as usize);
        let Some(after) = self.text[end..].trim_start().strip_prefix(',') else {
            // The last entry takes the comma before it along, unless a comment lies between.
            let comma = before.map(|before| before.end as usize).filter(|&from| self.text[from..start].trim() == ",");
            return Some(comma.unwrap_or(start)..end);
        };
        let rest = after.trim_start_matches([' ', '\t']);
        let ends_line = rest.starts_with(['\n', '\r']);
        let start = if ends_line { self.text[..start].trim_end_matches([' ', '\t']).len() } else { start };
        let line_break = ["\r\n", "\n"].into_iter().find(|it| ends_line && self.text[..start].ends_with(it));
        Some(start - line_break.map_or(0, str::len)..self.text.len() - rest.len())
    }

    fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// The line break and indentation before an entry that starts its line, or else a space.
    fn gap_before(&self, entry: Span) -> &str {
        let before = &self.text[..entry.start as usize];
        let line = before.trim_end_matches([' ', '\t']);
        line.strip_suffix("\r\n").or(line.strip_suffix('\n')).map_or(" ", |earlier| &before[earlier.len()..])
    }
}

/// The comment lines just above an entry that starts its line, or else the comment that follows it there.
pub(super) fn comment(text: &str, entry: Span) -> String {
    let words = |line: &str| Some(line.trim().strip_prefix("//")?.trim_start_matches('/').trim().to_owned());
    let before = text[..entry.start as usize].trim_end_matches([' ', '\t']);
    if !before.ends_with('\n') {
        return String::new();
    }
    let mut above: Vec<String> = before.lines().rev().map_while(words).collect();
    above.reverse();
    let after = text[entry.end as usize..].trim_start_matches([' ', '\t', ',']);
    above.extend(after.starts_with("//").then(|| words(after.lines().next()?)).flatten());
    above.join("\n")
}
