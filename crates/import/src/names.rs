//! Gives out names that etho can spell, keeping the originals wherever it can.

use std::collections::{HashMap, HashSet};

use etho_compiler::ast::is_name;
pub(crate) use etho_compiler::{ast::quoted, spell::call_text as call};
use etho_syntax::Span;

use crate::Value;
use crate::report::Report;

/// The names that are taken in one source.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    taken: HashSet<String>,
    /// Originals that are still to be asked for, which a made-up name must leave free.
    promised: HashSet<String>,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, usize>,
}

/// The built-in functions that translations call, which a call of the same name would hide.
const FUNCTIONS: [&str; 14] =
    ["abs", "ceil", "clamp", "floor", "in", "length", "lerp", "max", "min", "random", "round", "since", "sqrt", "todo"];

impl Names {
    /// For actions, commands, queries and trees, which share one set of names, apart from the keys'.
    pub fn for_calls<'a>(originals: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(&FUNCTIONS, originals)
    }

    /// `reserved` are the built-in names that the translation uses, which a declaration would hide.
    pub fn new<'a>(reserved: &[&str], originals: impl IntoIterator<Item = &'a str>) -> Self {
        let taken = reserved.iter().map(|&name| name.to_owned()).collect();
        Self { taken, promised: originals.into_iter().map(str::to_owned).collect(), numbers: HashMap::new() }
    }

    /// Keeps further built-in names from being hidden.
    pub fn reserve(&mut self, names: &[&str]) {
        self.taken.extend(names.iter().map(|&name| name.to_owned()));
    }

    /// The name for something that the original names. A change gets a warning, since the game binds by name.
    pub fn keep(&mut self, original: &str, place: Span, report: &mut Report) -> String {
        if is_name(original) && self.taken.insert(original.to_owned()) {
            return original.to_owned();
        }
        let name = self.invent(original);
        let why = if is_name(original) { "is taken" } else { "cannot be a name in an expression" };
        report.renamed(place, format!("`{original}` {why}, so it is called `{name}`"));
        name
    }

    /// A free name that is close to `wish`.
    pub fn invent(&mut self, wish: &str) -> String {
        let stem = spellable(wish);
        let number = self.numbers.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            if !self.promised.contains(&name) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

fn spellable(wish: &str) -> String {
    if is_name(wish) {
        return wish.to_owned();
    }
    let words = wish.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    if is_name(&joined) { joined } else { format!("_{joined}") }
}

/// The value of a field that takes a number or an expression.
pub(crate) fn amount(expression: &str) -> Value {
    let plain = expression.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if plain { Value::bare(expression) } else { Value::text(expression) }
}

/// Whether a list of words, with blanks between them, has this one.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
