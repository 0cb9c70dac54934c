//! Prints `K.think(first, last)`, the loop in which the due agents with those indices think.

use etho_format::{Behavior, Builtin, Op};

use crate::code::{Code, Main};
use crate::slots::DUE;
use crate::structure::enclose;

/// More inputs than this are copied by functions of their own, of this many each. Interpreters limit a function's
/// constants and jumps.
const MOST_COPIES: usize = 100;

pub fn print(behavior: &Behavior, code: &mut Code, main: Main) -> String {
    let Behavior { schema, program, .. } = behavior;
    let has_events = !schema.events.is_empty();
    let mut steps = vec![inputs(code)];

    let deliver = if has_events { "\nif a._queued > 0 then events.deliver(K, a) end" } else { "" };
    steps.push(enclose("if due then", &format!("a[1] = false\na[2] = false\na[3] = false\na[{DUE}] = false{deliver}")));
    steps.extend(match program.flags {
        ..=4 => (1..=program.flags).map(|flag| format!("T[{flag}] = false")).collect(),
        flags => vec![format!("for flag = 1, {flags} do T[flag] = false end")],
    });
    steps.extend((!schema.tokens.is_empty()).then(|| "tokens.set_requests_aside(a)".into()));
    steps.push(match main {
        Main::Inline(statements) => statements,
        Main::Function(name) => format!("{name}(a)"),
    });
    steps.extend((!schema.tokens.is_empty()).then(|| "tokens.settle_requests(a)".into()));
    let programs = schema.planners.iter().map(|planner| &planner.program).chain([program]);
    if programs.flat_map(|program| &program.code).any(|op| matches!(op, Op::Builtin { what: Builtin::Dt, .. })) {
        steps.push("a._last_think = now".into());
    }
    let forget = if has_events { "K.delivered_end = 0\n" } else { "" };
    steps.push(enclose("if due then", &format!("{forget}if a._period > 0 then schedule.advance(a, now) end")));

    let think = enclose("if due and due > now then\n\tK.idle = K.idle + 1\nelse", &steps.join("\n"));
    let each = enclose("for i = first, last do", &format!("local a = all[i]\nlocal due = a[{DUE}]\n{think}"));
    let locals = "local K, C, pcall, all, given, now = K, C, pcall, K.agents, K.rows, crowd._now";
    enclose("K.think = function(first, last)", &format!("{locals}\n{each}"))
}

/// The statements that read the inputs. `K.reading` tells `rows.lua` whose they were, should they raise an error.
fn inputs(code: &mut Code) -> String {
    let mut copies = code.inputs.copies(code.operators);
    if copies.len() > MOST_COPIES {
        let call = |part: &[String]| code.define("a, row", &format!("local v\n{}", part.join("\n"))) + "(a, row)";
        copies = copies.chunks(MOST_COPIES).map(call).collect();
    } else if let Some(first) = copies.iter_mut().find(|copy| copy.starts_with("v =")) {
        first.insert_str(0, "local ");
    }
    copies.insert(0, "K.reading = i".into());
    format!("local row = given[i]\n{}", code.inputs.read(code.operators, copies))
}
