//! The sizes past which the compiler refuses a source. `docs/files.md` states them.

pub use etho_syntax::{BRACKET_DEPTH, FILE_VALUES};

/// Bytes in one file, as saved.
pub const FILE_BYTES: usize = 32 << 20;
/// Nodes and states inside one another, after trees are expanded.
pub const NODE_DEPTH: u32 = 250;
/// Nodes, states and transitions in one behavior, after trees are expanded.
pub const NODES: u64 = 250_000;
/// Levels of one expression, after a tree's arguments are put in.
pub const EXPRESSION_DEPTH: u32 = 256;
/// Names, literals and symbols in one string.
pub const STRING_TOKENS: u32 = 100_000;
/// Bytes of strings in the nodes of one behavior, after trees are expanded.
pub const EXPRESSION_BYTES: u64 = 32 << 20;
/// Terms that defs and the arguments of trees add to one behavior, counted at each use.
pub const ARGUMENT_TERMS: u64 = 2_000_000;
/// Terms of one use of a def, with the defs in it written out: as many as one string could hold.
pub const DEF_TERMS: u64 = STRING_TOKENS as u64;
/// Loops over lists, such as `any` and `best`, inside one another.
pub const FOLD_DEPTH: u32 = 4;
/// Elements in a list.
pub const LIST_CAPACITY: u32 = 1024;
/// The highest `max_events`.
pub const MAX_EVENTS: u32 = 1024;
/// The highest `max_steps`.
pub const MAX_STEPS: u32 = 65_536;
/// Errors reported for one file. Each may search all names for the nearest, so more would take too long.
pub const ERRORS: usize = 200;
