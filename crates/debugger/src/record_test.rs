//! Records a test, so that it can be looked at as a game's recording is.

use std::sync::Arc;

use etho_compiler::testing::Test;
use etho_compiler::{Diagnostic, Session};
use etho_scenario::{Program, TestHost, crowd_for, play_on};

use super::Version;

/// A test as it went. Its agents are `#1`, `#2` and so on.
#[derive(Debug)]
pub struct RecordedTest {
    pub version: Arc<Version>,
    pub recording: Vec<u8>,
    /// For each step that was played, how many ticks there had been by its end.
    pub step_ends: Vec<usize>,
    /// The step that failed, which is the last that was played.
    pub failure: Option<Diagnostic>,
}

/// Plays a test of this session. `None` if its behaviors cannot be packed; the errors are then in the session.
pub fn record_test(session: &mut Session, test: &Test) -> Option<RecordedTest> {
    let behaviors: Vec<_> = test.agents.iter().map(|agent| agent.behavior.clone()).collect();
    let version = Version::build(session, &behaviors)?;
    let mut crowd = crowd_for(test, version.pack());
    crowd.start_recording();
    let mut host = TestHost::default();
    let failure = play_on(test, &mut crowd, Program::Traced, &mut host).err();
    let failure = failure.map(|problem| problem.locate(|span| session.files().locate(span)));
    Some(RecordedTest { version, recording: crowd.stop_recording()?, step_ends: host.step_ends, failure })
}
