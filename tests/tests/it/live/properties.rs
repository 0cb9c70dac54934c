//! What holds of reloads, saves, snapshots and recordings for every behavior, checked on generated ones.

use std::cell::Cell;
use std::collections::BTreeMap;

use etho_runtime::{Crowd, Fate, Load, Options, Planning, Replay, Subject};
use etho_tests::drive::{Built, Executor, check, compare};
use etho_tests::generate::{Cases, Project, Rng};
use etho_tests::{Answers, Operation, Order, Record, Script, Status, Value, Verb};

use super::edits::{FIRST_MARK, edited, marked};
use crate::properties::effort;

/// Takes a crowd through one of the round trips that must change nothing, after a step of a script.
fn round_trip<'a>(executor: &mut Executor<'a>, built: &'a Built, script: &Script, step: usize, rng: &mut Rng) {
    // After a load, a clock that goes back shifts the saved times.
    let goes_back = script.steps.get(step + 1).is_some_and(|next| next.now < executor.crowd.now());
    let answers = script.steps[step].answers;
    let (hash, save) = (executor.crowd.state_hash(), executor.crowd.save());
    let report = match rng.below(4) % if goes_back { 2 } else { 4 } {
        0 => executor.crowd.reload(&built.pack, &mut executor.game.answering(answers)).unwrap(),
        1 => {
            let snapshot = executor.crowd.snapshot();
            executor.crowd.tick(executor.crowd.now() + 700_000, &mut ());
            executor.crowd.restore(&snapshot).unwrap();
            Default::default()
        }
        2 => executor.crowd.load(&save, &Load::new(), &mut executor.game.answering(answers)).unwrap().report().clone(),
        _ => {
            // Another process would number its texts differently, and may run the plain code.
            let mut crowd = Crowd::with(&built.pack, Options::new().seed(99).optimised(rng.percent(50)));
            crowd.text("one that the first crowd never had");
            let loaded = crowd.load(&save, &Load::new(), &mut executor.game.answering(answers)).unwrap();
            executor.crowd = crowd;
            executor.rebind(built);
            loaded.report().clone()
        }
    };
    assert!(report.changes().iter().all(|change| change.fate() == Fate::Kept), "{report}");
    assert_eq!(executor.crowd.state_hash(), hash);
}

#[test]
fn a_reload_a_save_or_a_rollback_at_random_ticks_changes_no_call() {
    check(Cases::with_scripts(2), effort(80), 51, |case, built| {
        let mut rng = Rng::new(case.seed);
        for script in &case.scripts {
            let tally = compare(built, script, Executor::new(built, Options::new()), |step, executor| {
                if rng.percent(40) {
                    round_trip(executor, built, script, step, &mut rng);
                }
            })?;
            if tally.runaways > 0 {
                break;
            }
        }
        Ok(())
    });
}

/// Plays a step, and gives each agent's record unless a machine has run away, which would make the rest slow.
fn play(executor: &mut Executor<'_>, script: &Script, step: usize) -> Option<Vec<Record>> {
    executor.play(&script.steps[step]);
    let records: Vec<Record> = (0..script.agents()).map(|agent| executor.record(agent)).collect();
    (!records.iter().any(Record::ran_away)).then_some(records)
}

#[test]
fn round_trips_keep_searches_that_are_spread_over_ticks() {
    let waited = Cell::new(0);
    let cases = Cases { project: |rng| Project::rooted_in("Planner", rng), ..Cases::with_scripts(1) };
    check(cases, effort(40), 52, |case, built| {
        let (mut rng, script) = (Rng::new(case.seed), &case.scripts[0]);
        let [mut plain, mut disturbed] = [(); 2].map(|()| Executor::new(built, Options::new()));
        [&mut plain, &mut disturbed].into_iter().for_each(|executor| executor.crowd.set_planning(Planning::spread(2)));
        for step in 0..script.steps.len() {
            let Some(expected) = play(&mut plain, script, step) else { break };
            assert_eq!(play(&mut disturbed, script, step), Some(expected), "step {step}");
            assert_eq!(disturbed.crowd.state_hash(), plain.crowd.state_hash(), "step {step}");
            waited.set(waited.get() + disturbed.crowd.waiting_searches());
            round_trip(&mut disturbed, built, script, step, &mut rng);
        }
        Ok(())
    });
    assert!(waited.get() > 20, "only {} searches were waiting", waited.get());
}

#[test]
fn a_lone_agent_goes_on_alike_after_being_saved_alone() {
    check(Cases { project: Project::within_squads, ..Cases::with_scripts(1) }, effort(50), 53, |case, built| {
        let script = &case.scripts[0].filtered(|order| !matches!(order.operation, Operation::Join(_)));
        let mut rng = Rng::new(case.seed);
        let result = compare(built, script, Executor::new(built, Options::new()), |step, executor| {
            for (agent, _) in executor.agents.values_mut().filter(|_| rng.percent(30)) {
                let save = executor.crowd.save_agent(*agent).unwrap();
                executor.crowd.despawn(*agent, &mut ()).unwrap();
                let game = &mut executor.game.answering(script.steps[step].answers);
                *agent = executor.crowd.load_agent(&save, &Load::new(), game).unwrap().0;
            }
        });
        result.map(drop)
    });
}

#[test]
fn a_recording_replays_to_the_same_hashes_whoever_is_traced() {
    check(Cases::with_scripts(1), effort(60), 54, |case, built| {
        let (mut rng, script) = (Rng::new(case.seed), &case.scripts[0]);
        let mut executor = Executor::new(built, Options::new().seed(5));
        executor.crowd.set_planning(rng.pick(&[Planning::immediate(), Planning::spread(3)]));
        let (first, mut hashes, mut agents) = (rng.below(script.steps.len().clamp(1, 6)), Vec::new(), Vec::new());
        for step in 0..script.steps.len() {
            if step == first {
                executor.crowd.start_recording();
            }
            if rng.percent(10) {
                executor.crowd.set_budget(rng.pick(&[None, Some(1), Some(2)]));
            }
            let is_calm = play(&mut executor, script, step).is_some();
            hashes.extend((step >= first).then(|| executor.crowd.state_hash()));
            agents.extend(executor.crowd.agents());
            if !is_calm {
                break;
            }
        }
        let Some(recording) = executor.crowd.stop_recording() else { return Ok(()) };
        let mut replay = Replay::open(&recording).unwrap();
        assert_eq!(replay.ticks(), hashes.len());
        for _ in 0..2 {
            for &hash in &hashes {
                assert_eq!(replay.step(&mut ()).unwrap().unwrap().difference, None);
                assert_eq!(replay.crowd().state_hash(), hash);
            }
            assert_eq!(replay.step(&mut ()), Ok(None));
            replay.rewind().unwrap();
            agents.iter().for_each(|&agent| replay.trace(agent, rng.percent(70)));
        }
        Ok(())
    });
}

/// How many runs of each action, and entries of each scope or state, each agent has open.
#[derive(Default)]
struct Ledger(BTreeMap<(usize, String), i32>);

impl Ledger {
    /// Takes in the calls so far, and compares the open runs with those that the crowd knows of.
    fn settle(&mut self, executor: &mut Executor<'_>, agents: usize, answers: Answers) -> Result<bool, String> {
        let mut ran_away = false;
        for agent in 0..agents {
            let record = executor.record(agent);
            ran_away |= record.ran_away();
            for call in &record.calls {
                let ends = i32::from(answers.status(agent, call) != Status::Running);
                let (name, needs, change) = match (call.verb, &call.args[..]) {
                    (Verb::Start, _) => (call.name.to_string(), 0, 1 - ends),
                    (Verb::Update, _) => (call.name.to_string(), 1, -ends),
                    (Verb::Abort, _) => (call.name.to_string(), 1, -1),
                    (_, [Value::Int(mark)])
                        if &*call.name == "note" && (FIRST_MARK..2 * FIRST_MARK).contains(&mark.saturating_abs()) =>
                    {
                        (format!("mark {}", mark.abs()), i32::from(*mark < 0), mark.signum())
                    }
                    _ => continue,
                };
                let count = self.0.entry((agent, name)).or_default();
                if *count < needs {
                    return Err(format!("agent #{agent}: {call:?} comes without a beginning"));
                }
                *count += change;
            }
            let (crowd, handle) = (&executor.crowd, executor.agents.get(&agent).map(|known| known.0));
            let running = handle.map_or(Vec::new(), |handle| crowd.running_actions(handle).unwrap());
            let mut running: Vec<&str> = running.iter().map(|action| crowd.name_of(action.call())).collect();
            running.sort_unstable();
            let open = self
                .0
                .iter()
                .filter(|((own, name), _)| *own == agent && !(handle.is_some() && name.starts_with("mark ")));
            let open: Vec<&str> = open.flat_map(|((_, name), &count)| vec![name.as_str(); count as usize]).collect();
            if open != running {
                return Err(format!("agent #{agent} has {open:?} open, and runs {running:?}"));
            }
        }
        Ok(ran_away)
    }
}

#[test]
fn with_random_edits_every_start_has_one_end_and_every_enter_one_exit() {
    let seen = std::cell::RefCell::new(BTreeMap::<String, usize>::new());
    // Only machines show some of the fates.
    let project =
        |rng: &mut Rng| if rng.percent(30) { Project::rooted_in("Machine", rng) } else { Project::generate(rng) };
    check(Cases { project, ..Cases::with_scripts(2) }, effort(50), 55, |case, _| {
        let (mut rng, mut project) = (Rng::new(case.seed), case.project.clone());
        let mut versions = vec![(marked(&project), Built::new(&marked(&project))?)];
        for _ in 0..5 {
            let next = edited(&project, &mut rng);
            if let (true, Ok(built)) = (next != project, Built::new(&marked(&next))) {
                versions.push((marked(&next), built));
                project = next;
            }
        }
        for script in &case.scripts {
            let (mut executor, mut ledger, mut version) =
                (Executor::new(&versions[0].1, Options::new()), Ledger::default(), 0);
            let Some(mut answers) = script.steps.first().map(|step| step.answers) else { continue };
            for (number, step) in script.steps.iter().enumerate() {
                answers = step.answers;
                executor.play(step);
                let tell = |error, versions_of: [usize; 2]| {
                    let [old, new] = versions_of
                        .map(|version| versions[version].0.sources(etho_tests::generate::Spelling::Ron).remove(1).1);
                    format!("step {number}: {error}\nfrom {old}\nto {new}")
                };
                if ledger.settle(&mut executor, script.agents(), answers).map_err(|error| tell(error, [version; 2]))? {
                    break;
                }
                if rng.percent(60) {
                    continue;
                }
                let before = std::mem::replace(&mut version, rng.below(versions.len()));
                let built = &versions[version].1;
                let report = if rng.percent(70) {
                    executor.crowd.reload(&built.pack, &mut executor.game.answering(answers)).unwrap()
                } else {
                    let save = std::mem::replace(&mut executor.crowd, Crowd::new(&built.pack)).save();
                    executor.rebind(built);
                    executor
                        .crowd
                        .load(&save, &Load::new(), &mut executor.game.answering(answers))
                        .unwrap()
                        .report()
                        .clone()
                };
                executor.rebind(built);
                ledger
                    .settle(&mut executor, script.agents(), answers)
                    .map_err(|error| tell(error, [before, version]))?;
                for change in
                    report.changes().iter().filter(|change| before != version && change.subject() != Subject::Key)
                {
                    *seen.borrow_mut().entry(format!("{:?} {:?}", change.subject(), change.fate())).or_default() += 1;
                }
                // What a reload leaves is legal, so another finds nothing to mend.
                round_trip(&mut executor, built, script, number, &mut rng);
            }
            (0..script.agents())
                .for_each(|agent| executor.obey(&Order { agent, operation: Operation::Despawn }, answers));
            ledger.settle(&mut executor, script.agents(), answers)?;
        }
        Ok(())
    });
    let seen = seen.into_inner();
    for fate in
        ["Action Kept", "Action Dropped", "State Kept", "State Dropped", "State Added", "Timer Kept", "Plan Kept"]
    {
        assert!(seen.contains_key(fate), "no edit led to {fate}: {seen:?}");
    }
}
