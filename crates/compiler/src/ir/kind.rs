//! The kinds of node, and what holds for every node of a kind. Passes ask [`NodeKind::facts`] instead of listing kinds.

use std::slice;

use etho_format::PartKind;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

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

/// The word that a node is written with. What follows from it alone holds for a node with errors too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[rustfmt::skip]
pub enum Keyword {
    Check, Do, Wait, WaitUntil, Succeed, Fail, Idle,
    Sequence, Selector, ReactiveSequence, ReactiveSelector, Parallel, Race, Quorum, Random, If,
    Guard, Invert, ForceSuccess, ForceFailure, Repeat, Retry, Timeout, Cooldown, Once, Scope, Named, Every, Claim,
    Let, ForEach, Resume, Uninterruptible, Disabled,
    Pick, Machine, Utility, Planner,
}

impl Keyword {
    /// The keyword that is spelt so.
    pub fn parse(word: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(word)).ok()
    }

    /// That of a `Do` is for a statement.
    pub fn category(self) -> Category {
        use Keyword::*;
        match self {
            Check | Guard => Category::Condition,
            Do | Wait | WaitUntil | Succeed | Fail | Idle => Category::Leaf,
            Sequence | Selector | ReactiveSequence | ReactiveSelector => Category::Composite,
            Parallel | Race | Quorum | Random | If => Category::Composite,
            Invert | ForceSuccess | ForceFailure | Repeat | Retry | Timeout | Cooldown | Once => Category::Decorator,
            Scope | Every | Claim | Let | ForEach | Resume | Uninterruptible | Disabled => Category::Decorator,
            Named => Category::Name,
            Machine => Category::Machine,
            Utility | Pick => Category::Utility,
            Planner => Category::Planner,
        }
    }

    /// A node in one line, without its children: `Timeout 2 s`. `field` gives the text of a field that is written.
    pub fn caption(self, field: impl Fn(&str) -> Option<String>) -> String {
        use Keyword::*;
        let shown: &[(&str, &str)] = match self {
            Do | Named => return field("0").unwrap_or_default(),
            Check | WaitUntil => &[("0", " {}")],
            Wait => &[("0", " {} s")],
            If | Guard => &[("when", " {}")],
            Quorum => &[("need", " of {}")],
            Repeat | Retry => &[("times", " {} times")],
            Timeout | Cooldown | Every => &[("seconds", " {} s")],
            Claim => &[("token", " {}"), ("key", " of {}"), ("rest", ", rest {} s")],
            ForEach => &[("each", " {}")],
            Succeed | Fail | Idle | Sequence | Selector | ReactiveSequence | ReactiveSelector | Parallel | Race => &[],
            Random | Invert | ForceSuccess | ForceFailure | Once | Scope | Let | Resume | Uninterruptible => &[],
            Disabled | Pick | Machine | Utility | Planner => &[],
        };
        let parts = shown.iter().filter_map(|(name, pattern)| Some(pattern.replace("{}", &field(name)?)));
        format!("{self:?}{}", String::from_iter(parts))
    }
}

/// What holds for a node because of its kind.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub keyword: Keyword,
    pub category: Category,
    /// The kind of part that a pack holds for it. A new kind of node takes the one that reloads should treat it as.
    pub part: PartKind,
    /// The name that the source gives it: of a tree, a label or a shared cooldown.
    pub name: Option<&'a str>,
    /// Its condition, seconds or count.
    pub operand: Option<&'a Expr>,
    /// A further expression of its own.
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
        use {Answers as A, Category as C, Keyword as K, NodeKind::*, PartKind as P};
        let leaf = |keyword, part| Facts::new(keyword, part, Contents::Nodes(&[]));
        let composite = |keyword, part, of| Facts::new(keyword, part, Contents::Nodes(of));
        let decorator = |keyword, part, run| Facts::new(keyword, part, Contents::Nodes(slice::from_ref(run)));
        let or_success: fn(&[A]) -> A = |of| A::union(of) | A::SUCCESS;
        let or_failure: fn(&[A]) -> A = |of| A::union(of) | A::FAILURE;
        let sequence: fn(&[A]) -> A = |of| A::in_turn(of, A::SUCCESS);
        let selector: fn(&[A]) -> A = |of| A::in_turn(of, A::FAILURE);
        match self {
            Check(when) => leaf(K::Check, P::Check).of(when).answers(|_| A::ENDS),
            Action(_, args) => Facts { category: C::Action, ..Facts::new(K::Do, P::Action, Contents::Arguments(args)) }
                .runs_alone().commits().has_abort_effects(),
            Statement(statement) => leaf(K::Do, P::Statement).runs("", slice::from_ref(statement)).answers(or_success),
            Tree { name, body } => Facts { category: C::Name, name: Some(name), ..decorator(K::Do, P::Tree, body) },
            Wait(seconds) => leaf(K::Wait, P::Wait).of(seconds)
                .runs_alone().commits().answers(|_| A::SUCCESS | A::RUNNING),
            WaitUntil(when) => leaf(K::WaitUntil, P::Idle).of(when)
                .runs_alone().commits().answers(|_| A::SUCCESS | A::RUNNING),
            Succeed => leaf(K::Succeed, P::Succeed).answers(or_success),
            Fail => leaf(K::Fail, P::Fail).answers(or_failure),
            Idle => leaf(K::Idle, P::Idle).runs_alone().commits().answers(|_| A::RUNNING),

            Sequence(of) => composite(K::Sequence, P::Sequence, of).answers(sequence),
            Selector(of) => composite(K::Selector, P::Selector, of).answers(selector),
            ReactiveSequence(of) => composite(K::ReactiveSequence, P::ReactiveSequence, of).answers(sequence),
            ReactiveSelector(of) => composite(K::ReactiveSelector, P::ReactiveSelector, of).answers(selector),
            Parallel(of) => composite(K::Parallel, P::Parallel, of).parallel().answers(or_success),
            Race(of) => composite(K::Race, P::Race, of).parallel().answers(or_success),
            Quorum { need, of } => composite(K::Quorum, P::Quorum, of).of(need)
                .parallel().answers(|of| A::union(of) | A::ENDS),
            Random(choices) => Facts::new(K::Random, P::Random, Contents::Choices(choices)).answers(or_failure),
            If { when, then, otherwise } => Facts::new(K::If, P::If, Contents::Branches(then, otherwise.as_deref()))
                .of(when).answers(or_success),

            Guard { when, run } => decorator(K::Guard, P::Guard, run).of(when).answers(or_failure),
            Invert(run) => decorator(K::Invert, P::Invert, run).answers(|of| of[0].inverted()),
            ForceSuccess(run) => decorator(K::ForceSuccess, P::ForceSuccess, run).answers(|of| of[0].turn(A::FAILURE, A::SUCCESS)),
            ForceFailure(run) => decorator(K::ForceFailure, P::ForceFailure, run).answers(|of| of[0].turn(A::SUCCESS, A::FAILURE)),
            Repeat { times, run } => decorator(K::Repeat, P::Repeat, run).of(times).runs_alone(),
            Retry { times, run } => decorator(K::Retry, P::Retry, run).of(times).runs_alone(),
            Timeout { seconds, run } => decorator(K::Timeout, P::Timeout, run).of(seconds).answers(or_failure),
            Cooldown { seconds, key, run } => Facts { name: key.as_deref(), ..decorator(K::Cooldown, P::Cooldown, run) }
                .of(seconds).answers(or_failure),
            Once(run) => decorator(K::Once, P::Once, run),
            Scope { enter, exit, run } => decorator(K::Scope, P::Scope, run).runs("enter", enter).runs("exit", exit)
                .commits().has_abort_effects(),
            Named(name, run) => Facts { name: Some(name), ..decorator(K::Named, P::Named, run) },
            Every { seconds, statements, run } => decorator(K::Every, P::Every, run).of(seconds).runs("do", statements),
            Claim { key, rest, run, .. } => Facts { second_operand: rest.as_ref(), ..decorator(K::Claim, P::Claim, run) }
                .of(key).runs_alone(),
            Resume { run, .. } => decorator(K::Resume, P::Named, run).runs_alone().answers(A::union),
            Uninterruptible(run) => decorator(K::Uninterruptible, P::Named, run),
            Let { bind, run } => Facts::new(K::Let, P::If, Contents::Bindings(bind, run)),
            ForEach { copies, .. } => Facts::new(K::ForEach, P::Sequence, Contents::Nodes(copies)).answers(or_success),
            Pick(pick) => Facts::new(K::Pick, P::Utility, Contents::Utility(pick)).answers(or_failure),

            Machine(machine) => Facts::new(K::Machine, P::Machine, Contents::Machine(machine))
                .runs_alone().commits().has_abort_effects(),
            Utility(utility) => Facts::new(K::Utility, P::Utility, Contents::Utility(utility)).runs_alone(),
            Planner(planner) => Facts::new(K::Planner, P::Planner, Contents::Planner(planner)).runs_alone(),
        }
    }
}

impl<'a> Facts<'a> {
    /// Of a node that answers as its children do, and does nothing itself.
    fn new(keyword: Keyword, part: PartKind, contents: Contents<'a>) -> Self {
        Self {
            keyword,
            category: keyword.category(),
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

    fn of(self, operand: impl Into<Option<&'a Expr>>) -> Self {
        Self { operand: operand.into(), ..self }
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
