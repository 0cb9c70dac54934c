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
    (&["mark = target", "mark = #1", "mark = none"], &["(mark != none)", "near(mark)"]),
];

/// A fact that goes round and round, so that a goal on it always takes several steps, in one of several orders.
const LAP: Fact = (
    &["lap = (lap + 1) % 5", "lap = (lap + 1) % 5", "lap = (lap + 2) % 5"],
    &["((lap - start(lap)) % 5 == 3)", "((lap - start(lap)) % 5 == 4)", "((lap - start(lap)) % 5 > 1)"],
);

impl Generator {
    pub(super) fn planner(&mut self, size: usize, context: &Context) -> Document {
        let predicting = Context { steady: true, planning: true, ..context.clone() };
        let facts = self.facts();
        let goals: Vec<_> = (0..self.rng.pick(&[1, 2, 2, 3]))
            .map(|number| {
                Document::fields()
                    .with("name", Document::text(format!("goal{number}")))
                    .with(
                        "when",
                        self.maybe(if number == 0 { 70 } else { 25 }, |generator| {
                            generator.expression(Sort::Bool, context)
                        }),
                    )
                    .with("want", self.condition(&facts, true, &predicting))
            })
            .collect();
        // Byte order is not the order of the alphabet, nor of length.
        let mut names = ["buy", "Sell", "buy2", "ask", "zap", "b"];
        self.rng.shuffle(&mut names);
        let count = self.rng.between(3, names.len());
        let sizes = self.split(size, count);
        let actions: Vec<_> = (0..count).map(|at| self.step(names[at], &facts, sizes[at], context)).collect();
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
    }

    pub(super) fn action_set(&mut self, context: &Context) -> Document {
        let facts = &FACTS[..4];
        Document::list(["borrow", "Beg"].map(|name| self.step(name, facts, 1, context)))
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

    fn step(&mut self, name: &str, facts: &[Fact], size: usize, context: &Context) -> Document {
        let predicting = Context { steady: true, planning: true, ..context.clone() };
        let effects: Vec<_> = (0..self.rng.pick(&[1, 1, 2]))
            .map(|_| {
                let (effects, _) = self.rng.pick(facts);
                let form = self.rng.pick(effects);
                self.fill(None, form, 1, &predicting)
            })
            .collect();
        // Costs and rewards come from few values, so that plans tie.
        let costs = ["1", "2", "2", "0.5", "0.0004", "1.0004", "3", "i + 1", "p ? 1 : 2", "level(i)"];
        let steady = Context { steady: true, ..context.clone() };
        Document::fields()
            .with("name", Document::text(name))
            .with("needs", self.maybe(30, |generator| generator.condition(facts, false, &predicting)))
            .with("effects", Document::list(effects))
            .with("cost", self.maybe(40, |generator| generator.amount(Sort::Float, &costs, &predicting)))
            .with(
                "reward",
                self.maybe(20, |generator| generator.amount(Sort::Float, &["1", "-1", "0.0004", "x"], &steady)),
            )
            .with("priority", self.maybe(15, |generator| generator.amount(Sort::Float, &["1", "0.0004", "i"], &steady)))
            .with("rank", self.maybe(20, |generator| Document::plain(generator.rng.pick(&[-1, 1]))))
            .with(
                "run",
                self.maybe(90, |generator| match generator.rng.percent(35) {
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
