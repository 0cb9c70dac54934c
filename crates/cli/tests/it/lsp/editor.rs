//! Stands in for an editor, at the other end of a real `etho lsp`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::folder::Folder;

/// Only a test that fails waits this long.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Folder,
    server: Child,
    messages: Receiver<Value>,
    /// The diagnostics that were last published for each URI.
    pub shown: BTreeMap<String, Value>,
    pub capabilities: Value,
    count: i32,
}

impl Editor {
    pub fn start(files: &[(&str, &str)], capabilities: Value) -> Self {
        let folder = Folder::with(files);
        let mut server = folder.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() + output.read_line(&mut header).unwrap() > 0 {
                let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
                output.read_exact(&mut body).unwrap();
                _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let mut editor = Self { folder, server, messages, shown: BTreeMap::new(), capabilities: Value::Null, count: 0 };
        let started = editor.request("initialize", json!({"rootUri": editor.uri(""), "capabilities": capabilities}));
        editor.capabilities = started["result"]["capabilities"].clone();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path(name).to_str().unwrap().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20").replace('é', "%C3%A9"))
    }

    pub fn send(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.server.stdin.as_mut().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    /// Gives the whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params});
        self.send(request.to_string().as_bytes());
        loop {
            let message = self.next();
            if message["id"] == self.count && message["method"].is_null() {
                assert_ne!(message["error"]["code"], -32603, "{request}");
                return message;
            }
        }
    }

    /// Asks about a place in a file, with the parameters of all such requests at once.
    pub fn ask(&mut self, method: &str, name: &str, line: u32, character: u32) -> Value {
        let position = json!({"line": line, "character": character});
        let params = json!({
            "textDocument": {"uri": self.uri(name)},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"includeDeclaration": true, "diagnostics": []},
            "newName": "life",
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "ron", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        self.count += 1;
        let document = json!({"uri": self.uri(name), "version": self.count});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    /// Waits until the file's diagnostics have these codes, and gives them.
    pub fn shows(&mut self, name: &str, codes: &[&str]) -> Value {
        loop {
            let shown = self.shown.get(&self.uri(name));
            if let Some(shown) = shown.filter(|it| it.as_array().unwrap().iter().map(|it| &it["code"]).eq(codes)) {
                return shown.clone();
            }
            self.next();
        }
    }

    fn next(&mut self) -> Value {
        let message = self.messages.recv_timeout(TIMEOUT).unwrap_or_else(|why| panic!("{why}: {:#?}", self.shown));
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = &message["params"];
            self.shown.insert(params["uri"].as_str().unwrap().to_owned(), params["diagnostics"].clone());
        }
        message
    }

    pub fn exit(mut self) -> i32 {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// A range within one line.
pub fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}
