//! A crowd's names and texts. Numbers are given once and never change, so handles outlive reloads.

use alloc::{sync::Arc, vec::Vec};

use etho_format::{CallKind, wire::Wire};
use hashbrown::HashTable;

use super::entity_map::mix;
use crate::Text;

/// Strings, numbered in order of first sight.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    strings: Vec<Arc<str>>,
    numbers: HashTable<u32>,
}

fn hash(string: &str) -> u64 {
    string.bytes().fold(1, |so_far, byte| mix(so_far ^ u64::from(byte)))
}

impl Table {
    pub fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| {
            let number = self.strings.len() as u32;
            self.strings.push(string.into());
            self.numbers.insert_unique(hash(string), number, |&known| hash(&self.strings[known as usize]));
            number
        })
    }

    pub fn find(&self, string: &str) -> Option<u32> {
        self.numbers.find(hash(string), |&known| self.get(known) == string).copied()
    }

    /// In the order of their numbers.
    pub fn strings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.strings.iter().map(|string| &**string)
    }

    /// Stores those from this number on as a list of strings.
    pub fn write_from(&self, first: usize, out: &mut Vec<u8>) {
        (self.strings[first..].len() as u64).write(out);
        for string in &self.strings[first..] {
            (string.len() as u64).write(out);
            out.extend_from_slice(string.as_bytes());
        }
    }

    /// Empty for a number that was never given.
    pub fn get(&self, number: u32) -> &str {
        self.strings.get(number as usize).map_or("", |string| string)
    }
}

#[derive(Clone, Debug)]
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
        let mut texts = Table::default();
        texts.intern("");
        Self {
            texts,
            keys: Table::default(),
            calls: Table::default(),
            events: Table::default(),
            tokens: Table::default(),
        }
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
