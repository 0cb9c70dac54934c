//! Edits that put a diagnostic right.

use std::cmp::Reverse;

use crate::index::{FileIndex, Index, TAB_STOP};
use etho_compiler::suggest::{excerpt, nearest};
use etho_compiler::{Diagnostic, FileKind, Report, Severity, Sources};
use etho_syntax::{TextEdit, edit};

use super::edited::Edited;
use super::{Edit, FileRange, Kind, check};

/// What a new key or parameter can be declared as, the most usual first.
const TYPES: [&str; 7] = ["bool", "float", "int", "entity", "vec3", "text", "moment"];

/// For how many parameters a type is sought. Each costs a few checks of the file.
const GUESSES: usize = 6;

const QUOTES: [char; 9] = ['"', '\'', '“', '”', '„', '‘', '’', '«', '»'];

/// One way to put a diagnostic right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// The edits, all in the diagnostic's file.
    pub edits: Vec<Edit>,
}

/// The ways to put right a diagnostic that `sources` get as they are now, the best first.
pub fn fixes(sources: &dyn Sources, diagnostic: &Diagnostic) -> Vec<Fix> {
    let (mut index, path) = (Index::new(sources), diagnostic.location().file());
    let Some(file) = index.open(path) else { return Vec::new() };
    let indexed = index.file(file).clone();
    let mut fixes = Fixes { sources, diagnostic, indexed: &indexed, found: Vec::new() };
    let code = diagnostic.code().name();
    if let Some(edits) = fixes.negation() {
        fixes.add(if edits.len() == 1 { "Write `!`" } else { "Write `!(…)`" }.to_owned(), edits);
    } else if code == "curly-quote" {
        fixes.straighten();
    } else if let Some((bytes, text)) = diagnostic.fix() {
        fixes.add(format!("Write `{}`", excerpt(text.trim())), vec![TextEdit::new(bytes, text)]);
    } else if code == "file-syntax" {
        fixes.punctuate();
    } else if diagnostic.severity() == Severity::Error || code == "useless-allow" {
        fixes.name(&mut index, file);
    } else {
        fixes.warning(code);
    }
    fixes.found
}

struct Fixes<'a> {
    sources: &'a dyn Sources,
    diagnostic: &'a Diagnostic,
    indexed: &'a FileIndex,
    found: Vec<Fix>,
}

impl Fixes<'_> {
    fn add(&mut self, title: String, edits: Vec<TextEdit>) {
        self.found.push(Fix { title, edits: self.edits(edits) });
    }

    fn edits(&self, edits: Vec<TextEdit>) -> Vec<Edit> {
        let place = |bytes| FileRange { file: self.indexed.path.clone(), bytes };
        edits.into_iter().map(|TextEdit { bytes, text }| Edit { place: place(bytes), text }).collect()
    }

    /// The diagnostics that the file would get after the edits.
    fn check_with(&self, edits: Vec<TextEdit>) -> Report {
        check(&Edited::new(self.sources, &self.edits(edits)), std::slice::from_ref(&self.indexed.path))
    }

    fn punctuate(&mut self) {
        let tree = self.indexed.tree.iter().filter(|tree| tree.has_only_punctuation_repairs());
        let repairs =
            Vec::from_iter(tree.flat_map(|tree| &tree.repairs).map(|it| TextEdit::new(it.bytes.clone(), it.text)));
        let title = match repairs.as_slice() {
            [] => return,
            [stray] if stray.text.is_empty() => {
                format!("Remove the stray `{}`", excerpt(&self.indexed.text[stray.bytes.clone()]))
            }
            [missing] => format!("Add the missing `{}`", missing.text),
            _ => "Put the brackets, commas and quotes right".to_owned(),
        };
        if !self.misplaces_bracket(&repairs) {
            self.add(title, repairs);
        }
    }

    /// Whether repairs leave a value that does not fit its place on a line where they put a bracket: a wrong guess.
    fn misplaces_bracket(&self, repairs: &[TextEdit]) -> bool {
        let brackets = repairs.iter().filter(|repair| repair.text.contains([')', ']', '}']));
        let lines = Vec::from_iter(brackets.map(|it| self.indexed.text[..it.bytes.start].matches('\n').count() + 1));
        self.check_with(repairs.to_vec()).diagnostics().iter().any(|found| {
            matches!(found.code().name(), "unknown-field" | "wrong-shape")
                && found.location().file() == self.indexed.path
                && lines.contains(&(found.location().line() as usize))
        })
    }

    /// The edits for a `not`. Before a parenthesis or a minus, it has been taken for an unknown name.
    fn negation(&self) -> Option<Vec<TextEdit>> {
        let place = self.diagnostic.location().bytes();
        let is_not = self.indexed.text.get(place.clone())?.eq_ignore_ascii_case("not")
            && matches!(self.diagnostic.code().name(), "foreign-operator" | "unknown-name");
        is_not.then(|| self.indexed.negation(place.start))?.filter(|edits| !edits.is_empty())
    }

    /// Replaces a curly quote, and the one that closes it.
    fn straighten(&mut self) -> Option<()> {
        let (place, text) = (self.diagnostic.location().bytes(), &self.indexed.text);
        let line = text.get(place.end..)?.split(['\n', '\r']).next()?;
        // Only inside an expression does the diagnostic come with a fix.
        let (straight, close) = match self.diagnostic.fix() {
            Some((_, straight)) => {
                let opens = text.get(place.clone())?.starts_with(['‘', '“', '„']);
                (straight, line.match_indices(QUOTES).next().filter(|(_, quote)| opens && !quote.is_ascii()))
            }
            None => {
                let before = text.get(..place.start)?;
                let starts_line = before.trim_end_matches([' ', '\t']).ends_with('\n');
                let opens = starts_line || before.trim_end().ends_with(['(', '[', '{', ',', ':']);
                ("\"", closing_quote(line).filter(|(_, quote)| opens && *quote != "\""))
            }
        };
        let close = close.map(|(at, quote)| place.end + at..place.end + at + quote.len());
        let edits = [place].into_iter().chain(close).map(|bytes| TextEdit::new(bytes, straight)).collect();
        self.add("Write straight quotes".to_owned(), edits);
        Some(())
    }

    /// Spells an unknown name as one that can stand there, or declares it.
    fn name(&mut self, index: &mut Index, file: u32) -> Option<()> {
        let place = self.diagnostic.location().bytes();
        // The diagnostic may include the name's quotes, or be a path of which only the last part is a name.
        let is_quoted = self.indexed.text.get(place.clone())?.ends_with(['"', '\'']);
        let name_ref = index.name_at(file, place.end.saturating_sub(usize::from(is_quoted)) as u32);
        // It may also cover a whole call, which starts with the name.
        let name_ref = name_ref.or_else(|| index.name_at(file, place.start as u32))?;
        if let Some(variant) = name_ref.targets.first().filter(|target| target.kind == Kind::Variant) {
            let quoted = format!("'{}'", variant.name);
            let is_bare = !is_quoted && self.diagnostic.code().name() == "unknown-name";
            is_bare.then(|| self.add(format!("Write `{quoted}`"), vec![TextEdit::new(name_ref.span.bytes(), &quoted)]));
        }
        if !name_ref.targets.is_empty() || name_ref.declares {
            return None;
        }
        if let Some(meant) = nearest(&name_ref.name, name_ref.choices.iter().map(|choice| &*choice.symbol.name)) {
            let choice = name_ref.choices.iter().find(|choice| choice.symbol.name == meant)?;
            let text =
                if choice.symbol.kind == Kind::Variant || meant.contains(['"', '\\']) { &choice.text } else { meant };
            self.add(format!("Change to `{}`", excerpt(meant)), vec![TextEdit::new(name_ref.span.bytes(), text)]);
        }
        // All ways of declaring the name need the same types, so those are worked out once.
        let mut types = Vec::new();
        for (field, entry) in &name_ref.declarations {
            while types.len() < entry.matches(TAB_STOP).count().min(GUESSES) {
                types.push(self.next_type(field, entry, &types)?);
            }
            let entry = filled(entry, &types);
            let Some(edits) = self.declaration(field, &entry) else { continue };
            self.add(format!("Declare `{}` in `{field}`", excerpt(&entry.replace('"', ""))), edits);
        }
        Some(())
    }

    /// The edits that add `entry` to a top-level field. A new field goes above the nodes.
    fn declaration(&self, field: &str, entry: &str) -> Option<Vec<TextEdit>> {
        edit::add_declaration(self.indexed.tree.as_ref()?.root(), field, entry, &["root", "trees"])
    }

    /// The edits that remove the declaration that the diagnostic is about.
    fn removal(&self) -> Option<Vec<TextEdit>> {
        let sections = self.indexed.tree.as_ref()?.root().entries().filter(|(key, _)| key.content() != "root");
        let mut parts = sections.flat_map(|(_, section)| section.children());
        edit::remove(parts.find(|part| part.bytes().contains(&self.diagnostic.location().bytes().start))?)
    }

    /// The type for the next [`TAB_STOP`] in a declaration: the first of those that leave the fewest errors.
    fn next_type(&self, field: &str, entry: &str, known: &[&'static str]) -> Option<&'static str> {
        let (mut best, mut least) = (TYPES[0], (usize::MAX, Reverse(0)));
        for ty in TYPES {
            let report = self.check_with(self.declaration(field, &filled(entry, &[known, &[ty]].concat()))?);
            // An error in an argument hides one in the whole call, so a wider error is a step forward.
            let score = (
                report.errors().count(),
                Reverse(report.errors().map(|error| error.location().bytes().len()).sum::<usize>()),
            );
            if score < least {
                (best, least) = (ty, score);
            }
            if score.0 == 0 {
                break;
            }
        }
        Some(best)
    }

    fn warning(&mut self, code: &str) {
        if let Some(edits) = self.removal().filter(|_| code.starts_with("unused-")) {
            self.add("Remove the declaration".to_owned(), edits);
        }
        if let Some(edits) =
            self.declaration("allow", &format!("\"{code}\"")).filter(|_| self.indexed.kind == FileKind::Source)
        {
            self.add(format!("Allow `{code}` in this file"), edits);
        }
    }
}

/// The quote that ends a string, in the rest of its line: the first outside parentheses that a value can end with.
fn closing_quote(line: &str) -> Option<(usize, &str)> {
    let mut depth = 0;
    line.match_indices(|letter| QUOTES.contains(&letter) || matches!(letter, '(' | ')')).find(|&(at, mark)| {
        depth += i32::from(mark == "(") - i32::from(mark == ")");
        let next = line[at + mark.len()..].trim_start().chars().next();
        depth <= 0 && mark.starts_with(QUOTES) && next.is_none_or(|next| ",:)]}/".contains(next))
    })
}

/// Puts types in the place of a declaration's [`TAB_STOP`]s.
fn filled(text: &str, types: &[&str]) -> String {
    let known = types.iter().fold(text.to_owned(), |text, ty| text.replacen(TAB_STOP, ty, 1));
    known.replace(TAB_STOP, TYPES[0])
}
