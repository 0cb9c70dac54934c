//! What the game notes for pictures and reports.

use etho_world::Vec2;
use serde::Serialize;

use crate::scene::Group;

/// Something that happened in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Effect {
    /// What it was.
    pub kind: EffectKind,
    /// Where it began.
    pub from: [f32; 2],
    /// Where a blow or a shot landed.
    pub to: [f32; 2],
    /// How far a slam or a noise carried.
    pub radius: f32,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum EffectKind {
    /// An `attack` landed.
    Blow,
    /// A `shoot` landed.
    Shot,
    /// A `slam` landed.
    Slam,
    /// A noise was made.
    Noise,
}

impl Effect {
    pub(crate) fn new(kind: EffectKind, from: Vec2, to: Vec2, radius: f32) -> Self {
        Self { kind, from: from.into(), to: to.into(), radius }
    }
}

/// One group's statistics.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The group's name.
    pub name: String,
    /// Its team.
    pub team: usize,
    /// How many it began with.
    pub spawned: usize,
    /// How many live.
    pub alive: usize,
    /// How many they have killed.
    pub kills: usize,
    /// The hit points that they have taken from others.
    pub damage: f64,
    /// The cells that they have walked, together.
    pub distance: f64,
}

impl Tally {
    pub(crate) fn new(group: &Group) -> Self {
        let (name, team, count) = (group.name.clone(), group.team, group.count);
        Self { name, team, spawned: count, alive: count, kills: 0, damage: 0.0, distance: 0.0 }
    }
}
