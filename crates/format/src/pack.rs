//! A pack: any number of behaviors, as bytes and back.

use alloc::{string::String, vec::Vec};

use crate::{
    Error, Program, Schema,
    container::{Kind, Sections, Tag, Writer},
    verify,
    wire::{Reader, Wire},
    wire_struct,
};

pub const PACK: Kind = Kind { name: "pack", magic: *b"ETHOPACK", version: 1 };

const SCHEMAS: Tag = *b"SCHM";
const PROGRAMS: Tag = *b"CODE";
const DEBUG: Tag = *b"DBUG";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pack {
    /// Sorted by name.
    pub behaviors: Vec<Behavior>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behavior {
    pub schema: Schema,
    pub program: Program,
    pub debug: Option<DebugInfo>,
}
wire_struct!(Behavior { schema, program, debug });

impl Behavior {
    /// Whether two are the same but for their debug sections.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.schema == other.schema && self.program == other.program
    }
}

/// What a game can ship without: source lines, and the program that traces run on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    pub files: Vec<String>,
    pub parts: Vec<SourcePosition>,
    pub keys: Vec<SourcePosition>,
    pub events: Vec<SourcePosition>,
    /// Positions in the optimised code, ascending, and where the code from there on comes from.
    pub lines: Vec<(u32, SourcePosition)>,
    /// Not optimised, and with probes.
    pub plain: Program,
    pub plain_lines: Vec<(u32, SourcePosition)>,
}
wire_struct!(DebugInfo { files, parts, keys, events, lines, plain, plain_lines });

impl DebugInfo {
    /// Where an instruction comes from.
    pub fn place(&self, plain: bool, position: u32) -> Option<SourcePosition> {
        let lines = if plain { &self.plain_lines } else { &self.lines };
        lines[..lines.partition_point(|line| line.0 <= position)].last().map(|line| line.1)
    }
}

/// Lines and columns count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourcePosition {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}
wire_struct!(SourcePosition { file, line, column });

impl Pack {
    /// Reads and verifies a pack.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let sections = Sections::open(PACK, bytes, &[SCHEMAS, PROGRAMS, DEBUG])?;
        let schemas: Vec<Schema> = Reader::whole(sections.required(SCHEMAS)?)?;
        let programs: Vec<Program> = Reader::whole(sections.required(PROGRAMS)?)?;
        let debug: Vec<Option<DebugInfo>> =
            sections.optional(DEBUG).map(Reader::whole).transpose()?.unwrap_or_default();
        if programs.len() != schemas.len() {
            return Err(Error::malformed("the numbers of behaviors and of programs differ"));
        }
        let mut debug = debug.into_iter();
        let behaviors = schemas.into_iter().zip(programs);
        let behaviors = behaviors.map(|(schema, program)| Behavior { schema, program, debug: debug.next().flatten() });
        let pack = Self { behaviors: behaviors.collect() };
        pack.verify()?;
        Ok(pack)
    }

    /// Checks all that the executor takes for granted.
    pub fn verify(&self) -> Result<(), Error> {
        if let Some(pair) = self.behaviors.windows(2).find(|pair| pair[0].schema.name >= pair[1].schema.name) {
            return Err(Error::malformed(format_args!(
                "the behavior `{}` is repeated or out of order",
                pair[1].schema.name
            )));
        }
        self.behaviors.iter().try_for_each(Behavior::verify)
    }

    pub fn write(&self) -> Vec<u8> {
        let mut writer = Writer::new(PACK);
        writer.section(SCHEMAS, true, |out| self.write_each(out, |behavior| &behavior.schema));
        writer.section(PROGRAMS, true, |out| self.write_each(out, |behavior| &behavior.program));
        if self.behaviors.iter().any(|behavior| behavior.debug.is_some()) {
            writer.section(DEBUG, false, |out| self.write_each(out, |behavior| &behavior.debug));
        }
        writer.finish()
    }

    fn write_each<T: Wire>(&self, out: &mut Vec<u8>, piece: impl Fn(&Behavior) -> &T) {
        (self.behaviors.len() as u64).write(out);
        self.behaviors.iter().for_each(|behavior| piece(behavior).write(out));
    }
}

impl Behavior {
    /// Checks all that the executor takes for granted.
    pub fn verify(&self) -> Result<(), Error> {
        verify::behavior(self).map_err(|error| error.at(format_args!("in `{}`", self.schema.name)))
    }
}
