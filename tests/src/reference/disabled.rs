//! Disabled parts: a list leaves them out, and a disabled node anywhere else is `Succeed`.

use etho_compiler::model::{Consideration, PlanAction, Source, State};

use super::node::remove_disabled;

/// Rewrites a source to one without disabled parts.
pub(super) fn remove_from(source: &mut Source) {
    source.root.iter_mut().chain(source.trees.values_mut()).for_each(remove_disabled);
    source.action_sets.values_mut().for_each(actions);
}

pub(super) fn state(written: &mut State) {
    written.transitions.retain(|transition| !transition.disabled);
    written.run.iter_mut().for_each(remove_disabled);
    written.states.iter_mut().for_each(state);
}

pub(super) fn considerations(written: &mut Vec<Consideration>) {
    written.retain(|consideration| !consideration.disabled);
}

pub(super) fn actions(written: &mut Vec<PlanAction>) {
    written.retain(|action| !action.disabled);
    written.iter_mut().flat_map(|action| &mut action.run).for_each(remove_disabled);
}
