//! Packs and recordings on the disk.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use etho_compiler::suggest;
use etho_format::container::Kind;
use etho_format::{Behavior, Pack};

use crate::exit::Stop;
use crate::report::Message;

/// The bytes of a file of this kind. Of any other, only the beginning is read.
pub fn read_marked(path: &Path, Kind { magic, .. }: Kind) -> Result<Vec<u8>, Stop> {
    let read = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(magic.len() as u64).read_to_end(&mut bytes)?;
        if bytes == magic {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    read().map_err(|error| Stop::unreadable(path, &error))
}

/// The behavior that `--behavior` names, or else all.
pub fn chosen_behaviors<'a>(pack: &'a Pack, name: Option<&str>) -> Result<Vec<&'a Behavior>, Stop> {
    let is_chosen = |behavior: &&Behavior| name.is_none_or(|name| name == behavior.schema.name);
    let chosen: Vec<_> = pack.behaviors.iter().filter(is_chosen).collect();
    let Some(name) = name.filter(|_| chosen.is_empty() && !pack.behaviors.is_empty()) else { return Ok(chosen) };
    let names = suggest::listing(pack.behaviors.iter().map(|behavior| &*behavior.schema.name), "and");
    let message = Message::error("bad-argument", format!("the pack has no behavior named `{name}`"));
    Err(Stop::usage(message.help(format!("it has {names}"))))
}
