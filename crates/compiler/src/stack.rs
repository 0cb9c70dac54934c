//! Gives deeply nested sources the stack that they need, whatever thread the compiler is called on.

use std::sync::Mutex;
use std::thread;

/// Enough for the deepest source within the limits in an unoptimised build. Only the pages used are ever touched.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs `work`: on a thread with a large stack if `deep`, and otherwise, or where there are no threads, on this one.
pub fn with_room<T: Send>(deep: bool, work: impl FnOnce() -> T + Send) -> T {
    if !deep {
        return work();
    }
    // A thread that fails to start drops its closure, so the work is kept outside it.
    let work = Mutex::new(Some(work));
    let run = || {
        let work = work.lock().ok().and_then(|mut work| work.take());
        work.expect("the work is taken once")()
    };
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => run(),
    })
}
