//! Random values that follow from a seed alone, the same on every platform.

use etho_runtime::{Crowd, Entity, FieldInfo, Moment, Type, Value};

use crate::mix;

/// How far back a drawn moment can lie, in microseconds.
const RECENT: u64 = 10_000_000;

#[derive(Clone, Copy)]
pub struct Rng {
    key: u64,
    draws: u64,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self { key: mix(seed, 0), draws: 0 }
    }

    /// A separate stream for one agent, call or time, which does not depend on what has been drawn from this one.
    #[inline]
    pub fn of(self, subject: u64) -> Self {
        Self { key: mix(!self.key, subject), draws: 0 }
    }

    /// A number from 0 up to, and without, `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        self.draws += 1;
        ((u128::from(mix(self.key, self.draws)) * u128::from(bound)) >> 64) as u64
    }

    #[inline]
    fn between(&mut self, low: f64, high: f64) -> f32 {
        const STEPS: u64 = 1 << 24;
        (low + (high - low) * (self.below(STEPS + 1) as f64 / STEPS as f64)) as f32
    }
}

/// The values that can be drawn for a key, field or answer.
#[derive(Clone)]
pub enum Domain {
    Bool,
    Int(i64, i64),
    Float(f64, f64),
    Vec3,
    /// The entity of an agent, in a crowd of this size.
    Entity(u64),
    Moment,
    OneOf(Vec<Value>),
}

impl Domain {
    /// `texts` are those that the behavior mentions, since no others could make a difference to it.
    pub fn of(field: FieldInfo, texts: &[String], agents: u32, crowd: &mut Crowd) -> Self {
        let (low, high) = field.range().unwrap_or((0.0, 100.0));
        match field.ty() {
            Type::Int => Self::Int(low as i32 as i64, high as i32 as i64),
            Type::Float => Self::Float(low.max(f32::MIN.into()), high.min(f32::MAX.into())),
            Type::Vec3 => Self::Vec3,
            Type::Entity => Self::Entity(agents.into()),
            Type::Moment => Self::Moment,
            Type::Text => Self::OneOf(texts.iter().map(|text| crowd.text(text).into()).collect()),
            Type::Enum => Self::OneOf(field.variants().iter().map(|name| crowd.variant(name).into()).collect()),
            _ => Self::Bool,
        }
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng, now: u64) -> Value {
        match *self {
            Self::Bool => Value::Bool(rng.below(2) == 1),
            Self::Int(low, high) => Value::Int((low + rng.below(high.abs_diff(low) + 1) as i64) as i32),
            Self::Float(low, high) => Value::Float(rng.between(low, high)),
            Self::Vec3 => Value::Vec3([(); 3].map(|()| rng.between(-100.0, 100.0))),
            Self::Entity(_) if rng.below(2) == 0 => Value::Entity(Entity::NONE),
            Self::Entity(agents) => Value::Entity(Entity::new(1 + rng.below(agents))),
            Self::Moment => Value::Moment(Moment::at(now.saturating_sub(rng.below(RECENT)))),
            Self::OneOf(ref values) => {
                let drawn = values.get(rng.below(values.len() as u64) as usize);
                drawn.copied().unwrap_or(Value::Text(Default::default()))
            }
        }
    }
}
