//! An etho expression in the making: its text, its type, and the conversions that scripts make by themselves.

use etho_compiler::ir::Binary;

use super::{Absence, Constants, Evidence, Fact, Result, Strength, Type, Types};
use crate::names::quoted;

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub text: String,
    /// How tightly its outermost operator binds in etho.
    pub(super) level: u8,
    pub evidence: Evidence,
    /// If it is just a key, port or field.
    pub slot: Option<String>,
    /// If it is just a constant: its spelling, without quotes.
    pub literal: Option<String>,
    /// Values that it is known to have at some time.
    pub constants: Constants,
    /// It can have other values than `constants`.
    pub open: bool,
    /// In the original it is a boolean at some times and a number at others.
    pub mixed: bool,
    /// If it is `a == b`: `a != b`.
    pub(super) opposite: Option<String>,
    /// The conditions under which it is no ordinary value. While it is `null`, `text` gives zero.
    pub absences: Vec<(Absence, Code)>,
}

const SELECT: u8 = 0;
const COMPARISON: u8 = 3;
const UNARY: u8 = 6;
const ATOM: u8 = 7;

/// Up to here a 32-bit float holds every whole number.
const WHOLE_FLOATS: f64 = 16_777_216.0;
/// Bytes of an expression that may be written twice, which bounds how a translation can multiply.
const LONGEST_REPEATED: usize = 2000;

impl Code {
    /// A call, or a name of a known type.
    pub fn atom(text: impl Into<String>, ty: Type) -> Self {
        let evidence = Evidence { strength: Strength::Assigned, ty };
        Self { text: text.into(), level: ATOM, evidence, open: true, ..Self::default() }
    }

    pub fn key(name: impl Into<String>, slot: &str, types: &Types) -> Self {
        let (evidence, constants) = (types.get(slot), types.constants(slot));
        let open = constants.is_empty() || types.noted(Fact::Open, slot);
        Self { evidence, constants, open, slot: Some(slot.to_owned()), ..Self::atom(name, evidence.ty) }
    }

    fn spelt(self, literal: &str) -> Self {
        Self { literal: Some(literal.to_owned()), constants: [literal.to_owned()].into(), open: false, ..self }
    }

    pub fn bool(value: bool) -> Self {
        Self::atom(value.to_string(), Type::Bool).spelt(&value.to_string())
    }

    pub fn text(text: &str) -> Self {
        Self::atom(quoted(text), Type::Text).spelt(text)
    }

    /// `null` or `undefined`. It says nothing of a type, and converts to the zero of any.
    pub fn null(kind: Absence) -> Self {
        let evidence = Evidence { strength: Strength::Fallback, ty: Type::Entity };
        let code = Self { evidence, literal: Some(kind.name().to_owned()), ..Self::atom("none", Type::Entity) };
        code.absent_as(kind, Self::bool(true))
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
        Self { level: if value < 0.0 { UNARY } else { ATOM }, ..Self::atom(&text, ty).spelt(&text) }
    }

    /// A number of the original, unless 32 bits would change more of it than the far digits of a fraction.
    pub fn fitting(value: f64, whole: bool) -> Result<Self> {
        if if whole { f64::from(value as i32) == value } else { fits_float(value) } {
            return Ok(Self::number(value, whole));
        }
        Err(format!("{value:?} does not fit the 32 bits of etho's numbers").replace(".0 ", " "))
    }

    /// The number as a float. It is an error if it can be an int that a float cannot hold.
    pub fn widened(&self) -> Result<Self> {
        match self.numbers().find(|number| self.ty() == Type::Int && !fits_float(*number)) {
            Some(number) => Err(format!("{number} is used as a float here, and does not fit a float's 32 bits")),
            None => self.to(Type::Float),
        }
    }

    /// Those of its constants that are numbers.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.constants.iter().filter_map(|constant| constant.parse().ok())
    }

    /// `self`, or an error if the translation may not write it twice, because it is random or long.
    pub fn repeatable(&self) -> Result<&Self> {
        if self.text.contains("random(") || self.text.len() > LONGEST_REPEATED {
            return Err("part of this would have to be worked out twice; assign that part to a variable first".into());
        }
        Ok(self)
    }

    pub fn has(&self, fact: Fact, types: &Types) -> bool {
        self.slot.as_ref().is_some_and(|slot| types.noted(fact, slot))
    }

    pub fn note(&self, fact: Fact, types: &mut Types) {
        self.slot.iter().for_each(|slot| types.note(fact, slot));
    }

    /// An attribute's text, which spells a value of whatever type its reader wants.
    pub fn attribute(text: &str) -> Self {
        let ty = match text.trim() {
            "true" | "false" | "True" | "False" | "TRUE" | "FALSE" => Type::Bool,
            // Leading zeros belong to a code, not to a number.
            other if other.len() > 1 && other.starts_with('0') && !other.starts_with("0.") => Type::Text,
            other if other.parse::<i32>().is_ok() => Type::Int,
            other if other.parse().is_ok_and(|number: f64| number.is_finite() && fits_float(number)) => Type::Float,
            _ => Type::Text,
        };
        let typed = Self::text(text).parsed(ty).unwrap_or_else(|| Self::text(text));
        Self { evidence: Evidence { strength: Strength::Guessed, ty }, ..typed.spelt(text) }
    }

    pub fn ty(&self) -> Type {
        self.evidence.ty
    }

    /// The result is as uncertain as the least certain of the operands that decide its type.
    pub fn binary(operator: &str, left: &Self, right: &Self, ty: Type) -> Self {
        let level =
            Binary::SIGNS.iter().find(|(_, sign, _)| *sign == operator).map_or(COMPARISON, |&(.., level)| level);
        let (first, second) = (level + u8::from(level == COMPARISON), level + u8::from(level >= COMPARISON));
        let text = format!("{} {operator} {}", left.binding(first), right.binding(second));
        let code = Self { level, ..Self::atom(text, ty) };
        if ty == Type::Bool { code } else { code.no_surer_than([left, right]) }
    }

    pub fn unary(operator: &str, operand: &Self) -> Self {
        let text = format!("{operator}{}", operand.binding(ATOM));
        Self { level: UNARY, evidence: operand.evidence, ..Self::atom(text, operand.ty()) }
    }

    pub fn select(condition: &Self, then: &Self, otherwise: &Self) -> Self {
        let text = format!("{} ? {} : {}", condition.binding(1), then.binding(1), otherwise.text);
        let (open, mixed) = (then.open || otherwise.open, then.mixed || otherwise.mixed);
        let (constants, ty) = (&then.constants | &otherwise.constants, then.ty().max(otherwise.ty()));
        let absences = Absence::ALL.into_iter().filter(|_| !then.absences.is_empty() || !otherwise.absences.is_empty());
        let absences = absences
            .map(|kind| (kind, condition.and(&then.is(&[kind])).or(&condition.negated().and(&otherwise.is(&[kind])))));
        let absences = absences.filter(|(_, condition)| condition.text != "false").collect();
        let typed = [then, otherwise].into_iter().filter(|side| side.is_present().text != "false");
        Self { level: SELECT, constants, open, mixed, absences, ..Self::atom(text, ty) }.no_surer_than(typed)
    }

    /// The text of `then` if there is no condition, and else of a choice between two operands.
    pub fn choice(condition: Option<&Self>, then: &str, otherwise: &str) -> String {
        condition.map_or(then.to_owned(), |condition| format!("{} ? {then} : {otherwise}", condition.binding(1)))
    }

    pub fn equals(left: &Self, right: &Self) -> Self {
        let unequal = Self::binary("!=", left, right, Type::Bool).text;
        Self { opposite: Some(unequal), ..Self::binary("==", left, right, Type::Bool) }
    }

    pub fn no_surer_than<'a>(mut self, operands: impl IntoIterator<Item = &'a Self>) -> Self {
        let weakest = operands.into_iter().map(|operand| operand.evidence.strength).min();
        self.evidence.strength = weakest.unwrap_or(Strength::Assigned);
        self
    }

    /// `!self`, for a bool.
    pub fn negated(&self) -> Self {
        match self.text.strip_prefix('!') {
            Some(operand) if self.level == UNARY => Self::atom(operand, Type::Bool),
            _ if let Ok(value) = self.text.parse::<bool>() => Self::bool(!value),
            _ if let Some(text) = &self.opposite => Self { level: self.level, ..Self::atom(text, Type::Bool) },
            _ => Self::unary("!", self),
        }
    }

    /// `self && other`, with constants folded.
    pub fn and(&self, other: &Self) -> Self {
        self.logical("&&", "false", other)
    }

    /// `self || other`, with constants folded.
    pub fn or(&self, other: &Self) -> Self {
        self.logical("||", "true", other)
    }

    /// `decisive` is the constant that makes the other operand needless.
    fn logical(&self, operator: &str, decisive: &str, other: &Self) -> Self {
        match [(self, other), (other, self)].into_iter().find(|(operand, _)| operand.text.parse::<bool>().is_ok()) {
            Some((constant, _)) if constant.text == decisive => constant.clone(),
            Some((_, rest)) => rest.clone(),
            None => Self::binary(operator, self, other, Type::Bool),
        }
    }

    /// Tells a key whose type is open what it is used as.
    pub fn used_as(&self, strength: Strength, ty: Type, types: &mut Types) {
        if let Some(slot) = &self.slot {
            types.suggest(slot, strength, ty);
        }
    }

    /// The same value as a `ty`. An int is left as it is where a float is wanted.
    pub fn to(&self, ty: Type) -> Result<Self> {
        Ok(Self { absences: self.absences.clone(), ..self.converted(ty)? })
    }

    fn converted(&self, ty: Type) -> Result<Self> {
        if self.is_null() {
            return Ok(Self { literal: Some(String::new()), ..Self::atom(ty.zero(), ty) });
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
            (Type::Text, _) if let Some(looked_up) = self.by_spelling(ty) => looked_up,
            (_, Type::Bool) if self.literal.is_none() || !spells_anything => Self::binary("!=", self, &zero(), ty),
            (Type::Bool, Type::Int | Type::Float) => {
                Self::select(self, &Self::number(1.0, true), &Self::number(0.0, true))
            }
            (from, to) => return Err(format!("`{}` is {} where {} is needed", self.text, article(from), article(to))),
        })
    }

    /// A text that can hold only constants, as the `ty` that the one it holds spells.
    fn by_spelling(&self, ty: Type) -> Option<Self> {
        if self.open || self.literal.is_some() {
            return None;
        }
        let spellings = self.constants.iter().map(|spelling| Self::text(spelling));
        let values: Vec<_> = spellings.filter_map(|spelling| Some((spelling.parsed(ty)?, spelling))).collect();
        let look_up =
            |rest, (value, spelling): &(Self, Self)| Self::select(&Self::equals(self, spelling), value, &rest);
        (!values.is_empty()).then(|| values.iter().fold(Self::atom(ty.zero(), ty), look_up))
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
            Type::Float => {
                let number = number.filter(|number| number.is_infinite() || fits_float(*number))?;
                Some(Self::number(number, !written.contains('.')))
            }
            Type::Entity => None,
        }
    }

    fn binding(&self, level: u8) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// Whether a 32-bit float keeps the number's whole part, and keeps it apart from zero.
fn fits_float(value: f64) -> bool {
    let narrow = value as f32;
    let kept = narrow.is_finite() && (f64::from(narrow) == value || narrow.to_string().parse() == Ok(value));
    kept || narrow.is_normal() && value.abs() <= WHOLE_FLOATS
}

fn article(ty: Type) -> String {
    format!("{} {}", if matches!(ty, Type::Int | Type::Entity) { "an" } else { "a" }, ty.name())
}
