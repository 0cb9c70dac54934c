//! Builds a scene's grid, and checks cells and rectangles against it.

use etho_world::{Cell, Grid, Vec2};

use super::model::{Map, Pair, Scene};
use super::{At, Errors, MUD, SceneError};

/// Cells from `low` to `high`, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rectangle {
    pub low: Cell,
    pub high: Cell,
}

impl Rectangle {
    pub fn contains(self, point: Vec2) -> bool {
        let cell = Cell::at(point);
        (self.low.x..=self.high.x).contains(&cell.x) && (self.low.y..=self.high.y).contains(&cell.y)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.low.y..=self.high.y).flat_map(move |y| (self.low.x..=self.high.x).map(move |x| Cell::new(x, y)))
    }
}

pub(super) fn grid(scene: &Scene, file: Option<Grid>, errors: &mut Errors) -> Option<Grid> {
    let at = At::root("map");
    let plain = match &scene.map {
        Map::Rows(rows) => from_rows(rows, &at),
        Map::File(_) => file.ok_or_else(|| at.error("the map's file was not read")),
        Map::Open(width, height) => {
            Grid::new(*width as usize, *height as usize).map_err(|error| at.error(error.message()))
        }
    };
    let plain = plain.map_err(|error| errors.push(error)).ok()?;
    if scene.walls.is_empty() {
        return Some(plain);
    }
    let mut walled = vec![false; plain.width() * plain.height()];
    let index = |x: i32, y: i32| y as usize * plain.width() + x as usize;
    for (number, wall) in scene.walls.iter().enumerate() {
        if let Some(Rectangle { low, high }) =
            rectangle(&plain, &At::root("walls").then(number), wall.at, wall.size, errors)
        {
            (low.y..=high.y).for_each(|y| walled[index(low.x, y)..=index(high.x, y)].fill(true));
        }
    }
    Grid::from_fn(plain.width(), plain.height(), |cell| plain.area(cell).filter(|_| !walled[index(cell.x, cell.y)]))
        .ok()
}

fn from_rows(rows: &[String], map: &At) -> Result<Grid, SceneError> {
    let width = rows.first().map_or(0, |row| row.chars().count());
    for (number, row) in rows.iter().enumerate() {
        let (at, count) = (map.then("Rows").then(number), row.chars().count());
        if let Some(mark) = row.chars().find(|mark| !"#.~".contains(*mark)) {
            return Err(at
                .error(format!("{mark:?} is no kind of cell"))
                .with_help("`#` is wall, `.` floor and `~` mud"));
        }
        if count != width {
            return Err(at.error(format!("this row has {count} cells, but the first has {width}")));
        }
    }
    let area = |cell: Cell| match rows[cell.y as usize].as_bytes()[cell.x as usize] {
        b'#' => None,
        b'~' => Some(MUD.0),
        _ => Some(0),
    };
    Grid::from_fn(width, rows.len(), area).map_err(|error| map.error(error.message()))
}

/// The rectangle of the fields `at` and `size`, which must lie on the map.
pub(super) fn rectangle(grid: &Grid, at: &At, (x, y): Pair, size: Pair, errors: &mut Errors) -> Option<Rectangle> {
    let far = |start: i32, length: i32| start.saturating_add(length).saturating_sub(1);
    let (low, high) = (Cell::new(x, y), Cell::new(far(x, size.0), far(y, size.1)));
    errors.push(match size.0 < 1 || size.1 < 1 {
        true => at.then("size").error("a width and a height must be at least 1"),
        false if !grid.contains(low) => off_map(grid, &at.then("at"), low),
        false if !grid.contains(high) => off_map(grid, &at.then("size"), high),
        false => return Some(Rectangle { low, high }),
    });
    None
}

/// The cell, which must be on the map and no wall.
pub(super) fn free_cell(grid: &Grid, at: &At, (x, y): Pair, errors: &mut Errors) -> Cell {
    let cell = Cell::new(x, y);
    if !grid.contains(cell) {
        errors.push(off_map(grid, at, cell));
    } else if grid.area(cell).is_none() {
        errors.push(at.error(format!("cell ({x}, {y}) is inside a wall")).with_help(COUNTING));
    }
    cell
}

const COUNTING: &str = "a cell is (column, row), counted from 0 at the top left";

fn off_map(grid: &Grid, at: &At, Cell { x, y }: Cell) -> SceneError {
    at.error(format!("cell ({x}, {y}) is off the map, which is {} by {}", grid.width(), grid.height()))
        .with_help(COUNTING)
}
