//! What strings and numbers mean, and how a string is written.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Form, Notation, SyntaxNode};

/// The value of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// It is written without a point or an exponent, and fits in 64 bits with or without a sign.
    Whole(i128),
    /// Any other.
    Float(f64),
}

/// What a backslash in a string and the characters after it stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    /// This character.
    Letter(char),
    /// Nothing. In RON, a string goes on after a backslash at the end of a line and the next line's indentation.
    Continuation,
    /// It is not an escape.
    Invalid,
}

impl Number {
    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Float(float) => float,
        }
    }
}

impl<'a> SyntaxNode<'a> {
    /// The value of a number that is well formed. RON also has `1_000`, `0x10` and `1.5f32`. JSON may have `+5`, `.5`
    /// and `5.` too, whose meaning is plain.
    pub fn number(self) -> Option<Number> {
        let source = Some(self.source()).filter(|_| self.form() == Form::Number)?;
        let number = match (source.parse(), source.parse(), self.tree.notation) {
            (Ok(0), _, Notation::Json) if source.starts_with('-') => Number::Float(-0.0),
            (Ok(whole), ..) => Number::Whole(whole),
            (_, Ok(float), _) => Number::Float(float),
            (.., Notation::Ron) => rust_number(&source.replace('_', ""))?,
            (.., Notation::Json) => return None,
        };
        let is_wide = matches!(number, Number::Whole(whole) if whole < i64::MIN.into() || whole > u64::MAX.into());
        Some(if is_wide { Number::Float(number.to_f64()) } else { number })
    }

    /// What a string says as a path, with `/` for each separator. A backslash is one even if it is not doubled, as in
    /// `"lib\tools.ron"`.
    pub fn path(self) -> String {
        if self.form() == Form::Text { self.path_as_written().replace('\\', "/") } else { String::new() }
    }

    /// As [`path`](Self::path) of a string, but with the separators that it has.
    pub fn path_as_written(self) -> Cow<'a, str> {
        unescape(self, |length, letter| length > 2 || matches!(letter, '\\' | '/' | '\''))
    }

    /// Each escape in a string: its bytes, counted from after the opening quote, and its meaning.
    pub fn escapes(self) -> impl Iterator<Item = (Range<usize>, Escape)> {
        let body = if self.source().starts_with('"') { &self.tree.text[self.inner_span().bytes()] } else { "" };
        let mut done = 0;
        std::iter::from_fn(move || {
            let start = done + body[done..].find('\\')?;
            let (rest, notation) = (&body[start + 1..], self.tree.notation);
            let (length, meaning) = match escape(rest, notation) {
                Some((length, letter)) => (length, Escape::Letter(letter)),
                None if notation == Notation::Ron && rest.starts_with(['\n', '\r']) => {
                    (rest.len() - rest.trim_start_matches([' ', '\t', '\n', '\r']).len(), Escape::Continuation)
                }
                None => (0, Escape::Invalid),
            };
            done = start + 1 + length;
            Some((start..done, meaning))
        })
    }
}

/// `content` as a string. Only what must be is escaped, since expressions are full of `'`.
pub fn quote(content: &str, notation: Notation) -> String {
    let mut quoted = String::from('"');
    for letter in content.chars() {
        match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(letter.escape_default()),
            _ if !letter.is_control() => quoted.push(letter),
            _ if notation == Notation::Json => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted.extend(letter.escape_unicode()),
        }
    }
    quoted + "\""
}

/// What a string says. An escape stays as it is written if it is not valid, or `counts` refuses its length and meaning.
pub(crate) fn unescape(string: SyntaxNode<'_>, counts: fn(usize, char) -> bool) -> Cow<'_, str> {
    let body = &string.tree.text[string.inner_span().bytes()];
    if !body.contains('\\') {
        return body.into();
    }
    let (mut content, mut done) = (String::new(), 0);
    for (bytes, escape) in string.escapes() {
        let letter = match escape {
            Escape::Letter(letter) if counts(bytes.len(), letter) => Some(letter),
            Escape::Continuation => None,
            _ => continue,
        };
        content.push_str(&body[done..bytes.start]);
        content.extend(letter);
        done = bytes.end;
    }
    (content + &body[done..]).into()
}

/// The length and meaning of the `'a'` that `text` starts with.
pub(crate) fn char_literal(text: &str) -> Option<(usize, char)> {
    let (length, letter) = match text[1..].chars().next()? {
        '\\' => escape(&text[2..], Notation::Ron).map(|(length, letter)| (1 + length, letter))?,
        letter => (letter.len_utf8(), letter),
    };
    text[1 + length..].starts_with('\'').then_some((length + 2, letter))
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
        // A character beyond ASCII is spelt as its bytes in UTF-8, each with its own `\x`.
        ([b'x', ..], Notation::Ron) => {
            let count = (hex(1..3)? as u8).leading_ones().max(1) as usize;
            let byte = |at: usize| hex(at + 1..at + 3).filter(|_| at == 0 || rest.get(at - 1..at + 1) == Some("\\x"));
            let bytes: Option<Vec<u8>> = (0..count).map(|index| Some(byte(4 * index)? as u8)).collect();
            (4 * count - 1, String::from_utf8(bytes?).ok()?.chars().next()?.into())
        }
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

/// A number as Rust spells it, without its underscores: perhaps with a radix before it, or a type after it.
fn rust_number(source: &str) -> Option<Number> {
    let (sign, unsigned) = source.split_at(usize::from(source.starts_with(['-', '+'])));
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, unsigned),
    };
    let (digits, suffix) = digits.split_at(digits.find(['i', 'u']).unwrap_or(digits.len()));
    let Ok(whole) = i128::from_str_radix(&format!("{sign}{digits}"), radix) else {
        return Some(Number::Float(match source.strip_suffix("f32") {
            Some(single) => single.parse::<f32>().ok()?.into(),
            None => source.strip_suffix("f64").unwrap_or(source).parse().ok()?,
        }));
    };
    let fits = match suffix.split_at_checked(1) {
        Some((letter, bits @ ("8" | "16" | "32" | "64" | "128"))) => {
            let beyond = whole >> (bits.parse::<u32>().ok()? - u32::from(letter == "i")).min(127);
            beyond == 0 || (beyond == -1 && letter == "i")
        }
        other => other.is_none(),
    };
    fits.then_some(Number::Whole(whole))
}
