//! Lowers typed behaviors to a pack.
//!
//! A behavior's state is laid out once. Its code is then emitted twice over that layout: optimised, and plain with
//! probes for traces. Each node has tick code, which sorts the lanes that enter it into its [`node::Exits`], and abort
//! code, which is a stretch of the handlers.

mod abort;
mod bind;
mod chain;
mod claim;
mod composite;
mod declare;
mod decorator;
mod element;
mod emit;
mod expr;
mod failures;
mod fingerprint;
mod function;
mod held;
mod kind;
mod layout;
mod list;
mod lock;
mod machine;
mod node;
mod parallel;
mod planner;
mod probe;
mod random;
mod resume;
mod select;
mod statement;
mod store;
mod timer;
mod truth;
mod utility;

use std::collections::HashMap;
use std::sync::Arc;

use etho_format as format;

use crate::diagnostic::{Problem, codes::OVER_LIMIT};
use crate::ir::{self, Span};
use crate::optimise;
use crate::{Location, Options, files::Files};
use emit::Emitter;
pub use expr::arithmetic;
pub use function::DEGREE;
use layout::Layout;
pub use probe::Terms;
pub use utility::{considerations, curve};

/// Builds a pack from those `behaviors` that have a root. Their names must differ.
pub fn pack(behaviors: &[Arc<ir::Behavior>], options: &Options, files: &Files) -> Result<Vec<u8>, Vec<Problem>> {
    let mut pack = format::Pack::default();
    let mut errors = Vec::new();
    for source in behaviors {
        let Some(root) = &source.root else { continue };
        match behavior(source, root, options, files) {
            Ok(lowered) => pack.behaviors.push(lowered),
            Err(error) => {
                let message = format!("this behavior does not fit in a pack: {error}");
                errors.push(Problem::new(&OVER_LIMIT, root.span, message).help("split it into several behaviors"));
            }
        }
    }
    pack.behaviors.sort_by(|a, b| a.schema.name.cmp(&b.schema.name));
    if errors.is_empty() { Ok(pack.write()) } else { Err(errors) }
}

fn behavior(
    source: &ir::Behavior,
    root: &ir::Node,
    options: &Options,
    sources: &Files,
) -> Result<format::Behavior, format::Error> {
    let mut layout = Layout::new(source, root)?;
    layout.types_constants = options.types_constants;
    layout.schema.planners = planner::tables(source, &layout);
    let (program, lines) = program(source, root, &layout, true);
    let debug = (!options.strip).then(|| {
        let (plain, plain_lines) = self::program(source, root, &layout, false);
        let mut positions = PositionTable { sources, files: Vec::new(), known: HashMap::new() };
        format::DebugInfo {
            parts: layout.spans.iter().map(|&span| positions.of(span)).collect(),
            keys: source.keys.iter().map(|key| positions.of(key.span)).collect(),
            events: source.events.iter().map(|event| positions.of(event.span)).collect(),
            lines: positions.of_code(&lines),
            plain,
            plain_lines: positions.of_code(&plain_lines),
            files: positions.files,
        }
    });
    let behavior = format::Behavior { schema: layout.schema, program, debug };
    behavior.verify()?;
    Ok(behavior)
}

/// A finished program, and the span of each instruction.
fn program(source: &ir::Behavior, root: &ir::Node, layout: &Layout, optimised: bool) -> (format::Program, Vec<Span>) {
    let mut emitter = Emitter::new(source, layout, optimised.then(|| optimise::Shared::find(source, root)));
    if !optimised {
        emitter.probing.terms = Terms::of(source);
    }
    emitter.in_handlers(|emitter| emitter.abort(root));
    emitter.think(root);
    let mut draft = emitter.draft;
    if optimised {
        optimise::improve(&mut draft);
    }
    draft.finish(layout.schema.bits)
}

struct PositionTable<'a> {
    sources: &'a Files,
    files: Vec<String>,
    known: HashMap<Span, format::SourcePosition>,
}

impl PositionTable<'_> {
    fn of(&mut self, span: Span) -> format::SourcePosition {
        *self.known.entry(span).or_insert_with(|| {
            let Location { file, start: (line, column), .. } = self.sources.locate(span);
            let index = self.files.iter().position(|known| *known == file).unwrap_or_else(|| {
                self.files.push(file);
                self.files.len() - 1
            });
            format::SourcePosition { file: index as u32, line, column }
        })
    }

    fn of_code(&mut self, spans: &[Span]) -> Vec<(u32, format::SourcePosition)> {
        let mut lines: Vec<_> = (0..).zip(spans).map(|(position, &span)| (position, self.of(span))).collect();
        lines.dedup_by_key(|line| line.1);
        lines
    }
}
