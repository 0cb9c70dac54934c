//! A match in the arena, with a picture of each of its recent ticks.

use std::collections::VecDeque;

use etho_arena::{Arena, Frame, Mind, SceneError, Stage};

use crate::Scenery;

/// The most pictures that are kept, and the most agents in all of them together.
const MOST_STILLS: (usize, usize) = (20_000, 1_000_000);
/// In a larger match only the watched agent's path is kept.
const FEW: usize = 48;

pub struct Match {
    pub arena: Arena,
    pub stage: Stage,
    pub seed: u64,
    stills: VecDeque<Still>,
}

/// The match after a tick.
pub struct Still {
    /// That tick's clock.
    pub now: u64,
    pub frame: Frame,
    /// By id.
    pub minds: Vec<(usize, Mind)>,
}

impl Match {
    /// Its crowd is recording.
    pub fn new(scenery: &Scenery, seed: u64) -> Result<Self, String> {
        let mut arena = Arena::new(&scenery.stage, &scenery.cast, seed).map_err(first)?;
        arena.crowd_mut().start_recording();
        Ok(Self { arena, stage: scenery.stage.clone(), seed, stills: VecDeque::new() })
    }

    /// Microseconds between ticks.
    pub fn pace(&self) -> u64 {
        1_000_000 / u64::from(self.stage.tick_rate())
    }

    /// `watched` is an agent's id.
    pub fn tick(&mut self, watched: Option<usize>) {
        self.arena.step();
        let frame = self.arena.frame();
        let ids = if frame.agents.len() <= FEW { (0..frame.agents.len()).collect() } else { Vec::from_iter(watched) };
        let minds = ids.into_iter().filter_map(|id| Some((id, self.arena.mind(id)?))).collect();
        let room = MOST_STILLS.0.min(MOST_STILLS.1 / frame.agents.len().max(1)).max(1);
        self.stills.push_back(Still { now: self.arena.crowd().now(), frame, minds });
        self.stills.drain(..self.stills.len().saturating_sub(room));
    }

    /// The last picture at or before a time, if it is still kept.
    pub fn still(&self, now: u64) -> Option<&Still> {
        self.stills.get(self.stills.partition_point(|still| still.now <= now).checked_sub(1)?)
    }
}

pub fn first(errors: Vec<SceneError>) -> String {
    errors.first().map(|error| error.message().to_owned()).unwrap_or_default()
}
