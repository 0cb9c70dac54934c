//! Joins the behaviors of all resources in use into the crowd's one pack, and takes edits of them.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use etho_format::{Behavior, Delivery, Op, Param, Role, Type};
use etho_runtime::{Crowd, Fate, Report};
use godot::prelude::*;

use super::Host;
use crate::actor::Actor;
use crate::binding::Binding;
use crate::classes::{Etho, EthoBehavior};
use crate::declarations::Declarations;
use crate::log::{self, Error};

#[derive(Default)]
pub struct Packs {
    watched: Vec<Gd<EthoBehavior>>,
    /// For each name in the crowd's pack: the version that was last taken from a resource, and that resource. The studio
    /// may have sent another since.
    installed: HashMap<String, (Arc<Behavior>, Gd<EthoBehavior>)>,
    /// By the behavior's name, and the parent's script and class.
    bindings: HashMap<(String, Option<InstanceId>, GString), Rc<Binding>>,
}

impl Packs {
    pub fn forget_crowd(&mut self) {
        self.installed.clear();
        self.bindings.clear();
    }
}

impl Host {
    pub(super) fn watch(&self, resource: &Gd<EthoBehavior>) {
        let watched = &mut self.packs.borrow_mut().watched;
        if !watched.contains(resource) {
            watched.push(resource.clone());
        }
    }

    /// Reloads the files that have changed, and what the studio has sent.
    pub(super) fn take_edits(&self) -> Result<(), Error> {
        if self.watch_timer.borrow_mut().is_due() {
            let watched = self.packs.borrow().watched.clone();
            for resource in watched.iter().filter(|resource| EthoBehavior::refresh(resource)) {
                log::or_default(self.take_new_version(resource));
            }
            self.packs.borrow().bindings.values().for_each(|binding| binding.forget_methods());
        }
        let (Some(mut link), mut report) = (self.link.take(), None) else { return Ok(()) };
        let polled = self.run(|crowd, game| {
            crowd.forget_bindings();
            report = link.poll(crowd, game);
            report.is_some()
        });
        self.link.replace(Some(link));
        polled?;
        report.map_or(Ok(()), |report| self.after_reload(Some(&report)))
    }

    pub fn take_new_version(&self, resource: &Gd<EthoBehavior>) -> Result<(), Error> {
        let mut in_scene = self.in_scene.borrow_mut();
        let refused = std::mem::take(&mut in_scene.refused);
        in_scene.arrivals.extend(refused);
        drop(in_scene);
        let actors: Vec<_> = self.actors.borrow().all().filter(|actor| actor.resource == *resource).cloned().collect();
        let mut is_installed = false;
        let not_reloaded = |error: Error| format!("{} is not reloaded: {error}", resource.get_path());
        for actor in actors {
            let new = resource.bind().declarations(&actor.behavior_name);
            let new = new.map_err(not_reloaded)?;
            if actor.declarations().is_ok_and(|old| old.name() == new.name()) {
                if !std::mem::replace(&mut is_installed, true) || !actor.behavior_name.is_empty() {
                    self.install(resource, &actor.behavior_name).map_err(not_reloaded)?;
                }
            } else if !actor.has_left() {
                // Under another name it is another behavior.
                self.despawn(&actor)?;
                actor.binding.take();
                self.in_scene.borrow_mut().arrivals.push(actor);
            }
        }
        Ok(())
    }

    /// Makes the resource's present version of a behavior part of the crowd's pack.
    pub(super) fn install(&self, resource: &Gd<EthoBehavior>, name: &str) -> Result<(), Error> {
        let declarations = resource.bind().declarations(name)?;
        let new = &declarations.stored;
        let (name, pack) = (&new.schema.name, self.crowd.read(|crowd| crowd.pack().clone()));
        let old = self.packs.borrow().installed.get(name).cloned().filter(|_| pack.stored(name).is_some());
        let has_agents = |name: &str| {
            self.actors.borrow().all().any(|actor| actor.binding().is_some_and(|it| it.declarations.name() == name))
        };
        match &old {
            Some((old, _)) if Arc::ptr_eq(old, new) => return Ok(()),
            Some((old, from)) if from != resource && old.has_same_code(new) => return Ok(()),
            Some((_, from)) if from.get_path() != resource.get_path() && has_agents(name) => {
                let (first, second) = (from.get_path(), resource.get_path());
                return Err(format!(
                    "{first} and {second} both have a behavior named `{name}`; give one another `name`"
                )
                .into());
            }
            _ => {}
        }
        let mut displaced = Vec::new();
        for other in pack.all_stored().iter().filter(|other| other.schema.name != *name) {
            match clash(new, other) {
                Some(clash) if has_agents(&other.schema.name) => return Err(clash.into()),
                Some(_) => displaced.push(&*other.schema.name),
                None => {}
            }
        }
        let (joined, mut report) = (pack.joined(&declarations.pack, name, |other| !displaced.contains(&other)), None);
        if !self.crowd.change()?.try_add_behavior(&joined, name) {
            self.run(|crowd, game| {
                crowd.forget_bindings();
                report = Some(crowd.reload(&joined, game));
                true
            })?;
        }
        let report = report.transpose()?;
        self.packs.borrow_mut().installed.insert(name.clone(), (new.clone(), resource.clone()));
        // Another file that takes over an unused name is no edit.
        let is_edit = old.is_some_and(|(_, from)| from.get_path() == resource.get_path());
        report.map_or(Ok(()), |report| self.after_reload(is_edit.then_some(&report)))
    }

    /// Fits the actors to the versions that the crowd now has, and tells of the report.
    pub(super) fn after_reload(&self, report: Option<&Report>) -> Result<(), Error> {
        let pack = self.crowd.read(|crowd| crowd.pack().clone());
        let is_current = |declarations: &Declarations| {
            let now = pack.stored(declarations.name());
            now.is_some_and(|now| Arc::ptr_eq(now, &declarations.stored) || now.has_same_code(&declarations.stored))
        };
        let outdated: Vec<_> =
            self.packs.borrow_mut().bindings.extract_if(|_, it| !is_current(&it.declarations)).collect();
        let is_outdated = |binding: &Rc<Binding>| outdated.iter().any(|(_, old)| Rc::ptr_eq(old, binding));
        let actors = self
            .actors
            .borrow()
            .all()
            .filter_map(|actor| Some((actor.clone(), actor.binding().filter(is_outdated)?)))
            .collect::<Vec<_>>();
        for (actor, old) in actors {
            self.bind(&actor, old.declarations.name())?;
        }
        if let Some(report) = report {
            let lost = report.changes().iter().filter(|change| change.fate() != Fate::Kept);
            let lost: PackedStringArray = lost.map(|change| GString::from(&change.to_string())).collect();
            if !outdated.is_empty() {
                godot_print!(
                    "etho: reloaded{}",
                    lost.as_slice().iter().map(|change| format!("\n  {change}")).collect::<String>()
                );
            }
            Etho::singleton().upcast::<Object>().emit_signal("reloaded", vslice![lost]);
        }
        Ok(())
    }

    /// Fits an actor to the crowd's version of a behavior.
    pub(super) fn bind(&self, actor: &Rc<Actor>, name: &str) -> Result<Rc<Binding>, Error> {
        let parent = actor.parent.node().ok_or("its parent has been freed")?;
        let key = (name.to_owned(), parent.get_script().map(|script| script.instance_id()), parent.get_class());
        let known = self.packs.borrow().bindings.get(&key).cloned();
        let binding = match known {
            Some(binding) => binding,
            None => {
                let declarations = self.crowd.read(|crowd: &Crowd| Declarations::new(crowd.pack(), name))?;
                // Looking for a property runs its getter, so this comes before the crowd is borrowed.
                crate::members::missing(&declarations, &parent).into_iter().for_each(log::error);
                let binding = Rc::new(Binding::new(&mut *self.crowd.change()?, declarations.into(), &parent)?);
                self.packs.borrow_mut().bindings.insert(key, binding.clone());
                binding
            }
        };
        actor.binding.replace(Some(binding.clone()));
        actor.connect_events();
        Ok(binding)
    }
}

/// Why two behaviors that were compiled apart cannot be in one crowd, where their agents may share a squad.
fn clash(one: &Behavior, other: &Behavior) -> Option<String> {
    let (ours, theirs) = (&one.schema, &other.schema);
    let is_same = |own: Type, their: Type| match (own, their) {
        (Type::Enum(own), Type::Enum(their)) => ours.enums[own as usize] == theirs.enums[their as usize],
        _ => own == their,
    };
    let key = ours.keys.iter().filter(|own| own.role == Role::Shared).find(|own| {
        theirs.keys.iter().any(|it| it.role == Role::Shared && it.name == own.name && !is_same(own.ty, it.ty))
    });
    let token =
        ours.tokens.iter().find(|own| theirs.tokens.iter().any(|it| it.name == own.name && it.count != own.count));
    let event = ours.events.iter().find(|own| {
        let differs = |params: &[Param]| {
            params.len() != own.params.len() || own.params.iter().zip(params).any(|(own, it)| !is_same(own.ty, it.ty))
        };
        theirs.events.iter().any(|it| it.name == own.name && differs(&it.params))
            && (sends(one, &own.name) || sends(other, &own.name))
    });
    let (kind, name) = (key.map(|key| ("shared key", &key.name)))
        .or(token.map(|token| ("token", &token.name)))
        .or(event.map(|event| ("event", &event.name)))?;
    let (one, other) = (&ours.name, &theirs.name);
    Some(format!("`{one}` and `{other}` declare the {kind} `{name}` differently; make them agree, or rename one"))
}

/// Whether it sends this event to other agents.
fn sends(behavior: &Behavior, name: &str) -> bool {
    behavior.program.code.iter().any(|op| match *op {
        Op::Post { how: Delivery::Broadcast, event, .. } | Op::PostTo { event, .. } => {
            behavior.schema.events[event as usize].name == name
        }
        _ => false,
    })
}
