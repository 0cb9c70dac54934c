//! What the page needs of one version of a behavior: its declarations, its parts, and their places when some are folded.

use std::collections::HashSet;

use etho_compiler::ir::{Behavior, Consideration, Curve, Member, Param, Signature, Type};
use etho_debugger::score_keys;
use etho_graph::drawing::{self, Json, Point, lowercase, points};
use etho_graph::{Item, Kind, Outline, Plot, Subject};
use etho_scenario::Datum;

use super::chart::Chart;
use crate::protocol::{self, BehaviorInfo, CurveKind, Field, Key};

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
    let curve_of = |item: &Item| Some((item.key.clone(), curve(chart, consideration(behavior, item.subject?)?)));
    let reads = |item: &Item| Some((item.key.clone(), score_keys(behavior, item.subject?.node())));
    BehaviorInfo {
        version: chart.number,
        name: behavior.name.clone(),
        about: behavior.about.clone(),
        file: chart.version.files().path(behavior.span.file).into(),
        keys: keys.collect(),
        actions: signatures(&behavior.actions),
        events: signatures(&behavior.events),
        queries: signatures(&behavior.queries),
        parts: drawing::parts(&chart.outline, chart.version.files()),
        curves: chart.outline.parts().filter_map(curve_of).collect(),
        reads: chart.outline.parts().filter(|item| item.kind == Kind::Utility).filter_map(reads).collect(),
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

fn consideration(behavior: &Behavior, subject: Subject) -> Option<&Consideration> {
    let Member::Consideration(_, it) = behavior.node(subject.node())?.member(subject)? else { return None };
    Some(it)
}

fn curve(chart: &Chart, consideration: &Consideration) -> protocol::Curve {
    let (shape, numbers) = match &consideration.curve {
        Curve::Linear => (CurveKind::Linear, Vec::new()),
        Curve::Smooth => (CurveKind::Smooth, Vec::new()),
        Curve::Square => (CurveKind::Power, vec![2.0]),
        Curve::Sqrt => (CurveKind::Power, vec![0.5]),
        Curve::Power(power) => (CurveKind::Power, vec![*power]),
        Curve::Step(at) => (CurveKind::Step, vec![*at]),
        Curve::Logistic { steepness, midpoint } => (CurveKind::Logistic, vec![*steepness, *midpoint]),
        Curve::Bell { center, width } => (CurveKind::Bell, vec![*center, *width]),
        Curve::Points(points) => (CurveKind::Points, points.iter().flat_map(|&(x, y)| [x, y]).collect()),
    };
    let (own, written) = (consideration.span, consideration.curve_span);
    let is_named = written.is_some_and(|at| at.file != own.file || at.start < own.start || at.end > own.end);
    let place = written.map(|span| (&chart.version.files().locate(span)).into());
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

pub fn lay_out(chart: &Chart, folded: &[String]) -> Json {
    let folded: HashSet<&str> = folded.iter().map(String::as_str).collect();
    drawing::layout(&Outline::folded(&chart.behavior, &|key| folded.contains(key)))
}
