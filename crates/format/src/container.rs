//! The frame around every stored format.
//!
//! | Bytes | Holds |
//! |---|---|
//! | 8 | the kind's magic |
//! | 4 | the format version |
//! | 8 | the length of the whole file |
//! | .. | sections: a 4-byte tag, 1 if required or 0 if skippable, an 8-byte length, the content |
//! | 4 | the CRC-32 of all that comes before |

use alloc::{string::String, vec::Vec};
use core::fmt;

use crate::{Error, error, wire::Reader};

const HEADER: usize = 20;
const TRAILER: usize = 4;

/// A kind of stored file.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// As messages call it.
    pub name: &'static str,
    pub magic: [u8; 8],
    /// The version that is written, and the newest that is read.
    pub version: u32,
}

pub const SAVE: Kind = Kind { name: "save", magic: *b"ETHOSAVE", version: 1 };
pub const RECORDING: Kind = Kind { name: "recording", magic: *b"ETHORECD", version: 1 };

pub type Tag = [u8; 4];

/// Builds a file section by section.
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn new(kind: Kind) -> Self {
        let mut bytes = Vec::from(kind.magic);
        bytes.extend_from_slice(&kind.version.to_le_bytes());
        bytes.resize(HEADER, 0);
        Self(bytes)
    }

    /// Takes what [`Writer::finish`] has given, to add further sections.
    pub fn reopen(mut file: Vec<u8>) -> Self {
        file.truncate(file.len() - TRAILER);
        Self(file)
    }

    pub fn section(&mut self, tag: Tag, required: bool, write: impl FnOnce(&mut Vec<u8>)) {
        self.0.extend_from_slice(&tag);
        self.0.push(u8::from(required));
        self.0.extend_from_slice(&[0; 8]);
        let start = self.0.len();
        write(&mut self.0);
        let length = (self.0.len() - start) as u64;
        self.0[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.0.extend_from_slice(&[0; TRAILER]);
        seal(&mut self.0);
        self.0
    }
}

/// Sets a file's length and checksum to match its content.
pub fn seal(bytes: &mut [u8]) {
    let length = bytes.len();
    if length >= HEADER + TRAILER {
        bytes[HEADER - 8..HEADER].copy_from_slice(&(length as u64).to_le_bytes());
        let (content, checksum) = bytes.split_at_mut(length - TRAILER);
        checksum.copy_from_slice(&crc32(content).to_le_bytes());
    }
}

#[cfg(etho_small)]
use crc32_by_bytes as crc32;
#[cfg(not(etho_small))]
use crc32fast::hash as crc32;

/// The same sum as `crc32fast`'s, whose tables would be a tenth of the web's download.
#[cfg(any(etho_small, test))]
fn crc32_by_bytes(bytes: &[u8]) -> u32 {
    let shift = |sum: u32, _| sum >> 1 ^ if sum & 1 == 0 { 0 } else { 0xedb8_8320 };
    let table: [u32; 256] = core::array::from_fn(|byte| (0..8).fold(byte as u32, shift));
    !bytes.iter().fold(!0, |sum, &byte| sum >> 8 ^ table[usize::from(sum as u8 ^ byte)])
}

/// A file whose frame has been checked.
pub struct Sections<'a> {
    pub version: u32,
    pub sections: Vec<(Tag, &'a [u8])>,
}

impl<'a> Sections<'a> {
    /// Opens a file. A section that is not `known` is an error if it is required, and is dropped otherwise.
    pub fn open(kind: Kind, bytes: &'a [u8], known: &[Tag]) -> Result<Self, Error> {
        Self::open_where(kind, bytes, &|tag| known.contains(tag))
    }

    /// As [`Sections::open`], with a test in place of the list.
    pub fn open_where(kind: Kind, bytes: &'a [u8], is_known: &dyn Fn(&Tag) -> bool) -> Result<Self, Error> {
        let (name, begun) = (kind.name, bytes.len().min(kind.magic.len()));
        if bytes[..begun] != kind.magic[..begun] {
            return Err(unreadable(format_args!("this is not an etho {name}")));
        }
        let found = bytes.len() as u64;
        if bytes.len() < HEADER + TRAILER {
            return Err(truncated(name, found, (HEADER + TRAILER) as u64));
        }
        let (content, checksum) = bytes.split_at(bytes.len() - TRAILER);
        let mut reader = Reader(&content[kind.magic.len()..]);
        let version = u32::from_le_bytes(reader.array()?);
        if version > kind.version {
            let cause = format_args!(
                "this {name} has format version {version}, and this build of etho reads up to version {}: update etho",
                kind.version
            );
            return Err(Error::new(error::Kind::Newer, &cause));
        }
        let expected = u64::from_le_bytes(reader.array()?);
        if found < expected {
            return Err(truncated(name, found, expected));
        }
        if found > expected || version == 0 || checksum != crc32(content).to_le_bytes() {
            return Err(unreadable(format_args!("this {name} is damaged: its checksum does not match its content")));
        }

        let mut sections = Vec::new();
        while !reader.0.is_empty() {
            let tag: Tag = reader.array()?;
            let required: bool = reader.read()?;
            let length = usize::try_from(u64::from_le_bytes(reader.array()?)).unwrap_or(usize::MAX);
            let section = reader.bytes(length)?;
            if is_known(&tag) {
                sections.push((tag, section));
            } else if required {
                let tag = printable(tag);
                return Err(Error::malformed(format_args!("the required section `{tag}` needs a newer etho")));
            }
        }
        Ok(Self { version, sections })
    }

    pub fn optional(&self, tag: Tag) -> Option<&'a [u8]> {
        self.sections.iter().find(|section| section.0 == tag).map(|section| section.1)
    }

    pub fn required(&self, tag: Tag) -> Result<&'a [u8], Error> {
        self.optional(tag).ok_or_else(|| Error::malformed(format_args!("the section `{}` is missing", printable(tag))))
    }
}

fn unreadable(cause: fmt::Arguments) -> Error {
    Error::new(error::Kind::Unreadable, &cause)
}

fn truncated(name: &str, found: u64, expected: u64) -> Error {
    unreadable(format_args!("this {name} is truncated: it has {found} bytes and needs {expected}"))
}

fn printable(tag: Tag) -> String {
    tag.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte.into() } else { '?' }).collect()
}

#[test]
fn both_checksums_agree() {
    let bytes: Vec<u8> = (0..1000u32).map(|number| (number * number / 3) as u8).collect();
    for length in [0, 1, 7, 64, 1000] {
        assert_eq!(crc32_by_bytes(&bytes[..length]), crc32fast::hash(&bytes[..length]));
    }
}
