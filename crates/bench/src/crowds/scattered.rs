//! The combat tree at ten thinks a second, for agents that come and go: `behaviors/scattered.ron`.

use etho_runtime::{Agent, Batch, BehaviorId, Crowd, Spawn};
use fastrand::Rng;

use super::combat::{self, Bound, Columns, Fighter};
use super::etho::{self, Actions, Recorder};
use super::frames::Frames;
use super::{NO_ACTION, clock, crowd_size, ticker, trees};
use crate::behaviors;
use crate::harness::{BASELINE, Contest, Figure, Settings, Side};

const THINK_EVERY: u64 = 100_000;
/// Within this many ticks each of the first agents is replaced, at a random one. Their thinks then fall as in a game
/// that has run for a long time: neighbours in memory have nothing in common.
const SCATTERING_TICKS: usize = 60;

pub fn run(settings: &Settings) -> Result<Vec<Figure>, String> {
    let agents = crowd_size(settings);
    let frames = &combat::frames(agents);
    let mut contest = Contest::new(settings, SCATTERING_TICKS + 60);
    contest.side(BASELINE, || when_due(frames, |_, fighter| combat::by_hand(fighter)));
    contest.side("etho", || InEtho::new(frames));
    contest.side("boxed", || when_due(frames, trees::boxed::decider(combat::tree::<trees::boxed::Boxed>())));
    #[cfg(feature = "peers")]
    {
        contest.side("bhv", || when_due(frames, trees::bhv::decider(combat::tree::<trees::bhv::Shared>())));
        contest.side("luajit", || in_lua(frames));
        let bonsai = || trees::bonsai::decider(combat::tree::<trees::bonsai::Bonsai>(), agents);
        contest.side("bonsai-bt", || when_due(frames, bonsai()));
    }
    contest.run()
}

/// Says who is replaced before each tick: after the scattering, a hundredth of the crowd each second.
struct Turnover {
    random: Rng,
    shuffled: Vec<usize>,
}

impl Turnover {
    fn new(agents: usize) -> Self {
        let (mut random, mut shuffled) = (Rng::with_seed(2), Vec::from_iter(0..agents));
        random.shuffle(&mut shuffled);
        Self { random, shuffled }
    }

    fn before(&mut self, tick: usize, mut replace: impl FnMut(usize)) {
        let agents = self.shuffled.len();
        let share = |ticks: usize| tick * agents / ticks..(tick + 1) * agents / ticks;
        if tick < SCATTERING_TICKS {
            self.shuffled[share(SCATTERING_TICKS)].iter().copied().for_each(replace);
        } else {
            share(100 * 60).for_each(|_| replace(self.random.usize(..agents)));
        }
    }
}

/// Keeps the time of each agent's next think, and tests it on each tick.
fn when_due(frames: &Frames<Fighter>, mut decide: impl FnMut(usize, &Fighter) -> u16) -> impl Side {
    let mut turnover = Turnover::new(frames.agents());
    let mut next_thinks = vec![0; frames.agents()];
    ticker(frames.agents(), move |tick, chosen| {
        let now = clock(tick);
        turnover.before(tick, |agent| next_thinks[agent] = now);
        for (agent, ((fighter, next), action)) in frames.at(tick).iter().zip(&mut next_thinks).zip(chosen).enumerate() {
            if *next <= now {
                *next += THINK_EVERY;
                *action = decide(agent, fighter);
            }
        }
    })
}

/// A game that keeps its arrays by each agent's index in the crowd, as the other sides keep theirs by its number.
struct InEtho {
    crowd: Crowd,
    behavior: BehaviorId,
    tick: usize,
    turnover: Turnover,
    /// This and the next field are indexed by an agent's number.
    agents: Vec<Agent>,
    drawn: Columns,
    inputs: Bound,
    actions: Actions,
    chosen: Vec<u16>,
}

impl InEtho {
    fn new(frames: &Frames<Fighter>) -> Self {
        let (mut crowd, behavior) = behaviors::crowd("scattered", 0);
        let ((mut inputs, actions), drawn) = (combat::bind(&mut crowd, frames), Columns::new(frames));
        let agents: Vec<Agent> = (0..frames.agents()).map(|_| crowd.spawn(behavior, &Spawn::new()).unwrap()).collect();
        agents.iter().zip(0..).for_each(|(agent, number)| inputs.columns.copy_agent(agent.index(), &drawn, number));
        let turnover = Turnover::new(agents.len());
        Self { crowd, behavior, tick: 0, turnover, agents, drawn, inputs, actions, chosen: Vec::new() }
    }
}

impl Side for InEtho {
    fn step(&mut self) {
        let Self { crowd, behavior, tick, turnover, agents, drawn, inputs, actions, chosen } = self;
        turnover.before(*tick, |number| {
            crowd.despawn(agents[number], &mut ()).unwrap();
            agents[number] = crowd.spawn(*behavior, &Spawn::new()).unwrap();
            inputs.columns.copy_agent(agents[number].index(), drawn, number);
        });
        chosen.resize(crowd.slots(*behavior), NO_ACTION);
        let record = |batch: &Batch<'_>, action| etho::record(chosen, batch, action);
        crowd.tick(clock(*tick), &mut Recorder { tick: *tick, inputs, actions, record });
        *tick += 1;
    }

    fn take_decisions(&mut self) -> Vec<u32> {
        self.agents.iter().map(|agent| std::mem::replace(&mut self.chosen[agent.index()], NO_ACTION).into()).collect()
    }
}

#[cfg(feature = "peers")]
fn in_lua(frames: &Frames<Fighter>) -> impl Side {
    use super::lua::{Script, pointer, pointer_mut};

    let script = Script::new("scattered");
    let mut turnover = Turnover::new(frames.agents());
    let mut next_thinks = vec![0.0; frames.agents()];
    ticker(frames.agents(), move |tick, chosen| {
        let now = clock(tick) as f64;
        turnover.before(tick, |agent| next_thinks[agent] = now);
        script.call((chosen.len(), pointer(frames.at(tick)), pointer_mut(chosen), pointer_mut(&mut next_thinks), now));
    })
}
