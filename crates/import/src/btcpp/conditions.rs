//! Pre- and post-conditions, and the SKIPPED answer that they bring with them.

use super::{DEEPEST, Node, Parent, Translator, builtin, model};
use crate::Value;
use crate::script::{Code, Type};
use crate::xml::Element;

impl<'a> Translator<'a> {
    /// The element inside its conditions. Post-conditions also run when a pre-condition decides, but not on a skip.
    pub(super) fn conditioned(&mut self, element: &'a Element, parent: Parent) -> Node {
        builtin::check_conditions(element, &mut self.report);
        let mut scripts = |own| {
            let statements = [self.statements(element, own, None), self.statements(element, "_post", None)].concat();
            Node::steps(statements.into_iter().map(Node::statement))
        };
        let (on_success, on_failure) = (scripts("_onSuccess"), scripts("_onFailure"));
        if on_success.constant().is_some() && on_failure.constant().is_some() {
            return self.preconditioned(element, parent);
        }
        let skipped = self.may_skip(element, 0).then(|| self.helper_var(element, "skipped", "bool"));
        let mark = skipped.as_ref().map_or(Node::answer(true), |flag| Node::statement(format!("{flag} = true")));
        let node = self.preconditioned(element, Parent { skipped: &mark, ..parent });
        let on_success = match &skipped {
            Some(flag) => Node::choose(flag, parent.skipped.clone(), on_success),
            None => on_success,
        };
        let on_failure =
            if on_failure.constant().is_some() { Node::answer(false) } else { on_failure.wrapped("ForceFailure") };
        let reset = skipped.map(|flag| Node::statement(format!("{flag} = false")));
        Node::steps(reset.into_iter().chain([node.or(on_failure), on_success]))
    }

    fn preconditioned(&mut self, element: &'a Element, parent: Parent) -> Node {
        let holds = self.test(element, "_while");
        let recheck = both(parent.recheck, holds.as_ref().map_or("true", |test| &test.text));
        let mut node = self.bare(element, Parent { recheck: &recheck, ..parent });
        node = self.noticing_halts(element, node);
        if let Some(test) = holds {
            node = match parent.skipped.constant() {
                Some(false) => node.guard(test.text),
                Some(true) => Node::group("ReactiveSelector", vec![Node::check(test.negated().text), node]),
                None => {
                    let stopped = self.helper_var(element, "stopped", "bool");
                    let stop = Node::check(test.negated().text).then(format!("{stopped} = true"));
                    Node::steps([
                        Node::statement(format!("{stopped} = false")),
                        Node::group("ReactiveSelector", vec![stop, node]),
                        Node::choose(stopped, parent.skipped.clone(), Node::answer(true)),
                    ])
                }
            };
        }
        // From the last to be looked at to the first.
        let answers = [
            ("_skipIf", parent.skipped.clone()),
            ("_successIf", Node::answer(true)),
            ("_failureIf", Node::answer(false)),
        ];
        for (attribute, answer) in answers {
            if let Some(test) = self.test(element, attribute) {
                node = Node::choose(test.negated().text, node, answer);
            }
        }
        node
    }

    /// A `Scope`'s `exit` also runs after an ordinary end, so a var tells the two apart.
    fn noticing_halts(&mut self, element: &Element, node: Node) -> Node {
        if element.get("_onHalted").is_none_or(|script| script.trim().is_empty()) {
            return node;
        }
        let running = self.helper_var(element, "running", "bool");
        let earlier_accesses = self.accesses.len();
        let exit = self.statements(element, "_onHalted", Some(&Code::atom(&running, Type::Bool)));
        self.note_halt_script(element, earlier_accesses);
        let ended = format!("{running} = false");
        let run = node.then(&ended).or(Node::statement(&ended).wrapped("ForceFailure"));
        let enter = Value::list([Value::text(format!("{running} = true"))]);
        run.inside("Scope", [("enter", enter), ("exit", Value::list(exit.into_iter().map(Value::text)))])
    }

    /// Whether the element can answer SKIPPED. Most parents do when all their children have.
    pub(super) fn may_skip(&self, element: &Element, depth: usize) -> bool {
        let has = |attribute| element.get(attribute).is_some_and(|script| !script.trim().is_empty());
        let says = |port, value: &str| element.get(port).is_some_and(|given| given.trim().eq_ignore_ascii_case(value));
        let id = model::id(element);
        if has("_skipIf") || has("_while") || says("else", "SKIPPED") || id == "SkipUnlessUpdated" {
            return true;
        }
        if id == "RunOnce" && !says("then_skip", "false") && !says("then_skip", "0") {
            return true;
        }
        if let Some(tree) = self.project.tree(id).filter(|_| self.project.is_subtree(element)) {
            let known = self.skipping_trees.borrow().get(id).copied();
            return known.unwrap_or_else(|| {
                // A tree that is inside itself is reported elsewhere; this ends the search.
                self.skipping_trees.borrow_mut().insert(&tree.id, false);
                let skips = depth < DEEPEST && self.may_skip(&tree.element.children[0], depth + 1);
                self.skipping_trees.borrow_mut().insert(&tree.id, skips);
                skips
            });
        }
        let mut children = element.children.iter().map(|child| self.may_skip(child, depth + 1));
        match id {
            "RecoveryNode" => return children.next() == Some(true),
            "TryCatch" => return children.rev().skip(1).all(|skips| skips),
            _ => {}
        }
        let picks_one = id.starts_with("Switch") || id.ends_with("Else");
        if picks_one { children.any(|skips| skips) } else { children.len() > 0 && children.all(|skips| skips) }
    }

    /// For a decorator that is skipped when its child is. `wrap` builds it from the child; it must end at once, with
    /// `result`, when the child gives `answer`.
    pub(super) fn passing_on_skips(
        &mut self,
        element: &'a Element,
        parent: Parent,
        (answer, result): (bool, bool),
        wrap: impl FnOnce(&mut Self, Node) -> Node,
    ) -> Node {
        let child = &element.children[0];
        if !self.may_skip(child, 0) || parent.skipped.constant() == Some(result) {
            let child = self.node(child, parent.for_child(&Node::answer(answer)));
            return wrap(self, child);
        }
        let flag = self.helper_var(element, "skipped", "bool");
        let mark = Node::statement(format!("{flag} = true"));
        let mark = if answer { mark } else { mark.wrapped("ForceFailure") };
        let child = self.node(child, parent.for_child(&mark));
        let body = wrap(self, child);
        let after = Node::choose(&flag, parent.skipped.clone(), Node::answer(result));
        let body = if result { Node::steps([body, after]) } else { body.or(after) };
        Node::steps([Node::statement(format!("{flag} = false")), body])
    }

    /// The children of a sequence (`moves_on` is true) or a fallback, which moves on from a child that is skipped and
    /// is itself skipped if all are. If that takes counting, a first and a last child are added.
    /// `translate` is given each child, and what it must know of this parent.
    pub(super) fn counting_skips(
        &mut self,
        element: &'a Element,
        parent: Parent,
        moves_on: bool,
        mut translate: impl FnMut(&mut Self, &'a Element, Parent) -> Node,
    ) -> Vec<Node> {
        let children = &element.children;
        let neutral = |node: Node| if moves_on { node } else { node.wrapped("ForceFailure") };
        if !children.iter().all(|child| self.may_skip(child, 0)) || parent.skipped.constant() == Some(moves_on) {
            return children
                .iter()
                .map(|child| translate(self, child, parent.for_child(&Node::answer(moves_on))))
                .collect();
        }
        let skips = self.helper_var(element, "skips", "int");
        let count = neutral(Node::statement(format!("{skips} += 1")));
        let mut nodes = vec![neutral(Node::statement(format!("{skips} = 0")))];
        nodes.extend(children.iter().map(|child| translate(self, child, parent.for_child(&count))));
        nodes.push(Node::choose(
            format!("{skips} == {}", children.len()),
            parent.skipped.clone(),
            Node::answer(moves_on),
        ));
        nodes
    }

    /// For a control that gives `answer` when all its children are skipped, where the original is skipped itself.
    pub(super) fn refuse_if_skip_matters(&mut self, element: &Element, parent: Parent, answer: bool) {
        if element.children.iter().all(|child| self.may_skip(child, 0)) && parent.skipped.constant() != Some(answer) {
            let message = "all the children of this can be skipped at once, which etho cannot pass on from here; give it \
                           a child that is never skipped";
            self.report.untranslatable(element.place, message);
        }
    }

    /// A child of a parent that throws an exception if it is skipped.
    pub(super) fn never_skipped(&mut self, child: &'a Element, parent: Parent) -> Node {
        if self.may_skip(child, 0) {
            self.report.untranslatable(child.place, "this can be skipped, and then its parent throws an exception");
        }
        self.node(child, parent)
    }
}

/// The condition that two hold.
pub(super) fn both(first: &str, second: &str) -> String {
    match (first, second) {
        ("true", only) | (only, "true") => only.to_owned(),
        ("false", _) | (_, "false") => "false".to_owned(),
        _ => format!("({first}) && ({second})"),
    }
}
