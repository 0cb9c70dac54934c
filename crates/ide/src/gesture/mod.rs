//! What a designer does to a diagram or a form, as functions from sources to text edits.
//!
//! A gesture needs its file to be well formed, and leaves it so, but not to be free of errors: a new node may have an
//! empty condition. Comments stay, or go with the part that they are about. A file that was laid out as `etho fmt` does
//! is so afterwards too; any other keeps every byte that need not change.

mod blank;
mod clipboard;
mod editing;
mod form;
mod machine;
mod node;
mod palette;
mod place;
mod refactor;
mod value;

use etho_compiler::Sources;
use serde::{Deserialize, Serialize};

use crate::Edit;
pub use clipboard::copy;
use editing::Editing;
pub use form::{FieldProblem, FieldShape, Form, FormField, forms};
pub use palette::{PaletteEntry, palette};
pub use refactor::{Refactoring, refactorings};
pub use value::{Trial, try_text};

/// A refusal is a sentence for the designer.
type Result<T = ()> = std::result::Result<T, String>;

/// A part or a field of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Address {
    /// The file.
    pub file: String,
    /// The [path](etho_compiler::read::Typed) in it.
    pub path: String,
}

/// Where something goes, seen from a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Placement {
    /// Just before it. An only child gets a `Sequence` around it.
    Before,
    /// Just after it, likewise.
    After,
    /// At the end of what it holds.
    Into,
    /// Into it if it has room, and otherwise after it.
    Near,
}

/// A part that is yet to be made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NewPart {
    /// A node's keyword, or the model's name for another part, such as `State`.
    pub kind: String,
    /// What a `Do` holds.
    pub text: String,
}

/// One step of editing. Where a part cannot go to the place that is named, it goes to the nearest that can hold it; and a
/// node that is put among states, options or a planner's actions becomes the `run` of a new one.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "do", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum Gesture {
    /// Adds a part. A node takes the place of an `Idle` that is an only child.
    Add { part: NewPart, to: Address, placement: Placement },
    /// Adds the parts in a text that [`copy`] gave, in either notation.
    Paste { text: String, to: Address, placement: Placement },
    /// Moves parts, with their comments.
    Move { parts: Vec<Address>, to: Address, placement: Placement },
    /// Puts a copy after each.
    Duplicate { parts: Vec<Address> },
    /// Removes parts, and the transitions to states among them. An only child leaves an `Idle`.
    Delete { parts: Vec<Address> },
    /// Disables the parts, or enables them if all are disabled.
    Disable { parts: Vec<Address> },
    /// Puts a new node with this keyword around nodes.
    Wrap { parts: Vec<Address>, keyword: String },
    /// Puts a node's children in its place.
    Unwrap { part: Address },
    /// Makes a node another, which keeps its children and the fields that both have.
    Change { part: Address, into: NewPart },
    /// Moves nodes to a new tree of their file, and calls that.
    Extract { parts: Vec<Address>, name: String },
    /// Adds a transition from a state or a machine, or gives a transition another target.
    Connect { from: Address, to: Address },
    /// Makes a state the one that its parent starts in.
    MakeInitial { state: Address },
    /// Gives a field what was typed for it; nothing removes one that is optional. A name is renamed wherever it is used.
    Set { field: Address, text: String },
    /// Gives a list of strings these items. Those that it has already stay as they are written.
    SetItems { field: Address, texts: Vec<String> },
    /// Gives the entry of a top-level map another name or signature.
    Rename { entry: Address, text: String },
    /// Adds an entry to a top-level field. `value` is for a map.
    Declare { section: Address, name: String, value: String },
    /// Replaces those numbers of a consideration's range and curve that are given. It is a part of `behavior`.
    SetCurve { behavior: String, part: Address, range: Vec<Option<f64>>, curve: Vec<Option<f64>> },
    /// Applies the [fix](crate::fixes) of this title, among those that the [`forms`] of `parts` offer in `behavior`.
    Fix { behavior: String, parts: Vec<Address>, title: String },
}

/// What comes of a gesture.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// One for each file that changes.
    pub edits: Vec<Edit>,
    /// The parts to select afterwards. There are none if the selection is to stay at its addresses.
    pub selection: Vec<Address>,
}

/// `project` gives the files in which a renamed name may be used.
pub fn perform(sources: &dyn Sources, project: &dyn Fn() -> Vec<String>, gesture: &Gesture) -> Result<Outcome> {
    let mut editing = Editing::new(sources);
    match gesture {
        Gesture::Add { part, to, placement } => editing.add(part, to, *placement),
        Gesture::Paste { text, to, placement } => editing.paste(text, to, *placement),
        Gesture::Move { parts, to, placement } => editing.move_parts(parts, to, *placement),
        Gesture::Duplicate { parts } => editing.duplicate(parts),
        Gesture::Delete { parts } => editing.delete(parts),
        Gesture::Disable { parts } => editing.disable(parts),
        Gesture::Wrap { parts, keyword } => editing.wrap(parts, keyword).and_then(|it| editing.select(&it)),
        Gesture::Unwrap { part } => editing.unwrap(part),
        Gesture::Change { part, into } => editing.change(part, into).and_then(|()| editing.select(part)),
        Gesture::Extract { parts, name } => editing.extract(parts, name.trim()),
        Gesture::Connect { from, to } => editing.connect(from, to),
        Gesture::MakeInitial { state } => editing.make_initial(state),
        Gesture::Set { field, text } => editing.set(field, text.trim(), project),
        Gesture::SetItems { field, texts } => editing.set_items(field, texts),
        Gesture::Rename { entry, text } => editing.rename_entry(entry, text.trim(), project),
        Gesture::Declare { section, name, value } => editing.declare(section, name.trim(), value.trim()),
        Gesture::SetCurve { behavior, part, range, curve } => editing.set_curve(behavior, part, range, curve),
        Gesture::Fix { behavior, parts, title } => {
            let fix = form::offered_fix(sources, behavior, parts, title);
            editing.apply_all(&fix.ok_or("that problem is no longer there")?.edits)
        }
    }?;
    editing.finish()
}

impl Address {
    /// The address of a member.
    fn join(&self, step: impl std::fmt::Display) -> Self {
        self.with(if self.path.is_empty() { step.to_string() } else { format!("{}/{step}", self.path) })
    }

    fn with(&self, path: impl Into<String>) -> Self {
        Self { file: self.file.clone(), path: path.into() }
    }

    /// The address that this is a member of, and the step from there. The top of a file has none.
    fn split(&self) -> Option<(Self, &str)> {
        let (parent, step) = self.path.rsplit_once('/').unwrap_or(("", &self.path));
        (!step.is_empty()).then(|| (self.with(parent), step))
    }

    /// This and all around it, innermost first.
    fn ancestry(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |at| Some(at.split()?.0))
    }
}
