//! Utility scores as approximations in doubles, each with a bound on its error.
//!
//! Rounding every step to 32 bits takes several times as long as the arithmetic, and most scores are only compared. So
//! the exact value is worked out only where a comparison is within the bounds, and the decisions stay the runtime's.

mod bounds;
mod plan;
mod print;

use std::collections::HashMap;

pub use plan::Plan;

/// What has been printed for the exact values.
#[derive(Default)]
pub struct Printed {
    /// Of each function.
    arguments: String,
    /// By the last of their steps, their positions in `F`.
    functions: HashMap<u32, usize>,
}
