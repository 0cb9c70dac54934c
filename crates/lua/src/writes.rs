//! Carries out the writes of keys and the events that `lua/writes.lua` has queued.

use etho_runtime::{Agent, AnyKey, Crowd, Event, Type, Value};
use mlua::{Lua, Result, Table};

use crate::arrays;
use crate::scalar::Scalar;
use crate::values::{Field, refusal};

#[derive(Clone, Copy)]
pub enum Destination {
    Key(AnyKey),
    Event(Event),
}

/// The destinations that Lua knows by their positions, each with its fields.
#[derive(Default)]
pub struct Writes {
    destinations: Vec<(Destination, Vec<Field>)>,
    elements: Vec<Scalar>,
    values: Vec<Value>,
}

impl Writes {
    /// Gives a destination a number, and describes it as an `etho.Destination`.
    pub fn add(&mut self, lua: &Lua, destination: Destination, fields: &[Field], is_record: bool) -> Result<Table> {
        let description = lua.create_table()?;
        for field in fields {
            let entry = lua.create_table_from([("type", field.ty.to_string())])?;
            entry.set("name", is_record.then_some(field.name.as_str()))?;
            entry.set("variants", lua.create_table_from(field.variants.iter().map(String::as_str).zip(0..))?)?;
            description.raw_push(entry)?;
        }
        description.set("number", self.destinations.len())?;
        description.set("is_list", matches!(destination, Destination::Key(AnyKey::List(_))))?;
        self.destinations.push((destination, fields.into()));
        Ok(description)
    }

    /// For a change of pack, at which Lua forgets their numbers too.
    pub fn clear(&mut self) {
        self.destinations.clear();
    }

    pub fn apply(&mut self, lua: &Lua, crowd: &mut Crowd, queue: &Table, length: usize) -> Result<()> {
        self.elements.resize(length, Scalar::Nil);
        arrays::read(lua, queue, &mut self.elements, Some)?;
        let mut elements = self.elements.iter().copied();
        let damaged = || refusal("the queue of writes is damaged");
        while elements.len() > 0 {
            let mut header = || elements.next().and_then(Scalar::whole::<u32>).ok_or_else(damaged);
            let (number, low, high, count) = (header()?, header()?, header()?, header()?);
            let agent = Agent::from_bits(u64::from(high) << 32 | u64::from(low));
            let (destination, fields) = self.destinations.get(number as usize).ok_or_else(damaged)?;
            self.values.clear();
            for _ in 0..count {
                for field in fields {
                    self.values.push(value(field, &mut elements, crowd).ok_or_else(damaged)?);
                }
            }
            match *destination {
                Destination::Key(AnyKey::One(_)) if self.values.is_empty() => return Err(damaged()),
                Destination::Key(key) => key.set(crowd, agent, &self.values),
                Destination::Event(event) => crowd.send(agent, event, &self.values),
            }
            .map_err(refusal)?;
        }
        Ok(())
    }
}

#[inline(always)]
fn value(field: &Field, elements: &mut impl Iterator<Item = Scalar>, crowd: &mut Crowd) -> Option<Value> {
    let first = elements.next()?;
    match field.ty {
        Type::Vec3 => Some(Value::Vec3([first.float()?, elements.next()?.float()?, elements.next()?.float()?])),
        Type::Enum => Some(crowd.variant(field.variants.get(first.whole::<usize>()?)?).into()),
        ty => first.of_type(ty),
    }
}
