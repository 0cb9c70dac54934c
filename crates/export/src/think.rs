//! Prints `K.think(first, last)`, the loop in which the due agents with those indices think.
//!
//! Should it raise an error, `K.progress` tells `rows.lua` whose inputs it had last read, and which site the fast path
//! was calling.

use etho_format::{Behavior, Builtin, Op};

use crate::code::{Code, Main};
use crate::slots::DUE;
use crate::structure::{enclose, indent};

/// More inputs than this are copied by functions of their own, of this many each. Interpreters limit a function's
/// constants and jumps.
const MOST_COPIES: usize = 100;

pub fn print(Behavior { schema, program, .. }: &Behavior, code: &mut Code, main: Main) -> String {
    let flags = match program.flags {
        ..=4 => (1..=program.flags).map(|flag| format!("T[{flag}] = false")).collect(),
        flags => vec![format!("for flag = 1, {flags} do T[flag] = false end")],
    };
    let (deliver, forget) = match schema.events.is_empty() {
        true => ("", ""),
        false => ("\nif a._queued > 0 then events.deliver(K, a) end", "K.delivered_end = 0\n"),
    };
    let clear = format!("a[1] = false\na[2] = false\na[3] = false\na[{DUE}] = false{deliver}");
    let mut whole = [&[enclose("if due then", &clear)][..], &flags].concat();
    whole.extend((!schema.tokens.is_empty()).then(|| "tokens.set_requests_aside(a)".into()));
    whole.push(main.statements);
    whole.extend((!schema.tokens.is_empty()).then(|| "tokens.settle_requests(a)".into()));
    whole.push(enclose("if due then", &format!("{forget}if a._period > 0 then schedule.advance(a, now) end")));

    let mut steps = Vec::from_iter(["local row = given[i]".into()].into_iter().chain(code.inputs.declaration()));
    let mut with_row = [vec!["reading = i".into()], copies(code)].concat();
    let fail = if main.fast_path.is_some() { "K.fail = answers.failing(C)\n" } else { "" };
    match main.fast_path {
        None => steps.extend([code.inputs.read(code.operators, with_row), whole.join("\n")]),
        Some(fast_path) => {
            // `K` stands for no answer: nil is one, and no action can return `K`.
            steps.push("local answer = K".into());
            with_row.push(enclose("if not due then", &[&flags[..], &[fast_path]].concat().join("\n")));
            steps.push(format!("if row then{}\nend", indent(&with_row.join("\n"))));
            let hand_on = "if answer ~= K then answers.hand_on(C, calling, answer) end\ncalling = false".into();
            let whole = [code.inputs.read(code.operators, Vec::new()), hand_on, whole.join("\n")];
            steps.push(enclose("if answer ~= \"running\" then", &whole.join("\n")));
        }
    }
    let programs = schema.planners.iter().map(|planner| &planner.program).chain([program]);
    if programs.flat_map(|program| &program.code).any(|op| matches!(op, Op::Builtin { what: Builtin::Dt, .. })) {
        steps.push("a._last_think = now".into());
    }

    let think = enclose("if due and due > now then\n\tK.idle = K.idle + 1\nelse", &steps.join("\n"));
    let each = enclose("for i = first, last do", &format!("local a = all[i]\nlocal due = a[{DUE}]\n{think}"));
    let locals = "local K, C, pcall, all, given, now = K, C, pcall, K.agents, K.rows, crowd._now";
    let think = enclose("K.think = function(first, last)", &format!("{locals}\nreading, calling = 0, false\n{each}"));
    format!("local reading, calling\nK.progress = function() return reading, calling end\n{fail}{think}")
}

/// The statements that bring the inputs in slots up to date.
fn copies(code: &mut Code) -> Vec<String> {
    let mut copies = code.inputs.copies(code.operators);
    if copies.len() > MOST_COPIES {
        let call =
            |part: &[String]| format!("F[{}](a, row)", code.define("a, row", &format!("local v\n{}", part.join("\n"))));
        return copies.chunks(MOST_COPIES).map(call).collect();
    } else if let Some(first) = copies.iter_mut().find(|copy| copy.starts_with("v =")) {
        first.insert_str(0, "local ");
    }
    copies
}
