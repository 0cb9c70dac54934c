//! What the arena offers a behavior besides actions, by name and type. `behaviors/arena/library` declares the same.

use etho_runtime::Type::{self, Bool, Entity, Float, Int, Text, Vec3};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Command {
    SetPace,
    SetFormation,
    Shout,
    Forget,
    Drop,
    Win,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Query {
    Alive,
    CanSee,
    InReach,
    PositionOf,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Position,
    Hp,
    Health,
    Foe,
    FoeDistance,
    LastKnown,
    Certainty,
    IsLeader,
    SquadSize,
    SlotDistance,
    // The rest are named after the scene's things.
    Count(usize),
    Carries(usize),
    Price(usize),
    IsOpen(usize),
}

pub(crate) const COMMANDS: &[(&str, &[Type], Command)] = &[
    ("set_pace", &[Float], Command::SetPace),
    ("set_formation", &[Text], Command::SetFormation),
    ("shout", &[Float], Command::Shout),
    ("forget", &[], Command::Forget),
    ("drop", &[Text], Command::Drop),
    ("win", &[], Command::Win),
];

/// Each takes an entity; the type is that of its answer.
pub(crate) const QUERIES: &[(&str, Type, Query)] = &[
    ("alive", Bool, Query::Alive),
    ("can_see", Bool, Query::CanSee),
    ("in_reach", Bool, Query::InReach),
    ("position_of", Vec3, Query::PositionOf),
];

pub(crate) const INPUTS: &[(&str, Type, Input)] = &[
    ("position", Vec3, Input::Position),
    ("hp", Float, Input::Hp),
    ("health", Float, Input::Health),
    ("foe", Entity, Input::Foe),
    ("foe_distance", Float, Input::FoeDistance),
    ("last_known", Vec3, Input::LastKnown),
    ("certainty", Float, Input::Certainty),
    ("is_leader", Bool, Input::IsLeader),
    ("squad_size", Int, Input::SquadSize),
    ("slot_distance", Float, Input::SlotDistance),
];

/// The fields of an element of the input `foes`: who, distance and health.
pub(crate) const SIGHTING: &[Type] = &[Entity, Float, Float];
pub(crate) const HIT: &[Type] = &[Entity, Float];
pub(crate) const HEARD: &[Type] = &[Vec3, Float];

/// The rest of the entry of this name in one of the tables above.
pub(crate) fn find<T: Copy, U: Copy>(table: &[(&str, T, U)], name: &str) -> Option<(T, U)> {
    table.iter().find(|entry| entry.0 == name).map(|entry| (entry.1, entry.2))
}
