//! Prints a behavior's branching program: its main code, its handlers `H[n]`, and its chains of handlers `L[n]`.

use std::collections::{BTreeSet, HashMap};

use etho_format::branching::{self, Branching, Function, Statement, Test};
use etho_format::{Bit, Compare, Constant, Logic, Op, Program, Range, Word, WordKind};

use crate::inputs::{self, Inputs};
use crate::literal::{self, joined};
use crate::liveness::Liveness;
use crate::operators::Operators;
use crate::slots::DUE;
use crate::structure::{self, Arm, Block, Exit, enclose};
use crate::temporaries::{Temporaries, Temporary};
use crate::{machine, tails};

/// How many locals and bytes a function may have. A larger one keeps its temporaries in `T`, and is cut into pieces.
const FUNCTION: [usize; 2] = [100, 60_000];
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
    /// How many slots an agent has, with those that keep scores.
    pub slots: u32,
    /// The machines whose polling stands in the think.
    pub inline_polls: BTreeSet<usize>,
    branching: &'a Branching,
    /// The temporary bits that are compared anew at each use.
    comparisons: HashMap<u32, (Test, bool)>,
    is_in_handler: bool,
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

pub enum Main {
    /// Statements for the loop of `K.think`.
    Inline(String),
    /// The name of a function of the agent.
    Function(&'static str),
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
            slots: operators.slots.count(),
            inline_polls: BTreeSet::new(),
            branching,
            comparisons: crate::comparisons::repeatable(operators.schema, program, branching),
            is_in_handler: false,
            definitions: Vec::new(),
            called: BTreeSet::new(),
            unprinted: Vec::new(),
        }
    }

    /// It comes before all other code.
    pub fn main(&mut self) -> Main {
        let (main, slots) = (&self.branching.main, self.slots);
        self.is_in_think = true;
        let inline = self.inline(main, FUNCTION, &["ok", "s"]);
        self.is_in_think = false;
        let main = inline.map(Main::Inline).unwrap_or_else(|| {
            self.inputs.keep_all_in_slots();
            (self.slots, self.definitions, self.inline_polls) = (slots, Vec::new(), BTreeSet::new());
            let definition = self.in_pieces("K.main", main);
            self.definitions.push(definition);
            Main::Function("K.main")
        });
        self.is_in_handler = true;
        main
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

    /// Adds a function `F[n]`, and gives its name.
    pub fn define(&mut self, parameters: &str, statements: &str) -> String {
        structure::define(&mut self.definitions, parameters, statements)
    }

    /// A slot that starts as NaN.
    pub fn new_slot(&mut self) -> String {
        self.slots += 1;
        format!("a[{}]", self.slots)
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

    /// A handler's statements, if they can stand in the think.
    pub fn inline_handler(&mut self, code: Range) -> Option<String> {
        let Some(index) = self.branching.handler(code) else { return Some(String::new()) };
        let handler = &self.branching.handlers[index];
        (!handler.has_stops).then(|| self.inline(handler, INLINE_HANDLER, &[]))?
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
        let mut statements = vec![format!("local ok, s\n{go} = 0")];
        statements.extend(function.has_stops.then(|| format!("{} = stop", self.temporaries.name(Temporary::Stop))));
        statements.push(structure::print(&blocks, &go, "return true", Some(&mut self.definitions)).0);
        self.temporaries.end_function(outer);
        enclose(&head(name, function), &statements.join("\n"))
    }

    /// The last of them only returns, and is not one of the function's.
    fn blocks(&mut self, function: &Function) -> Vec<Block> {
        let liveness = Liveness::new(function, self.program, self.operators.schema.bits);
        let (mut blocks, mut loop_end) = (Vec::new(), 0);
        for (number, block) in (0..).zip(&function.blocks) {
            let mut statements = match number < loop_end {
                true => block.statements.iter().flat_map(|&statement| self.statement(statement)).collect(),
                false => self.with_dead_results(block, &liveness),
            };
            if let branching::Exit::Each { after, .. } = block.exit {
                loop_end = loop_end.max(after);
            }
            let exit = self.exit(function, block.exit, &mut statements);
            blocks.push(Block { statements, exit });
        }
        blocks.push(Block { statements: Vec::new(), exit: Exit::Return });
        blocks
    }

    /// A block's statements, with the savings that can be made where a result is not read again.
    fn with_dead_results(&mut self, block: &branching::Block, liveness: &Liveness) -> Vec<String> {
        let (mut rest, mut live, mut printed) = (&block.statements[..], liveness.before_exit(block), Vec::new());
        if let branching::Exit::Branch {
            test: Test::Compare(Compare::FloatLess | Compare::FloatLessEqual, a, b), ..
        } = block.exit
            && let Some((&Statement::Do(position), earlier)) = rest.split_last()
            && let Op::Distance { to, ref points, .. } = self.program.code[position as usize]
            && (a == to) != (b == to)
            && liveness.after_exit(block).is_dead(to)
            && !self.temporaries.is_shared(to)
        {
            printed.push(vec![self.compared_distance(to, points, if a == to { b } else { a })]);
            live.step_back(Statement::Do(position));
            rest = earlier;
        }
        while let Some(&last) = rest.last() {
            let run = self.last_run(rest, &live);
            let (earlier, done) = rest.split_at(rest.len() - run.as_ref().map_or(1, Vec::len));
            printed.push(match run {
                Some(run) => self.kept_score(&run),
                None => self.statement(last),
            });
            done.iter().rev().for_each(|&statement| live.step_back(statement));
            rest = earlier;
        }
        printed.into_iter().rev().flatten().collect()
    }

    fn statement(&mut self, statement: Statement) -> Vec<String> {
        match statement {
            Statement::Set { to, .. } if self.comparisons.contains_key(&to.0) => Vec::new(),
            Statement::Set { to, test: Test::True, invert } => self.set_bit(to, &(!invert).to_string()),
            Statement::Set { to, test, invert } => {
                let value = if invert { format!("not {}", self.condition(test)) } else { self.test(test) };
                self.set_bit(to, &value)
            }
            Statement::Do(position) => self.instruction(position),
            Statement::Run(link) => self.chain(link),
            Statement::Call(code) => self.call(code).into_iter().collect(),
        }
    }

    fn exit(&mut self, function: &Function, exit: branching::Exit, statements: &mut Vec<String>) -> Exit {
        let arm = |condition: &str, target: u32| Arm {
            condition: condition.into(),
            statement: None,
            target: target as usize,
        };
        let choice = |head: String, arms: Vec<Arm>| Exit::Choice { head, arms };
        match exit {
            branching::Exit::Return => Exit::Return,
            branching::Exit::Continue => Exit::Continue,
            branching::Exit::Break => Exit::Break,
            branching::Exit::Jump { to } => choice(String::new(), vec![arm("", to)]),
            branching::Exit::Branch { test, yes, no } => {
                let passing = if let Test::Once(flag) = test { Some(format!("T[{}] = true", flag + 1)) } else { None };
                choice(String::new(), vec![arm(&self.condition(test), yes), Arm { statement: passing, ..arm("", no) }])
            }
            branching::Exit::Act { position, next: [success, failure, running] } => {
                let Op::Act { site, state, commit, ref args, .. } = self.program.code[position as usize] else {
                    unreachable!("an `Act` exit names an `Act`")
                };
                let (slot, number) = (self.operators.slots.bit(state), self.sites[site as usize]);
                let commit = self.chain(commit);
                statements.extend(
                    (!commit.is_empty()).then(|| enclose(&format!("if not a[{slot}] then"), &commit.join("\n"))),
                );
                let arguments = self.arguments(site, args);
                let is_local = |bit: Bit| bit.0 >= self.operators.schema.bits && !self.temporaries.is_shared_bit(bit);
                let (writes, running) = match tails::writes(function, running, state, is_local) {
                    Some(writes) => (writes, function.blocks.len() as u32),
                    None => (Vec::new(), running),
                };
                let set =
                    |(to, value): (Bit, bool)| self.statement(Statement::Set { to, test: Test::True, invert: !value });
                let writes: Vec<_> = [(state, true)].into_iter().chain(writes).flat_map(set).collect();
                let running = Arm { statement: Some(writes.join("\n")), ..arm("s == \"running\" and ok", running) };
                let finish = format!("calls.finish(a, {slot}, {number}, ok, s)");
                let arms = match success == failure {
                    true => vec![running, Arm { statement: Some(finish), ..arm("", failure) }],
                    false => vec![running, arm(&finish, success), arm("", failure)],
                };
                choice(format!("ok, s = pcall(C[{number}], {arguments})"), arms)
            }
            branching::Exit::Machine { position, next: [success, failure, running] } => {
                let Op::Machine { machine, .. } = self.program.code[position as usize] else {
                    unreachable!("a `Machine` exit names a `Machine`")
                };
                let arms = vec![arm("s == nil", running), arm("s", success), arm("", failure)];
                choice(machine::tick(self, machine as usize), arms)
            }
            branching::Exit::Each { position, body, after } => {
                let Op::Each { length, cap, index, .. } = self.program.code[position as usize] else {
                    unreachable!("an `Each` exit names an `Each`")
                };
                let rounds = format!("math.min({}, {cap})", self.word(length));
                if self.is_in_handler && !self.program.machines.is_empty() {
                    statements.push(format!("K.work = K.work + {rounds}"));
                }
                let head = format!("for i = 0, {rounds} - 1 do\n\t{} = i", self.word(index));
                Exit::Loop { head, body: body as usize, after: after as usize }
            }
        }
    }

    /// Like [`test`](Self::test), but its value need not be a boolean.
    fn condition(&mut self, test: Test) -> String {
        let local = if let Test::Bit(bit) = test { self.input_bit(bit) } else { None };
        local.unwrap_or_else(|| self.test(test))
    }

    fn test(&mut self, test: Test) -> String {
        match test {
            Test::True => "true".into(),
            Test::Bit(bit) => self.bit(bit),
            Test::Logic(op, a, b) => {
                let op = match op {
                    Logic::And => "and",
                    Logic::Or => "or",
                    Logic::AndNot => "and not",
                    Logic::Xor => "~=",
                };
                format!("({} {op} {})", self.bit(a), self.bit(b))
            }
            Test::Compare(op, a, b) => {
                let unrounded = |code: &mut Self, input, bound, is_first| {
                    let (bound, op) = inputs::unrounded_bound(op, code.float(bound)?, is_first)?;
                    let (input, bound) = (code.unrounded(input)?, literal::double(bound));
                    Some(if is_first { format!("({bound} {op} {input})") } else { format!("({input} {op} {bound})") })
                };
                if let Some(test) = unrounded(self, a, b, false).or_else(|| unrounded(self, b, a, true)) {
                    return test;
                }
                let (a, b) = (self.word(a), self.word(b));
                self.operators.compare(op, &a, &b)
            }
            Test::Once(flag) => format!("T[{}]", flag + 1),
            Test::Stops(position) => format!("{} == {position}", self.temporaries.name(Temporary::Stop)),
        }
    }

    /// The statements that run the chain of handlers from a link on.
    fn chain(&mut self, first: u32) -> Vec<String> {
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

    /// The agent, and what the game is given at a site.
    pub fn arguments(&mut self, site: u32, args: &[Word]) -> String {
        let words = self.words(args);
        self.operators.arguments(self.program.sites[site as usize].call, &words)
    }

    pub fn bit(&mut self, bit: Bit) -> String {
        if let Some(&(test, invert)) = self.comparisons.get(&bit.0) {
            return if invert { format!("(not {})", self.test(test)) } else { self.test(test) };
        }
        if bit.0 >= self.operators.schema.bits {
            return self.temporaries.name(Temporary::Bit(bit.0));
        } else if let Some(local) = self.input_bit(bit) {
            return format!("(not not {local})");
        } else if bit >= Bit::WAKE {
            self.inputs.read_from_slot(self.operators.slots.bit(bit));
        }
        self.operators.bit(bit)
    }

    /// The local that holds a bool input as the game gave it, if one may.
    fn input_bit(&mut self, bit: Bit) -> Option<String> {
        let is_state = (Bit::FIXED..self.operators.schema.bits).contains(&bit.0);
        (self.is_in_think && is_state).then(|| self.inputs.local(self.operators.slots.bit(bit)))?
    }

    /// The same for a float, which is not rounded.
    pub fn unrounded(&mut self, word: Word) -> Option<String> {
        let is_state = word.kind() == WordKind::State;
        (self.is_in_think && is_state).then(|| self.inputs.local(self.operators.slots.word(word.index() as u32)))?
    }

    /// The value of a word that is a constant float.
    pub fn float(&self, word: Word) -> Option<f32> {
        match (word.kind() == WordKind::Constant).then(|| self.program.constants[word.index()])? {
            Constant::Float(bits) | Constant::Bits(bits @ 0) => Some(f32::from_bits(bits)),
            Constant::Bits(_) | Constant::Text(_) | Constant::Entity { .. } => None,
        }
    }

    /// What a result is assigned to.
    pub fn target(&mut self, bit: Bit) -> String {
        if bit == Bit::TRASH { self.temporaries.name(Temporary::Reply(0)) } else { self.bit(bit) }
    }

    pub fn set_bit(&mut self, to: Bit, value: &str) -> Vec<String> {
        let set = format!("{} = {value}", self.target(to));
        [set].into_iter().chain(due_again(to).filter(|_| value != "false")).collect()
    }

    pub fn word(&mut self, word: Word) -> String {
        match word.kind() {
            WordKind::Constant => self.operators.constant(self.program.constants[word.index()]),
            WordKind::State => {
                self.inputs.read_from_slot(self.operators.slots.word(word.index() as u32));
                self.operators.state(word.index() as u32)
            }
            WordKind::Temporary => self.temporaries.name(Temporary::Word(word.index())),
        }
    }

    pub fn words(&mut self, words: &[Word]) -> Vec<String> {
        words.iter().map(|&word| self.word(word)).collect()
    }

    pub fn set_word(&mut self, to: Word, value: &str) -> Vec<String> {
        let is_high = to.kind() == WordKind::State && self.operators.slots.is_high(to.index() as u32);
        if is_high { Vec::new() } else { vec![format!("{} = {value}", self.word(to))] }
    }
}

fn head(name: &str, function: &Function) -> String {
    format!("{name} = function(a{})", if function.has_stops { ", stop" } else { "" })
}

/// The statement that must follow a write to a bit. The loop of `K.think` clears the fixed bits only of an agent that
/// has a due time.
pub fn due_again(written: Bit) -> Option<String> {
    (Bit::WAKE.0..Bit::FIXED).contains(&written.0).then(|| format!("a[{DUE}] = 0"))
}
