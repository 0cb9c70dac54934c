//! For hosts whose scripts bind nothing beforehand, and may look at any agent from inside a callback. None of it is a
//! stable interface.

use super::snapshot::{copy_all, copy_archetype, copy_squads};
use crate::store::Table;
use crate::{Crowd, Manifest, Text};

impl Crowd {
    /// Makes `copy` show this crowd's agents, squads and names, so that it can be read while this one ticks. It must not
    /// be ticked itself. Once warm this allocates only if there are new names.
    #[doc(hidden)]
    pub fn copy_for_reading(&self, copy: &mut Self) {
        copy_all(&mut copy.archetypes, &self.archetypes, copy_archetype);
        copy_squads(&mut copy.squads, &self.squads);
        copy.tokens.copy_from(&self.tokens);
        (copy.pack, copy.clock) = (self.pack.clone(), self.clock);
        fn end(table: &Table) -> (usize, &str) {
            let count = table.strings().len();
            (count, table.get(count.saturating_sub(1) as u32))
        }
        if copy.names.tables().map(end) != self.names.tables().map(end) {
            copy.names = self.names.clone();
        }
    }

    /// Lets a reload give any name another type. Handles stay valid, and each use checks the type.
    #[doc(hidden)]
    pub fn forget_bindings(&mut self) {
        self.bound = Manifest::new();
    }

    /// Changes to a pack that is the present one [joined](crate::Pack::joined) with a behavior of a new name, and touches
    /// no agent. Returns false, with nothing changed, if that takes a reload: to record it, or as the name is not new.
    #[doc(hidden)]
    pub fn try_add_behavior(&mut self, joined: &crate::Pack, name: &str) -> bool {
        let is_addition = !self.is_recording()
            && joined.behaviors.len() == self.pack.behaviors.len() + 1
            && self.archetypes.iter().all(|archetype| archetype.linked.schema().name != name);
        if is_addition {
            self.pack = joined.clone();
        }
        is_addition
    }

    /// The text with this string, if it has been interned.
    #[doc(hidden)]
    pub fn find_text(&self, string: &str) -> Option<Text> {
        self.names.texts.find(string).map(Text)
    }

    #[cfg(not(etho_small))]
    #[cold]
    pub(super) fn intern_new_texts(&mut self, host: &mut crate::game::Host) {
        host.call(|game| game.take_new_texts().iter().for_each(|string| _ = self.names.text(string)));
    }
}
