//! On generated behaviors, a film tells what the game saw, and every subject at every think gets an explanation that
//! agrees with it.

use std::cell::Cell;
use std::collections::BTreeSet;

use etho_compiler::MemorySources;
use etho_compiler::ir::{NodeKind, Subject};
use etho_runtime::{Options, Planning};
use etho_scenario::why::{Film, Mark, Reason, Think, Version, explain};
use etho_tests::drive::{Executor, check};
use etho_tests::generate::{Cases, Dice, Spelling};

use crate::properties::effort;

/// What an explanation says only where it has found no cause.
const SHRUGS: [&str; 5] =
    ["did not get to it", "is a step of the plan", "the machine has ended", "it chose.", "has time left"];

#[test]
fn every_subject_at_every_think_is_explained_as_the_trace_has_it() {
    let explained = Cell::new(0);
    check(Cases::with_scripts(1), effort(40), 91, |case, built| {
        let (mut dice, files) = (Dice::new(case.seed), case.project.sources(Spelling::Ron));
        let sources = files.into_iter().fold(MemorySources::new(), |all, (path, text)| all.with(&path, text));
        let paths: Vec<String> = case.project.behaviors().iter().map(|stem| Spelling::Ron.path(stem)).collect();
        let version = Version::compile(&sources, &paths).0.unwrap();

        let mut executor = Executor::new(built, Options::new().seed(3));
        executor.crowd.set_planning(dice.pick(&[Planning::immediate(), Planning::immediate(), Planning::spread(3)]));
        let (first, mut film, mut truth) = (dice.pick(&[0, 0, 3]), None::<Film>, Vec::new());
        for (number, step) in case.scripts[0].steps.iter().enumerate() {
            if number == first {
                executor.crowd.start_recording();
                film = Some(Film::open(&executor.crowd.take_recording().unwrap()).unwrap());
            }
            executor.play(step);
            let Some(film) = &mut film else { continue };
            film.extend(&executor.crowd.take_recording().unwrap()).unwrap();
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
        let Some(mut film) = film else { return Ok(()) };
        film.learn(version);
        film.advance(usize::MAX).unwrap();
        let Some(agent) = film.agents().get(dice.below(film.agents().len().max(1))).map(|cast| cast.agent) else {
            return Ok(());
        };
        film.watch(agent).unwrap();
        film.advance(usize::MAX).unwrap();
        assert_eq!(film.mismatch(), None);

        for (index, think) in film.thinks().iter().enumerate() {
            if let Some((_, states, running, result)) = truth[think.tick].iter().find(|it| it.0 == agent) {
                assert_eq!((&active_leaves(think), think.running.len(), think.result), (states, *running, *result));
            }
            for subject in think.behavior.subjects() {
                let (explanation, mark) = (explain(film.thinks(), index, subject), think.mark(subject));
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
                explanation.reasons.iter().try_for_each(|it| sound(it, &film.thinks()[..=index])).or_else(wrong)?;
                explained.set(explained.get() + 1);
            }
        }
        Ok(())
    });
    assert!(explained.get() > 10_000, "only {} explanations", explained.get());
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
    reason.reasons.iter().try_for_each(|inner| sound(inner, thinks))
}

fn active_leaves(think: &Think) -> BTreeSet<String> {
    let leaf = |(&subject, &mark): (&Subject, &Mark)| {
        let (Subject::State(node, state), Mark::Active) = (subject, mark) else { return None };
        let NodeKind::Machine(machine) = &think.behavior.node(node)?.kind else { return None };
        let state = &machine.states[state as usize];
        use etho_compiler::ir::StateKind::{Atomic, Final};
        matches!(state.kind, Atomic | Final { .. }).then(|| state.name.clone())
    };
    think.marks.iter().filter_map(leaf).collect()
}
