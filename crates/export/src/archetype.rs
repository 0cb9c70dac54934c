//! Prints the function that sets a behavior up in a crowd: it fills the archetype `K` with tables and code.

use etho_format::branching::Branching;
use etho_format::{Behavior, CallKind, Key, Op, Param, Role, Schema, StateKind, Token, Type};

use crate::code::Code;
use crate::declarations::Declarations;
use crate::inputs::Inputs;
use crate::literal::{self, joined, map, string, table};
use crate::operators::Operators;
use crate::slots::Slots;
use crate::structure::enclose;
use crate::{Dialect, machine, planner, think};

/// How many statements stand in one function. Interpreters limit a function's constants and inner functions.
const MOST_DEFINITIONS: usize = 1000;
/// The most slots that an agent's queue of events has from the start.
const EVENT_ROOM: u32 = 64;

pub fn print(behavior: &Behavior, declarations: &Declarations, dialect: Dialect, is_for_debugging: bool) -> String {
    let operators = Operators { schema: &behavior.schema, slots: &Slots::new(behavior), dialect };
    let (site_tables, sites) = sites(behavior, operators, declarations);
    let mut definitions = code(behavior, operators, &sites);
    let mut statements = tables(operators);
    statements.push(format!("K.sites = {}", table(site_tables)));
    statements.push("local C, A = calls.bind(crowd, K.sites)\nlocal H, L, F, M, T = {}, {}, {}, {}, {}".into());
    statements.extend(features(behavior, operators));
    statements.extend(planner::print(&operators, behavior));
    if definitions.len() > MOST_DEFINITIONS {
        let part = |part: &[String]| enclose("do local function define()", &part.join("\n")) + " define() end";
        definitions = definitions.chunks(MOST_DEFINITIONS).map(part).collect();
    }
    statements.append(&mut definitions);
    statements.extend(is_for_debugging.then(|| crate::debug_info::print(behavior, operators, &sites)));
    format!("function(crowd, K)\n{}\nend", statements.join("\n"))
}

/// The statements that define a behavior's functions and machines.
fn code(behavior: &Behavior, operators: Operators, sites: &[usize]) -> Vec<String> {
    let program = &behavior.program;
    let (branching, mut inputs) = (Branching::new(&behavior.schema, program), Inputs::new(behavior, operators));
    loop {
        let mut code = Code::new(operators, program, &branching, sites, inputs);
        let main = code.main();
        let mut last = vec![enclose("K.abort = function(a)", &code.call(program.aborts[0]).unwrap_or_default())];
        for (position, op) in (0..).zip(&program.code) {
            if let Op::Machine { machine, .. } = *op {
                let debug = behavior.debug.as_ref();
                let place = debug.and_then(|debug| Some((&debug.files, debug.place(false, position)?)));
                let place = place.map(|(files, place)| format!("{}:{}", files[place.file as usize], place.line));
                last.extend(machine::print(&mut code, machine as usize, place));
            }
        }
        code.print_callees();
        match code.inputs.for_another_pass() {
            Some(next) => inputs = next,
            None => return [vec![think::print(behavior, &mut code, main)], code.into_definitions(), last].concat(),
        }
    }
}

/// What `agents.lua` and `crowds.lua` need to know of a behavior.
fn tables(operators: Operators) -> Vec<String> {
    let Operators { schema, slots, .. } = operators;
    let event_words = schema.event_words().max(1);
    let event_room = schema.event_words().saturating_mul(schema.max_events).min(EVENT_ROOM);
    let numbers = [schema.think_every, slots.count().into(), slots.bits().into()];
    let numbers = joined(numbers.into_iter().chain([schema.tracks, event_words, event_room].map(u64::from)));

    let enums = schema.enums.iter().map(|all| format!("values.enum({})", table(all.iter().map(|it| string(it)))));
    let keys = || schema.keys.iter().enumerate().map(|(index, key)| (key, slots.key(index), slots.given(index)));
    let defaults = keys().flat_map(|(key, slot, _)| defaults(operators, key, slot));
    let defaults = defaults.chain(slots.last_values().map(|slot| format!("[{slot}] = 0/0")));
    let events = schema.events.iter().enumerate().map(|(number, event)| {
        let types = event.params.iter().map(|param| type_table(param.ty));
        (event.name.as_str(), table([format!("number = {number}")].into_iter().chain(types)))
    });
    let states = schema.machines.iter().flat_map(|machine| &machine.states);
    let states = states.filter(|state| matches!(state.kind, StateKind::Atomic | StateKind::Final { .. }));
    let states = states.map(|state| (state.active, &schema.parts[state.part as usize].label));
    let actions =
        schema.parts.iter().filter_map(|part| Some((part.running, &schema.calls[part.action?.0 as usize].name)));
    let labels = |labels: &mut dyn Iterator<Item = (etho_format::Bit, &String)>| {
        let labels = labels.filter(|(bit, _)| *bit >= etho_format::Bit::WAKE);
        table(labels.map(|(bit, label)| format!("{}, {}", slots.bit(bit), string(label))))
    };
    let timers = schema.timers.iter().filter(|timer| timer.running >= etho_format::Bit::WAKE);
    vec![
        format!("K.period, K.slots, K.bits, K.tracks, K.event_words, K.event_room = {numbers}"),
        format!("K.enums = {}", table(enums)),
        format!(
            "K.keys = {}",
            map(keys().map(|(key, slot, given)| (key.name.as_str(), key_table(schema, key, slot, given))))
        ),
        format!("K.blank = {}", table(["true, true, true, 0".into()].into_iter().chain(defaults))),
        format!("K.events = {}", map(events)),
        format!("K.states = {}", labels(&mut { states })),
        format!("K.actions = {}", labels(&mut { actions })),
        format!(
            "K.timers = {}",
            table(timers.flat_map(|timer| [slots.bit(timer.running), slots.word(timer.deadline)]))
        ),
    ]
}

fn key_table(schema: &Schema, key: &Key, slot: u32, given: Option<u32>) -> String {
    let ty = match &key.list {
        Some(list) => {
            let element = list.record.clone().unwrap_or_else(|| type_name(schema, list.fields[0].ty));
            let types = table(list.fields.iter().map(|field| type_table(field.ty)));
            let names =
                list.record.as_ref().map_or("nil".into(), |_| table(list.fields.iter().map(|it| string(&it.name))));
            format!("lists.type({}, {}, {types}, {names})", string(&format!("list of {element}")), list.capacity)
        }
        None if key.ty == Type::Bool => "values.bit".into(),
        None => type_table(key.ty),
    };
    let role = format!("{:?}", key.role).to_lowercase();
    let range = key.range.filter(|_| key.role == Role::Shared).map(|(low, high)| {
        let bound = |it: f64| if key.ty == Type::Int { literal::int(it as i32) } else { literal::float(it as f32) };
        format!(", low = {}, high = {}", bound(low), bound(high))
    });
    let given = given.map(|given| format!(", given = {given}")).unwrap_or_default();
    let unused = if key.role == Role::Input && !key.is_used() { ", is_unused = true" } else { "" };
    format!("{{slot = {slot}, type = {ty}, role = \"{role}\"{given}{unused}{}}}", range.unwrap_or_default())
}

fn type_name(schema: &Schema, ty: Type) -> String {
    match ty {
        Type::Enum(index) => format!("enum({})", joined(&schema.enums[index as usize])),
        _ => format!("{ty:?}").to_lowercase(),
    }
}

/// The support library's table for a type that is held in words.
pub fn type_table(ty: Type) -> String {
    match ty {
        Type::Enum(index) => return format!("K.enums[{}]", index + 1),
        Type::Bool => "values.bool",
        Type::Int => "values.int",
        Type::Float => "values.float",
        Type::Text => "values.text",
        Type::Entity => "values.entity",
        Type::Vec3 => "vectors.type",
        Type::Moment => "moments.type",
    }
    .into()
}

/// The entries of `blank` for those of a key's slots that do not start as a zero word.
fn defaults(operators: Operators, key: &Key, first: u32) -> Vec<String> {
    if key.ty == Type::Bool {
        return vec![format!("[{first}] = {}", key.default[0] != 0)];
    }
    let fields = key.list.iter().flat_map(|list| &list.fields).cycle().map(|field: &Param| field.ty);
    let (mut entries, mut rest) = (Vec::new(), &key.default[..]);
    for ty in [key.ty].into_iter().chain(fields) {
        let slot = first + (key.default.len() - rest.len()) as u32;
        let Some(words) = rest.split_off(..ty.words() as usize) else { break };
        let values: Vec<u64> = match *words {
            [low, high] => vec![u64::from(high) << 32 | u64::from(low)],
            _ => words.iter().map(|&word| word.into()).collect(),
        };
        let given = (slot..).zip(values).filter(|&(_, bits)| bits != 0);
        entries.extend(given.map(|(slot, bits)| format!("[{slot}] = {}", operators.typed(ty, bits))));
    }
    entries
}

/// The tables of `K.sites`, and the position among them of each of the program's sites.
fn sites(behavior: &Behavior, operators: Operators, declarations: &Declarations) -> (Vec<String>, Vec<usize>) {
    let schema = &behavior.schema;
    let plain = schema.calls.iter().filter(|call| call.kind != CallKind::Action).map(|call| {
        let result = call.result.map(|ty| if ty == Type::Bool { "values.bit".into() } else { type_table(ty) });
        table(
            [format!("call = {}", declarations.position(call))]
                .into_iter()
                .chain(result.map(|it| format!("result = {it}"))),
        )
    });
    let mut tables: Vec<String> = plain.collect();
    let position = |site: &etho_format::Site| {
        let call = &schema.calls[site.call as usize];
        if call.kind != CallKind::Action && site.outputs.is_empty() {
            return operators.plain_site(site.call);
        }
        let mut fields = vec![format!("call = {}, track = {}", declarations.position(call), site.track + 1)];
        let outputs = site
            .outputs
            .iter()
            .map(|&(param, key)| (call.params[param as usize].name.as_str(), string(&schema.keys[key as usize].name)));
        fields.extend((!site.outputs.is_empty()).then(|| format!("outputs = {}", map(outputs))));
        tables.push(table(fields));
        tables.len()
    };
    let positions = behavior.program.sites.iter().map(position).collect();
    (tables, positions)
}

/// The statements that add the parts of the support library which only some behaviors use.
fn features(behavior: &Behavior, operators: Operators) -> Vec<String> {
    let schema = &behavior.schema;
    let draws = |op: &Op| matches!(op, Op::Random { .. } | Op::RandomInt { .. } | Op::Draw { .. });
    let mut statements = Vec::new();
    if behavior.program.code.iter().any(draws) {
        statements.push("K.offers = {count = 0}\ntable.insert(K.starts, random.start)".into());
    }
    if !schema.machines.is_empty() {
        statements.push("K.work, K.raised, K.raised_heard, K.raised_end = 0, {}, 0, 0".into());
    }
    if schema.keys.iter().any(|key| key.role == Role::Shared) {
        statements.push("K.take_shared, K.give_shared = shares.take, shares.give".into());
    }
    if !schema.tokens.is_empty() {
        statements
            .push(format!("tokens.link(K, {})", table(schema.tokens.iter().map(|it| token_table(operators, it)))));
    }
    statements.extend(moment_slots(operators).map(|all| format!("table.insert(K.shifts, pauses.moments({all}))")));
    statements
}

/// The arguments of `pauses.moments`, unless a behavior has no moments.
fn moment_slots(Operators { schema, slots, .. }: Operators) -> Option<String> {
    let among = |fields: &mut dyn Iterator<Item = Type>, mut at: u32| -> Vec<u32> {
        let each = fields.filter_map(|ty| {
            at += ty.words();
            (ty == Type::Moment).then(|| at - ty.words())
        });
        each.collect()
    };
    let cells =
        schema.parts.iter().flat_map(|part| &part.cells).chain(&schema.cells).filter(|cell| cell.ty == Type::Moment);
    let cells = cells.flat_map(|cell| among(&mut (0..cell.count).map(|_| cell.ty), slots.word(cell.at))).collect();
    let keys = |is_shared: bool| {
        let keys = schema.keys.iter().enumerate().filter(|(_, key)| (key.role == Role::Shared) == is_shared);
        let each = keys.flat_map(|(index, key)| match &key.list {
            Some(list) => {
                among(&mut (0..list.capacity).flat_map(|_| &list.fields).map(|it| it.ty), slots.key(index) + 1)
            }
            None => among(&mut [key.ty].into_iter(), slots.key(index)),
        });
        each.collect()
    };
    let held: [Vec<u32>; 3] = [cells, keys(false), keys(true)];
    let payloads: Vec<_> =
        schema.events.iter().map(|event| among(&mut event.params.iter().map(|it| it.ty), 1)).collect();
    let has_any = held.iter().chain(&payloads).any(|slots| !slots.is_empty());
    has_any.then(|| format!("{}, {}", joined(held.iter().map(table)), table(payloads.iter().map(table))))
}

fn token_table(Operators { schema, slots, .. }: Operators, token: &Token) -> String {
    let claims = schema.parts.iter().filter(|part| part.label == token.name).filter_map(|part| {
        let [using, key] = Token::KEYED_CELLS.map(|name| part.cells.iter().find(|cell| cell.name == name));
        Some([slots.bit(etho_format::Bit(using?.at)), slots.word(key?.at)])
    });
    let [holds, held, asks] = token.bits().map(|bit| slots.bit(bit));
    format!(
        "\n{{name = {}, count = {}, holds = {holds}, held = {held}, asks = {asks}, since = {}, users = {}, keyed_users = {}}}",
        string(&token.name),
        token.count,
        slots.word(token.since),
        table(token.users.iter().map(|&user| slots.bit(user))),
        table(claims.flatten()),
    )
}
