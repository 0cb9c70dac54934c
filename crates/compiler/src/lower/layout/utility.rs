//! The state of a utility node: its options' deadlines, and the elements that they run for.

use etho_format::{Lifetime, PartKind, Type};

use super::{Layout, Within, is_no_time};
use crate::ir::{Answers, Each, Node, Utility};

impl Layout {
    pub(super) fn place_utility(&mut self, node: &Node, utility: &Utility, within: Within) -> u32 {
        if !is_no_time(&utility.min_time) {
            self.add_cell(within.parent, "min_time", Type::Moment, Lifetime::WhileRunning);
        }
        let mut tracks = within.track;
        for (index, option) in (0..).zip(&utility.options) {
            let part = self.add_part(PartKind::Option, &option.name, within.parent, (node.id, index), option.span);
            tracks = tracks.max(self.place(&option.run, Within { parent: part, ..within }));
            let run = self.node(&option.run);
            self.schema.parts[part as usize].running = run.running;
            if !is_no_time(&option.cooldown) {
                self.add_cooldown_timer(part, "cooldown");
            }
            let retries = run.outcomes.possible.has(Answers::FAILURE) && !is_no_time(&utility.retry_after);
            self.add_element_and_retries(part, option.each.as_ref(), retries, within);
        }
        tracks
    }

    /// For an option or a planner's action: the element that it runs for, and what leaves it out after it has failed.
    pub(in crate::lower) fn add_element_and_retries(
        &mut self,
        part: u32,
        each: Option<&Each>,
        retries: bool,
        within: Within,
    ) {
        let Some((each, (_, list))) = each.zip(self.list_of(each, within)) else {
            if retries {
                self.add_cooldown_timer(part, "retry");
            }
            return;
        };
        self.add_element(part, each.local, &list);
        if retries {
            self.add_failures(part, &list);
        }
    }
}
