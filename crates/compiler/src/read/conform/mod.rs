//! Holds an outline against the shapes of the model, and reports every place that does not fit.
//!
//! serde stops at the first mistake. So that the later passes can still look at the rest of a file, this one also
//! lists edits after which the text can be read: a misspelt name becomes the one meant, and a broken node `Idle`.

mod explain;

use std::collections::HashMap;
use std::ops::Range;

use super::outline::Form;
use super::shape::{Field, ValueType};
use super::{FileSchema, Notation, SyntaxNode, string};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_NUMBER, FILE_SYNTAX, REPEATED_KEY, TOO_MANY_NODES};
use crate::ir::Span;
use crate::limits;
use crate::model::Amount;
use crate::suggest::{excerpt, nearest};

pub(super) struct Findings {
    pub problems: Vec<Problem>,
    /// `None` if no edits can make the file readable.
    pub edits: Option<Vec<Edit>>,
    pub renamed: HashMap<u32, String>,
    /// A top-level field is edited out.
    pub incomplete: bool,
}

pub(super) struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

pub(super) fn conform(root: SyntaxNode, shapes: &FileSchema) -> Findings {
    let findings = Findings { problems: Vec::new(), edits: None, renamed: HashMap::new(), incomplete: false };
    let notation = root.outline.notation;
    let mut walk = Walk { shapes, notation, findings, edits: Vec::new(), nodes: 0, in_path: false };
    let fits = walk.value(root, &shapes.root) && !walk.given_up();
    Findings { edits: fits.then_some(walk.edits), ..walk.findings }
}

/// Each method gives whether its value can be read once the edits are made.
struct Walk<'a> {
    shapes: &'a FileSchema,
    notation: Notation,
    findings: Findings,
    edits: Vec<Edit>,
    nodes: u64,
    /// The strings in the present field are paths.
    in_path: bool,
}

impl Walk<'_> {
    fn value(&mut self, place: SyntaxNode, written: &ValueType) -> bool {
        if self.given_up() {
            return false;
        }
        let ron = self.notation == Notation::Ron;
        let (name, shape) = self.shapes.follow(written);
        if matches!(name, "Node" | "State" | "Transition" | "Goal") {
            self.count(place);
        }
        match (shape, place.form()) {
            (ValueType::Optional(_), Form::Word) if place.source() == if ron { "None" } else { "null" } => true,
            (ValueType::Optional(inner), _) => self.value(place, inner),
            (ValueType::Bool | ValueType::Scalar, Form::Word) if matches!(place.source(), "true" | "false") => true,
            (ValueType::Text | ValueType::Amount | ValueType::Scalar | ValueType::Names, Form::Text) => {
                self.string(place)
            }
            (ValueType::Number | ValueType::Amount | ValueType::Scalar | ValueType::Whole(_), Form::Number) => {
                self.number(place, shape)
            }
            (ValueType::Names, Form::List) => self.each(place, &ValueType::Text),
            (ValueType::List(item), Form::List) => self.each(place, item),
            (ValueType::Tuple(items), Form::Tuple) if place.name().is_empty() => self.tuple(place, items),
            (ValueType::Tuple(items), Form::List) if !ron => self.tuple(place, items),
            (ValueType::Map(item), Form::Map) => self.map(place, item),
            (ValueType::Struct(fields), Form::Map) if !ron => self.fields(place, fields),
            (ValueType::Struct(fields), _) if has_fields(place) && self.drop_name(place, name) => {
                self.fields(place, fields)
            }
            (ValueType::Choice(variants), _) if name == "Node" => self.node(place, variants),
            (ValueType::Choice(variants), _) => self.choice(place, name, variants),
            _ => self.report(self.wrong_shape(place, written)),
        }
    }

    /// Too many nodes are refused here, before the model takes memory for them.
    fn count(&mut self, place: SyntaxNode) {
        if self.nodes == limits::NODES {
            let message = format!("this file has more than {} nodes", limits::NODES);
            self.report(Problem::new(&TOO_MANY_NODES, place.head(), message).help("split it into several behaviors"));
        }
        self.nodes += 1;
    }

    fn given_up(&self) -> bool {
        self.nodes > limits::NODES || self.findings.problems.len() > limits::ERRORS
    }

    fn report(&mut self, problem: Problem) -> bool {
        if !self.given_up() {
            self.findings.problems.push(problem);
        }
        false
    }

    fn edit(&mut self, bytes: Range<usize>, text: impl Into<String>) {
        self.edits.push(Edit { bytes, text: text.into() });
    }

    /// Replaces a name, in quotes if it has them.
    fn rename(&mut self, place: SyntaxNode, name: &str) {
        let (start, span) = (place.bytes().start, place.head());
        let text = if place.form() == Form::Text { format!("\"{name}\"") } else { name.to_owned() };
        self.edit(start..start + (span.end - span.start) as usize, text);
    }

    /// RON lets a struct carry its type's name. The file as a whole may be called anything.
    fn drop_name(&mut self, place: SyntaxNode, type_name: &str) -> bool {
        let name = place.name();
        let allowed = name == type_name || (place.index == 0 && !self.shapes.nodes().any(|node| node == name));
        if allowed && !name.is_empty() {
            self.rename(place, "");
        }
        allowed || name.is_empty()
    }

    fn string(&mut self, place: SyntaxNode) -> bool {
        let source = place.source();
        if !source.contains(['\\', '\t']) {
            return true;
        }
        let invalid = string::escapes(source, self.notation).find(|(_, letter)| letter.is_none());
        if let Some((bytes, _)) = invalid.filter(|_| !self.in_path) {
            let start = place.span().start + 1 + bytes.start as u32;
            let span = Span { start, end: start + 2, ..place.span() };
            let problem = Problem::new(&FILE_SYNTAX, span, "this backslash does not start an escape");
            return self.report(problem.help("write `\\\\` for a backslash"));
        }
        // Spelling it afresh means that the parser and the span index cannot disagree about an escape.
        let content = if self.in_path { string::path(source, self.notation).into() } else { place.content() };
        self.edit(place.bytes(), string::quoted(&content, self.notation));
        true
    }

    fn number(&mut self, place: SyntaxNode, shape: &ValueType) -> bool {
        let source = place.source();
        let value = source.parse::<f64>().ok().or_else(|| match self.notation {
            Notation::Ron => ron::from_str::<Amount>(source).ok().and_then(|amount| match amount {
                Amount::Number(number) => Some(number),
                Amount::Expr(_) => None,
            }),
            Notation::Json => None,
        });
        let (why, help) = match (value, shape) {
            (None, _) => ("is not a number", "write digits without a unit, such as `2` or `1.5`".to_owned()),
            (Some(value), _) if !(value as f32).is_finite() => ("is too large", "floats reach about 3.4e38".to_owned()),
            (Some(value), ValueType::Whole(range))
                if value.fract() != 0.0 || !range.contains(&source.parse().unwrap_or(value as i128)) =>
            {
                ("does not fit here", format!("write a whole number from {} to {}", range.start(), range.end()))
            }
            // JSON has no `.5`, `5.` or `+5`, but what they mean is plain.
            (Some(value), _) if self.notation == Notation::Json && serde_json::from_str::<f64>(source).is_err() => {
                self.edit(place.bytes(), value.to_string());
                return true;
            }
            _ => return true,
        };
        self.report(Problem::new(&BAD_NUMBER, place.span(), format!("`{}` {why}", excerpt(source))).help(help))
    }

    fn each(&mut self, place: SyntaxNode, item: &ValueType) -> bool {
        place.children().filter(|child| !self.value(*child, item)).count() == 0
    }

    fn tuple(&mut self, place: SyntaxNode, items: &[ValueType]) -> bool {
        if place.children().count() != items.len() {
            return self.report(self.wrong_count(place, items.len()));
        }
        place.children().zip(items).filter(|(child, item)| !self.value(*child, item)).count() == 0
    }

    fn map(&mut self, place: SyntaxNode, item: &ValueType) -> bool {
        let (mut seen, mut fits) = (HashMap::new(), true);
        for (key, value) in place.entries() {
            fits &= self.value(key, &ValueType::Text) & self.value(value, item);
            if self.given_up() {
                return false;
            }
            if let Some(first) = seen.insert(key.content(), key.span()) {
                fits = self.report(repeated(key, first));
            }
        }
        fits
    }

    fn fields(&mut self, place: SyntaxNode, fields: &[Field]) -> bool {
        // A bit for each of `fields`; no struct of the model has as many as 64.
        let (mut seen, mut fits) = (0_u64, true);
        let mut kept_until = None;
        let mut entries = place.entries().peekable();
        while let Some((key, value)) = entries.next() {
            if self.given_up() {
                return false;
            }
            let position = self.identify(place, key, fields);
            let keep = position.is_some_and(|position| {
                let field = &fields[position];
                if seen & 1 << position != 0 {
                    return self.report(repeated(key, place.key(&field.name).span()));
                }
                seen |= 1 << position;
                self.in_path = matches!(field.name.as_str(), "use" | "extends" | "behavior");
                self.value(value, &field.shape)
            });
            // Losing a scalar that means nothing cannot hide a name. At the top, a loss only mutes unknown names.
            let harmless = position.is_none() && value.children().next().is_none();
            if !keep && (harmless || place.index == 0) {
                self.findings.incomplete |= place.index == 0 && !harmless;
                let next = entries.peek().map_or(place.bytes().end - 1, |(next, _)| next.bytes().start);
                self.edit(kept_until.map_or(key.bytes().start..next, |end| end..value.bytes().end), "");
            } else {
                fits &= keep;
            }
            kept_until = (keep || kept_until.is_some()).then_some(value.bytes().end);
        }
        for (position, field) in fields.iter().enumerate() {
            if field.required && seen & 1 << position == 0 {
                fits = self.report(explain::missing_field(place, field));
            }
        }
        fits
    }

    /// Which of `fields` a key is, or was meant to be.
    fn identify(&mut self, place: SyntaxNode, key: SyntaxNode, fields: &[Field]) -> Option<usize> {
        let find = |name: &str| fields.iter().position(|field| field.name == name);
        let name = key.content();
        if key.form() != if self.notation == Notation::Ron { Form::Word } else { Form::Text } {
            self.report(self.wrong_key(key));
            return find(&name);
        }
        find(&name).or_else(|| {
            // Only the first entries are searched, so that a huge map given by mistake is still refused quickly.
            let is_absent = |name: &&str| place.entries().take(64).all(|(other, _)| other.content() != *name);
            let absent = fields.iter().map(|field| field.name.as_str()).filter(is_absent);
            let meant = nearest(&name, absent);
            self.report(explain::unknown_field(key, fields, meant));
            self.rename(key, meant?);
            self.findings.renamed.insert(key.index, meant?.to_owned());
            find(meant?)
        })
    }

    fn node(&mut self, place: SyntaxNode, variants: &[(String, Option<ValueType>)]) -> bool {
        if !self.choice(place, "Node", variants) {
            self.edit(place.bytes(), if self.notation == Notation::Ron { "Idle" } else { "\"Idle\"" });
        }
        true
    }

    fn choice(&mut self, place: SyntaxNode, choice: &str, variants: &[(String, Option<ValueType>)]) -> bool {
        let ron = self.notation == Notation::Ron;
        let (tag, payload) = match (place.form(), place.entries().next()) {
            (Form::Word, _) if ron => (place, None),
            (Form::Text, _) if !ron => (place, None),
            (Form::Tuple | Form::Struct, _) if !place.name().is_empty() => (place, Some(place)),
            (Form::Map, Some((key, value))) if !ron && key.form() == Form::Text && place.children().count() == 2 => {
                (key, Some(value))
            }
            _ => return self.report(self.not_a_choice(place, choice, variants)),
        };
        let find = |name: &str| variants.iter().find(|(known, _)| known == name);
        let written = tag.content();
        let Some((name, holds)) = find(&written).or_else(|| {
            let meant = nearest(&written, variants.iter().map(|(name, _)| name.as_str()));
            self.report(self.unknown_kind(tag, choice, variants));
            self.rename(tag, meant?);
            find(meant?)
        }) else {
            return false;
        };
        match (holds, payload) {
            (None, None) => true,
            (Some(shape), Some(payload)) if ron => self.parenthesised(payload, name, shape),
            (Some(shape), Some(payload)) => self.value(payload, shape),
            _ => self.report(self.wrong_payload(tag, name, holds.as_ref())),
        }
    }

    /// The parentheses of a variant in RON, which are also those of a struct or tuple that it holds.
    fn parenthesised(&mut self, place: SyntaxNode, name: &str, shape: &ValueType) -> bool {
        let inner = place.payload();
        match self.shapes.follow(shape).1 {
            ValueType::Struct(fields) if has_fields(place) => self.fields(place, fields),
            ValueType::Struct(fields) if inner.form() == Form::Struct && inner.name().is_empty() => {
                let Range { start, end } = inner.bytes();
                self.edit(start..start + 1, "");
                self.edit(end - 1..end, "");
                self.fields(inner, fields)
            }
            ValueType::Tuple(items) if place.form() == Form::Tuple => self.tuple(place, items),
            ValueType::Struct(_) | ValueType::Tuple(_) => self.report(self.wrong_payload(place, name, Some(shape))),
            _ if inner.index != place.index => self.value(inner, shape),
            _ => self.report(explain::comma_in_number(place).unwrap_or(self.wrong_payload(place, name, Some(shape)))),
        }
    }
}

/// Whether it is RON's `(field: value)`, or `()`.
fn has_fields(place: SyntaxNode) -> bool {
    place.form() == Form::Struct || (place.form() == Form::Tuple && place.children().next().is_none())
}

fn repeated(key: SyntaxNode, first: Span) -> Problem {
    Problem::new(&REPEATED_KEY, key.span(), format!("`{}` is written twice", excerpt(&key.content())))
        .related(first, "first written here")
        .help("keep one of them")
}
