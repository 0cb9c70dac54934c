//! Parses signatures and the declarations of keys.

use super::statement::event_name;
use super::token::{Kind, Parser};
use super::{Error, Expr, Name, Result, Span};
use crate::diagnostic::codes::{BAD_RANGE, BAD_TYPE};
use crate::ir;
use crate::suggest::{did_you_mean, excerpt};

/// Parses what follows a key's name: `float(0..100) = 100`, or `list(foe, 8)`.
pub fn key_declaration(text: &str) -> Result<KeyDeclaration> {
    let mut parser = Parser::new(text, 0)?;
    let (ty, capacity) = if parser.eat("list")? {
        let help = "a list names its element and how many it holds, such as `list(vec3, 16)`";
        parser.list_type().map_err(|error| if error.help.is_none() { error.help(help) } else { error })?
    } else {
        (parser.ty()?, None)
    };
    let default = if parser.eat("=")? { Some(parser.expression()?) } else { None };
    parser.finish(KeyDeclaration { ty, capacity, default })
}

/// Parses the signature of an action, command, query, tree or record: `alive(who: entity) -> bool`.
pub fn signature(text: &str) -> Result<Signature> {
    let mut parser = Parser::new(text, 0)?;
    let name = parser.name("a name")?;
    if !matches!(parser.token.text, "(" | "->" | "") {
        let help = "a name is made of letters, digits and `_`, and its parameters follow in parentheses";
        return Err(parser.unexpected("`(`").help(help));
    }
    parser.signature(name)
}

/// Parses the signature of an event, whose name may be any text.
pub fn event_signature(text: &str) -> Result<Signature> {
    let (name, mut parser) = event_name(text, 0)?;
    parser.signature(name)
}

/// A key's type and default.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyDeclaration {
    /// For a list, the type of its elements.
    pub ty: Type,
    /// `Some` for a list: how many it holds, and where that is written.
    pub capacity: Option<(u32, Span)>,
    /// What follows `=`. An enum's variant may be a text or a bare name.
    pub default: Option<Expr>,
}

/// A name with parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// What is declared.
    pub name: Name,
    /// Its parameters or fields.
    pub params: Vec<Param>,
    /// What follows `->`.
    pub result: Option<Type>,
}

/// `name: type`, or `out name: type`.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Whether it is marked `out`.
    pub output: bool,
}

/// A type as written.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// Which type.
    pub kind: TypeKind,
    /// Only for ints and floats. It does not descend; its ends are exact ints, or exact 32-bit floats.
    pub range: Option<(f64, f64)>,
    /// Where it is written.
    pub span: Span,
}

/// The kinds of type.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// One of [`ir::Type::PLAIN`].
    Plain(ir::Type),
    /// `enum(calm, angry)`, with at least one variant.
    Enum(Vec<Name>),
    /// Any other name, which ought to be a record's or an enum's.
    Named(String),
}

impl Parser<'_> {
    fn signature(&mut self, name: Name) -> Result<Signature> {
        let params = if self.eat("(")? { self.separated(")", Self::param)? } else { Vec::new() };
        let result = if self.eat("->")? { Some(self.ty()?) } else { None };
        self.finish(Signature { name, params, result })
    }

    fn param(&mut self) -> Result<Param> {
        let mut name = self.name("the name of a parameter")?;
        let output = name.text == "out" && self.token.kind == Kind::Name;
        if output {
            name = self.name("the name of a parameter")?;
        }
        self.expect(":").map_err(|error| error.help("a parameter has a name and a type, such as `who: entity`"))?;
        Ok(Param { name, ty: self.ty()?, output })
    }

    fn list_type(&mut self) -> Result<(Type, Option<(u32, Span)>)> {
        self.expect("(")?;
        let element = self.ty()?;
        self.expect(",")?;
        let Ok(capacity) = self.token.text.parse() else { return Err(self.unexpected("a whole number")) };
        let span = self.advance()?.span;
        self.expect(")")?;
        Ok((element, Some((capacity, span))))
    }

    fn ty(&mut self) -> Result<Type> {
        let name = self.name("a type")?;
        let kind = match name.text.as_str() {
            word if let Some(at) = ir::Type::WORDS.iter().position(|it| *it == word) => {
                TypeKind::Plain(ir::Type::PLAIN[at])
            }
            "enum" => TypeKind::Enum(self.variants(name.span)?),
            "list" => return Err(Error::new(&BAD_TYPE, name.span, "only a param, an input or a var can be a list")),
            other if self.token.text == "(" => {
                let help = did_you_mean(other, ["int", "float", "enum", "list"]);
                return Err(Error::new(&BAD_TYPE, name.span, format!("no type named `{}`", excerpt(other)))
                    .help(help.unwrap_or("`int`, `float`, `enum` and `list` take parentheses".to_owned())));
            }
            _ => TypeKind::Named(name.text),
        };
        let range = if self.token.text == "(" { Some(self.range(&kind)?) } else { None };
        Ok(Type { kind, range, span: name.span.to(self.previous.span) })
    }

    fn variants(&mut self, start: Span) -> Result<Vec<Name>> {
        let variant = |parser: &mut Self| match parser.token.kind {
            Kind::Text => parser.advance().map(|token| Name { text: token.unquoted(), span: token.span }),
            _ => parser.name("the name of a variant"),
        };
        let variants = if self.eat("(")? { self.separated(")", variant)? } else { Vec::new() };
        if variants.is_empty() {
            return Err(Error::new(&BAD_TYPE, start.to(self.previous.span), "an enum needs at least one variant")
                .help("list them, such as `enum(calm, angry)`"));
        }
        Ok(variants)
    }

    fn range(&mut self, kind: &TypeKind) -> Result<(f64, f64)> {
        let open = self.advance()?.span;
        if !matches!(kind, TypeKind::Plain(ir::Type::Int | ir::Type::Float)) {
            return Err(Error::new(&BAD_RANGE, open, "only an int or a float can have a range"));
        }
        let help = "a range is two numbers with `..` between them, and includes both: `(0..100)`";
        let mut ends = || {
            let low = self.bound(kind)?;
            self.expect("..")?;
            Ok((low, self.bound(kind)?, self.expect(")")?))
        };
        let (low, high, close) = ends().map_err(|error: Box<Error>| match &error.help {
            Some(fix) => {
                let both = format!("{fix}; {help}");
                error.help(both)
            }
            None => error.help(help),
        })?;
        if low > high {
            return Err(Error::new(&BAD_RANGE, open.to(close), "this range descends, so it holds no value")
                .help(format!("write `({}..{})`", high as f32, low as f32)));
        }
        Ok((low, high))
    }

    fn bound(&mut self, kind: &TypeKind) -> Result<f64> {
        let sign = if self.eat("-")? { -1.0 } else { 1.0 };
        if self.token.kind != Kind::Number {
            return Err(self.unexpected("a number"));
        }
        let value = sign * self.token.number()?;
        let span = self.advance()?.span;
        if *kind != TypeKind::Plain(ir::Type::Int) {
            Ok(f64::from(value as f32))
        } else if f64::from(value as i32) == value {
            Ok(f64::from(value as i32))
        } else {
            Err(Error::new(&BAD_RANGE, span, "an int's range ends at whole numbers that fit 32 bits"))
        }
    }
}
