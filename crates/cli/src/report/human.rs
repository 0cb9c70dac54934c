//! Renders a message for a person, as miette diagnostics drawn by a handler that follows rustc's layout.

use std::fmt;

use miette::{Diagnostic, LabeledSpan, MietteDiagnostic, Report, ReportHandler, Severity, SpanContents};
use unicode_width::UnicodeWidthChar;

use super::{Excerpt, Message};
use crate::terminal::{Colour, Paint, harmless};

/// Characters of a message's line beyond which it is cut; names and values in it are the user's and may be huge.
const LONGEST_LINE: usize = 1000;

/// The message with its places and its help, ending in an empty line.
pub fn render(message: &Message, paint: Paint) -> String {
    let draw = |diagnostic: MietteDiagnostic, excerpt: Option<&Excerpt>| {
        let report = match excerpt {
            Some(it) => Report::new(diagnostic.with_label(LabeledSpan::underline(it.marked.clone())))
                .with_source_code(it.clone()),
            None => Report::new(diagnostic),
        };
        fmt::from_fn(|out| paint.debug(report.as_ref(), out)).to_string()
    };
    let severity = if message.is_error() { Severity::Error } else { Severity::Warning };
    let main = MietteDiagnostic::new(&message.text).with_code(message.code).with_severity(severity);
    let mut text = draw(main, message.place.as_ref());
    for (note, excerpt) in &message.notes {
        text += &draw(MietteDiagnostic::new(note).with_severity(Severity::Advice), Some(excerpt));
    }
    if let Some(help) = &message.help {
        text += &format!("{}: {}\n", paint.apply(Colour::Green, "help"), lines(help, "      "));
    }
    text + "\n"
}

impl ReportHandler for Paint {
    fn debug(&self, diagnostic: &dyn Diagnostic, out: &mut fmt::Formatter) -> fmt::Result {
        let (colour, word, indent) = match diagnostic.severity().unwrap_or_default() {
            Severity::Error => (Colour::Red, "error", "  "),
            Severity::Warning => (Colour::Yellow, "warning", "  "),
            Severity::Advice => (Colour::Blue, "note", "      "),
        };
        let title = diagnostic.code().map_or(word.into(), |code| format!("{word}[{code}]"));
        writeln!(out, "{}: {}", self.apply(colour, &title), lines(&diagnostic.to_string(), indent))?;
        let labels = diagnostic.labels().into_iter().flatten();
        let mut spans = labels.filter_map(|label| diagnostic.source_code()?.read_span(label.inner(), 0, 0).ok());
        spans.try_for_each(|span| out.write_str(&snippet(&*span, colour, *self)))
    }
}

/// Further lines are indented, so that none that a user wrote can pass for a message of its own.
fn lines(text: &str, indent: &str) -> String {
    let cut = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", harmless(&line[..end])),
        None => harmless(line),
    };
    text.split('\n').map(cut).collect::<Vec<_>>().join(&format!("\n{indent}"))
}

/// The location, the line and the marks under it, aligned for tabs and wide characters.
fn snippet(span: &dyn SpanContents, colour: Colour, paint: Paint) -> String {
    let (source, number) = (String::from_utf8_lossy(span.data()), (span.line() + 1).to_string());
    let [arrow, bar, shown_number] = ["-->", "|", &number].map(|text| paint.apply(Colour::Blue, text));
    let (blank, file) = (" ".repeat(number.len()), harmless(span.name().unwrap_or_default()));
    let heading = format!("{blank}{arrow} {file}:{number}:{}\n", span.column() + 1);
    if source.is_empty() {
        return heading;
    }
    let (mut line, mut column, mut before, mut marked) = (String::new(), 0, 0, 0);
    let (start, length) = (span.span().offset(), span.span().len().max(1));
    for (at, letter) in source.char_indices() {
        let width = if letter == '\t' { 4 - column % 4 } else { letter.width().unwrap_or(0) };
        line += &if letter == '\t' { " ".repeat(width) } else { letter.into() };
        column += width;
        before += if at < start { width } else { 0 };
        marked += if (start..start + length).contains(&at) { width } else { 0 };
    }
    let marks = paint.apply(colour, &(" ".repeat(before) + &"^".repeat(marked.max(1))));
    heading + &format!("{blank} {bar}\n{shown_number} {bar} {}\n{blank} {bar} {marks}\n", line.trim_end())
}
