//! Writes one key for all the agents of a behavior, from an array by their indices.

use etho_runtime::{BehaviorId, Crowd, Data, Entity, Key, Type, Value};
use mlua::{Lua, Result, Table, Value as LuaValue};

use crate::arrays::{self, Column, Element};
use crate::values::{Field, refusal};

/// Nothing is written if any element has the wrong type.
pub fn set(lua: &Lua, crowd: &mut Crowd, id: BehaviorId, key: Key<Value>, field: &Field, table: &Table) -> Result<()> {
    let target = Target { crowd, id, key, field, table };
    match field.ty {
        Type::Float => target.copy::<f32>(lua),
        Type::Bool => target.copy::<bool>(lua),
        Type::Int => target.copy::<i32>(lua),
        Type::Entity => target.copy::<Entity>(lua),
        _ => target.convert(),
    }
}

struct Target<'a> {
    crowd: &'a mut Crowd,
    id: BehaviorId,
    key: Key<Value>,
    field: &'a Field,
    table: &'a Table,
}

impl Target<'_> {
    fn copy<T: Element>(self, lua: &Lua) -> Result<()> {
        let column = arrays::read::<T>(lua, self.table, self.crowd.slots(self.id))?;
        self.store(&column)
    }

    fn convert(self) -> Result<()> {
        let mut column = Column { values: Vec::new(), holes: Vec::new(), wrong: None };
        for position in 0..self.crowd.slots(self.id) {
            let value: LuaValue = self.table.raw_get(position + 1)?;
            match self.field.read(&self.field.name, &value, &mut |string| Some(self.crowd.text(string))) {
                Ok(value) => column.values.push(value),
                Err(_) if value.is_nil() => {
                    column.values.push(Value::Bool(false));
                    column.holes.push(position);
                }
                Err(_) => {
                    column.wrong = Some(position);
                    break;
                }
            }
        }
        self.store(&column)
    }

    fn store<T: Data>(self, column: &Column<T>) -> Result<()> {
        if let Some(position) = column.wrong {
            let error = self.field.mismatch(&self.field.name, &self.table.raw_get(position + 1)?);
            return Err(refusal(format!("at index {}: {error}", position + 1)));
        }
        let (key, mut first) = (Key::<T>::from_bits(self.key.to_bits()), 0);
        for &end in column.holes.iter().chain([&column.values.len()]) {
            if first < end {
                self.crowd.set_column(self.id, key, first, &column.values[first..end]).map_err(refusal)?;
            }
            first = end + 1;
        }
        Ok(())
    }
}
