//! An etho expression in the making: its text, its type, and the conversions that scripts make by themselves.

use super::{Evidence, Result, Strength, Type, Types};
use crate::names::quoted;

#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub text: String,
    /// How tightly its outermost operator binds in etho.
    level: u8,
    pub evidence: Evidence,
    /// If it is just a key, port or field.
    pub slot: Option<String>,
    /// If it is just a constant: its spelling, without quotes.
    pub literal: Option<String>,
}

const SELECT: u8 = 0;
const COMPARISON: u8 = 3;
const UNARY: u8 = 6;
const ATOM: u8 = 7;

impl Code {
    /// A call, or a name of a known type.
    pub fn atom(text: impl Into<String>, ty: Type) -> Self {
        let evidence = Evidence { strength: Strength::Assigned, ty };
        Self { text: text.into(), level: ATOM, evidence, slot: None, literal: None }
    }

    pub fn key(name: impl Into<String>, slot: &str, types: &Types) -> Self {
        Self { text: name.into(), level: ATOM, evidence: types.get(slot), slot: Some(slot.to_owned()), literal: None }
    }

    pub fn bool(value: bool) -> Self {
        Self { literal: Some(value.to_string()), ..Self::atom(value.to_string(), Type::Bool) }
    }

    pub fn text(text: &str) -> Self {
        Self { literal: Some(text.to_owned()), ..Self::atom(quoted(text), Type::Text) }
    }

    /// It says nothing of a type, and converts to the zero of any.
    pub fn null() -> Self {
        let evidence = Evidence { strength: Strength::Fallback, ty: Type::Entity };
        Self { evidence, literal: Some("null".to_owned()), ..Self::atom("none", Type::Entity) }
    }

    pub fn is_null(&self) -> bool {
        self.text == "none" && self.literal.is_some()
    }

    /// Infinity becomes the largest float.
    pub fn number(value: f64, whole: bool) -> Self {
        let (text, ty) = match value.clamp(-3.4e38, 3.4e38) {
            value if whole && f64::from(value as i32) == value => ((value as i32).to_string(), Type::Int),
            value => (format!("{value:?}"), Type::Float),
        };
        Self { literal: Some(text.clone()), level: if value < 0.0 { UNARY } else { ATOM }, ..Self::atom(text, ty) }
    }

    /// An attribute's text, which spells a value of whatever type its reader wants.
    pub fn attribute(text: &str) -> Self {
        let ty = match text.trim() {
            "true" | "false" | "True" | "False" | "TRUE" | "FALSE" => Type::Bool,
            // Leading zeros belong to a code, not to a number.
            other if other.len() > 1 && other.starts_with('0') && !other.starts_with("0.") => Type::Text,
            other if other.parse::<i32>().is_ok() => Type::Int,
            other if other.parse::<f32>().is_ok_and(f32::is_finite) => Type::Float,
            _ => Type::Text,
        };
        let typed = Self::text(text).parsed(ty).unwrap_or_else(|| Self::text(text));
        Self { evidence: Evidence { strength: Strength::Guessed, ty }, literal: Some(text.to_owned()), ..typed }
    }

    pub fn ty(&self) -> Type {
        self.evidence.ty
    }

    /// The result is as uncertain as the least certain of the operands that decide its type.
    pub fn binary(operator: &str, left: &Self, right: &Self, ty: Type) -> Self {
        let level = match operator {
            "||" => 1,
            "&&" => 2,
            "+" | "-" => 4,
            "*" | "/" | "%" => 5,
            _ => COMPARISON,
        };
        let (first, second) = (level + u8::from(level == COMPARISON), level + u8::from(level >= COMPARISON));
        let text = format!("{} {operator} {}", left.binding(first), right.binding(second));
        let code = Self { level, ..Self::atom(text, ty) };
        if ty == Type::Bool { code } else { code.no_surer_than([left, right]) }
    }

    pub fn unary(operator: &str, operand: &Self) -> Self {
        let text = format!("{operator}{}", operand.binding(ATOM));
        Self { text, level: UNARY, evidence: operand.evidence, slot: None, literal: None }
    }

    pub fn select(condition: &Self, then: &Self, otherwise: &Self) -> Self {
        let text = format!("{} ? {} : {}", condition.binding(1), then.binding(1), otherwise.text);
        Self { level: SELECT, ..Self::atom(text, then.ty().max(otherwise.ty())) }.no_surer_than([then, otherwise])
    }

    pub fn no_surer_than<'a>(mut self, operands: impl IntoIterator<Item = &'a Self>) -> Self {
        let weakest = operands.into_iter().map(|operand| operand.evidence.strength).min();
        self.evidence.strength = weakest.unwrap_or(Strength::Assigned);
        self
    }

    /// Of a bool.
    pub fn negated(&self) -> Self {
        match self.text.strip_prefix('!') {
            Some(operand) if self.level == UNARY => Self::atom(operand, Type::Bool),
            _ => Self::unary("!", self),
        }
    }

    /// Of two bools.
    pub fn and(&self, other: &Self) -> Self {
        Self::binary("&&", self, other, Type::Bool)
    }

    /// Tells a key whose type is open what it is used as.
    pub fn used_as(&self, strength: Strength, ty: Type, types: &mut Types) {
        if let Some(slot) = &self.slot {
            types.suggest(slot, strength, ty);
        }
    }

    /// The same value as a `ty`. An int is left as it is where a float is wanted.
    pub fn to(&self, ty: Type) -> Result<Self> {
        if self.is_null() {
            return Ok(Self { text: ty.zero().to_owned(), literal: Some(String::new()), ..Self::atom("", ty) });
        }
        let zero = || Self::atom(self.ty().zero(), self.ty());
        let spells_anything = self.evidence.strength == Strength::Guessed || self.ty() == Type::Text;
        if let Some(parsed) = self.parsed(ty).filter(|_| spells_anything && self.ty() != ty) {
            return Ok(parsed);
        }
        Ok(match (self.ty(), ty) {
            (from, to) if from == to => self.clone(),
            (Type::Int, Type::Float) => self.clone(),
            (Type::Bool | Type::Int | Type::Float, _)
                if let Some(parsed) = self.parsed(ty)
                    && ty != Type::Text =>
            {
                parsed
            }
            (_, Type::Bool) if self.literal.is_none() || !spells_anything => Self::binary("!=", self, &zero(), ty),
            (Type::Bool, Type::Int | Type::Float) => {
                Self::select(self, &Self::number(1.0, true), &Self::number(0.0, true))
            }
            (from, to) => return Err(format!("`{}` is {} where {} is needed", self.text, article(from), article(to))),
        })
    }

    /// A constant, read as a `ty`.
    pub fn parsed(&self, ty: Type) -> Option<Self> {
        let written = self.literal.as_deref()?;
        let number = match written.trim().to_ascii_lowercase().as_str() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            other => other.parse::<f64>().ok().filter(|number| !number.is_nan()),
        };
        match ty {
            Type::Text => Some(Self::text(written)),
            Type::Bool => number.map(|number| Self::bool(number != 0.0)),
            Type::Int => Some(Self::number(number?, true)).filter(|code| code.ty() == Type::Int),
            Type::Float => Some(Self::number(number?, !written.contains('.'))),
            Type::Entity => None,
        }
    }

    fn binding(&self, level: u8) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn article(ty: Type) -> String {
    format!("{} {}", if matches!(ty, Type::Int | Type::Entity) { "an" } else { "a" }, ty.name())
}
