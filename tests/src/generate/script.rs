//! Generates what the game does: spawns, inputs, events, squads, answers and the clock.

use super::Rng;
use super::vocabulary::{EVENTS, INPUTS, LISTS, PARAMS, SHARED, Sort, VARS, elements, value};
use crate::{Answers, Operation, Order, Script, Step, Value};

const THIRTY_DAYS: u64 = 30 * 24 * 3600 * 1_000_000;

impl Script {
    /// A short script for one agent or a few.
    pub fn generate(rng: &mut Rng) -> Script {
        let agents = rng.pick(&[1, 1, 1, 1, 2, 2, 3, 4]);
        let ticks = rng.between(6, 24);
        Script::for_crowd(agents, ticks, rng)
    }

    /// A script in which each agent goes its own way. Agent `n` only ever joins the squads `n / 4 * 2` and the next.
    pub fn for_crowd(agents: usize, ticks: usize, rng: &mut Rng) -> Script {
        let mut now = rng.pick(&[0, 0, 50_000, THIRTY_DAYS]);
        let (success, failure) = rng.pick(&[(5, 5), (15, 10), (30, 10), (45, 25), (10, 40), (80, 5)]);
        let restless = rng.pick(&[1, 2, 4]);
        let births: Vec<usize> =
            (0..agents).map(|at| if at > 0 && rng.percent(25) { rng.below(ticks) } else { 0 }).collect();
        let (mut steps, mut foes) = (Vec::new(), vec![None; agents]);
        for tick in 0..ticks {
            let mut orders = Vec::new();
            for (agent, birth) in births.iter().enumerate().filter(|(_, birth)| **birth <= tick) {
                let mut deeds = Vec::new();
                if *birth == tick {
                    deeds.push(spawn(rng));
                    deeds.extend(
                        rng.percent(if agents > 1 { 85 } else { 20 }).then_some(Operation::Join(agent / 4 * 2)),
                    );
                    deeds.extend((0..3).map(|list| Operation::Set(LISTS[list].0, elements(LISTS[list].2, rng))));
                    deeds.extend(
                        (0..5)
                            .map(|_| operation(agent, rng))
                            .filter(|operation| matches!(operation, Operation::Set(..))),
                    );
                }
                deeds.extend(
                    rng.percent(60).then(|| Operation::Set(rng.pick(&["a", "b", "c"]), value(Sort::Bool, rng))),
                );
                deeds.extend((0..rng.between(0, restless)).map(|_| operation(agent, rng)));
                deeds.extend((agents > 1 && rng.percent(2)).then_some(Operation::Despawn));
                // Senses sort what they see, so the same elements often come in another order.
                if let (2, Some(Value::Many(foes))) = (tick % 3, &foes[agent]) {
                    deeds.insert(0, Operation::Set(LISTS[0].0, Value::Many(foes.iter().rev().cloned().collect())));
                }
                for deed in &deeds {
                    if let Operation::Set("foes", list) = deed {
                        foes[agent] = Some(list.clone());
                    }
                }
                orders.extend(deeds.into_iter().map(|operation| Order { agent, operation }));
            }
            steps.push(Step { orders, now, answers: Answers { salt: rng.roll(), success, failure } });
            // Most deadlines are tenths of a second: the clock lands on them, and a microsecond to either side.
            let stride = match rng.percent(70) {
                true => 100_000,
                false => rng.pick(&[0, 1, 16_667, 50_000, 50_000, 99_999, 100_001, 250_000, 1_000_000, -30_000]),
            };
            now = now.saturating_add_signed(stride);
        }
        Script { steps }
    }
}

fn spawn(rng: &mut Rng) -> Operation {
    let mut params: Vec<_> = PARAMS.iter().map(|(name, sort, _)| (*name, value(*sort, rng))).collect();
    params.push((LISTS[3].0, elements(LISTS[3].2, rng)));
    params.retain(|_| rng.percent(65));
    Operation::Spawn { behavior: rng.below(6), seed: rng.roll(), phase: rng.pick(&[0, 0, 0, 30_000, 99_999]), params }
}

fn operation(agent: usize, rng: &mut Rng) -> Operation {
    let keys = match rng.below(100) {
        0..=24 => {
            let (name, _, _, payload) = rng.pick(EVENTS);
            return Operation::Send(name, payload.iter().map(|sort| value(*sort, rng)).collect());
        }
        25..=36 => {
            let (name, _, fields) = LISTS[rng.pick(&[0, 0, 0, 0, 1, 1, 2, 2, 4, 5])];
            return Operation::Set(name, elements(fields, rng));
        }
        37..=39 => return Operation::Join(agent / 4 * 2 + rng.below(2)),
        40..=41 => return Operation::Leave,
        42..=45 => SHARED,
        46..=50 => VARS,
        51..=60 => &VARS[..3],
        61..=75 => INPUTS,
        _ => &INPUTS[3..6],
    };
    let (name, sort, _) = rng.pick(keys);
    Operation::Set(name, value(sort, rng))
}
