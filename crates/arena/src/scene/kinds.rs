//! Everything that has an entity, by kind: each group of agents, and after them each kind of object.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use etho_world::{Grid, Vec2};

use super::ground::free_cell;
use super::model::{Scene, Setting};
use super::stand_ins::InputStandIn;
use super::{At, Errors, Group, MAX_SECONDS};

const MAX_OBJECTS: usize = 200_000;

/// A group of agents, or the objects of one name. A group's position among the kinds is its position in the scene.
#[derive(Debug)]
pub(crate) struct Kind {
    pub name: String,
    pub at: At,
    /// Objects' ids follow the agents'.
    pub ids: Range<usize>,
    pub fields: BTreeMap<String, Setting>,
    /// Whether some input looks for the nearest of them.
    pub is_sought: bool,
}

#[derive(Debug)]
pub(crate) struct Object {
    pub kind: usize,
    pub position: Vec2,
    /// Seconds from its removal to its return.
    pub returns_after: Option<f64>,
}

pub(super) fn names(scene: &Scene) -> impl Iterator<Item = &str> + Clone {
    let groups = scene.spawns.iter().map(|spawn| spawn.name.as_str());
    groups.chain(scene.objects.iter().map(|objects| objects.name.as_str()))
}

pub(super) fn resolve(scene: &Scene, grid: &Grid, groups: &[Group], errors: &mut Errors) -> (Vec<Kind>, Vec<Object>) {
    let inputs = scene.spawns.iter().flat_map(|spawn| spawn.inputs.values()).chain(scene.stand_ins.inputs.values());
    let sought: BTreeSet<&String> = inputs
        .flat_map(|input| match input {
            InputStandIn::Nearest(names) | InputStandIn::InSight(names) => &names[..],
            _ => &[],
        })
        .collect();
    let (mut kinds, mut objects) = (Vec::<Kind>::new(), Vec::new());
    let mut add = |name: &String, at: At, count: usize, fields: &BTreeMap<String, Setting>| {
        let (first, is_sought) = (kinds.last().map_or(0, |last| last.ids.end), sought.contains(name));
        kinds.push(Kind { name: name.clone(), at, ids: first..first + count, fields: fields.clone(), is_sought });
        kinds.len() - 1
    };
    for (index, (spawn, group)) in scene.spawns.iter().zip(groups).enumerate() {
        add(&spawn.name, At::root("spawns").then(index), group.count, &spawn.fields);
    }
    for (index, written) in scene.objects.iter().enumerate() {
        let at = At::root("objects").then(index);
        if objects.len() + written.at.len() > MAX_OBJECTS {
            errors.push(at.then("at").error(format!("a scene may have {MAX_OBJECTS} objects")));
            break;
        }
        if scene.spawns.iter().any(|spawn| spawn.name == written.name) {
            errors.push(at.then("name").error(format!("a group is named `{}` too", written.name)));
        }
        let returns_after =
            written.returns_after.map(|seconds| errors.within(&at, "returns_after", seconds, 0.0..=MAX_SECONDS));
        let kind = add(&written.name, at.clone(), written.at.len(), &written.fields);
        for (number, &cell) in written.at.iter().enumerate() {
            let position = free_cell(grid, &at.then("at").then(number), cell, errors).center();
            objects.push(Object { kind, position, returns_after });
        }
    }
    (kinds, objects)
}
