//! The words for values that do not fit their place.

use etho_syntax::{Form, Notation, SyntaxNode};

use super::Walk;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{MISSING_FIELD, UNKNOWN_FIELD, UNKNOWN_KIND, WRONG_SHAPE};
use crate::ir::Span;
use crate::read::malformed::decimal_comma;
use crate::read::{Field, ValueType};
use crate::suggest::{did_you_mean, excerpt, listing, node_from_elsewhere};

impl Walk<'_> {
    pub(super) fn wrong_shape(&self, place: SyntaxNode, written: &ValueType) -> Problem {
        let (name, shape) = self.schema.follow(written);
        let source = excerpt(place.source());
        let is_node = self.schema.nodes().any(|node| node == place.name());
        let mut fix = None;
        let mut wrap = |open: char, close: char| {
            fix = Some((place.span(), format!("{open}{}{close}", place.source())));
            Some(format!("write `{open}{source}{close}`"))
        };
        let help = match (shape, place.form()) {
            (_, Form::Char) => Some("a string goes in double quotes".to_owned()),
            (ValueType::Struct(_), _) if is_node && place.is_root() => Some("a node goes in `(root: ..)`".to_owned()),
            (ValueType::Struct(_), _) if is_node && name == "Choice" => Some(format!("write `(run: {source})`")),
            (ValueType::Struct(_) | ValueType::Map(_) | ValueType::Tuple(_), _) => {
                Some(format!("write `{}`", self.sketch(shape)))
            }
            (ValueType::List(_), Form::Text | Form::Word | Form::Struct) => wrap('[', ']'),
            (ValueType::List(_), Form::Tuple) if is_node => wrap('[', ']'),
            _ if matches!(place.name(), "null" | "None") => Some("give it a value, or leave it out".to_owned()),
            (ValueType::Bool, _) => did_you_mean(&source, ["true", "false"]),
            (ValueType::Text | ValueType::Amount | ValueType::Names, Form::Word | Form::Number) => wrap('"', '"'),
            (ValueType::Number | ValueType::Whole(_), Form::Text) => {
                Some("this field takes a plain number without quotes, not an expression".to_owned())
            }
            _ => None,
        };
        let message = format!("expected {}, found {}", self.expected(shape), found(place));
        Problem { fix, ..Problem::new(&WRONG_SHAPE, place.head(), message).maybe_help(help) }
    }

    fn expected(&self, shape: &ValueType) -> &'static str {
        match shape {
            ValueType::Bool => "`true` or `false`",
            ValueType::Text => "a string",
            ValueType::Number => "a number",
            ValueType::Whole(_) => "a whole number",
            ValueType::Amount => "a number or an expression in quotes",
            ValueType::Scalar => "a number, `true`, `false` or a name in quotes",
            ValueType::Names => "a name in quotes or a list of names",
            ValueType::List(_) => "a list in square brackets",
            ValueType::Tuple(_) => "a pair",
            ValueType::Map(_) => "a map in braces",
            _ if self.notation == Notation::Ron => "fields in parentheses",
            _ => "fields in braces",
        }
    }

    /// The outermost level of a shape, as it is written.
    fn sketch(&self, shape: &ValueType) -> String {
        match self.schema.follow(shape).1 {
            ValueType::Text => "\"..\"".to_owned(),
            ValueType::Number | ValueType::Amount => "1".to_owned(),
            ValueType::List(_) => "[..]".to_owned(),
            ValueType::Map(item) => format!("{{\"name\": {}}}", self.sketch(item)),
            ValueType::Tuple(items) => self.notation.tuple(&Vec::from_iter(items.iter().map(|it| self.sketch(it)))),
            ValueType::Struct(fields) => {
                let mut shown: Vec<_> = fields.iter().filter(|field| field.required).map(|field| &field.name).collect();
                shown.sort_by_key(|name| matches!(name.as_str(), "run" | "then" | "of"));
                let field = |name: &str| format!("{}: ..", self.notation.name(name));
                let shown: Vec<_> = shown.iter().map(|name| field(name)).collect();
                self.notation.record(&if shown.is_empty() { field("field") } else { shown.join(", ") })
            }
            _ => "..".to_owned(),
        }
    }

    fn sketch_variant(&self, name: &str, holds: Option<&ValueType>) -> String {
        self.notation.variant(name, holds.map(|shape| self.sketch(shape)).as_deref())
    }

    pub(super) fn wrong_payload(&self, tag: SyntaxNode, name: &str, holds: Option<&ValueType>) -> Problem {
        let message = match holds {
            None => format!("`{name}` holds nothing"),
            Some(_) => format!("`{name}` does not hold what it needs"),
        };
        Problem::new(&WRONG_SHAPE, tag.head(), message).help(format!("write `{}`", self.sketch_variant(name, holds)))
    }

    pub(super) fn wrong_count(&self, place: SyntaxNode, needed: usize) -> Problem {
        let count = place.children().count();
        comma_in_number(place).filter(|_| count > needed).unwrap_or_else(|| {
            Problem::new(&WRONG_SHAPE, place.head(), format!("expected {needed} values, found {count}"))
        })
    }

    pub(super) fn wrong_key(&self, key: SyntaxNode) -> Problem {
        let name = excerpt(&key.content());
        let (how, fixed) = match self.notation {
            Notation::Ron => ("without quotes", name.clone()),
            Notation::Json => ("in double quotes", format!("\"{name}\"")),
        };
        Problem::new(&WRONG_SHAPE, key.head(), format!("expected the name of a field {how}, found {}", found(key)))
            .maybe_help((!name.is_empty()).then(|| format!("write `{fixed}`")))
    }

    pub(super) fn not_a_choice(
        &self,
        place: SyntaxNode,
        choice: &str,
        variants: &[(String, Option<ValueType>)],
    ) -> Problem {
        let content = place.content();
        let help = match (variants.iter().find(|(name, _)| *name == content), place.form()) {
            (Some((name, holds)), _) => format!("write `{}`", self.sketch_variant(name, holds.as_ref())),
            (_, Form::Map) if self.notation == Notation::Json => "write an object with exactly one key".to_owned(),
            (_, Form::List) if choice == "Node" => "several nodes go in a `Sequence` or a `Selector`".to_owned(),
            _ => self.choices(&content, choice, variants),
        };
        Problem::new(&WRONG_SHAPE, place.head(), format!("expected a {}, found {}", noun(choice), found(place)))
            .help(help)
    }

    pub(super) fn unknown_kind(
        &self,
        tag: SyntaxNode,
        choice: &str,
        variants: &[(String, Option<ValueType>)],
    ) -> Problem {
        let name = tag.content();
        let help = did_you_mean(&name, variants.iter().map(|(name, _)| name.as_str()));
        Problem::new(&UNKNOWN_KIND, tag.head(), format!("no {} named `{}`", noun(choice), excerpt(&name)))
            .help(help.unwrap_or_else(|| self.choices(&name, choice, variants)))
    }

    fn choices(&self, written: &str, choice: &str, variants: &[(String, Option<ValueType>)]) -> String {
        let wrapped =
            |variant: &str| self.sketch_variant(variant, Some(&ValueType::Text)).replace("..", &excerpt(written));
        let names = variants.iter().map(|(name, _)| name.as_str());
        match choice {
            "Node" if written.is_empty() => "write a node such as `Do`, `Check` or `Sequence`".to_owned(),
            "Node" if let Some(help) = node_from_elsewhere(written) => help.to_owned(),
            "Node" => format!("to run an action or tree of that name, write `{}`", wrapped("Do")),
            "Curve" if written.starts_with(char::is_lowercase) => {
                format!("to use the curve of that name, write `{}`", wrapped("Curve"))
            }
            _ => format!("write {}", listing(names, "or")),
        }
    }
}

pub(super) fn unknown_field(key: SyntaxNode, fields: &[Field], meant: Option<&str>) -> Problem {
    let name = key.content();
    let all = fields.iter().filter(|field| field.name != "$schema").map(|field| format!("`{}`", field.name));
    let help = did_you_mean(&name, meant)
        .unwrap_or_else(|| format!("the fields here are {}", all.collect::<Vec<_>>().join(", ")));
    Problem::new(&UNKNOWN_FIELD, key.span(), format!("no field named `{}` here", excerpt(&name))).help(help)
}

pub(super) fn missing_field(place: SyntaxNode, field: &Field) -> Problem {
    Problem::new(&MISSING_FIELD, place.head(), format!("the field `{}` is missing", field.name))
        .help(format!("add `{}`. {}", field.name, field.description))
}

/// Finds two whole numbers with only a comma between them among too many values.
pub(super) fn comma_in_number(place: SyntaxNode) -> Option<Problem> {
    let is_whole =
        |value: &SyntaxNode| value.source().trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = place.children().zip(place.children().skip(1)).find(|(whole, fraction)| {
        whole.bytes().end + 1 == fraction.bytes().start && is_whole(whole) && is_whole(fraction)
    })?;
    let written = &place.tree().text[whole.bytes().start..fraction.bytes().end];
    Some(decimal_comma(Span { end: fraction.span().end, ..whole.span() }, written))
}

fn noun(choice: &str) -> &'static str {
    match choice {
        "Node" => "node",
        "Curve" => "curve",
        "History" => "kind of history",
        "Combine" => "way to combine",
        "Pick" => "way to pick",
        "Ending" | "Status" => "result",
        _ => "choice",
    }
}

fn found(place: SyntaxNode) -> String {
    match place.form() {
        Form::Number => "a number".to_owned(),
        Form::Text => "a string".to_owned(),
        Form::Char => "single quotes".to_owned(),
        Form::List => "a list".to_owned(),
        Form::Map => "braces".to_owned(),
        _ if place.name().is_empty() => "parentheses".to_owned(),
        _ => format!("`{}`", excerpt(place.name())),
    }
}
