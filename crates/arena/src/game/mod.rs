//! The game itself: bodies, doors, items and their rules. It does what agents' tasks say and decides nothing.

mod movement;
mod objects;
mod outcome;
mod senses;
mod task;
mod work;

pub use outcome::{Effect, EffectKind, Tally};
pub(crate) use senses::MOST_FOES;
pub(crate) use task::{Aim, Task};

use std::sync::Arc;

use etho_world::{Cell, Follower, Formation, Grid, Memory, Nearby, Shape, SpatialIndex, Vec2, Wander};

use crate::scene::{Group, Layout, ScriptAction};

pub(crate) struct World {
    pub layout: Arc<Layout>,
    pub grid: Grid,
    /// Group after group. The dead stay, so that a position here is an agent's id for the whole match.
    pub actors: Vec<Actor>,
    pub squads: Vec<Squad>,
    /// For each door, whether it is meant to be open. It may be waiting for someone to step out of it.
    doors: Vec<bool>,
    /// For each item, whether it still lies on the ground.
    pub lying: Vec<bool>,
    /// For each object, the second from which it is there.
    absent_until: Vec<f64>,
    /// The texts and variants that stand-in actions were given, for labels.
    pub words: Vec<String>,
    /// For each item, the mean price and where in its swing the match began.
    markets: Vec<(f32, f32)>,
    pub ticks: u64,
    next_cue: usize,
    pub winner: Option<usize>,
    /// A bit for each team that has called `win`. If several do so in one tick, the seed decides.
    claims: u32,
    /// What agents are to be told before their next think.
    pub notifications: Vec<(usize, Notification)>,
    /// What happened in the last tick, for drawing.
    pub effects: Vec<Effect>,
    pub tallies: Vec<Tally>,
    /// Made in this tick and heard in the next, with the maker.
    noises: Vec<(Option<usize>, Vec2, f32)>,
    /// The living, as they stood at the start of the tick.
    everyone: SpatialIndex,
    /// For each team, the living of all the others.
    foes: Vec<SpatialIndex>,
    /// For each kind of agent or object that an input looks for, those that are there.
    by_kind: Vec<SpatialIndex>,
    traffic: movement::MovementState,
    random: Random,
}

pub(crate) struct Actor {
    pub group: usize,
    pub position: Vec2,
    pub velocity: Vec2,
    pub facing: Vec2,
    pub hp: f32,
    /// The share of its top speed that it uses.
    pub pace: f32,
    /// In the order in which they started.
    pub tasks: Vec<Task>,
    pub follower: Follower,
    wander: Wander,
    /// The foes in sight, nearest first.
    pub seen: Vec<Nearby>,
    /// By agent; `None` stands for the script's noises.
    pub memory: Memory<Option<usize>>,
    pub stock: Vec<i32>,
    /// The place that it is in, or was in last.
    pub place: Option<usize>,
    /// Its number in its squad's formation.
    pub slot: usize,
}

impl Actor {
    pub fn is_alive(&self) -> bool {
        self.hp > 0.0
    }
}

pub(crate) struct Squad {
    pub formation: Formation<usize>,
    /// Follows the leader's target slowly, so that a sidestep does not swing the wings.
    heading: Vec2,
    /// The shape that was asked for in this tick, by the member in the foremost slot.
    order: Option<(usize, Shape)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Notification {
    Hit {
        from: usize,
        damage: f32,
    },
    Heard {
        point: Vec2,
        loudness: f32,
    },
    /// The script sends an event, by the position of its entry.
    Scripted(usize),
    /// One of its tasks has ended.
    Done,
    Died,
}

impl World {
    pub fn new(layout: Arc<Layout>, seed: u64) -> Self {
        let (things, mut random) = (&layout.things, Random(seed));
        let mut world = Self {
            grid: layout.grid.clone(),
            actors: Vec::new(),
            squads: Vec::new(),
            doors: things.doors.iter().map(|door| door.open).collect(),
            lying: things.items.iter().map(|item| item.cell.is_some()).collect(),
            markets: things
                .items
                .iter()
                .map(|item| (item.market.map_or(0.0, |market| market.price), random.unit()))
                .collect(),
            absent_until: vec![0.0; layout.objects.len()],
            words: Vec::new(),
            ticks: 0,
            next_cue: 0,
            winner: None,
            claims: 0,
            notifications: Vec::new(),
            effects: Vec::new(),
            tallies: layout.groups.iter().map(Tally::new).collect(),
            noises: Vec::new(),
            everyone: SpatialIndex::new(1.5),
            foes: vec![SpatialIndex::new(3.0); layout.teams.len()],
            by_kind: vec![SpatialIndex::new(4.0); layout.kinds.len()],
            traffic: movement::MovementState::new(layout.searches),
            layout: layout.clone(),
            random,
        };
        world.swing_doors();
        for (index, group) in layout.groups.iter().enumerate() {
            world.spawn(index, group);
        }
        for squad in 0..layout.squads {
            let members = || layout.groups.iter().filter(|group| group.squad == Some(squad));
            let widest = members().fold(0f32, |widest, group| widest.max(group.radius));
            let heading = members().next().map_or(Vec2::ZERO, |group| group.facing);
            let mut formation = Formation::new(Shape::Wedge, 4.5 * widest);
            (0..world.actors.len())
                .filter(|&id| world.group(id).squad == Some(squad))
                .for_each(|id| formation.join(id));
            world.squads.push(Squad { formation, heading, order: None });
            world.number_slots(squad);
        }
        world
    }

    fn spawn(&mut self, index: usize, group: &Group) {
        let mut cells = group.cells.clone();
        if cells.len() > group.count {
            for chosen in 0..group.count {
                let pick = chosen + (self.random.next() % (cells.len() - chosen) as u64) as usize;
                cells.swap(chosen, pick);
            }
            // Neighbours on the map are then neighbours in memory.
            cells[..group.count].sort_by_key(|cell| (cell.y, cell.x));
        }
        for cell in &cells[..group.count] {
            // No two stand on the very same spot, where they could not tell which way to part.
            let position = cell.center() + Vec2::new(self.random.unit() - 0.5, self.random.unit() - 0.5) * 0.1;
            self.actors.push(Actor {
                group: index,
                position,
                velocity: Vec2::ZERO,
                facing: group.facing,
                hp: group.hp,
                pace: 1.0,
                tasks: Vec::new(),
                follower: Follower::new(movement::ARRIVED),
                wander: Wander::new(self.random.next()),
                seen: Vec::new(),
                memory: Memory::new(senses::REMEMBERED, group.memory),
                stock: group.stock.clone(),
                place: self.layout.things.places.iter().rposition(|place| place.area.contains(position)),
                slot: 0,
            });
        }
    }

    /// Carries out the tasks, and ends the tick.
    pub fn act(&mut self) {
        self.work();
        self.walk();
        self.ticks += 1;
        let teams = |tally: fn(&Tally) -> usize| {
            let groups = self.tallies.iter().filter(|group| tally(group) > 0);
            groups.fold(0u32, |teams, group| teams | 1 << group.team)
        };
        let (began, left) = (teams(|group| group.spawned), teams(|group| group.alive));
        if self.claims != 0 && self.winner.is_none() {
            let number = self.random.next() % u64::from(self.claims.count_ones());
            self.winner = (0..32).filter(|team| self.claims >> team & 1 == 1).nth(number as usize);
        }
        if began.count_ones() > 1 && left.count_ones() == 1 {
            self.winner.get_or_insert(left.trailing_zeros() as usize);
        }
    }

    pub fn seconds(&self) -> f64 {
        self.ticks as f64 / f64::from(self.layout.tick_rate)
    }

    pub fn tick_seconds(&self) -> f32 {
        1.0 / self.layout.tick_rate as f32
    }

    pub fn group(&self, id: usize) -> &Group {
        &self.layout.groups[self.actors[id].group]
    }

    pub fn living(&self, id: usize) -> Option<&Actor> {
        self.actors.get(id).filter(|actor| actor.is_alive())
    }

    /// The living members of an agent's squad, if it has one.
    pub fn squad_of(&self, id: usize) -> &[usize] {
        self.group(id).squad.map_or(&[], |squad| self.squads[squad].formation.members())
    }

    pub fn health(&self, id: usize) -> f32 {
        self.actors[id].hp / self.group(id).hp
    }

    /// The space between an agent's body and another's, or an object.
    pub fn gap(&self, id: usize, other: usize) -> f32 {
        let distance = self.position_of(other).map_or(f32::INFINITY, |at| self.actors[id].position.distance(at));
        distance - self.group(id).radius - self.actors.get(other).map_or(0.0, |_| self.group(other).radius)
    }

    pub fn is_open(&self, door: usize) -> bool {
        self.grid.area(self.layout.things.doors[door].cell).is_some()
    }

    pub fn price(&self, item: usize) -> Option<i32> {
        let (market, (mean, phase)) = (self.layout.things.items[item].market?, self.markets[item]);
        let turns = (self.seconds() / f64::from(market.period)).fract() as f32 + phase;
        Some((mean * (1.0 + market.swing * libm::sinf(turns * std::f32::consts::TAU))).round() as i32)
    }

    pub fn shout(&mut self, id: usize, loudness: f32) {
        self.noises.push((Some(id), self.actors[id].position, loudness));
    }

    pub fn claim_victory(&mut self, id: usize) {
        self.claims |= 1 << self.group(id).team;
    }

    pub fn order_formation(&mut self, id: usize, shape: Shape) {
        let slot = self.actors[id].slot;
        if let Some(squad) = self.group(id).squad.map(|squad| &mut self.squads[squad]) {
            squad.order = squad.order.filter(|order| order.0 < slot).or(Some((slot, shape)));
        }
    }

    fn follow_script(&mut self) {
        while let Some(&(_, action)) =
            self.layout.things.script.get(self.next_cue).filter(|entry| entry.0 <= self.seconds())
        {
            match action {
                ScriptAction::Door { door, open } => self.doors[door] = open,
                ScriptAction::Noise { position, loudness } => self.noises.push((None, position, loudness)),
                ScriptAction::Price { item, price } => self.markets[item].0 = price,
                ScriptAction::Send(entry) => {
                    self.notifications.extend((0..self.actors.len()).map(|id| (id, Notification::Scripted(entry))));
                }
            }
            self.next_cue += 1;
        }
    }

    fn swing_doors(&mut self) {
        for (door, &open) in self.layout.things.doors.iter().zip(&self.doors) {
            let is_in_it = |actor: &Actor| actor.is_alive() && Cell::at(actor.position) == door.cell;
            if open != self.grid.area(door.cell).is_some() && (open || !self.actors.iter().any(is_in_it)) {
                let area = self.layout.grid.area(door.cell).filter(|_| open);
                self.grid.set(door.cell, area).expect("a stage's doors are on its map");
            }
        }
    }

    fn number_slots(&mut self, squad: usize) {
        for (slot, &member) in self.squads[squad].formation.members().iter().enumerate() {
            self.actors[member].slot = slot;
        }
    }
}

/// splitmix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / 16_777_216.0
    }
}
