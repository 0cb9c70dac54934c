//! Requests about files, which need nothing that is being played.

use etho_compiler::model::Source;
use etho_compiler::{FileKind, Session, limits};
use etho_ide::{TEMPLATES, Template, format_file};
use etho_scenario::{TestOptions, Verdict, run_tests};
use etho_syntax::TextEdit;
use serde::Deserialize;

use crate::folder::{Folder, FolderSources, stamp};
use crate::protocol::{Completion, Completions, EntryKind, FileEntry, Hint, OnDisk, Problem, Reply, TestResult};
use crate::{Answer, encoding};

/// A `text` is what the editor holds, saved or not.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum FileRequest {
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
    Templates,
    /// Writes a new behavior, and the template's test beside it.
    Create {
        path: String,
        template: String,
    },
    /// Renames a file, and rewrites the paths that lead to it and from it.
    Move {
        from: String,
        to: String,
    },
}

impl FileRequest {
    pub fn run(self, folder: &Folder) -> Answer {
        match self {
            Self::List => {
                Ok(Reply::List(folder.list().into_iter().map(|(path, kind)| listed(folder, &path, kind)).collect()))
            }
            Self::Read { path } => read(folder, &path).map(Reply::Read),
            Self::Save { path, text, stamp } => save(folder, &path, &text, stamp.as_deref()).map(Reply::Save),
            Self::Check { path, text } => Ok(Reply::Check(check(folder, &path, &text))),
            Self::Format { path, text } => match format_file(&path, text.as_bytes()) {
                Ok(bytes) => Ok(Reply::Format(String::from_utf8_lossy(&bytes).into())),
                Err(refused) => Err(refused.errors().next().map(ToString::to_string).unwrap_or_default()),
            },
            Self::Complete { path, text, offset } => {
                Ok(Reply::Complete(complete(&folder.sources().with(&path, &text), &path, &text, offset)))
            }
            Self::Hover { path, text, offset } => {
                let hover = etho_ide::hover(&folder.sources().with(&path, &text), &path, offset);
                Ok(Reply::Hover(hover.map(|hover| hint(&hover.description))))
            }
            Self::Test { path } => Ok(Reply::Test(test(&folder.sources(), &path))),
            Self::Templates => Ok(Reply::Templates(&TEMPLATES)),
            Self::Create { path, template } => create(folder, &path, &template).map(|()| Reply::Done),
            Self::Move { from, to } => move_file(folder, &from, &to).map(|()| Reply::Done),
        }
    }

    pub fn writes(&self) -> bool {
        matches!(self, Self::Save { .. } | Self::Create { .. } | Self::Move { .. })
    }
}

fn create(folder: &Folder, path: &str, template: &str) -> Result<(), String> {
    let files = Template::named(template).ok_or("there is no such template")?.files(path);
    let files =
        files.ok_or("a behavior's name ends in `.ron` or `.json`, and not in `.test` or `.scene` before that")?;
    let cannot = |path: &str, error: std::io::Error| format!("cannot create `{path}`: {error}");
    files.iter().try_for_each(|(path, _)| folder.check_is_free(path).map_err(|error| cannot(path, error)))?;
    files.iter().try_for_each(|(path, text)| write_new(folder, path, text.as_bytes(), None))
}

/// A write that does not expect another program to come between.
fn write_new(folder: &Folder, path: &str, bytes: &[u8], expected: Option<&str>) -> Result<(), String> {
    match folder.write(path, bytes, expected) {
        Ok(true) => Ok(()),
        Ok(false) => Err(format!("another program has just written `{path}`, which is left as it is")),
        Err(error) => Err(format!("cannot write `{path}`: {error}")),
    }
}

fn move_file(folder: &Folder, from: &str, to: &str) -> Result<(), String> {
    let cannot = |error: std::io::Error| format!("cannot rename `{from}` to `{to}`: {error}");
    folder.check_is_free(to).map_err(cannot)?;
    let (sources, to) = (folder.sources(), &etho_compiler::join_paths("", to));
    let edits = etho_ide::move_file(&sources, &folder.paths(), from, to)?;
    let mut rewritten = Vec::new();
    for edits in edits.chunk_by(|a, b| a.place.file == b.place.file) {
        let path = &edits[0].place.file;
        let (old, read) = (folder.read(path).map_err(cannot)?, sources.stamps.borrow().get(path).cloned().flatten());
        let edits = Vec::from_iter(edits.iter().map(|edit| TextEdit::new(edit.place.bytes.clone(), &edit.text)));
        let text = etho_syntax::decode(&old).ok().and_then(|text| etho_syntax::apply(&text, &edits));
        let text = text.ok_or(format!("another program has just written `{path}`"))?;
        rewritten.push((if path == from { to } else { path }, etho_syntax::encode_like(&old, &text), read));
    }
    folder.rename(from, to).map_err(cannot)?;
    let failures =
        rewritten.iter().filter_map(|(path, bytes, read)| write_new(folder, path, bytes, read.as_deref()).err());
    let failures = Vec::from_iter(failures).join("; ");
    if failures.is_empty() { Ok(()) } else { Err(format!("it is renamed, but not everywhere: {failures}")) }
}

fn listed(folder: &Folder, path: &str, kind: FileKind) -> FileEntry {
    let is_library = || {
        let source = Session::new(&folder.sources()).read::<Source>(path);
        source.is_some_and(|source| source.model.root.is_none() && source.model.extends.is_none())
    };
    let kind = match kind {
        FileKind::Test => EntryKind::Test,
        FileKind::Scene => EntryKind::Scene,
        _ if is_library() => EntryKind::Library,
        _ => EntryKind::Behavior,
    };
    FileEntry { path: path.into(), kind }
}

/// `None` for a file that is gone.
fn read(folder: &Folder, path: &str) -> Result<Option<OnDisk>, String> {
    let cannot = |cause: String| format!("cannot open `{path}`: {cause}");
    let bytes = match folder.read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        Ok(bytes) if bytes.len() > limits::FILE_BYTES => {
            Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20))
        }
        bytes => bytes.map_err(|error| error.to_string()),
    };
    let bytes = bytes.map_err(cannot)?;
    let text = etho_syntax::decode(&bytes).map_err(|error| cannot(error.message + "; save it as UTF-8"))?;
    Ok(Some(OnDisk { stamp: stamp(&bytes), text: encoding::plain(&text) }))
}

/// Gives the new stamp, or `None` if the file has changed since it was read.
fn save(folder: &Folder, path: &str, text: &str, expected: Option<&str>) -> Result<Option<String>, String> {
    let old = folder.read(path).unwrap_or_default();
    let text = encoding::ends_like(&etho_syntax::decode(&old).unwrap_or_default(), text);
    let bytes = etho_syntax::encode_like(&old, &text);
    let is_written = folder.write(path, &bytes, expected).map_err(|error| format!("cannot save `{path}`: {error}"))?;
    Ok(is_written.then(|| stamp(&bytes)))
}

fn check(folder: &Folder, path: &str, text: &str) -> Vec<Problem> {
    let sources = folder.sources().with(path, text);
    let mut session = Session::new(&sources);
    match FileKind::of_name(path) {
        FileKind::Scene => drop((folder.read_scene)(&mut session, &sources, path)),
        _ => {
            let behavior = etho_ide::check_file(&mut session, path);
            etho_debugger::plan::check_goals(&mut session, behavior.as_slice());
        }
    }
    session.finish().diagnostics().iter().map(Problem::from).collect()
}

/// `text` is what `sources` have at `path`.
pub fn complete(sources: &FolderSources, path: &str, text: &str, offset: usize) -> Completions {
    let found = etho_ide::complete(sources, path, offset);
    let items = found.items.iter().map(|item| {
        let (before, after) =
            item.stops.first().and_then(|&stop| item.text.split_at_checked(stop)).unwrap_or((&item.text, ""));
        Completion {
            label: item.label.clone(),
            before: before.into(),
            after: after.into(),
            hint: hint(&item.description),
        }
    });
    Completions { typed: text.get(found.bytes.clone()).unwrap_or_default().into(), items: items.collect() }
}

fn hint(description: &etho_ide::Description) -> Hint {
    Hint { kind: description.kind.word(), code: description.code.clone(), about: description.about.clone() }
}

/// Runs a test file.
pub fn test(sources: &FolderSources, path: &str) -> Vec<TestResult> {
    let report = run_tests(sources, &[path], &TestOptions::new());
    let error = report.compilation().errors().next();
    let results = report.tests().iter().map(|test| {
        let failure = match test.verdict() {
            Verdict::Passed => None,
            Verdict::Failed(diagnostic) => Some(&**diagnostic),
            _ => error,
        };
        TestResult { name: test.name().into(), passed: test.passed(), failure: failure.map(Problem::from) }
    });
    results.collect()
}
