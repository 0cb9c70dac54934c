//! The options of a utility node, and the curves of their considerations.

use etho_compiler::ir::{Combine, Consideration, Curve, Node, NodeKind, Pick, Utility, UtilityOption};
use etho_compiler::spell::Speller;

use super::{Builder, Item, Kind, Plot, Subject, setting};

/// Straight pieces in the plot of a smooth curve.
const SAMPLES: u8 = 40;

impl<'a> Builder<'a> {
    pub(super) fn utility(&mut self, id: u32, utility: &'a Utility, frame: usize, speller: Speller<'a>) {
        for (index, option) in (0..).zip(&utility.options) {
            let details = self.option_details(option, speller);
            let item = Item::new(Subject::Option(id, index), option.span, Kind::Option, &option.name, details);
            let item = self.add(Some(frame), item);
            if !self.opens(item, true) {
                continue;
            }
            for (position, consideration) in (0..).zip(&option.consider) {
                let (subject, of) = (Subject::Consideration(id, index, position), speller.expr(&consideration.of));
                let plain = Item::new(subject, consideration.span, Kind::Consideration, of, vec![name(consideration)]);
                self.add(
                    Some(item),
                    Item { plot: Some(Plot::of(&consideration.curve, consideration.range, SAMPLES)), ..plain },
                );
            }
            self.node(&option.run, Some(item), speller);
        }
    }

    fn option_details(&self, option: &UtilityOption, speller: Speller) -> Vec<String> {
        let lines = [
            option.each.as_ref().map(|each| format!("each {}", speller.each(each))),
            option.keep.then(|| "keep".to_owned()),
            option.when.as_ref().map(|when| format!("when {}", speller.expr(when))),
            option.needs.as_ref().map(|needs| format!("needs {}", speller.expr(needs))),
            setting("rank", speller.expr(&option.rank), "0"),
            setting("weight", speller.expr(&option.weight), "1"),
            setting("cooldown", speller.expr(&option.cooldown) + " s", "0 s"),
        ];
        lines.into_iter().flatten().collect()
    }
}

/// The fields of the node itself that are not at their defaults.
pub fn settings(node: &Node, utility: &Utility, speller: Speller) -> Vec<String> {
    let lines = [
        (utility.combine != Combine::Product).then(|| format!("combine {:?}", utility.combine)),
        (utility.pick != Pick::Best).then(|| format!("pick {:?}", utility.pick)),
        setting("margin", speller.expr(&utility.margin), "0"),
        setting("min_time", speller.expr(&utility.min_time) + " s", "0 s"),
        setting("retry_after", speller.expr(&utility.retry_after) + " s", "1 s")
            .filter(|_| matches!(node.kind, NodeKind::Utility(_))),
    ];
    lines.into_iter().flatten().collect()
}

pub fn name(consideration: &Consideration) -> String {
    match &consideration.curve {
        Curve::Linear => "Linear".into(),
        Curve::Smooth => "Smooth".into(),
        Curve::Power(power) => format!("Power({power})"),
        Curve::Step(at) => format!("Step({at})"),
        Curve::Logistic { steepness, midpoint } => format!("Logistic({steepness}, {midpoint})"),
        Curve::Bell { center, width } => format!("Bell({center}, {width})"),
        Curve::Points(_) => "Points".into(),
    }
}

impl Plot {
    /// A curve over a range of inputs, in about so many straight pieces.
    pub fn of(curve: &Curve, (from, to): (f32, f32), samples: u8) -> Self {
        let mut xs: Vec<f32> = (0..=samples).map(|step| f32::from(step) / f32::from(samples)).collect();
        // Corners and jumps are drawn where they are, not at the nearest sample.
        match curve {
            Curve::Step(at) => xs.extend([at.next_down(), *at]),
            Curve::Bell { center, .. } => xs.push(*center),
            Curve::Points(points) => xs.extend(points.iter().flat_map(|point| [point.0, point.0.next_up()])),
            _ => {}
        }
        xs.retain(|x| (0.0..=1.0).contains(x));
        xs.sort_by(f32::total_cmp);
        let lowered = etho_compiler::lower::curve(curve);
        let point = |x: f32| {
            let y = lowered.apply(if from == to { 0.0 } else { x });
            (if from > to { 1.0 - x } else { x }, if y.is_nan() { 0.0 } else { y.clamp(0.0, 1.0) })
        };
        let mut points: Vec<(f32, f32)> = xs.into_iter().map(point).collect();
        if from > to {
            points.reverse();
        }
        Self { ends: (from.min(to), from.max(to)), points }
    }
}
