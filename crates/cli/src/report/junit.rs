//! Results of tests as JUnit's XML.

use std::time::Duration;

use etho_xml::Element;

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
    let suites = cases.chunk_by(|a, b| a.file == b.file).map(|suite| {
        let file = harmless(&portable_path(&suite[0].file));
        totals("testsuite", &file, suite).with_children(suite.iter().map(|case| test_case(case, &file)))
    });
    etho_xml::DECLARATION.to_owned() + &totals("testsuites", "etho", cases).with_children(suites).to_xml(2)
}

fn totals(element: &'static str, name: &str, cases: &[Case]) -> Element {
    let failures = cases.iter().filter_map(Case::failure).count();
    let errors = cases.iter().filter(|case| matches!(case.verdict, Verdict::Broken(_))).count();
    let element = Element::new(element).with("name", name).attribute("tests", cases.len());
    timed(element.attribute("failures", failures).attribute("errors", errors), cases.iter().map(|it| it.duration).sum())
}

fn test_case(case: &Case, file: &str) -> Element {
    let element = Element::new("testcase").attribute("name", harmless(&case.name)).with("classname", file);
    timed(element.with("file", file).attribute("line", case.line), case.duration).with_children(match &case.verdict {
        Verdict::Passed => None,
        Verdict::Failed(message) => Some(cause("failure", std::slice::from_ref(&**message))),
        Verdict::Broken(messages) => Some(cause("error", messages)),
    })
}

fn timed(element: Element, duration: Duration) -> Element {
    element.with("time", format!("{:.3}", duration.as_secs_f64()))
}

fn cause(element: &'static str, messages: &[Message]) -> Element {
    let headline = messages.first().and_then(|message| message.text.lines().next()).unwrap_or_default();
    let code = messages.first().map_or("error", |message| message.code);
    let mut body = String::new();
    for message in messages {
        let place = message.location().map(|location| format!("{location}: ")).unwrap_or_default();
        body.extend(format!("{place}{}", message.in_full()).lines().map(|line| harmless(line) + "\n"));
    }
    Element::new(element).with("type", code).attribute("message", harmless(headline)).with_text(body)
}
