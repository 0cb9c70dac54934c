//! A scene's tests: what must hold always, in order, and at the end of a match.

use std::ops::RangeInclusive;

use etho_runtime::{Agent, Crowd};

use crate::host::offer;
use crate::scene::model::{self, Scene};
use crate::scene::{At, Errors, MAX_SECONDS};
use crate::{Arena, SceneError, Stage};

/// One test of a scene.
#[derive(Debug)]
pub struct Test {
    name: String,
    at: At,
    seeds: u32,
    seconds: f64,
    always: Vec<Condition>,
    story: Vec<Condition>,
    end: Vec<Condition>,
}

#[derive(Debug)]
struct Condition {
    at: At,
    written: model::Condition,
    groups: Vec<usize>,
    /// Of how many it must hold, unless of all.
    count: Option<RangeInclusive<usize>>,
    winner: Option<usize>,
}

/// An expression in a test, for the caller to compile: the arena does not know the language.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Check<'a> {
    /// The expression.
    pub text: &'a str,
    /// The group, by its position in the scene's `spawns`, over whose behavior's keys it is.
    pub group: usize,
    /// The way to its condition; see [`SceneError::path`].
    pub path: &'a [String],
}

type Judge<'a> = dyn FnMut(Check, &Crowd, Agent) -> Result<(), String> + 'a;

impl Test {
    /// What it shows.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every expression that [`Test::play`] may ask about.
    pub fn checks(&self) -> impl Iterator<Item = Check<'_>> {
        self.conditions().flat_map(|condition| condition.groups.iter().filter_map(|&group| condition.check(group)))
    }

    /// Every state that the test names, in the same form, for the caller to look for in the behaviors.
    pub fn states(&self) -> impl Iterator<Item = Check<'_>> {
        self.conditions().flat_map(|condition| {
            let state = |&group: &usize| {
                Some(Check { text: condition.written.state.as_deref()?, group, path: &condition.at.0 })
            };
            condition.groups.iter().filter_map(state)
        })
    }

    /// The seeds of the matches that must pass.
    pub fn seeds(&self, stage: &Stage) -> impl Iterator<Item = u64> {
        let first = stage.seed();
        (0..self.seeds).map(move |number| first.wrapping_add(number.into()))
    }

    /// Plays a new match on the test's own stage, as far as is needed. A fault in a behavior fails it.
    ///
    /// `holds` evaluates a check for an agent. Where that is false it gives some words on why, such as the keys' values.
    pub fn play(
        &self,
        arena: &mut Arena,
        mut holds: impl FnMut(Check, &Crowd, Agent) -> Result<(), String>,
    ) -> Result<(), SceneError> {
        arena.set_time_limit(self.seconds);
        self.watch(arena, &mut holds).map_err(|(at, message)| {
            at.error(format!("`{}` fails with seed {}, at {:.2} s: {message}", self.name, arena.seed, arena.seconds()))
        })
    }

    fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.always.iter().chain(&self.story).chain(&self.end)
    }

    fn watch(&self, arena: &mut Arena, holds: &mut Judge) -> Result<(), (&At, String)> {
        let mut story = self.story.iter().peekable();
        let plays_to_the_end = !self.always.is_empty() || !self.end.is_empty();
        while !arena.is_over() && (plays_to_the_end || story.peek().is_some()) {
            arena.step();
            if let Some(fault) = &arena.faults.first {
                return Err((&self.at, fault.clone()));
            }
            for condition in &self.always {
                condition
                    .judge(arena, holds)
                    .map_err(|why| (&condition.at, format!("this must always hold, but {why}")))?;
            }
            while let Some(&next) = story.peek() {
                let is_late = next.written.by.is_some_and(|by| arena.seconds() >= by);
                let reason = if is_late { "its time is up" } else { "the match is over" };
                match next.judge(arena, holds) {
                    Ok(()) => story.next(),
                    Err(why) if is_late || arena.is_over() => {
                        return Err((&next.at, format!("this has not come to hold, and {reason}: {why}")));
                    }
                    Err(_) => break,
                };
            }
        }
        for condition in &self.end {
            condition
                .judge(arena, holds)
                .map_err(|why| (&condition.at, format!("this must hold at the end, but {why}")))?;
        }
        Ok(())
    }
}

impl Condition {
    fn check(&self, group: usize) -> Option<Check<'_>> {
        Some(Check { text: self.written.check.as_deref()?, group, path: &self.at.0 })
    }

    fn evaluate(&self, arena: &Arena, id: usize, holds: &mut Judge) -> Result<(), String> {
        let asked = self.check(arena.world.actors[id].group).zip(arena.agent(id));
        asked.map_or(Ok(()), |(check, agent)| holds(check, arena.crowd(), agent))
    }

    /// Says why not, if it does not hold.
    fn judge(&self, arena: &Arena, holds: &mut Judge) -> Result<(), String> {
        let (world, written) = (&arena.world, &self.written);
        if self.winner.is_some() && self.winner != world.winner {
            return Err(world
                .winner
                .map_or("nobody has won".into(), |team| format!("`{}` has won", world.layout.teams[team])));
        }
        if !is_about_agents(written) {
            return Ok(());
        }
        let (mut living, mut matching, mut examples) = (0, 0, [None, None]);
        for (id, actor) in
            world.actors.iter().enumerate().filter(|(_, actor)| actor.is_alive() && self.groups.contains(&actor.group))
        {
            let does = |action: &String| {
                actor.tasks.iter().any(|task| task.name == action || task.label(&world.layout.things) == *action)
            };
            let matches = written.doing.as_ref().is_none_or(does)
                && written.state.as_ref().is_none_or(|state| arena.states(id).contains(&state.as_str()))
                && self.evaluate(arena, id, holds).is_ok();
            (living, matching) = (living + 1, matching + usize::from(matches));
            examples[usize::from(matches)].get_or_insert(id);
        }
        let wanted = self.count.clone().unwrap_or(living.max(1)..=usize::MAX);
        match examples[usize::from(matching > *wanted.end())] {
            _ if wanted.contains(&matching) => Ok(()),
            Some(id) => {
                let values =
                    self.evaluate(arena, id, holds).err().map_or(String::new(), |values| format!("; {values}"));
                Err(format!("it holds of {matching} of the {living} alive; {}{values}", describe(arena, id)))
            }
            None => Err(format!("{living} of them are alive")),
        }
    }
}

fn describe(arena: &Arena, id: usize) -> String {
    let (actor, name) = (&arena.world.actors[id], &arena.world.group(id).name);
    let mut text =
        format!("{name} #{} is at ({:.1}, {:.1}) with {:.0} hp", id + 1, actor.position.x, actor.position.y, actor.hp);
    for (word, names) in arena.mind(id).into_iter().flat_map(|mind| [("in", mind.states), ("doing", mind.actions)]) {
        if !names.is_empty() {
            text += &format!(", {word} {}", names.join(" and "));
        }
    }
    text
}

fn is_about_agents(written: &model::Condition) -> bool {
    let texts = [&written.who, &written.state, &written.doing, &written.check];
    texts.iter().any(|text| text.is_some()) || written.at_least.or(written.at_most).is_some()
}

pub(crate) fn resolve(scene: &Scene, seconds: f64, errors: &mut Errors) -> Vec<Test> {
    let test = |(index, test): (usize, &model::Test)| {
        let at = At::root("tests").then(index);
        if test.always.len() + test.story.len() + test.end.len() == 0 {
            errors.push(at.error("this test states nothing").with_help("give it `always`, `story` or `end`"));
        }
        let mut conditions = |field: &str, list: &[model::Condition]| {
            let each =
                |(index, written)| condition(scene, written, at.then(field).then(index), field == "story", errors);
            list.iter().enumerate().map(each).collect()
        };
        Test {
            always: conditions("always", &test.always),
            story: conditions("story", &test.story),
            end: conditions("end", &test.end),
            name: test.name.clone(),
            seeds: errors.within(&at, "seeds", test.seeds.unwrap_or(1), 1..=100_000),
            seconds: errors.within(&at, "seconds", test.seconds.unwrap_or(seconds), 0.001..=MAX_SECONDS),
            at,
        }
    };
    scene.tests.iter().enumerate().map(test).collect()
}

fn condition(scene: &Scene, written: &model::Condition, at: At, in_story: bool, errors: &mut Errors) -> Condition {
    let (teams, groups) =
        (scene.teams.iter().map(String::as_str), scene.spawns.iter().map(|spawn| spawn.name.as_str()));
    if !is_about_agents(written) && written.winner.is_none() {
        errors.push(at.error("this condition states nothing"));
    }
    if written.by.is_some() && !in_story {
        errors.push(at.then("by").error("only a step of a `story` has a `by`"));
    }
    errors.within(&at, "by", written.by.unwrap_or(0.0), 0.0..=MAX_SECONDS);
    let (least, most) = (written.at_least.unwrap_or(0), written.at_most.unwrap_or(u32::MAX));
    errors.within(&at, "at_least", least, 0..=most);
    if let Some(doing) = &written.doing {
        let (action, aim) = doing
            .strip_suffix(')')
            .and_then(|call| call.split_once('('))
            .map_or((&**doing, None), |(action, aim)| (action, Some(aim)));
        if !offer::action_names().any(|name| name == action) {
            errors.push(at.then("doing").unknown(
                format!("the arena has no action named `{action}`"),
                action,
                offer::action_names(),
            ));
        }
        let names = (scene.places.iter().map(|place| &place.name).chain(scene.doors.iter().map(|door| &door.name)))
            .chain(scene.items.iter().map(|item| &item.name).chain(scene.recipes.iter().map(|recipe| &recipe.name)));
        if let Some(aim) = aim {
            errors.find(&at.then("doing"), "place, door, item or recipe", aim, names.map(String::as_str));
        }
    }
    let who = written.who.as_deref();
    if let Some(who) = who {
        errors.find(&at.then("who"), "group or team", who, groups.clone().chain(teams.clone()));
    }
    // A group's name hides a team's.
    let is_group = groups.clone().any(|name| Some(name) == who);
    let is_meant = |spawn: &model::Spawn| who.is_none_or(|who| who == if is_group { &spawn.name } else { &spawn.team });
    Condition {
        groups: (0..scene.spawns.len()).filter(|&group| is_meant(&scene.spawns[group])).collect(),
        count: written.at_least.or(written.at_most).map(|_| least as usize..=most as usize),
        winner: written.winner.as_ref().and_then(|name| errors.find(&at.then("winner"), "team", name, teams)),
        written: written.clone(),
        at,
    }
}
