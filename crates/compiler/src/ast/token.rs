//! Cuts a string into tokens, and explains spellings that come from other languages or from word processors.

use super::{Error, Name, Result, Span};
use crate::diagnostic::codes::{
    BAD_NUMBER, CURLY_QUOTE, DECIMAL_COMMA, EXPRESSION_SYNTAX, EXPRESSION_TOO_LARGE, FOREIGN_OPERATOR,
};
use crate::limits;
use crate::suggest::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    Entity,
    Text,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// As written, so a text has its quotes and never equals a symbol or a name.
    pub text: &'a str,
    pub span: Span,
}

/// A position in a string, with one token of lookahead.
#[derive(Clone)]
pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub token: Token<'a>,
    pub previous: Token<'a>,
    /// How many expressions are open.
    pub nesting: u32,
    /// How many tokens have been read.
    count: u32,
}

/// Whether `text` can be written in an expression as the name of a key, a parameter or a call.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name) && !matches!(text, "true" | "false" | "none")
}

/// `content` as it is written between single quotes.
pub fn escaped(content: &str) -> String {
    content.replace('\\', "\\\\").replace('\'', "\\'")
}

/// `content` as a text literal.
pub fn quoted(content: &str) -> String {
    format!("'{}'", escaped(content))
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

/// Combining accents count, because some systems save `é` as two characters.
fn continues_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '\u{300}'..='\u{36f}')
}

/// What other languages write, and what etho writes for it. Longer spellings come first.
const FOREIGN: [(&str, &str); 16] = [
    ("===", "=="),
    ("!==", "!="),
    ("~=", "!="),
    ("<>", "!="),
    ("=>", ">="),
    ("=<", "<="),
    (":=", "="),
    ("≠", "!="),
    ("≤", "<="),
    ("≥", ">="),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
    ("&", "&&"),
    ("|", "||"),
    ("~", "!"),
];

impl<'a> Parser<'a> {
    /// Starts at byte `start` of `text`.
    pub fn new(text: &'a str, start: usize) -> Result<Self> {
        let token = Token { kind: Kind::End, text: "", span: Span { start, end: start } };
        let mut parser = Self { text, token, previous: token, nesting: 0, count: 0 };
        parser.advance()?;
        Ok(parser)
    }

    /// Moves on, and gives the token that was passed.
    pub fn advance(&mut self) -> Result<Token<'a>> {
        let rest = self.text[self.token.span.end..].trim_start();
        let start = self.text.len() - rest.len();
        let (kind, length) = self.measure(rest, start)?;
        self.count += 1;
        if self.count > limits::STRING_TOKENS && kind != Kind::End {
            let message = format!("this string has more than {} names, literals and symbols", limits::STRING_TOKENS);
            return Err(
                Error::new(&EXPRESSION_TOO_LARGE, Span { start, end: start + length }, message).help("split it")
            );
        }
        self.previous = self.token;
        self.token = Token { kind, text: &rest[..length], span: Span { start, end: start + length } };
        Ok(self.previous)
    }

    fn measure(&self, rest: &str, start: usize) -> Result<(Kind, usize)> {
        let Some(first) = rest.chars().next() else { return Ok((Kind::End, 0)) };
        let span = |length| Span { start, end: start + length };
        Ok(match rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            _ if starts_name(first) => (Kind::Name, rest.find(|letter| !continues_name(letter)).unwrap_or(rest.len())),
            [b'#', digits @ ..] => (Kind::Entity, 1 + digits.iter().take_while(|byte| byte.is_ascii_digit()).count()),
            [b'\'', ..] => match text_length(rest) {
                Some(length) => (Kind::Text, length),
                None => return Err(unclosed_text(rest, start)),
            },
            [b'<', b'<', ..] | [b'>', b'>', ..] => return Err(no_bit_operator(&rest[..2], span(2))),
            [b'*', b'*', ..] => return Err(self.stray(rest, span(2))),
            [b'?', b'?', ..] => {
                let error = Error::new(&FOREIGN_OPERATOR, span(2), "there is no `??`");
                return Err(error.help("for an entity that may be missing, write `a != none ? a : b`"));
            }
            [b'%', b'=', ..] => {
                return Err(Error::new(&FOREIGN_OPERATOR, span(2), "there is no `%=`").help("write `x = x % n`"));
            }
            [b'=' | b'!', b'=', b'=', ..] | [b'<', b'>', ..] | [b'=', b'>' | b'<', ..] | [b':', b'=', ..] => {
                return Err(self.stray(rest, span(1)));
            }
            [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/', b'=', ..]
            | [b'&', b'&', ..]
            | [b'|', b'|', ..]
            | [b'-', b'>', ..]
            | [b'.', b'.', ..] => (Kind::Symbol, 2),
            _ if "()[],.?:+-*/%!<>=".contains(first) => (Kind::Symbol, 1),
            _ => return Err(self.stray(rest, span(first.len_utf8()))),
        })
    }

    fn stray(&self, rest: &str, span: Span) -> Box<Error> {
        if self.works_on_bits(rest) {
            return no_bit_operator(&rest[..1], span);
        } else if let Some((written, meant)) = FOREIGN.iter().find(|(written, _)| rest.starts_with(written)) {
            return self.foreign(Span { start: span.start, end: span.start + written.len() }, meant);
        }
        let letter = &self.text[span.start..span.end];
        let straight = || excerpt(&self.text.replace(['‘', '’', '“', '”', '„', '"', '`'], "'"));
        let error = Error::new(&EXPRESSION_SYNTAX, span, format!("`{}` has no meaning here", excerpt(letter)));
        match letter {
            "‘" | "’" | "“" | "”" | "„" => {
                Error::new(&CURLY_QUOTE, span, format!("`{letter}` is a curly quote"))
                    .help(format!("text goes in straight single quotes: `{}`", straight()))
                    .fix(span, "'")
            }
            "\"" | "`" => error.help(format!("text goes in single quotes: `{}`", straight())),
            ";" => error.help("write each statement in a string of its own, without `;`"),
            "^" => error.help(
                "there is no power operator; write `x * x` or `pow(x, y)`. For one of two conditions but not both, write `a != b`",
            ),
            "**" => error.help("there is no power operator; write `x * x` or `pow(x, y)`"),
            _ => error,
        }
    }

    /// Whether the `|`, `&`, `^` or `~` that `rest` begins with is meant for the bits of a number, as far as the text shows.
    fn works_on_bits(&self, rest: &str) -> bool {
        let Some(after) = rest.strip_prefix(['|', '&', '^', '~']).filter(|_| !rest.starts_with("~=")) else {
            return false;
        };
        let operand = after.trim_start_matches([' ', '(', '~']);
        let beyond = operand.trim_start_matches(|letter: char| letter.is_ascii_digit());
        // In `a | 3 < x` the number begins a comparison, and in `x ^ 2` it is a power.
        let is_mask = beyond.len() < operand.len()
            && !rest.starts_with('^')
            && !beyond.trim_start().starts_with(['<', '>', '.', '*', '+']);
        is_mask || after.starts_with('=') || ["<<", ">>", "0x", "0b"].iter().any(|sign| self.text.contains(sign))
    }

    /// The error for an operator that etho spells as `meant`.
    pub fn foreign(&self, span: Span, meant: &str) -> Box<Error> {
        let written = &self.text[span.start..span.end];
        Error::new(&FOREIGN_OPERATOR, span, format!("`{written}` is written `{meant}` here"))
            .help(format!("write `{}`", self.with(span, meant)))
            .fix(span, meant)
    }

    /// The whole string with `span` replaced, to show a fix.
    pub fn with(&self, span: Span, replacement: &str) -> String {
        excerpt(&format!("{}{replacement}{}", &self.text[..span.start], &self.text[span.end..]))
    }

    /// Passes the token if it is `symbol`.
    pub fn eat(&mut self, symbol: &str) -> Result<bool> {
        let found = self.token.text == symbol;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, symbol: &str) -> Result<Span> {
        if self.eat(symbol)? { Ok(self.previous.span) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Name> {
        if self.token.kind != Kind::Name {
            return Err(self.unexpected(what));
        }
        let token = self.advance()?;
        Ok(Name { text: token.text.to_owned(), span: token.span })
    }

    /// Items between commas up to `close`, whose opening bracket has been passed.
    pub fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            items.push(item(self)?);
            if !self.eat(",")? && self.token.text != close {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    pub fn finish<T>(&self, parsed: T) -> Result<T> {
        if self.token.kind == Kind::End { Ok(parsed) } else { Err(self.unexpected("the end of the string")) }
    }

    pub fn unexpected(&self, expected: &str) -> Box<Error> {
        let Token { kind, text, span } = self.token;
        let digit_follows = self.text[span.end..].starts_with(|letter: char| letter.is_ascii_digit());
        match text {
            "and" | "AND" | "And" => self.foreign(span, "&&"),
            _ if self.previous.text == "if" && kind != Kind::End || matches!(text, "if" | "then" | "else") => {
                let error = Error::new(
                    &EXPRESSION_SYNTAX,
                    if self.previous.text == "if" { self.previous.span } else { span },
                    "an expression has no `if`",
                );
                error.help("write `condition ? a : b`, or choose between nodes with `If`")
            }
            "or" | "OR" | "Or" => self.foreign(span, "||"),
            "," if self.previous.kind == Kind::Number && self.previous.span.end == span.start && digit_follows => {
                Error::new(&DECIMAL_COMMA, span, "a number is written with a decimal point, not a comma")
                    .help(format!("write `{}`", self.with(span, ".")))
                    .fix(span, ".")
            }
            _ if kind == Kind::End => {
                Error::new(&EXPRESSION_SYNTAX, span, format!("expected {expected}, but the string ends here"))
            }
            _ => Error::new(&EXPRESSION_SYNTAX, span, format!("expected {expected}, found `{}`", excerpt(text))),
        }
    }
}

/// The error for `|`, `<<` and the like on numbers.
pub(crate) fn no_bit_operator(written: &str, span: Span) -> Box<Error> {
    Error::new(&FOREIGN_OPERATOR, span, format!("`{written}` works on the bits of a number, which etho has no operators for"))
        .help("keep each flag in a bool of its own. If the game packs them into an int `m`, the bit worth 8 is set when `m % 16 >= 8`")
}

/// A number takes in the letters that follow it, so that `2s` is reported as one mistake.
fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'.' => bytes.get(at + 1) != Some(&b'.'),
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn text_length(rest: &str) -> Option<usize> {
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\'' => return Some(at + 1),
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    None
}

fn unclosed_text(rest: &str, start: usize) -> Box<Error> {
    match rest.find('’') {
        Some(at) => {
            let span = Span { start: start + at, end: start + at + '’'.len_utf8() };
            Error::new(&CURLY_QUOTE, span, "`’` is a curly quote")
                .help("end the text with a straight one: `'`")
                .fix(span, "'")
        }
        None => Error::new(&EXPRESSION_SYNTAX, Span { start, end: start + rest.len() }, "this text is never closed")
            .help("end it with `'`"),
    }
}

impl Token<'_> {
    /// The content of a text. Only `\'` and `\\` are escapes; any other backslash stands for itself.
    pub fn unquoted(&self) -> String {
        let mut letters = self.text[1..self.text.len() - 1].chars().peekable();
        let mut content = String::new();
        while let Some(letter) = letters.next() {
            content.push(letters.next_if(|next| letter == '\\' && matches!(next, '\'' | '\\')).unwrap_or(letter));
        }
        content
    }

    /// The value of a number, which fits a 32-bit float.
    pub fn number(&self) -> Result<f64> {
        let error = |why: &str| Error::new(&BAD_NUMBER, self.span, format!("`{}` {why}", excerpt(self.text)));
        match self.text.parse::<f64>() {
            Ok(number) if (number as f32).is_finite() => Ok(number),
            Ok(_) => Err(error("is too large for a float").help("floats reach about 3.4e38")),
            Err(_) if self.text.starts_with("0x") || self.text.starts_with("0b") => {
                Err(error("is not a decimal number").help("write it in decimal digits, such as `255`"))
            }
            Err(_) => Err(error("is not a number").help("write digits without a unit or suffix, such as `2` or `1.5`")),
        }
    }
}
