//! Compiles what a play needs from the folder as it stands.

use std::sync::Arc;

use etho_compiler::{Diagnostic, FileKind, Session, Severity, file_kind, suggest};
use etho_scenario::why::Version;

use crate::Scenery;
use crate::folder::{Folder, Stamps};

/// A compilation without errors.
pub struct Built {
    pub version: Arc<Version>,
    pub scenery: Option<Scenery>,
    pub stamps: Stamps,
}

/// Why something cannot be played.
pub struct Unbuilt {
    pub cause: String,
    pub errors: Vec<Diagnostic>,
}

impl From<String> for Unbuilt {
    fn from(cause: String) -> Self {
        Self { cause, errors: Vec::new() }
    }
}

/// `paths` are behaviors, or one scene.
pub fn build(folder: &Folder, paths: &[String]) -> Result<Built, Unbuilt> {
    let sources = folder.reading();
    let mut session = Session::new(&sources);
    let (scenery, behaviors) = match paths {
        [path] if file_kind(path, b"{}") == FileKind::Scene => {
            let scenery = (folder.read_scene)(&mut session, &sources, path);
            let behaviors = scenery.as_ref().map(|scenery| scenery.behaviors.clone());
            (scenery, behaviors.unwrap_or_default())
        }
        _ => (None, paths.iter().filter_map(|path| session.behavior(path)).collect()),
    };
    let is_sound = !session.has_errors() && behaviors.iter().any(|behavior| behavior.root.is_some());
    match is_sound.then(|| Version::build(&mut session, &behaviors)).flatten() {
        Some(version) => Ok(Built { version, scenery, stamps: sources.stamps.take() }),
        None => {
            let mut errors = session.finish().diagnostics().to_vec();
            errors.retain(|diagnostic| diagnostic.severity() == Severity::Error);
            let cause = match errors.first() {
                Some(first) => first.to_string(),
                None => format!("`{}` has no `root`, so there is nothing to run", paths.join("`, `")),
            };
            Err(Unbuilt { cause, errors })
        }
    }
}

/// The source of each of these behaviors that has one. Of several, one whose file is named after it is taken.
pub fn sources_of(folder: &Folder, names: &[String]) -> Result<Vec<String>, String> {
    let sources = folder.reading();
    let mut session = Session::new(&sources);
    let mut known = Vec::new();
    for (path, _) in folder.list().into_iter().filter(|(_, kind)| *kind == FileKind::Source) {
        let stem = std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        match session.behavior(&path) {
            Some(behavior) if behavior.root.is_some() => {
                known.push((behavior.name != stem, behavior.name.clone(), path))
            }
            Some(_) => {}
            // It is taken for what it is named, so that its errors are shown.
            None => known.push((true, stem, path)),
        }
    }
    known.sort();
    let paths = names.iter().filter_map(|name| known.iter().find(|known| known.1 == *name));
    let paths: Vec<String> = paths.map(|known| known.2.clone()).collect();
    if paths.is_empty() {
        let names = suggest::listing(names.iter().map(String::as_str), "or");
        return Err(format!("the studio's folder has no source of {names}; start the studio on one that has"));
    }
    Ok(paths)
}
