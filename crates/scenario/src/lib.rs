//! Runs etho test files on the real runtime.
