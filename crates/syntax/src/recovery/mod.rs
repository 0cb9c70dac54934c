//! Error recovery: builds a tree of a text with wrong brackets, commas or quotes. The text itself is not changed.

mod brackets;

use std::ops::Range;
use std::sync::Arc;

use crate::lexer::{Lexer, Token, TokenKind, word_length};
use crate::{FILE_VALUES, Form, Notation, Tree, parser};

/// Recovery gives up after this many repairs, since the text is then unlikely to be a file with slips in it.
const REPAIRS: usize = 1000;

/// Either `bytes` are passed over, or they are empty and `text` is taken to stand there.
#[derive(Clone, Debug)]
pub struct Repair {
    /// Where.
    pub bytes: Range<usize>,
    /// What is missing. `_` stands for a key or a value.
    pub text: &'static str,
}

impl Tree {
    /// Parses a text even if it is not well formed, unless there is no bracket in it or too much is wrong.
    ///
    /// `arity` tells how many values without names a RON variant holds, if that is known. It is one of the clues to
    /// where a bracket is missing.
    pub fn recover(file: u32, text: Arc<str>, notation: Notation, arity: fn(&str) -> Option<usize>) -> Option<Self> {
        Self::parse(file, text.clone(), notation).ok().or_else(|| {
            let (tokens, mut repairs) = tokens(&text, notation, arity)?;
            let (tokens, more) = brackets::balance(&tokens)?;
            repairs.extend(more);
            repairs.sort_by_key(|repair| (repair.bytes.start, repair.bytes.end));
            let (mut tokens, end) = (tokens.into_iter(), Token::end_of(&text));
            Some(Self { repairs, ..parser::parse(file, &text, notation, || tokens.next().unwrap_or(end)).ok()? })
        })
    }

    /// Whether only brackets, commas, colons and quotes were wrong, so that no repair supplies or drops a value.
    pub fn has_only_punctuation_repairs(&self) -> bool {
        let is_stray = |repair: &Repair| self.text[repair.bytes.clone()].chars().all(|it| "()[]{},:;".contains(it));
        self.repairs.iter().all(|repair| !repair.text.contains('_') && is_stray(repair))
    }
}

/// A token with the clues that it gives to the brackets around it.
struct LaidOutToken {
    kind: TokenKind,
    bytes: Range<usize>,
    line: usize,
    /// The indentation of its line.
    indent: usize,
    starts_line: bool,
    /// It is `Some(`.
    is_some: bool,
    /// It is a word that does not start with a capital.
    is_like_field: bool,
    /// How many values without names the variant that it opens holds.
    arity: Option<usize>,
}

/// The tokens, and the repairs that close strings and pass over what is not a token.
fn tokens(
    text: &str,
    notation: Notation,
    arity: fn(&str) -> Option<usize>,
) -> Option<(Vec<LaidOutToken>, Vec<Repair>)> {
    let mut lexer = Lexer::new(text, 0..text.len(), notation);
    let (mut tokens, mut repairs) = (Vec::<LaidOutToken>::new(), Vec::<Repair>::new());
    while repairs.len() < REPAIRS && tokens.len() < FILE_VALUES {
        let Token { mut kind, start, end } = lexer.significant();
        let rest = &text[start..];
        if rest.starts_with('"') {
            let believed = runaway_string(rest, (kind != TokenKind::UnclosedString).then_some(end - start));
            lexer.at = start + believed.unwrap_or_else(|length| length);
            kind = if believed.is_ok() { TokenKind::Scalar(Form::Text) } else { TokenKind::RepairedString };
        }
        match kind {
            TokenKind::End => return Some((tokens, repairs)),
            TokenKind::RepairedString => repairs.push(Repair { bytes: lexer.at..lexer.at, text: "\"" }),
            TokenKind::Unknown | TokenKind::UnclosedString | TokenKind::UnclosedComment => {
                match repairs.last_mut().filter(|last| last.bytes.end == start && last.text.is_empty()) {
                    // A raw string that is never closed has cost a search of all the rest, so it counts by itself.
                    Some(last) if kind == TokenKind::Unknown => last.bytes.end = end,
                    _ => repairs.push(Repair { bytes: start..end, text: "" }),
                }
                continue;
            }
            _ => {}
        }
        let (line, indent, gap_start) =
            tokens.last().map_or((0, 0, 0), |last| (last.line, last.indent, last.bytes.end));
        let (line, indent, starts_line) = match text[gap_start..start].rsplit_once(['\n', '\r']) {
            Some((_, before)) => (line + 1, indentation(before), true),
            None => (line, indent, false),
        };
        let name = if kind == TokenKind::Open(')') { &rest[..word_length(rest)] } else { "" };
        tokens.push(LaidOutToken {
            kind,
            bytes: start..lexer.at,
            line,
            indent,
            starts_line,
            is_some: name == "Some",
            is_like_field: kind == TokenKind::Scalar(Form::Word) && !rest.starts_with(char::is_uppercase),
            arity: if name.is_empty() { None } else { arity(name) },
        });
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
