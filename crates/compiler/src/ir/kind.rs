//! The kinds of node, and what holds for every node of a kind. Passes ask [`NodeKind::facts`] instead of listing kinds.

use std::slice;

use etho_format::PartKind;

use super::{Answers, Choice, Each, Expr, Machine, Node, Planner, Statement, Type, Utility};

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
    WaitUntil(Expr),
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
        /// An entity.
        key: Option<Expr>,
        rest: Option<Expr>,
        run: Box<Node>,
    },
    /// Each local with its value.
    Let {
        bind: Vec<(u32, Expr)>,
        run: Box<Node>,
    },
    /// It has a copy of `run` for each element that the list can hold, and each copy knows its element as a local of
    /// its own. The local of `each` only goes through the list.
    ForEach {
        each: Each,
        locals: Vec<u32>,
        copies: Vec<Node>,
    },
    /// It has one option, which has an `each` and is named after the element.
    Pick(Box<Utility>),
    Resume {
        /// The locals that are bound around it.
        outer: Vec<(u32, Type)>,
        run: Box<Node>,
    },
    Uninterruptible(Box<Node>),
    Machine(Box<Machine>),
    Utility(Box<Utility>),
    Planner(Box<Planner>),
}

/// What holds for a node because of its kind.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    /// The word that it is written with.
    pub keyword: &'static str,
    pub category: Category,
    /// The kind of part that a pack holds for it. A new kind of node takes the one that reloads should treat it as.
    pub part: PartKind,
    /// The name that the source gives it: of a tree, a label or a shared cooldown.
    pub name: Option<&'a str>,
    /// Its condition, seconds or count, with how a caption shows that: `{}` stands for the expression.
    pub operand: Option<(&'a Expr, &'static str)>,
    /// A further expression of its own, which its caption does not show by itself.
    pub second_operand: Option<&'a Expr>,
    /// Its own lists of statements, each with the name of its field.
    pub statements: [(&'static str, &'a [Statement]); 2],
    pub contents: Contents<'a>,
    /// What it can answer, given what each child can.
    pub answers: fn(&[Answers]) -> Answers,
    /// As it starts, it aborts what the reactive nodes around it are switching away from.
    pub commits: bool,
    /// It can be running while no child is.
    pub runs_alone: bool,
    /// Several of its children can be running at once.
    pub is_parallel: bool,
    /// Aborting it runs statements or calls the game.
    pub has_abort_effects: bool,
}

/// The broad sort of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// A `Check` or a `Guard`.
    Condition,
    /// A `Do` of an action.
    Action,
    /// Any other node without children.
    Leaf,
    /// A node with a list of children, or an `If`.
    Composite,
    /// A node with one child.
    Decorator,
    /// A `Named` node or the call of a tree.
    Name,
    Machine,
    Utility,
    Planner,
}

/// What a node holds besides its operand and its statements.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    Arguments(&'a [Expr]),
    Nodes(&'a [Node]),
    Branches(&'a Node, Option<&'a Node>),
    Choices(&'a [Choice]),
    Bindings(&'a [(u32, Expr)], &'a Node),
    Machine(&'a Machine),
    Utility(&'a Utility),
    Planner(&'a Planner),
}

impl NodeKind {
    #[rustfmt::skip]
    pub fn facts(&self) -> Facts<'_> {
        use {Answers as A, Category as C, NodeKind::*, PartKind as P};
        let leaf = |keyword, part| Facts::new(keyword, part, C::Leaf, Contents::Nodes(&[]));
        let composite = |keyword, part, of| Facts::new(keyword, part, C::Composite, Contents::Nodes(of));
        let decorator = |keyword, part, run| Facts::new(keyword, part, C::Decorator, Contents::Nodes(slice::from_ref(run)));
        let or_success: fn(&[A]) -> A = |of| A::union(of) | A::SUCCESS;
        let or_failure: fn(&[A]) -> A = |of| A::union(of) | A::FAILURE;
        let sequence: fn(&[A]) -> A = |of| A::in_turn(of, A::SUCCESS);
        let selector: fn(&[A]) -> A = |of| A::in_turn(of, A::FAILURE);
        match self {
            Check(when) => Facts { category: C::Condition, ..leaf("Check", P::Check) }.of(when, "{}").answers(|_| A::ENDS),
            Action(_, args) => Facts::new("Do", P::Action, C::Action, Contents::Arguments(args))
                .runs_alone().commits().has_abort_effects(),
            Statement(statement) => leaf("Do", P::Statement).runs("", slice::from_ref(statement)).answers(or_success),
            Tree { name, body } => Facts { category: C::Name, name: Some(name), ..decorator("Do", P::Tree, body) },
            Wait(seconds) => leaf("Wait", P::Wait).of(seconds, "{} s")
                .runs_alone().commits().answers(|_| A::SUCCESS | A::RUNNING),
            WaitUntil(when) => leaf("WaitUntil", P::Idle).of(when, "{}")
                .runs_alone().commits().answers(|_| A::SUCCESS | A::RUNNING),
            Succeed => leaf("Succeed", P::Succeed).answers(or_success),
            Fail => leaf("Fail", P::Fail).answers(or_failure),
            Idle => leaf("Idle", P::Idle).runs_alone().commits().answers(|_| A::RUNNING),

            Sequence(of) => composite("Sequence", P::Sequence, of).answers(sequence),
            Selector(of) => composite("Selector", P::Selector, of).answers(selector),
            ReactiveSequence(of) => composite("ReactiveSequence", P::ReactiveSequence, of).answers(sequence),
            ReactiveSelector(of) => composite("ReactiveSelector", P::ReactiveSelector, of).answers(selector),
            Parallel(of) => composite("Parallel", P::Parallel, of).parallel().answers(or_success),
            Race(of) => composite("Race", P::Race, of).parallel().answers(or_success),
            Quorum { need, of } => composite("Quorum", P::Quorum, of).of(need, "of {}")
                .parallel().answers(|of| A::union(of) | A::ENDS),
            Random(choices) => Facts::new("Random", P::Random, C::Composite, Contents::Choices(choices)).answers(or_failure),
            If { when, then, otherwise } => Facts::new("If", P::If, C::Composite, Contents::Branches(then, otherwise.as_deref()))
                .of(when, "{}").answers(or_success),

            Guard { when, run } => Facts { category: C::Condition, ..decorator("Guard", P::Guard, run) }
                .of(when, "{}").answers(or_failure),
            Invert(run) => decorator("Invert", P::Invert, run).answers(|of| of[0].inverted()),
            ForceSuccess(run) => decorator("ForceSuccess", P::ForceSuccess, run).answers(|of| of[0].turn(A::FAILURE, A::SUCCESS)),
            ForceFailure(run) => decorator("ForceFailure", P::ForceFailure, run).answers(|of| of[0].turn(A::SUCCESS, A::FAILURE)),
            Repeat { times, run } => decorator("Repeat", P::Repeat, run).of(times, "{} times").runs_alone(),
            Retry { times, run } => decorator("Retry", P::Retry, run).of(times, "{} times").runs_alone(),
            Timeout { seconds, run } => decorator("Timeout", P::Timeout, run).of(seconds, "{} s").answers(or_failure),
            Cooldown { seconds, key, run } => Facts { name: key.as_deref(), ..decorator("Cooldown", P::Cooldown, run) }
                .of(seconds, "{} s").answers(or_failure),
            Once(run) => decorator("Once", P::Once, run),
            Scope { enter, exit, run } => decorator("Scope", P::Scope, run).runs("enter", enter).runs("exit", exit)
                .commits().has_abort_effects(),
            Named(name, run) => Facts { category: C::Name, name: Some(name), ..decorator("Named", P::Named, run) },
            Every { seconds, statements, run } => decorator("Every", P::Every, run).of(seconds, "{} s").runs("do", statements),
            Claim { key, rest, run, .. } => Facts { second_operand: rest.as_ref(), ..decorator("Claim", P::Claim, run) }
                .of(key, "of {}").runs_alone(),
            Resume { run, .. } => decorator("Resume", P::Named, run).runs_alone().answers(A::union),
            Uninterruptible(run) => decorator("Uninterruptible", P::Named, run),
            Let { bind, run } => Facts::new("Let", P::If, C::Decorator, Contents::Bindings(bind, run)),
            ForEach { copies, .. } => Facts::new("ForEach", P::Sequence, C::Decorator, Contents::Nodes(copies)).answers(or_success),
            Pick(pick) => Facts::new("Pick", P::Utility, C::Utility, Contents::Utility(pick)).answers(or_failure),

            Machine(machine) => Facts::new("Machine", P::Machine, C::Machine, Contents::Machine(machine))
                .runs_alone().commits().has_abort_effects(),
            Utility(utility) => Facts::new("Utility", P::Utility, C::Utility, Contents::Utility(utility)).runs_alone(),
            Planner(planner) => Facts::new("Planner", P::Planner, C::Planner, Contents::Planner(planner)).runs_alone(),
        }
    }
}

impl<'a> Facts<'a> {
    /// Of a node that answers as its children do, and does nothing itself.
    fn new(keyword: &'static str, part: PartKind, category: Category, contents: Contents<'a>) -> Self {
        Self {
            keyword,
            category,
            part,
            name: None,
            operand: None,
            second_operand: None,
            statements: [("", &[]); 2],
            contents,
            answers: Answers::union,
            commits: false,
            runs_alone: false,
            is_parallel: false,
            has_abort_effects: false,
        }
    }

    fn of(self, operand: impl Into<Option<&'a Expr>>, caption: &'static str) -> Self {
        Self { operand: operand.into().map(|operand| (operand, caption)), ..self }
    }

    fn runs(self, field: &'static str, statements: &'a [Statement]) -> Self {
        Self { statements: [self.statements[1], (field, statements)], ..self }
    }

    fn answers(self, answers: fn(&[Answers]) -> Answers) -> Self {
        Self { answers, ..self }
    }

    /// Such a node can answer anything, unless [`Self::answers`] follows.
    fn runs_alone(self) -> Self {
        Self { runs_alone: true, answers: |_| Answers::ANY, ..self }
    }

    fn commits(self) -> Self {
        Self { commits: true, ..self }
    }

    fn parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    fn has_abort_effects(self) -> Self {
        Self { has_abort_effects: true, ..self }
    }
}
