//! The Rust types that stand for the language's values, payloads and lists.

use std::borrow::Cow;

use bevy_ecs::entity::Entity;
use etho_runtime::{Crowd, Moment, Text, Type, Value};

use crate::ids::Ids;
use sealed::{Datum, KeyType};

/// An enum's variant, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant(pub Cow<'static, str>);

impl Variant {
    /// The variant with this name, in whichever enum it is used for.
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }
}

/// One value: `bool`, `i32`, `f32`, `[f32; 3]`, `Option<Entity>`, `String`, [`Variant`] or [`Moment`].
pub trait Field: sealed::Field {}

/// Arguments, a payload or an element of a list: `()`, one [`Field`], or a tuple of up to eight.
pub trait Fields: sealed::Fields {}

/// What a key holds: a [`Field`], or for a list a `Vec` of [`Fields`].
pub trait KeyValue: sealed::KeyValue {}

/// A function that takes up to eight [`Field`]s, such as the name of a tuple struct.
pub trait Constructor<Args, Out>: Send + Sync + 'static {
    #[doc(hidden)]
    fn construct(&self, args: Args) -> Out;
}

pub(crate) mod sealed {
    use super::{Cow, Entity, Ids, Text, Type, Value};

    /// A value on its way in, whose entity or string has yet to be looked up.
    #[derive(Clone, Debug)]
    pub enum Datum {
        Plain(Value),
        Entity(Option<Entity>),
        Text(Cow<'static, str>),
        Variant(Cow<'static, str>),
    }

    #[derive(Clone, Debug)]
    pub enum KeyType {
        One(Type),
        List(Vec<Type>),
    }

    /// What it takes to make sense of values on their way out.
    pub struct Lookup<'a> {
        pub ids: &'a Ids,
        pub text_of: &'a dyn Fn(Text) -> &'a str,
    }

    pub trait Field: Default + Send + Sync + 'static {
        const TYPE: Type;
        fn into_datum(self) -> Datum;
        /// `None` for a value of another type, which binding has ruled out.
        fn from_value(value: Value, lookup: &Lookup) -> Option<Self>;
    }

    pub trait Fields: Send + Sync + 'static {
        const TYPES: &[Type];
        fn give(self, take: &mut impl FnMut(Datum));
        fn from_values(values: impl Iterator<Item = Value>, lookup: &Lookup) -> Self;
    }

    pub trait KeyValue: Send + Sync + 'static {
        /// Whether it is one value with no string to intern.
        const IS_PLAIN: bool;
        fn key_type() -> KeyType;
        fn give(self, take: &mut impl FnMut(Datum));
    }
}

impl Datum {
    /// `text` finds or interns a string.
    #[inline(always)]
    pub(crate) fn resolve(self, ids: &Ids, text: impl FnOnce(&str) -> Text) -> Value {
        match self {
            Self::Plain(value) => value,
            Self::Entity(entity) => ids.number(entity).into(),
            Self::Text(string) => text(&string).into(),
            Self::Variant(name) => etho_runtime::Variant::named(text(&name)).into(),
        }
    }

    #[inline(always)]
    pub(crate) fn intern(self, ids: &Ids, crowd: &mut Crowd) -> Value {
        self.resolve(ids, |string| crowd.text(string))
    }
}

/// A key's values for the crowd, in the memory of `room`.
pub(crate) fn intern<'r>(value: impl KeyValue, ids: &Ids, crowd: &mut Crowd, room: &'r mut Vec<Value>) -> &'r [Value] {
    room.clear();
    value.give(&mut |datum| room.push(datum.intern(ids, crowd)));
    room
}

macro_rules! field {
    ($($rust:ty: $ty:ident, |$this:ident| $datum:expr, |$variant:ident($inner:ident), $lookup:pat_param| $back:expr;)+) => {$(
        impl Field for $rust {}

        impl sealed::Field for $rust {
            const TYPE: Type = Type::$ty;

            #[inline]
            fn into_datum(self) -> Datum {
                let $this = self;
                $datum
            }

            #[inline]
            fn from_value(value: Value, $lookup: &sealed::Lookup) -> Option<Self> {
                if let Value::$variant($inner) = value { Some($back) } else { None }
            }
        }
    )+};
}

field! {
    bool: Bool, |it| Datum::Plain(it.into()), |Bool(it), _| it;
    i32: Int, |it| Datum::Plain(it.into()), |Int(it), _| it;
    f32: Float, |it| Datum::Plain(it.into()), |Float(it), _| it;
    [f32; 3]: Vec3, |it| Datum::Plain(it.into()), |Vec3(it), _| it;
    Moment: Moment, |it| Datum::Plain(it.into()), |Moment(it), _| it;
    Option<Entity>: Entity, |it| Datum::Entity(it), |Entity(it), lookup| lookup.ids.entity(it);
    String: Text, |it| Datum::Text(it.into()), |Text(it), lookup| (lookup.text_of)(it).into();
    Variant: Enum, |it| Datum::Variant(it.0), |Variant(it), lookup| Self((lookup.text_of)(it.name()).to_owned().into());
}

fn next<F: Field>(values: &mut impl Iterator<Item = Value>, lookup: &sealed::Lookup) -> F {
    values.next().and_then(|value| F::from_value(value, lookup)).unwrap_or_default()
}

impl<F: Field> Fields for F {}

impl<F: Field> sealed::Fields for F {
    const TYPES: &[Type] = &[F::TYPE];

    fn give(self, take: &mut impl FnMut(Datum)) {
        take(self.into_datum());
    }

    fn from_values(mut values: impl Iterator<Item = Value>, lookup: &sealed::Lookup) -> Self {
        next(&mut values, lookup)
    }
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))+) => {$(
        impl<$($name: Field),*> Fields for ($($name,)*) {}

        #[allow(unused, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Field),*> sealed::Fields for ($($name,)*) {
            const TYPES: &[Type] = &[$($name::TYPE),*];

            fn give(self, take: &mut impl FnMut(Datum)) {
                $(take(self.$position.into_datum());)*
            }

            fn from_values(mut values: impl Iterator<Item = Value>, lookup: &sealed::Lookup) -> Self {
                ($(next::<$name>(&mut values, lookup),)*)
            }
        }

        #[allow(unused, reason = "the empty tuple")]
        impl<Function, Out, $($name: Field),*> Constructor<($($name,)*), Out> for Function
        where
            Function: Fn($($name),*) -> Out + Send + Sync + 'static,
        {
            fn construct(&self, args: ($($name,)*)) -> Out {
                self($(args.$position),*)
            }
        }
    )+};
}

tuples! {
    () (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl<F: Field> KeyValue for F {}

impl<F: Field> sealed::KeyValue for F {
    const IS_PLAIN: bool = !matches!(F::TYPE, Type::Text | Type::Enum);

    fn key_type() -> KeyType {
        KeyType::One(F::TYPE)
    }

    #[inline]
    fn give(self, take: &mut impl FnMut(Datum)) {
        take(self.into_datum());
    }
}

impl<F: Fields> KeyValue for Vec<F> {}

impl<F: Fields> sealed::KeyValue for Vec<F> {
    const IS_PLAIN: bool = false;

    fn key_type() -> KeyType {
        KeyType::List(F::TYPES.into())
    }

    fn give(self, take: &mut impl FnMut(Datum)) {
        self.into_iter().for_each(|element| element.give(take));
    }
}
