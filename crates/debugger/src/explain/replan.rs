//! What ended a planner's plan.

use etho_compiler::ir::NodeKind;
use etho_runtime::{Status, TraceKind};

use super::{Context, PlannerContext, Reason};
use crate::{Mark, Plan};

impl<'a> PlannerContext<'a> {
    /// The same planner in another think.
    pub fn in_think(self, cx: Context<'a>) -> Option<Self> {
        let node = cx.node(self.node.id);
        if let NodeKind::Planner(planner) = &node.kind { Some(Self { cx, node, planner }) } else { None }
    }

    /// The plan that had steps left when this think began.
    pub fn old_plan(self) -> Option<&'a Plan> {
        self.in_think(self.cx.history().nth(1)?)?.plan().filter(|plan| !plan.steps.is_empty())
    }

    /// What ended the plan before the one that this think has adopted, however long ago.
    pub fn end_of_last_plan(self) -> Option<Reason> {
        let mut earlier = self.cx.history().skip(1).map_while(|cx| self.in_think(cx));
        self.end_before_step().or_else(|| earlier.find_map(|it| it.end_after_step().or_else(|| it.end_before_step())))
    }

    /// Why the plan that this think began with was not carried on.
    pub fn end_before_step(self) -> Option<Reason> {
        let (cx, id) = (self.cx, self.node.id);
        let goal = match cx.history().nth(1) {
            Some(_) => self.old_plan()?.goal,
            None => self.goals().find(|&goal| cx.trace.was_active(self.goal(goal)))?,
        };
        let (title, when) = (cx.title(self.goal(goal)), cx.when());
        let say = |cause: &str| cx.say(self.goal(goal), format!("the old plan, for {title}, ended {when}{cause}"));
        let caused = |cause: Reason| say("").because(cause).summary_after(&format!("the plan for {title} ended"));
        let Some(visit) = cx.visit(self.node) else {
            return Some(say(", as the planner was aborted").with([cx.why_not_reached(self.node)]));
        };
        if visit.is_fresh {
            return Some(say(", as the planner was aborted and started again"));
        } else if let Some((false, condition)) = self.when(goal) {
            let text = format!("{title} no longer {}", cx.tense("applies", "applied"));
            let summary = format!("{text}: {}", condition.summary);
            return Some(say("").with([cx.say(self.goal(goal), text).with([condition])]).summary(summary));
        } else if let Some(broken) = self.why_broken(goal) {
            return Some(broken);
        }
        let (other, _) = cx.trace.adoption(id).filter(|&(other, _)| other < goal)?;
        let text = format!("{}, which is listed before it, took over", cx.title(self.goal(other)));
        Some(caused(cx.say(self.goal(other), text).with(self.when(other).map(|(_, condition)| condition))))
    }

    /// Why the plan that this think pursued did not outlast it.
    fn end_after_step(self) -> Option<Reason> {
        let (cx, goal) = (self.cx, self.pursued()?);
        let (title, when) = (cx.title(self.goal(goal)), cx.when());
        let say =
            |cause: String| cx.say(self.goal(goal), format!("the old plan, for {title}, ended {when}, as {cause}"));
        let step = (0..).zip(&self.planner.actions).find_map(|(at, it)| Some((at, &it.run, cx.status(&it.run)?)));
        let was_aborted = cx.trace.last(self.node.id, TraceKind::Aborted).is_some() && self.plan().is_none();
        match step {
            Some((action, run, Status::Failure)) => {
                Some(say(format!("its step {} failed", self.name(action))).because(cx.failure(run)))
            }
            _ if cx.think.mark(self.goal(goal)) == Some(Mark::Succeeded)
                && cx.status(self.node) == Some(Status::Success) =>
            {
                Some(say("the goal was met".into()).with(self.want(goal)))
            }
            _ if was_aborted && cx.is_aborted_after_tick(self.node) => {
                Some(say("the planner was aborted".into()).with([cx.why_aborted(self.node)]))
            }
            Some((action, _, Status::Success)) if self.plan().is_some_and(|plan| plan.steps.is_empty()) => {
                let cause = format!("its last step, {}, was done without meeting the goal", self.name(action));
                Some(say(cause).with(self.want(goal)))
            }
            _ => None,
        }
    }
}
