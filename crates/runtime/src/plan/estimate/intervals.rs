//! Shows a goal to be unreachable by interval analysis: it bounds the values that each variable can ever take, applying
//! every action whose `needs` may hold until no bound moves. A bound that moves by arithmetic goes to the end of its range.

use alloc::vec::Vec;

use etho_format::{Binary, Compare, Type, Unary};

use super::formula::{Assignment, Formula, Formulas, Id, Node};
use crate::plan::problem::Problem;
use crate::plan::search::actions;

/// The analysis gives up, and calls the goal reachable, after evaluating this many nodes.
const MAX_WORK: usize = 1 << 22;

/// The bits of the lowest and the highest value, or `None` for any value. NaN is in no interval but `[NaN, NaN]`.
type Interval = Option<[u32; 2]>;

const BOOL: [u32; 2] = [0, 1];
const INT: [u32; 2] = [i32::MIN as u32, i32::MAX as u32];

#[derive(Clone, Debug, Default)]
pub struct Intervals {
    /// By node.
    intervals: Vec<Interval>,
    /// By variable's node: a bit for each value that it can take, modulo 64. It finds the gaps in an enum's interval.
    residues: Vec<u64>,
}

impl Intervals {
    /// False only if no sequence of these actions leads to the problem's goal.
    pub fn may_reach_goal(&mut self, formulas: &Formulas, problem: &Problem, allowed: &[u64]) -> bool {
        self.intervals.resize(formulas.nodes.len(), None);
        self.residues.resize(formulas.variable_ids().end, 0);
        self.intervals[..2].copy_from_slice(&[Some([0; 2]), Some([1; 2])]);
        for id in formulas.variable_ids() {
            let value = formulas.fact(id).get(&problem.words) as u32;
            (self.intervals[id], self.residues[id]) = (Some([value; 2]), 1 << (value % 64));
        }
        let (goal, mut work) = (&formulas.goals[problem.goal], 0);
        while work < MAX_WORK && !self.evaluate(formulas, goal, problem) {
            let mut has_changed = false;
            work += goal.nodes.len();
            for action in allowed.iter().enumerate().flat_map(|(group, &bits)| actions(group, bits)) {
                let action = &formulas.actions[action];
                work += 1 + action.nodes.len();
                if self.evaluate(formulas, action, problem) {
                    action.effects.iter().for_each(|&effect| has_changed |= self.widen(formulas, effect));
                }
            }
            if !has_changed {
                return false;
            }
        }
        true
    }

    /// After a goal was found unreachable: whether one of its conditions, or of an allowed action's, may ever hold.
    pub fn may_hold(&self, condition: Id) -> bool {
        self.intervals[condition] != Some([0; 2])
    }

    /// Whether all its conditions may hold.
    fn evaluate(&mut self, formulas: &Formulas, formula: &Formula, problem: &Problem) -> bool {
        for id in formula.nodes.clone() {
            self.intervals[id] = self.interval(formulas.nodes[id], problem);
        }
        formula.needs.iter().all(|&need| self.may_hold(need))
    }

    fn interval(&self, node: Node, problem: &Problem) -> Interval {
        use Binary::*;
        let of = |id: Id| self.intervals[id];
        let ints = |id: Id| of(id).or(Some(INT));
        let is_point = |id: Id| of(id).is_some_and(|[low, high]| low == high);
        let are_points = node.operands().into_iter().all(is_point);
        match node {
            Node::Constant(bits) => Some([bits; 2]),
            Node::Input(word, shift) => Some([(problem.words[word] >> shift) as u32; 2]),
            Node::Variable | Node::Opaque => None,
            Node::Unary(op, a) if are_points => Some([op.apply(of(a)?[0]); 2]),
            Node::Unary(op, a) => unary(op, of(a)),
            Node::Binary(op @ (IntAdd | IntSubtract | IntMultiply | IntMin | IntMax), a, b) => {
                corners(ints(a)?, ints(b)?, false, &|a, b| op.apply(a, b))
            }
            Node::Binary(op, a, b) if are_points => Some([op.apply(of(a)?[0], of(b)?[0]); 2]),
            Node::Binary(op, a, b)
                if matches!(op, Add | Subtract | Multiply | Min | Max) || op == Divide && is_point(b) =>
            {
                // Zero times infinity is NaN, and the zero may lie inside an interval.
                let [x, y] = [of(a)?, of(b)?].map(|ends| ends.map(f32::from_bits));
                let meet = |x: [f32; 2], y: [f32; 2]| x[0] <= 0.0 && x[1] >= 0.0 && y.iter().any(|y| y.is_infinite());
                let may_be_nan = op == Multiply && (meet(x, y) || meet(y, x));
                corners(of(a)?, of(b)?, true, &|a, b| op.apply(a, b)).filter(|_| !may_be_nan)
            }
            Node::Binary(..) => None,
            Node::Compare(op, a, b) => match (op, of(a), of(b)) {
                (Compare::Same | Compare::FloatEqual, Some(x), Some(y)) if !are_points => {
                    let [x, y] = [x, y].map(|ends| ends.map(|end| number(end, op == Compare::FloatEqual)));
                    let overlap = x[0] <= y[1] && y[0] <= x[1];
                    Some([0, (overlap && (op != Compare::Same || self.residues(a) & self.residues(b) != 0)).into()])
                }
                (_, Some(x), Some(y)) if are_points || op != Compare::UnsignedLess => {
                    corners(x, y, false, &|a, b| op.apply(a, b).into())
                }
                _ => Some(BOOL),
            },
            Node::Not(a) => corners(of(a).unwrap_or(BOOL), [1; 2], false, &|a, b| a ^ b),
            Node::And(a, b) => corners(of(a).unwrap_or(BOOL), of(b).unwrap_or(BOOL), false, &|a, b| a & b),
            Node::Select(when, a, b) if is_point(when) => of(if self.may_hold(when) { a } else { b }),
            // The type is not known, but from zero to infinity floats are in the same order as ints.
            Node::Select(_, a, b) => {
                let ends = [of(a)?, of(b)?];
                let ends = ends.as_flattened().iter().copied();
                Some([ends.clone().min()?, ends.max().filter(|&high| high <= f32::INFINITY.to_bits())?])
            }
        }
    }

    fn residues(&self, id: Id) -> u64 {
        match self.intervals[id] {
            Some([low, high]) if low == high => 1 << (low % 64),
            _ => self.residues.get(id).copied().unwrap_or(u64::MAX),
        }
    }

    /// Lets a variable take the values of an effect, and says whether any is new.
    fn widen(&mut self, formulas: &Formulas, Assignment { variable, clamped, .. }: Assignment) -> bool {
        let (fact, old) = (formulas.fact(variable), (self.intervals[variable], self.residues[variable]));
        let (is_float, bounds) = (fact.ty == Type::Float, fact.bounds());
        let new = self.intervals[clamped].or(Some(bounds).filter(|_| !is_float));
        let union = |old: [u32; 2], new: [u32; 2]| {
            let ends = if formulas.varies[clamped] { bounds } else { new };
            let [low, high, new_low, new_high] = [old[0], old[1], new[0], new[1]].map(|end| number(end, is_float));
            let union = [if new_low < low { ends[0] } else { old[0] }, if new_high > high { ends[1] } else { old[1] }];
            (!low.is_nan() && !new_low.is_nan()).then_some(union)
        };
        self.intervals[variable] = old.0.zip(new).and_then(|(old, new)| union(old, new));
        self.residues[variable] |= if formulas.varies[clamped] { u64::MAX } else { self.residues(clamped) };
        old != (self.intervals[variable], self.residues[variable])
    }
}

/// The bits of an int or a float as a number.
pub fn number(bits: u32, is_float: bool) -> f64 {
    if is_float { f32::from_bits(bits).into() } else { (bits as i32).into() }
}

/// The interval of an operator's result, where its operand is not a single value.
fn unary(op: Unary, a: Interval) -> Interval {
    let monotonic = |a, is_float| corners(a, [0; 2], is_float, &|a, _| op.apply(a));
    match op {
        Unary::Copy => a,
        Unary::IntNegate | Unary::Floor | Unary::Ceil | Unary::Round => monotonic(a?, false),
        Unary::Widen | Unary::Negate => monotonic(a?, true),
        Unary::IntAbs => Some([0, monotonic(a.unwrap_or(INT), false)?[1]]),
        Unary::Abs => Some([0, monotonic(a?, true)?[1]]),
        Unary::Sqrt | Unary::Exp => a.filter(|a| f32::from_bits(a[0]) >= 0.0).map(|_| [0, f32::INFINITY.to_bits()]),
        Unary::Sin | Unary::Cos => None,
    }
}

/// The interval of a function that is monotonic in each argument.
fn corners(a: [u32; 2], b: [u32; 2], is_float: bool, function: &dyn Fn(u32, u32) -> u32) -> Interval {
    let mut ends = [function(a[0], b[0]); 2];
    if a[0] != a[1] || b[0] != b[1] {
        for corner in [ends[0], function(a[0], b[1]), function(a[1], b[0]), function(a[1], b[1])] {
            match number(corner, is_float) {
                value if value.is_nan() => return None,
                value if value < number(ends[0], is_float) => ends[0] = corner,
                value if value > number(ends[1], is_float) => ends[1] = corner,
                _ => {}
            }
        }
    }
    Some(ends)
}
