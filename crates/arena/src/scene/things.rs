//! Checks a scene's places, doors, items, recipes and script. They refer to each other by position from here on.

use std::collections::BTreeMap;

use etho_world::{Cell, Grid, Vec2};

use super::ground::{Rectangle, free_cell, rectangle};
use super::model::{self, Scene};
use super::{At, Errors, MAX_SECONDS};

const MAX_PRICE: f32 = 1e6;

#[derive(Debug, Default)]
pub(crate) struct Things {
    pub places: Vec<NamedArea>,
    pub doors: Vec<Door>,
    pub items: Vec<Item>,
    pub recipes: Vec<Recipe>,
    /// By the second at which each happens.
    pub script: Vec<(f64, ScriptAction)>,
    /// The item in which trade is paid.
    pub money: usize,
}

#[derive(Debug)]
pub(crate) struct NamedArea {
    pub name: String,
    pub area: Rectangle,
    /// The free cell nearest to its middle.
    pub center: Vec2,
}

#[derive(Debug)]
pub(crate) struct Door {
    pub name: String,
    pub cell: Cell,
    pub open: bool,
    pub key: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Item {
    pub name: String,
    pub cell: Option<Cell>,
    pub market: Option<Market>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Market {
    pub place: usize,
    pub price: f32,
    pub swing: f32,
    pub period: f32,
}

#[derive(Debug)]
pub(crate) struct Recipe {
    pub name: String,
    pub place: usize,
    /// How many of each item.
    pub takes: Vec<i32>,
    pub gives: Vec<i32>,
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ScriptAction {
    Door { door: usize, open: bool },
    Noise { position: Vec2, loudness: f32 },
    Price { item: usize, price: f32 },
    // With the position of the entry as it is written.
    Send(usize),
}

impl Things {
    pub(super) fn new(scene: &Scene, grid: &Grid, errors: &mut Errors) -> Self {
        let places = scene.places.iter().map(|place| place.name.as_str());
        let items = scene.items.iter().map(|item| item.name.as_str());
        let mut things = Self::default();
        for (index, written) in scene.places.iter().enumerate() {
            things.places.extend(place(written, &At::root("places").then(index), grid, errors));
        }
        for (index, door) in scene.doors.iter().enumerate() {
            let at = At::root("doors").then(index);
            let key = door.key.as_ref().and_then(|key| errors.find(&at.then("key"), "item", key, items.clone()));
            let cell = free_cell(grid, &at.then("at"), door.at, errors);
            if let Some(other) = things.doors.iter().find(|other| other.cell == cell) {
                errors.push(at.then("at").error(format!("the door `{}` is in this cell already", other.name)));
            }
            things.doors.push(Door { name: door.name.clone(), cell, open: door.open, key });
        }
        for (index, item) in scene.items.iter().enumerate() {
            let at = At::root("items").then(index);
            let cell = item.at.map(|cell| free_cell(grid, &at.then("at"), cell, errors));
            let market = item.market.as_ref().map(|market| {
                let at = at.then("market");
                match items.clone().position(|name| name == "money") {
                    Some(money) => things.money = money,
                    None => errors.push(
                        at.error("trade needs an item named `money`").with_help("add `(name: \"money\")` to `items`"),
                    ),
                }
                Market {
                    place: errors.find(&at.then("place"), "place", &market.place, places.clone()).unwrap_or(0),
                    price: errors.within(&at, "price", market.price, 0.0..=MAX_PRICE),
                    swing: errors.within(&at, "swing", market.swing.unwrap_or(0.0), 0.0..=1.0),
                    period: errors.within(&at, "period", market.period.unwrap_or(30.0), 0.1..=MAX_SECONDS as f32),
                }
            });
            things.items.push(Item { name: item.name.clone(), cell, market });
        }
        for (index, recipe) in scene.recipes.iter().enumerate() {
            let at = At::root("recipes").then(index);
            things.recipes.push(Recipe {
                name: recipe.name.clone(),
                place: errors.find(&at.then("place"), "place", &recipe.place, places.clone()).unwrap_or(0),
                takes: things.stock(&recipe.takes, &at.then("takes"), errors),
                gives: things.stock(&recipe.gives, &at.then("gives"), errors),
                seconds: errors.within(&at, "seconds", recipe.seconds.unwrap_or(1.0), 0.0..=3600.0),
            });
        }
        for (index, entry) in scene.script.iter().enumerate() {
            let at = At::root("script").then(index);
            let when = errors.within(&at, "at", entry.at, 0.0..=MAX_SECONDS);
            let action = things.action(index, &entry.action, &at.then("do"), grid, errors);
            things.script.extend(action.map(|action| (when, action)));
        }
        things.script.sort_by(|a, b| a.0.total_cmp(&b.0));
        things
    }

    /// A count for each item of the scene.
    pub(super) fn stock(&self, counts: &BTreeMap<String, u32>, at: &At, errors: &mut Errors) -> Vec<i32> {
        let mut stock = vec![0; self.items.len()];
        for (name, &count) in counts {
            if let Some(item) =
                errors.find(&at.then(name), "item", name, self.items.iter().map(|item| item.name.as_str()))
            {
                stock[item] = errors.within(at, name, count, 0..=1_000_000_000) as i32;
            }
        }
        stock
    }

    fn action(
        &self,
        index: usize,
        written: &model::ScriptAction,
        at: &At,
        grid: &Grid,
        errors: &mut Errors,
    ) -> Option<ScriptAction> {
        Some(match written {
            // The input itself knows its values over time.
            model::ScriptAction::Set { .. } => return None,
            model::ScriptAction::Send { .. } => ScriptAction::Send(index),
            model::ScriptAction::Open(name) | model::ScriptAction::Shut(name) => ScriptAction::Door {
                door: errors.find(at, "door", name, self.doors.iter().map(|door| door.name.as_str()))?,
                open: matches!(written, model::ScriptAction::Open(_)),
            },
            model::ScriptAction::Noise { at: cell, loudness } => ScriptAction::Noise {
                position: free_cell(grid, &at.then("Noise").then("at"), *cell, errors).center(),
                loudness: errors.within(&at.then("Noise"), "loudness", *loudness, 0.0..=10_000.0),
            },
            model::ScriptAction::Price { item: name, price } => {
                let at = at.then("Price");
                let item =
                    errors.find(&at.then("item"), "item", name, self.items.iter().map(|item| item.name.as_str()))?;
                if self.items[item].market.is_none() {
                    errors.push(at.then("item").error(format!("`{name}` has no market")));
                }
                ScriptAction::Price { item, price: errors.within(&at, "price", *price, 0.0..=MAX_PRICE) }
            }
        })
    }
}

fn place(written: &model::NamedArea, at: &At, grid: &Grid, errors: &mut Errors) -> Option<NamedArea> {
    let area = rectangle(grid, at, written.at, written.size.unwrap_or((1, 1)), errors)?;
    let middle = (area.low.center() + area.high.center()) * 0.5;
    let free = area.cells().filter(|&cell| grid.area(cell).is_some()).map(Cell::center);
    let center = free.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)));
    if center.is_none() {
        errors.push(at.then("at").error(format!("the place `{}` is all wall", written.name)));
    }
    Some(NamedArea { name: written.name.clone(), area, center: center? })
}
