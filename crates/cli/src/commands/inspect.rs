//! `etho inspect`.

use std::path::PathBuf;

use etho_compiler::spell::call_text;
use etho_format::container::Sections;
use etho_format::{Behavior, CallKind, PACK, Pack, Param, Role, Schema, Signature, Type};

use crate::exit::{Exit, Outcome, Stop};
use crate::files;
use crate::terminal::{self, count};

const SECTIONS: [([u8; 4], &str); 3] = [(*b"SCHM", "declarations"), (*b"CODE", "code"), (*b"DBUG", "debug")];

#[derive(clap::Args)]
pub struct Args {
    /// A pack that `etho build` wrote
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pack: PathBuf,
    /// Show only the behavior of this name
    #[arg(long, value_name = "NAME")]
    behavior: Option<String>,
    /// Leave out the disassembly
    #[arg(long)]
    summary: bool,
}

pub fn run(args: &Args) -> Outcome {
    let bytes = files::read_marked(&args.pack, etho_format::PACK)?;
    let bad = |error| Stop::bad_pack(&args.pack, &error);
    let pack = Pack::read(&bytes).map_err(bad)?;
    let frame = Sections::open(PACK, &bytes, &SECTIONS.map(|(tag, _)| tag)).map_err(bad)?;
    let chosen = files::chosen_behaviors(&pack, args.behavior.as_deref())?;

    let (path, size) = (args.pack.display(), count(bytes.len(), "byte"));
    let mut lines =
        vec![format!("{path}: format {}, {size}, {}", frame.version, count(pack.behaviors.len(), "behavior"))];
    for (tag, name) in SECTIONS {
        lines.extend(frame.optional(tag).map(|section| format!("  {name:<14}{}", count(section.len(), "byte"))));
    }
    terminal::lines(lines);
    for behavior in chosen {
        terminal::lines(summary(behavior));
        if !args.summary {
            let mut code = String::from("\n");
            // Writing to a string cannot fail.
            let _ = etho_format::disassemble(behavior, &mut code);
            terminal::lines(code.lines());
        }
    }
    Ok(Exit::Fine)
}

fn summary(Behavior { schema, program, .. }: &Behavior) -> Vec<String> {
    let mut lines = vec![String::new(), format!("behavior {}", schema.name)];
    let mut row = |heading: &str, items: Vec<String>| {
        if !items.is_empty() {
            lines.push(format!("  {heading:<14}{}", items.join(", ")));
        }
    };
    row("about", Vec::from_iter((!schema.about.is_empty()).then(|| schema.about.clone())));
    let every = format!("every {} s", schema.think_every as f64 / 1e6);
    row("thinks", vec![if schema.think_every == 0 { "every tick".into() } else { every }]);
    row("code", vec![count(program.code.len(), "instruction")]);
    row("state", vec![count(schema.bits as usize, "bit"), count(schema.words as usize, "32-bit word")]);
    let roles = [(Role::Param, "params"), (Role::Input, "inputs"), (Role::Var, "vars"), (Role::Shared, "shared")];
    for (role, heading) in roles {
        let keys = schema.keys.iter().filter(|key| key.role == role).map(|key| match &key.list {
            Some(list) => {
                let element = list.record.clone().unwrap_or_else(|| type_name(list.fields[0].ty, schema));
                format!("{}: list({element}, {})", key.name, list.capacity)
            }
            None => format!("{}: {}", key.name, type_name(key.ty, schema)),
        });
        row(heading, keys.collect());
    }
    let kinds = [(CallKind::Action, "actions"), (CallKind::Command, "commands"), (CallKind::Query, "queries")];
    for (kind, heading) in kinds {
        let calls = schema.calls.iter().filter(|call| call.kind == kind);
        row(heading, calls.map(|call| signature(call, schema)).collect());
    }
    row("events", schema.events.iter().map(|event| signature(event, schema)).collect());
    row("tokens", schema.tokens.iter().map(|token| format!("{}: {}", token.name, token.count)).collect());
    lines
}

fn signature(call: &Signature, schema: &Schema) -> String {
    let param = |param: &Param| {
        format!("{}{}: {}", if param.output { "out " } else { "" }, param.name, type_name(param.ty, schema))
    };
    let params: Vec<_> = call.params.iter().map(param).collect();
    let result = call.result.map(|ty| format!(" -> {}", type_name(ty, schema))).unwrap_or_default();
    call_text(&call.name, &params) + &result
}

fn type_name(ty: Type, schema: &Schema) -> String {
    match ty {
        Type::Enum(index) => format!("enum({})", schema.enums[index as usize].join(", ")),
        _ => format!("{ty:?}").to_lowercase(),
    }
}
