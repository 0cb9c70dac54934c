//! Parses expressions and assignments. The two dialects differ in a few operators.

use super::Result;
use crate::names::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    EcmaScript,
    Btcpp,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Bool(bool),
    /// The value, and whether it is written without a fraction or exponent.
    Number(f64, bool),
    Text(String),
    /// A name, which may have dots, as in `_event.data.damage`.
    Name(String),
    Call(String, Vec<Expr>),
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// An expression in parentheses.
    Group(Box<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    /// `x = e`. `x += e` and `x++` are written out in full.
    Assign(String, Expr),
    /// Only ECMAScript has these.
    Call(String, Vec<Expr>),
}

/// ECMAScript's words that start something other than an assignment, a call or a value.
const KEYWORDS: &str = "if else for while do switch try catch with return throw function class new typeof delete void";

/// Operators and parentheses in one expression, which bounds the depth of every walk over it.
const MOST_OPERATORS: usize = 200;

/// Longer spellings come first.
const SYMBOLS: [&str; 38] = [
    "===", "!==", "==", "!=", "<=", ">=", "&&", "||", ":=", "+=", "-=", "*=", "/=", "++", "--", "..", "<<", ">>", "**",
    "=>", "<", ">", "+", "-", "*", "/", "%", "!", "?", ":", "(", ")", ",", ";", "=", "&", "|", "^",
];

pub(crate) fn expression(text: &str, dialect: Dialect) -> Result<Expr> {
    let mut parser = Parser { rest: text, dialect, operators: 0 };
    let expr = parser.select()?;
    parser.eat(";");
    if parser.at_end() { Ok(expr) } else { Err(parser.unexpected()) }
}

/// A script that holds only assignments and calls.
pub(crate) fn statements(text: &str, dialect: Dialect) -> Result<Vec<Statement>> {
    let mut parser = Parser { rest: text, dialect, operators: 0 };
    let mut statements = Vec::new();
    while !parser.at_end() {
        if !parser.eat(";") && !parser.eat(",") {
            parser.operators = 0;
            statements.push(parser.statement()?);
        }
    }
    Ok(statements)
}

struct Parser<'a> {
    rest: &'a str,
    dialect: Dialect,
    operators: usize,
}

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Result<Statement> {
        let only_assignments = |what: &str| format!("only assignments can be translated, and `{what}` starts none");
        let mut target = self.word()?;
        if self.dialect == Dialect::EcmaScript && matches!(target, "var" | "let" | "const") {
            target = self.word()?;
        }
        if self.dialect == Dialect::EcmaScript && self.eat("(") {
            return Ok(Statement::Call(target.to_owned(), self.arguments()?));
        }
        let operator = self.symbol().ok_or_else(|| only_assignments(target))?;
        self.eat(operator);
        let current = Box::new(Expr::Name(target.to_owned()));
        let value = match operator {
            "=" | ":=" => self.select()?,
            "+=" | "-=" | "*=" | "/=" => Expr::Binary(&operator[..1], current, self.select()?.into()),
            "++" | "--" => Expr::Binary(&operator[..1], current, Expr::Number(1.0, true).into()),
            _ => return Err(only_assignments(target)),
        };
        Ok(Statement::Assign(target.to_owned(), value))
    }

    fn select(&mut self) -> Result<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        self.count_operator()?;
        let then = self.select()?;
        self.expect(":")?;
        Ok(Expr::Select(condition.into(), then.into(), self.select()?.into()))
    }

    fn binary(&mut self, loosest: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        // BehaviorTree.CPP reads `a < b < c` as `a < b && b < c`.
        let mut compared: Option<Expr> = None;
        while let Some((operator, level)) = self.operator().filter(|&(_, level)| level >= loosest) {
            self.eat(operator);
            self.count_operator()?;
            let right = self.binary(level + 1)?;
            let chains = self.dialect == Dialect::Btcpp && level == 2;
            left = match std::mem::replace(&mut compared, chains.then(|| right.clone())) {
                Some(middle) if chains => {
                    self.operators += MOST_OPERATORS / 8;
                    Expr::Binary("&&", left.into(), Expr::Binary(operator, middle.into(), right.into()).into())
                }
                _ => Expr::Binary(operator, left.into(), right.into()),
            };
        }
        Ok(left)
    }

    fn operator(&mut self) -> Option<(&'static str, u8)> {
        let symbol = self.symbol()?;
        let level = match symbol {
            "||" => 0,
            "&&" => 1,
            "==" | "!=" | "===" | "!==" => 2,
            "<" | "<=" | ">" | ">=" if self.dialect == Dialect::Btcpp => 2,
            "<" | "<=" | ">" | ">=" => 3,
            "+" | "-" => 4,
            "*" | "/" => 5,
            "%" if self.dialect == Dialect::EcmaScript => 5,
            _ => return None,
        };
        Some((symbol, level))
    }

    fn unary(&mut self) -> Result<Expr> {
        match self.symbol() {
            Some(sign @ ("!" | "-" | "+")) => {
                self.eat(sign);
                self.count_operator()?;
                Ok(match self.unary()? {
                    Expr::Number(value, whole) if sign == "-" => Expr::Number(-value, whole),
                    operand => Expr::Unary(sign, operand.into()),
                })
            }
            Some("(") => {
                self.eat("(");
                self.count_operator()?;
                let inner = self.select()?;
                self.expect(")").map(|()| Expr::Group(inner.into()))
            }
            _ => self.operand(),
        }
    }

    fn operand(&mut self) -> Result<Expr> {
        match self.rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return self.number(),
            [quote @ (b'\'' | b'"'), ..] => return self.text(char::from(*quote)),
            _ => {}
        }
        let name = self.word()?;
        if let Ok(value) = name.parse() {
            return Ok(Expr::Bool(value));
        }
        Ok(if self.eat("(") { Expr::Call(name.to_owned(), self.arguments()?) } else { Expr::Name(name.to_owned()) })
    }

    /// A name that is no keyword.
    fn word(&mut self) -> Result<&'a str> {
        let name = self.name().ok_or_else(|| self.unexpected())?;
        if self.dialect == Dialect::EcmaScript && listed(KEYWORDS, name) {
            return Err(format!("etho's expressions and statements have no `{name}`"));
        }
        Ok(name)
    }

    /// What follows a call's opening parenthesis.
    fn arguments(&mut self) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            self.count_operator()?;
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.select()?);
        }
        Ok(arguments)
    }

    fn number(&mut self) -> Result<Expr> {
        let (bytes, hex) = (self.rest.as_bytes(), self.rest.starts_with("0x") || self.rest.starts_with("0X"));
        let continues = |at: usize| match bytes[at] {
            b'+' | b'-' => !hex && matches!(bytes[at - 1], b'e' | b'E'),
            byte => byte.is_ascii_alphanumeric() || byte == b'.',
        };
        let (written, rest) = self.rest.split_at((1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len()));
        self.rest = rest;
        if matches!(written.as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return Err(format!("`{written}` may be read as octal; write it without the leading zero"));
        }
        let value =
            if hex { u64::from_str_radix(&written[2..], 16).ok().map(|x| x as f64) } else { written.parse().ok() };
        let value = value.ok_or_else(|| format!("`{written}` is not a number"))?;
        Ok(Expr::Number(value, hex || written.bytes().all(|byte| byte.is_ascii_digit())))
    }

    fn text(&mut self, quote: char) -> Result<Expr> {
        let mut letters = self.rest[1..].chars();
        let mut text = String::new();
        loop {
            match letters.next().ok_or("a text is never closed")? {
                letter if letter == quote => break,
                '\\' if self.dialect == Dialect::EcmaScript => text.push(escaped(&mut letters)?),
                letter => text.push(letter),
            }
        }
        self.rest = letters.as_str();
        Ok(Expr::Text(text))
    }

    fn name(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let marks = if self.dialect == Dialect::Btcpp { "_@" } else { "_$." };
        let end = self.rest.find(|letter: char| !letter.is_alphanumeric() && !marks.contains(letter));
        let (name, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        name.starts_with(|first: char| !first.is_numeric() && first != '.').then(|| {
            self.rest = rest;
            name
        })
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn at_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty()
    }

    fn symbol(&mut self) -> Option<&'static str> {
        self.skip_blanks();
        SYMBOLS.into_iter().find(|symbol| self.rest.starts_with(symbol))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.symbol() == Some(symbol);
        if found {
            self.rest = &self.rest[symbol.len()..];
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn count_operator(&mut self) -> Result<()> {
        self.operators += 1;
        if self.operators > MOST_OPERATORS {
            return Err(format!("this expression has more than {MOST_OPERATORS} operators"));
        }
        Ok(())
    }

    fn unexpected(&mut self) -> String {
        let found = self.symbol().map(str::to_owned).or(self.rest.chars().next().map(String::from));
        match found.as_deref() {
            None => "the expression ends too early".to_owned(),
            Some("[" | "{") => "etho's expressions have no arrays or objects".to_owned(),
            Some("..") => "etho cannot join texts".to_owned(),
            Some(bits @ ("&" | "|" | "^" | "~" | "<<" | ">>")) => format!("etho has no bitwise `{bits}`"),
            Some(_) => {
                format!("the expression cannot be read from `{}`", self.rest.chars().take(20).collect::<String>())
            }
        }
    }
}

fn escaped(letters: &mut std::str::Chars) -> Result<char> {
    let digits = match letters.next().ok_or("a text is never closed")? {
        'x' => 2,
        'u' => 4,
        letter => {
            let controls =
                [('n', '\n'), ('t', '\t'), ('r', '\r'), ('b', '\x08'), ('f', '\x0c'), ('v', '\x0b'), ('0', '\0')];
            return Ok(controls.iter().find(|(name, _)| *name == letter).map_or(letter, |(_, control)| *control));
        }
    };
    let code: String = letters.take(digits).collect();
    u32::from_str_radix(&code, 16).ok().and_then(char::from_u32).ok_or(format!("the escape `{code}` names no letter"))
}
