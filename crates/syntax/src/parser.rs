//! Builds a tree from tokens without recursion, and stops at the first one that does not fit.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::lexer::{Lexer, Token, TokenKind, word_length};
use crate::tree::NodeData;
use crate::{Corrections, Form, Notation, Tree};

/// The most strings, numbers, names and brackets in one file.
pub const FILE_VALUES: usize = 4_000_000;
/// The most brackets that may be open at once.
pub const BRACKET_DEPTH: usize = 1024;

/// Why a text is not well formed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub kind: ErrorKind,
    /// Where.
    pub bytes: Range<usize>,
    /// The offset of the innermost bracket that is open there, and the bracket that would close it.
    pub open: Option<(usize, char)>,
}

/// The kinds of [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// There are only comments and white space.
    Empty,
    /// What was expected, as a phrase, and the word or character that stands there.
    Expected(String, String),
    /// The file ends inside this bracket.
    UnclosedBracket(char),
    /// The error's bytes are the rest of the string's first line.
    UnclosedString,
    /// A `/*` has no `*/`.
    UnclosedComment,
    /// Two numbers stand where one value and the next key belong, as in `(seconds: 0,5)`.
    DecimalComma,
    /// It is past [`BRACKET_DEPTH`].
    TooDeep,
    /// It is past [`FILE_VALUES`].
    TooManyValues,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ErrorKind::Empty => write!(out, "expected a value, found the end of the file"),
            ErrorKind::Expected(expected, found) => write!(out, "expected {expected}, found `{found}`"),
            ErrorKind::UnclosedBracket(bracket) => write!(out, "this `{bracket}` is never closed"),
            ErrorKind::UnclosedString => write!(out, "this string is never closed"),
            ErrorKind::UnclosedComment => write!(out, "this comment is never closed"),
            ErrorKind::DecimalComma => write!(out, "a number is written with a decimal point, not a comma"),
            ErrorKind::TooDeep => write!(out, "more than {BRACKET_DEPTH} nested brackets"),
            ErrorKind::TooManyValues => write!(out, "this file has more than {FILE_VALUES} values"),
        }
    }
}

impl std::error::Error for Error {}

impl Tree {
    /// Parses a text that is well formed. Its spans will carry the number `file`.
    pub fn parse(file: u32, text: Arc<str>, notation: Notation) -> Result<Self, Error> {
        let mut lexer = Lexer::new(&text, 0..text.len(), notation);
        parse(file, &text, notation, || lexer.significant())
    }
}

/// Parses the tokens that `next` gives. Those that recovery has supplied are empty.
pub(crate) fn parse(
    file: u32,
    text: &Arc<str>,
    notation: Notation,
    mut next: impl FnMut() -> Token,
) -> Result<Tree, Error> {
    let mut parser = Parser { text, token: next(), next, nodes: Vec::new(), open: Vec::new(), depth: 0 };
    parser.document().map_err(|error| parser.runaway_string().unwrap_or(error))?;
    let Parser { nodes, depth, .. } = parser;
    Ok(Tree {
        file,
        text: text.clone(),
        notation,
        depth,
        repairs: Vec::new(),
        corrections: Corrections::default(),
        nodes,
    })
}

struct Parser<'a, F> {
    text: &'a str,
    token: Token,
    next: F,
    nodes: Vec<NodeData>,
    open: Vec<OpenBracket>,
    depth: usize,
}

#[derive(Clone, Copy)]
struct OpenBracket {
    node: usize,
    offset: usize,
    close: char,
    children: usize,
}

impl<F: FnMut() -> Token> Parser<'_, F> {
    fn document(&mut self) -> Result<(), Error> {
        while !(self.value()? && self.after_value()?) {}
        Ok(())
    }

    /// Passes a value and gives true, or passes the opening bracket of one that is not empty.
    fn value(&mut self) -> Result<bool, Error> {
        let token = self.token;
        match token.kind {
            TokenKind::Scalar(form) => self.push(form).map(|_| true),
            TokenKind::RepairedString => {
                self.push(Form::Text)?.is_unclosed = true;
                Ok(true)
            }
            TokenKind::Open(_) if self.open.len() == BRACKET_DEPTH => {
                Err(self.error(ErrorKind::TooDeep, token.end - 1..token.end))
            }
            TokenKind::Open(close) => {
                let (node, source) = (self.nodes.len(), &self.text[token.bytes()]);
                let is_some = &source[..word_length(source)] == "Some";
                let form = match close {
                    ']' => Form::List,
                    '}' => Form::Map,
                    _ => Form::Tuple,
                };
                self.push(form)?.is_some = is_some;
                self.open.push(OpenBracket { node, offset: token.end - 1, close, children: 0 });
                self.depth = self.depth.max(self.open.len());
                Ok(!is_some && self.close(close))
            }
            TokenKind::UnclosedString => Err(self.unclosed_string(token.start)),
            _ => Err(self.unexpected("a value")),
        }
    }

    /// Passes separators and closing brackets up to the next value. Gives true at the end of the document.
    fn after_value(&mut self) -> Result<bool, Error> {
        while let Some(open) = self.open.last_mut() {
            open.children += 1;
            let OpenBracket { node, close, children, .. } = *open;
            let NodeData { form, is_some, .. } = &mut self.nodes[node];
            if children == 1 && *form == Form::Tuple && !*is_some && self.token.kind == TokenKind::Colon {
                *form = Form::Struct;
            }
            let (is_key, is_full) = (children % 2 == 1 && matches!(form, Form::Map | Form::Struct), *is_some);
            if is_key {
                return if self.eat(TokenKind::Colon) { Ok(false) } else { Err(self.missing_colon()) };
            }
            let may_go_on = self.eat(TokenKind::Comma) && !is_full;
            if !self.close(close) {
                return if may_go_on { Ok(false) } else { Err(self.unexpected(&format!("`,` or `{close}`"))) };
            }
        }
        if self.token.kind == TokenKind::End { Ok(true) } else { Err(self.unexpected("the end of the file")) }
    }

    /// Passes the token that a value starts with.
    fn push(&mut self, form: Form) -> Result<&mut NodeData, Error> {
        let (index, token) = (self.nodes.len(), self.token);
        if index == FILE_VALUES {
            return Err(self.error(ErrorKind::TooManyValues, token.bytes()));
        }
        let (start, end, next) = (token.start as u32, token.end as u32, index as u32 + 1);
        let parent = self.open.last().map_or(0, |open| open.node as u32);
        self.nodes.push(NodeData { form, is_some: false, is_unclosed: false, start, end, parent, next });
        self.eat(token.kind);
        Ok(&mut self.nodes[index])
    }

    /// Passes the closing bracket, if it comes next.
    fn close(&mut self, bracket: char) -> bool {
        let token = self.token;
        let Some(open) = self.open.pop_if(|_| token.kind == TokenKind::Close(bracket)) else { return false };
        let (end, next, is_unclosed) = (token.end as u32, self.nodes.len() as u32, token.bytes().is_empty());
        self.nodes[open.node] = NodeData { end, next, is_unclosed, ..self.nodes[open.node] };
        self.eat(token.kind)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_next = self.token.kind == kind;
        if is_next {
            self.token = (self.next)();
        }
        is_next
    }

    fn error(&self, kind: ErrorKind, bytes: Range<usize>) -> Error {
        Error { kind, bytes, open: self.open.last().map(|open| (open.offset, open.close)) }
    }

    fn unexpected(&self, expected: &str) -> Error {
        let (start, rest) = (self.token.start, &self.text[self.token.start..]);
        match (self.token.kind, self.open.last()) {
            (TokenKind::End, None) => self.error(ErrorKind::Empty, 0..0),
            (TokenKind::End, Some(&OpenBracket { offset, .. })) => {
                self.error(ErrorKind::UnclosedBracket(self.text.as_bytes()[offset].into()), offset..offset + 1)
            }
            (TokenKind::UnclosedComment, _) => self.error(ErrorKind::UnclosedComment, start..start + 2),
            _ => {
                let found = &rest[..rest.ceil_char_boundary(word_length(rest).max(1))];
                self.error(ErrorKind::Expected(expected.to_owned(), found.to_owned()), start..start + found.len())
            }
        }
    }

    fn missing_colon(&self) -> Error {
        match self.nodes[..] {
            [.., whole, fraction] if whole.form == Form::Number && fraction.form == Form::Number => {
                self.error(ErrorKind::DecimalComma, whole.start as usize..fraction.end as usize)
            }
            _ => self.unexpected("`:`"),
        }
    }

    /// A string without its closing quote runs on to the next string, and the error shows only after that.
    fn runaway_string(&self) -> Option<Error> {
        let last = self.nodes.iter().rev().take(2).find(|node| node.form == Form::Text)?;
        let (start, end) = (last.start as usize, last.end as usize);
        let runs_on = self.text[end..].starts_with(|letter: char| !letter.is_whitespace() && !",:)]}".contains(letter));
        (runs_on && self.text[start..end].contains(['\n', '”', '“'])).then(|| self.unclosed_string(start))
    }

    fn unclosed_string(&self, start: usize) -> Error {
        let end = self.text[start..].find(['\n', '\r']).map_or(self.text.len(), |length| start + length);
        self.error(ErrorKind::UnclosedString, start..end)
    }
}
