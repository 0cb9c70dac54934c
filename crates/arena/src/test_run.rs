//! Plays a scene's test, and says which condition fails and why.

use etho_runtime::{Agent, Crowd};

use crate::scene::At;
use crate::scene::tests::{Check, Condition, Test, is_about_agents};
use crate::{Arena, SceneError};

type Evaluator<'a> = dyn FnMut(Check, &Crowd, Agent) -> Result<(), String> + 'a;

impl Test {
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

    fn watch(&self, arena: &mut Arena, holds: &mut Evaluator) -> Result<(), (&At, String)> {
        let mut story = self.story.iter().peekable();
        let plays_to_the_end = !self.always.is_empty() || !self.end.is_empty();
        while !arena.is_over() && (plays_to_the_end || story.peek().is_some()) {
            arena.step();
            if let Some(fault) = &arena.faults.first {
                return Err((&self.at, fault.clone()));
            }
            for condition in &self.always {
                condition
                    .verify(arena, holds)
                    .map_err(|why| (&condition.at, format!("this must always hold, but {why}")))?;
            }
            while let Some(&next) = story.peek() {
                let is_late = next.written.by.is_some_and(|by| arena.seconds() >= by);
                let reason = if is_late { "its time is up" } else { "the match is over" };
                match next.verify(arena, holds) {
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
                .verify(arena, holds)
                .map_err(|why| (&condition.at, format!("this must hold at the end, but {why}")))?;
        }
        Ok(())
    }
}

impl Condition {
    fn evaluate(&self, arena: &Arena, id: usize, holds: &mut Evaluator) -> Result<(), String> {
        let asked = self.check(arena.world.actors[id].group).zip(arena.agent(id));
        asked.map_or(Ok(()), |(check, agent)| holds(check, arena.crowd(), agent))
    }

    /// Says why not, if it does not hold.
    fn verify(&self, arena: &Arena, holds: &mut Evaluator) -> Result<(), String> {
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
                actor.tasks.iter().any(|task| task.name(world) == action || task.label(world) == *action)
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
