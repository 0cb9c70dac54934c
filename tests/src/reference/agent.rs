//! One agent's state, and when it thinks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use etho_compiler::ast::{Expr, Update};
use etho_compiler::model::Node;

use super::arithmetic::seconds_between;
use super::behavior::{Behavior, Key, Map};
use super::element::Element;
use super::machine::Configuration;
use super::planner::CurrentGoal;
use super::scope::Scope;
use super::stream::Stream;
use super::token::{Token, TokenId, TokenSet};
use super::utility::Chosen;
use crate::{Answers, Call, Fault, Status, Value};

/// How many events can wait for one agent. No test has payloads so large that fewer do.
const MOST_EVENTS: usize = 65_536;

#[derive(Clone)]
pub(super) struct Event {
    pub name: String,
    pub payload: Vec<Value>,
}

/// An index into an agent's memory. Each use of a node has its own, so each call of a tree has its own state.
pub(super) type MemoryIndex = usize;

/// One use of a node.
#[derive(Clone)]
pub(super) struct Site<'a> {
    pub node: &'a Node,
    pub place: MemoryIndex,
    pub scope: Scope<'a>,
}

#[derive(Default)]
pub(super) struct Memory<'a> {
    /// The places of the children that have been visited, by position.
    pub children: BTreeMap<usize, MemoryIndex>,
    pub node: Option<&'a Node>,
    /// Its progress when a `Resume` around it was aborted, and the time of that.
    pub paused: Option<(Progress<'a>, u64)>,
    pub progress: Progress<'a>,
    pub lasting: Lasting,
}

/// What a node forgets when it ends or is aborted. Each kind of node uses a few of the fields.
#[derive(Clone, Default)]
pub(super) struct Progress<'a> {
    pub running: bool,
    /// The child that runs, or was chosen.
    pub child: usize,
    /// The rounds left to `Repeat` and `Retry`, and the successes that `Quorum` needs.
    pub count: usize,
    /// How each child of a parallel node has ended.
    pub results: BTreeMap<usize, Status>,
    /// When a `Wait` or `Timeout` is up.
    pub deadline: Option<u64>,
    /// The period of `Every`, and when its statements last ran.
    pub period: (u64, u64),
    /// Whether a `Claim` is using its token.
    pub using: bool,
    /// The entity that a `Claim` with a `key` started with.
    pub key: Option<Option<u64>>,
    /// What `Let` has bound, `ForEach` has copied or `Pick` has picked.
    pub values: Vec<Element>,
    pub machine: Option<Configuration<'a>>,
    pub option: Option<Chosen>,
    pub goal: Option<CurrentGoal>,
}

/// What outlives a node's ends and aborts.
#[derive(Default)]
pub(super) struct Lasting {
    /// What was bound around a `Resume` when it was last aborted.
    pub bound: Vec<Element>,
    /// The result of `Once`.
    pub result: Option<Status>,
    /// The draws that each child of `Random` still sits out.
    pub rests: BTreeMap<usize, usize>,
    /// The children of `Random` that have failed straight away since one was last used.
    pub failed_at_once: BTreeSet<usize>,
    /// Until when `Cooldown`, or each option, cools down.
    pub cooling: BTreeMap<usize, u64>,
    /// Until when each option, or each action of a planner, is left out for having failed.
    pub failed: BTreeMap<usize, u64>,
    /// The same for the elements of each option with `each`.
    pub failed_elements: BTreeMap<usize, Vec<(Element, u64)>>,
}

pub(super) struct Agent<'a> {
    pub behavior: &'a Behavior,
    pub number: usize,
    pub squad: usize,
    /// By the number of the key. Shared keys hold the agent's view of them during a think.
    pub blackboard: Vec<Value>,
    pub memory: Vec<Memory<'a>>,
    pub stream: Stream,
    pub cooldowns: Map<&'a str, u64>,
    /// Since when each condition of a `held` has been true, if it is.
    pub held: Map<String, u64>,
    pub tokens: BTreeMap<TokenId<'a>, Token>,
    pub result: Option<Status>,
    pub inbox: Vec<Event>,

    phase: u64,
    last_think: Option<u64>,
    /// The next point of the grid of thinks.
    next_think: u64,
    /// Whether it thinks on the next tick, whatever the grid says.
    pub woken: bool,

    // What waits for the end of the tick.
    pub shared_writes: Vec<(&'a Key, Update, Value)>,
    /// Each with the entity that it is for, unless it is for the squad.
    pub broadcasts: Vec<(Event, Option<u64>)>,
    /// The tokens that it has given up, each with the end of its rest.
    pub resting: Vec<(TokenSet<'a>, u64)>,
    pub sent_by_game: Vec<Event>,

    // What it has done in this step of the script.
    pub calls: Vec<Call>,
    pub faults: Vec<Fault>,
    pub asked: Vec<Call>,
    pub scores: Vec<Value>,
    pub planned: bool,
}

/// An agent in the middle of a think, or of being despawned.
pub(super) struct Think<'a, 'w> {
    pub behavior: &'a Behavior,
    pub agent: &'w mut Agent<'a>,
    pub now: u64,
    pub dt: f32,
    pub delivered: Vec<Event>,
    pub answers: Answers,
    /// How many tokens of each set were held or resting after the last hand-out.
    pub taken: &'w BTreeMap<TokenSet<'a>, usize>,
    /// The running children of the reactive nodes above, outermost first, which a commit aborts.
    pub displaceable: Vec<Site<'a>>,
    /// What each `start(e)` stands for, while a planner evaluates.
    pub starts: Vec<(*const Expr, Value)>,
    pub reached: Option<&'w mut BTreeSet<String>>,
    pub facts: Option<&'w mut Vec<super::Fact>>,
}

impl<'a> Agent<'a> {
    pub fn new(behavior: &'a Behavior, number: usize, seed: u64, phase: u64, squad: usize) -> Agent<'a> {
        Agent {
            behavior,
            number,
            squad,
            blackboard: behavior.keys.iter().map(|key| behavior.initial(key)).collect(),
            memory: vec![Memory { node: behavior.source.root.as_ref(), ..Memory::default() }],
            stream: Stream(seed),
            cooldowns: Map::default(),
            held: Map::default(),
            tokens: BTreeMap::new(),
            result: None,
            inbox: Vec::new(),
            phase,
            last_think: None,
            next_think: 0,
            woken: false,
            shared_writes: Vec::new(),
            broadcasts: Vec::new(),
            resting: Vec::new(),
            sent_by_game: Vec::new(),
            calls: Vec::new(),
            faults: Vec::new(),
            asked: Vec::new(),
            scores: Vec::new(),
            planned: false,
        }
    }

    pub fn receive(&mut self, event: Event) {
        if !self.behavior.events.contains_key(&event.name) {
            return;
        }
        if self.inbox.len() < MOST_EVENTS {
            self.inbox.push(event);
        } else {
            self.faults.push(Fault::Events);
        }
    }

    /// Why the agent thinks on a tick at `now`, if it does.
    pub fn reason_to_think(&self, now: u64) -> Option<&'static str> {
        let Some(last) = self.last_think else { return Some("its spawn") };
        let due = |deadline: u64| last < deadline && deadline <= now;
        let mut progress = self.memory.iter().map(|memory| &memory.progress);
        if now >= self.next_think {
            Some("the grid")
        } else if !self.inbox.is_empty() {
            Some("an event")
        } else if self.woken {
            Some("an end or a token")
        } else if progress.clone().any(|node| node.deadline.is_some_and(due)) {
            Some("a deadline")
        } else if progress.any(|node| node.machine.iter().flat_map(Configuration::deadlines).any(due)) {
            Some("an after")
        } else {
            None
        }
    }

    fn advance_grid(&mut self, now: u64) {
        let period = self.behavior.think_every();
        if period == 0 {
            return;
        }
        if self.last_think.is_none() {
            self.next_think = now + self.phase % period;
        }
        while self.next_think <= now {
            self.next_think += period;
        }
    }
}

impl<'a> Think<'a, '_> {
    /// Ticks `root` once. `tick` counts the crowd's ticks.
    pub fn think(&mut self, tick: u64) {
        self.dt = self.agent.last_think.map_or(0.0, |last| seconds_between(last, self.now));
        self.delivered = std::mem::take(&mut self.agent.inbox);
        self.agent.advance_grid(self.now);
        self.agent.last_think = Some(self.now);
        self.agent.woken = false;
        self.note_start();
        self.sample_held();

        self.agent.result = Some(self.tick(&self.root()));

        self.agent.settle_tokens(tick);
    }

    pub fn root(&self) -> Site<'a> {
        Site {
            node: self.behavior.source.root.as_ref().expect("a behavior has a root"),
            place: 0,
            scope: Scope::default(),
        }
    }

    /// The site of `node`, which is the child of `parent` at `position`.
    pub fn child(&mut self, parent: &Site<'a>, position: usize, node: &'a Node) -> Site<'a> {
        let memory = &mut self.agent.memory;
        let unused = memory.len();
        let place = *memory[parent.place].children.entry(position).or_insert(unused);
        if place == unused {
            memory.push(Memory { node: Some(node), ..Memory::default() });
        }
        Site { node, place, scope: parent.scope.clone() }
    }

    pub fn progress(&mut self, site: &Site<'a>) -> &mut Progress<'a> {
        &mut self.agent.memory[site.place].progress
    }

    pub fn lasting(&mut self, site: &Site<'a>) -> &mut Lasting {
        &mut self.agent.memory[site.place].lasting
    }

    /// Notes that a construct or a rule has come into play, for the test of the generator's reach.
    pub fn reach(&mut self, what: fmt::Arguments<'_>) {
        if let Some(reached) = &mut self.reached {
            reached.insert(what.to_string());
        }
    }
}
