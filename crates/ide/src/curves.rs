//! Finds where the numbers of a consideration are written, so that a tool can change them and nothing else.

use etho_compiler::files::Files;
use etho_compiler::ir::{Consideration, Curve, Span};
use etho_compiler::read::Name;
use etho_syntax::{Form, SyntaxNode, TextEdit, Tree};

/// The places of a consideration's numbers.
#[derive(Clone, Debug, Default)]
pub struct CurveNumbers {
    /// The two ends of `range`, or nothing if it is left out.
    range: Vec<Span>,
    /// The curve's, in the order of [`Curve`]'s fields; x before y for each point. They may be in another file.
    curve: Vec<Span>,
}

impl CurveNumbers {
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

    /// The number of the file to edit, and the edits that write those of the new numbers that are `Some`. They are those
    /// of the range, or those of the curve if `range` is empty.
    pub fn edits(
        &self,
        range: &[Option<f64>],
        curve: &[Option<f64>],
        files: &Files,
    ) -> Result<Option<(u32, Vec<TextEdit>)>, String> {
        let (spans, numbers) = if range.is_empty() { (&self.curve, curve) } else { (&self.range, range) };
        if spans.len() != numbers.len() {
            return Err("that curve has another shape in the file now".into());
        }
        let edit = |(span, number): (&Span, &Option<f64>)| {
            let has_point = files.text(span.file)[span.bytes()].ends_with(".0");
            number.map(|number| {
                TextEdit::new(span.bytes(), if has_point { format!("{number:?}") } else { number.to_string() })
            })
        };
        let mut edits: Vec<TextEdit> = spans.iter().zip(numbers).filter_map(edit).collect();
        edits.sort_by_key(|edit| edit.bytes.start);
        Ok((!edits.is_empty()).then(|| (spans[0].file, edits)))
    }
}

fn within(files: &Files, span: Span, find: impl FnOnce(SyntaxNode) -> Vec<Span>) -> Vec<Span> {
    let parse = |name: Name| Tree::parse(span.file, files.text(span.file).into(), name.notation).ok();
    let tree = Name::of(files.path(span.file)).and_then(parse);
    tree.as_ref().and_then(|tree| tree.node_at(span.bytes())).map(find).unwrap_or_default()
}

fn numbers(place: SyntaxNode) -> Vec<Span> {
    place.descendants().filter(|place| place.form() == Form::Number).map(SyntaxNode::span).collect()
}
