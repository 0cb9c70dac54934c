//! Plays a script on the real runtime, and writes all of it down for an exported module to be held to.

use etho_runtime::{BehaviorInfo, Options};
use etho_scenario::Datum;
use etho_scenario::transcript::{self, Entry, Transcript};

use super::game::sort_of;
use super::{Built, Executor};
use crate::{Answers, Operation, Order, Script, Value, Verb};

/// The transcript of a script, up to its end or until a machine has run away twice, and of the last despawns.
pub fn transcribe(built: &Built, script: &Script) -> Transcript {
    let mut scribe =
        Scribe { built, executor: Executor::new(built, Options::new()), transcript: Transcript::default() };
    let mut runaways = 0;
    for (number, step) in script.steps.iter().enumerate() {
        // Half of the scripts spread their searches, and one in four of all goes back and forth.
        let spread = match (script.steps[0].answers.salt % 4, number % 10) {
            (1, 0) | (3, 8) => Some(None),
            (2, 0) => Some(Some((3, 0))),
            (3, 0) => Some(Some((2, 2))),
            _ => None,
        };
        spread.into_iter().for_each(|spread| scribe.transcript.set_planning(&mut scribe.executor.crowd, spread));
        step.orders.iter().for_each(|order| scribe.obey(order, step.answers));
        if script.steps[0].answers.salt.is_multiple_of(3) {
            scribe.pause_some(step.answers.salt);
        }
        scribe.executor.crowd.tick(step.now, &mut scribe.executor.game.answering(step.answers));
        let living: Vec<_> = scribe.executor.agents.iter().map(|(&agent, _)| (agent, scribe.info(agent))).collect();
        runaways += living.into_iter().filter(|&(agent, info)| scribe.note_calls(agent, info, step.answers)).count();
        scribe.transcript.tick(step.now, &scribe.executor.crowd);
        if runaways >= 2 {
            break;
        }
    }
    for (agent, step) in (0..script.agents()).zip(script.steps.last().into_iter().cycle()) {
        scribe.obey(&Order { agent, operation: Operation::Despawn }, step.answers);
    }
    scribe.transcript
}

struct Scribe<'a> {
    built: &'a Built,
    executor: Executor<'a>,
    transcript: Transcript,
}

impl<'a> Scribe<'a> {
    fn info(&self, agent: usize) -> BehaviorInfo<'a> {
        self.built.pack.behavior(&self.executor.agents[&agent].1.name).expect("the pack has all behaviors")
    }

    /// Pauses about one agent in three, as `salt` decides, and lets the others go on.
    fn pause_some(&mut self, salt: u64) {
        for (&agent, &(handle, _)) in &self.executor.agents {
            let is_paused = (salt >> (agent % 32)).is_multiple_of(3);
            self.executor.crowd.set_paused(handle, is_paused).expect("it is alive");
            self.transcript.push(agent as u64, Entry::Paused(is_paused));
        }
    }

    fn obey(&mut self, order: &Order, answers: Answers) {
        let agent = order.agent;
        let before = self.executor.agents.contains_key(&agent).then(|| self.info(agent));
        self.executor.obey(order, answers);
        let Some(info) = before.or_else(|| self.executor.agents.contains_key(&agent).then(|| self.info(agent))) else {
            return;
        };
        let has_key = |name: &str| info.keys().any(|key| key.name() == name);
        let entry = match order.operation {
            Operation::Spawn { seed, phase, ref params, .. } => {
                let params = params.iter().filter(|(name, _)| has_key(name));
                let params = params.map(|(name, value)| (name.to_string(), data(value))).collect();
                Entry::Spawn { behavior: info.name().into(), seed, phase, params }
            }
            Operation::Despawn => {
                self.note_calls(agent, info, answers);
                Entry::Despawn
            }
            Operation::Join(squad) => Entry::Join(squad),
            Operation::Leave => Entry::Leave,
            Operation::Set(name, ref value) if has_key(name) => Entry::Set(name.into(), data(value)),
            Operation::Send(name, ref payload) if info.events().any(|event| event.name() == name) => {
                Entry::Send(name.into(), payload.iter().flat_map(data).collect())
            }
            Operation::Set(..) | Operation::Send(..) => return,
        };
        self.transcript.push(agent as u64, entry);
    }

    /// Notes an agent's calls and what the game did in them. Tells whether its machine has run away.
    fn note_calls(&mut self, agent: usize, info: BehaviorInfo, answers: Answers) -> bool {
        let (record, mut entries) = (self.executor.record(agent), Vec::new());
        for call in self.executor.asked(agent).iter().chain(&record.calls) {
            let (name, args) = (call.name.to_string(), call.args.iter().flat_map(data).collect());
            let verb = match call.verb {
                Verb::Start => transcript::Verb::Start,
                Verb::Update => transcript::Verb::Update,
                Verb::Abort => transcript::Verb::Abort,
                Verb::Command => transcript::Verb::Command,
                Verb::Query => {
                    let result = info.queries().find(|query| query.name() == name).and_then(|query| query.result());
                    let reply = answers.answer(agent, call, sort_of(result.expect("a query has a result").ty()));
                    entries.push(Entry::Query { name, args, reply: data(&reply).remove(0) });
                    continue;
                }
            };
            let reply = answers.reply(agent, call);
            let declared = info.actions().chain(info.commands()).filter(|declared| declared.name() == name);
            let output = declared.flat_map(|declared| declared.params()).find(|param| param.is_output());
            let output =
                reply.output.zip(output).map(|(it, param)| Entry::Output(param.name().into(), data(&it).remove(0)));
            let write = reply.write.filter(|(key, _)| info.keys().any(|declared| declared.name() == *key));
            let write = write.map(|(key, value)| Entry::Set(key.into(), data(&value)));
            let alarm = reply.alarm && info.events().any(|event| event.name() == "alarm");
            let effects = [write, output, alarm.then(|| Entry::Send("alarm".into(), Vec::new()))];
            entries.push(Entry::Call { verb, name, args, status: reply.status.into() });
            entries.extend(effects.into_iter().flatten().map(|effect| Entry::InCall(effect.into())));
        }
        entries.extend(record.faults.first().map(|_| Entry::Fault));
        entries.into_iter().for_each(|entry| self.transcript.push(agent as u64, entry));
        record.ran_away()
    }
}

fn data(value: &Value) -> Vec<Datum> {
    vec![match value {
        Value::Bool(truth) => Datum::Bool(*truth),
        Value::Int(number) => Datum::Int(*number),
        Value::Float(number) => Datum::Float(*number),
        Value::Vec3(axes) => Datum::Vec3(*axes),
        Value::Entity(entity) => Datum::Entity(*entity),
        Value::Text(text) => Datum::Text(text.to_string()),
        Value::Moment(moment) => Datum::Moment(*moment),
        Value::Many(parts) => return parts.iter().flat_map(data).collect(),
    }]
}
