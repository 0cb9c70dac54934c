//! The actions and goals of a planner, and which enables which.

use etho_compiler::analyse::{Enabling, enablings};
use etho_compiler::ir::{NodeKind, Planner};
use etho_compiler::spell::Speller;

use super::{Builder, Item, Kind, Link, LinkKind, Subject, setting};

impl<'a> Builder<'a> {
    pub(super) fn planner(&mut self, id: u32, planner: &'a Planner, frame: usize, speller: Speller<'a>) {
        let mut items = Vec::new();
        for (index, action) in (0..).zip(&planner.actions) {
            let needs = action.needs.as_ref().map(|needs| format!("needs {}", speller.expr(needs)));
            let effects = action.effects.iter().map(|effect| format!("sets {}", speller.effect(effect)));
            let settings = [
                setting("cost", speller.expr(&action.cost), "1"),
                setting("reward", speller.expr(&action.reward), "0"),
                setting("priority", speller.expr(&action.priority), "0"),
                setting("rank", action.rank.to_string(), "0"),
            ];
            let details = needs.into_iter().chain(effects).chain(settings.into_iter().flatten()).collect();
            let item = Item::new(Subject::Action(id, index), action.span, Kind::Step, &action.name, details);
            let item = self.add(Some(frame), item);
            if !matches!(action.run.kind, NodeKind::Succeed) && self.opens(item, true) {
                self.node(&action.run, Some(item), speller);
            }
            items.push(item);
        }
        for (index, goal) in (0..).zip(&planner.goals) {
            let when = goal.when.as_ref().map(|when| format!("when {}", speller.expr(when)));
            let details = when.into_iter().chain([format!("want {}", speller.expr(&goal.want))]).collect();
            let title = format!("goal {}", goal.name);
            items.push(
                self.add(Some(frame), Item::new(Subject::Goal(id, index), goal.span, Kind::Goal, title, details)),
            );
        }
        for Enabling { action, enabled, keys } in enablings(self.behavior, planner) {
            let Item { subject, span, .. } = self.outline.items[items[action]];
            let label = keys.iter().map(|&key| self.behavior.keys[key as usize].name.clone()).collect();
            // That an action may be repeated is not worth an arrow.
            if action != enabled {
                let (from, to) = (items[action], items[enabled]);
                self.outline.links.push(Link { subject, span, kind: LinkKind::Enables, from, to, label });
            }
        }
    }
}
