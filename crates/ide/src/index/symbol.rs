//! Things that have names, and the places that name them.

use std::sync::Arc;

use etho_compiler::ir::Span;

/// Marks, in a [`Choice::text`], a place where something is still to be typed.
pub const TAB_STOP: char = '\u{1}';

/// A declared name, a built-in one, or a word of the files' structure.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// What it is.
    pub kind: Kind,
    /// Its name, without quotes.
    pub name: String,
    /// Where its name is declared. `None` for what is part of the language.
    pub span: Option<Span>,
    /// Its type or signature, as it is written.
    pub detail: String,
    /// The language's description in Markdown, or the comment beside a declaration in plain text.
    pub about: String,
    pub(super) ty: Ty,
    /// Its parameters or fields.
    pub(super) members: Vec<Arc<Symbol>>,
    /// Where a state's machine, or an agent's test, starts.
    pub(super) within: Option<Span>,
    /// Declarations of one name and kind that agree in this are one thing to a behavior that sees both: one replaces
    /// the other, or they are variants of equal enums.
    pub(super) joins: Option<Arc<str>>,
}

/// The kinds of [`Symbol`], and of the items of an outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "`Kind::word` spells each out")]
pub enum Kind {
    Param,
    Input,
    Var,
    Shared,
    Action,
    Command,
    Query,
    Tree,
    Def,
    Enum,
    Record,
    Event,
    Token,
    Curve,
    ActionSet,
    State,
    PlanAction,
    Goal,
    UtilityOption,
    Test,
    Agent,
    Parameter,
    Element,
    Local,
    Member,
    Variant,
    Function,
    Statement,
    Value,
    Type,
    Keyword,
    Warning,
    Node,
    Field,
    Setting,
    File,
    Folder,
}

/// As much of a type as tells which fields and variants go with it.
#[derive(Clone, Debug, Default)]
pub(super) enum Ty {
    #[default]
    Other,
    Vec3,
    /// A record or a named enum.
    Named(String),
    Enum(Vec<Arc<Symbol>>),
    List(Box<Ty>),
    /// That of the elements of the list with this name.
    ElementOf(String),
    /// That of the key, def, query or record with this name.
    ValueOf(String),
    /// That of this expression of a def.
    Def(Arc<str>),
}

/// A place where a name stands.
#[derive(Clone, Debug)]
pub struct NameRef {
    /// What is written.
    pub name: String,
    /// Where, without quotes.
    pub span: Span,
    /// Whether the name is declared here.
    pub declares: bool,
    /// What it stands for. There are several if one replaces another, or a test speaks of several behaviors.
    pub targets: Vec<Arc<Symbol>>,
    /// All that could stand here, the most likely first.
    pub choices: Vec<Choice>,
    /// Ways to declare the name so that it can stand here: a top-level field, and the entry to add to it.
    pub declarations: Vec<(&'static str, String)>,
}

/// Something that could stand at a [`NameRef`].
#[derive(Clone, Debug)]
pub struct Choice {
    /// What it is.
    pub symbol: Arc<Symbol>,
    /// What to write for it, with quotes, escapes and brackets as its place needs them, and with [`TAB_STOP`]s.
    pub text: String,
}

impl Symbol {
    pub(super) fn new(kind: Kind, name: &str) -> Self {
        let (detail, about, ty, members) = Default::default();
        Self { kind, name: name.to_owned(), span: None, detail, about, ty, members, within: None, joins: None }
    }
}

impl NameRef {
    pub(super) fn new(name: &str, span: Span) -> Self {
        let (targets, choices, declarations) = Default::default();
        Self { name: name.to_owned(), span, declares: false, targets, choices, declarations }
    }
}

impl Kind {
    pub(super) const KEYS: &[Self] = &[Self::Param, Self::Input, Self::Var, Self::Shared];

    /// What the manual calls it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Param => "param",
            Self::Input => "input",
            Self::Var => "var",
            Self::Shared => "shared key",
            Self::Action => "action",
            Self::Command => "command",
            Self::Query => "query",
            Self::Tree => "tree",
            Self::Def => "def",
            Self::Enum => "enum",
            Self::Record => "record",
            Self::Event => "event",
            Self::Token => "token",
            Self::Curve => "curve",
            Self::ActionSet => "action set",
            Self::State => "state",
            Self::PlanAction => "planner action",
            Self::Goal => "goal",
            Self::UtilityOption => "option",
            Self::Test => "test",
            Self::Agent => "agent",
            Self::Parameter => "parameter",
            Self::Element => "element",
            Self::Local => "bound name",
            Self::Member | Self::Field => "field",
            Self::Variant => "variant",
            Self::Function => "function",
            Self::Statement => "statement",
            Self::Value | Self::Setting => "value",
            Self::Type => "type",
            Self::Keyword => "keyword",
            Self::Warning => "warning",
            Self::Node => "node",
            Self::File => "file",
            Self::Folder => "folder",
        }
    }

    /// Whether its name may be any text. The others are spelt as names in expressions are.
    pub fn is_free_text(self) -> bool {
        use Kind::*;
        matches!(self, Event | Token | Curve | ActionSet | State | PlanAction | Goal | UtilityOption | Agent)
    }

    /// Whether the members of a squad share it by its name alone, wherever each of them declares it.
    pub(super) fn is_matched_in_squad(self) -> bool {
        matches!(self, Self::Shared | Self::Event | Self::Token)
    }

    /// Keys are one set of names, whoever writes them.
    pub(super) fn is_like(self, other: Self) -> bool {
        self == other || (Self::KEYS.contains(&self) && Self::KEYS.contains(&other))
    }
}
