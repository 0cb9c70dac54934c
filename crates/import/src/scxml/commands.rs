//! Commands inside an `<if>`. A statement cannot depend on a condition, so such a command takes a numbered turn, and
//! transitions of the machine give the commands in that order before the chart takes its next step.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use etho_syntax::Span;

use super::events::Events;
use super::{Chart, immediate, is_state};
use crate::Value;
use crate::names::call;
use crate::script::{self, Code, Dialect, Statement, Type};
use crate::xml::Element;

/// The executable elements that can come at or after a command in an `<if>`, within one step of the chart.
#[derive(Default)]
pub(super) struct Deferred {
    /// Commands that must wait for their turn, or they would overtake it.
    pub commands: HashSet<Span>,
    /// Elements in which a query would be asked before the game has had a command that may change the answer.
    pub too_early_to_ask: HashSet<Span>,
}

/// The parts of a step, in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Exit,
    Transition,
    Entry,
    /// The `<onexit>` of a final state at the top.
    Ending,
}

/// An `<onentry>`, `<onexit>` or `<transition>`.
struct Block<'a> {
    element: &'a Element,
    phase: Phase,
    /// The part of the file that its state takes.
    state: RangeInclusive<Span>,
    /// The part of the file that each of a transition's targets takes.
    targets: Vec<RangeInclusive<Span>>,
}

impl Deferred {
    pub fn find(root: &Element, events: &Events) -> Self {
        let is_command = |element: &&Element| match element.name.as_str() {
            "script" => script::statements(&element.text, Dialect::EcmaScript)
                .is_ok_and(|statements| statements.iter().any(|statement| matches!(statement, Statement::Call(..)))),
            name => name == "log" || events.is_command(element) && !super::timers::is_delayed(element),
        };
        let blocks = blocks(root);
        let regions = root.descendants().any(|state| state.name == "parallel");
        let mut waiting: Vec<(&Block, &Element)> = Vec::new();
        for block in &blocks {
            let conditional = block.element.children_named("if").flat_map(Element::descendants).filter(is_command);
            waiting.extend(conditional.map(|command| (block, command)));
        }
        let mut found =
            Self { commands: waiting.iter().map(|(_, command)| command.place).collect(), ..Self::default() };
        let mut followed = HashSet::new();
        while let Some((first, command)) = waiting.pop() {
            let only_logs = command.name == "log";
            let is_new = followed.insert((first.element.place, only_logs));
            let others = blocks.iter().filter(|block| is_new && first.may_precede(block, regions));
            let after_it = first.element.descendants().filter(|element| element.place > command.place);
            let in_others = others.flat_map(|block| block.element.descendants().map(move |element| (block, element)));
            for (block, element) in after_it.map(|element| (first, element)).chain(in_others) {
                if !only_logs {
                    found.too_early_to_ask.insert(element.place);
                }
                if !found.commands.contains(&element.place) && is_command(&element) {
                    found.commands.insert(element.place);
                    waiting.push((block, element));
                }
            }
        }
        found
    }
}

impl Block<'_> {
    /// Whether one step can run this and then another block. `regions` says that the chart has parallel states.
    fn may_precede(&self, other: &Self, regions: bool) -> bool {
        let nested =
            |a: &RangeInclusive<Span>, b: &RangeInclusive<Span>| a.contains(b.start()) || b.contains(a.start());
        match (self.phase, other.phase) {
            // A final state at the top is left in the step that enters it.
            (_, Phase::Ending) => self.phase < Phase::Ending || self.element.place < other.element.place,
            (first, second) if first > second || self.element.place == other.element.place => false,
            (Phase::Transition, Phase::Entry) => self.targets.iter().any(|to| regions || nested(to, &other.state)),
            (Phase::Exit, Phase::Entry) => true,
            (Phase::Transition, _) => regions,
            _ if self.phase == other.phase && self.state == other.state => self.element.place < other.element.place,
            _ => regions || nested(&self.state, &other.state),
        }
    }
}

fn blocks(root: &Element) -> Vec<Block<'_>> {
    let extent = |state: &Element| {
        let last = std::iter::successors(Some(state), |element| element.children.last()).last();
        state.place..=last.unwrap_or(state).place
    };
    let mut entered = HashMap::new();
    for parent in root.descendants() {
        for state in parent.children.iter().filter(|child| is_state(child)) {
            entered.insert(state.get("id"), extent(if state.name == "history" { parent } else { state }));
        }
    }
    let mut blocks = Vec::new();
    for state in root.descendants().filter(|element| is_state(element) || element.name == "scxml") {
        for child in &state.children {
            let (element, phase) = match (child.name.as_str(), child.children.first()) {
                ("onexit", _) if root.children_named("final").any(|end| end.place == state.place) => {
                    (child, Phase::Ending)
                }
                ("onexit", _) => (child, Phase::Exit),
                ("transition", _) => (child, Phase::Transition),
                ("onentry", _) => (child, Phase::Entry),
                ("initial", Some(transition)) => (transition, Phase::Entry),
                _ => continue,
            };
            let targets = element.get("target").unwrap_or_default().split_whitespace();
            let targets = targets.filter_map(|id| entered.get(&Some(id)).cloned()).collect();
            blocks.push(Block { element, phase, state: extent(state), targets });
        }
    }
    blocks
}

impl Chart<'_> {
    /// The statements by which `element` gives a command.
    pub(super) fn command(
        &mut self,
        element: &Element,
        name: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> Vec<Value> {
        if !self.deferred.commands.contains(&element.place) {
            return vec![Value::text(call(name, &values.into_iter().map(|value| value.text).collect::<Vec<_>>()))];
        }
        self.too_early_to_ask |= element.name != "log";
        let (taken, given) = self.turn_counters();
        let turn = self.helper_var(&format!("{name}_turn"), Some(Type::Int), "").text;
        let (mut statements, arguments) = self.capture(name, values, None);
        let or_zero = |value: &str| Code::choice(only_if, value, "0");
        statements
            .extend([format!("{taken} += {}", or_zero("1")), format!("{turn} = {}", or_zero(&taken))].map(Value::text));
        let give = [format!("{given} += 1"), call(name, &arguments)];
        self.own_transitions.push(immediate(format!("{turn} == {given} + 1"), give).at(element.place));
        statements
    }

    /// The condition that no command waits for its turn.
    pub(super) fn no_command_waits(&mut self) -> Code {
        if self.deferred.commands.is_empty() {
            return Code::bool(true);
        }
        let (taken, given) = self.turn_counters();
        Code::equals(&Code::atom(given, Type::Int), &Code::atom(taken, Type::Int))
    }

    fn turn_counters(&mut self) -> (String, String) {
        let comment = "A command in an `<if>`, and any after it, takes a turn. The machine gives them in that order.";
        (self.common("turns_taken", Some(Type::Int), comment), self.common("turns_given", Some(Type::Int), ""))
    }

    /// Statements that keep the values in vars, and what to pass for them later.
    pub(super) fn capture(
        &mut self,
        stem: &str,
        values: Vec<Code>,
        only_if: Option<&Code>,
    ) -> (Vec<Value>, Vec<String>) {
        let mut statements = Vec::new();
        let arguments = values.into_iter().map(|value| {
            if value.literal.is_some() {
                return value.text;
            }
            let kept = self.helper_var(&format!("{stem}_value"), Some(value.ty()), "");
            let statement = script::assign(&kept, &value, only_if, self);
            statements.extend(self.or_report(statement).map(Value::text));
            kept.text
        });
        let arguments = arguments.collect();
        (statements, arguments)
    }
}
