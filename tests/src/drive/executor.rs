//! Plays a script on the real runtime, and writes down what the game sees.

use std::collections::BTreeMap;

use etho_compiler::ast::TypeKind;
use etho_runtime::{self as runtime, Agent, Crowd, Entity, Key, List, Options, Spawn, Squad};

use super::Built;
use super::game::{Recorder, from_runtime, to_runtime};
use crate::generate::TEXTS;
use crate::reference::{Behavior, Map};
use crate::{Answers, Call, Operation, Order, Record, Step, Value};

/// A crowd that is being run by a script. Between two steps a test may do with [`Executor::crowd`] as it likes, even
/// replace it, so long as handles keep their meaning or [`Executor::rebind`] is called.
pub struct Executor<'a> {
    /// The crowd.
    pub crowd: Crowd,
    /// The living agents by number, each with the declarations that tell which orders apply to it.
    pub agents: BTreeMap<usize, (Agent, &'a Behavior)>,
    /// The game's squads by number.
    pub squads: BTreeMap<usize, Squad>,
    /// The game. A test may give it a listener for traces.
    pub game: Recorder<'a>,
    built: &'a Built,
    keys: Map<&'a str, Key<runtime::Value>>,
}

impl<'a> Executor<'a> {
    /// An empty crowd.
    pub fn new(built: &'a Built, options: Options) -> Executor<'a> {
        let mut executor = Executor {
            crowd: Crowd::with(&built.pack, options),
            agents: BTreeMap::new(),
            squads: BTreeMap::new(),
            game: Recorder::default(),
            built,
            keys: Map::default(),
        };
        executor.rebind(built);
        executor
    }

    /// Looks all names up again, after the crowd has been replaced or has reloaded `built`.
    pub fn rebind(&mut self, built: &'a Built) {
        self.built = built;
        for (_, behavior) in self.agents.values_mut() {
            *behavior = built.behaviors.iter().find(|new| new.name == behavior.name).expect("the behavior remains");
        }
        self.keys.clear();
        for key in built.behaviors.iter().flat_map(|behavior| &behavior.keys) {
            let is_plain = key.declaration.capacity.is_none() && !matches!(key.declaration.ty.kind, TypeKind::Named(_));
            if is_plain && !self.keys.contains_key(&*key.name) {
                self.keys.insert(&key.name, self.crowd.key(&key.name).unwrap());
            }
        }
        // A callback cannot intern the texts that it answers with.
        for text in TEXTS {
            self.crowd.text(text);
        }
        self.game.keys = self.keys.clone();
        self.game.alarm = self.crowd.event("alarm", &[]).ok();
    }

    /// Carries out a step's orders, and ticks.
    pub fn play(&mut self, step: &Step) {
        step.orders.iter().for_each(|order| self.obey(order, step.answers));
        self.crowd.tick(step.now, &mut self.game.answering(step.answers));
    }

    /// Does what the game orders between two ticks.
    pub fn obey(&mut self, Order { agent: number, operation }: &Order, answers: Answers) {
        if let Operation::Spawn { behavior, seed, phase, params } = operation {
            let behavior = &self.built.behaviors[behavior % self.built.behaviors.len()];
            let spawn = Spawn::new().entity(Entity::new(*number as u64)).seed(*seed).phase(*phase);
            return self.spawn(*number, behavior, spawn, params);
        }
        let Some((agent, behavior)) = self.agents.get(number).copied() else { return };
        match operation {
            Operation::Despawn => {
                self.agents.remove(number);
                self.crowd.despawn(agent, &mut self.game.answering(answers))
            }
            Operation::Join(squad) => {
                let squad = *self.squads.entry(*squad).or_insert_with(|| self.crowd.new_squad());
                self.crowd.join(agent, squad)
            }
            Operation::Leave => self.crowd.leave(agent),
            Operation::Set(name, value) if behavior.key(name).is_some() => match self.convert(behavior, name, value) {
                (Some(list), values) => self.crowd.set_list(agent, list, &values),
                (None, values) => self.crowd.set(agent, self.keys[name], values[0]),
            },
            Operation::Send(name, payload) if behavior.events.contains_key(*name) => {
                let info = self.built.pack.behavior(&behavior.name).unwrap();
                let types = info.events().find(|event| event.name() == *name).unwrap().types();
                let payload = self.values(payload.iter(), &types);
                self.crowd.event(name, &types).and_then(|event| self.crowd.send(agent, event, &payload))
            }
            _ => Ok(()),
        }
        .unwrap();
    }

    /// What an agent has done since this was last asked, and its state if it lives.
    pub fn record(&mut self, number: usize) -> Record {
        let mut record = self.game.records.remove(&number).unwrap_or_default();
        if let Some((agent, behavior)) = self.agents.get(&number).copied() {
            let crowd = &self.crowd;
            record.states = crowd.active_states(agent).unwrap().into_iter().map(str::to_owned).collect();
            record.result = crowd.result(agent).unwrap().map(Into::into);
            record.waiting = crowd.waiting_events(agent).unwrap();
            record.keys = behavior.written().map(|name| self.read(agent, behavior, name)).collect();
        }
        record.tidied(self.agents.contains_key(&number))
    }

    fn read(&mut self, agent: Agent, behavior: &Behavior, name: &str) -> Value {
        let declaration = &behavior.keys[behavior.key(name).expect("it is a key")].declaration;
        let fields = if let TypeKind::Named(record) = &declaration.ty.kind { behavior.fields(record) } else { &[] };
        let values = if declaration.capacity.is_some() {
            let list = self.convert(behavior, name, &Value::Many([].into())).0.expect("it is a list");
            self.crowd.get_list(agent, list).unwrap()
        } else if fields.is_empty() {
            vec![self.crowd.get(agent, self.keys[name]).unwrap()]
        } else {
            let keys: Vec<_> =
                fields.iter().map(|field| self.crowd.key(&format!("{name}.{}", field.name.text))).collect();
            keys.into_iter().map(|key| self.crowd.get(agent, key.unwrap()).unwrap()).collect()
        };
        let values: Vec<_> =
            values.into_iter().map(|value| from_runtime(value, |text| self.crowd.text_of(text))).collect();
        let element = |values: &[Value]| if fields.is_empty() { values[0].clone() } else { Value::Many(values.into()) };
        match declaration.capacity {
            Some(_) => Value::Many(values.chunks(fields.len().max(1)).map(element).collect()),
            None => element(&values),
        }
    }

    /// The queries that an agent has asked since this was last asked.
    pub fn asked(&mut self, number: usize) -> Vec<Call> {
        self.game.asked.remove(&number).unwrap_or_default()
    }

    fn spawn(&mut self, number: usize, behavior: &'a Behavior, spawn: Spawn<'_>, params: &[(&str, Value)]) {
        let declared = params.iter().filter(|(name, _)| behavior.key(name).is_some());
        let converted: Vec<_> = declared.map(|(name, value)| (*name, self.convert(behavior, name, value))).collect();
        let params: Vec<_> = converted
            .iter()
            .map(|(name, (list, values))| {
                list.map_or_else(|| self.keys[name].with(values[0]), |list| list.with(values))
            })
            .collect();
        let id = self.crowd.behavior(&behavior.name).unwrap();
        let agent = self.crowd.spawn(id, &spawn.params(&params)).unwrap();
        self.crowd.trace(agent, self.game.listener.is_some()).unwrap();
        self.agents.insert(number, (agent, behavior));
    }

    /// The handle of the key if it is a list, and `value` as the runtime takes it.
    fn convert(&mut self, behavior: &Behavior, name: &str, value: &Value) -> (Option<List>, Vec<runtime::Value>) {
        let info = self.built.pack.behavior(&behavior.name).unwrap();
        let key = info.keys().find(|key| key.name() == name).unwrap();
        if let Some(single) = key.value() {
            return (None, self.values([value].into_iter(), &[single.ty()]));
        }
        let types: Vec<_> = key.fields().map(|field| field.ty()).collect();
        let fields = value.parts().iter().flat_map(|element| match element {
            Value::Many(fields) => &fields[..],
            plain => std::slice::from_ref(plain),
        });
        (Some(self.crowd.list(name, &types).unwrap()), self.values(fields, &types))
    }

    fn values<'v>(&mut self, values: impl Iterator<Item = &'v Value>, types: &[runtime::Type]) -> Vec<runtime::Value> {
        values
            .zip(types.iter().cycle())
            .map(|(value, ty)| to_runtime(value, *ty, |text| self.crowd.text(text)))
            .collect()
    }
}
