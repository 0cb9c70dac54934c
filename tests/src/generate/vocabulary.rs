//! The names that every generated behavior declares, so that any script fits any behavior.
//!
//! Values come from small sets: conditions then flip often, and ties and bounds are hit exactly.

use super::Rng;
use crate::Value;

/// The type of a generated expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the language's types")]
pub enum Sort {
    Bool,
    Int,
    Float,
    Vec3,
    Entity,
    Text,
    Moment,
    /// `enum(calm, wary, angry)`
    Mood,
}

use Sort::{Bool, Entity, Float, Int, Moment, Mood, Text, Vec3};

pub(super) const SORTS: [Sort; 8] = [Bool, Int, Float, Vec3, Entity, Text, Moment, Mood];

/// A key's name, its sort, and the ways in which it may be declared.
pub(super) type Key = (&'static str, Sort, &'static [&'static str]);

pub(super) const PARAMS: &[Key] =
    &[("bold", Bool, &["bool", "bool = true"]), ("reach", Float, &["float(0..4) = 1", "float = 0.5"])];

pub(super) const INPUTS: &[Key] = &[
    ("a", Bool, &["bool", "bool = true"]),
    ("b", Bool, &["bool", "bool = true"]),
    ("c", Bool, &["bool"]),
    ("n", Int, &["int(0..3)", "int(0..3) = 2", "int(1..2)"]),
    ("x", Float, &["float(0..1)", "float(0..1) = 0.5"]),
    ("y", Float, &["float", "float = 2"]),
    ("here", Vec3, &["vec3", "vec3 = vec3(1, 0, 2)"]),
    ("target", Entity, &["entity", "entity = #2"]),
    ("word", Text, &["text", "text = 'hi'"]),
    ("stance", Mood, &["enum(calm, wary, angry)", "feeling"]),
    ("seen", Moment, &["moment"]),
];

pub(super) const VARS: &[Key] = &[
    ("p", Bool, &["bool", "bool = true"]),
    ("q", Bool, &["bool"]),
    ("i", Int, &["int(0..3)", "int(0..3) = 1", "int(-1..2)", "int(1..4)"]),
    ("j", Int, &["int", "int = 2", "int = 2147483646"]),
    ("u", Float, &["float(0..2)", "float(0..2) = 1", "float(-2..-0.5)"]),
    ("w", Float, &["float", "float = 0.25"]),
    ("lap", Int, &["int(0..4)"]),
    ("spot", Vec3, &["vec3"]),
    ("mark", Entity, &["entity"]),
    ("line", Text, &["text"]),
    ("mood", Mood, &["enum(calm, wary, angry)", "enum(calm, wary, angry) = 'wary'", "feeling = angry"]),
    ("last", Moment, &["moment"]),
];

pub(super) const SHARED: &[Key] = &[
    ("alert", Bool, &["bool", "bool = true"]),
    ("tally", Int, &["int(-2..5)", "int = 1"]),
    ("heat", Float, &["float(0..3) = 1", "float"]),
    ("rally", Vec3, &["vec3"]),
    ("quarry", Entity, &["entity"]),
    ("called", Moment, &["moment"]),
];

/// Names, each with the sort of what it stands for.
pub(super) type Names = &'static [(&'static str, Sort)];

pub(super) const RECORDS: &[&str] = &["foe(who: entity, gap: float(0..4), hp: int(1..3), ally: entity)"];

const FOE: Names = &[(".who", Entity), (".gap", Float), (".hp", Int), (".ally", Entity)];

/// Each list's name, its declaration, and what can be read from an element. `route` is a param; those after it are vars.
pub(super) const LISTS: &[(&str, &str, Names)] = &[
    ("foes", "list(foe, 3)", FOE),
    ("marks", "list(int, 3)", &[("", Int)]),
    ("odds", "list(float, 2)", &[("", Float)]),
    ("route", "list(vec3, 2) = [vec3(1, 0, 0)]", &[("", Vec3)]),
    ("notes", "list(foe, 3) = [foe(#1, 0.5, 2, none), foe(#2, 1, 3, #1)]", FOE),
    ("tags", "list(int(0..5), 3) = [2, 0]", &[("", Int)]),
];

/// The keys that are records: a var and a param.
pub(super) const RECORD_KEYS: [(&str, &str); 2] = [("memo", "foe"), ("rival", "foe = foe(#3, 2, 2, #1)")];

pub(super) const DEFS: &[(&str, &str)] = &[
    ("keen", "a && x < 0.6"),
    ("weak(f: foe)", "f.hp <= i"),
    ("scaled(k: float, n: int)", "k * n + u"),
    ("closest", "best(e0 in foes, -e0.gap)"),
    ("noted(who: entity)", "who in notes || keen"),
];

/// A signature, and the form of a call to it.
pub(super) type Call = (&'static str, &'static str);

/// There are many, and they are handed out in turn, so that the order of two aborts shows in their names.
/// The game writes keys from inside `meddle`, and sends an event from inside `shout`.
pub(super) const ACTIONS: &[Call] = &[
    ("rest", "rest"),
    ("chase(who: entity)", "chase({entity})"),
    ("dig", "dig()"),
    ("walk(to: vec3, speed: float)", "walk({vec3}, {number})"),
    ("meddle", "meddle"),
    ("hide", "hide"),
    ("carry(load: int)", "carry({int})"),
    ("fetch(out found: int)", "fetch(j)"),
    ("swim", "swim"),
    ("say(what: text, loud: bool)", "say({text}, {bool})"),
    ("shout", "shout"),
    ("aim(spread: float)", "aim({number})"),
];

pub(super) const COMMANDS: &[Call] = &[
    ("show_bool(it: bool)", "show_bool({bool})"),
    ("show_int(it: int)", "show_int({int})"),
    ("show_float(it: float)", "show_float({number})"),
    ("show_two(first: float, second: int)", "show_two({float}, {int})"),
    ("show_vec3(it: vec3)", "show_vec3({vec3})"),
    ("show_entity(it: entity)", "show_entity({entity})"),
    ("show_text(it: text)", "show_text({text})"),
    ("show_moment(it: moment)", "show_moment({moment})"),
    ("show_mood(it: enum(calm, wary, angry))", "show_mood({mood})"),
    ("choose(out found: int)", "choose(j)"),
    ("beep", "beep"),
];

/// `note` is given the number of the place that calls it; `thought` shows on which ticks an agent thinks.
pub(super) const MARKERS: &[&str] = &["note(place: int)", "thought(after: float)"];

pub(super) const QUERIES: &[&str] = &[
    "lucky() -> bool",
    "near(who: entity) -> bool",
    "open(door: int) -> bool",
    "level(of: int) -> int",
    "height(at: vec3) -> float",
    "place(who: entity) -> vec3",
    "leader() -> entity",
    "title(who: entity) -> text",
    "temper(who: entity) -> enum(calm, wary, angry)",
    "met(who: entity) -> moment",
];

/// Each event's name, its signature, the form of a call, and the sorts of its payload.
pub(super) const EVENTS: &[(&str, &str, &str, &[Sort])] = &[
    ("alarm", "alarm", "alarm", &[]),
    ("hit", "hit(from: entity, damage: float)", "hit({entity}, {number})", &[Entity, Float]),
    ("hit.fire", "hit.fire(damage: float, from: entity)", "hit.fire({number}, {entity})", &[Float, Entity]),
    ("hitch", "hitch(size: int)", "hitch({int})", &[Int]),
];

/// The texts and then the variants that [`value`] gives.
pub const TEXTS: [&str; 7] = ["", "hi", "bye", "new to the pack", "calm", "wary", "angry"];

/// A value that a game might write. Now and then it is outside the key's range, or extreme.
pub fn value(sort: Sort, rng: &mut Rng) -> Value {
    let odd = rng.percent(8);
    match sort {
        Bool => Value::Bool(rng.percent(50)),
        Int if odd => Value::Int(rng.pick(&[-1, -7, 9, 16_777_217, i32::MAX, i32::MIN])),
        Int => Value::Int(rng.pick(&[0, 1, 2, 3])),
        Float if odd => {
            Value::Float(rng.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, -1.5, 2.5, 3e38, 1e-40, 3e9]))
        }
        Float if rng.percent(25) => Value::Float(rng.below(1000) as f32 / 999.0),
        Float => Value::Float(rng.pick(&[0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 2.0])),
        Vec3 => Value::Vec3([(); 3].map(|()| value(Float, rng).number())),
        Entity if odd => Value::Entity(Some(rng.pick(&[0, 1 << 32 | 1, 1 << 63]))),
        Entity => Value::Entity(rng.pick(&[None, Some(1), Some(2), Some(3)])),
        Text => Value::Text(rng.pick(&TEXTS[..4]).into()),
        Moment => Value::Moment(rng.pick(&[None, Some(0), Some(200_000), Some(1_000_000)])),
        Mood => Value::Text(rng.pick(&TEXTS[4..]).into()),
    }
}

/// Elements for a list, which may repeat, and now and then are too many.
pub(super) fn elements(fields: &[(&str, Sort)], rng: &mut Rng) -> Value {
    let most = if matches!(fields, [(_, Float | Vec3)]) { 2 } else { 3 };
    let length = if rng.percent(4) { most + 1 } else { rng.pick(&[0, 1, 2, 2, most, most]) };
    let has_twins = rng.percent(60);
    let mut field = |position: usize, sort: Sort| match sort {
        Entity if position == 0 && has_twins => Value::Entity(Some(1)),
        _ => value(sort, rng),
    };
    let mut element = || match fields {
        [("", sort)] => field(0, *sort),
        _ => Value::Many(fields.iter().enumerate().map(|(position, (_, sort))| field(position, *sort)).collect()),
    };
    Value::Many((0..length).map(|_| element()).collect())
}
