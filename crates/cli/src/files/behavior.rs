//! Reading one source as a typed behavior.

use std::path::Path;
use std::sync::Arc;

use etho_compiler::{Session, Severity, ir};

use super::Disk;
use crate::exit::{Exit, Stop};
use crate::report::Message;

/// The behavior in a file, or its errors.
pub fn read_behavior(path: &Path) -> Result<Arc<ir::Behavior>, Stop> {
    let disk = Disk::default();
    disk.read_named(path)?;
    let mut session = Session::new(&disk);
    session.behavior(&path.to_string_lossy()).ok_or_else(|| {
        let report = session.finish();
        let errors = report.diagnostics().iter().filter(|diagnostic| diagnostic.severity() == Severity::Error);
        Stop {
            exit: Exit::Failed,
            messages: errors.map(|error| Message::of(error, |file| report.text(file))).collect(),
        }
    })
}
