//! Collects one agent's calls and trace events in each tick of a replay, and makes a [`Think`] of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, NodeKind, Subject};
use etho_format::Schema;
use etho_runtime::{
    self as runtime, Agent, AgentSnapshot, Batch, Crowd, Game, Replayed, Row, Senses, Status, TraceEvent, TraceKind,
    Value,
};
use etho_scenario::Datum;

use super::trace::{Search, Step, Trace};
use super::version::Symbols;
use super::{Call, CallKind, Delivered, Fault, Plan, Running, Think, Version};

/// Past this many steps in one think, the operands of expressions are left out.
const MOST_STEPS: usize = 50_000;
/// The most queries that a think lists, and the most calls and faults that wait for a think.
const MOST_LISTED: usize = 256;

#[derive(Default)]
pub(crate) struct ThinkRecorder {
    pub agent: Option<Agent>,
    raw: RawThink,
    /// The nodes whose ticks have begun and not ended.
    open: Vec<u32>,
    /// The last call was an abort or a query, whose node is only known from the next trace event.
    call_lacks_node: bool,
    is_unrecorded: bool,
    /// The last arguments of each action's node, and its name, since a reload can give the number to another.
    arguments: BTreeMap<u32, (String, Vec<Datum>)>,
}

/// One think, in the runtime's terms.
#[derive(Default)]
pub(crate) struct RawThink {
    entity: Option<u64>,
    /// The agent as it was about to think.
    before: Option<AgentSnapshot>,
    /// The agent after the think, and its keys with each list's fields one after another.
    after: Option<(AgentSnapshot, Vec<Vec<Datum>>)>,
    /// The keys as the think began, in the same form.
    keys_before: Vec<Vec<Datum>>,
    events: Vec<Delivered>,
    calls: Vec<Call>,
    /// Each with its file and line, until those can be made a span.
    faults: Vec<(Fault, Option<(String, u32)>)>,
    steps: Vec<Step>,
    searches: Vec<(usize, runtime::TracedSearch, Vec<Vec<Datum>>)>,
    holders: Vec<runtime::TakenToken>,
    /// The arguments of the actions that the think has started or updated.
    arguments: BTreeMap<u32, Vec<Datum>>,
}

impl ThinkRecorder {
    pub fn new(agent: Option<Agent>) -> Self {
        Self { agent, ..Self::default() }
    }

    /// Before a tick: keeps who holds each token.
    pub fn prepare(&mut self, crowd: &Crowd) {
        let Some(agent) = self.agent else { return };
        let stored = crowd.info(agent.behavior()).ok().and_then(|info| crowd.pack().stored(info.name()));
        let has_tokens = stored.is_some_and(|stored| !stored.schema.tokens.is_empty());
        self.raw.holders = if has_tokens { crowd.taken_tokens(agent) } else { Vec::new() };
    }

    /// What was collected in this tick, if the agent has thought. Otherwise its calls and faults wait for its next think.
    pub fn finish(&mut self) -> Option<RawThink> {
        self.open.clear();
        if self.raw.before.is_some() {
            return Some(std::mem::take(&mut self.raw));
        }
        self.raw.calls.truncate(MOST_LISTED);
        self.raw.faults.truncate(MOST_LISTED);
        None
    }

    fn record_call(&mut self, kind: CallKind, batch: &Batch) {
        let Some(row) = batch.rows().find(|&row| Some(batch.agent(row)) == self.agent) else { return };
        let datum = |value| Datum::from_value(value, |text| batch.text_of(text));
        let (name, args): (String, Vec<_>) = (batch.name().into(), batch.args(row).map(datum).collect());
        let mut call = Call { kind, name, args, status: None, reply: None, node: None };
        match kind {
            CallKind::Start | CallKind::Update => {
                (call.status, call.node) = (Some(batch.answered(row)), self.open.last().copied());
                if let Some(node) = call.node {
                    self.raw.arguments.insert(node, call.args.clone());
                    self.arguments.insert(node, (call.name.clone(), call.args.clone()));
                }
                if kind == CallKind::Update && call.status == Some(Status::Running) {
                    return;
                }
            }
            CallKind::Query => {
                call.reply = batch.replied(row).map(datum).filter(|_| !std::mem::take(&mut self.is_unrecorded));
                let asked = || self.raw.calls.iter().filter(|it| it.kind == kind);
                let is_repeat =
                    asked().any(|it| (&it.name, &it.args, &it.reply) == (&call.name, &call.args, &call.reply));
                if is_repeat || call.reply.is_some() && asked().count() >= MOST_LISTED {
                    return;
                }
            }
            CallKind::Abort | CallKind::Command => {}
        }
        self.call_lacks_node = matches!(kind, CallKind::Abort | CallKind::Query);
        self.raw.calls.push(call);
    }

    /// An abort is followed by its node's probe, and a query by its value's.
    fn set_call_node(&mut self, node: u32) {
        let Some(call) = self.raw.calls.last_mut().filter(|_| std::mem::take(&mut self.call_lacks_node)) else {
            return;
        };
        // Outside a think, the node may be of the version that a reload is replacing.
        call.node = (!self.open.is_empty()).then_some(node);
        if call.kind == CallKind::Abort {
            call.args = self.arguments.remove(&node).filter(|it| it.0 == call.name).unwrap_or_default().1;
        }
    }
}

impl Game for ThinkRecorder {
    fn sense(&mut self, senses: &mut Senses) {
        if let Some(row) = senses.rows().find(|&row| Some(senses.agent(row)) == self.agent) {
            (self.raw.before, self.raw.entity) = (Some(senses.agent_snapshot(row)), senses.entity(row).get());
        }
    }

    fn start(&mut self, batch: &mut Batch) {
        self.record_call(CallKind::Start, batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        self.record_call(CallKind::Update, batch);
    }

    fn abort(&mut self, batch: &mut Batch) {
        self.record_call(CallKind::Abort, batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        self.record_call(CallKind::Command, batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        self.record_call(CallKind::Query, batch);
    }

    fn unrecorded(&mut self, batch: &Batch, row: Row) {
        self.is_unrecorded |= Some(batch.agent(row)) == self.agent;
    }

    fn fault(&mut self, fault: &runtime::Fault) {
        if Some(fault.agent()) != self.agent {
            return;
        }
        let (kind, event) = (fault.kind(), fault.event().map(String::from));
        // A flood of one event is told once, so that it does not crowd out the refusal of another.
        if event.is_none() || self.raw.faults.iter().all(|(known, _)| known.event != event) {
            let own = Fault { kind, event, message: fault.cause().to_string(), span: None };
            self.raw.faults.push((own, fault.file().map(String::from).zip(fault.line())));
        }
    }

    fn trace(&mut self, event: &TraceEvent) {
        if Some(event.agent()) != self.agent {
            return;
        }
        let (node, kind) = (event.node(), event.kind());
        self.set_call_node(node);
        let datum = |value: Value| Datum::from_value(value, |text| event.text_of(text));
        let data = |values: &Vec<Value>| values.iter().copied().map(datum).collect::<Vec<_>>();
        let raw = &mut self.raw;
        match kind {
            TraceKind::Ticked => {
                if let Some(before) = raw.before.as_ref().filter(|_| self.open.is_empty()) {
                    raw.keys_before = event.agent_snapshot().keys.iter().map(data).collect();
                    let events = before.events.iter();
                    raw.events = events.map(|(name, it)| Delivered { name: name.clone(), payload: data(it) }).collect();
                }
                self.open.push(node);
            }
            _ if self.open.is_empty() => return,
            TraceKind::Answered(_) => {
                self.open.pop();
                if self.open.is_empty() {
                    let snapshot = event.agent_snapshot();
                    let keys = snapshot.keys.iter().map(data).collect();
                    raw.after = Some((snapshot, keys));
                }
            }
            TraceKind::Saw { depth: 1.., .. } | TraceKind::Element { depth: 1.., .. }
                if raw.steps.len() > MOST_STEPS =>
            {
                return;
            }
            _ => {}
        }
        if let Some(traced) = event.traced_search() {
            raw.searches.push((raw.steps.len(), traced, event.agent_snapshot().keys.iter().map(data).collect()));
        }
        let value = event.list_fields().map(|fields| Datum::List(data(&fields))).or(event.value().map(datum));
        raw.steps.push(Step { node, kind, value, limit: event.search_limit() });
    }
}

impl RawThink {
    /// `None` if the agent was not traced, which only a damaged recording brings about.
    pub fn into_think(
        mut self,
        number: usize,
        replayed: &Replayed,
        version: Arc<Version>,
        behavior: Arc<Behavior>,
        symbols: Arc<Symbols>,
        schema: &Schema,
    ) -> Option<Think> {
        let (before, (after, keys)) = self.before.zip(self.after)?;
        let subjects = |snapshot: &AgentSnapshot| -> Vec<Subject> {
            let mut all: Vec<_> = snapshot.running.iter().filter_map(|&part| symbols.subjects[part as usize]).collect();
            all.sort_unstable();
            all
        };
        let (was_active, is_active, keys) = (subjects(&before), subjects(&after), grouped(keys, &behavior));
        let changed = |then| -> Vec<(u32, Datum)> {
            (0..).zip(grouped(then, &behavior)).filter(|(key, value)| *value != keys[*key as usize]).collect()
        };
        let searches = self.searches.into_iter();
        let searches = searches.map(|(step, traced, then)| Search {
            step,
            traced,
            keys: changed(then),
            reachable: Default::default(),
        });
        self.holders.retain(|taken| taken.key.is_none_or(|key| after.asked_keys.contains(&key)));
        group_lists(&mut self.steps, &behavior);
        let mut trace =
            Trace::new(self.steps, searches.collect(), was_active, self.holders, !before.has_thought, symbols);
        trace.keys_before = changed(self.keys_before);

        let plans = schema.planners.iter().zip(after.plans).filter_map(|(table, (steps, names))| {
            let node = schema.parts[table.part as usize].node;
            let goal = (0..table.goals.len() as u32)
                .find(|&goal| is_active.binary_search(&Subject::Goal(node, goal)).is_ok())?;
            let adopted =
                trace.adoption(node).map(|(_, search)| (search.traced.plan.clone(), search.traced.names.clone()));
            let (is_new, (adopted, adopted_names)) = (adopted.is_some(), adopted.unwrap_or_default());
            Some(Plan { node, goal, steps, names, is_new, adopted, adopted_names })
        });
        let running = is_active.iter().filter_map(|&subject| {
            let Subject::Node(node) = subject else { return None };
            let NodeKind::Action(action, _) = behavior.node(node)?.kind else { return None };
            let name = behavior.actions[action as usize].name.clone();
            Some(Running { node, name, args: self.arguments.remove(&node).unwrap_or_default() })
        });
        let faults = self
            .faults
            .into_iter()
            .map(|(fault, place)| Fault { span: place.and_then(|(file, line)| version.line(&file, line)), ..fault });
        let scores = trace.scores(&behavior, &keys);
        Some(Think {
            number,
            tick: replayed.tick,
            now: replayed.now,
            entity: self.entity,
            events: self.events,
            calls: self.calls,
            faults: faults.collect(),
            running: running.collect(),
            result: trace.visit(0).map(|visit| visit.status),
            marks: trace.marks(&behavior, &scores, &is_active),
            plans: plans.collect(),
            trace: Arc::new(trace),
            earlier_subjects: None,
            scores,
            keys,
            version,
            behavior,
        })
    }
}

/// Gives the steps that are about a list var its elements, in place of their fields.
fn group_lists(steps: &mut [Step], behavior: &Behavior) {
    for step in steps {
        if let TraceKind::Assigned { key, .. } | TraceKind::Element { list: key, .. } = step.kind
            && let (Some(Datum::List(fields)), Some(key)) = (&mut step.value, behavior.keys.get(key as usize))
        {
            let list = Datum::of_key(std::mem::take(fields), key, behavior);
            step.value =
                if matches!(step.kind, TraceKind::Assigned { .. }) { Some(list) } else { list.into_parts().pop() };
        }
    }
}

fn grouped(keys: Vec<Vec<Datum>>, behavior: &Behavior) -> Vec<Datum> {
    keys.into_iter().zip(&behavior.keys).map(|(fields, key)| Datum::of_key(fields, key, behavior)).collect()
}
