//! Writes a [`Document`]. A group goes on one line, opens its last item on its own line, or has an item on each.

use super::Breaks;
use super::document::{Bracket, Comment, Content, Document, Group, Item, columns};
use crate::Notation;

const WIDTH: usize = 120;
/// A node, state, option or test step that its author wrote as one row of a table may stay one up to here.
const ROW_WIDTH: usize = 180;

/// The text of a document in `notation`.
pub fn print(document: &Document, notation: Notation, breaks: Breaks) -> String {
    let newline = if document.carriage_returns { "\r\n" } else { "\n" };
    let mut printer = Printer { out: String::new(), column: 0, notation, keep: breaks == Breaks::Keep, newline };
    let item = &document.item;
    printer.lead(item, 0, true);
    match &item.value {
        Content::Group(group) if group.items.iter().any(|item| item.key.is_some()) => printer.spread(group, 0),
        value => printer.value(value, 0, 0, false),
    }
    printer.same_line(&item.after);
    printer.own_lines(&document.end, 0, false);
    printer.out + newline
}

struct Printer {
    out: String,
    column: usize,
    notation: Notation,
    /// Whether the author's line breaks count.
    keep: bool,
    newline: &'static str,
}

impl Printer {
    /// `tail` is the columns of punctuation that follow on the same line.
    fn value(&mut self, value: &Content, depth: usize, tail: usize, in_list: bool) {
        let group = match value {
            Content::Word(word) => return self.write(word),
            Content::Group(group) => group,
        };
        let row = self.keep && in_list && group.one_line && group.bracket != Bracket::Square;
        if self.fits(group, self.column + tail, if row { ROW_WIDTH } else { WIDTH }) {
            self.flat(value);
        } else {
            self.broken(group, depth);
        }
    }

    /// Whether the group goes on one line, of which `taken` columns are spoken for.
    fn fits(&self, group: &Group, taken: usize, limit: usize) -> bool {
        let narrow = group.width.is_some_and(|width| taken + width <= limit);
        group.is_short() || narrow && !(self.keep && group.holds_spread)
    }

    fn broken(&mut self, group: &Group, depth: usize) {
        let Some(inner) = self.last_to_open(group, depth) else { return self.spread(group, depth) };
        self.open(group);
        for (index, item) in group.items.iter().enumerate() {
            self.key(item);
            if index + 1 < group.items.len() {
                self.flat(&item.value);
                self.write(", ");
            }
        }
        self.broken(inner, depth);
        self.close(group);
    }

    /// The group's last value, if it alone should be broken, as in `Named("a", Sequence([`.
    fn last_to_open<'g, 'a>(&self, group: &'g Group<'a>, depth: usize) -> Option<&'g Group<'a>> {
        let (last @ Item { value: Content::Group(inner), .. }, head) = group.items.split_last()? else { return None };
        let is_node = match (self.notation, group.bracket) {
            (Notation::Ron, bracket) => bracket == Bracket::Round,
            (Notation::Json, Bracket::Square) => matches!(head, [Item { value: Content::Word(_), .. }]),
            (Notation::Json, _) => true,
        };
        let is_children = inner.bracket == Bracket::Square && head.is_empty();
        let breaks_anyway = !self.fits(inner, self.indent(depth + 1) + last.key_width() + 1, WIDTH);
        if !is_node || group.has_comments() || self.keep && group.spread || !(is_children || breaks_anyway) {
            return None;
        }
        let head_width = |item: &Item| Some(item.width()? + 2).filter(|_| !(self.keep && item.holds_spread()));
        let head: usize = head.iter().map(head_width).sum::<Option<usize>>()?;
        let openings = columns(&group.name) + last.key_width() + columns(&inner.name) + 2;
        (self.column + head + openings <= WIDTH).then_some(inner)
    }

    fn indent(&self, depth: usize) -> usize {
        depth * self.notation.indent().len()
    }

    fn flat(&mut self, value: &Content) {
        match value {
            Content::Word(word) => self.write(word),
            Content::Group(group) => {
                self.open(group);
                for (index, item) in group.items.iter().enumerate() {
                    self.write(if index > 0 { ", " } else { "" });
                    self.key(item);
                    self.flat(&item.value);
                }
                self.close(group);
            }
        }
    }

    fn spread(&mut self, group: &Group, depth: usize) {
        self.open(group);
        self.same_line(&group.opening);
        for (index, item) in group.items.iter().enumerate() {
            self.lead(item, depth + 1, index == 0);
            let comma = self.notation == Notation::Ron || index + 1 < group.items.len();
            self.key(item);
            self.value(&item.value, depth + 1, usize::from(comma), group.bracket == Bracket::Square);
            self.write(if comma { "," } else { "" });
            self.same_line(&item.after);
        }
        self.own_lines(&group.closing, depth + 1, group.items.is_empty());
        self.line(depth, false);
        self.close(group);
    }

    /// Writes the comments above an item and begins its line.
    fn lead(&mut self, item: &Item, depth: usize, first: bool) {
        self.own_lines(&item.before, depth, first);
        self.line(depth, item.gap && !(first && item.before.is_empty()));
    }

    fn own_lines(&mut self, comments: &[Comment], depth: usize, first: bool) {
        for (index, comment) in comments.iter().enumerate() {
            self.line(depth, comment.gap && !(first && index == 0));
            self.write(&comment.text);
        }
    }

    fn same_line(&mut self, comments: &[Comment]) {
        for comment in comments {
            self.write(" ");
            self.write(&comment.text);
        }
    }

    fn line(&mut self, depth: usize, gap: bool) {
        if !self.out.is_empty() {
            self.out.push_str(&self.newline.repeat(1 + usize::from(gap)));
        }
        self.column = self.indent(depth);
        self.out.extend(std::iter::repeat_n(' ', self.column));
    }

    fn key(&mut self, item: &Item) {
        if let Some(key) = &item.key {
            self.write(key);
            self.write(": ");
        }
    }

    fn open(&mut self, group: &Group) {
        self.write(&group.name);
        self.write(group.bracket.pair().0.encode_utf8(&mut [0; 4]));
    }

    fn close(&mut self, group: &Group) {
        self.write(group.bracket.pair().1.encode_utf8(&mut [0; 4]));
    }

    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        self.column += columns(text);
    }
}
