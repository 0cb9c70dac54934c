//! The thread that owns what is being played: it takes the page's requests, and keeps time between them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use etho_compiler::stack::STACK_BYTES;
use serde::Deserialize;
use tokio::sync::{oneshot, watch};

use crate::Answer;
use crate::folder::Folder;
use crate::play::{Control, Play};
use crate::protocol::{BrokenFile, Notice, Reply, StudioState};
use crate::view::{self, ViewRequest};

const MOST_NOTICES: usize = 20;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum EngineRequest {
    /// Plays a behavior in the sandbox, or a scene in the arena.
    Open {
        path: String,
    },
    Attach {
        url: String,
    },
    #[serde(skip)]
    Replay {
        name: String,
        bytes: Vec<u8>,
    },
    /// All that has been played, as a recording.
    #[serde(skip)]
    Recording,
    /// Files may have changed.
    Refresh,
    Look {
        at: view::Cursor,
    },
    #[serde(untagged)]
    Control(Control),
    #[serde(untagged)]
    ViewRequest(ViewRequest),
}

#[derive(Clone)]
pub struct Handle {
    requests: mpsc::Sender<(EngineRequest, oneshot::Sender<Answer>)>,
    /// A number that grows whenever there is something new to look at.
    pub revisions: watch::Receiver<u64>,
}

impl Handle {
    pub fn send(&self, request: EngineRequest) -> oneshot::Receiver<Answer> {
        let (sender, answer) = oneshot::channel();
        // Without an engine the sender is dropped here, which the receiver reports.
        let _ = self.requests.send((request, sender));
        answer
    }
}

pub fn start(folder: Folder) -> io::Result<Handle> {
    let ((requests, inbox), (revision, revisions)) = (mpsc::channel(), watch::channel(1));
    thread::Builder::new().name("studio".into()).stack_size(STACK_BYTES).spawn(move || {
        let (play, unbuilt, notices) = Default::default();
        Engine { folder, revision, play, unbuilt, notices, opened: 0, refreshed: 0 }.run(&inbox)
    })?;
    Ok(Handle { requests, revisions })
}

struct Engine {
    folder: Folder,
    revision: watch::Sender<u64>,
    play: Option<Play>,
    /// The file that was opened last, if it has yet to compile.
    unbuilt: Option<BrokenFile>,
    /// The latest notices.
    notices: VecDeque<Notice>,
    /// How many plays and changes of files there have been.
    opened: u64,
    refreshed: u64,
}

impl Engine {
    fn run(mut self, inbox: &mpsc::Receiver<(EngineRequest, oneshot::Sender<Answer>)>) {
        loop {
            match inbox.recv_timeout(self.play.as_ref().and_then(Play::rest).unwrap_or(Duration::MAX)) {
                Ok((request, sender)) => drop(sender.send(self.guarded(|engine| engine.handle(request)))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let _ = self.guarded(|engine| {
                if engine.play.as_mut().is_some_and(Play::work) {
                    engine.announce();
                }
                Ok(Reply::Done)
            });
        }
    }

    /// A fault of etho's own ends the play, but the page can still save what its editor holds.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Answer) -> Answer {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| {
            let cause = "etho has met a fault of its own, which its terminal shows; open the file again";
            self.play = None;
            self.tell(Notice::bad(cause));
            self.announce();
            Err(cause.into())
        })
    }

    fn handle(&mut self, request: EngineRequest) -> Answer {
        let nothing = || "nothing is playing".to_owned();
        let answer = match request {
            EngineRequest::Look { at } => return Ok(Reply::Look(self.state(&at).into())),
            EngineRequest::Recording => return Ok(Reply::File(self.play.as_ref().ok_or_else(nothing)?.replay.bytes())),
            EngineRequest::ViewRequest(request) => return request.answer(self.play.as_mut().ok_or_else(nothing)?),
            EngineRequest::Control(control) => self.play.as_mut().ok_or_else(nothing)?.control(control),
            EngineRequest::Open { path } => {
                self.open(path);
                Ok(Reply::Done)
            }
            EngineRequest::Attach { url } if self.play.as_ref().is_some_and(|it| it.is_attached_to(&url)) => {
                Ok(Reply::Done)
            }
            EngineRequest::Attach { url } => Play::of_game(&self.folder, &url).map(|play| self.begin(play)),
            EngineRequest::Replay { name, bytes } => {
                Play::of_recording(&self.folder, name, &bytes).map(|play| self.begin(play))
            }
            EngineRequest::Refresh => {
                self.refreshed += 1;
                self.play.iter_mut().for_each(Play::refresh);
                self.unbuilt.take().into_iter().for_each(|broken| self.open(broken.path));
                Ok(Reply::Done)
            }
        };
        self.play.iter_mut().for_each(|play| _ = play.work());
        self.announce();
        answer
    }

    fn open(&mut self, path: String) {
        match Play::of_file(&self.folder, &path) {
            Ok(play) => drop(self.begin(play)),
            Err(why) => (self.play, self.unbuilt) = (None, Some(BrokenFile { path, why })),
        }
    }

    fn begin(&mut self, play: Play) -> Reply {
        (self.play, self.unbuilt) = (Some(play), None);
        self.opened += 1;
        Reply::Done
    }

    fn tell(&mut self, notice: Notice) {
        let number = self.notices.back().map_or(1, |last| last.number + 1);
        self.notices.push_back(Notice { number, ..notice });
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }

    fn announce(&mut self) {
        for notice in self.play.as_mut().map(|play| std::mem::take(&mut play.notices)).unwrap_or_default() {
            self.tell(notice);
        }
        self.revision.send_modify(|revision| *revision += 1);
    }

    fn state(&mut self, at: &view::Cursor) -> StudioState {
        StudioState {
            revision: *self.revision.borrow(),
            opened: self.opened,
            refreshed: self.refreshed,
            notices: self.notices.iter().cloned().collect(),
            unbuilt: self.unbuilt.clone(),
            play: self.play.as_mut().map(|play| view::play(play, at)),
        }
    }
}
