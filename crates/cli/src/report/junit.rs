//! Results of tests as JUnit's XML.

use std::time::Duration;

use super::{Message, portable_path};
use crate::terminal::harmless;

/// A test, or a file whose tests could not be run.
pub struct Case {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub verdict: Verdict,
    pub duration: Duration,
}

pub enum Verdict {
    Passed,
    Failed(Box<Message>),
    /// It did not get to run, because of these errors.
    Broken(Vec<Message>),
}

impl Case {
    pub fn passed(&self) -> bool {
        matches!(self.verdict, Verdict::Passed)
    }

    pub fn failure(&self) -> Option<&Message> {
        if let Verdict::Failed(message) = &self.verdict { Some(message) } else { None }
    }
}

/// One suite for each file. The cases of a file must stand together.
pub fn render(cases: &[Case]) -> String {
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"etho\" {}>\n", totals(cases));
    for suite in cases.chunk_by(|a, b| a.file == b.file) {
        let file = attribute(&portable_path(&suite[0].file));
        xml += &format!("  <testsuite name=\"{file}\" {}>\n", totals(suite));
        for Case { name, line, verdict, duration, .. } in suite {
            let name = attribute(name);
            xml += &format!("    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" line=\"{line}\"");
            xml += &format!(" time=\"{:.3}\"", duration.as_secs_f64());
            xml += &match verdict {
                Verdict::Passed => "/>\n".into(),
                Verdict::Failed(message) => cause("failure", std::slice::from_ref(&**message)),
                Verdict::Broken(messages) => cause("error", messages),
            };
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn totals(cases: &[Case]) -> String {
    let failures = cases.iter().filter_map(Case::failure).count();
    let errors = cases.iter().filter(|case| matches!(case.verdict, Verdict::Broken(_))).count();
    let time = cases.iter().map(|case| case.duration).sum::<Duration>().as_secs_f64();
    format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{time:.3}\"", cases.len())
}

fn cause(element: &str, messages: &[Message]) -> String {
    let headline = messages.first().and_then(|message| message.text.lines().next()).unwrap_or_default();
    let code = messages.first().map_or("error", |message| message.code);
    let mut body = String::new();
    for message in messages {
        let place = message.location().map(|location| format!("{location}: ")).unwrap_or_default();
        body.extend(format!("{place}{}", message.in_full()).lines().map(|line| attribute(line) + "\n"));
    }
    let headline = attribute(headline);
    format!(">\n      <{element} type=\"{code}\" message=\"{headline}\">{body}</{element}>\n    </testcase>\n")
}

/// XML cannot hold most control characters, nor U+FFFE and U+FFFF, even as references.
fn attribute(text: &str) -> String {
    let text = harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
