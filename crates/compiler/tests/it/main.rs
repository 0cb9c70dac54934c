//! The compiler, tested from outside.

mod analyse;
mod codes;
mod reformat;
mod render;
