//! Outlines RON or JSON text without recursion, and explains what is not well formed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::outline::{Form, Outline, Value, word_length};
use super::{Mended, Notation};
use crate::diagnostic::codes::{CURLY_QUOTE, DECIMAL_COMMA, FILE_SYNTAX, FILE_TOO_LARGE, MERGE_CONFLICT, TOO_DEEP};
use crate::diagnostic::{Code, Problem};
use crate::ir::Span;
use crate::limits;
use crate::suggest::excerpt;

type Scanned<T> = Result<T, Box<Problem>>;

const CURLY: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

/// Gives the outline, and the text with spaces in place of comments, trailing commas, `Some(` and unusual white space.
pub(super) fn scan(file: u32, text: Arc<str>, notation: Notation) -> Scanned<(Outline, String)> {
    let mut scanner = Scanner::new(file, &text, notation);
    if let Err(problem) = scanner.document() {
        return Err(scanner.deeper_cause().map_or(problem, Box::new));
    }
    let Scanner { values, depth, plain, .. } = scanner;
    let plain = String::from_utf8(plain).expect("only whole characters are blanked");
    Ok((Outline { file, text, notation, values, depth, renamed: HashMap::new(), mended: Mended::default() }, plain))
}

pub(super) struct Scanner<'a> {
    file: u32,
    text: &'a str,
    notation: Notation,
    pub at: usize,
    /// Something other than white space, comments and attributes has been met.
    pub begun: bool,
    plain: Vec<u8>,
    values: Vec<Value>,
    open: Vec<Open>,
    depth: usize,
}

/// A bracket that is not yet closed.
#[derive(Clone, Copy)]
struct Open {
    /// `None` for `Some(`, which the outline leaves out.
    index: Option<usize>,
    at: usize,
    close: char,
    children: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(file: u32, text: &'a str, notation: Notation) -> Self {
        let (plain, values, open) = (text.as_bytes().to_vec(), Vec::new(), Vec::new());
        Self { file, text, notation, at: 0, begun: false, plain, values, open, depth: 0 }
    }

    fn document(&mut self) -> Scanned<()> {
        self.skip()?;
        self.begun = true;
        if self.rest().is_empty() {
            let least = if self.notation == Notation::Ron { "(root: Idle)" } else { r#"{"root": "Idle"}"# };
            return Err(self.error(
                &FILE_SYNTAX,
                0..0,
                "this file is empty",
                format!("a behavior can be just `{least}`"),
            ));
        }
        loop {
            if self.value()? && self.after_value()? {
                return Ok(());
            }
        }
    }

    /// Passes a value and gives true, or passes the opening bracket of one that is not empty.
    fn value(&mut self) -> Scanned<bool> {
        let (start, rest, ron) = (self.at, self.rest(), self.notation == Notation::Ron);
        let (form, length) = match rest.chars().next() {
            Some('[') => return self.enter(start, Some(Form::List), ']'),
            Some('{') => return self.enter(start, Some(Form::Map), '}'),
            Some('(') if ron => return self.enter(start, Some(Form::Tuple), ')'),
            _ => self.scalar()?.ok_or_else(|| self.unexpected("a value"))?,
        };
        self.at += length;
        self.skip()?;
        if form == Form::Word && ron && self.rest().starts_with('(') {
            return self.enter(start, (&rest[..length] != "Some").then_some(Form::Tuple), ')');
        }
        self.push(form, start..start + length)?;
        Ok(true)
    }

    /// The form and length of the string, number or word that comes next, if one does.
    pub fn scalar(&self) -> Scanned<Option<(Form, usize)>> {
        let rest = self.rest();
        let raw = || rest[1..].trim_start_matches('#').starts_with('"');
        Ok(Some(match rest.chars().next() {
            Some('"') => (Form::Text, self.string_length()?),
            Some('r') if self.notation == Notation::Ron && raw() => (Form::Text, self.raw_string_length()?),
            Some('0'..='9' | '-' | '+' | '.') => {
                let is_part = |letter: char| letter.is_ascii_alphanumeric() || "+-._".contains(letter);
                (Form::Number, rest.len() - rest.trim_start_matches(is_part).len())
            }
            _ if word_length(rest) > 0 => (Form::Word, word_length(rest)),
            _ => return Ok(None),
        }))
    }

    fn push(&mut self, form: Form, bytes: Range<usize>) -> Scanned<()> {
        if self.values.len() == limits::FILE_VALUES {
            let message = format!("this file has more than {} values", limits::FILE_VALUES);
            return Err(self.error(&FILE_TOO_LARGE, bytes, message, "split it, and join the parts with `use`"));
        }
        let next = self.values.len() as u32 + 1;
        self.values.push(Value { form, start: bytes.start as u32, end: bytes.end as u32, next });
        Ok(())
    }

    fn enter(&mut self, start: usize, form: Option<Form>, close: char) -> Scanned<bool> {
        if self.open.len() == limits::BRACKET_DEPTH {
            let message = format!("more than {} brackets are open here", limits::BRACKET_DEPTH);
            let help = format!("nodes and states can be nested {} deep", limits::NODE_DEPTH);
            return Err(self.error(&TOO_DEEP, self.at..self.at + 1, message, help));
        }
        self.open.push(Open { index: form.map(|_| self.values.len()), at: self.at, close, children: 0 });
        self.depth = self.depth.max(self.open.len());
        self.at += 1;
        match form {
            Some(form) => self.push(form, start..self.at)?,
            None => self.blank(start..self.at),
        }
        self.skip()?;
        Ok(form.is_some() && self.leave(close))
    }

    /// Passes the closing bracket, if it comes next.
    fn leave(&mut self, close: char) -> bool {
        if !self.rest().starts_with(close) {
            return false;
        }
        self.at += 1;
        let next = self.values.len() as u32;
        match self.open.pop().and_then(|open| open.index) {
            Some(index) => self.values[index] = Value { end: self.at as u32, next, ..self.values[index] },
            None => self.blank(self.at - 1..self.at),
        }
        true
    }

    /// Passes separators and closing brackets up to the next value. Gives true at the end of the document.
    fn after_value(&mut self) -> Scanned<bool> {
        loop {
            self.skip()?;
            let Some(open) = self.open.last_mut() else {
                return if self.rest().is_empty() { Ok(true) } else { Err(self.unexpected("the end of the file")) };
            };
            open.children += 1;
            let Open { index, close, children, .. } = *open;
            if let Some(index) = index {
                if children == 1 && self.values[index].form == Form::Tuple && self.rest().starts_with(':') {
                    self.values[index].form = Form::Struct;
                }
                if children % 2 == 1 && matches!(self.values[index].form, Form::Map | Form::Struct) {
                    return self.colon().map(|()| false);
                }
            }
            if self.rest().starts_with(',') {
                let comma = self.at;
                self.at += 1;
                self.skip()?;
                if self.rest().starts_with(close) {
                    self.blank(comma..comma + 1);
                } else if index.is_some() {
                    return Ok(false);
                }
            }
            if !self.leave(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
    }

    fn colon(&mut self) -> Scanned<()> {
        if self.rest().starts_with(':') {
            self.at += 1;
            return self.skip();
        }
        Err(match self.values.as_slice() {
            [.., whole, fraction] if whole.form == Form::Number && fraction.form == Form::Number => {
                let bytes = whole.start as usize..fraction.end as usize;
                decimal_comma(self.span(bytes.clone()), &self.text[bytes]).into()
            }
            _ => self.unexpected("`:`"),
        })
    }

    fn string_length(&self) -> Scanned<usize> {
        let mut bytes = self.rest().bytes().enumerate().skip(1);
        while let Some((at, byte)) = bytes.next() {
            match byte {
                b'"' => return Ok(at + 1),
                b'\\' => drop(bytes.next()),
                b'\n' | b'\r' if self.notation == Notation::Json => break,
                _ => {}
            }
        }
        Err(self.unclosed_string(self.at).into())
    }

    fn raw_string_length(&self) -> Scanned<usize> {
        let (prefix, body) = self.rest().split_once('"').unwrap_or_default();
        let close = format!("\"{}", &prefix[1..]);
        Ok(prefix.len() + 1 + body.find(&close).ok_or_else(|| self.unclosed_string(self.at))? + close.len())
    }

    /// Passes white space, comments, and RON's `#![enable(..)]`.
    pub fn skip(&mut self) -> Scanned<()> {
        loop {
            let rest = self.rest();
            let length = match rest.as_bytes() {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => {
                    self.at += rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count();
                    continue;
                }
                [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => self.comment_length()?,
                [b'#', b'!', ..] if self.notation == Notation::Ron && !self.begun => {
                    rest.find(']').ok_or_else(|| self.unexpected("a value"))? + 1
                }
                [] | [b'!'..=b'~', ..] => return Ok(()),
                // Pasted text brings no-break and zero-width spaces, and DOS ended files with 0x1a.
                _ => match rest.chars().next() {
                    Some(space) if space.is_whitespace() || "\u{200b}\u{feff}\u{1a}".contains(space) => {
                        space.len_utf8()
                    }
                    _ => return Ok(()),
                },
            };
            self.blank(self.at..self.at + length);
            self.at += length;
        }
    }

    /// Block comments nest in RON, and do not in JSON.
    fn comment_length(&self) -> Scanned<usize> {
        let (bytes, mut at, mut depth) = (self.rest().as_bytes(), 2, 1);
        while depth > 0 {
            match &bytes[at..] {
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                [b'/', b'*', ..] if self.notation == Notation::Ron => (at, depth) = (at + 2, depth + 1),
                [] => {
                    let bytes = self.at..self.at + 2;
                    return Err(self.error(&FILE_SYNTAX, bytes, "this comment is never closed", "end it with `*/`"));
                }
                _ => at += 1,
            }
        }
        Ok(at)
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn blank(&mut self, bytes: Range<usize>) {
        self.plain[bytes].fill(b' ');
    }

    fn span(&self, bytes: Range<usize>) -> Span {
        Span { file: self.file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    fn error(
        &self,
        code: &'static Code,
        bytes: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Box<Problem> {
        Problem::new(code, self.span(bytes), message).help(help).into()
    }

    fn unexpected(&self, expected: &str) -> Box<Problem> {
        let rest = self.rest();
        let Some(letter) = rest.chars().next() else {
            let (at, close) = self.open.last().map_or((0, ')'), |open| (open.at, open.close));
            let message = format!("this `{}` is still open at the end of the file", &self.text[at..at + 1]);
            return self.error(&FILE_SYNTAX, at..at + 1, message, format!("a `{close}` is missing"));
        };
        if CURLY.contains(&letter) {
            return self.curly_quote(self.at).into();
        }
        let found = &rest[..word_length(rest).max(letter.len_utf8())];
        let span = self.span(self.at..self.at + found.len());
        let problem = Problem::new(&FILE_SYNTAX, span, format!("expected {expected}, found `{}`", excerpt(found)));
        let between_values = expected.starts_with("`,`");
        Box::new(match (letter, self.open.last()) {
            ('(', _) if self.notation == Notation::Json => {
                problem.help("JSON has no parentheses; if this file is RON, end its name in `.ron`")
            }
            ('\'', _) => problem.help("a string goes in double quotes"),
            ('`', _) if rest.starts_with("```") => problem.help("this is a Markdown code fence; delete its line"),
            ('\u{1b}', _) => problem.help("this is a terminal's colour code; copy the text again without colours"),
            ('#', _) => problem.help("a comment starts with `//`"),
            ('=', _) => problem.help("write `:` between a field and its value"),
            (';', _) => problem.help("write `,` between values"),
            (',', Some(_)) => problem.help("remove this comma, or put a value before it"),
            (')' | ']' | '}', Some(open)) if letter != open.close => {
                problem.related(self.span(open.at..open.at + 1), format!("this is waiting for its `{}`", open.close))
            }
            (':', Some(open)) => problem
                .help("fields go in parentheses in RON and in braces in JSON, and every one has a name")
                .related(self.span(open.at..open.at + 1), "this holds values without names"),
            (')' | ']' | '}' | ',', None) => problem.help("a bracket before this one closes too early"),
            ('<' | '>' | '!' | '&' | '|' | '*' | '+' | '-' | '/' | '.', _) => {
                problem.help("an expression goes in double quotes")
            }
            _ if between_values && self.text[..self.at].ends_with('"') => {
                problem.help("a quote ends the string just before; text inside an expression goes in single quotes")
            }
            _ if between_values => problem.help("a comma is probably missing before this"),
            _ => problem,
        })
    }

    /// Mistakes that show only further on: the marks of a merge, or a string that ran past its end.
    fn deeper_cause(&self) -> Option<Problem> {
        let marks = ["<<<<<<<", ">>>>>>>", "======="].into_iter().flat_map(|mark| self.text.match_indices(mark));
        if let Some((at, mark)) = marks.into_iter().find(|(at, _)| *at == 0 || self.text[..*at].ends_with(['\n', '\r']))
        {
            let help = "keep one side, and delete the other and the lines with `<<<<<<<`, `=======` and `>>>>>>>`";
            return Some(*self.error(
                &MERGE_CONFLICT,
                at..at + mark.len(),
                "this file has an unfinished merge conflict",
                help,
            ));
        }
        let last = self.values.iter().rev().take(2).find(|value| value.form == Form::Text)?;
        let (start, end) = (last.start as usize, last.end as usize);
        let runs_on = self.text[end..].starts_with(|letter: char| !letter.is_whitespace() && !",:)]}".contains(letter));
        (runs_on && self.text[start..end].contains(['\n', '”', '“'])).then(|| self.unclosed_string(start))
    }

    fn unclosed_string(&self, start: usize) -> Problem {
        let line = self.text[start..].split(['\n', '\r']).next().unwrap_or_default();
        match line.find(['”', '“']) {
            Some(at) => self.curly_quote(start + at),
            None => Problem::new(&FILE_SYNTAX, self.span(start..start + line.len()), "this string is never closed")
                .help("end it with `\"`"),
        }
    }

    fn curly_quote(&self, at: usize) -> Problem {
        let quote = &self.text[at..self.text.ceil_char_boundary(at + 1)];
        Problem::new(&CURLY_QUOTE, self.span(at..at + quote.len()), format!("`{quote}` is a curly quote"))
            .help("a string goes in straight double quotes: `\"`")
    }
}

/// The error for `written`, which is two numbers with a comma between them.
pub(super) fn decimal_comma(span: Span, written: &str) -> Problem {
    let meant = written.replace(' ', "").replace(',', ".");
    Problem::new(&DECIMAL_COMMA, span, "a number is written with a decimal point, not a comma")
        .help(format!("write `{}`", excerpt(&meant)))
        .fix(meant)
}
