//! Tests of the `etho` binary, run as a user runs it.

mod folder;
mod import;
mod init;
mod path;
mod schema;
