//! Finds how large a behavior will be before anything is expanded, and which trees use themselves.
//!
//! Each tree and action set is measured once, so trees that double at each level cost no more than their text.

use std::collections::{HashMap, HashSet};

use super::gather::Gathered;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{EXPRESSION_TOO_LARGE, RECURSIVE_TREE, TOO_DEEP, TOO_MANY_NODES};
use crate::ir::Span;
use crate::model::{Node, PlanAction, State};
use crate::read::SyntaxNode;
use crate::suggest::excerpt;
use crate::{ast, limits};

/// What is copied to each place that uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reused<'a> {
    Tree(&'a str),
    Set(&'a str),
}

pub(super) struct Measured<'a> {
    /// The trees that must not be expanded.
    pub recursive: HashSet<Reused<'a>>,
    /// The deepest nesting, in the root or in any tree.
    pub depth: u32,
}

#[derive(Clone, Copy, Default)]
struct Size {
    nodes: u64,
    depth: u32,
    bytes: u64,
}

struct Measurer<'a, 'b> {
    gathered: &'a Gathered<'a>,
    /// `None` while it is being measured.
    sizes: HashMap<Reused<'a>, Option<Size>>,
    recursive: HashSet<Reused<'a>>,
    /// The body that is being walked.
    within: Option<SyntaxNode<'a>>,
    level: u32,
    problems: &'b mut Vec<Problem>,
}

/// Gives `None` if the behavior is past a limit.
pub(super) fn measure<'a>(
    gathered: &'a Gathered<'a>,
    root: Option<(&'a Node, SyntaxNode<'a>)>,
    problems: &mut Vec<Problem>,
) -> Option<Measured<'a>> {
    let (sizes, recursive) = (HashMap::new(), HashSet::new());
    let mut measurer = Measurer { gathered, sizes, recursive, within: None, level: 0, problems };
    let mut depth = 0;
    if let Some((node, place)) = root {
        measurer.within = Some(place);
        let size = measurer.node(node).beside(Size::of_strings(place));
        depth = size.depth;
        if let Some(problem) = too_deep(size, place.head()).or_else(|| too_large(size, place.head())) {
            measurer.problems.push(problem);
            return None;
        }
    }
    let trees = gathered.calls.iter().map(|(name, tree)| (Reused::Tree(name), tree.head));
    for (reused, head) in trees.chain(gathered.sets.iter().map(|(name, set)| (Reused::Set(name), set.head))) {
        let size = measurer.reused(reused, "");
        depth = depth.max(size.depth);
        if let Some(problem) = too_deep(size, head.span()) {
            measurer.problems.push(problem);
            return None;
        }
    }
    Some(Measured { recursive: measurer.recursive, depth })
}

fn too_deep(size: Size, span: Span) -> Option<Problem> {
    (size.depth > limits::NODE_DEPTH).then(|| {
        Problem::new(&TOO_DEEP, span, format!("this nests nodes and states more than {} deep", limits::NODE_DEPTH))
            .help("a tree counts as if written in place; put children side by side instead of one inside the next")
    })
}

fn too_large(size: Size, span: Span) -> Option<Problem> {
    let (code, excess) = if size.nodes > limits::NODES {
        (&TOO_MANY_NODES, format!("{} nodes", limits::NODES))
    } else if size.bytes > limits::EXPRESSION_BYTES {
        (&EXPRESSION_TOO_LARGE, format!("{} MiB of expressions", limits::EXPRESSION_BYTES >> 20))
    } else {
        return None;
    };
    let message = format!("this behavior has more than {excess} once its trees are expanded");
    Some(Problem::new(code, span, message).help(
        "each use of a tree is a copy, and `ForEach` has one for each element; look for trees that use others twice",
    ))
}

/// The length of all strings in a value.
pub(super) fn string_bytes(place: SyntaxNode) -> u64 {
    let strings = place.descendants().filter(|value| value.form() == etho_syntax::Form::Text);
    strings.map(|string| string.source().len() as u64).sum()
}

impl Size {
    fn of_strings(place: SyntaxNode) -> Self {
        Self { bytes: string_bytes(place), ..Self::default() }
    }

    fn of_leaves(count: usize) -> Self {
        Self { nodes: count as u64, ..Self::default() }
    }

    fn beside(self, other: Self) -> Self {
        let (nodes, bytes) = (self.nodes.saturating_add(other.nodes), self.bytes.saturating_add(other.bytes));
        Self { nodes, bytes, depth: self.depth.max(other.depth) }
    }
}

impl<'a> Measurer<'a, '_> {
    /// One node or state around what `inner` measures. It stops at the limit, which also bounds this recursion.
    fn around(&mut self, inner: impl FnOnce(&mut Self) -> Size) -> Size {
        if self.level > limits::NODE_DEPTH {
            return Size::default();
        }
        self.level += 1;
        let size = inner(self);
        self.level -= 1;
        Size { nodes: size.nodes.saturating_add(1), depth: size.depth + 1, ..size }
    }

    fn nodes(&mut self, nodes: impl IntoIterator<Item = &'a Node>) -> Size {
        nodes.into_iter().fold(Size::default(), |size, node| size.beside(self.node(node)))
    }

    fn node(&mut self, node: &'a Node) -> Size {
        self.around(|this| {
            if let Node::Do(text) = node {
                this.reused(Reused::Tree(text.split('(').next().unwrap_or(text).trim()), text)
            } else if let Node::Machine(machine) = node {
                this.states(&machine.states).beside(Size::of_leaves(machine.transitions.len()))
            } else if let Node::Planner(planner) = node {
                let own = this.actions(&planner.actions).beside(Size::of_leaves(planner.goals.len()));
                planner.sets.iter().fold(own, |size, set| size.beside(this.reused(Reused::Set(set), set)))
            } else if let Node::ForEach { each, run } = node {
                let list = ast::binding(each).ok().and_then(|each| this.gathered.keys.get(&each.list.text));
                let copies = list.and_then(|list| list.content.1.capacity).map_or(1, |(capacity, _)| capacity as u64);
                let Size { nodes, depth, bytes } = this.node(run);
                Size { nodes: nodes.saturating_mul(copies), depth, bytes: bytes.saturating_mul(copies) }
            } else {
                this.nodes(node.children())
            }
        })
    }

    fn states(&mut self, states: &'a [State]) -> Size {
        states.iter().fold(Size::default(), |size, state| {
            let own = self.around(|this| this.nodes(&state.run).beside(this.states(&state.states)));
            size.beside(own).beside(Size::of_leaves(state.transitions.len()))
        })
    }

    fn actions(&mut self, actions: &'a [PlanAction]) -> Size {
        self.nodes(actions.iter().map(|action| action.run.as_ref().unwrap_or(&Node::Succeed)))
    }

    /// `written` is the string that names it.
    fn reused(&mut self, reused: Reused<'a>, written: &str) -> Size {
        let (tree, set) = match reused {
            Reused::Tree(name) => (self.gathered.calls.get(name).filter(|call| call.content.1.is_some()), None),
            Reused::Set(name) => (None, self.gathered.sets.get(name)),
        };
        let Some((head, body)) = tree.map(|tree| (tree.head, tree.body)).or(set.map(|set| (set.head, set.body))) else {
            return Size::default();
        };
        match self.sizes.get(&reused) {
            Some(Some(size)) => return *size,
            Some(None) => {
                self.recursion(reused, written, head);
                return Size::default();
            }
            None => self.sizes.insert(reused, None),
        };
        let outer = self.within.replace(body);
        let size = self.nodes(tree.and_then(|tree| tree.content.1));
        let size = size.beside(self.actions(set.map_or(&[], |set| set.content))).beside(Size::of_strings(body));
        self.within = outer;
        self.sizes.insert(reused, Some(size));
        size
    }

    fn recursion(&mut self, reused: Reused<'a>, written: &str, head: SyntaxNode) {
        if !self.recursive.insert(reused) || self.problems.len() > limits::ERRORS {
            return;
        }
        let call = self.within.and_then(|body| body.descendants().rfind(|value| value.content() == written));
        let message = match reused {
            Reused::Tree(name) => format!("the tree `{name}` is recursive: it is used inside itself"),
            Reused::Set(name) => format!("the action set `{}` is recursive: it is used inside itself", excerpt(name)),
        };
        let problem = Problem::new(&RECURSIVE_TREE, call.unwrap_or(head).inner_span(), message);
        self.problems
            .push(problem.related(head.inner_span(), "declared here").help("to go round, use `Repeat` or a `Machine`"));
    }
}
