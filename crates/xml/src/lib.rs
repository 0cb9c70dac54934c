//! Writes XML, for the etho tools' SCXML, SVG and JUnit reports.

use std::fmt::Display;
use std::io;

use quick_xml::events::{BytesComment, BytesStart, BytesText, Event, attributes::Attribute};
use quick_xml::{Writer, escape::partial_escape, name::QName};

/// What a document may begin with.
pub const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// An element with all that is in it.
#[derive(Default)]
pub struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    /// The elements in it.
    pub children: Vec<Element>,
    /// The text in it, before any children.
    pub text: String,
    /// A comment that is written above it.
    pub comment: String,
}

impl Element {
    /// An empty element.
    pub fn new(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    /// Adds an attribute.
    pub fn attribute(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    /// Adds an attribute, unless its value is empty.
    pub fn with(self, name: &'static str, value: impl AsRef<str>) -> Self {
        if value.as_ref().is_empty() { self } else { self.attribute(name, value.as_ref()) }
    }

    /// Sets its text.
    pub fn with_text(self, text: impl Display) -> Self {
        Self { text: text.to_string(), ..self }
    }

    /// Adds children.
    pub fn with_children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// Adds `holder` around the children, unless there are none.
    pub fn add_holding(&mut self, holder: Self, children: Vec<Self>) {
        self.children.extend((!children.is_empty()).then_some(Self { children, ..holder }));
    }

    /// As XML with an element on each line, indented by this many spaces for each level.
    pub fn to_xml(&self, indent: usize) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', indent);
        self.write(&mut writer).expect("writing to memory does not fail");
        String::from_utf8_lossy(writer.get_ref()).into_owned() + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        // The library's default would escape apostrophes too, which are the quotes of expressions.
        let escaped =
            |text: &str| partial_escape(text.replace(|it| !is_allowed(it), "\u{fffd}")).replace('"', "&quot;");
        if !self.comment.is_empty() {
            let comment = self.comment.replace(|it| !is_allowed(it), "").replace("--", "- -").replace("--", "- -");
            let comment = format!(" {comment} ");
            writer.write_event(Event::Comment(BytesComment::new(&comment).expect("it holds no `--`")))?;
        }
        let attributes =
            self.attributes.iter().map(|(name, it)| Attribute { key: QName(name), value: escaped(it).into() });
        let start = BytesStart::new(self.name).with_attributes(attributes);
        if self.text.is_empty() && self.children.is_empty() {
            return writer.write_event(Event::Empty(start));
        }
        writer.write_event(Event::Start(start.borrow()))?;
        if !self.text.is_empty() {
            writer.write_event(Event::Text(BytesText::from_escaped(escaped(&self.text))))?;
        }
        self.children.iter().try_for_each(|child| child.write(writer))?;
        writer.write_event(Event::End(start.to_end()))
    }
}

/// Whether a character is written as it is. XML cannot hold most control characters, nor U+FFFE and U+FFFF.
pub fn is_allowed(letter: char) -> bool {
    letter == '\n' || !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}')
}
