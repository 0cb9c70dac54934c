//! Error codes, their messages, and the guard that keeps panics on this side of the boundary.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use etho_runtime::ErrorKind;

/// ETHO_OK, or an ETHO_ERROR_ code. Later versions may add codes.
pub type EthoResult = i32;

pub const ETHO_OK: EthoResult = 0;
/// A null pointer, a string that is not UTF-8, or a number out of range.
pub const ETHO_ERROR_ARGUMENT: EthoResult = 1;
/// A handle is zero, stale, or of another kind.
pub const ETHO_ERROR_HANDLE: EthoResult = 2;
/// The crowd is in use: on another thread, or by the call that made this callback.
pub const ETHO_ERROR_BUSY: EthoResult = 3;
/// Stored bytes are truncated, damaged, or of another kind.
pub const ETHO_ERROR_DAMAGED: EthoResult = 4;
/// Stored bytes have a newer format version.
pub const ETHO_ERROR_VERSION: EthoResult = 5;
/// Nothing of that name is declared.
pub const ETHO_ERROR_NAME: EthoResult = 6;
/// A value or a signature has another type than the declaration.
pub const ETHO_ERROR_TYPE: EthoResult = 7;
/// The key cannot be written here.
pub const ETHO_ERROR_READ_ONLY: EthoResult = 8;
/// The pack calls something that has not been bound.
pub const ETHO_ERROR_UNBOUND: EthoResult = 9;
/// A limit was passed.
pub const ETHO_ERROR_LIMIT: EthoResult = 10;
/// Any other cause, a fault in etho itself included.
pub const ETHO_ERROR_OTHER: EthoResult = 11;

pub(crate) struct Failure(pub EthoResult, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl From<etho_runtime::Error> for Failure {
    fn from(error: etho_runtime::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Damaged => ETHO_ERROR_DAMAGED,
            ErrorKind::NewerVersion => ETHO_ERROR_VERSION,
            ErrorKind::UnknownName => ETHO_ERROR_NAME,
            ErrorKind::WrongType => ETHO_ERROR_TYPE,
            ErrorKind::StaleHandle => ETHO_ERROR_HANDLE,
            ErrorKind::ReadOnly => ETHO_ERROR_READ_ONLY,
            ErrorKind::Unbound => ETHO_ERROR_UNBOUND,
            ErrorKind::Limit => ETHO_ERROR_LIMIT,
            _ => ETHO_ERROR_OTHER,
        };
        Self(code, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub(crate) fn guarded(body: impl FnOnce() -> Outcome) -> EthoResult {
    let Failure(code, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ETHO_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure(ETHO_ERROR_OTHER, format!("etho panicked: {}", cause.unwrap_or("no message")))
        }
    };
    // While a thread is ending there may be nowhere to keep the message; the code still tells.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
    code
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// The message of the last error on this thread; empty if there was none. It is valid until the next error there.
#[unsafe(no_mangle)]
pub extern "C" fn etho_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
