//! Requests about files, which need nothing that is being played.

use etho_compiler::model::Source;
use etho_compiler::{FileKind, Session, file_kind, limits};
use etho_ide::format_file;
use etho_scenario::{TestOptions, Verdict, run_tests};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::folder::{Folder, Reading, stamp};
use crate::{Answer, encoding, view};

/// A `text` is what the editor holds, saved or not.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Errand {
    List,
    Read {
        path: String,
    },
    /// `stamp` is that of the file as the editor last read it.
    Save {
        path: String,
        text: String,
        stamp: Option<String>,
    },
    Check {
        path: String,
        text: String,
    },
    Format {
        path: String,
        text: String,
    },
    /// `offset` counts bytes of UTF-8.
    Complete {
        path: String,
        text: String,
        offset: usize,
    },
    Hover {
        path: String,
        text: String,
        offset: usize,
    },
    Test {
        path: String,
    },
}

impl Errand {
    pub fn run(self, folder: &Folder) -> Answer {
        match self {
            Self::List => Ok(folder.list().into_iter().map(|(path, kind)| listed(folder, &path, kind)).collect()),
            Self::Read { path } => read(folder, &path),
            Self::Save { path, text, stamp } => save(folder, &path, &text, stamp.as_deref()),
            Self::Check { path, text } => Ok(check(folder, &path, &text)),
            Self::Format { path, text } => match format_file(&path, text.as_bytes()) {
                Ok(bytes) => Ok(json!(String::from_utf8_lossy(&bytes))),
                Err(refused) => Err(refused.diagnostics.first().map(ToString::to_string).unwrap_or_default()),
            },
            Self::Complete { path, text, offset } => Ok(complete(folder, &path, &text, offset)),
            Self::Hover { path, text, offset } => {
                let hover = etho_ide::hover(&folder.reading().with(&path, &text), &path, offset);
                Ok(json!(hover.map(|hover| described(&hover.description))))
            }
            Self::Test { path } => Ok(test(&folder.reading(), &path)),
        }
    }
}

fn listed(folder: &Folder, path: &str, kind: FileKind) -> Value {
    let is_library = || {
        let source = Session::new(&folder.reading()).read::<Source>(path);
        source.is_some_and(|source| source.value.root.is_none() && source.value.extends.is_none())
    };
    let kind = match kind {
        FileKind::Test => "test",
        FileKind::Scene => "scene",
        _ if is_library() => "library",
        _ => "behavior",
    };
    json!({"path": path, "kind": kind})
}

/// `null` for a file that is gone.
fn read(folder: &Folder, path: &str) -> Answer {
    let cannot = |cause: String| format!("cannot open `{path}`: {cause}");
    let bytes = match folder.read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Value::Null),
        Ok(bytes) if bytes.len() > limits::FILE_BYTES => {
            Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20))
        }
        bytes => bytes.map_err(|error| error.to_string()),
    };
    let bytes = bytes.map_err(cannot)?;
    Ok(
        json!({"stamp": stamp(&bytes), "text": encoding::plain(&etho_syntax::decode(&bytes).map_err(|error| error.message + "; save it as UTF-8").map_err(cannot)?)}),
    )
}

/// Gives the new stamp, or `null` if the file has changed since it was read.
fn save(folder: &Folder, path: &str, text: &str, expected: Option<&str>) -> Answer {
    let old = folder.read(path).unwrap_or_default();
    let text = encoding::ends_like(&etho_syntax::decode(&old).unwrap_or_default(), text);
    let bytes = etho_syntax::encode_like(&old, &text);
    let is_written = folder.write(path, &bytes, expected).map_err(|error| format!("cannot save `{path}`: {error}"))?;
    Ok(json!(is_written.then(|| stamp(&bytes))))
}

fn check(folder: &Folder, path: &str, text: &str) -> Value {
    let sources = folder.reading().with(path, text);
    let mut session = Session::new(&sources);
    match file_kind(path, b"{}") {
        FileKind::Test => drop(session.tests(path)),
        FileKind::Scene => drop((folder.read_scene)(&mut session, &sources, path)),
        _ => drop(session.behavior(path)),
    }
    session.finish().diagnostics().iter().map(view::problem).collect()
}

/// Each item replaces `typed`, and the cursor then goes between its `before` and `after`.
fn complete(folder: &Folder, path: &str, text: &str, offset: usize) -> Value {
    let found = etho_ide::complete(&folder.reading().with(path, text), path, offset);
    let items = found.items.iter().map(|item| {
        let (before, after) =
            item.stops.first().and_then(|&stop| item.text.split_at_checked(stop)).unwrap_or((&item.text, ""));
        json!({"label": item.label, "before": before, "after": after, "hint": described(&item.description)})
    });
    json!({"typed": text.get(found.bytes.clone()).unwrap_or_default(), "items": items.collect::<Value>()})
}

fn described(description: &etho_ide::Description) -> Value {
    json!({"kind": description.kind.word(), "code": description.code, "about": description.about})
}

/// Runs a test file. Each result has the problem that failed it, or `null`.
pub fn test(sources: &Reading, path: &str) -> Value {
    let report = run_tests(sources, &[path], &TestOptions::new());
    let mut errors = report.compilation().diagnostics().iter();
    let error = errors.find(|diagnostic| diagnostic.severity() == etho_compiler::Severity::Error);
    let results = report.tests().iter().map(|test| {
        let failure = match test.verdict() {
            Verdict::Passed => None,
            Verdict::Failed(diagnostic) => Some(&**diagnostic),
            _ => error,
        };
        json!({"name": test.name(), "passed": test.passed(), "failure": failure.map(view::problem)})
    });
    results.collect()
}
