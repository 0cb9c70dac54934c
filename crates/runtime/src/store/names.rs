//! A crowd's names and texts. Numbers are given once and never change, so handles outlive reloads.

use alloc::{sync::Arc, vec::Vec};

use etho_format::{CallKind, wire::Wire};
use hashbrown::HashTable;

use super::entity_map::mix;
use crate::Text;

/// Strings, numbered in order of first sight.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// The first strings, if they are a pack's. The other fields have the rest.
    #[cfg(not(etho_small))]
    shared: Option<Arc<Table>>,
    strings: Vec<Arc<str>>,
    numbers: HashTable<u32>,
}

fn hash(string: &str) -> u64 {
    string.bytes().fold(1, |so_far, byte| mix(so_far ^ u64::from(byte)))
}

impl Table {
    pub fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| {
            let position = self.strings.len() as u32;
            self.strings.push(string.into());
            self.numbers.insert_unique(hash(string), position, |&known| hash(&self.strings[known as usize]));
            self.shared_strings().len() as u32 + position
        })
    }

    fn shared(&self) -> Option<&Self> {
        #[cfg(etho_small)]
        return None;
        #[cfg(not(etho_small))]
        self.shared.as_deref()
    }

    fn shared_strings(&self) -> &[Arc<str>] {
        self.shared().map_or(&[], |shared| &shared.strings)
    }

    pub fn find(&self, string: &str) -> Option<u32> {
        self.shared().and_then(|shared| shared.find(string)).or_else(|| {
            let position = self.numbers.find(hash(string), |&known| *self.strings[known as usize] == *string)?;
            Some(self.shared_strings().len() as u32 + position)
        })
    }

    /// In the order of their numbers.
    pub fn strings(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..(self.shared_strings().len() + self.strings.len()) as u32).map(|number| self.get(number))
    }

    /// Stores those from this number on as a list of strings.
    pub fn write_from(&self, first: usize, out: &mut Vec<u8>) {
        let numbers = first as u32..self.strings().len() as u32;
        (numbers.len() as u64).write(out);
        for string in numbers.map(|number| self.get(number)) {
            (string.len() as u64).write(out);
            out.extend_from_slice(string.as_bytes());
        }
    }

    /// Empty for a number that was never given.
    pub fn get(&self, number: u32) -> &str {
        let (shared, number) = (self.shared_strings(), number as usize);
        shared.get(number).or_else(|| self.strings.get(number - shared.len())).map_or("", |string| string)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub texts: Table,
    pub keys: Table,
    /// Each name begins with a letter for its kind, so that one numbering serves all three.
    calls: Table,
    pub events: Table,
    pub tokens: Table,
}

impl Names {
    pub fn new() -> Self {
        let mut names = Self::default();
        names.texts.intern("");
        names
    }

    /// Lets the clones that are made from now on share the memory of the present names.
    #[cfg(not(etho_small))]
    pub fn share(&mut self) {
        for table in self.tables_mut() {
            table.shared = Some(Arc::new(core::mem::take(table)));
        }
    }

    /// Whether these began as a clone of some [shared](Names::share) names, and so give them the same numbers.
    #[cfg(not(etho_small))]
    pub fn extends(&self, shared: &Self) -> bool {
        self.keys.shared.as_ref().zip(shared.keys.shared.as_ref()).is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }

    /// In the order in which recordings store them.
    pub fn tables(&self) -> [&Table; 5] {
        [&self.texts, &self.keys, &self.calls, &self.events, &self.tokens]
    }

    pub fn tables_mut(&mut self) -> [&mut Table; 5] {
        [&mut self.texts, &mut self.keys, &mut self.calls, &mut self.events, &mut self.tokens]
    }

    pub fn text(&mut self, text: &str) -> Text {
        Text(self.texts.intern(text))
    }

    pub fn call(&mut self, kind: CallKind, name: &str) -> u32 {
        match kind {
            CallKind::Event => self.events.intern(name),
            _ => self.calls.intern(&alloc::format!("{}{name}", kind as u8)),
        }
    }

    pub fn call_name(&self, call: u32) -> &str {
        self.calls.get(call).get(1..).unwrap_or_default()
    }
}
