//! The words for a text that is not well formed.

use etho_syntax::{Error, ErrorKind, Notation};

use crate::diagnostic::Problem;
use crate::diagnostic::codes::{CURLY_QUOTE, DECIMAL_COMMA, FILE_SYNTAX, FILE_TOO_LARGE, MERGE_CONFLICT, TOO_DEEP};
use crate::ir::Span;
use crate::limits;
use crate::suggest::excerpt;

const CURLY: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

/// Explains why the `text` of file number `file` could not be parsed.
pub(super) fn explain(error: &Error, file: u32, text: &str, notation: Notation) -> Problem {
    let (span, written) = (Span::new(file, error.bytes.clone()), &text[error.bytes.clone()]);
    let problem = |code, message: &str, help: &str| Problem::new(code, span, message).help(help);
    // The marks of a merge are the cause of whatever error they come after.
    let mut marks = ["<<<<<<<", ">>>>>>>", "======="].into_iter().flat_map(|mark| text.match_indices(mark));
    if let Some((at, mark)) = marks.find(|(at, _)| *at == 0 || text[..*at].ends_with(['\n', '\r'])) {
        let help = "keep one side, and delete the other and the lines with `<<<<<<<`, `=======` and `>>>>>>>`";
        let span = Span::new(file, at..at + mark.len());
        return Problem::new(&MERGE_CONFLICT, span, "this file has an unfinished merge conflict").help(help);
    }
    let curly_quote = |(at, quote): (usize, &str)| {
        let start = error.bytes.start + at;
        Problem::new(&CURLY_QUOTE, Span::new(file, start..start + quote.len()), format!("`{quote}` is a curly quote"))
            .help("a string goes in straight double quotes: `\"`")
    };
    match &error.kind {
        ErrorKind::Empty => {
            let least = if notation == Notation::Ron { "(root: Idle)" } else { r#"{"root": "Idle"}"# };
            problem(&FILE_SYNTAX, "this file is empty", &format!("a behavior can be just `{least}`"))
        }
        ErrorKind::Expected(..) if written.starts_with(CURLY) => curly_quote((0, written)),
        ErrorKind::Expected(expected, _) => unexpected(error, span, expected, text, notation),
        ErrorKind::UnclosedBracket(bracket) => {
            let help = format!("a `{}` is missing", error.open.map_or(')', |(_, close)| close));
            problem(&FILE_SYNTAX, &format!("this `{bracket}` is still open at the end of the file"), &help)
        }
        ErrorKind::UnclosedString => match written.match_indices(['”', '“']).next() {
            Some(quote) => curly_quote(quote),
            None => problem(&FILE_SYNTAX, &error.to_string(), "end it with `\"`"),
        },
        ErrorKind::UnclosedComment => problem(&FILE_SYNTAX, &error.to_string(), "end it with `*/`"),
        ErrorKind::DecimalComma => decimal_comma(span, written),
        ErrorKind::TooDeep => {
            let help = format!("nodes and states can be nested {} deep", limits::NODE_DEPTH);
            problem(&TOO_DEEP, &format!("more than {} brackets are open here", limits::BRACKET_DEPTH), &help)
        }
        ErrorKind::TooManyValues => problem(&FILE_TOO_LARGE, &error.to_string(), super::SPLIT_IT),
    }
}

fn unexpected(error: &Error, span: Span, expected: &str, text: &str, notation: Notation) -> Problem {
    let ((before, rest), found) = (text.split_at(error.bytes.start), &text[error.bytes.clone()]);
    let problem = Problem::new(&FILE_SYNTAX, span, format!("expected {expected}, found `{}`", excerpt(found)));
    let open = error.open.map(|(at, close)| (Span::new(span.file, at..at + 1), close));
    let between_values = expected.starts_with("`,`");
    match (found, open) {
        ("(", _) if notation == Notation::Json => {
            problem.help("JSON has no parentheses; if this file is RON, end its name in `.ron`")
        }
        ("'", _) => problem.help("a string goes in double quotes"),
        ("`", _) if rest.starts_with("```") => problem.help("this is a Markdown code fence; delete its line"),
        ("\u{1b}", _) => problem.help("this is a terminal's colour code; copy the text again without colours"),
        ("#", _) => problem.help("a comment starts with `//`"),
        ("=", _) => problem.help("write `:` between a field and its value"),
        (";", _) => problem.help("write `,` between values"),
        (",", Some(_)) => problem.help("remove this comma, or put a value before it"),
        (")" | "]" | "}", Some((bracket, close))) if !found.starts_with(close) => {
            problem.related(bracket, format!("this is waiting for its `{close}`"))
        }
        (":", Some((bracket, _))) => problem
            .help("fields go in parentheses in RON and in braces in JSON, and every one has a name")
            .related(bracket, "this holds values without names"),
        (")" | "]" | "}" | ",", None) => problem.help("a bracket before this one closes too early"),
        ("<" | ">" | "!" | "&" | "|" | "*" | "+" | "-" | "/" | ".", _) => {
            problem.help("an expression goes in double quotes")
        }
        _ if between_values && before.ends_with('"') => {
            problem.help("a quote ends the string just before; text inside an expression goes in single quotes")
        }
        _ if between_values => problem.help("a comma is probably missing before this"),
        _ => problem,
    }
}

/// The error for `written`, which is two numbers with a comma between them.
pub(super) fn decimal_comma(span: Span, written: &str) -> Problem {
    let meant = written.replace(' ', "").replace(',', ".");
    Problem::new(&DECIMAL_COMMA, span, "a number is written with a decimal point, not a comma")
        .help(format!("write `{}`", excerpt(&meant)))
        .fix(meant)
}
