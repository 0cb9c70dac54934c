//! What a picture of a behavior shows: items, inside or below one another, and links between them.
//!
//! It follows the source as it is written, so a behavior with errors has an outline too. The resolved behavior, if there
//! is one, adds what a trace calls each item, and which of a planner's actions enables which.

mod machine;
mod node;
mod planner;
mod utility;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub use etho_compiler::ir::Subject;
use etho_compiler::ir::{Behavior, Span};
use etho_compiler::read::{Entry, SourceFiles, Typed};
use etho_compiler::{ast, limits};

/// Longer text is cut short with `…`.
const MOST_BYTES: usize = 400;

/// The parts of a picture, without their places.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The behavior's name.
    pub name: String,
    /// Each comes after its parent; the first is the root. Empty for a library.
    pub items: Vec<Item>,
    /// These have no box. The parent of each is the state or machine that has it.
    pub transitions: Vec<Item>,
    /// Transitions and enablings. The lines of a tree follow from [`Item::children`].
    pub links: Vec<Link>,
}

/// A part of a behavior.
#[derive(Clone, Debug)]
pub struct Item {
    /// It follows from the parent's, the title, and how many siblings before it have that title too. So it outlasts
    /// edits of other parts.
    pub key: String,
    /// What a trace calls it. There is none if it is disabled, or the behavior has errors.
    pub subject: Option<Subject>,
    /// Where it is written.
    pub span: Span,
    /// Its [path](Typed) in that file.
    pub path: String,
    /// The model's name for it, such as `Node` or `UtilityOption`.
    pub type_name: &'static str,
    /// For a node, its keyword.
    pub keyword: &'static str,
    /// It is disabled, or inside something that is.
    pub is_disabled: bool,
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
    /// A transition, which is an arrow and no box.
    Transition,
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
    /// For a transition, its position in [`Outline::transitions`].
    pub transition: Option<usize>,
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

    /// Leaves out what is below the items whose keys `is_folded` picks. Transitions then end at the folded state.
    pub fn folded(behavior: &Behavior, is_folded: &dyn Fn(&str) -> bool) -> Self {
        Self { name: behavior.name.clone(), ..Self::of_files(&behavior.files, Some(behavior), None, is_folded) }
    }

    /// The `root` of some files, or else their tree of this name. `behavior` is what they resolve to.
    pub fn of_files(
        files: &SourceFiles,
        behavior: Option<&Behavior>,
        tree: Option<&str>,
        is_folded: &dyn Fn(&str) -> bool,
    ) -> Self {
        let behavior = behavior.filter(|_| tree.is_none());
        let mut declared = HashMap::new();
        for field in ["trees", "actions", "curves", "action_sets"] {
            declared.extend(files.entries(field).into_iter().rev().map(|entry| ((field, entry.name.clone()), entry)));
        }
        let subjects = behavior.map(subjects).unwrap_or_default();
        let (outline, keys, expanding) = Default::default();
        let mut builder = Builder { behavior, tree, declared, subjects, is_folded, outline, keys, expanding };
        let top = match tree {
            Some(name) => builder.declared("trees", name).map(|tree| (tree.body, tree.path)),
            None => files.root().map(|root| (root, "root".into())),
        };
        if let Some((node, path)) = top {
            builder.expanding.extend(tree.map(|_| node.syntax.span()));
            builder.node(node, &path, Context::default());
        }
        builder.outline
    }

    /// Takes over the enablings of an earlier outline between the actions and goals that are still as they were. An
    /// outline of a behavior with errors has none of its own, and would be laid out quite differently without them.
    pub fn keep_enablings(&mut self, earlier: &Self) {
        let is_planned = |item: &Item| matches!(item.kind, Kind::Step | Kind::Goal) && !item.is_disabled;
        let planned = self.items.iter().enumerate().filter(|(_, item)| is_planned(item));
        let positions: HashMap<_, _> = planned.map(|(position, item)| ((&item.key, &item.details), position)).collect();
        let now = |then: usize| positions.get(&(&earlier.items[then].key, &earlier.items[then].details)).copied();
        let enablings = earlier.links.iter().filter(|link| link.kind == LinkKind::Enables);
        self.links.extend(enablings.filter_map(|it| Some(Link { from: now(it.from)?, to: now(it.to)?, ..it.clone() })));
    }

    /// The items and transitions, each after its parent, but for the boxes that only stand for the state around them.
    pub fn parts(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !matches!(item.kind, Kind::Start | Kind::AnyState)).chain(&self.transitions)
    }

    /// An item and those that it is inside or below, innermost first.
    pub fn ancestry(&self, item: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(item), |&item| self.items[item].parent)
    }
}

/// Each subject by the id of the node around it and by its span. Of the copies in a `ForEach`, the first is taken.
fn subjects(behavior: &Behavior) -> HashMap<(Option<u32>, Span), Subject> {
    let (nodes, mut all) = (behavior.nodes(), HashMap::new());
    all.extend(behavior.root.iter().map(|root| ((None, root.span), Subject::Node(root.id))));
    for subject in behavior.subjects() {
        let node = nodes[subject.node() as usize];
        if let Subject::Node(id) = subject {
            let children = node.children().into_iter().rev();
            all.extend(children.map(|child| ((Some(id), child.span), Subject::Node(child.id))));
        } else {
            // A planner's action without `run` has a node at its own span, which the action replaces here.
            all.extend(node.span_of(subject).map(|span| ((Some(node.id), span), subject)));
        }
    }
    all
}

struct Builder<'a> {
    behavior: Option<&'a Behavior>,
    /// The tree that is shown by itself, whose keys must differ from those below the root.
    tree: Option<&'a str>,
    /// By top-level field and name.
    declared: HashMap<(&'static str, String), Entry<'a>>,
    subjects: HashMap<(Option<u32>, Span), Subject>,
    is_folded: &'a dyn Fn(&str) -> bool,
    outline: Outline,
    keys: Keys,
    /// The trees and action sets around the present item. In a behavior with errors they may use themselves.
    expanding: Vec<Span>,
}

/// How many items have had each hash.
#[derive(Default)]
struct Keys(HashMap<u32, u32>);

impl Keys {
    /// See [`Item::key`].
    fn next(&mut self, parent: Option<&str>, kind: Kind, title: &str) -> String {
        let mut hasher = DefaultHasher::new();
        (parent, kind as u8, title).hash(&mut hasher);
        let hash = hasher.finish() as u32;
        let count = self.0.entry(hash).or_default();
        *count += 1;
        format!("{hash:x}-{count}")
    }
}

/// What is around an item.
#[derive(Clone, Copy, Default)]
struct Context<'c> {
    parent: Option<usize>,
    /// The id of the nearest node.
    node: Option<u32>,
    depth: u32,
    /// The parameters of the nearest tree, each with its argument.
    arguments: &'c [(String, String)],
}

impl<'a> Builder<'a> {
    fn declared(&self, field: &'static str, name: &str) -> Option<Entry<'a>> {
        self.declared.get(&(field, name.into())).cloned()
    }

    /// An item that is not yet in the outline.
    fn item(&mut self, part: Typed, path: &str, context: Context, kind: Kind, title: String) -> Item {
        let (parent, span) = (context.parent.map(|parent| &self.outline.items[parent]), part.syntax.span());
        let key = self.keys.next(parent.map(|parent| &*parent.key).or(self.tree), kind, &title);
        let is_disabled = part.is_disabled() || parent.is_some_and(|parent| parent.is_disabled);
        Item {
            key,
            subject: self.subjects.get(&(context.node, span)).copied().filter(|_| !is_disabled),
            span,
            path: path.into(),
            type_name: part.type_name,
            keyword: "",
            is_disabled,
            kind,
            title,
            details: Vec::from_iter(part.is_disabled().then(|| "disabled".into())),
            role: None,
            plot: None,
            folded: false,
            parent: context.parent,
            children: Vec::new(),
        }
    }

    fn add(&mut self, mut item: Item, details: Vec<String>) -> usize {
        let index = self.outline.items.len();
        if let Some(parent) = item.parent {
            self.outline.items[parent].children.push(index);
        }
        item.details.extend(details);
        self.outline.items.push(item);
        index
    }

    /// The context of an item's children, if they are to be added. Errors may have let a behavior pass its limits.
    fn open<'c>(&mut self, index: usize, has_children: bool, outer: Context<'c>) -> Option<Context<'c>> {
        let is_too_large = self.behavior.is_none() && self.outline.items.len() as u64 > limits::NODES;
        let item = &mut self.outline.items[index];
        item.folded =
            has_children && (is_too_large || outer.depth > 2 * limits::NODE_DEPTH || (self.is_folded)(&item.key));
        let node = item.subject.map(Subject::node).or(Some(u32::MAX));
        (!item.folded).then_some(Context { parent: Some(index), node, depth: outer.depth + 1, ..outer })
    }
}

impl Context<'_> {
    /// An expression or a statement, with the tree's arguments in place of its parameters.
    fn spell(self, text: &str) -> String {
        let (mut spelt, mut done) = (String::new(), 0);
        for (at, word) in ast::words(if self.arguments.is_empty() { "" } else { text }) {
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            let is_name = !before.ends_with('.') && before.matches('\'').count() % 2 == 0;
            let Some((_, argument)) = self.arguments.iter().find(|(name, _)| is_name && name == word) else { continue };
            let stands_alone = (before.is_empty() || before.trim_end().ends_with(['(', ',']))
                && (after.is_empty() || after.trim_start().starts_with([')', ',']));
            let brackets = if stands_alone || !is_operation(argument) { ["", ""] } else { ["(", ")"] };
            spelt.extend([&text[done..at], brackets[0], argument, brackets[1]]);
            done = at + word.len();
        }
        spelt += &text[done..];
        if spelt.len() > MOST_BYTES || spelt.trim().is_empty() {
            spelt.truncate(spelt.floor_char_boundary(MOST_BYTES));
            spelt.push('…');
        }
        spelt
    }

    /// What a field holds, if it is written.
    fn value(self, owner: Typed, field: &str) -> Option<String> {
        let value = owner.get(field)?;
        Some(match value.syntax.number() {
            Some(number) => (number.to_f64() as f32).to_string(),
            None if value.keyword().is_empty() => self.spell(&value.text()),
            None => utility::variant_name(value),
        })
    }

    /// A line such as `weight 0.8` for each of the fields that is written, and not at the default given with it.
    fn settings(self, owner: Typed, fields: &[(&str, &str)]) -> Vec<String> {
        let line = |&(field, default): &(&str, &str)| {
            let is_time = matches!(field, "after" | "cooldown" | "min_time" | "retry_after" | "replan_every");
            let value = self.value(owner, field).filter(|value| value != default)?;
            Some(format!("{field} {value}{}", if is_time { " s" } else { "" }))
        };
        fields.iter().filter_map(line).collect()
    }

    /// A line for each statement in a field, each starting with `lead`.
    fn statements(self, owner: Typed, field: &str, lead: &str) -> Vec<String> {
        owner.strings(field).iter().map(|text| format!("{lead}{}", self.spell(text))).collect()
    }
}

fn is_operation(text: &str) -> bool {
    use ast::ExprKind::{Binary, Cases, Chain, In, Select};
    ast::expression(text).is_ok_and(|it| matches!(it.kind, Binary(..) | Chain(..) | Cases(..) | Select(..) | In(..)))
}

/// The `name` of a state, an option, a goal or an action.
fn name_of(part: Typed) -> String {
    part.get("name").map(Typed::text).filter(|name| !name.is_empty()).unwrap_or("…".into())
}
