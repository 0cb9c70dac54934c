//! Values to bytes and back, field by field. Counts and indices are LEB128; other numbers are little-endian.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use crate::Error;

/// Bytes that are still to be read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Error> {
        let (taken, rest) = self.0.split_at_checked(count).ok_or_else(|| Error::malformed("a section ends early"))?;
        self.0 = rest;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    pub fn read<T: Wire>(&mut self) -> Result<T, Error> {
        T::read(self)
    }

    /// Reads one value that must fill the bytes.
    pub fn whole<T: Wire>(bytes: &'a [u8]) -> Result<T, Error> {
        let mut reader = Self(bytes);
        let value = reader.read()?;
        if reader.0.is_empty() { Ok(value) } else { Err(Error::malformed("a section has bytes left over")) }
    }
}

/// Something with a stored form of at least one byte.
pub trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(reader: &mut Reader) -> Result<Self, Error>;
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

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = reader.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Error::malformed("a number is too long"))
    }
}

impl Wire for u32 {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        Self::try_from(u64::read(reader)?).map_err(|_| Error::malformed("a number is too large"))
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        match reader.array()? {
            [0] => Ok(false),
            [1] => Ok(true),
            [other] => Err(Error::Malformed(format!("{other} is neither true nor false"))),
        }
    }
}

macro_rules! little_endian {
    ($($number:ty),*) => {$(
        impl Wire for $number {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn read(reader: &mut Reader) -> Result<Self, Error> {
                reader.array().map(Self::from_le_bytes)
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

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        let length = u32::read(reader)? as usize;
        core::str::from_utf8(reader.bytes(length)?).map(String::from).map_err(|_| Error::malformed("text is not UTF-8"))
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
    fn read(reader: &mut Reader) -> Result<Self, Error> {
        (0..u32::read(reader)?).map(|_| T::read(reader)).collect()
    }
}

impl<T: Wire> Wire for Box<[T]> {
    fn write(&self, out: &mut Vec<u8>) {
        write_all(self, out);
    }

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        Vec::read(reader).map(Vec::into_boxed_slice)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        bool::read(reader)?.then(|| T::read(reader)).transpose()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        Ok((reader.read()?, reader.read()?))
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

            fn read(reader: &mut $crate::wire::Reader) -> Result<Self, $crate::Error> {
                Ok(Self { $($field: reader.read()?),+ })
            }
        }
    };
}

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

            fn read(reader: &mut $crate::wire::Reader) -> Result<Self, $crate::Error> {
                match reader.read::<u8>()? {
                    $($number => {
                        $($(let $field = reader.read()?;)+)?
                        $(let $only = reader.read()?;)?
                        Ok(Self::$variant $({ $($field),+ })? $(($only))?)
                    })+
                    other => Err($crate::wire::unknown(stringify!($name), other)),
                }
            }
        }
    };
}

/// What the macros write to, named here so that their users need not import `alloc`.
pub type Bytes = Vec<u8>;

pub fn unknown(what: &str, number: u8) -> Error {
    Error::Malformed(format!("{what} number {number} is unknown; it may come from a newer etho"))
}
