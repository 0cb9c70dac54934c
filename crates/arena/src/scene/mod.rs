//! From a scene as written to a [`Stage`]: every name looked up, every number in range, every start on free ground.

mod error;
mod ground;
mod kinds;
pub(crate) mod model;
mod spawns;
pub(crate) mod stand_ins;
pub(crate) mod tests;
mod things;

pub use error::SceneError;
pub(crate) use error::{At, Errors, similar_name};
pub(crate) use kinds::{Kind, Object};
pub use model::Scene;
pub(crate) use spawns::Group;
pub(crate) use things::{ScriptAction, Things};

use std::collections::BTreeSet;
use std::sync::Arc;

use etho_world::Grid;

use crate::action::Action;
use stand_ins::StandIns;
use tests::Test;

/// The area of a muddy cell, and how many times longer it takes to cross.
pub(crate) const MUD: (u8, f32) = (1, 3.0);
/// A day: the longest match.
pub(crate) const MAX_SECONDS: f64 = 86_400.0;
/// The most entries of a list whose entries have names.
const MAX_NAMED: usize = 256;

impl Scene {
    /// The JSON Schema of a scene file, for editors.
    pub fn json_schema_text() -> String {
        let mut schema = schemars::schema_for!(Scene);
        schema.insert("title".into(), "etho scene".into());
        let mut schema = schema.to_value();
        schema.sort_all_objects();
        format!("{schema:#}\n")
    }

    /// The `.map` file that [`Stage::new`] needs, if any, relative to the scene.
    pub fn map_file(&self) -> Option<&str> {
        if let model::Map::File(path) = &self.map { Some(path) } else { None }
    }

    /// Each group's behavior file, relative to the scene.
    pub fn behavior_files(&self) -> impl Iterator<Item = &str> {
        self.spawns.iter().map(|spawn| spawn.behavior.as_str())
    }
}

/// A scene that has been checked. It is cheap to clone, and any number of matches can be played on it.
#[derive(Clone, Debug)]
pub struct Stage(pub(crate) Arc<Layout>);

#[derive(Debug)]
pub(crate) struct Layout {
    pub seed: u64,
    pub seconds: f64,
    pub tick_rate: u32,
    pub searches: usize,
    /// The map, with every door open.
    pub grid: Grid,
    pub teams: Vec<String>,
    pub groups: Vec<Group>,
    pub squads: usize,
    pub things: Things,
    pub kinds: Vec<Kind>,
    pub objects: Vec<Object>,
    /// Every action that can be played. Of two with one name, the first counts.
    pub actions: Vec<(String, Action)>,
    pub stand_ins: StandIns,
    /// As it is written, for the entries whose values get their types from the behaviors.
    pub script: Vec<model::ScriptEntry>,
    pub tests: Vec<Test>,
}

impl Stage {
    /// Checks a scene. `map` is the grid read from [`Scene::map_file`], if it names one.
    pub fn new(scene: &Scene, map: Option<Grid>) -> Result<Self, Vec<SceneError>> {
        let (mut errors, top) = (Errors::default(), At::default());
        errors.within(&top, "version", scene.version.unwrap_or(1), 1..=1);
        let seconds = errors.within(&top, "seconds", scene.seconds.unwrap_or(60.0), 0.001..=MAX_SECONDS);
        let tick_rate = errors.within(&top, "tick_rate", scene.tick_rate.unwrap_or(20), 5..=240);
        let searches = errors.within(&top, "searches", scene.searches.unwrap_or(16), 1..=100_000) as usize;
        check_names(scene, &mut errors)?;
        let grid = ground::grid(scene, map, &mut errors);
        let Some(grid) = grid else { return Err(errors.finish(()).err().unwrap_or_default()) };
        let things = Things::new(scene, &grid, &mut errors);
        let (groups, squads) = spawns::groups(scene, &grid, &things, &mut errors);
        let (kinds, objects) = kinds::resolve(scene, &grid, &groups, &mut errors);
        let actions = stand_ins::actions(scene, &mut errors);
        stand_ins::check(scene, &mut errors);
        let tests = tests::resolve(scene, seconds, &mut errors);
        let (seed, teams) = (scene.seed.unwrap_or(0), scene.teams.clone());
        errors.finish(Self(Arc::new(Layout {
            seed,
            seconds,
            tick_rate,
            searches,
            grid,
            teams,
            groups,
            squads,
            things,
            kinds,
            objects,
            actions,
            stand_ins: scene.stand_ins.clone(),
            script: scene.script.clone(),
            tests,
        })))
    }

    /// The scene's own seed.
    pub fn seed(&self) -> u64 {
        self.0.seed
    }

    /// Ticks in a second.
    pub fn tick_rate(&self) -> u32 {
        self.0.tick_rate
    }

    /// The teams' names. Elsewhere a team is its position here.
    pub fn teams(&self) -> &[String] {
        &self.0.teams
    }

    /// The scene's tests.
    pub fn tests(&self) -> &[Test] {
        &self.0.tests
    }
}

/// Reports repeated names. A list that is too long ends the checking, since look-ups are linear.
fn check_names(scene: &Scene, errors: &mut Errors) -> Result<(), Vec<SceneError>> {
    let lists: [(&str, usize, Vec<&String>); 8] = [
        ("teams", 8, scene.teams.iter().collect()),
        ("spawns", MAX_NAMED, scene.spawns.iter().map(|entry| &entry.name).collect()),
        ("places", MAX_NAMED, scene.places.iter().map(|entry| &entry.name).collect()),
        ("doors", MAX_NAMED, scene.doors.iter().map(|entry| &entry.name).collect()),
        ("items", MAX_NAMED, scene.items.iter().map(|entry| &entry.name).collect()),
        ("objects", MAX_NAMED, scene.objects.iter().map(|entry| &entry.name).collect()),
        ("recipes", MAX_NAMED, scene.recipes.iter().map(|entry| &entry.name).collect()),
        ("tests", MAX_NAMED, scene.tests.iter().map(|entry| &entry.name).collect()),
    ];
    for (field, most, names) in lists {
        let (at, mut seen) = (At::root(field), BTreeSet::new());
        if names.len() > most {
            return Err(vec![at.error(format!("a scene may have {most} {field}, not {}", names.len()))]);
        }
        for (index, name) in names.into_iter().enumerate().filter(|(_, name)| !seen.insert(*name)) {
            errors.push(at.then(index).then("name").error(format!("two of the {field} are named `{name}`")));
        }
    }
    if scene.spawns.is_empty() {
        errors.push(At::root("spawns").error("a scene needs at least one agent"));
    }
    Ok(())
}
