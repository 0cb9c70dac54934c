//! The first part of a tick: the script, then what each agent hears, sees and remembers.

use etho_world::{Falloff, Hearing, Memory};

use super::outcome::{Effect, EffectKind};
use super::{Notification, World};

/// The most foes that an agent keeps in sight.
pub(crate) const MOST_FOES: usize = 8;
/// The most foes whose last positions an agent remembers.
pub(super) const REMEMBERED: usize = 4;
/// How sure an agent is of something that it has only heard.
const HEARSAY: f32 = 0.9;

impl World {
    /// Begins a tick. `looking` tells for how many foes an agent looks in this one, if it does.
    pub fn sense(&mut self, looking: impl Fn(usize, usize) -> Option<usize>) {
        self.effects.clear();
        self.follow_script();
        self.swing_doors();
        self.index_kinds();
        let (groups, seconds) = (&self.layout.groups, self.tick_seconds());
        let living = || self.actors.iter().enumerate().filter(|(_, actor)| actor.is_alive());
        self.everyone.rebuild(living().map(|(id, actor)| (id, actor.position.with_z(0.0))));
        for (team, index) in self.foes.iter_mut().enumerate() {
            let foes = living().filter(|(_, actor)| groups[actor.group].team != team);
            index.rebuild(foes.map(|(id, actor)| (id, actor.position.with_z(0.0))));
        }
        for (id, actor) in self.actors.iter_mut().enumerate().filter(|(_, actor)| actor.is_alive()) {
            actor.memory.fade(seconds);
            let Some(most) = looking(id, actor.group) else { continue };
            let (group, eye, facing) = (&groups[actor.group], actor.position.with_z(0.0), actor.facing.with_z(0.0));
            group.vision.look(eye, facing, &self.foes[group.team], &self.grid, most, |_| true, &mut actor.seen);
            if let Some(nearest) = actor.seen.first() {
                actor.memory.notice(Some(nearest.id), nearest.position, 1.0);
            }
        }
        self.hear();
    }

    /// The foes that an agent saw when it last looked and that still live, with their present distances.
    pub fn foes_in_sight(&self, id: usize) -> impl Iterator<Item = (usize, f32)> {
        let actor = &self.actors[id];
        actor.seen.iter().filter_map(|seen| Some((seen.id, self.living(seen.id)?.position.distance(actor.position))))
    }

    pub fn can_see(&self, id: usize, other: usize) -> bool {
        let (eye, facing) = (self.actors[id].position.with_z(0.0), self.actors[id].facing.with_z(0.0));
        let position = self.position_of(other).filter(|_| self.exists(other));
        position.is_some_and(|position| self.group(id).vision.sees(eye, facing, position.with_z(0.0), &self.grid))
    }

    pub fn forget(&mut self, id: usize) {
        self.actors[id].memory = Memory::new(REMEMBERED, self.group(id).memory);
    }

    fn hear(&mut self) {
        let ear = Hearing::new(Falloff::Linear(1.0), 0.0).through_walls(0.5);
        // Agents may think in any order, and what is heard must not depend on it.
        self.noises.sort_by_key(|noise| noise.0);
        for (maker, point, loudness) in std::mem::take(&mut self.noises) {
            let listeners =
                maker.map_or(&self.everyone, |maker| &self.foes[self.layout.groups[self.actors[maker].group].team]);
            ear.listeners(point.with_z(0.0), loudness, listeners, &self.grid, |id, loudness| {
                self.actors[id].memory.notice(maker, point.with_z(0.0), HEARSAY);
                self.notifications.push((id, Notification::Heard { point, loudness }));
            });
            self.effects.push(Effect::new(EffectKind::Noise, point, point, loudness));
        }
    }
}
