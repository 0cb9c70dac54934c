//! Edits that put a diagnostic right.

use std::cmp::Reverse;
use std::ops::Range;

use crate::index::{FileIndex, Index, TAB_STOP};
use etho_compiler::suggest::{excerpt, nearest};
use etho_compiler::{Diagnostic, FileKind, Severity, Sources};

use super::edited::Edited;
use super::{Edit, FileRange, Kind, bytes, check, new_index};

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
    let (mut index, path) = (new_index(sources), diagnostic.location().file());
    let Some(file) = index.open(path) else { return Vec::new() };
    let indexed = index.file(file).clone();
    let mut fixes = Fixes { sources, diagnostic, indexed: &indexed, found: Vec::new() };
    let code = diagnostic.code().name();
    if let Some(edits) = fixes.negation() {
        fixes.add(if edits.len() == 1 { "Write `!`" } else { "Write `!(…)`" }.to_owned(), edits);
    } else if code == "curly-quote" {
        fixes.straighten();
    } else if let Some((bytes, text)) = diagnostic.fix() {
        fixes.add(format!("Write `{}`", excerpt(text.trim())), vec![(bytes, text)]);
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
    fn add(&mut self, title: String, edits: Vec<(Range<usize>, &str)>) {
        self.found.push(Fix { title, edits: self.edits(edits) });
    }

    fn edits(&self, edits: Vec<(Range<usize>, &str)>) -> Vec<Edit> {
        let place = |bytes| FileRange { file: self.indexed.path.clone(), bytes };
        edits.into_iter().map(|(bytes, text)| Edit { place: place(bytes), text: text.to_owned() }).collect()
    }

    fn punctuate(&mut self) {
        let repairs = self.indexed.repairs();
        let title = match repairs.as_slice() {
            [] => return,
            [(bytes, "")] => format!("Remove the stray `{}`", excerpt(&self.indexed.text[bytes.clone()])),
            [(_, text)] => format!("Add the missing `{text}`"),
            _ => "Put the brackets, commas and quotes right".to_owned(),
        };
        if !self.misplaces_bracket(&repairs) {
            self.add(title, repairs);
        }
    }

    /// Whether repairs leave a value that does not fit its place on a line where they put a bracket: a wrong guess.
    fn misplaces_bracket(&self, repairs: &[(Range<usize>, &str)]) -> bool {
        let brackets = repairs.iter().filter(|(_, text)| text.contains([')', ']', '}']));
        let lines: Vec<usize> =
            brackets.map(|(at, _)| self.indexed.text[..at.start].matches('\n').count() + 1).collect();
        let edited = Edited::new(self.sources, &self.edits(repairs.to_vec()));
        check(&edited, std::slice::from_ref(&self.indexed.path)).diagnostics().iter().any(|found| {
            matches!(found.code().name(), "unknown-field" | "wrong-shape")
                && found.location().file() == self.indexed.path
                && lines.contains(&(found.location().line() as usize))
        })
    }

    /// The edits for a `not`. Before a parenthesis or a minus, it has been taken for an unknown name.
    fn negation(&self) -> Option<Vec<(Range<usize>, &'static str)>> {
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
        let edits = [place].into_iter().chain(close).map(|bytes| (bytes, straight)).collect();
        self.add("Write straight quotes".to_owned(), edits);
        Some(())
    }

    /// Spells an unknown name as one that can stand there, or declares it.
    fn name(&mut self, index: &mut Index, file: u32) -> Option<()> {
        let place = self.diagnostic.location().bytes();
        // The place may have quotes around the name, and of a path only the last part is a spot.
        let is_quoted = self.indexed.text.get(place.clone())?.ends_with(['"', '\'']);
        let name_ref = index.name_at(file, place.end.saturating_sub(usize::from(is_quoted)) as u32);
        // It may also be a whole call.
        let name_ref = name_ref.or_else(|| index.name_at(file, place.start as u32))?;
        if let Some(variant) = name_ref.targets.first().filter(|target| target.kind == Kind::Variant) {
            let quoted = format!("'{}'", variant.name);
            let is_bare = !is_quoted && self.diagnostic.code().name() == "unknown-name";
            is_bare.then(|| self.add(format!("Write `{quoted}`"), vec![(bytes(name_ref.span), &quoted)]));
        }
        if !name_ref.targets.is_empty() || name_ref.declares {
            return None;
        }
        if let Some(meant) = nearest(&name_ref.name, name_ref.choices.iter().map(|choice| &*choice.symbol.name)) {
            let choice = name_ref.choices.iter().find(|choice| choice.symbol.name == meant)?;
            let text =
                if choice.symbol.kind == Kind::Variant || meant.contains(['"', '\\']) { &choice.text } else { meant };
            self.add(format!("Change to `{}`", excerpt(meant)), vec![(bytes(name_ref.span), text)]);
        }
        // What is open in one way of declaring the name is open in the others, so it is worked out once.
        let mut types = Vec::new();
        for (field, entry) in &name_ref.declarations {
            let Some(addition) = self.indexed.addition(field, entry) else { continue };
            while types.len() < entry.matches(TAB_STOP).count().min(GUESSES) {
                types.push(self.next_type(&addition, &types));
            }
            let shown = filled(entry, &types).replace('"', "");
            let title = format!("Declare `{}` in `{field}`", excerpt(&shown));
            self.found.push(Fix { title, edits: self.insertions(&addition, &types) });
        }
        Some(())
    }

    /// The edits of an addition, with `types` in its open places.
    fn insertions(&self, addition: &[(usize, String)], types: &[&str]) -> Vec<Edit> {
        addition.iter().flat_map(|&(at, ref text)| self.edits(vec![(at..at, &filled(text, types))])).collect()
    }

    /// The type for the next open place of a declaration: the first of those that leave the fewest errors.
    fn next_type(&self, addition: &[(usize, String)], known: &[&'static str]) -> &'static str {
        let (mut best, mut least) = (TYPES[0], (usize::MAX, Reverse(0)));
        for ty in TYPES {
            let edits = self.insertions(addition, &[known, &[ty]].concat());
            let report = check(&Edited::new(self.sources, &edits), std::slice::from_ref(&self.indexed.path));
            let errors = || report.diagnostics().iter().filter(|found| found.severity() == Severity::Error);
            // An error in an argument hides one in the whole call, so a wider error is a step forward.
            let score =
                (errors().count(), Reverse(errors().map(|error| error.location().bytes().len()).sum::<usize>()));
            if score < least {
                (best, least) = (ty, score);
            }
            if score.0 == 0 {
                break;
            }
        }
        best
    }

    fn warning(&mut self, code: &str) {
        if code.starts_with("unused-")
            && let Some(removal) = self.indexed.removal(self.diagnostic.location().bytes().start)
        {
            self.add("Remove the declaration".to_owned(), removal.into_iter().map(|bytes| (bytes, "")).collect());
        }
        if self.indexed.kind == FileKind::Source
            && let Some(addition) = self.indexed.addition("allow", &format!("\"{code}\""))
        {
            self.found
                .push(Fix { title: format!("Allow `{code}` in this file"), edits: self.insertions(&addition, &[]) });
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

/// Puts types in the open places of a declaration.
fn filled(text: &str, types: &[&str]) -> String {
    let known = types.iter().fold(text.to_owned(), |text, ty| text.replacen(TAB_STOP, ty, 1));
    known.replace(TAB_STOP, TYPES[0])
}
