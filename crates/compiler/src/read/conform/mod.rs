//! Holds a tree against the schema of the model, and reports every place that does not fit.
//!
//! serde stops at the first mistake. So that the later passes can still look at the rest of a file, this one also
//! lists corrections with which the tree can be read: a misspelt name becomes the one meant, and a broken node `Idle`.

mod explain;

use std::collections::HashMap;

use etho_syntax::literal::{Escape, Number};
use etho_syntax::{Corrections, Form, Notation, SyntaxNode};

use super::{Field, FileSchema, ValueType};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_NUMBER, FILE_SYNTAX, REPEATED_KEY, TOO_MANY_NODES};
use crate::ir::Span;
use crate::limits;
use crate::suggest::{excerpt, nearest};

pub(super) struct Findings {
    pub problems: Vec<Problem>,
    /// `None` if no corrections can make the file readable.
    pub corrections: Option<Corrections>,
    /// A top-level field is left out.
    pub incomplete: bool,
}

pub(super) fn conform(root: SyntaxNode, schema: &FileSchema) -> Findings {
    let findings = Findings { problems: Vec::new(), corrections: None, incomplete: false };
    let (notation, corrections) = (root.tree().notation, Corrections::default());
    let mut walk = Walk { schema, notation, findings, corrections, nodes: 0, in_path: false };
    let fits = walk.value(root, &schema.root) && !walk.given_up();
    Findings { corrections: fits.then_some(walk.corrections), ..walk.findings }
}

/// Each method gives whether its value can be read with the corrections.
struct Walk<'a> {
    schema: &'a FileSchema,
    notation: Notation,
    findings: Findings,
    corrections: Corrections,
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
        let (name, shape) = self.schema.follow(written);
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
            (ValueType::Struct(fields), _) if has_fields(place) && self.has_fitting_name(place, name) => {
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

    /// RON lets a struct carry its type's name. The file as a whole may be called anything but a node.
    fn has_fitting_name(&self, place: SyntaxNode, type_name: &str) -> bool {
        let name = place.name();
        name.is_empty() || name == type_name || (place.is_root() && !self.schema.nodes().any(|node| node == name))
    }

    fn string(&mut self, place: SyntaxNode) -> bool {
        if !place.source().contains('\\') {
            return true;
        }
        if self.in_path {
            self.corrections.read_as(place, place.path());
        } else if let Some((bytes, _)) = place.escapes().find(|(_, escape)| *escape == Escape::Invalid) {
            let start = place.span().start + 1 + bytes.start as u32;
            let span = Span { start, end: start + 2, ..place.span() };
            let problem = Problem::new(&FILE_SYNTAX, span, "this backslash does not start an escape");
            return self.report(problem.help("write `\\\\` for a backslash"));
        }
        true
    }

    fn number(&mut self, place: SyntaxNode, shape: &ValueType) -> bool {
        let (source, value) = (place.source(), place.number().map(Number::to_f64));
        let (why, help) = match (value, shape) {
            (None, _) => ("is not a number", "write digits without a unit, such as `2` or `1.5`".to_owned()),
            (Some(value), _) if !(value as f32).is_finite() => ("is too large", "floats reach about 3.4e38".to_owned()),
            (Some(value), ValueType::Whole(range))
                if value.fract() != 0.0 || !range.contains(&source.parse().unwrap_or(value as i128)) =>
            {
                ("does not fit here", format!("write a whole number from {} to {}", range.start(), range.end()))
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
        for (key, value) in place.entries() {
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
                self.value(value, &field.ty)
            });
            // An unknown field with a scalar in it declares nothing, so it can be left out anywhere. At the top level any
            // field can be, and `incomplete` then keeps the names that it may have declared from being reported.
            let harmless = position.is_none() && value.children().next().is_none();
            if !keep && (harmless || place.is_root()) {
                self.findings.incomplete |= place.is_root() && !harmless;
                self.corrections.leave_out(key);
            } else {
                fits &= keep;
            }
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
            self.corrections.read_as(key, meant?);
            find(meant?)
        })
    }

    fn node(&mut self, place: SyntaxNode, variants: &[(String, Option<ValueType>)]) -> bool {
        if !self.choice(place, "Node", variants) {
            self.corrections.read_as(place.tag(), "Idle");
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
            self.corrections.read_as(tag, meant?);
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
        match self.schema.follow(shape).1 {
            ValueType::Struct(fields) if has_fields(place) => self.fields(place, fields),
            ValueType::Struct(fields) if inner.form() == Form::Struct && inner.name().is_empty() => {
                self.fields(inner, fields)
            }
            ValueType::Tuple(items) if place.form() == Form::Tuple => self.tuple(place, items),
            ValueType::Struct(_) | ValueType::Tuple(_) => self.report(self.wrong_payload(place, name, Some(shape))),
            _ if inner != place => self.value(inner, shape),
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
