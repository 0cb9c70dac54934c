//! Turns objects that have been freed into `none`, wherever agents keep them.

use etho_runtime::{Agent, Entity, Load, Role};

use super::Host;
use crate::log::Error;

impl Host {
    /// Looks at all agents if an object has been freed, or if `has_gone_back` to a state that may hold one.
    pub(super) fn clear_freed_objects(&self, has_gone_back: bool) -> Result<(), Error> {
        let (is_new, suspects) = (self.entities.borrow_mut().forget_freed(), self.may_get_freed.take());
        let all = || self.actors.borrow().all().filter_map(|actor| actor.handle.get()).collect();
        let mut is_in_params = false;
        for agent in if is_new || has_gone_back { all() } else { suspects } {
            is_in_params |= self.clear_keys(agent)?;
        }
        if is_in_params {
            // Only a load can change a param.
            let (entities, mut crowd) = (self.entities.borrow(), self.crowd.change()?);
            let (save, remap) = (crowd.save(), |entity| if entities.is_gone(entity) { Entity::NONE } else { entity });
            crowd.load(&save, &Load::new().entities(&remap).memory_limit(u64::MAX), &mut ())?;
        }
        Ok(())
    }

    /// Returns whether one of its params holds a freed object.
    fn clear_keys(&self, agent: Agent) -> Result<bool, Error> {
        let actor = self.actors.borrow_mut().place(agent).clone().filter(|actor| actor.handle.get() == Some(agent));
        let Some(binding) = actor.and_then(|actor| actor.binding()) else { return Ok(false) };
        let mut is_in_params = false;
        let keys = binding.declarations.keys.iter().zip(&binding.handles);
        // An input is read again before the next think.
        for (key, &handle) in keys.filter(|(key, _)| key.role != Role::Input && key.holds_entities()) {
            let mut values = self.crowd.read(|crowd| handle.get(crowd, agent))?.to_vec();
            match self.replace_freed(&mut values) {
                true if key.role == Role::Param => is_in_params = true,
                true => self.write(agent, handle, &values)?,
                false => {}
            }
        }
        if self.crowd.read(|crowd| crowd.waiting_events(agent))? > 0 {
            self.may_get_freed.borrow_mut().push(agent);
        }
        Ok(is_in_params)
    }
}
