//! Names for the parts of a behavior that a diagram shows and a trace speaks of.

use super::{Behavior, Node, NodeKind, Span};

/// A part of a behavior: the id of a node, then positions within that node, as in traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// A node.
    Node(u32),
    /// A machine and a state.
    State(u32, u32),
    /// A machine, a source state and a transition.
    Transition(u32, u32, u32),
    /// A utility node and an option.
    Option(u32, u32),
    /// A utility node, an option and a consideration.
    Consideration(u32, u32, u32),
    /// A planner and a goal.
    Goal(u32, u32),
    /// A planner and an action.
    Action(u32, u32),
}

impl Subject {
    /// The id of the node that it is or belongs to.
    pub fn node(self) -> u32 {
        use Subject::*;
        let (Node(node)
        | State(node, _)
        | Transition(node, ..)
        | Option(node, _)
        | Consideration(node, ..)
        | Goal(node, _)
        | Action(node, _)) = self;
        node
    }
}

impl Behavior {
    /// Every node, at the position of its id.
    pub fn nodes(&self) -> Vec<&Node> {
        let (mut all, mut rest) = (Vec::new(), Vec::from_iter(&self.root));
        while let Some(node) = rest.pop() {
            all.push(node);
            rest.extend(node.children().into_iter().rev());
        }
        all
    }

    pub fn node(&self, id: u32) -> Option<&Node> {
        let mut node = self.root.as_ref()?;
        while node.id != id {
            node = node.children().into_iter().rfind(|child| child.id <= id)?;
        }
        Some(node)
    }

    /// Where a subject is written. `None` if there is no such subject.
    pub fn span_of(&self, subject: Subject) -> Option<Span> {
        self.node(subject.node())?.span_of(subject)
    }

    /// Every subject, outer nodes first. A machine's state 0 is left out, since that is the node itself.
    pub fn subjects(&self) -> Vec<Subject> {
        let mut all = Vec::new();
        for Node { id, kind, .. } in self.nodes() {
            let count = |length: usize| 0..length as u32;
            all.push(Subject::Node(*id));
            match kind {
                NodeKind::Machine(machine) => {
                    for (number, state) in (0..).zip(&machine.states) {
                        all.extend((number > 0).then_some(Subject::State(*id, number)));
                        all.extend(count(state.transitions.len()).map(|it| Subject::Transition(*id, number, it)));
                    }
                }
                NodeKind::Utility(utility) => {
                    for (number, option) in (0..).zip(&utility.options) {
                        all.push(Subject::Option(*id, number));
                        all.extend(count(option.consider.len()).map(|it| Subject::Consideration(*id, number, it)));
                    }
                }
                NodeKind::Planner(planner) => {
                    all.extend(count(planner.goals.len()).map(|goal| Subject::Goal(*id, goal)));
                    all.extend(count(planner.actions.len()).map(|action| Subject::Action(*id, action)));
                }
                _ => {}
            }
        }
        all
    }
}

impl Node {
    /// As [`Behavior::span_of`], for a subject of this node.
    pub fn span_of(&self, subject: Subject) -> Option<Span> {
        Some(match (subject, &self.kind) {
            (Subject::Node(_), _) | (Subject::State(_, 0), NodeKind::Machine(_)) => self.span,
            (Subject::State(_, state), NodeKind::Machine(machine)) => machine.states.get(state as usize)?.span,
            (Subject::Transition(_, state, position), NodeKind::Machine(machine)) => {
                machine.states.get(state as usize)?.transitions.get(position as usize)?.span
            }
            (Subject::Option(_, option), NodeKind::Utility(utility)) => utility.options.get(option as usize)?.span,
            (Subject::Consideration(_, option, position), NodeKind::Utility(utility)) => {
                utility.options.get(option as usize)?.consider.get(position as usize)?.span
            }
            (Subject::Goal(_, goal), NodeKind::Planner(planner)) => planner.goals.get(goal as usize)?.span,
            (Subject::Action(_, action), NodeKind::Planner(planner)) => planner.actions.get(action as usize)?.span,
            _ => return None,
        })
    }
}
