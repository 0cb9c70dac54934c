//! A match in the arena, with a frame of each of its recent ticks.

use std::collections::VecDeque;

use etho_arena::{Arena, Frame, Mind, SceneError, Stage};

use crate::CompiledScene;

/// The most frames that are kept, and the most agents in all of them together.
const MOST_FRAMES: (usize, usize) = (20_000, 1_000_000);
/// In a larger match only the watched agent's path is kept.
const FEW: usize = 48;

pub struct Match {
    pub arena: Arena,
    pub stage: Stage,
    pub seed: u64,
    /// Once it is over: the clock at that tick, and who has won, in words.
    pub result: Option<(u64, String)>,
    frames: VecDeque<MatchFrame>,
    /// How many of each team live, from each tick at which that has changed.
    counts: Vec<(u64, Vec<usize>)>,
}

/// The match after a tick.
pub struct MatchFrame {
    /// The clock at that tick, in microseconds.
    pub now: u64,
    pub frame: Frame,
    /// What some agents know and do, each with its id.
    pub minds: Vec<(usize, Mind)>,
}

impl Match {
    /// Starts a match whose crowd is recording.
    pub fn new(scene: &CompiledScene, seed: u64) -> Result<Self, String> {
        let mut arena = Arena::new(&scene.stage, &scene.cast, seed).map_err(first)?;
        arena.crowd_mut().start_stream();
        Ok(Self { arena, stage: scene.stage.clone(), seed, result: None, frames: VecDeque::new(), counts: Vec::new() })
    }

    /// Microseconds between ticks.
    pub fn pace(&self) -> u64 {
        1_000_000 / u64::from(self.stage.tick_rate())
    }

    /// `watched` is an agent's id.
    pub fn tick(&mut self, watched: Option<usize>) {
        self.arena.step();
        let frame = self.arena.frame();
        let (now, summary, mut living) =
            (self.arena.crowd().now(), self.arena.summary(), vec![0; self.stage.teams().len()]);
        summary.groups.iter().for_each(|group| living[group.team] += group.alive);
        if self.counts.last().is_none_or(|(_, last)| *last != living) {
            self.counts.push((now, living));
        }
        if self.result.is_none() && self.arena.is_over() {
            let winner = summary.winner.map_or("Nobody".into(), |team| format!("`{}`", self.stage.teams()[team]));
            self.result = Some((now, format!("{winner} has won")));
        }
        let ids = if frame.agents.len() <= FEW { (0..frame.agents.len()).collect() } else { Vec::from_iter(watched) };
        let minds = ids.into_iter().filter_map(|id| Some((id, self.arena.mind(id)?))).collect();
        let room = MOST_FRAMES.0.min(MOST_FRAMES.1 / frame.agents.len().max(1)).max(1);
        self.frames.push_back(MatchFrame { now, frame, minds });
        self.frames.drain(..self.frames.len().saturating_sub(room));
    }

    /// How many of each team lived at a time.
    pub fn living_at(&self, now: u64) -> &[usize] {
        &self.counts[self.counts.partition_point(|count| count.0 <= now).saturating_sub(1)].1
    }

    /// The last frame at or before a time, if it is still kept.
    pub fn frame_at(&self, now: u64) -> Option<&MatchFrame> {
        self.frames.get(self.frames.partition_point(|frame| frame.now <= now).checked_sub(1)?)
    }
}

pub fn first(errors: Vec<SceneError>) -> String {
    errors.first().map(|error| error.message.clone()).unwrap_or_default()
}
