//! Recordings, which only the full module has.

use super::with_crowd;
use crate::output::{put_bytes, put_nothing};

#[unsafe(no_mangle)]
extern "C" fn start_recording() {
    with_crowd(|crowd| crowd.start_recording());
}

#[unsafe(no_mangle)]
extern "C" fn recording(stops: u32) {
    with_crowd(|crowd| {
        let bytes = if stops == 0 { crowd.recording() } else { crowd.stop_recording() };
        bytes.map_or_else(|| put_nothing(), |bytes| put_bytes(&bytes));
    });
}
