//! Messages as a SARIF 2.1.0 log, for code scanning.

use std::collections::BTreeSet;
use std::path::Path;

use etho_compiler::{Code, Severity};
use etho_files::{file_uri, percent_encode};
use serde_json::{Value, json};

use super::codes::CODES;
use super::{Excerpt, Message, portable_path};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// A log of one run. `completed` is false if the files could not all be looked at.
pub fn log(messages: &[Message], completed: bool) -> Value {
    let codes: Vec<&str> = BTreeSet::from_iter(messages.iter().map(|message| message.code)).into_iter().collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "etho",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().map(|code| rule(code)).collect::<Value>(),
            }},
            "invocations": [{"executionSuccessful": completed}],
            "columnKind": "unicodeCodePoints",
            "results": messages.iter().map(|message| result(message, &codes)).collect::<Value>(),
        }],
    })
}

fn rule(name: &str) -> Value {
    let (summary, explanation, level) = match Code::find(name) {
        Some(code) => (code.summary(), code.explanation(), code.severity()),
        None => {
            let meaning = CODES.iter().find(|code| code.0 == name).map_or(name, |code| code.1);
            (meaning, meaning, Severity::Error)
        }
    };
    json!({
        "id": name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": explanation},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": {"level": level.to_string()},
    })
}

fn result(message: &Message, codes: &[&str]) -> Value {
    let mut result = json!({
        "ruleId": message.code,
        "ruleIndex": codes.partition_point(|code| *code < message.code),
        "level": message.severity.to_string(),
        "message": text(&message.in_full()),
    });
    if let Some(place) = &message.place {
        result["locations"] = json!([location(place)]);
    } else if let Some(file) = message.file() {
        result["locations"] = json!([{"physicalLocation": {"artifactLocation": {"uri": uri(file)}}}]);
    }
    if !message.notes.is_empty() {
        let related = message.notes.iter().enumerate().map(|(id, (note, place))| {
            let mut location = location(place);
            location["id"] = id.into();
            location["message"] = text(note);
            location
        });
        result["relatedLocations"] = related.collect();
    }
    result
}

/// `[words](target)` in a message is a link, which text from a user's file must not be able to make.
fn text(plain: &str) -> Value {
    let linkless = if plain.contains("](") {
        plain.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        plain.into()
    };
    json!({"text": linkless})
}

fn location(Excerpt { location, .. }: &Excerpt) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri(location.file())},
        "region": {
            "startLine": location.line(),
            "startColumn": location.column(),
            "endLine": location.end_line(),
            "endColumn": location.end_column(),
        },
    }})
}

fn uri(file: &str) -> String {
    let path = portable_path(file);
    if Path::new(&path).is_absolute() { file_uri(&path) } else { percent_encode(&path) }
}
