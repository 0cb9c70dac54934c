//! One think, and the answers to "why?" about it.

use etho_compiler::ir::{Behavior, Span, Subject, Type};
use etho_debugger::{Reason, Think, explain};
use etho_scenario::Datum;
use serde_json::{Map, Value, json};

use super::chart::{Chart, Charts};
use super::{number, place, seconds};

/// `before` is the think before it, to tell which keys have changed.
pub fn think(think: &Think, before: Option<&Think>, chart: &Chart) -> Value {
    let behavior = &*think.behavior;
    let values = behavior.keys.iter().zip(&think.keys).map(|(key, datum)| {
        let earlier =
            before.and_then(|it| it.behavior.keys.iter().zip(&it.keys).find(|(known, _)| known.name == key.name));
        let text = spelt(datum, key.ty, behavior);
        let has_changed =
            earlier.is_some_and(|(old, datum)| before.is_some_and(|it| spelt(datum, old.ty, &it.behavior) != text));
        (key.name.clone(), json!({"text": text, "hasChanged": has_changed}))
    });
    let marks =
        think.marks.iter().filter_map(|(&subject, mark)| Some((chart.key(subject)?.to_owned(), mark.name().into())));
    // With `each`, the element that runs stands for its option, or else the best: it is inserted last.
    let (mut scores, mut ranked) = (Map::new(), Vec::from_iter(&think.scores));
    ranked.sort_by(|a, b| a.is_chosen.cmp(&b.is_chosen).then(a.score.total_cmp(&b.score)));
    for score in ranked {
        let option = json!({"score": number(score.score), "barred": score.barred.map(|by| if by == "each" { "empty list" } else { by }), "element": score.element.as_ref().map(Datum::to_string)});
        let considered = score.considered.iter().map(|it| {
            (
                Subject::Consideration(score.node, score.option, it.consideration),
                json!({"score": number(it.score), "input": number(it.input)}),
            )
        });
        let all = [(Subject::Option(score.node, score.option), option)].into_iter().chain(considered);
        scores.extend(all.filter_map(|(subject, value)| Some((chart.key(subject)?.to_owned(), value))));
    }
    let node = |node: Option<u32>| node.and_then(|node| chart.key(Subject::Node(node)));
    let events = think.events.iter().map(|event| json!({"kind": "event", "text": event.to_string()}));
    let calls = think.calls.iter().map(
        |it| json!({"kind": format!("{:?}", it.kind).to_lowercase(), "text": it.to_string(), "key": node(it.node)}),
    );
    let faults = think.faults.iter().map(|fault| json!({"kind": "fault", "text": fault.message}));
    let running =
        think.running.iter().map(|it| json!({"name": it.name, "text": it.to_string(), "key": node(Some(it.node))}));
    let plans = think.plans.iter().map(|plan| {
        let steps: Vec<_> = plan.steps.iter().filter_map(|&step| chart.key(Subject::Action(plan.node, step))).collect();
        json!({"goal": chart.key(Subject::Goal(plan.node, plan.goal)), "steps": steps})
    });
    json!({
        "number": think.number,
        "seconds": seconds(think.now),
        "version": chart.number,
        "behavior": behavior.name,
        "values": values.collect::<Map<_, _>>(),
        "marks": marks.collect::<Map<_, _>>(),
        "scores": scores,
        "log": events.chain(calls).chain(faults).collect::<Value>(),
        "running": running.collect::<Value>(),
        "plans": plans.collect::<Value>(),
    })
}

fn call(name: &str, args: &[Datum]) -> String {
    if args.is_empty() { name.into() } else { format!("{name}{}", Datum::Record(args.into())) }
}

/// As it can be typed into the sandbox.
pub fn spelt(datum: &Datum, ty: Type, behavior: &Behavior) -> String {
    match (datum, ty) {
        (Datum::List(elements), _) => {
            format!("[{}]", elements.iter().map(|it| spelt(it, ty, behavior)).collect::<Vec<_>>().join(", "))
        }
        (Datum::Record(fields), Type::Record(record)) => call(&behavior.records[record as usize].name, fields),
        _ => datum.to_string(),
    }
}

pub fn why(thinks: &[Think], index: usize, subject: Subject, charts: &mut Charts) -> Value {
    let explanation = explain(thinks, index, subject);
    let reasons: Value = explanation.reasons.iter().map(|it| reason(it, thinks, &thinks[index], charts)).collect();
    json!({"happened": explanation.happened, "headline": explanation.headline, "reasons": reasons})
}

fn reason(reason: &Reason, thinks: &[Think], asked: &Think, charts: &mut Charts) -> Value {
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
    let at = reason.span.filter(is_current).map(|span| place(&think.version.files().locate(span)));
    json!({
        "text": reason.text,
        "key": reason.subject.and_then(|subject| chart.as_ref()?.key(subject)),
        "place": at,
        "think": earlier.filter(|it| it.number != asked.number).map(|it| json!({"number": it.number, "seconds": seconds(it.now)})),
        "values": reason.values.iter().map(|(name, value)| json!([name, value.to_string()])).collect::<Value>(),
        "reasons": reason.reasons.iter().map(|inner| self::reason(inner, thinks, asked, charts)).collect::<Value>(),
    })
}
