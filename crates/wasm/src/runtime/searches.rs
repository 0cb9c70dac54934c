//! Agents' searches on their way to the planner's worker and back.

use alloc::vec::Vec;
use core::cell::RefCell;

use etho_runtime::{Agent, SearchJob, Text};

use super::batch::Callbacks;
use super::value::put_agent;
use super::{try_with_crowd, with_crowd};
use crate::global::Global;
use crate::input::with_input;
use crate::output::{put_array, put_bytes, put_each, put_nothing, put_number, put_string};

/// The jobs that are away, by ticket.
static AWAY: Global<RefCell<Vec<Option<SearchJob>>>> = Global(RefCell::new(Vec::new()));

/// Gives the ticket, the agent, the planner and the goal of the search at the head of the queue, if there is one.
#[unsafe(no_mangle)]
extern "C" fn take_search() {
    with_crowd(|crowd| {
        let Some(job) = crowd.take_searches(1).pop() else { return put_nothing() };
        let mut away = AWAY.borrow_mut();
        let ticket = away.iter().position(Option::is_none).unwrap_or_else(|| {
            away.push(None);
            away.len() - 1
        });
        put_array(|| {
            put_number(ticket as f64);
            put_agent(job.agent());
            job.planner_and_goal().into_iter().for_each(|number| put_number(number.into()));
        });
        away[ticket] = Some(job);
    });
}

/// The input is what `finish_search` gave; if it is empty, the search goes back to the queue. Gives 1 if its agent
/// still waits for it.
#[unsafe(no_mangle)]
extern "C" fn return_search(ticket: usize) {
    with_crowd(|crowd| {
        let is_awaited = AWAY.borrow_mut()[ticket].take().is_some_and(|mut job| {
            with_input(|input| job.end_with(input.array()));
            crowd.return_search(job)
        });
        put_number(u8::from(is_awaited).into());
    });
}

#[unsafe(no_mangle)]
extern "C" fn finish_search(agent: u64, planner: u32, goal: u32) {
    try_with_crowd(|crowd| {
        crowd.finish_search(Agent::from_bits(agent), [planner, goal], &mut Callbacks).map(|bytes| put_bytes(&bytes))
    });
}

/// All texts after the empty one, in the order of their numbers.
#[unsafe(no_mangle)]
extern "C" fn texts() {
    with_crowd(|crowd| {
        put_each(
            (1..).map(|number| crowd.text_of(Text::from_bits(number))).take_while(|text| !text.is_empty()),
            put_string,
        )
    });
}
