//! Speaks the Language Server Protocol: takes the editor's messages in order, and checks files while none is waiting.

mod diagnostics;
mod lines;
mod notifications;
mod present;
mod requests;
#[cfg(test)]
mod tests;
mod transport;
mod uri;
mod workspace;

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use etho_compiler::{IncrementalCheck, Sources};
use etho_debugger::plan::Searches;
use etho_files::Excludes;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use diagnostics::Published;
use lines::Encoding;
use workspace::{Identity, Workspace};

/// How long files are checked at a stretch, before the editor's messages are looked at again.
const TIME_SLICE: Duration = Duration::from_millis(12);

/// Serves one editor until it leaves, and gives whether it asked for a shutdown first. `disk` reads the files that are
/// not open. Deeply nested files need the stack of [`etho_compiler::stack::with_room`].
pub fn serve(
    disk: &dyn Sources,
    excludes: Excludes,
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
) -> io::Result<bool> {
    let (messages, mut server) = (transport::listen(input), Server::new(disk));
    server.workspace.excludes = excludes;
    loop {
        let timeout = if server.is_settled() { Duration::MAX } else { Duration::ZERO };
        match messages.recv_timeout(timeout) {
            Ok(Ok(Message::Notification(notification))) if notification.method == "exit" => break,
            Ok(Ok(Message::Notification(notification))) => server.guarded(|server| server.notified(notification)),
            Ok(Ok(Message::Request(request))) => server.requested(request),
            Ok(Ok(Message::Response(_))) => {}
            Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidInput => {
                server.log(&format!("bad message: {error}"))
            }
            Ok(Err(error)) => return Err(error),
            Err(RecvTimeoutError::Timeout) => server.guarded(Server::check_next),
            Err(RecvTimeoutError::Disconnected) => break,
        }
        server.outbox.drain(..).try_for_each(|message| message.write(&mut output))?;
    }
    Ok(server.phase == Phase::ShutDown)
}

struct Server<'a> {
    phase: Phase,
    editor: Capabilities,
    workspace: Workspace<'a>,
    /// The disk may have changed. A build reports thousands of changes, which then cost one search.
    is_stale: bool,
    /// Files that have changed since the last check.
    edited: BTreeSet<Identity>,
    /// Files to check, since they have changed or use one that has.
    unchecked: BTreeSet<Identity>,
    /// Files whose diagnostics may have changed, as may those of all that they use.
    unpublished: BTreeSet<Identity>,
    checks: IncrementalCheck,
    searches: Searches,
    time_slice: Duration,
    published: Published,
    outbox: Vec<Message>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

/// What the editor can do.
#[derive(Clone, Copy)]
struct Capabilities {
    encoding: Encoding,
    snippets: bool,
    markdown: bool,
    nested_outline: bool,
    watches_files: bool,
}

/// Why a request gets no answer.
type Refusal = (ErrorCode, String);

impl<'a> Server<'a> {
    fn new(disk: &'a dyn Sources) -> Self {
        let (edited, unchecked, unpublished, checks, searches, published, outbox) = Default::default();
        let (editor, workspace) = (Capabilities::of(&Value::Null).0, Workspace::new(disk));
        let (phase, is_stale, time_slice) = (Phase::Starting, false, TIME_SLICE);
        Self {
            phase,
            editor,
            workspace,
            is_stale,
            edited,
            unchecked,
            unpublished,
            checks,
            searches,
            time_slice,
            published,
            outbox,
        }
    }

    fn requested(&mut self, Request { id, method, params }: Request) {
        let answer = catch_unwind(AssertUnwindSafe(|| match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)),
            (Phase::Starting, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned())),
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("too late for `{method}`")))
            }
            (Phase::Serving, "shutdown") => {
                (self.phase, self.is_stale) = (Phase::ShutDown, false);
                (self.edited, self.unchecked, self.unpublished) = Default::default();
                Ok(Value::Null)
            }
            (Phase::Serving, _) => self.answer(&method, params),
        }));
        let bug = |_| Err((ErrorCode::InternalError, format!("etho has a bug in `{method}`; its log has the place")));
        self.outbox.push(Message::Response(match answer.unwrap_or_else(bug) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }));
    }

    /// A panic in handling one message is caught, so that the server goes on.
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            self.log("etho has a bug; the lines above have the place");
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let (editor, encoding) = Capabilities::of(&params["capabilities"]);
        let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = listed.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = uris.filter_map(uri::to_path).collect::<BTreeSet<_>>().into_iter().collect();
        (self.phase, self.editor) = (Phase::Serving, editor);
        json!({
            "serverInfo": {"name": "etho", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "completionProvider": {"triggerCharacters": ["\"", "'", ".", "/", "("]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": {"prepareProvider": true},
                "documentSymbolProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix", "refactor.rewrite", "refactor.extract"]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.outbox.push(Message::Notification(Notification { method: method.to_owned(), params }));
    }

    /// Writes an error to the editor's log.
    fn log(&mut self, message: &str) {
        self.notify("window/logMessage", json!({"type": 1, "message": message}));
    }
}

impl Capabilities {
    /// Reads just the capabilities that are used, so that a malformed other one does no harm. Also gives the encoding's name.
    fn of(capabilities: &Value) -> (Self, &'static str) {
        let list = |path| capabilities.pointer(path).and_then(Value::as_array).into_iter().flatten();
        let has = |path| capabilities.pointer(path) == Some(&Value::Bool(true));
        let (name, encoding) = Encoding::choose(list("/general/positionEncodings").filter_map(Value::as_str));
        let editor = Self {
            encoding,
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            markdown: list("/textDocument/hover/contentFormat").any(|format| format == "markdown"),
            nested_outline: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        };
        (editor, name)
    }
}
