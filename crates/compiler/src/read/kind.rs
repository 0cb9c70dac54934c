//! Tells what a file is from its name and, for JSON, from a look inside.

use super::outline::Form;
use super::shape::Shape;
use super::{Place, Shapes, decode, scan};
use crate::suggest::nearest;
use crate::{limits, sources, syntax};

/// What a file in a folder is to etho.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A behavior or a library, or something that may be one with mistakes in it.
    Source,
    /// A `.test.ron` or `.test.json` file.
    Test,
    /// A `.scene.ron` or `.scene.json` file, which sets a stage for behaviors.
    Scene,
    /// JSON that is plainly something else, with the reason in a few words.
    Foreign(&'static str),
    /// Neither RON nor JSON.
    Other,
}

/// Tells what a file is, so that a tool can pass over the `package.json` in a folder of behaviors. When in doubt it
/// answers [`FileKind::Source`], so that a behavior with a typo is reported and not skipped.
pub fn file_kind(path: &str, bytes: &[u8]) -> FileKind {
    match Name::of(path) {
        None => FileKind::Other,
        Some(name) if name.kind() != FileKind::Source => name.kind(),
        Some(Name { notation: Notation::Ron, .. }) => FileKind::Source,
        Some(_) if bytes.len() > limits::FILE_BYTES => FileKind::Source,
        Some(_) => {
            let outline = decode(bytes.to_vec()).ok().and_then(|text| scan::scan(0, text.into(), Notation::Json).ok());
            outline.and_then(|(outline, _)| foreign(outline.root())).map_or(FileKind::Source, FileKind::Foreign)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Ron,
    Json,
}

/// The parts of `guard.test.ron`.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub stem: &'a str,
    pub test: bool,
    pub notation: Notation,
}

impl<'a> Name<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let (stem, extension) = sources::split(path).1.rsplit_once('.')?;
        let notation = match extension.to_ascii_lowercase().as_str() {
            "ron" => Notation::Ron,
            "json" => Notation::Json,
            _ => return None,
        };
        let test = stem.rsplit_once('.').is_some_and(|(_, mark)| mark.eq_ignore_ascii_case("test"));
        Some(Self { stem, test, notation })
    }

    /// What the name alone says.
    pub fn kind(self) -> FileKind {
        match self.stem.to_ascii_lowercase().ends_with(".scene") {
            _ if self.test => FileKind::Test,
            true => FileKind::Scene,
            false => FileKind::Source,
        }
    }
}

fn foreign(root: Place) -> Option<&'static str> {
    if root.written("etho_manifest").is_some() {
        return Some("it is a game's manifest");
    }
    if let Some(schema) = root.written("$schema").map(Place::content) {
        if schema.contains("json-schema.org") {
            return Some("it is a JSON Schema");
        }
        if schema.ends_with("source.schema.json")
            || schema.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "etho")
        {
            return None;
        }
    }
    if root.descendants().any(is_node) || root.entries().any(|(key, value)| is_declaration(&key.content(), value)) {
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
    if root.form() != Form::Map {
        return Some("it is not a JSON object");
    }
    let Shape::Struct(fields) = &Shapes::of_source().root else { return None };
    let names = || fields.iter().map(|field| field.name.as_str());
    let is_ours = |key: &str| names().any(|name| name == key) || nearest(key, names()).is_some();
    let package_version = root.written("version").is_some_and(|version| version.content().contains('.'));
    let all_ours = root.entries().all(|(key, _)| is_ours(&key.content()));
    (package_version || !all_ours).then_some("it has no nodes and no declarations")
}

/// Where a node's kind is written.
pub(super) fn tag(node: Place) -> Place {
    node.entries().next().filter(|_| node.form() == Form::Map).map_or(node, |(tag, _)| tag)
}

/// Whether it is an object with one key that names a node.
fn is_node(place: Place) -> bool {
    let mut entries = place.entries();
    let (Some((key, _)), None) = (entries.next(), entries.next()) else { return false };
    let key = key.content();
    key.starts_with(char::is_uppercase) && Shapes::of_source().nodes().any(|node| node == key)
}

/// Whether a top-level entry is one that only a behavior would have, allowing for a slip in its key.
pub(super) fn is_declaration(key: &str, value: Place) -> bool {
    let near = |names: &[&'static str]| names.contains(&key) || nearest(key, names.iter().copied()).is_some();
    let looks_like_node = |name: &str| {
        let nodes = || Shapes::of_source().nodes();
        nodes().any(|node| node == name) || nearest(name, nodes()).is_some()
    };
    let is_key = |(_, value): (Place, Place)| {
        syntax::key_declaration(&value.content()).is_ok_and(|key| !matches!(key.ty.kind, syntax::TypeKind::Record(_)))
    };
    let holds_strings = value.form() == Form::List && value.children().all(|item| item.form() == Form::Text);
    near(&["think_every", "max_events", "action_sets"])
        || (near(&["root"]) && looks_like_node(&tag(value).content()))
        || (near(&["actions", "commands", "queries", "events", "records", "use"]) && holds_strings)
        || (near(&["behavior"]) && Name::of(&value.content()).is_some())
        || (near(&["extends"]) && value.content().to_ascii_lowercase().ends_with(".ron"))
        || (near(&["params", "inputs", "vars", "shared"]) && value.entries().any(is_key))
}
