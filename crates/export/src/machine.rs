//! Prints a machine's tables, as `machines.lua` describes them, and the statements that tick it.

use std::collections::BTreeSet;

use etho_format::{Delivery, Machine, Op, Program, Range, StateKind};

use crate::code::Code;
use crate::literal::{self, table};
use crate::structure::{enclose, indent};

/// What is known of all a behavior's machines.
pub struct Machines {
    /// Those whose polling stands in the think.
    pub inline_polls: BTreeSet<usize>,
    /// Those that some code raises events for.
    raised_to: BTreeSet<usize>,
    /// Some handler has a loop.
    has_loops: bool,
}

impl Machines {
    pub fn new(program: &Program) -> Self {
        let raised_to = program.code.iter().filter_map(|op| match *op {
            Op::Post { how: Delivery::Raise(machine), .. } => Some(machine as usize),
            _ => None,
        });
        let has_loops = program.code[program.handlers as usize..].iter().any(|op| matches!(op, Op::Each { .. }));
        Self { inline_polls: BTreeSet::new(), raised_to: raised_to.collect(), has_loops }
    }
}

/// The statements that tick a machine, and leave its result in `s`.
///
/// Where nothing follows from a transition, at most one is taken, and no loop's work has to be counted, the polling
/// stands in the think. Then a machine that stays in its state costs no call.
pub fn tick(code: &mut Code, index: usize) -> String {
    let (program, machine) = (code.program, &code.operators.schema.machines[index]);
    let is_plain = !has(machine, StateKind::Parallel) && !settles(code, index) && !code.machines.has_loops;
    let is_plain = is_plain && code.is_in_think;
    let name = format!("M[{}]", index + 1);
    let Some(polling) =
        is_plain.then(|| code.inline_handler(program.machines[index].polled, machine.states[0].active)).flatten()
    else {
        return format!("s = machines.tick({name}, a)");
    };
    code.machines.inline_polls.insert(index);
    let events = if code.operators.schema.events.is_empty() { "" } else { " or due and K.delivered_end > 0" };
    let active = code.operators.slots.bit(machine.states[0].active);
    let begin = format!("s = nil\nif not a[{active}]{events} then s = machines.begin({name}, a) end");
    match polling.is_empty() {
        true => begin,
        false => {
            begin + &enclose("\nif s == nil then", &format!("{polling}\nif s then s = machines.move({name}, a, s) end"))
        }
    }
}

/// The statements that define `M[index + 1]`. `place` is the file and line that its faults name.
pub fn print(code: &mut Code, index: usize, place: Option<String>) -> Vec<String> {
    let (schema, slots, program) = (code.operators.schema, code.operators.slots, code.program);
    let (machine, ranges) = (&schema.machines[index], &program.machines[index]);
    let (states, transitions) = (&machine.states, &machine.transitions);
    let numbers = |states: &[u32]| table(states.iter().map(|state| state + 1));
    let by_state = |value: &dyn Fn(&etho_format::State) -> Option<String>| sparse(states.iter().map(value));

    let mut fields = vec![
        "archetype = K, taken = {}, enter = {}, exit = {}, effects = {}".into(),
        format!("active = {}", table(states.iter().map(|state| slots.bit(state.active)))),
        format!("sources = {}", table(transitions.iter().map(|transition| transition.source + 1))),
        format!("targets = {}", table(transitions.iter().map(|transition| numbers(&transition.targets)))),
        format!(
            "initial = {}",
            by_state(&|state| {
                matches!(state.kind, StateKind::Compound | StateKind::History).then(|| numbers(&state.initial))
            })
        ),
    ];
    if is_flat(machine) {
        fields.push("start = flat.start, take = flat.take".into());
    } else {
        fields.extend([
            "start = hierarchy.start, take = hierarchy.take, domains = {}, states = {}, marks = {}".into(),
            format!("parents = {}", table(states.iter().map(|state| state.parent + 1))),
            format!("ends = {}", table(states.iter().map(|state| state.end + 1))),
            format!("internal = {}", sparse(transitions.iter().map(|it| it.internal.then(|| "true".into())))),
            format!(
                "finals = {}",
                by_state(&|state| match state.kind {
                    StateKind::Final { success } => Some(success.to_string()),
                    _ => None,
                })
            ),
            format!(
                "memory = {}",
                by_state(&|state| {
                    let memory = state.memory.iter().flat_map(|&(recorded, bit)| [recorded + 1, slots.bit(bit)]);
                    (state.kind == StateKind::History).then(|| table(memory))
                })
            ),
        ]);
    }
    let polled = (!code.machines.inline_polls.contains(&index)).then_some(("polled", ranges.polled));
    let selections = [("on_event", ranges.on_event), ("immediate", ranges.immediate)].into_iter().chain(polled);
    fields.extend(selections.filter_map(|(name, range)| Some(format!("{name} = {}", code.handler(range)?))));
    fields.extend(place.filter(|_| polled.is_some()).map(|place| format!("place = {}", literal::string(&place))));

    let has_final = states.iter().any(|state| matches!(state.kind, StateKind::Final { .. }));
    let features = [
        (machine.nested, "is_nested = true".into()),
        (settles(code, index), "settle = machines.settle".into()),
        (has_final, format!("finish = hierarchy.finish, first_done = {}", schema.events.len())),
        (has(machine, StateKind::Parallel), "resolve = regions.resolve, is_done = regions.is_done, exited = {}".into()),
        (has(machine, StateKind::History), "recall = histories.recall, record = histories.record".into()),
    ];
    fields.extend(features.into_iter().filter_map(|(is_used, field)| is_used.then_some(field)));

    let name = format!("M[{}]", index + 1);
    let mut statements = vec![format!("{name} = {{{}\n}}", indent(&fields.join(",\n")))];
    let mut handlers = |field: &str, ranges: &mut dyn Iterator<Item = Range>| {
        let each = |(number, range)| Some(format!("{name}.{field}[{number}] = {}", code.handler(range)?));
        statements.extend((1..).zip(ranges).filter_map(each));
    };
    handlers("enter", &mut ranges.states.iter().map(|state| state.enter));
    handlers("exit", &mut ranges.states.iter().map(|state| state.exit));
    handlers("effects", &mut ranges.transitions.iter().copied());
    statements
}

fn has(machine: &Machine, kind: StateKind) -> bool {
    machine.states.iter().any(|state| state.kind == kind)
}

/// Whether one of its states is active at a time, and every transition leads to at most one.
fn is_flat(Machine { states, transitions, .. }: &Machine) -> bool {
    states[0].kind == StateKind::Compound
        && states[1..].iter().all(|state| state.kind == StateKind::Atomic)
        && transitions.iter().all(|transition| matches!(transition.targets[..], [] | [(1..)]))
}

/// Whether it has immediate transitions or raised events.
fn settles(code: &Code, index: usize) -> bool {
    let states = &code.operators.schema.machines[index].states;
    !code.program.machines[index].immediate.is_empty()
        || states.iter().any(|state| matches!(state.kind, StateKind::Final { .. }) && state.parent != 0)
        || code.machines.raised_to.contains(&index)
}

/// A table of those values that there are, by position from 1.
fn sparse(values: impl Iterator<Item = Option<String>>) -> String {
    table((1..).zip(values).filter_map(|(position, value)| Some(format!("[{position}] = {}", value?))))
}
