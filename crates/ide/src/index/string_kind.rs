//! What the strings of each field hold.

use super::Kind;
use super::symbol::Ty;
use etho_compiler::FileKind;

/// The syntax of what a string holds.
#[derive(Clone)]
pub(super) enum StringKind {
    Expression,
    Statement,
    /// What a `Do` holds: a statement, or the call of an action or a tree.
    Run,
    /// An assignment to a key of one of these kinds.
    Assignment(&'static [Kind]),
    /// `f in foes`.
    Binding,
    /// `name = expression`.
    Definition,
    /// A key's type and default. The key has this type.
    KeyType(Ty),
    /// The signature of something of this kind.
    Signature(Kind),
    /// Just the name of something of these kinds.
    Name(&'static [Kind]),
    /// An entry of `on`.
    Pattern,
    Path,
    /// An event with its payload.
    Event,
    /// An entry of a test's `expect`.
    Expected,
    /// What the action or query of this name answers in a test.
    Answer(String),
    /// A scene's `doing`: an action's name, perhaps with the arena's words after it.
    Doing,
    /// A step of a plan: `chop`, or `chop(#3)`.
    Step,
}

/// What the strings in `field` hold, or the keys if it is a map. `owner` is the name of a struct or variant of the
/// model, and is empty at the top level; `field` is empty for what a variant holds without a name.
pub(super) fn holds(file: FileKind, owner: &str, field: &str) -> Option<StringKind> {
    use FileKind::{Scene, Source, Test};
    Some(match (file, owner, field) {
        (Source, "", "use" | "extends") | (Test | Scene, _, "behavior") => StringKind::Path,
        (Source, "", "allow") => StringKind::Name(&[Kind::Warning]),
        (Source, "Check" | "WaitUntil", "")
        | (Source, "Claim", "key")
        | (Source, "Consideration", "of")
        | (Source, _, "when" | "needs" | "want") => StringKind::Expression,
        (Source, "Do", "") => StringKind::Run,
        (Source, "Curve", "") => StringKind::Name(&[Kind::Curve]),
        (Source, _, "enter" | "exit" | "do") => StringKind::Statement,
        (Source, _, "effects") => StringKind::Assignment(&[Kind::Input, Kind::Var]),
        (Source, _, "bind") => StringKind::Definition,
        (Source, _, "each") => StringKind::Binding,
        (Source, _, "initial" | "to") | (Test, _, "states") | (Scene, _, "state") => StringKind::Name(&[Kind::State]),
        (Source, _, "on") => StringKind::Pattern,
        (Source, _, "token") => StringKind::Name(&[Kind::Token]),
        (Source, _, "sets") => StringKind::Name(&[Kind::ActionSet]),
        (Test, _, "params") => StringKind::Assignment(&[Kind::Param]),
        (Test, _, "set") => StringKind::Assignment(&[Kind::Input, Kind::Var, Kind::Shared]),
        (Test, _, "send") => StringKind::Event,
        (Test, _, "answer") => StringKind::Name(&[Kind::Action, Kind::Query]),
        (Test, _, "expect") => StringKind::Expected,
        (Test, _, "plan") => StringKind::Step,
        (Test, _, "despawn" | "of") => StringKind::Name(&[Kind::Agent]),
        (Test | Scene, _, "check") | (Test, _, "until") => StringKind::Expression,
        (Scene, _, "params" | "lists") => StringKind::Name(&[Kind::Param]),
        (Scene, _, "inputs" | "input") => StringKind::Name(&[Kind::Input]),
        (Scene, _, "actions") => StringKind::Name(&[Kind::Action]),
        (Scene, _, "commands") => StringKind::Name(&[Kind::Command]),
        (Scene, _, "queries") => StringKind::Name(&[Kind::Query]),
        (Scene, _, "events" | "event") => StringKind::Name(&[Kind::Event]),
        (Scene, _, "doing") => StringKind::Doing,
        _ => return None,
    })
}

/// The top-level fields of a source that declare names.
const DECLARING: [(&str, Kind); 15] = [
    ("params", Kind::Param),
    ("inputs", Kind::Input),
    ("vars", Kind::Var),
    ("shared", Kind::Shared),
    ("enums", Kind::Enum),
    ("defs", Kind::Def),
    ("records", Kind::Record),
    ("actions", Kind::Action),
    ("commands", Kind::Command),
    ("queries", Kind::Query),
    ("events", Kind::Event),
    ("trees", Kind::Tree),
    ("tokens", Kind::Token),
    ("curves", Kind::Curve),
    ("action_sets", Kind::ActionSet),
];

/// What a top-level field of a source declares.
pub(super) fn declared_in(field: &str) -> Option<Kind> {
    DECLARING.iter().find(|(name, _)| *name == field).map(|(_, kind)| *kind)
}

/// The top-level field that declares a kind of name.
pub(super) fn field_of(kind: Kind) -> Option<&'static str> {
    DECLARING.iter().find(|(_, declared)| *declared == kind).map(|(name, _)| *name)
}

/// What the `name` of a struct of the model names.
pub(super) fn named_by(owner: &str) -> Option<Kind> {
    Some(match owner {
        "State" => Kind::State,
        "PlanAction" => Kind::PlanAction,
        "Goal" => Kind::Goal,
        "UtilityOption" => Kind::UtilityOption,
        "Test" => Kind::Test,
        "Agent" => Kind::Agent,
        _ => return None,
    })
}
