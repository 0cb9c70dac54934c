//! Writes XML.

pub(super) struct Tag {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    pub children: Vec<Tag>,
    pub text: String,
    pub comment: String,
}

impl Tag {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new(), text: String::new(), comment: String::new() }
    }

    /// An empty value is left out.
    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.attributes.extend(Some((name, value.into())).filter(|(_, value)| !value.is_empty()));
        self
    }

    /// Adds `holder` around the children, unless there are none.
    pub fn add_holding(&mut self, holder: Tag, children: Vec<Tag>) {
        self.children.extend((!children.is_empty()).then_some(Tag { children, ..holder }));
    }

    pub fn document(&self) -> String {
        let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
        self.write(0, &mut text);
        text
    }

    fn write(&self, depth: usize, out: &mut String) {
        let indent = "    ".repeat(depth);
        if !self.comment.is_empty() {
            let comment: String = self.comment.chars().filter(|&letter| is_xml(letter)).collect();
            *out += &format!("{indent}<!-- {} -->\n", comment.replace("--", "- -").replace("--", "- -"));
        }
        *out += &format!("{indent}<{}", self.name);
        for (name, value) in &self.attributes {
            *out += &format!(" {name}=\"{}\"", escaped(value));
        }
        if !self.text.is_empty() {
            *out += &format!(">{}</{}>\n", escaped(&self.text), self.name);
        } else if self.children.is_empty() {
            *out += "/>\n";
        } else {
            *out += ">\n";
            self.children.iter().for_each(|child| child.write(depth + 1, out));
            *out += &format!("{indent}</{}>\n", self.name);
        }
    }
}

/// The nearest thing to `name` that XML allows as an id.
pub(super) fn id(name: &str) -> String {
    let allowed = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
    let id = name.replace(|letter| !allowed(letter), "_");
    if id.starts_with(|first: char| first.is_alphabetic() || first == '_') { id } else { format!("_{id}") }
}

pub(super) fn is_xml(letter: char) -> bool {
    letter == '\n' || !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}')
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
