//! Gives every part of an outline its place, in pixels from the top left, for a 12-pixel monospaced font.
//!
//! Sizes are worked out from the inside outwards, each item in coordinates of its own. A tree grows to the right, with
//! decorators stacked on their child (`tree`). What an item holds is put in layers from top to bottom (`frame`), and
//! an arrow that crosses frames is routed in each of them (`pieces`).

mod frame;
mod layers;
mod pieces;
mod text;
mod tree;

use crate::outline::{Kind, Outline};
use pieces::Pieces;
use text::Block;
pub use text::{CHARACTER, LINE};

/// Around the whole picture.
const MARGIN: f32 = 16.0;
/// Between a box's border and its text.
pub const PADDING: Point = Point { x: 9.0, y: 5.0 };
/// The area of a curve.
const PLOT: Point = Point { x: 124.0, y: 52.0 };

/// The places of an outline's parts.
#[derive(Clone, Debug)]
pub struct Layout<'a> {
    /// What is laid out.
    pub outline: &'a Outline,
    /// The width and height of the picture.
    pub size: Point,
    /// One for each of [`Outline::items`], which has its subject and span. Later ones are drawn on top.
    pub boxes: Vec<Placed>,
    /// One for each of [`Outline::links`].
    pub edges: Vec<Edge>,
    /// The line to each child of a composite node, with that child's position in `boxes`.
    pub branches: Vec<(usize, Edge)>,
}

/// An item's box.
#[derive(Clone, Debug, Default)]
pub struct Placed {
    /// Its border.
    pub rect: Rect,
    /// The title, wrapped.
    pub title: Vec<String>,
    /// The details, wrapped. Those that continue the line before start with a space.
    pub details: Vec<String>,
    /// The height of the part that has the text.
    pub header: f32,
    /// Where its curve goes.
    pub plot: Option<Rect>,
}

/// A line, from a link's source to its target.
#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// Where it starts.
    pub start: Point,
    /// How it goes on.
    pub segments: Vec<Segment>,
    /// Its text.
    pub label: Option<Label>,
}

/// Text beside or on a line.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Its area.
    pub rect: Rect,
    /// Its lines, wrapped like [`Placed::details`].
    pub lines: Vec<String>,
}

/// A piece of a line.
#[derive(Clone, Copy, Debug)]
pub enum Segment {
    /// Straight to a point.
    Line(Point),
    /// A cubic curve: two control points and the end.
    Curve(Point, Point, Point),
}

/// A place or a size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Rightwards.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

/// An area.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub at: Point,
    /// The width and height.
    pub size: Point,
}

impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

impl Rect {
    /// The bottom right corner.
    pub fn end(&self) -> Point {
        self.at + self.size
    }
}

impl Edge {
    /// An area that holds the line and its label.
    pub fn bounds(&self) -> Rect {
        let points = self.segments.iter().flat_map(|segment| match *segment {
            Segment::Line(end) => [end; 3],
            Segment::Curve(first, second, end) => [first, second, end],
        });
        let corners = self.label.iter().flat_map(|label| [label.rect.at, label.rect.end()]);
        let (low, high) = points.chain(corners).fold((self.start, self.start), |(low, high), it| {
            (point(low.x.min(it.x), low.y.min(it.y)), point(high.x.max(it.x), high.y.max(it.y)))
        });
        Rect { at: low, size: point(high.x - low.x, high.y - low.y) }
    }
}

impl<'a> Layout<'a> {
    /// Lays an outline out.
    pub fn of(outline: &'a Outline) -> Self {
        let mut boxes: Vec<Placed> = outline.items.iter().map(measure).collect();
        let mut extents: Vec<Point> = boxes.iter().map(|placed| placed.rect.size).collect();
        let mut pieces = Pieces::new(outline);
        for (index, item) in outline.items.iter().enumerate().rev() {
            if item.kind.holds_children() {
                frame::arrange(outline, index, &mut boxes, &mut extents, &mut pieces);
            } else {
                tree::arrange(outline, index, &mut boxes, &mut extents);
            }
        }
        for (index, item) in outline.items.iter().enumerate() {
            let origin = item.parent.map_or(point(MARGIN, MARGIN), |parent| boxes[parent].rect.at);
            let placed = &mut boxes[index];
            placed.rect.at = placed.rect.at + origin;
            let corner = placed.rect.at + point(PADDING.x, placed.header);
            let size = point(placed.rect.size.x - 2.0 * PADDING.x, PLOT.y);
            placed.plot = item.plot.as_ref().map(|_| Rect { at: corner, size });
        }
        let size = extents.first().copied().unwrap_or_default() + point(2.0 * MARGIN, 2.0 * MARGIN);
        Self { outline, size, edges: pieces.edges(&boxes), branches: tree::branches(outline, &boxes), boxes }
    }
}

/// The box of an item by itself.
fn measure(item: &crate::Item) -> Placed {
    let title = Block::of([format!("{}{}", item.title, if item.folded { " …" } else { "" })]);
    let details = Block::of(&item.details);
    let header = title.size.y + details.size.y + 2.0 * PADDING.y;
    let mut size = point(title.size.x.max(details.size.x) + 2.0 * PADDING.x, header);
    if item.kind == Kind::Start {
        size = point(12.0, 12.0);
    } else if let Some(plot) = &item.plot {
        let axis = Block::of([format!("{} {}", plot.ends.0, plot.ends.1)]);
        size = point(size.x.max(axis.size.x.max(PLOT.x) + 2.0 * PADDING.x), header + PLOT.y + LINE + 2.0);
    }
    Placed { rect: Rect { at: Point::default(), size }, title: title.lines, details: details.lines, header, plot: None }
}
