//! The actions that the arena offers a behavior, by name and type.

use etho_runtime::Type::{self, Entity, Float, Text, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    MoveTo,
    March,
    GoTo,
    Chase,
    Circle,
    Flee,
    Wander,
    LookAround,
    KeepFormation,
    Attack,
    Shoot,
    Slam,
    Rest,
    Take,
    Open,
    Buy,
    Sell,
    Make,
    // The rest are a scene's stand-ins.
    Last { seconds: f32, succeeds: bool },
    Walk,
    Remove { seconds: f32 },
}

pub(crate) const ACTIONS: &[(&str, &[Type], Action)] = &[
    ("move_to", &[Vec3], Action::MoveTo),
    ("march", &[Vec3], Action::March),
    ("flee", &[Vec3], Action::Flee),
    ("wander", &[], Action::Wander),
    ("look_around", &[], Action::LookAround),
    ("chase", &[Entity], Action::Chase),
    ("circle", &[Entity, Float], Action::Circle),
    ("attack", &[Entity], Action::Attack),
    ("shoot", &[Entity], Action::Shoot),
    ("slam", &[Float], Action::Slam),
    ("rest", &[], Action::Rest),
    ("keep_formation", &[], Action::KeepFormation),
    ("go_to", &[Text], Action::GoTo),
    ("take", &[Text], Action::Take),
    ("open", &[Text], Action::Open),
    ("buy", &[Text], Action::Buy),
    ("sell", &[Text], Action::Sell),
    ("make", &[Text], Action::Make),
];

pub(crate) fn action_names() -> impl Iterator<Item = &'static str> + Clone {
    ACTIONS.iter().map(|action| action.0)
}
