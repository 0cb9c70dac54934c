//! One agent as bytes. Values follow the order of the declarations that the save carries, never that of the columns.

use alloc::{string::String, vec::Vec};

use etho_format::wire::{Reader, Wire};
use etho_format::{Bit, Cell, Error, Lifetime, Schema, Type, require};

use super::{Load, too_large};
use crate::exec::stream_origin;
use crate::store::{Block, Linked, Names, Table, fields};
use crate::value::{Words, halves, joined, words_at};
use crate::{Entity, Moment, Text};

/// The low bits of an agent's flags. After them: it has not thought yet, it is asleep, and it is paused.
const FLAGS: [Bit; 3] = [Bit::WAKE, Bit::SUCCEEDED, Bit::FAILED];

/// Each cell, with the bit that is set while it has a meaning.
pub(in crate::live) fn cells(schema: &Schema) -> impl Iterator<Item = (&Cell, Bit)> {
    let own = schema.parts.iter().flat_map(move |part| {
        part.cells.iter().map(move |cell| (cell, part.running, schema.parts[part.parent as usize].running))
    });
    let all = schema.cells.iter().map(|cell| (cell, Bit::ALL, Bit::ALL)).chain(own);
    all.map(|(cell, running, parent)| (cell, cell.lifetime.bit(running, parent)))
}

pub(super) struct Encoder<'a> {
    names: &'a Names,
    seed: u64,
    /// The texts that have been written, which values name by position.
    pub texts: Table,
    pub out: Vec<u8>,
    /// Where the value that is being written is, if the game can write there: a key's number, or [`EVENTS`].
    pub holder: Option<u32>,
    /// Is given each time with its `holder`, and gives the one to write.
    times: Option<&'a mut dyn FnMut(Option<u32>, Moment) -> Moment>,
}

/// The [`Encoder::holder`] of the payloads of waiting events.
const EVENTS: u32 = u32::MAX;

impl<'a> Encoder<'a> {
    pub fn new(names: &'a Names, seed: u64) -> Self {
        Self { names, seed, texts: Table::default(), out: Vec::new(), holder: None, times: None }
    }

    pub fn with_times(self, times: &'a mut dyn FnMut(Option<u32>, Moment) -> Moment) -> Self {
        Self { times: Some(times), ..self }
    }

    fn moment(&mut self, stored: u64) {
        let moment = self.times.as_mut().map_or(Moment(stored), |times| times(self.holder, Moment(stored)));
        self.number(moment.to_file());
    }

    pub fn number(&mut self, number: impl Into<u64>) {
        number.into().write(&mut self.out);
    }

    pub fn string(&mut self, string: &str) {
        self.texts.intern(string).write(&mut self.out);
    }

    pub fn value(&mut self, ty: Type, words: Words) {
        match ty {
            Type::Text => self.string(self.names.texts.get(words[0])),
            Type::Entity => self.number(joined(words[0], words[1])),
            Type::Moment => self.moment(joined(words[0], words[1])),
            Type::Float | Type::Vec3 => {
                words[..ty.words() as usize].iter().for_each(|&it| (it as i32).write(&mut self.out))
            }
            Type::Bool | Type::Int | Type::Enum(_) => self.number(words[0]),
        }
    }

    pub fn agent(&mut self, linked: &Linked, block: &Block, lane: usize) {
        let (schema, schedule, serial) = (linked.schema(), &block.schedule, block.serial[lane]);
        let flags = FLAGS
            .map(|bit| block.has(bit, lane))
            .into_iter()
            .chain([&schedule.fresh, &schedule.asleep, &schedule.paused].map(|mask| mask.has(lane)));
        self.number(flags.rev().fold(0u64, |all, flag| all << 1 | u64::from(flag)));
        self.number(block.entity[lane]);
        self.number(serial);
        (stream_origin(self.seed, serial).wrapping_add(block.stream.get(lane)) as i64).write(&mut self.out);
        self.number(schedule.period.get(lane));
        // Before its first think an agent's grid holds its phase, which is no moment.
        match schedule.grid.get(lane) {
            phase if schedule.fresh.has(lane) => self.number(phase),
            next => self.moment(next),
        }
        self.moment(schedule.alarm.get(lane));
        self.moment(schedule.last_think.get(lane));
        self.number(schedule.waited.get(lane));
        self.out.push(schedule.priority.get(lane) as u8);

        for (key, &number) in schema.keys.iter().zip(&linked.key_numbers) {
            self.holder = Some(number);
            let Some(list) = &key.list else {
                self.value(key.ty, block.load(key.ty, key.at, lane));
                continue;
            };
            let length = block.word(key.at, lane).min(list.capacity);
            self.number(length);
            fields(&list.fields, length, key.at + 1)
                .for_each(|(ty, at)| self.value(ty, block.load_words(ty, at, lane)));
        }
        self.holder = None;
        for token in &schema.tokens {
            token.bits().into_iter().for_each(|bit| self.number(block.has(bit, lane)));
            self.number(if block.has(token.asks, lane) { block.wide(token.since, lane) } else { 0 });
        }
        for (number, part) in (1u32..).zip(&schema.parts).filter(|(_, part)| block.has(part.running, lane)) {
            self.number(number);
            if let Some((_, track)) = part.action {
                self.number(block.tags.get(lane * schema.tracks as usize + track as usize));
            }
        }
        self.number(0u32);
        for (cell, is_live) in cells(schema) {
            let count = if block.has(is_live, lane) { cell.count } else { 0 };
            if cell.lifetime != Lifetime::Always {
                self.number(count > 0);
            }
            (0..count).for_each(|nth| self.value(cell.ty, block.load(cell.ty, cell.at + nth * cell.ty.words(), lane)));
        }
        self.holder = Some(EVENTS);
        self.number(block.queued.get(lane));
        for event in block.waiting(linked, lane).chunks(linked.event_words.max(1)) {
            self.number(event[0]);
            for (ty, at) in fields(&schema.events[event[0] as usize].params, 1, 1) {
                self.value(ty, words_at(event, at));
            }
        }
        self.holder = None;
        if linked.has_claim_lists {
            self.claims(self.names, block.claims.of(lane));
        }
        if !schema.planners.is_empty() {
            block.write_pooled_steps(schema, lane, &mut self.out);
            block.write_searches(linked, lane, &mut self.out);
        }
    }
}

pub(super) struct Decoder<'a> {
    pub reader: Reader<'a>,
    /// The save's texts, and the crowd's number for each that a value has named.
    texts: Vec<(&'a str, Option<Text>)>,
    pub names: &'a mut Names,
    pub load: &'a Load<'a>,
    /// The seed of the crowd that the agents go to.
    pub seed: u64,
    /// The bytes that the agents read so far need.
    memory: u64,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8], texts: &'a [String], names: &'a mut Names, load: &'a Load<'a>, seed: u64) -> Self {
        let texts = texts.iter().map(|text| (&**text, None)).collect();
        Self { reader: Reader(bytes), texts, names, load, seed, memory: 0 }
    }

    /// Counts memory that is about to be allocated against the load's limit.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), Error> {
        self.memory = self.memory.saturating_add(bytes);
        self.load.check_memory(self.memory)
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: usize, what: &str) -> Result<usize, Error> {
        match self.reader.read::<u64>()? {
            number if number < bound as u64 => Ok(number as usize),
            _ => Err(Error::malformed(format_args!("{what} is out of range"))),
        }
    }

    pub fn string(&mut self) -> Result<&'a str, Error> {
        let index = self.below(self.texts.len(), "a name")?;
        Ok(self.texts[index].0)
    }

    pub fn moment(&mut self) -> Result<u64, Error> {
        Ok(Moment::from_file(self.reader.read()?).shifted(self.load.shift).0)
    }

    pub fn entity(&mut self) -> Result<u64, Error> {
        let entity = Entity(self.reader.read()?);
        Ok(self.load.entities.filter(|_| entity != Entity::NONE).map_or(entity, |remap| remap(entity)).0)
    }

    pub fn value(&mut self, schema: &Schema, ty: Type) -> Result<Words, Error> {
        let mut words = [0; 3];
        match ty {
            Type::Bool => words[0] = self.below(2, "a bool")? as u32,
            Type::Int => words[0] = self.reader.read()?,
            Type::Enum(index) => words[0] = self.below(schema.enums[index as usize].len(), "a variant")? as u32,
            Type::Float | Type::Vec3 => {
                for word in &mut words[..ty.words() as usize] {
                    *word = u32::from_le_bytes(self.reader.array()?);
                }
            }
            Type::Entity => words = halves(self.entity()?),
            Type::Moment => words = halves(self.moment()?),
            Type::Text => {
                let index = self.below(self.texts.len(), "a text")?;
                let (string, text) = &mut self.texts[index];
                words[0] = text.get_or_insert_with(|| self.names.text(string)).0;
            }
        }
        Ok(words)
    }

    /// Reads an agent into a lane. It takes the place `serial` in the order of spawning, or else the one that it had.
    pub fn agent(&mut self, linked: &Linked, block: &mut Block, lane: usize, serial: Option<u64>) -> Result<(), Error> {
        let schema = linked.schema();
        block.reserve(linked, lane).map_err(too_large)?;
        block.reset(linked, lane);
        // A saved list may be shorter than its default.
        linked.default_elements.iter().for_each(|&(column, _)| block.set_word(column, lane, 0));
        self.schedule(linked, block, lane, serial)?;
        for key in &schema.keys {
            let Some(list) = &key.list else {
                block.store(key.ty, key.at, lane, self.value(schema, key.ty)?);
                continue;
            };
            let length = self.below(list.capacity as usize + 1, "a list's length")? as u32;
            block.set_word(key.at, lane, length);
            for (ty, at) in fields(&list.fields, length, key.at + 1) {
                block.store_words(ty, at, lane, self.value(schema, ty)?);
            }
        }
        for token in &schema.tokens {
            for bit in token.bits() {
                block.set_bit(bit, lane, self.reader.read()?);
            }
            block.set_wide(token.since, lane, self.reader.read()?);
        }
        while let Some(part) = self.below(schema.parts.len() + 1, "a running part")?.checked_sub(1) {
            let part = &schema.parts[part];
            require(part.running != Bit::NONE, "a part that cannot run is running")?;
            block.set_bit(part.running, lane, true);
            if let Some((_, track)) = part.action {
                block.tags.set(lane * schema.tracks as usize + track as usize, self.reader.read()?);
            }
        }
        for (cell, _) in cells(schema) {
            let is_live = cell.lifetime == Lifetime::Always || self.reader.read()?;
            for nth in 0..if is_live { cell.count } else { 0 } {
                block.store(cell.ty, cell.at + nth * cell.ty.words(), lane, self.value(schema, cell.ty)?);
            }
        }
        let waiting: u32 = self.reader.read()?;
        if waiting > schema.max_events {
            // A buffer that grows by doubling may be half empty.
            self.reserve(8 * u64::from(waiting) * linked.event_words as u64)?;
        }
        for _ in 0..waiting {
            let event = self.below(schema.events.len(), "an event")?;
            let room =
                block.enqueue(linked, lane, event as u32).ok_or_else(|| Error::malformed("too many events wait"))?;
            for (ty, at) in fields(&schema.events[event].params, 1, 0) {
                let words = &self.value(schema, ty)?[..ty.words() as usize];
                room[at as usize..][..words.len()].copy_from_slice(words);
            }
        }
        if linked.has_claim_lists {
            *block.claims.of_mut(lane) = self.claims()?;
        }
        if !schema.planners.is_empty() {
            block.read_pooled_steps(schema, lane, &mut self.reader)?;
            block.read_searches(linked, lane, &mut self.reader)?;
            // A search holds entities and times in a form that cannot be changed, so the agent asks again.
            if self.load.entities.is_some() || self.load.shift != 0 {
                block.read_searches(linked, lane, &mut Reader(&[0]))?;
            }
        }
        Ok(())
    }

    fn schedule(&mut self, linked: &Linked, block: &mut Block, lane: usize, serial: Option<u64>) -> Result<(), Error> {
        let flags = self.below(1 << 6, "a set of flags")?;
        (0..).zip(FLAGS).for_each(|(position, bit)| block.set_bit(bit, lane, flags >> position & 1 != 0));
        block.entity[lane] = self.entity()?;
        block.serial[lane] = serial.unwrap_or(self.reader.read()?);
        let stream = self.reader.read::<i64>()? as u64;
        block.stream.set(lane, stream.wrapping_sub(stream_origin(self.seed, block.serial[lane])));

        let (schedule, is_fresh) = (&mut block.schedule, flags >> 3 & 1 != 0);
        schedule.fresh.set(lane, is_fresh);
        schedule.asleep.set(lane, flags >> 4 & 1 != 0);
        schedule.paused.set(lane, flags >> 5 & 1 != 0);
        schedule.period.set(lane, self.reader.read()?);
        schedule.slow.set(lane, schedule.period(linked, lane) > 0);
        schedule.grid.set(lane, if is_fresh { self.reader.read()? } else { self.moment()? });
        schedule.alarm.set(lane, self.moment()?);
        schedule.last_think.set(lane, self.moment()?);
        schedule.waited.set(lane, self.reader.read()?);
        schedule.priority.set(lane, self.reader.read::<u8>()? as i8);
        schedule.has_waited |= schedule.waited.get(lane) > 0;
        schedule.earliest[lane / 64] = 0;
        Ok(())
    }
}
