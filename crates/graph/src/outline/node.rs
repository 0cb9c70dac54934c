//! The items of a behavior tree.

use etho_compiler::ir::{Node, NodeKind, Statement};
use etho_compiler::spell::Speller;

use super::{Builder, Item, Kind, Subject};

impl<'a> Builder<'a> {
    pub(super) fn node(&mut self, node: &'a Node, parent: Option<usize>, speller: Speller<'a>) -> usize {
        let (kind, title, details) = self.describe(&node.kind, speller);
        let item = self.add(parent, Item::new(Subject::Node(node.id), node.span, kind, title, details));
        let children = node.children();
        if !self.opens(item, kind.holds_children() || !children.is_empty()) {
            return item;
        }
        match &node.kind {
            NodeKind::Machine(machine) => self.machine(node, machine, item, speller.machine(machine)),
            NodeKind::Utility(utility) => self.utility(node.id, utility, item, speller),
            NodeKind::Planner(planner) => self.planner(node.id, planner, item, speller.planner(planner)),
            kind => {
                for (index, child) in children.into_iter().enumerate() {
                    let child = self.node(child, Some(item), speller);
                    self.outline.items[child].role = role(kind, index, speller);
                }
            }
        }
        item
    }

    fn describe(&self, node: &NodeKind, speller: Speller) -> (Kind, String, Vec<String>) {
        use NodeKind::*;
        let spell = |expr| speller.expr(expr);
        let (kind, title) = match node {
            Check(when) => (Kind::Condition, format!("Check {}", spell(when))),
            Guard { when, .. } => (Kind::Condition, format!("Guard {}", spell(when))),
            Action(action, args) => (Kind::Action, speller.call(&self.behavior.actions[*action as usize], args)),
            Statement(statement) => (Kind::Leaf, speller.statement(statement)),
            Wait(seconds) => (Kind::Leaf, format!("Wait {} s", spell(seconds))),
            Succeed => (Kind::Leaf, "Succeed".into()),
            Fail => (Kind::Leaf, "Fail".into()),
            Idle => (Kind::Leaf, "Idle".into()),
            Tree { name, .. } => (Kind::Name, format!("tree {name}")),
            Named(name, _) => (Kind::Name, name.clone()),
            Sequence(_) => (Kind::Composite, "Sequence".into()),
            Selector(_) => (Kind::Composite, "Selector".into()),
            ReactiveSequence(_) => (Kind::Composite, "ReactiveSequence".into()),
            ReactiveSelector(_) => (Kind::Composite, "ReactiveSelector".into()),
            Parallel(_) => (Kind::Composite, "Parallel".into()),
            Race(_) => (Kind::Composite, "Race".into()),
            Random(_) => (Kind::Composite, "Random".into()),
            Quorum { need, .. } => (Kind::Composite, format!("Quorum of {}", spell(need))),
            If { when, .. } => (Kind::Composite, format!("If {}", spell(when))),
            Invert(_) => (Kind::Decorator, "Invert".into()),
            ForceSuccess(_) => (Kind::Decorator, "ForceSuccess".into()),
            ForceFailure(_) => (Kind::Decorator, "ForceFailure".into()),
            Once(_) => (Kind::Decorator, "Once".into()),
            Scope { .. } => (Kind::Decorator, "Scope".into()),
            Repeat { times: None, .. } => (Kind::Decorator, "Repeat".into()),
            Retry { times: None, .. } => (Kind::Decorator, "Retry".into()),
            Repeat { times: Some(times), .. } => (Kind::Decorator, format!("Repeat {} times", spell(times))),
            Retry { times: Some(times), .. } => (Kind::Decorator, format!("Retry {} times", spell(times))),
            Timeout { seconds, .. } => (Kind::Decorator, format!("Timeout {} s", spell(seconds))),
            Cooldown { seconds, .. } => (Kind::Decorator, format!("Cooldown {} s", spell(seconds))),
            Every { seconds, .. } => (Kind::Decorator, format!("Every {} s", spell(seconds))),
            Claim { token, .. } => (Kind::Decorator, format!("Claim {}", self.behavior.tokens[*token as usize].name)),
            Machine(_) => (Kind::Machine, "Machine".into()),
            Utility(_) => (Kind::Utility, "Utility".into()),
            Planner(_) => (Kind::Planner, "Planner".into()),
        };
        let details = match node {
            Scope { enter, exit, .. } => [lines("enter", enter, speller), lines("exit", exit, speller)].concat(),
            Every { statements, .. } => lines("do", statements, speller),
            Cooldown { key: Some(key), .. } => vec![format!("key {key}")],
            Utility(utility) => super::utility::settings(utility, speller),
            _ => Vec::new(),
        };
        (kind, title, details)
    }
}

/// A line for each statement, each starting with its field's name.
pub fn lines(field: &str, statements: &[Statement], speller: Speller) -> Vec<String> {
    statements.iter().map(|statement| format!("{field} {}", speller.statement(statement))).collect()
}

fn role(parent: &NodeKind, index: usize, speller: Speller) -> Option<String> {
    match parent {
        NodeKind::If { .. } => Some(if index == 0 { "then" } else { "else" }.into()),
        NodeKind::Random(choices) => Some(speller.expr(&choices[index].weight)),
        _ => None,
    }
}
