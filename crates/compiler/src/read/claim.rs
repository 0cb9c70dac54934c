//! Tells whether a file that an editor has opened is etho's at all.

use super::foreign::{is_declaration, tag};
use super::{FileKind, FileSchema, Form, Name, Notation, SyntaxNode, ValueType, decode, outline_anyway};
use crate::suggest::nearest;
use crate::{limits, sources};

/// No file of ours has as many top-level fields.
const FIELDS: usize = 64;

/// Whose a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Its fields show that it is etho's, even if it has mistakes.
    Ours,
    /// RON with too little in it to tell.
    Open,
    /// Anything else.
    Foreign,
}

/// Tells whose a file is. An editor opens the files of other programs too, so unlike [`file_kind`](super::file_kind)
/// this asks for evidence: some if all its top-level fields are etho's, and more if only most are.
pub fn claim(path: &str, bytes: &[u8], scenes: &FileSchema) -> Claim {
    let Some(name) = Name::of(path).filter(|_| bytes.len() <= limits::FILE_BYTES) else { return Claim::Foreign };
    let text = decode(bytes.to_vec()).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned());
    let undecided = |is_open| if is_open && name.notation == Notation::Ron { Claim::Open } else { Claim::Foreign };
    let Some(outline) = outline_anyway(0, &text.as_str().into(), name.notation) else {
        return undecided(!text.contains(['(', '[', '{']));
    };
    let (root, kind) = (outline.root(), name.kind());
    let ValueType::Struct(fields) = &FileSchema::of_kind(kind, scenes).root else { return Claim::Foreign };
    let names = || fields.iter().map(|field| field.name.as_str());
    let (mut count, mut foreign, mut evidence) = (0, 0, 0);
    for (key, value) in root.entries().take(FIELDS) {
        let key = key.content();
        // A field may be half typed, or stand for one that is missing. Our `version` is a number.
        let is_ours = key == "_" || names().any(|name| name.starts_with(&*key)) || nearest(&key, names()).is_some();
        foreign += usize::from(!is_ours || (key == "version" && value.form() == Form::Text));
        evidence += weight(kind, &key, value);
        count += 1;
    }
    if foreign * 2 < count && evidence > usize::from(foreign > 0) {
        return Claim::Ours;
    }
    let is_blank = root.form() == Form::Word || (root.name().is_empty() && root.children().count() <= 1);
    undecided(root.form() != Form::List && foreign == 0 && (root.form() == Form::Struct || is_blank))
}

/// 2 for a top-level entry that only a file of ours would have, and 1 for one that others may have too.
fn weight(kind: FileKind, key: &str, value: SyntaxNode) -> usize {
    let is_path = |path: SyntaxNode| Name::of(&path.content()).is_some();
    let is_node =
        |node: SyntaxNode| tag(node).content().starts_with(char::is_uppercase) && is_declaration("root", node);
    let schemas = ["source.schema.json", "test.schema.json", "scene.schema.json"];
    match (kind, key) {
        (_, "$schema") => usize::from(schemas.contains(&sources::split(&value.content()).1)),
        (FileKind::Test, "behavior") => 1 + usize::from(is_path(value)),
        (FileKind::Test, "tests") => usize::from(value.children().any(|test| test.written("steps").is_some())),
        (FileKind::Scene, "spawns" | "teams") => 1,
        (FileKind::Test | FileKind::Scene, _) => 0,
        (_, "think_every" | "action_sets") => 2,
        (_, "trees") => 2 * usize::from(value.entries().any(|(_, node)| is_node(node))),
        (_, "curves") => {
            usize::from(value.entries().any(|(_, curve)| tag(curve).content().starts_with(char::is_uppercase)))
        }
        (_, "use") => usize::from(value.children().any(is_path)),
        // A `tsconfig.json` may be nothing but an `extends`.
        (_, "extends") => usize::from(is_declaration(key, value)),
        (_, "params" | "inputs" | "vars" | "shared" | "actions" | "commands" | "queries" | "events" | "records") => {
            usize::from(is_declaration(key, value))
        }
        _ => 2 * usize::from((key == "root" || nearest(key, ["root"]).is_some()) && is_node(value)),
    }
}
