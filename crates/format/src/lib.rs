//! The bytecode and pack format of etho: the opcode table, writer, reader, verifier and disassembler.
//!
//! This crate exists to serve `etho-compiler` and `etho-runtime`. The bytes that it reads are stable; its Rust
//! interface is not. Games should use `etho-runtime`.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod angles;
pub mod branching;
pub mod container;
mod disassemble;
mod error;
mod float_mode;
pub mod limits;
pub mod math;
mod op;
mod pack;
mod planner;
mod program;
mod register;
mod scalar;
mod schema;
mod verify;
pub mod wire;

pub use disassemble::disassemble;
pub use error::Error;
pub use float_mode::DefaultFloatMode;
pub use op::{Access, Builtin, Delivery, Op, Operand, ProbeKind, Table, Update};
pub use pack::{Behavior, DebugInfo, PACK, Pack, SourcePosition};
pub use planner::{
    ActionGroup, Clause, Effect, GoalElement, PlanAction, PlanGoal, PlanList, Planner, PlannerFeatures, Term,
};
pub use program::{Combine, Consideration, Constant, Curve, Link, MachineCode, Program, Range, Site, StateCode};
pub use register::{Bit, Word, WordKind};
pub use scalar::{Binary, Compare, Logic, Unary};
pub use schema::{
    CallKind, Cell, Key, Lifetime, List, Machine, Param, Part, PartKind, Role, Schema, Signature, State, StateKind,
    Timer, Token, Transition, Type,
};
pub use verify::require;
