//! Compiles the sources in this crate's `behaviors` folder, and the scenes in the repository's.

use etho_arena::{Arena, Cast, Scene, Stage};
use etho_compiler::{MemorySources, Options, Session, Sources, compile, join_paths};
use etho_runtime::{BehaviorId, Crowd, Pack, Spawn};

/// The pack of `behaviors/NAME.ron`.
pub fn pack(name: &str) -> Pack {
    Pack::load(&compiled(name)).unwrap()
}

/// The bytes of a behavior's pack.
pub fn compiled(name: &str) -> Vec<u8> {
    compiled_with(name, &Options::new())
}

/// A behavior's pack as `etho export` compiles it.
pub fn for_export(name: &str) -> etho_format::Pack {
    etho_format::Pack::read(&compiled_with(name, &Options::new().typed_constants())).unwrap()
}

fn compiled_with(name: &str, options: &Options) -> Vec<u8> {
    let path = format!("{}/behaviors/{name}.ron", env!("CARGO_MANIFEST_DIR"));
    build(&Disk, &[&path], options)
}

/// The bytes of a pack whose sources must be sound.
pub fn build(sources: &dyn Sources, paths: &[impl AsRef<str>], options: &Options) -> Vec<u8> {
    let report = compile(sources, paths, options);
    report.pack().unwrap_or_else(|| panic!("{:#?}", report.diagnostics())).to_vec()
}

/// A crowd of that behavior, with so many agents spawned.
pub fn crowd(name: &str, agents: usize) -> (Crowd, BehaviorId) {
    let mut crowd = Crowd::new(&pack(name));
    let behavior = crowd.behavior(name).unwrap();
    for _ in 0..agents {
        crowd.spawn(behavior, &Spawn::new()).unwrap();
    }
    (crowd, behavior)
}

/// A crowd of generated behaviors, each given by its name, its RON source and how many agents it has.
pub fn crowd_of(behaviors: &[(String, String, usize)]) -> Crowd {
    let paths: Vec<String> = behaviors.iter().map(|(name, ..)| format!("{name}.ron")).collect();
    let sources =
        paths.iter().zip(behaviors).fold(MemorySources::new(), |all, (path, it)| all.with(path, it.1.clone()));
    let mut crowd = Crowd::new(&Pack::load(&build(&sources, &paths, &Options::new())).unwrap());
    for (name, _, agents) in behaviors {
        let behavior = crowd.behavior(name).unwrap();
        (0..*agents).for_each(|_| _ = crowd.spawn(behavior, &Spawn::new()).unwrap());
    }
    crowd
}

/// A match of a scene in the repository's `behaviors` folder, and its pack.
pub fn scene(path: &str) -> Result<(Arena, Pack), String> {
    let load = || {
        let (mut session, path) =
            (Session::new(&Disk), &format!("{}/../../behaviors/{path}", env!("CARGO_MANIFEST_DIR")));
        let scene = session.read::<Scene>(path)?.model;
        let behaviors = scene.behavior_files().map(|file| session.behavior(&join_paths(path, file)));
        let behaviors: Vec<_> = behaviors.collect::<Option<_>>()?;
        let pack = Pack::load(&session.pack(&behaviors, &Options::new())?).ok()?;
        let stage = Stage::new(&scene, None).ok()?;
        Some((Arena::new(&stage, &Cast::new(pack.clone()), stage.seed()).ok()?, pack))
    };
    load().ok_or_else(|| format!("the scene does not load; `etho check behaviors/{path}` says why"))
}

/// Files by their paths.
pub struct Disk;

impl Sources for Disk {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}
