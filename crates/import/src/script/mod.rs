//! The two scripting languages that are imported, ECMAScript and BehaviorTree.CPP's, as etho expressions.
//!
//! Neither declares types. A file is translated again and again, each time adding to what [`Types`] knows, until that
//! stops changing; only the last translation and its notes are kept.

mod absence;
mod code;
mod operators;
mod parse;
mod translate;
mod types;

pub(crate) use absence::Absence;
pub(crate) use code::Code;
pub(crate) use operators::comparison;
pub(crate) use parse::{Dialect, Expr, Statement, expression, statements};
pub(crate) use translate::{Context, Result, assign, condition, translate};
pub(crate) use types::{Constants, Evidence, Fact, MOST_CONSTANTS, Strength, Type, Types};
