//! Requests about the files as the page holds them, saved or not: their diagram, their forms, and gestures on those.
//! None of them writes. The page takes a gesture's edits into its history, and saves like any editor.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use etho_compiler::Session;
use etho_graph::{Outline, drawing};
use etho_ide::gesture::{self, Address, Gesture};
use serde::Deserialize;

use crate::Answer;
use crate::file_requests::complete;
use crate::folder::{Folder, FolderSources};
use crate::protocol::{Change, Draft, GestureResult, Problem, Reply, TypedText};

#[derive(Deserialize)]
pub struct EditEnvelope {
    /// By path, the files that the page has open.
    texts: BTreeMap<String, String>,
    request: EditRequest,
}

/// `behavior` is the path of the source that is being edited. Its parts may be in files that it uses.
#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum EditRequest {
    /// The diagram of its root, or of one of its trees.
    Draft {
        behavior: String,
        tree: Option<String>,
        folded: Vec<String>,
    },
    Forms {
        behavior: String,
        parts: Vec<Address>,
    },
    Palette {
        behavior: String,
    },
    /// What is being typed into a field, on the two sides of the cursor.
    Type {
        behavior: String,
        field: Address,
        before: String,
        after: String,
    },
    Copy {
        parts: Vec<Address>,
    },
    Gesture {
        gesture: Gesture,
    },
}

impl EditEnvelope {
    /// `last_good` is the outline of the latest draft without errors.
    pub fn run(self, folder: &Folder, last_good: &Mutex<Outline>) -> Answer {
        let sources = self.texts.iter().fold(folder.sources(), |sources, (path, text)| sources.with(path, text));
        match self.request {
            EditRequest::Draft { behavior, tree, folded } => {
                Ok(Reply::Draft(draft(&sources, &behavior, tree.as_deref(), &folded, last_good)))
            }
            EditRequest::Forms { behavior, parts } => gesture::forms(&sources, &behavior, &parts).map(Reply::Forms),
            EditRequest::Palette { behavior } => Ok(Reply::Palette(gesture::palette(&sources, &behavior))),
            EditRequest::Copy { parts } => gesture::copy(&sources, &parts).map(Reply::Copy),
            EditRequest::Type { behavior, field, before, after } => {
                let trial = gesture::try_text(&sources, &field, &before, &after)?;
                let sources = sources.with(&field.file, &trial.text);
                let report = etho_ide::check(&sources, &[behavior]);
                let errors = report.errors().filter(|error| {
                    error.location().file() == field.file && trial.string.contains(&error.location().bytes().start)
                });
                let completions = complete(&sources, &field.file, &trial.text, trial.cursor);
                Ok(Reply::Type(TypedText { completions, errors: errors.map(Problem::from).collect() }))
            }
            EditRequest::Gesture { gesture } => {
                let outcome = gesture::perform(&sources, &|| folder.paths(), &gesture)?;
                let change = |edit: etho_ide::Edit| {
                    let text = self.texts.get(&edit.place.file);
                    let lines_before = |end| text.map(|text| text[..end].matches('\n').count());
                    let lines = lines_before(edit.place.bytes.start).zip(lines_before(edit.place.bytes.end));
                    let is_to_end = text.is_some_and(|text| text.len() == edit.place.bytes.end);
                    let lines = lines.map(|(from, to)| (from, to + usize::from(is_to_end)));
                    Change { path: edit.place.file, lines, text: edit.text }
                };
                let changes = outcome.edits.into_iter().map(change).collect();
                Ok(Reply::Gesture(GestureResult { changes, selection: outcome.selection }))
            }
        }
    }
}

fn draft(
    sources: &FolderSources,
    path: &str,
    tree: Option<&str>,
    folded: &[String],
    last_good: &Mutex<Outline>,
) -> Option<Draft> {
    let mut session = Session::new(sources);
    let (behavior, files) = (session.behavior(path), session.source_files(path)?);
    let trees: Vec<String> = files.entries("trees").into_iter().map(|entry| entry.name).collect();
    let tree = tree.filter(|name| trees.iter().any(|known| known == name));
    let tree = tree.or(trees.first().map(String::as_str).filter(|_| files.root().is_none()));
    let folded: HashSet<&str> = folded.iter().map(String::as_str).collect();
    let mut last_good = last_good.lock().unwrap_or_else(PoisonError::into_inner);
    let outline = |is_folded: &dyn Fn(&str) -> bool| {
        let mut outline = Outline::of_files(&files, behavior.as_deref(), tree, is_folded);
        if behavior.is_none() {
            outline.keep_enablings(&last_good);
        }
        outline
    };
    let whole = outline(&|_| false);
    let layout = if folded.is_empty() {
        drawing::layout(&whole)
    } else {
        drawing::layout(&outline(&|key| folded.contains(key)))
    };
    let parts = drawing::parts(&whole, session.files());
    if behavior.is_some() {
        *last_good = whole;
    }
    let files = sources.stamps.take().into_keys().collect();
    let problems = session.finish().diagnostics().iter().map(Problem::from).collect();
    Some(Draft { tree: tree.map(Into::into), parts, layout, problems, files })
}
