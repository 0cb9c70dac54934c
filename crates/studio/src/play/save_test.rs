//! "Save as test": writes what the watched agent has been through as a test file, once that has passed.

use std::sync::Arc;

use etho_compiler::join_paths;
use etho_debugger::transcribe::transcribe;
use etho_ide::{format_file, relative_path};
use etho_runtime::{Replay, ReplayOptions};

use super::{Play, Source};
use crate::protocol::{Reply, SavedTest};
use crate::{Answer, file_requests};

impl Play {
    /// A test must pass with the files as they stand, so what was done before an edit is done again to the new version.
    pub(super) fn save_test(&mut self, path: &str, name: &str, think: usize) -> Answer {
        let (path, version, ticks) = (join_paths("", path), &self.built.version, self.ticks_through(think)?);
        if !path.ends_with(".test.ron") {
            return Err("a test's file is named like `NAME.test.ron`".into());
        } else if let Some(unbuilt) = &self.unbuilt {
            return Err(format!("a test cannot pass until this is fixed: {}", unbuilt.cause));
        }
        let (recording, watched) = match &self.source {
            Source::Sandbox(sandbox) => {
                sandbox.again(version, ticks).map(|mut it| (it.take_recording(), Some(it.agent())))?
            }
            _ => (self.replay.bytes(), self.replay.watched()),
        };
        let transcript = Replay::with(&recording, &ReplayOptions::new().pack(version.pack()))
            .and_then(|mut replay| transcribe(&mut replay, &|agent, _| Some(agent) == watched, ticks));
        let transcript = transcript.map_err(|error| error.to_string())?.ok_or("this agent has not thought yet")?;
        if let (0, Some((_, cause))) = (transcript.steps.len(), &transcript.cut_short) {
            return Err(format!("this agent gives no test: {cause}"));
        }
        let behavior = version.behavior(&transcript.behavior).ok_or("this agent's source is not in the folder")?;
        let text = transcript.to_ron(&relative_path(&path, version.files().path(behavior.span.file)), name);
        let text = format_file(&path, text.as_bytes()).map_or(text, |bytes| String::from_utf8_lossy(&bytes).into());

        let results = file_requests::test(&self.folder.sources().with(&path, &text), &path);
        if !results.first().is_some_and(|result| result.passed) {
            let failure = results.first().and_then(|result| result.failure.as_ref());
            return Err(format!("the test would not pass: {}", failure.map_or("", |failure| &failure.message)));
        } else if !self
            .folder
            .write(&path, text.as_bytes(), None)
            .map_err(|error| format!("cannot write `{path}`: {error}"))?
        {
            return Err(format!("`{path}` exists already; choose another name"));
        }
        let thinks = self.replay.thinks().iter().filter(|it| it.number <= think);
        let was_edited =
            self.replay.mismatch().is_some() || thinks.into_iter().any(|it| !Arc::ptr_eq(&it.version, version));
        let notes = [
            transcript.cut_short.as_ref().map(|(_, cause)| format!("It ends early: {cause}.")),
            was_edited
                .then(|| "The behavior was edited meanwhile, so it expects what the present version does.".into()),
        ];
        let notes = notes.into_iter().flatten().collect();
        Ok(Reply::Transcribe(SavedTest { path, steps: transcript.steps.len(), notes }))
    }
}
