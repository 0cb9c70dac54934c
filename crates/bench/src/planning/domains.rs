//! The planning problems as hand-written bit twiddling. Each estimates by counting what the goal still lacks.

use super::astar::Domain;

/// `behaviors/shooter.ron`.
pub struct Shooter;

const HAS_WEAPON: u64 = 1;
const HAS_AMMO: u64 = 1 << 1;
const LOADED: u64 = 1 << 2;
const ENEMY_VISIBLE: u64 = 1 << 3;
const IN_RANGE: u64 = 1 << 4;
const IN_COVER: u64 = 1 << 5;
const AIMED: u64 = 1 << 6;
pub const ENEMY_DEAD: u64 = 1 << 7;
const HAS_MEDKIT: u64 = 1 << 8;
const WOUNDED: u64 = 1 << 9;

/// What each action needs true, needs false, sets and clears, and its cost.
pub const SHOOTER_ACTIONS: [(u64, u64, u64, u64, u32); 8] = [
    (LOADED | ENEMY_VISIBLE | IN_RANGE, 0, AIMED, 0, 1),
    (ENEMY_VISIBLE, IN_RANGE, IN_RANGE, IN_COVER, 2),
    (HAS_MEDKIT | WOUNDED, 0, 0, HAS_MEDKIT | WOUNDED, 3),
    (HAS_WEAPON | HAS_AMMO, LOADED, LOADED, HAS_AMMO, 1),
    (0, ENEMY_VISIBLE, ENEMY_VISIBLE, 0, 2),
    (AIMED | LOADED, 0, ENEMY_DEAD, LOADED, 1),
    (0, IN_COVER, IN_COVER, AIMED, 1),
    (0, HAS_WEAPON, HAS_WEAPON, 0, 2),
];

impl Domain for Shooter {
    const START: u64 = HAS_AMMO | HAS_MEDKIT | WOUNDED;

    fn estimate(state: u64) -> u32 {
        u32::from(state & ENEMY_DEAD == 0)
    }

    fn successors(state: u64, mut visit: impl FnMut(u8, u32, i32, u64)) {
        for (action, (needs, shuns, sets, clears, cost)) in SHOOTER_ACTIONS.into_iter().enumerate() {
            if state & (needs | shuns) == needs {
                visit(action as u8, cost, 0, state & !clears | sets);
            }
        }
    }
}

/// `behaviors/gripper*.ron`. Bytes 0 to 3 hold the balls in room a, room b, the left hand and the right hand.
pub struct Gripper<const BALLS: u32>;

const ROBOT_IN_B: u64 = 1 << 32;

impl<const BALLS: u32> Domain for Gripper<BALLS> {
    const START: u64 = (1 << BALLS) - 1;
    const HAS_UNIT_COSTS: bool = true;

    fn estimate(state: u64) -> u32 {
        BALLS - ((state >> 8) as u8).count_ones()
    }

    fn successors(state: u64, mut visit: impl FnMut(u8, u32, i32, u64)) {
        let room = u32::from(state & ROBOT_IN_B != 0);
        let [left, right] = [16, 24].map(|shift| (state >> shift) as u8);
        let carry = |ball: u32, hand: u32, first_action: u32| {
            (
                (first_action + 4 * ball + 2 * room + hand) as u8,
                state ^ (1 << (8 * room) | 1 << (16 + 8 * hand)) << ball,
            )
        };
        let mut visit = |(action, next)| visit(action, 1, 0, next);
        balls(left | right).for_each(|ball| visit(carry(ball, u32::from(right >> ball & 1), 0)));
        visit((33 - room as u8, state ^ ROBOT_IN_B));
        for ball in balls(if left == 0 || right == 0 { (state >> (8 * room)) as u8 } else { 0 }) {
            if left == 0 {
                visit(carry(ball, 0, 34));
            }
            if right == 0 {
                visit(carry(ball, 1, 34));
            }
        }
    }
}

fn balls(mut set: u8) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let ball = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(ball)
    })
}

/// `behaviors/beer6.ron`. The low 16 bits count beers, the next 32 money.
pub struct Beer;

const TEN_COINS: u64 = 10 << 16;
const HAS_DOCUMENT: u64 = 1 << 48;

impl Domain for Beer {
    const START: u64 = 2;

    fn estimate(state: u64) -> u32 {
        8u16.saturating_sub(state as u16).into()
    }

    fn successors(state: u64, mut visit: impl FnMut(u8, u32, i32, u64)) {
        if state & HAS_DOCUMENT == 0 {
            visit(1, 1, 1, state | HAS_DOCUMENT);
        } else if (state >> 16) as u32 >= 10 {
            visit(0, 1, 0, state + 1 - TEN_COINS);
        }
        visit(2, 1, 2, state + TEN_COINS);
    }
}
