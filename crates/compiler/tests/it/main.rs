//! The compiler, tested from outside.

mod reformat;
