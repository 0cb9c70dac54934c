//! Evaluates the expressions of a test, which stand outside the behavior and so are in no pack.

use std::collections::BTreeMap;

use etho_compiler::ir::{Behavior, Binary, Expr, ExprKind, Fold, Function, Type, Unary, Update};
use etho_compiler::testing::{Assigned, Assignment, Bound, Formula};
use etho_format::math;

use crate::arithmetic;
use crate::datum::Datum;

/// What a test's expressions can see of one agent.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub behavior: &'a Behavior,
    /// Reads a key, by its index.
    pub key: &'a dyn Fn(u32) -> Datum,
    /// What queries answer, by index. The others give zero.
    pub answers: &'a BTreeMap<u32, Formula>,
    /// The value of `claimed`, for a token's name and an entity.
    pub is_claimed: &'a dyn Fn(&str, Option<u64>) -> bool,
    pub entity: Option<u64>,
    /// Microseconds.
    pub now: u64,
    pub seed: u64,
}

/// Gives what only a think knows: a query's answer or a random draw, for its arguments, and `dt`, `got` and the like.
pub type Outside<'a> = &'a dyn Fn(&Expr, &[Datum]) -> Datum;

impl Environment<'_> {
    /// Evaluates an expression of the behavior itself. `elements` gives the locals that are bound around it.
    pub fn evaluate_inside(self, expr: &Expr, elements: &[(u32, Datum)], outside: Outside) -> Datum {
        let bounds: &Vec<_> = &self.behavior.locals.iter().map(|local| Bound::Element(local.list)).collect();
        let mut locals = vec![None; bounds.len()];
        elements.iter().for_each(|(local, element)| locals[*local as usize] = Some(element.clone()));
        Evaluation { env: self, bounds, locals, open: &[], draws: 0, outside: Some(outside) }.value(expr)
    }

    /// Evaluates a formula where more is known than a test sees.
    pub fn evaluate_in_think(self, formula: &Formula, outside: Outside) -> Datum {
        let (bounds, locals) = (&formula.locals, vec![None; formula.locals.len()]);
        Evaluation { env: self, bounds, locals, open: &[], draws: 0, outside: Some(outside) }.value(&formula.expr)
    }

    pub fn evaluate(self, formula: &Formula) -> Datum {
        self.evaluate_with(formula, &[], &[])
    }

    /// An action's answer for these arguments.
    pub fn answer(self, formula: &Formula, arguments: &[Datum]) -> Datum {
        self.evaluate_with(formula, arguments, &[])
    }

    /// The game's answer to a query.
    pub fn ask(self, query: u32, arguments: &[Datum]) -> Datum {
        self.ask_within(query, arguments, &[])
    }

    /// The keys that an assignment changes, with what they then hold. It is not clamped, since the test stands for the game.
    pub fn assigned(self, assignment: &Assignment) -> Vec<(u32, Datum)> {
        let value = match &assignment.value {
            Assigned::Value(update, formula) => self.updated(&(self.key)(assignment.key), *update, formula),
            Assigned::Part(target, update, formula) => {
                let value = self.updated(&self.evaluate(target), *update, formula);
                return self.with_part(target, &target.expr, value);
            }
            Assigned::List(elements) => {
                let element = |fields: &Vec<Formula>| fields.iter().map(|field| self.evaluate(field)).collect();
                let ty = self.behavior.keys[assignment.key as usize].ty;
                Datum::List(elements.iter().map(|fields| Datum::element(ty, element(fields))).collect())
            }
        };
        vec![(assignment.key, value)]
    }

    fn updated(self, old: &Datum, update: Update, operand: &Formula) -> Datum {
        let Some(operator) = Binary::of_update(update) else { return self.evaluate(operand) };
        arithmetic::binary(operator, old, &self.evaluate(operand))
    }

    /// The keys that change when `part`, which lies in `target`, becomes `value`.
    fn with_part(self, target: &Formula, part: &Expr, value: Datum) -> Vec<(u32, Datum)> {
        let evaluate = |expr: &Expr| self.evaluate(&Formula { expr: expr.clone(), locals: target.locals.clone() });
        match &*part.kind {
            ExprKind::Field(whole, field) => {
                let mut changed = evaluate(whole);
                match (&mut changed, value) {
                    (Datum::Vec3(axes), Datum::Float(value)) => axes[*field as usize] = value,
                    (Datum::Record(fields), value) => fields[*field as usize] = value,
                    _ => unreachable!("only vectors and records have fields"),
                }
                self.with_part(target, whole, changed)
            }
            ExprKind::Index(list, index) => {
                let mut elements = (self.key)(*list).into_parts();
                let element = self.place(evaluate(index), index.ty).and_then(|place| elements.get_mut(place));
                element.into_iter().for_each(|element| *element = value.clone());
                vec![(*list, Datum::List(elements))]
            }
            ExprKind::Key(key) => vec![(*key, value)],
            _ => part.holders().into_iter().zip(value.into_parts()).collect(),
        }
    }

    /// The place in a list that an int or a variant stands for.
    fn place(self, index: Datum, ty: Type) -> Option<usize> {
        match (index, ty) {
            (Datum::Variant(name), Type::Enum(of)) => {
                self.behavior.enums[of as usize].iter().position(|it| *it == name)
            }
            (Datum::Int(index), _) => index.try_into().ok(),
            _ => None,
        }
    }

    /// `open` are the queries whose answers are being evaluated. One that asks itself gets zero.
    fn ask_within(self, query: u32, arguments: &[Datum], open: &[u32]) -> Datum {
        match self.answers.get(&query).filter(|_| !open.contains(&query)) {
            Some(formula) => self.evaluate_with(formula, arguments, &[open, &[query]].concat()),
            None => {
                let ty = self.behavior.queries[query as usize].result.expect("a query has a result");
                Datum::zero(ty, self.behavior)
            }
        }
    }

    fn evaluate_with(self, formula: &Formula, arguments: &[Datum], open: &[u32]) -> Datum {
        let local = |bound: &Bound| match bound {
            Bound::Argument(position) => arguments.get(*position as usize).cloned(),
            Bound::Element(_) => None,
        };
        let locals = formula.locals.iter().map(local).collect();
        Evaluation { env: self, bounds: &formula.locals, locals, open, draws: 0, outside: None }.value(&formula.expr)
    }
}

struct Evaluation<'a> {
    env: Environment<'a>,
    bounds: &'a [Bound],
    locals: Vec<Option<Datum>>,
    open: &'a [u32],
    draws: u64,
    outside: Option<Outside<'a>>,
}

impl Evaluation<'_> {
    fn value(&mut self, expr: &Expr) -> Datum {
        let env = self.env;
        let zero = || Datum::zero(expr.ty, env.behavior);
        match &*expr.kind {
            ExprKind::Literal(literal) => Datum::of(literal, expr.ty, env.behavior),
            ExprKind::Key(key) => (env.key)(*key),
            ExprKind::Local(local) => self.locals[*local as usize].clone().unwrap_or_else(zero),
            ExprKind::Unary(operator, operand) => arithmetic::unary(*operator, self.value(operand)),
            ExprKind::Binary(Binary::And, a, b) => Datum::Bool(self.value(a).is_true() && self.value(b).is_true()),
            ExprKind::Binary(Binary::Or, a, b) => Datum::Bool(self.value(a).is_true() || self.value(b).is_true()),
            ExprKind::Binary(operator, a, b) => arithmetic::binary(*operator, &self.value(a), &self.value(b)),
            ExprKind::Chain(first, links) => {
                let start = self.value(first);
                links
                    .iter()
                    .fold(start, |so_far, (operator, it)| arithmetic::binary(*operator, &so_far, &self.value(it)))
            }
            ExprKind::Cases(cases, last) => {
                let chosen = cases.iter().find(|(condition, _)| self.value(condition).is_true());
                self.value(chosen.map_or(last, |(_, value)| value))
            }
            ExprKind::Select(condition, a, b) => {
                let chosen = if self.value(condition).is_true() { a } else { b };
                self.value(chosen)
            }
            ExprKind::Function(function, arguments) => {
                let arguments = self.values(arguments);
                self.function(*function, &arguments, expr)
            }
            ExprKind::Query(query, arguments) => match (self.values(arguments), self.outside) {
                (arguments, Some(outside)) => outside(expr, &arguments),
                (arguments, None) => env.ask_within(*query, &arguments, self.open),
            },
            ExprKind::Claimed(token, key) => match (self.value(key), self.outside) {
                (key, Some(outside)) => outside(expr, &[key]),
                (key, None) => {
                    let name = &env.behavior.tokens[*token as usize].name;
                    Datum::Bool(matches!(key, Datum::Entity(key) if (env.is_claimed)(name, key)))
                }
            },
            ExprKind::Field(whole, field) => self.value(whole).into_parts().swap_remove(*field as usize),
            ExprKind::Now => Datum::Moment(Some(env.now)),
            ExprKind::SelfEntity => Datum::Entity(env.entity),
            ExprKind::Len(list) => Datum::Int((env.key)(*list).into_parts().len() as i32),
            ExprKind::Index(list, index) => {
                let place = env.place(self.value(index), index.ty);
                place.and_then(|place| (env.key)(*list).into_parts().into_iter().nth(place)).unwrap_or_else(zero)
            }
            ExprKind::Contains(list, element) => {
                let wanted = self.value(element);
                Datum::Bool((env.key)(*list).into_parts().into_iter().any(|element| {
                    match if let Datum::Record(mut fields) = element { fields.swap_remove(0) } else { element } {
                        int @ Datum::Int(_) if matches!(wanted, Datum::Float(_)) => {
                            arithmetic::unary(Unary::Widen, int) == wanted
                        }
                        first => first == wanted,
                    }
                }))
            }
            ExprKind::Record(fields) => Datum::Record(self.values(fields)),
            ExprKind::Fold { fold, local, filter, body } => {
                self.fold(*fold, *local as usize, filter.as_ref(), body, zero())
            }
            // As anywhere outside a think, `dt` is zero and no event is being delivered. The rest can only be written
            // inside a machine or a planner.
            ExprKind::Dt
            | ExprKind::Held(_)
            | ExprKind::Got(_)
            | ExprKind::Payload(_)
            | ExprKind::InState { .. }
            | ExprKind::RunAnswer { .. }
            | ExprKind::Start { .. } => self.outside.map_or_else(zero, |outside| outside(expr, &[])),
        }
    }

    fn values(&mut self, exprs: &[Expr]) -> Vec<Datum> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn function(&mut self, function: Function, arguments: &[Datum], call: &Expr) -> Datum {
        use Datum::{Bool, Float, Int, Moment};
        match (function, arguments) {
            (Function::Random | Function::Chance | Function::RandomInt, _) if let Some(outside) = self.outside => {
                outside(call, arguments)
            }
            (Function::Since, [Moment(None)]) => Float(f32::INFINITY),
            (Function::Since, [Moment(Some(then))]) => Float(math::seconds(self.env.now.saturating_sub(*then))),
            (Function::Random, [Float(low), Float(high)]) => Float(low + (high - low) * self.draw(call) as f32),
            (Function::Chance, [Float(odds)]) => Bool((self.draw(call) as f32) < *odds),
            (Function::RandomInt, [Int(low), Int(high)]) => {
                let choices = (f64::from(*high) - f64::from(*low)).max(0.0) + 1.0;
                Int((f64::from(*low) + (self.draw(call) * choices).floor()) as i32)
            }
            _ => arithmetic::function(function, arguments),
        }
    }

    /// A number in 0..1, of 24 bits. It does not come from a stream: how often a query is asked is open, so within a
    /// tick the same question must get the same answer.
    fn draw(&mut self, call: &Expr) -> f64 {
        self.draws += 1;
        let locals = self.locals.iter().flatten().flat_map(|local| local.to_string().into_bytes()).map(u64::from);
        let words = [self.env.now, call.span.start.into(), self.draws].into_iter().chain(locals);
        (words.fold(self.env.seed, mix) >> 40) as f64 / f64::from(1 << 24)
    }

    fn fold(&mut self, fold: Fold, local: usize, filter: Option<&Expr>, body: &Expr, zero: Datum) -> Datum {
        let Bound::Element(list) = self.bounds[local] else { unreachable!("a fold binds an element") };
        let mut pairs = (self.env.key)(list).into_parts().into_iter().filter_map(|element| {
            self.locals[local] = Some(element.clone());
            filter.is_none_or(|filter| self.value(filter).is_true()).then(|| (element, self.value(body)))
        });
        let holds = |operator, a: &Datum, b: &Datum| arithmetic::binary(operator, a, b).is_true();
        match fold {
            Fold::Any => Datum::Bool(pairs.any(|(_, value)| value.is_true())),
            Fold::All => Datum::Bool(pairs.all(|(_, value)| value.is_true())),
            Fold::Count => Datum::Int(pairs.filter(|(_, value)| value.is_true()).count() as i32),
            Fold::Sum => pairs.fold(zero, |sum, (_, value)| arithmetic::binary(Binary::Add, &sum, &value)),
            Fold::Best | Fold::Highest | Fold::Lowest => {
                let is_nan = |value: &Datum| holds(Binary::NotEqual, value, value);
                let order = if fold == Fold::Lowest { Binary::Less } else { Binary::Greater };
                let beats = |new: &Datum, old: &Datum| holds(order, new, old) || is_nan(old) && !is_nan(new);
                let best = pairs.reduce(|old, new| if beats(&new.1, &old.1) { new } else { old });
                best.map_or(zero, |(element, value)| if fold == Fold::Best { element } else { value })
            }
        }
    }
}

/// Folds a word into a hash with splitmix64's finaliser. It serves the other etho crates.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    let bits = hash.wrapping_add(word.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
