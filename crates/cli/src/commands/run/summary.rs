//! Prints what a crowd did and what it cost.

use std::collections::BTreeMap;
use std::time::Duration;

use etho_runtime::Crowd;
use etho_scenario::random::{Group, RandomGame, TICKS_A_SECOND};
use serde_json::{Value, json};

use super::Args;
use crate::report::Format;
use crate::terminal::{self, count};

pub struct Summary<'a> {
    pub args: &'a Args,
    pub crowd: &'a Crowd,
    pub groups: &'a [Group],
    pub games: &'a [RandomGame],
    /// The time that was measured, over all ticks.
    pub spent: Duration,
    /// The time of the slowest tick, and its number.
    pub worst: (Duration, u64),
}

impl Summary<'_> {
    pub fn print(&self) {
        if self.args.format == Format::Json { terminal::out_json(&self.json()) } else { terminal::lines(self.lines()) }
    }

    fn lines(&self) -> Vec<String> {
        let Args { agents, ticks, threads, .. } = *self.args;
        let seconds = f64::from(ticks) / TICKS_A_SECOND as f64;
        let per_tick = self.mean_milliseconds();
        let [agents, ticks, threads] = [(agents, "agent"), (ticks, "tick"), (threads, "thread")]
            .map(|(number, noun)| count(number as usize, noun));
        let mut lines = vec![
            format!("{agents}, {ticks} ({seconds:.1} simulated seconds), {threads}, {}", self.crowd.vectors()),
            format!("  time        {:.1} ns per agent and tick ({per_tick:.3} ms a tick)", self.nanoseconds()),
            format!("  worst tick  {:.3} ms (tick {})", self.worst_milliseconds(), self.worst.1),
            format!("  memory      {:.0} bytes per agent", self.bytes_per_agent()),
            format!("  state hash  {}", self.hash()),
        ];
        for group in self.groups {
            lines.extend([String::new(), format!("{}: {}", group.name, count(group.agents.len(), "agent"))]);
            for (noun, counts) in [("state ", &group.counts.states), ("action", &group.counts.actions)] {
                let mut shares: Vec<_> = shares(group, counts).collect();
                shares.sort_by(|a, b| b.1.total_cmp(&a.1));
                lines.extend(shares.iter().map(|(name, share)| format!("  {:>5.1}%  {noun}  {name}", share * 100.0)));
            }
        }
        let faults = self.faults();
        if !faults.is_empty() {
            lines.extend([String::new(), "faults".into()]);
            lines.extend(faults.iter().map(|(fault, times)| format!("  {fault} ({})", count(*times as usize, "time"))));
        }
        lines
    }

    fn json(&self) -> Value {
        let behavior = |group: &Group| {
            let shares = |counts| shares(group, counts).collect::<Value>();
            let (states, actions) = (shares(&group.counts.states), shares(&group.counts.actions));
            json!({"name": group.name, "agents": group.agents.len(), "states": states, "actions": actions})
        };
        json!({
            "ns_per_agent_tick": self.nanoseconds(),
            "mean_tick_ms": self.mean_milliseconds(),
            "worst_tick_ms": self.worst_milliseconds(),
            "worst_tick": self.worst.1,
            "bytes_per_agent": self.bytes_per_agent(),
            "state_hash": self.hash(),
            "agents": self.args.agents,
            "ticks": self.args.ticks,
            "threads": self.args.threads,
            "vectors": self.crowd.vectors().to_string(),
            "behaviors": self.groups.iter().map(behavior).collect::<Value>(),
            "faults": self.faults(),
        })
    }

    fn mean_milliseconds(&self) -> f64 {
        self.spent.as_secs_f64() * 1e3 / f64::from(self.args.ticks)
    }

    fn worst_milliseconds(&self) -> f64 {
        self.worst.0.as_secs_f64() * 1e3
    }

    fn nanoseconds(&self) -> f64 {
        self.spent.as_secs_f64() * 1e9 / f64::from(self.args.agents) / f64::from(self.args.ticks)
    }

    fn bytes_per_agent(&self) -> f64 {
        let bytes = |group: &Group| self.crowd.bytes_per_agent(group.behavior) * group.agents.len() as f64;
        self.groups.iter().map(bytes).sum::<f64>() / f64::from(self.args.agents)
    }

    /// As text, since a JSON number cannot be trusted with 64 bits.
    fn hash(&self) -> String {
        format!("{:016x}", self.crowd.state_hash())
    }

    fn faults(&self) -> BTreeMap<&str, u64> {
        let mut all = BTreeMap::new();
        for (fault, times) in self.games.iter().flat_map(|game| &game.faults) {
            *all.entry(fault.as_str()).or_default() += times;
        }
        all
    }
}

fn shares<'a>(group: &'a Group, counts: &'a BTreeMap<String, u64>) -> impl Iterator<Item = (&'a str, f64)> {
    counts.iter().map(|(name, &number)| (name.as_str(), number as f64 / group.counts.looked_at as f64))
}
