//! Which option of a utility node wins, over the values of two keys.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use etho_compiler::ir::{Behavior, Combine, Expr, ExprKind, Key, Pick, Subject, Type, Utility, UtilityOption};
use etho_compiler::spell::Speller;
use etho_compiler::{lower, stack};
use etho_format::{Binary, Consideration};
use etho_runtime::TraceKind;
use etho_scenario::{Datum, each_term};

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
        let filter = option.each.iter().flat_map(|each| &each.filter);
        for expr in option
            .consider
            .iter()
            .map(|it| &it.of)
            .chain(filter)
            .chain(&option.when)
            .chain(&option.needs)
            .chain([&option.weight])
        {
            each_term(expr, &mut |term| match *term.kind {
                ExprKind::Fold { local, .. } | ExprKind::Local(local) => _ = keys.insert(list(local)),
                _ => keys.extend(term.kind.key()),
            });
        }
    }
    keys.into_iter().collect()
}

/// The option that a utility node would start, if none were running, for each pair of values of two keys. All else is
/// as at the think.
pub fn winners(think: &Think, node: u32, x: Axis, y: Axis, resolution: usize) -> Result<Winners, String> {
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
    if !option
        .each
        .iter()
        .flat_map(|each| &each.filter)
        .chain(&option.when)
        .chain(&option.needs)
        .all(|condition| value(condition).is_true())
    {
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
        best.map(|(.., number)| number)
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
            ExprKind::Got(event) => {
                Some(Datum::Bool(think.events.iter().any(|it| it.name == behavior.events[event as usize].name)))
            }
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

    fn notes(&self) -> Vec<String> {
        let (behavior, terms) = (&*self.think.behavior, &self.think.trace.symbols.terms);
        let mut notes = Vec::new();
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
