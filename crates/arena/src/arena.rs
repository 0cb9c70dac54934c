//! One match: the game loop that joins the world to a crowd.

use std::collections::BTreeMap;

use etho_runtime::{Agent, Crowd, Event, Options, Report, Value};

use crate::game::{Notification, World};
use crate::host::{Bindings, Faults, Host, entity, point};
use crate::scene::At;
use crate::{Cast, Observer, Phase, SceneError, Stage};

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
        let notifications = std::mem::take(&mut self.world.notifications);
        let mut host = Host {
            world: &mut self.world,
            bindings: &self.bindings,
            traced: &self.traced,
            faults: &mut self.faults,
            observer,
        };
        for (id, notification) in notifications {
            let (agent, part) = (self.agents[id], &self.bindings.parts[host.world.actors[id].group]);
            // These fail only if the agent has died since, and then it needs no notifications.
            let mut send = |event: &Event, payload: &[Value]| drop(self.crowd.send(agent, *event, payload));
            match notification {
                Notification::Hit { from, damage } => {
                    part.hit.iter().for_each(|hit| send(hit, &[entity(Some(from)), Value::Float(damage)]));
                }
                Notification::Heard { point: at, loudness } => {
                    part.heard.iter().for_each(|heard| send(heard, &[point(at), Value::Float(loudness)]));
                }
                Notification::Scripted(entry) => {
                    part.scripted.get(&entry).into_iter().for_each(|(event, payload)| send(event, payload));
                }
                Notification::Done => drop(self.crowd.nudge(agent)),
                Notification::Died => drop(self.crowd.despawn(agent, &mut host)),
            }
        }
        self.crowd.tick(now, &mut host);
    }

    /// Changes to newly compiled behaviors in the middle of a match; see [`Crowd::reload`]. After an error the old ones
    /// play on.
    pub fn reload(&mut self, cast: &Cast) -> Result<Report, Vec<SceneError>> {
        let (layout, mut trial_crowd) = (self.world.layout.clone(), Crowd::new(&cast.pack));
        Bindings::new(&layout, cast, &mut trial_crowd)?;
        self.crowd.offer(&trial_crowd.manifest());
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
