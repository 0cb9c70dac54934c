//! Reading one source as a typed behavior.

use std::path::Path;
use std::sync::Arc;

use etho_compiler::{Session, ir};

use super::Disk;
use crate::exit::Stop;

/// The behavior in a file, or its errors.
pub fn read_behavior(path: &Path) -> Result<Arc<ir::Behavior>, Stop> {
    let disk = Disk::default();
    disk.read_named(path)?;
    let mut session = Session::new(&disk);
    let behavior = session.behavior(&path.to_string_lossy());
    behavior.ok_or_else(|| Stop::errors(&session.finish()))
}
