//! Holds each stage of an input to the memory that `docs/formats.md` states, by counting what this thread allocates.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::MEMORY;

const MIB: u64 = 1 << 20;
/// The most that one search holds, while its lists are being moved too.
pub const SEARCH_BYTES: u64 = 320 * MIB;
/// What reading may take for each byte of a file.
const FOR_EACH_BYTE: u64 = 100;
/// What it may take besides: the verifier keeps a flag for each column that a file declares.
const READING: u64 = 4 * MIB;
/// One thread's temporaries.
const TEMPORARIES: u64 = 32 * MIB;

/// The most memory that one stage held at once.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Use {
    pub stage: &'static str,
    pub bytes: u64,
    pub limit: u64,
}

impl Use {
    /// Above 1 if it passed its limit.
    pub fn share(self) -> f64 {
        self.bytes as f64 / self.limit.max(1) as f64
    }
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} held {} bytes, of {} allowed", self.stage, self.bytes, self.limit)
    }
}

#[derive(Default)]
pub(super) struct Meter {
    pub tightest: Use,
}

impl Meter {
    /// Compiling sources of this length.
    pub fn compile<T>(&mut self, length: usize, work: impl FnOnce() -> T) -> T {
        self.stage("compiling", READING + FOR_EACH_BYTE * length as u64, work)
    }

    /// Reading a pack of this length.
    pub fn read<T>(&mut self, length: usize, work: impl FnOnce() -> T) -> T {
        self.stage("reading", READING + FOR_EACH_BYTE * length as u64, work)
    }

    /// Reading a file with agents in it, which are held under its behaviors and under the crowd's.
    pub fn load<T>(&mut self, length: usize, work: impl FnOnce() -> T) -> T {
        self.stage("loading", READING + FOR_EACH_BYTE * length as u64 + 2 * MEMORY, work)
    }

    /// Running a crowd, and loading another in its place. `work` gives what its searches hold, which is allowed apart so
    /// that their large limit hides nothing else.
    pub fn run(&mut self, work: impl FnOnce() -> Vec<usize>) {
        let (searches, bytes) = peak(work);
        let mut limit = 3 * MEMORY + TEMPORARIES;
        for bytes in searches.into_iter().map(|bytes| bytes as u64) {
            self.note(Use { stage: "a search", bytes, limit: SEARCH_BYTES });
            limit += SEARCH_BYTES.min(2 * bytes);
        }
        self.note(Use { stage: "running", bytes, limit });
    }

    fn stage<T>(&mut self, stage: &'static str, limit: u64, work: impl FnOnce() -> T) -> T {
        let (result, bytes) = peak(work);
        self.note(Use { stage, bytes, limit });
        result
    }

    fn note(&mut self, used: Use) {
        if used.share() > self.tightest.share() {
            self.tightest = used;
        }
    }
}

fn peak<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let mut result = None;
    // The counter does not survive a panic that passes through it.
    let counted = allocation_counter::measure(|| result = Some(catch_unwind(AssertUnwindSafe(work))));
    (result.expect("it has run").unwrap_or_else(|panic| resume_unwind(panic)), counted.bytes_max)
}
