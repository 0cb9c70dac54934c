//! The opcode table. Numbers are only ever appended.
//!
//! An instruction runs once for a block of agents. `lanes` names those that have reached it. An output holds its
//! result in those lanes and anything in the others; an operand that is modified keeps the others as they were.
//! `when` with `invert` stands for `when` or its negation.

use alloc::boxed::Box;

use crate::{Binary, Bit, Compare, Logic, Type, Unary, Word, wire_enum};

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Overwrites it. A word that is written is a temporary which the instruction does not also read.
    Write,
    Modify,
}

/// A table of the schema or program that an operand indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    Link,
    Site,
    Event,
    Key,
    Token,
    Machine,
    Consideration,
    Flag,
    Planner,
}

/// An operand, as the verifier, the optimiser and the register allocator see it.
pub enum Operand<'a> {
    Bit(Access, &'a mut Bit),
    Word(Access, &'a mut Word),
    /// A later position in the code.
    Target(&'a mut u32),
    Index(Table, &'a mut u32),
}

macro_rules! operand_type {
    (bit) => { Bit };
    (bit_out) => { Bit };
    (bit_mut) => { Bit };
    (word) => { Word };
    (word_out) => { Word };
    (word_mut) => { Word };
    (words) => { Box<[Word]> };
    (target) => { u32 };
    (index $table:ident) => { u32 };
    (numbers) => { Box<[u32]> };
    (optional $plain:ident) => { Option<$plain> };
    (plain $plain:ident) => { $plain };
}

// Calls of these are shorter than making an `Operand` at each field.
#[cfg_attr(etho_small, inline(never))]
fn show_bit(visit: &mut dyn FnMut(Operand), access: Access, bit: &mut Bit) {
    visit(Operand::Bit(access, bit));
}

#[cfg_attr(etho_small, inline(never))]
fn show_word(visit: &mut dyn FnMut(Operand), access: Access, word: &mut Word) {
    visit(Operand::Word(access, word));
}

macro_rules! visit_operand {
    ($visit:ident, $field:ident, bit) => {
        show_bit($visit, Access::Read, $field)
    };
    ($visit:ident, $field:ident, bit_out) => {
        show_bit($visit, Access::Write, $field)
    };
    ($visit:ident, $field:ident, bit_mut) => {
        show_bit($visit, Access::Modify, $field)
    };
    ($visit:ident, $field:ident, word) => {
        show_word($visit, Access::Read, $field)
    };
    ($visit:ident, $field:ident, word_out) => {
        show_word($visit, Access::Write, $field)
    };
    ($visit:ident, $field:ident, word_mut) => {
        show_word($visit, Access::Modify, $field)
    };
    ($visit:ident, $field:ident, words) => {
        $field.iter_mut().for_each(|word| show_word($visit, Access::Read, word))
    };
    ($visit:ident, $field:ident, target) => {
        $visit(Operand::Target($field))
    };
    ($visit:ident, $field:ident, index $table:ident) => {
        $visit(Operand::Index(Table::$table, $field))
    };
    ($visit:ident, $field:ident, $($other:ident)+) => {
        let _ = $field;
    };
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $number:literal $name:ident { $($field:ident: $($role:ident)+),+ })+) => {
        /// An instruction.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Op {
            $($(#[$doc])* $name { $($field: operand_type!($($role)+)),+ },)+
        }
        wire_enum!(Op { $($number => $name { $($field),+ }),+ });

        impl Op {
            /// Shows `visit` each operand that names a register, a position or a table's entry.
            pub fn visit(&mut self, visit: &mut dyn FnMut(Operand)) {
                match self {
                    $(Self::$name { $($field),+ } => { $(visit_operand!(visit, $field, $($role)+);)+ })+
                }
            }
        }
    };
}

opcodes! {
    /// `to = a op b`, in every lane.
    1 Logic { op: plain Logic, to: bit_out, a: bit, b: bit }
    /// `to |= lanes & when`.
    2 Merge { to: bit_mut, lanes: bit, when: bit, invert: plain bool }
    /// `to = when`, in `lanes`.
    3 Assign { to: bit_mut, lanes: bit, when: bit, invert: plain bool }
    /// Jumps if no lane is in both.
    4 Skip { lanes: bit, when: bit, target: target }
    /// Moves the lanes where `when` is false to `rest`, and jumps if none is left.
    5 Keep { lanes: bit_mut, when: bit, invert: plain bool, rest: bit_mut, target: target }
    /// Moves the lanes where `when` is true to a fresh `taken`, and jumps if there are none.
    6 Split { lanes: bit_mut, when: bit, invert: plain bool, taken: bit_out, target: target }
    /// Runs a chain of handlers for `lanes & when & only`. Main code only.
    7 Run { lanes: bit, when: bit, invert: plain bool, only: bit, link: index Link }
    /// Jumps if this flag was already passed in this run of the main code, so that a shared value is computed once.
    8 Once { flag: index Flag, target: target }
    /// Runs the code up to `end` for each `index` below `cap`, with `body` set to the `lanes` whose `length` is greater.
    9 Each { lanes: bit, length: word, cap: plain u32, index: word_out, body: bit_out, end: target }
    /// A `Split` into `other` if it `splits`, and else a `Keep` with `other` as the rest. With `compare`, it tests
    /// `a` and `b` in place of `when`. First it runs `link` for the lanes that fail the test and are in `only`.
    /// Main code only.
    10 Gate {
        lanes: bit_mut, compare: optional Compare, a: word, b: word, when: bit, invert: plain bool, only: bit,
        link: index Link, splits: plain bool, other: bit_mut, target: target
    }

    16 Compare { op: plain Compare, to: bit_out, lanes: bit, a: word, b: word }
    17 Unary { op: plain Unary, to: word_out, lanes: bit, a: word }
    18 Binary { op: plain Binary, to: word_out, lanes: bit, a: word, b: word }
    19 Move { to: word_mut, lanes: bit, from: word }
    /// The distance between the vectors in the first and last three words.
    20 Distance { to: word_out, lanes: bit, points: words }
    /// The state word `first + index * stride`, or zero unless `index` is below `count`.
    21 Gather { to: word_out, lanes: bit, first: plain u32, stride: plain u32, count: plain u32, index: word }
    /// Writes the state word `first + index * stride`, if `index` is below `count`.
    22 Scatter { from: word, lanes: bit, first: plain u32, stride: plain u32, count: plain u32, index: word }
    /// `so_far` combined with a consideration of `of`.
    23 Consider { to: word_out, lanes: bit, so_far: word, of: word, consideration: index Consideration }
    24 Builtin { what: plain Builtin, to: word_out, lanes: bit }
    /// Seconds since a moment.
    25 Since { to: word_out, lanes: bit, low: word, high: word }
    /// Sets a moment to `seconds` from now.
    26 Deadline { low: word_mut, high: word_mut, lanes: bit, seconds: word }
    /// Whether a moment is now or earlier.
    27 Reached { to: bit_out, lanes: bit, low: word, high: word }
    /// Moves a moment on by the time that has passed since another. Never stays never.
    28 Postpone { low: word_mut, high: word_mut, lanes: bit, since_low: word, since_high: word }

    /// A float in 0..1, from the agent's stream.
    32 Random { to: word_out, lanes: bit }
    33 RandomInt { to: word_out, lanes: bit, low: word, high: word }
    /// Forgets the offers made so far.
    34 BeginDraw { lanes: bit }
    /// Enters a candidate for the next draw.
    35 Offer { lanes: bit, weight: word, rank: word, choice: plain u32, element: word }
    /// Draws by weight among the positive offers of the highest rank that have `share` of its best weight.
    /// With none, `choice` is all ones and `weight` zero.
    36 Draw { lanes: bit, share: word, choice: word_out, element: word_out, weight: word_out }

    /// Starts or updates an action, keeps `state` true while it runs, empties `lanes` and adds each to its answer's set.
    /// First it runs `commit` for the lanes where it starts. Main code only.
    48 Act {
        lanes: bit_mut, site: index Site, state: bit_mut, commit: index Link, success: bit_mut, failure: bit_mut,
        running: bit_mut, args: words
    }
    /// Aborts an action in the given lanes where it runs.
    49 Abort { site: index Site, state: bit_mut }
    50 Command { lanes: bit, site: index Site, args: words }
    /// Asks a query. A bool's answer is in `to`; any other is fetched by `Reply`.
    51 Query { to: bit_out, lanes: bit, site: index Site, args: words }
    52 Reply { to: word_out, lanes: bit, word: plain u32 }

    64 Post { how: plain Delivery, lanes: bit, event: index Event, args: words }
    /// Whether this think delivers the event.
    65 Got { to: bit_out, lanes: bit, event: index Event }
    /// Whether the event that a machine is handling is one of these, which ascend. After the declared events come the
    /// machine's `done.state` events, by state.
    66 EventIn { to: bit_out, lanes: bit, events: numbers }
    /// A word of the payload of the event that a machine is handling.
    67 Payload { to: word_out, lanes: bit, word: plain u32 }
    /// Starts a machine, delivers its events and polls it. Lanes where it ends are moved out of `lanes`. Main code only.
    68 Machine { lanes: bit_mut, machine: index Machine, success: bit_mut, failure: bit_mut }
    /// Tells the machine that is selecting transitions that this one is enabled.
    69 Enable { lanes: bit, transition: plain u32 }

    /// Notes a write to a shared key, for the squad.
    80 Share { lanes: bit, key: index Key, update: plain Update, args: words }
    /// Whether a token was left over at the last hand-out.
    81 Spare { to: bit_out, lanes: bit, token: index Token }
    /// Gives a token back unless some claim still uses it.
    82 Release { lanes: bit, token: index Token }
    /// Whether the agent holds a token of the entity in `low` and `high`.
    83 HoldsKey { to: bit_out, lanes: bit, token: index Token, low: word, high: word }
    /// Asks for an entity's token, and tells whether one was left over at the last hand-out. Main code only.
    84 AskKey { to: bit_out, lanes: bit, token: index Token, low: word, high: word }
    /// Gives an entity's token back unless some claim still uses it.
    85 ReleaseKey { lanes: bit, token: index Token, low: word, high: word }
    /// Whether all of an entity's tokens were held by other agents, or resting, after the last hand-out.
    86 Claimed { to: bit_out, lanes: bit, token: index Token, low: word, high: word }
    /// Keeps a token that the agent holds from being handed out for `seconds`. `key` is its entity, or empty.
    87 Rest { lanes: bit, token: index Token, key: words, seconds: word }
    /// Sends an event to the agent of the entity in `low` and `high`, when the tick is over.
    88 PostTo { lanes: bit, event: index Event, args: words, low: word, high: word }

    /// Reports to a trace. Only plain code has these.
    96 Probe { what: plain ProbeKind, lanes: bit, node: plain u32, index: plain u32, detail: plain u32, value: word }
    /// A probe with a value of any type: a bool is `when`, and any other is in `value`.
    97 Report {
        what: plain ProbeKind, lanes: bit, node: plain u32, index: plain u32, detail: plain u32, ty: plain Type,
        when: bit, invert: plain bool, value: words
    }

    /// Searches for a plan and stores it where one is `found`. Where the search has been put off it is `pending`.
    /// `fresh` are the lanes whose current goal this is not.
    112 Search { lanes: bit, fresh: bit, planner: index Planner, goal: plain u32, found: bit_out, pending: bit_out }
    /// Whether the stored plan still leads to the goal. If so, its steps now name their elements' present places.
    113 Validate { to: bit_out, lanes: bit, planner: index Planner, goal: plain u32 }
    /// Drops the first step of the stored plan, or all of them.
    114 DropSteps { lanes: bit, planner: index Planner, all: plain bool }
    /// Gives the value of a planner's term. Only a planner's own code has these.
    115 Yield { lanes: bit, value: words }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    NowLow,
    NowHigh,
    SelfLow,
    SelfHigh,
    Dt,
}
wire_enum!(Builtin { 0 => NowLow, 1 => NowHigh, 2 => SelfLow, 3 => SelfHigh, 4 => Dt });

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Send,
    Broadcast,
    /// To the machine with this index, if it is taking transitions.
    Raise(u32),
}
wire_enum!(Delivery { 0 => Send, 1 => Broadcast, 2 => Raise(machine) });

/// `=`, `+=`, `-=` or `*=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    Set,
    Add,
    Subtract,
    Multiply,
}
wire_enum!(Update { 0 => Set, 1 => Add, 2 => Subtract, 3 => Multiply });

impl Update {
    /// The operator that combines the old value with the operand.
    pub fn operator(self, int: bool) -> Option<Binary> {
        match self {
            Self::Set => None,
            Self::Add => Some(if int { Binary::IntAdd } else { Binary::Add }),
            Self::Subtract => Some(if int { Binary::IntSubtract } else { Binary::Subtract }),
            Self::Multiply => Some(if int { Binary::IntMultiply } else { Binary::Multiply }),
        }
    }
}

/// What a probe reports. `index` is a state, option, goal or planner action of the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    Ticked,
    Succeeded,
    Failed,
    Running,
    Aborted,
    Entered,
    Exited,
    /// `detail` is the transition's position in its state.
    TransitionTaken,
    /// Its trigger matched and its `after` or `when` did not hold.
    TransitionRefused,
    /// `value` is the result of consideration number `detail`.
    Considered,
    Scored,
    /// `detail` is 0 for `cooldown`, 1 for `retry_after`, 2 for `when`, 3 for `needs` and 4 for `where`.
    Barred,
    OptionStarted,
    /// The value of the expression number `index`, which stands inside `detail` others.
    Saw,
    /// The value is a deadline that is being looked at.
    Timer,
    /// A loop inside `detail` expressions turns to the element at `value` of the list whose key is `index`.
    Element,
    /// The key `index` has been given the value. `detail` is the number of the expression on the right.
    Assigned,
    /// A machine looks for the transitions that its current event enables.
    EventTaken,
    TransitionEnabled,
    /// It is polled and enabled, but its targets are active already.
    TransitionHeld,
    /// The candidate that is being scored is the one that runs.
    OptionRunning,
    /// The child `index` of a `Random` has `value` draws left to sit out.
    Resting,
    /// The node goes on where a `Resume` kept it. With `index` 1, it is a `Resume` that forgets, as a bound name differs.
    Resumed,
}
wire_enum!(ProbeKind {
    0 => Ticked, 1 => Succeeded, 2 => Failed, 3 => Running, 4 => Aborted, 5 => Entered, 6 => Exited,
    7 => TransitionTaken, 8 => TransitionRefused, 9 => Considered, 10 => Scored, 11 => Barred, 12 => OptionStarted,
    13 => Saw, 14 => Timer, 15 => Element, 16 => Assigned, 17 => EventTaken, 18 => TransitionEnabled, 19 => TransitionHeld,
    20 => OptionRunning, 21 => Resting, 22 => Resumed,
});
