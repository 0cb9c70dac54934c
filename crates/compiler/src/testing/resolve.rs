//! Reads a test file, finds its behaviors, and hands each step's fields to the agents that they are for.

use std::sync::Arc;

use super::duration::duration;
use super::part::Setting;
use super::{Agent, Assignment, Formula, Spanned, Step, Test, TestFile};
use crate::diagnostic::Problem;
use crate::diagnostic::codes::{BAD_TEST, DUPLICATE_NAME, UNKNOWN_NAME};
use crate::ir::{Behavior, Signature, Span, Type};
use crate::read::{FileSchema, StringSpans, SyntaxNode};
use crate::resolve::entries;
use crate::suggest::{did_you_mean, excerpt};
use crate::typing::Typer;
use crate::{Session, ast, model, sources};

impl Session<'_> {
    /// Reads and types a test file. Gives `None` if the file itself cannot be made out.
    pub fn tests(&mut self, path: &str) -> Option<TestFile> {
        let document =
            self.document::<model::TestFile>(path, None, FileSchema::of_tests())?.1.filter(|file| !file.damaged)?;
        let root = document.tree.root();
        let behavior = self.tested(path, &document.model.behavior, root.field("behavior"));
        let mut file = TestFile { tests: Vec::new(), broken: Vec::new() };
        for (test, at) in document.model.tests.iter().zip(root.field("tests").items()) {
            let name = Spanned { value: test.name.clone(), span: at.field("name").inner_span() };
            let mut problems = Vec::new();
            let agents = self.agents(path, behavior.as_ref(), test, at, &mut problems);
            let steps = agents.as_ref().map(|agents| steps(agents, &test.steps, at.field("steps"), &mut problems));
            match agents.zip(steps).filter(|_| problems.is_empty()) {
                Some((agents, steps)) => file.tests.push(Test { name, seed: test.seed.0, agents, steps }),
                None => file.broken.push(name),
            }
            problems.into_iter().for_each(|problem| self.report(problem));
        }
        Some(file)
    }

    /// Types an assignment to any key, such as `etho plan --set` takes. Errors point into a file named `origin`.
    pub fn assignment(&mut self, behavior: &Behavior, text: &str, origin: &str) -> Option<Assignment> {
        let inside = StringSpans::whole(self.add_text(origin, text));
        self.with_typer(behavior, inside, |typer| typer.assignment(text, Setting::Anything))
    }

    /// The same for an event with its payload, as in a step's `send`.
    pub fn event(&mut self, behavior: &Behavior, text: &str, origin: &str) -> Option<(u32, Vec<Formula>)> {
        let inside = StringSpans::whole(self.add_text(origin, text));
        self.with_typer(behavior, inside, |typer| typer.sent(text, &[]))
    }

    /// The same for what a query answers, which may name its parameters.
    pub fn reply(&mut self, behavior: &Behavior, query: &Signature, text: &str, origin: &str) -> Option<Formula> {
        let inside = StringSpans::whole(self.add_text(origin, text));
        self.with_typer(behavior, inside, |typer| typer.reply(query, text))
    }

    /// Types an expression over a behavior's keys and queries, as a `ty` if one is given. `span` is where `text` is
    /// written, without quotes; see [`add_text`](Self::add_text).
    pub fn expression(&mut self, behavior: &Behavior, text: &str, span: Span, ty: Option<Type>) -> Option<Formula> {
        self.with_typer(behavior, StringSpans::whole(span), |typer| {
            let parsed = typer.parse_inside(text, ast::expression)?;
            let expr = match ty {
                Some(ty) => typer.typed(&parsed, ty),
                None => typer.infer(&parsed),
            };
            Some(typer.formula(expr?))
        })
    }

    fn with_typer<T>(&mut self, behavior: &Behavior, inside: StringSpans, work: impl FnOnce(&mut Typer) -> T) -> T {
        let mut typer = Typer::new(behavior);
        typer.inside = inside;
        let result = work(&mut typer);
        typer.problems.into_iter().for_each(|problem| self.report(problem));
        result
    }

    fn tested(&mut self, from: &str, relative: &str, at: SyntaxNode) -> Option<Arc<Behavior>> {
        let behavior = self.behavior_named_at(&sources::join(from, relative), Some(at.span()))?;
        if behavior.root.is_none() {
            let message = format!("`{}` has no `root`, so there is nothing to run", excerpt(relative));
            self.report(
                Problem::new(&BAD_TEST, at.inner_span(), message).help("test a behavior that uses this library"),
            );
            return None;
        }
        Some(behavior)
    }

    fn agents(
        &mut self,
        path: &str,
        default: Option<&Arc<Behavior>>,
        test: &model::Test,
        at: SyntaxNode,
        problems: &mut Vec<Problem>,
    ) -> Option<Vec<Agent>> {
        let lone = [model::Agent::default()];
        let written = if test.agents.is_empty() { &lone[..] } else { &test.agents };
        let places: Vec<SyntaxNode> = at.field("agents").items().take(written.len()).collect();
        let behaviors = written.iter().zip(&places).map(|(agent, at)| match &agent.behavior {
            Some(relative) => self.tested(path, relative, at.field("behavior")),
            None => default.cloned(),
        });
        let behaviors: Vec<_> = behaviors.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        self.members(&behaviors)?;
        let (mut agents, mut names) = (Vec::new(), std::collections::HashMap::new());
        for ((agent, place), behavior) in written.iter().zip(places).zip(&behaviors) {
            let span = place.field("name").inner_span();
            if let Some(first) = names.insert(&agent.name, span) {
                let problem =
                    Problem::new(&DUPLICATE_NAME, span, format!("two agents are named `{}`", excerpt(&agent.name)));
                problems.push(problem.related(first, "the first").help("rename one of them"));
            }
            let others: Vec<&Behavior> = behaviors.iter().map(|behavior| &**behavior).collect();
            let mut typer = Typer::new(behavior);
            let mut params = typer.assignments(&test.params, at.field("params"), Setting::Params, &others);
            params.extend(typer.assignments(&agent.params, place.field("params"), Setting::Params, &[]));
            problems.append(&mut typer.problems);
            agents.push(Agent { name: agent.name.clone(), behavior: behavior.clone(), params });
        }
        Some(agents)
    }
}

fn steps(agents: &[Agent], written: &[model::Step], at: SyntaxNode, problems: &mut Vec<Problem>) -> Vec<Step> {
    let mut behaviors: Vec<&Behavior> = agents.iter().map(|agent| &*agent.behavior).collect();
    behaviors.sort_by_key(|behavior| behavior.span);
    behaviors.dedup_by_key(|behavior| behavior.span);
    let mut participants = Participants { agents, behaviors, present: vec![true; agents.len()], clock: 0.0, problems };
    written.iter().zip(at.items()).map(|(step, at)| participants.step(step, at)).collect()
}

/// The agents of a test, as they stand between two steps.
struct Participants<'a> {
    agents: &'a [Agent],
    behaviors: Vec<&'a Behavior>,
    present: Vec<bool>,
    clock: f64,
    problems: &'a mut Vec<Problem>,
}

impl Participants<'_> {
    fn step(&mut self, step: &model::Step, at: SyntaxNode) -> Step {
        let time = step.at.map(|value| Spanned { value, span: at.field("at").span() });
        if let Some(Spanned { value, span }) = time {
            if value < self.clock {
                let message = format!("the clock cannot go back from {} to {value}", self.clock);
                self.problems
                    .push(Problem::new(&BAD_TEST, span, message).help("`at` counts from the start of the test"));
            }
            self.clock = value;
        }
        let duration = duration(step, at, self.agents, &mut self.clock, self.problems);
        let names = step.despawn.iter().zip(at.field("despawn").items());
        let despawn = names.filter_map(|(name, at)| self.despawn(name, at)).collect();
        let mut parts = Vec::new();
        let mut add = |participants: &mut Self, agent: usize, written: &model::AgentStep, at: SyntaxNode, own: bool| {
            let mut typer = Typer::new(&participants.agents[agent].behavior);
            let part = typer.part(written, at, if own { &[] } else { &participants.behaviors });
            participants.problems.append(&mut typer.problems);
            parts.push(super::Part { agent, ..part });
        };
        let common = step.for_each_agent();
        for agent in 0..self.agents.len() {
            if self.present[agent] {
                add(self, agent, &common, at, false);
            }
        }
        for (name, written, head, body) in entries(&step.of, at.field("of")) {
            let Some(agent) = self.find(name, head) else { continue };
            if !self.present[agent]
                && (!written.set.is_empty()
                    || !written.send.is_empty()
                    || written.check.is_some()
                    || written.until.is_some())
            {
                let message = format!("`{}` has been despawned, so it has no keys or events", excerpt(name));
                self.problems.push(Problem::new(&BAD_TEST, head.inner_span(), message).help("`expect` still applies"));
            }
            add(self, agent, written, body, true);
        }
        let fault = step.fault.map(|value| Spanned { value, span: at.field("fault").span() });
        Step { at: time, duration, despawn, wake: step.wake, state: step.state.clone(), parts, fault, span: at.span() }
    }

    fn despawn(&mut self, name: &str, at: SyntaxNode) -> Option<usize> {
        let agent = self.find(name, at)?;
        if !std::mem::replace(&mut self.present[agent], false) {
            let message = format!("`{}` has already been despawned", excerpt(name));
            self.problems.push(Problem::new(&BAD_TEST, at.inner_span(), message).help("remove it here"));
        }
        Some(agent)
    }

    fn find(&mut self, name: &str, at: SyntaxNode) -> Option<usize> {
        let names = || self.agents.iter().map(|agent| agent.name.as_str());
        let position = names().position(|known| known == name);
        if position.is_none() {
            let help = did_you_mean(name, names()).unwrap_or("list it in the test's `agents`".to_owned());
            let message = format!("no agent named `{}` in this test", excerpt(name));
            self.problems.push(Problem::new(&UNKNOWN_NAME, at.inner_span(), message).help(help));
        }
        position
    }
}
