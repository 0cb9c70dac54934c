//! Renders a message for a person. miette draws the line of source and marks the place in it.

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic};

use super::{Message, Place};
use crate::terminal::{Colour, Paint, harmless};

/// Characters of a message's line beyond which it is cut; names and values in it are the user's and may be huge.
const LONGEST_LINE: usize = 1000;

/// The message with its places and its help, ending in an empty line.
pub fn render(message: &Message, paint: Paint) -> String {
    let colour = if message.is_error() { Colour::Red } else { Colour::Yellow };
    let title = paint.apply(colour, &format!("{}[{}]", message.severity, message.code));
    let mut text = format!("{title}: {}\n", lines(&message.text, "  "));
    if let Some(place) = &message.place {
        text += &excerpt(place, colour, paint);
    }
    for (note, place) in &message.notes {
        text += &format!("{}: {}\n", paint.apply(Colour::Blue, "note"), lines(note, "      "));
        text += &excerpt(place, Colour::Blue, paint);
    }
    if let Some(help) = &message.help {
        text += &format!("{}: {}\n", paint.apply(Colour::Green, "help"), lines(help, "      "));
    }
    text + "\n"
}

/// Further lines are indented, so that none that a user wrote can pass for a message of its own.
fn lines(text: &str, indent: &str) -> String {
    let cut = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", harmless(&line[..end])),
        None => harmless(line).into_owned(),
    };
    text.split('\n').map(cut).collect::<Vec<_>>().join(&format!("\n{indent}"))
}

fn excerpt(place: &Place, colour: Colour, paint: Paint) -> String {
    let number = place.location.line().to_string();
    let blank = " ".repeat(number.len());
    let bar = paint.apply(Colour::Blue, "|");
    let arrow = paint.apply(Colour::Blue, "-->");
    let mut text = format!("{blank}{arrow} {}\n", harmless(&place.location.to_string()));
    if let Some((source, marks)) = draw(place).filter(|_| !place.excerpt.is_empty()) {
        let (number, marks) = (paint.apply(Colour::Blue, &number), paint.apply(colour, &marks));
        text += &format!("{blank} {bar}\n{number} {bar} {source}\n{blank} {bar} {marks}\n");
    }
    text
}

/// The line and the marks under it, aligned for tabs and wide characters. miette's own frame is left off, because its
/// heading counts columns in bytes.
fn draw(place: &Place) -> Option<(String, String)> {
    let marked = &place.marked;
    // The blank at the end is something to point at when the place is the end of the line.
    let source = format!("{} ", place.excerpt);
    let width = if marked.is_empty() { source[marked.start..].chars().next()?.len_utf8() } else { marked.len() };
    let diagnostic = MietteDiagnostic::new("").with_label(LabeledSpan::underline((marked.start, width)));
    let report = miette::Report::new(diagnostic).with_source_code(source);
    let mut drawing = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_context_lines(1);
    handler.render_report(&mut drawing, report.as_ref()).ok()?;
    let mut rows = drawing.lines().skip_while(|row| !row.starts_with(" 1 | "));
    let mut next = || Some(rows.next()?.get(" 1 | ".len()..)?.trim_end().to_owned());
    Some((next()?, next()?))
}
