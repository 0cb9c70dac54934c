//! Subtrees as etho trees. Remapped ports are parameters, and private entries are vars named after the subtree.
//!
//! Each use is translated on its own, since each has its own blackboard. Uses that come out the same share a tree.

use etho_syntax::{Notation, Span};

use super::blackboard::Frame;
use super::load::Tree;
use super::model::{self, Port, PortType};
use super::{Node, Parent, Translator};
use crate::names::call;
use crate::script::{Code, Fact, Strength};
use crate::xml::Element;

/// Nodes that are written again in each place, and not given a name.
const MOST_COPIED: usize = 4;

impl<'a> Translator<'a> {
    pub(super) fn subtree(&mut self, element: &'a Element, parent: Parent) -> Option<Node> {
        let id = model::id(element);
        let Some(tree) = self.project.tree(id) else {
            self.report.malformed(element.place, format!("no tree has the ID `{id}`; is an `<include>` missing?"));
            return None;
        };
        if self.frames.iter().any(|frame| frame.tree == id) {
            self.report.malformed(element.place, format!("the tree `{id}` is inside itself"));
            return None;
        }
        let frame = self.frame(element, id);
        Some(self.instance(tree, frame, parent))
    }

    pub(super) fn body(&mut self, tree: &'a Tree, parent: Parent) -> Node {
        self.reached.insert(&tree.id);
        let mut body = self.node(&tree.element.children[0], parent.for_child(parent.skipped));
        let description = tree.element.get("_description").filter(|text| !text.is_empty()).map(str::to_owned);
        body.value = body.value.commented(description.as_slice()).commented(&tree.element.comments);
        body
    }

    /// A tree that the main one does not use is kept all the same, on the main blackboard. Those that cannot be
    /// translated, or not without a hole, are added to `unusable`.
    pub(super) fn unreached_trees(&mut self, parent: Parent) {
        let project = self.project;
        self.frames[0].tree.clear();
        for tree in &project.trees {
            if self.unusable.contains(&tree.id) {
                let why = "nothing calls it, and it has nodes that cannot be translated";
                self.report.ignored(tree.element.place, format!("the tree `{}` is left out: {why}", tree.id));
            } else if !self.reached.contains(tree.id.as_str()) {
                let problems = self.report.error_count() + self.holes;
                let mut frame = self.empty_frame(&tree.id, true);
                for port in self.declared_ports(&tree.id) {
                    let slot = self.port_slot(&tree.id, &port.name);
                    frame.add_parameter(&port.name, &slot, String::new());
                }
                self.instance(tree, frame, parent);
                if self.report.error_count() + self.holes > problems {
                    self.unusable.insert(tree.id.clone());
                }
            }
        }
    }

    fn instance(&mut self, tree: &'a Tree, frame: Frame, parent: Parent) -> Node {
        // A condition from outside can be repeated inside only if its names mean the same there.
        let same_names = self.frames.iter().chain([&frame]).all(|frame| frame.parameters.is_empty());
        let recheck = if same_names || parent.recheck == "true" { parent.recheck } else { "false" };
        self.frames.push(frame);
        let body = self.body(tree, Parent { recheck, ..parent });
        let name = self.define_tree(&tree.id, Some(tree.element.place), &body);
        let parameters = self.frames.pop().map(|frame| frame.parameters).unwrap_or_default();
        let arguments: Vec<_> = parameters.into_iter().map(|parameter| parameter.argument).collect();
        Node::tree(call(&name, &arguments), &body)
    }

    /// For a node that is needed in several places: the call of a tree that holds it.
    pub(super) fn as_tree(&mut self, owner: &Element, role: &str, node: Node) -> Node {
        if node.size <= MOST_COPIED || node.is_call() {
            return node;
        }
        let name = self.define_tree(&format!("{}_{role}", model::label(owner)), None, &node);
        let parameters = self.frames.last().map_or(&[][..], |frame| &frame.parameters);
        Node::tree(call(&name, &parameters.iter().map(|it| it.name.clone()).collect::<Vec<_>>()), &node)
    }

    /// Gives the name of a tree with this body and the present frame's parameters. `original` is its `<BehaviorTree>`.
    fn define_tree(&mut self, id: &str, original: Option<Span>, body: &Node) -> String {
        let parameters = self.frames.last().map_or(&[][..], |frame| &frame.parameters);
        let typed = parameters.iter().map(|it| format!("{}: {}", it.name, self.types.get(&it.slot).ty.name()));
        let typed: Vec<_> = typed.collect();
        let content = call(&body.value.write(Notation::Ron).text, &typed);
        let name = self.tree_names.entry((id.to_owned(), content)).or_insert_with(|| {
            let name = match original.filter(|_| self.trees.iter().all(|(_, body)| body.origin != original)) {
                Some(place) => self.call_names.keep(id, place, &mut self.report),
                None => self.call_names.invent(id),
            };
            let mut value = body.value.clone();
            value.origin = original;
            self.trees.push((call(&name, &typed), value));
            name
        });
        name.clone()
    }

    fn empty_frame(&mut self, id: &str, shares_entries: bool) -> Frame {
        let mut frame = Frame::default();
        (frame.tree, frame.prefix, frame.shares_entries) = (id.to_owned(), self.prefixes.invent(id), shares_entries);
        frame
    }

    fn frame(&mut self, element: &'a Element, id: &str) -> Frame {
        let is_on = |flag| element.get(flag).is_some_and(|value| ["true", "1"].contains(&&*value.to_ascii_lowercase()));
        let shares_entries = ["_autoremap", "__autoremap", "__shared_blackboard"].into_iter().any(is_on);
        let mut frame = self.empty_frame(id, shares_entries);
        // In version 3, a plain `SubTree` takes the names of entries without braces, and no constants.
        let ambiguous = model::ports(element).any(|port| model::pointer(&port.name, &port.value).is_none());
        let bare_names = element.name != "SubTreePlus"
            && !match ambiguous {
                true => self.is_version_4(
                    element,
                    "whether a subtree's port without braces names an entry (3) or is a text (4)",
                ),
                false => self.project.is_version_4(element),
            };
        let mut remaps: Vec<_> = model::ports(element).map(|port| (&*port.name, &*port.value, port.place)).collect();
        for child in &element.children {
            match (child.name.as_str(), child.get("internal"), child.get("external")) {
                ("remap", Some(internal), Some(external)) => remaps.push((internal, external, child.place)),
                _ => self.report.malformed(child.place, "a `SubTree` has no children"),
            }
        }
        remaps.retain(|(_, value, _)| !value.is_empty());
        for port in self.declared_ports(id).iter().filter(|_| !shares_entries && !bare_names) {
            if let Some(default) = port.default.as_ref().filter(|_| remaps.iter().all(|(name, ..)| *name != port.name))
            {
                remaps.push((&port.name, default, element.place));
            }
        }
        // The order of attributes must not split one tree in two.
        remaps.sort_by_key(|(name, ..)| (self.declared_ports(id).iter().position(|port| port.name == *name), *name));
        for (port, value, place) in remaps {
            self.place = place;
            match model::pointer(port, value).or(bare_names.then_some(value)) {
                Some(entry) => {
                    let key = self.entry(entry);
                    if let Some(PortType::Plain(ty)) = self.declared_port(id, port).map(|port| port.ty) {
                        key.used_as(Strength::Passed, ty, self.types);
                    }
                    frame.add_parameter(port, &key.slot.unwrap_or_default(), key.text);
                }
                None => self.bind_constant(&mut frame, port, value),
            }
        }
        frame
    }

    /// A constant is where a private entry starts, so it needs a var if the subtree sets it.
    fn bind_constant(&mut self, frame: &mut Frame, port: &str, text: &str) {
        let (slot, value) = (self.port_slot(&frame.tree, port), Code::attribute(text));
        self.types.assign(&slot, value.evidence);
        self.types.add_constants(&slot, &value.constants);
        if self.types.noted(Fact::Written, &slot) {
            let name = self.names.invent(&format!("{}_{port}", frame.prefix));
            self.declare(&name, &slot, Some(text));
            frame.add_parameter(port, &slot, name);
        } else {
            let argument = value.to(self.types.get(&slot).ty);
            frame.add_parameter(port, &slot, self.or_report(argument).unwrap_or(value).text);
        }
    }

    fn port_slot(&mut self, tree: &str, port: &str) -> String {
        let slot = format!("{tree}:{port}");
        if let Some(PortType::Plain(ty)) = self.declared_port(tree, port).map(|port| port.ty) {
            self.types.suggest(&slot, Strength::Passed, ty);
        }
        slot
    }

    fn declared_ports(&self, tree: &str) -> &'a [Port] {
        self.project.model.subtrees.get(tree).map_or(&[], |description| &description.ports)
    }

    fn declared_port(&self, tree: &str, name: &str) -> Option<&'a Port> {
        self.declared_ports(tree).iter().find(|port| port.name == name)
    }
}
