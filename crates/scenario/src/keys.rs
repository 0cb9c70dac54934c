//! Reads and writes an agent's keys by the compiler's indices.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use etho_compiler::ir::Behavior;
use etho_compiler::spell::joined;
use etho_compiler::testing::{Bound, Formula};
use etho_runtime::{Agent, AnyKey, Batch, Crowd, Error, Row, Text};

use crate::datum::Datum;
use crate::evaluate::Environment;

/// A crowd's handles for all the keys of one behavior. It serves the other etho crates and is not a stable interface.
#[derive(Clone)]
pub struct Keys {
    pub(crate) behavior: Arc<Behavior>,
    pub(crate) handles: Vec<AnyKey>,
}

/// Where an agent's keys can be read: in the crowd between ticks, and in a batch during one.
#[derive(Clone, Copy)]
pub(crate) enum Reader<'a> {
    Crowd(&'a Crowd, Agent),
    Batch(&'a Batch<'a>, Row),
}

impl Keys {
    /// Binds the keys of a behavior that the crowd's pack was compiled from.
    pub fn bind(crowd: &mut Crowd, behavior: Arc<Behavior>) -> Result<Self, Error> {
        let pack = crowd.pack().clone();
        let info = pack.behavior(&behavior.name).expect("the pack was compiled from this behavior");
        let handles = info.keys().map(|key| AnyKey::bind(crowd, key));
        Ok(Self { handles: handles.collect::<Result<_, _>>()?, behavior })
    }

    /// Whether a condition holds for an agent between ticks, with every query answering zero. The error gives the
    /// values of the keys in it.
    pub fn check(&self, crowd: &Crowd, agent: Agent, condition: &Formula) -> Result<(), String> {
        let key = |key| self.read(Reader::Crowd(crowd, agent), key);
        let entity = crowd.entity(agent).map_err(|error| error.to_string())?.get();
        let answers = &BTreeMap::new();
        let is_claimed = &|token: &str, key| Reader::Crowd(crowd, agent).is_claimed(token, key);
        check(
            Environment { behavior: &self.behavior, key: &key, answers, is_claimed, entity, now: crowd.now(), seed: 0 },
            condition,
        )
    }

    /// A key's value; for an agent that is gone, its default.
    pub(crate) fn read(&self, reader: Reader, key: u32) -> Datum {
        let handle = self.handles[key as usize];
        let read = match reader {
            Reader::Crowd(crowd, agent) => handle.get(crowd, agent),
            Reader::Batch(batch, row) => handle.get_in(batch, row),
        };
        let Ok(values) = read else { return self.default(key) };
        let fields = values.iter().map(|&value| Datum::from_value(value, |text| reader.text_of(text)));
        Datum::of_key(fields.collect(), &self.behavior.keys[key as usize], &self.behavior)
    }

    pub(crate) fn default(&self, key: u32) -> Datum {
        Datum::default_of(&self.behavior.keys[key as usize], &self.behavior)
    }

    pub(crate) fn write(&self, crowd: &mut Crowd, agent: Agent, key: u32, value: &Datum) -> Result<(), Error> {
        let values = value.to_values(&mut |string| crowd.text(string));
        self.handles[key as usize].set(crowd, agent, &values)
    }
}

impl<'a> Reader<'a> {
    /// False for an agent that is gone.
    pub(crate) fn is_claimed(self, token: &str, key: Option<u64>) -> bool {
        let key = key.map_or(etho_runtime::Entity::NONE, etho_runtime::Entity::new);
        let answer = match self {
            Self::Crowd(crowd, agent) => crowd.is_claimed(agent, token, key),
            Self::Batch(batch, row) => batch.is_claimed(row, token, key),
        };
        answer.unwrap_or(false)
    }

    fn text_of(self, text: Text) -> &'a str {
        match self {
            Self::Crowd(crowd, _) => crowd.text_of(text),
            Self::Batch(batch, _) => batch.text_of(text),
        }
    }
}

/// Whether a condition holds. The error gives the values of the keys in it.
pub(crate) fn check(env: Environment, condition: &Formula) -> Result<(), String> {
    if env.evaluate(condition).is_true() { Ok(()) } else { Err(values_in(env, condition)) }
}

/// `hp = 20, target = none`, for the keys that a formula names.
pub(crate) fn values_in(env: Environment, formula: &Formula) -> String {
    let lists =
        formula.locals.iter().filter_map(|bound| if let Bound::Element(key) = bound { Some(*key) } else { None });
    let mut keys: BTreeSet<u32> = lists.collect();
    formula.expr.each_term(&mut |term| keys.extend(term.kind.key()));
    joined(keys.into_iter().map(|key| format!("{} = {}", env.behavior.keys[key as usize].name, (env.key)(key))))
}
