//! The two scripting languages that are imported, ECMAScript and BehaviorTree.CPP's, as etho expressions.
//!
//! Neither declares types. A file is translated again and again, each time adding to what [`Types`] knows, until that
//! stops changing; only the last translation and its notes are kept.

mod code;
mod parse;
mod translate;
mod types;

pub(crate) use code::Code;
pub(crate) use parse::{Dialect, Expr, assignments, expression};
pub(crate) use translate::{Context, Result, assign, condition, equal, translate};
pub(crate) use types::{Evidence, Strength, Type, Types};
