//! A scene file as it is written. The comments on fields are the descriptions in its JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::stand_ins::{InputStandIn, StandIns};

/// A cell's column and row, or a rectangle's width and height.
pub(crate) type Pair = (i32, i32);

/// A match in the arena: a map, teams, the agents with their behaviors, and what must hold.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of the scene format: 1.
    pub(crate) version: Option<u32>,
    /// A description.
    #[serde(rename = "about")]
    _about: Option<String>,
    /// Everything random follows from it. Default: 0.
    pub(crate) seed: Option<u64>,
    /// When the match ends in a draw. Default: 60.
    pub(crate) seconds: Option<f64>,
    /// Ticks in a second. Default: 20.
    pub(crate) tick_rate: Option<u32>,
    /// The most path searches in a tick. Default: 16.
    pub(crate) searches: Option<u32>,
    /// The ground.
    pub(crate) map: Map,
    /// Rectangles of wall, added to the map's own.
    #[serde(default)]
    pub(crate) walls: Vec<Wall>,
    /// The teams' names. Each is the foe of every other.
    pub(crate) teams: Vec<String>,
    /// The agents, in groups.
    pub(crate) spawns: Vec<Spawn>,
    /// Named rectangles: rooms, shops, goals.
    #[serde(default)]
    pub(crate) places: Vec<NamedArea>,
    /// Cells that are walls while shut.
    #[serde(default)]
    pub(crate) doors: Vec<Door>,
    /// Things that agents can carry.
    #[serde(default)]
    pub(crate) items: Vec<Item>,
    /// Ways to make items from items.
    #[serde(default)]
    pub(crate) recipes: Vec<Recipe>,
    /// Things with entities and positions, such as beds or cover points, for inputs to list.
    #[serde(default)]
    pub(crate) objects: Vec<Objects>,
    /// What takes the place of the actions, commands, queries, events and inputs that the arena lacks.
    #[serde(default)]
    pub(crate) stand_ins: StandIns,
    /// What happens by itself, and when.
    #[serde(default)]
    pub(crate) script: Vec<ScriptEntry>,
    /// What must hold, for `etho test`.
    #[serde(default)]
    pub(crate) tests: Vec<Test>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) enum Map {
    /// One string a row: `#` is wall, `.` floor and `~` mud.
    Rows(Vec<String>),
    /// A Moving AI `.map` file, relative to the scene. Its swamp is mud.
    File(String),
    /// Floor of this width and height.
    Open(u32, u32),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wall {
    /// The top left cell.
    pub at: Pair,
    /// Width and height.
    pub size: Pair,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spawn {
    /// The group's name, for statistics and tests.
    pub name: String,
    /// One of the scene's teams.
    pub team: String,
    /// A behavior file, relative to the scene.
    pub behavior: String,
    /// The cell in or around which they start; with `size`, the top left one.
    pub at: Pair,
    /// Scatters them over a rectangle of this width and height.
    pub size: Option<Pair>,
    /// How many. Default: 1.
    pub count: Option<u32>,
    /// In degrees: 0 is right and 90 is down. Default: 0.
    pub facing: Option<f32>,
    /// Groups that name the same squad are in it together. Its first living member leads.
    pub squad: Option<String>,
    /// Values for the behavior's params. A vec3 is given as the name of a place, and an entity as that of a group or object.
    #[serde(default)]
    pub params: BTreeMap<String, Setting>,
    /// Values for the params that are lists. Of records, give the fields of one element after another.
    #[serde(default)]
    pub lists: BTreeMap<String, Vec<Setting>>,
    /// Stand-ins for this group's inputs, which come before the scene's.
    #[serde(default)]
    pub inputs: BTreeMap<String, InputStandIn>,
    /// Values for the fields of a record, where an input lists these agents.
    #[serde(default)]
    pub fields: BTreeMap<String, Setting>,
    /// Cells, for the param `route`.
    #[serde(default)]
    pub route: Vec<Pair>,
    /// How many of which items each starts with.
    #[serde(default)]
    pub carries: BTreeMap<String, u32>,
    /// Hit points. Default: 100.
    pub hp: Option<f32>,
    /// Cells a second. Default: 3.
    pub speed: Option<f32>,
    /// In cells. Default: 0.35.
    pub radius: Option<f32>,
    /// The mean of a blow; each is up to a quarter more or less. Default: 10.
    pub damage: Option<f32>,
    /// Seconds that a blow takes. Default: 0.6.
    pub windup: Option<f32>,
    /// The widest gap between two bodies that `attack` bridges. Default: 0.6.
    pub reach: Option<f32>,
    /// How far it sees and shoots. Default: 8.
    pub sight: Option<f32>,
    /// The width of its cone of sight, in degrees. Default: 120.
    pub view: Option<f32>,
    /// Seconds until a sighting is forgotten. Default: 8.
    pub memory: Option<f32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NamedArea {
    /// Its name.
    pub name: String,
    /// The top left cell.
    pub at: Pair,
    /// Width and height. Default: one cell.
    pub size: Option<Pair>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Door {
    /// Its name.
    pub name: String,
    /// Its cell.
    pub at: Pair,
    /// Whether it starts open.
    #[serde(default)]
    pub open: bool,
    /// The item that opens it. Without one, only the script can.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    /// Its name. Trade is paid in the item named `money`.
    pub name: String,
    /// A cell where one lies, to be taken.
    pub at: Option<Pair>,
    /// Where it is bought and sold, and for how much.
    pub market: Option<Market>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Market {
    /// The place's name.
    pub place: String,
    /// The mean price.
    pub price: f32,
    /// The share by which the price rises and falls. Default: 0.
    pub swing: Option<f32>,
    /// Seconds from one peak to the next. Default: 30.
    pub period: Option<f32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// Its name.
    pub name: String,
    /// The place where it is made.
    pub place: String,
    /// The items that it uses up.
    pub takes: BTreeMap<String, u32>,
    /// The items that it makes.
    pub gives: BTreeMap<String, u32>,
    /// How long it takes. Default: 1.
    pub seconds: Option<f32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Objects {
    /// The name that they all have.
    pub name: String,
    /// A cell for each.
    pub at: Vec<Pair>,
    /// Values for the fields of a record, where an input lists them.
    #[serde(default)]
    pub fields: BTreeMap<String, Setting>,
    /// Seconds after which one that was removed is back. Default: never.
    pub returns_after: Option<f64>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScriptEntry {
    /// When, in seconds.
    pub at: f64,
    /// What happens.
    #[serde(rename = "do")]
    pub action: ScriptAction,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) enum ScriptAction {
    /// The door of this name opens.
    Open(String),
    /// The door of this name shuts, once nobody stands in it.
    Shut(String),
    /// A noise that all teams can hear.
    Noise {
        /// Its cell.
        at: Pair,
        /// How many cells it carries; half as many through walls.
        loudness: f32,
    },
    /// An item's mean price changes.
    Price {
        /// The item's name.
        item: String,
        /// The new mean.
        price: f32,
    },
    /// An input that has a `Value` as its stand-in gets another.
    Set {
        /// The input's name.
        input: String,
        /// Its new value.
        value: Setting,
    },
    /// The agents that declare an event get it.
    Send {
        /// The event's name.
        event: String,
        /// A group. Default: everyone.
        to: Option<String>,
        /// A value for each field of the payload.
        #[serde(default)]
        payload: Vec<Setting>,
    },
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Test {
    /// What it shows.
    pub name: String,
    /// How many matches must pass, from the scene's seed upwards. Default: 1.
    pub seeds: Option<u32>,
    /// How long to play. Default: the scene's `seconds`.
    pub seconds: Option<f64>,
    /// These hold after every tick.
    #[serde(default)]
    pub always: Vec<Condition>,
    /// These come to hold, in this order.
    #[serde(default)]
    pub story: Vec<Condition>,
    /// These hold when the match ends.
    #[serde(default)]
    pub end: Vec<Condition>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Condition {
    /// A group or a team, of which the living count. Default: everyone.
    pub who: Option<String>,
    /// This atomic state is active.
    pub state: Option<String>,
    /// This action is running: `buy`, or `buy(ore)`.
    pub doing: Option<String>,
    /// This expression over the agent's keys is true.
    pub check: Option<String>,
    /// It holds of at least so many. Without this or `at_most` it must hold of all, and one must be alive.
    pub at_least: Option<u32>,
    /// It holds of at most so many.
    pub at_most: Option<u32>,
    /// This team has won.
    pub winner: Option<String>,
    /// In a story: the second by which it must have held.
    pub by: Option<f64>,
}

/// A value that gets its type from the behavior.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Setting {
    Bool(bool),
    Number(f64),
    Name(String),
}

impl JsonSchema for Setting {
    fn schema_name() -> Cow<'static, str> {
        "Setting".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A number, a bool or a name.", "type": ["number", "string", "boolean"]})
    }
}
