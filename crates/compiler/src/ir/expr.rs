//! Typed expressions and statements.

use std::sync::Arc;

use super::{Span, Type, Update};

/// An expression. Cloning is cheap, which is how a tree's argument stands at each of its uses.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Arc<ExprKind>,
    pub ty: Type,
    pub span: Span,
}

/// A constant.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vec3([f32; 3]),
    /// `None` is `none`; `u64::MAX` is not a valid handle.
    Entity(Option<u64>),
    Text(String),
    /// The moment that a key starts as.
    Never,
    /// The position of a variant in its enum.
    Variant(u32),
}

/// What an expression computes. Ints are widened by an explicit [`Unary::Widen`], so the operands of an operator
/// have one type, except that a vector is multiplied (on either side) or divided by a float.
#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// A key that is not a list.
    Key(u32),
    /// An index into [`super::Behavior::locals`].
    Local(u32),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    /// A long run such as `a + b - c + ..`, from left to right. Its operators bind alike, none is `&&` or `||`, and each
    /// gives the type of the first operand.
    Chain(Expr, Vec<(Binary, Expr)>),
    /// A long run of `c ? a : d ? b : ..`: each condition with its value, and the value if none holds.
    Cases(Vec<(Expr, Expr)>, Expr),
    /// `c ? a : b`.
    Select(Expr, Expr, Expr),
    Function(Function, Vec<Expr>),
    Query(u32, Vec<Expr>),
    /// An axis of a vector or a field of a record, by position.
    Field(Expr, u32),
    Now,
    Dt,
    SelfEntity,
    /// `got('name')`, by event index.
    Got(u32),
    /// `claimed('name', entity)`, by token index.
    Claimed(u32, Expr),
    /// `event.name`: for each declared event that the transition matches, its index and the field's position in it.
    /// It is a float if the field is one in some of them and an int in the others.
    Payload(Vec<(u32, u32)>),
    /// `in('name')`. `machine` is the id of the machine's node.
    InState {
        machine: u32,
        state: u32,
    },
    /// `succeeded`, `failed` or `ended`.
    RunAnswer {
        machine: u32,
        state: u32,
        answer: RunAnswer,
    },
    /// `start(e)`: an index into [`super::Planner::starts`]. `planner` is the id of the planner's node.
    Start {
        planner: u32,
        index: u32,
    },
    /// `len(list)`, by key.
    Len(u32),
    /// `list[i]`, by key.
    Index(u32, Expr),
    /// `x in list`, by key. `x` has the type of an element, or of a record's first field, or is a float beside ints.
    Contains(u32, Expr),
    /// A value of the expression's record type, from its fields. A key that is a record is this of its fields' keys.
    Record(Vec<Expr>),
    /// `held(e)`. `e` reads only keys, `now` and `self`.
    Held(Expr),
    /// `any(f in list, body)` and its kin. The list is the local's. The body of `best` is an int or a float.
    Fold {
        fold: Fold,
        local: u32,
        /// What follows `where`: the local's [`super::Local::filter`].
        filter: Option<Expr>,
        body: Expr,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    /// Of an int, a float or a vector.
    Negate,
    /// Int to float.
    Widen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Or,
    And,
    /// Of any type.
    Equal,
    NotEqual,
    /// Of ints, floats or moments.
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Subtract,
    Multiply,
    /// Never of ints: both sides are widened.
    Divide,
    Remainder,
}

impl Binary {
    /// Each operator with its sign, and how tightly it binds.
    pub const SIGNS: [(Self, &str, u8); 13] = [
        (Self::Or, "||", 1),
        (Self::And, "&&", 2),
        (Self::Equal, "==", 3),
        (Self::NotEqual, "!=", 3),
        (Self::Less, "<", 3),
        (Self::LessEqual, "<=", 3),
        (Self::Greater, ">", 3),
        (Self::GreaterEqual, ">=", 3),
        (Self::Add, "+", 4),
        (Self::Subtract, "-", 4),
        (Self::Multiply, "*", 5),
        (Self::Divide, "/", 5),
        (Self::Remainder, "%", 5),
    ];

    /// The operator that an assignment such as `+=` applies.
    pub fn of_update(update: Update) -> Option<Self> {
        match update {
            Update::Set => None,
            Update::Add => Some(Self::Add),
            Update::Subtract => Some(Self::Subtract),
            Update::Multiply => Some(Self::Multiply),
        }
    }
}

/// A built-in function. `min` and `max` have exactly two arguments; `floor`, `ceil` and `round` take a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Min,
    Max,
    Abs,
    Sqrt,
    Clamp,
    /// Of floats, or of two vectors and a float.
    Lerp,
    Floor,
    Ceil,
    Round,
    Vec3,
    Distance,
    Length,
    Dot,
    Normalize,
    Random,
    RandomInt,
    Chance,
    Since,
    Sin,
    Cos,
    Atan2,
    Exp,
    Pow,
    Radians,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Any,
    All,
    Count,
    /// Of ints, floats or vectors.
    Sum,
    Best,
    /// These two are of ints, floats or moments.
    Highest,
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RunAnswer {
    Succeeded,
    Failed,
    Ended,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `value` has the key's type, except that a vector is multiplied by a float.
    Assign {
        key: u32,
        update: Update,
        value: Expr,
    },
    /// Assigns an element of a list, a field or axis of one, an axis of a key, or a key that is a record. All are vars.
    Store {
        target: Expr,
        update: Update,
        value: Expr,
    },
    /// By the list's key.
    Push(u32, Expr),
    /// `remove(local in list, when)`. For `clear(list)` the local has no name, and `when` is `true`.
    Remove {
        list: u32,
        local: u32,
        when: Expr,
    },
    Command(u32, Vec<Expr>),
    Send(u32, Vec<Expr>),
    /// `send .. to`. The expressions are the payload, and then the recipient.
    SendTo(u32, Vec<Expr>),
    Broadcast(u32, Vec<Expr>),
    /// To the machine in whose `enter`, `exit` or `do` it stands.
    Raise(u32, Vec<Expr>),
}

impl Statement {
    /// The keys that it assigns. Those that the game may set through `out` parameters are not among them.
    pub fn assigned_keys(&self) -> Vec<u32> {
        use StatementKind::*;
        match &self.kind {
            Assign { key, .. } | Push(key, _) | Remove { list: key, .. } => vec![*key],
            Store { target, .. } => target.holders(),
            _ => Vec::new(),
        }
    }

    /// The expressions that it evaluates, in order.
    pub fn operands(&self) -> Vec<&Expr> {
        use StatementKind::*;
        match &self.kind {
            Assign { value, .. } | Push(_, value) | Remove { when: value, .. } => vec![value],
            Store { target, value, .. } => target.index().into_iter().chain([value]).collect(),
            Command(_, args) | Send(_, args) | SendTo(_, args) | Broadcast(_, args) | Raise(_, args) => {
                args.iter().collect()
            }
        }
    }
}

impl ExprKind {
    /// The key or list that it names itself. A loop names its list through its local.
    pub fn key(&self) -> Option<u32> {
        match *self {
            Self::Key(key) | Self::Len(key) | Self::Index(key, _) | Self::Contains(key, _) => Some(key),
            _ => None,
        }
    }
}

impl Expr {
    /// Wraps a kind.
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind: Arc::new(kind), ty, span }
    }

    /// The direct operands, in the order of evaluation.
    pub fn operands(&self) -> Vec<&Expr> {
        match &*self.kind {
            ExprKind::Unary(_, a) | ExprKind::Field(a, _) | ExprKind::Index(_, a) => vec![a],
            ExprKind::Contains(_, a) | ExprKind::Held(a) | ExprKind::Claimed(_, a) => vec![a],
            ExprKind::Fold { filter, body, .. } => filter.iter().chain([body]).collect(),
            ExprKind::Record(fields) => fields.iter().collect(),
            ExprKind::Binary(_, a, b) => vec![a, b],
            ExprKind::Select(a, b, c) => vec![a, b, c],
            ExprKind::Chain(first, links) => [first].into_iter().chain(links.iter().map(|(_, it)| it)).collect(),
            ExprKind::Cases(cases, last) => cases.iter().flat_map(|(when, it)| [when, it]).chain([last]).collect(),
            ExprKind::Function(_, args) | ExprKind::Query(_, args) => args.iter().collect(),
            ExprKind::Literal(_) | ExprKind::Key(_) | ExprKind::Local(_) | ExprKind::Len(_) => Vec::new(),
            ExprKind::Now | ExprKind::Dt | ExprKind::SelfEntity | ExprKind::Got(_) | ExprKind::Payload(_) => Vec::new(),
            ExprKind::InState { .. } | ExprKind::RunAnswer { .. } | ExprKind::Start { .. } => Vec::new(),
        }
    }

    /// The keys that hold it, if it names a key, an element, or a field or axis of one. Only a record key has several.
    pub fn holders(&self) -> Vec<u32> {
        let key = |field: &Expr| if let ExprKind::Key(key) = *field.kind { Some(key) } else { None };
        match &*self.kind {
            ExprKind::Key(key) | ExprKind::Index(key, _) => vec![*key],
            ExprKind::Field(whole, _) if !matches!(*whole.kind, ExprKind::Record(_)) => whole.holders(),
            ExprKind::Record(fields) => fields.iter().map(key).collect::<Option<_>>().unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// Its value, if it is a number that is written out.
    pub fn number(&self) -> Option<f32> {
        match &*self.kind {
            ExprKind::Literal(Literal::Float(number)) => Some(*number),
            ExprKind::Literal(Literal::Int(number)) => Some(*number as f32),
            ExprKind::Unary(Unary::Widen, int) => int.number(),
            _ => None,
        }
    }

    /// The `i` of `list[i]` or `list[i].field`.
    pub fn index(&self) -> Option<&Expr> {
        match &*self.kind {
            ExprKind::Index(_, index) => Some(index),
            ExprKind::Field(whole, _) => whole.index(),
            _ => None,
        }
    }

    /// Tells an expression and its clones from all others, for as long as one of them is kept.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.kind).addr()
    }

    /// The operands of the outermost `&&`s, from left to right.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        let (mut found, mut rest) = (Vec::new(), vec![self]);
        while let Some(expr) = rest.pop() {
            match &*expr.kind {
                ExprKind::Binary(Binary::And, a, b) => rest.extend([b, a]),
                _ => found.push(expr),
            }
        }
        found
    }

    /// Whether `test` holds for this expression or any part of it.
    pub fn contains(&self, test: &impl Fn(&ExprKind) -> bool) -> bool {
        test(&self.kind) || self.operands().into_iter().any(|operand| operand.contains(test))
    }

    /// Visits it and all its parts, outer before inner.
    pub fn each_term(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.each_term(visit));
    }

    /// Whether evaluating it may draw from the agent's random stream.
    pub fn is_random(&self) -> bool {
        self.contains(&|kind| {
            matches!(kind, ExprKind::Function(Function::Random | Function::RandomInt | Function::Chance, _))
        })
    }
}
