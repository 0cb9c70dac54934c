//! One match: the game loop that joins the world to a crowd.

use std::collections::BTreeMap;

use etho_runtime::{Agent, Crowd, Options, Pack, Report, TraceEvent, Value};

use crate::game::{News, World};
use crate::host::{Bindings, Faults, Host, entity, point};
use crate::scene::At;
use crate::{SceneError, Stage};

/// The compiled behaviors of a scene.
#[derive(Clone, Debug)]
pub struct Cast {
    pub(crate) pack: Pack,
    names: BTreeMap<String, String>,
}

impl Cast {
    /// A pack in which each behavior is named after its file, unless [`Cast::named`] says otherwise.
    pub fn new(pack: Pack) -> Self {
        Self { pack, names: BTreeMap::new() }
    }

    /// Tells what the behavior in a file, spelt as in the scene, is called in the pack.
    pub fn named(mut self, file: &str, name: &str) -> Self {
        self.names.insert(file.into(), name.into());
        self
    }

    pub(crate) fn name_of<'a>(&'a self, file: &'a str) -> &'a str {
        let stem = || std::path::Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file);
        self.names.get(file).map_or_else(stem, String::as_str)
    }
}

/// The parts of a tick, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The script, the spatial indices, sight, hearing and memory.
    Senses,
    /// Events, inputs and the crowd's tick, with the calls that it makes.
    Decisions,
    /// Blows and trade, paths, avoidance and walls.
    Movement,
}

/// Watches a tick. It cannot change what happens.
pub trait Observer {
    /// A phase has ended: the place to read a clock.
    fn phase_ended(&mut self, _phase: Phase) {}

    /// The [traced](Arena::trace) agent with this id has done something.
    fn trace(&mut self, _id: usize, _event: &TraceEvent<'_>) {}
}

impl Observer for () {}

/// A match. The same stage, pack and seed give the same match, bit for bit.
pub struct Arena {
    pub(crate) world: World,
    pub(crate) faults: Faults,
    pub(crate) seed: u64,
    crowd: Crowd,
    bindings: Bindings,
    /// By id.
    agents: Vec<Agent>,
    traced: BTreeMap<Agent, usize>,
    time_limit: f64,
}

impl Arena {
    /// Sets up a match. It fails if a behavior asks for something that the arena or the scene does not have.
    pub fn new(stage: &Stage, cast: &Cast, seed: u64) -> Result<Self, Vec<SceneError>> {
        let mut crowd = Crowd::with(&cast.pack, Options::new().seed(seed));
        let bindings = Bindings::new(&stage.0, cast, &mut crowd)?;
        let world = World::new(stage.0.clone(), seed);
        let agents = bindings.spawn(&world, &mut crowd)?;
        Ok(Self {
            world,
            faults: Faults::default(),
            seed,
            crowd,
            bindings,
            agents,
            traced: BTreeMap::new(),
            time_limit: stage.0.seconds,
        })
    }

    /// Plays one tick. A match that is over can be played on.
    pub fn step(&mut self) {
        self.step_with(&mut ());
    }

    /// Plays one tick before an observer.
    pub fn step_with(&mut self, observer: &mut dyn Observer) {
        let (ticks, parts) = (self.world.ticks, &self.bindings.parts);
        self.world.sense(|id, group| parts[group].looks_at(id, ticks));
        observer.phase_ended(Phase::Senses);
        self.decide(observer);
        observer.phase_ended(Phase::Decisions);
        self.world.act();
        observer.phase_ended(Phase::Movement);
    }

    fn decide(&mut self, observer: &mut dyn Observer) {
        let now = self.world.ticks * 1_000_000 / u64::from(self.world.layout.tick_rate);
        let news = std::mem::take(&mut self.world.news);
        let mut host = Host {
            world: &mut self.world,
            bindings: &self.bindings,
            traced: &self.traced,
            faults: &mut self.faults,
            observer,
        };
        for (id, news) in news {
            let (agent, part) = (self.agents[id], &self.bindings.parts[host.world.actors[id].group]);
            // The one possible error is that the agent has died since, and then it needs no news.
            let _ = match (news, part.hit, part.heard) {
                (News::Hit { from, damage }, Some(hit), _) => {
                    self.crowd.send(agent, hit, &[entity(Some(from)), Value::Float(damage)])
                }
                (News::Heard { point: at, loudness }, _, Some(heard)) => {
                    self.crowd.send(agent, heard, &[point(at), Value::Float(loudness)])
                }
                (News::Done, ..) => self.crowd.nudge(agent),
                (News::Died, ..) => self.crowd.despawn(agent, &mut host),
                _ => Ok(()),
            };
        }
        self.crowd.tick(now, &mut host);
    }

    /// Changes to newly compiled behaviors in the middle of a match; see [`Crowd::reload`]. After an error the old ones
    /// play on.
    pub fn reload(&mut self, cast: &Cast) -> Result<Report, Vec<SceneError>> {
        let (layout, mut rehearsal) = (self.world.layout.clone(), Crowd::new(&cast.pack));
        Bindings::new(&layout, cast, &mut rehearsal)?;
        self.crowd.offer(&rehearsal.manifest());
        let Self { world, bindings, traced, faults, .. } = self;
        let report = self.crowd.reload(&cast.pack, &mut Host { world, bindings, traced, faults, observer: &mut () });
        let report = report.map_err(|error| vec![At::root("spawns").error(error.to_string())])?;
        self.bindings = Bindings::new(&layout, cast, &mut self.crowd)?;
        Ok(report)
    }

    /// Whether a team has won, everyone is dead, or the time is up.
    pub fn is_over(&self) -> bool {
        let is_deserted = self.world.tallies.iter().all(|group| group.alive == 0);
        self.world.winner.is_some() || is_deserted || self.seconds() >= self.time_limit
    }

    /// The time played.
    pub fn seconds(&self) -> f64 {
        self.world.seconds()
    }

    /// The second at which the match ends in a draw.
    pub fn time_limit(&self) -> f64 {
        self.time_limit
    }

    /// Replaces the scene's `seconds`. A NaN counts as zero.
    pub fn set_time_limit(&mut self, seconds: f64) {
        self.time_limit = seconds.max(0.0);
    }

    /// The crowd, for reading agents' keys.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// The crowd, for making handles, setting vars and recording. Ticking, spawning and despawning are the arena's to do.
    pub fn crowd_mut(&mut self) -> &mut Crowd {
        &mut self.crowd
    }

    /// The crowd's handle for a living agent.
    pub fn agent(&self, id: usize) -> Option<Agent> {
        self.world.living(id).map(|_| self.agents[id])
    }

    /// Turns the tracing of a living agent on or off: see [`Observer::trace`]. Tells whether there is such an agent.
    pub fn trace(&mut self, id: usize, is_traced: bool) -> bool {
        let Some(agent) = self.agent(id) else { return false };
        self.traced.insert(agent, id);
        self.crowd.trace(agent, is_traced).is_ok()
    }

    /// A hash of the agents' minds and bodies, for comparing two matches.
    pub fn state_hash(&self) -> u64 {
        let bodies = self.world.actors.iter().flat_map(|actor| [actor.position.x, actor.position.y, actor.hp]);
        bodies.fold(self.crowd.state_hash(), |hash, value| {
            (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01B3)
        })
    }

    pub(crate) fn states(&self, id: usize) -> Vec<&str> {
        self.crowd.active_states(self.agents[id]).unwrap_or_default()
    }
}
