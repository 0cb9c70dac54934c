//! Guesses at the repairs after which a text with wrong brackets, commas or quotes can be outlined.

use std::ops::Range;
use std::sync::Arc;

use super::outline::Form;
use super::scan::{Scanner, scan};
use super::{FileSchema, Notation, Outline};
use crate::ir::Span;
use crate::limits;

/// A text that needs more repairs than this is not being typed; it is something else.
const REPAIRS: usize = 1000;

/// The repairs of a text, in order.
#[derive(Clone, Default)]
pub struct Mended {
    pub repairs: Vec<Repair>,
    /// Where each insertion lies in the mended text, and where it was made in the original.
    insertions: Vec<(Range<usize>, usize)>,
}

/// Either `bytes` are blanked out, or they are empty and `text` is put there. `_` stands for a missing word.
#[derive(Clone)]
pub struct Repair {
    pub bytes: Range<usize>,
    pub text: &'static str,
}

/// Outlines a text, after repairs if it needs any.
pub fn outline_anyway(file: u32, text: &Arc<str>, notation: Notation) -> Option<Outline> {
    Some(scan(file, text.clone(), notation).ok().or_else(|| scan_mended(file, text, notation))?.0)
}

/// As [`scan`] of the mended text, unless there is no bracket in it or too much is wrong.
pub(super) fn scan_mended(file: u32, text: &str, notation: Notation) -> Option<(Outline, String)> {
    let (text, mended) = mend(text, notation)?;
    let (outline, plain) = scan(file, text.into(), notation).ok()?;
    Some((Outline { mended, ..outline }, plain))
}

fn mend(text: &str, notation: Notation) -> Option<(String, Mended)> {
    let (tokens, mut repairs) = tokens(text, notation)?;
    // Indentation tells where a bracket is missing, but it may mislead, so it counts only when one is.
    let mut best = Mender::run(&tokens, Clues::None)?;
    if !best.brackets_match {
        // So may the number of values, since a node can have been given too many.
        let guesses = [Clues::IndentationAndArity, Clues::Indentation].map(|clues| Mender::run(&tokens, clues));
        best = guesses.into_iter().flatten().min_by_key(|guess| guess.repairs.len())?;
    }
    repairs.extend(best.repairs);
    repairs.sort_by_key(|repair| (repair.bytes.start, repair.bytes.end));
    let (mut mended, mut insertions, mut done) = (String::with_capacity(text.len() + 16), Vec::new(), 0);
    for Repair { bytes, text: inserted } in &repairs {
        mended.push_str(&text[done..bytes.start.max(done)]);
        if !inserted.is_empty() {
            insertions.push((mended.len()..mended.len() + inserted.len(), bytes.start));
        }
        mended.push_str(inserted);
        mended.extend(std::iter::repeat_n(' ', bytes.end.saturating_sub(bytes.start.max(done))));
        done = done.max(bytes.end);
    }
    Some((mended + &text[done..], Mended { repairs, insertions }))
}

impl Mended {
    /// Whether only brackets, commas, colons and quotes were wrong in the `original` text.
    pub fn is_punctuation(&self, original: &str) -> bool {
        let is_stray = |repair: &Repair| original[repair.bytes.clone()].chars().all(|it| "()[]{},:;".contains(it));
        self.repairs.iter().all(|repair| !repair.text.contains('_') && is_stray(repair))
    }

    /// Where a span of the mended text lies in the original.
    pub fn original(&self, span: Span) -> Span {
        let offset = |at: u32| {
            let passed = &self.insertions[..self.insertions.partition_point(|(bytes, _)| bytes.start <= at as usize)];
            passed.last().map_or(at, |(bytes, place)| (place + (at as usize).saturating_sub(bytes.end)) as u32)
        };
        Span { start: offset(span.start), end: offset(span.end), ..span }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// With the bracket that closes it, and whether it is `Some(`. A name before a parenthesis is part of it.
    Open(&'static str, bool),
    Close(&'static str),
    Comma,
    Colon,
    /// With whether it is spelt like the name of a field.
    Scalar(bool),
}

struct Token {
    kind: Kind,
    bytes: Range<usize>,
    line: usize,
    /// Of its line.
    indent: usize,
    starts_line: bool,
    /// How many values without names the node that it opens holds.
    arity: Option<usize>,
}

/// The tokens, and the repairs that close strings and blank out what is not a token.
fn tokens(text: &str, notation: Notation) -> Option<(Vec<Token>, Vec<Repair>)> {
    let (mut scanner, ron) = (Scanner::new(0, text, notation), notation == Notation::Ron);
    let (mut tokens, mut repairs) = (Vec::<Token>::new(), Vec::<Repair>::new());
    while repairs.len() < REPAIRS && tokens.len() < limits::FILE_VALUES {
        if scanner.skip().is_err() {
            repairs.push(Repair { bytes: scanner.at..text.len(), text: "" });
            scanner.at = text.len();
        }
        scanner.begun = true;
        let (start, rest) = (scanner.at, scanner.rest());
        let Some(letter) = rest.chars().next() else { return Some((tokens, repairs)) };
        let (mut kind, mut length) = match (letter, scanner.scalar()) {
            ('[', _) => (Kind::Open("]", false), 1),
            ('{', _) => (Kind::Open("}", false), 1),
            ('(', _) if ron => (Kind::Open(")", false), 1),
            (']', _) => (Kind::Close("]"), 1),
            ('}', _) => (Kind::Close("}"), 1),
            (')', _) if ron => (Kind::Close(")"), 1),
            (',', _) => (Kind::Comma, 1),
            (':', _) => (Kind::Colon, 1),
            ('"', scanned) => match runaway_string(rest, scanned.ok().flatten().map(|(_, length)| length)) {
                Ok(length) => (Kind::Scalar(false), length),
                Err(length) => {
                    repairs.push(Repair { bytes: start + length..start + length, text: "\"" });
                    (Kind::Scalar(false), length)
                }
            },
            (_, Ok(Some((form, length)))) => (Kind::Scalar(form == Form::Word && !letter.is_uppercase()), length),
            _ => {
                scanner.at += letter.len_utf8();
                match repairs.last_mut().filter(|last| last.bytes.end == start && last.text.is_empty()) {
                    // A raw string that is never closed has cost a search of all the rest, so it counts by itself.
                    Some(last) if letter != 'r' => last.bytes.end = scanner.at,
                    _ => repairs.push(Repair { bytes: start..scanner.at, text: "" }),
                }
                continue;
            }
        };
        let mut arity = None;
        if ron && matches!(scanner.scalar(), Ok(Some((Form::Word, _)))) {
            scanner.at += length;
            if scanner.skip().is_ok() && scanner.rest().starts_with('(') {
                arity = FileSchema::of_source().arity(&rest[..length]);
                (kind, length) = (Kind::Open(")", &rest[..length] == "Some"), scanner.at + 1 - start);
            }
        }
        scanner.at = start + length;
        let gap = &text[tokens.last().map_or(0, |last| last.bytes.end)..start];
        let (line, indent) = tokens.last().map_or((0, 0), |last| (last.line, last.indent));
        let (line, indent, starts_line) = match gap.rsplit_once(['\n', '\r']) {
            Some((_, before)) => (line + 1, indentation(before), true),
            None => (line, indent, false),
        };
        tokens.push(Token { kind, bytes: start..scanner.at, line, indent, starts_line, arity });
    }
    None
}

/// In columns, with tabs as the editors that mix them with spaces set them.
fn indentation(line: &str) -> usize {
    let blanks = line.chars().take_while(|letter| letter.is_whitespace());
    blanks.fold(0, |column, blank| if blank == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

/// The length of the string that `rest` starts with: `Ok` if its closing quote is believable, and otherwise `Err` with
/// the length up to where that quote was probably left out.
fn runaway_string(rest: &str, scanned: Option<usize>) -> Result<usize, usize> {
    if let Some(length) = scanned {
        let (string, after) = rest.split_at(length);
        let is_spaced = !string.contains('\n') && after.starts_with(|next: char| next.is_whitespace() || next == '/');
        if is_spaced || after.trim_start().chars().next().is_none_or(|next| ",:)]}".contains(next)) {
            return Ok(length);
        }
    }
    let (mut depth, mut letters) = (0, rest.char_indices().skip(1).peekable());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '"' => return Ok(at + 1),
            '\\' if letters.next_if(|(_, next)| !matches!(next, '\n' | '\r')).is_some() => {}
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ',' if depth > 0 => {}
            ')' | ']' | '}' | ',' | '\\' | '\n' | '\r' => return Err(at),
            _ => {}
        }
    }
    Err(rest.len())
}

/// What a bracket has got last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Got {
    Nothing,
    Key,
    Colon,
    Value,
    Comma,
}

#[derive(Clone, Copy)]
struct Frame {
    close: &'static str,
    /// Whether it holds keys and values. A parenthesis shows that by what comes first in it.
    keyed: Option<bool>,
    /// It is `Some(`.
    single: bool,
    /// How many more values it has room for, if that is known.
    room: Option<usize>,
    got: Got,
    line: usize,
    indent: usize,
}

/// What is taken to show where a bracket is missing, besides the other brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Clues {
    None,
    Indentation,
    IndentationAndArity,
}

struct Mender<'a> {
    tokens: &'a [Token],
    by_indentation: bool,
    by_arity: bool,
    open: Vec<Frame>,
    /// The end of the last token that was kept, which is where anything missing goes.
    end: usize,
    /// Of the present line.
    indent: usize,
    repairs: Vec<Repair>,
    brackets_match: bool,
}

impl<'a> Mender<'a> {
    fn run(tokens: &'a [Token], clues: Clues) -> Option<Self> {
        let (by_indentation, by_arity) = (clues != Clues::None, clues == Clues::IndentationAndArity);
        let (open, repairs) = (Vec::new(), Vec::new());
        let mut mender =
            Self { tokens, by_indentation, by_arity, open, end: 0, indent: 0, repairs, brackets_match: true };
        let first = tokens.iter().position(|token| matches!(token.kind, Kind::Open(..)))?;
        for (index, token) in tokens.iter().enumerate() {
            if index != first && mender.open.is_empty() {
                mender.brackets_match &= index < first;
                mender.repairs.push(Repair { bytes: token.bytes.clone(), text: "" });
            } else if mender.keep(index) {
                mender.end = token.bytes.end;
            } else {
                mender.repairs.push(Repair { bytes: token.bytes.clone(), text: "" });
            }
            if mender.open.len() > limits::BRACKET_DEPTH || (by_indentation && mender.repairs.len() > REPAIRS) {
                return None;
            }
        }
        mender.close_down_to(0);
        Some(mender)
    }

    /// Inserts what the token needs before it, and gives whether it can stay.
    fn keep(&mut self, index: usize) -> bool {
        let token = &self.tokens[index];
        if self.by_indentation && token.starts_line {
            self.begin_line(index);
        }
        match (token.kind, self.open.last().copied()) {
            (Kind::Close(close), _) => return self.close(index, close),
            (Kind::Colon, Some(Frame { got: Got::Key, .. })) => self.got(Got::Colon),
            (Kind::Colon, _) | (Kind::Comma, Some(Frame { got: Got::Nothing | Got::Comma, .. })) => return false,
            (Kind::Comma, _) => {
                while self.by_arity && self.ends_at_comma(index) {
                    self.close_down_to(self.open.len() - 1);
                }
                self.finish_entry();
                self.got(Got::Comma);
            }
            (Kind::Scalar(_), _) => self.value(index),
            (Kind::Open(close, single), outer) => {
                if outer.is_some() {
                    self.value(index);
                }
                let keyed = (close != ")" || single).then_some(close == "}");
                self.open.push(Frame {
                    close,
                    keyed,
                    single,
                    room: token.arity,
                    got: Got::Nothing,
                    line: token.line,
                    indent: self.indent,
                });
            }
        }
        true
    }

    /// Whether the innermost bracket cannot hold what follows the comma at `index`.
    fn ends_at_comma(&self, index: usize) -> bool {
        let ([_, .., frame], [_, next, later @ ..]) = (&self.open[..], &self.tokens[index..]) else { return false };
        let is_key = later.first().is_some_and(|after| after.kind == Kind::Colon);
        let is_own_end = next.kind == Kind::Close(frame.close) && !(next.starts_line && next.indent < frame.indent);
        frame.keyed == Some(false) && !is_own_end && (is_key || frame.room == Some(0))
    }

    /// Closes the brackets that a line is not indented inside.
    fn begin_line(&mut self, index: usize) {
        let inside = |token: &Token| token.indent + usize::from(matches!(token.kind, Kind::Close(_)));
        let token = &self.tokens[index];
        let mut kept = self.open.iter().rposition(|frame| frame.indent < inside(token)).map_or(1, |at| at + 1);
        // Only a list could take one more node. Anywhere else, it belongs to a bracket that it is level with.
        if matches!(token.kind, Kind::Open(..)) && self.open.get(kept - 1).is_some_and(|frame| frame.close != "]") {
            let has_room = |frame: &Frame| frame.close == "]" || matches!(frame.got, Got::Nothing | Got::Colon);
            let level = self.open.iter().rposition(|frame| frame.indent == token.indent && has_room(frame));
            kept = kept.max(level.map_or(0, |at| at + 1));
        }
        self.indent = token.indent;
        match (self.open.get(kept), self.next_line(index)) {
            // A line that lines up with no bracket, while the next one is back inside, has only not been indented yet.
            (Some(frame), Some(next)) if frame.indent > inside(token) && next.indent >= frame.indent => {
                self.indent = inside(next);
            }
            _ => self.close_down_to(kept),
        }
    }

    /// The first token of the next line, unless that is far off.
    fn next_line(&self, index: usize) -> Option<&'a Token> {
        self.tokens[index..].iter().take(64).find(|next| next.line > self.tokens[index].line)
    }

    fn close(&mut self, index: usize, close: &str) -> bool {
        let token = &self.tokens[index];
        let next_line = self.next_line(index);
        // A bracket is closed too early if the next line is still indented as part of it.
        let goes_on = |frame: &Frame| frame.line < token.line && next_line.is_some_and(|it| it.indent > frame.indent);
        let found = self.open.iter().rposition(|frame| frame.close == close);
        let Some(at) = found.filter(|&at| !(self.by_indentation && goes_on(&self.open[at]))) else {
            self.brackets_match = false;
            return false;
        };
        self.close_down_to(at + 1);
        self.finish_entry();
        self.open.pop();
        true
    }

    /// Makes room for a key or a value.
    fn value(&mut self, index: usize) {
        let kind = |ahead: usize| self.tokens.get(index + ahead).map(|token| token.kind);
        let is_key = |ahead| matches!(kind(ahead), Some(Kind::Scalar(_))) && kind(ahead + 1) == Some(Kind::Colon);
        let (token, has_colon) = (&self.tokens[index], is_key(0));
        let before_key = token.kind == Kind::Scalar(true) && (is_key(1) || (kind(1) == Some(Kind::Comma) && is_key(2)));
        let can_take = |frame: &Frame| match has_colon {
            true => frame.keyed != Some(false),
            false => !frame.single || frame.got == Got::Nothing,
        };
        let taker = self.open.iter().rposition(can_take);
        self.close_down_to(taker.map_or(usize::MAX, |at| at + 1));
        let Some(frame) = self.open.last_mut() else { return };
        frame.room = frame.room.map(|room| room.saturating_sub(1));
        let keyed = *frame.keyed.get_or_insert(has_colon || before_key);
        match frame.got {
            Got::Key if !has_colon && !token.starts_line => {
                self.insert(":");
                return self.got(Got::Value);
            }
            Got::Colon if !has_colon => return self.got(Got::Value),
            Got::Nothing | Got::Comma => {}
            _ => {
                self.finish_entry();
                self.insert(",");
            }
        }
        if keyed && matches!(token.kind, Kind::Scalar(_)) {
            return self.got(Got::Key);
        }
        if keyed {
            self.insert("_:");
        }
        self.got(Got::Value);
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            self.finish_entry();
            self.brackets_match = false;
            let close = self.open.pop().map_or("", |frame| frame.close);
            self.insert(close);
        }
    }

    /// Gives a key its value, if it has none.
    fn finish_entry(&mut self) {
        match self.open.last() {
            Some(Frame { got: Got::Key, .. }) => self.insert(":_"),
            Some(Frame { got: Got::Colon, .. } | Frame { got: Got::Nothing, single: true, .. }) => self.insert("_"),
            _ => {}
        }
    }

    fn got(&mut self, got: Got) {
        if let Some(frame) = self.open.last_mut() {
            frame.got = got;
        }
    }

    fn insert(&mut self, text: &'static str) {
        self.repairs.push(Repair { bytes: self.end..self.end, text });
    }
}
