//! What the page needs of one version of a behavior: its declarations, its parts, and their places when some are folded.

use std::collections::HashSet;

use etho_compiler::ir::{Behavior, Consideration, Curve, Param, Signature, Span, Type};
use etho_debugger::score_keys;
use etho_graph::{
    Edge, Kind, Layout, LinkKind, Outline, Plot, Rect, Subject, arrowhead_points, is_frame, path_data, printable,
};
use etho_scenario::Datum;

use super::chart::{Chart, Entry};
use crate::protocol::{
    self, Area, BehaviorInfo, CurveKind, DiagramBox, Field, Key, Label, Line, Part, Point, SourceRange,
};

/// Straight pieces in the plot of a curve that can be dragged.
const CURVE_SAMPLES: u8 = 200;

pub fn describe(chart: &Chart) -> BehaviorInfo {
    let behavior = &*chart.behavior;
    let keys = behavior.keys.iter().map(|key| {
        let param = Param { name: key.name.clone(), ty: key.ty, range: key.range, output: false };
        Key { role: lowercase(key.role), is_list: key.capacity.is_some(), field: field(behavior, &param) }
    });
    let signatures = |all: &[Signature]| {
        let signature = |one: &Signature| {
            let params = one.params.iter().map(|param| field(behavior, param)).collect();
            let result =
                one.result.map(|ty| field(behavior, &Param { name: one.name.clone(), ty, range: None, output: false }));
            protocol::Signature { name: one.name.clone(), params, result }
        };
        all.iter().map(signature).collect()
    };
    BehaviorInfo {
        version: chart.number,
        name: behavior.name.clone(),
        about: behavior.about.clone(),
        file: chart.version.files().path(behavior.span.file).into(),
        keys: keys.collect(),
        actions: signatures(&behavior.actions),
        events: signatures(&behavior.events),
        queries: signatures(&behavior.queries),
        parts: chart.entries.iter().map(|entry| part(chart, entry)).collect(),
    }
}

fn field(behavior: &Behavior, Param { name, ty, range, .. }: &Param) -> Field {
    let (kind, variants) = match *ty {
        Type::Enum(of) => ("enum".into(), &behavior.enums[of as usize][..]),
        Type::Record(of) => (behavior.records[of as usize].name.clone(), &[][..]),
        plain => (lowercase(plain), &[][..]),
    };
    let zero = if *ty == Type::Moment {
        "now".into()
    } else {
        super::think::spelt(&Datum::zero(*ty, behavior), *ty, behavior)
    };
    Field { name: name.clone(), r#type: kind, range: *range, variants: variants.into(), zero }
}

fn part(chart: &Chart, entry: &Entry) -> Part {
    Part {
        key: entry.key.clone(),
        parent: entry.parent.map(|parent| chart.entries[parent].key.clone()),
        kind: entry.kind.map_or("transition".into(), lowercase),
        title: shown(&entry.title),
        details: lines(&entry.details),
        place: source_range(chart, entry.span),
        curve: consideration(&chart.behavior, entry.subject).map(|consideration| curve(chart, consideration)),
        reads: match (entry.kind, entry.subject) {
            (Some(Kind::Utility), Subject::Node(node)) => Some(score_keys(&chart.behavior, node)),
            _ => None,
        },
    }
}

fn source_range(chart: &Chart, span: Span) -> SourceRange {
    (&chart.version.files().locate(span)).into()
}

pub fn consideration(behavior: &Behavior, subject: Subject) -> Option<&Consideration> {
    let Subject::Consideration(node, option, position) = subject else { return None };
    let utility = behavior.node(node)?.utility()?;
    utility.options.get(option as usize)?.consider.get(position as usize)
}

fn curve(chart: &Chart, consideration: &Consideration) -> protocol::Curve {
    let (shape, numbers) = match &consideration.curve {
        Curve::Linear => (CurveKind::Linear, Vec::new()),
        Curve::Smooth => (CurveKind::Smooth, Vec::new()),
        Curve::Power(power) => (CurveKind::Power, vec![*power]),
        Curve::Step(at) => (CurveKind::Step, vec![*at]),
        Curve::Logistic { steepness, midpoint } => (CurveKind::Logistic, vec![*steepness, *midpoint]),
        Curve::Bell { center, width } => (CurveKind::Bell, vec![*center, *width]),
        Curve::Points(points) => (CurveKind::Points, points.iter().flat_map(|&(x, y)| [x, y]).collect()),
    };
    let (own, written) = (consideration.span, consideration.curve_span);
    let is_named = written.is_some_and(|at| at.file != own.file || at.start < own.start || at.end > own.end);
    let place = written.map(|span| source_range(chart, span));
    protocol::Curve { shape, numbers, range: consideration.range, has_range: consideration.has_range, is_named, place }
}

/// `numbers` are in the order that [`curve`] gives them.
pub fn curve_points(shape: CurveKind, numbers: &[f32]) -> Result<Vec<Point>, String> {
    let curve = match (shape, numbers) {
        (CurveKind::Linear, []) => Curve::Linear,
        (CurveKind::Smooth, []) => Curve::Smooth,
        (CurveKind::Power, &[power]) => Curve::Power(power),
        (CurveKind::Step, &[at]) => Curve::Step(at),
        (CurveKind::Logistic, &[steepness, midpoint]) => Curve::Logistic { steepness, midpoint },
        (CurveKind::Bell, &[center, width]) => Curve::Bell { center, width },
        (CurveKind::Points, [_, _, ..]) => Curve::Points(numbers.as_chunks().0.iter().map(|&[x, y]| (x, y)).collect()),
        _ => return Err("that curve takes another count of numbers".into()),
    };
    Ok(points(&Plot::of(&curve, (0.0, 1.0), CURVE_SAMPLES)))
}

fn points(plot: &Plot) -> Vec<Point> {
    plot.points.iter().map(|&(x, y)| Point(x, y)).collect()
}

pub fn lay_out(chart: &Chart, folded: &[String]) -> protocol::Layout {
    let folded: HashSet<Subject> = folded.iter().filter_map(|key| chart.subject(key)).collect();
    let outline = Outline::folded(&chart.behavior, &|subject| folded.contains(&subject));
    let layout = Layout::of(&outline);
    let boxes = outline.items.iter().zip(&layout.boxes).map(|(item, placed)| {
        let plot = item.plot.as_ref().zip(placed.plot);
        DiagramBox {
            key: chart.key(item.subject).filter(|_| item.kind != Kind::Start).map(String::from),
            kind: lowercase(item.kind),
            area: area(placed.rect),
            header: placed.header,
            is_frame: is_frame(item),
            can_fold: item.folded || !item.children.is_empty(),
            title: lines(&placed.title),
            details: lines(&placed.details),
            plot: plot.map(|(plot, rect)| protocol::Plot { area: area(rect), ends: plot.ends, points: points(plot) }),
        }
    });
    let branches =
        layout.branches.iter().map(|(child, edge)| line(edge, "branch", chart.key(outline.items[*child].subject)));
    let arrows = outline.links.iter().zip(&layout.edges).map(|(link, edge)| match link.kind {
        LinkKind::Initial => line(edge, "initial", None),
        LinkKind::Transition => line(edge, "transition", chart.key(link.subject)),
        LinkKind::Enables => line(edge, "enables", None),
    });
    protocol::Layout {
        size: Point(layout.size.x, layout.size.y),
        boxes: boxes.collect(),
        lines: branches.chain(arrows).collect(),
    }
}

fn line(edge: &Edge, kind: &'static str, key: Option<&str>) -> Line {
    Line {
        key: key.map(String::from),
        kind,
        area: area(edge.bounds()),
        path: path_data(edge),
        head: (kind != "branch").then(|| arrowhead_points(edge)),
        label: edge.label.as_ref().map(|label| Label { area: area(label.rect), lines: lines(&label.lines) }),
    }
}

/// The name of an enum's variant, as the page spells it.
fn lowercase(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn area(Rect { at, size }: Rect) -> Area {
    Area(at.x, at.y, size.x, size.y)
}

fn shown(text: &str) -> String {
    printable(text).collect()
}

fn lines(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| shown(line)).collect()
}
