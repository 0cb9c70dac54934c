//! The way from an offset in the content of a string back to its file.

use etho_syntax::literal::Escape;
use etho_syntax::{Form, SyntaxNode};

use crate::ast;
use crate::diagnostic::Problem;
use crate::ir::Span;

/// Maps spans in the content of one string to spans in its file.
#[derive(Clone, Debug, Default)]
pub struct StringSpans {
    /// What is between the quotes.
    body: Span,
    /// After each escape: the offset in the content, and the offset in the body.
    shifts: Vec<(usize, usize)>,
}

impl StringSpans {
    /// For a string that is the whole of its file.
    pub fn whole(body: Span) -> Self {
        Self { body, shifts: Vec::new() }
    }

    /// For a string in a file. Any other value is taken as it is written.
    pub fn of(place: SyntaxNode) -> Self {
        if place.form() != Form::Text {
            return Self::whole(place.span());
        }
        let (mut content, mut done) = (0, 0);
        let shifts = place.escapes().map(|(bytes, escape)| {
            content += bytes.start - done + if let Escape::Letter(letter) = escape { letter.len_utf8() } else { 0 };
            done = bytes.end;
            (content, done)
        });
        Self { body: place.inner_span(), shifts: shifts.collect() }
    }

    /// All that is between the quotes.
    pub fn all(&self) -> Span {
        self.body
    }

    /// An error in the content, as a problem in the file.
    pub fn problem(&self, error: ast::Error) -> Problem {
        let fix = error.fix.map(|(span, text)| (self.span(span), text));
        Problem { fix, ..Problem::new(error.code, self.span(error.span), error.message).maybe_help(error.help) }
    }

    /// Where a span of the content lies in the file.
    pub fn span(&self, span: ast::Span) -> Span {
        let offset = |at: usize| {
            let passed = &self.shifts[..self.shifts.partition_point(|(content, _)| *content <= at)];
            let (content, body) = passed.last().copied().unwrap_or((0, 0));
            (self.body.start + (body + at - content) as u32).min(self.body.end)
        };
        Span { start: offset(span.start), end: offset(span.end), ..self.body }
    }
}
