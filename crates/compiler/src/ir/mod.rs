//! A behavior after names and types are resolved: what the analyses, the diagrams and the lowering read.
//!
//! It serves the other etho crates and is not a stable interface. A value of these types is always well formed:
//! every index is in range, every expression is typed, and trees are expanded in place.

mod answers;
mod expr;
mod kind;
mod node;
mod subject;

use std::collections::{HashMap, HashSet};

pub use crate::model::{Combine, Pick};
use crate::read::{SourceFiles, StringSpans};
use crate::typing::find;
pub use answers::{Answers, Outcomes};
pub use etho_format::{Curve, Role, StateKind, Update};
pub use etho_syntax::Span;
pub use expr::{Binary, Expr, ExprKind, Fold, Function, Literal, RunAnswer, Statement, StatementKind, Unary};
pub use kind::{Category, Contents, Facts, Keyword, NodeKind};
pub use node::{
    Choice, Consideration, Each, Effect, Goal, Machine, Node, PlanAction, Planner, State, Transition, Trigger, Utility,
    UtilityOption,
};
pub use subject::{Member, Subject};

/// One source with all that it uses or extends. Each list of declarations is sorted by name, so that neither the
/// order of a map nor the file's format shows in the pack.
#[derive(Clone, Debug, Default)]
pub struct Behavior {
    pub name: String,
    pub about: String,
    pub span: Span,
    /// Seconds; zero means every tick.
    pub think_every: f32,
    pub max_events: u32,
    /// The variants of each distinct enum type.
    pub enums: Vec<Vec<String>>,
    pub records: Vec<Signature>,
    /// A key that is a record is here as one key for each field, named `key.field`.
    pub keys: Vec<Key>,
    pub record_keys: Vec<RecordKey>,
    pub defs: Vec<Def>,
    /// By the [`Expr::address`] of what a def was expanded to.
    pub def_uses: HashMap<usize, DefUse>,
    pub actions: Vec<Signature>,
    pub commands: Vec<Signature>,
    pub queries: Vec<Signature>,
    pub events: Vec<Signature>,
    pub tokens: Vec<Token>,
    /// The names bound by `f in list` and by `Let`, one for each place that binds one after expansion.
    pub locals: Vec<Local>,
    /// `None` in a library.
    pub root: Option<Node>,
    /// The codes in its file's `allow`, and in those of the files that it extends.
    pub allow: Vec<String>,
    /// All that is declared but enums and records, including what expansion leaves no trace of.
    pub declarations: Vec<Declaration>,
    /// The strings in disabled parts, and the words in those.
    pub disabled_names: HashSet<String>,
    /// How it is written.
    pub files: SourceFiles,
}

impl Behavior {
    /// Whether a disabled part may use this name. Of an event or a record's field, the part before any dot counts.
    pub fn is_named_in_disabled(&self, name: &str) -> bool {
        [name, name.split('.').next().unwrap_or(name)].iter().any(|name| self.disabled_names.contains(*name))
    }

    /// The key of this name, or the fields of the record key that has it.
    pub fn keys_named(&self, name: &str) -> Vec<u32> {
        match find(&self.record_keys, name) {
            Some((_, key)) => key.fields.clone(),
            None => Vec::from_iter(find(&self.keys, name).map(|(key, _)| key)),
        }
    }

    /// The key that an expression of a record type names, if it names one.
    pub fn record_key(&self, expr: &Expr) -> Option<&RecordKey> {
        let fields = expr.holders();
        self.record_keys.iter().find(|key| key.fields == fields && Type::Record(key.record) == expr.ty)
    }

    /// The type and range of each field of a record, or else of the plain value that has this type and range.
    pub fn fields(&self, ty: Type, range: Option<(f64, f64)>) -> Vec<(Type, Option<(f64, f64)>)> {
        let Type::Record(record) = ty else { return vec![(ty, range)] };
        self.records[record as usize].params.iter().map(|field| (field.ty, field.range)).collect()
    }
}

/// A declared name.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub name: String,
    pub span: Span,
    /// Its file has no `root`, of its own or inherited.
    pub in_library: bool,
    /// Something names it, if only a tree that is itself unused.
    pub used: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclarationKind {
    Key,
    Enum,
    Record,
    Def,
    Action,
    Command,
    Query,
    Event,
    Tree,
    Token,
    Curve,
    ActionSet,
}

/// The type of a value. A list is not a value: it is a key with a [`Key::capacity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    Float,
    Vec3,
    Entity,
    Text,
    Moment,
    /// An index into [`Behavior::enums`].
    Enum(u32),
    /// An index into [`Behavior::records`].
    Record(u32),
}

impl Type {
    /// The types that are written as one word of the language.
    pub const PLAIN: [Self; 7] =
        [Self::Bool, Self::Int, Self::Float, Self::Vec3, Self::Entity, Self::Text, Self::Moment];
    /// The words for those.
    pub const WORDS: [&str; 7] = ["bool", "int", "float", "vec3", "entity", "text", "moment"];

    /// Whether elements that share a first field are different things if they differ in a field of this type.
    pub fn tells_twins_apart(self) -> bool {
        matches!(self, Self::Enum(_) | Self::Text | Self::Entity)
    }
}

/// A blackboard key.
#[derive(Clone, Debug)]
pub struct Key {
    pub name: String,
    pub role: Role,
    /// For a list, the type of its elements.
    pub ty: Type,
    /// `Some` for a list.
    pub capacity: Option<u32>,
    /// Both ends included. Exact for ints and for 32-bit floats.
    pub range: Option<(f64, f64)>,
    /// What it starts as, written or implied. `None` only for a list.
    pub default: Option<Literal>,
    /// The fields of the elements that a list starts with, one after another.
    pub default_elements: Vec<Literal>,
    pub span: Span,
}

/// A key that is a record.
#[derive(Clone, Debug)]
pub struct RecordKey {
    pub name: String,
    /// An index into [`Behavior::records`].
    pub record: u32,
    /// The key of each field, in the record's order.
    pub fields: Vec<u32>,
}

/// A named expression. It is kept as written, and typed anew at each use.
#[derive(Clone, Debug)]
pub struct Def {
    pub signature: Signature,
    pub(crate) body: crate::ast::Expr,
    pub(crate) spans: StringSpans,
}

/// A use of a def, so that it can be shown as it is written.
#[derive(Clone, Debug)]
pub struct DefUse {
    /// An index into [`Behavior::defs`].
    pub def: u32,
    pub args: Vec<Expr>,
    /// What it stands for.
    pub value: Expr,
}

/// An action, command, query, event or record.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    /// Of a record type only for a tree or a def.
    pub params: Vec<Param>,
    /// `Some` for a query.
    pub result: Option<Type>,
    pub span: Span,
}

/// A parameter, or a field of an event or record.
#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub ty: Type,
    pub range: Option<(f64, f64)>,
    /// Written `out name: type`, on actions and commands: the argument is a var, which the game may set.
    pub output: bool,
}

/// A kind of token and how many of it a squad has.
#[derive(Clone, Debug)]
pub struct Token {
    pub name: String,
    pub count: u32,
    pub span: Span,
}

/// A name that stands for an element of a list, or for a value of a `Let`.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    /// The list's key, or [`Local::NO_LIST`].
    pub list: u32,
    /// What follows `where`. Elements for which it is false count as absent from the list.
    pub filter: Option<Expr>,
    pub span: Span,
}

impl Local {
    pub const NO_LIST: u32 = u32::MAX;
}
