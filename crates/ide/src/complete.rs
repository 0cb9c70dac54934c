//! What can be typed at a place.

use std::collections::HashSet;
use std::ops::Range;

use crate::index::{Choice, TAB_STOP, read_text};
use etho_compiler::Sources;

use super::{Description, Kind};
use crate::index::Index;

/// All that can stand at a place, the most likely first. The editor narrows it down by what has been typed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// What has been typed of the name so far, which a completion replaces. It ends at the cursor.
    pub bytes: Range<usize>,
    /// The choices.
    pub items: Vec<Completion>,
}

/// One choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// Its name.
    pub label: String,
    /// What to insert, with the quotes and brackets that it needs: `Guard(when: "", run: )`.
    pub text: String,
    /// The offsets in `text` at which something is still to be typed, in order.
    pub stops: Vec<usize>,
    /// What it is.
    pub description: Description,
}

/// The nodes, fields, values, paths or names that can be typed at `offset`. The file need not parse.
pub fn complete(sources: &dyn Sources, file: &str, offset: usize) -> Completions {
    choices(sources, file, offset).unwrap_or_default()
}

fn choices(sources: &dyn Sources, file: &str, offset: usize) -> Option<Completions> {
    let mut text = read_text(sources, file)?;
    let offset = text.floor_char_boundary(offset);
    // With one more letter there is always a word at the cursor, even where nothing has been typed yet.
    text.insert(offset, '_');
    let mut index = Index::new(sources);
    let file = index.open_as(file, &text)?;
    let mut name_ref =
        index.name_at(file, offset as u32 + 1).or_else(|| index.name_past_mistake(file, offset as u32 + 1))?;
    let bytes = name_ref.span.start as usize..offset;
    if text.get(bytes.clone())?.contains(['\n', '\r']) {
        return None;
    }
    // A variant is offered only where its enum is expected, so it is more likely than any key.
    name_ref.choices.sort_by_key(|choice| choice.symbol.kind != Kind::Variant);
    let mut seen = HashSet::new();
    name_ref.choices.retain(|choice| seen.insert((choice.symbol.name.clone(), choice.symbol.kind)));
    Some(Completions { bytes, items: name_ref.choices.iter().map(Completion::of).collect() })
}

impl Completion {
    fn of(Choice { symbol, text }: &Choice) -> Self {
        let stops =
            text.match_indices(TAB_STOP).enumerate().map(|(earlier, (at, _))| at - earlier * TAB_STOP.len_utf8());
        let (label, description) = (symbol.name.clone(), Description::of(symbol));
        Self { label, text: text.replace(TAB_STOP, ""), stops: stops.collect(), description }
    }
}
