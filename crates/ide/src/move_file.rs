//! Keeps the paths in files right when one of them moves.

use etho_compiler::read::Name;
use etho_compiler::{Sources, join_paths, split_path};
use etho_syntax::literal::quote;
use etho_syntax::{Form, SyntaxNode, Tree};

use crate::index::{read_text, source_paths};
use crate::{Edit, FileRange};

/// The edits to the files of `project`, under their present names, for a move of `from` to `to`; or why that is refused.
/// All the paths are relative to one folder, and lie in it.
pub fn move_file(sources: &dyn Sources, project: &[String], from: &str, to: &str) -> Result<Vec<Edit>, String> {
    let shape = |path| Name::of(path).map(|name| (name.kind(), name.notation));
    if shape(from) != shape(to) {
        let name = split_path(from).1;
        return Err(format!("the new name must end as `{name}` does; `etho convert` changes a file's notation"));
    }
    let mut edits = Vec::new();
    for file in project {
        let Some((name, text)) = Name::of(file).zip(read_text(sources, file)) else { continue };
        let may_name_it = file == from || text.contains(split_path(from).1);
        let tree = match Tree::parse(0, text.into(), name.notation) {
            Err(_) if may_name_it => {
                return Err(format!("`{file}` has a syntax error, and may hold a path; put it right first"));
            }
            Err(_) => continue,
            Ok(tree) => tree,
        };
        let map = tree.root().written("map").filter(|map| map.tag().content() == "File").map(SyntaxNode::payload);
        let mut paths = Vec::from_iter(source_paths(name.kind(), tree.root()).chain(map));
        paths.retain(|path| path.form() == Form::Text);
        paths.sort_by_key(|path| path.bytes().start);
        for written in paths {
            let target = join_paths(file, &written.path());
            let [own, target] =
                [&**file, &target].map(|it| if sources.identify(it) == sources.identify(from) { to } else { it });
            if sources.identify(&join_paths(own, &written.path())) != sources.identify(target) {
                let place = FileRange { file: file.clone(), bytes: written.bytes() };
                edits.push(Edit { place, text: quote(&relative_path(own, target), name.notation) });
            }
        }
    }
    Ok(edits)
}

/// How the file at `from` names the one at `to`.
pub fn relative_path(from: &str, to: &str) -> String {
    let folders = Vec::from_iter(split_path(from).0.split_inclusive('/'));
    let shared = folders.iter().zip(to.split_inclusive('/')).take_while(|(own, other)| *own == other).count();
    "../".repeat(folders.len() - shared) + &String::from_iter(to.split_inclusive('/').skip(shared))
}
