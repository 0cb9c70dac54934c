//! Values to bytes and back, field by field. Counts and indices are LEB128; other numbers are little-endian.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use crate::Error;

const ENDS_EARLY: &str = "a section ends early";

/// Bytes that are still to be read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Error> {
        let (taken, rest) = self.0.split_at_checked(count).ok_or_else(|| Error::malformed(ENDS_EARLY))?;
        self.0 = rest;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    pub fn read<T: Wire>(&mut self) -> Result<T, Error> {
        let mut source = Source { rest: self.0, failure: None };
        let value = T::take(&mut source);
        self.0 = source.rest;
        source.failure.map_or(Ok(value), Err)
    }

    /// Reads one value that must fill the bytes.
    pub fn whole<T: Wire>(bytes: &'a [u8]) -> Result<T, Error> {
        let mut reader = Self(bytes);
        let value = reader.read()?;
        if reader.0.is_empty() { Ok(value) } else { Err(Error::malformed("a section has bytes left over")) }
    }
}

/// The bytes of one [`Reader::read`]. After a failure it gives zeroes, and what is made of them is thrown away. That
/// spares each field a path for errors, which would be most of a reader's code.
pub struct Source<'a> {
    pub(crate) rest: &'a [u8],
    failure: Option<Error>,
}

impl<'a> Source<'a> {
    pub fn take<T: Wire>(&mut self) -> T {
        T::take(self)
    }

    /// The first cause counts.
    #[cold]
    pub fn fail(&mut self, cause: &str) {
        self.rest = &[];
        self.failure.get_or_insert_with(|| Error::malformed(cause));
    }

    #[cold]
    pub fn unknown(&mut self, what: &str, number: u8) {
        self.fail(&format!("{what} number {number} is unknown; it may come from a newer etho"));
    }

    fn bytes(&mut self, count: usize) -> &'a [u8] {
        self.rest.split_off(..count).unwrap_or_else(|| {
            self.fail(ENDS_EARLY);
            &[]
        })
    }

    fn array<const N: usize>(&mut self) -> [u8; N] {
        self.bytes(N).try_into().unwrap_or([0; N])
    }
}

/// Something with a stored form of at least one byte.
pub trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn take(source: &mut Source) -> Self;
}

impl Wire for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn take(source: &mut Source) -> Self {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = source.array();
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value;
            }
        }
        source.fail("a number is too long");
        0
    }
}

impl Wire for u32 {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn take(source: &mut Source) -> Self {
        Self::try_from(u64::take(source)).unwrap_or_else(|_| {
            source.fail("a number is too large");
            0
        })
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take(source: &mut Source) -> Self {
        let [byte] = source.array();
        if byte > 1 {
            source.fail(&format!("{byte} is neither true nor false"));
        }
        byte == 1
    }
}

macro_rules! little_endian {
    ($($number:ty),*) => {$(
        impl Wire for $number {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn take(source: &mut Source) -> Self {
                Self::from_le_bytes(source.array())
            }
        }
    )*};
}
little_endian!(u8, i32, i64, f32, f64);

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn take(source: &mut Source) -> Self {
        let length = u32::take(source) as usize;
        let text = core::str::from_utf8(source.bytes(length));
        if text.is_err() {
            source.fail("text is not UTF-8");
        }
        text.unwrap_or_default().into()
    }
}

pub fn write_all<T: Wire>(items: &[T], out: &mut Vec<u8>) {
    (items.len() as u64).write(out);
    items.iter().for_each(|item| item.write(out));
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self, out);
    }

    /// Memory grows with the items that are really there, never with the stated count.
    fn take(source: &mut Source) -> Self {
        let (count, mut items) = (u32::take(source) as usize, Vec::new());
        while items.len() < count && source.failure.is_none() {
            items.push(source.take());
        }
        items
    }
}

impl<T: Wire> Wire for Box<[T]> {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self, out);
    }

    fn take(source: &mut Source) -> Self {
        Vec::take(source).into_boxed_slice()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn take(source: &mut Source) -> Self {
        bool::take(source).then(|| source.take())
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn take(source: &mut Source) -> Self {
        (source.take(), source.take())
    }
}

/// Gives a struct a stored form: the listed fields in the listed order, which a released format never changes.
#[macro_export]
macro_rules! wire_struct {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::wire::Wire for $name {
            fn write(&self, out: &mut $crate::wire::Bytes) {
                $($crate::wire::Wire::write(&self.$field, out);)+
            }

            fn take(source: &mut $crate::wire::Source) -> Self {
                Self { $($field: source.take()),+ }
            }
        }
    };
}

/// `wire_struct!` for what the web runtime writes only as it has read it. There the struct keeps its bytes, which
/// spares the download the code that writes each type inside it.
macro_rules! kept_wire_struct {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        #[cfg(not(all(etho_small, target_family = "wasm")))]
        $crate::wire_struct!($name { $($field),+ });

        #[cfg(all(etho_small, target_family = "wasm"))]
        impl $crate::wire::Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                assert!(!self.bytes.is_empty(), "only what was read can be written");
                out.extend_from_slice(&self.bytes);
            }

            fn take(source: &mut $crate::wire::Source) -> Self {
                let before = source.rest;
                Self { $($field: source.take(),)+ bytes: before[..before.len() - source.rest.len()].to_vec() }
            }
        }
    };
}
pub(crate) use kept_wire_struct;

/// Gives an enum a stored form: a byte with the variant's explicit number, then its listed fields.
#[macro_export]
macro_rules! wire_enum {
    ($name:ident { $($number:literal => $variant:ident $({ $($field:ident),+ })? $(($only:ident))?),+ $(,)? }) => {
        impl $crate::wire::Wire for $name {
            fn write(&self, out: &mut $crate::wire::Bytes) {
                match self {
                    $(Self::$variant $({ $($field),+ })? $(($only))? => {
                        out.push($number);
                        $($($crate::wire::Wire::write($field, out);)+)?
                        $($crate::wire::Wire::write($only, out);)?
                    })+
                }
            }

            fn take(source: &mut $crate::wire::Source) -> Self {
                let mut number: u8 = source.take();
                loop {
                    match number {
                        $($number => {
                            $($(let $field = source.take();)+)?
                            $(let $only = source.take();)?
                            return Self::$variant $({ $($field),+ })? $(($only))?;
                        })+
                        _ => source.unknown(stringify!($name), number),
                    }
                    // Any variant will do now.
                    number = [$($number),+][0];
                }
            }
        }
    };
}

/// What the macros write to, named here so that their users need not import `alloc`.
pub type Bytes = Vec<u8>;
