//! An outline and its layout as the studio's page takes them. They are put into JSON here, since they are large and the
//! studio's own crate is not optimised.

use etho_compiler::Location;
use etho_compiler::files::Files;
use serde_json::value::{RawValue, to_raw_value};

use crate::{Edge, Item, Kind, LinkKind, Outline, Rect, arrowhead_points, is_frame, path_data, printable};

/// Makes each type serializable with the page's spelling of names, and gives it a TypeScript declaration.
#[macro_export]
macro_rules! sent {
    ($($item:item)*) => {$(
        #[derive(Clone, serde::Serialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        #[allow(missing_docs)]
        $item
    )*};
}

sent! {
    /// A line and a column in characters, both from 1.
    pub struct Position(u32, u32);

    pub struct SourceRange {
        file: String,
        from: Position,
        to: Position,
    }

    /// A node, state, transition, option, consideration, goal or planner action. Its key outlasts edits of other parts.
    pub struct Part {
        key: String,
        parent: Option<String>,
        kind: String,
        title: String,
        details: Vec<String>,
        place: SourceRange,
        /// In the file of `place`.
        path: String,
        type_name: &'static str,
        keyword: &'static str,
        is_disabled: bool,
    }

    pub struct Point(pub f32, pub f32);

    /// Left, top, width and height.
    pub struct Area(f32, f32, f32, f32);

    pub struct Layout {
        size: Point,
        boxes: Vec<DiagramBox>,
        lines: Vec<Line>,
    }

    pub struct DiagramBox {
        key: Option<String>,
        kind: String,
        area: Area,
        header: f32,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_frame: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        can_fold: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_disabled: bool,
        title: Vec<String>,
        details: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plot: Option<Plot>,
    }

    pub struct Plot {
        area: Area,
        ends: (f32, f32),
        points: Vec<Point>,
    }

    pub struct Line {
        key: Option<String>,
        kind: &'static str,
        area: Area,
        path: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        head: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        label: Option<Label>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_disabled: bool,
    }

    pub struct Label {
        area: Area,
        lines: Vec<String>,
    }
}

/// The text of a value.
pub type Json = Box<RawValue>;

/// The [`Part`]s of an outline, each after its parent. Its spans are in `files`.
pub fn parts(outline: &Outline, files: &Files) -> Json {
    let part = |item: &Item| Part {
        key: item.key.clone(),
        parent: item.parent.map(|parent| outline.items[parent].key.clone()),
        kind: lowercase(item.kind),
        title: printable(&item.title).collect(),
        details: lines(&item.details),
        place: (&files.locate(item.span)).into(),
        path: item.path.clone(),
        type_name: item.type_name,
        keyword: item.keyword,
        is_disabled: item.is_disabled,
    };
    json(&Vec::from_iter(outline.parts().map(part)))
}

/// The [`Layout`] of an outline.
pub fn layout(outline: &Outline) -> Json {
    let layout = crate::Layout::of(outline);
    let boxes = outline.items.iter().zip(&layout.boxes).map(|(item, placed)| {
        let plot = item.plot.as_ref().zip(placed.plot);
        DiagramBox {
            key: (item.kind != Kind::Start).then(|| item.key.clone()),
            kind: lowercase(item.kind),
            area: area(placed.rect),
            header: placed.header,
            is_frame: is_frame(item),
            can_fold: item.folded || !item.children.is_empty(),
            is_disabled: item.is_disabled,
            title: lines(&placed.title),
            details: lines(&placed.details),
            plot: plot.map(|(plot, rect)| Plot { area: area(rect), ends: plot.ends, points: points(plot) }),
        }
    });
    let branches = layout.branches.iter().map(|(child, edge)| line(edge, "branch", Some(&outline.items[*child])));
    let arrows = outline.links.iter().zip(&layout.edges).map(|(link, edge)| match link.kind {
        LinkKind::Initial => line(edge, "initial", None),
        LinkKind::Transition => line(edge, "transition", link.transition.map(|it| &outline.transitions[it])),
        LinkKind::Enables => line(edge, "enables", None),
    });
    let size = Point(layout.size.x, layout.size.y);
    json(&Layout { size, boxes: boxes.collect(), lines: branches.chain(arrows).collect() })
}

/// The line of a plot.
pub fn points(plot: &crate::Plot) -> Vec<Point> {
    plot.points.iter().map(|&(x, y)| Point(x, y)).collect()
}

/// The name of an enum's variant, as the page spells it.
pub fn lowercase(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_ascii_lowercase()
}

impl From<&Location> for SourceRange {
    fn from(at: &Location) -> Self {
        let (from, to) = (Position(at.line(), at.column()), Position(at.end_line(), at.end_column()));
        Self { file: at.file().into(), from, to }
    }
}

fn json(value: &impl serde::Serialize) -> Json {
    to_raw_value(value).expect("these types have no map, whose keys could fail")
}

fn line(edge: &Edge, kind: &'static str, item: Option<&Item>) -> Line {
    Line {
        key: item.map(|item| item.key.clone()),
        kind,
        area: area(edge.bounds()),
        path: path_data(edge),
        head: (kind != "branch").then(|| arrowhead_points(edge)),
        label: edge.label.as_ref().map(|label| Label { area: area(label.rect), lines: lines(&label.lines) }),
        is_disabled: item.is_some_and(|item| item.is_disabled),
    }
}

fn area(Rect { at, size }: Rect) -> Area {
    Area(at.x, at.y, size.x, size.y)
}

fn lines(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| printable(line).collect()).collect()
}
