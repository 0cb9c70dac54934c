//! ECMAScript's `null`, `undefined` and `NaN`, which etho's types lack. Beside such a value stands a condition that
//! says when it is one of them.

use super::{Code, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Absence {
    Null,
    Undefined,
    NaN,
}

impl Absence {
    pub const ALL: [Self; 3] = [Self::Null, Self::Undefined, Self::NaN];

    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Undefined => "undefined",
            Self::NaN => "NaN",
        }
    }
}

impl Code {
    /// The condition under which it is one of `kinds`.
    pub fn is(&self, kinds: &[Absence]) -> Self {
        let conditions = self.absences.iter().filter(|(kind, _)| kinds.contains(kind));
        conditions.fold(Self::bool(false), |any, (_, condition)| any.or(condition))
    }

    /// The condition under which it is an ordinary value. An entity always is, since it can be `none`.
    pub fn is_present(&self) -> Self {
        if self.ty() == Type::Entity && !self.is_null() { Self::bool(true) } else { self.is(&Absence::ALL).negated() }
    }

    /// The same value, which is `kind` when the condition holds and otherwise ordinary.
    pub fn absent_as(mut self, kind: Absence, condition: Self) -> Self {
        self.absences = Vec::from_iter((condition.text != "false").then_some((kind, condition)));
        self
    }
}
