//! The one test binary of this package.

mod reach;
mod runtime;
