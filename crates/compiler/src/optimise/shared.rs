//! Finds the expressions that stand still during a think and are written in several places.

use std::collections::HashMap;
use std::sync::Arc;

use etho_format::{Bit, Word};

use crate::ir::{Behavior, Binary, Expr, ExprKind, Function, Node, Role, Unary};

/// Each shared value holds its columns for a whole think, so there is a limit.
const MOST: usize = 256;
/// A value with this many uses is computed without waiting to see whether it is needed; but only so many values are.
const COMMON_USES: u32 = 8;
const MOST_COMMON: usize = 32;

#[derive(Clone, Debug)]
pub(crate) enum SharedValue {
    /// A bit column, and whether it is negated.
    Truth(Bit, bool),
    Words(Vec<Word>),
}

/// An expression without its operands.
#[derive(PartialEq, Eq, Hash)]
enum Head {
    Literal(String),
    Key(u32),
    Unary(Unary),
    Binary(Binary),
    Select,
    Function(Function),
    Field(u32),
}

#[derive(Default)]
struct Value {
    uses: u32,
    reads_a_key: bool,
    takes_work: bool,
}

#[derive(Default)]
pub(crate) struct Shared {
    /// Expressions that are spelt alike, and cannot change during a think, have the same number.
    numbers: HashMap<(Head, Vec<usize>), usize>,
    by_address: HashMap<*const ExprKind, Option<usize>>,
    values: Vec<Value>,
    flags: HashMap<usize, u32>,
    /// The expressions to compute at the start of the think.
    pub common: Vec<Expr>,
    /// By flag: the values that the think has computed at its start.
    pub computed: HashMap<u32, SharedValue>,
}

impl Shared {
    pub fn find(source: &Behavior, root: &Node) -> Self {
        let mut shared = Self::default();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            node.expressions().into_iter().for_each(|expr| shared.count(source, expr));
            pending.extend(node.children());
        }
        shared
    }

    /// The flag that tells whether this expression has been computed in the present think, if it is shared.
    pub fn flag(&mut self, expr: &Expr) -> Option<u32> {
        let number = (*self.by_address.get(&Arc::as_ptr(&expr.kind))?)?;
        let value = &self.values[number];
        let next = self.flags.len();
        let is_worth_it = value.uses > 1 && value.reads_a_key && value.takes_work;
        (is_worth_it && (next < MOST || self.flags.contains_key(&number)))
            .then(|| *self.flags.entry(number).or_insert(next as u32))
    }

    fn count(&mut self, source: &Behavior, expr: &Expr) {
        if let Some(number) = self.number(source, expr) {
            self.values[number].uses += 1;
            let Value { uses, reads_a_key, takes_work } = self.values[number];
            if uses == COMMON_USES && reads_a_key && takes_work && self.common.len() < MOST_COMMON {
                self.common.push(expr.clone());
            }
            // The parts of a repeated expression are computed once, with it.
            if self.values[number].uses > 1 && self.values[number].takes_work {
                return;
            }
        }
        expr.operands().into_iter().for_each(|operand| self.count(source, operand));
    }

    fn number(&mut self, source: &Behavior, expr: &Expr) -> Option<usize> {
        let address = Arc::as_ptr(&expr.kind);
        if let Some(&number) = self.by_address.get(&address) {
            return number;
        }
        let operands: Option<Vec<usize>> =
            expr.operands().into_iter().map(|operand| self.number(source, operand)).collect();
        let number = head(source, expr).zip(operands).map(|(head, operands)| {
            let any = |test: fn(&Value) -> bool| operands.iter().any(|&operand| test(&self.values[operand]));
            let is_free = matches!(
                head,
                Head::Literal(_)
                    | Head::Key(_)
                    | Head::Field(_)
                    | Head::Unary(Unary::Not)
                    | Head::Function(Function::Vec3)
            );
            let reads_a_key = matches!(head, Head::Key(_)) || any(|value| value.reads_a_key);
            *self.numbers.entry((head, operands)).or_insert_with(|| {
                self.values.push(Value { uses: 0, reads_a_key, takes_work: !is_free });
                self.values.len() - 1
            })
        });
        self.by_address.insert(address, number);
        number
    }
}

/// `None` for what can change during a think, or has an effect.
fn head(source: &Behavior, expr: &Expr) -> Option<Head> {
    Some(match &*expr.kind {
        ExprKind::Literal(literal) => Head::Literal(format!("{literal:?}")),
        ExprKind::Key(key) if matches!(source.keys[*key as usize].role, Role::Param | Role::Input) => Head::Key(*key),
        ExprKind::Unary(op, _) => Head::Unary(*op),
        ExprKind::Binary(op, ..) => Head::Binary(*op),
        ExprKind::Select(..) => Head::Select,
        ExprKind::Function(Function::Random | Function::RandomInt | Function::Chance, _) => return None,
        ExprKind::Function(function, _) => Head::Function(*function),
        ExprKind::Field(_, field) => Head::Field(*field),
        _ => return None,
    })
}
