//! The options of a utility node, and the curves of their considerations.

use etho_compiler::ir::Curve;
use etho_compiler::model;
use etho_compiler::read::Typed;

use super::{Builder, Context, Item, Kind, Plot, name_of};

/// Straight pieces in the plot of a smooth curve.
const SAMPLES: u8 = 40;

impl<'a> Builder<'a> {
    pub(super) fn utility(&mut self, utility: Typed<'a>, path: &str, context: Context) {
        let options = utility.list("options").into_iter().map(|(step, it)| (it, format!("{path}/options/{step}")));
        // A `Pick` is its own one option.
        let pick = utility
            .contents()
            .filter(|_| utility.keyword() == "Pick")
            .map(|it| (Typed { type_name: "Node", ..it }, path.into()));
        for (option, path) in options.chain(pick) {
            let details = [
                context.settings(option, &[("each", "")]),
                Vec::from_iter(option.is_set("keep").then(|| "keep".into())),
                context.settings(
                    option,
                    &[("when", ""), ("needs", ""), ("rank", "0"), ("weight", "1"), ("cooldown", "0")],
                ),
            ];
            let element = || option.strings("each").concat().split(' ').next().map(String::from).unwrap_or_default();
            let name = option.get("name").map_or_else(element, |_| name_of(option));
            let item = self.item(option, &path, context, Kind::Option, name);
            let item = self.add(item, details.concat());
            let Some(context) = self.open(item, true, context) else { continue };
            for (step, written) in option.list("consider") {
                let (of, curve) = (context.value(written, "of").unwrap_or_default(), self.shape(written));
                let shape = curve.map_or(Some(model::Curve::Linear), |curve| curve.syntax.deserialize().ok());
                let plot =
                    shape.as_ref().and_then(model::Curve::typed).map(|it| Plot::of(&it, range(written), SAMPLES));
                let item = self.item(written, &format!("{path}/consider/{step}"), context, Kind::Consideration, of);
                self.add(Item { plot, ..item }, vec![curve.map_or("Linear".into(), variant_name)]);
            }
            self.run(option, &path, context);
        }
    }

    /// A consideration's curve, with names followed as far as they lead.
    fn shape(&self, consideration: Typed<'a>) -> Option<Typed<'a>> {
        let named = |curve: &Typed<'a>| {
            let name = curve.get("0").filter(|_| curve.keyword() == "Curve")?;
            Some(self.declared("curves", &name.text())?.body)
        };
        std::iter::successors(consideration.get("curve"), named).take(self.declared.len() + 1).last()
    }
}

fn range(consideration: Typed) -> (f32, f32) {
    consideration.get("range").and_then(|range| range.syntax.deserialize().ok()).unwrap_or((0.0, 1.0))
}

/// A line for each consideration of a goal.
pub(super) fn considered(owner: Typed, context: Context) -> Vec<String> {
    let line = |(_, it): (String, Typed)| {
        let (of, (from, to)) = (context.value(it, "of").unwrap_or_default(), range(it));
        let curve = it.get("curve").map_or("Linear".into(), variant_name);
        format!("{}consider {of} from {from} to {to}, {curve}", if it.is_disabled() { "disabled: " } else { "" })
    };
    owner.list("consider").into_iter().map(line).collect()
}

/// As in `Logistic(12, 0.7)`, in either notation.
pub(super) fn variant_name(value: Typed) -> String {
    let steps = ["0", "steepness", "midpoint", "center", "width"];
    let parts = Vec::from_iter(steps.iter().filter_map(|step| Context::default().value(value, step)));
    match value.keyword() {
        keyword if parts.is_empty() || keyword == "Points" => keyword.into(),
        keyword => format!("{keyword}({})", parts.join(", ")),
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
