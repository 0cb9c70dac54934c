//! Turns one agent of a recording into a test file.
//!
//! A replica of the agent plays each step as the test runner will. What it lacks of the recorded agent's keys and events is what the
//! step must set and send, and the test ends before the first think in which it does something else.

mod observer;
mod script;

use etho_runtime::{Agent, AnyKey, BehaviorInfo, Crowd, Entity, Error, Replay, Role, Spawn, Value};
use etho_scenario::Datum;

use observer::{AgentData, AgentObserver};
use script::Step;
pub use script::Transcript;

/// Replays at most `ticks` ticks, and writes a step for each think of the agent that `is_chosen` first accepts.
/// `None` if no such agent thinks.
pub fn transcribe(
    replay: &mut Replay,
    is_chosen: &dyn Fn(Agent, Entity) -> bool,
    ticks: usize,
) -> Result<Option<Transcript>, Error> {
    let (mut chosen, mut replica) = (None, None);
    for _ in 0..ticks {
        let mut real = AgentObserver::of_recorded(is_chosen, chosen);
        let Some(replayed) = replay.step(&mut real)? else { break };
        chosen = real.agent;
        let (Some((agent, entity)), Some(snapshot)) = (real.agent, &real.before) else { continue };
        let crowd = replay.crowd();
        // Its last think is left out, since the calls of its despawning are mixed in with that.
        let Ok(states) = crowd.active_states(agent) else { break };
        let before = AgentData::new(snapshot, entity, crowd);
        let replica = match &mut replica {
            Some(replica) => replica,
            none => none.insert(Replica::spawn(crowd, agent, snapshot.seed, &before)?),
        };
        let cause = if snapshot.has_thought && replica.transcript.steps.is_empty() {
            Some("it had already thought when the recording began, and a test begins with a new agent".into())
        } else {
            replica.follow(replayed.now, &before, &real, &states)?
        };
        if let Some(cause) = cause {
            replica.transcript.cut_short = Some((replayed.tick, cause));
            break;
        }
    }
    Ok(replica.map(|replica: Replica| replica.transcript))
}

struct Replica {
    crowd: Crowd,
    agent: Agent,
    transcript: Transcript,
}

impl Replica {
    fn spawn(recorded: &Crowd, original: Agent, seed: u64, data: &AgentData) -> Result<Self, Error> {
        let (mut crowd, info) = (Crowd::new(recorded.pack()), recorded.info(original.behavior())?);
        let behavior = crowd.behavior(info.name())?;
        let (mut transcript, mut given) = (Transcript::new(info.name(), seed), Vec::new());
        let plain = crowd.spawn(behavior, &Spawn::new())?;
        let defaults = AgentData::new(&crowd.agent_snapshot(plain)?, Entity::NONE, &crowd);
        crowd.despawn(plain, &mut ())?;
        for ((key, value), default) in info.keys().zip(&data.keys).zip(&defaults.keys) {
            if key.role() == Role::Param && !same(value, default) {
                // One that cannot be written keeps its default, and ends the test if that matters.
                let Some(assignment) = script::assignment(key, value, 0) else { continue };
                transcript.params.push(assignment);
                given.push((AnyKey::bind(&mut crowd, key)?, values(value, &mut crowd)));
            }
        }
        let params: Vec<_> = given.iter().map(|(key, values)| key.with(values)).collect();
        let agent = crowd.spawn(behavior, &Spawn::new().entity(Entity::new(1)).seed(seed).params(&params))?;
        Ok(Self { crowd, agent, transcript })
    }

    /// Adds a step for a think of the recorded agent, or says why a test cannot.
    fn follow(
        &mut self,
        now: u64,
        before: &AgentData,
        real: &AgentObserver,
        states: &[&str],
    ) -> Result<Option<String>, Error> {
        let pack = self.crowd.pack().clone();
        let info = pack.behavior(&self.transcript.behavior).expect("the replica was spawned from it");
        let mut step = Step { now, ..Step::default() };
        if let Some(unwritable) = self.catch_up(info, before, &mut step)? {
            return Ok(Some(format!("a test has no way to write the value of `{unwritable}`")));
        }
        if let Err(query) = self.transcript.answer(info, &real.answers, &mut step) {
            return Ok(Some(format!("a test has no way to write the answers to `{query}`")));
        }
        for (_, reply) in real.answers.queries.values().flatten() {
            values(std::slice::from_ref(reply), &mut self.crowd);
        }
        let mut own = AgentObserver::of_replica(self.agent, &real.answers);
        if self.crowd.tick(now, &mut own).thinks == 0 {
            step.wake = true;
            self.crowd.nudge(self.agent)?;
            self.crowd.tick(now, &mut own);
        }
        let agrees = own.calls.len() == real.calls.len()
            && own.calls.iter().zip(&real.calls).all(|(a, b)| a.0 == b.0 && same(&a.1, &b.1));
        if !agrees || self.crowd.active_states(self.agent)? != states {
            let causes = "its squad's tokens, a var set inside a callback, one call answered in two ways, or a reload";
            return Ok(Some(format!("this think depends on something that a test cannot play, such as {causes}")));
        }
        step.has_fault = own.has_fault;
        self.transcript.push(step, &real.calls, states);
        Ok(None)
    }

    /// Sets and sends what the replica lacks. Gives the name of any that has no spelling.
    fn catch_up(&mut self, info: BehaviorInfo, wanted: &AgentData, step: &mut Step) -> Result<Option<String>, Error> {
        let own = AgentData::new(&self.crowd.agent_snapshot(self.agent)?, Entity::NONE, &self.crowd);
        for ((key, wanted), own) in info.keys().zip(&wanted.keys).zip(&own.keys) {
            if key.role() != Role::Param && !same(wanted, own) {
                let Some(assignment) = script::assignment(key, wanted, step.now) else {
                    return Ok(Some(key.name().into()));
                };
                step.set.push(assignment);
                let values = values(wanted, &mut self.crowd);
                AnyKey::bind(&mut self.crowd, key)?.set(&mut self.crowd, self.agent, &values)?;
            }
        }
        // The agent's own sends are first in its queue.
        for (name, payload) in wanted.events.iter().skip(own.events.len()) {
            let Some(event) = script::call(name, payload, step.now) else { return Ok(Some(name.clone())) };
            step.send.push(event);
            let payload = values(payload, &mut self.crowd);
            let event = self.crowd.event(name, &payload.iter().map(|value| value.ty()).collect::<Vec<_>>())?;
            self.crowd.send(self.agent, event, &payload)?;
        }
        Ok(None)
    }
}

fn values(data: &[Datum], crowd: &mut Crowd) -> Vec<Value> {
    data.iter().flat_map(|datum| datum.to_values(&mut |text| crowd.text(text))).collect()
}

fn same(a: &[Datum], b: &[Datum]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.matches(b))
}
