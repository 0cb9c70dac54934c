//! Eight options of four considerations: `behaviors/utility.ron`.

use super::etho::{self, TwoThreads};
use super::frames::Frames;
use super::{CHECKED_TICKS, NO_ACTION, crowd_size, leaves, one_by_one, ticker};
use crate::harness::{BASELINE, Contest, Figure, Settings, Side};

type Inputs = [f32; 16];

/// Sides round `exp` and order products differently, so scores this close in ratio may be taken either way.
const NEAR_TIE: f32 = 1e-4;

pub fn run(settings: &Settings) -> Result<Vec<Figure>, String> {
    let agents = crowd_size(settings);
    let frames = &leaves::frames::<16>(agents);
    let mut contest = Contest::new(settings, CHECKED_TICKS);
    contest.side(BASELINE, || one_by_one(frames, agents, |_, inputs| best(scores(inputs))));
    contest.side("etho", || etho::side("utility", agents, |crowd| leaves::bind(crowd, frames, 8)));
    contest.side("etho-2-threads", || TwoThreads::new("utility", agents, |crowd| leaves::bind(crowd, frames, 8)));
    contest.side("branch-free", || branch_free(frames));
    contest.side("boxed", || one_by_one(frames, agents, boxed()));
    #[cfg(feature = "peers")]
    contest.side("luajit", || super::lua::crowd("utility", frames));
    contest.run_excusing(|tick, agent, expected, decided| {
        let scores = scores(&frames.at(tick)[agent]);
        let score = |option: u32| scores.get(option as usize).copied().unwrap_or(0.0);
        score(decided) >= score(expected) * (1.0 - NEAR_TIE)
    })
}

fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-10.0 * (x - 0.5)).exp())
}

fn scores(inputs: &Inputs) -> [f32; 8] {
    std::array::from_fn(|option| {
        let [a, b, c, d] = std::array::from_fn(|consideration| inputs[(4 * option + consideration) % 16]);
        if option < 4 { a * (b * b) * logistic(c) * (1.0 - d) } else { (a * a) * logistic(b) * (1.0 - c) * d }
    })
}

fn best(scores: impl IntoIterator<Item = f32>) -> u16 {
    let (mut best, mut best_score) = (NO_ACTION, 0.0);
    for (option, score) in scores.into_iter().enumerate() {
        if score > best_score {
            (best, best_score) = (option as u16, score);
        }
    }
    best
}

fn boxed() -> impl FnMut(usize, &Inputs) -> u16 {
    let consideration = |option: usize, number: usize| -> Box<dyn Fn(&Inputs) -> f32> {
        let input = (4 * option + number) % 16;
        match (number + option / 4) % 4 {
            0 => Box::new(move |inputs| inputs[input]),
            1 => Box::new(move |inputs| inputs[input] * inputs[input]),
            2 => Box::new(move |inputs| logistic(inputs[input])),
            _ => Box::new(move |inputs| 1.0 - inputs[input]),
        }
    };
    let options: Vec<Vec<_>> = (0..8).map(|option| (0..4).map(|at| consideration(option, at)).collect()).collect();
    move |_, inputs| best(options.iter().map(|option| option.iter().map(|consider| consider(inputs)).product()))
}

fn branch_free(frames: &Frames<Inputs>) -> impl Side + use<> {
    let columns = leaves::columns(frames);
    let mut best_scores = vec![0.0f32; frames.agents()];
    ticker(frames.agents(), move |tick, chosen| {
        chosen.fill(NO_ACTION);
        best_scores.fill(0.0);
        for option in 0..8 {
            // In the order linear, square, logistic, falling.
            let [linear, square, steep, falling] = std::array::from_fn(|curve| {
                &columns[(4 * option + (curve + 4 - option / 4) % 4) % 16].at(tick)[..chosen.len()]
            });
            for (agent, (action, best)) in chosen.iter_mut().zip(&mut best_scores).enumerate() {
                let product = linear[agent] * square[agent] * square[agent] * (1.0 - falling[agent]);
                let score = product / (1.0 + small_exp(5.0 - 10.0 * steep[agent]));
                let better = u16::from(score > *best).wrapping_neg();
                *action = (option as u16 & better) | (*action & !better);
                *best = if score > *best { score } else { *best };
            }
        }
    })
}

/// `exp` for -5..5, as the 16th power of a Taylor series, which the compiler can vectorise.
fn small_exp(x: f32) -> f32 {
    let x = x / 16.0;
    let series =
        [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0].iter().fold(1.0 / 720.0, |sum, term| sum * x + term);
    (0..4).fold(series, |power: f32, _| power * power)
}
