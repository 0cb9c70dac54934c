//! What the game has answered in predicted states. A search asks each query once, so it sees one world however long it
//! takes, and its result can be checked later by asking again.

use alloc::vec::Vec;

use super::domain::Domain;
use super::evaluate::Oracle;
use super::search::States;
use crate::value::joined;

/// A log stops growing past this many words. Further queries are asked afresh each time.
const FULL: usize = 1 << 18;

#[derive(Clone, Debug, Default)]
pub(super) struct QueryLog {
    /// For each query: the call with the number of its arguments in the high half, the arguments padded to the
    /// domain's most, and two words of reply.
    log: Vec<u64>,
    /// The log without its replies, for look-up.
    asked: States,
    key: Vec<u64>,
    args: Vec<u32>,
}

/// The length of one entry of a log.
pub(super) fn entry_words(domain: &Domain) -> usize {
    1 + domain.query_words + 2
}

fn reply(entry: &[u64]) -> [u32; 3] {
    let [first, last] = [entry[entry.len() - 2], entry[entry.len() - 1]];
    [first as u32, (first >> 32) as u32, last as u32]
}

impl QueryLog {
    pub fn log(&self) -> &[u64] {
        &self.log
    }

    pub fn clear(&mut self) {
        self.log.clear();
    }

    /// Replaces its contents with a log that was stored.
    pub fn restore(&mut self, domain: &Domain, log: &[u64]) {
        self.clear();
        for entry in log.chunks_exact(entry_words(domain)) {
            self.key.clear();
            self.key.extend_from_slice(&entry[..entry.len() - 2]);
            self.look_up(|| reply(entry));
        }
    }

    /// Remembers what `ask` says, unless it is known.
    pub fn get(&mut self, domain: &Domain, call: u32, args: &[u32], ask: impl FnOnce() -> [u32; 3]) -> [u32; 3] {
        self.key.clear();
        self.key.push(joined(call, args.len() as u32));
        self.key.extend(args.iter().map(|&arg| u64::from(arg)));
        self.key.resize(1 + domain.query_words, 0);
        self.look_up(ask)
    }

    fn look_up(&mut self, ask: impl FnOnce() -> [u32; 3]) -> [u32; 3] {
        let width = self.key.len() + 2;
        if self.log.len() >= FULL {
            return ask();
        } else if self.log.is_empty() {
            self.asked.reset(&self.key);
        } else if let (known, false) = self.asked.intern(&self.key, &mut 0) {
            return reply(&self.log[known as usize * width..][..width]);
        }
        let words = ask();
        self.log.extend_from_slice(&self.key);
        self.log.extend([joined(words[0], words[1]), words[2].into()]);
        words
    }

    /// Whether the game would still say all that is in a log. It asks in the same order and stops at the first
    /// difference, so it asks nothing that a new search would not.
    pub fn still_holds(&mut self, domain: &Domain, log: &[u64], oracle: &mut dyn Oracle) -> bool {
        log.len() < FULL
            && log.chunks_exact(entry_words(domain)).all(|entry| {
                self.args.clear();
                self.args.extend(entry[1..][..(entry[0] >> 32) as usize].iter().map(|&arg| arg as u32));
                oracle.ask(entry[0] as u32, &self.args) == reply(entry)
            })
    }
}
