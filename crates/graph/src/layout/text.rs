//! Wraps and measures text.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Point, point};

/// The width of a column. Common monospaced fonts take 0.55 to 0.602 of their size.
pub const CHARACTER: f32 = 7.25;
/// From one line to the next.
pub const LINE: f32 = 16.0;
const COLUMNS: usize = 38;
/// Lines for one piece of text, and for all in a block. The rest is cut.
const MOST_LINES: (usize, usize) = (5, 16);

#[derive(Clone, Default)]
pub struct Block {
    pub lines: Vec<String>,
    pub size: Point,
}

impl Block {
    pub fn of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let lines = cut(texts.into_iter().flat_map(|text| cut(wrapped(text.as_ref()), MOST_LINES.0)), MOST_LINES.1);
        let columns = lines.iter().map(|line| line.width()).max().unwrap_or(0);
        Self { size: point((columns as f32 * CHARACTER).ceil(), lines.len() as f32 * LINE), lines }
    }
}

fn cut(lines: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = lines.take(most + 1).collect();
    if lines.len() > most {
        lines.truncate(most);
        lines[most - 1].push_str(" …");
    }
    lines
}

/// Breaks before `&&` or `||` if it can, else at a space, else anywhere.
fn wrapped(mut rest: &str) -> impl Iterator<Item = String> {
    let mut indent = Some("");
    std::iter::from_fn(move || {
        let lead = indent?;
        let mut columns = lead.len();
        let overflows = |(_, character): &(usize, char)| {
            columns += character.width().unwrap_or(1).max(1);
            columns > COLUMNS
        };
        let Some((limit, _)) = rest.char_indices().find(overflows) else {
            indent = None;
            return Some(format!("{lead}{rest}"));
        };
        let head = &rest[..limit];
        let is_break = |at: &usize| rest[*at..].starts_with(" && ") || rest[*at..].starts_with(" || ");
        let spaces = || head.rmatch_indices(' ').map(|(at, _)| at).filter(|&at| at > limit / 4);
        let at = spaces().find(is_break).or(spaces().next()).unwrap_or(limit);
        let line = format!("{lead}{}", &rest[..at]);
        (rest, indent) = (rest[at..].trim_start(), Some("  "));
        Some(line)
    })
}
