//! Blackboard entries as keys, and the ports and scripts that name them.

use std::collections::{HashMap, HashSet};

use etho_syntax::Span;

use super::{Access, Translator, model, scripts};
use crate::Value;
use crate::script::{Code, Fact, Result, Strength, Type};
use crate::xml::Element;

/// Until the game sets them, enums have this value and those below it, which no real one is likely to have.
const FIRST_ENUM: i32 = -1001;

pub(super) struct Key {
    name: String,
    ty: KeyType,
    /// An attribute's text.
    start: Option<String>,
    comment: Option<String>,
    place: Span,
}

impl Key {
    fn new(name: &str, ty: KeyType, place: Span) -> Self {
        Self { name: name.to_owned(), ty, start: None, comment: None, place }
    }
}

enum KeyType {
    /// The type that is inferred for this slot.
    Inferred(String),
    Var(&'static str),
    Input(&'static str),
}

/// The blackboard of one use of a tree.
#[derive(Default)]
pub(super) struct Frame {
    pub tree: String,
    /// What its private entries' names start with. It is empty for the main tree.
    pub prefix: String,
    /// Entries that no port names are those of the tree around it.
    pub shares_entries: bool,
    /// How each entry is spelt in this tree, and its slot.
    pub entries: HashMap<String, (String, String)>,
    pub parameters: Vec<Parameter>,
    /// The keys that it names directly, which no parameter may hide.
    named: HashSet<String>,
}

pub(super) struct Parameter {
    pub name: String,
    pub slot: String,
    /// What the calling tree passes for it.
    pub argument: String,
}

impl Frame {
    /// Gives the parameter's name.
    pub fn add_parameter(&mut self, entry: &str, slot: &str, argument: String) -> String {
        let taken = self.parameters.iter().map(|parameter| &parameter.name).chain(&self.named).map(String::as_str);
        let name = crate::names::Names::new(&taken.chain(["now"]).collect::<Vec<_>>(), []).invent(entry);
        self.entries.insert(entry.to_owned(), (name.clone(), slot.to_owned()));
        self.parameters.push(Parameter { name: name.clone(), slot: slot.to_owned(), argument });
        name
    }

    fn has_parameter(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name)
    }
}

impl Translator<'_> {
    /// An entry of the present blackboard.
    pub(super) fn entry(&mut self, entry: &str) -> Code {
        self.access(entry, false)
    }

    pub(super) fn written_entry(&mut self, entry: &str) -> Code {
        let key = self.access(entry, true);
        key.note(Fact::Written, self.types);
        key
    }

    fn access(&mut self, entry: &str, is_write: bool) -> Code {
        let (name, slot) = self.resolve(self.frames.len() - 1, entry);
        let key = Code::key(name, &slot, self.types);
        self.accesses.push(Access { entry: entry.to_owned(), slot, is_write });
        key
    }

    fn resolve(&mut self, depth: usize, entry: &str) -> (String, String) {
        let entry = if depth == 0 { entry.trim_start_matches('@') } else { entry };
        let frame = &self.frames[depth];
        if let Some(known) = frame.entries.get(entry) {
            return known.clone();
        }
        let (name, slot) = if entry.starts_with('@') || frame.shares_entries && !entry.starts_with('_') {
            let (name, slot) = self.resolve(depth - 1, entry);
            if self.frames[depth - 1].has_parameter(&name) || self.frames[depth].has_parameter(&name) {
                return (self.frames[depth].add_parameter(entry, &slot, name), slot);
            }
            self.frames[depth].named.insert(name.clone());
            (name, slot)
        } else {
            let slot = format!("{}.{entry}", frame.prefix);
            let name = match depth {
                0 => self.names.keep(entry, self.place, &mut self.report),
                _ => self.names.invent(&format!("{}_{entry}", frame.prefix)),
            };
            self.declare(&name, &slot, None);
            (name, slot)
        };
        self.frames[depth].entries.insert(entry.to_owned(), (name.clone(), slot.clone()));
        (name, slot)
    }

    pub(super) fn declare(&mut self, name: &str, slot: &str, start: Option<&str>) {
        let key = Key::new(name, KeyType::Inferred(slot.to_owned()), self.place);
        self.keys.push(Key { start: start.map(str::to_owned), ..key });
    }

    /// A var of the translation's own, named after the element that needs it.
    pub(super) fn helper_var(&mut self, element: &Element, role: &str, ty: &'static str) -> String {
        let name = self.names.invent(&format!("{}_{role}", model::label(element)));
        self.keys.push(Key::new(&name, KeyType::Var(ty), element.place));
        name
    }

    /// A key of the translation's own that the whole file shares. It is an input, or else a var.
    pub(super) fn common_key(&mut self, wish: &str, ty: &'static str, input: bool, comment: &str) -> String {
        // No entry's name has a blank at its start.
        let entry = format!(" {wish}");
        if let Some((name, _)) = self.frames[0].entries.get(&entry) {
            return name.clone();
        }
        let name = self.names.invent(wish);
        let ty = if input { KeyType::Input(ty) } else { KeyType::Var(ty) };
        self.keys.push(Key { comment: Some(comment.to_owned()), ..Key::new(&name, ty, self.place) });
        self.frames[0].entries.insert(entry, (name.clone(), String::new()));
        name
    }

    pub(super) fn declarations(&mut self, vars: bool) -> Value {
        let mut declarations = Vec::new();
        let mut enum_values = (i32::MIN..=FIRST_ENUM).rev();
        for key in &self.keys {
            let (is_var, mut text) = match &key.ty {
                KeyType::Inferred(slot) => {
                    (self.types.noted(Fact::Written, slot), self.types.get(slot).ty.name().to_owned())
                }
                KeyType::Var(ty) => (true, ty.to_string()),
                KeyType::Input(ty) => (false, ty.to_string()),
            };
            if let (Some(start), Some(ty)) = (&key.start, Type::named(&text)) {
                match Code::attribute(start).to(ty) {
                    Ok(start) => text += &format!(" = {}", start.text),
                    Err(cause) => self.report.untranslatable(key.place, cause),
                }
            }
            if let KeyType::Inferred(slot) = &key.ty
                && scripts::is_enum(slot, self.types)
            {
                let number = enum_values.next().unwrap_or_default().to_string();
                text += &format!(" = {}", if text == "text" { Code::text(&key.name).text } else { number });
            }
            if is_var == vars {
                declarations
                    .push((key.name.clone(), Value::text(text).commented(key.comment.as_slice()).at(key.place)));
            }
        }
        Value::map(declarations)
    }

    /// A port's value: an entry, or a constant.
    pub(super) fn value(&mut self, port: &str, value: &str) -> Code {
        match model::pointer(port, value) {
            Some(entry) => self.entry(entry),
            None => Code::attribute(value),
        }
    }

    /// A built-in node's port. Without a default, it is an error to leave it out.
    pub(super) fn port(&mut self, element: &Element, name: &str, ty: Type, default: Option<&str>) -> Option<Code> {
        let given = element.attribute(name).filter(|given| ty == Type::Text || !given.value.trim().is_empty());
        self.place = given.map_or(element.place, |given| given.place);
        let Some(text) = given.map(|given| given.value.as_str()).or(default) else {
            self.report.malformed(element.place, format!("`{}` needs the port `{name}`", model::id(element)));
            return None;
        };
        let value = self.value(name, text);
        value.used_as(Strength::Passed, ty, self.types);
        let converted = match value.ty() {
            Type::Float if ty == Type::Int && value.literal.is_none() => {
                Ok(Code::atom(format!("round({})", value.text), ty))
            }
            _ => value.to(ty),
        };
        self.or_report(converted)
    }

    /// The value of a port that decides the shape of the translation.
    pub(super) fn constant_port<T: std::str::FromStr>(
        &mut self,
        element: &Element,
        name: &str,
        ty: Type,
        default: &str,
    ) -> Option<T> {
        let value = self.port(element, name, ty, Some(default))?.text.parse();
        self.or_report(value.map_err(|_| format!("`{name}` can be translated only if it is a constant")))
    }

    pub(super) fn or_report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|cause| self.report.untranslatable(self.place, cause)).ok()
    }
}
