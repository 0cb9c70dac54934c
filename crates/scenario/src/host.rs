//! The game's part in a test: it answers as the steps have said, and keeps the calls that it gets.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, ExprKind, Literal, Role, Signature, Span};
use etho_compiler::testing::{ActionAnswer, AgentState, Assignment, CallKind, Formula, status_named};
use etho_runtime::{Agent, Batch, Crowd, Entity, Error, Fault, Game, Row, Spawn, Status, TraceEvent, TraceKind};

use crate::coverage::{Hits, Reach};
use crate::datum::Datum;
use crate::evaluate::Environment;
use crate::keys::{Keys, Reader};
use crate::play::status;
use crate::transcript::{Entry, Transcript, Verb};

/// The agents of one test. The one at position n is the entity n + 1.
#[derive(Default)]
pub struct TestHost {
    pub agents: Vec<TestAgent>,
    /// For each step that has been played, how many ticks there had been by its end.
    pub step_ends: Vec<usize>,
    /// The latest arguments of each action that was started, by its tag. The runtime gives none with an abort.
    arguments: Vec<Vec<Datum>>,
    /// Kept only if it is set.
    pub(crate) transcript: Option<RefCell<Transcript>>,
}

pub struct TestAgent {
    pub agent: Agent,
    pub keys: Keys,
    entity: u64,
    seed: u64,
    pub action_answers: BTreeMap<u32, ActionAnswer>,
    /// Answers for one running call each: its action, how many of that action's updates come before its own, and what it gets.
    pub endings: Vec<(u32, usize, Status)>,
    query_answers: BTreeMap<u32, Formula>,
    /// The calls of the present step, with their arguments.
    pub calls: Vec<(CallKind, Vec<Datum>)>,
    /// The microsecond of each of those calls.
    pub call_times: Vec<u64>,
    /// The first answer of an action that named no status, in words, and the expression that gave it.
    pub bad_answer: Option<(String, Span)>,
    /// The faults of the present step.
    pub faults: Vec<String>,
    /// The plan last adopted. Known only if the agent is traced, as are its hits.
    pub plan: Option<Vec<String>>,
    pub(crate) hits: Hits,
}

impl TestHost {
    /// Spawns the next agent, with the keys that `assignments` give it.
    pub fn spawn(
        &mut self,
        crowd: &mut Crowd,
        behavior: &Arc<Behavior>,
        assignments: &[Assignment],
        seed: u64,
    ) -> Result<Agent, Error> {
        let keys = Keys::bind(crowd, behavior.clone())?;
        let (entity, answers) = (self.agents.len() as u64 + 1, BTreeMap::new());
        let mut given: BTreeMap<u32, Datum> = BTreeMap::new();
        for assignment in assignments {
            let key = |key| given.get(&key).cloned().unwrap_or_else(|| keys.default(key));
            let env = Environment {
                behavior,
                key: &key,
                answers: &answers,
                is_claimed: &|_, _| false,
                entity: Some(entity),
                now: 0,
                seed,
            };
            let assigned = env.assigned(assignment);
            given.extend(assigned);
        }
        let (shared, own): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|(key, _)| behavior.keys[*key as usize].role == Role::Shared);
        let named = |(key, value): &(u32, Datum)| (behavior.keys[*key as usize].name.clone(), value.flattened());
        let params = own.iter().map(named);
        self.note(entity, || Entry::Spawn {
            behavior: behavior.name.clone(),
            seed,
            phase: 0,
            params: params.collect(),
        });
        shared.iter().map(named).for_each(|(key, values)| self.note(entity, || Entry::Set(key, values)));
        let own: Vec<_> =
            own.iter().map(|(key, value)| (*key, value.to_values(&mut |text| crowd.text(text)))).collect();
        let params: Vec<_> = own.iter().map(|(key, values)| keys.handles[*key as usize].with(values)).collect();

        let id = crowd.behavior(&behavior.name)?;
        let agent = crowd.spawn(id, &Spawn::new().entity(Entity::new(entity)).seed(seed).params(&params))?;
        shared.iter().try_for_each(|(key, value)| keys.write(crowd, agent, *key, value))?;
        let (action_answers, endings, calls, call_times, bad_answer, faults, plan, hits) = Default::default();
        let query_answers = answers;
        self.agents.push(TestAgent {
            agent,
            keys,
            entity,
            seed,
            action_answers,
            endings,
            query_answers,
            calls,
            call_times,
            bad_answer,
            faults,
            plan,
            hits,
        });
        Ok(agent)
    }

    /// Gives `work` what a test's expressions see of the agent at a position, between ticks.
    pub fn with_env<T>(&self, position: usize, crowd: &Crowd, work: impl FnOnce(Environment) -> T) -> T {
        self.agents[position].with_env(Reader::Crowd(crowd, self.agents[position].agent), crowd.now(), work)
    }

    /// Gives the first agent a step's `state`.
    pub(crate) fn assume(&mut self, state: &AgentState, crowd: &mut Crowd) -> Result<(), String> {
        if self.transcript.is_some() {
            return Err("a `state` can be given only to etho's own runtime, so run it without `--lua`".into());
        }
        // An action that runs without having been started has the first tag.
        self.arguments.resize(self.arguments.len().max(1), Vec::new());
        crate::state::write(state, crowd, self.agents[0].agent)
    }

    /// Adds to the transcript, if one is kept.
    pub(crate) fn note(&self, entity: u64, entry: impl FnOnce() -> Entry) {
        if let Some(transcript) = &self.transcript {
            transcript.borrow_mut().push(entity, entry());
        }
    }

    /// Notes a batch that has been answered.
    fn note_calls(&self, verb: Option<Verb>, batch: &Batch) {
        for row in batch.rows().take_while(|_| self.transcript.is_some()) {
            let (name, args) = (batch.name().into(), arguments(batch, row));
            let reply = batch.replied(row).map(|value| Datum::from_value(value, |text| batch.text_of(text)));
            self.note(batch.entity(row).get().unwrap_or(0), || match verb {
                Some(verb) => Entry::Call { verb, name, args, status: batch.answered(row) },
                None => Entry::Query { name, args, reply: reply.expect("a query has a reply") },
            });
        }
    }

    fn tested(&mut self, entity: Entity) -> &mut TestAgent {
        &mut self.agents[entity.get().expect("every agent of a test is an entity") as usize - 1]
    }

    fn answer(&mut self, batch: &Batch, row: Row) -> u32 {
        let tested = self.tested(batch.entity(row));
        let action = position(&tested.keys.behavior.actions, batch);
        let answer = match tested.action_answers.get(&action) {
            None => None,
            Some(ActionAnswer::Fixed(answer)) => Some(*answer),
            Some(ActionAnswer::Computed(formula)) => {
                let (now, arguments) = (batch.now().microseconds().unwrap_or(0), arguments(batch, row));
                let word = tested.with_env(Reader::Batch(batch, row), now, |env| env.answer(formula, &arguments));
                let answer = if let Datum::Text(it) | Datum::Variant(it) = &word { status_named(it) } else { None };
                if answer.is_none() {
                    tested
                        .bad_answer
                        .get_or_insert((format!("`{}` cannot answer {word}", batch.name()), formula.expr.span));
                }
                answer
            }
        };
        batch.answer(row, answer.map_or(Status::Running, status));
        action
    }
}

impl TestAgent {
    /// Gives `work` what the test's expressions see of this agent.
    pub(crate) fn with_env<T>(&self, reader: Reader, now: u64, work: impl FnOnce(Environment) -> T) -> T {
        let key = |key| self.keys.read(reader, key);
        let (behavior, answers) = (&*self.keys.behavior, &self.query_answers);
        let is_claimed = &|token: &str, key| reader.is_claimed(token, key);
        work(Environment { behavior, key: &key, answers, is_claimed, entity: Some(self.entity), now, seed: self.seed })
    }

    /// Follows a reload of the crowd. Its queries answer zero again, as their indices may have changed.
    pub fn rebind(&mut self, crowd: &mut Crowd, behavior: &Arc<Behavior>) -> Result<(), Error> {
        self.query_answers.clear();
        Keys::bind(crowd, behavior.clone()).map(|keys| self.keys = keys)
    }

    /// Makes a query answer with this from now on.
    pub fn answer_query(&mut self, crowd: &mut Crowd, query: u32, answer: &Formula) {
        // Nothing can be interned during a tick, when the answer is given.
        answer.expr.each_term(&mut |term| {
            if let ExprKind::Literal(Literal::Text(text)) = &*term.kind {
                crowd.text(text);
            }
        });
        self.query_answers.insert(query, answer.clone());
    }
}

impl Game for TestHost {
    fn start(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            let (action, arguments) = (self.answer(batch, row), arguments(batch, row));
            self.tested(batch.entity(row)).calls.push((CallKind::Start(action), arguments.clone()));
            batch.set_tag(row, self.arguments.len() as u64);
            self.arguments.push(arguments);
        }
        self.note_calls(Some(Verb::Start), batch);
    }

    fn update(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            self.arguments[batch.tag(row) as usize] = arguments(batch, row);
            let action = self.answer(batch, row);
            self.tested(batch.entity(row)).endings.retain_mut(|(own, before, status)| {
                let is_due = *own == action && *before == 0;
                if is_due {
                    batch.answer(row, *status);
                } else if *own == action {
                    *before -= 1;
                }
                !is_due
            });
        }
        self.note_calls(Some(Verb::Update), batch);
    }

    fn abort(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            let arguments = self.arguments[batch.tag(row) as usize].clone();
            let tested = self.tested(batch.entity(row));
            tested.calls.push((CallKind::Abort(position(&tested.keys.behavior.actions, batch)), arguments));
        }
        self.note_calls(Some(Verb::Abort), batch);
    }

    fn command(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            let tested = self.tested(batch.entity(row));
            let command = position(&tested.keys.behavior.commands, batch);
            tested.calls.push((CallKind::Command(command), arguments(batch, row)));
        }
        self.note_calls(Some(Verb::Command), batch);
    }

    fn query(&mut self, batch: &mut Batch) {
        for row in batch.rows() {
            let tested = self.tested(batch.entity(row));
            let query = position(&tested.keys.behavior.queries, batch);
            let now = batch.now().microseconds().unwrap_or(0);
            let answer = tested.with_env(Reader::Batch(batch, row), now, |env| env.ask(query, &arguments(batch, row)));
            batch.reply(row, answer.to_values(&mut |text| batch.find_text(text).unwrap_or_default())[0]);
        }
        self.note_calls(None, batch);
    }

    fn fault(&mut self, fault: &Fault) {
        self.note(fault.entity().get().unwrap_or(0), || Entry::Fault);
        let place = fault.file().zip(fault.line()).map(|(file, line)| format!(" ({file}:{line})"));
        self.tested(fault.entity()).faults.push(format!("{}{}", fault.cause(), place.unwrap_or_default()));
    }

    fn trace(&mut self, event: &TraceEvent) {
        let Some(tested) = self.agents.iter_mut().find(|tested| tested.agent == event.agent()) else { return };
        let reach = match event.kind() {
            TraceKind::Ticked => Reach::Ticked(event.node()),
            TraceKind::TransitionTaken { state, transition } => {
                Reach::Taken { machine: event.node(), state, transition }
            }
            TraceKind::PlanAdopted { .. } => return tested.plan = Some(event.plan().map(Into::into).collect()),
            _ => return,
        };
        *tested.hits.entry(reach).or_default() += 1;
    }
}

fn arguments(batch: &Batch, row: Row) -> Vec<Datum> {
    batch.args(row).map(|value| Datum::from_value(value, |text| batch.text_of(text))).collect()
}

fn position(declared: &[Signature], batch: &Batch) -> u32 {
    let found = declared.binary_search_by(|signature| signature.name.as_str().cmp(batch.name()));
    found.expect("the pack was compiled from this behavior") as u32
}
