//! Reads XML into elements that know their place and the comments around them.

mod repair;

use etho_syntax::Span;
use roxmltree::{Document, Error, Node, ParsingOptions};

use crate::report::{self, Report};
use repair::Repaired;

/// Elements inside one another.
const DEEPEST: usize = 100;
/// Bytes that a file's entities may expand to, at worst.
const MOST_EXPANDED: usize = 64 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Element {
    /// Without its prefix.
    pub name: String,
    pub namespace: Option<String>,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    /// The text directly inside it.
    pub text: String,
    /// The comments above it, those after it on its last line, and those inside it that no child follows.
    pub comments: Vec<String>,
    pub place: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: String,
    pub namespace: Option<String>,
    pub value: String,
    pub place: Span,
}

/// The root element of one of the report's files. No entity is ever fetched from outside the file.
pub(crate) fn read(file: u32, report: &mut Report) -> Option<Element> {
    let original = report.files.shared_text(file);
    let repaired = repair::repair(&original);
    let reader = Reader { file, original: &original, repaired: &repaired };
    reader.root().map_err(|(place, message)| report.malformed(place, message)).ok()
}

impl Element {
    /// The attribute of this name without a prefix.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name && attribute.namespace.is_none())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.value.as_str())
    }

    /// The attribute, or an error that says that it is missing.
    pub fn require(&self, name: &str, report: &mut Report) -> Option<&Attribute> {
        let attribute = self.attribute(name);
        if attribute.is_none() {
            report.malformed(self.place, format!("`<{}>` needs the attribute `{name}`", self.name));
        }
        attribute
    }

    pub fn children_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// Itself and all inside it, in the order of the file.
    pub fn descendants(&self) -> impl Iterator<Item = &Element> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|element| waiting.extend(element.children.iter().rev())))
    }

    /// The comments of itself and of all inside it.
    pub fn all_comments(&self) -> Vec<String> {
        self.descendants().flat_map(|element| element.comments.clone()).collect()
    }
}

struct Reader<'a> {
    file: u32,
    original: &'a str,
    repaired: &'a Repaired,
}

type Failure = (Span, String);

impl Reader<'_> {
    fn root(&self) -> Result<Element, Failure> {
        self.bound_entities()?;
        let options = ParsingOptions { allow_dtd: true, nodes_limit: 1 << 20, ..ParsingOptions::default() };
        let document =
            Document::parse_with_options(&self.repaired.text, options).map_err(|error| self.explain(&error))?;
        let mut outside = Vec::new();
        let mut root = self.children(document.root(), 0, &mut outside)?.remove(0);
        root.comments.extend(outside);
        Ok(root)
    }

    /// The parser lets one reference lead to 255 others, but allows any number of references to a long entity.
    fn bound_entities(&self) -> Result<(), Failure> {
        let text = &self.repaired.text;
        let (Some(first), Some(last)) = (text.find("<!ENTITY"), text.rfind("<!ENTITY")) else { return Ok(()) };
        let quote = text[last..].find(['"', '\'']).map_or(text.len(), |at| last + at);
        let close = text.get(quote + 1..).and_then(|rest| rest.find(&text[quote..=quote]));
        let (declarations, body) = text.split_at(close.map_or(text.len(), |at| quote + 1 + at));
        let references = |text: &str| {
            let built_in =
                |rest: &str| ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|x| rest.starts_with(x));
            text.split('&').skip(1).filter(|rest| !built_in(rest)).count()
        };
        let nested = if references(&declarations[first..]) > 0 { 256 } else { 1 };
        if (declarations.len() - first).saturating_mul(references(text) + references(body)).saturating_mul(nested)
            > MOST_EXPANDED
        {
            let message = format!("this file's entities could expand to more than {} MiB", MOST_EXPANDED >> 20);
            return Err((self.place(first), message));
        }
        Ok(())
    }

    fn explain(&self, error: &Error) -> Failure {
        let text = &self.repaired.text;
        let at = error.pos();
        let line: usize = text.split_inclusive('\n').take(at.row as usize - 1).map(str::len).sum();
        let column: usize = text[line..].chars().take(at.col as usize - 1).map(char::len_utf8).sum();
        let cause = match error {
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                let message = "malformed XML: the file ends before all its elements are closed";
                return (self.place(text.trim_end().len().saturating_sub(1)), message.to_owned());
            }
            Error::UnknownEntityReference(name, _) => {
                format!("the entity `{name}` has no text in this file, and none is fetched from outside")
            }
            Error::EntityReferenceLoop(_) => "entities refer to one another too often, or in a cycle".to_owned(),
            _ => error.to_string().replace(&format!(" at {at}"), ""),
        };
        (self.place(line + column), format!("malformed XML: {cause}"))
    }

    fn place(&self, offset: usize) -> Span {
        report::at(self.file, self.repaired.original(offset))
    }

    /// `waiting` is left with the comments that no element follows.
    fn children(&self, parent: Node, depth: usize, waiting: &mut Vec<String>) -> Result<Vec<Element>, Failure> {
        let mut elements: Vec<Element> = Vec::new();
        let mut on_last_line = false;
        for node in parent.children() {
            if node.is_element() {
                elements.push(self.element(node, depth + 1, std::mem::take(waiting))?);
                on_last_line = true;
            } else if node.is_comment() {
                let range =
                    self.repaired.original(node.range().start + 4)..self.repaired.original(node.range().end - 3);
                let comment = unindented(self.original.get(range).unwrap_or_default());
                match elements.last_mut() {
                    Some(last) if on_last_line => last.comments.push(comment),
                    _ => waiting.push(comment),
                }
            } else if node.text().is_some_and(|text| text.contains('\n')) {
                on_last_line = false;
            }
        }
        Ok(elements)
    }

    fn element(&self, node: Node, depth: usize, mut comments: Vec<String>) -> Result<Element, Failure> {
        let place = self.place(node.range().start);
        if depth > DEEPEST {
            return Err((place, format!("elements are nested more than {DEEPEST} deep")));
        }
        let mut inside = Vec::new();
        let children = self.children(node, depth, &mut inside)?;
        comments.extend(inside);
        let attributes = node.attributes().map(|attribute| Attribute {
            name: attribute.name().to_owned(),
            namespace: attribute.namespace().map(str::to_owned),
            value: attribute.value().to_owned(),
            place: self.place(attribute.range().start),
        });
        Ok(Element {
            name: node.tag_name().name().to_owned(),
            namespace: node.tag_name().namespace().map(str::to_owned),
            attributes: attributes.collect(),
            text: node.children().filter(Node::is_text).filter_map(|text| text.text()).collect(),
            children,
            comments,
            place,
        })
    }
}

fn unindented(comment: &str) -> String {
    comment.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}
