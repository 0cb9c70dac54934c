//! Refuses `_onHalted` scripts whose order matters.
//!
//! BehaviorTree.CPP halts children that run side by side from the first to the last, and etho from the last to the first.

use std::collections::BTreeMap;

use etho_syntax::Span;

use super::{Translator, model};
use crate::xml::Element;

/// The controls of which several children can be running.
const SIDE_BY_SIDE: [&str; 4] = ["Parallel", "ParallelAll", "PipelineSequence", "NonblockingSequence"];

/// A use of a blackboard entry.
#[derive(Clone, PartialEq)]
pub(super) struct Access {
    pub entry: String,
    /// Tells the entry from others of its name, and is the same under each name that subtrees give it.
    pub slot: String,
    pub is_write: bool,
}

pub(super) struct HaltScript {
    source: String,
    accesses: Vec<Access>,
    place: Span,
    /// The outermost element around it whose translation is finished. `None` until its own is.
    branch: Option<Span>,
}

impl Translator<'_> {
    /// Notes the element's `_onHalted`, which has made the accesses from `first_access` on.
    pub(super) fn note_halt_script(&mut self, element: &Element, first_access: usize) {
        let accesses = self.accesses.split_off(first_access);
        if let Some(script) = element.attribute("_onHalted") {
            let source = script.value.split_whitespace().collect();
            self.halt_scripts.push(HaltScript { source, accesses, place: script.place, branch: None });
        }
    }

    /// For an element that has just been translated, with the scripts from `first` on. Two scripts that are the same
    /// give the same result in either order.
    pub(super) fn check_halt_order(&mut self, element: &Element, first: usize) {
        let scripts = &mut self.halt_scripts[first..];
        if SIDE_BY_SIDE.contains(&model::id(element)) {
            let mut uses: BTreeMap<&str, Vec<(&HaltScript, &Access)>> = BTreeMap::new();
            for script in scripts.iter().filter(|script| script.branch.is_some()) {
                script.accesses.iter().for_each(|access| uses.entry(&access.slot).or_default().push((script, access)));
            }
            let differ = |a: &HaltScript, b: &HaltScript| a.source != b.source || a.accesses != b.accesses;
            let conflict = uses.values().find_map(|uses| {
                // Where all are the same, as a counter's are, there is no need to compare each pair.
                uses.iter().find(|(script, _)| differ(script, uses[0].0))?;
                uses.iter().filter(|(_, access)| access.is_write).find(|(writer, _)| {
                    uses.iter().any(|(other, _)| other.branch != writer.branch && differ(other, writer))
                })
            });
            if let Some((script, Access { entry, .. })) = conflict {
                let message = format!(
                    "this sets `{entry}`, which an `_onHalted` in another child of the `{}` uses, and etho would run \
                     the two in the opposite order; give each its own entry",
                    model::id(element)
                );
                self.report.untranslatable(script.place, message);
            }
        }
        scripts.iter_mut().for_each(|script| script.branch = Some(element.place));
    }
}
