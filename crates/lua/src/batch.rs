//! Lua's view of the batch that is being served. Rows count from 1.

use std::cell::{Cell, LazyCell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

use etho_runtime::{Batch, Row, Status, Type, Value};
use mlua::{BorrowedStr, Lua, Result, Table, UserData, UserDataMethods, Value as LuaValue};

use crate::game::Shared;
use crate::scalar::Scalar;
use crate::values::{self, Field, Handle, refusal};
use crate::{arrays, vectors};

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

pub struct BatchView(pub Rc<Shared>);

impl UserData for BatchView {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("arguments", |lua, this, position: usize| {
            this.0.batch_slot.with(|batch, rows| {
                let array = lua.create_table_with_capacity(rows.len(), 0)?;
                arguments(lua, batch, rows, position, &array).map(|()| array)
            })
        });
        methods.add_method("answer", |lua, this, answers: LuaValue| {
            this.0.batch_slot.with(|batch, rows| answer(lua, batch, rows, &answers))
        });
        methods.add_method("reply", |lua, this, replies: LuaValue| {
            this.0.batch_slot.with(|batch, rows| reply(lua, batch, rows, &replies))
        });
        // Fills an array of `columns` for each argument, and returns how many they are. With `tags`, it also gives each
        // row's run of the action a number of its own, if it is starting or has none yet.
        methods.add_method("unpack", |lua, this, (columns, tags, is_start): (Table, Option<Table>, bool)| {
            let loan = &this.0.batch_slot;
            loan.with(|batch, rows| {
                let arity = batch.args(rows[0]).len();
                for position in 1..=arity {
                    arguments(lua, batch, rows, position, &columns.get(position)?)?;
                }
                let Some(tags) = tags else { return Ok(arity) };
                let tag = |row| {
                    if is_start || batch.tag(row) == 0 {
                        loan.last_tag.set(loan.last_tag.get() + 1);
                        batch.set_tag(row, loan.last_tag.get());
                    }
                    batch.tag(row).into()
                };
                arrays::write(lua, &tags, rows, tag).map(|()| arity)
            })
        });
        methods.add_method("identify", |_, this, row: usize| {
            this.0
                .batch_slot
                .with_row(row, |batch, row| Ok((Handle(batch.agent(row).to_bits()), batch.entity(row).get())))
        });
        methods.add_method("get", |lua, this, (row, name): (usize, BorrowedStr)| {
            this.0.batch_slot.with_row(row, |batch, row| {
                let names = this.0.names.borrow();
                let key = names.key(batch.behavior(), &name)?;
                key.write(lua, &key.handle.get_in(batch, row).map_err(refusal)?, |text| batch.text_of(text))
            })
        });
        methods.add_method("set", |lua, this, (row, name, value): (usize, BorrowedStr, LuaValue)| {
            this.0.batch_slot.with_row(row, |batch, row| {
                let names = this.0.names.borrow();
                let key = names.key(batch.behavior(), &name)?;
                let values = key.read(lua, &name, &value, &mut |string| batch.find_text(string))?;
                key.handle.set_in(batch, row, &values).map_err(refusal)
            })
        });
        methods.add_method("output", |lua, this, (row, name, value): (usize, BorrowedStr, LuaValue)| {
            this.0.batch_slot.with_row(row, |batch, row| output(lua, batch, row, &name, &value))
        });
    }
}

fn arguments(lua: &Lua, batch: &Batch, rows: &[Row], position: usize, array: &Table) -> Result<()> {
    let count = batch.args(rows[0]).len();
    if !(1..=count).contains(&position) {
        return Err(refusal(format!("this call of `{}` has {count} arguments, not {position}", batch.name())));
    }
    let column = batch.arguments::<Value>(position - 1);
    match column.get(rows[0]).ty() {
        Type::Vec3 => {
            let column = batch.arguments(position - 1);
            vectors::write(lua, array, rows, |row| column.get(row))
        }
        Type::Text | Type::Enum => (1..).zip(rows).try_for_each(|(number, &row)| {
            array.raw_seti(number, values::write(lua, column.get(row), |text| batch.text_of(text))?)
        }),
        _ => arrays::write(lua, array, rows, |row| column.get(row).into()),
    }
}

/// Takes one status for all, or an array of them by row.
fn answer(lua: &Lua, batch: &Batch, rows: &[Row], answers: &LuaValue) -> Result<()> {
    let plain = |value| match value {
        Scalar::Nil => Some(Status::Running),
        Scalar::Boolean(holds) => Some(if holds { Status::Success } else { Status::Failure }),
        _ => None,
    };
    let status = |value: &LuaValue| match value {
        LuaValue::String(word) if *word == "running" => Ok(Status::Running),
        LuaValue::String(word) if *word == "success" => Ok(Status::Success),
        LuaValue::String(word) if *word == "failure" => Ok(Status::Failure),
        _ => plain(value.into()).ok_or_else(|| values::mismatch(batch.name(), "a status for an answer", value)),
    };
    match answers {
        LuaValue::Table(array) => {
            let mut statuses = vec![Status::Running; rows.len()];
            for position in arrays::read(lua, array, &mut statuses, plain)? {
                statuses[position] = status(&array.raw_get::<LuaValue>(position + 1)?)?;
            }
            let ended = rows.iter().zip(statuses).filter(|&(_, status)| status != Status::Running);
            ended.for_each(|(&row, status)| batch.answer(row, status));
        }
        _ => batch.answer_all(status(answers)?),
    }
    Ok(())
}

/// A reply of the wrong type leaves its row the type's zero. The others count, and the first error is given.
fn reply(lua: &Lua, batch: &Batch, rows: &[Row], replies: &LuaValue) -> Result<()> {
    let LuaValue::Table(array) = replies else {
        return Err(values::mismatch(batch.name(), "an array of replies", replies));
    };
    let Some(result) = batch.info().result() else { return Ok(()) };
    let (ty, mut replies, mut outcome) = (result.ty(), vec![None; rows.len()], Ok(()));
    let others = arrays::read(lua, array, &mut replies, |element| element.of_type(ty).map(Some))?;
    let field = LazyCell::new(|| Field::new(result));
    for position in others {
        let value: LuaValue = array.raw_get(position + 1)?;
        // The null stands for a query whose error has been reported.
        if !value.is_null() {
            let value = field.read(lua, batch.name(), &value, &mut |string| batch.find_text(string));
            outcome = outcome.and(value.map(|value| replies[position] = Some(value)));
        }
    }
    rows.iter().zip(replies).filter_map(|(&row, reply)| Some((row, reply?))).for_each(|(row, it)| batch.reply(row, it));
    outcome
}

fn output(lua: &Lua, batch: &mut Batch, row: Row, name: &str, value: &LuaValue) -> Result<()> {
    let param = batch.info().params().enumerate().find(|(_, param)| param.name() == name);
    let Some((key, param)) = param.and_then(|(position, param)| Some((batch.output(position)?, param))) else {
        return Err(refusal(format!("`{}` has no out parameter named `{name}`", batch.name())));
    };
    let value = Field::new(param).read(lua, batch.name(), value, &mut |string| batch.find_text(string))?;
    batch.set(row, key, value).map_err(refusal)
}
