//! Recordings, and the debug link through which the studio attaches.

use etho_link::Link;
use etho_runtime::Crowd;

use crate::pointer::out;
use crate::registry::EthoCrowd;
use crate::result::{ETHO_ERROR_OTHER, EthoResult, Failure};
use crate::value::EthoBytes;

/// Begins a recording from the present state, in place of any that is running. It grows in memory with every think.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_start_recording(crowd: EthoCrowd) -> EthoResult {
    crowd.change(|state| state.crowd.start_recording())
}

/// The recording so far, for `etho replay`, `etho why` and the studio. It goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_recording(crowd: EthoCrowd, recording: *mut EthoBytes) -> EthoResult {
    unsafe { lend_recording(crowd, recording, |crowd| crowd.recording()) }
}

/// Ends the recording and gives its bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_stop_recording(crowd: EthoCrowd, recording: *mut EthoBytes) -> EthoResult {
    unsafe { lend_recording(crowd, recording, Crowd::stop_recording) }
}

unsafe fn lend_recording(
    crowd: EthoCrowd,
    place: *mut EthoBytes,
    get: fn(&mut Crowd) -> Option<Vec<u8>>,
) -> EthoResult {
    crowd.with(|state| {
        let place = unsafe { out(place, "recording") }?;
        let none = || Failure(ETHO_ERROR_OTHER, "no recording has been started".into());
        let bytes = get(&mut state.crowd).ok_or_else(none)?;
        place.write(state.lend(bytes));
        Ok(())
    })
}

/// Listens for the studio on a free port of 127.0.0.1, unless it does already. `url` is what `etho studio --attach`
/// takes. Whoever has it can read the crowd and replace its behaviors, so open no link in a build for players.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_open_link(crowd: EthoCrowd, url: *mut EthoBytes) -> EthoResult {
    crowd.with(|state| {
        let url = unsafe { out(url, "url") }?;
        let link = state.link.take().map_or_else(Link::open, Ok);
        let link = link.map_err(|error| Failure(ETHO_ERROR_OTHER, format!("cannot open a debug link: {error}")))?;
        url.write(state.lend(link.url()));
        state.link = Some(link);
        Ok(())
    })
}

/// What a poll of the debug link has found.
#[repr(C)]
pub struct EthoLinkStatus {
    pub is_attached: u8,
    /// An edit has come from the studio, and the crowd has been reloaded.
    pub has_reloaded: u8,
    /// What that reload kept and reset; otherwise empty.
    pub report: EthoBytes,
}

/// Sends the studio what the crowd has done, and reloads the crowd if an edit has come. Call it once a frame, even
/// while the game is paused. It never blocks, and does nothing if no link is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_poll_link(crowd: EthoCrowd, status: *mut EthoLinkStatus) -> EthoResult {
    crowd.with(|state| {
        let status = unsafe { out(status, "status") }?;
        let mut link = state.link.take();
        let (crowd, game) = state.with_game();
        let report = link.as_mut().and_then(|link| link.poll(crowd, game));
        status.write(EthoLinkStatus {
            is_attached: link.as_ref().is_some_and(Link::is_attached).into(),
            has_reloaded: report.is_some().into(),
            report: report.map_or(EthoBytes { data: c"".as_ptr().cast(), size: 0 }, |it| state.lend(it.to_string())),
        });
        state.link = link;
        Ok(())
    })
}

/// Disconnects the studio and stops listening. Freeing the crowd does so too.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_close_link(crowd: EthoCrowd) -> EthoResult {
    crowd.change(|state| {
        if let Some(mut link) = state.link.take() {
            link.detach(&mut state.crowd);
        }
    })
}
