//! The source that an import makes: values with comments, each knowing where in the original it came from.

use std::fmt::Write;

use etho_syntax::Notation;

use crate::report::Place;

#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub shape: Shape,
    pub comments: Vec<String>,
    pub origin: Option<Place>,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Text(String),
    /// A number, `true` or `false`.
    Bare(String),
    /// `Idle`.
    Word(&'static str),
    /// `Invert(a)`, `Named("x", a)` and `Guard(when: ..)`, whose one value is then a record.
    Variant(&'static str, Vec<Value>),
    Record(Vec<(&'static str, Value)>),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

/// A source before layout, and for each value with an origin the bytes that it takes.
pub(crate) struct Printed {
    pub text: String,
    origins: Vec<(std::ops::Range<usize>, Place)>,
    notation: Notation,
    /// Where the first comment is that the notation has no room for.
    pub lost_comment: Option<Place>,
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        Self { shape, comments: Vec::new(), origin: None }
    }
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Shape::Text(text.into()).into()
    }

    pub fn bare(value: impl ToString) -> Self {
        Shape::Bare(value.to_string()).into()
    }

    pub fn word(word: &'static str) -> Self {
        Shape::Word(word).into()
    }

    pub fn variant(name: &'static str, value: Value) -> Self {
        Shape::Variant(name, vec![value]).into()
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Shape::List(items.into_iter().collect()).into()
    }

    pub fn map(entries: impl IntoIterator<Item = (String, Value)>) -> Self {
        Shape::Map(entries.into_iter().collect()).into()
    }

    /// Fields that are `None`, and empty lists and maps, are left out.
    pub fn record(fields: impl IntoIterator<Item = (&'static str, Option<Value>)>) -> Self {
        let fields = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Shape::Record(fields.filter(|(_, value)| !value.is_empty()).collect()).into()
    }

    /// For a field that takes a number or an expression.
    pub fn amount(expression: &str) -> Self {
        let plain = expression.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if plain { Self::bare(expression) } else { Self::text(expression) }
    }

    /// Puts comments above those that it has.
    pub fn commented(mut self, comments: &[String]) -> Self {
        self.comments.splice(..0, comments.iter().cloned());
        self
    }

    pub fn at(mut self, origin: Place) -> Self {
        self.origin.get_or_insert(origin);
        self
    }

    fn is_empty(&self) -> bool {
        match &self.shape {
            Shape::List(items) => items.is_empty() && self.comments.is_empty(),
            Shape::Map(entries) => entries.is_empty() && self.comments.is_empty(),
            _ => false,
        }
    }

    /// JSON has no comments, so there the ones at the top become `about`.
    pub fn print(mut self, notation: Notation) -> Printed {
        if let (Notation::Json, Shape::Record(fields)) = (notation, &mut self.shape)
            && !self.comments.is_empty()
        {
            fields.insert(0, ("about", Value::text(std::mem::take(&mut self.comments).join("\n"))));
        }
        let mut printed = Printed { text: String::new(), origins: Vec::new(), notation, lost_comment: None };
        printed.item("", &self);
        printed
    }
}

impl Printed {
    /// The origin of the innermost value around this byte.
    pub fn origin(&self, offset: usize) -> Place {
        self.origins.iter().find(|(range, _)| range.contains(&offset)).map_or(Place::default(), |(_, place)| *place)
    }

    /// A value with its comments, after the name that it has in a record or map.
    fn item(&mut self, label: &str, value: &Value) {
        if self.notation == Notation::Ron {
            for line in value.comments.iter().flat_map(|comment| comment.lines()) {
                let line: String = line.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
                self.text += if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
                let _ = writeln!(self.text, "{}", format!("// {line}").trim_end());
            }
        } else if !value.comments.is_empty() && self.lost_comment.is_none() {
            self.lost_comment = value.origin;
        }
        let start = self.text.len();
        self.text += label;
        self.shape(&value.shape);
        self.origins.extend(value.origin.map(|origin| (start..self.text.len(), origin)));
    }

    fn shape(&mut self, shape: &Shape) {
        let json = self.notation == Notation::Json;
        match shape {
            Shape::Text(text) => self.text += &self.quoted(text),
            Shape::Bare(text) => self.text += text,
            Shape::Word(word) if json => self.text += &self.quoted(word),
            Shape::Word(word) => self.text += word,
            Shape::Variant(name, values) if json => {
                let _ = write!(self.text, "{{\"{name}\":");
                match &values[..] {
                    [value] => self.item("", value),
                    _ => self.items("[]", values.iter().map(|value| (String::new(), value)).collect()),
                }
                self.text += "}";
            }
            Shape::Variant(name, values) => {
                self.text += name;
                match &values[..] {
                    [Value { shape: record @ Shape::Record(_), .. }] => self.shape(record),
                    _ => self.items("()", values.iter().map(|value| (String::new(), value)).collect()),
                }
            }
            Shape::Record(fields) => {
                let label = |name: &str| if json { format!("\"{name}\":") } else { format!("{name}:") };
                let fields = fields.iter().map(|(name, value)| (label(name), value)).collect();
                self.items(if json { "{}" } else { "()" }, fields);
            }
            Shape::List(items) => self.items("[]", items.iter().map(|value| (String::new(), value)).collect()),
            Shape::Map(entries) => {
                self.items("{}", entries.iter().map(|(key, value)| (self.quoted(key) + ":", value)).collect());
            }
        }
    }

    fn items(&mut self, brackets: &str, items: Vec<(String, &Value)>) {
        self.text += &brackets[..1];
        for (index, (label, value)) in items.iter().enumerate() {
            self.text += if index > 0 { "," } else { "" };
            self.item(label, value);
        }
        self.text += &brackets[1..];
    }

    fn quoted(&self, text: &str) -> String {
        let mut quoted = String::from('"');
        for letter in text.chars() {
            match letter {
                '"' | '\\' => quoted.extend(['\\', letter]),
                '\n' => quoted += "\\n",
                _ if !letter.is_control() => quoted.push(letter),
                _ if self.notation == Notation::Json => quoted += &format!("\\u{:04x}", u32::from(letter)),
                _ => quoted.extend(letter.escape_unicode()),
            }
        }
        quoted + "\""
    }
}
