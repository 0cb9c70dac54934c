//! Finds where the numbers of a consideration are written, so that a tool can change them and nothing else.

use super::outline::Form;
use super::{Name, Outline, SyntaxNode, scan};
use crate::files::Files;
use crate::ir::{Consideration, Curve, Span};

/// The places of a consideration's numbers. It serves the other etho crates and is not a stable interface.
#[derive(Clone, Debug, Default)]
pub struct Numbers {
    /// The two ends of `range`, or nothing if it is left out.
    pub range: Vec<Span>,
    /// The curve's, in the order of [`Curve`]'s fields; x before y for each point. They may be in another file.
    pub curve: Vec<Span>,
}

impl Numbers {
    /// `files` are those of the compilation that `consideration` comes from.
    pub fn of(consideration: &Consideration, files: &Files) -> Self {
        let range = within(files, consideration.span, |place| place.written("range").map(numbers).unwrap_or_default());
        let curve = consideration.curve_span.map(|span| {
            within(files, span, |place| {
                let fields = match consideration.curve {
                    Curve::Logistic { .. } => ["steepness", "midpoint"],
                    Curve::Bell { .. } => ["center", "width"],
                    _ => return numbers(place),
                };
                let written: Option<Vec<_>> = fields.iter().map(|name| place.payload().written(name)).collect();
                written.map_or_else(|| numbers(place), |fields| fields.into_iter().flat_map(numbers).collect())
            })
        });
        Self { range, curve: curve.unwrap_or_default() }
    }
}

fn within(files: &Files, span: Span, find: impl FnOnce(SyntaxNode) -> Vec<Span>) -> Vec<Span> {
    let outline = outline(files, span.file);
    let place = outline.as_ref().and_then(|outline| outline.root().descendants().find(|place| place.span() == span));
    place.map(find).unwrap_or_default()
}

fn outline(files: &Files, file: u32) -> Option<Outline> {
    Some(scan::scan(file, files.text(file).into(), Name::of(files.path(file))?.notation).ok()?.0)
}

fn numbers(place: SyntaxNode) -> Vec<Span> {
    place.descendants().filter(|place| place.form() == Form::Number).map(SyntaxNode::span).collect()
}
