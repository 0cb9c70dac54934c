//! Scripts in attributes, and the names in them, which are entries or enums that C++ has registered.

use super::{Translator, model};
use crate::script::{self, Code, Context, Dialect, Fact, Result, Statement, Strength, Type, Types};
use crate::xml::Element;

impl Translator<'_> {
    /// A script as a condition. `None` if the attribute is missing or blank, or on an error.
    pub(super) fn test(&mut self, element: &Element, attribute: &str) -> Option<Code> {
        let source = self.script_source(element, attribute)?;
        let code = script::expression(source, Dialect::Btcpp).and_then(|expr| script::condition(&expr, self));
        self.or_report(code)
    }

    /// A script as statements, which take effect only if `only_if` holds.
    pub(super) fn statements(&mut self, element: &Element, attribute: &str, only_if: Option<&Code>) -> Vec<String> {
        let Some(source) = self.script_source(element, attribute) else { return Vec::new() };
        let parsed = self.or_report(script::statements(source, Dialect::Btcpp)).unwrap_or_default();
        let statements = parsed.into_iter().filter_map(|statement| {
            let Statement::Assign(target, value) = statement else { return None };
            let target = self.written_entry(&target);
            let statements = script::translate(&value, self).and_then(|value| self.set(&target, &value, only_if));
            self.or_report(statements)
        });
        statements.flatten().collect()
    }

    /// The statements that write an entry.
    pub(super) fn set(&mut self, entry: &Code, value: &Code, only_if: Option<&Code>) -> Result<Vec<String>> {
        let mut statements = vec![script::assign(entry, value, only_if, self)?];
        if entry.has(Fact::Watched, self.types) {
            statements.push(format!("{} += {}", self.update_counter(entry), Code::choice(only_if, "1", "0")));
        }
        Ok(statements)
    }

    /// The var that counts how often an entry has been written.
    pub(super) fn update_counter(&mut self, entry: &Code) -> String {
        let wish = format!("{}_updates", entry.slot.as_deref().unwrap_or_default());
        self.common_key(&wish, "int", false, "Counts the writes to an entry, for the nodes that wait for one.")
    }

    fn script_source<'e>(&mut self, element: &'e Element, attribute: &str) -> Option<&'e str> {
        let source = element.attribute(attribute).filter(|source| !source.value.trim().is_empty())?;
        self.place = source.place;
        if model::pointer(attribute, &source.value).is_some() {
            return self
                .or_report(Err("a script cannot come from the blackboard; name an entry without braces".into()));
        }
        Some(&source.value)
    }
}

impl Context for Translator<'_> {
    const DIALECT: Dialect = Dialect::Btcpp;

    fn types(&mut self) -> &mut Types {
        self.types
    }

    /// A name that no node sets or passes comes from C++, as an enum or an entry. It is one input for all subtrees.
    fn read(&mut self, name: &str) -> Result<Code> {
        if self.project.entries.contains(name.trim_start_matches('@')) {
            return Ok(self.entry(name));
        }
        let key = self.entry(&format!("@{}", name.trim_start_matches('@')));
        let slot = key.slot.as_deref().unwrap_or_default();
        let untyped = self.types.suggest_last(slot, Type::Int);
        if untyped || name.contains(char::is_uppercase) {
            self.types.note(Fact::NamedLikeEnum, slot);
        }
        let in_capitals = name.len() > 1 && !name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
        if in_capitals || is_enum(slot, self.types) {
            let what = format!("if `{name}` is an enum registered in C++, give the input `{}` its value", key.text);
            self.report.for_game(self.place, what);
        }
        Ok(key)
    }

    fn may_be_enum(&mut self, name: &str, other: &Code) -> bool {
        let is_number = other.ty().is_number() && other.evidence.strength > Strength::Fallback;
        is_number && etho_compiler::ast::is_name(name) && !self.project.entries.contains(name)
    }

    fn guessed(&mut self, what: &str) {
        self.report.guessed(self.place, what);
    }
}

/// Whether an input is taken for an enum's variant, which must differ from the others until the game sets it.
pub(super) fn is_enum(slot: &str, types: &Types) -> bool {
    types.noted(Fact::NamedLikeEnum, slot) && types.noted(Fact::StandsAlone, slot) && types.get(slot).ty > Type::Bool
}
