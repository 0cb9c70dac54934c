//! Gives a crowd a new pack between ticks, keeping all of its state that still has a meaning.

mod machines;
mod matching;
mod migration;
mod report;
mod survivors;
mod transfer;

use alloc::{sync::Arc, vec::Vec};

use etho_format::{CallKind, Role};

use crate::crowd::{blocks, check_input, check_signature, locate_in, unbound};
use crate::error::error;
use crate::game::Host;
use crate::store::{Linked, Troop};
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
        check_behaviors(pack, &self.troops)?;
        let calls = &self.bound.calls;
        calls
            .iter()
            .try_for_each(|((kind, name), (params, result))| check_signature(pack, *kind, name, params, *result))?;
        self.bound.inputs.iter().try_for_each(|(name, input)| check_input(pack, name, input))?;
        // A game that binds nothing takes its calls by name.
        let binds_all =
            calls.iter().any(|(call, _)| call.0 != CallKind::Event) && unbound(&self.pack, &self.bound).is_empty();
        match unbound(pack, &self.bound) {
            missing if binds_all && !missing.is_empty() => {
                Err(error!(Unbound, "the game has not bound {}", missing.join(", ")))
            }
            _ => Ok(()),
        }
    }

    /// Takes every troop from the behavior that it has to the pack's. [`check_behaviors`] has passed them.
    pub(super) fn migrate(&mut self, pack: &Pack, host: &mut Host) -> Report {
        let old: Vec<Arc<Linked>> = self.troops.iter().map(|troop| troop.linked.clone()).collect();
        let relink = |old: &Arc<Linked>| match pack.find(&old.schema().name) {
            Some(behavior) => Arc::new(Linked::new(old.id, behavior.clone(), &mut self.names)),
            None => old.clone(),
        };
        let new: Vec<Arc<Linked>> = old.iter().map(relink).collect();
        let mut migrations: Vec<_> = old.iter().zip(&new).map(|(old, new)| Migration::new(old, new)).collect();

        let parts = self.parts();
        for (context, block) in blocks(&parts.world, parts.troops) {
            migrations[context.linked.id.0 as usize].end_what_is_gone(context, block, &mut parts.scratch[0], host);
        }
        // These are in the old version's terms. What the game has asked for waits until the end.
        self.collect_post(None);
        self.apply_squad_post();

        self.pack = pack.clone();
        let shared: Vec<Vec<_>> =
            self.squads.all.iter().map(|squad| shared_values(&self.troops, &squad.values)).collect();
        for ((troop, migration), linked) in self.troops.iter_mut().zip(&mut migrations).zip(&new) {
            troop.blocks.iter_mut().for_each(|block| migration.move_state(block, self.clock.moment()));
            (troop.linked, troop.is_retired) = (linked.clone(), pack.find(&linked.schema().name).is_none());
        }
        self.share_again(shared);

        let parts = self.parts();
        for (context, block) in blocks(&parts.world, parts.troops) {
            migrations[context.linked.id.0 as usize].enter_states(context, block, &mut parts.scratch[0], host);
        }
        let mut report = Report::default();
        migrations.iter().zip(&self.troops).for_each(|(migration, troop)| migration.report(troop.count, &mut report));
        self.deliver_post(host);
        report
    }

    /// Gives each squad those of its values that still fit their keys, and its members their copies.
    fn share_again(&mut self, shared: Vec<Vec<(u32, crate::Value)>>) {
        for (squad, values) in self.squads.all.iter_mut().zip(shared) {
            squad.values.clear();
            squad.values.extend(values.into_iter().filter_map(|(number, value)| {
                let (linked, key) = sharer(&self.troops, number)?;
                let is_alike = value.ty() == crate::Type::of(key.ty);
                Some((number, linked.encode("", key.ty, value).ok().filter(|_| is_alike)?))
            }));
            squad.held.retain(|held| self.troops.iter().any(|troop| troop.linked.token_numbers.contains(&held.0)));
            for position in 0..squad.members.len() {
                if let Ok((linked, block, lane)) = locate_in(&mut self.troops, squad.members[position]) {
                    squad.share_with(linked, block, lane);
                }
            }
        }
    }
}

/// Checks that the pack has the behavior of every troop that has agents.
pub(super) fn check_behaviors(pack: &Pack, troops: &[Troop]) -> Result<(), Error> {
    match troops.iter().find(|troop| troop.count > 0 && pack.find(&troop.linked.schema().name).is_none()) {
        Some(Troop { linked, count, .. }) => Err(error!(
            UnknownName,
            "the pack has no behavior named `{}`, which {count} agents run",
            linked.schema().name
        )),
        None => Ok(()),
    }
}

/// A declaration of the shared key with this number. A pack's behaviors agree on its type.
pub(super) fn sharer(troops: &[Troop], number: u32) -> Option<(&Linked, &etho_format::Key)> {
    troops.iter().filter(|troop| !troop.is_retired).find_map(|troop| {
        let key = &troop.linked.schema().keys[troop.linked.key_index(number)?];
        (key.role == Role::Shared).then_some((&*troop.linked, key))
    })
}

/// A squad's values in a form that does not depend on declarations.
fn shared_values(troops: &[Troop], values: &[(u32, crate::value::Words)]) -> Vec<(u32, crate::Value)> {
    let value = |&(number, words)| sharer(troops, number).map(|(linked, key)| (number, linked.value(key.ty, words)));
    values.iter().filter_map(value).collect()
}
