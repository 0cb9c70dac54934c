//! Prints a timeline and explanations, as text or as JSON.

use etho_compiler::Location;
use etho_compiler::ir::{NodeKind, Span, Subject};
use etho_debugger::{CallKind, Explanation, Mark, Reason, Think};
use serde_json::{Value, json};

use crate::terminal::{self, count};

pub struct Answer<'a> {
    /// Up to `think`, which is the one asked about.
    pub thinks: &'a [Think],
    pub think: &'a Think,
    /// For a test: how many ticks there had been by the end of each step.
    pub step_ends: Option<Vec<usize>>,
    pub notes: Vec<String>,
    /// How many thinks the timeline shows, if there is one.
    pub timeline: Option<usize>,
    pub explanations: Vec<Explanation>,
}

impl Answer<'_> {
    pub fn as_text(&self) {
        self.notes.iter().flat_map(|note| note.lines()).for_each(terminal::note);
        let who = self.think.entity.map(|entity| format!(" #{entity}")).unwrap_or_default();
        let mut lines = vec![format!(
            "{}{who} at {} s ({})",
            self.think.behavior.name,
            seconds(self.think),
            self.moment(self.think)
        )];
        if let Some((skipped, entries)) = self.eventful().filter(|(_, entries)| !entries.is_empty()) {
            lines.push(String::new());
            lines.extend(
                (skipped > 0).then(|| format!("({} before these; `--last` shows more)", count(skipped, "think"))),
            );
            let heads: Vec<_> =
                entries.iter().map(|(think, _)| (format!("{:.3} s", seconds(think)), self.moment(think))).collect();
            let (time, moment) = heads.last().map_or((0, 0), |(time, moment)| (time.len(), moment.len()));
            let line = |((at, when), (_, what)): (&(String, String), &(&Think, Vec<String>))| {
                format!("{at:>time$}  {when:moment$}  {}", what.join("; "))
            };
            lines.extend(heads.iter().zip(&entries).map(line));
        }
        for explanation in &self.explanations {
            lines.extend([String::new(), format!("{}{}", explanation.headline, self.origin(None, explanation.span))]);
            explanation.reasons.iter().for_each(|reason| self.write(reason, 1, &mut lines));
        }
        terminal::lines(lines);
    }

    fn write(&self, reason: &Reason, depth: usize, lines: &mut Vec<String>) {
        let untold = reason.values.iter().filter(|(name, _)| !reason.text.contains(&format!("`{name}`")));
        let values: Vec<String> = untold.map(|(name, value)| format!("{name} = {value}")).collect();
        let values = if values.is_empty() { String::new() } else { format!(" [{}]", values.join(", ")) };
        lines.push(format!(
            "{}- {}{values}{}",
            "  ".repeat(depth),
            reason.text,
            self.origin(reason.think, reason.span)
        ));
        reason.reasons.iter().for_each(|inner| self.write(inner, depth + 1, lines));
    }

    pub fn as_json(&self) {
        let explanation = |it: &Explanation| {
            let reasons: Vec<Value> = it.reasons.iter().map(|reason| self.reason(reason)).collect();
            let mark = it.subject.and_then(|subject| self.think.mark(subject)).map(Mark::name);
            let fields = json!({
                "subject": it.title, "mark": mark, "happened": it.happened, "headline": it.headline, "reasons": reasons,
            });
            self.located(fields, None, it.span)
        };
        let entry =
            |(think, what): (&Think, Vec<String>)| json!({"at": seconds(think), "tick": think.tick, "happened": what});
        terminal::out_json(&json!({
            "behavior": self.think.behavior.name,
            "entity": self.think.entity,
            "at": seconds(self.think),
            "tick": self.think.tick,
            "notes": self.notes,
            "timeline": self.eventful().map(|(_, entries)| entries.into_iter().map(entry).collect::<Value>()),
            "explanations": self.explanations.iter().map(explanation).collect::<Value>(),
        }));
    }

    fn reason(&self, reason: &Reason) -> Value {
        let values: Value =
            reason.values.iter().map(|(name, value)| json!({"name": name, "value": value.to_string()})).collect();
        let (think, reasons): (_, Value) =
            (self.numbered(reason.think), reason.reasons.iter().map(|it| self.reason(it)).collect());
        let fields = json!({
            "text": reason.text, "at": seconds(think), "tick": think.tick, "values": values, "reasons": reasons,
        });
        self.located(fields, reason.think, reason.span)
    }

    fn located(&self, mut fields: Value, think: Option<usize>, span: Option<Span>) -> Value {
        let location = self.locate(think, span);
        fields["file"] = json!(location.as_ref().map(Location::file));
        fields["line"] = json!(location.as_ref().map(Location::line));
        fields["column"] = json!(location.as_ref().map(Location::column));
        fields
    }

    fn numbered(&self, number: Option<usize>) -> &Think {
        number.map_or(self.think, |number| &self.thinks[number - self.thinks[0].number])
    }

    fn locate(&self, think: Option<usize>, span: Option<Span>) -> Option<Location> {
        span.map(|span| self.numbered(think).version.files().locate(span))
    }

    fn origin(&self, think: Option<usize>, span: Option<Span>) -> String {
        self.locate(think, span).map(|at| format!("  {}:{}", at.file(), at.line())).unwrap_or_default()
    }

    fn moment(&self, think: &Think) -> String {
        match &self.step_ends {
            Some(ends) => format!("step {}", ends.partition_point(|&end| end <= think.tick) + 1),
            None => format!("tick {}", think.tick),
        }
    }

    /// The last thinks in which something happened, and how many such came before them.
    #[allow(clippy::type_complexity)]
    fn eventful(&self) -> Option<(usize, Vec<(&Think, Vec<String>)>)> {
        let most = self.timeline?;
        let all = self.thinks.iter().map(|think| (think, happenings(think))).filter(|(_, what)| !what.is_empty());
        let mut entries: Vec<_> = all.collect();
        Some((entries.drain(..entries.len().saturating_sub(most)).count(), entries))
    }
}

fn seconds(think: &Think) -> f64 {
    think.now as f64 / 1e6
}

/// Its events, transitions, new plans, calls other than queries, and faults.
fn happenings(think: &Think) -> Vec<String> {
    let kind = |node| think.behavior.node(node).map(|node| &node.kind);
    let events = think.events.iter().map(|event| format!("event {event}"));
    let transitions = think.marks.iter().filter_map(|(&subject, &mark)| {
        let (Subject::Transition(node, source, position), Mark::Taken) = (subject, mark) else { return None };
        let NodeKind::Machine(machine) = kind(node)? else { return None };
        let source = &machine.states[source as usize];
        let targets =
            source.transitions[position as usize].targets.iter().map(|&to| &*machine.states[to as usize].name);
        let targets = targets.collect::<Vec<_>>().join(", ");
        (!targets.is_empty()).then(|| format!("{} → {targets}", source.name).trim_start().to_owned())
    });
    let plans = think.plans.iter().filter(|plan| plan.is_new).filter_map(|plan| {
        let NodeKind::Planner(planner) = kind(plan.node)? else { return None };
        Some(format!("plan [{}] for {}", plan.adopted_names.join(", "), planner.goals[plan.goal as usize].name))
    });
    let calls = think.calls.iter().filter(|call| call.kind != CallKind::Query).map(ToString::to_string);
    let faults = think.faults.iter().map(|fault| format!("fault: {}", fault.message));
    events.chain(transitions).chain(plans).chain(calls).chain(faults).collect()
}
