//! Watches one agent through one tick, in a test's terms: there the agent itself is `#1`.

use std::collections::BTreeMap;

use etho_runtime::{Agent, AgentSnapshot, Batch, Crowd, Entity, Fault, Game, Row, Senses, Status, Text, Value};
use etho_scenario::Datum;

use super::same;

/// Swaps the agent's own entity with `#1`.
fn datum<'a>(value: Value, own: Entity, text_of: impl Fn(Text) -> &'a str) -> Datum {
    match (Datum::from_value(value, text_of), own.get()) {
        (Datum::Entity(Some(entity)), Some(own)) if entity == own => Datum::Entity(Some(1)),
        (Datum::Entity(Some(1)), Some(own)) => Datum::Entity(Some(own)),
        (other, _) => other,
    }
}

/// A [`AgentSnapshot`] whose texts are spelt out, so that it needs no crowd.
pub struct AgentData {
    pub keys: Vec<Vec<Datum>>,
    pub events: Vec<(String, Vec<Datum>)>,
}

impl AgentData {
    pub fn new(snapshot: &AgentSnapshot, own: Entity, crowd: &Crowd) -> Self {
        let data =
            |values: &Vec<Value>| values.iter().map(|&value| datum(value, own, |text| crowd.text_of(text))).collect();
        let events = snapshot.events.iter().map(|(name, payload)| (name.clone(), data(payload))).collect();
        Self { keys: snapshot.keys.iter().map(data).collect(), events }
    }
}

/// The first answer that each action, and each query for some arguments, had in a think.
#[derive(Clone, Default)]
pub struct Answers {
    pub actions: BTreeMap<String, Status>,
    pub queries: BTreeMap<String, Vec<(Vec<Datum>, Datum)>>,
}

pub struct AgentObserver<'a> {
    /// Picks the agent, until there is one.
    is_chosen: &'a dyn Fn(Agent, Entity) -> bool,
    pub agent: Option<(Agent, Entity)>,
    /// For the replica it answers calls from `answers`. For the recorded agent it fills `answers` in.
    gives_answers: bool,
    /// The agent as it was about to think, if it did.
    pub before: Option<AgentSnapshot>,
    /// Each call as a test's `expect` names it, such as `start attack`, with its arguments.
    pub calls: Vec<(String, Vec<Datum>)>,
    pub answers: Answers,
    pub has_fault: bool,
}

impl<'a> AgentObserver<'a> {
    pub fn of_recorded(is_chosen: &'a dyn Fn(Agent, Entity) -> bool, agent: Option<(Agent, Entity)>) -> Self {
        let (before, calls, answers, has_fault) = Default::default();
        Self { is_chosen, agent, gives_answers: false, before, calls, answers, has_fault }
    }

    pub fn of_replica(agent: Agent, answers: &Answers) -> Self {
        Self {
            gives_answers: true,
            answers: answers.clone(),
            ..Self::of_recorded(&|_, _| false, Some((agent, Entity::NONE)))
        }
    }

    /// The agent's row and arguments, if it is in the batch.
    fn find(&self, batch: &Batch) -> Option<(Row, Vec<Datum>)> {
        let (agent, own) = self.agent?;
        let row = batch.rows().find(|&row| batch.agent(row) == agent)?;
        Some((row, batch.args(row).map(|value| datum(value, own, |text| batch.text_of(text))).collect()))
    }

    fn note(&mut self, verb: &str, batch: &Batch) {
        self.calls.extend(self.find(batch).map(|(_, args)| (format!("{verb}{}", batch.name()), args)));
    }
}

impl Game for AgentObserver<'_> {
    fn sense(&mut self, senses: &mut Senses) {
        for row in senses.rows() {
            let thinker = (senses.agent(row), senses.entity(row));
            if self.agent.map_or_else(|| (self.is_chosen)(thinker.0, thinker.1), |(agent, _)| agent == thinker.0) {
                self.agent.get_or_insert(thinker);
                self.before = Some(senses.agent_snapshot(row));
            }
        }
    }

    fn start(&mut self, batch: &mut Batch) {
        self.note("start ", batch);
        self.update(batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        let Some((row, _)) = self.find(batch) else { return };
        let answer = *self.answers.actions.entry(batch.name().into()).or_insert(batch.answered(row));
        if self.gives_answers {
            batch.answer(row, answer);
        }
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.note("abort ", batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.note("", batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        let (Some((row, args)), Some((_, own))) = (self.find(batch), self.agent) else { return };
        let known = self.answers.queries.entry(batch.name().into()).or_default();
        match known.iter().find(|(asked, _)| same(asked, &args)) {
            Some((_, reply)) if self.gives_answers => {
                batch.reply(row, reply.to_values(&mut |text| batch.find_text(text).unwrap_or_default())[0]);
            }
            Some(_) => {}
            None => known.extend(batch.replied(row).map(|reply| (args, datum(reply, own, |text| batch.text_of(text))))),
        }
    }

    fn fault(&mut self, fault: &Fault) {
        self.has_fault |= self.agent.is_some_and(|(agent, _)| agent == fault.agent());
    }
}
