//! Generates what the game does: spawns, inputs, events, squads, answers and the clock.

use super::Dice;
use super::vocabulary::{EVENTS, INPUTS, LISTS, PARAMS, SHARED, Sort, VARS, elements, value};
use crate::{Answers, Deed, Order, Script, Step};

const THIRTY_DAYS: u64 = 30 * 24 * 3600 * 1_000_000;

impl Script {
    /// A short script for one agent or a few.
    pub fn generate(dice: &mut Dice) -> Script {
        let agents = dice.pick(&[1, 1, 1, 1, 2, 2, 3, 4]);
        let ticks = dice.between(6, 24);
        Script::for_crowd(agents, ticks, dice)
    }

    /// A script in which each agent goes its own way. Agent `n` only ever joins the squads `n / 4 * 2` and the next.
    pub fn for_crowd(agents: usize, ticks: usize, dice: &mut Dice) -> Script {
        let mut now = dice.pick(&[0, 0, 50_000, THIRTY_DAYS]);
        let (success, failure) = dice.pick(&[(5, 5), (15, 10), (30, 10), (45, 25), (10, 40), (80, 5)]);
        let restless = dice.pick(&[1, 2, 4]);
        let births: Vec<usize> =
            (0..agents).map(|at| if at > 0 && dice.percent(25) { dice.below(ticks) } else { 0 }).collect();
        let mut steps = Vec::new();
        for tick in 0..ticks {
            let mut orders = Vec::new();
            for (agent, birth) in births.iter().enumerate().filter(|(_, birth)| **birth <= tick) {
                let mut deeds = Vec::new();
                if *birth == tick {
                    deeds.push(spawn(dice));
                    deeds.extend(dice.percent(if agents > 1 { 85 } else { 20 }).then_some(Deed::Join(agent / 4 * 2)));
                    deeds.extend((0..3).map(|list| Deed::Set(LISTS[list].0, elements(LISTS[list].2, dice))));
                    deeds.extend((0..5).map(|_| deed(agent, dice)).filter(|deed| matches!(deed, Deed::Set(..))));
                }
                deeds.extend(dice.percent(60).then(|| Deed::Set(dice.pick(&["a", "b", "c"]), value(Sort::Bool, dice))));
                deeds.extend((0..dice.between(0, restless)).map(|_| deed(agent, dice)));
                deeds.extend((agents > 1 && dice.percent(2)).then_some(Deed::Despawn));
                orders.extend(deeds.into_iter().map(|deed| Order { agent, deed }));
            }
            steps.push(Step { orders, now, answers: Answers { salt: dice.roll(), success, failure } });
            // Most deadlines are tenths of a second: the clock lands on them, and a microsecond to either side.
            let stride = match dice.percent(70) {
                true => 100_000,
                false => dice.pick(&[0, 1, 16_667, 50_000, 50_000, 99_999, 100_001, 250_000, 1_000_000, -30_000]),
            };
            now = now.saturating_add_signed(stride);
        }
        Script { steps }
    }
}

fn spawn(dice: &mut Dice) -> Deed {
    let mut params: Vec<_> = PARAMS.iter().map(|(name, sort, _)| (*name, value(*sort, dice))).collect();
    params.push((LISTS[3].0, elements(LISTS[3].2, dice)));
    params.retain(|_| dice.percent(65));
    Deed::Spawn { behavior: dice.below(6), seed: dice.roll(), phase: dice.pick(&[0, 0, 0, 30_000, 99_999]), params }
}

fn deed(agent: usize, dice: &mut Dice) -> Deed {
    let keys = match dice.below(100) {
        0..=24 => {
            let (name, _, _, payload) = dice.pick(EVENTS);
            return Deed::Send(name, payload.iter().map(|sort| value(*sort, dice)).collect());
        }
        25..=36 => {
            let (name, _, fields) = LISTS[dice.pick(&[0, 0, 1, 2])];
            return Deed::Set(name, elements(fields, dice));
        }
        37..=39 => return Deed::Join(agent / 4 * 2 + dice.below(2)),
        40..=41 => return Deed::Leave,
        42..=45 => SHARED,
        46..=50 => VARS,
        51..=60 => &VARS[..3],
        61..=75 => INPUTS,
        _ => &INPUTS[3..6],
    };
    let (name, sort, _) = dice.pick(keys);
    Deed::Set(name, value(sort, dice))
}
