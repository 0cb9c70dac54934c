//! Cuts each link into one piece for every frame that it runs through, and joins the routed pieces up again.
//!
//! Every piece runs downwards; a link that leads upwards is drawn backwards.

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::text::Block;
use super::{Edge, Label, Placed, Point, Rect, Segment, point};
use crate::outline::Outline;

/// How far a link from an item to itself reaches out, and the least height that it takes.
const LOOP: Point = Point { x: 24.0, y: 22.0 };
/// Around the text of a label.
pub const LABEL_MARGIN: Point = Point { x: 8.0, y: 2.0 };

pub struct Pieces<'a> {
    outline: &'a Outline,
    pub all: Vec<Piece>,
    pub by_frame: HashMap<usize, Vec<usize>>,
    /// Each link's pieces from top to bottom, and whether it leads upwards.
    by_link: Vec<(std::ops::Range<usize>, bool)>,
    /// The links from an item to itself.
    loops: HashMap<usize, Vec<usize>>,
    /// For each item, a number that rises along most of the links between it and its siblings.
    pub order: Vec<usize>,
}

pub struct Piece {
    pub frame: usize,
    /// The child of the frame that it leaves, or `None` for the frame's top.
    pub upper: Option<usize>,
    /// The child that it reaches, or `None` for the frame's bottom.
    pub lower: Option<usize>,
    /// Whether the piece before it, or the one after it, carries on inside that child.
    pub goes_in: (bool, bool),
    pub label: Block,
    /// In the frame's coordinates, once routed: the centre of the label, and the upright stretches of the line.
    pub label_at: Point,
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub x: f32,
    pub top: f32,
    pub bottom: f32,
}

impl<'a> Pieces<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let paths: Vec<_> = outline.links.iter().map(|link| part(outline, link.from, link.to)).collect();
        let order = order(outline, paths.iter().filter_map(|(_, from, to)| Some((*from.last()?, *to.last()?))));
        let (all, by_frame, by_link, loops) = Default::default();
        let mut pieces = Self { outline, all, by_frame, by_link, loops, order };
        for (index, (link, (frame, from, to))) in outline.links.iter().zip(paths).enumerate() {
            let first = pieces.all.len();
            let upwards = matches!((from.last(), to.last()), (Some(&a), Some(&b)) if pieces.order[a] > pieces.order[b]);
            if link.from == link.to {
                pieces.loops.entry(link.from).or_default().push(index);
            } else {
                let (upper, lower) = if upwards { (to, from) } else { (from, to) };
                for (depth, pair) in upper.windows(2).enumerate() {
                    pieces.add(pair[1], Some(pair[0]), None, (depth > 0, false), Block::default());
                }
                let goes_in = (upper.len() > 1, lower.len() > 1);
                pieces.add(frame, upper.last().copied(), lower.last().copied(), goes_in, Block::of(&link.label));
                for (depth, pair) in lower.windows(2).enumerate().rev() {
                    pieces.add(pair[1], None, Some(pair[0]), (false, depth > 0), Block::default());
                }
            }
            pieces.by_link.push((first..pieces.all.len(), upwards));
        }
        pieces
    }

    fn add(&mut self, frame: usize, upper: Option<usize>, lower: Option<usize>, goes_in: (bool, bool), label: Block) {
        self.by_frame.entry(frame).or_default().push(self.all.len());
        self.all.push(Piece { frame, upper, lower, goes_in, label, label_at: Point::default(), stretches: Vec::new() });
    }

    /// How far right of the middle of their boxes a piece's continuations lie, in widths of those boxes.
    pub fn offset_inside(&self, index: usize, boxes: &[Placed]) -> f32 {
        let piece = &self.all[index];
        let offset = |inside: &Piece, end: Option<&Stretch>| {
            end.map_or(0.0, |end| end.x / boxes[inside.frame].rect.size.x - 0.5)
        };
        let above = piece.goes_in.0.then(|| &self.all[index - 1]).map(|it| offset(it, it.stretches.last()));
        let below = piece.goes_in.1.then(|| &self.all[index + 1]).map(|it| offset(it, it.stretches.first()));
        above.unwrap_or(0.0) + below.unwrap_or(0.0)
    }

    /// The room that an item's links to itself take on its right.
    pub fn loop_room(&self, item: usize) -> Point {
        let labels =
            self.loops.get(&item).into_iter().flatten().map(|&link| Block::of(&self.outline.links[link].label));
        labels.fold(Point::default(), |room, label| {
            point(room.x.max(LOOP.x + label.size.x + LABEL_MARGIN.x), room.y + loop_height(&label))
        })
    }

    /// The line of each link, once the boxes have their final places.
    pub fn edges(&self, boxes: &[Placed]) -> Vec<Edge> {
        let mut edges: Vec<Edge> =
            self.by_link.iter().map(|(range, up)| join(&self.all[range.clone()], *up, boxes)).collect();
        for (&item, links) in &self.loops {
            let mut corner = boxes[item].rect.at + point(boxes[item].rect.size.x, 0.0);
            for &link in links {
                let label = Block::of(&self.outline.links[link].label);
                let middle = corner + point(0.0, loop_height(&label) / 2.0 + 3.0);
                corner.y += loop_height(&label);
                let (start, end) = (middle + point(0.0, -6.0), middle + point(0.0, 6.0));
                let curve = Segment::Curve(start + point(LOOP.x + 4.0, -6.0), end + point(LOOP.x + 4.0, 2.0), end);
                let centre = middle + point(LOOP.x + (label.size.x + LABEL_MARGIN.x) / 2.0, 0.0);
                edges[link] = Edge { start, segments: vec![curve], label: placed(&label, centre) };
            }
        }
        edges
    }
}

fn loop_height(label: &Block) -> f32 {
    (label.size.y + 6.0).max(LOOP.y)
}

/// The innermost item that is, or is around, both ends, and the items from each end up to just below it.
fn part(outline: &Outline, from: usize, to: usize) -> (usize, Vec<usize>, Vec<usize>) {
    let (mut ends, mut paths) = ([from, to], [Vec::new(), Vec::new()]);
    while ends[0] != ends[1] {
        // A parent comes before its children, so the later end is not around the other.
        let later = usize::from(ends[1] > ends[0]);
        paths[later].push(ends[later]);
        ends[later] = outline.items[ends[later]].parent.unwrap_or(0);
    }
    let [from, to] = paths;
    (ends[0], from, to)
}

/// Numbers the items so that only links that close a cycle lead to a lower number.
fn order(outline: &Outline, links: impl DoubleEndedIterator<Item = (usize, usize)>) -> Vec<usize> {
    let count = outline.items.len();
    let mut graph = DiGraph::<(), (), usize>::with_capacity(count, 0);
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(links);
    let mut order = vec![0; count];
    let (mut search, mut next) = (DfsPostOrder::empty(&graph), count);
    for item in 0..count {
        search.move_to(NodeIndex::new(item));
        while let Some(finished) = search.next(&graph) {
            next -= 1;
            order[finished.index()] = next;
        }
    }
    order
}

fn join(pieces: &[Piece], upwards: bool, boxes: &[Placed]) -> Edge {
    let mut points = Vec::new();
    let mut label = None;
    for piece in pieces {
        let origin = boxes[piece.frame].rect.at;
        points.extend(piece.stretches.iter().flat_map(|it| [it.top, it.bottom].map(|y| origin + point(it.x, y))));
        label = label.or(placed(&piece.label, origin + piece.label_at));
    }
    if upwards {
        points.reverse();
    }
    points.dedup();
    let segment = |pair: &[Point]| {
        let middle = (pair[0].y + pair[1].y) / 2.0;
        match pair[0].x == pair[1].x {
            true => Segment::Line(pair[1]),
            false => Segment::Curve(point(pair[0].x, middle), point(pair[1].x, middle), pair[1]),
        }
    };
    Edge {
        start: points.first().copied().unwrap_or_default(),
        segments: points.windows(2).map(segment).collect(),
        label,
    }
}

fn placed(label: &Block, centre: Point) -> Option<Label> {
    let size = label.size + LABEL_MARGIN;
    let rect = Rect { at: centre + point(-size.x / 2.0, -size.y / 2.0), size };
    (!label.lines.is_empty()).then(|| Label { rect, lines: label.lines.clone() })
}
