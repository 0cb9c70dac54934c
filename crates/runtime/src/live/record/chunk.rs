//! A recording that is handed over while it grows. It serves `etho-debugger` and is not a stable interface.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use etho_format::container::{Kind, Sections, Tag, Writer};
use etho_format::wire::{Reader, Wire};

use super::replay::count_ticks;
use super::{Fixes, INPUTS, NAMES, Replay, seal};
use crate::store::Names;
use crate::{Crowd, Error};

const CHUNK: Kind = Kind { name: "chunk of a recording", magic: *b"ETHOCHNK", version: 1 };

/// The extent of all that comes before the chunk.
const FOLLOWS: Tag = *b"FOLW";

/// How long a recording is: the number of names in each table, and then the bytes of its inputs.
#[derive(Clone, Debug, PartialEq)]
struct Extent(Vec<u64>);

impl Extent {
    fn of(names: &Names, inputs: u64) -> Self {
        Self(names.tables().iter().map(|table| table.strings().len() as u64).chain([inputs]).collect())
    }

    fn inputs(&self) -> u64 {
        self.0[self.0.len() - 1]
    }
}

/// A recording that is handed out in chunks.
#[derive(Debug)]
pub(super) struct Stream {
    /// Those since the last chunk.
    pub inputs: Vec<u8>,
    /// How much has been handed out, once any has.
    taken: Option<Extent>,
}

impl Crowd {
    /// Begins a stream from the present state, in place of any that is running. The game's own recording goes on.
    #[doc(hidden)]
    pub fn start_stream(&mut self) {
        let (recorder, inputs) = self.begin_inputs();
        recorder.stream = Some(Stream { inputs, taken: None });
    }

    /// Ends the stream.
    #[doc(hidden)]
    pub fn stop_stream(&mut self) {
        self.recorder.iter_mut().for_each(|recorder| recorder.stream = None);
        self.recorder.take_if(|recorder| recorder.recording.is_none());
    }

    /// Hands out and forgets what has been streamed since the last call. The first chunk is a whole recording; the
    /// others go to [`Replay::extend`] in order.
    #[doc(hidden)]
    pub fn take_chunk(&mut self) -> Option<Vec<u8>> {
        let (stream, names) = (self.recorder.as_mut()?.stream.as_mut()?, &self.names);
        let inputs = core::mem::take(&mut stream.inputs);
        let length = stream.taken.as_ref().map_or(0, Extent::inputs) + inputs.len() as u64;
        let Some(before) = stream.taken.replace(Extent::of(names, length)) else {
            return Some(seal(names, &inputs, Fixes::PRESENT));
        };
        let mut writer = Writer::new(CHUNK);
        writer.section(FOLLOWS, true, |out| before.0.write(out));
        writer.section(NAMES, true, |out| {
            names.tables().iter().zip(&before.0).for_each(|(table, &known)| table.write_from(known as usize, out));
        });
        writer.section(INPUTS, true, |out| out.extend_from_slice(&inputs));
        Some(writer.finish())
    }
}

impl Replay {
    /// Appends the next chunk, or changes nothing if it is damaged or out of order. Returns false if the replay must
    /// [restart](Replay::restart) before it goes on, because an edited pack has numbered names of its own.
    #[doc(hidden)]
    pub fn extend(&mut self, chunk: &[u8]) -> Result<bool, Error> {
        let (names, inputs, ticks) = self.read_chunk(chunk).map_err(Error::stored)?;
        let mut is_aligned = true;
        for ((recorded, own), new) in self.names.tables_mut().into_iter().zip(self.crowd.names.tables_mut()).zip(names)
        {
            new.iter().for_each(|name| is_aligned &= recorded.intern(name) == own.intern(name));
        }
        self.inputs.extend_from_slice(inputs);
        self.ticks += ticks;
        Ok(is_aligned)
    }

    #[allow(clippy::type_complexity)]
    fn read_chunk<'c>(&self, chunk: &'c [u8]) -> Result<(Vec<Vec<String>>, &'c [u8], usize), etho_format::Error> {
        let sections = Sections::open(CHUNK, chunk, &[FOLLOWS, NAMES, INPUTS])?;
        if Extent(Reader::whole(sections.required(FOLLOWS)?)?) != Extent::of(&self.names, self.inputs.len() as u64) {
            return Err(etho_format::Error::malformed("this chunk does not follow the last one of the recording"));
        }
        let (mut reader, mut names) = (Reader(sections.required(NAMES)?), Vec::new());
        for table in self.names.tables() {
            let (new, mut seen) = (reader.read::<Vec<String>>()?, BTreeSet::new());
            if new.iter().any(|name| table.find(name).is_some() || !seen.insert(name)) {
                return Err(etho_format::Error::malformed("this chunk repeats a name"));
            }
            names.push(new);
        }
        let inputs = sections.required(INPUTS)?;
        Ok((names, inputs, count_ticks(inputs)?))
    }

    /// All that it holds, as a whole recording.
    #[doc(hidden)]
    pub fn recording(&self) -> Vec<u8> {
        seal(&self.names, &self.inputs, self.fixes)
    }

    /// The bytes of its inputs.
    #[doc(hidden)]
    pub fn size(&self) -> usize {
        self.inputs.len()
    }
}
