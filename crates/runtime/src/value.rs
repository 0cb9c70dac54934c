//! The values that pass between the game and its agents.

use core::fmt;

use etho_format as format;

/// The type of a key, argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Type {
    Bool,
    Int,
    Float,
    Vec3,
    Entity,
    Text,
    Moment,
    /// Any enum. Its values are [`Variant`]s.
    Enum,
}

impl Type {
    #[cfg_attr(not(etho_small), inline(always))]
    pub(crate) fn of(stored: format::Type) -> Self {
        match stored {
            format::Type::Bool => Self::Bool,
            format::Type::Int => Self::Int,
            format::Type::Float => Self::Float,
            format::Type::Vec3 => Self::Vec3,
            format::Type::Entity => Self::Entity,
            format::Type::Text => Self::Text,
            format::Type::Moment => Self::Moment,
            format::Type::Enum(_) => Self::Enum,
        }
    }
}

/// As the language spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["bool", "int", "float", "vec3", "entity", "text", "moment", "enum"][*self as usize])
    }
}

/// The game's own handle for something, or `none`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub(crate) u64);

impl Entity {
    /// `none`.
    pub const NONE: Self = Self(0);

    /// Zero is a handle like any other; `u64::MAX` gives `none`.
    #[inline]
    pub const fn new(handle: u64) -> Self {
        Self(handle.wrapping_add(1))
    }

    /// The handle, unless this is `none`.
    #[inline]
    pub const fn get(self) -> Option<u64> {
        self.0.checked_sub(1)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Some(handle) => write!(f, "#{handle}"),
            None => f.write_str("none"),
        }
    }
}

/// A time on the game's clock, or never, which comes before every time.
///
/// After a load has [shifted](crate::Load::shift_time) it, it may lie before the clock's zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub(crate) u64);

impl Moment {
    /// What a `moment` key starts as.
    pub const NEVER: Self = Self(0);

    /// How many microseconds before the clock's zero can be told apart: about 142 years.
    const EARLY: u64 = 1 << 52;
    /// In files, times before zero are numbered from here: far past the clock's end, and far from an endless deadline.
    const EARLY_IN_FILES: u64 = 3 << 62;

    /// The moment at which the clock shows this.
    #[inline]
    pub const fn at(microseconds: u64) -> Self {
        Self(microseconds.saturating_add(Self::EARLY + 1))
    }

    /// The clock's reading, unless this is never. It is 0 for a moment before zero.
    #[inline]
    pub const fn microseconds(self) -> Option<u64> {
        match self.0 {
            0 => None,
            u64::MAX => Some(u64::MAX - 1),
            stored => Some(stored.saturating_sub(Self::EARLY + 1)),
        }
    }

    /// So many microseconds later. Never stays never, and an endless deadline stays endless.
    pub(crate) fn shifted(self, microseconds: i64) -> Self {
        if matches!(self.0, 0 | u64::MAX) { self } else { Self(self.0.saturating_add_signed(microseconds).max(1)) }
    }

    /// As saves, recordings and hashes have it: 0 for never, and otherwise the clock plus one.
    pub(crate) fn to_file(self) -> u64 {
        match self.0 {
            0 | u64::MAX => self.0,
            early @ ..=Self::EARLY => Self::EARLY_IN_FILES + early,
            stored => stored - Self::EARLY,
        }
    }

    /// The inverse of [`Moment::to_file`].
    pub(crate) fn from_file(number: u64) -> Self {
        match number.wrapping_sub(Self::EARLY_IN_FILES) {
            early @ 1..=Self::EARLY => Self(early),
            _ => number.checked_sub(1).map_or(Self::NEVER, Self::at),
        }
    }
}

impl fmt::Debug for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.microseconds() {
            Some(_) if self.0 <= Self::EARLY => write!(f, "-{} µs", Self::EARLY + 1 - self.0),
            Some(microseconds) => write!(f, "{microseconds} µs"),
            None => f.write_str("never"),
        }
    }
}

/// Text that one crowd has interned; see [`Crowd::text`](crate::Crowd::text). The default is the empty text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(pub(crate) u32);

impl Text {
    /// A number that stands for it in its crowd, for bindings to other languages.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`Text::to_bits`]. A number that the crowd never gave reads as the empty text.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// An enum's variant, known by its name, so that it keeps its meaning when the enum is edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant(Text);

impl Variant {
    /// The variant with this name, of whichever enum it is used for.
    pub const fn named(name: Text) -> Self {
        Self(name)
    }

    /// Its name.
    pub const fn name(self) -> Text {
        self.0
    }
}

/// A value of any type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vec3([f32; 3]),
    Entity(Entity),
    Text(Text),
    Moment(Moment),
    Variant(Variant),
}

impl Value {
    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Vec3(_) => Type::Vec3,
            Self::Entity(_) => Type::Entity,
            Self::Text(_) => Type::Text,
            Self::Moment(_) => Type::Moment,
            Self::Variant(_) => Type::Enum,
        }
    }
}

/// A value as columns hold it. Words that its type does not take are zero.
pub(crate) type Words = [u32; 3];

#[cfg_attr(not(etho_small), inline(always))]
pub(crate) fn halves(wide: u64) -> Words {
    [wide as u32, (wide >> 32) as u32, 0]
}

#[cfg_attr(not(etho_small), inline(always))]
pub(crate) fn joined(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// A Rust type for keys, arguments and answers: `bool`, `i32`, `f32`, `[f32; 3]`, [`Entity`], [`Text`], [`Moment`],
/// [`Variant`], or [`Value`] for any of them.
pub trait Data: Copy + Into<Value> + sealed::Stored {}

pub(crate) mod sealed {
    use super::{Type, Value, Words};

    pub trait Stored: Sized {
        /// `None` for [`Value`].
        const TYPE: Option<Type>;
        /// How many words it takes, if they need no table to make sense of; otherwise 0.
        const WORDS: usize;
        /// The type's zero if the value has another type.
        fn from_value(value: Value) -> Self;
        fn from_words(words: Words) -> Self;
        fn to_words(self) -> Words;
    }
}

macro_rules! data {
    ($($rust:ty: $variant:ident, $ty:ident, $count:literal, |$words:pat_param| $from:expr, |$value:pat_param| $to:expr;)+) => {$(
        impl Data for $rust {}

        impl From<$rust> for Value {
            #[inline(always)]
            fn from(value: $rust) -> Self {
                Self::$variant(value)
            }
        }

        impl sealed::Stored for $rust {
            const TYPE: Option<Type> = Some(Type::$ty);
            const WORDS: usize = $count;

            #[inline(always)]
            fn from_value(value: Value) -> Self {
                if let Value::$variant(value) = value { value } else { Self::default() }
            }

            #[inline(always)]
            fn from_words($words: Words) -> Self {
                $from
            }

            #[inline(always)]
            fn to_words(self) -> Words {
                let $value = self;
                $to
            }
        }
    )+};
}

data! {
    bool: Bool, Bool, 1, |words| words[0] != 0, |value| [u32::from(value), 0, 0];
    i32: Int, Int, 1, |words| words[0] as i32, |value| [value as u32, 0, 0];
    f32: Float, Float, 1, |words| f32::from_bits(words[0]), |value| [value.to_bits(), 0, 0];
    [f32; 3]: Vec3, Vec3, 3, |[x, y, z]| [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)],
        |[x, y, z]| [x.to_bits(), y.to_bits(), z.to_bits()];
    Entity: Entity, Entity, 2, |words| Entity(joined(words[0], words[1])), |value| halves(value.0);
    Text: Text, Text, 1, |words| Text(words[0]), |value| [value.0, 0, 0];
    Moment: Moment, Moment, 2, |words| Moment(joined(words[0], words[1])), |value| halves(value.0);
    Variant: Variant, Enum, 0, |_| Variant::default(), |_| [0; 3];
}

impl Data for Value {}

impl sealed::Stored for Value {
    const TYPE: Option<Type> = None;
    const WORDS: usize = 0;

    fn from_value(value: Value) -> Self {
        value
    }

    fn from_words(_: Words) -> Self {
        Self::Bool(false)
    }

    fn to_words(self) -> Words {
        [0; 3]
    }
}

/// Whether `T` is exactly this type and can be copied to and from its words.
#[cfg_attr(not(etho_small), inline(always))]
pub(crate) fn is_plain<T: Data>(ty: format::Type) -> bool {
    T::WORDS > 0 && T::TYPE == Some(Type::of(ty))
}

/// The value that begins at a position among some words. Those that its type does not take are not cleared.
pub(crate) fn words_at(words: &[u32], at: u32) -> Words {
    core::array::from_fn(|word| words.get(at as usize + word).copied().unwrap_or(0))
}
