//! Checks a behavior once, so that running it can neither panic nor go on for ever.

mod planner;
mod program;
mod schema;

use crate::{Behavior, DefaultFloatMode, Error};

pub(crate) fn behavior(behavior: &Behavior) -> Result<(), Error> {
    let _mode = DefaultFloatMode::enter();
    let Behavior { schema, program, debug } = behavior;
    schema::check(schema)?;
    schema.planners.iter().try_for_each(|planner| planner::check(schema, planner))?;
    program::check(schema, program)?;
    if let Some(debug) = debug {
        program::check(schema, &debug.plain)?;
        let counts = [debug.parts.len(), debug.keys.len(), debug.events.len()];
        require(counts == [schema.parts.len(), schema.keys.len(), schema.events.len()], "source lines are missing")?;
        let lines = debug.lines.iter().chain(&debug.plain_lines).map(|line| &line.1);
        let mut places = debug.parts.iter().chain(&debug.keys).chain(&debug.events).chain(lines);
        require(places.all(|place| within(place.file, &debug.files)), "a source line names no file")?;
    }
    Ok(())
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::malformed(otherwise)) }
}

pub(crate) fn within<T>(index: u32, table: &[T]) -> bool {
    (index as usize) < table.len()
}

pub(crate) fn at_most(found: impl Into<u64>, limit: impl Into<u64>, what: &str) -> Result<(), Error> {
    let (found, limit) = (found.into(), limit.into());
    if found <= limit { Ok(()) } else { Err(Error::too_large(format_args!("{found} {what}; the limit is {limit}"))) }
}
