//! The tasks that are done on the spot: blows, rest, trade, and taking or opening what is within reach.

use etho_world::Vec2;

use super::outcome::{Effect, EffectKind};
use super::{Aim, Notification, Task, World};
use crate::action::Action;

/// Seconds that buying or selling one item takes.
const TRADE: f32 = 0.4;
/// The share of its hit points that a resting agent regains in a second.
const RECOVERY: f32 = 0.1;
/// How much farther than its reach a blow that has begun still lands.
const LUNGE: f32 = 0.5;

struct Blow {
    from: usize,
    to: usize,
}

impl World {
    pub(super) fn work(&mut self) {
        let mut blows = Vec::new();
        for id in 0..self.actors.len() {
            for number in 0..self.actors[id].tasks.len() {
                let task = &mut self.actors[id].tasks[number];
                task.ticks = task.ticks.saturating_add(1);
                let task = *task;
                if let Some(success) = task.outcome.is_none().then(|| self.work_on(id, &task, &mut blows)).flatten() {
                    self.end_task(id, number, success);
                }
            }
        }
        // Blows land together, so that no team gains from standing first in the scene.
        for blow in blows {
            self.land(blow);
        }
    }

    pub(super) fn end_task(&mut self, id: usize, number: usize, success: bool) {
        self.actors[id].tasks[number].outcome = Some(success);
        self.notifications.push((id, Notification::Done));
    }

    /// Whether the task has succeeded, if it ends in this tick.
    fn work_on(&mut self, id: usize, task: &Task, blows: &mut Vec<Blow>) -> Option<bool> {
        let (group, position) = (&self.layout.groups[self.actors[id].group], self.actors[id].position);
        let has_lasted = |seconds: f32| task.ticks as f32 >= seconds * self.layout.tick_rate as f32 - 1e-3;
        let things = &self.layout.things;
        let is_beside = |point: Vec2| position.distance(point) <= group.radius + 0.9;
        match (task.action, task.aim) {
            (Action::Attack | Action::Shoot, Aim::Actor(other)) => {
                let Some(target) = self.living(other).map(|other| other.position) else { return Some(false) };
                let (kind, is_near) = match task.action {
                    Action::Attack => (EffectKind::Blow, self.gap(id, other) <= group.reach + LUNGE),
                    _ => (EffectKind::Shot, position.distance(target) <= group.sight),
                };
                let lands = has_lasted(group.windup);
                if !is_near || (lands || task.ticks == 1) && !self.grid.is_clear(position, target, 0.0) {
                    return Some(false);
                }
                lands.then(|| {
                    blows.push(Blow { from: id, to: other });
                    self.effects.push(Effect::new(kind, position, target, 0.0));
                    true
                })
            }
            (Action::Slam, _) => has_lasted(2.0 * group.windup).then(|| {
                self.foes[group.team].within(position.with_z(0.0), task.amount, |near| {
                    if self.grid.is_clear(position, near.position.flat(), 0.0) {
                        blows.push(Blow { from: id, to: near.id });
                    }
                });
                self.effects.push(Effect::new(EffectKind::Slam, position, position, task.amount));
                true
            }),
            (Action::Rest, _) => {
                let hp = (self.actors[id].hp + RECOVERY * group.hp * self.tick_seconds()).min(group.hp);
                self.actors[id].hp = hp;
                (hp == group.hp).then_some(true)
            }
            (Action::LookAround, _) => has_lasted(super::movement::LOOK_AROUND).then_some(true),
            (Action::Take, Aim::Item(item)) => match things.items[item].cell.filter(|_| self.lying[item]) {
                None => Some(false),
                Some(cell) => {
                    (is_beside(cell.center()) && self.grid.is_clear(position, cell.center(), 0.0)).then(|| {
                        self.lying[item] = false;
                        self.actors[id].stock[item] = self.actors[id].stock[item].saturating_add(1);
                        true
                    })
                }
            },
            (Action::Open, Aim::Door(door)) => match things.doors[door].key {
                _ if self.is_open(door) => Some(true),
                Some(key) if self.actors[id].stock[key] > 0 => is_beside(things.doors[door].cell.center()).then(|| {
                    self.doors[door] = true;
                    true
                }),
                _ => Some(false),
            },
            (Action::Buy | Action::Sell, Aim::Item(item)) => {
                let market =
                    things.items[item].market.filter(|market| things.places[market.place].area.contains(position));
                let Some(price) = market.and(self.price(item)) else { return Some(false) };
                let (mut pays, mut gets) = ((things.money, price), (item, 1));
                if task.action == Action::Sell {
                    std::mem::swap(&mut pays, &mut gets);
                }
                has_lasted(TRADE).then(|| exchange(&mut self.actors[id].stock, [pays].into_iter(), [gets].into_iter()))
            }
            (Action::Make, Aim::Recipe(recipe)) => {
                let recipe = &things.recipes[recipe];
                if !things.places[recipe.place].area.contains(position) {
                    return Some(false);
                }
                let (takes, gives) =
                    (recipe.takes.iter().copied().enumerate(), recipe.gives.iter().copied().enumerate());
                has_lasted(recipe.seconds).then(|| exchange(&mut self.actors[id].stock, takes, gives))
            }
            (Action::Last { seconds, succeeds }, _) => has_lasted(seconds).then_some(succeeds),
            (_, Aim::Object(object)) if !self.exists(self.actors.len() + object) => Some(false),
            (Action::Remove { seconds }, Aim::Object(object)) => has_lasted(seconds).then(|| {
                self.remove_object(object);
                true
            }),
            _ => None,
        }
    }

    fn land(&mut self, Blow { from, to }: Blow) {
        let damage = self.group(from).damage * (0.75 + 0.5 * self.random.unit());
        let (striker, origin) = (self.actors[from].group, self.actors[from].position);
        let victim = &mut self.actors[to];
        if !victim.is_alive() {
            return;
        }
        self.tallies[striker].damage += f64::from(damage.min(victim.hp));
        victim.hp = (victim.hp - damage).max(0.0);
        if victim.is_alive() {
            victim.memory.notice(Some(from), origin.with_z(0.0), 1.0);
            return self.notifications.push((to, Notification::Hit { from, damage }));
        }
        victim.tasks.clear();
        victim.follower.stop();
        victim.velocity = Vec2::ZERO;
        self.tallies[victim.group].alive -= 1;
        self.tallies[striker].kills += 1;
        self.notifications.push((to, Notification::Died));
        self.actors[from].memory.forget(&Some(to));
        if let Some(squad) = self.group(to).squad {
            self.squads[squad].formation.leave(&to);
            self.number_slots(squad);
        }
    }
}

/// Swaps items for items, if the stock has all that it takes.
fn exchange(
    stock: &mut [i32],
    takes: impl Iterator<Item = (usize, i32)> + Clone,
    gives: impl Iterator<Item = (usize, i32)>,
) -> bool {
    let suffices = takes.clone().all(|(item, count)| stock[item] >= count);
    if suffices {
        takes.for_each(|(item, count)| stock[item] -= count);
        gives.for_each(|(item, count)| stock[item] = stock[item].saturating_add(count));
    }
    suffices
}
