//! `etho path`.

use std::path::{Path, PathBuf};

use etho_world::{Cell, Grid, Neighbours, PathError, PathOptions, Pathfinder, Route};
use serde_json::json;

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds};
use crate::report::{Format, Message};
use crate::terminal;

/// Cells shown around a drawn path.
const MARGIN: i32 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A Moving AI `.map` file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    map: PathBuf,
    /// The start's column and row, counted from 0 at the top left
    #[arg(value_name = "X,Y", value_parser = cell, allow_hyphen_values = true)]
    from: Cell,
    /// The goal's column and row
    #[arg(value_name = "X,Y", value_parser = cell, allow_hyphen_values = true)]
    to: Cell,
    /// Take no diagonal steps
    #[arg(long)]
    four: bool,
    /// Keep this many cells away from walls
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true)]
    radius: f32,
    /// Cut straight across wherever there is room
    #[arg(long)]
    smooth: bool,
    /// What a step through swamp (`S`) costs; `inf` forbids it
    #[arg(long, value_name = "COST", default_value_t = 1.0, allow_negative_numbers = true)]
    swamp: f32,
    /// Print the map around the path, with the path on it
    #[arg(long)]
    draw: bool,
    /// Write the whole map with the path as a GIF
    #[arg(long, value_name = "FILE.gif", value_parser = super::sim::gif)]
    picture: Option<PathBuf>,
    /// How to print the result
    #[arg(long, default_value = "text", value_parser = Format::among(&[Format::Text, Format::Json]))]
    pub format: Format,
    #[command(flatten)]
    force: files::Force,
}

pub fn run(args: &Args) -> Outcome {
    let bytes = Disk::default().read_named(&args.map)?;
    let grid = read_map(&args.map, &bytes)?;
    let neighbours = if args.four { Neighbours::Four } else { Neighbours::Eight };
    let options = PathOptions::new().neighbours(neighbours).radius(args.radius).smooth(args.smooth).cost(1, args.swamp);
    let route =
        Pathfinder::new().find(&grid, args.from, args.to, &options).map_err(|error| refuse(error, args, &grid))?;
    let (path, found) = (route.path(), route.is_found());
    if let Some(picture) = &args.picture {
        args.force.write(picture, Holds::Gif, etho_arena::draw_path(&grid, path))?;
    }
    let (end, drawing) = (Cell::at(path.end()), args.draw.then(|| draw(&grid, &route, args.to)));
    if args.format == Format::Json {
        let cells = path.waypoints().iter().map(|waypoint| Cell::at(waypoint.position));
        terminal::out_json(&json!({
            "outcome": if found { "found" } else { "unreachable" },
            "length": found.then(|| path.length()),
            "cost": found.then(|| path.cost()),
            "nearest": (!found).then_some([end.x, end.y]),
            "waypoints": cells.map(|cell| [cell.x, cell.y]).collect::<Vec<_>>(),
            "drawing": drawing,
        }));
    } else {
        terminal::out(drawing.unwrap_or_default());
        let turns = terminal::count(path.waypoints().len().saturating_sub(2), "turn");
        terminal::out(match found {
            true if args.swamp != 1.0 => format!("length {:.3}, cost {:.3}, {turns}\n", path.length(), path.cost()),
            true => format!("length {:.3}, {turns}\n", path.length()),
            false => format!("no path; the nearest cell that can be reached is {},{}\n", end.x, end.y),
        });
    }
    Ok(if found { Exit::Fine } else { Exit::Failed })
}

fn read_map(path: &Path, bytes: &[u8]) -> Result<Grid, Stop> {
    Grid::from_map(&etho_syntax::decode_lossy(bytes)).map_err(|error| {
        Stop::failed(Message::error("bad-map", format!("`{}`, {error}", path.display())).in_file(path))
    })
}

fn cell(text: &str) -> Result<Cell, &'static str> {
    match text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
        Some((Ok(x), Ok(y))) => Ok(Cell::new(x, y)),
        _ => Err("expected a column and a row, as in 12,7"),
    }
}

fn refuse(error: PathError, args: &Args, grid: &Grid) -> Stop {
    let Cell { x, y } = if error == PathError::GoalOffMap { args.to } else { args.from };
    let message = Message::error("bad-cell", format!("{x},{y}: {error}")).in_file(&args.map);
    match error {
        PathError::BadRadius => Stop::usage(Message::error("bad-option", error.to_string())),
        PathError::BadCost(_) => {
            Stop::usage(Message::error("bad-option", "`--swamp` must be from 0.01 to 1000, or `inf`"))
        }
        _ => Stop::failed(message.help(format!(
            "cells are X,Y from 0,0 at the top left to {},{} at the bottom right",
            grid.width() - 1,
            grid.height() - 1
        ))),
    }
}

/// The part of the map that holds the path and the goal: `A` is the start, `B` the goal and `*` the way.
fn draw(grid: &Grid, route: &Route, goal: Cell) -> String {
    let points: Vec<_> = route.path().waypoints().iter().map(|waypoint| waypoint.position).collect();
    let mut marks = std::collections::HashMap::new();
    for leg in points.windows(2) {
        let along = leg[1] - leg[0];
        let steps = along.x.abs().max(along.y.abs());
        marks.extend((0..=steps as u32).map(|step| (Cell::at(leg[0] + along * (step as f32 / steps)), '*')));
    }
    marks.extend([(goal, 'B'), (Cell::at(points[0]), 'A')]);
    let span = |axis: fn(&Cell) -> i32, side: usize| {
        let (low, high) = (marks.keys().map(axis).min().unwrap_or(0), marks.keys().map(axis).max().unwrap_or(0));
        (low - MARGIN).max(0)..(high + MARGIN + 1).min(side as i32)
    };
    let ground = |cell: Cell| grid.area(cell).map_or('#', |area| if area == 0 { '.' } else { '~' });
    let columns = span(|cell| cell.x, grid.width());
    let row = |y: i32| {
        columns.clone().map(move |x| Cell::new(x, y)).map(|cell| marks.get(&cell).copied().unwrap_or(ground(cell)))
    };
    span(|cell| cell.y, grid.height()).flat_map(|y| row(y).chain(['\n'])).collect()
}
