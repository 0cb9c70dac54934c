//! Prints a behavior's branching program: its main code, its handlers `H[n]`, and its chains of handlers `L[n]`.

use std::collections::{BTreeSet, HashMap};

use etho_format::branching::{Branching, Function, Test};
use etho_format::{Bit, Program, Range};

use crate::actions::Ancestors;
use crate::inputs::Inputs;
use crate::literal::joined;
use crate::machine::Machines;
use crate::operators::Operators;
use crate::structure::{self, enclose};
use crate::temporaries::{Temporaries, Temporary};
use crate::{fast_path, scores};

/// How many locals and bytes a function may have. A larger one keeps its temporaries in `T`, and is cut into pieces.
const FUNCTION: [usize; 2] = [100, 60_000];
/// The same for the fast path.
const FAST_PATH: [usize; 2] = [100, 30_000];
/// The same for a handler that is written out in the main code.
const INLINE_HANDLER: [usize; 2] = [24, 6_000];
/// A chain of up to this many handlers is written out where it is run.
const SHORT_CHAIN: usize = 3;

pub struct Code<'a> {
    pub operators: Operators<'a>,
    pub program: &'a Program,
    /// The position in `C` of each of the program's sites.
    pub sites: &'a [usize],
    pub temporaries: Temporaries,
    pub inputs: Inputs,
    /// The code that is being printed stands in the loop of `K.think`, and sees its locals.
    pub is_in_think: bool,
    pub scores: scores::Printed,
    pub machines: Machines,
    branching: &'a Branching,
    /// The bits for which a test stands at each use, and whether it is inverted.
    pub comparisons: HashMap<u32, (Test, bool)>,
    pub ancestors: Ancestors,
    definitions: Vec<String>,
    /// The handlers and chains that some code calls, and those of them that are still to be printed.
    called: BTreeSet<Callee>,
    unprinted: Vec<Callee>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Callee {
    Handler(usize),
    Chain(u32),
}

/// Statements for the loop of `K.think`.
pub struct Main {
    pub statements: String,
    pub fast_path: Option<String>,
}

impl<'a> Code<'a> {
    pub fn new(
        operators: Operators<'a>,
        program: &'a Program,
        branching: &'a Branching,
        sites: &'a [usize],
        inputs: Inputs,
    ) -> Self {
        Self {
            operators,
            program,
            sites,
            temporaries: Temporaries::new(branching, program, operators.schema.bits),
            inputs,
            is_in_think: false,
            scores: Default::default(),
            machines: Machines::new(program),
            branching,
            comparisons: crate::comparisons::repeatable(operators, program, branching),
            ancestors: Ancestors::new(operators.schema, program),
            definitions: Vec::new(),
            called: BTreeSet::new(),
            unprinted: Vec::new(),
        }
    }

    /// It comes before all other code.
    pub fn main(&mut self) -> Main {
        let main = &self.branching.main;
        self.is_in_think = true;
        let inline = self.inline(main, FUNCTION, &["ran", "ok", "s"]);
        let fast_path = inline.as_ref().and_then(|_| self.fast_path(main));
        self.is_in_think = false;
        let statements = inline.unwrap_or_else(|| {
            self.inputs.keep_all_in_slots();
            (self.scores, self.definitions, self.machines.inline_polls) = Default::default();
            let definition = self.in_pieces("K.main", main);
            self.definitions.push(definition);
            "K.main(a)".into()
        });
        Main { statements, fast_path }
    }

    fn fast_path(&mut self, main: &Function) -> Option<String> {
        let is_steady = |act, after| self.is_steady(main, act, after);
        let path = fast_path::derive(self.operators.schema, self.program, main, is_steady)?;
        self.inputs.read_when_tested(true);
        let statements = self.inline(&path, FAST_PATH, &[]);
        self.inputs.read_when_tested(false);
        statements
    }

    /// Prints the handlers and chains that the code so far calls.
    pub fn print_callees(&mut self) {
        while let Some(callee) = self.unprinted.pop() {
            let definition = match callee {
                Callee::Handler(index) => self.function(&format!("H[{}]", index + 1), &self.branching.handlers[index]),
                Callee::Chain(link) => {
                    let later = self.program.links[link as usize].next.map(|next| self.chain(next));
                    let statements: Vec<_> = self.link(link).into_iter().chain(later.into_iter().flatten()).collect();
                    enclose(&format!("L[{link}] = function(a)"), &statements.join("\n"))
                }
            };
            self.definitions.push(definition);
        }
    }

    /// The statements that define all functions.
    pub fn into_definitions(self) -> Vec<String> {
        self.definitions
    }

    /// Adds a function `F[n]`, and gives `n`.
    pub fn define(&mut self, parameters: &str, statements: &str) -> usize {
        structure::define(&mut self.definitions, parameters, statements)
    }

    /// A function of the agent that runs a handler. `None` if it is empty.
    pub fn handler(&mut self, code: Range) -> Option<String> {
        let (index, call) = (self.branching.handler(code)?, self.call(code)?);
        Some(match self.branching.handlers[index].has_stops {
            true => format!("function(a) {call} end"),
            false => format!("H[{}]", index + 1),
        })
    }

    /// The statement that runs a handler.
    pub fn call(&mut self, code: Range) -> Option<String> {
        let index = self.branching.handler(code)?;
        self.note_call(Callee::Handler(index));
        let stop = if self.branching.handlers[index].has_stops { format!(", {}", code.end) } else { String::new() };
        Some(format!("H[{}](a{stop})", index + 1))
    }

    /// A handler's statements, if they can stand in the think. The bit `known` is set there.
    pub fn inline_handler(&mut self, code: Range, known: Bit) -> Option<String> {
        let Some(index) = self.branching.handler(code) else { return Some(String::new()) };
        let handler = &self.branching.handlers[index];
        self.comparisons.insert(known.0, (Test::True, false));
        let statements = (!handler.has_stops).then(|| self.inline(handler, INLINE_HANDLER, &[]));
        self.comparisons.remove(&known.0);
        statements?
    }

    fn note_call(&mut self, callee: Callee) {
        self.unprinted.extend(self.called.insert(callee).then_some(callee));
    }

    fn inline(&mut self, function: &Function, limits: [usize; 2], locals: &[&str]) -> Option<String> {
        let statements = self.with_locals(function, limits, "break", locals)?;
        Some(format!("repeat{}\nuntil true", structure::indent(&statements)))
    }

    fn function(&mut self, name: &str, function: &Function) -> String {
        match self.with_locals(function, FUNCTION, "return", &[]) {
            Some(statements) => enclose(&head(name, function), &statements),
            None => self.in_pieces(name, function),
        }
    }

    /// `None` if that takes more locals or bytes than `limits`.
    fn with_locals(&mut self, function: &Function, limits: [usize; 2], leave: &str, more: &[&str]) -> Option<String> {
        let outer = self.temporaries.begin_function(true);
        let (text, has_guards) = structure::print(&self.blocks(function), "go", leave, None);
        let mut locals = self.temporaries.end_function(outer);
        if locals.len() > limits[0] || text.len() > limits[1] {
            return None;
        }
        locals.extend(has_guards.then_some("go").iter().chain(more).map(|&name| name.into()));
        Some(if locals.is_empty() { text } else { format!("local {}\n{text}", joined(locals)) })
    }

    fn in_pieces(&mut self, name: &str, function: &Function) -> String {
        let outer = self.temporaries.begin_function(false);
        let (blocks, go) = (self.blocks(function), self.temporaries.name(Temporary::Go));
        let mut statements = vec![format!("local ran, ok, s\n{go} = 0")];
        statements.extend(function.has_stops.then(|| format!("{} = stop", self.temporaries.name(Temporary::Stop))));
        statements.push(structure::print(&blocks, &go, "return true", Some(&mut self.definitions)).0);
        self.temporaries.end_function(outer);
        enclose(&head(name, function), &statements.join("\n"))
    }

    /// The statements that run the chain of handlers from a link on.
    pub fn chain(&mut self, first: u32) -> Vec<String> {
        let links = std::iter::successors(Some(first), |&link| self.program.links[link as usize].next);
        let links: Vec<u32> = links.take(SHORT_CHAIN + 1).collect();
        if links.len() <= SHORT_CHAIN {
            return links.into_iter().filter_map(|link| self.link(link)).collect();
        }
        self.note_call(Callee::Chain(first));
        vec![format!("L[{first}](a)")]
    }

    fn link(&mut self, link: u32) -> Option<String> {
        let link = &self.program.links[link as usize];
        let call = (link.only != Bit::NONE).then(|| self.call(link.code))??;
        Some(if link.only == Bit::ALL { call } else { format!("if {} then {call} end", self.bit(link.only)) })
    }
}

fn head(name: &str, function: &Function) -> String {
    format!("{name} = function(a{})", if function.has_stops { ", stop" } else { "" })
}
