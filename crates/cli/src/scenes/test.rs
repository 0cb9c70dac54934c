//! Runs scenes' tests, for `etho test`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use etho_arena::{Arena, Test};
use etho_compiler::Session;
use etho_compiler::diagnostic::Problem;
use etho_compiler::diagnostic::codes::TEST_FAILED;
use etho_scenario::Keys;

use super::{Loaded, add_new, problem, read};
use crate::exit::Stop;
use crate::files::Disk;
use crate::report::Message;
use crate::report::junit::{Case, Verdict};

/// Runs the tests with `filter` in their name. A scene with errors counts as one test that was not run, and its
/// errors are added to `errors`.
pub fn test(disk: &Disk, paths: &[PathBuf], filter: &str, errors: &mut Vec<Message>) -> Result<Vec<Case>, Stop> {
    let mut cases = Vec::new();
    for file in disk.names(paths)? {
        let mut session = Session::new(disk);
        let Some(scene) = read(&mut session, disk, &file) else {
            let own = Message::errors(&session.finish());
            cases.push(Case {
                name: file.clone(),
                file,
                line: 1,
                verdict: Verdict::Broken(own.clone()),
                duration: Duration::ZERO,
            });
            add_new(errors, own);
            continue;
        };
        let report = session.finish();
        let locate = |span| report.file_table().locate(span);
        for (number, test) in scene.stage.tests().iter().enumerate().filter(|(_, test)| test.name().contains(filter)) {
            let began = Instant::now();
            let verdict = match test.seeds(&scene.stage).find_map(|seed| play(&scene, test, seed)) {
                Some(problem) => Verdict::Failed(Message::of(&problem.locate(locate), |file| report.text(file)).into()),
                None => Verdict::Passed,
            };
            let line = locate(scene.parsed.span(&["tests", &number.to_string(), "name"])).line();
            cases.push(Case { file: file.clone(), line, name: test.name().into(), verdict, duration: began.elapsed() });
        }
    }
    Ok(cases)
}

/// What went wrong in one match, if anything.
fn play(scene: &Loaded, test: &Test, seed: u64) -> Option<Problem> {
    const LOADED: &str = "the scene was bound to its pack when it was loaded";
    let mut arena = Arena::new(&scene.stage, &scene.cast, seed).expect(LOADED);
    let bind = |behavior: &std::sync::Arc<etho_compiler::ir::Behavior>| {
        Keys::bind(arena.crowd_mut(), behavior.clone()).expect(LOADED)
    };
    let keys: Vec<Keys> = scene.behaviors.iter().map(bind).collect();
    let played = test.play(&mut arena, |check, crowd, agent| {
        keys[check.group].check(crowd, agent, &scene.formulas[&(check.group, check.text.to_owned())])
    });
    played.err().map(|error| problem(&scene.parsed, &TEST_FAILED, &error))
}
