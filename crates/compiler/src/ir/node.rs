//! Typed nodes. Seconds, weights and costs are float expressions; counts are int expressions. Defaults are filled in.

use super::{Expr, Span, Statement, Update};

#[derive(Clone, Debug)]
pub struct Node {
    /// Its position in a walk from the root that visits a node before its [`Node::children`]. Packs and traces use it.
    pub id: u32,
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Check(Expr),
    /// `Do` of an action.
    Action(u32, Vec<Expr>),
    /// `Do` of a statement.
    Statement(Statement),
    /// `Do` of a tree: a copy of its body, with the arguments in place of the parameters.
    Tree {
        name: String,
        body: Box<Node>,
    },
    Wait(Expr),
    Succeed,
    Fail,
    Idle,
    Sequence(Vec<Node>),
    Selector(Vec<Node>),
    ReactiveSequence(Vec<Node>),
    ReactiveSelector(Vec<Node>),
    Parallel(Vec<Node>),
    Race(Vec<Node>),
    Quorum {
        need: Expr,
        of: Vec<Node>,
    },
    Random(Vec<Choice>),
    If {
        when: Expr,
        then: Box<Node>,
        otherwise: Option<Box<Node>>,
    },
    Guard {
        when: Expr,
        run: Box<Node>,
    },
    Invert(Box<Node>),
    ForceSuccess(Box<Node>),
    ForceFailure(Box<Node>),
    Repeat {
        times: Option<Expr>,
        run: Box<Node>,
    },
    Retry {
        times: Option<Expr>,
        run: Box<Node>,
    },
    Timeout {
        seconds: Expr,
        run: Box<Node>,
    },
    Cooldown {
        seconds: Expr,
        key: Option<String>,
        run: Box<Node>,
    },
    Once(Box<Node>),
    Scope {
        enter: Vec<Statement>,
        exit: Vec<Statement>,
        run: Box<Node>,
    },
    Named(String, Box<Node>),
    Every {
        seconds: Expr,
        statements: Vec<Statement>,
        run: Box<Node>,
    },
    Claim {
        token: u32,
        run: Box<Node>,
    },
    Machine(Box<Machine>),
    Utility(Box<Utility>),
    Planner(Box<Planner>),
}

/// A child of `Random`.
#[derive(Clone, Debug)]
pub struct Choice {
    pub weight: Expr,
    pub rest: Option<Expr>,
    pub run: Node,
}

#[derive(Clone, Debug)]
pub struct Machine {
    /// In document order. State 0 is the machine itself: compound, with an empty name.
    pub states: Vec<State>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    pub kind: StateKind,
    /// `None` for state 0.
    pub parent: Option<u32>,
    /// History states included.
    pub children: Vec<u32>,
    /// Never empty for a compound or history state, and empty for the others. A history without a default of its own
    /// has its parent's usual entry here. Following histories through `initial` always ends.
    pub initial: Vec<u32>,
    pub enter: Vec<Statement>,
    pub exit: Vec<Statement>,
    pub run: Option<Node>,
    pub transitions: Vec<Transition>,
    pub span: Span,
}

/// A state without children other than histories is atomic, whatever its `parallel` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    Atomic,
    Compound,
    Parallel,
    History { deep: bool },
    Final { success: bool },
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub trigger: Trigger,
    /// States that can be active together. Empty for a transition that only runs `do`.
    pub targets: Vec<u32>,
    pub internal: bool,
    pub when: Option<Expr>,
    pub statements: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    Event {
        /// As written in `on`.
        patterns: Vec<String>,
        /// The declared events that match, ascending.
        events: Vec<u32>,
        /// The compound and parallel states of this machine whose `done.state.NAME` matches, ascending.
        done: Vec<u32>,
    },
    Immediate,
    Polled {
        after: Option<Expr>,
    },
}

#[derive(Clone, Debug)]
pub struct Utility {
    pub combine: Combine,
    pub pick: Pick,
    pub margin: Expr,
    pub min_time: Expr,
    pub retry_after: Expr,
    pub options: Vec<UtilityOption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Product,
    Compensated,
    Geometric,
    Min,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    Best,
    Weighted(f32),
}

#[derive(Clone, Debug)]
pub struct UtilityOption {
    pub name: String,
    pub each: Option<Each>,
    pub when: Option<Expr>,
    pub needs: Option<Expr>,
    pub weight: Expr,
    pub rank: i32,
    pub cooldown: Expr,
    pub consider: Vec<Consideration>,
    pub run: Node,
    pub span: Span,
}

/// `each: "f in list"`. The local is visible in every field of the option.
#[derive(Clone, Debug)]
pub struct Each {
    pub local: u32,
}

#[derive(Clone, Debug)]
pub struct Consideration {
    /// A float; a bool is written here as `of ? 1.0 : 0.0`.
    pub of: Expr,
    pub range: (f32, f32),
    /// Whether `range` is written.
    pub has_range: bool,
    pub curve: Curve,
    /// Where the curve's numbers are written: in `curves`, if it is a named one.
    pub curve_span: Option<Span>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Curve {
    Linear,
    Power(f32),
    Logistic {
        steepness: f32,
        midpoint: f32,
    },
    Bell {
        center: f32,
        width: f32,
    },
    Step(f32),
    Smooth,
    /// At least one, with x never descending.
    Points(Vec<(f32, f32)>),
}

#[derive(Clone, Debug)]
pub struct Planner {
    pub goals: Vec<Goal>,
    /// Those of `sets` too. Names are unique; sorted by higher rank, then by name byte by byte.
    pub actions: Vec<PlanAction>,
    /// The arguments of every `start(e)` in this planner. None is random or names a local bound inside the planner.
    pub starts: Vec<Expr>,
    pub max_nodes: u32,
    pub max_steps: u32,
    pub retry_after: Expr,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    pub when: Option<Expr>,
    pub want: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PlanAction {
    pub name: String,
    pub needs: Option<Expr>,
    pub effects: Vec<Effect>,
    pub cost: Expr,
    pub reward: Expr,
    pub priority: Expr,
    pub rank: i32,
    pub run: Node,
    pub span: Span,
}

/// An assignment to an input or var that is a bool, int, float, enum or entity.
#[derive(Clone, Debug)]
pub struct Effect {
    pub key: u32,
    pub update: Update,
    pub value: Expr,
    pub span: Span,
}

impl Node {
    /// The nodes directly below this one, in order.
    pub fn children(&self) -> Vec<&Node> {
        use NodeKind::*;
        match &self.kind {
            Check(_) | Action(..) | Statement(_) | Wait(_) | Succeed | Fail | Idle => Vec::new(),
            Sequence(of) | Selector(of) | ReactiveSequence(of) | ReactiveSelector(of) | Parallel(of) | Race(of) => {
                of.iter().collect()
            }
            Quorum { of, .. } => of.iter().collect(),
            Random(choices) => choices.iter().map(|choice| &choice.run).collect(),
            If { then, otherwise, .. } => std::iter::once(&**then).chain(otherwise.as_deref()).collect(),
            Invert(run) | ForceSuccess(run) | ForceFailure(run) | Once(run) | Named(_, run) => vec![run],
            Tree { body: run, .. }
            | Guard { run, .. }
            | Repeat { run, .. }
            | Retry { run, .. }
            | Timeout { run, .. }
            | Cooldown { run, .. }
            | Scope { run, .. }
            | Every { run, .. }
            | Claim { run, .. } => vec![run],
            Machine(machine) => machine.states.iter().filter_map(|state| state.run.as_ref()).collect(),
            Utility(utility) => utility.options.iter().map(|option| &option.run).collect(),
            Planner(planner) => planner.actions.iter().map(|action| &action.run).collect(),
        }
    }
}

impl NodeKind {
    /// The word that it is written with.
    pub fn keyword(&self) -> &'static str {
        macro_rules! spelt {
        ($($name:ident)+) => {
            match self {
                $(NodeKind::$name { .. } => stringify!($name),)+
                NodeKind::Action(..) | NodeKind::Statement(_) | NodeKind::Tree { .. } => "Do",
            }
        };
    }
        spelt! {
            Check Wait Succeed Fail Idle Sequence Selector ReactiveSequence ReactiveSelector Parallel Race Quorum Random If
            Guard Invert ForceSuccess ForceFailure Repeat Retry Timeout Cooldown Once Scope Named Every Claim Machine
            Utility Planner
        }
    }
}
