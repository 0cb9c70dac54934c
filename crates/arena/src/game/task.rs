//! A task is a running action, as the game keeps it between thinks.

use etho_world::Vec2;

use super::World;
use crate::action::Action;

/// What a task is aimed at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Nothing,
    Point(Vec2),
    Actor(usize),
    Place(usize),
    Door(usize),
    Item(usize),
    Recipe(usize),
    Object(usize),
    /// One of the world's `words`.
    Word(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Task {
    pub action: Action,
    /// Its position among the scene's actions.
    pub name: usize,
    pub aim: Aim,
    /// A distance, for the actions that take one.
    pub amount: f32,
    /// Tells it from the agent's other tasks.
    pub run: u64,
    pub ticks: u32,
    /// Whether it succeeded, once it has ended. The agent hears that at its next think.
    pub outcome: Option<bool>,
}

impl World {
    /// Gives an agent a task, and gives the task its number.
    pub fn begin(&mut self, id: usize, task: Task) -> u64 {
        let actor = &mut self.actors[id];
        let run = actor.tasks.last().map_or(1, |last| last.run + 1);
        if task.moves() {
            actor.follower.stop();
        }
        actor.tasks.push(Task { run, ..task });
        run
    }

    /// Removes a task that has been answered or aborted.
    pub fn finish(&mut self, id: usize, run: u64) {
        let actor = &mut self.actors[id];
        if actor.tasks.iter().rfind(|task| task.moves()).is_some_and(|task| task.run == run) {
            actor.follower.stop();
        }
        actor.tasks.retain(|task| task.run != run);
    }
}

impl Task {
    /// Takes fresh arguments. A blow that is being wound up goes to the new target; other work starts afresh.
    pub fn aim_at(&mut self, aim: Aim, amount: f32) {
        if aim != self.aim && !matches!(aim, Aim::Actor(_)) {
            self.ticks = 0;
        }
        (self.aim, self.amount) = (aim, amount);
    }

    pub fn name<'w>(&self, world: &'w World) -> &'w str {
        &world.layout.actions[self.name].0
    }

    /// `wander`, or `buy(ore)` for a task that is aimed at something with a name.
    pub fn label(&self, world: &World) -> String {
        let things = &world.layout.things;
        let aim = match self.aim {
            Aim::Place(place) => &things.places[place].name,
            Aim::Door(door) => &things.doors[door].name,
            Aim::Item(item) => &things.items[item].name,
            Aim::Recipe(recipe) => &things.recipes[recipe].name,
            Aim::Object(object) => &world.layout.kinds[world.layout.objects[object].kind].name,
            Aim::Word(word) => &world.words[word],
            Aim::Nothing | Aim::Point(_) | Aim::Actor(_) => return self.name(world).into(),
        };
        format!("{}({aim})", self.name(world))
    }

    pub fn moves(&self) -> bool {
        use Action::*;
        matches!(
            self.action,
            MoveTo | March | GoTo | Chase | Circle | Flee | Wander | KeepFormation | Take | Open | Walk
        )
    }
}
