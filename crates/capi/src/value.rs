//! Values as C sees them: one at a time with their type, or in plain arrays.

use std::{any::TypeId, convert::identity, ffi::c_void};

use etho_runtime::{Data, Entity, Moment, Status, Text, Type, Value, Variant};

use crate::result::{ETHO_ERROR_ARGUMENT, Failure, Outcome};

/// An ETHO_TYPE_ constant. Each says what an array of that type holds.
pub type EthoType = u32;

/// uint8_t: zero is false.
pub const ETHO_TYPE_BOOL: EthoType = 1;
/// int32_t.
pub const ETHO_TYPE_INT: EthoType = 2;
/// float.
pub const ETHO_TYPE_FLOAT: EthoType = 3;
/// Three floats.
pub const ETHO_TYPE_VEC3: EthoType = 4;
/// uint64_t: the game's own handle, or ETHO_NONE.
pub const ETHO_TYPE_ENTITY: EthoType = 5;
/// uint32_t, from etho_crowd_text.
pub const ETHO_TYPE_TEXT: EthoType = 6;
/// uint64_t: microseconds on the clock, or ETHO_NONE for never.
pub const ETHO_TYPE_MOMENT: EthoType = 7;
/// uint32_t: the variant's name, from etho_crowd_text.
pub const ETHO_TYPE_ENUM: EthoType = 8;

/// No entity, no moment, no limit.
pub const ETHO_NONE: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// ETHO_RUNNING, ETHO_SUCCESS or ETHO_FAILURE.
pub type EthoStatus = u8;

pub const ETHO_RUNNING: EthoStatus = 0;
pub const ETHO_SUCCESS: EthoStatus = 1;
pub const ETHO_FAILURE: EthoStatus = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub union EthoData {
    pub boolean: u8,
    pub integer: i32,
    pub number: f32,
    pub vector: [f32; 3],
    pub entity: u64,
    /// A text, or the name of an enum's variant.
    pub text: u32,
    pub moment: u64,
}

/// A value of any type.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EthoValue {
    pub kind: EthoType,
    pub data: EthoData,
}

/// A type of the language, and what an array of it holds in C.
pub(crate) trait Plain: Data + Default + 'static {
    type Raw: Copy + 'static;
    fn from_raw(raw: Self::Raw) -> Self;
    fn raw(self) -> Self::Raw;

    /// The array itself, where C and Rust hold the type alike.
    fn as_they_are(raw: &[Self::Raw]) -> Option<&[Self]> {
        // SAFETY: the two types are the same.
        (TypeId::of::<Self>() == TypeId::of::<Self::Raw>())
            .then(|| unsafe { std::slice::from_raw_parts(raw.as_ptr().cast(), raw.len()) })
    }
}

/// Something to do with an array, once its type is known.
pub(crate) trait ForType {
    unsafe fn run<T: Plain>(self, values: *mut T::Raw) -> Outcome;
}

macro_rules! types {
    ($($code:ident $ty:ident $variant:ident $field:ident $rust:ty: $raw:ty, $from:expr, $to:expr;)+) => {
        $(impl Plain for $rust {
            type Raw = $raw;

            #[inline(always)]
            fn from_raw(raw: $raw) -> Self {
                $from(raw)
            }

            #[inline(always)]
            fn raw(self) -> $raw {
                $to(self)
            }
        })+

        pub(crate) fn type_of(code: EthoType) -> Outcome<Type> {
            match code {
                $($code => Ok(Type::$ty),)+
                _ => Err(no_type(code)),
            }
        }

        pub(crate) unsafe fn for_type(code: EthoType, values: *const c_void, job: impl ForType) -> Outcome {
            match code {
                $($code => unsafe { job.run::<$rust>(values.cast_mut().cast()) },)+
                _ => Err(no_type(code)),
            }
        }

        impl EthoValue {
            /// The caller has written the field that `kind` names.
            pub(crate) unsafe fn get(&self) -> Outcome<Value> {
                match self.kind {
                    $($code => Ok(<$rust>::from_raw(unsafe { self.data.$field }).into()),)+
                    code => Err(no_type(code)),
                }
            }
        }

        impl From<Value> for EthoValue {
            fn from(value: Value) -> Self {
                let mut result = Self { kind: 0, data: EthoData { vector: [0.0; 3] } };
                match value {
                    $(Value::$variant(value) => (result.kind, result.data.$field) = ($code, value.raw()),)+
                    _ => {}
                }
                result
            }
        }
    };
}

types! {
    ETHO_TYPE_BOOL Bool Bool boolean bool: u8, |byte| byte != 0, u8::from;
    ETHO_TYPE_INT Int Int integer i32: i32, identity, identity;
    ETHO_TYPE_FLOAT Float Float number f32: f32, identity, identity;
    ETHO_TYPE_VEC3 Vec3 Vec3 vector [f32; 3]: [f32; 3], identity, identity;
    ETHO_TYPE_ENTITY Entity Entity entity Entity: u64, Entity::new, |entity: Entity| entity.get().unwrap_or(ETHO_NONE);
    ETHO_TYPE_TEXT Text Text text Text: u32, Text::from_bits, Text::to_bits;
    ETHO_TYPE_MOMENT Moment Moment moment Moment: u64, |time| if time == ETHO_NONE { Moment::NEVER } else { Moment::at(time) },
        |moment: Moment| moment.microseconds().unwrap_or(ETHO_NONE);
    ETHO_TYPE_ENUM Enum Variant text Variant: u32, |name| Variant::named(Text::from_bits(name)),
        |variant: Variant| variant.name().to_bits();
}

fn no_type(code: EthoType) -> Failure {
    Failure(ETHO_ERROR_ARGUMENT, format!("{code} is not an ETHO_TYPE_ constant"))
}

pub(crate) fn status_of(code: EthoStatus) -> Outcome<Status> {
    let status = [Status::Running, Status::Success, Status::Failure].get(usize::from(code)).copied();
    status.ok_or_else(|| {
        Failure(ETHO_ERROR_ARGUMENT, format!("{code} is not ETHO_RUNNING, ETHO_SUCCESS or ETHO_FAILURE"))
    })
}

/// Reads the caller's values into a list that is kept for its memory.
pub(crate) unsafe fn read_values(values: *const EthoValue, count: usize, into: &mut Vec<Value>) -> Outcome<&[Value]> {
    into.clear();
    for value in unsafe { crate::pointer::slice(values, count, "values") }? {
        into.push(unsafe { value.get() }?);
    }
    Ok(into)
}

/// Bytes that a crowd lends until it next lends some, or is freed. A zero follows them, so text can be printed as it is.
#[repr(C)]
pub struct EthoBytes {
    pub data: *const u8,
    pub size: usize,
}
