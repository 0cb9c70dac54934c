//! Planners' searches as jobs that the game runs where and when it likes.

use std::ffi::c_void;

use etho_runtime::{Planning, SearchJob, Value};

use crate::handles::{EthoAgent, EthoCall, wrong};
use crate::pointer::out;
use crate::registry::{EthoCrowd, Registry};
use crate::result::{EthoResult, guarded};
use crate::value::{EthoData, EthoValue, Plain};

/// One agent's search, with a copy of all that it reads. Any thread can run it while the crowd ticks on.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoSearch {
    pub id: u64,
}

/// `None` for the moment between a search's return and the end of its handle.
static SEARCHES: Registry<Option<SearchJob>> = Registry::new("search");

/// A query that a search asks about a state which it has predicted. It is valid in its callback only.
#[repr(C)]
pub struct EthoQuery {
    pub call: EthoCall,
    pub agent: EthoAgent,
    pub entity: u64,
    pub args: *const EthoValue,
    pub arg_count: usize,
}

/// Writes the answer to `reply`. None, or one of another type, counts as the zero of the query's type.
pub type EthoQueryCallback =
    Option<unsafe extern "C" fn(user: *mut c_void, query: *const EthoQuery, reply: *mut EthoValue)>;

/// Has searches wait for etho_crowd_take_searches, unless `at_once` states are enough for them.
/// etho_crowd_spread_planning ends that.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_plan_in_jobs(crowd: EthoCrowd, at_once: u32) -> EthoResult {
    crowd.change(|state| state.crowd.set_planning(Planning::jobs().at_once(at_once)))
}

/// Takes up to `most` waiting searches, oldest first. Each must be returned or freed. The array is valid until the
/// next call of this function for the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_crowd_take_searches(
    crowd: EthoCrowd,
    most: usize,
    searches: *mut *const EthoSearch,
    count: *mut usize,
) -> EthoResult {
    crowd.with(|state| {
        let (searches, count) = unsafe { (out(searches, "searches")?, out(count, "count")?) };
        state.searches.clear();
        for job in state.crowd.take_searches(most) {
            state.searches.push(EthoSearch { id: SEARCHES.add(Some(job))? });
        }
        searches.write(state.searches.as_ptr());
        count.write(state.searches.len());
        Ok(())
    })
}

/// Expands at most `states` more states; UINT32_MAX runs it to its end. `query` is called on this thread, and may be
/// null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn etho_search_run(
    search: EthoSearch,
    states: u32,
    query: EthoQueryCallback,
    user: *mut c_void,
    has_ended: *mut u8,
) -> EthoResult {
    let run = |job: &mut Option<SearchJob>| {
        let (has_ended, job) = (unsafe { out(has_ended, "has_ended") }?, job.as_mut().ok_or_else(|| wrong("search"))?);
        let (agent, entity, mut args) = (job.agent().into(), job.entity().raw(), Vec::new());
        let is_done = job.run_for(states, |call, values| {
            args.clear();
            args.extend(values.iter().map(|&value| EthoValue::from(value)));
            let asked = EthoQuery { call: call.into(), agent, entity, args: args.as_ptr(), arg_count: args.len() };
            let mut reply = EthoValue { kind: 0, data: EthoData { vector: [0.0; 3] } };
            if let Some(query) = query {
                unsafe { query(user, &asked, &mut reply) };
            }
            unsafe { reply.get() }.unwrap_or(Value::Bool(false))
        });
        has_ended.write(is_done.into());
        Ok(())
    };
    guarded(|| SEARCHES.with(search.id, run))
}

/// Gives a search back and frees it. If it has ended, its agent thinks on the next tick; if not, it waits to be taken
/// again. One that nobody waits for any more is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_return_search(crowd: EthoCrowd, search: EthoSearch) -> EthoResult {
    crowd.with(|state| {
        state.crowd.return_search(SEARCHES.with(search.id, |job| job.take().ok_or_else(|| wrong("search")))?);
        SEARCHES.free(search.id)
    })
}

/// Frees a search without giving it back. Its agent waits until etho_crowd_recall_searches.
#[unsafe(no_mangle)]
pub extern "C" fn etho_search_free(search: EthoSearch) -> EthoResult {
    guarded(|| SEARCHES.free(search.id))
}

/// Lets all searches that have been taken and not returned be taken again.
#[unsafe(no_mangle)]
pub extern "C" fn etho_crowd_recall_searches(crowd: EthoCrowd) -> EthoResult {
    crowd.change(|state| state.crowd.recall_searches())
}
