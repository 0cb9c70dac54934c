//! Trees: children stand to the right of their parent, first on top, and a decorator sits on its child.

use super::text::{Block, LINE};
use super::{Edge, Label, PADDING, Placed, Point, Rect, Segment, point};
use crate::outline::{Item, Kind, Outline};

/// From a parent to its children, and between those.
const GAP: Point = Point { x: 28.0, y: 10.0 };
/// From the top of a box to where lines meet it.
const HANDLE: f32 = PADDING.y + LINE / 2.0;
const CORNER: f32 = 6.0;

/// Places the children of a node, whose own extents are known, and sets its extent.
pub fn arrange(outline: &Outline, index: usize, boxes: &mut [Placed], extents: &mut [Point]) {
    let item = &outline.items[index];
    // The boxes of a stack have one width, which is settled at its foot, before anything is placed beside it.
    if item.kind != Kind::Start && !is_decorator(item) {
        let above = outline.ancestry(index).skip(1).take_while(|&at| is_decorator(&outline.items[at]));
        let stack: Vec<usize> = above.chain([index]).collect();
        let width = stack.iter().map(|&at| boxes[at].rect.size.x).fold(0.0, f32::max);
        stack.into_iter().for_each(|at| boxes[at].rect.size.x = width);
    }
    let own = boxes[index].rect.size;
    let roles = item.children.iter().map(|&child| role(&outline.items[child]).size.x).fold(0.0, f32::max);
    let (mut at, mut extent) = (point(own.x + GAP.x + roles + if roles > 0.0 { 10.0 } else { 0.0 }, 0.0), own);
    if is_decorator(item) {
        at = point(0.0, own.y);
    }
    for &child in &item.children {
        boxes[child].rect.at = at;
        let end = at + extents[child];
        extent = point(extent.x.max(end.x), extent.y.max(end.y));
        at.y = end.y + GAP.y;
    }
    extents[index] = extent;
}

/// The lines from composite nodes to their children, once the boxes have their final places.
pub fn branches(outline: &Outline, boxes: &[Placed]) -> Vec<(usize, Edge)> {
    let branch = |(index, item): (usize, &Item)| {
        let parent = item.parent.filter(|&parent| outline.items[parent].kind == Kind::Composite)?;
        let start = boxes[parent].rect.at + point(boxes[parent].rect.size.x, HANDLE);
        let (trunk, end) = (start.x + GAP.x / 2.0, boxes[index].rect.at + point(0.0, HANDLE));
        let mut segments = Vec::new();
        if end.y > start.y {
            let (top, bottom) = (point(trunk, start.y), point(trunk, end.y));
            segments.extend([
                Segment::Line(top + point(-CORNER, 0.0)),
                Segment::Curve(top, top, top + point(0.0, CORNER)),
                Segment::Line(bottom + point(0.0, -CORNER)),
                Segment::Curve(bottom, bottom, bottom + point(CORNER, 0.0)),
            ]);
        }
        segments.push(Segment::Line(end));
        let Block { lines, size } = role(item);
        let rect = Rect { at: end + point(-size.x - 10.0, -LINE / 2.0), size: size + point(4.0, 0.0) };
        Some((index, Edge { start, segments, label: (!lines.is_empty()).then_some(Label { rect, lines }) }))
    };
    outline.items.iter().enumerate().filter_map(branch).collect()
}

fn is_decorator(item: &Item) -> bool {
    matches!(item.kind, Kind::Decorator | Kind::Name | Kind::Condition) && !item.children.is_empty()
}

/// One line, since it stands between two rows.
fn role(item: &Item) -> Block {
    let short = |role: &String| match role.char_indices().nth(24) {
        Some((at, _)) => format!("{}…", &role[..at]),
        None => role.clone(),
    };
    Block::of(item.role.iter().map(short))
}
