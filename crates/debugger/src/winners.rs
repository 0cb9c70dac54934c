//! Which option of a utility node wins, over the values of two keys.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use etho_compiler::ir::{
    Behavior, Combine, Expr, ExprKind, Key, Literal, Node, NodeKind, Pick, Subject, Type, Utility, UtilityOption,
};
use etho_compiler::spell::Speller;
use etho_compiler::{lower, stack};
use etho_format::{Binary, Consideration, math};
use etho_runtime::TraceKind;
use etho_scenario::Datum;

use super::explain::Context;
use super::{CallKind, Mark, Think};

const RESOLUTIONS: std::ops::RangeInclusive<usize> = 2..=256;

/// A key and the values to try. Bools, ints and enums take the nearest whole number.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub key: u32,
    pub from: f32,
    pub to: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Winners {
    pub resolution: usize,
    /// Row by row, from `from` to `to` on both axes. `None` where no score is positive.
    pub cells: Vec<Option<u32>>,
    /// What the scores read.
    pub keys: Vec<u32>,
    /// What had to be assumed.
    pub notes: Vec<String>,
}

/// The keys that a utility node's scores read, ascending.
pub fn score_keys(behavior: &Behavior, node: u32) -> Vec<u32> {
    let Some(utility) = behavior.node(node).and_then(|node| node.utility()) else { return Vec::new() };
    let (mut keys, list) = (BTreeSet::new(), |local: u32| behavior.locals[local as usize].list);
    for option in &utility.options {
        keys.extend(option.each.iter().map(|each| list(each.local)));
        for expr in option.consider.iter().map(|it| &it.of).chain(option.conditions()).chain([&option.weight]) {
            expr.each_term(&mut |term| match *term.kind {
                ExprKind::Fold { local, .. } | ExprKind::Local(local) => _ = keys.insert(list(local)),
                _ => keys.extend(term.kind.key()),
            });
        }
    }
    keys.into_iter().collect()
}

/// The option that a utility node would run for each pair of values of two keys, with all else as it is after the last
/// of `thinks`. With `is_fresh` it chooses as if no option were running.
pub fn winners(
    thinks: &[Think],
    node: u32,
    [x, y]: [Axis; 2],
    resolution: usize,
    is_fresh: bool,
) -> Result<Winners, String> {
    let think = thinks.last().ok_or("there is no such think")?;
    let behavior = &*think.behavior;
    let Some(utility) = behavior.node(node).and_then(|node| node.utility()) else {
        return Err(format!("node {node} is not a `Utility`"));
    };
    if !RESOLUTIONS.contains(&resolution) {
        return Err(format!("a map has {} to {} cells on a side", RESOLUTIONS.start(), RESOLUTIONS.end()));
    } else if x.key == y.key {
        return Err("the two axes are the same key".into());
    }
    let (columns, rows) = (samples(behavior, x, resolution)?, samples(behavior, y, resolution)?);
    Ok(stack::with_room(true, || {
        let mut scorer = Scorer::new(think, node, utility);
        scorer.running = RunningOption::of(Context::new(thinks, thinks.len() - 1), node, utility).filter(|_| !is_fresh);
        let mut cells = Vec::with_capacity(resolution * resolution);
        for row in &rows {
            for column in &columns {
                (scorer.keys[x.key as usize], scorer.keys[y.key as usize]) = (column.clone(), row.clone());
                cells.push(scorer.winner());
            }
        }
        Winners { resolution, cells, keys: score_keys(behavior, node), notes: scorer.notes() }
    }))
}

fn samples(behavior: &Behavior, axis: Axis, count: usize) -> Result<Vec<Datum>, String> {
    let Key { name, ty, capacity, .. } = behavior.keys.get(axis.key as usize).ok_or("there is no such key")?;
    if !(axis.to - axis.from).is_finite() {
        return Err(format!("the range of `{name}` is not finite"));
    }
    let sample = |step: usize| {
        let value = axis.from + (axis.to - axis.from) * (step as f32 / (count - 1) as f32);
        Ok(match (*ty, capacity) {
            (Type::Float, None) => Datum::Float(value),
            (Type::Int, None) => Datum::Int(value.round() as i32),
            (Type::Bool, None) => Datum::Bool(value >= 0.5),
            (Type::Enum(of), None) => {
                let variants = &behavior.enums[of as usize];
                Datum::Variant(variants[(value.round() as usize).min(variants.len() - 1)].clone())
            }
            _ => return Err(format!("`{name}` is not a number, a bool or an enum, so it cannot be an axis")),
        })
    };
    (0..count).map(sample).collect()
}

/// An option's score as the runtime works it out, from the values of its expressions.
pub(crate) fn option_score(
    combine: Combine,
    option: &UtilityOption,
    considerations: &[Consideration],
    value: &dyn Fn(&Expr) -> Datum,
) -> f32 {
    let float = |expr: &Expr| if let Datum::Float(float) = value(expr) { float } else { 0.0 };
    if !option.conditions().all(|condition| value(condition).is_true()) {
        return 0.0;
    }
    let considered = option.consider.iter().zip(considerations);
    let product = considered.fold(1.0, |so_far, (it, how)| how.combine.apply(so_far, how.score(float(&it.of))));
    float(&option.weight)
        * match (combine, option.consider.len() as u32) {
            (Combine::Geometric, 2) => product.sqrt(),
            (Combine::Geometric, degree @ 3..) => f32::from_bits(Binary::Root.apply(product.to_bits(), degree)),
            _ => product,
        }
}

/// The option that runs after a think.
struct RunningOption {
    number: u32,
    element: Option<Datum>,
    /// Microseconds of `min_time` that it has yet to have.
    time_left: u64,
    /// An `Uninterruptible` runs in it, or its node is a `Pick`.
    is_locked: bool,
}

impl RunningOption {
    fn of(cx: Context, node: u32, utility: &Utility) -> Option<Self> {
        let is_active = |node: &Node| cx.think.mark(Subject::Node(node.id)) == Some(Mark::Active);
        let (number, option) = (0..).zip(&utility.options).find(|(_, option)| is_active(&option.run))?;
        let deadline = cx.start_of_option(Subject::Option(node, number)).and_then(|(start, option)| {
            let node = start.node(option.node());
            Some(start.think.now + math::microseconds(start.seen(node, &node.utility()?.min_time)?.number()))
        });
        let (mut is_locked, mut below) = (matches!(cx.node(node).kind, NodeKind::Pick(_)), vec![&option.run]);
        while let Some(next) = below.pop() {
            is_locked |= matches!(next.kind, NodeKind::Uninterruptible(_));
            below.extend(next.children().into_iter().filter(|child| is_active(child) && next.machine().is_none()));
        }
        let chosen = cx.think.scores.iter().find(|it| (it.node, it.option) == (node, number) && it.is_chosen);
        let time_left = deadline.unwrap_or(0).saturating_sub(cx.think.now);
        // A think that has not scored it has not looked at the rivals either.
        Some(Self {
            number,
            element: chosen.and_then(|it| it.element.clone()),
            time_left,
            is_locked: is_locked || chosen.is_none(),
        })
    }
}

/// Scores options as the runtime does, but for keys that may be changed.
struct Scorer<'a> {
    think: &'a Think,
    node: u32,
    utility: &'a Utility,
    keys: Vec<Datum>,
    /// The elements of the enclosing options with `each`.
    outer: Vec<(u32, Datum)>,
    considerations: Vec<Vec<Consideration>>,
    /// What the node saw at the think, by term.
    seen: BTreeMap<u32, &'a Datum>,
    /// The terms whose value was assumed, and whether the think had one to offer.
    assumed: RefCell<BTreeMap<u32, bool>>,
    has_timer: Cell<bool>,
    running: Option<RunningOption>,
}

impl<'a> Scorer<'a> {
    fn new(think: &'a Think, node: u32, utility: &'a Utility) -> Self {
        let (behavior, trace) = (&*think.behavior, &*think.trace);
        let outer = think.scores.iter().filter(|score| score.is_chosen && score.node != node).filter_map(|score| {
            let outer = behavior.node(score.node)?.utility()?;
            Some((outer.options[score.option as usize].each.as_ref()?.local, score.element.clone()?))
        });
        let seen = trace.during(node).filter_map(|(at, kind)| match kind {
            TraceKind::Saw { term, .. } => Some((term, trace.steps[at].value.as_ref()?)),
            _ => None,
        });
        // The names that were bound in an earlier think have the values that the scores read.
        let read = seen.clone().filter_map(|(term, value)| match *trace.symbols.terms.get(term)?.kind {
            ExprKind::Local(local) => Some((local, value.clone())),
            _ => None,
        });
        Self {
            think,
            node,
            utility,
            keys: think.keys.clone(),
            outer: read.chain(outer).collect(),
            considerations: utility
                .options
                .iter()
                .map(|it| lower::considerations(utility.combine, &it.consider))
                .collect(),
            seen: seen.collect(),
            assumed: RefCell::default(),
            has_timer: Cell::new(false),
            running: None,
        }
        .with_keys_as_scored()
    }

    /// The chosen option may have changed a var since it was scored.
    fn with_keys_as_scored(mut self) -> Self {
        for (&term, &value) in &self.seen {
            if let Some(ExprKind::Key(key)) = self.think.trace.symbols.terms.get(term).map(|expr| &*expr.kind) {
                self.keys[*key as usize] = value.clone();
            }
        }
        self
    }

    fn winner(&self) -> Option<u32> {
        let Some(running) = &self.running else { return self.best().map(|(.., number)| number) };
        if running.is_locked {
            return Some(running.number);
        }
        let (option, element) = (&self.utility.options[running.number as usize], running.element.as_ref());
        let (own, best) = (self.score(running.number, option, element), self.best());
        let (Datum::Int(own_rank), Datum::Float(margin)) =
            (self.value(&option.rank, option, element), self.value(&self.utility.margin, option, element))
        else {
            unreachable!("a rank is an int, and a margin a float")
        };
        let is_displaced = |(rank, score, _): (i32, f32, u32)| {
            let is_in_draw = matches!(self.utility.pick, Pick::Weighted(share) if own >= share as f32 * score);
            rank > own_rank || rank == own_rank && running.time_left == 0 && own + margin < score && !is_in_draw
        };
        if own > 0.0 && !best.is_some_and(is_displaced) {
            Some(running.number)
        } else {
            best.map(|(.., number)| number)
        }
    }

    /// The rank, score and number of the best candidate.
    fn best(&self) -> Option<(i32, f32, u32)> {
        let mut best: Option<(i32, f32, u32)> = None;
        for (number, option) in (0..).zip(&self.utility.options) {
            let mut offer = |element: Option<&Datum>| {
                let score = if self.is_timed_out(number, element) { 0.0 } else { self.score(number, option, element) };
                let Datum::Int(own) = self.value(&option.rank, option, element) else { return };
                if score > 0.0 && best.is_none_or(|(rank, most, _)| (own, score) > (rank, most)) {
                    best = Some((own, score, number));
                }
            };
            match option
                .each
                .as_ref()
                .map(|each| &self.keys[self.think.behavior.locals[each.local as usize].list as usize])
            {
                Some(Datum::List(elements)) => elements.iter().map(Some).for_each(offer),
                _ => offer(None),
            }
        }
        best
    }

    fn is_timed_out(&self, option: u32, element: Option<&Datum>) -> bool {
        let mut own = self.think.scores.iter().filter(|score| (score.node, score.option) == (self.node, option));
        let is_out = own.any(|score| match score.barred {
            Some("retry_after") => score.element.as_ref() == element,
            barred => barred == Some("cooldown"),
        });
        self.has_timer.set(self.has_timer.get() || is_out);
        is_out
    }

    fn value(&self, expr: &Expr, option: &UtilityOption, element: Option<&Datum>) -> Datum {
        let mut elements = self.outer.clone();
        elements.extend(option.each.as_ref().map(|each| each.local).zip(element.cloned()));
        self.think.evaluate(expr, &self.keys, &elements, &|it, args| self.outside(it, args))
    }

    fn score(&self, number: u32, option: &UtilityOption, element: Option<&Datum>) -> f32 {
        let value = |expr: &Expr| self.value(expr, option, element);
        option_score(self.utility.combine, option, &self.considerations[number as usize], &value)
    }

    /// What the think tells of a value that no key decides.
    fn outside(&self, expr: &Expr, args: &[Datum]) -> Datum {
        let (think, behavior) = (self.think, &*self.think.behavior);
        let known = match *expr.kind {
            ExprKind::Got(event) => Some(Datum::Bool(think.got(event))),
            ExprKind::InState { machine, state } => {
                Some(Datum::Bool(think.mark(Subject::State(machine, state)) == Some(Mark::Active)))
            }
            ExprKind::Query(query, _) => {
                let name = &behavior.queries[query as usize].name;
                let mut asked = think.calls.iter().filter(|call| call.kind == CallKind::Query && call.name == *name);
                asked.find(|call| call.args == args).and_then(|call| call.reply.clone())
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            let term = think.trace.symbols.terms.number(expr);
            let seen = term.and_then(|term| self.seen.get(&term).copied());
            if seen.is_none() || !matches!(*expr.kind, ExprKind::Dt | ExprKind::Start { .. } | ExprKind::Held(_)) {
                self.assumed.borrow_mut().extend(term.map(|term| (term, seen.is_some())));
            }
            seen.cloned().unwrap_or_else(|| Datum::zero(expr.ty, behavior))
        })
    }

    /// What keeps the running option in its place, if anything does.
    fn note_on(&self, running: &RunningOption) -> Option<String> {
        let (name, margin) = (&self.utility.options[running.number as usize].name, &self.utility.margin);
        let has_margin = !matches!(*margin.kind, ExprKind::Literal(Literal::Float(0.0)));
        let cause = match running.time_left {
            _ if running.is_locked => "cannot be interrupted".into(),
            0 if has_margin => {
                format!(
                    "a rival of its rank must beat it by the `margin` of {}",
                    Speller::new(&self.think.behavior).expr(margin)
                )
            }
            0 => return None,
            left => format!("is safe from rivals of its rank for {} s more of `min_time`", left as f64 / 1e6),
        };
        Some(format!("`{name}` runs, and {cause}."))
    }

    fn notes(&self) -> Vec<String> {
        let (behavior, terms) = (&*self.think.behavior, &self.think.trace.symbols.terms);
        let mut notes = Vec::from_iter(self.running.as_ref().and_then(|it| self.note_on(it)));
        for (expr, was_seen) in self.assumed.borrow().iter().filter_map(|(&term, &it)| Some((terms.get(term)?, it))) {
            let spelt = Speller::new(behavior).expr(expr);
            notes.push(match was_seen {
                true => format!("`{spelt}` is taken to give what it gave at this think."),
                false => format!(
                    "`{spelt}` was not evaluated at this think, and is taken to give {}.",
                    Datum::zero(expr.ty, behavior)
                ),
            });
        }
        let remarks = [
            (self.has_timer.get(), "Options that are cooling down or have just failed are left out."),
            (
                self.think.trace.visit(self.node).is_none(),
                "The node was not reached at this think, so no cooldown counts.",
            ),
            (self.utility.pick != Pick::Best, "The best option is shown, but the winner is drawn from those near it."),
        ];
        notes.extend(remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()));
        notes
    }
}
