//! Reads scenes as sources are read, compiles their behaviors, and points the arena's errors into their text.

mod test;

pub use test::test;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etho_arena::{Arena, Cast, Check, Scene, SceneError, Stage};
use etho_compiler::diagnostic::Problem;
use etho_compiler::diagnostic::codes::BAD_SCENE;
use etho_compiler::ir::{Behavior, ExprKind, Span, StateKind, Type};
use etho_compiler::read::Document;
use etho_compiler::suggest::{did_you_mean, excerpt};
use etho_compiler::testing::Formula;
use etho_compiler::{Code, Options, Session, Sources, join_paths};
use etho_runtime::Pack;
use etho_world::Grid;

use crate::exit::Stop;
use crate::files::{self, Disk, Kind};
use crate::report::Message;

/// A scene without errors.
pub struct Loaded {
    pub stage: Stage,
    pub cast: Cast,
    parsed: Document<Scene>,
    /// The behavior of each group of spawns.
    behaviors: Vec<Arc<Behavior>>,
    /// The tests' expressions, by group and text.
    formulas: BTreeMap<(usize, String), Formula>,
}

/// Loads the scene that a command names.
pub fn load(path: &Path) -> Result<Loaded, Stop> {
    let disk = Disk::default();
    disk.read_named(path)?;
    if files::kind(path) != Some(Kind::Scene) {
        let message = Message::error("not-a-scene", format!("`{}` is not a scene", path.display())).in_file(path);
        return Err(Stop::usage(message.help("scenes are named `NAME.scene.ron` or `NAME.scene.json`")));
    }
    let mut session = Session::new(&disk);
    let loaded = read(&mut session, &disk, &disk.names(&[path.to_owned()])?[0]);
    loaded.ok_or_else(|| Stop::errors(&session.finish()))
}

/// Adds the errors of these scenes and their behaviors to `messages`, but for those that are there already.
pub fn check(disk: &Disk, paths: &[PathBuf], messages: &mut Vec<Message>) -> Result<(), Stop> {
    let mut session = Session::new(disk);
    for path in disk.names(paths)? {
        read(&mut session, disk, &path);
    }
    add_new(messages, Message::errors(&session.finish()));
    Ok(())
}

fn add_new(messages: &mut Vec<Message>, more: Vec<Message>) {
    for message in more {
        if !messages.iter().any(|known| known.text == message.text && known.location() == message.location()) {
            messages.push(message);
        }
    }
}

/// Reads a scene for the studio.
pub fn for_studio(session: &mut Session, sources: &dyn Sources, path: &str) -> Option<etho_studio::CompiledScene> {
    read(session, sources, path).map(|Loaded { stage, cast, behaviors, .. }| etho_studio::CompiledScene {
        stage,
        cast,
        behaviors,
    })
}

/// Reads and checks a scene. Gives `None` once it has reported an error.
fn read(session: &mut Session, sources: &dyn Sources, path: &str) -> Option<Loaded> {
    let parsed = session.read::<Scene>(path)?;
    let scene = &parsed.model;
    let mut behavior = |(group, file): (usize, &str)| {
        let at = parsed.span(&["spawns", &group.to_string(), "behavior"]);
        let behavior = session.behavior_named_at(&join_paths(path, file), Some(at))?;
        if behavior.root.is_none() {
            let message = format!("`{}` has no `root`, so there is nothing to run", excerpt(file));
            session.report(Problem::new(&BAD_SCENE, at, message).help("name a behavior that uses this library"));
            return None;
        }
        Some(behavior)
    };
    let behaviors: Vec<_> = scene.behavior_files().enumerate().map(&mut behavior).collect();
    let map = scene.map_file().map(|file| read_map(sources, &join_paths(path, file))).transpose();
    let map = map.map_err(|message| session.report(Problem::new(&BAD_SCENE, parsed.span(&["map"]), message))).ok()?;
    let stage = Stage::new(scene, map).map_err(|errors| report(session, &parsed, &BAD_SCENE, &errors)).ok()?;
    let behaviors: Vec<_> = behaviors.into_iter().collect::<Option<_>>()?;

    let pack = Pack::load(&session.pack(&behaviors, &Options::new())?);
    let pack = pack
        .map_err(|error| session.report(Problem::new(&BAD_SCENE, parsed.span(&["spawns"]), error.to_string())))
        .ok()?;
    let names = scene.behavior_files().zip(&behaviors);
    let cast = names.fold(Cast::new(pack), |cast, (file, behavior)| cast.named(file, &behavior.name));
    let binds =
        Arena::new(&stage, &cast, stage.seed()).map_err(|errors| report(session, &parsed, &BAD_SCENE, &errors)).is_ok();
    let states_exist = check_states(session, &parsed, &stage, &behaviors);
    let formulas = type_checks(session, &parsed, &stage, &behaviors)?;
    (binds && states_exist).then_some(Loaded { stage, cast, parsed, behaviors, formulas })
}

fn read_map(sources: &dyn Sources, path: &str) -> Result<Grid, String> {
    let shown = path.escape_debug();
    let bytes =
        sources.read(path).map_err(|error| format!("cannot read `{shown}`: {}", crate::terminal::cause(&error)))?;
    Grid::from_map(&etho_syntax::decode_lossy(&bytes)).map_err(|error| format!("`{shown}`, {error}"))
}

fn span(parsed: &Document<Scene>, path: &[String], field: Option<&str>) -> Span {
    parsed.span(&path.iter().map(String::as_str).chain(field).collect::<Vec<_>>())
}

fn report(session: &mut Session, parsed: &Document<Scene>, code: &'static Code, errors: &[SceneError]) {
    errors.iter().for_each(|error| session.report(problem(parsed, code, error)));
}

fn problem(parsed: &Document<Scene>, code: &'static Code, error: &SceneError) -> Problem {
    Problem::new(code, span(parsed, &error.path, None), &error.message).maybe_help(error.help.clone())
}

/// A misspelt state would make `at_most: 0` hold for ever. Of a team's behaviors, one with the state is enough.
fn check_states(session: &mut Session, parsed: &Document<Scene>, stage: &Stage, behaviors: &[Arc<Behavior>]) -> bool {
    let known: Vec<Vec<&str>> = behaviors.iter().map(|behavior| atomic_states(behavior)).collect();
    let named: Vec<Check> = stage.tests().iter().flat_map(|test| test.states()).collect();
    let mut all_exist = true;
    for condition in named.chunk_by(|a, b| a.path == b.path) {
        let (Check { text, path, .. }, states) =
            (condition[0], || condition.iter().flat_map(|one| &known[one.group]).copied());
        if !states().any(|state| state == text) {
            let message = format!("these agents have no atomic state named `{}`", excerpt(text));
            session.report(
                Problem::new(&BAD_SCENE, span(parsed, path, Some("state")), message)
                    .maybe_help(did_you_mean(text, states())),
            );
            all_exist = false;
        }
    }
    all_exist
}

fn atomic_states(behavior: &Behavior) -> Vec<&str> {
    let states = behavior.nodes().into_iter().filter_map(|node| node.machine()).flat_map(|machine| &machine.states);
    let atomic = states.filter(|state| matches!(state.kind, StateKind::Atomic | StateKind::Final { .. }));
    atomic.map(|state| state.name.as_str()).collect()
}

fn type_checks(
    session: &mut Session,
    parsed: &Document<Scene>,
    stage: &Stage,
    behaviors: &[Arc<Behavior>],
) -> Option<BTreeMap<(usize, String), Formula>> {
    let typed = |Check { text, group, path, .. }: Check| {
        let at = span(parsed, path, Some("check"));
        let formula = session.expression(&behaviors[group], text, at, Some(Type::Bool))?;
        if formula.expr.contains(&|kind| matches!(kind, ExprKind::Query(..))) {
            session.report(Problem::new(&BAD_SCENE, at, "a scene's `check` reads keys, and cannot ask a query"));
            return None;
        }
        Some(((group, text.to_owned()), formula))
    };
    // Collected twice, so that the first error does not hide the others.
    stage.tests().iter().flat_map(|test| test.checks()).map(typed).collect::<Vec<_>>().into_iter().collect()
}
