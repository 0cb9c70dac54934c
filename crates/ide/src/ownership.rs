//! Tells whether a file that an editor has opened is etho's at all.

use etho_compiler::read::{Name, ValueType, is_declaration, parse_with_recovery};
use etho_compiler::suggest::nearest;
use etho_compiler::{FileKind, Sources, limits, split_path};
use etho_syntax::{Form, Notation, SyntaxNode};

use crate::schema_of;

/// How many top-level fields are looked at. No file of etho's has as many.
const FIELDS: usize = 64;

/// Whose a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// Its fields show that it is etho's, even if it has mistakes.
    Ours,
    /// RON with too little in it to tell.
    Undecided,
    /// Anything else.
    Foreign,
}

/// Tells whose a file is. An editor opens the files of other programs too, so unlike [`etho_compiler::file_kind`]
/// this asks for evidence: some if all its top-level fields are etho's, and more if only most are.
pub fn ownership(sources: &dyn Sources, path: &str) -> Ownership {
    let Ok(bytes) = sources.read(path) else { return Ownership::Foreign };
    let Some(name) = Name::of(path).filter(|_| bytes.len() <= limits::FILE_BYTES) else { return Ownership::Foreign };
    let text = etho_syntax::decode_lossy(&bytes);
    let undecided =
        |is_open| if is_open && name.notation == Notation::Ron { Ownership::Undecided } else { Ownership::Foreign };
    let Some(tree) = parse_with_recovery(0, text.as_str().into(), name.notation) else {
        return undecided(!text.contains(['(', '[', '{']));
    };
    let (root, kind) = (tree.root(), name.kind());
    let ValueType::Struct(fields) = &schema_of(kind).root else { return Ownership::Foreign };
    let names = || fields.iter().map(|field| field.name.as_str());
    let (mut count, mut foreign, mut evidence) = (0, 0, 0);
    for (key, value) in root.entries().take(FIELDS) {
        let key = key.content();
        // A field's name may be half typed, or missing. Our `version` is a number.
        let is_ours = names().any(|name| name.starts_with(&*key)) || nearest(&key, names()).is_some();
        foreign += usize::from(!is_ours || (key == "version" && value.form() == Form::Text));
        evidence += weight(kind, &key, value);
        count += 1;
    }
    if foreign * 2 < count && evidence > usize::from(foreign > 0) {
        return Ownership::Ours;
    }
    let is_blank = root.form() == Form::Word || (root.name().is_empty() && root.children().count() <= 1);
    undecided(root.form() != Form::List && foreign == 0 && (root.form() == Form::Struct || is_blank))
}

/// 2 for a top-level entry that only a file of ours would have, and 1 for one that others may have too.
fn weight(kind: FileKind, key: &str, value: SyntaxNode) -> usize {
    let is_path = |path: SyntaxNode| Name::of(&path.content()).is_some();
    let is_node =
        |node: SyntaxNode| node.tag().content().starts_with(char::is_uppercase) && is_declaration("root", node);
    let schemas = ["source.schema.json", "test.schema.json", "scene.schema.json"];
    match (kind, key) {
        (_, "$schema") => usize::from(schemas.contains(&split_path(&value.content()).1)),
        (FileKind::Test, "behavior") => 1 + usize::from(is_path(value)),
        (FileKind::Test, "tests") => usize::from(value.children().any(|test| test.written("steps").is_some())),
        (FileKind::Scene, "spawns" | "teams") => 1,
        (FileKind::Test | FileKind::Scene, _) => 0,
        (_, "think_every" | "action_sets") => 2,
        (_, "trees") => 2 * usize::from(value.entries().any(|(_, node)| is_node(node))),
        (_, "curves") => {
            usize::from(value.entries().any(|(_, curve)| curve.tag().content().starts_with(char::is_uppercase)))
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
