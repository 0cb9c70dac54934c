//! The plugin's own section of a save, which other hosts skip. `docs/formats.md` has its layout and the frame's.

use std::{array, collections::BTreeMap};

use etho_runtime::Status;

use crate::{EthoError, EthoErrorKind};

const TAG: [u8; 4] = *b"BEVY";
/// The frame's header, which ends with the file's length.
const HEADER: usize = 20;
const CHECKSUM: usize = 4;
const NO_TICK_YET: u16 = u16::MAX;

/// What the plugin knows and the crowd does not.
pub(crate) struct Section {
    /// By how much the clock is past the crowd's microsecond. `None` before the first tick.
    pub nanoseconds: Option<u16>,
    /// The results that their agents have yet to hear, by the tags of the running actions.
    pub results: BTreeMap<u64, Status>,
}

impl Section {
    /// Adds it to the bytes of `Crowd::save`.
    pub fn append_to(&self, save: &mut Vec<u8>) {
        let mut content = Vec::from(self.nanoseconds.unwrap_or(NO_TICK_YET).to_le_bytes());
        for (tag, &result) in &self.results {
            content.extend(tag.to_le_bytes());
            content.push(u8::from(result == Status::Success));
        }
        save.truncate(save.len() - CHECKSUM);
        save.extend([&TAG[..], &[0], &(content.len() as u64).to_le_bytes(), &content].concat());
        let length = (save.len() + CHECKSUM) as u64;
        save[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        save.extend(crc32(save).to_le_bytes());
    }

    /// That of a save. One from another host has none, and so no results.
    pub fn of(save: &[u8]) -> Result<Self, EthoError> {
        let Some(content) = find(save) else { return Ok(Self { nanoseconds: Some(0), results: BTreeMap::new() }) };
        Self::read(content).map_err(|cause| {
            EthoError::new(EthoErrorKind::Save, None, format_args!("the section `BEVY` is damaged: {cause}"))
        })
    }

    fn read(content: &[u8]) -> Result<Self, &'static str> {
        let (&clock, rest) = content.split_first_chunk().ok_or("it ends early")?;
        let nanoseconds = match u16::from_le_bytes(clock) {
            NO_TICK_YET => None,
            nanoseconds @ ..1000 => Some(nanoseconds),
            _ => return Err("its clock is out of range"),
        };
        let result = |entry: &[u8]| match entry.split_first_chunk() {
            Some((&tag, [0])) => Ok((u64::from_le_bytes(tag), Status::Failure)),
            Some((&tag, [1])) => Ok((u64::from_le_bytes(tag), Status::Success)),
            Some((_, [_])) => Err("a result is neither success nor failure"),
            _ => Err("it ends early"),
        };
        Ok(Self { nanoseconds, results: rest.chunks(9).map(result).collect::<Result<_, _>>()? })
    }
}

/// The section's content. What is wrong with a broken frame is for the runtime to say.
fn find(save: &[u8]) -> Option<&[u8]> {
    let mut rest = save.get(HEADER..save.len().checked_sub(CHECKSUM)?)?;
    loop {
        let (&tag, after) = rest.split_first_chunk()?;
        let (&length, after) = after.get(1..)?.split_first_chunk()?;
        let (content, after) = after.split_at_checked(u64::from_le_bytes(length).try_into().ok()?)?;
        if tag == TAG {
            return Some(content);
        }
        rest = after;
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let shift = |sum: u32, _| (sum >> 1) ^ ((sum & 1) * 0xedb8_8320);
    let table: [u32; 256] = array::from_fn(|byte| (0..8).fold(byte as u32, shift));
    !bytes.iter().fold(!0, |sum, &byte| (sum >> 8) ^ table[usize::from(sum as u8 ^ byte)])
}
