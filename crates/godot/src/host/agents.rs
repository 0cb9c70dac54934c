//! Agents and squads as they come and go.

use std::collections::HashMap;
use std::rc::Rc;

use etho_runtime::{Agent, BehaviorId, Crowd, Role, Spawn};
use godot::prelude::*;

use super::Host;
use crate::actor::Actor;
use crate::binding::grown;
use crate::game::tag;
use crate::log::{self, Error};
use crate::values::{Converter, microseconds};

/// The spawned actors, by behavior and index. It does not change while the crowd is busy.
#[derive(Default)]
pub struct ActorTable(Vec<Vec<Option<Rc<Actor>>>>);

impl ActorTable {
    #[inline]
    pub fn of(&self, behavior: BehaviorId) -> Option<&[Option<Rc<Actor>>]> {
        self.0.get(behavior.to_bits() as usize).map(Vec::as_slice)
    }

    pub fn all(&self) -> impl Iterator<Item = &Rc<Actor>> {
        self.0.iter().flatten().flatten()
    }

    pub fn place(&mut self, agent: Agent) -> &mut Option<Rc<Actor>> {
        grown(grown(&mut self.0, agent.behavior().to_bits() as usize), agent.index())
    }
}

#[derive(Default)]
pub struct SceneAgents {
    /// To be spawned before the next tick.
    pub arrivals: Vec<Rc<Actor>>,
    /// Those that could not be spawned. They are tried again after an edit.
    pub refused: Vec<Rc<Actor>>,
    /// How many agents in the tree are not paused.
    pub unpaused: usize,
}

impl Host {
    pub fn enter(&self, actor: &Rc<Actor>, tree: Gd<SceneTree>) {
        self.join_frame(tree);
        self.watch(&actor.resource);
        actor.connect_events();
        let mut in_scene = self.in_scene.borrow_mut();
        in_scene.arrivals.push(actor.clone());
        in_scene.unpaused += 1;
    }

    /// Aborts its actions and runs its exits, at once unless the crowd is busy.
    pub fn exit(&self, actor: Rc<Actor>) {
        actor.parent.release();
        actor.disconnect_events();
        self.in_scene.borrow_mut().unpaused -= usize::from(!actor.is_paused.get());
        self.when_idle(move |host| host.despawn(&actor));
    }

    pub(super) fn despawn(&self, actor: &Actor) -> Result<(), Error> {
        self.entities.borrow_mut().resume_watching(actor.parent_id);
        let Some(agent) = actor.handle.get() else { return Ok(()) };
        self.run(|crowd, game| {
            _ = crowd.despawn(agent, game);
            self.unlink(actor);
            // The copy may go on showing this agent, so that a scene of many is left in linear time.
            false
        })
    }

    /// Parts an actor from its agent.
    pub(super) fn unlink(&self, actor: &Actor) {
        if let Some(agent) = actor.handle.take() {
            self.actors.borrow_mut().place(agent).take();
        }
        actor.coroutines.take();
    }

    pub(super) fn link(&self, actor: &Rc<Actor>, agent: Agent) {
        actor.handle.set(Some(agent));
        *self.actors.borrow_mut().place(agent) = Some(actor.clone());
    }

    pub(super) fn spawn_arrivals(&self) {
        let arrivals = std::mem::take(&mut self.in_scene.borrow_mut().arrivals);
        let mut reported = Vec::new();
        for actor in arrivals.into_iter().filter(|actor| !actor.has_left()) {
            let Err(error) = self.spawn(&actor).map_err(|error| error.to_string()) else { continue };
            if !reported.contains(&error) {
                log::error(format_args!("the agent of {} cannot start: {error}", actor.parent.variant()));
                reported.push(error);
            }
            self.in_scene.borrow_mut().refused.push(actor);
        }
        if !reported.is_empty() {
            self.in_scene.borrow_mut().refused.retain(|actor| !actor.has_left());
        }
    }

    fn spawn(&self, actor: &Rc<Actor>) -> Result<(), Error> {
        self.install(&actor.resource, &actor.behavior_name)?;
        let (Some(mut node), false) = (actor.node(), actor.has_left()) else { return Ok(()) };
        let binding = self.bind(actor, actor.resource.bind().declarations(&actor.behavior_name)?.name())?;
        let start = node.bind_mut().take_start(&binding.declarations);
        let converter = Converter { host: self, enums: &binding.enums };
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        for (position, given) in start.values {
            let key = &binding.declarations.keys[position];
            match converter.key(key, &given) {
                Ok(values) if key.role == Role::Shared => shared.push((binding.handles[position], values)),
                Ok(values) => own.push((binding.handles[position], values)),
                Err(error) => log::error(format_args!("`{}` of {} {error}", key.name, node.get_path())),
            }
        }
        let params: Vec<_> = own.iter().map(|(handle, values)| handle.with(values)).collect();
        let entity = self.entities.borrow_mut().number(actor.parent_id);
        let spawn = Spawn::new().entity(entity).phase(microseconds(start.phase)).params(&params);
        let agent = self.crowd.change()?.spawn(binding.behavior, &spawn)?;
        self.link(actor, agent);
        self.apply_settings(actor, None)?;
        shared.iter().try_for_each(|(handle, values)| self.write(agent, *handle, values))
    }

    /// Gives an agent those of its node's settings that differ from `old`, or from the defaults.
    pub fn apply_settings(&self, actor: &Actor, old: Option<AgentSettings>) -> Result<(), Error> {
        let Some((agent, node)) = actor.handle.get().zip(actor.node()) else { return Ok(()) };
        let (new, old, mut crowd) = (node.bind().settings(), old.unwrap_or_default(), self.crowd.change()?);
        if new.think_every != old.think_every {
            crowd.set_think_every(agent, new.think_every.map(microseconds))?;
        }
        if new.priority != old.priority {
            crowd.set_priority(agent, new.priority)?;
        }
        if new.is_asleep != crowd.is_asleep(agent)? {
            if new.is_asleep { crowd.sleep(agent) } else { crowd.wake(agent) }?;
        }
        if actor.is_paused.get() != crowd.is_paused(agent)? {
            crowd.set_paused(agent, actor.is_paused.get())?;
        }
        match new.squad.and_then(|id| self.squads.borrow().get(&id).copied()) {
            squad if squad == crowd.squad_of(agent)? => {}
            Some(squad) => crowd.join(agent, squad)?,
            None => crowd.leave(agent)?,
        }
        Ok(())
    }

    pub fn set_paused(&self, actor: &Rc<Actor>, is_paused: bool) {
        if actor.is_paused.replace(is_paused) != is_paused {
            let mut in_scene = self.in_scene.borrow_mut();
            in_scene.unpaused = if is_paused { in_scene.unpaused - 1 } else { in_scene.unpaused + 1 };
            drop(in_scene);
            self.change_agent(actor, move |crowd, agent| crowd.set_paused(agent, is_paused));
        }
    }

    /// Does nothing unless the actor is spawned by then.
    pub fn change_agent(
        &self,
        actor: &Rc<Actor>,
        change: impl FnOnce(&mut Crowd, Agent) -> Result<(), etho_runtime::Error> + 'static,
    ) {
        let actor = actor.clone();
        self.when_idle(move |host| {
            actor.handle.get().map_or(Ok(()), |agent| Ok(change(&mut *host.crowd.change()?, agent)?))
        });
    }

    pub fn next_coroutine_number(&self) -> u64 {
        self.coroutines_started.update(|count| count + 1);
        self.coroutines_started.get()
    }

    /// Gives the action of a coroutine that has returned its new tag, and has its agent think.
    pub fn end_coroutine(&self, actor: &Rc<Actor>, number: u64, tag: u64) {
        let coroutine = actor.coroutines.borrow_mut().remove(&number);
        if coroutine.is_none() {
            return;
        }
        self.returned.borrow_mut().push(number);
        self.change_agent(actor, move |crowd, agent| {
            let Some(action) = crowd.running_actions(agent)?.into_iter().find(|action| action.tag() == number) else {
                return Ok(());
            };
            crowd.set_tag(&action, tag)?;
            if tag == tag::NOT_STARTED { Ok(()) } else { crowd.nudge(agent) }
        });
        self.when_idle(|host| {
            host.returned.borrow_mut().clear();
            Ok(())
        });
    }

    pub fn has_returned(&self, number: u64) -> bool {
        self.returned.borrow().contains(&number)
    }

    pub fn enter_squad(&self, id: InstanceId, tree: Gd<SceneTree>) {
        self.join_frame(tree);
        self.when_idle(move |host| {
            let squad = host.crowd.change()?.new_squad();
            host.squads.borrow_mut().insert(id, squad);
            Ok(())
        });
    }

    pub fn exit_squad(&self, id: InstanceId) {
        self.when_idle(move |host| {
            host.entities.borrow_mut().resume_watching(id);
            let squad = host.squads.borrow_mut().remove(&id);
            squad.map_or(Ok(()), |squad| Ok(host.crowd.change()?.disband(squad)?))
        });
    }

    /// Replaces the crowd. Its agents end as if they had left the tree, and start again before the next tick.
    pub fn begin_again(&self, seed: u64) -> Result<(), Error> {
        self.crowd.change()?;
        let actors: Vec<_> = self.actors.borrow().all().cloned().collect();
        actors.iter().try_for_each(|actor| self.despawn(actor))?;
        if let Some(link) = &mut *self.link.borrow_mut() {
            link.detach(&mut *self.crowd.change()?);
        }
        self.crowd.reset(seed)?;
        self.is_seeded.set(true);
        self.clock.set(0.0);
        self.packs.borrow_mut().forget_crowd();
        self.events.take();
        self.may_get_freed.take();
        actors.iter().for_each(|actor| drop(actor.binding.take()));
        self.in_scene.borrow_mut().arrivals.splice(..0, actors);
        self.replace_squads(HashMap::new())?;
        self.apply_budgets()
    }

    /// Gives each `EthoSquad` its handle among these, or a new one.
    pub(super) fn replace_squads(&self, mut handles: HashMap<InstanceId, etho_runtime::Squad>) -> Result<(), Error> {
        let (mut crowd, mut squads) = (self.crowd.change()?, self.squads.borrow_mut());
        let mut in_order: Vec<_> = squads.iter_mut().collect();
        in_order.sort_by_key(|(_, squad)| **squad);
        for (id, squad) in in_order {
            *squad =
                handles.remove(id).filter(|&squad| crowd.members(squad).is_ok()).unwrap_or_else(|| crowd.new_squad());
        }
        handles.into_values().for_each(|squad| _ = crowd.disband(squad));
        Ok(())
    }
}

/// What an `EthoAgent` can change while it runs.
#[derive(Clone, Copy, Default)]
pub struct AgentSettings {
    pub think_every: Option<f64>,
    pub priority: i8,
    pub is_asleep: bool,
    pub squad: Option<InstanceId>,
}
