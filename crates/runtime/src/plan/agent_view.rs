//! One agent as a search sees it: its state, and the game that answers its queries.

use alloc::vec::Vec;
use core::cell::Cell;

use etho_format::{Builtin, Site, Type, Word};

use super::evaluate::{CLAIMED, Oracle, Source};
use super::traced::QueryTrace;
use crate::Entity;
use crate::exec::{Exec, Phase};
use crate::game::{Batch, Replies};
use crate::store::{GROUPS, LANES, Mask};
use crate::value::joined;

pub(super) struct AgentView<'e, 'a, 'g> {
    pub exec: &'e mut Exec<'a, 'g>,
    pub lane: usize,
    pub buffers: &'e mut QueryBuffers,
}

/// Buffers for a batch of one query.
#[derive(Debug, Default)]
pub(super) struct QueryBuffers {
    /// The arguments are given as constants, which these name.
    args: Vec<Word>,
    replies: Vec<[u32; 3]>,
    /// What the game has answered for the present problem of a traced agent.
    pub queries: QueryTrace,
}

impl AgentView<'_, '_, '_> {
    #[inline]
    pub fn read(&self, source: Source) -> u32 {
        let (exec, lane) = (&*self.exec, self.lane);
        match source {
            Source::Bit(bit) => exec.block.has(bit, lane).into(),
            Source::State(word) => exec.block.word(word, lane),
            Source::Text(text) => exec.context.linked.texts[text as usize],
            Source::NowLow => exec.builtin(Builtin::NowLow, lane),
            Source::NowHigh => exec.builtin(Builtin::NowHigh, lane),
            Source::SelfLow => exec.builtin(Builtin::SelfLow, lane),
            Source::SelfHigh => exec.builtin(Builtin::SelfHigh, lane),
            Source::Dt => exec.builtin(Builtin::Dt, lane),
            Source::Got(event) => exec.has_got(lane, event).into(),
        }
    }
}

impl Oracle for AgentView<'_, '_, '_> {
    fn ask(&mut self, call: u32, words: &[u32]) -> [u32; 3] {
        if let (Some(token), &[low, high]) = (call.checked_sub(CLAIMED), words) {
            let reply = [self.exec.is_claimed(token, Entity(joined(low, high)), self.lane).into(), 0, 0];
            if self.exec.block.is_traced(self.lane) {
                self.buffers.queries.push(call, words, reply);
            }
            return reply;
        }
        let (QueryBuffers { args, replies, queries }, lane) = (&mut *self.buffers, self.lane);
        while args.len() < words.len() {
            args.push(Word::constant(args.len() as u32));
        }
        replies.resize(LANES, [0; 3]);
        replies[lane] = [0; 3];
        let [success, failure] = [const { [const { Cell::new(0) }; GROUPS] }; 2];
        let Exec { context, block, host, .. } = self.exec;
        let mut batch = Batch {
            context,
            block,
            constants: words,
            temporaries: &[],
            site: &Site { call, track: 0, outputs: Vec::new() },
            args: &args[..words.len()],
            lanes: &Mask::of(lane),
            used: 1 << (lane / 64),
            listing: Default::default(),
            replies: Replies {
                any: &Cell::new(false),
                success: &success,
                failure: &failure,
                words: Cell::from_mut(&mut replies[..]).as_slice_of_cells(),
            },
        };
        host.call_in_game_mode(Phase::Query, &mut batch);
        host.take_float_mode_back();
        let reply = match context.linked.schema().calls[call as usize].result {
            Some(Type::Bool) => [(success[lane / 64].get() >> (lane % 64)) as u32 & 1, 0, 0],
            _ => replies[lane],
        };
        if block.is_traced(lane) {
            queries.push(call, words, reply);
        }
        reply
    }
}
