//! Compiles the sources in this crate's `behaviors` folder.

use etho_compiler::{MemorySources, Options, compile};
use etho_runtime::{BehaviorId, Crowd, Pack, Spawn};

/// The pack of `behaviors/NAME.ron`.
pub fn pack(name: &str) -> Pack {
    Pack::load(&compiled(name)).unwrap()
}

/// The bytes of a behavior's pack.
pub fn compiled(name: &str) -> Vec<u8> {
    let path = format!("{}/behaviors/{name}.ron", env!("CARGO_MANIFEST_DIR"));
    let source = std::fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let report = compile(&MemorySources::new().with(&path, source), &[&path], &Options::new());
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
