//! A scene's tests: what must hold always, in order, and at the end of a match.

use std::ops::RangeInclusive;

use super::model::{self, Scene};
use super::stand_ins::ActionStandIn;
use super::{At, Errors, MAX_SECONDS, Stage};
use crate::action::action_names;

/// One test of a scene.
#[derive(Debug)]
pub struct Test {
    pub(crate) name: String,
    pub(crate) at: At,
    seeds: u32,
    pub(crate) seconds: f64,
    pub(crate) always: Vec<Condition>,
    pub(crate) story: Vec<Condition>,
    pub(crate) end: Vec<Condition>,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub(crate) at: At,
    pub written: model::Condition,
    pub groups: Vec<usize>,
    /// How many agents it must hold for; `None` for all of them.
    pub count: Option<RangeInclusive<usize>>,
    pub winner: Option<usize>,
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

    fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.always.iter().chain(&self.story).chain(&self.end)
    }
}

impl Condition {
    pub fn check(&self, group: usize) -> Option<Check<'_>> {
        Some(Check { text: self.written.check.as_deref()?, group, path: &self.at.0 })
    }
}

pub(crate) fn is_about_agents(written: &model::Condition) -> bool {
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
        let known =
            action_names().map(|name| -> &str { name }).chain(scene.stand_ins.actions.keys().map(String::as_str));
        errors.find_in(&at.then("doing"), ("the arena", "action"), action, known);
        // The words that such a stand-in is given are the game's own.
        let takes_any_word =
            scene.stand_ins.actions.get(action).is_some_and(|action| !matches!(action, ActionStandIn::Like(_)));
        let names = (scene.places.iter().map(|place| &place.name).chain(scene.doors.iter().map(|door| &door.name)))
            .chain(scene.items.iter().map(|item| &item.name).chain(scene.recipes.iter().map(|recipe| &recipe.name)));
        if let Some(aim) = aim.filter(|_| !takes_any_word) {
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
