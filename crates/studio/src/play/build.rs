//! Compiles what a play needs from the folder as it stands.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use etho_compiler::{FileKind, Session, suggest};
use etho_debugger::Version;
use etho_runtime::Pack;

use crate::CompiledScene;
use crate::folder::{Folder, Stamps};
use crate::protocol::{BuildFailure, Notice, Problem};

/// A compilation without errors.
pub struct Built {
    pub version: Arc<Version>,
    pub scene: Option<CompiledScene>,
    pub stamps: Stamps,
}

/// `paths` are behaviors, or one scene.
pub fn build(folder: &Folder, paths: &[String]) -> Result<Built, BuildFailure> {
    let sources = folder.sources();
    let mut session = Session::new(&sources);
    let (scene, behaviors) = match paths {
        [path] if FileKind::of_name(path) == FileKind::Scene => {
            let scene = (folder.read_scene)(&mut session, &sources, path);
            let behaviors = scene.as_ref().map(|scene| scene.behaviors.clone());
            (scene, behaviors.unwrap_or_default())
        }
        _ => (None, paths.iter().filter_map(|path| session.behavior(path)).collect()),
    };
    let is_sound = !session.has_errors() && behaviors.iter().any(|behavior| behavior.root.is_some());
    match is_sound.then(|| Version::build(&mut session, &behaviors)).flatten() {
        Some(version) => Ok(Built { version, scene, stamps: sources.stamps.take() }),
        None => {
            let report = session.finish();
            let cause = match report.errors().next() {
                Some(first) => first.to_string(),
                None => format!("`{}` has no `root`, so there is nothing to run", paths.join("`, `")),
            };
            Err(BuildFailure { cause, errors: report.errors().map(Problem::from).collect() })
        }
    }
}

/// The source of each of these behaviors that has one. Of several, the one that gives the pack's code is taken, or
/// else one without errors, or else the least deep, with a notice.
pub fn sources_of(
    folder: &Folder,
    names: &BTreeSet<String>,
    pack: Option<&Pack>,
) -> Result<(Vec<String>, Vec<Notice>), String> {
    let sources = folder.sources();
    let mut session = Session::new(&sources);
    let mut known: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (path, _) in folder.list().into_iter().filter(|(_, kind)| *kind == FileKind::Source) {
        let name = match session.behavior(&path) {
            Some(behavior) if behavior.root.is_some() => behavior.name.clone(),
            Some(_) => continue,
            // It is taken for what it is named, so that its errors are shown.
            None => Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into(),
        };
        known.entry(name).or_default().push(path);
    }
    let (mut paths, mut notices) = (Vec::new(), Vec::new());
    for name in names {
        let Some(mut found) = known.remove(name) else { continue };
        if found.len() > 1 {
            let is_recorded = |it: &Version| Some(it.pack().stored(name)?.has_same_code(pack?.stored(name)?));
            let fit = |path: &str| Version::compile(&sources, &[path]).0.map(|it| is_recorded(&it) == Some(true));
            found.sort_by_cached_key(|path| (Reverse(fit(path)), path.matches('/').count(), path.len()));
            let others = suggest::listing(found[1..].iter().map(String::as_str), "or");
            notices.push(Notice::fine(format!("`{name}` is taken from `{}`, not from {others}.", found[0])));
        }
        paths.push(found.swap_remove(0));
    }
    if paths.is_empty() {
        let names = suggest::listing(names.iter().map(String::as_str), "or");
        return Err(format!("the studio's folder has no source of {names}; start the studio on one that has"));
    }
    Ok((paths, notices))
}
