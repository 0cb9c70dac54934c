//! The items of a behavior tree.

use etho_compiler::ir::{Category, Contents, Node, NodeKind, Statement};
use etho_compiler::spell::Speller;

use super::{Builder, Item, Kind, Subject};

impl<'a> Builder<'a> {
    pub(super) fn node(&mut self, node: &'a Node, parent: Option<usize>, speller: Speller<'a>) -> usize {
        let (kind, title, details) = self.describe(node, speller);
        let item = self.add(parent, Item::new(Subject::Node(node.id), node.span, kind, title, details));
        let mut children = node.children();
        if matches!(node.kind, NodeKind::ForEach { .. }) {
            children.truncate(1);
        }
        if !self.opens(item, kind.holds_children() || !children.is_empty()) {
            return item;
        }
        match node.kind.facts().contents {
            Contents::Machine(machine) => self.machine(node, machine, item, speller.machine(machine)),
            Contents::Utility(utility) => self.utility(node.id, utility, item, speller),
            Contents::Planner(planner) => self.planner(node.id, planner, item, speller.planner(planner)),
            contents @ (Contents::Arguments(_)
            | Contents::Nodes(_)
            | Contents::Branches(..)
            | Contents::Choices(_)
            | Contents::Bindings(..)) => {
                for (index, child) in children.into_iter().enumerate() {
                    let child = self.node(child, Some(item), speller);
                    self.outline.items[child].role = role(contents, index, speller);
                }
            }
        }
        item
    }

    fn describe(&self, node: &Node, speller: Speller) -> (Kind, String, Vec<String>) {
        let facts = node.kind.facts();
        let kind = match facts.category {
            Category::Condition => Kind::Condition,
            Category::Action => Kind::Action,
            Category::Leaf => Kind::Leaf,
            Category::Composite => Kind::Composite,
            Category::Decorator => Kind::Decorator,
            Category::Name => Kind::Name,
            Category::Machine => Kind::Machine,
            Category::Utility => Kind::Utility,
            Category::Planner => Kind::Planner,
        };
        let fields = facts.statements.iter().filter(|(field, _)| !field.is_empty());
        let mut details: Vec<String> =
            fields.flat_map(|(field, statements)| lines(field, statements, speller)).collect();
        details.extend(facts.name.filter(|_| kind != Kind::Name).map(|key| format!("key {key}")));
        details.extend(node.utility().into_iter().flat_map(|utility| super::utility::settings(node, utility, speller)));
        details.extend(node.planner().into_iter().flat_map(|planner| super::planner::settings(planner, speller)));
        if let Contents::Bindings(bind, _) = facts.contents {
            let name = |local: u32| &self.behavior.locals[local as usize].name;
            details.extend(bind.iter().map(|(local, value)| format!("{} = {}", name(*local), speller.expr(value))));
        }
        (kind, speller.caption(node), details)
    }
}

/// A line for each statement, each starting with its field's name.
pub fn lines(field: &str, statements: &[Statement], speller: Speller) -> Vec<String> {
    statements.iter().map(|statement| format!("{field} {}", speller.statement(statement))).collect()
}

fn role(parent: Contents, index: usize, speller: Speller) -> Option<String> {
    match parent {
        Contents::Branches(..) => Some(if index == 0 { "then" } else { "else" }.into()),
        Contents::Choices(choices) => Some(speller.expr(&choices[index].weight)),
        _ => None,
    }
}
