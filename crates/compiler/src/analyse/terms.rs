//! Gives expressions that are spelt alike one number, and works out what each can be from declarations alone.
//!
//! Of all declared ranges only those of inputs are relied on: the game may set any other key to anything.

use std::collections::HashMap;
use std::sync::Arc;

use super::arithmetic;
use super::values::Values;
use crate::ir::{Behavior, Binary, Expr, ExprKind, Fold, Function, Literal, Role, RunAnswer, Type, Unary};

/// Terms with more parts are not looked into again. Arguments of nested trees can double an expression at each level.
const MAX_PARTS: u32 = 200;

pub type TermId = u32;

pub struct Terms<'a> {
    pub behavior: &'a Behavior,
    terms: Vec<Term>,
    by_shape: HashMap<(Op, Vec<TermId>, Type), TermId>,
    /// The behavior is borrowed, so these addresses stay taken.
    by_address: HashMap<*const ExprKind, TermId>,
    /// A number for each entity and text that is written out.
    handles: HashMap<Handle<'a>, u32>,
}

pub struct Term {
    pub op: Op,
    pub args: Vec<TermId>,
    pub ty: Type,
    /// All that it can ever be.
    pub values: Values,
    pub stability: Stability,
    parts: u32,
}

/// How long a value stays as it is, longest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stability {
    Always,
    /// Inputs, params, the clock and `got`.
    Think,
    /// Until a statement runs or the game is called, which may set vars.
    Quiet,
    /// Draws and queries.
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of the 64-bit float that stands for it.
    Number(u64),
    Vector([u32; 3]),
    Key(u32),
    Local(u32),
    Unary(Unary),
    /// Never `NotEqual`, `Greater` or `GreaterEqual`.
    Binary(Binary),
    Select,
    Chain(Vec<Binary>),
    Cases,
    Function(Function),
    Query(u32),
    Field(u32),
    Now,
    Dt,
    SelfEntity,
    Got(u32),
    Claimed(u32),
    Payload(Vec<(u32, u32)>),
    InState(u32, u32),
    RunAnswer(u32, u32, RunAnswer),
    Start(u32, u32),
    Len(u32),
    Index(u32),
    Contains(u32),
    Record,
    Held,
    Fold(Fold, u32),
}

#[derive(PartialEq, Eq, Hash)]
enum Handle<'a> {
    Entity(Option<u64>),
    Text(&'a str),
}

impl Term {
    /// Whether it is worth walking its parts.
    pub fn is_small(&self) -> bool {
        self.parts <= MAX_PARTS
    }
}

impl std::ops::Index<TermId> for Terms<'_> {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id as usize]
    }
}

impl<'a> Terms<'a> {
    pub fn new(behavior: &'a Behavior) -> Self {
        let (by_shape, by_address, handles) = Default::default();
        Self { behavior, terms: Vec::new(), by_shape, by_address, handles }
    }

    pub fn of(&mut self, expr: &'a Expr) -> TermId {
        let address = Arc::as_ptr(&expr.kind);
        if let Some(&id) = self.by_address.get(&address) {
            return id;
        }
        let args = expr.operands().into_iter().map(|operand| self.of(operand)).collect();
        let id = match &*expr.kind {
            ExprKind::Binary(op, ..) => self.binary(*op, args, expr.ty),
            kind => {
                let op = self.op(kind);
                self.add(op, args, expr.ty)
            }
        };
        self.by_address.insert(address, id);
        id
    }

    /// All that `expr` can ever be.
    pub fn values(&mut self, expr: &'a Expr) -> Values {
        let id = self.of(expr);
        self[id].values
    }

    pub fn add(&mut self, op: Op, args: Vec<TermId>, ty: Type) -> TermId {
        let shape = (op, args, ty);
        if let Some(&id) = self.by_shape.get(&shape) {
            return id;
        }
        let (op, args, ty) = shape.clone();
        let stability = args.iter().map(|&arg| self[arg].stability).fold(self.stability(&op), Stability::max);
        let parts = args.iter().map(|&arg| self[arg].parts).fold(1, u32::saturating_add);
        let mut term = Term { op, args, ty, values: self.any(ty), stability, parts };
        let operands: Vec<Values> = term.args.iter().map(|&arg| self[arg].values).collect();
        term.values = self.declared(&term).unwrap_or_else(|| self.compute(&term, &operands));
        let id = self.terms.len() as TermId;
        self.terms.push(term);
        self.by_shape.insert(shape, id);
        id
    }

    /// What `term` can be when its arguments are within `args`.
    pub fn compute(&self, term: &Term, args: &[Values]) -> Values {
        let computed = match (&term.op, args) {
            _ if matches!(term.ty, Type::Vec3 | Type::Record(_)) => None,
            (Op::Unary(Unary::Not), [a]) => Some(Values::truth(a.can_be(false), a.can_be(true))),
            (Op::Unary(Unary::Negate), [a]) => Some(arithmetic::negate(a, term.ty)),
            (Op::Unary(Unary::Widen), [a]) => Some(arithmetic::widen(a)),
            (Op::Binary(op @ (Binary::Equal | Binary::Less | Binary::LessEqual)), [a, _])
                if term.args[0] == term.args[1] && term.stability != Stability::Never =>
            {
                Some(Values::truth(*op != Binary::Less, *op == Binary::Less || a.nan))
            }
            (Op::Binary(op), [a, b]) => arithmetic::binary(*op, a, b, term.ty),
            (Op::Select, [when, a, b]) => {
                let branch = |truth, values: &Values| if when.can_be(truth) { *values } else { Values::NONE };
                Some(branch(true, a).union(&branch(false, b)))
            }
            (Op::Function(function), _) => arithmetic::function(*function, args, term.ty),
            (Op::Fold(Fold::Any, _), [.., body]) => Some(Values::truth(body.can_be(true), true)),
            (Op::Fold(Fold::All, _), [.., body]) => Some(Values::truth(true, body.can_be(false))),
            _ => None,
        };
        computed.unwrap_or(term.values)
    }

    /// The keys in a small term. `start(e)` reads none: its value was taken earlier.
    pub fn keys(&self, id: TermId) -> Vec<u32> {
        let (mut keys, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if let Op::Key(key) = self[id].op {
                keys.push(key);
            }
            pending.extend(self[id].args.iter().rev().filter(|&&arg| self[arg].is_small()));
        }
        keys
    }

    /// Every value of a type. Vectors and records are opaque, and may differ from themselves.
    pub fn any(&self, ty: Type) -> Values {
        match ty {
            Type::Bool => Values::truth(true, true),
            Type::Int => Values::INTS,
            Type::Float | Type::Vec3 | Type::Record(_) => Values::ANY,
            Type::Entity | Type::Text | Type::Moment => Values::between(0.0, 1e15),
            Type::Enum(index) => Values::between(0.0, self.behavior.enums[index as usize].len() as f64 - 1.0),
        }
    }

    fn binary(&mut self, op: Binary, mut args: Vec<TermId>, ty: Type) -> TermId {
        match op {
            Binary::NotEqual => {
                let equal = self.binary(Binary::Equal, args, ty);
                return self.add(Op::Unary(Unary::Not), vec![equal], ty);
            }
            Binary::Greater => return self.binary(Binary::Less, vec![args[1], args[0]], ty),
            Binary::GreaterEqual => return self.binary(Binary::LessEqual, vec![args[1], args[0]], ty),
            Binary::Equal => args.sort_unstable(),
            _ => {}
        }
        self.add(Op::Binary(op), args, ty)
    }

    fn op(&mut self, kind: &'a ExprKind) -> Op {
        match kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Key(key) => Op::Key(*key),
            ExprKind::Local(local) => Op::Local(*local),
            ExprKind::Unary(op, _) => Op::Unary(*op),
            ExprKind::Binary(op, ..) => Op::Binary(*op),
            ExprKind::Select(..) => Op::Select,
            ExprKind::Chain(_, links) => Op::Chain(links.iter().map(|(op, _)| *op).collect()),
            ExprKind::Cases(..) => Op::Cases,
            ExprKind::Function(function, _) => Op::Function(*function),
            ExprKind::Query(query, _) => Op::Query(*query),
            ExprKind::Field(_, field) => Op::Field(*field),
            ExprKind::Now => Op::Now,
            ExprKind::Dt => Op::Dt,
            ExprKind::SelfEntity => Op::SelfEntity,
            ExprKind::Got(event) => Op::Got(*event),
            ExprKind::Claimed(token, _) => Op::Claimed(*token),
            ExprKind::Payload(fields) => Op::Payload(fields.clone()),
            ExprKind::InState { machine, state } => Op::InState(*machine, *state),
            ExprKind::RunAnswer { machine, state, answer } => Op::RunAnswer(*machine, *state, *answer),
            ExprKind::Start { planner, index } => Op::Start(*planner, *index),
            ExprKind::Len(list) => Op::Len(*list),
            ExprKind::Index(list, _) => Op::Index(*list),
            ExprKind::Contains(list, _) => Op::Contains(*list),
            ExprKind::Record(_) => Op::Record,
            ExprKind::Held(_) => Op::Held,
            ExprKind::Fold { fold, local, .. } => Op::Fold(*fold, *local),
        }
    }

    fn literal(&mut self, literal: &'a Literal) -> Op {
        let next = self.handles.len() as u32;
        let mut handle = |handle| f64::from(*self.handles.entry(handle).or_insert(next));
        let number = match literal {
            Literal::Bool(value) => f64::from(*value),
            Literal::Int(value) => f64::from(*value),
            Literal::Float(value) => f64::from(*value),
            Literal::Vec3(axes) => return Op::Vector(axes.map(f32::to_bits)),
            Literal::Entity(entity) => handle(Handle::Entity(*entity)),
            Literal::Text(text) => handle(Handle::Text(text)),
            Literal::Never => 0.0,
            Literal::Variant(index) => f64::from(*index),
        };
        Op::Number(number.to_bits())
    }

    fn stability(&self, op: &Op) -> Stability {
        let of_key = |key: u32| match self.behavior.keys[key as usize].role {
            Role::Var | Role::Shared => Stability::Quiet,
            Role::Param | Role::Input => Stability::Think,
        };
        match op {
            Op::Key(key) | Op::Len(key) | Op::Index(key) | Op::Contains(key) => of_key(*key),
            Op::Fold(_, local) => of_key(self.behavior.locals[*local as usize].list),
            Op::Now | Op::Dt | Op::SelfEntity | Op::Got(_) | Op::Held => Stability::Think,
            Op::Local(_) | Op::Payload(_) | Op::InState(..) | Op::RunAnswer(..) | Op::Start(..) => Stability::Quiet,
            Op::Query(_) | Op::Function(Function::Random | Function::RandomInt | Function::Chance) => Stability::Never,
            _ => Stability::Always,
        }
    }

    /// What a declaration says of the term.
    fn declared(&self, term: &Term) -> Option<Values> {
        let length = |list: u32| Some(Values::between(0.0, self.behavior.keys[list as usize].capacity?.into()));
        match term.op {
            Op::Number(bits) => Some(Values::only(f64::from_bits(bits))),
            Op::Dt | Op::Held => Some(Values::between(0.0, f64::INFINITY)),
            Op::Len(list) => length(list),
            Op::Fold(Fold::Count, local) => length(self.behavior.locals[local as usize].list),
            Op::Field(field) => {
                let record = &self[term.args[0]];
                let Type::Record(index) = record.ty else { return None };
                self.input_range(record, term.ty, |_| {
                    self.behavior.records[index as usize].params[field as usize].range
                })
            }
            _ => self.input_range(term, term.ty, |key| self.behavior.keys[key].range),
        }
    }

    /// The `range` of the key that `source` is, or is an element of, if that key is an input.
    fn input_range(&self, source: &Term, ty: Type, range: impl Fn(usize) -> Option<(f64, f64)>) -> Option<Values> {
        let list = |local: u32| self.behavior.locals[local as usize].list;
        let (key, may_be_missing) = match source.op {
            Op::Key(key) => (key, false),
            Op::Local(local) => (list(local), false),
            Op::Index(key) => (key, true),
            Op::Fold(Fold::Best, local) => (list(local), true),
            _ => return None,
        };
        let is_input = self.behavior.keys.get(key as usize)?.role == Role::Input;
        let (low, high) = range(key as usize).filter(|_| is_input && matches!(ty, Type::Int | Type::Float))?;
        Some(Values::between(low, high).union(&if may_be_missing { Values::only(0.0) } else { Values::NONE }))
    }
}
