//! Lua's view of the batch that is being served. Rows count from 1.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

use etho_runtime::{Batch, Row, Status, Value};
use mlua::{Lua, Result, Table, UserData, UserDataMethods, Value as LuaValue};

use crate::bind::KeyBinding;
use crate::game::Shared;
use crate::values::{self, Field, Handle, refusal};

/// Holds a batch for the length of one call. mlua's scopes would do the same, at a microsecond or more a batch.
#[derive(Default)]
pub struct BatchSlot {
    batch: Cell<Option<NonNull<()>>>,
    rows: RefCell<Vec<Row>>,
    count: Cell<usize>,
    last_tag: Cell<u64>,
}

/// Sets the loan's batch when it is dropped, even by a panic.
struct Restore<'a>(&'a BatchSlot, Option<NonNull<()>>);

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        self.0.batch.set(self.1);
    }
}

impl BatchSlot {
    pub fn lend<T>(&self, batch: &mut Batch, during: impl FnOnce(&[Row]) -> T) -> T {
        self.count.set(batch.list_rows(&mut self.rows.borrow_mut()).len());
        let _end = Restore(self, None);
        self.batch.set(Some(NonNull::from(batch).cast()));
        during(&self.rows.borrow()[..self.count.get()])
    }

    fn with<T>(&self, work: impl FnOnce(&mut Batch, &[Row]) -> Result<T>) -> Result<T> {
        let lent = self.batch.take().ok_or_else(|| refusal("a batch can be used only during its call"))?;
        let _back = Restore(self, Some(lent));
        // SAFETY: the pointer is there only while `lend` holds the batch's borrow. It has been taken out, so a
        // metamethod or finalizer that runs meanwhile cannot make a second reference.
        #[allow(unsafe_code)]
        let batch = unsafe { lent.cast::<Batch>().as_mut() };
        work(batch, &self.rows.borrow()[..self.count.get()])
    }

    fn with_row<T>(&self, row: usize, work: impl FnOnce(&mut Batch, Row) -> Result<T>) -> Result<T> {
        self.with(|batch, rows| match rows.get(row.wrapping_sub(1)) {
            Some(&row) => work(batch, row),
            None => Err(refusal(format!("this batch has the rows 1 to {}, not {row}", rows.len()))),
        })
    }
}

pub struct Window(pub Rc<Shared>);

impl UserData for Window {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("arity", |_, this, ()| this.0.batch_slot.with(|batch, rows| Ok(batch.args(rows[0]).len())));
        methods.add_method("arguments", |lua, this, position: usize| {
            this.0.batch_slot.with(|batch, rows| arguments(lua, batch, rows, position))
        });
        methods.add_method("answer", |_, this, answers: LuaValue| {
            this.0.batch_slot.with(|batch, rows| answer(batch, rows, &answers))
        });
        methods.add_method("reply", |_, this, replies: LuaValue| {
            this.0.batch_slot.with(|batch, rows| reply(batch, rows, &replies))
        });
        // Gives each row's run of the action a number of its own, if it is starting or has none yet.
        methods.add_method("tags", |lua, this, is_start: bool| {
            let loan = &this.0.batch_slot;
            loan.with(|batch, rows| {
                lua.create_sequence_from(rows.iter().map(|&row| {
                    if is_start || batch.tag(row) == 0 {
                        loan.last_tag.set(loan.last_tag.get() + 1);
                        batch.set_tag(row, loan.last_tag.get());
                    }
                    batch.tag(row)
                }))
            })
        });
        methods.add_method("identify", |_, this, row: usize| {
            this.0
                .batch_slot
                .with_row(row, |batch, row| Ok((Handle(batch.agent(row).to_bits()), batch.entity(row).get())))
        });
        methods.add_method("get", |lua, this, (row, name): (usize, String)| {
            this.0.batch_slot.with_row(row, |batch, row| {
                let string = |text| batch.text_of(text);
                match this.0.names.borrow().key(batch.behavior(), &name)? {
                    KeyBinding::Single(key, _) => values::write(lua, batch.get(row, *key).map_err(refusal)?, string),
                    KeyBinding::List(list, shape) => {
                        shape.write(lua, &batch.get_list(row, *list).map_err(refusal)?, string)
                    }
                }
            })
        });
        methods.add_method("set", |_, this, (row, name, value): (usize, String, LuaValue)| {
            this.0.batch_slot.with_row(row, |batch, row| match this.0.names.borrow().key(batch.behavior(), &name)? {
                KeyBinding::Single(key, field) => {
                    let value = field.read(&name, &value, &mut |string| batch.find_text(string))?;
                    batch.set(row, *key, value).map_err(refusal)
                }
                KeyBinding::List(list, shape) => {
                    let values = shape.read(&name, &value, &mut |string| batch.find_text(string))?;
                    batch.set_list(row, *list, &values).map_err(refusal)
                }
            })
        });
        methods.add_method("output", |_, this, (row, name, value): (usize, String, LuaValue)| {
            this.0.batch_slot.with_row(row, |batch, row| output(batch, row, &name, &value))
        });
    }
}

fn arguments(lua: &Lua, batch: &Batch, rows: &[Row], position: usize) -> Result<Table> {
    let count = batch.args(rows[0]).len();
    if !(1..=count).contains(&position) {
        return Err(refusal(format!("this call of `{}` has {count} arguments, not {position}", batch.name())));
    }
    let (column, array) = (batch.arguments::<Value>(position - 1), lua.create_table_with_capacity(rows.len(), 0)?);
    for (number, &row) in (1..).zip(rows) {
        array.raw_seti(number, values::write(lua, column.get(row), |text| batch.text_of(text))?)?;
    }
    Ok(array)
}

/// Takes one status for all, or an array of them by row.
fn answer(batch: &Batch, rows: &[Row], answers: &LuaValue) -> Result<()> {
    let status = |value: &LuaValue| match value {
        LuaValue::Nil => Ok(Status::Running),
        LuaValue::Boolean(holds) => Ok(if *holds { Status::Success } else { Status::Failure }),
        LuaValue::String(word) if *word == "running" => Ok(Status::Running),
        LuaValue::String(word) if *word == "success" => Ok(Status::Success),
        LuaValue::String(word) if *word == "failure" => Ok(Status::Failure),
        _ => Err(values::mismatch(batch.name(), "a status for an answer", value)),
    };
    match answers {
        LuaValue::Table(array) => {
            for (number, &row) in (1..).zip(rows) {
                batch.answer(row, status(&array.raw_get::<LuaValue>(number)?)?);
            }
        }
        _ => batch.answer_all(status(answers)?),
    }
    Ok(())
}

/// A reply of the wrong type leaves its row the type's zero. The others count, and the first error is given.
fn reply(batch: &Batch, rows: &[Row], replies: &LuaValue) -> Result<()> {
    let LuaValue::Table(array) = replies else {
        return Err(values::mismatch(batch.name(), "an array of replies", replies));
    };
    let Some(field) = batch.info().result().map(Field::new) else { return Ok(()) };
    let mut outcome = Ok(());
    for (number, &row) in (1..).zip(rows) {
        let value: LuaValue = array.raw_get(number)?;
        // The null stands for a query whose error has been reported.
        if value.is_null() {
            continue;
        }
        let value = field.read(batch.name(), &value, &mut |string| batch.find_text(string));
        outcome = outcome.and(value.map(|value| batch.reply(row, value)));
    }
    outcome
}

fn output(batch: &mut Batch, row: Row, name: &str, value: &LuaValue) -> Result<()> {
    let param = batch.info().params().enumerate().find(|(_, param)| param.name() == name);
    let Some((key, param)) = param.and_then(|(position, param)| Some((batch.output(position)?, param))) else {
        return Err(refusal(format!("`{}` has no out parameter named `{name}`", batch.name())));
    };
    let value = Field::new(param).read(batch.name(), value, &mut |string| batch.find_text(string))?;
    batch.set(row, key, value).map_err(refusal)
}
