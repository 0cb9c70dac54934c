//! Guesses which brackets, commas and colons are missing or stray, and gives the tokens as they should have been.

use super::{LaidOutToken, REPAIRS, Repair};
use crate::lexer::{Token, TokenKind};
use crate::{BRACKET_DEPTH, Form};

/// The tokens of a text that is well formed, and the repairs that lead to it.
pub(super) fn balance(tokens: &[LaidOutToken]) -> Option<(Vec<Token>, Vec<Repair>)> {
    // Indentation tells where a bracket is missing, but it may mislead, so it counts only when one is.
    let mut best = Balancer::run(tokens, Clues::None)?;
    if !best.brackets_match {
        // So may the number of values, since a node can have been given too many.
        let guesses = [Clues::IndentationAndArity, Clues::Indentation].map(|clues| Balancer::run(tokens, clues));
        best = guesses.into_iter().flatten().min_by_key(|guess| guess.repairs.len())?;
    }
    Some((best.output, best.repairs))
}

/// What came last inside a bracket.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Nothing,
    Key,
    Colon,
    Value,
    Comma,
}

#[derive(Clone, Copy)]
struct Frame {
    close: char,
    /// Whether it holds keys and values. A parenthesis shows that by what comes first in it.
    keyed: Option<bool>,
    /// It is `Some(`.
    single: bool,
    /// How many more values it has room for, if that is known.
    room: Option<usize>,
    last: Last,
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

struct Balancer<'a> {
    tokens: &'a [LaidOutToken],
    clues: Clues,
    open: Vec<Frame>,
    /// The tokens that are kept or supplied so far. A missing one goes at the end of the last.
    output: Vec<Token>,
    /// The indentation of the present line.
    indent: usize,
    repairs: Vec<Repair>,
    brackets_match: bool,
}

impl<'a> Balancer<'a> {
    fn run(tokens: &'a [LaidOutToken], clues: Clues) -> Option<Self> {
        let (open, output, repairs) = Default::default();
        let mut balancer = Self { tokens, clues, open, output, indent: 0, repairs, brackets_match: true };
        let first = tokens.iter().position(|token| matches!(token.kind, TokenKind::Open(_)))?;
        for (index, token) in tokens.iter().enumerate() {
            let is_outside = index != first && balancer.open.is_empty();
            balancer.brackets_match &= !is_outside || index < first;
            if !is_outside && balancer.keep(index) {
                balancer.output.push(Token { kind: token.kind, start: token.bytes.start, end: token.bytes.end });
            } else {
                balancer.repairs.push(Repair { bytes: token.bytes.clone(), text: "" });
            }
            if balancer.open.len() > BRACKET_DEPTH || (clues != Clues::None && balancer.repairs.len() > REPAIRS) {
                return None;
            }
        }
        balancer.close_down_to(0);
        Some(balancer)
    }

    /// Inserts what the token needs before it, and gives whether it can stay.
    fn keep(&mut self, index: usize) -> bool {
        let token = &self.tokens[index];
        if self.clues != Clues::None && token.starts_line {
            self.begin_line(index);
        }
        match (token.kind, self.open.last().copied()) {
            (TokenKind::Close(close), _) => return self.close(index, close),
            (TokenKind::Colon, Some(Frame { last: Last::Key, .. })) => self.set_last(Last::Colon),
            (TokenKind::Colon, _) | (TokenKind::Comma, Some(Frame { last: Last::Nothing | Last::Comma, .. })) => {
                return false;
            }
            (TokenKind::Comma, _) => {
                while self.clues == Clues::IndentationAndArity && self.ends_at_comma(index) {
                    self.close_down_to(self.open.len() - 1);
                }
                self.finish_entry();
                self.set_last(Last::Comma);
            }
            (TokenKind::Open(close), outer) => {
                let single = token.is_some;
                if outer.is_some() {
                    self.value(index);
                }
                let keyed = (close != ')' || single).then_some(close == '}');
                self.open.push(Frame {
                    close,
                    keyed,
                    single,
                    room: token.arity,
                    last: Last::Nothing,
                    line: token.line,
                    indent: self.indent,
                });
            }
            _ => self.value(index),
        }
        true
    }

    /// Whether the innermost bracket cannot hold what follows the comma at `index`.
    fn ends_at_comma(&self, index: usize) -> bool {
        let ([_, .., frame], [_, next, later @ ..]) = (&self.open[..], &self.tokens[index..]) else { return false };
        let is_key = later.first().is_some_and(|after| after.kind == TokenKind::Colon);
        let is_own_end =
            next.kind == TokenKind::Close(frame.close) && !(next.starts_line && next.indent < frame.indent);
        frame.keyed == Some(false) && !is_own_end && (is_key || frame.room == Some(0))
    }

    /// Closes the brackets that a line is not indented inside.
    fn begin_line(&mut self, index: usize) {
        let inside = |token: &LaidOutToken| token.indent + usize::from(matches!(token.kind, TokenKind::Close(_)));
        let token = &self.tokens[index];
        let mut kept = self.open.iter().rposition(|frame| frame.indent < inside(token)).map_or(1, |at| at + 1);
        // Only a list could take one more node. Anywhere else, it belongs to a bracket that it is level with.
        if matches!(token.kind, TokenKind::Open(_)) && self.open.get(kept - 1).is_some_and(|frame| frame.close != ']') {
            let has_room = |frame: &Frame| frame.close == ']' || matches!(frame.last, Last::Nothing | Last::Colon);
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
    fn next_line(&self, index: usize) -> Option<&'a LaidOutToken> {
        self.tokens[index..].iter().take(64).find(|next| next.line > self.tokens[index].line)
    }

    fn close(&mut self, index: usize, close: char) -> bool {
        let token = &self.tokens[index];
        let next_line = self.next_line(index);
        // A bracket is closed too early if the next line is still indented as part of it.
        let goes_on = |frame: &Frame| frame.line < token.line && next_line.is_some_and(|it| it.indent > frame.indent);
        let found = self.open.iter().rposition(|frame| frame.close == close);
        let Some(at) = found.filter(|&at| !(self.clues != Clues::None && goes_on(&self.open[at]))) else {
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
        let is_key = |ahead| kind(ahead).is_some_and(is_scalar) && kind(ahead + 1) == Some(TokenKind::Colon);
        let (token, has_colon) = (&self.tokens[index], is_key(0));
        let before_key = token.is_like_field && (is_key(1) || (kind(1) == Some(TokenKind::Comma) && is_key(2)));
        let can_take = |frame: &Frame| match has_colon {
            true => frame.keyed != Some(false),
            false => !frame.single || frame.last == Last::Nothing,
        };
        let taker = self.open.iter().rposition(can_take);
        self.close_down_to(taker.map_or(usize::MAX, |at| at + 1));
        let Some(frame) = self.open.last_mut() else { return };
        frame.room = frame.room.map(|room| room.saturating_sub(1));
        let keyed = *frame.keyed.get_or_insert(has_colon || before_key);
        match frame.last {
            Last::Key if !has_colon && !token.starts_line => {
                self.insert(":");
                return self.set_last(Last::Value);
            }
            Last::Colon if !has_colon => return self.set_last(Last::Value),
            Last::Nothing | Last::Comma => {}
            _ => {
                self.finish_entry();
                self.insert(",");
            }
        }
        if keyed && is_scalar(token.kind) {
            return self.set_last(Last::Key);
        }
        if keyed {
            self.insert("_:");
        }
        self.set_last(Last::Value);
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            self.finish_entry();
            self.brackets_match = false;
            let close = self.open.pop().map(|frame| frame.close);
            self.insert(match close {
                Some(']') => "]",
                Some('}') => "}",
                _ => ")",
            });
        }
    }

    /// Gives a key its value, if it has none.
    fn finish_entry(&mut self) {
        match self.open.last() {
            Some(Frame { last: Last::Key, .. }) => self.insert(":_"),
            Some(Frame { last: Last::Colon, .. } | Frame { last: Last::Nothing, single: true, .. }) => self.insert("_"),
            _ => {}
        }
    }

    fn set_last(&mut self, last: Last) {
        if let Some(frame) = self.open.last_mut() {
            frame.last = last;
        }
    }

    /// Supplies an empty token for each character of `text`.
    fn insert(&mut self, text: &'static str) {
        let end = self.output.last().map_or(0, |last| last.end);
        let kinds = text.chars().map(|mark| match mark {
            ',' => TokenKind::Comma,
            ':' => TokenKind::Colon,
            '_' => TokenKind::Scalar(Form::Word),
            bracket => TokenKind::Close(bracket),
        });
        self.output.extend(kinds.map(|kind| Token { kind, start: end, end }));
        self.repairs.push(Repair { bytes: end..end, text });
    }
}

fn is_scalar(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Scalar(_) | TokenKind::RepairedString)
}
