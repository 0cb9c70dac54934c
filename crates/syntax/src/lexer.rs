//! Splits text into tokens. Every byte but white space is in one, whether or not it makes sense.

use std::ops::Range;

use crate::literal::char_literal;
use crate::{Form, Notation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// With the bracket that closes it. A name before a parenthesis is part of the token.
    Open(char),
    Close(char),
    Comma,
    Colon,
    Scalar(Form),
    /// Also RON's `#![..]` at the top of a file.
    Comment,
    /// Only its first character.
    UnclosedString,
    /// A string up to where recovery takes its closing quote to be missing.
    RepairedString,
    UnclosedComment,
    /// A character that starts no token.
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn end_of(text: &str) -> Self {
        Self { kind: TokenKind::End, start: text.len(), end: text.len() }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    notation: Notation,
    pub at: usize,
    /// Only comments and attributes have come so far.
    at_top: bool,
}

impl<'a> Lexer<'a> {
    /// Lexes the `bytes` of `text`.
    pub fn new(text: &'a str, bytes: Range<usize>, notation: Notation) -> Self {
        Self { text: &text[..bytes.end], notation, at: bytes.start, at_top: bytes.start == 0 }
    }

    /// The next token that is not a comment, and [`TokenKind::End`] for ever after the last.
    pub fn significant(&mut self) -> Token {
        self.find(|token| token.kind != TokenKind::Comment).unwrap_or(Token::end_of(self.text))
    }

    fn token(&self, rest: &str) -> Option<(TokenKind, usize)> {
        let ron = self.notation == Notation::Ron;
        let string = |length: Option<usize>| {
            length.map_or((TokenKind::UnclosedString, 1), |length| (TokenKind::Scalar(Form::Text), length))
        };
        Some(match rest.chars().next()? {
            '[' => (TokenKind::Open(']'), 1),
            '{' => (TokenKind::Open('}'), 1),
            '(' if ron => (TokenKind::Open(')'), 1),
            ')' if !ron => (TokenKind::Unknown, 1),
            bracket @ (')' | ']' | '}') => (TokenKind::Close(bracket), 1),
            ',' => (TokenKind::Comma, 1),
            ':' => (TokenKind::Colon, 1),
            '"' => string(string_length(rest, self.notation)),
            'r' if ron && rest[1..].trim_start_matches('#').starts_with('"') => string(raw_string_length(rest)),
            '\'' if ron => char_literal(rest)
                .map_or((TokenKind::Unknown, 1), |(length, _)| (TokenKind::Scalar(Form::Char), length)),
            '0'..='9' | '-' | '+' | '.' => {
                let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-._".contains(byte);
                let run = |text: &str| text.bytes().take_while(is_part).count();
                let (start, after) = rest.split_at(run(rest));
                // RON's ranges are `1..5` and `1..=5`.
                let end = after.strip_prefix('=').filter(|_| ron && start.ends_with(".."));
                (TokenKind::Scalar(Form::Number), start.len() + end.map_or(0, |end| 1 + run(end)))
            }
            // RON's byte literals. No file of etho's has a use for one, but those of other programs must parse.
            'b' if ron
                && rest[1..].starts_with(['"', '\'', 'r'])
                && let Some((TokenKind::Scalar(Form::Text | Form::Char), length)) = self.token(&rest[1..]) =>
            {
                (TokenKind::Scalar(Form::Word), 1 + length)
            }
            '/' if rest.starts_with("/*") || rest.starts_with("//") => match comment_length(rest, self.notation) {
                Some(length) => (TokenKind::Comment, length),
                None => (TokenKind::UnclosedComment, rest.len()),
            },
            '#' if ron && self.at_top && rest[1..].trim_start().starts_with('!') => {
                attribute_length(rest).map_or((TokenKind::Unknown, 1), |length| (TokenKind::Comment, length))
            }
            letter => match word_length(rest) {
                0 => (TokenKind::Unknown, letter.len_utf8()),
                length => match past_comments(&rest[length..]).strip_prefix('(').filter(|_| ron) {
                    Some(inside) => (TokenKind::Open(')'), rest.len() - inside.len()),
                    None => (TokenKind::Scalar(Form::Word), length),
                },
            },
        })
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let rest = past_space(&self.text[self.at..]);
        let ((kind, length), start) = (self.token(rest)?, self.text.len() - rest.len());
        self.at = start + length;
        self.at_top &= kind == TokenKind::Comment;
        Some(Token { kind, start, end: self.at })
    }
}

/// The length of the identifier that `text` starts with, counting the `r#` of a raw one.
pub fn word_length(text: &str) -> usize {
    let rest = text.strip_prefix("r#").unwrap_or(text);
    text.len() - rest.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len()
}

/// How many lines end in `text`, whether by LF, CR LF or CR.
pub(crate) fn line_breaks(text: &str) -> usize {
    text.matches('\n').count().max(text.matches('\r').count())
}

/// Pasted text brings no-break and zero-width spaces, and DOS ended files with 0x1a.
fn past_space(text: &str) -> &str {
    let is_invisible = |letter| matches!(letter, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}' | '\u{1a}');
    text.trim_ascii_start().trim_start_matches(|letter: char| letter.is_whitespace() || is_invisible(letter))
}

fn past_comments(mut text: &str) -> &str {
    loop {
        text = past_space(text);
        let Some(length) = comment_length(text, Notation::Ron) else { return text };
        text = &text[length..];
    }
}

/// The length of the comment that `text` starts with, if it is closed. Block comments nest in RON, and not in JSON.
fn comment_length(text: &str, notation: Notation) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    let (mut rest, mut depth) = (text.strip_prefix("/*")?.as_bytes(), 1);
    while depth > 0 {
        (rest, depth) = match rest {
            [b'*', b'/', after @ ..] => (after, depth - 1),
            [b'/', b'*', after @ ..] if notation == Notation::Ron => (after, depth + 1),
            _ => (rest.get(1..)?, depth),
        };
    }
    Some(text.len() - rest.len())
}

fn string_length(text: &str, notation: Notation) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\\') => drop(bytes.next()),
            (_, b'\n' | b'\r') if notation == Notation::Json => return None,
            _ => {}
        }
    }
}

fn raw_string_length(text: &str) -> Option<usize> {
    let (prefix, body) = text.split_once('"')?;
    let close = format!("\"{}", &prefix[1..]);
    Some(prefix.len() + 1 + body.find(&close)? + close.len())
}

/// The strings in an attribute may hold a `]`.
fn attribute_length(text: &str) -> Option<usize> {
    let mut length = 0;
    loop {
        length += text[length..].find([']', '"'])?;
        if text[length..].starts_with(']') {
            return Some(length + 1);
        }
        length += string_length(&text[length..], Notation::Ron)?;
    }
}
