//! On generated behaviors, what an explanation states is so in the reference interpreter, which plays the same script
//! and shares nothing with the trace or the explainer. The sentences are read as a designer gets them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use etho_compiler::ast::{self, ExprKind};
use etho_compiler::ir::Behavior;
use etho_debugger::{Reason, Think, TracedReplay, Version, explain, explain_key};
use etho_runtime::Options;
use etho_tests::drive::{Built, Executor, check};
use etho_tests::generate::{Case, Cases, Spelling};
use etho_tests::reference::{Fact, Reachable, World};
use etho_tests::{Script, Status, Value};

use crate::properties::effort;

/// How often each kind of claim was checked.
type Counts = RefCell<BTreeMap<&'static str, usize>>;

#[test]
fn every_fact_that_an_explanation_states_holds_in_the_reference_interpreter() {
    let counts = Counts::default();
    check(Cases::with_scripts(1), effort(25), 14, |case, built| check_case(case, built, &counts));
    let rare: Vec<_> = CLAIMS.iter().map(|claim| claim.0).filter(|kind| !counts.borrow().contains_key(kind)).collect();
    assert!(rare.len() <= CLAIMS.len() / 5 && counts.borrow()["a value"] > 500, "never checked: {rare:?}\n{counts:#?}");
}

fn check_case(case: &Case, built: &Built, counts: &Counts) -> Result<(), String> {
    let script = &case.scripts[0];
    let (mut world, mut executor) = (World::new(&built.behaviors), Executor::new(built, Options::new()));
    let (agents, mut facts) = (0..script.agents(), vec![Vec::new(); script.agents()]);
    executor.crowd.start_recording();
    agents.clone().for_each(|agent| drop(world.facts(agent)));
    for step in &script.steps {
        step.orders.iter().for_each(|order| world.obey(order, step.answers));
        // What a despawn does belongs to no think.
        agents.clone().for_each(|agent| drop(world.facts(agent)));
        world.play(&etho_tests::Step { orders: Vec::new(), ..*step });
        executor.play(step);
        // Another test answers for their agreement. Past a machine's caps they need not have done the same.
        let records: Vec<_> = agents.clone().map(|agent| (world.record(agent), executor.record(agent))).collect();
        if records.iter().any(|(expected, found)| expected != found || expected.ran_away()) {
            break;
        }
        agents.clone().for_each(|agent| facts[agent].push(world.facts(agent)));
    }

    let (sources, paths) = etho_tests::drive::in_memory(&case.project, Spelling::Ron);
    let mut replay = TracedReplay::open(&executor.crowd.stop_recording().unwrap()).unwrap();
    replay.add_version(Version::compile(&sources, &paths).0.unwrap());
    let ticks = facts.first().map_or(0, Vec::len);
    replay.advance(ticks).unwrap();
    let Some(recorded) = replay.agents().get(case.seed as usize % replay.agents().len().max(1)).cloned() else {
        return Ok(());
    };
    replay.watch(recorded.agent).unwrap();
    replay.advance(ticks).unwrap();
    let (agent, thinks) = (recorded.entity.unwrap() as usize, replay.thinks());
    let oracle = Oracle {
        world: RefCell::new(world),
        agent,
        script,
        facts: &facts[agent],
        thinks,
        counts,
        checked: RefCell::default(),
    };
    for (index, think) in thinks.iter().enumerate() {
        let subjects = think.behavior.subjects().into_iter().map(|subject| explain(thinks, index, subject));
        for explanation in subjects.chain((0..think.keys.len() as u32).map(|key| explain_key(thinks, index, key))) {
            let verdict = explanation.headline.split(", because ").next().unwrap();
            let key = explanation.subject.is_none().then(|| explanation.title.trim_matches('`'));
            let checked = oracle.sentence(verdict, index, index, None);
            checked
                .and_then(|()| explanation.reasons.iter().try_for_each(|it| oracle.reason(it, index, key)))
                .map_err(|error| {
                    format!("agent #{agent}, tick {}: {error}\nin: {}", think.tick, explanation.headline)
                })?;
        }
    }
    Ok(())
}

struct Oracle<'a> {
    world: RefCell<World<'a>>,
    agent: usize,
    script: &'a Script,
    /// The agent's facts in each tick.
    facts: &'a [Vec<Fact>],
    /// Read only for their ticks and for the behavior's names.
    thinks: &'a [Think],
    counts: &'a Counts,
    /// The sentences that have been checked, each with the think that it speaks of.
    checked: RefCell<HashSet<(String, usize)>>,
}

/// One sentence, about one think.
struct Claim<'a> {
    /// What stands for each `_` (code between backticks), `#` (digits) and `*` (any text) of the pattern.
    holes: Vec<&'a str>,
    /// The facts of that think.
    facts: &'a [Fact],
    /// The facts of each tick up to that think, and of each tick from it up to the think that was asked about.
    until: &'a [Vec<Fact>],
    since: &'a [Vec<Fact>],
    now: u64,
    behavior: &'a Behavior,
    /// The key that the explanation is about.
    key: Option<&'a str>,
}

/// A kind of claim, the ways to say it, and what must then be so.
type Rule = (&'static str, &'static [&'static str], fn(&Claim) -> bool);

const CLAIMS: &[Rule] = &[
    ("an active state", &["state _ is active", "the machine is in _", "the machine was in _"], |it| it.is_active(0)),
    ("an inactive state", &["state _ is not active", "state _ was not active."], |it| it.may_be_inactive(0)),
    ("an entry", &["state _ was entered", "the machine started in state _"], |it| it.has(Fact::Entered, 0)),
    ("an exit", &["state _ was left"], |it| it.has(Fact::Exited, 0)),
    ("a transition", &[", by the transition from _ to _", "the transition from _ to _ was taken"], |it| {
        let is_it = |from: &String, to: &[String]| from == it.holes[0] && to.iter().any(|to| to == it.holes[1]);
        it.facts.iter().any(|fact| matches!(fact, Fact::Taken(from, to) if is_it(from, to)))
    }),
    ("an event", &["^_ came", "(_ came"], |it| {
        it.facts.iter().any(|fact| matches!(fact, Fact::Event(name) | Fact::Raised(name) if it.matches(name)))
    }),
    ("no event", &["(_ did not come"], |it| !it.has(Fact::Event, 0)),
    ("never an event", &["_ has not come since the spawn"], |it| {
        !it.until.iter().flatten().any(|fact| matches!(fact, Fact::Event(name) if it.matches(name)))
    }),
    ("a failed action", &["the game answered that _ failed"], |it| it.answered(Status::Failure)),
    ("a done action", &["the game answered that _ succeeded"], |it| it.answered(Status::Success)),
    ("a failed node", &["^the _ on line # failed", ", the _ on line # failed"], |it| it.answered(Status::Failure)),
    ("a node that succeeded", &["^the _ on line # succeeded"], |it| it.answered(Status::Success)),
    ("a running node", &["^the _ on line # is running"], |it| it.answered(Status::Running)),
    ("a timer", &["has * s left", "with * s left", "has * s of its", "out for * s more"], |it| {
        let left = it.holes[0].rsplit(' ').next().unwrap().parse::<f64>().unwrap() * 1e6;
        let is_it = |fact: &Fact| matches!(*fact, Fact::Deadline(at) if close(at as f64 - it.now as f64, left, 501.0 + left * 1e-12));
        it.until.iter().flatten().any(is_it)
    }),
    ("an assignment", &["_ was set to * at ", "_ was set to * in this think"], |it| {
        it.holes[1].contains(" by the ") || it.facts.contains(&Fact::Assigned(whole_key(it.holes[0])))
    }),
    ("a write in a call", &["_ was set to * by the game, during a call"], |it| it.has(Fact::SetByGame, 0)),
    ("the last write", &["it was last written"], |it| {
        let own = Fact::Assigned(whole_key(it.key.unwrap()));
        // A later write to a record may have been to another of its fields.
        it.facts.contains(&own)
            && (it.key.unwrap().contains('.') || !it.since[1..].iter().flatten().any(|fact| *fact == own))
    }),
    ("a goal that does not apply", &["goal _ does not apply", "goal _ did not apply", "goal _ no longer appl"], |it| {
        it.has(Fact::GoalRefused, 0)
    }),
    ("a plan", &["^the plan * was adopted"], |it| {
        let steps: Vec<_> = it.holes[0].split(" → ").map(|step| step.trim_matches('`')).collect();
        it.facts.iter().any(|fact| matches!(fact, Fact::Plan(_, plan) if *plan == steps || plan.len() > 12))
    }),
    ("the cheapest plan", &["as the cheapest, at a cost of *."], |it| {
        it.searches().any(|(_, all)| all.cheapest.is_some_and(|cost| shows(it.holes[0], cost)))
    }),
    ("a dearer plan", &["the cheapest plan with it, *, cost* *, against"], |it| {
        it.searches().any(|(_, all)| all.cheapest_with.values().any(|&cost| shows(it.holes[2], cost)))
    }),
    ("no plan", &["no plan reache* goal _"], |it| {
        it.searches().any(|(goal, all)| goal == it.holes[1] && all.cheapest.is_none())
    }),
    ("no plan with an action", &["no plan with _ in it reache* goal _."], |it| {
        it.searches().any(|(goal, all)| goal == it.holes[2] && !all.cheapest_with.contains_key(it.holes[0]))
    }),
    (
        "an action that cannot run",
        &[
            "_ could change that, and cannot run.",
            "_ can never run.",
            "`needs` of _ never hold all at once before the goal does.",
        ],
        |it| it.searches().any(|(_, all)| !all.can_run.contains(it.holes[0])),
    ),
    ("the present step", &["_ is the present step", "_ was the present step"], |it| {
        it.facts.iter().any(|fact| matches!(fact, Fact::Step(name, _) if name == it.holes[0]))
    }),
    ("a failed step", &["step _ failed"], |it| it.facts.contains(&Fact::Step(it.holes[0].into(), Status::Failure))),
    ("a last step", &["its last step, _, was done"], |it| {
        it.facts.contains(&Fact::Step(it.holes[0].into(), Status::Success))
    }),
    ("a broken plan", &["the rest of the old plan"], |it| it.facts.iter().any(|it| matches!(it, Fact::PlanBroken(_)))),
    ("a goal that took over", &["goal _, which is listed before it, took over"], |it| {
        it.facts.iter().any(|fact| matches!(fact, Fact::Plan(goal, _) if goal == it.holes[0]))
    }),
];

impl Oracle<'_> {
    fn reason(&self, reason: &Reason, asked: usize, key: Option<&str>) -> Result<(), String> {
        self.sentence(&reason.text, reason.think.unwrap_or(asked), asked, key)?;
        reason.reasons.iter().try_for_each(|inner| self.reason(inner, asked, key))
    }

    fn sentence(&self, text: &str, think: usize, asked: usize, key: Option<&str>) -> Result<(), String> {
        if key.is_none() && !self.checked.borrow_mut().insert((text.into(), think)) {
            return Ok(());
        }
        let (tick, now) = (self.thinks[think].tick, self.thinks[think].now);
        let (facts, until, since) =
            (&self.facts[tick], &self.facts[..=tick], &self.facts[tick..=self.thinks[asked].tick]);
        let clause = format!("^{}{}", text[..1].to_lowercase(), &text[1..]);
        let judge = |kind: &'static str, holds: bool| {
            *self.counts.borrow_mut().entry(kind).or_default() += 1;
            holds.then_some(()).ok_or_else(|| format!("\"{text}\" is not so, as {kind} at tick {tick}: {facts:?}"))
        };
        for (kind, patterns, holds) in CLAIMS {
            for holes in patterns.iter().filter_map(|pattern| find(pattern, &clause)) {
                judge(
                    kind,
                    holds(&Claim { holes, facts, until, since, now, behavior: &self.thinks[think].behavior, key }),
                )?;
            }
        }
        let pieces: Vec<&str> = text.split('`').collect();
        for (code, after) in pieces.iter().skip(1).step_by(2).zip(pieces.iter().skip(2).step_by(2)) {
            let verbs = [" is ", " was ", ", which is ", ", which was "];
            let stated = verbs.iter().find_map(|verb| after.strip_prefix(verb)).filter(|it| starts_with_value(it));
            let expr = ast::expression(code).ok().filter(|it| is_closed(it, &self.thinks[think].behavior));
            let Some((stated, expr)) = stated.zip(expr) else { continue };
            let mut blackboards =
                facts.iter().filter_map(|it| if let Fact::Blackboard(it) = it { Some(it) } else { None });
            let value = |keys: &[Value]| {
                self.world.borrow_mut().evaluate(self.agent, &expr, keys, now, self.script.steps[tick].answers)
            };
            judge("a value", blackboards.any(|keys| begins_with(stated, &value(keys))))?;
        }
        Ok(())
    }
}

impl Claim<'_> {
    fn has(&self, fact: fn(String) -> Fact, hole: usize) -> bool {
        self.facts.contains(&fact(self.holes[hole].into()))
    }

    /// Machines may have states of the same name, so entries and exits are counted.
    fn is_active(&self, hole: usize) -> bool {
        let count = |wanted: Fact| self.until.iter().flatten().filter(|fact| **fact == wanted).count();
        count(Fact::Entered(self.holes[hole].into())) > count(Fact::Exited(self.holes[hole].into()))
    }

    fn may_be_inactive(&self, hole: usize) -> bool {
        let count = |wanted: Fact| self.until.iter().flatten().filter(|fact| **fact == wanted).count();
        let active = count(Fact::Entered(self.holes[hole].into())) - count(Fact::Exited(self.holes[hole].into()));
        let states = self.behavior.nodes().into_iter().filter_map(|node| node.machine()).flat_map(|it| &it.states);
        active < states.filter(|state| state.name == self.holes[hole]).count()
    }

    /// Whether an event matches the first hole, which may be a pattern or have a payload.
    fn matches(&self, event: &str) -> bool {
        let pattern = self.holes[0].split('(').next().unwrap().trim_end_matches(".*");
        pattern == "*" || event == pattern || event.starts_with(&format!("{pattern}."))
    }

    fn answered(&self, status: Status) -> bool {
        self.facts.contains(&Fact::Answered(self.holes[0].split('(').next().unwrap().into(), status))
    }

    fn searches(&self) -> impl Iterator<Item = (&str, &Reachable)> {
        self.facts
            .iter()
            .filter_map(|fact| if let Fact::Search(goal, all) = fact { Some((&**goal, all)) } else { None })
    }
}

/// The holes of the first place where the text has the pattern.
fn find<'t>(pattern: &str, text: &'t str) -> Option<Vec<&'t str>> {
    fn at<'t>(pattern: &str, text: &'t str) -> Option<Vec<&'t str>> {
        let Some(hole) = pattern.find(['_', '*', '#']) else { return text.starts_with(pattern).then(Vec::new) };
        let (text, rest) = (text.strip_prefix(&pattern[..hole])?, &pattern[hole + 1..]);
        let with = |hole: &'t str, after: &'t str| Some([vec![hole], at(rest, after)?].concat());
        if pattern[hole..].starts_with('_') {
            let (code, after) = text.strip_prefix('`')?.split_once('`')?;
            return with(code, after);
        } else if pattern[hole..].starts_with('#') {
            let (digits, after) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
            return with(digits, after);
        }
        // A full stop in a pattern ends the sentence, so it is no decimal point.
        let ends = text.char_indices().map(|(end, _)| end).filter(|&end| rest != "." || end + 1 == text.len());
        ends.into_iter().find_map(|end| with(&text[..end], &text[end..]))
    }
    let head = &pattern[..pattern.find(['_', '*', '#']).unwrap_or(pattern.len())];
    text.match_indices(if head.is_empty() { "`" } else { head }).find_map(|(start, _)| at(pattern, &text[start..]))
}

/// Whether the keys, the clock and the game's answers decide an expression.
fn is_closed(expr: &ast::Expr, behavior: &Behavior) -> bool {
    let closed = |expr: &ast::Expr| is_closed(expr, behavior);
    match &expr.kind {
        ExprKind::Name(name) => {
            let is_key = behavior.keys.iter().any(|key| key.name == *name) || ["now", "self"].contains(&&**name);
            is_key && behavior.locals.iter().all(|local| local.name != *name)
        }
        ExprKind::Call(name, args) => {
            let is_open = ["random", "random_int", "chance", "in", "got", "held", "start"].contains(&&*name.text);
            !is_open && behavior.actions.iter().all(|it| it.name != name.text) && args.iter().all(closed)
        }
        ExprKind::Not(a) | ExprKind::Negate(a) | ExprKind::Field(a, _) => closed(a),
        ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => closed(a) && closed(b),
        ExprKind::Select(a, b, c) => closed(a) && closed(b) && closed(c),
        ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Entity(_) | ExprKind::Text(_) => true,
        _ => false,
    }
}

fn starts_with_value(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit() || "-#'".contains(it))
        || ["true", "false", "none", "never", "vec3(", "NaN", "inf"].iter().any(|word| text.starts_with(word))
}

fn begins_with(stated: &str, value: &Value) -> bool {
    let number = |text: &str| text.split([' ', ',', ';', ':', ')']).next().unwrap().trim_end_matches('.').to_owned();
    match value {
        Value::Int(value) => shows(&number(stated), f64::from(*value)),
        Value::Float(value) => shows(&number(stated), f64::from(*value)),
        Value::Moment(Some(clock)) => number(stated).parse().is_ok_and(|it: f64| close(it * 1e6, *clock as f64, 501.0)),
        Value::Vec3(axes) => stated
            .strip_prefix("vec3(")
            .is_some_and(|it| it.split(", ").zip(axes).all(|(it, &axis)| shows(&number(it), axis.into()))),
        Value::Text(text) => stated.starts_with(&format!("'{}'", text.escape_debug())),
        other => number(stated) == format!("{other:?}"),
    }
}

/// Whether a number is written rightly, to the three digits or more that explanations give.
fn shows(text: &str, value: f64) -> bool {
    text.parse()
        .is_ok_and(|it: f64| it == value || it.is_nan() && value.is_nan() || close(it, value, value.abs() / 150.0))
}

fn close(a: f64, b: f64, within: f64) -> bool {
    (a - b).abs() <= within
}

/// The reference knows a record as one key, and explanations name its fields.
fn whole_key(name: &str) -> String {
    name.split('.').next().unwrap_or(name).to_owned()
}
