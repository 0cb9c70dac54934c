//! Reads RON or JSON into a [`Document`]. It checks brackets and punctuation, and leaves the words as they are.

use super::tree::{Bracket, Comment, Document, Group, Item, Value};
use super::{Malformed, Notation};
use crate::limits::BRACKET_DEPTH;

pub fn document(text: &str, notation: Notation) -> Result<Document<'_>, Malformed> {
    let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut reader = Reader { text, at, notation };
    let mut lead = reader.trivia()?;
    while notation == Notation::Ron && reader.rest().starts_with('#') {
        lead.comments.push(Comment { text: reader.attribute()?, gap: lead.gap });
        let more = reader.trivia()?;
        lead.comments.extend(more.comments);
        lead.gap = more.gap;
    }
    let mut item = reader.item(lead)?;
    let mut tail = reader.trivia()?;
    if !reader.rest().is_empty() {
        return Err(reader.expected("the end of the file"));
    }
    item.after = tail.take_same_line();
    let carriage_returns = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    Ok(Document { item, end: tail.comments, carriage_returns })
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    notation: Notation,
}

/// A group whose closing bracket is still to come.
struct Open<'a> {
    group: Group<'a>,
    /// Where its opening bracket is.
    start: usize,
    /// The item that it is the value of.
    item: Item<'a>,
}

/// The white space and comments between two tokens.
#[derive(Default)]
struct Trivia<'a> {
    comments: Vec<Comment<'a>>,
    /// How many comments come before the first line break, if there is one.
    first_break: Option<usize>,
    /// Whether it ends with an empty line.
    gap: bool,
}

impl<'a> Trivia<'a> {
    fn take_same_line(&mut self) -> Vec<Comment<'a>> {
        self.comments.drain(..self.first_break.unwrap_or(self.comments.len())).collect()
    }

    /// Continues with the trivia on the far side of a comma.
    fn join(&mut self, next: Self) {
        let before = self.comments.len();
        self.first_break = self.first_break.or(next.first_break.map(|count| before + count));
        self.comments.extend(next.comments);
        self.gap = next.gap;
    }
}

impl<'a> Reader<'a> {
    /// Reads one whole value. Open groups are kept on a list, not the stack, whose size is the caller's affair.
    fn item(&mut self, lead: Trivia<'a>) -> Result<Item<'a>, Malformed> {
        let mut open: Vec<Open<'a>> = Vec::new();
        let mut trivia = lead;
        loop {
            let item = match open.pop_if(|top| self.eat(top.group.bracket.pair().1)) {
                Some(Open { mut group, start, item }) => {
                    group.closing = trivia.comments;
                    group.one_line = !self.text[start..self.at].contains('\n');
                    Item { value: group.measured(), ..item }
                }
                None => {
                    if let Some(top) = open.last().filter(|_| self.rest().is_empty()) {
                        let message = format!("this `{}` is never closed", top.group.bracket.pair().0);
                        return Err(Malformed { offset: top.start, message });
                    }
                    let (item, group) = self.begin(open.last().map(|top| top.group.bracket), trivia)?;
                    if let Some(mut group) = group {
                        let start = self.at - 1;
                        if open.len() >= BRACKET_DEPTH {
                            let message = format!("more than {BRACKET_DEPTH} nested brackets");
                            return Err(Malformed { offset: start, message });
                        }
                        trivia = self.trivia()?;
                        group.spread = trivia.first_break.is_some();
                        if group.spread {
                            group.opening = trivia.take_same_line();
                        }
                        open.push(Open { group, start, item });
                        continue;
                    }
                    item
                }
            };
            let Some(top) = open.last_mut() else { return Ok(item) };
            trivia = self.add(item, &mut top.group)?;
        }
    }

    /// Reads an item up to the end of its word, or past the bracket of the group that is its value. Comments in odd
    /// places, such as between a name and its parenthesis, move above the item.
    fn begin(&mut self, inside: Option<Bracket>, lead: Trivia<'a>) -> Result<(Item<'a>, Option<Group<'a>>), Malformed> {
        let mut item = Item { before: lead.comments, gap: lead.gap, ..Item::new(None, Value::Word("".into())) };
        loop {
            let needs_key = inside == Some(Bracket::Curly) && item.key.is_none();
            if !needs_key && let Some(bracket) = self.opening() {
                return Ok((item, Some(Group::new("".into(), bracket))));
            }
            let word = self.word()?;
            let end = self.at;
            let trivia = self.trivia()?;
            if inside.is_some_and(|bracket| bracket != Bracket::Square) && item.key.is_none() && self.eat(':') {
                item.before.extend(trivia.comments.into_iter().chain(self.trivia()?.comments));
                item.key = Some(word.into());
            } else if needs_key {
                return Err(self.expected("`:`"));
            } else if self.notation == Notation::Ron && word.starts_with(char::is_alphabetic) && self.eat('(') {
                item.before.extend(trivia.comments);
                return Ok((item, Some(Group::new(word.into(), Bracket::Round))));
            } else {
                self.at = end;
                return Ok((Item { value: Value::Word(word.into()), ..item }, None));
            }
        }
    }

    fn opening(&mut self) -> Option<Bracket> {
        let brackets = [Bracket::Round, Bracket::Square, Bracket::Curly];
        brackets.into_iter().skip(usize::from(self.notation == Notation::Json)).find(|each| self.eat(each.pair().0))
    }

    /// Reads past the comma after `item`, adds the item to `group`, and gives what leads up to the next one.
    fn add(&mut self, mut item: Item<'a>, group: &mut Group<'a>) -> Result<Trivia<'a>, Malformed> {
        let close = group.bracket.pair().1;
        let mut trivia = self.trivia()?;
        if self.eat(',') {
            let next = self.trivia()?;
            // In `a, /* note */ b` the note is about `b`.
            if next.first_break.is_none() && !self.rest().starts_with(close) {
                item.after = trivia.take_same_line();
                trivia.first_break = Some(0);
            }
            trivia.join(next);
        } else if !self.rest().starts_with(close) && !self.rest().is_empty() {
            return Err(self.expected(&format!("`,` or `{close}`")));
        }
        item.after.extend(trivia.take_same_line());
        group.items.push(item);
        Ok(trivia)
    }

    fn word(&mut self) -> Result<&'a str, Malformed> {
        let rest = self.rest();
        let hashes = rest.strip_prefix('r').map(|after| after.len() - after.trim_start_matches('#').len());
        let length = match hashes {
            Some(hashes) if self.notation == Notation::Ron && rest[1 + hashes..].starts_with('"') => {
                let closer = format!("\"{}", "#".repeat(hashes));
                rest[hashes + 2..].find(&closer).map(|inside| hashes + 2 + inside + closer.len())
            }
            _ if rest.starts_with('"') => quoted_length(rest),
            _ if rest.starts_with('\'') && self.notation == Notation::Ron => quoted_length(rest),
            _ => Some(rest.find(|c: char| !c.is_alphanumeric() && !"_+-.#".contains(c)).unwrap_or(rest.len())),
        };
        match length {
            None => Err(Malformed { offset: self.at, message: "this string is never closed".into() }),
            Some(0) => Err(self.expected("a value")),
            Some(length) => Ok(self.take(length)),
        }
    }

    /// `#![enable(..)]`, whose strings may hold a `]`.
    fn attribute(&mut self) -> Result<&'a str, Malformed> {
        let rest = self.rest();
        let mut length = 0;
        while let Some(next) = rest[length..].find([']', '"']) {
            length += next;
            if rest[length..].starts_with(']') {
                return Ok(self.take(length + 1));
            }
            length += quoted_length(&rest[length..]).unwrap_or(1);
        }
        Err(self.expected("a value"))
    }

    fn trivia(&mut self) -> Result<Trivia<'a>, Malformed> {
        let mut trivia = Trivia::default();
        loop {
            let rest = self.rest();
            let space = self.take(rest.len() - rest.trim_start().len());
            let breaks = space.matches('\n').count().max(space.matches('\r').count());
            if breaks > 0 {
                trivia.first_break.get_or_insert(trivia.comments.len());
            }
            trivia.gap = breaks > 1;
            let rest = self.rest();
            let length = if rest.starts_with("//") {
                rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())].trim_end().len()
            } else if rest.starts_with("/*") {
                self.block_comment_length()?
            } else {
                return Ok(trivia);
            };
            trivia.comments.push(Comment { text: self.take(length), gap: trivia.gap });
        }
    }

    /// RON's block comments nest; those of JSON end at the first `*/`.
    fn block_comment_length(&self) -> Result<usize, Malformed> {
        let bytes = self.rest().as_bytes();
        let (mut length, mut open) = (2, 1);
        while open > 0 {
            match bytes.get(length..length + 2) {
                Some(b"*/") => (length, open) = (length + 2, open - 1),
                Some(b"/*") if self.notation == Notation::Ron => (length, open) = (length + 2, open + 1),
                Some(_) => length += 1,
                None => return Err(Malformed { offset: self.at, message: "this comment is never closed".into() }),
            }
        }
        Ok(length)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    fn eat(&mut self, mark: char) -> bool {
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Malformed {
        let found = self.rest().chars().next().map_or("the end of the file".into(), |c| format!("`{c}`"));
        Malformed { offset: self.at, message: format!("expected {what}, found {found}") }
    }
}

/// The length of the string that opens `text`, both quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut length = 1;
    while *bytes.get(length)? != bytes[0] {
        length += if bytes[length] == b'\\' { 2 } else { 1 };
    }
    Some(length + 1)
}
