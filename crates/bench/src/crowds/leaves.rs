//! Wide trees whose leaves are equally likely: `behaviors/leaves64.ron` and `leaves512.ron`. Each level reads 8 inputs.

use etho_runtime::{Crowd, Key, Senses};

use super::etho::{self, Actions, Inputs};
use super::frames::Frames;
use super::trees::{self, Builder};
use super::{CHECKED_TICKS, crowd_size, one_by_one, ticker};
use crate::harness::{BASELINE, Contest, Figure, Settings, Side};

/// A branch is taken if its input is below this.
const ODDS: [f32; 8] = [1.0 / 8.0, 1.0 / 7.0, 1.0 / 6.0, 1.0 / 5.0, 1.0 / 4.0, 1.0 / 3.0, 1.0 / 2.0, 1.0];

pub fn run<const INPUTS: usize>(settings: &Settings) -> Result<Vec<Figure>, String> {
    let agents = crowd_size(settings);
    let frames = &frames::<INPUTS>(agents);
    let leaves = 8usize.pow(INPUTS as u32 / 8);
    let name = &format!("leaves{leaves}");
    let mut contest = Contest::new(settings, CHECKED_TICKS);
    contest.side(BASELINE, || one_by_one(frames, agents, |_, inputs| by_hand(inputs)));
    contest.side("etho", || etho::side(name, agents, |crowd| bind(crowd, frames, leaves)));
    contest.side("branch-free", || branch_free(frames));
    let boxed = || trees::boxed::decider(tree::<trees::boxed::Boxed, INPUTS>(0, 0));
    contest.side("boxed", || one_by_one(frames, agents, boxed()));
    #[cfg(feature = "peers")]
    {
        let bhv = || trees::bhv::decider(tree::<trees::bhv::Shared, INPUTS>(0, 0));
        contest.side("bhv", || one_by_one(frames, agents, bhv()));
        contest.side("luajit", || super::lua::crowd(name, frames));
        // 10,000 of its larger trees would take gigabytes. A smaller crowd favours it.
        let few = if INPUTS > 16 { agents / 20 } else { agents };
        let bonsai = || trees::bonsai::decider(tree::<trees::bonsai::Bonsai, INPUTS>(0, 0), few);
        contest.side("bonsai-bt", || one_by_one(frames, few, bonsai()));
    }
    contest.run()
}

/// Binds the inputs `x0` and so on, and the actions `a0` and so on.
pub fn bind<const INPUTS: usize>(
    crowd: &mut Crowd,
    frames: &Frames<[f32; INPUTS]>,
    actions: usize,
) -> (Bound, Actions) {
    let keys = (0..INPUTS).map(|input| crowd.key(&format!("x{input}")).unwrap());
    (Bound(keys.zip(columns(frames)).collect()), Actions::bind(crowd, (0..actions).map(|action| format!("a{action}"))))
}

pub struct Bound(Vec<(Key<f32>, Frames<f32>)>);

impl Inputs for Bound {
    fn hand_over(&self, tick: usize, senses: &mut Senses<'_>) {
        self.0.iter().for_each(|(key, column)| senses.set_column(*key, column.at(tick)).unwrap());
    }
}

/// Inputs that are even in 0..1, and never 1.
pub fn frames<const INPUTS: usize>(agents: usize) -> Frames<[f32; INPUTS]> {
    Frames::draw(agents, |random| std::array::from_fn(|_| random.f32()))
}

pub fn columns<const INPUTS: usize>(frames: &Frames<[f32; INPUTS]>) -> [Frames<f32>; INPUTS] {
    std::array::from_fn(|input| frames.column(|inputs| inputs[input]))
}

/// One `if`/`else` chain for each level. That is less code than the tree, whose branches all test alike.
fn by_hand<const INPUTS: usize>(inputs: &[f32; INPUTS]) -> u16 {
    inputs.chunks_exact(8).fold(0, |leaf, level| {
        let branch = level[..7].iter().zip(ODDS).position(|(&input, odds)| input < odds).unwrap_or(7);
        leaf * 8 + branch as u16
    })
}

fn branch_free<const INPUTS: usize>(frames: &Frames<[f32; INPUTS]>) -> impl Side + use<INPUTS> {
    let columns = columns(frames);
    ticker(frames.agents(), move |tick, chosen| {
        chosen.fill(0);
        for level in columns.chunks_exact(8) {
            let inputs: [&[f32]; 7] = std::array::from_fn(|branch| &level[branch].at(tick)[..chosen.len()]);
            for (agent, leaf) in chosen.iter_mut().enumerate() {
                let (mut passed_all, mut branch) = (true, 0);
                for (input, odds) in inputs.iter().zip(ODDS) {
                    passed_all &= input[agent] >= odds;
                    branch += u16::from(passed_all);
                }
                *leaf = *leaf * 8 + branch;
            }
        }
    })
}

fn tree<B: Builder<[f32; INPUTS]>, const INPUTS: usize>(first_input: usize, leaf: u16) -> B::Node {
    if first_input == INPUTS {
        return B::action(leaf, true);
    }
    let branches = ODDS.into_iter().enumerate().map(|(branch, odds)| {
        let input = first_input + branch;
        let below = tree::<B, INPUTS>(first_input + 8, leaf * 8 + branch as u16);
        B::sequence(vec![B::check(move |inputs| inputs[input] < odds), below])
    });
    B::selector(branches.collect())
}
