//! Caps that the verifier enforces and the executor relies on.

/// State of one agent, in bytes, its event queue included.
pub const AGENT_BYTES: u64 = 4 << 20;
/// Bit columns of one behavior, temporaries included.
pub const BITS: u32 = 1 << 19;
/// Temporary 32-bit columns of one program.
pub const TEMPORARIES: u32 = 1 << 13;
/// Elements of a list, and events for which an agent has room of its own.
pub const CAPACITY: u32 = 1024;
/// Events waiting for one agent, in its own room or in the crowd's pool. Together they take at most [`AGENT_BYTES`].
pub const WAITING_EVENTS: u32 = 1 << 16;
/// Loops inside one another.
pub const LOOP_DEPTH: usize = 8;
/// Rounds of a loop's body, multiplied through the loops around it.
pub const LOOP_ROUNDS: u64 = 1 << 24;
/// States inside one another.
pub const STATE_DEPTH: usize = 512;
/// Actions of one agent that can run at the same time.
pub const TRACKS: u32 = 1 << 17;
/// Steps of one settling of a machine.
pub const SETTLE_STEPS: u32 = 1000;
/// Work of one machine for one agent in one think, in rounds of loops over lists and their like.
pub const MACHINE_WORK: u32 = 1 << 26;
/// Raised events waiting in one machine: as many as one settling can hear.
pub const RAISED_EVENTS: u32 = SETTLE_STEPS;
