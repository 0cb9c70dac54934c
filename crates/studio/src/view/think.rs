//! One think, and the answers to "why?" about it.

use std::collections::BTreeMap;

use etho_compiler::ir::{Behavior, Span, Subject, Type};
use etho_compiler::spell::{call_text, joined};
use etho_debugger::{Reason, Think, explain};
use etho_scenario::Datum;

use super::chart::{Chart, Charts};
use super::seconds;
use crate::protocol::{self, Explanation, KeyValue, LogEntry, Plan, RunningAction, Score, ThinkTime};

/// `before` is the think before it, to tell which keys have changed.
pub fn think(think: &Think, before: Option<&Think>, chart: &Chart) -> protocol::Think {
    let key = |subject| chart.key(subject).map(String::from);
    let behavior = &*think.behavior;
    let values = behavior.keys.iter().zip(&think.keys).map(|(key, datum)| {
        let earlier =
            before.and_then(|it| it.behavior.keys.iter().zip(&it.keys).find(|(known, _)| known.name == key.name));
        let text = spelt(datum, key.ty, behavior);
        let has_changed =
            earlier.is_some_and(|(old, datum)| before.is_some_and(|it| spelt(datum, old.ty, &it.behavior) != text));
        (key.name.clone(), KeyValue { text, has_changed })
    });
    let marks = think.marks.iter().filter_map(|(&subject, mark)| Some((key(subject)?, mark.name())));
    // With `each`, the element that runs stands for its option, or else the best: it is inserted last.
    let (mut scores, mut ranked) = (BTreeMap::new(), Vec::from_iter(&think.scores));
    ranked.sort_by(|a, b| a.is_chosen.cmp(&b.is_chosen).then(a.score.total_cmp(&b.score)));
    for score in ranked {
        let barred = score.barred.map(|by| if by == "each" { "empty list" } else { by });
        let option = Score {
            score: Some(score.score),
            input: None,
            barred,
            element: score.element.as_ref().map(Datum::to_string),
        };
        let considered = score.considered.iter().map(|it| {
            let subject = Subject::Consideration(score.node, score.option, it.consideration);
            (subject, Score { score: Some(it.score), input: Some(it.input), barred: None, element: None })
        });
        let all = [(Subject::Option(score.node, score.option), option)].into_iter().chain(considered);
        scores.extend(all.filter_map(|(subject, value)| Some((key(subject)?, value))));
    }
    let entry = |kind: &str, text, node: Option<u32>| LogEntry {
        kind: kind.to_lowercase(),
        text,
        key: node.map(Subject::Node).and_then(key),
    };
    let events = think.events.iter().map(|event| entry("event", event.to_string(), None));
    let calls = think.calls.iter().map(|it| entry(&format!("{:?}", it.kind), it.to_string(), it.node));
    let faults = think.faults.iter().map(|fault| entry("fault", fault.message.clone(), None));
    let running = think.running.iter().map(|it| RunningAction {
        name: it.name.clone(),
        text: it.to_string(),
        key: key(Subject::Node(it.node)),
    });
    let plans = think.plans.iter().map(|plan| Plan {
        goal: key(Subject::Goal(plan.node, plan.goal)),
        steps: plan.steps.iter().filter_map(|&step| key(Subject::Action(plan.node, step))).collect(),
    });
    protocol::Think {
        number: think.number,
        seconds: seconds(think.now),
        version: chart.number,
        behavior: behavior.name.clone(),
        values: values.collect(),
        marks: marks.collect(),
        scores,
        log: events.chain(calls).chain(faults).collect(),
        running: running.collect(),
        plans: plans.collect(),
    }
}

/// A value as it can be typed into the sandbox.
pub fn spelt(datum: &Datum, ty: Type, behavior: &Behavior) -> String {
    match (datum, ty) {
        (Datum::List(elements), _) => {
            format!("[{}]", joined(elements.iter().map(|it| spelt(it, ty, behavior))))
        }
        (Datum::Record(fields), Type::Record(record)) => call_text(&behavior.records[record as usize].name, fields),
        _ => datum.to_string(),
    }
}

pub fn why(thinks: &[Think], index: usize, subject: Subject, charts: &mut Charts) -> Explanation {
    let explanation = explain(thinks, index, subject);
    let reasons = explanation.reasons.iter().map(|it| reason(it, thinks, &thinks[index], charts)).collect();
    Explanation { happened: explanation.happened, headline: explanation.headline, reasons }
}

fn reason(reason: &Reason, thinks: &[Think], asked: &Think, charts: &mut Charts) -> protocol::Reason {
    let earlier = reason.think.and_then(|number| thinks.get(number.checked_sub(thinks[0].number)?));
    let think = earlier.unwrap_or(asked);
    let (chart, newest) = (charts.of(&think.version, &think.behavior.name), charts.newest(&think.behavior.name));
    // The editor holds the newest text, in which an older version's places may be anywhere.
    let is_current = |span: &Span| {
        let (own, newest) = (think.version.files(), newest.as_ref().map(|chart| chart.version.files()));
        newest.is_some_and(|files| {
            (0..)
                .zip(files.paths())
                .any(|(file, path)| path == own.path(span.file) && files.text(file) == own.text(span.file))
        })
    };
    protocol::Reason {
        text: reason.text.clone(),
        key: reason.subject.and_then(|subject| chart.as_ref()?.key(subject).map(String::from)),
        place: reason.span.filter(is_current).map(|span| (&think.version.files().locate(span)).into()),
        think: earlier
            .filter(|it| it.number != asked.number)
            .map(|it| ThinkTime { number: it.number, seconds: seconds(it.now) }),
        values: reason.values.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
        reasons: reason.reasons.iter().map(|inner| self::reason(inner, thinks, asked, charts)).collect(),
    }
}
