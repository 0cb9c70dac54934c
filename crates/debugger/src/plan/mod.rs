//! One search by a behavior's planner, with the reasons if it finds nothing. It serves `etho plan`.

mod defaults;
mod searches;
mod surroundings;

use std::collections::BTreeSet;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, Expr, ExprKind, Goal, Planner, Span};
use etho_compiler::spell::Speller;
use etho_compiler::testing::Formula;
use etho_compiler::{Location, Options, Session, suggest};
use etho_runtime::{Crowd, Pack, PlanOutcome, PlanReport};
use etho_scenario::TestHost;

use crate::explain::{limit_name, path_to};
pub use defaults::check_goals;
pub use searches::Searches;

/// What to search for, and from where.
#[derive(Clone, Debug, Default)]
pub struct Question<'a> {
    /// `None` is the first goal of the first planner. A goal with `each` may be named with its element: `put_out(#3)`.
    pub goal: Option<&'a str>,
    /// Assignments to keys.
    pub set: &'a [String],
    /// `query = expression`.
    pub answers: &'a [String],
}

/// What the search found.
pub struct Answer {
    /// The runtime's report.
    pub report: PlanReport,
    /// What was taken for the elements and states around the planner, a phrase each, with its place.
    pub assumed: Vec<(String, Location)>,
    /// Without a plan, or with one that is not proved cheapest: why, a sentence each, with the place that it is about.
    pub why: Vec<(String, Location)>,
    /// The crowd that the report's values belong to.
    pub crowd: Crowd,
}

/// Why there was no search.
#[derive(Debug)]
pub enum Refusal {
    /// The source has errors, which the session has.
    Source,
    /// An assignment or an answer has errors, which the session has.
    Arguments,
    /// The behavior has no planner with a goal.
    NoPlanner,
    /// The question names something that is not there: a message and help.
    Unknown(String, String),
    /// The runtime would not do it.
    Runtime(etho_runtime::Error),
}

/// Compiles the source at `path` and searches from its keys' defaults, as changed by the question.
pub fn search(session: &mut Session, path: &str, question: &Question) -> Result<Answer, Refusal> {
    let behavior = session.behavior(path).ok_or(Refusal::Source)?;
    let (number, node, planner, goal) = find_goal(&behavior, question.goal)?;
    let set: Vec<_> = question.set.iter().map(|text| session.assignment(&behavior, text, "--set")).collect();
    let set: Vec<_> = set.into_iter().collect::<Option<_>>().ok_or(Refusal::Arguments)?;
    let answers = question.answers.iter().map(|text| answer(session, &behavior, text));
    let answers = answers.collect::<Result<Vec<_>, _>>()?;
    let pack = session.pack(std::slice::from_ref(&behavior), &Options::default()).ok_or(Refusal::Source)?;

    let mut crowd = Crowd::new(&Pack::load(&pack).map_err(Refusal::Runtime)?);
    let mut host = TestHost::default();
    let agent = host.spawn(&mut crowd, &behavior, &set, 0).map_err(Refusal::Runtime)?;
    answers.iter().for_each(|(query, answer)| host.agents[0].answer_query(&mut crowd, *query, answer));
    let assumed = surroundings::assume(&mut crowd, &host, &behavior, &path_to(&behavior, node), planner)?;
    let assumed = assumed.into_iter().map(|(text, span)| (text, session.files().locate(span))).collect();
    let name = question.goal.unwrap_or(&goal.name);
    let report = crowd.plan(agent, number, Some(name), &mut host).map_err(|error| match &goal.each {
        Some(each) => {
            let list = &behavior.keys[behavior.locals[each.local as usize].list as usize].name;
            let text = format!("the goal `{name}` is for an element that `{list}` does not have");
            Refusal::Unknown(text, format!("give it one with `--set \"{list} = [..]\"`"))
        }
        None => Refusal::Runtime(error),
    })?;
    let keys = crowd.agent_snapshot(agent).map_err(Refusal::Runtime)?.keys;
    let empty = (0..).zip(keys).filter(|(_, values)| values.is_empty()).map(|(key, _)| key).collect();
    let why = Diagnosis { session, behavior: &behavior, planner, goal, report: &report, empty }.reasons();
    let why = why.into_iter().map(|(text, span)| (text, session.files().locate(span))).collect();
    Ok(Answer { report, assumed, why, crowd })
}

/// The first planner that has the goal, with its number among the planners and its node's id.
fn find_goal<'a>(behavior: &'a Behavior, name: Option<&str>) -> Result<(usize, u32, &'a Planner, &'a Goal), Refusal> {
    let planners = behavior.nodes().into_iter().filter_map(|node| Some((node.id, node.planner()?)));
    let goals = planners.enumerate().flat_map(|(at, (id, it))| it.goals.iter().map(move |goal| (at, id, it, goal)));
    let goals: Vec<_> = goals.collect();
    let is_named = |goal: &Goal, name: &str| {
        name.strip_prefix(&*goal.name)
            .is_some_and(|rest| rest.is_empty() || goal.each.is_some() && rest.starts_with('('))
    };
    match (goals.iter().find(|(.., goal)| name.is_none_or(|name| is_named(goal, name))), name) {
        (Some(found), _) => Ok(*found),
        (None, Some(name)) if !goals.is_empty() => Err(unknown("goal", name, goals.iter().map(|found| &*found.3.name))),
        _ => Err(Refusal::NoPlanner),
    }
}

fn answer(session: &mut Session, behavior: &Arc<Behavior>, text: &str) -> Result<(u32, Formula), Refusal> {
    let Some((name, value)) = text.split_once('=') else {
        return Err(Refusal::Unknown(format!("`{text}` is not an answer"), "write `query = value`".into()));
    };
    let Some((query, signature)) = (0..).zip(&behavior.queries).find(|(_, query)| query.name == name.trim()) else {
        return Err(unknown("query", name.trim(), behavior.queries.iter().map(|query| &*query.name)));
    };
    let mut span = session.add_text("--answer", text);
    span.start += name.len() as u32 + 1;
    Ok((query, session.expression(behavior, value, span, signature.result).ok_or(Refusal::Arguments)?))
}

fn unknown<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Refusal {
    let known: BTreeSet<&str> = known.collect();
    let all = if known.is_empty() { "none".into() } else { suggest::listing(known.iter().copied(), "and") };
    let help = suggest::did_you_mean(name, known).unwrap_or(format!("the behavior has {all}"));
    Refusal::Unknown(format!("no {noun} named `{name}`"), help)
}

struct Diagnosis<'a> {
    session: &'a Session<'a>,
    behavior: &'a Behavior,
    planner: &'a Planner,
    goal: &'a Goal,
    report: &'a PlanReport,
    /// The lists that have no element.
    empty: Vec<u32>,
}

impl Diagnosis<'_> {
    fn reasons(&self) -> Vec<(String, Span)> {
        let Self { planner, goal, report, .. } = self;
        let mut reasons = Vec::new();
        let mut say = |text: String, span| reasons.push((text, span));
        let limit = report.limit.map(|limit| limit_name(limit, planner));
        let states = match (report.outcome, limit) {
            (PlanOutcome::Impossible, _) => "no reachable state",
            (PlanOutcome::SearchTooLarge, Some(limit)) => {
                say(format!("the search stopped at {limit}, so a plan may exist"), goal.span);
                "no state that was reached"
            }
            (PlanOutcome::PlanTooLong, limit) => {
                let within = limit.map(|limit| format!(" that was found within {limit}")).unwrap_or_default();
                say(
                    format!("the best plan{within} has more steps than `max_steps` ({})", planner.max_steps),
                    goal.span,
                );
                return reasons;
            }
            (_, Some(limit)) => {
                say(format!("the search stopped at {limit}, so this plan is not proved cheapest"), goal.span);
                return reasons;
            }
            _ => return reasons,
        };
        let wanted = goal.want.conjuncts();
        for condition in report.unmet.iter().filter_map(|&position| wanted.get(position)) {
            say(format!("{states} has `{}`{}", self.text(condition), self.blame(condition)), condition.span);
        }
        if report.unmet.is_empty() {
            say(format!("each part of `want` can be met, but {states} meets them all"), goal.want.span);
        }
        for action in planner.actions.iter().filter(|action| report.never_ran.contains(&action.name)) {
            let (name, speller) = (&action.name, Speller::new(self.behavior).planner(planner));
            let lacks = action.precondition.as_ref().map(|needs| {
                let text = if needs.span == action.span { speller.expr(needs) } else { self.text(needs).to_owned() };
                format!("{states} has `{text}`{}", self.blame(needs))
            });
            let span = action.precondition.as_ref().map_or(action.span, |needs| needs.span);
            match (action.each.as_ref().map(|each| &self.behavior.locals[each.local as usize]), lacks) {
                (Some(local), _) if self.empty.contains(&local.list) => {
                    say(
                        format!("`{name}` never ran: `{}` is empty", self.behavior.keys[local.list as usize].name),
                        action.span,
                    );
                }
                (Some(local), Some(lacks)) => {
                    say(format!("`{name}` never ran: for any `{}`, {lacks}", local.name), span)
                }
                (None, Some(lacks)) => say(format!("`{name}` never ran: {lacks}"), span),
                (_, None) => {}
            }
        }
        reasons
    }

    /// Names the keys in a condition that no action changes, and the queries, since a search cannot move those.
    fn blame(&self, condition: &Expr) -> String {
        let effects = || self.planner.actions.iter().flat_map(|action| &action.effects);
        let (mut keys, mut queries) = (BTreeSet::new(), BTreeSet::new());
        condition.each_term(&mut |term| match *term.kind {
            ExprKind::Key(key) if effects().all(|effect| effect.key != key) => {
                keys.insert(&*self.behavior.keys[key as usize].name);
            }
            ExprKind::Query(query, _) => drop(queries.insert(&*self.behavior.queries[query as usize].name)),
            _ => {}
        });
        let keys = (!keys.is_empty()).then(|| format!("; no action changes {}", suggest::listing(keys, "or")));
        let queries = (!queries.is_empty()).then(|| format!("; the game answers {}", suggest::listing(queries, "and")));
        keys.into_iter().chain(queries).collect()
    }

    fn text(&self, expr: &Expr) -> &str {
        let text = self.session.files().text(expr.span.file);
        text.get(expr.span.start as usize..expr.span.end as usize).unwrap_or_default()
    }
}
