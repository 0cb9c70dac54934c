//! Turns blocks that jump forwards into nested statements, since neither Lua 5.1 nor Luau has `goto`.
//!
//! A block that one exit leads to stands in that exit's arm. Any other follows the code of its nearest dominator. Where
//! control can get there on its way to a later block, the exits say where they are going in a variable, and the block
//! is guarded by a test of it. A block that would nest too deeply follows the outermost code in the same way.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

/// How deeply blocks nest in a function, and then in each loop. Interpreters allow 200 levels.
const MOST_DEPTH: [usize; 2] = [40, 10];
/// Where control is going after the last statement of a loop's round.
const NEXT_ROUND: usize = usize::MAX;
/// The most bytes of statements in one list of a function that is cut up. LuaJIT's jumps span 32,767 instructions.
const PIECE_BYTES: usize = 12_000;

pub struct Block {
    pub statements: Vec<String>,
    pub exit: Exit,
}

pub enum Exit {
    Return,
    Continue,
    Break,
    /// After `head`, which may be empty, takes the first arm whose condition holds, or else the last.
    Choice {
        head: String,
        arms: Vec<Arm>,
    },
    /// The body is the blocks from `body` up to `after`. `head` opens the loop.
    Loop {
        head: String,
        body: usize,
        after: usize,
    },
}

pub struct Arm {
    pub condition: String,
    pub statement: Option<String>,
    pub target: usize,
}

impl Exit {
    /// One without a head.
    pub fn choice(arms: impl Into<Vec<Arm>>) -> Self {
        Self::Choice { head: String::new(), arms: arms.into() }
    }

    pub fn targets_mut(&mut self) -> Vec<&mut usize> {
        match self {
            Self::Choice { arms, .. } => arms.iter_mut().map(|arm| &mut arm.target).collect(),
            Self::Loop { body, after, .. } => vec![body, after],
            Self::Return | Self::Continue | Self::Break => Vec::new(),
        }
    }

    pub fn targets(&self) -> Vec<usize> {
        match *self {
            Self::Choice { ref arms, .. } => arms.iter().map(|arm| arm.target).collect(),
            Self::Loop { body, after, .. } => vec![body, after],
            Self::Return | Self::Continue | Self::Break => Vec::new(),
        }
    }
}

impl Arm {
    pub fn new(condition: &str, target: usize) -> Self {
        Self { condition: condition.into(), statement: None, target }
    }
}

enum Node<'a> {
    Statement(&'a str),
    Choice(&'a str, Vec<(&'a str, Vec<Node<'a>>)>),
    /// With the block that follows it.
    Loop(&'a str, Vec<Node<'a>>, usize),
    GoTo(usize),
    Guarded(usize, Vec<Node<'a>>),
    Return,
}

/// A function's statements, and whether they use the variable `go`. `leave` is the statement that ends it early. With
/// `pieces`, long lists of statements are moved there as the functions `F[n]`, so they may use no locals but those of a call.
pub fn print(blocks: &[Block], go: &str, leave: &str, pieces: Option<&mut Vec<String>>) -> (String, bool) {
    let mut nesting =
        Nesting { blocks, places: vec![Placement::default(); blocks.len()], guarded: HashSet::new(), after_loop: 0 };
    let mut nodes = nesting.region(0..blocks.len(), MOST_DEPTH[0]);
    drop_last_returns(&mut nodes);
    let text = Printer { guarded: &nesting.guarded, go, leave, pieces }.list(&nodes);
    (text, !nesting.guarded.is_empty())
}

/// A function returns by itself after its last statement.
fn drop_last_returns(nodes: &mut Vec<Node>) {
    match nodes.last_mut() {
        Some(Node::Return) => _ = nodes.pop(),
        Some(Node::Guarded(_, inner)) => drop_last_returns(inner),
        Some(Node::Choice(_, arms)) => arms.iter_mut().for_each(|(_, inner)| drop_last_returns(inner)),
        _ => {}
    }
}

/// Adds the definition of a function `F[n]`, and gives `n`.
pub fn define(definitions: &mut Vec<String>, parameters: &str, statements: &str) -> usize {
    let number = definitions.len() + 1;
    definitions.push(enclose(&format!("F[{number}] = function({parameters})"), statements));
    number
}

/// `head`, the indented statements, and `end`.
pub fn enclose(head: &str, statements: &str) -> String {
    format!("{head}{}\nend", indent(statements))
}

/// Each statement on a line of its own, one level in.
pub fn indent(statements: &str) -> String {
    statements.lines().flat_map(|line| ["\n\t", line]).collect()
}

/// Where a block stands.
#[derive(Clone, Default)]
struct Placement {
    /// How many exits lead to it.
    entries: usize,
    parent: usize,
    depth: usize,
    is_in_arm: bool,
    /// The blocks that follow its code.
    followers: Vec<usize>,
}

struct Nesting<'a> {
    blocks: &'a [Block],
    places: Vec<Placement>,
    /// The blocks whose number is tested.
    guarded: HashSet<usize>,
    /// The block that follows the innermost loop.
    after_loop: usize,
}

impl<'a> Nesting<'a> {
    /// A function or the body of a loop.
    fn region(&mut self, range: Range<usize>, most_depth: usize) -> Vec<Node<'a>> {
        let root = range.start;
        self.places[root].parent = root;
        for block in range {
            // A block without entries cannot be reached, or is in an inner loop and is placed with that.
            if block != root && self.places[block].entries == 0 {
                continue;
            }
            if block != root && !self.is_copied(block) {
                self.place(block, root, most_depth);
            }
            let targets = match self.blocks[block].exit {
                Exit::Loop { after, .. } => vec![after],
                ref exit => exit.targets(),
            };
            for target in targets {
                let known = &self.places[target];
                let parent = if known.entries == 0 { block } else { self.common_parent(known.parent, block) };
                self.places[target].parent = parent;
                self.places[target].entries += 1;
            }
        }
        let mut nodes = Vec::new();
        self.add(root, &mut nodes);
        nodes
    }

    fn place(&mut self, block: usize, root: usize, most_depth: usize) {
        let Placement { entries, parent, .. } = self.places[block];
        let is_too_deep = self.places[parent].depth >= most_depth;
        let (parent, is_in_arm) = (if is_too_deep { root } else { parent }, entries == 1 && !is_too_deep);
        self.places[block] =
            Placement { entries, parent, depth: self.places[parent].depth + 1, is_in_arm, followers: vec![] };
        self.places[parent].followers.extend((!is_in_arm).then_some(block));
    }

    fn common_parent(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.places[*later].parent;
        }
        a
    }

    /// A short last block is written out at each exit that leads to it.
    fn is_copied(&self, block: usize) -> bool {
        let Block { statements, exit } = &self.blocks[block];
        matches!(exit, Exit::Return | Exit::Continue) && statements.iter().map(String::len).sum::<usize>() < 40
    }

    /// Adds a block and its followers. Gives the blocks that control may be going to after them.
    fn add(&mut self, block: usize, nodes: &mut Vec<Node<'a>>) -> BTreeSet<usize> {
        let Block { statements, exit } = &self.blocks[block];
        nodes.extend(statements.iter().map(|statement| Node::Statement(statement)));
        let mut pending = BTreeSet::new();
        match exit {
            Exit::Return => nodes.push(Node::Return),
            Exit::Continue => _ = pending.insert(NEXT_ROUND),
            Exit::Break => {
                nodes.push(Node::GoTo(self.after_loop));
                self.guarded.insert(self.after_loop);
                pending.insert(NEXT_ROUND);
            }
            Exit::Loop { head, body, after } => {
                let outer = std::mem::replace(&mut self.after_loop, *after);
                nodes.push(Node::Loop(head, self.region(*body..*after, MOST_DEPTH[1]), *after));
                self.after_loop = outer;
                pending = self.go_to(*after, nodes);
            }
            Exit::Choice { arms, .. } if arms.len() == 1 => pending = self.go_to(arms[0].target, nodes),
            Exit::Choice { head, arms } => {
                let arms = arms.iter().map(|arm| {
                    let mut inner = Vec::from_iter(arm.statement.as_deref().map(Node::Statement));
                    pending.extend(self.go_to(arm.target, &mut inner));
                    (arm.condition.as_str(), inner)
                });
                nodes.push(Node::Choice(head, arms.collect()));
            }
        }
        for follower in std::mem::take(&mut self.places[block].followers) {
            pending.remove(&follower);
            if pending.is_empty() {
                pending = self.add(follower, nodes);
            } else {
                let mut inner = Vec::new();
                pending.extend(self.add(follower, &mut inner));
                self.guarded.insert(follower);
                nodes.push(Node::Guarded(follower, inner));
            }
        }
        pending
    }

    fn go_to(&mut self, target: usize, nodes: &mut Vec<Node<'a>>) -> BTreeSet<usize> {
        if self.places[target].is_in_arm || self.is_copied(target) {
            return self.add(target, nodes);
        }
        nodes.push(Node::GoTo(target));
        [target].into()
    }
}

struct Printer<'a> {
    guarded: &'a HashSet<usize>,
    go: &'a str,
    leave: &'a str,
    pieces: Option<&'a mut Vec<String>>,
}

impl Printer<'_> {
    fn list(&mut self, nodes: &[Node]) -> String {
        let statements: Vec<String> = nodes.iter().filter_map(|node| self.statement(node)).collect();
        let is_long = statements.iter().map(String::len).sum::<usize>() > PIECE_BYTES;
        let Some(pieces) = self.pieces.as_mut().filter(|_| is_long) else { return statements.join("\n") };
        let (mut calls, mut rest) = (Vec::new(), &statements[..]);
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |statement: &&String| {
                bytes += statement.len();
                bytes <= PIECE_BYTES
            };
            let (piece, later) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            let number = define(pieces, "a", &format!("local ran, ok, s\n{}", piece.join("\n")));
            calls.push(format!("if F[{number}](a) then return true end"));
            rest = later;
        }
        calls.join("\n")
    }

    fn statement(&mut self, node: &Node) -> Option<String> {
        let go = self.go;
        Some(match node {
            Node::Statement(text) => (*text).into(),
            Node::Return => self.leave.into(),
            Node::GoTo(block) => self.guarded.contains(block).then(|| format!("{go} = {block}"))?,
            Node::Guarded(block, inner) => enclose(&format!("if {go} == {block} then"), &self.list(inner)),
            Node::Loop(head, body, _) if self.guarded.is_empty() => enclose(head, &self.list(body)),
            // The last round has left a block's number behind.
            Node::Loop(head, body, after) => {
                enclose(head, &format!("{go} = 0\n{}\nif {go} == {after} then break end", self.list(body)))
            }
            Node::Choice(head, arms) => {
                let mut text = if head.is_empty() { String::new() } else { format!("{head}\n") };
                for (position, (condition, inner)) in arms.iter().enumerate() {
                    let statements = self.list(inner);
                    let is_one_if = matches!(inner[..], [Node::Choice("", _)])
                        && statements.starts_with("if ")
                        && statements.len() <= PIECE_BYTES;
                    let inner = indent(&statements);
                    match position {
                        0 => text += &format!("if {condition} then{inner}"),
                        _ if position + 1 < arms.len() => text += &format!("\nelseif {condition} then{inner}"),
                        _ if inner.is_empty() => {}
                        _ if is_one_if => return Some(format!("{text}\nelse{statements}")),
                        _ => text += &format!("\nelse{inner}"),
                    }
                }
                text + "\nend"
            }
        })
    }
}
