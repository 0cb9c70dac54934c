//! Generates planners whose facts have few values, so that every state that they reach can be listed.

use super::vocabulary::Sort;
use super::{Context, Document, Generator};

/// A fact that a planner may use: effects on it, and conditions that those effects bring about or undo.
type Fact = (&'static [&'static str], &'static [&'static str]);

const FACTS: &[Fact] = &[
    (&["p = true", "p = true", "p = false", "p = {bool}"], &["p", "p", "!p"]),
    (&["q = true", "q = !q"], &["q", "q", "!q"]),
    (&["a = true", "a = false", "a = !a"], &["a", "!a"]),
    (
        &["i += 1", "i += 1", "i -= 1", "i += 2", "i *= 2", "i = {int}"],
        &["(i >= 2)", "(i == 1)", "(i > start(i))", "(abs(i - start(i)) > 1)"],
    ),
    (&["n += 1", "n -= 1"], &["(n >= 2)", "(n < 2)", "(n != start(n))", "open(n)"]),
    (&["u += 0.5", "u -= 1", "u = 0.5"], &["(u >= 1)", "(u < 1)", "(u >= start(u) + 1)"]),
    (&["mood = 'angry'", "mood = 'calm'", "mood = stance"], &["(mood == 'angry')", "(mood != 'wary')"]),
    (&["spot = here", "spot = vec3(1, 2, 0.5)", "spot = vec3(0, 0, 0)"], &["(spot == here)", "(length(spot) > 1)"]),
    (&["mark = target", "mark = #1", "mark = none"], &["(mark != none)", "near(mark)"]),
];

/// A fact that goes round and round, so that a goal on it always takes several steps, in one of several orders.
const LAP: Fact = (
    &["lap = (lap + 1) % 5", "lap = (lap + 1) % 5", "lap = (lap + 2) % 5"],
    &["((lap - start(lap)) % 5 == 3)", "((lap - start(lap)) % 5 == 4)", "((lap - start(lap)) % 5 > 1)"],
);

/// Conditions on inputs that a script often changes.
const FICKLE: &[&str] = &["a", "!a", "(x < 2)", "(n != 1)", "near(target)"];

/// What a planner is mostly about.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Goals in the order of the file.
    Ordered,
    Scored,
    /// Long plans of slow steps for the elements of lists, which change meanwhile.
    Elements,
}

impl Generator {
    pub(super) fn planner(&mut self, size: usize, context: &Context) -> Document {
        let style = self.rng.pick(&[Style::Ordered, Style::Ordered, Style::Ordered, Style::Scored, Style::Elements]);
        let (facts, is_scored) =
            (if style == Style::Elements { vec![LAP] } else { self.facts() }, style != Style::Ordered);
        let goals: Vec<_> = (0..self.rng.pick(&[1, 2, 2, 3])).map(|at| self.goal(at, &facts, style, context)).collect();
        // Byte order is not the order of the alphabet, nor of length.
        let mut names = ["buy", "Sell", "buy2", "ask", "zap", "b"];
        self.rng.shuffle(&mut names);
        let count = self.rng.between(3, names.len());
        let sizes = self.split(size, count);
        let actions: Vec<_> = (0..count).map(|at| self.step(names[at], &facts, style, sizes[at], context)).collect();
        Document::fields()
            .with("goals", Document::list(goals))
            .with(
                "sets",
                (context.in_root && self.rng.percent(25)).then(|| Document::list([Document::text("errands")])),
            )
            .with("actions", Document::list(actions))
            .with("max_nodes", self.maybe(12, |generator| Document::plain(generator.rng.between(1, 6))))
            .with("max_steps", self.maybe(12, |generator| Document::plain(generator.rng.between(1, 3))))
            .with("retry_after", self.maybe(85, |generator| generator.seconds(context)))
            .with(
                "margin",
                self.maybe(if is_scored { 60 } else { 3 }, |it| {
                    it.amount(Sort::Float, &["0.25", "1", "3", "x"], context)
                }),
            )
            .with(
                "replan_every",
                self.maybe(35, |it| if it.rng.percent(60) { Document::plain(0) } else { it.seconds(context) }),
            )
    }

    fn goal(&mut self, number: usize, facts: &[Fact], style: Style, outer: &Context) -> Document {
        let is_scored = style != Style::Ordered;
        let (each, inner) = (is_scored && self.rng.percent(60)).then(|| self.bind_each(None, outer)).unzip();
        let context = &inner.unwrap_or_else(|| outer.clone());
        // `start` may not read every name that is in scope here, so only these forms read the element with it.
        let predicting = Context { steady: true, planning: true, ..outer.clone() };
        let want = match context
            .names
            .get(outer.names.len())
            .filter(|_| self.rng.percent(if style == Style::Elements { 20 } else { 70 }))
        {
            Some((name, sort)) => {
                let forms = match sort {
                    Sort::Entity => ["(mark == @)", "(mark == start(@) && &)"],
                    Sort::Int => ["(i == @)", "(i == start(@) || &)"],
                    _ => ["(@ == start(@) && &)"; 2],
                };
                let (_, conditions) = self.rng.pick(facts);
                let (form, condition) = (self.rng.pick(&forms), self.rng.pick(conditions));
                self.fill(
                    Some(Sort::Bool),
                    &form.replace('@', name).replace(" &)", &format!(" {condition})")),
                    1,
                    &predicting,
                )
            }
            None => self.condition(facts, true, &predicting),
        };
        let (weights, scores) = (["0.5", "1", "2", "x", "n", "y"], if is_scored { 55 } else { 0 });
        let gate = |generator: &mut Self| generator.expression(Sort::Bool, context);
        Document::fields()
            .with("name", Document::text(format!("goal{number}")))
            .with("each", each.map(Document::text))
            .with("when", self.maybe(if number == 0 && !is_scored { 70 } else { 20 }, gate))
            .with("needs", self.maybe(15, gate))
            .with("weight", self.maybe(scores, |generator| generator.amount(Sort::Float, &weights, context)))
            .with("consider", self.maybe(scores / 2, |generator| Document::list([generator.consideration(context)])))
            .with("want", want)
    }

    pub(super) fn action_set(&mut self, context: &Context) -> Document {
        let facts = &FACTS[..4];
        Document::list(["borrow", "Beg"].map(|name| self.step(name, facts, Style::Ordered, 1, context)))
    }

    fn facts(&mut self) -> Vec<Fact> {
        let mut facts = FACTS.to_vec();
        self.rng.shuffle(&mut facts);
        facts.truncate(self.rng.pick(&[1, 1, 2, 2, 3]));
        if self.rng.percent(60) {
            facts.truncate(2);
            facts.extend([LAP, LAP]);
        }
        facts
    }

    fn step(&mut self, name: &str, facts: &[Fact], style: Style, size: usize, outer: &Context) -> Document {
        let list = self.rng.percent(60).then_some("foes");
        let (often, slow) = if style == Style::Elements { (70, 90) } else { (15, 35) };
        let (each, inner) = self.rng.percent(often).then(|| self.bind_each(list, outer)).unzip();
        let context = &inner.unwrap_or_else(|| outer.clone());
        let predicting = Context { steady: true, planning: true, ..outer.clone() };
        let mut effects: Vec<_> = (0..self.rng.pick(&[1, 1, 2]))
            .map(|_| {
                let (effects, _) = self.rng.pick(facts);
                let form = self.rng.pick(effects);
                self.fill(None, form, 1, &predicting)
            })
            .collect();
        let element = context.names.get(outer.names.len());
        let fact = element.and_then(|(name, sort)| {
            let (_, fact) = [(Sort::Entity, "mark"), (Sort::Int, "i"), (Sort::Vec3, "spot")]
                .into_iter()
                .find(|it| it.0 == *sort)?;
            Some(format!("{fact} = {name}"))
        });
        effects.extend(fact.filter(|_| self.rng.percent(50)).map(|effect| self.fill(None, &effect, 0, &predicting)));
        // Costs and rewards come from few values, so that plans tie.
        let costs = ["1", "2", "2", "0.5", "0.0004", "1.0004", "3", "i + 1", "p ? 1 : 2", "level(i)", "x", "n"];
        let own_cost = context.names[outer.names.len()..].iter().find_map(|(name, sort)| match sort {
            Sort::Int | Sort::Float => Some(name.clone()),
            Sort::Vec3 => Some(format!("distance(spot, {name})")),
            _ => None,
        });
        let own_cost = own_cost.filter(|_| self.rng.percent(60));
        let steady = Context { steady: true, ..context.clone() };
        Document::fields()
            .with("name", Document::text(name))
            .with("each", each.map(Document::text))
            .with(
                "when",
                self.maybe(often / 2 + 5, |generator| match generator.rng.below(4) {
                    0 => generator.expression(Sort::Bool, &steady),
                    1 => generator.condition(facts, false, &predicting),
                    _ => generator.amount(Sort::Bool, FICKLE, &steady),
                }),
            )
            .with("needs", self.maybe(30, |generator| generator.condition(facts, false, &predicting)))
            .with("effects", Document::list(effects))
            .with(
                "cost",
                match own_cost {
                    Some(cost) => Some(self.fill(Some(Sort::Float), &cost, 0, &steady)),
                    None => self.maybe(40, |generator| generator.amount(Sort::Float, &costs, &predicting)),
                },
            )
            .with(
                "reward",
                self.maybe(20, |generator| generator.amount(Sort::Float, &["1", "-1", "0.0004", "x"], &steady)),
            )
            .with("priority", self.maybe(15, |generator| generator.amount(Sort::Float, &["1", "0.0004", "i"], &steady)))
            .with("rank", self.maybe(20, |generator| Document::plain(generator.rng.pick(&[-1, 1]))))
            .with(
                "run",
                self.maybe(90, |generator| match generator.rng.percent(slow) {
                    true => generator.slow_node(context),
                    false => generator.node(size, context),
                }),
            )
    }

    fn condition(&mut self, facts: &[Fact], wanted: bool, context: &Context) -> Document {
        let [first, second] = [(); 2].map(|()| {
            let (_, conditions) = self.rng.pick(facts);
            self.rng.pick(conditions)
        });
        let form = match self.rng.below(10) {
            0..=2 => format!("({first} && {second})"),
            3 => format!("({first} || {second})"),
            4 => format!("({first} {} {{bool}})", self.rng.pick(&["&&", "||", "=="])),
            // A goal that asks for a change is never met at the start.
            5..=8 if wanted && !first.contains("start") => format!("({first} != start({first}))"),
            _ => first.to_owned(),
        };
        self.fill(Some(Sort::Bool), &form, 1, context)
    }
}
