//! The one test binary of this package.

mod agreement;
mod properties;
mod reach;
mod runtime;
