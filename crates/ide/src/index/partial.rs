//! Parses as much of a half-typed string as can be made out.

use etho_compiler::ast;

/// What may be missing at the end of a string, in the order in which it is tried.
const FILLERS: [&str; 9] = [")", "]", " _", " :", " ,", " in", " 1", " ..", " ("];
const ATTEMPTS: usize = 32;

/// Parses `text`, cut off at its first mistake and filled up until it is whole. Also gives how many of its bytes were
/// kept, if not all is well; spans past those are of fillers.
pub(super) fn parse<T>(text: &str, parse: impl Fn(&str) -> ast::Result<T>) -> Option<(T, Option<usize>)> {
    let mut error = match parse(text) {
        Ok(parsed) => return Some((parsed, None)),
        Err(error) => error,
    };
    let (mut text, mut kept, mut closed_quote) = (text.to_owned(), text.len(), false);
    for _ in 0..ATTEMPTS {
        let rest = text.get(error.span.start..)?;
        if rest.trim().is_empty() {
            let fits = |longer: &String| parse(longer).err().is_none_or(|error| error.span.start >= longer.len());
            text = FILLERS.iter().map(|filler| format!("{text}{filler}")).find(fits)?;
        } else if rest.starts_with('\'') && error.span.end == text.len() && !closed_quote {
            // The text is taken to end with its first word, since what follows is more likely code.
            let word = rest.find([' ', ')', ',']).unwrap_or(rest.len());
            text.truncate(error.span.start + word);
            (kept, closed_quote) = (kept.min(text.len()), true);
            text.push('\'');
        } else {
            text.truncate(error.span.start);
            kept = kept.min(text.len());
        }
        match parse(&text) {
            Ok(parsed) => return Some((parsed, Some(kept))),
            Err(next) => error = next,
        }
    }
    None
}
