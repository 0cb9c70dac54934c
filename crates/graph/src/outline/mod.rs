//! What a picture of a behavior shows: items, inside or below one another, and links between them.

mod machine;
mod node;
mod planner;
mod utility;

pub use etho_compiler::ir::Subject;
use etho_compiler::ir::{Behavior, Span};
use etho_compiler::spell::Speller;

/// The parts of a picture, without their places.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The behavior's name.
    pub name: String,
    /// Each comes after its parent; the first is the root. Empty for a library.
    pub items: Vec<Item>,
    /// Transitions and enablings. The lines of a tree follow from [`Item::children`].
    pub links: Vec<Link>,
}

/// A box.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it stands for.
    pub subject: Subject,
    /// Where that is written.
    pub span: Span,
    /// How it is drawn.
    pub kind: Kind,
    /// Its first line. Like all text here it is the user's, not yet escaped.
    pub title: String,
    /// Further lines.
    pub details: Vec<String>,
    /// The word on the line from its parent: `then`, `else` or a weight.
    pub role: Option<String>,
    /// A consideration's curve.
    pub plot: Option<Plot>,
    /// It has children that were left out.
    pub folded: bool,
    /// A position in [`Outline::items`].
    pub parent: Option<usize>,
    /// Positions in [`Outline::items`].
    pub children: Vec<usize>,
}

/// How an item is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A node with a list of children, or an `If`.
    Composite,
    /// A node with one child.
    Decorator,
    /// A `Named` node or the call of a tree.
    Name,
    /// A `Check` or a `Guard`.
    Condition,
    /// A `Do` of an action.
    Action,
    /// Any other node without children.
    Leaf,
    /// A `Machine`.
    Machine,
    /// An atomic or compound state.
    State,
    /// A state whose children are active together.
    Parallel,
    /// A final state.
    Final,
    /// A history.
    History,
    /// The dot that points at the initial states of its subject.
    Start,
    /// The source of a machine's own transitions.
    AnyState,
    /// A `Utility`.
    Utility,
    /// An option of one.
    Option,
    /// A consideration of an option.
    Consideration,
    /// A `Planner`.
    Planner,
    /// An action of one.
    Step,
    /// A goal of one.
    Goal,
}

/// A curve over its input.
#[derive(Clone, Debug)]
pub struct Plot {
    /// The inputs at the left and right ends, ascending.
    pub ends: (f32, f32),
    /// From left to right, both from 0 to 1.
    pub points: Vec<(f32, f32)>,
}

/// An arrow.
#[derive(Clone, Debug)]
pub struct Link {
    /// The transition, the state that is entered by default, or the action that enables.
    pub subject: Subject,
    /// Where that is written.
    pub span: Span,
    /// How it is drawn.
    pub kind: LinkKind,
    /// A position in [`Outline::items`].
    pub from: usize,
    /// The position of the item that it points at.
    pub to: usize,
    /// Its lines.
    pub label: Vec<String>,
}

/// What an arrow means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// To an initial state, or a history's default.
    Initial,
    /// A transition.
    Transition,
    /// An action's effects may make the other end's condition true.
    Enables,
}

impl Kind {
    /// Whether its children are drawn inside it.
    pub fn holds_children(self) -> bool {
        use Kind::*;
        matches!(self, Machine | State | Parallel | Utility | Option | Planner | Step)
    }
}

impl Outline {
    /// The whole behavior.
    pub fn of(behavior: &Behavior) -> Self {
        Self::folded(behavior, &|_| false)
    }

    /// Leaves out what is below the subjects that `is_folded` picks. Transitions then end at the folded state.
    pub fn folded(behavior: &Behavior, is_folded: &dyn Fn(Subject) -> bool) -> Self {
        let outline = Self { name: behavior.name.clone(), ..Self::default() };
        let mut builder = Builder { behavior, is_folded, outline };
        if let Some(root) = &behavior.root {
            builder.node(root, None, Speller::new(behavior));
        }
        builder.outline
    }

    /// An item and those that it is inside or below, innermost first.
    pub fn ancestry(&self, item: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(item), |&item| self.items[item].parent)
    }
}

struct Builder<'a> {
    behavior: &'a Behavior,
    is_folded: &'a dyn Fn(Subject) -> bool,
    outline: Outline,
}

impl Builder<'_> {
    fn add(&mut self, parent: Option<usize>, item: Item) -> usize {
        let index = self.outline.items.len();
        self.outline.items.push(Item { parent, ..item });
        if let Some(parent) = parent {
            self.outline.items[parent].children.push(index);
        }
        index
    }

    /// Whether the children of an item are to be added.
    fn opens(&mut self, item: usize, has_children: bool) -> bool {
        let item = &mut self.outline.items[item];
        item.folded = has_children && (self.is_folded)(item.subject);
        !item.folded
    }
}

impl Item {
    fn new(subject: Subject, span: Span, kind: Kind, title: impl Into<String>, details: Vec<String>) -> Self {
        let (title, children) = (title.into(), Vec::new());
        Self { subject, span, kind, title, details, role: None, plot: None, folded: false, parent: None, children }
    }
}

/// A line such as `weight 0.8`, unless the value is the field's default.
fn setting(name: &str, value: String, default: &str) -> Option<String> {
    (value != default).then(|| format!("{name} {value}"))
}
