//! Finding the memory of a word operand.

use alloc::vec::Vec;

use etho_format::{Word, WordKind};

use super::Exec;
use crate::store::{Block, Chunk};
use crate::value::Words;

/// A word column, to be read.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    chunks: &'a [Chunk],
    /// Zero for a constant, whose one chunk serves every group; otherwise all ones.
    groups: usize,
}

impl<'a> Source<'a> {
    pub const ZERO: Source<'static> = Source { chunks: &[Chunk::ZERO], groups: 0 };

    /// The first of the chunks, for every group.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn constant(chunks: &'a [Chunk]) -> Self {
        Self { chunks, groups: 0 }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn varying(chunks: &'a [Chunk]) -> Self {
        Self { chunks, groups: usize::MAX }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn group(self, group: usize) -> &'a [u32; 64] {
        &self.chunks[group & self.groups].0
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn lane(self, lane: usize) -> u32 {
        self.group(lane / 64)[lane % 64]
    }
}

/// All the words that code can read.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    pub constants: &'a [Chunk],
    pub block: &'a Block,
    pub temporaries: &'a [Vec<Chunk>],
}

impl<'a> Columns<'a> {
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn source(self, word: Word) -> Source<'a> {
        match word.kind() {
            WordKind::Constant => Source::constant(&self.constants[word.index()..]),
            WordKind::State => Source::varying(&self.block.words[word.index() * self.block.width..]),
            WordKind::Temporary => Source::varying(&self.temporaries[word.index()]),
        }
    }

    /// One lane of a value that takes up to three words.
    #[inline]
    pub fn words(self, words: &[Word], lane: usize) -> Words {
        core::array::from_fn(|index| words.get(index).map_or(0, |&word| self.source(word).lane(lane)))
    }
}

impl Exec<'_, '_> {
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn columns(&self) -> Columns<'_> {
        Columns { constants: self.code.constants, block: self.block, temporaries: &self.scratch.temporaries }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn read(&self, word: Word, lane: usize) -> u32 {
        self.columns().source(word).lane(lane)
    }

    /// The memory of a state word or a temporary.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn target(&mut self, word: Word) -> &mut [Chunk] {
        match word.kind() {
            WordKind::State => &mut self.block.words[word.index() * self.block.width..],
            _ => &mut self.scratch.temporaries[word.index()],
        }
    }

    #[cfg_attr(not(etho_small), inline(always))]
    pub fn write(&mut self, word: Word, lane: usize, value: u32) {
        self.target(word)[lane / 64].0[lane % 64] = value;
    }

    /// Lends out a temporary while the other columns are read. The verifier has seen that it is not among them.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn produce(&mut self, to: Word, fill: impl FnOnce(&Self, &mut [Chunk])) {
        let mut chunks = core::mem::take(&mut self.scratch.temporaries[to.index()]);
        fill(self, &mut chunks);
        self.scratch.temporaries[to.index()] = chunks;
    }

    /// Two different columns, one to modify and one to read.
    #[cfg_attr(not(etho_small), inline(always))]
    pub fn target_and_source(&mut self, to: Word, from: Word) -> Option<(&mut [Chunk], Source<'_>)> {
        let (width, state, temporaries) = (self.block.width, &mut self.block.words, &mut self.scratch.temporaries);
        let column = |word: Word| word.index() * width..(word.index() + 1) * width;
        let constant = || Source::constant(&self.code.constants[from.index()..]);
        Some(match (to.kind(), from.kind()) {
            (WordKind::State, WordKind::Constant) => (&mut state[column(to)], constant()),
            (WordKind::State, WordKind::Temporary) => {
                (&mut state[column(to)], Source::varying(&temporaries[from.index()]))
            }
            (WordKind::State, WordKind::State) => {
                let [to, from] = state.get_disjoint_mut([column(to), column(from)]).ok()?;
                (to, Source::varying(from))
            }
            (_, WordKind::Constant) => (&mut temporaries[to.index()], constant()),
            (_, WordKind::State) => (&mut temporaries[to.index()], Source::varying(&state[column(from)])),
            (_, WordKind::Temporary) => {
                let [to, from] = temporaries.get_disjoint_mut([to.index(), from.index()]).ok()?;
                (to, Source::varying(from))
            }
        })
    }
}
