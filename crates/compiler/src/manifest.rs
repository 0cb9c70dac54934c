//! Compares behaviors with what a game offers, as the runtime's `Manifest` writes it. It serves `etho check`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;

use crate::Session;
use crate::diagnostic::Problem;
use crate::ir::{Behavior, Key, Role, Signature, Span, Type};
use crate::suggest::{did_you_mean, excerpt};

crate::diagnostic::codes! { MANIFEST:
    BAD_MANIFEST: Error "bad-manifest",
        "The file given to `--manifest` is not a game's manifest.",
        "Have the game write it anew, from `crowd.manifest()`.",
        "";
    NOT_OFFERED: Error "not-offered",
        "A behavior calls an action, command or query that the game's manifest lacks.",
        "The game would refuse the pack when it checks its bindings. Correct the name, or add the call to the game and \
         write the manifest again.",
        "";
    OFFER_MISMATCH: Error "offer-mismatch",
        "A call or an input has other types in a behavior than in the game's manifest.",
        "The game would fail to bind it. Change the declaration or the game, so that they agree.",
        "";
    UNWRITTEN_INPUT: Warning "unwritten-input",
        "A behavior reads an input that the game's manifest lacks.",
        "The input would keep its default for ever. Correct the name, or have the game write it.",
        "";
}

const VERSION: u32 = 1;

/// Reports where the behaviors ask for something that the manifest, read from `path`, does not offer. What they declare
/// and never use may be missing from it.
pub fn compare(session: &mut Session, path: &str, bytes: Vec<u8>, behaviors: &[Arc<Behavior>]) {
    let Some(offer) = Offer::read(session, path, bytes) else { return };
    for behavior in behaviors.iter().filter(|behavior| behavior.root.is_some()) {
        let used: HashSet<Span> = behavior.declarations.iter().filter(|name| name.used).map(|name| name.span).collect();
        let declared = [&behavior.actions, &behavior.commands, &behavior.queries];
        for (calls, (noun, offered)) in declared.into_iter().zip(offer.calls()) {
            for call in calls {
                match offered.get(&call.name) {
                    Some(game) if *game != Call::of(call) => {
                        session.report(mismatch(noun, &call.name, call.span, Call::of(call).spell(), game.spell()));
                    }
                    None if used.contains(&call.span) => session.report(offer.missing(noun, call, offered)),
                    _ => {}
                }
            }
        }
        for key in behavior.keys.iter().filter(|key| key.role == Role::Input) {
            let input = Input::of(key, behavior);
            match offer.inputs.get(&key.name) {
                Some(game) if *game != input => {
                    session.report(mismatch("input", &key.name, key.span, input.spell(), game.spell()));
                }
                None if used.contains(&key.span) => {
                    let help = did_you_mean(&key.name, offer.inputs.keys().map(String::as_str));
                    let message = format!("the game does not write an input named `{}`", key.name);
                    let problem = Problem::new(&UNWRITTEN_INPUT, key.span, message);
                    session.report(problem.help("it would always have its default").maybe_help(help));
                }
                _ => {}
            }
        }
    }
}

fn mismatch(noun: &str, name: &str, span: Span, here: String, game: String) -> Problem {
    let message = format!("the {noun} `{name}` is `{here}` here, but `{}` in the game", excerpt(&game));
    Problem::new(&OFFER_MISMATCH, span, message).help("change one of them, or write the manifest again if it is old")
}

/// Read first, since a manifest of another version may have other sections.
#[derive(Deserialize)]
#[serde(expecting = "an object with `etho_manifest`")]
struct Version {
    etho_manifest: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Offer {
    #[serde(rename = "etho_manifest")]
    _version: u32,
    #[serde(default)]
    actions: BTreeMap<String, Call>,
    #[serde(default)]
    commands: BTreeMap<String, Call>,
    #[serde(default)]
    queries: BTreeMap<String, Call>,
    #[serde(default)]
    inputs: BTreeMap<String, Input>,
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields, expecting = "an object with `params`")]
struct Call {
    #[serde(default)]
    params: Vec<String>,
    result: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(untagged, expecting = "expected a type, or the types of a list's fields")]
enum Input {
    Value(String),
    List(Vec<String>),
}

impl Offer {
    fn read(session: &mut Session, path: &str, bytes: Vec<u8>) -> Option<Self> {
        let (text, offset, cause) = match etho_syntax::decode(&bytes) {
            Err(error) => (error.before, usize::MAX, error.message + "; save it as UTF-8"),
            Ok(text) => match (serde_json::from_str::<Version>(&text), serde_json::from_str::<Self>(&text)) {
                (Ok(Version { etho_manifest }), _) if etho_manifest != VERSION => {
                    (text, 0, format!("it has version {etho_manifest}, and this etho reads {VERSION}"))
                }
                (Ok(_), Ok(offer)) => return Some(offer),
                (Err(error), _) | (_, Err(error)) => {
                    let before: usize =
                        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
                    let cause = error.to_string().rsplit_once(" at line ").map(|(cause, _)| cause.to_owned());
                    (text, before + error.column().saturating_sub(1), cause.unwrap_or_default())
                }
            },
        };
        let at = offset.min(text.len()) as u32;
        let span = Span { start: at, end: at, ..session.add_text(path, &text) };
        let problem = Problem::new(&BAD_MANIFEST, span, format!("this is not a manifest that can be used: {cause}"));
        session.report(problem.help("a game writes one from `crowd.manifest()`"));
        None
    }

    fn calls(&self) -> [(&'static str, &BTreeMap<String, Call>); 3] {
        [("action", &self.actions), ("command", &self.commands), ("query", &self.queries)]
    }

    fn missing(&self, noun: &str, call: &Signature, offered: &BTreeMap<String, Call>) -> Problem {
        let other = self.calls().into_iter().find(|(_, calls)| calls.contains_key(&call.name));
        let help = other.map(|(noun, _)| format!("the game has it as its {noun}; declare it as that"));
        let help = help.or_else(|| did_you_mean(&call.name, offered.keys().map(String::as_str)));
        let problem = Problem::new(&NOT_OFFERED, call.span, format!("the game offers no {noun} named `{}`", call.name));
        problem.help("add it to the game, and write the manifest again").maybe_help(help)
    }
}

impl Call {
    fn of(signature: &Signature) -> Self {
        let params = signature.params.iter().map(|param| type_name(param.ty)).collect();
        Self { params, result: signature.result.map(type_name) }
    }

    fn spell(&self) -> String {
        let result = self.result.as_ref().map(|result| format!(" -> {result}"));
        format!("({}){}", self.params.join(", "), result.unwrap_or_default())
    }
}

impl Input {
    fn of(key: &Key, behavior: &Behavior) -> Self {
        match (key.capacity, key.ty) {
            (None, ty) => Self::Value(type_name(ty)),
            (Some(_), Type::Record(record)) => Self::List(Call::of(&behavior.records[record as usize]).params),
            (Some(_), ty) => Self::List(vec![type_name(ty)]),
        }
    }

    fn spell(&self) -> String {
        match self {
            Self::Value(ty) => ty.clone(),
            Self::List(fields) => format!("list({})", fields.join(", ")),
        }
    }
}

/// A game knows variants by name, so all enums are one type to it.
fn type_name(ty: Type) -> String {
    if let Type::Enum(_) = ty { "enum".into() } else { format!("{ty:?}").to_lowercase() }
}
