//! Writes what a search needs of each planner: tables for the common shapes, and code of its own for the rest.

use std::collections::BTreeSet;

use etho_format::{self as format, Bit, Clause, Compare, Op, Term, Update, Word};

use super::layout::{ActionLayout, PlannerLayout};
use crate::ir::{self, Binary, Expr, ExprKind, Node, PlanAction, Planner, Type, Unary};
use crate::lower::{emit::Emitter, layout::Layout, list::Binding};
use crate::optimise::Shared;

/// The tables of all planners, in the layout's order.
pub(in crate::lower) fn tables(source: &ir::Behavior, layout: &Layout) -> Vec<format::Planner> {
    let mut tables = Vec::new();
    for (node, planner) in source.nodes().into_iter().filter_map(|node| Some((node, node.planner()?))) {
        let emitter = Emitter::for_expressions(source, layout, Some(Shared::default()));
        let facts = planner.actions.iter().flat_map(|action| &action.effects).map(|effect| effect.key);
        tables.push(Writer { emitter, facts: Vec::from_iter(BTreeSet::from_iter(facts)) }.planner(node, planner));
    }
    tables
}

struct Writer<'a> {
    emitter: Emitter<'a>,
    facts: Vec<u32>,
}

impl Writer<'_> {
    fn planner(&mut self, node: &Node, planner: &Planner) -> format::Planner {
        let layout = self.emitter.layout;
        let stored = &layout.planners[&node.id];
        let capture = self.emitter.in_handlers(|emitter| emitter.capture(node.id, Bit::GIVEN, &[]));
        let capture = self.emitter.link(capture, Bit::ALL, None);
        let places = stored.actions.iter().map(|&ActionLayout { first, list, .. }| {
            first as usize..(first + list.map_or(1, |list| stored.lists[list].fields[0].count)) as usize
        });
        let useful = super::useful::actions(planner, &Vec::from_iter(places));
        let goals = planner.goals.iter().zip(&stored.goals).zip(useful).map(|((goal, stored), useful)| {
            let want = goal.want.conjuncts().into_iter().enumerate().map(|(at, expr)| self.clause(expr, at == 0));
            format::PlanGoal { part: stored.part, searching: stored.searching, want: want.collect(), useful }
        });
        let goals = goals.collect();
        let mut actions = Vec::new();
        for (action, &ActionLayout { part, .. }) in planner.actions.iter().zip(&stored.actions) {
            match &action.each {
                Some(each) => self.ground_actions(action, part, each.local, &mut actions),
                None => actions.push(self.action(action, part, None)),
            }
        }
        format::Planner {
            revision: format::Planner::REVISION,
            part: layout.node(node).part,
            actions,
            facts: self.facts.clone(),
            goals,
            plan: stored.plan,
            inline_steps: stored.inline_steps,
            max_steps: planner.max_steps,
            max_nodes: planner.max_nodes,
            capture,
            features: self.features(planner, stored),
            program: std::mem::take(&mut self.emitter.draft).finish(layout.schema.bits).0,
        }
    }

    fn features(&mut self, planner: &Planner, stored: &PlannerLayout) -> format::PlannerFeatures {
        let lists = (0..).zip(&stored.lists).filter_map(|(position, copy)| {
            let action = &planner.actions[stored.actions.iter().position(|action| action.list == Some(position))?];
            let local = action.each.as_ref()?.local;
            let locate = self.link(|emitter| emitter.locate(local, copy, Word::state(stored.plan), Bit::GIVEN));
            Some(format::PlanList { key: copy.key, copy: copy.length, locate })
        });
        let lists = lists.collect();
        let groups = stored
            .actions
            .iter()
            .filter_map(|&ActionLayout { first, list, .. }| Some(format::ActionGroup { first, list: list? as u32 }));
        let elements = (0..).zip(planner.goals.iter().zip(&stored.goals)).filter_map(|(goal, (source, stored))| {
            let key = self.emitter.list_of(source.each.as_ref()?.local);
            Some(format::GoalElement { goal, key, element: self.emitter.cell(stored.part, "element") })
        });
        format::PlannerFeatures {
            is_scored: planner.is_scored(),
            replans: planner.replan_every.is_some(),
            lists,
            action_groups: groups.collect(),
            goal_elements: elements.collect(),
            goal_index: stored.goal_index,
        }
    }

    /// Code that yields the word which `write` computes.
    fn link(&mut self, write: impl FnOnce(&mut Emitter) -> Word) -> u32 {
        let code = self.emitter.in_handlers(|emitter| {
            let value = [write(emitter)].into();
            emitter.op(Op::Yield { lanes: Bit::GIVEN, value });
        });
        self.emitter.link(code, Bit::ALL, None)
    }

    /// One action for each place in a list. Its element's fields are then plain state, which estimates can read.
    fn ground_actions(&mut self, action: &PlanAction, part: u32, local: u32, actions: &mut Vec<format::PlanAction>) {
        let (key, failures) = (self.emitter.list_of(local), self.emitter.failures(part, local));
        for place in 0..self.emitter.elements(key).count {
            let index = self.emitter.int(place as i32);
            let is_usable = self.link(|emitter| {
                let is_listed = emitter.compare(Compare::IntLess, Bit::GIVEN, index, emitter.length(key));
                let listed = emitter.those(Bit::GIVEN, is_listed);
                if let Some(table) = &failures {
                    let has_failed = emitter.has_failed(table, index, listed);
                    emitter.narrow(listed, has_failed.negated());
                }
                emitter.word_of_truth(listed.into(), Bit::GIVEN)
            });
            self.emitter.locals.insert(local, Binding::At(index));
            actions.push(self.action(action, part, Some(Clause::Holds(Term::Fixed(is_usable)))));
        }
        self.emitter.locals.remove(&local);
    }

    fn action(&mut self, action: &PlanAction, part: u32, first_clause: Option<Clause>) -> format::PlanAction {
        let (mut needs, mut is_certain) = (Vec::from_iter(first_clause), true);
        for expr in action.conditions() {
            needs.push(self.clause(expr, is_certain));
            is_certain &= !self.reads_facts(expr);
        }
        let effects = action.effects.iter().map(|effect| self.effect(effect, is_certain));
        let (effects, layout) = (effects.collect(), self.emitter.layout);
        format::PlanAction {
            effects,
            part,
            left_out: layout.cell(part, "retry").map(Bit).zip(layout.cell(part, "retry until")),
            needs,
            cost: self.term(&action.cost, is_certain),
            reward: self.code(&action.reward, 1, Term::Fixed),
            priority: self.code(&action.priority, 1, Term::Fixed),
        }
    }

    fn effect(&mut self, effect: &ir::Effect, is_certain: bool) -> format::Effect {
        let is_target = |expr: &Expr| matches!(*expr.kind, ExprKind::Key(key) if key == effect.key);
        // `n = n + 1` becomes `n += 1`, which a search applies and estimates without running code.
        let (update, value) = match (effect.update, &*effect.value.kind) {
            (Update::Set, ExprKind::Binary(Binary::Add, a, b)) if is_target(a) => (Update::Add, b),
            (Update::Set, ExprKind::Binary(Binary::Add, a, b)) if is_target(b) => (Update::Add, a),
            (Update::Set, ExprKind::Binary(Binary::Subtract, a, b)) if is_target(a) => (Update::Subtract, b),
            (update, _) => (update, &effect.value),
        };
        let words = self.emitter.layout.schema.keys[effect.key as usize].ty.words() as usize;
        let value = self.code(value, words, self.timing(value, is_certain));
        format::Effect { fact: self.facts.partition_point(|&key| key < effect.key) as u32, update, value }
    }

    fn clause(&mut self, expr: &Expr, is_certain: bool) -> Clause {
        self.test(expr, false, is_certain).unwrap_or_else(|| Clause::Holds(self.term(expr, is_certain)))
    }

    /// A condition, or its negation, as a comparison of one fact.
    fn test(&mut self, expr: &Expr, invert: bool, is_certain: bool) -> Option<Clause> {
        use Binary::*;
        let (op, a, b) = match &*expr.kind {
            ExprKind::Unary(Unary::Not, inner) => return self.test(inner, !invert, is_certain),
            ExprKind::Binary(op, a, b) => (*op, a, b),
            _ => {
                let (fact, with) = (self.fact(expr)?, Term::Constant(1));
                return Some(Clause::Test { fact, op: Compare::Same, with, swap: false, invert });
            }
        };
        // An int is at most another unless the other is less; NaN forbids the same for floats.
        let (op, reversed, negated) = match (op, a.ty == Type::Float) {
            (Equal | NotEqual, true) => (Compare::FloatEqual, false, op == NotEqual),
            (Equal | NotEqual, false) => (Compare::Same, false, op == NotEqual),
            (Less | Greater, true) => (Compare::FloatLess, op == Greater, false),
            (Less | Greater, false) => (Compare::IntLess, op == Greater, false),
            (LessEqual | GreaterEqual, true) => (Compare::FloatLessEqual, op == GreaterEqual, false),
            (LessEqual | GreaterEqual, false) => (Compare::IntLess, op == LessEqual, true),
            _ => return None,
        };
        let (fact, other, swap) = match self.fact(a) {
            Some(fact) => (fact, b, reversed),
            None => (self.fact(b)?, a, !reversed),
        };
        Some(Clause::Test { fact, op, with: self.term(other, is_certain), swap, invert: invert != negated })
    }

    fn fact(&self, expr: &Expr) -> Option<u32> {
        let ExprKind::Key(key) = &*expr.kind else { return None };
        self.facts.binary_search(key).ok().filter(|_| expr.ty != Type::Vec3).map(|position| position as u32)
    }

    fn reads_facts(&self, expr: &Expr) -> bool {
        expr.contains(&|kind| matches!(kind, ExprKind::Key(key) if self.facts.binary_search(key).is_ok()))
    }

    fn term(&mut self, expr: &Expr, is_certain: bool) -> Term {
        self.code(expr, self.emitter.width(expr.ty) as usize, self.timing(expr, is_certain))
    }

    /// What reads no fact is evaluated once. A query may rely on the conditions before it, so it is asked that early
    /// only if those are settled by then, which is what `is_certain` says.
    fn timing(&self, expr: &Expr, is_certain: bool) -> fn(u32) -> Term {
        let must_wait =
            self.reads_facts(expr) || !is_certain && expr.contains(&|kind| matches!(kind, ExprKind::Query(..)));
        if must_wait { Term::Predicted } else { Term::Fixed }
    }

    /// A number that updates a vector is repeated to its `width`.
    fn code(&mut self, expr: &Expr, width: usize, term: fn(u32) -> Term) -> Term {
        let mut constant = None;
        let code = self.emitter.in_handlers(|emitter| {
            let words: Vec<_> = emitter.words(expr, Bit::GIVEN).into_iter().cycle().take(width).collect();
            if width <= 2 {
                constant =
                    words.iter().rev().try_fold(0, |high, &word| Some(high << 32 | u64::from(emitter.known(word)?)));
            }
            if constant.is_none() {
                emitter.op(Op::Yield { lanes: Bit::GIVEN, value: words.into() });
            }
        });
        constant.map_or_else(|| term(self.emitter.link(code, Bit::ALL, None)), Term::Constant)
    }
}
