//! Which nodes, transitions, options and planner actions the tests reached.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use etho_compiler::Location;
use etho_compiler::ir::{Behavior, Category, Facts, Keyword, Node, NodeKind, Span, State};

/// What the tests reached, by place in the source. A tree that is called from two places counts once.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    items: Vec<CoverageItem>,
}

/// A node, transition, option or planner action.
#[derive(Clone, Debug)]
pub struct CoverageItem {
    kind: CoverageKind,
    label: String,
    location: Location,
    hits: u64,
}

/// What sort of thing a [`CoverageItem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum CoverageKind {
    /// Reached when it is ticked.
    Node,
    /// Reached when it is taken.
    Transition,
    /// Of a `Utility`; reached when its `run` is ticked.
    Option,
    /// Reached when its `run` is ticked, not when a search merely tries it.
    PlannerAction,
}

impl Coverage {
    /// Every item, by file and place.
    pub fn items(&self) -> &[CoverageItem] {
        &self.items
    }

    /// The share of the items that were reached, from 0 to 100. It is 100 if there are none.
    pub fn percent(&self) -> f64 {
        let reached = self.items.iter().filter(|item| item.hits > 0).count();
        if self.items.is_empty() { 100.0 } else { reached as f64 * 100.0 / self.items.len() as f64 }
    }

    /// A tracefile for lcov. A line's count is the lowest of the items that begin on it, so it is hit only if all are.
    pub fn lcov(&self) -> String {
        let mut text = String::new();
        for file in self.items.chunk_by(|a, b| a.location.file() == b.location.file()) {
            // The format has no escapes, and a line break would begin a new record.
            let _ = writeln!(text, "TN:\nSF:{}", file[0].location.file().replace(['\n', '\r'], "?"));
            let (mut found, mut hit) = (0, 0);
            for line in file.chunk_by(|a, b| a.location.line() == b.location.line()) {
                let hits = line.iter().map(|item| item.hits).min().unwrap_or(0);
                let _ = writeln!(text, "DA:{},{hits}", line[0].location.line());
                found += 1;
                hit += u32::from(hits > 0);
            }
            let _ = writeln!(text, "LF:{found}\nLH:{hit}\nend_of_record");
        }
        text
    }
}

impl CoverageItem {
    /// What sort of thing it is.
    pub fn kind(&self) -> CoverageKind {
        self.kind
    }

    /// What to call it after its kind, such as "`Sequence`" or "from `idle` to `chase`".
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Where it is written.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// How often it was reached.
    pub fn hits(&self) -> u64 {
        self.hits
    }
}

impl fmt::Display for CoverageKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Node => "node",
            Self::Transition => "transition",
            Self::Option => "option",
            Self::PlannerAction => "planner action",
        })
    }
}

/// What a trace can tell of, by node id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Ticked(u32),
    Taken { machine: u32, state: u32, transition: u32 },
}

/// How often the agents of one behavior reached each thing.
pub(crate) type Hits = BTreeMap<Reach, u64>;

/// Gathers the coverage of the behaviors of one compilation.
#[derive(Default)]
pub(crate) struct CoverageBuilder(BTreeMap<(Span, CoverageKind), (String, u64)>);

impl CoverageBuilder {
    /// Adds a behavior's items, and its hits to those that they have.
    pub fn add(&mut self, behavior: &Behavior, hits: &Hits) {
        let mut item = |span, kind, label: String, reach| {
            self.0.entry((span, kind)).or_insert((label, 0)).1 += hits.get(&reach).copied().unwrap_or(0);
        };
        // A planner action without a `run` has a node that nobody wrote, which is not an item.
        let mut waiting: Vec<(&Node, bool)> = behavior.root.iter().map(|root| (root, true)).collect();
        while let Some((node, written)) = waiting.pop() {
            if written {
                item(node.span, CoverageKind::Node, node_label(node, behavior), Reach::Ticked(node.id));
            }
            let states = node.machine().map_or(&[][..], |machine| &machine.states);
            for (state, source) in (0..).zip(states) {
                for (transition, taken) in (0..).zip(&source.transitions) {
                    let label = transition_label(states, source, &taken.targets);
                    item(
                        taken.span,
                        CoverageKind::Transition,
                        label,
                        Reach::Taken { machine: node.id, state, transition },
                    );
                }
            }
            let utility = node.utility().filter(|_| !matches!(node.kind, NodeKind::Pick(_)));
            for option in utility.iter().flat_map(|utility| &utility.options) {
                item(option.span, CoverageKind::Option, format!("`{}`", option.name), Reach::Ticked(option.run.id));
            }
            if let Some(planner) = node.planner() {
                for action in &planner.actions {
                    let reach = Reach::Ticked(action.run.id);
                    item(action.span, CoverageKind::PlannerAction, format!("`{}`", action.name), reach);
                    waiting.push((&action.run, !matches!(action.run.kind, NodeKind::Succeed)));
                }
                continue;
            }
            waiting.extend(node.children().into_iter().map(|child| (child, true)));
        }
    }

    pub fn finish(self, locate: impl Fn(Span) -> Location) -> Coverage {
        let item = |((span, kind), (label, hits))| CoverageItem { kind, label, location: locate(span), hits };
        let mut items: Vec<_> = self.0.into_iter().map(item).collect();
        items.sort_by(|a, b| a.location.file().cmp(b.location.file()));
        Coverage { items }
    }
}

fn transition_label(states: &[State], source: &State, targets: &[u32]) -> String {
    let from = if source.parent.is_none() { "any state".into() } else { format!("`{}`", source.name) };
    let names: Vec<_> = targets.iter().map(|&target| format!("`{}`", states[target as usize].name)).collect();
    if names.is_empty() { format!("in {from}") } else { format!("from {from} to {}", names.join(", ")) }
}

fn node_label(node: &Node, behavior: &Behavior) -> String {
    let Facts { keyword, category, name, .. } = node.kind.facts();
    let action = if let NodeKind::Action(action, _) = node.kind { behavior.actions.get(action as usize) } else { None };
    match action.map(|action| &*action.name).or(name.filter(|_| category == Category::Name)) {
        Some(name) if keyword == Keyword::Do => format!("`Do` of `{name}`"),
        Some(name) => format!("named `{name}`"),
        None => format!("`{keyword:?}`"),
    }
}
