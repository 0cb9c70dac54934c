//! The compiler, tested from outside.

mod codes;
mod reformat;
mod render;
