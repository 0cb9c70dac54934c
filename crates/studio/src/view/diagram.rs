//! What the page needs of one version of a behavior: its declarations, its parts, and their places when some are folded.

use std::collections::HashSet;

use etho_compiler::ir::{Behavior, Consideration, Curve, NodeKind, Param, Role, Signature, Type};
use etho_debugger::score_keys;
use etho_graph::{
    Edge, Kind, Layout, LinkKind, Outline, Rect, Subject, arrowhead_points, is_frame, path_data, printable,
};
use etho_scenario::Datum;
use serde_json::{Value, json};

use super::chart::{Chart, Entry};
use super::place;

pub fn describe(chart: &Chart) -> Value {
    let behavior = &*chart.behavior;
    let keys = behavior.keys.iter().map(|key| {
        let role = match key.role {
            Role::Param => "param",
            Role::Input => "input",
            Role::Var => "var",
            Role::Shared => "shared",
        };
        let param = Param { name: key.name.clone(), ty: key.ty, range: key.range, output: false };
        json!({"role": role, "isList": key.capacity.is_some(), "field": field(behavior, &param)})
    });
    let signatures = |all: &[Signature]| -> Value {
        let signature = |one: &Signature| {
            let params: Value = one.params.iter().map(|param| field(behavior, param)).collect();
            let result =
                one.result.map(|ty| field(behavior, &Param { name: one.name.clone(), ty, range: None, output: false }));
            json!({"name": one.name, "params": params, "result": result})
        };
        all.iter().map(signature).collect()
    };
    json!({
        "version": chart.number,
        "name": behavior.name,
        "about": behavior.about,
        "file": chart.version.files().path(behavior.span.file),
        "keys": keys.collect::<Value>(),
        "actions": signatures(&behavior.actions),
        "events": signatures(&behavior.events),
        "queries": signatures(&behavior.queries),
        "parts": chart.entries.iter().map(|entry| part(chart, entry)).collect::<Value>(),
    })
}

/// A name and what can be written for it.
fn field(behavior: &Behavior, Param { name, ty, range, .. }: &Param) -> Value {
    let (kind, variants) = match *ty {
        Type::Enum(of) => ("enum".into(), &behavior.enums[of as usize][..]),
        Type::Record(of) => (behavior.records[of as usize].name.clone(), &[][..]),
        plain => (format!("{plain:?}").to_lowercase(), &[][..]),
    };
    let zero = super::think::spelt(&Datum::zero(*ty, behavior), *ty, behavior);
    json!({"name": name, "type": kind, "range": range, "variants": variants, "zero": if *ty == Type::Moment { "now" } else { &zero }})
}

fn part(chart: &Chart, entry: &Entry) -> Value {
    let mut part = json!({
        "key": entry.key,
        "parent": entry.parent.map(|parent| &chart.entries[parent].key),
        "kind": entry.kind.map_or("transition".into(), kind),
        "title": shown(&entry.title),
        "details": lines(&entry.details),
        "place": place(&chart.version.files().locate(entry.span)),
    });
    if let Some(consideration) = consideration(&chart.behavior, entry.subject) {
        part["curve"] = curve(chart, consideration);
    } else if let (Some(Kind::Utility), Subject::Node(node)) = (entry.kind, entry.subject) {
        part["reads"] = score_keys(&chart.behavior, node).into();
    }
    part
}

pub fn consideration(behavior: &Behavior, subject: Subject) -> Option<&Consideration> {
    let Subject::Consideration(node, option, position) = subject else { return None };
    let NodeKind::Utility(utility) = &behavior.node(node)?.kind else { return None };
    utility.options.get(option as usize)?.consider.get(position as usize)
}

fn curve(chart: &Chart, consideration: &Consideration) -> Value {
    let (shape, numbers) = match &consideration.curve {
        Curve::Linear => ("Linear", Vec::new()),
        Curve::Smooth => ("Smooth", Vec::new()),
        Curve::Power(power) => ("Power", vec![*power]),
        Curve::Step(at) => ("Step", vec![*at]),
        Curve::Logistic { steepness, midpoint } => ("Logistic", vec![*steepness, *midpoint]),
        Curve::Bell { center, width } => ("Bell", vec![*center, *width]),
        Curve::Points(points) => ("Points", points.iter().flat_map(|&(x, y)| [x, y]).collect()),
    };
    let (own, written) = (consideration.span, consideration.curve_span);
    let is_named = written.is_some_and(|at| at.file != own.file || at.start < own.start || at.end > own.end);
    json!({
        "shape": shape,
        "numbers": numbers.into_iter().map(super::number).collect::<Value>(),
        "range": [super::number(consideration.range.0), super::number(consideration.range.1)],
        "place": written.map(|span| place(&chart.version.files().locate(span))),
        "isNamed": is_named,
        "hasRange": consideration.has_range,
    })
}

pub fn lay_out(chart: &Chart, folded: &[String]) -> Value {
    let folded: HashSet<Subject> = folded.iter().filter_map(|key| chart.subject(key)).collect();
    let outline = Outline::folded(&chart.behavior, &|subject| folded.contains(&subject));
    let layout = Layout::of(&outline);
    let boxes = outline.items.iter().zip(&layout.boxes).map(|(item, placed)| {
        let plot = item.plot.as_ref().zip(placed.plot).map(|(plot, area)| {
            let points: Vec<_> = plot.points.iter().map(|&(x, y)| [super::number(x), super::number(y)]).collect();
            json!({"area": rect(area), "ends": [super::number(plot.ends.0), super::number(plot.ends.1)], "points": points})
        });
        json!({
            "key": chart.key(item.subject).filter(|_| item.kind != Kind::Start),
            "kind": kind(item.kind),
            "area": rect(placed.rect),
            "header": placed.header,
            "isFrame": is_frame(item),
            "canFold": item.folded || !item.children.is_empty(),
            "title": lines(&placed.title),
            "details": lines(&placed.details),
            "plot": plot,
        })
    });
    let branches =
        layout.branches.iter().map(|(child, edge)| line(edge, "branch", chart.key(outline.items[*child].subject)));
    let arrows = outline.links.iter().zip(&layout.edges).map(|(link, edge)| match link.kind {
        LinkKind::Initial => line(edge, "initial", None),
        LinkKind::Transition => line(edge, "transition", chart.key(link.subject)),
        LinkKind::Enables => line(edge, "enables", None),
    });
    json!({"size": [layout.size.x, layout.size.y], "boxes": boxes.collect::<Value>(), "lines": branches.chain(arrows).collect::<Value>()})
}

fn line(edge: &Edge, kind: &str, key: Option<&str>) -> Value {
    json!({
        "key": key,
        "kind": kind,
        "area": rect(edge.bounds()),
        "path": path_data(edge),
        "head": (kind != "branch").then(|| arrowhead_points(edge)),
        "label": edge.label.as_ref().map(|label| json!({"area": rect(label.rect), "lines": lines(&label.lines)})),
    })
}

fn kind(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}

fn rect(Rect { at, size }: Rect) -> [Value; 4] {
    [at.x, at.y, size.x, size.y].map(super::number)
}

fn shown(text: &str) -> String {
    printable(text).collect()
}

fn lines(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| shown(line)).collect()
}
