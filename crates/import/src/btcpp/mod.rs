//! Translates BehaviorTree.CPP's XML, versions 3 and 4.
//!
//! A control that etho lacks is built from nodes that it has, and vars. etho has no SKIPPED either, so every element
//! is told, in its [`Parent`], what to do instead of being skipped.

mod blackboard;
mod builtin;
mod conditions;
mod controls;
mod decorators;
mod halts;
mod leaves;
mod load;
mod loops;
mod model;
mod nav2;
mod node;
mod parallel;
mod reactive;
mod scripts;
mod subtree;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use etho_compiler::Sources;
use etho_compiler::diagnostic::codes;
use etho_syntax::Span;

use crate::Options;
use crate::Value;
use crate::names::{Names, quoted};
use crate::report::Report;
use crate::script::{Type, Types};
use crate::xml::Element;
use blackboard::{Frame, Key};
use builtin::Family;
use halts::{Access, HaltScript};
use leaves::Call;
use load::Project;
use node::Node;

/// Nodes in the tree once its subtrees are in place.
const MOST_NODES: usize = 20_000;
/// Nodes inside one another, through subtrees too.
const DEEPEST: usize = 100;

pub(crate) fn translate(root: Element, options: &Options, sources: &dyn Sources, report: &mut Report) -> Option<Value> {
    let project = Project::load(root, options, sources, report)?;
    let attempt = |unusable: &HashSet<String>| {
        Types::infer(Type::Entity, |types| {
            let mut translator = Translator::new(&project, types, report.clone(), unusable.clone());
            (translator.source(), translator.report, translator.unusable)
        })
    };
    let mut left_out = HashSet::new();
    loop {
        let (source, notes, unusable) = attempt(&left_out);
        if unusable == left_out {
            *report = notes;
            return Some(source);
        }
        left_out = unusable;
    }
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
    /// Statements that make the nodes of [`Parent::kept`] forget, for their parent to run when it starts.
    resets: Vec<String>,
    /// The IDs of the trees that nothing calls and that are left out.
    unusable: HashSet<String>,
    /// Each use of an entry so far, in order.
    accesses: Vec<Access>,
    halt_scripts: Vec<HaltScript>,
    /// How many `todo`s stand for nodes whose meaning is in C++.
    holes: usize,
    nodes: usize,
    depth: usize,
    /// Where the attribute that is being translated stands, for messages.
    place: Span,
}

/// What an element needs to know of its parent.
#[derive(Clone, Copy)]
struct Parent<'a> {
    /// What to do instead of answering SKIPPED. It ends at once.
    skipped: &'a Node,
    /// The parent ticks it again after it has succeeded, without resetting it. Nav2's throttles rely on that.
    kept: bool,
    /// The condition under which the reactive nodes above, if they looked again now, would come straight back to it.
    recheck: &'a str,
}

impl<'a> Parent<'a> {
    /// What a child is told that is reset whenever it ends.
    fn for_child(self, skipped: &'a Node) -> Self {
        Parent { skipped, kept: false, ..self }
    }
}

impl<'a> Translator<'a> {
    fn new(project: &'a Project, types: &'a mut Types, report: Report, unusable: HashSet<String>) -> Self {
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
            unusable,
            accesses: Vec::new(),
            halt_scripts: Vec::new(),
            holes: 0,
            nodes: 0,
            depth: 0,
            place: Span::default(),
        }
    }

    fn source(&mut self) -> Value {
        let project = self.project;
        let succeed = Node::answer(true);
        let parent = Parent { skipped: &succeed, kept: false, recheck: "true" };
        let root = project.main.as_deref().and_then(|id| project.tree(id)).map(|tree| {
            self.frames[0].tree = tree.id.clone();
            self.body(tree, parent).value
        });
        self.unreached_trees(parent);
        if project.trees.is_empty() {
            self.declare_whole_model();
        }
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
    fn node(&mut self, element: &'a Element, parent: Parent) -> Node {
        self.nodes += 1;
        if self.nodes > MOST_NODES || self.depth > DEEPEST {
            return self.too_large();
        }
        self.depth += 1;
        let earlier_halt_scripts = self.halt_scripts.len();
        let mut node = self.conditioned(element, parent);
        self.check_halt_order(element, earlier_halt_scripts);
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
    fn bare(&mut self, element: &'a Element, parent: Parent) -> Node {
        self.place = element.place;
        let node = if self.project.is_subtree(element) {
            self.subtree(element, parent)
        } else if let Some(family) = builtin::family(element, self.project) {
            builtin::check(element, &mut self.report).then_some(()).and_then(|()| match family {
                Family::Control => self.control(element, parent),
                Family::Decorator => self.decorator(element, parent),
                Family::Leaf => self.built_in_leaf(element),
                Family::Nav2 => self.nav2(element, parent),
            })
        } else if element.children.is_empty() && !self.project.model.is_parent(element) {
            self.leaf(element)
        } else {
            Some(self.hole(element, parent))
        };
        node.unwrap_or(Node::answer(false))
    }

    /// In place of a decorator or control of the project's own: a `todo`, which the checker rejects, and the children.
    fn hole(&mut self, element: &'a Element, parent: Parent) -> Node {
        self.holes += 1;
        let (id, kind) = (model::id(element), if element.children.len() == 1 { "decorator" } else { "control" });
        let message = format!(
            "`{id}` is an unknown {kind}: its meaning is in C++. A `todo` marks its place, and `etho check` rejects the \
             file until that is filled"
        );
        self.report.add(&codes::HOLE, element.place, message);
        let ports: String = model::ports(element).map(|port| format!(" {}={}", port.name, port.value)).collect();
        let what = format!("what the {kind} <{id}{ports}> does in C++ with the rest of this Sequence");
        let mut steps = vec![Node::statement(format!("todo({})", quoted(&what)))];
        steps.extend(self.children(element, parent.for_child(&Node::answer(true))));
        Node::group("Sequence", steps)
    }

    /// The file's version, for a node whose meaning depends on it in the way that `decides` says.
    fn is_version_4(&mut self, element: &Element, decides: &str) -> bool {
        let is_4 = self.project.is_version_4(element);
        if self.project.version_is_guessed() {
            let (version, other) = if is_4 { (4, 3) } else { (3, 4) };
            let guess =
                format!("the file gives no version and is taken for version {version}, which decides {decides}");
            self.report.guessed(
                element.place,
                format!("{guess}; if that is wrong, add `BTCPP_format=\"{other}\"` to `<root>`"),
            );
        }
        is_4
    }

    fn children(&mut self, element: &'a Element, parent: Parent) -> Vec<Node> {
        element.children.iter().map(|child| self.node(child, parent)).collect()
    }
}
