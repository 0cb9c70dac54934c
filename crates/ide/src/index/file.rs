//! What one file declares and holds.

use std::ops::Range;
use std::sync::Arc;

use super::string_kind::StringKind;
use super::structure::Word;
use super::{Kind, Symbol, TAB_STOP};
use etho_compiler::FileKind;
use etho_compiler::ast;
use etho_compiler::ir::Span;
use etho_compiler::read::{FileSchema, StringSpans};
use etho_syntax::{Notation, TextEdit, Tree, literal::quote};

/// One file.
pub struct FileIndex {
    /// Its path, as it was first asked for.
    pub path: String,
    /// Its decoded text.
    pub text: Arc<str>,
    /// What its name says that it is.
    pub kind: FileKind,
    /// Its `about`, or else the comment that it starts with.
    pub about: String,
    /// The paths of the sources that it names.
    pub links: Vec<String>,
    /// Its outline.
    pub items: Vec<Item>,
    /// All that it declares, but for the elements of loops inside expressions.
    pub symbols: Vec<Arc<Symbol>>,
    /// The strings and words that stand where the model has no place for them, with what they say.
    pub unread: Vec<(Span, String)>,
    pub(super) notation: Notation,
    pub(super) schema: &'static FileSchema,
    /// `None` if it could not be parsed even with recovery.
    pub tree: Option<Tree>,
    pub(super) strings: Vec<CodeString>,
    pub(super) words: Vec<Word>,
}

/// An entry of a file's outline.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it is.
    pub kind: Kind,
    /// Its name.
    pub name: String,
    /// Its type, or what it holds.
    pub detail: String,
    /// All of it.
    pub bytes: Range<usize>,
    /// Its name, or what it starts with.
    pub head: Range<usize>,
    /// What is inside it.
    pub children: Vec<Item>,
}

/// A string that holds names.
pub(super) struct CodeString {
    pub text: String,
    pub spans: StringSpans,
    /// It is a bare word so far, where a string belongs.
    pub unquoted: bool,
    pub holds: StringKind,
    pub context: Arc<Context>,
}

/// What surrounds a string.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// A tree's parameters and the elements of `each`, innermost last.
    pub locals: Vec<Arc<Symbol>>,
    /// Where the nearest machine starts; in a test file, where the test does.
    pub within: Option<Span>,
    /// It is in a tree or an action set, whose surroundings depend on where that is used.
    pub reused: bool,
    pub in_planner: bool,
    /// In a transition: the patterns of its `on`.
    pub patterns: Option<Vec<String>>,
    /// In a test or a scene: the paths of the behaviors that are meant.
    pub behaviors: Vec<String>,
}

impl CodeString {
    /// `content` as it is written in this string.
    pub fn written(&self, content: &str) -> String {
        // RON reads JSON's escapes too. A tab stop is for the editor, and is not written.
        let pieces = Vec::from_iter(content.split(TAB_STOP).map(|piece| quote(piece, Notation::Json)));
        let escaped = Vec::from_iter(pieces.iter().map(|it| &it[1..it.len() - 1])).join(&TAB_STOP.to_string());
        if self.unquoted { format!("\"{escaped}\"") } else { escaped }
    }
}

impl FileIndex {
    /// Where its first syntax error is, if it has one. `file` is its number.
    pub(super) fn syntax_error(&self, file: u32) -> Option<Span> {
        let start = self.tree.as_ref().map_or(Some(0), |it| Some(it.repairs.first()?.bytes.start as u32))?;
        Some(Span { file, start, end: start })
    }

    /// The edits that write the `not` at `offset` with `!`, if one is there.
    pub fn negation(&self, offset: usize) -> Option<Vec<TextEdit>> {
        let string = self.strings.iter().find(|string| string.spans.all().bytes().contains(&offset))?;
        let text = string.text.to_ascii_lowercase();
        let mut words = text.match_indices("not").map(|(start, word)| ast::Span { start, end: start + word.len() });
        let word = words.find(|&word| string.spans.span(word).start as usize == offset)?;
        let edits = ast::negation(&string.text, word).into_iter();
        Some(edits.map(|(span, text)| TextEdit::new(string.spans.span(span).bytes(), text)).collect())
    }

    /// The text of a span of this file.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.bytes()).unwrap_or_default()
    }
}

/// The comment lines just above an entry that starts its line, or else the comment that follows it there.
pub(super) fn comment(text: &str, entry: Span) -> String {
    let words = |line: &str| Some(line.trim().strip_prefix("//")?.trim_start_matches('/').trim().to_owned());
    let before = text[..entry.start as usize].trim_end_matches([' ', '\t']);
    if !before.ends_with('\n') {
        return String::new();
    }
    let mut above: Vec<String> = before.lines().rev().map_while(words).collect();
    above.reverse();
    let after = text[entry.end as usize..].trim_start_matches([' ', '\t', ',']);
    above.extend(after.starts_with("//").then(|| words(after.lines().next()?)).flatten());
    above.join("\n")
}
