//! Strings as they are written: their escapes, and the way from an offset in their content back to the file.

use std::borrow::Cow;
use std::ops::Range;

use super::outline::Form;
use super::{Notation, SyntaxNode};
use crate::diagnostic::Problem;
use crate::ir::Span;
use crate::syntax;

/// Maps spans in the content of one string to spans in its file.
#[derive(Clone, Default)]
pub struct StringSpans {
    /// What is between the quotes.
    body: Span,
    /// After each escape: the offset in the content, and the offset in the body.
    shifts: Vec<(usize, usize)>,
}

impl StringSpans {
    /// For a string that is the whole of its file.
    pub fn whole(body: Span) -> Self {
        Self { body, shifts: Vec::new() }
    }

    pub fn of(place: SyntaxNode) -> Self {
        if place.form() != Form::Text {
            return Self::whole(place.span());
        }
        let source = place.source();
        let (mut content, mut done) = (0, 0);
        let shifts = escapes(source, place.outline.notation).map(|(bytes, letter)| {
            content += bytes.start - done + letter.map_or(0, char::len_utf8);
            done = bytes.end;
            (content, done)
        });
        Self { body: place.inner_span(), shifts: shifts.collect() }
    }

    /// All that is between the quotes.
    pub fn all(&self) -> Span {
        self.body
    }

    pub fn problem(&self, error: syntax::Error) -> Problem {
        let fix = error.fix.map(|(span, text)| (self.span(span), text));
        Problem { fix, ..Problem::new(error.code, self.span(error.span), error.message).maybe_help(error.help) }
    }

    pub fn span(&self, span: syntax::Span) -> Span {
        let offset = |at: usize| {
            let passed = &self.shifts[..self.shifts.partition_point(|(content, _)| *content <= at)];
            let (content, body) = passed.last().copied().unwrap_or((0, 0));
            (self.body.start + (body + at - content) as u32).min(self.body.end)
        };
        Span { start: offset(span.start), end: offset(span.end), ..self.body }
    }
}

/// The bytes between the quotes of a string, raw or not.
pub(super) fn body(source: &str) -> Range<usize> {
    let quote = source.find('"').unwrap_or(0);
    quote + 1..source.len() - quote.max(1)
}

/// What a string says.
pub(super) fn content(source: &str, notation: Notation) -> Cow<'_, str> {
    let body = &source[body(source)];
    let (mut content, mut done) = (String::new(), 0);
    for (bytes, letter) in escapes(source, notation) {
        content.push_str(&body[done..bytes.start]);
        content.extend(letter);
        done = bytes.end;
    }
    if done == 0 { Cow::Borrowed(body) } else { Cow::Owned(content + &body[done..]) }
}

/// What a path says. A backslash is a separator even if it is not doubled, as in `"lib\tools.ron"`.
pub(super) fn path(source: &str, notation: Notation) -> String {
    let body = &source[body(source)];
    let (mut path, mut done) = (String::new(), 0);
    for (bytes, letter) in escapes(source, notation) {
        if let Some(letter) = letter.filter(|letter| matches!(letter, '\\' | '/' | '\'') || bytes.len() > 2) {
            path.push_str(&body[done..bytes.start]);
            path.push(letter);
            done = bytes.end;
        }
    }
    (path + &body[done..]).replace('\\', "/")
}

/// Each escape: its bytes in the body, and its character. That is `None` if it is not a valid escape.
pub(super) fn escapes(source: &str, notation: Notation) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    let body = if source.starts_with('r') { "" } else { &source[body(source)] };
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + body[done..].find('\\')?;
        let escape = escape(&body[start + 1..], notation);
        done = start + 1 + escape.map_or(0, |(length, _)| length);
        Some((start..done, escape.map(|(_, letter)| letter)))
    })
}

/// The length and meaning of what follows a backslash.
fn escape(rest: &str, notation: Notation) -> Option<(usize, char)> {
    let hex = |bytes: Range<usize>| u32::from_str_radix(rest.get(bytes)?, 16).ok();
    let (length, code) = match (rest.as_bytes(), notation) {
        ([byte @ (b'"' | b'\\' | b'\'' | b'/'), ..], _) => (1, u32::from(*byte)),
        ([b'n', ..], _) => (1, 10),
        ([b'r', ..], _) => (1, 13),
        ([b't', ..], _) => (1, 9),
        ([b'b', ..], Notation::Json) => (1, 8),
        ([b'f', ..], Notation::Json) => (1, 12),
        ([b'0', ..], Notation::Ron) => (1, 0),
        ([b'x', ..], Notation::Ron) => (3, hex(1..3).filter(|code| *code < 0x80)?),
        ([b'u', b'{', digits @ ..], Notation::Ron) => {
            let count = digits.iter().take(7).position(|&byte| byte == b'}')?;
            (count + 3, hex(2..count + 2)?)
        }
        ([b'u', ..], _) => match hex(1..5)? {
            high @ 0xd800..0xdc00 if rest[5..].starts_with("\\u") => {
                let low = hex(7..11).filter(|low| (0xdc00..0xe000).contains(low))?;
                (11, 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00))
            }
            code => (5, code),
        },
        _ => return None,
    };
    Some((length, char::from_u32(code)?))
}

/// `content` as a string that its notation's parser reads back.
pub(super) fn quoted(content: &str, notation: Notation) -> String {
    match notation {
        Notation::Ron => format!("{content:?}"),
        Notation::Json => serde_json::Value::from(content).to_string(),
    }
}
