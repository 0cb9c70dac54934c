//! The text of new values, and the order in which fields are written and shown.

use std::collections::VecDeque;

use etho_compiler::read::{Field, FileSchema, ValueType};
use etho_syntax::Notation;
use etho_syntax::literal::quote;

use super::{NewPart, Result};

/// The parts that are no nodes: the model's name for each, and what the manual calls it.
pub(super) const PARTS: [(&str, &str); 6] = [
    ("State", "state"),
    ("Transition", "transition"),
    ("UtilityOption", "option"),
    ("Consideration", "consideration"),
    ("Goal", "goal"),
    ("PlanAction", "action"),
];

const TOP_FIELDS: &str = "$schema version name about extends use allow think_every max_events enums records params inputs vars \
    shared tokens actions commands queries events defs curves action_sets trees root";
const FIELDS: &str = "name disabled token key each keep bind to on parallel history final initial immediate after when needs \
    internal seconds times need weight rank rest cooldown combine pick margin min_time retry_after replan_every max_nodes \
    max_steps of range curve steepness midpoint center width enter exit do effects cost reward priority consider want goals \
    sets actions options then else run transitions states";

/// The fields that come after this one, at the top of a file or inside it.
pub(super) fn fields_after(field: &str, is_top: bool) -> &'static [&'static str] {
    use std::sync::LazyLock;
    static ORDERS: LazyLock<[Vec<&str>; 2]> = LazyLock::new(|| [FIELDS, TOP_FIELDS].map(|it| it.split(' ').collect()));
    let order = &ORDERS[usize::from(is_top)];
    let position = |name: &str| order.iter().position(|known| *known == name);
    // A field that is not listed goes just before the children.
    position(field).or(position("options")).map_or(&[], |at| &order[at + 1..])
}

pub(super) fn in_order(fields: &'static [Field], is_top: bool) -> Vec<&'static Field> {
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|field| std::cmp::Reverse(fields_after(&field.name, is_top).len()));
    fields
}

pub(super) fn noun(type_name: &str) -> &'static str {
    PARTS.iter().find(|(name, _)| *name == type_name).map_or("node", |(_, noun)| noun)
}

pub(super) fn named_type(name: &str) -> &'static ValueType {
    FileSchema::of_source().named(name).expect("the model has this type")
}

/// Whether a part of this type runs a node.
pub(super) fn has_run(ty: &'static ValueType) -> bool {
    matches!(ty.plain().1, ValueType::Struct(fields) if fields.iter().any(|field| field.name == "run"))
}

/// Writes values with only what they must have.
pub(super) struct Blank {
    pub notation: Notation,
    /// Nodes that go wherever one can, in order. What is left over had no place.
    pub children: VecDeque<String>,
    /// Values for the fields of these names. The one without a name is for a variant's string.
    pub known: Vec<(&'static str, String)>,
    /// How many parts have been given a name.
    names: usize,
}

impl Blank {
    pub fn new(notation: Notation) -> Self {
        Self { notation, children: VecDeque::new(), known: Vec::new(), names: 0 }
    }

    pub fn around(notation: Notation, child: &str) -> Self {
        Self { children: [child.to_owned()].into(), ..Self::new(notation) }
    }

    /// The model's name for a new part, and its text.
    pub fn part(&mut self, part: &NewPart) -> Result<(&'static str, String)> {
        if let Some((name, _)) = PARTS.iter().find(|(name, _)| *name == part.kind) {
            return Ok((name, self.named(name)));
        }
        if !part.text.is_empty() {
            self.known.insert(0, ("", quote(&part.text, self.notation)));
        }
        Ok(("Node", self.variant(named_type("Node"), &part.kind)?))
    }

    /// A struct that has this name in the model.
    pub fn named(&mut self, type_name: &str) -> String {
        if let ValueType::Struct(fields) = named_type(type_name) {
            self.record(type_name, fields)
        } else {
            String::new()
        }
    }

    pub fn variant(&mut self, ty: &'static ValueType, keyword: &str) -> Result<String> {
        let variants = if let ValueType::Choice(variants) = ty { &variants[..] } else { &[] };
        let (_, holds) = variants.iter().find(|(name, _)| name == keyword).ok_or(format!("there is no `{keyword}`"))?;
        let payload = holds.as_ref().map(|holds| match self.known.iter().find(|(field, _)| field.is_empty()) {
            Some((_, text)) if matches!(holds, ValueType::Text) => text.clone(),
            _ => self.value(holds, keyword),
        });
        Ok(self.notation.variant(keyword, payload.as_deref()))
    }

    /// `place` is the field or the variant that holds it.
    pub fn value(&mut self, ty: &'static ValueType, place: &str) -> String {
        let pair = |x: f32, y: f32| self.notation.tuple(&[x.to_string(), y.to_string()]);
        match (ty.plain(), place) {
            (("Node", _), _) => self.children.pop_front().unwrap_or(self.notation.name("Idle")),
            (_, "Points") => format!("[{}, {}, {}]", pair(0.0, 0.0), pair(0.5, 1.0), pair(1.0, 0.0)),
            (_, "Named") => {
                let child = self.children.pop_front().unwrap_or(self.notation.name("Idle"));
                self.notation.tuple(&[quote("", self.notation), child])
            }
            (_, "bind") => r#"[""]"#.into(),
            (_, "Power") => "2".into(),
            (_, "steepness") => "10".into(),
            (_, "Step" | "midpoint" | "center") => "0.5".into(),
            (_, "width") => "0.2".into(),
            (_, "Weighted") => "0.8".into(),
            ((_, ValueType::Tuple(_)), "range" | "") => pair(0.0, 1.0),
            ((name, ValueType::Struct(fields)), _) => self.record(name, fields),
            ((_, ValueType::List(item)), _) => {
                let takes_children = item.plain().0 == "Node" || has_run(item);
                let least = usize::from(matches!(place, "states" | "options" | "goals"));
                let count = if takes_children { self.children.len().max(least) } else { least };
                format!("[{}]", Vec::from_iter((0..count).map(|_| self.value(item, ""))).join(", "))
            }
            ((_, ValueType::Map(_)), _) => "{}".into(),
            ((_, ValueType::Choice(_)), _) => self.notation.name("Linear"),
            ((_, ValueType::Number | ValueType::Whole(_) | ValueType::Amount), _) => "1".into(),
            _ => quote("", self.notation),
        }
    }

    fn record(&mut self, type_name: &str, fields: &'static [Field]) -> String {
        let mut written = Vec::new();
        for Field { name, ty, required, .. } in in_order(fields, false) {
            let takes_child = !self.children.is_empty() && matches!(&**name, "run" | "else" | "actions");
            let value = match self.known.iter().find(|(field, _)| field == name) {
                Some((_, value)) => value.clone(),
                None if name == "name" => {
                    self.names += 1;
                    let number = Some(self.names).filter(|&it| it > 1).map_or(String::new(), |it| it.to_string());
                    quote(&format!("{}{number}", noun(type_name)), self.notation)
                }
                // A transition without a condition would be taken at once.
                None if *required || takes_child || (type_name, &**name) == ("Transition", "when") => {
                    self.value(ty, name)
                }
                None => continue,
            };
            written.push(format!("{}: {value}", self.notation.name(name)));
        }
        self.notation.record(&written.join(", "))
    }
}
