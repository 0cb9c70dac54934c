//! Tells the RON and JSON of other programs from etho's files, even from ones with mistakes.

use etho_syntax::{Form, Notation, SyntaxNode, Tree};

use super::{FileKind, FileSchema, Name, ValueType, parse_with_recovery};
use crate::ir::Type;
use crate::suggest::nearest;
use crate::{ast, limits};

/// The bytes by which a file is judged if it cannot be parsed as a whole.
const BEGINNING: usize = 256 << 10;
/// Top-level fields of ours that say nothing, since all kinds of files have them.
const COMMON_FIELDS: [&str; 4] = ["$schema", "name", "version", "about"];
const NOTHING_DECLARED: &str = "it has no nodes and no declarations";
const BEVY_SCENE: &str = "it is a Bevy scene";

/// Why a file is plainly not etho's, if it is not.
pub(super) fn foreign(name: Name, bytes: &[u8]) -> Option<&'static str> {
    let is_huge = bytes.len() > limits::FILE_BYTES;
    let bytes = if is_huge { &bytes[..BEGINNING] } else { bytes };
    let text = etho_syntax::decode_lossy(bytes);
    // Most of etho's files show it by an action or by steps, and are spared a second parse.
    let marks = if name.test { ["steps: [", "\"steps\": ["] } else { ["Do(\"", "{\"Do\": \""] };
    if text.contains(marks[usize::from(name.notation == Notation::Json)]) && !text.contains("json-schema.org") {
        return None;
    }
    let beginning = &text[..text.floor_char_boundary(BEGINNING)];
    let parsed = Tree::parse(0, text.as_str().into(), name.notation).ok().or_else(|| {
        let (cut_short, _) = beginning.rsplit_once(',').filter(|_| bytes.len() >= BEGINNING)?;
        parse_with_recovery(0, cut_short.into(), name.notation).filter(Tree::has_only_punctuation_repairs)
    });
    match (parsed, name.kind()) {
        (Some(parsed), _) if is_named_like_bevy_scene(name) && parsed.root().written("entities").is_some() => {
            Some(BEVY_SCENE)
        }
        (Some(parsed), FileKind::Source) => by_values(parsed.root(), name.notation, is_huge),
        (Some(parsed), kind) => test_or_scene(parsed.root(), kind),
        (None, FileKind::Source) => by_words(name, beginning, is_huge),
        (None, _) => None,
    }
}

/// Judges a file that is named like a source and is well formed.
fn by_values(root: SyntaxNode, notation: Notation, is_huge: bool) -> Option<&'static str> {
    if root.written("etho_manifest").is_some() {
        return Some("it is a game's manifest");
    }
    if let Some(schema) = root.written("$schema").map(SyntaxNode::content) {
        if schema.contains("json-schema.org") {
            return Some("it is a JSON Schema");
        }
        if schema.ends_with("source.schema.json")
            || schema.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "etho")
        {
            return None;
        }
    }
    if holds_behavior(root, notation) || root.entries().any(|(key, value)| declares(&key.content(), value)) {
        return None;
    }
    if root.written("extends").is_some_and(|base| base.content().starts_with('@')) {
        return Some("it extends a package");
    }
    // A `tsconfig.json` extends a JSON file too, but has no name and declares nothing.
    let has_own_field =
        ["name", "about", "params", "inputs", "vars", "trees", "curves"].iter().any(|key| root.written(key).is_some());
    if has_own_field && root.written("extends").is_some_and(|base| Name::of(&base.content()).is_some()) {
        return None;
    }
    match (notation, root.form()) {
        (_, Form::Map | Form::Struct) => {}
        (Notation::Json, _) => return Some("it is not a JSON object"),
        (Notation::Ron, _) if root.children().next().is_none() && root.form() != Form::List => return None,
        (Notation::Ron, _) => return Some(NOTHING_DECLARED),
    }
    let keys = root.entries().map(|(key, _)| key.content()).filter(|key| !COMMON_FIELDS.contains(&&**key));
    let (ours, others): (Vec<_>, Vec<_>) = keys.partition(|key| is_near(key, source_fields()));
    let package_version = root.written("version").is_some_and(|version| version.content().contains('.'));
    // Of a huge file only the first fields have been seen, so they prove nothing by their number.
    let is_ours =
        if ours.is_empty() { others.is_empty() && !package_version } else { ours.len() > others.len() && !is_huge };
    (!is_ours).then_some(NOTHING_DECLARED)
}

/// Judges a file that is named like a test file or a scene, as `tsconfig.test.json` and other engines' scenes are.
fn test_or_scene(root: SyntaxNode, kind: FileKind) -> Option<&'static str> {
    let own: &[&str] = if kind == FileKind::Test { &["behavior", "tests", "steps"] } else { &["spawns", "teams"] };
    let scene_settings = ["map", "seed", "seconds", "tick_rate", "tests"];
    let has_own = |value: SyntaxNode| value.entries().any(|(key, _)| is_near(&key.content(), own.iter().copied()));
    let is_other = |key: &str| !is_near(key, COMMON_FIELDS.into_iter().chain(scene_settings));
    let is_foreign = root.entries().any(|(key, _)| is_other(&key.content()))
        && !has_own(root)
        && !root.descendants().any(|value| value.written("steps").is_some() || names_behavior(value));
    is_foreign.then_some("it names no behavior")
}

/// Judges a file that is named like a source and is not well formed. Any word of etho's keeps it from being skipped.
fn by_words(name: Name, text: &str, is_huge: bool) -> Option<&'static str> {
    let is_json = name.notation == Notation::Json;
    if is_json && text.trim().is_empty() {
        return Some("it is empty");
    } else if is_named_like_bevy_scene(name) {
        return Some(BEVY_SCENE);
    }
    let words = |text| str::split(text, |letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
    let before_colons = text.split_inclusive(':').filter(|part| part.ends_with(':'));
    let keys = before_colons.filter_map(|part| words(part).rfind(|word| !word.is_empty()));
    let keys: Vec<&str> = keys.filter(|key| !is_near(key, COMMON_FIELDS)).collect();
    let is_field = |word: &str| !COMMON_FIELDS.contains(&word) && source_fields().any(|field| field == word);
    if keys.iter().any(|key| is_near(key, source_fields())) || words(text).any(|word| word == "Do" || is_field(word)) {
        return None;
    }
    (!keys.is_empty() || (is_json && (text.trim_start().starts_with('[') || is_huge && !text.contains('{'))))
        .then_some(NOTHING_DECLARED)
}

fn is_named_like_bevy_scene(name: Name) -> bool {
    name.notation == Notation::Ron && name.stem.to_ascii_lowercase().ends_with(".scn")
}

fn source_fields() -> impl Iterator<Item = &'static str> + Clone {
    let fields = if let ValueType::Struct(fields) = &FileSchema::of_source().root { &fields[..] } else { &[] };
    fields.iter().map(|field| field.name.as_str())
}

/// Whether a word is one of these, or a slip away from one.
fn is_near<'a>(word: &str, names: impl IntoIterator<Item = &'a str> + Clone) -> bool {
    names.clone().into_iter().any(|name| name == word) || nearest(word, names).is_some()
}

/// Whether nodes are written anywhere in it, or it is a test file or a scene under a wrong name.
fn holds_behavior(root: SyntaxNode, notation: Notation) -> bool {
    // Other programs have `Idle`, `Random(1, 5)` and `{"Timeout": 30}` too, so a node's name alone is no evidence.
    let is_nested =
        |node: SyntaxNode| node.descendants().skip(1).any(|it| is_node(it) && it.bytes() != node.tag().bytes());
    let is_call = |node: SyntaxNode| {
        ["Do", "Check"].contains(&&*node.tag().content())
            && node.form() != Form::Text
            && node.payload().form() == Form::Text
    };
    let has_field = |node: SyntaxNode| {
        ["when", "run", "states", "options", "goals"].iter().any(|field| node.payload().written(field).is_some())
    };
    let counts = |node: SyntaxNode| is_call(node) || is_nested(node) || has_field(node);
    let is_bare_node = match notation {
        Notation::Json => root.form() == Form::Map && is_node(root) && root.payload().form() != Form::Map,
        Notation::Ron => is_node(root) || is_node(root.payload()),
    };
    is_bare_node || root.descendants().any(|value| names_behavior(value) || (is_node(value) && counts(value)))
}

fn names_behavior(value: SyntaxNode) -> bool {
    value.written("behavior").is_some_and(|path| Name::of(&path.content()).is_some())
}

/// Whether it is a variant, a text or an object with one key that is named like a node.
fn is_node(value: SyntaxNode) -> bool {
    let name = value.tag().content();
    name.starts_with(char::is_uppercase)
        && (value.form() != Form::Map || value.entries().nth(1).is_none())
        && FileSchema::of_source().nodes().any(|node| node == name)
}

/// As [`is_declaration`], but also for trees, curves, and keys whose type is misspelt.
fn declares(key: &str, value: SyntaxNode) -> bool {
    let any_value = |test: &dyn Fn(SyntaxNode) -> bool| value.entries().any(|(_, value)| test(value));
    let is_type = |ty: SyntaxNode| {
        let types = Type::WORDS.into_iter().chain(["list", "enum"]);
        ty.form() == Form::Text && ty.content().split(['(', ' ', '=']).next().is_some_and(|word| is_near(word, types))
    };
    is_declaration(key, value)
        || (is_near(key, ["trees"]) && any_value(&is_node))
        || (key == "curves" && any_value(&|curve| curve.tag().content().starts_with(char::is_uppercase)))
        || (is_near(key, ["params", "inputs", "vars", "shared"]) && any_value(&is_type))
}

/// Whether a top-level entry is one that only a behavior would have, allowing for a slip in its key.
pub fn is_declaration(key: &str, value: SyntaxNode) -> bool {
    let near = |names: &[&'static str]| is_near(key, names.iter().copied());
    let looks_like_node = |name: &str| is_near(name, Vec::from_iter(FileSchema::of_source().nodes()));
    let is_key = |(_, value): (SyntaxNode, SyntaxNode)| {
        ast::key_declaration(&value.content()).is_ok_and(|key| !matches!(key.ty.kind, ast::TypeKind::Named(_)))
    };
    let holds_strings = value.form() == Form::List && value.children().all(|item| item.form() == Form::Text);
    near(&["think_every", "max_events", "action_sets"])
        || (near(&["root"]) && looks_like_node(&value.tag().content()))
        || (near(&["actions", "commands", "queries", "events", "records", "use"]) && holds_strings)
        || (near(&["behavior"]) && Name::of(&value.content()).is_some())
        || (near(&["extends"]) && value.content().to_ascii_lowercase().ends_with(".ron"))
        || (near(&["params", "inputs", "vars", "shared"]) && value.entries().any(is_key))
}
