//! On generated behaviors, a replay tells what the game saw, and every subject at every think gets an explanation that
//! agrees with it.

use std::cell::Cell;
use std::collections::BTreeSet;

use etho_compiler::ir::{NodeKind, Pick, Role, StateKind, Subject};
use etho_debugger::{Axis, Mark, Reason, Think, TracedReplay, Version, explain, winners};
use etho_runtime::{Batch, Crowd, Game, Options, Pack, Planning, Spawn, TraceEvent, TraceKind, Value};
use etho_scenario::Datum;
use etho_tests::drive::{Executor, check};
use etho_tests::generate::{Cases, Rng, Spelling};

use crate::properties::effort;
use crate::runtime::pack_bytes;

/// What an explanation says only where it has found no cause.
const SHRUGS: [&str; 5] =
    ["did not get to it", "is a step of the plan", "the machine has ended", "it chose.", "time left"];

#[test]
fn every_subject_at_every_think_is_explained_as_the_trace_has_it() {
    let (explained, mapped) = (Cell::new(0), Cell::new(0));
    check(Cases::with_scripts(1), effort(25), 91, |case, built| {
        let (mut rng, (sources, paths)) =
            (Rng::new(case.seed), etho_tests::drive::in_memory(&case.project, Spelling::Ron));
        let version = Version::compile(&sources, &paths).0.unwrap();

        let mut executor = Executor::new(built, Options::new().seed(3));
        executor.crowd.set_planning(rng.pick(&[Planning::immediate(), Planning::immediate(), Planning::spread(3)]));
        let (first, mut replay, mut truth) = (rng.pick(&[0, 0, 3]), None::<TracedReplay>, Vec::new());
        for (number, step) in case.scripts[0].steps.iter().enumerate() {
            if number == first {
                executor.crowd.start_stream();
                replay = Some(TracedReplay::open(&executor.crowd.take_chunk().unwrap()).unwrap());
            }
            executor.play(step);
            let Some(replay) = &mut replay else { continue };
            replay.extend(&executor.crowd.take_chunk().unwrap()).unwrap();
            let crowd = &executor.crowd;
            let state = |agent| {
                let states: BTreeSet<String> =
                    crowd.active_states(agent).unwrap().into_iter().map(Into::into).collect();
                (agent, states, crowd.running_actions(agent).unwrap().len(), crowd.result(agent).unwrap())
            };
            truth.push(crowd.agents().map(state).collect::<Vec<_>>());
            if (0..8).fold(false, |any, agent| executor.record(agent).ran_away() | any) {
                break;
            }
        }
        let Some(mut replay) = replay else { return Ok(()) };
        replay.add_version(version);
        replay.advance(usize::MAX).unwrap();
        let Some(agent) = replay.agents().get(rng.below(replay.agents().len().max(1))).map(|recorded| recorded.agent)
        else {
            return Ok(());
        };
        replay.watch(agent).unwrap();
        replay.advance(usize::MAX).unwrap();
        assert_eq!(replay.mismatch(), None);

        for (index, think) in replay.thinks().iter().enumerate() {
            if let Some((_, states, running, result)) = truth[think.tick].iter().find(|it| it.0 == agent) {
                assert_eq!((&active_leaves(think), think.running.len(), think.result), (states, *running, *result));
            }
            mapped.set(mapped.get() + maps_agree(think));
            for subject in think.behavior.subjects() {
                let (explanation, mark) = (explain(replay.thinks(), index, subject), think.mark(subject));
                let wrong = |what: &str| Err(format!("think {index}, {subject:?}, {mark:?}: {what}\n{explanation:#?}"));
                let happened = match subject {
                    Subject::Consideration(node, option, _) => {
                        think.scores.iter().any(|it| (it.node, it.option, it.barred) == (node, option, None))
                    }
                    _ => matches!(mark, Some(Mark::Active | Mark::Succeeded | Mark::Taken)),
                };
                if explanation.happened != happened {
                    return wrong("it disagrees with the trace");
                } else if !explanation.headline.contains(", because ") {
                    return wrong("it names no cause");
                }
                explanation.reasons.iter().try_for_each(|it| sound(it, &replay.thinks()[..=index])).or_else(wrong)?;
                explained.set(explained.get() + 1);
            }
        }
        Ok(())
    });
    assert!(explained.get() > 5_000 && mapped.get() > 10, "only {explained:?} explanations and {mapped:?} maps");
}

#[test]
fn a_trace_has_each_value_that_a_check_saw_with_its_place() {
    struct Values(Vec<(u32, u32, Value)>);
    impl Game for Values {
        fn query(&mut self, batch: &mut Batch) {
            batch.reply_each(|_| 4.0f32);
        }

        fn trace(&mut self, event: &TraceEvent) {
            if let TraceKind::Saw { depth, .. } = event.kind() {
                let ("it.ron", 2, column) = event.source().unwrap() else { panic!("{:?}", event.source()) };
                self.0.push((column, depth, event.value().unwrap()));
            }
        }
    }
    let source = r#"(inputs: {"hp": "int = 7", "calm": "bool"}, queries: ["range -> float"], root: Check(
"hp < range() && calm"))"#;
    let mut crowd = Crowd::new(&Pack::load(&pack_bytes(&[("it.ron", source)])).unwrap());
    let (behavior, mut values) = (crowd.behavior("it").unwrap(), Values(Vec::new()));
    let agents = [(); 2].map(|()| crowd.spawn(behavior, &Spawn::new()).unwrap());
    crowd.trace(agents[1], true).unwrap();
    crowd.tick(0, &mut values);
    assert_eq!(values.0, [(2, 2, 7.into()), (7, 2, 4.0.into()), (2, 1, false.into()), (2, 0, false.into())]);
}

/// A reason points at something that exists, no later than the think asked about, and a claim of a state holds.
fn sound(reason: &Reason, thinks: &[Think]) -> Result<(), &'static str> {
    let think = thinks.get(reason.think.unwrap_or(thinks.len() - 1)).ok_or("a reason lies in the future")?;
    let mark = reason.subject.and_then(|subject| think.mark(subject));
    let says = |ending: &str| reason.text.ends_with(ending) && !reason.text.contains(", ");
    if reason.subject.is_some_and(|subject| think.behavior.span_of(subject).is_none()) {
        return Err("a reason has no such subject");
    } else if SHRUGS.iter().any(|shrug| reason.text.contains(shrug)) {
        return Err("a reason has found no cause");
    } else if (says(" not active.") && mark == Some(Mark::Active))
        || (says(" was not taken.") && mark == Some(Mark::Taken))
    {
        return Err("a reason contradicts the trace");
    }
    // These causes are arrived at by ruling out the others, so each is held against what the think shows.
    let node = reason.subject.map_or(0, Subject::node);
    let own = think.mark(Subject::Node(node));
    let is_drawn = matches!(&think.behavior.node(node).unwrap().kind, NodeKind::Utility(it) if it.pick != Pick::Best);
    let is_source_left = match reason.subject {
        Some(Subject::Transition(_, state, _)) => think.mark(Subject::State(node, state)) != Some(Mark::Active),
        _ => false,
    };
    let inferences = [
        ("stopped settling", !think.faults.is_empty()),
        ("too many steps", !think.faults.is_empty()),
        ("machine ended", own != Some(Mark::Active)),
        ("as the machine was aborted", think.marks.values().any(|&mark| mark == Mark::Aborted)),
        ("when the planner was aborted", own == Some(Mark::Aborted)),
        ("the draw", is_drawn),
        ("left before it was looked at", is_source_left),
    ];
    if let Some((claim, _)) = inferences.iter().find(|(claim, holds)| reason.text.contains(claim) && !holds) {
        return Err(claim);
    }
    reason.reasons.iter().try_for_each(|inner| sound(inner, thinks))
}

/// Where a utility node has chosen afresh, the map of winners has its choice at the think's own values.
fn maps_agree(think: &Think) -> usize {
    let inputs = (0..).zip(&think.keys).filter(|(key, _)| think.behavior.keys[*key as usize].role == Role::Input);
    let axes = inputs.filter_map(|(key, value)| match *value {
        Datum::Float(value) if value.is_finite() => Some(Axis { key, from: value, to: value }),
        Datum::Bool(value) => Some(Axis { key, from: value.into(), to: value.into() }),
        _ => None,
    });
    let [x, y] = axes.take(2).collect::<Vec<_>>()[..] else { return 0 };
    let compare = |&node: &u32| {
        let own = || think.scores.iter().filter(|score| score.node == node);
        let map = winners(std::slice::from_ref(think), node, [x, y], 2, true).unwrap();
        let is_fair = map.notes.is_empty() && own().all(|score| !score.was_running);
        is_fair.then(|| {
            assert_eq!(map.cells[0], own().find(|it| it.is_chosen).map(|it| it.option), "think {}", think.number)
        })
    };
    BTreeSet::from_iter(think.scores.iter().map(|score| score.node)).iter().filter_map(compare).count()
}

fn active_leaves(think: &Think) -> BTreeSet<String> {
    let leaf = |(&subject, &mark): (&Subject, &Mark)| {
        let (Subject::State(node, state), Mark::Active) = (subject, mark) else { return None };
        let NodeKind::Machine(machine) = &think.behavior.node(node)?.kind else { return None };
        let state = &machine.states[state as usize];

        matches!(state.kind, StateKind::Atomic | StateKind::Final { .. }).then(|| state.name.clone())
    };
    think.marks.iter().filter_map(leaf).collect()
}
