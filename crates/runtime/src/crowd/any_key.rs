//! Keys that are known only at run time to hold one value or a list, as in bindings to other languages.
//! None of it is a stable interface.

use alloc::vec::Vec;
use core::{ops::Deref, slice};

use crate::{Agent, Batch, Crowd, Error, FieldInfo, Key, KeyInfo, List, Param, Row, Value};

/// Its values are just one, or the fields of the list's elements, one after another.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnyKey {
    One(Key<Value>),
    List(List),
}

/// The values of an [`AnyKey`]. A single one takes no allocation.
#[doc(hidden)]
#[derive(Debug)]
pub enum KeyValues {
    One(Value),
    List(Vec<Value>),
}

impl Deref for KeyValues {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        match self {
            Self::One(value) => slice::from_ref(value),
            Self::List(values) => values,
        }
    }
}

impl AnyKey {
    /// Looks up a key as the crowd's pack declares it.
    pub fn bind(crowd: &mut Crowd, key: KeyInfo) -> Result<Self, Error> {
        match key.capacity() {
            Some(_) => crowd.list(key.name(), &Vec::from_iter(key.fields().map(FieldInfo::ty))).map(Self::List),
            None => crowd.key(key.name()).map(Self::One),
        }
    }

    pub fn from_bits(bits: u32, is_list: bool) -> Self {
        if is_list { Self::List(List(bits)) } else { Self::One(Key::from_bits(bits)) }
    }

    pub fn with(self, values: &[Value]) -> Param<'_> {
        match self {
            Self::One(key) => key.with(values[0]),
            Self::List(list) => list.with(values),
        }
    }

    #[inline]
    pub fn get(self, crowd: &Crowd, agent: Agent) -> Result<KeyValues, Error> {
        match self {
            Self::One(key) => crowd.get(agent, key).map(KeyValues::One),
            Self::List(list) => crowd.get_list(agent, list).map(KeyValues::List),
        }
    }

    #[inline]
    pub fn set(self, crowd: &mut Crowd, agent: Agent, values: &[Value]) -> Result<(), Error> {
        match self {
            Self::One(key) => crowd.set(agent, key, values[0]),
            Self::List(list) => crowd.set_list(agent, list, values),
        }
    }

    #[inline]
    pub fn get_in(self, batch: &Batch, row: Row) -> Result<KeyValues, Error> {
        match self {
            Self::One(key) => batch.get(row, key).map(KeyValues::One),
            Self::List(list) => batch.get_list(row, list).map(KeyValues::List),
        }
    }

    #[inline]
    pub fn set_in(self, batch: &mut Batch, row: Row, values: &[Value]) -> Result<(), Error> {
        match self {
            Self::One(key) => batch.set(row, key, values[0]),
            Self::List(list) => batch.set_list(row, list, values),
        }
    }
}
