//! The plugin's own section of a save, which other hosts skip. `docs/formats.md` has its layout.

use std::collections::BTreeMap;

use etho_format::container::{SAVE, Sections, Tag, Writer};
use etho_runtime::Status;

use crate::{EthoError, EthoErrorKind};

const TAG: Tag = *b"BEVY";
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
    pub fn append_to(&self, save: Vec<u8>) -> Vec<u8> {
        let mut writer = Writer::reopen(save);
        writer.section(TAG, false, |content| {
            content.extend(self.nanoseconds.unwrap_or(NO_TICK_YET).to_le_bytes());
            for (tag, &result) in &self.results {
                content.extend(tag.to_le_bytes());
                content.push(u8::from(result == Status::Success));
            }
        });
        writer.finish()
    }

    /// Reads the section of a save. A save from another host has none, and so no results.
    pub fn of(save: &[u8]) -> Result<Self, EthoError> {
        // What is wrong with a broken frame is for the runtime to say.
        let content = Sections::open_where(SAVE, save, &|_| true).ok().and_then(|sections| sections.optional(TAG));
        let Some(content) = content else { return Ok(Self { nanoseconds: Some(0), results: BTreeMap::new() }) };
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
