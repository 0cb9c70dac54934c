//! The planner as a game meets it: reports, the cache, budgets and jobs.

mod budgets;
mod elements;
mod guided;
mod limits;
mod long_plans;
mod properties;
mod released;
mod searches;

use etho_compiler::{MemorySources, Options, compile};
use etho_runtime::{
    Agent, Batch, BehaviorId, Crowd, Data, Fault, Game, Pack, PlanReport, Planning, Spawn, Status, TraceEvent,
    TraceKind, Value,
};

/// A crowd with one traced agent, and a game that writes down what it is told.
struct Stage {
    crowd: Crowd,
    behavior: BehaviorId,
    agent: Agent,
    game: CallLog,
    now: u64,
}

struct CallLog {
    lines: Vec<String>,
    queries: Vec<Vec<Value>>,
    reply: fn(&[Value]) -> Value,
}

fn pack(source: &str) -> Pack {
    let sources = MemorySources::new().with("test.ron", source);
    let report = compile(&sources, &["test.ron"], &Options::new());
    Pack::load(report.pack().unwrap_or_else(|| panic!("{:#?}", report.diagnostics()))).unwrap()
}

impl Stage {
    fn new(source: &str, planning: Planning) -> Self {
        let mut crowd = Crowd::new(&pack(source));
        crowd.set_planning(planning);
        let behavior = crowd.behavior("test").unwrap();
        let agent = crowd.spawn(behavior, &Spawn::new()).unwrap();
        crowd.trace(agent, true).unwrap();
        let game = CallLog { lines: Vec::new(), queries: Vec::new(), reply: |_| true.into() };
        Self { crowd, behavior, agent, game, now: 0 }
    }

    fn set<T: Data>(&mut self, name: &str, value: T) {
        let key = self.crowd.key(name).unwrap();
        self.crowd.set(self.agent, key, value).unwrap();
    }

    /// What one tick tells the game.
    fn tick(&mut self) -> String {
        self.crowd.tick(self.now, &mut self.game);
        self.now += 10_000;
        std::mem::take(&mut self.game.lines).join(", ")
    }

    /// How many ticks tell the game nothing, and what the next one does.
    fn wait(&mut self) -> (usize, String) {
        (0..500).map(|quiet| (quiet, self.tick())).find(|(_, told)| !told.is_empty()).expect("something happens")
    }

    fn result(&self) -> Status {
        self.crowd.result(self.agent).unwrap().unwrap()
    }

    fn report(&mut self, goal: Option<&str>) -> PlanReport {
        self.crowd.plan(self.agent, 0, goal, &mut self.game).unwrap()
    }
}

impl Game for CallLog {
    fn start(&mut self, batch: &mut Batch<'_>) {
        self.lines.extend(batch.rows().map(|row| format!("{} starts {}", row.index(), batch.name())));
    }

    fn abort(&mut self, batch: &mut Batch<'_>) {
        self.lines.extend(batch.rows().map(|row| format!("{} aborts {}", row.index(), batch.name())));
    }

    fn query(&mut self, batch: &mut Batch<'_>) {
        for row in batch.rows() {
            let args: Vec<Value> = batch.args(row).collect();
            batch.reply(row, (self.reply)(&args));
            self.queries.push(args);
        }
    }

    fn fault(&mut self, fault: &Fault<'_>) {
        self.lines.push(format!("{:?} at line {}", fault.kind(), fault.line().unwrap()));
    }

    fn trace(&mut self, event: &TraceEvent<'_>) {
        if let TraceKind::PlanAdopted { .. } = event.kind() {
            self.lines.push(format!("plan {}", event.plan().collect::<Vec<_>>().join(" ")));
        }
    }
}
