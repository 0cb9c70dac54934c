//! Tests of the tree and its edits. Those of the formatter are with `etho_ide`, which formats whole files.

mod agreement;
mod edits;
mod random_edits;

use etho_syntax::{Notation, Tree};

fn parse(text: &str, notation: Notation) -> Tree {
    Tree::parse(0, text.into(), notation).unwrap_or_else(|error| panic!("{error} at {:?} of\n{text}", error.bytes))
}

fn pick<T: Copy>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
