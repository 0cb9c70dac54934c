//! Typed nodes. Seconds, weights and costs are float expressions; counts are int expressions. Defaults are filled in.

use super::{Combine, Contents, Curve, Expr, ExprKind, Literal, NodeKind, Pick, Span, StateKind, Statement, Update};

#[derive(Clone, Debug)]
pub struct Node {
    /// Its position in a walk from the root that visits a node before its [`Node::children`]. Packs and traces use it.
    pub id: u32,
    pub kind: NodeKind,
    pub span: Span,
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
    /// A state without children other than histories is atomic, whatever its `parallel` says.
    pub kind: StateKind,
    /// It is a deep history.
    pub is_deep: bool,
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

#[derive(Clone, Debug)]
pub struct UtilityOption {
    pub name: String,
    pub each: Option<Each>,
    /// Only with `each`.
    pub keep: bool,
    pub when: Option<Expr>,
    pub needs: Option<Expr>,
    pub weight: Expr,
    pub rank: Expr,
    pub cooldown: Expr,
    pub consider: Vec<Consideration>,
    pub run: Node,
    pub span: Span,
}

/// `each: "f in list"`. The local is visible in every field of the option.
#[derive(Clone, Debug)]
pub struct Each {
    pub local: u32,
    /// What follows `where`: the local's [`super::Local::filter`]. It is not random.
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Consideration {
    /// A float; a bool is written here as `of ? 1.0 : 0.0`.
    pub of: Expr,
    pub range: (f32, f32),
    /// Whether `range` is written.
    pub has_range: bool,
    /// As it is written: a `Power` is not yet a `Square` or a `Sqrt`.
    pub curve: Curve,
    /// Where the curve's numbers are written: in `curves`, if it is a named one.
    pub curve_span: Option<Span>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Planner {
    pub goals: Vec<Goal>,
    /// Those of `sets` too. Names are unique; sorted by higher rank, then by name byte by byte.
    pub actions: Vec<PlanAction>,
    /// The arguments of every `start(e)` in this planner. None is random, and of the locals that are bound inside
    /// the planner they name only those of goals.
    pub starts: Vec<Expr>,
    pub max_nodes: u32,
    pub max_steps: u32,
    pub retry_after: Expr,
    pub margin: Option<Expr>,
    pub replan_every: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    pub each: Option<Each>,
    pub when: Option<Expr>,
    pub needs: Option<Expr>,
    pub weight: Option<Expr>,
    pub consider: Vec<Consideration>,
    pub want: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PlanAction {
    pub name: String,
    pub each: Option<Each>,
    pub when: Option<Expr>,
    /// All that a search tests before the step: the `where` of `each`, `when` and `needs`, joined by `&&`.
    pub precondition: Option<Expr>,
    pub effects: Vec<Effect>,
    pub cost: Expr,
    pub reward: Expr,
    pub priority: Expr,
    pub rank: i32,
    pub run: Node,
    pub span: Span,
}

/// An assignment to an input or var that is a bool, int, float, vec3, enum or entity.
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
        match self.kind.facts().contents {
            Contents::Arguments(_) => Vec::new(),
            Contents::Nodes(nodes) => nodes.iter().collect(),
            Contents::Bindings(_, run) => vec![run],
            Contents::Branches(then, otherwise) => std::iter::once(then).chain(otherwise).collect(),
            Contents::Choices(choices) => choices.iter().map(|choice| &choice.run).collect(),
            Contents::Machine(machine) => machine.states.iter().filter_map(|state| state.run.as_ref()).collect(),
            Contents::Utility(utility) => utility.options.iter().map(|option| &option.run).collect(),
            Contents::Planner(planner) => planner.actions.iter().map(|action| &action.run).collect(),
        }
    }

    /// Every expression that the node holds itself, those of its statements, states, options and goals included.
    /// Their order counts in the fingerprints by which saves and reloads recognise a node.
    pub fn expressions(&self) -> Vec<&Expr> {
        let facts = self.kind.facts();
        let own = facts.statements.iter().flat_map(|(_, statements)| operands(statements));
        let mut all: Vec<&Expr> = own.chain(facts.operand).chain(facts.second_operand).collect();
        match facts.contents {
            Contents::Nodes(_) | Contents::Branches(..) => {}
            Contents::Arguments(args) => all.extend(args),
            Contents::Bindings(bind, _) => all.extend(bind.iter().map(|(_, value)| value)),
            Contents::Choices(choices) => {
                all.extend(choices.iter().flat_map(|it| [&it.weight].into_iter().chain(&it.rest)))
            }
            Contents::Machine(machine) => {
                for state in &machine.states {
                    all.extend(operands(&state.enter).chain(operands(&state.exit)));
                    all.extend(state.transitions.iter().flat_map(Transition::expressions));
                }
            }
            Contents::Utility(utility) => {
                for option in &utility.options {
                    all.extend(option.consider.iter().map(|consideration| &consideration.of));
                    all.extend(option.when.iter().chain(&option.needs).chain([&option.weight, &option.cooldown]));
                    all.extend(option.fixed_rank().is_none().then_some(&option.rank));
                }
                all.extend([&utility.margin, &utility.min_time, &utility.retry_after]);
            }
            Contents::Planner(planner) => {
                all.extend(planner.goals.iter().flat_map(|goal| goal.scoring().chain([&goal.want])));
                all.extend(planner.actions.iter().flat_map(PlanAction::expressions_in_search));
                all.extend(planner.starts.iter().chain([&planner.retry_after]));
                all.extend(planner.margin.iter().chain(&planner.replan_every));
            }
        }
        all.extend(self.eaches().flat_map(|each| &each.filter));
        all
    }

    /// Every statement that the node holds itself, those of its states and transitions included.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let states = self.machine().into_iter().flat_map(|machine| &machine.states);
        let hooks = states.clone().flat_map(|state| state.enter.iter().chain(&state.exit));
        let transitions = states.flat_map(|state| &state.transitions).flat_map(|transition| &transition.statements);
        self.kind.facts().statements.into_iter().flat_map(|(_, statements)| statements).chain(hooks).chain(transitions)
    }

    /// The `each` of the node itself or of its options, goals or actions.
    pub fn eaches(&self) -> impl Iterator<Item = &Each> {
        let own = if let NodeKind::ForEach { each, .. } = &self.kind { Some(each) } else { None };
        let options = self.utility().into_iter().flat_map(|utility| &utility.options).flat_map(|option| &option.each);
        let goals = self.planner().into_iter().flat_map(|planner| &planner.goals).flat_map(|goal| &goal.each);
        let actions = self.planner().into_iter().flat_map(|planner| &planner.actions).flat_map(|action| &action.each);
        options.chain(goals).chain(actions).chain(own)
    }

    /// The node under any labels and calls of trees.
    pub fn looked_through(&self) -> &Node {
        let (NodeKind::Named(_, inner) | NodeKind::Tree { body: inner, .. }) = &self.kind else { return self };
        inner.looked_through()
    }

    pub fn machine(&self) -> Option<&Machine> {
        if let NodeKind::Machine(machine) = &self.kind { Some(machine) } else { None }
    }

    /// Of a `Utility` or a `Pick`.
    pub fn utility(&self) -> Option<&Utility> {
        if let NodeKind::Utility(utility) | NodeKind::Pick(utility) = &self.kind { Some(utility) } else { None }
    }

    pub fn planner(&self) -> Option<&Planner> {
        if let NodeKind::Planner(planner) = &self.kind { Some(planner) } else { None }
    }
}

impl UtilityOption {
    /// Its `where`, `when` and `needs`.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.each.iter().flat_map(|each| &each.filter).chain(&self.when).chain(&self.needs)
    }

    /// Its rank, if that is written as a number.
    pub fn fixed_rank(&self) -> Option<i32> {
        if let ExprKind::Literal(Literal::Int(rank)) = *self.rank.kind { Some(rank) } else { None }
    }
}

impl Planner {
    /// Whether the order in which its goals are tried can differ from that of the file.
    pub fn is_scored(&self) -> bool {
        let is_scored = |goal: &Goal| goal.each.is_some() || goal.weight.is_some() || !goal.consider.is_empty();
        self.margin.is_some() || self.goals.iter().any(is_scored)
    }
}

impl Goal {
    /// The expressions that decide whether it applies, and its score.
    pub fn scoring(&self) -> impl Iterator<Item = &Expr> {
        let considered = self.consider.iter().map(|consideration| &consideration.of);
        self.when.iter().chain(&self.needs).chain(&self.weight).chain(considered)
    }
}

impl PlanAction {
    /// What decides whether and how it changes a predicted state, and at what cost.
    pub fn step_expressions(&self) -> impl Iterator<Item = &Expr> {
        self.effects.iter().map(|effect| &effect.value).chain(&self.precondition).chain([&self.cost])
    }

    /// All the expressions that a search evaluates for it.
    pub fn expressions_in_search(&self) -> impl Iterator<Item = &Expr> {
        self.step_expressions().chain([&self.reward, &self.priority])
    }

    /// The operands of the outermost `&&`s of its precondition.
    pub fn conditions(&self) -> Vec<&Expr> {
        self.precondition.iter().flat_map(Expr::conjuncts).collect()
    }
}

impl Transition {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let after = if let Trigger::Polled { after } = &self.trigger { after.as_ref() } else { None };
        operands(&self.statements).chain(&self.when).chain(after)
    }
}

fn operands(statements: &[Statement]) -> impl Iterator<Item = &Expr> {
    statements.iter().flat_map(Statement::operands)
}
