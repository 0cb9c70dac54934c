//! Checks a scene's groups of agents, and finds the cells in which they may start.

use std::collections::{BTreeMap, HashSet};

use etho_world::{Cell, Grid, PathOptions, Vec2, Vision};

use super::ground::{free_cell, rectangle};
use super::model::{Scene, Setting, Spawn};
use super::stand_ins::InputStandIn;
use super::{At, Errors, MUD, Things};

const MAX_AGENTS: u32 = 200_000;

/// Agents that are alike. The numbers are those of [`Spawn`].
#[derive(Debug)]
pub(crate) struct Group {
    pub name: String,
    pub team: usize,
    pub behavior: String,
    pub count: usize,
    /// Where they may start: at least as many cells as agents.
    pub cells: Vec<Cell>,
    pub facing: Vec2,
    pub squad: Option<usize>,
    pub params: BTreeMap<String, Setting>,
    pub lists: BTreeMap<String, Vec<Setting>>,
    pub inputs: BTreeMap<String, InputStandIn>,
    pub route: Vec<Vec2>,
    pub stock: Vec<i32>,
    pub hp: f32,
    pub speed: f32,
    pub radius: f32,
    pub damage: f32,
    pub windup: f32,
    pub reach: f32,
    pub sight: f32,
    pub view: f32,
    pub memory: f32,
    pub vision: Vision,
    pub options: PathOptions,
}

/// The groups, and how many squads they name.
pub(super) fn groups(scene: &Scene, grid: &Grid, things: &Things, errors: &mut Errors) -> (Vec<Group>, usize) {
    let (mut groups, mut squads, mut total) = (Vec::new(), Vec::new(), 0);
    for (index, spawn) in scene.spawns.iter().enumerate() {
        let at = At::root("spawns").then(index);
        let count = errors.within(&at, "count", spawn.count.unwrap_or(1), 1..=MAX_AGENTS);
        total += count;
        if total > MAX_AGENTS {
            errors.push(at.then("count").error(format!("a scene may have {MAX_AGENTS} agents")));
            break;
        }
        let mut number =
            |name, value: Option<f32>, default, range| errors.within(&at, name, value.unwrap_or(default), range);
        let radius = number("radius", spawn.radius, 0.35, 0.1..=3.0);
        let (sight, view) =
            (number("sight", spawn.sight, 8.0, 0.0..=1000.0), number("view", spawn.view, 120.0, 0.0..=360.0));
        let route = spawn.route.iter().enumerate();
        groups.push(Group {
            facing: Vec2::from_angle(number("facing", spawn.facing, 0.0, -360.0..=360.0).to_radians()),
            hp: number("hp", spawn.hp, 100.0, 1.0..=1e6),
            speed: number("speed", spawn.speed, 3.0, 0.0..=50.0),
            damage: number("damage", spawn.damage, 10.0, 0.0..=1e6),
            windup: number("windup", spawn.windup, 0.6, 0.0..=60.0),
            reach: number("reach", spawn.reach, 0.6, 0.1..=100.0),
            memory: number("memory", spawn.memory, 8.0, 0.1..=3600.0),
            name: spawn.name.clone(),
            team: errors
                .find(&at.then("team"), "team", &spawn.team, scene.teams.iter().map(String::as_str))
                .unwrap_or(0),
            behavior: spawn.behavior.clone(),
            count: count as usize,
            cells: start_cells(spawn, &at, (count as usize, radius), grid, things, errors),
            squad: spawn.squad.as_ref().map(|name| {
                squads.iter().position(|other| *other == name).unwrap_or_else(|| {
                    squads.push(name);
                    squads.len() - 1
                })
            }),
            params: spawn.params.clone(),
            lists: spawn.lists.clone(),
            inputs: spawn.inputs.clone(),
            route: route
                .map(|(stop, &cell)| free_cell(grid, &at.then("route").then(stop), cell, errors).center())
                .collect(),
            stock: things.stock(&spawn.carries, &at.then("carries"), errors),
            vision: Vision::new(sight, view).awareness(radius + 1.2),
            options: PathOptions::new().radius(radius).smooth(true).cost(MUD.0, MUD.1),
            radius,
            sight,
            view,
        });
    }
    (groups, squads.len())
}

fn start_cells(
    spawn: &Spawn,
    at: &At,
    (count, radius): (usize, f32),
    grid: &Grid,
    things: &Things,
    errors: &mut Errors,
) -> Vec<Cell> {
    let shut: HashSet<Cell> = things.doors.iter().filter(|door| !door.open).map(|door| door.cell).collect();
    // Wide agents stand several cells apart.
    let apart = (2.0 * radius).ceil() as i32;
    let is_spaced = |cell: Cell| (cell.x - spawn.at.0) % apart == 0 && (cell.y - spawn.at.1) % apart == 0;
    let fits = |cell: Cell| !shut.contains(&cell) && grid.is_clear(cell.center(), cell.center(), radius);
    let mut cells = Vec::new();
    if let Some(size) = spawn.size {
        let Some(area) = rectangle(grid, at, spawn.at, size, errors) else { return cells };
        cells.extend(area.cells().filter(|&cell| is_spaced(cell) && fits(cell)));
    } else {
        let first = free_cell(grid, &at.then("at"), spawn.at, errors);
        if grid.area(first).is_none() {
            return cells;
        }
        if !fits(first) {
            errors.push(at.then("at").error(format!("an agent of radius {radius} does not fit in this cell")));
            return cells;
        }
        let (mut flood, mut seen, mut next) = (vec![first], HashSet::from([first]), 0);
        while let Some(&cell) = flood.get(next).filter(|_| cells.len() < count) {
            cells.extend(is_spaced(cell).then_some(cell));
            let around = [(0, 1), (0, -1), (-1, 0), (1, 0)].map(|(x, y)| Cell::new(cell.x + x, cell.y + y));
            flood.extend(around.into_iter().filter(|&cell| fits(cell) && seen.insert(cell)));
            next += 1;
        }
    }
    if cells.len() < count {
        errors.push(at.then("count").error(format!("there is room here for {} agents, not {count}", cells.len())));
    }
    cells
}
