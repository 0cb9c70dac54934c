//! Gives a crowd a new pack between ticks, keeping all of its state that still has a meaning.

mod machines;
mod matching;
mod migration;
mod report;
mod survivors;
mod transfer;

use alloc::{sync::Arc, vec::Vec};

use etho_format::{CallKind, Role};

use crate::crowd::{blocks, check_bound, check_input, check_signature, locate_in};
use crate::error::error;
use crate::game::Host;
use crate::store::{Archetype, Linked};
use crate::{Crowd, Error, Game, Manifest, Pack};
pub(super) use migration::Migration;
pub use report::{Change, Fate, Report, Subject};

impl Crowd {
    /// Changes to a new version of the pack. Keys, states, running actions, timers, cooldowns and plans are kept where
    /// the new version still has them, and all handles stay valid. What is gone is aborted through `game`, with its
    /// `exit`s, and the agents that this touches think on the next tick.
    ///
    /// # Errors
    /// Nothing has changed if the pack lacks a behavior that has agents, gives another type to a call or input that
    /// the game has bound, or calls something unbound when the game had bound everything; see [`Crowd::offer`].
    pub fn reload(&mut self, pack: &Pack, game: &mut dyn Game) -> Result<Report, Error> {
        self.check_pack(pack)?;
        let mut host = Host::new(game);
        let report = self.migrate(pack, &mut host);
        self.record_reload(&mut host);
        host.caught.resume();
        Ok(report)
    }

    /// Tells the crowd of calls that the game can carry out although the present pack does not declare them, so that
    /// a reload may begin to use them. Bind them after that reload.
    pub fn offer(&mut self, manifest: &Manifest) {
        for (call, signature) in manifest.calls.iter() {
            self.bound.calls.or_insert(call.clone(), signature.clone());
        }
    }

    fn check_pack(&self, pack: &Pack) -> Result<(), Error> {
        check_behaviors(pack, &self.archetypes)?;
        let calls = &self.bound.calls;
        calls
            .iter()
            .try_for_each(|((kind, name), (params, result))| check_signature(pack, *kind, name, params, *result))?;
        self.bound.inputs.iter().try_for_each(|(name, input)| check_input(pack, name, input))?;
        // A game that binds nothing takes its calls by name.
        let binds_all = calls.iter().any(|(call, _)| call.0 != CallKind::Event) && self.check_bindings().is_ok();
        if binds_all { check_bound(pack, &self.bound) } else { Ok(()) }
    }

    /// Takes every archetype from the behavior that it has to the pack's. [`check_behaviors`] has passed them.
    pub(super) fn migrate(&mut self, pack: &Pack, host: &mut Host) -> Report {
        let old: Vec<Arc<Linked>> = self.archetypes.iter().map(|archetype| archetype.linked.clone()).collect();
        let relink =
            |old: &Arc<Linked>| pack.link(&old.schema().name, old.id, &mut self.names).unwrap_or_else(|| old.clone());
        let new: Vec<Arc<Linked>> = old.iter().map(relink).collect();
        let mut migrations: Vec<_> = old.iter().zip(&new).map(|(old, new)| Migration::new(old, new)).collect();

        let parts = self.parts();
        for (context, block) in blocks(&parts.world, parts.archetypes) {
            migrations[context.linked.id.0 as usize].end_what_is_gone(context, block, &mut parts.scratch[0], host);
        }
        // These are in the old version's terms. What the game has asked for waits until the end.
        self.collect_messages(None);
        self.apply_squad_messages();

        self.pack = pack.clone();
        let shared: Vec<Vec<_>> =
            self.squads.all.iter().map(|squad| shared_values(&self.archetypes, &squad.values)).collect();
        for ((archetype, migration), linked) in self.archetypes.iter_mut().zip(&mut migrations).zip(&new) {
            archetype.blocks.iter_mut().for_each(|block| migration.move_state(block, self.clock.moment()));
            (archetype.linked, archetype.is_retired) = (linked.clone(), pack.find(&linked.schema().name).is_none());
        }
        self.share_again(shared);
        if !self.tokens.is_empty() {
            let is_declared = |token| new.iter().any(|linked| linked.token_index(token).is_some());
            Arc::make_mut(&mut self.tokens.taken).0.retain(|taken| is_declared(taken.0));
            self.tokens.rests.retain(|(_, rest)| is_declared(rest.token));
        }

        let parts = self.parts();
        for (context, block) in blocks(&parts.world, parts.archetypes) {
            migrations[context.linked.id.0 as usize].enter_states(context, block, &mut parts.scratch[0], host);
        }
        let mut report = Report::default();
        migrations
            .iter()
            .zip(&self.archetypes)
            .for_each(|(migration, archetype)| migration.report(archetype.count, &mut report));
        self.deliver_messages(host);
        report
    }

    /// Gives each squad those of its values that still fit their keys, and its members their copies.
    fn share_again(&mut self, shared: Vec<Vec<(u32, crate::Value)>>) {
        for (squad, values) in self.squads.all.iter_mut().zip(shared) {
            squad.values.clear();
            squad.values.extend(values.into_iter().filter_map(|(number, value)| {
                let (linked, key) = shared_declaration(&self.archetypes, number)?;
                let is_alike = value.ty() == crate::Type::of(key.ty);
                Some((number, linked.encode("", key.ty, value).ok().filter(|_| is_alike)?))
            }));
            squad.held.retain(|held| {
                self.archetypes.iter().any(|archetype| archetype.linked.token_numbers.contains(&held.0))
            });
            for position in 0..squad.members.len() {
                if let Ok((linked, block, lane)) = locate_in(&mut self.archetypes, squad.members[position]) {
                    squad.share_with(linked, block, lane);
                }
            }
        }
    }
}

/// Checks that the pack has the behavior of every archetype that has agents.
pub(super) fn check_behaviors(pack: &Pack, archetypes: &[Archetype]) -> Result<(), Error> {
    match archetypes
        .iter()
        .find(|archetype| archetype.count > 0 && pack.find(&archetype.linked.schema().name).is_none())
    {
        Some(Archetype { linked, count, .. }) => Err(error!(
            UnknownName,
            "the pack has no behavior named `{}`, which {count} agents run",
            linked.schema().name
        )),
        None => Ok(()),
    }
}

/// A declaration of the shared key with this number. A pack's behaviors agree on its type.
pub(super) fn shared_declaration(archetypes: &[Archetype], number: u32) -> Option<(&Linked, &etho_format::Key)> {
    archetypes.iter().filter(|archetype| !archetype.is_retired).find_map(|archetype| {
        let key = &archetype.linked.schema().keys[archetype.linked.key_index(number)?];
        (key.role == Role::Shared).then_some((&*archetype.linked, key))
    })
}

/// A squad's values in a form that does not depend on declarations.
fn shared_values(archetypes: &[Archetype], values: &[(u32, crate::value::Words)]) -> Vec<(u32, crate::Value)> {
    let value = |&(number, words)| {
        shared_declaration(archetypes, number).map(|(linked, key)| (number, linked.value(key.ty, words)))
    };
    values.iter().filter_map(value).collect()
}
