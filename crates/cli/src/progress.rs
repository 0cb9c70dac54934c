//! Shows on standard error how far a long job has got.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use crate::terminal;

/// A job shorter than this shows nothing.
const SILENCE: Duration = Duration::from_secs(1);

/// On a terminal it is one line that is redrawn, and wiped when this is dropped. In a log it is a line now and then.
pub struct Progress {
    unit: &'static str,
    total: u64,
    began: Instant,
    due: Duration,
    is_terminal: bool,
}

impl Progress {
    pub fn new(unit: &'static str, total: u64) -> Self {
        Self { unit, total, began: Instant::now(), due: SILENCE, is_terminal: std::io::stderr().is_terminal() }
    }

    pub fn reach(&mut self, done: u64) {
        let elapsed = self.began.elapsed();
        if elapsed < self.due {
            return;
        }
        let Self { unit, total, .. } = *self;
        let left = elapsed.as_secs_f64() * (total - done) as f64 / done.max(1) as f64;
        let line = format!("{unit} {done} of {total} ({}%), about {left:.0} s left", done * 100 / total.max(1));
        terminal::err(if self.is_terminal { format!("\r{line}\x1b[K") } else { format!("{line}\n") });
        self.due = elapsed + Duration::from_millis(if self.is_terminal { 200 } else { 5000 });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_terminal && self.due > SILENCE {
            terminal::err("\r\x1b[K");
        }
    }
}
