//! The breakpoints of a play, and the thinks of the watched agent that have hit them.

use std::collections::HashMap;

use etho_compiler::ir::Subject;
use etho_debugger::{Condition, Think};
use serde::Deserialize;

use crate::protocol::{self, ThinkTime};
use crate::view::{Chart, Charts, seconds};

/// About the most marks of one breakpoint that a timeline can tell apart.
const COLUMNS: u64 = 200;

/// What a breakpoint waits for.
#[derive(Clone, PartialEq, Deserialize, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "on", rename_all = "camelCase")]
pub enum Trigger {
    Start {
        key: String,
    },
    End {
        key: String,
    },
    /// An expression becomes true.
    Holds {
        text: String,
    },
}

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    /// How many have been set.
    count: usize,
}

struct Breakpoint {
    id: usize,
    trigger: Trigger,
    is_enabled: bool,
    /// For a part: its title, its behavior, and the keys that it had before edits of its own.
    title: String,
    behavior: String,
    old_keys: Vec<String>,
    /// By a chart's number and behavior.
    tests: HashMap<(usize, String), Result<Test, String>>,
    /// Numbers of thinks, ascending.
    hits: Vec<usize>,
}

enum Test {
    /// A part has several subjects if a `ForEach` has copied it.
    Part(Vec<Subject>),
    Condition(Condition),
}

impl Breakpoints {
    /// Sets one, which must mean something in `chart`, and finds its hits in the past.
    pub fn add(
        &mut self,
        trigger: Trigger,
        chart: &Chart,
        thinks: &[Think],
        charts: &mut Charts,
    ) -> Result<(), String> {
        self.count += 1;
        let (id, behavior, (title, old_keys, tests, hits)) =
            (self.count, chart.behavior.name.clone(), Default::default());
        let mut new = Breakpoint { id, trigger, is_enabled: true, title, behavior, old_keys, tests, hits };
        new.test(chart).as_ref().map_err(Clone::clone)?;
        new.title = new.part(chart).and_then(|it| chart.entry(it)).map(|it| it.title.clone()).unwrap_or_default();
        (0..thinks.len()).for_each(|index| _ = new.check(&thinks[..=index], charts));
        self.all.retain(|old| old.trigger != new.trigger);
        self.all.push(new);
        Ok(())
    }

    pub fn remove(&mut self, id: usize) {
        self.all.retain(|it| it.id != id);
    }

    pub fn enable(&mut self, id: usize, is_enabled: bool) {
        self.all.iter_mut().filter(|it| it.id == id).for_each(|it| it.is_enabled = is_enabled);
    }

    /// Notes which the last of `thinks` has hit, and tells whether any of those is enabled.
    pub fn check(&mut self, thinks: &[Think], charts: &mut Charts) -> bool {
        self.all.iter_mut().fold(false, |is_hit, it| (it.check(thinks, charts) && it.is_enabled) | is_hit)
    }

    /// After a version has been added: a part that was edited has another key.
    pub fn follow_edit(&mut self, charts: &mut Charts) {
        let last = charts.versions.len() - 1;
        for breakpoint in &mut self.all {
            let [old, new] = [last - 1, last].map(|number| charts.numbered(number, &breakpoint.behavior));
            let Some((old, new)) = old.zip(new).filter(|(_, new)| breakpoint.part(new).is_none()) else { continue };
            let Some(subject) = breakpoint.part(&old) else { continue };
            let earlier = new.version.earlier_subjects(&old.version, &breakpoint.behavior);
            let later = |old: Subject| earlier.iter().find(|it| *it.1 == old).map(|it| *it.0);
            let subject = match subject {
                // It is the one in its place, unless that was there before.
                Subject::Transition(machine, state, position) => {
                    match later(if state == 0 { Subject::Node(machine) } else { Subject::State(machine, state) }) {
                        Some(Subject::State(machine, state)) => Some(Subject::Transition(machine, state, position)),
                        machine => machine.map(|it| Subject::Transition(it.node(), 0, position)),
                    }
                    .filter(|it| new.key(*it).is_some_and(|key| old.subject(key).is_none()))
                }
                _ => later(subject),
            };
            if let (Some(item), Trigger::Start { key } | Trigger::End { key }) =
                (subject.and_then(|it| new.entry(it)), &mut breakpoint.trigger)
            {
                breakpoint.old_keys.push(std::mem::replace(key, item.key.clone()));
                breakpoint.title.clone_from(&item.title);
            }
        }
    }

    /// The first think after this one that has hit one that is enabled.
    pub fn first_after(&self, think: usize, thinks: &[Think]) -> Option<usize> {
        let hits = self.all.iter().filter(|it| it.is_enabled).flat_map(|it| it.hits_among(thinks));
        hits.copied().filter(|&hit| hit > think).min()
    }

    /// As seen from the think at `index`, with marks for a window of time.
    pub fn describe(
        &mut self,
        thinks: &[Think],
        index: Option<usize>,
        (from, to): (u64, u64),
        charts: &mut Charts,
    ) -> Vec<protocol::Breakpoint> {
        let think = index.map(|index| &thinks[index]);
        let (chart, number) = (think.and_then(|it| charts.newest(&it.behavior.name)), think.map_or(0, |it| it.number));
        let now = |&hit: &usize| thinks[hit - thinks[0].number].now;
        let time = |hit: &usize| ThinkTime { number: *hit, seconds: seconds(now(hit)) };
        let describe = |it: &mut Breakpoint| {
            let problem = chart.as_ref().and_then(|chart| it.test(chart).as_ref().err().cloned());
            let hits = it.hits_among(thinks);
            let (before, after) =
                (hits.partition_point(|&hit| hit < number), hits.partition_point(|&hit| hit <= number));
            let shown = &hits[hits.partition_point(|hit| now(hit) < from)..hits.partition_point(|hit| now(hit) <= to)];
            let column = |hit: &usize| (now(hit) - from) / ((to - from) / COLUMNS).max(1);
            protocol::Breakpoint {
                id: it.id,
                trigger: it.trigger.clone(),
                title: it.title.clone(),
                is_enabled: it.is_enabled,
                problem,
                hits: hits.len(),
                is_hit: after > before,
                last: hits[..before].last().map(time),
                next: hits.get(after).map(time),
                marks: shown.chunk_by(|a, b| column(a) == column(b)).map(|close| time(&close[0])).collect(),
            }
        };
        self.all.iter_mut().map(describe).collect()
    }
}

impl Breakpoint {
    fn part(&self, chart: &Chart) -> Option<Subject> {
        let (Trigger::Start { key } | Trigger::End { key }) = &self.trigger else { return None };
        let mut keys = self.old_keys.iter().chain([key]).rev().filter(|_| chart.behavior.name == self.behavior);
        keys.find_map(|key| chart.subject(key))
    }

    fn test(&mut self, chart: &Chart) -> &Result<Test, String> {
        let version = (chart.number, chart.behavior.name.clone());
        if !self.tests.contains_key(&version) {
            let test = match (&self.trigger, self.part(chart)) {
                (Trigger::Holds { text }, _) => Condition::new(&chart.behavior, text).map(Test::Condition),
                (_, Some(Subject::Consideration(..))) => Err("a consideration neither starts nor ends".into()),
                (_, Some(subject)) => Ok(Test::Part(chart.copies(subject))),
                (_, None) => Err(format!("`{}` does not have this part", chart.behavior.name)),
            };
            self.tests.insert(version.clone(), test);
        }
        &self.tests[&version]
    }

    fn is_true(&mut self, think: &Think, charts: &mut Charts) -> bool {
        let Some(chart) = charts.of(&think.version, &think.behavior.name) else { return false };
        let happens = if matches!(self.trigger, Trigger::Start { .. }) { Think::starts } else { Think::ends };
        match self.test(&chart) {
            Ok(Test::Part(copies)) => copies.iter().any(|&copy| happens(think, copy)),
            Ok(Test::Condition(condition)) => condition.holds(think),
            Err(_) => false,
        }
    }

    /// Whether the last of `thinks` hits it. Later hits are of a replay that has started again.
    fn check(&mut self, thinks: &[Think], charts: &mut Charts) -> bool {
        let Some((think, earlier)) = thinks.split_last() else { return false };
        let before = earlier.last().filter(|_| matches!(self.trigger, Trigger::Holds { .. }));
        let is_hit = self.is_true(think, charts) && !before.is_some_and(|before| self.is_true(before, charts));
        self.hits.truncate(self.hits.partition_point(|&hit| hit < think.number));
        self.hits.extend(is_hit.then_some(think.number));
        is_hit
    }

    fn hits_among(&self, thinks: &[Think]) -> &[usize] {
        let first = thinks.first().map_or(0, |think| think.number);
        let [from, to] = [first, first + thinks.len()].map(|end| self.hits.partition_point(|&hit| hit < end));
        &self.hits[from..to]
    }
}
