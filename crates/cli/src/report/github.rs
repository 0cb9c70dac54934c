//! Messages as GitHub Actions' workflow commands, which show as annotations on a pull request.

use super::{Message, portable_path};
use crate::terminal::harmless;

/// One line for the message.
pub fn render(message: &Message) -> String {
    let mut properties = Vec::new();
    if let Some(file) = message.file() {
        properties.push(format!("file={}", property(&portable_path(file))));
    }
    if let Some(place) = message.location() {
        properties.push(format!("line={},endLine={}", place.line(), place.end_line()));
        // GitHub takes columns only for a place within one line.
        if place.line() == place.end_line() {
            properties.push(format!("col={},endColumn={}", place.column(), place.end_column()));
        }
    }
    properties.push(format!("title={}", property(message.code)));
    format!("::{} {}::{}\n", message.severity, properties.join(","), data(&message.in_full()))
}

fn data(text: &str) -> String {
    harmless(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
