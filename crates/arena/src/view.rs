//! A match as plain data, for drawing and for reports. Points are `[x, y]` in cells, with y downwards.

use etho_world::Cell;
use serde::Serialize;

use crate::game::{Effect, Tally};
use crate::scene::{Group, MUD};
use crate::{Arena, Stage};

/// What does not change during a match.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Backdrop {
    /// One string a row: `#` is wall, `.` floor and `~` mud. Cell (3, 4) is centred on the point `[3, 4]`.
    pub rows: Vec<String>,
    /// The teams' names.
    pub teams: Vec<String>,
    /// The named rectangles.
    pub places: Vec<PlaceView>,
}

/// A named rectangle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PlaceView {
    /// Its name.
    pub name: String,
    /// Its top left cell.
    pub low: [i32; 2],
    /// Its bottom right cell.
    pub high: [i32; 2],
}

/// The match after a tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// The time played.
    pub seconds: f64,
    /// Every agent, dead ones too. An agent's id is its position here, and its entity is `#(id + 1)`.
    pub agents: Vec<AgentView>,
    /// The doors.
    pub doors: Vec<ThingView>,
    /// The doors that are open, by their positions in `doors`.
    pub open: Vec<usize>,
    /// The items that lie on the ground, and then the objects that are there.
    pub items: Vec<ThingView>,
    /// What each item that has a market costs now.
    pub prices: Vec<(String, i32)>,
    /// What happened in this tick.
    pub effects: Vec<Effect>,
    /// The team that has won.
    pub winner: Option<usize>,
}

/// A door, an item or an object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ThingView {
    /// Its name.
    pub name: String,
    /// Where it is.
    pub position: [f32; 2],
}

/// An agent's body. [`Arena::mind`] gives the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AgentView {
    /// Its group, as in [`Summary::groups`].
    pub group: usize,
    /// Its team, as in [`Backdrop::teams`].
    pub team: usize,
    /// Its centre.
    pub position: [f32; 2],
    /// Where it looks, at length 1.
    pub facing: [f32; 2],
    /// Its size.
    pub radius: f32,
    /// Its hit points: 0 once it is dead.
    pub hp: f32,
    /// The hit points that it began with.
    pub max_hp: f32,
    /// How far it sees.
    pub sight: f32,
    /// The width of its cone of sight, in degrees.
    pub view: f32,
}

/// What an agent knows and does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Mind {
    /// Its active atomic states.
    pub states: Vec<String>,
    /// Its running actions, such as `wander` or `buy(ore)`.
    pub actions: Vec<String>,
    /// The waypoints ahead of it.
    pub path: Vec<[f32; 2]>,
    /// The ids of the foes that it sees, nearest first.
    pub sees: Vec<usize>,
    /// The last known position of which it is surest.
    pub last_known: Option<[f32; 2]>,
    /// The items that it carries, with their counts.
    pub carries: Vec<(String, i32)>,
}

/// The outcome and statistics so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The team that has won.
    pub winner: Option<usize>,
    /// The time played.
    pub seconds: f64,
    /// The ticks played.
    pub ticks: u64,
    /// How many faults the behaviors had.
    pub faults: u64,
    /// The first of them, in words.
    pub first_fault: Option<String>,
    /// Each group of the scene.
    pub groups: Vec<Tally>,
}

impl Backdrop {
    /// A bare map. Every area but the first shows as mud.
    pub fn of(grid: &etho_world::Grid) -> Self {
        let mark = |x: usize, y: usize| {
            grid.area(Cell::new(x as i32, y as i32)).map_or('#', |area| if area < MUD.0 { '.' } else { '~' })
        };
        let rows = (0..grid.height()).map(|y| (0..grid.width()).map(|x| mark(x, y)).collect()).collect();
        Self { rows, teams: Vec::new(), places: Vec::new() }
    }
}

impl Stage {
    /// The map, the teams and the places.
    pub fn backdrop(&self) -> Backdrop {
        let pair = |cell: Cell| [cell.x, cell.y];
        let places = self.0.things.places.iter();
        let places = places.map(|place| PlaceView {
            name: place.name.clone(),
            low: pair(place.area.low),
            high: pair(place.area.high),
        });
        Backdrop { teams: self.0.teams.clone(), places: places.collect(), ..Backdrop::of(&self.0.grid) }
    }
}

impl Arena {
    /// The match as it stands.
    pub fn frame(&self) -> Frame {
        let (world, things) = (&self.world, &self.world.layout.things);
        let thing = |name: &String, cell: Cell| ThingView { name: name.clone(), position: cell.center().into() };
        let agents = world.actors.iter().map(|actor| {
            let Group { team, radius, hp: max_hp, sight, view, .. } = world.layout.groups[actor.group];
            let (position, facing) = (actor.position.into(), actor.facing.into());
            AgentView { group: actor.group, team, position, facing, radius, hp: actor.hp, max_hp, sight, view }
        });
        let items = things.items.iter().enumerate();
        let objects = world.layout.objects.iter().enumerate();
        let objects = objects.filter(|(index, _)| world.exists(world.actors.len() + index)).map(|(_, object)| {
            ThingView { name: world.layout.kinds[object.kind].name.clone(), position: object.position.into() }
        });
        Frame {
            seconds: world.seconds(),
            agents: agents.collect(),
            doors: things.doors.iter().map(|door| thing(&door.name, door.cell)).collect(),
            open: (0..things.doors.len()).filter(|&door| world.is_open(door)).collect(),
            items: items
                .clone()
                .filter_map(|(index, item)| Some(thing(&item.name, item.cell.filter(|_| world.lying[index])?)))
                .chain(objects)
                .collect(),
            prices: items.filter_map(|(index, item)| Some((item.name.clone(), world.price(index)?))).collect(),
            effects: world.effects.clone(),
            winner: world.winner,
        }
    }

    /// What a living agent knows and does.
    pub fn mind(&self, id: usize) -> Option<Mind> {
        let (actor, things) = (self.world.living(id)?, &self.world.layout.things);
        let stock = things.items.iter().zip(&actor.stock).filter(|(_, count)| **count > 0);
        Some(Mind {
            states: self.states(id).into_iter().map(String::from).collect(),
            actions: actor.tasks.iter().map(|task| task.label(&self.world)).collect(),
            path: actor.follower.remaining().map(|waypoint| waypoint.position.into()).collect(),
            sees: actor.seen.iter().map(|seen| seen.id).collect(),
            last_known: actor.memory.strongest().map(|known| known.position.flat().into()),
            carries: stock.map(|(item, &count)| (item.name.clone(), count)).collect(),
        })
    }

    /// The id of the living agent nearest to a point, if its body is within `slack` cells of it.
    pub fn pick(&self, point: [f32; 2], slack: f32) -> Option<usize> {
        let gap = |id: usize| {
            Some((id, self.world.living(id)?.position.distance(point.into()) - self.world.group(id).radius))
        };
        let near = (0..self.world.actors.len()).filter_map(gap).filter(|&(_, gap)| gap <= slack);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    /// The outcome and statistics so far.
    pub fn summary(&self) -> Summary {
        let (world, faults, first_fault) = (&self.world, self.faults.count, self.faults.first.clone());
        Summary {
            winner: world.winner,
            seconds: world.seconds(),
            ticks: world.ticks,
            faults,
            first_fault,
            groups: world.tallies.clone(),
        }
    }
}
