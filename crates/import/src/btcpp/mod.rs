//! Translates BehaviorTree.CPP's XML, versions 3 and 4.
//!
//! A control that etho lacks is built from nodes that it has, and vars. etho has no SKIPPED either, so every element
//! is told, in its [`Seat`], what to do instead of being skipped.

mod blackboard;
mod builtin;
mod conditions;
mod controls;
mod decorators;
mod leaves;
mod load;
mod model;
mod nav2;
mod node;
mod reactive;
mod subtree;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use etho_compiler::Sources;

use crate::names::Names;
use crate::report::{Place, Report};
use crate::script::{Type, Types};
use crate::source::Value;
use crate::xml::Element;
use blackboard::{Frame, Key};
use builtin::Family;
use leaves::Call;
use load::Project;
use node::Node;

/// Nodes in the tree once its subtrees are in place.
const MOST_NODES: usize = 20_000;
/// Nodes inside one another, through subtrees too.
const DEEPEST: usize = 100;

pub(crate) fn translate(root: Element, models: &[String], sources: &dyn Sources, report: &mut Report) -> Option<Value> {
    let project = Project::load(root, models, sources, report)?;
    let (source, notes) = Types::settle(Type::Entity, |types| {
        let mut translator = Translator::new(&project, types, report.clone());
        (translator.source(), translator.report)
    });
    *report = notes;
    Some(source)
}

/// One translation of a project.
struct Translator<'a> {
    project: &'a Project,
    types: &'a mut Types,
    report: Report,
    names: Names,
    call_names: Names,
    keys: Vec<Key>,
    /// The main tree's blackboard, then that of each subtree that is being translated.
    frames: Vec<Frame>,
    /// By section and name in the file.
    calls: BTreeMap<(&'static str, String), Call>,
    /// Each etho tree with its signature.
    trees: Vec<(String, Value)>,
    /// The name of the etho tree for a subtree's ID, parameters and body.
    tree_names: HashMap<(String, String), String>,
    /// The IDs of the trees that have been translated.
    reached: HashSet<&'a str>,
    /// What the names of subtrees' private entries start with.
    prefixes: Names,
    /// Whether each tree that has been asked about can be skipped.
    skipping_trees: RefCell<HashMap<&'a str, bool>>,
    /// Statements that make the nodes of [`Seat::kept`] forget, for their parent to run when it starts.
    resets: Vec<String>,
    /// Input ports that are left out and have no default, and the first place where that happens.
    unset_ports: (Vec<String>, Option<Place>),
    nodes: usize,
    depth: usize,
    /// Of the attribute that is being translated.
    place: Place,
}

/// What an element needs to know of its parent.
#[derive(Clone, Copy)]
struct Seat<'a> {
    /// What to do instead of answering SKIPPED. It ends at once.
    skipped: &'a Node,
    /// The parent ticks it again after it has succeeded, without resetting it. Nav2's throttles rely on that.
    kept: bool,
    /// Some node above starts again from its first child on every tick.
    reactive: bool,
}

impl<'a> Seat<'a> {
    /// The seat of a child that is reset whenever it ends.
    fn below<'b>(self, skipped: &'b Node) -> Seat<'b> {
        Seat { skipped, kept: false, reactive: self.reactive }
    }
}

impl<'a> Translator<'a> {
    fn new(project: &'a Project, types: &'a mut Types, report: Report) -> Self {
        Self {
            project,
            types,
            report,
            names: Names::new(&["now"], project.words()),
            call_names: Names::for_calls(project.words()),
            keys: Vec::new(),
            frames: vec![Frame::default()],
            calls: BTreeMap::new(),
            trees: Vec::new(),
            tree_names: HashMap::new(),
            reached: HashSet::new(),
            prefixes: Names::default(),
            skipping_trees: RefCell::default(),
            resets: Vec::new(),
            unset_ports: (Vec::new(), None),
            nodes: 0,
            depth: 0,
            place: Place::default(),
        }
    }

    fn source(&mut self) -> Value {
        let project = self.project;
        let succeed = Node::answer(true);
        let seat = Seat { skipped: &succeed, kept: false, reactive: false };
        let root = project.main.as_deref().and_then(|id| project.tree(id)).map(|tree| {
            self.frames[0].tree = tree.id.clone();
            self.body(tree, seat).value
        });
        self.unreached_trees(seat);
        if project.trees.is_empty() {
            self.declare_whole_model();
        }
        self.warn_of_unset_ports();
        let fields = [
            ("inputs", Some(self.declarations(false))),
            ("vars", Some(self.declarations(true))),
            ("actions", Some(self.signatures("actions"))),
            ("commands", Some(self.signatures("commands"))),
            ("queries", Some(self.signatures("queries"))),
            ("trees", Some(Value::map(std::mem::take(&mut self.trees)))),
            ("root", root),
        ];
        let mut comments = project.comments.clone();
        comments.extend(project.main.iter().map(|id| format!("The tree \"{id}\".")));
        Value::record(fields).commented(&comments)
    }

    /// An element with its conditions, name and comments.
    fn node(&mut self, element: &'a Element, seat: Seat) -> Node {
        self.nodes += 1;
        if self.nodes > MOST_NODES || self.depth > DEEPEST {
            return self.too_large();
        }
        self.depth += 1;
        let mut node = self.conditioned(element, seat);
        self.depth -= 1;
        if node.size > 5 * MOST_NODES {
            return self.too_large();
        }
        if let Some(name) = element.get("name").filter(|name| !name.is_empty() && *name != model::id(element)) {
            node = node.named(name);
        }
        let description = element.get("_description").filter(|text| !text.is_empty()).map(str::to_owned);
        node.value = node.value.commented(description.as_slice()).commented(&element.comments).at(element.place);
        node
    }

    fn too_large(&mut self) -> Node {
        let message = format!("with its subtrees in place, the tree has over {MOST_NODES} nodes or {DEEPEST} levels");
        self.report.malformed(self.project.trees[0].element.place, message);
        self.nodes = MOST_NODES;
        Node::answer(false)
    }

    /// An element without its conditions.
    fn bare(&mut self, element: &'a Element, seat: Seat) -> Node {
        self.place = element.place;
        let node = if self.project.is_subtree(element) {
            self.subtree(element, seat)
        } else if let Some(family) = builtin::family(element, self.project) {
            builtin::check(element, &mut self.report).then_some(()).and_then(|()| match family {
                Family::Control => self.control(element, seat),
                Family::Decorator => self.decorator(element, seat),
                Family::Leaf => self.built_in_leaf(element),
                Family::Nav2 => self.nav2(element, seat),
            })
        } else if element.children.is_empty() && !self.project.model.is_parent(element) {
            self.leaf(element)
        } else {
            let kind = if element.children.len() == 1 { "decorator" } else { "control" };
            let message = format!(
                "`{}` is an unknown {kind}: its meaning is in C++. Replace it with built-in nodes, or take it out and \
                 write it in the imported file",
                model::id(element)
            );
            self.report.untranslatable(element.place, message);
            self.children(element, seat);
            None
        };
        node.unwrap_or(Node::answer(false))
    }

    fn children(&mut self, element: &'a Element, seat: Seat) -> Vec<Node> {
        element.children.iter().map(|child| self.node(child, seat)).collect()
    }
}
